"""One run of `seqgrade grade`.

A run may be killed anywhere. So a student's record is voided before anything of theirs
is touched, and written again only when the gradebook and their feedback are complete.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

import psutil
from tqdm import tqdm

from autograder.course import CourseError
from autograder.grading.folders import is_autograded
from autograder.grading.gradebook import Bookkeeper
from autograder.grading.job import Job
from autograder.grading.page import refresh_page
from autograder.grading.summary import Summary
from autograder.grading.work import NEVER, last_record
from autograder.grading.workers import grading
from autograder.layout import Layout
from autograder.record import Record, standing
from autograder.sandbox.limits import MB
from autograder.state import course_lock

BATCH = 20  # students to a transaction
T = TypeVar("T")


def grade(
    layout: Layout,
    name: str,
    *,
    students: Sequence[str] = (),
    force: bool = False,
    jobs: int | None = None,
    confined: bool = True,
    progress: bool = False,
) -> Summary:
    """Grade what changed, then bring everyone's penalty and feedback up to date."""
    layout.require(name)
    chosen = _choose(layout, name, students)
    with course_lock(layout.root):
        job = Job.of(layout, name, confined)
        with layout.gradebook() as gradebook:
            run = _Run(job, Bookkeeper(job, gradebook))
            run.grade(chosen, force, jobs or _default_jobs(job), progress)
    return run.summary


def _choose(layout: Layout, name: str, students: Sequence[str]) -> list[str]:
    everyone = layout.students(name)
    if unknown := set(students) - set(everyone):
        raise CourseError(f"there is no folder {layout.submitted(name, min(unknown))}")
    if not everyone:
        raise CourseError(f"there are no submissions in {layout.submitted(name, '*')}")
    excluded = layout.directories.student_id_exclude.split(",")
    return sorted(set(students) or set(everyone) - set(excluded))


def _default_jobs(job: Job) -> int:
    """One for each processor, if the memory would let each reach its limit."""
    linux = hasattr(os, "sched_getaffinity")
    processors = len(os.sched_getaffinity(0)) if linux else os.cpu_count() or 1
    room = psutil.virtual_memory().available // (job.limits.memory_mb * MB)
    return max(1, min(processors, int(room)))


class _Run:
    def __init__(self, job: Job, books: Bookkeeper) -> None:
        self.job, self.books = job, books
        self.summary = Summary(job.name, job.layout.feedback(job.name, "*"))

    def grade(
        self, students: list[str], force: bool, jobs: int, progress: bool
    ) -> None:
        students = self._enrolled(students)
        due = [
            student for student in students if force or not self._is_current(student)
        ]
        with grading(self.job, due, jobs) as graded:
            for batch in _batches(sorted(set(students) - set(due))):
                self._settle({student: self._read(student) for student in batch}, {})
            hidden = None if progress and due else True  # None: if not on a terminal
            with tqdm(graded, "Grading", len(due), leave=False, disable=hidden) as bar:
                for results in _batches(bar):
                    self._accept(results)

    def _enrolled(self, students: list[str]) -> list[str]:
        if self.job.layout.config.get("Autograde", {}).get("create_student", True):
            return students
        known = self.books.students()
        for student in set(students) - known:
            self.summary.attention[student] = "the gradebook has no such student"
        return [student for student in students if student in known]

    def _is_current(self, student: str) -> bool:
        record, job = self._read(student), self.job
        return (
            record.inputs == job.inputs
            and standing(record, job.layout.submitted(job.name, student)) == "graded"
            and is_autograded(job, student)
        )

    def _accept(self, results: list[tuple[str, Record]]) -> None:
        records, changed = {}, {}
        for student, record in results:
            if record.status == "graded":
                old = self._read(student)
                records[student] = replace(record, review=old.review)
                work = old.work.items()
                changed[student] = {k for k, was in work if record.work.get(k) != was}
            else:  # Earlier marks stay, and so must the memory of what they were for.
                old = last_record(self.job, student)
                self._write(student, replace(record, work=old.work, review=old.review))
                self.summary.attention[student] = record.reason
        self._settle(records, changed)

    def _settle(self, records: dict[str, Record], changed: dict[str, set[str]]) -> None:
        for student, entry in self.books.enter(records, changed).items():
            record = replace(records[student], review=sorted(entry.review))
            fresh = student in changed
            for master in self.job.masters:
                sheet = entry.sheets[master.name]
                refresh_page(self.job, master, student, record, sheet, fresh)
            if fresh or record != records[student]:
                self._write(student, record)
            self.summary.add(student, record, entry, fresh)

    def _read(self, student: str) -> Record:
        return Record.read(self.job.layout.root, self.job.name, student) or NEVER

    def _write(self, student: str, record: Record) -> None:
        record.write(self.job.layout.root, self.job.name, student)


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = (item for item in items)
    while batch := list(islice(remaining, BATCH)):
        yield batch
