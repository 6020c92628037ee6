"""`seqgrade release`: make the students' notebook with nbgrader's own converter."""

import logging
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from autograder.course import Course, CourseError
from autograder.hooks import configure
from autograder.layout import Layout, inside
from autograder.state import course_lock


def release(course: Course, name: str, force: bool = False) -> Path:
    """Write release/NAME and record the assignment in the gradebook."""
    layout = Layout(course)
    layout.require(name)
    target = layout.release(name)
    if target.exists() and not force:
        raise CourseError(f"{target} exists; add --force to replace it")
    with course_lock(layout.root), _restored_on_failure(target):
        generate(layout, name, layout.directories.release_directory)
    return target


def generate(layout: Layout, name: str, release_directory: str) -> Path:
    """Run `nbgrader generate_assignment`, and return the folder that it wrote."""
    config = deepcopy(layout.config)
    configure(config)  # The course's own file may not do it, and twice does no harm.
    directories = CourseDirectory(
        config=config,
        root=str(layout.root),
        db_url=layout.db_url,
        release_directory=release_directory,
        assignment_id=name,
        notebook_id="*",
    )
    errors = _Errors()
    log = logging.Logger("seqgrade")
    log.addHandler(errors)
    try:
        with inside(layout.course.root):
            GenerateAssignment(coursedir=directories, config=config, log=log).start()
    except NbGraderException as error:
        cause = errors.cause or str(error)
        if "Cannot add or remove cells" in cause:
            cause = (
                "nbgrader lets no cell be added, removed or renamed once work has been "
                "graded; undo that, and to drop a task give it 0 points"
            )
        raise CourseError(f"cannot use {layout.source(name)}: {cause}") from None
    return Path(directories.format_path(release_directory, ".", name))


class _Errors(logging.Handler):
    """Keeps the first cause of failure, which nbgrader logs but does not raise."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR and not self.cause:
            self.cause = str(sys.exception() or record.getMessage())


@contextmanager
def _restored_on_failure(folder: Path) -> Iterator[None]:
    """Move `folder` out of the way, and put it back if the block raises."""
    if not folder.exists():
        yield
        return
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        earlier = folder.rename(Path(scratch, "earlier"))
        try:
            yield
        except BaseException:
            if folder.exists():
                folder.rename(Path(scratch, "failed"))
            earlier.rename(folder)
            raise
