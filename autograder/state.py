"""What seqgrade keeps beside nbgrader's own files: a lock, and JSON with a version."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.course import CourseError
from seqcourse.files import replacing

FORMAT = 1
STATE_FOLDER = ".seqgrade"
DAMAGED = ValueError, TypeError, KeyError, AttributeError  # what such a file raises


@contextmanager
def course_lock(root: Path) -> Iterator[None]:
    """Be the course's only writer. The system frees the lock if its holder dies."""
    (root / STATE_FOLDER).mkdir(exist_ok=True)
    lock = FileLock(root / STATE_FOLDER / "lock")
    try:
        lock.acquire(timeout=1)  # time for a killed run's workers to end
    except Timeout:
        raise CourseError(
            f"another seqgrade command is changing {root}; try again when it ends"
        ) from None
    try:
        yield
    finally:
        lock.release()


def read_state(path: Path) -> dict:
    fields = json.loads(path.read_bytes())
    if (version := fields.pop("format")) != FORMAT:
        raise CourseError(
            f"{path} has format {version!r}, "
            f"but this version of seqgrade reads format {FORMAT}"
        )
    return fields


def write_state(path: Path, fields: dict) -> None:
    """Values may be dataclasses."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(json.dumps({"format": FORMAT} | fields, default=vars))
