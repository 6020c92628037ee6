"""Each student's marks for an assignment, and whether they are final."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from typing import NamedTuple

from nbgrader import api

from autograder.layout import Layout, released
from autograder.lms.currency import Currency
from autograder.record import Record
from autograder.state import course_lock


class State(Enum):
    FINAL = "final"
    TO_MARK = "still to mark"
    OUT_OF_DATE = "out of date"
    UNGRADED = "not graded"
    ATTENTION = "needs attention"
    MISSING = "not handed in"


class Question(NamedTuple):
    notebook: str
    cell: str  # its grade id
    out_of: float
    by_hand: bool


@dataclass
class Result:
    student: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    state: State = State.MISSING
    why: str = ""
    record: Record | None = None
    scores: dict[Question, float] = field(default_factory=dict)  # only those that stand
    unmarked: list[Question] = field(default_factory=list)
    submitted: datetime | None = None
    seconds_late: float = 0
    penalty: float = 0

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def is_graded(self) -> bool:
        return self.state in (State.FINAL, State.TO_MARK)

    @property
    def total(self) -> float | None:
        """The mark after any late penalty, or None unless it is final."""
        if self.state is State.FINAL:
            return max(0.0, sum(self.scores.values()) - self.penalty)
        return None


@dataclass(frozen=True)
class Marks:
    name: str
    due: datetime | None
    questions: list[Question]
    results: list[Result]  # one for each student in the class

    @property
    def out_of(self) -> float:
        return sum(question.out_of for question in self.questions)


def read_marks(layout: Layout, name: str) -> Marks:
    """In a few queries. nbgrader's own totals take several for each student."""
    root, handed_in = layout.root, layout.students(name)
    with course_lock(root), layout.gradebook() as gradebook:
        records = {student: Record.read(root, name, student) for student in handed_in}
        currency = Currency(layout, name, graded_here=any(records.values()))
        assignment = released(gradebook, name)
        questions = _questions(assignment)
        grades = _grades(gradebook, assignment, questions)
        submissions = {each.student_id: each for each in assignment.submissions}
        results = {student: Result(student) for student in handed_in} | {
            s.id: Result(s.id, s.first_name or "", s.last_name or "", s.email or "")
            for s in gradebook.students
        }
        for student in records.keys() | grades.keys():
            result = results[student]
            result.record = records.get(student)
            work = submissions[student] if student in grades else None
            _judge(result, work, grades[student], [*questions.values()], currency)
        ordered = [results[student] for student in sorted(results)]
        return Marks(name, assignment.duedate, [*questions.values()], ordered)


class _Grade(NamedTuple):
    score: float | None
    flagged: bool  # nbgrader's needs_manual_grade
    penalty: float | None  # of the whole notebook


def _questions(assignment: api.Assignment) -> dict[str, Question]:
    """By the cell's key in the gradebook, in the order of the notebook."""
    questions = {}
    for notebook in assignment.notebooks:
        answers = {cell.name for cell in notebook.solution_cells}
        for cell in notebook.grade_cells + notebook.task_cells:
            by_hand = cell.name in answers or isinstance(cell, api.TaskCell)
            questions[cell.id] = Question(
                notebook.name, cell.name, cell.max_score, by_hand
            )
    return questions


def _grades(
    gradebook: api.Gradebook, assignment: api.Assignment, questions: dict[str, Question]
) -> dict[str, dict[Question, _Grade]]:
    grade, notebook, work = api.Grade, api.SubmittedNotebook, api.SubmittedAssignment
    rows = (
        gradebook.db.query(work.student_id, grade.cell_id, grade.auto_score)
        .add_columns(grade.manual_score, grade.extra_credit, grade.needs_manual_grade)
        .add_columns(notebook.late_submission_penalty)
        .select_from(grade)
        .join(notebook, grade.notebook_id == notebook.id)
        .join(work, notebook.assignment_id == work.id)
        .filter(work.assignment_id == assignment.id)
    )
    grades: dict[str, dict[Question, _Grade]] = defaultdict(dict)
    for student, cell, auto, manual, extra, flagged, penalty in rows:
        score = auto if manual is None else manual
        score = None if score is None else score + (extra or 0)
        if cell in questions:
            grades[student][questions[cell]] = _Grade(score, flagged, penalty)
    return grades


def _judge(
    result: Result,
    work: api.SubmittedAssignment | None,
    grades: dict[Question, _Grade],
    questions: list[Question],
    currency: Currency,
) -> None:
    """Fill in the result. Only marks that are up to date get into it."""
    student, record = result.student, result.record
    if record and (reason := currency.needs_attention(student, record)):
        result.state, result.why = State.ATTENTION, reason
        return
    if work is None:
        result.state = State.UNGRADED
        return
    scores: dict[str, float] = defaultdict(float)
    for question, grade in grades.items():
        scores[question.notebook] += grade.score or 0
    penalty = sum({q.notebook: g.penalty or 0 for q, g in grades.items()}.values())
    why = currency.outdated(student, record)
    if why := why or currency.mistimed(work, [*scores.values()], penalty, record):
        result.state, result.why = State.OUT_OF_DATE, why
        return
    changed = record.review if record else []
    for question in questions:
        grade = grades.get(question, _Grade(None, True, None))
        if grade.score is None or (grade.flagged and question.cell in changed):
            result.unmarked.append(question)
        else:
            result.scores[question] = grade.score
    result.state = State.TO_MARK if result.unmarked else State.FINAL
    result.why = ", ".join(question.cell for question in result.unmarked)
    result.submitted, result.seconds_late = work.timestamp, work.total_seconds_late
    result.penalty = penalty
