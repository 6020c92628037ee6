"""An assignment's masters: its release, with the gradebook's tests and points."""

import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path

from nbgrader.api import MissingEntry, Notebook
from nbgrader.preprocessors import ClearHiddenTests
from traitlets.config import Config

from autograder.course import CourseError
from autograder.layout import Layout
from autograder.repair.master import Master, Slot, slots_of

# Releasing rewrites these cells, so their text cannot be compared with the source's.
AUTOTEST = re.compile(r"^\s*#+\s*(HASHED )?AUTOTEST\b", re.MULTILINE)
SET_UP = "checker = Checker("


def load_masters(layout: Layout, name: str) -> list[Master]:
    """If the source was mended since its release, bring the gradebook up to date."""
    masters = _read(layout, name, layout.release(name))
    if not masters or not _agree_with_source(layout, name, masters):
        from autograder.release import generate

        with tempfile.TemporaryDirectory() as scratch:  # release/ stays as it is
            masters = _read(layout, name, generate(layout, name, scratch))
    if not masters:
        raise CourseError(f"nbgrader did not record {name} in the gradebook")
    for master in masters:
        kernel = master.released["metadata"].get("kernelspec", {})
        if (language := kernel.get("language", "python")).lower() != "python":
            raise CourseError(
                f"{master.name}.ipynb is in {language}, and seqgrade grades only Python"
            )
    return [_with_standard_markers(master, layout.config) for master in masters]


def _with_standard_markers(master: Master, config: Config) -> Master:
    """The marker knows hidden tests by nbgrader's words, which a course may change."""
    settings, graded = ClearHiddenTests(config=config), dict(master.graded)
    for theirs, standard in (
        (settings.begin_test_delimeter, "BEGIN HIDDEN TESTS"),
        (settings.end_test_delimeter, "END HIDDEN TESTS"),
    ):
        if standard not in theirs:
            line = re.compile(f"{re.escape(theirs)}.*")
            graded = {k: line.sub(rf"\g<0>  # {standard}", graded[k]) for k in graded}
    return replace(master, graded=graded)


def _read(layout: Layout, name: str, folder: Path) -> list[Master]:
    """Nothing, unless the folder has each notebook and cell that the gradebook has."""
    with layout.gradebook() as gradebook:
        try:
            notebooks = gradebook.find_assignment(name).notebooks
            return [
                _master(entry, folder / f"{entry.name}.ipynb") for entry in notebooks
            ]
        except (MissingEntry, FileNotFoundError, LookupError, ValueError):
            return []


def _master(entry: Notebook, path: Path) -> Master:
    released = json.loads(path.read_bytes())
    slots, stored = _tracked(released), {cell.name: cell for cell in entry.source_cells}
    if slots.keys() != stored.keys():
        raise LookupError(path)
    for cell in *entry.grade_cells, *entry.task_cells:
        slots[cell.name].nbgrader["points"] = cell.max_score
    for grade_id, slot in slots.items():
        if stored[grade_id].checksum:
            slot.nbgrader["checksum"] = stored[grade_id].checksum
    return Master(entry.name, released, {k: cell.source for k, cell in stored.items()})


def _agree_with_source(layout: Layout, name: str, masters: list[Master]) -> bool:
    paths = {path.stem: path for path in layout.source(name).glob("[!.]*.ipynb")}
    if paths.keys() != {master.name for master in masters}:
        return False
    framed = bool(layout.config.get("IncludeHeaderFooter"))
    for master in masters:
        path, ours = paths[master.name], _tracked(master.released)
        try:
            theirs = _tracked(json.loads(path.read_bytes()))
        except (LookupError, TypeError, ValueError):
            return False  # Releasing will say what is wrong with it.
        if theirs.keys() - ours.keys() or (ours.keys() - theirs.keys() and not framed):
            return False
        newer = (
            path.stat().st_mtime > (layout.release(name) / path.name).stat().st_mtime
        )
        for grade_id, slot in theirs.items():
            if not _same(slot, ours[grade_id], master.graded[grade_id], newer):
                return False
    return True


def _same(source: Slot, released: Slot, graded: str, source_is_newer: bool) -> bool:
    if source.is_marked and source.nbgrader.get("points") != released.nbgrader.get(
        "points"
    ):
        return False
    if not source.is_code or source.is_answer or SET_UP in source.shown:
        return True
    return (
        not source_is_newer if AUTOTEST.search(source.shown) else source.shown == graded
    )


def _tracked(notebook: dict) -> dict[str, Slot]:
    """The cells that the gradebook keeps, by grade id."""
    slots = slots_of(notebook)
    return {slot.grade_id: slot for slot in slots if slot.is_answer or slot.is_locked}
