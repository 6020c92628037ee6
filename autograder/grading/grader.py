"""Grading one submission: rebuild it, mark it, and write its autograded folder."""

import os
import re
import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from nbgrader.utils import parse_utc

from autograder.course import CourseError
from autograder.files import folder_digest, regular_files
from autograder.grading.folders import write_autograded
from autograder.grading.job import Job
from autograder.grading.work import last_record, work_digests
from autograder.marking import Asserts, Check, Marker, StepResult
from autograder.record import Finding, Record, cell_key
from autograder.repair import Master, Rebuilt, Unreadable, rebuild_folder
from autograder.repair.master import Slot, slots_of
from autograder.repair.steps import given_sources, steps_of

MIN_SCRATCH = 2**24  # bytes; with less, sound code might fail and lose marks
NOT_INSTALLED = re.compile(r"ModuleNotFoundError: No module named \W+(\w{1,50})")
PROBLEMS = {
    "crash": "crashed",
    "time": "ran out of time",
    "memory": "ran out of memory",
    "disk": "wrote too much",
}


class Grader(ExitStack):
    """Starts a marker when one is first needed, and stops it on leaving."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job
        self._markers: dict[str, Marker] = {}

    def grade(self, student: str) -> Record:
        """The new record, for the caller to write once the gradebook agrees."""
        job = self.job
        folder = job.layout.submitted(job.name, student)
        record = Record(folder_digest(folder), job.inputs, "graded")
        try:
            rebuilts = rebuild_folder(job.masters, folder)
            files = self._other_files(folder, rebuilts)
            record = replace(record, timestamp=_timestamp(files))
        except Exception as error:  # No one's files may stop the rest of the class.
            known = isinstance(error, Unreadable)
            reason = str(error) if known else f"it could not be read: {error!r}"
            return replace(record, status="needs attention", reason=reason)
        notebooks = {}
        for master, rebuilt in zip(job.masters, rebuilts, strict=True):
            self._mark(master, rebuilt, files, record)
            notebooks[master.name] = rebuilt.notebook
        if (last := last_record(job, student)).work:
            void = replace(last, submission="", inputs="")
            void.write(job.layout.root, job.name, student)
        write_autograded(job, student, notebooks, files | job.files)
        return record

    def _mark(
        self, master: Master, rebuilt: Rebuilt, files: dict[str, Path], record: Record
    ) -> None:
        """Put the outputs into the notebook, and what was found into the record."""
        _enter_answers(master, rebuilt, record)
        if not rebuilt.file:
            return
        if shutil.disk_usage(scratch := tempfile.gettempdir()).free < MIN_SCRATCH:
            raise CourseError(
                f"no space is left in {scratch}; free some, or set TMPDIR"
            )
        cells, steps = rebuilt.notebook["cells"], steps_of(rebuilt.notebook)
        results = self._marker(master).mark(list(steps.values()), files)
        problem = ""  # since the last test, as an answer's own cell may hang or crash
        for (n, step), result in zip(steps.items(), results, strict=True):
            cells[n] |= {"outputs": result.outputs, "execution_count": n + 1}
            problem = _problem(result) or problem
            if isinstance(step, Check | Asserts):
                cell = Slot(cells[n], "").grade_id
                record.scores[cell_key(master.name, cell)] = result.marks
                if result.marks != step.out_of:
                    task = step.task if isinstance(step, Check) else cell
                    why = result.mistake, result.says, problem
                    record.findings.append(Finding(master.name, cell, task, *why))
                problem = ""

    def _marker(self, master: Master) -> Marker:
        job, name = self.job, master.assignment
        if name not in self._markers:
            marker = Marker(
                name or None,
                job.seed,
                sources=given_sources(m for m in job.masters if m.assignment == name),
                files=job.files,
                private=job.private_folders(),
                limits=job.limits,
                book_url=job.layout.course.book_url,
                confined=job.confined,
            )
            self._markers[name] = self.enter_context(marker)
        return self._markers[name]

    def _other_files(self, folder: Path, rebuilts: list[Rebuilt]) -> dict[str, Path]:
        directories = self.job.layout.directories
        ignored = [*directories.ignore, "*.ipynb"]
        files = {}
        for path in regular_files(folder):
            relative = path.relative_to(folder)
            if not any(fnmatch(p, glob) for p in relative.parts for glob in ignored):
                files[str(relative)] = path
        for rebuilt in rebuilts:
            files.pop(rebuilt.file, None)
        if locked := [name for name in files if not os.access(files[name], os.R_OK)]:
            raise Unreadable(f"you have no permission to read {locked[0]}")
        size = sum(path.stat().st_size for path in files.values())
        most = self.job.limits.files
        if len(files) > most or 0 < 1000 * directories.max_dir_size < size:
            raise Unreadable(
                f"the files beside the notebook pass the limit of {most:,} files "
                f"or {directories.max_dir_size:,} kB"
            )
        taken = {Path(name) for name in self.job.files}
        taken |= {Path(f"{master.name}.ipynb") for master in self.job.masters}
        return {name: p for name, p in files.items() if not _clashes(Path(name), taken)}


def _enter_answers(master: Master, rebuilt: Rebuilt, record: Record) -> None:
    """As in nbgrader, a blank answer scores 0 and any other waits for a person."""
    stubs = {slot.grade_id: slot.shown for slot in master.slots if slot.is_answer}
    for slot in slots_of(rebuilt.notebook):
        key = cell_key(master.name, slot.grade_id)
        if blank := slot.is_answer and slot.shown == stubs[slot.grade_id]:
            record.blank.append(key)
        if slot.is_marked:
            record.scores[key] = 0.0 if blank or not rebuilt.file else None
    record.repairs.extend(r for r in rebuilt.repairs if r not in record.repairs)
    record.work.update(work_digests(master.name, rebuilt.notebook))


def _clashes(path: Path, taken: set[Path]) -> bool:
    """Whether one of the assignment's files needs its name, or that of its folder."""
    return any(path.is_relative_to(t) or t.is_relative_to(path) for t in taken)


def _timestamp(files: dict[str, Path]) -> str:
    if "timestamp.txt" not in files:
        return ""
    text = files["timestamp.txt"].read_text("utf-8-sig", "replace").strip()[:100]
    joined = re.sub(r" (?=[+-]\d\d:?\d\d$)", "", text)  # or -0500 counts as seconds
    try:
        return parse_utc(joined).isoformat() if text else ""
    except (ValueError, OverflowError):
        raise Unreadable(f"timestamp.txt holds {text!r}, which is not a time") from None


def _problem(result: StepResult) -> str:
    """What stopped the code here, though it may run on the student's own machine."""
    if result.trouble:
        return PROBLEMS[result.trouble]
    errors = [line for output in result.outputs for line in output.get("traceback", [])]
    missing = NOT_INSTALLED.search("\n".join([*errors, result.feedback]))
    return f"needed {missing[1]}, which is not installed" if missing else ""
