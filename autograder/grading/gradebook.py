"""Entering records in nbgrader's gradebook, many students to a transaction.

`Gradebook`'s own methods commit each grade alone, so this uses its session and classes.
It never writes a manual score, extra credit or a manual comment.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from nbgrader import api
from sqlalchemy.orm import joinedload, load_only, selectinload

from autograder.grading.job import Job
from autograder.grading.late import extensions, late_policy
from autograder.record import Record, cell_key

NO_RESPONSE = "No response."  # nbgrader's own words


@dataclass(frozen=True)
class Mark:
    score: float
    by_hand: bool
    pending: bool  # a person has still to give it, or to confirm it


@dataclass(frozen=True)
class Sheet:
    """What the gradebook holds for one notebook of one student, by grade id."""

    student: str  # as they would be addressed
    marks: dict[str, Mark]
    comments: dict[str, str]
    seconds_late: float
    penalty: float


@dataclass(frozen=True)
class Entry:
    sheets: dict[str, Sheet]
    review: list[str]


class Bookkeeper:
    def __init__(self, job: Job, gradebook: api.Gradebook) -> None:
        self.job, self.db = job, gradebook.db
        assignment = gradebook.find_assignment(job.name)
        self._assignment_id = assignment.id
        self._notebooks = {entry.id: entry.name for entry in assignment.notebooks}
        self._marked, self._commented = {}, {}  # each cell's grade id, by row ids
        for entry in assignment.notebooks:
            tasks = entry.task_cells
            self._marked[entry.id] = {c.id: c.name for c in entry.grade_cells + tasks}
            self._commented[entry.id] = {
                c.id: c.name for c in entry.solution_cells + tasks
            }
        self._answers = {master.name: master.answers_to for master in job.masters}
        self._penalty = late_policy(job.layout)
        self._extensions = extensions(job.layout, job.name)
        self.db.commit()

    def students(self) -> set[str]:
        return {student for (student,) in self.db.query(api.Student.id)}

    def enter(
        self, records: Mapping[str, Record], changed: Mapping[str, Collection[str]]
    ) -> dict[str, Entry]:
        """Make the gradebook agree with the records, in one transaction.

        `changed` has, for each student who was just graded, the cells with new work.
        """
        entries = {}
        with self.db.no_autoflush:
            for row in self._submissions(list(records)):
                record, name = records[row.student.id], _name(row.student)
                if row.student.id in changed or row.timestamp is None:
                    time = record.timestamp
                    row.timestamp = datetime.fromisoformat(time) if time else None
                entry = entries[row.student.id] = Entry({}, [])
                for notebook in row.notebooks:
                    new_work = changed.get(row.student.id, ())
                    entry.review.extend(self._score(notebook, record, new_work))
                    self._penalise(notebook, row.student.id, row.total_seconds_late)
                    sheet = self._sheet(notebook, name, row.total_seconds_late)
                    entry.sheets[self._notebooks[notebook.notebook_id]] = sheet
        self.db.commit()
        self.db.expunge_all()
        return entries

    def _submissions(self, students: list[str]) -> list[api.SubmittedAssignment]:
        Submission, Notebook, Grade = (
            api.SubmittedAssignment,
            api.SubmittedNotebook,
            api.Grade,
        )
        notebooks = selectinload(Submission.notebooks)
        columns = (
            "cell_id",
            "auto_score",
            "manual_score",
            "extra_credit",
            "needs_manual_grade",
        )
        rows = (
            self.db.query(Submission)
            .filter(
                Submission.assignment_id == self._assignment_id,
                Submission.student_id.in_(students),
            )
            .options(
                joinedload(Submission.student),
                notebooks.selectinload(Notebook.comments),
                notebooks.selectinload(Notebook.grades).options(
                    load_only(*(getattr(Grade, column) for column in columns))
                ),
            )
            .all()
        )
        new = set(students) - {row.student_id for row in rows}
        known = {
            s.id: s for s in self.db.query(api.Student).filter(api.Student.id.in_(new))
        }
        assignment = self.db.get(api.Assignment, self._assignment_id)
        for student in sorted(new):
            row = Submission(
                assignment=assignment,
                student=known.get(student) or api.Student(id=student),
                extension=self._extensions.get(student) or None,
                notebooks=list(map(self._new_notebook, self._notebooks)),
            )
            self.db.add(row)
            rows.append(row)
        return rows

    def _new_notebook(self, notebook_id: str) -> api.SubmittedNotebook:
        return api.SubmittedNotebook(
            notebook_id=notebook_id,
            grades=[api.Grade(cell_id=cell) for cell in self._marked[notebook_id]],
            comments=[
                api.Comment(cell_id=cell) for cell in self._commented[notebook_id]
            ],
        )

    def _score(
        self, row: api.SubmittedNotebook, record: Record, changed: Collection[str]
    ) -> Iterator[str]:
        """Write the automatic marks, and yield the cells to be looked at again."""
        name = self._notebooks[row.notebook_id]
        outdated = set()
        for comment in row.comments:
            grade_id = self._commented[row.notebook_id][comment.cell_id]
            key = cell_key(name, grade_id)
            comment.auto_comment = NO_RESPONSE if key in record.blank else None
            if comment.manual_comment and key in changed:
                outdated.add(grade_id)
        for grade in row.grades:
            grade_id = self._marked[row.notebook_id][grade.cell_id]
            key = cell_key(name, grade_id)
            by_hand = grade.manual_score is not None or bool(grade.extra_credit)
            review = (
                (by_hand and key in changed)
                or not outdated.isdisjoint(self._answers[name][grade_id])
                or (grade_id in record.review and bool(grade.needs_manual_grade))
            )
            grade.auto_score = record.scores[key]
            unmarked = grade.auto_score is None and grade.manual_score is None
            grade.needs_manual_grade = review or unmarked
            if review:
                yield grade_id

    def _penalise(self, row: api.SubmittedNotebook, student: str, late: float) -> None:
        """As `AssignLatePenalties` does, with the marks as they now stand."""
        score = sum(map(_score_of, row.grades))
        row.late_submission_penalty = self._penalty(student, score, late)

    def _sheet(self, row: api.SubmittedNotebook, student: str, late: float) -> Sheet:
        marked, commented = (
            self._marked[row.notebook_id],
            self._commented[row.notebook_id],
        )
        marks = {
            marked[g.cell_id]: Mark(
                _score_of(g), g.manual_score is not None, g.needs_manual_grade
            )
            for g in row.grades
        }
        comments = {commented[c.cell_id]: c.manual_comment for c in row.comments}
        return Sheet(
            student,
            dict(sorted(marks.items())),
            {cell: text for cell, text in sorted(comments.items()) if text},
            float(late),
            float(row.late_submission_penalty or 0),
        )


def _score_of(grade: api.Grade) -> float:
    """`Grade.score`, which is computed in SQL and so lags behind the session."""
    score = grade.auto_score if grade.manual_score is None else grade.manual_score
    return 0.0 if score is None else float(score + (grade.extra_credit or 0))


def _name(student: api.Student) -> str:
    return " ".join(filter(None, [student.first_name, student.last_name])) or student.id
