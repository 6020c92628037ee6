"""What `collect` remembers of one assignment, in `collected/NAME/`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from autograder.course import CourseError
from autograder.state import DAMAGED, read_state, write_state


def collected(root: Path, name: str) -> Path:
    return root / "collected" / name


def saved_roster(root: Path, name: str, lms: str) -> Path:
    return collected(root, name) / f"{lms}.csv"


@dataclass
class Receipt:
    """One student's work."""

    current: str = ""  # the digest of the files last put in submitted/
    attachment: int = 0  # Canvas's id for the newest of the current files
    timestamp: str = ""  # what collect last wrote to timestamp.txt
    undated: bool = False  # the LMS gave a time or said "late", but it went unrecorded


@dataclass
class Ledger:
    receipts: dict[str, Receipt] = field(default_factory=dict)
    participants: dict[str, str] = field(default_factory=dict)  # Moodle's number: id
    placed: dict[str, str] = field(default_factory=dict)  # owners named by hand

    @classmethod
    def read(cls, root: Path, name: str) -> Self:
        path = collected(root, name) / "ledger.json"
        try:
            fields = read_state(path)
            receipts = {s: Receipt(**r) for s, r in fields.pop("receipts").items()}
            return cls(receipts, **fields)
        except FileNotFoundError:
            return cls()
        except DAMAGED:
            raise CourseError(
                f"{path} is damaged; delete it and collect the latest download again"
            ) from None

    def write(self, root: Path, name: str) -> None:
        write_state(collected(root, name) / "ledger.json", vars(self))
