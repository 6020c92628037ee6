"""Figures of Shannon's guessing game."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from book.figures import style
from book.figures.diagram import Diagram
from book.figures.style import BLUE, GREY, ORANGE

COLUMNS = 26
CELL = 0.245


def _scores(
    d: Diagram, top: float, symbols: str, players: Mapping[str, Sequence[int]]
) -> None:
    """A line of symbols, and under it the guesses of each of two players."""
    places = 0.85 + CELL * np.arange(len(symbols))
    for x, symbol in zip(places, symbols.replace(" ", "▁"), strict=True):
        d.text(x, top, symbol, weight="bold", family="monospace")
    for row, (name, guesses) in enumerate(players.items()):
        y, colour = top - 0.26 * (row + 1), (ORANGE, BLUE)[row]
        d.text(0.05, y, name, colour, ha="left", size=10)
        for x, needed in zip(places, guesses, strict=True):
            if needed > 1:
                corner, fill = (x - 0.115, y - 0.115), style.tint(colour, 0.35)
                d.ax.add_patch(Rectangle(corner, 0.23, 0.24, facecolor=fill))
            d.text(x, y, str(needed), style.INK if needed > 1 else GREY, size=10)


def record(passage: str, person: Sequence[int], model: Sequence[int]) -> Figure:
    """A passage, with the guesses that two players needed under each symbol."""
    lines = -(-len(passage) // COLUMNS)
    d = Diagram(height=float(lines))
    for line in range(lines):
        part = slice(line * COLUMNS, (line + 1) * COLUMNS)
        players = {"Person": person[part], "Model": model[part]}
        _scores(d, lines - line - 0.15, passage[part], players)
    return d.figure


def puzzles(
    texts: Sequence[tuple[str, str]], ranks: Mapping[int, Sequence[Sequence[int]]]
) -> Figure:
    """Known texts, the symbols that follow, and the guesses of two orders of model."""
    d = Diagram(height=1.3 * len(texts))
    for i, (known, hidden) in enumerate(texts):
        top = 1.3 * (len(texts) - i) - 0.15
        d.text(0.05, top, f"{known.replace('▁', ' ')}…", ha="left")
        _scores(d, top - 0.3, hidden, {f"Order {n}": ranks[n][i] for n in ranks})
    return d.figure


def first_guesses(
    person: Mapping[int, float], model: Mapping[int, float], trials: int
) -> Figure:
    """Right first guesses by symbols known. The person's last point stands apart."""
    fig, ax = style.figure(height=3.4)
    *near, far = person
    shares = np.array(list(person.values()))
    errors = np.sqrt(shares * (1 - shares) / trials)
    places = [*near, near[-1] + 3]
    name = "Person, on a biography"
    ax.errorbar(places, shares, errors, fmt="s", color=ORANGE, lw=1.2, label=name)
    name = "Count models, on the validation speeches"
    ax.plot(list(model), list(model.values()), "o-", color=BLUE, label=name)
    ax.axvline(places[-1] - 1.5, color=GREY, linewidth=1, linestyle=":")
    ticks = range(0, near[-1] + 1, 2)
    ax.set_xticks([*ticks, places[-1]], [*map(str, ticks), str(far)])
    ax.set(xlabel="Symbols of context", ylabel="Right at the first guess", ylim=(0, 1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="upper left")
    return fig
