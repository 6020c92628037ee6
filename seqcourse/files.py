"""Reading users' text files, and replacing a file in one step."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import BinaryIO

from seqcourse.errors import InputError
from seqcourse.prose import sentences_of

MAX_TEXT_BYTES = 2**30


def read_sentences(path: str | Path, prose: bool = False) -> list[str]:
    """Read a UTF-8 file with one sentence a line. Blank lines are skipped.

    With ``prose`` it is running text, which is cut where its sentences end.
    """
    lines = read_lines(path)
    sentences = (
        sentences_of(lines) if prose else list(filter(None, map(str.strip, lines)))
    )
    if not sentences:
        raise InputError(f"{path} is empty")
    return sentences


def read_lines(path: str | Path | None) -> list[str]:
    """Every line of a UTF-8 file, or of standard input if there is no path."""
    if path is None:
        return _lines(sys.stdin.buffer, "the input")
    _check_size(Path(path).stat().st_size, path)
    with Path(path).open("rb") as file:
        return _lines(file, str(path))


def _check_size(size: int, path: str | Path) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 GiB")


def _within_limit(file: BinaryIO, path: str) -> BytesIO:
    """A pipe shows its size only as it is read."""
    copy = BytesIO()
    while copy.write(file.read(2**20)):
        _check_size(copy.tell(), path)
    copy.seek(0)
    return copy


def _lines(file: BinaryIO, path: str) -> list[str]:
    try:
        content = TextIOWrapper(_within_limit(file, path), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path} is not UTF-8 text (line {line}): save it as plain text in UTF-8"
        ) from None
    if "\0" in content:
        raise InputError(f"{path} is binary or UTF-16: save it as plain text in UTF-8")
    lines = content.split("\n")
    return lines if lines[-1] else lines[:-1]


def check_destination(path: Path) -> None:
    """Refuse a path that :func:`replacing` could not write, before work is spent."""
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it exists and is not a regular file")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: its folder is read-only")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which replaces ``path`` only if the block succeeds."""
    check_destination(path)
    path = path.resolve()  # Write through a link, not over it.
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.touch()
        mode = (path if path.exists() else draft).stat().st_mode
        yield draft
        draft.chmod(mode)  # A writer may have put a private file in the draft's place.
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
