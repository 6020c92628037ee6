"""Controls, and the frame of views that each setting of them shows."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from IPython.display import display
from matplotlib.figure import Figure

from book.widgets.views import Data, View, number

MOST_BYTES = 500_000  # of a widget's JSON, which the page carries


@dataclass
class Control:
    """`start` is one of `values`. `text` is a format, or names a value."""

    label: str
    values: Sequence[Any]
    start: Any = None
    text: str | Callable[[Any], str] = ""

    def data(self) -> Data:
        values = list(self.values)
        if len(values) < 2:
            raise ValueError(f"the control {self.label!r} needs two or more values")
        return {
            "kind": type(self).__name__,
            "label": self.label,
            "options": [self._name(value) for value in values],
            "start": 0 if self.start is None else values.index(self.start),
        }

    def _name(self, value: Any) -> str:
        if callable(self.text):
            return self.text(value)
        return value if isinstance(value, str) else number(value, self.text or "g")


class Slider(Control):
    """For values in an order."""


class Choice(Control):
    """A row of buttons, for a few named values."""


def frames(draw: Callable[..., Sequence[View]], controls: Sequence[Control]) -> Data:
    """Call `draw` at every setting. A view that several frames show is stored once."""
    views: dict[str, int] = {}
    shown = []
    for setting in product(*(control.values for control in controls)):
        texts = [json.dumps(view.data(), allow_nan=False) for view in draw(*setting)]
        shown.append([views.setdefault(text, len(views)) for text in texts])
    if (size := sum(map(len, views))) > MOST_BYTES:
        raise ValueError(f"the widget takes {size:,} bytes: the most is {MOST_BYTES:,}")
    return {
        "controls": [control.data() for control in controls],
        "frames": shown,
        "views": [json.loads(text) for text in views],
    }


def explore(
    still: Figure, draw: Callable[..., Sequence[View]], *controls: Control
) -> None:
    """Show `draw(*values)` under the controls; in print and notebooks, show `still`."""
    display(still, metadata={"widget": frames(draw, controls)})
