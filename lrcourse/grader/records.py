"""Writing an assignment and its marks into nbgrader's gradebook, each in one transaction."""

import json
from datetime import datetime
from typing import Any

from nbformat import from_dict
from nbgrader import api, utils
from sqlalchemy import delete, select, update
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Session

from lrcourse.errors import CourseError
from lrcourse.grader.assignment import Assignment, Role, SourceCell
from lrcourse.grader.outcome import Outcome

GRADES, COMMENTS = api.Grade.__table__, api.Comment.__table__
SUBMISSIONS, NOTEBOOKS = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
NO_RESPONSE = "No response."


class Records:
    """Plain SQL on nbgrader's tables: its own methods commit at every cell, and are slow."""

    def __init__(self, gradebook: api.Gradebook, assignment: Assignment) -> None:
        self._db: Session = gradebook.db
        self._assignment = assignment
        notebook = self._notebook()
        self._assignment_id, self._notebook_id = notebook.assignment.id, notebook.id
        self._grade_cells: dict[str, str] = {}  # the row's id, by cell id
        self._comment_cells: dict[str, str] = {}
        self._define_cells(notebook)
        self._db.commit()

    def write(self, student: str, outcome: Outcome, changed_answers: set[str]) -> None:
        """Replace the automatic marks. Manual marks, extra credit and comments are kept."""
        notebook_id = self._submitted_notebook(student)
        columns = GRADES.c.cell_id, GRADES.c.auto_score, GRADES.c.manual_score
        query = select(*columns, GRADES.c.needs_manual_grade).where(
            GRADES.c.notebook_id == notebook_id, GRADES.c.cell_id.in_(self._grade_cells.values())
        )
        before = {row.cell_id: row for row in self._db.execute(query)}
        grades = {}
        for name, cell_id in self._grade_cells.items():
            test, old = outcome.tests.get(name), before.get(cell_id)
            score = test.score if test else 0 if name in outcome.unanswered else None
            if old is None or old.manual_score is None:
                waiting = score is None
            else:  # a person's mark was for the work as it was then
                changed = name in changed_answers or (test is not None and score != old.auto_score)
                waiting = old.needs_manual_grade or changed
            grades[cell_id] = {"auto_score": score, "needs_manual_grade": waiting}
        comments = {
            cell_id: {"auto_comment": NO_RESPONSE if name in outcome.unanswered else None}
            for name, cell_id in self._comment_cells.items()
        }
        self._upsert(GRADES, notebook_id, grades)
        self._upsert(COMMENTS, notebook_id, comments)
        self._db.commit()

    def write_lateness(self, lateness: dict[str, tuple[datetime | None, float]]) -> None:
        """Each student's time of submission and penalty, so that formgrader's totals agree."""
        for student, (time, penalty) in lateness.items():
            theirs = self._submission_of(student)
            self._db.execute(update(SUBMISSIONS).where(*theirs).values(timestamp=time))
            submission = select(SUBMISSIONS.c.id).where(*theirs).scalar_subquery()
            self._db.execute(
                update(NOTEBOOKS)
                .where(NOTEBOOKS.c.notebook_id == self._notebook_id)
                .where(NOTEBOOKS.c.assignment_id == submission)
                .values(late_submission_penalty=penalty)
            )
        self._db.commit()

    def _submission_of(self, student: str) -> tuple[Any, ...]:
        columns = SUBMISSIONS.c
        return columns.assignment_id == self._assignment_id, columns.student_id == student

    def _submitted_notebook(self, student: str) -> str:
        self._find_or_add(api.Student.__table__, id=student)
        submission = self._find_or_add(
            SUBMISSIONS, assignment_id=self._assignment_id, student_id=student
        )
        return self._find_or_add(NOTEBOOKS, notebook_id=self._notebook_id, assignment_id=submission)

    def _find_or_add(self, table: Any, **values: str) -> str:
        found = self._db.scalar(select(table.c.id).filter_by(**values))
        return str(found or self._db.scalar(insert(table).returning(table.c.id), values))

    def _upsert(self, table: Any, notebook_id: str, rows: dict[str, dict[str, Any]]) -> None:
        if rows:
            statement = insert(table)
            columns = {name: statement.excluded[name] for name in next(iter(rows.values()))}
            self._db.execute(
                statement.on_conflict_do_update(["cell_id", "notebook_id"], set_=columns),
                [{"cell_id": id, "notebook_id": notebook_id, **row} for id, row in rows.items()],
            )

    def _notebook(self) -> api.Notebook:
        name = self._assignment.name
        record = self._db.scalar(select(api.Assignment).filter_by(name=name))
        record = record or api.Assignment(name)
        if len(record.notebooks) > 1:
            raise CourseError(f"The gradebook has several notebooks for {name}; it may have one.")
        notebook = record.notebooks[0] if record.notebooks else api.Notebook(assignment=record)
        notebook.name = self._assignment.notebook_name
        notebook.kernelspec = json.dumps(self._assignment.notebook_metadata.get("kernelspec", {}))
        self._db.add(notebook)
        self._db.flush()
        return notebook

    def _define_cells(self, notebook: api.Notebook) -> None:
        """Unlike nbgrader, let staff add, change and remove cells after grading has begun."""
        old = [*notebook._base_cells, *notebook.source_cells]
        unused = {(type(record), record.name): record for record in old}
        for cell in (cell for cell in self._assignment.cells if cell.id):
            for kind, values in _records_of(cell).items():
                record = unused.pop((kind, cell.id), None) or kind(name=cell.id, notebook=notebook)
                if record.id and values.get("max_score") != getattr(record, "max_score", None):
                    self._ask_for_new_marks(record.id)
                for column, value in values.items():
                    setattr(record, column, value)
                self._db.add(record)
                self._db.flush()
                if kind in (api.GradeCell, api.TaskCell):
                    self._grade_cells[record.name] = record.id
                if kind in (api.SolutionCell, api.TaskCell):
                    self._comment_cells[record.name] = record.id
        for record in unused.values():
            self._remove(record)

    def _ask_for_new_marks(self, cell_id: str) -> None:
        """A mark out of the old points means something else out of the new."""
        marked = GRADES.c.cell_id == cell_id, GRADES.c.manual_score.is_not(None)
        self._db.execute(update(GRADES).where(*marked).values(needs_manual_grade=True))

    def _remove(self, record: Any) -> None:
        marked = GRADES.c.manual_score.is_not(None) | (GRADES.c.extra_credit != 0)
        for table, by_hand in ((GRADES, marked), (COMMENTS, COMMENTS.c.manual_comment != "")):
            its = table.c.cell_id == record.id
            if self._db.scalar(select(table.c.id).where(its, by_hand)):
                self._db.rollback()
                raise CourseError(
                    f"The source of {self._assignment.name} no longer has the cell {record.name}, "
                    "which staff have marked or commented on. Put that id back, or clear those "
                    "marks, extra credit and comments in formgrader."
                )
            self._db.execute(delete(table).where(its))
        self._db.delete(record)


def _records_of(cell: SourceCell) -> dict[Any, dict[str, Any]]:
    """The rows that `nbgrader generate_assignment` writes for a cell."""
    assert cell.nbgrader
    is_answer = cell.role == Role.ANSWER
    text = cell.released if is_answer else cell.text
    node = from_dict(
        {"cell_type": cell.cell_type, "source": text, "metadata": {"nbgrader": cell.nbgrader}}
    )
    records: dict[Any, dict[str, Any]] = {}
    if cell.points is not None:
        kind = api.TaskCell if utils.is_task(node) else api.GradeCell
        records[kind] = {"max_score": cell.points, "cell_type": cell.cell_type}
    if is_answer:
        records[api.SolutionCell] = {}
    if cell.role != Role.PLAIN:
        records[api.SourceCell] = {
            "cell_type": cell.cell_type,
            "locked": utils.is_locked(node),
            "source": text,
            "checksum": utils.compute_checksum(node),
        }
    return records
