"""Late penalties and extensions, as nbgrader has them."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from nbgrader.api import MissingEntry
from nbgrader.preprocessors import AssignLatePenalties

from autograder.course import CourseError
from autograder.layout import Layout, inside, nobody, released
from autograder.state import DAMAGED, course_lock, read_state, write_state

DAY = timedelta(days=1)
MAX_DAYS = 1000


def late_policy(layout: Layout) -> Callable[[str, float, float], float | None]:
    """The course's penalty, from a student, one notebook's score and the seconds late.

    As in `AssignLatePenalties`, it lies between 0 and the score.
    """
    quiet = logging.Logger("seqgrade", logging.ERROR)
    try:
        with inside(layout.course.root):
            preprocessor = AssignLatePenalties(config=layout.config, log=quiet)
            preprocessor.init_plugin()
    except Exception as error:  # The plug-in is the instructor's own Python.
        raise CourseError(f"cannot load the late-penalty plug-in: {error}") from None
    plugin = preprocessor.plugin_inst

    def penalty(student: str, score: float, seconds: float) -> float | None:
        if seconds <= 0:
            return None
        try:
            asked = plugin.late_submission_penalty(student, score, seconds)
            return None if asked is None else max(0, min(asked, score))
        except Exception as error:
            raise CourseError(f"the late-penalty plug-in failed: {error!r}") from None

    return penalty


def extend(layout: Layout, name: str, student: str, days: float) -> datetime | None:
    """Replace any extension that the student has, and return their due date if any.

    nbgrader keeps an extension with graded work, which there may not yet be. So it also
    goes in a file, from which `grade` takes it when it first enters their work.
    """
    layout.require(name)
    if not 0 <= days <= MAX_DAYS:
        raise CourseError(f"an extension is from 0 to {MAX_DAYS} days, not {days:g}")
    with course_lock(layout.root), layout.gradebook() as gradebook:
        due = released(gradebook, name).duedate
        enrolled = [each.id for each in gradebook.students]
        if student not in [*enrolled, *layout.students(name)]:
            raise nobody(student)
        granted = {s: time / DAY for s, time in extensions(layout, name).items()}
        write_state(_path(layout, name), {"days": granted | {student: days}})
        with suppress(MissingEntry):
            gradebook.grant_extension(name, student, days=days)
        return due and due + days * DAY


def extensions(layout: Layout, name: str) -> dict[str, timedelta]:
    """Those granted with `extend`, by student."""
    path = _path(layout, name)
    try:
        return {s: days * DAY for s, days in read_state(path)["days"].items()}
    except FileNotFoundError:
        return {}
    except DAMAGED:
        raise CourseError(
            f"{path} is damaged; delete it and grant the extensions again"
        ) from None


def _path(layout: Layout, name: str) -> Path:
    return layout.root / "extensions" / f"{name}.json"
