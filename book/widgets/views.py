"""What a widget can show. All text is literal: write α, not TeX."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

Data = dict[str, Any]
Colour = Literal["blue", "orange", "green", "red", "purple", "grey"]


class View(Protocol):
    def data(self) -> Data:
        """What the script that draws this kind of view needs, ready for JSON."""


def number(value: Any, spec: str) -> str:
    """`format`, with a true minus sign and ∞."""
    return format(value, spec).replace("-", "−").replace("inf", "∞")


def _shares(values: ArrayLike, most: float, least: float = 0) -> list[Any]:
    return np.clip(np.asarray(values, float) / most, least, 1).round(3).tolist()


def _each(value: Any, count: int) -> list[Any]:
    """A list of `count` values, from as many or from one."""
    one = value is None or isinstance(value, str)
    values = [value] * count if one else list(value)
    if len(values) != count:
        raise ValueError(f"expected {count} values, not {len(values)}")
    return values


def _data(views: Sequence[View]) -> list[Data]:
    return [view.data() for view in views]


@dataclass
class Note:
    """A sentence that states the result. Screen readers announce it when it changes."""

    text: str

    def data(self) -> Data:
        return {"kind": "Note", "text": self.text}


@dataclass
class Bars:
    """Labelled bars from 0 to `most`. Keep `most` fixed, so that frames compare.

    `marks` puts a tick on each bar, such as its value before a change. `texts` replaces
    the printed values.
    """

    title: str
    labels: Sequence[str]
    values: ArrayLike
    _: KW_ONLY
    most: float = 1
    format: str = ".3f"
    colours: Colour | Sequence[Colour] = "blue"
    marks: ArrayLike | None = None
    texts: Sequence[str] | None = None

    def data(self) -> Data:
        count, values = len(self.labels), np.asarray(self.values)
        marks = None if self.marks is None else _shares(self.marks, self.most)
        rows = zip(
            map(str, self.labels),
            _shares(values, self.most),
            self.texts or [number(value, self.format) for value in values],
            _each(self.colours, count),
            _each(marks, count),
            strict=True,
        )
        return {"kind": "Bars", "title": self.title, "rows": list(rows)}


@dataclass
class Tokens:
    """A row of tokens, shaded from 0 to `most`, with `notes` beneath them.

    With `details`, a list of views for each token, the reader picks a token to see its
    views, beginning with token `start`.
    """

    title: str
    tokens: Sequence[str]
    shades: ArrayLike | None = None
    _: KW_ONLY
    most: float = 1
    colours: Colour | Sequence[Colour] = "blue"
    notes: Sequence[str] | None = None
    details: Sequence[Sequence[View]] | None = None
    start: int = 0

    def data(self) -> Data:
        count = len(self.tokens)
        tokens = zip(
            map(str, self.tokens),
            _shares(np.zeros(count) if self.shades is None else self.shades, self.most),
            _each(self.colours, count),
            _each(self.notes, count),
            strict=True,
        )
        data: Data = {"kind": "Tokens", "title": self.title, "tokens": list(tokens)}
        if self.details is not None:
            details = [_data(views) for views in _each(self.details, count)]
            data |= {"details": details, "start": range(count)[self.start]}
        return data


@dataclass
class Table:
    """Rows, each beginning with its heading. With `shades` it is a heat map.

    `shades` has a number from -`most` (red) to `most` (blue) for each cell after the
    heading. The row `highlight` is stressed.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    _: KW_ONLY
    format: str = ".2f"
    shades: ArrayLike | None = None
    most: float = 1
    highlight: int | None = None

    def data(self) -> Data:
        rows = [_each(row, len(self.columns)) for row in self.rows]
        shape = len(rows), len(self.columns) - 1
        shades = np.broadcast_to(0 if self.shades is None else self.shades, shape)
        columns = zip(*rows, strict=True)
        return {
            "kind": "Table",
            "title": self.title,
            "columns": list(map(str, self.columns)),
            "numeric": [any(isinstance(cell, Real) for cell in c) for c in columns],
            "rows": [[self._text(cell) for cell in row] for row in rows],
            "shades": _shares(shades, self.most, least=-1),
            "highlight": None if self.highlight is None else int(self.highlight),
        }

    def _text(self, cell: Any) -> str:
        if isinstance(cell, float | np.floating):
            return number(cell, self.format)
        return "" if cell is None else str(cell)


@dataclass
class Round:
    """The reader sees `prompt`, tries `options` until `answer`, and sees `reveal`."""

    prompt: Sequence[View]
    options: Sequence[str]
    answer: str
    rival_guesses: int
    reveal: Sequence[View]


@dataclass
class Game:
    """Rounds of guessing, with the reader's guesses counted beside those of `rival`."""

    rival: str
    rounds: Sequence[Round]

    def data(self) -> Data:
        rounds = [
            {
                "prompt": _data(each.prompt),
                "options": list(each.options),
                "answer": list(each.options).index(each.answer),
                "rival": int(each.rival_guesses),
                "reveal": _data(each.reveal),
            }
            for each in self.rounds
        ]
        return {"kind": "Game", "rival": self.rival, "rounds": rounds}
