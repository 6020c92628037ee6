"""`seqgrade collect`: from a download to submitted/STUDENT/NAME, losing nothing.

Everything is unpacked in a scratch folder first, so a refusal changes nothing.
"""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from nbgrader.api import Assignment, Gradebook

from autograder.course import CourseError
from autograder.layout import Layout, nobody, released
from autograder.lms import canvas
from autograder.lms.archive import Entry, listing, own_listing
from autograder.lms.deliveries import Delivery, sort_out
from autograder.lms.lateness import in_utc, time_zone, timestamp
from autograder.lms.ledger import Ledger, Receipt, collected, saved_roster
from autograder.lms.names import words
from autograder.lms.owners import Owners, find_owners, identity
from autograder.lms.people import Arrival, Label
from autograder.lms.register import Register
from autograder.lms.roster import Plain, parse_time, read_roster
from autograder.lms.shelf import Outcome, Shelf, Version
from autograder.lms.strays import Strays
from autograder.lms.unpacking import TIMESTAMP, Unpacker
from autograder.state import STATE_FOLDER, course_lock
from seqcourse.files import replacing


class Options(NamedTuple):
    roster: Path | None = None
    due: str = ""
    timezone: str = ""
    student: str = ""  # the owner of everything in the source
    enrol: bool = False
    replace: bool = False


@dataclass
class Collection:
    """What became of a download. Lists hold students' ids."""

    outcomes: dict[Outcome, list[str]] = field(
        default_factory=lambda: defaultdict(list)
    )
    late: list[str] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)  # past the due date, but not late
    undated: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    strays: dict[Path, str] = field(default_factory=dict)  # kept, and why
    notes: list[str] = field(default_factory=list)


def collect(layout: Layout, name: str, source: Path, options: Options) -> Collection:
    layout.require(name)
    if layout.submitted(name, "*").resolve().is_relative_to(source.resolve()):
        raise CourseError(f"{source} holds the course's own files; give the download")
    job = _Job(layout, name, options)
    with (
        (own_listing if options.student else listing)(source) as entries,
        course_lock(layout.root),
        layout.gradebook() as gradebook,
        _scratch(layout.root) as scratch,
    ):
        if not entries:
            raise CourseError(f"{source} holds no files")
        return job.run(entries, gradebook, scratch)


