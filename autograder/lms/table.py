"""CSV files, as spreadsheets save them and as they may safely open them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from autograder.course import CourseError
from seqcourse.files import replacing

MAX_BYTES = 2**26
MAX_LINES = 500_000
MAX_CELLS = 10_000_000
DELIMITERS = ",;\t"
MAX_TITLE_ROWS = 10
NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
Row = list[str]


@dataclass(frozen=True)
class Table:
    path: Path
    delimiter: str
    header: Row
    rows: list[Row]  # none is empty, and none is shorter than the header

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]


def readings(path: Path) -> Iterator[Table]:
    """What the file could be: each early row as the header, by each delimiter."""
    text = _read_text(path)
    _check_size(path, text.count("\n"), sum(map(text.count, DELIMITERS)))
    csv.field_size_limit(MAX_BYTES)  # A worksheet holds students' online text.
    parsed = {delimiter: _rows(text, delimiter) for delimiter in DELIMITERS}
    for top in range(MAX_TITLE_ROWS):
        found = [(d, rows) for d, rows in parsed.items() if top < len(rows)]
        for delimiter, rows in sorted(found, key=lambda each: -len(each[1][top])):
            header = rows[top]
            _check_size(path, len(rows), len(rows) * len(header))
            body = [
                row + [""] * (len(header) - len(row))
                for row in islice(rows, top + 1, None)
                if row != header
            ]
            yield Table(path, delimiter, header, body)


def _check_size(path: Path, lines: int, cells: int) -> None:
    if lines > MAX_LINES or cells > MAX_CELLS:
        raise CourseError(
            f"{path} passes a roster's limit of {MAX_LINES:,} lines "
            f"or {MAX_CELLS:,} cells"
        )


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path} is larger than the limit of 64 MiB for a roster")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise CourseError(
            f"{path} is not UTF-8 text; save it from your spreadsheet as 'CSV UTF-8'"
        ) from None


def _rows(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = ([cell.strip() for cell in row] for row in reader)
    return [row for row in rows if any(row)]


def as_text(cell: str) -> str:
    """With an apostrophe before anything that a spreadsheet would run as a formula."""
    risky = cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky and cell != "-" and not NUMBER.fullmatch(cell) else cell


def number(cell: str) -> float | None:
    """A mark with a decimal point or comma. Neither LMS groups the thousands."""
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None


def mark_text(mark: float, like: str = "") -> str:
    """To two decimal places, with a decimal comma if the cell `like` has one."""
    text = f"{mark:.2f}".rstrip("0").rstrip(".")
    return text.replace(".", ",") if "," in like else text


def write_rows(
    path: Path, rows: Iterable[Sequence[str]], delimiter: str = ",", bom: bool = True
) -> None:
    """Excel needs the byte-order mark to see that a file is UTF-8."""
    encoding = "utf-8-sig" if bom else "utf-8"
    with (
        replacing(path) as draft,
        draft.open("w", encoding=encoding, newline="") as file,
    ):
        csv.writer(file, delimiter=delimiter).writerows(rows)
