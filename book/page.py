"""What a page calls to put computed numbers and tables into its text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from IPython.display import Markdown

from book import provenance

__all__ = ["Markdown", "do_not_cache", "glue", "table"]


def do_not_cache() -> None:
    """Have the next build run this page again, as after a download that failed."""
    provenance.keep_page = False


def glue(**values: Any) -> None:
    """Name numbers or strings for the prose, where the `num` role pastes them."""
    if "BOOK_PAGE" not in os.environ:  # A downloaded notebook's prose has its numbers.
        return
    import myst_nb

    for name, value in values.items():
        plain = value.item() if hasattr(value, "item") else value
        myst_nb.glue(name, plain, display=False)


def table(
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    formats: str | Mapping[str, str] = ",.2f",
) -> Markdown:
    """A table, with its columns of numbers aligned right.

    Args:
        columns: The headings, in Markdown.
        rows: Numbers, literal strings, `Markdown` objects, or None for a dash.
        formats: The format of all floats, or formats by heading.
    """
    body = [list(row) for row in rows]
    if any(len(row) != len(columns) for row in body):
        raise ValueError(f"every row needs {len(columns)} cells, one for each heading")
    by_heading = {} if isinstance(formats, str) else formats
    float_format = formats if isinstance(formats, str) else ",.2f"

    def text(value: Any, heading: str) -> str:
        default = ",d" if isinstance(value, Integral) else float_format
        return _cell(value, by_heading.get(heading, default))

    numeric = [any(isinstance(r[i], Real) for r in body) for i in range(len(columns))]
    lines = [
        [heading.replace("|", r"\|") for heading in columns],
        ["--:" if right else ":--" for right in numeric],
        *(list(map(text, row, columns)) for row in body),
    ]
    return Markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))


def _cell(value: Any, number_format: str) -> str:
    if value is None:
        return "–"
    if isinstance(value, Markdown):
        return value.data.replace("|", r"\|")
    if isinstance(value, Real) and not isinstance(value, bool):
        return re.sub("^-", "−", format(value, number_format)).replace("inf", "∞")
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(value).replace("\n", " "))