@contextmanager
def _scratch(root: Path) -> Iterator[Path]:
    folder = root / STATE_FOLDER / "unpacking"
    shutil.rmtree(folder, ignore_errors=True)  # left by a run that was killed
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class _Job:
    def __init__(self, layout: Layout, name: str, options: Options) -> None:
        self.layout, self.name, self.options = layout, name, options
        self.root = layout.root
        self.folder = collected(self.root, name)
        self.notebooks = _notebooks(layout, name)
        self.topic = set(words(" ".join([name, *self.notebooks])))
        self.zone = time_zone(options.timezone)
        self.roster = read_roster(options.roster) if options.roster else None
        self.result = Collection()

    def run(
        self, entries: list[Entry], gradebook: Gradebook, scratch: Path
    ) -> Collection:
        assignment = released(gradebook, self.name)
        ledger = Ledger.read(self.root, self.name)
        register = Register(gradebook, ledger.participants)
        arrivals = self._enrol(register)
        deliveries = sort_out(
            entries,
            self.notebooks,
            lambda name: bool(register.candidates(Label("plain", name), self.topic)),
        )
        self._check_belongs_here(deliveries)
        owners = self._owners(deliveries, register, ledger)
        due = self._due(assignment)
        work = self._unpack(owners, arrivals, due, scratch)
        strays = Strays(self.folder / "unmatched", owners, scratch / "strays")

        assignment.duedate = due
        register.save(gradebook)
        self._shelve_all(work, ledger, assignment)
        gradebook.db.commit()
        self.result.strays = strays.keep()
        ledger.write(self.root, self.name)
        self._keep_roster()
        handed_in = set(self.layout.students(self.name))
        self.result.missing = sorted(register.students.keys() - handed_in)
        return self.result

    def _enrol(self, register: Register) -> dict[str, Arrival]:
        if self.roster is None:
            return {}
        students = register.enrol(self.roster.people())
        if isinstance(self.roster, canvas.Gradebook):
            return {}
        return dict(zip(students, self.roster.arrivals(), strict=True))

    def _check_belongs_here(self, deliveries: list[Delivery]) -> None:
        """The wrong download would displace everyone's work, or misdate it."""
        names = Counter(file.parts[-1] for d in deliveries for file in d.files)
        ours = sum(names[notebook] for notebook in self.notebooks)
        for other in self.layout.assignments():
            theirs = sum(names[notebook] for notebook in _notebooks(self.layout, other))
            if theirs > max(ours, len(deliveries) / 2) and not self.options.replace:
                raise CourseError(
                    f"these notebooks are named for {other}, not {self.name}; "
                    "add --replace if they do belong here"
                )
        numbers = {d.label.number for d in deliveries if d.label.kind == "moodle"}
        listed = {p.participant for p in self.roster.people()} if self.roster else set()
        if numbers and any(listed) and not numbers & listed:
            raise CourseError(
                f"{self.options.roster} shares no participant with the download; "
                "give the worksheet of this assignment"
            )

    def _owners(
        self, work: list[Delivery], register: Register, ledger: Ledger
    ) -> Owners:
        student, enrol = self.options.student, self.options.enrol
        if student:
            if student not in register.students:
                raise nobody(student)
            ledger.placed |= {identity(delivery): student for delivery in work}
        enrol |= not register.students
        return find_owners(work, register, self.topic, ledger.placed, enrol)

    def _due(self, assignment: Assignment) -> datetime | None:
        due = self.options.due
        return in_utc(parse_time(due), self.zone) if due else assignment.duedate

    def _unpack(
        self,
        owners: Owners,
        arrivals: dict[str, Arrival],
        due: datetime | None,
        scratch: Path,
    ) -> dict[str, list[Version]]:
        work: dict[str, list[Version]] = defaultdict(list)
        unpacker = Unpacker(self.notebooks, scratch)
        for student, deliveries in owners.work.items():
            files = [file for delivery in deliveries for file in delivery.files]
            for delivery in Delivery(deliveries[0].label, files).versions():
                arrival = self._arrival(delivery, arrivals.get(student, Arrival()))
                time = timestamp(arrival, due, self.zone)
                folder, notes = unpacker.unpack(delivery.files)
                self.result.notes += [f"{student}: {note}" for note in notes]
                undated = not (time or due) and bool(arrival.time or arrival.late)
                said = arrival != Arrival()
                work[student].append(
                    Version(folder, delivery.attachment, time, said, undated)
                )
            if due and time and time > due:
                self.result.late.append(student)
            elif due and arrival.time and not time:
                self.result.excused.append(student)
        return work

    def _arrival(self, delivery: Delivery, listed: Arrival) -> Arrival:
        """A folder laid out as nbgrader's may have a timestamp, which is taken out."""
        stamps = [(TIMESTAMP,), (self.name, TIMESTAMP)]
        if delivery.label.kind == "plain" and len(delivery.files) > 1:
            for file in [file for file in delivery.files if file.parts in stamps]:
                start = next(file.entry.blocks(), b"")[:100]
                with suppress(CourseError):  # Then it is only a file of the student's.
                    time = parse_time(start.decode(errors="replace").strip())
                    in_nbgrader = time.replace(tzinfo=time.tzinfo or UTC)
                    listed = replace(listed, time=listed.time or in_nbgrader)
                    delivery.files.remove(file)
        return listed if delivery.late is None else replace(listed, late=delivery.late)

    def _shelve_all(
        self, work: dict[str, list[Version]], ledger: Ledger, assignment: Assignment
    ) -> None:
        ledger.receipts = {student: Receipt() for student in work} | ledger.receipts
        dated = {s for s in work if self._is_dated(s) or ledger.receipts[s].timestamp}
        for student, versions in sorted(work.items()):
            self._shelve(student, versions, ledger.receipts[student])
        # Stock nbgrader keeps the gradebook's time where a submission has none.
        lifted = {student for student in dated if not self._is_dated(student)}
        for submission in assignment.submissions:
            if submission.student_id in lifted:
                submission.timestamp = None

    def _is_dated(self, student: str) -> bool:
        return (self.layout.submitted(self.name, student) / TIMESTAMP).exists()

    def _shelve(self, student: str, versions: list[Version], receipt: Receipt) -> None:
        submitted = self.layout.submitted(self.name, student)
        shelf = Shelf(submitted, self.folder / "earlier" / student, receipt)
        for version in versions[:-1]:
            shelf.keep(version.folder)
        outcome = shelf.take(
            versions[-1], self.options.replace or bool(self.options.student)
        )
        self.result.outcomes[outcome].append(student)
        if receipt.undated:
            self.result.undated.append(student)

    def _keep_roster(self) -> None:
        if self.roster and not isinstance(self.roster, Plain):
            lms = "canvas" if isinstance(self.roster, canvas.Gradebook) else "moodle"
            with replacing(saved_roster(self.root, self.name, lms)) as draft:
                shutil.copyfile(self.roster.table.path, draft)


def _notebooks(layout: Layout, name: str) -> list[str]:
    return [path.name for path in layout.source(name).glob("*.ipynb")]
