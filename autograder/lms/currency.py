"""Whether the gradebook's marks are those that grading would give now."""

import math
from dataclasses import replace

from nbgrader.api import SubmittedAssignment

from autograder.files import regular_files
from autograder.grading.job import Job
from autograder.grading.late import late_policy
from autograder.layout import Layout
from autograder.lms.ledger import Ledger
from autograder.record import Record, standing

CHANGED = "the work has changed since it was graded"


class Currency:
    """Each method gives a reason, or nothing if all is well."""

    def __init__(self, layout: Layout, name: str, graded_here: bool) -> None:
        self.layout, self.name = layout, name
        self.receipts = Ledger.read(layout.root, name).receipts
        self.inputs: set[str] = set()
        if graded_here:
            job = Job.of(layout, name, confined=True)
            self.inputs = {job.inputs, replace(job, confined=False).inputs}
        self.penalty = late_policy(layout)

    def needs_attention(self, student: str, record: Record) -> str:
        if record.status == "graded":
            return ""
        found = standing(record, self.layout.submitted(self.name, student))
        return (
            record.reason if found == "needs attention" or not record.submission else ""
        )

    def outdated(self, student: str, record: Record | None) -> str:
        submitted = self.layout.submitted(self.name, student)
        if record is None:  # Stock nbgrader graded it, and left only its files' dates.
            graded = self.layout.autograded(self.name, student).glob("*.ipynb")
            then = min((path.stat().st_mtime for path in graded), default=0)
            now = max((p.stat().st_mtime for p in regular_files(submitted)), default=0)
            return "" if 0 < now <= then else CHANGED
        if standing(record, submitted) != "graded":
            return CHANGED
        if record.inputs not in self.inputs:
            return "the tests, their settings or seqgrade have changed since grading"
        return ""

    def mistimed(
        self,
        work: SubmittedAssignment,
        scores: list[float],
        penalty: float,
        record: Record | None,
    ) -> str:
        """A penalty depends on the marks by hand, the due date and any extension."""
        student, late = work.student_id, work.total_seconds_late
        receipt = self.receipts.get(student)
        if receipt and receipt.undated and work.duedate and not work.timestamp:
            return "may be late; collect it again, now that there is a due date"
        due = sum(self.penalty(student, score, late) or 0 for score in scores)
        if record and not math.isclose(due, penalty, abs_tol=1e-6):
            return "the late penalty has changed since grading"
        return ""
