"""What a run prints when it ends."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.grading.gradebook import Entry
from autograder.lms.names import printable
from autograder.record import Record, cell_key

MAX_NAMED = 5


class Summary:
    """Covers every student of the run, whether or not they were graded afresh."""

    def __init__(self, name: str, feedback: Path) -> None:
        self.name, self.feedback = name, feedback
        self.graded: list[str] = []
        self.unchanged: list[str] = []
        self.late: list[str] = []
        self.to_mark: list[str] = []
        self.attention: dict[str, str] = {}  # the reason, by student
        self.review: dict[str, str] = {}
        self.repairs: dict[str, list[str]] = defaultdict(list)  # the students, by kind
        self.problems: dict[str, list[str]] = defaultdict(list)
        self.zeros: Counter[str] = Counter()  # how many students, by test

    def add(self, student: str, record: Record, entry: Entry, fresh: bool) -> None:
        (self.graded if fresh else self.unchanged).append(student)
        sheets = entry.sheets.values()
        if any(sheet.seconds_late for sheet in sheets):
            self.late.append(student)
        if any(mark.pending for sheet in sheets for mark in sheet.marks.values()):
            self.to_mark.append(student)
        if record.review:
            self.review[student] = ", ".join(record.review)
        for repair in record.repairs:
            self.repairs[repair].append(student)
        for finding in record.findings:
            key = cell_key(finding.notebook, finding.cell)
            self.zeros[key] += record.scores[key] == 0
            if finding.problem:
                self.problems[f"{finding.task} {finding.problem}"].append(student)

    def __str__(self) -> str:
        """File names come from students, and must not drive the terminal."""
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        yield (
            f"{self.name}: {len(self.graded)} graded, {len(self.unchanged)} unchanged, "
            f"{len(self.attention)} needing attention"
        )
        if self.graded or self.unchanged:
            yield f"Feedback: {self.feedback}"
        for title, students in ("Late", self.late), ("To mark by hand", self.to_mark):
            if students:
                yield f"{title}: {_some(students)}"
        for title, kinds in ("Repaired", self.repairs), ("Stopped", self.problems):
            yield from _section(title, {k: _some(who) for k, who in kinds.items()})
        everyone = len(self.graded) + len(self.unchanged)
        if failed := [test for test, n in self.zeros.items() if n == everyone > 1]:
            yield ""
            yield f"Tests that gave everyone 0: {_some(failed)}"
            yield "  See that they work in the sandbox: grade your own solution."
        again = "Changed since you marked it; confirm the mark in formgrader"
        yield from _section(again, self.review)
        yield from _section("Needs attention; not graded", self.attention)


def _section(title: str, rows: Mapping[str, str]) -> list[str]:
    return (
        ["", f"{title}:", *(f"  {k}: {rows[k]}" for k in sorted(rows))] if rows else []
    )


def _some(students: list[str]) -> str:
    more = ", ..." if len(students) > MAX_NAMED else ""
    return f"{len(students)} ({', '.join(sorted(students)[:MAX_NAMED])}{more})"
