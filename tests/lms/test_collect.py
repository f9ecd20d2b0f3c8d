import stat
import zipfile

import pytest

from lrcourse.lms import archive, download
from tests.lms.samples import canvas_gradebook, moodle_file, moodle_worksheet, zipped

FRIDAY = "Friday, 5 February 2027, 11:42 PM"


def earlier_attempts(staff):
    return [path.read_bytes() for path in sorted(staff.exercises.glob("attempts/*/ps1/*/*.ipynb"))]


def test_canvas_download_as_it_comes(staff):
    output = staff.collect(
        {
            "sampleann_11_901_ps1.ipynb": b"a",
            "sampleann_11_902_notes_2_3_.pdf": b"pdf",
            "sampleann_LATE_12_903_my work.ipynb": b"b",
            "样本_13_904_ps1.zip": zipped({"ps1/ps1.ipynb": b"c", "__MACOSX/ps1/._ps1.ipynb": b""}),
            "_14_text.html": b"d",
            "LATE_anon_x7Kq2_905_ps1.ipynb": b"e",
            "__MACOSX/._sampleann_11_901_ps1.ipynb": b"",
            "syllabus.pdf": b"",
        },
        expect=1,
    )
    assert staff.submitted() == {
        "sampleann-11": {"ps1.ipynb": b"a", "notes_2_3_.pdf": b"pdf"},
        "sampleann-12": {"my work.ipynb": b"b"},
        "student-13": {"ps1.ipynb": b"c"},
        "student-14": {"text.html": b"d"},
        "student-anon-x7Kq2": {"ps1.ipynb": b"e"},
    }
    assert "Needs attention (1)" in output and "syllabus.pdf: Its name is not" in output


def test_utf8_names_without_their_flag(staff):
    content = zipped({moodle_file("ZoXX Sample", 4): b"a"}).replace(b"XX", "ë".encode())
    staff.run("collect", "ps1", staff.write("download.zip", content))
    assert staff.marks()["zoe-sample"].name == "Zoë Sample"


def test_canvas_identity_outlasts_a_change_of_name(staff):
    staff.collect({"sampleann_11_901_ps1.ipynb": b"a"})
    roster = canvas_gradebook([("Other, Ann", 11, "ann"), ("Sample, Bo", 12, "bo")])
    staff.collect({"otherann_11_950_ps2.ipynb": b"b"}, roster, "ps2")
    staff.collect({"otherann_11_901_ps1.ipynb": b"a"})
    assert list(staff.submitted("ps2")) == ["sampleann-11"]
    assert [marks.name for marks in staff.marks().values()] == ["Bo Sample", "Ann Other"]


def test_the_last_upload_counts_and_the_rest_are_kept(staff):
    both = {"sampleann_11_99_ps1.ipynb": b"first", "sampleann_11_100_ps1-1.ipynb": b"second"}
    staff.collect(both)
    assert "1 unchanged" in staff.collect(both)
    assert "1 resubmitted" in staff.collect({"sampleann_11_101_ps1-2.ipynb": b"third"})
    assert "older than the one collected" in staff.collect(both, expect=1)
    assert staff.submitted() == {"sampleann-11": {"ps1-2.ipynb": b"third"}}
    assert earlier_attempts(staff) == [b"first", b"second"]


def test_collecting_again_keeps_a_repair(staff):
    files = {"ann/ps1.ipynb": b"{ corrupt", "bo/ps1.ipynb": b"b"}
    staff.collect(files)
    staff.write("exercises/submitted/ann/ps1/ps1.ipynb", b"{}")
    staff.collect(files)
    assert staff.submitted()["ann"] == {"ps1.ipynb": b"{}"}


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle_layouts(staff, joint):
    files = {f"Ann O'Sample_7_assignsubmission_file{joint}my_1_2_ps1.ipynb": b"a"}
    staff.collect({"wrapped.zip": zipped(files)})
    assert staff.submitted() == {"ann-o-sample": {"my_1_2_ps1.ipynb": b"a"}}


def test_moodle_namesakes_are_never_guessed_between(staff):
    def week(first, second):
        files = {moodle_file("Sam Sample", first): b"one", moodle_file("Sam Sample", second): b"2"}
        rows = [(first, "Sam Sample", "one@x.test", "-"), (second, "Sam Sample", "two@x.test", "-")]
        return files, moodle_worksheet(rows)

    staff.collect(week(1, 2)[0])
    assert "Several students have this name" in staff.collect(week(9, 8)[0], None, "ps2", 1)
    assert staff.submitted("ps2") == {}
    staff.collect(*week(1, 2))
    staff.collect(*week(9, 8), "ps2")
    assert staff.submitted("ps2") == staff.submitted("ps1")
    assert len(staff.marks()) == 2


