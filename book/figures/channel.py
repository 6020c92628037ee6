"""Diagrams and plots of the noisy channel and IBM Model 1."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from book.figures import style
from book.figures.diagram import Diagram
from book.figures.style import BLUE, GREEN, GREY, INK, ORANGE


def story(source: str, target: str) -> Figure:
    """The channel runs from target to source, and the decoder runs back."""
    d = Diagram(height=2.5)
    prior = d.box(0.65, 1.7, "language\nmodel", BLUE)
    english = d.box(2.4, 1.7, target, BLUE, dashed=True)
    channel = d.box(4.35, 1.7, "channel", ORANGE, height=0.55)
    foreign = d.box(6.25, 1.7, source, ORANGE)
    decoder = d.box(4.35, 0.55, "decoder", GREY)
    d.arrow(prior, english, colour=BLUE)
    d.arrow(english, channel, colour=ORANGE)
    d.arrow(channel, foreign, colour=ORANGE)
    d.arrow(foreign.bottom, decoder.right, bend=0.25)
    d.arrow(decoder.left, english.bottom, bend=0.25)
    labels = "$P(e)$", "$e$, hidden", r"$P(s \mid e)$", "$s$, seen"
    for box, label in zip((prior, english, channel, foreign), labels, strict=True):
        d.text(box.x, 2.22, label)
    d.text(decoder.x, 0.14, r"the $e$ with the highest $P(s \mid e)\,P(e)$")
    return d.figure


def costs(candidates: Mapping[str, tuple[float, float]]) -> Figure:
    """Each candidate's −ln P(s | e) and −ln P(e), end to end."""
    fig, ax = style.figure(height=2.9)
    names = list(candidates)
    channel, prior = -np.array(list(candidates.values())).T
    hatched = {"color": ORANGE, "hatch": "//", "edgecolor": "white"}
    ax.barh(names, channel, 0.6, label=r"Channel: $-\ln P(s \mid e)$", **hatched)
    label = r"Language model: $-\ln P(e)$"
    bars = ax.barh(names, prior, 0.6, channel, color=BLUE, label=label)
    ax.bar_label(bars, [f"{total:.1f}" for total in channel + prior], padding=4)
    _lying_bars(ax, "Cost (lower is better)")
    fig.legend(loc="outside upper right", ncols=2)
    return fig


def alignment(source: Sequence[str], target: Sequence[str], a: Sequence[int]) -> Figure:
    """Arrows from each target word to the source words that it produced."""
    d = Diagram(height=2.5)
    colours = [GREY] + [BLUE] * len(target)
    above = d.tokens(1.95, ["NULL", *target], colours, width=0.85, gap=0.15)
    below = d.tokens(0.7, source, ORANGE, width=0.85, gap=0.15)
    for i, box in enumerate(above):
        d.text(box.x, 2.33, f"$e_{i}$")
    for j, (box, i) in enumerate(zip(below, a, strict=True), start=1):
        d.arrow(above[i].bottom, box.top)
        d.text(box.x, 0.34, f"$s_{j}$")
        d.text(box.x, 0.08, f"$a_{j} = {i}$")
    return d.figure


def tables(
    panels: Mapping[str, np.ndarray], source: Sequence[str], target: Sequence[str]
) -> Figure:
    """Translation tables side by side, with a row for each target word."""
    fig, axes = style.figure(1, len(panels), height=2.9)
    for ax, (title, tau) in zip(axes, panels.items(), strict=True):
        _grid(ax, tau.T, source, target)
        ax.set_title(title)
    return fig


def grid(
    values: np.ndarray,
    columns: Sequence[str],
    rows: Sequence[str],
    notes: Sequence[str] = (),
) -> Figure:
    """Numbers from 0 to 1 in shaded cells, with a note to the right of each row."""
    fig, ax = style.figure(height=0.7 + 0.38 * len(rows))
    _grid(ax, values, columns, rows)
    for row, note in enumerate(notes):
        ax.text(len(columns) - 0.35, row, note, va="center")
    return fig


def learning(likelihoods: Sequence[float], taus: Mapping[str, list[float]]) -> Figure:
    """The likelihood, and some entries of the table, after each iteration."""
    fig, (left, right) = style.figure(1, 2, height=3.0)
    left.plot(likelihoods, marker="o")
    left.set(xlabel="Iteration", ylabel="Mean log-likelihood of a token")
    for (name, values), colour in zip(taus.items(), (BLUE, GREEN, ORANGE), strict=True):
        (line,) = right.plot(values, color=colour, marker="o")
        style.label_line(right, line, name, dy=-4 if colour == ORANGE else 4)
    right.set(xlabel="Iteration", ylabel=r"$\tau(s \mid \mathrm{cat})$")
    return fig


def bleu(scores: Mapping[str, float], uses_language_model: Sequence[bool]) -> Figure:
    """A bar for each translator."""
    fig, ax = style.figure(height=2.7)
    colours = [BLUE if uses else GREY for uses in uses_language_model]
    bars = ax.barh(list(scores), list(scores.values()), 0.6, color=colours)
    ax.bar_label(bars, fmt="%.1f", padding=4)
    _lying_bars(ax, "BLEU on the test pairs")
    return fig


def _lying_bars(ax: Axes, label: str) -> None:
    ax.invert_yaxis()
    ax.grid(False, axis="y")
    ax.grid(True, axis="x")
    ax.margins(x=0.1)
    ax.tick_params(axis="y", length=0)
    ax.set_xlabel(label)


def _grid(
    ax: Axes, values: np.ndarray, columns: Sequence[str], rows: Sequence[str]
) -> None:
    ax.pcolormesh(
        range(len(columns)),
        range(len(rows)),
        values,
        cmap=style.SEQUENTIAL,
        vmin=0,
        vmax=1,
    )
    for (row, column), value in np.ndenumerate(values):
        if value >= 0.005:
            colour = "white" if value > 0.5 else INK
            ax.text(column, row, f"{value:.2f}", color=colour, ha="center", va="center")
    ax.set_xticks(range(len(columns)), columns)
    ax.set_yticks(range(len(rows)), rows)
    ax.invert_yaxis()
    ax.xaxis.tick_top()
    ax.tick_params(length=0, labelsize=11)
    ax.grid(False)
    ax.spines[:].set(visible=True, color=style.FAINT)
