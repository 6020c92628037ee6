"""The view that plots lines and points."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from book.widgets.views import Colour, Data, number

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass
class Axis:
    """It runs from its first tick to its last. A phone has room for five ticks."""

    label: str
    ticks: Sequence[float]
    _: KW_ONLY
    log: bool = False
    format: str = ",g"

    def place(self, values: ArrayLike) -> NDArray[np.float64]:
        """Percentages of the axis. What lies far beyond its ends is brought nearer."""
        points = np.asarray([self.ticks[0], self.ticks[-1], *np.ravel(values)], float)
        if self.log:
            points = np.log(np.maximum(points, np.finfo(float).tiny))
        share = (points[2:] - points[0]) / (points[1] - points[0])
        return (100 * np.clip(share, -100, 100)).round(1)

    def data(self) -> Data:
        names = map(self._name, self.ticks)
        ticks = zip(self.place(self.ticks).tolist(), names, strict=True)
        return {"label": self.label, "ticks": list(ticks)}

    def _name(self, tick: float) -> str:
        if self.log and abs(power := np.log10(tick)) > 3 and np.isclose(power % 1, 0):
            return "10" + f"{power:.0f}".translate(SUPERSCRIPTS)
        return number(tick, self.format)


@dataclass
class Series:
    """One with a `name` is in the legend. Let no two differ in colour alone."""

    name: str
    x: ArrayLike
    y: ArrayLike
    colour: Colour = "blue"
    style: Literal["solid", "dashed", "dotted", "faint", "points"] = "solid"


@dataclass
class Plot:
    """`title` and the axes' labels are all that a screen reader gets, so add a Note."""

    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    _: KW_ONLY
    square: bool = False

    def data(self) -> Data:
        return {
            "kind": "Plot",
            "title": self.title,
            "x": self.x.data(),
            "y": self.y.data(),
            "series": [self._series(each) for each in self.series],
            "square": self.square,
        }

    def _series(self, series: Series) -> Data:
        points = np.column_stack([self.x.place(series.x), self.y.place(series.y)])
        return {
            "name": series.name,
            "colour": series.colour,
            "style": series.style,
            "points": points.tolist(),
        }