def test_a_roster_parts_two_students_who_were_taken_for_one(staff):
    first, second = {moodle_file("Sam Sample", 1): b"one"}, {moodle_file("Sam Sample", 9): b"two"}
    staff.collect(first)
    staff.collect(second, assignment="ps2")
    for name, files, (one, two) in (("ps1", first, (1, 2)), ("ps2", second, (8, 9))):
        rows = [(one, "Sam Sample", "one@x.test", "-"), (two, "Sam Sample", "two@x.test", "-")]
        staff.collect(files, moodle_worksheet(rows), name)
    assert list(staff.submitted("ps1")) == ["sam-sample"]
    assert list(staff.submitted("ps2")) == ["sam-sample-2"]


def test_another_assignments_worksheet_is_refused(staff):
    worksheet = moodle_worksheet([(1, "Ann Sample", "ann@x.test", "-")])
    output = staff.collect({moodle_file("Ann Sample", 50): b"a"}, worksheet, expect=2)
    assert "this assignment's own worksheet" in output
    assert staff.marks() == {}


@pytest.mark.parametrize(
    "time", [FRIDAY, "Freitag, 5. Februar 2027, 23:42", "viernes, 5 de febrero de 2027, 23:42"]
)
def test_the_time_comes_from_the_worksheet_and_never_from_the_student(staff, time):
    staff.settings('time_zone = "America/Los_Angeles"')
    files = {moodle_file("Ann", 1): b"a", moodle_file("Ann", 1, "timestamp.txt"): b"2001-01-01"}
    staff.collect(files)
    assert list(staff.submitted()["ann"]) == ["ps1.ipynb"]
    staff.collect(files, moodle_worksheet([(1, "Ann", "ann@x.test", time)]))
    assert staff.submitted()["ann"]["timestamp.txt"] == b"2027-02-06 07:42:00 UTC"


def test_a_download_and_a_worksheet_of_different_ages(staff):
    staff.settings('time_zone = "UTC"')
    early, late = (moodle_worksheet([(1, "Ann", "a@x.test", t)]) for t in (FRIDAY, "9.2.2027 8:00"))
    old, new = {moodle_file("Ann", 1): b"old"}, {moodle_file("Ann", 1): b"new"}
    staff.collect(old, early)
    staff.collect(old, late)
    assert "Download the worksheet again" in staff.collect(new, early, expect=1)
    assert list(staff.submitted()["ann"].values()) == [b"old", b"2027-02-05 23:42:00 UTC"]
    staff.collect(new, late)
    assert list(staff.submitted()["ann"].values()) == [b"new", b"2027-02-09 08:00:00 UTC"]


def test_in_a_class_list_another_id_is_another_student(staff):
    staff.collect({"s1/ps1.ipynb": b"a"}, [["id", "name"], ["s1", "Sam Sample"]])
    staff.collect({"s2/ps1.ipynb": b"b"}, [["id", "name"], ["s2", "Sam Sample"]])
    assert list(staff.submitted()) == ["s1", "s2"]


def test_an_ambiguous_time_is_refused_when_it_matters(staff):
    staff.settings('time_zone = "UTC"\n[assignments.ps1]\ndue = "2027-02-05"')
    worksheet = moodle_worksheet([(1, "Ann", "ann@x.test", "05/02/2027 23:42")])
    assert "more than one day" in staff.collect({moodle_file("Ann", 1): b"a"}, worksheet, expect=2)


def test_plain_folder(staff):
    files = {
        "ann/ps1/x_1_2_work.ipynb": "a",
        "ann/ps1/timestamp.txt": "2027-02-05 10:00:00 -0800",
        "ann/ps2/ps2.ipynb": "another week",
        "Bo Sample/work.ipynb": "b",
        "Bo Sample/.ipynb_checkpoints/work-checkpoint.ipynb": "old",
        "cy_ps1.ipynb": "c",
        "ps1-di.zip": zipped({"ps1.ipynb": "d"}),
        "ps1.ipynb": "whose?",
    }
    for name, content in files.items():
        staff.write(f"inbox/week 1/{name}", content)
    output = staff.run("collect", "ps1", "inbox", expect=1)
    assert "ps1.ipynb: Nothing says whose" in output
    assert staff.submitted() == {
        "ann": {"x_1_2_work.ipynb": b"a", "timestamp.txt": b"2027-02-05 18:00:00 UTC"},
        "bo-sample": {"work.ipynb": b"b"},
        "cy": {"cy_ps1.ipynb": b"c"},
        "di": {"ps1.ipynb": b"d"},
    }


