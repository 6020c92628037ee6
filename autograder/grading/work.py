"""Digests of a student's work, which show whether a mark by hand is still about it."""

import json
from contextlib import suppress
from dataclasses import replace

import xxhash

from autograder.grading.job import Job
from autograder.record import Record, cell_key
from autograder.repair.markdown import as_typed
from autograder.repair.master import Slot

NEVER = Record("", "", "needs attention", "it has not been graded")


def work_digests(name: str, notebook: dict) -> dict[str, str]:
    """What a mark or comment on each cell is about: an answer, or all the work."""
    slots = [Slot(c, as_typed("".join(c["source"]))) for c in notebook["cells"]]
    theirs = [slot for slot in slots if not (slot.is_locked or slot.is_skipped)]
    code = _digest([slot for slot in theirs if slot.is_code])
    everything = _digest(theirs)
    return {
        cell_key(name, slot.grade_id): (
            _digest([slot]) if slot.is_answer else code if slot.is_code else everything
        )
        for slot in slots
        if slot.is_answer or slot.is_marked
    }


def last_record(job: Job, student: str) -> Record:
    """Without one, a void record of whatever stock nbgrader left in autograded/."""
    if record := Record.read(job.layout.root, job.name, student):
        return record
    work: dict[str, str] = {}
    for master in job.masters:
        path = job.layout.autograded(job.name, student) / f"{master.name}.ipynb"
        with suppress(FileNotFoundError, LookupError, ValueError):
            work |= work_digests(master.name, json.loads(path.read_bytes()))
    return replace(NEVER, work=work)


def _digest(slots: list[Slot]) -> str:
    texts = [slot.shown.strip() for slot in slots if slot.shown.strip()]
    return xxhash.xxh3_64_hexdigest(json.dumps(texts).encode())
