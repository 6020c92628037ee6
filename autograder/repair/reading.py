"""Reading the cells of a submitted file, trusting nothing about its shape."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from autograder.repair import code

MAX_BYTES = 2**27
MAX_VALUES = 10_000_000  # Parsed, a value of two bytes may take seventy.
MAX_CELLS = 2000
MAX_CODE = 500_000  # characters
MAX_TEXT = 20_000_000  # characters; Colab keeps pasted pictures in the text
SKIP_TAG = "skip-execution"  # nbclient, and so nbgrader, does not run such a cell
CELL_MARKER = re.compile(r"^# ?(?:In ?\[[ \d*]*\]:|%%.*)$", re.MULTILINE)


class Unreadable(Exception):
    """Why a submission cannot be graded without a person's help."""


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    grade_id: str = ""
    id: str = ""
    is_answer: bool = False  # or so its metadata says
    skipped: bool = False
    attachments: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Submitted:
    cells: list[Cell]
    assignment: str = ""  # as its metadata has it


def read(path: Path) -> Submitted:
    """A notebook of format 3 or 4, or one that was exported as a script."""
    if (size := path.stat().st_size) > MAX_BYTES:
        raise Unreadable(f"{path.name} is larger than the limit of 128 MiB")
    if size == 0:
        raise Unreadable(f"{path.name} is empty")
    try:
        reader = _script if path.suffix.lower() == ".py" else _notebook
        submitted = reader(path.read_bytes())
        _check_size(submitted.cells)
    except PermissionError:
        raise Unreadable(f"you have no permission to read {path.name}") from None
    except UnicodeDecodeError:
        raise Unreadable(f"{path.name} is not UTF-8 text") from None
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"{path.name} is cut short, damaged or not a notebook "
            f"(its JSON fails at line {error.lineno})"
        ) from None
    except RecursionError:
        raise Unreadable(f"{path.name} is nested too deeply to read") from None
    except ValueError as error:
        raise Unreadable(f"{path.name} cannot be graded: {error}") from None
    return submitted


def _check_size(cells: list[Cell]) -> None:
    if len(cells) > MAX_CELLS:
        raise ValueError(f"it has more than {MAX_CELLS:,} cells")
    if sum(len(cell.source) for cell in cells if cell.is_code) > MAX_CODE:
        raise ValueError(f"it has more than {MAX_CODE:,} characters of code")
    if sum(len(cell.source) for cell in cells) > MAX_TEXT:
        raise ValueError(f"it has more than {MAX_TEXT:,} characters of text")


def _notebook(content: bytes) -> Submitted:
    if sum(map(content.count, b",[{")) > MAX_VALUES:
        raise ValueError(f"it has more than {MAX_VALUES:,} values; clear its outputs")
    notebook = json.loads(content)
    sheets = _at(notebook, list, "worksheets") or [notebook]
    cells = [cell for sheet in sheets for cell in _at(sheet, list, "cells")]
    if not cells:
        raise ValueError("it has no cells")
    assignment = _at(notebook, str, "metadata", "seqgrade", "assignment")
    return Submitted([_cell(cell) for cell in cells[: MAX_CELLS + 1]], assignment)


def _cell(cell: object) -> Cell:
    source = cell.get("source", cell.get("input")) if isinstance(cell, dict) else None
    lines = source if isinstance(source, list) else [source]
    if not all(isinstance(line, str) for line in lines):
        raise ValueError("a cell's source is missing or is not text")
    return Cell(
        is_code=_at(cell, str, "cell_type") == "code",
        source=_clean("".join(map(str, lines))),
        grade_id=_at(cell, str, "metadata", "nbgrader", "grade_id"),
        id=_at(cell, str, "id") or _at(cell, str, "metadata", "id"),  # Colab's place
        is_answer=_at(cell, bool, "metadata", "nbgrader", "solution"),
        skipped=SKIP_TAG in _at(cell, list, "metadata", "tags"),
        attachments=_at(cell, dict, "attachments"),
    )


def _at(value: object, kind: type[code.T], *keys: str) -> code.T:
    """What the keys lead to, or an empty `kind` if it is anything else."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, kind) else kind()


def _clean(text: str) -> str:
    """With plain line ends, and nothing that cannot be written as UTF-8."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
    return text.encode("utf-8", "replace").decode()


def _script(content: bytes) -> Submitted:
    text = _clean(content.decode("utf-8-sig"))
    _check_size([Cell(True, text)])
    chunks = CELL_MARKER.split(text)
    if len(chunks) == 1 and not code.statements(text):
        raise ValueError("it has a syntax error, and no cells to confine it")
    return Submitted([cell for chunk in chunks for cell in _pieces(chunk)])


def _pieces(chunk: str) -> Iterator[Cell]:
    """A cell for each statement. Exporters write Markdown as comments or strings."""
    lines, done = chunk.split("\n"), 0
    for node, span, text in code.statements(chunk):
        yield from _comments(lines[done : span.start])
        value = node.value if isinstance(node, ast.Expr) else None
        if isinstance(value, ast.Constant) and isinstance(value.value, str):
            yield Cell(False, text.strip().strip("\"'"))
        else:
            yield Cell(True, text)
        done = span.stop
    rest = lines[done:]
    if all(line.strip()[:1] in ("", "#") for line in rest):
        yield from _comments(rest)
    else:
        yield Cell(True, "\n".join(rest).strip("\n"))


def _comments(lines: list[str]) -> Iterator[Cell]:
    for is_comment, block in groupby(lines, lambda line: line.startswith("#")):
        if is_comment:
            yield Cell(False, "\n".join(line[1:].removeprefix(" ") for line in block))