def test_students_own_file_names_do_not_decide_the_format(staff):
    staff.collect({"ann/run_1_2_a.csv": b"", "ann/run_3_4_a.ipynb": b"a", "bo/ps1.ipynb": b"b"})
    assert list(staff.submitted()) == ["ann", "bo"]


def test_folders_named_by_login_or_name_meet_the_roster(staff):
    roster = canvas_gradebook([("Sample, Ann", 11, "as123"), ("Sample, Bo", 12, "bs456")])
    staff.collect({"AS123/ps1.ipynb": b"a", "bo sample/ps1.ipynb": b"b"}, roster)
    assert list(staff.submitted()) == ["ann-sample-11", "bo-sample-12"]


def test_nothing_is_written_outside_a_students_folder(staff, tmp_path):
    link = zipfile.ZipInfo("link.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    inner = zipped({"ps1.ipynb": b"a", "../../out.py": b"", "..\\out.py": b"", link: "ps1.ipynb"})
    files = {
        moodle_file("Ann", 1, "ps1.zip"): inner,
        moodle_file("Ann", 1, "../../../out.py"): b"",
        f"{tmp_path}/out.py": b"",
        "Bo_2_assignsubmission_file_../ps1.ipynb": b"b",
    }
    output = staff.collect(files, expect=1)
    assert output.count("leads out of the folder") == 4 and "It is a link" in output
    assert not list(tmp_path.rglob("out.py"))
    assert staff.submitted() == {"ann": {"ps1.ipynb": b"a"}, "bo": {"file/ps1.ipynb": b"b"}}


def test_limits_cost_only_the_files_past_them(staff, monkeypatch):
    monkeypatch.setattr(archive, "MAX_SUBMISSION_BYTES", 2**20)
    deep = zipped({"2.zip": zipped({"3.zip": zipped({"ps1.ipynb": b"deep"})})})
    files = {
        "ann/ps1.zip": zipped({"zeros.bin": bytes(2**21), "ps1.ipynb": b"a"}),
        "bo/1.zip": deep,
        "cy/ps1.zip": b"not a zip",
        "di/ps1.zip": zipped({"ps1.ipynb": b"d"} | {f"{n}.txt": b"" for n in range(600)}),
        "ed/ps1.ipynb": b"e",
        f"ed/{'long' * 80}.txt": b"",
    }
    output = staff.collect(files, expect=1)
    for cause in ("may hold 1 MB", "only 2 deep", "cannot be read", "Over 500 files", "too long"):
        assert cause in output
    work = {student: files.get("ps1.ipynb") for student, files in staff.submitted().items()}
    assert work == {"ann": b"a", "bo": None, "cy": None, "di": b"d", "ed": b"e"}


def test_a_download_past_the_limit_is_refused(staff, monkeypatch):
    monkeypatch.setattr(download, "DOWNLOAD_MB", 1)
    assert "Nothing was collected" in staff.collect({"ann/ps1.ipynb": bytes(2**21)}, expect=2)


def test_names_cannot_steer_the_terminal(staff):
    output = staff.collect({"ann/ps1.ipynb": b"a", "[red]\x1b]0;x\x07.pdf": b""}, expect=1)
    assert r"[red]\x1b]0;x\x07.pdf" in output


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["PS1", "x.zip"], "Did you mean ps1?"),
        (["ps1", "x.zip"], "There is no file or folder x.zip"),
        (["ps1", "exercises/source/ps1/ps1.ipynb"], "Give the LMS's zip"),
        (["ps1", "."], "the course's own folder"),
    ],
)
def test_mistakes_say_what_to_do(staff, arguments, advice):
    assert advice in staff.run("collect", *arguments, expect=2)


def test_the_wrong_folder_says_where_to_go(staff):
    course, staff.root = staff.root, staff.exercises
    assert f"cd '{course}'" in staff.run("report", "ps1", expect=2)


def test_a_mistyped_folder_does_not_become_a_student(staff):
    roster = "id,name,email\nann-sample,Ann Sample,a@x.test\nbo-sample,Bo Sample,b@x.test"
    staff.collect({"ann-sample/ps1.ipynb": b"1"}, roster)
    output = staff.collect({"bo-sampel/ps1.ipynb": b"2", "visitor/ps1.ipynb": b"3"}, expect=1)
    assert "bo-sampel: Not collected. No student has this id. Did you mean bo-sample?" in output
    assert "New to the course: visitor." in output
    assert list(staff.marks()) == ["ann-sample", "bo-sample", "visitor"]
    staff.collect({"bo-sampel/ps1.ipynb": b"2"}, f"{roster}\nbo-sampel,Bo Sampel,c@x.test")
    assert "bo-sampel" in staff.submitted()
