"""What grading found beyond the gradebook. docs/grading.md gives the format."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from autograder.files import folder_digest
from autograder.state import DAMAGED, STATE_FOLDER, read_state, write_state

Standing = Literal["graded", "needs attention", "changed", "no record"]


@dataclass(frozen=True)
class Finding:
    """Why one task, or one test cell, lost marks."""

    notebook: str
    cell: str  # the grade id of the test cell
    task: str  # the grade id again, for a test that is not one of seqcourse's tasks
    mistake: str = ""  # its name in the assignment's catalogue, if one was diagnosed
    says: str = ""  # completes "This is what you get when ..."
    problem: str = ""  # such as a time-out or a crash; empty for a plain wrong result


@dataclass(frozen=True)
class Record:
    """The last grading of one student's submission to one assignment.

    Unless the status is "graded", any marks that the gradebook holds for it come from
    an earlier submission, and are not final.
    """

    submission: str  # `folder_digest` of the submitted folder
    inputs: str  # a digest of everything else that the marks depend on
    status: Literal["graded", "needs attention"]
    reason: str = ""  # why it needs attention
    repairs: list[str] = field(default_factory=list)  # alike wherever the fault is
    findings: list[Finding] = field(default_factory=list)
    # Grade ids of answers that changed after a person marked or commented on them.
    review: list[str] = field(default_factory=list)
    timestamp: str = ""  # in UTC, from timestamp.txt
    # The rest go by `cell_key`. A score is None where a person must give it.
    scores: dict[str, float | None] = field(default_factory=dict)
    work: dict[str, str] = field(default_factory=dict)  # digests of the student's text
    blank: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, root: Path, assignment: str, student: str) -> Self | None:
        """None if seqgrade never graded it. A damaged record needs attention."""
        path = record_path(root, assignment, student)
        try:
            fields = read_state(path)
            findings = [Finding(**finding) for finding in fields.pop("findings")]
            return cls(**fields, findings=findings)
        except FileNotFoundError:
            return None
        except DAMAGED:
            return cls("", "", "needs attention", f"{path} is damaged")

    def write(self, root: Path, assignment: str, student: str) -> None:
        write_state(record_path(root, assignment, student), vars(self))


def cell_key(notebook: str, grade_id: str) -> str:
    return f"{notebook}/{grade_id}"


def record_path(root: Path, assignment: str, student: str) -> Path:
    return root / STATE_FOLDER / "records" / assignment / f"{student}.json"


def standing(record: Record | None, submitted: Path) -> Standing:
    """Whether the gradebook's marks are for what the folder `submitted` holds now.

    "changed" is newer than its grade, or was being graded when a run was cut short.
    "no record" was never graded, or was graded only by stock nbgrader.
    """
    if record is None:
        return "no record"
    return record.status if record.submission == folder_digest(submitted) else "changed"
