"""Nothing is lost when work, tests or marks change, or when the grader is killed."""

import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from tests.grader import shapes
from tests.grader.classroom import BIN, ENVIRONMENT, Classroom, edited, position, without

AREAS = [
    "def area(r): return np.pi * np.square(r)",
    "def area(r): return math.pi * float(r) ** 2",
    "def area(r): return r",
]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("graded"))
    room.run("release")
    for number, area in enumerate(AREAS):
        room.submit(f"sample{number}", room.solved(area=area))
    room.run("grade", "shapes")
    return room.root


@pytest.fixture
def room(graded, tmp_path):
    shutil.copytree(graded, tmp_path, dirs_exist_ok=True)
    return Classroom(tmp_path)


def graded_at(room, student):
    return (room.exercises / "autograded" / student / "shapes/result.json").stat().st_mtime_ns


def test_only_changed_work_is_regraded_and_feedback_follows_the_marks(room):
    times = [graded_at(room, f"sample{number}") for number in range(3)]
    for student in ("sample0", "sample1", "sample2"):
        room.mark_by_hand(student, "why", 1.5)
    room.sql("update comment set manual_comment = 'Say <b>more</b>.'")
    room.submit("sample1", room.solved())
    room.submit("sample2", room.solved(why="A new thought."))
    room.run("grade", "shapes")

    assert graded_at(room, "sample0") == times[0] and graded_at(room, "sample1") != times[1]
    assert "11.5 / 12" in room.feedback("sample0")
    assert "Say &lt;b&gt;more&lt;/b&gt;." in room.feedback("sample1")
    assert room.lost("sample1") == {}
    assert {marks["why"] for marks in room.grades("manual_score").values()} == {1.5}
    waiting = {
        student: marks["why"] for student, marks in room.grades("needs_manual_grade").items()
    }
    assert waiting == {"sample0": 0, "sample1": 0, "sample2": 1}


def test_lateness_reaches_the_feedback_and_the_gradebook(room):
    room.mark_by_hand("sample0", "why", 2)
    room.submit("sample0", b"2027-02-12 17:00:00 -0800", name="timestamp.txt")
    with (room.exercises / "course.toml").open("a") as settings:
        settings.write('due = "2027-02-12 23:59 UTC"\n[late]\npercent_per_day = 25\n')
    room.run("grade", "shapes")
    assert "9 / 12" in room.feedback("sample0")
    assert room.sql("select max(late_submission_penalty) from submitted_notebook") == [(3,)]


def test_staff_can_fix_add_and_remove_tests_after_grading(room):
    room.mark_by_hand("sample1", "why", 2)
    source = without(edited(shapes.source(), "area", "assert area(1) > 3"), "mean")
    source.cells.append(shapes.cell("extra", "assert area(2) > 12", points=4))
    shapes.write_source(room.root, source)
    room.run("grade", "shapes")
    marks = room.grades()["sample1"]
    assert (marks["area"], marks["extra"], "mean" in marks) == (3, 4, False)
    assert room.grades("manual_score")["sample1"]["why"] == 2
    assert not room.grades("needs_manual_grade")["sample1"]["why"]

    source.cells[position(source, "why")].metadata.nbgrader.points = 1
    shapes.write_source(room.root, source)
    room.run("release")
    assert room.grades("needs_manual_grade")["sample1"]["why"]

    shapes.write_source(room.root, without(source, "why"))
    assert "staff have marked" in room.run("grade", "shapes", expect=2)
    assert room.grades("manual_score")["sample1"]["why"] == 2


def test_extra_credit_and_overrides_are_not_passed_over(room):
    room.mark_by_hand("sample2", "area", 1)
    room.submit("sample2", room.solved(area="def area(r): return None"))
    room.run("grade", "shapes")
    assert room.grades("needs_manual_grade")["sample2"]["area"]

    room.sql(
        "update grade set extra_credit=2 where id=?", room.grades("grade.id")["sample0"]["mean"]
    )
    shapes.write_source(room.root, without(shapes.source(), "mean"))
    assert "extra credit" in room.run("grade", "shapes", expect=2)
    assert room.grades("extra_credit")["sample0"]["mean"] == 2


def test_a_broken_test_changes_no_mark(room):
    before = room.grades()
    shapes.write_source(room.root, edited(shapes.source(), "area", "assert aera(1)"))
    assert "does not earn full marks" in room.run("grade", "shapes", expect=2)
    assert room.grades() == before


def test_two_graders_at_once(room):
    before = room.grades()
    graders = [room.start("grade", "shapes", "--force") for _ in range(2)]
    for grader in graders:
        grader.communicate()
    assert [grader.returncode for grader in graders] == [0, 0]
    assert room.grades() == before


def test_kills_at_random_moments(room):
    """KILLS=20 in the environment makes this the longer trial."""
    students = [f"sample{number}" for number in range(30)]
    for number, student in enumerate(students):
        room.submit(student, room.solved(area=AREAS[number % 3]))
    room.mark_by_hand("sample0", "why", 1)
    start = shutil.copytree(room.exercises, room.root / "start")
    began = time.monotonic()
    room.run("grade", "shapes")
    duration = time.monotonic() - began

    def state():
        columns = ("auto_score", "manual_score", "needs_manual_grade")
        return [*map(room.grades, columns), *map(room.feedback, students)]

    expected, chance = state(), random.Random(0)
    for trial in range(int(os.environ.get("KILLS", "2"))):
        shutil.rmtree(room.exercises)
        shutil.copytree(start, room.exercises)
        with room.start("grade", "shapes", start_new_session=True, stdout=None) as grader:
            time.sleep(duration * chance.uniform(0.4, 1))
            (os.killpg if trial % 2 else os.kill)(grader.pid, signal.SIGKILL)
        assert room.sql("pragma integrity_check") == [("ok",)]
        room.run("grade", "shapes")
        assert state() == expected


def test_marks_equal_stock_nbgraders_cell_by_cell(room):
    room.submit("sample3", room.released())
    room.submit("sample4", room.solved(total="def sum_of_squares(n): return 14", mean="0"))
    room.run("grade", "shapes")
    ours = room.grades()
    assert len({tuple(marks.items()) for marks in ours.values()}) == 5
    room.sql("update grade set auto_score = -1")
    command = [BIN / "nbgrader", "autograde", "shapes", "--force"]
    subprocess.run(command, cwd=room.exercises, env=ENVIRONMENT, check=True, capture_output=True)
    assert room.grades() == ours
