"""Figures to play with. Every state is computed here, and book/scripts only draws."""

from book.widgets.frames import Choice, Slider, explore
from book.widgets.plot import Axis, Plot, Series
from book.widgets.views import Bars, Game, Note, Round, Table, Tokens, View

__all__ = [
    "Axis",
    "Bars",
    "Choice",
    "Game",
    "Note",
    "Plot",
    "Round",
    "Series",
    "Slider",
    "Table",
    "Tokens",
    "View",
    "explore",
]
