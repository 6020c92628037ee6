"""Diagrams and plots of the recurrent language model and its training."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from book.figures import style
from book.figures.diagram import Diagram, Shape
from book.figures.style import BLUE, GREEN, GREY, INK, ORANGE, RED

CODE = "DejaVu Sans Mono"


def _state(index: object) -> str:
    return rf"$\mathbf{{h}}_{{{index}}}$"


def _number_axis(ax: Axes, ticks: Sequence[int], label: str) -> None:
    """A logarithmic x axis with plain numbers at the given ticks."""
    ax.set_xscale("log")
    ax.set_xticks(ticks, [str(tick) for tick in ticks])
    ax.set_xticks([], minor=True)
    ax.set_xlabel(label)


def operators() -> Figure:
    """The two operations on a state."""
    d = Diagram(height=2.3)
    d.text(1.75, 2.05, "advance", BLUE, family=CODE)
    old, new = (
        d.node(x, 1.3, _state(m), radius=0.32) for x, m in ((0.5, "m-1"), (3.0, "m"))
    )
    cell = d.box(1.75, 1.3, "RNN", GREY, width=0.8, height=0.5)
    d.arrow(old, cell, colour=BLUE)
    d.arrow(cell, new, colour=BLUE)
    d.arrow(d.box(1.75, 0.25, "$w_m$", width=0.6), cell, colour=BLUE)
    d.text(1.87, 0.72, r"$\mathbf{x}_m = \phi_{w_m}$", ha="left")
    d.text(4.5, 2.05, "predict", ORANGE, family=CODE)
    softmax = d.box(4.5, 1.3, "softmax", GREY, width=1.0, height=0.5)
    d.arrow(new, softmax, colour=ORANGE)
    answer = d.box(6.2, 1.3, r"$P(\,\cdot \mid w_{1:m})$", ORANGE, height=0.5)
    d.arrow(softmax, answer, colour=ORANGE)
    return d.figure


def unrolled(words: Sequence[str], layers: int = 1) -> Figure:
    """The model laid out along a sentence, with one row of states for each layer."""
    top = 0.25 + 0.95 * (layers + 1)
    d = Diagram(height=top + 0.3)
    xs = [2.2 + 1.3 * m for m in range(len(words) + 1)]
    inputs = zip(xs, ["<s>", *words], strict=True)
    below = [d.box(x, 0.25, word, GREY, width=1.0) for x, word in inputs]
    d.text(0.0, 0.25, "reads", GREY, ha="left")
    for layer, colour in zip(range(1, layers + 1), (BLUE, GREEN), strict=False):
        y, mark = 0.25 + 0.95 * layer, f"$^{{({layer})}}$" * (layers > 1)
        labels = [(_state(m) + mark).replace("$$", "") for m in range(len(xs))]
        row = [d.node(x, y, h, colour) for x, h in zip(xs, labels, strict=True)]
        zero = d.node(1.15, y, r"$\mathbf{0}$", GREY, radius=0.17)
        for left, right in pairwise([zero, *row]):
            d.arrow(left, right, colour=colour)
            d.text(right.x - 0.62, y + 0.19, f"$U${mark}".replace("$$", ""), colour)
        _feed(d, below, row, f"$W${mark}".replace("$$", ""), colour)
        d.text(0.0, y, f"layer {layer}" if layers > 1 else "state", GREY, ha="left")
        below = row
    targets = zip(xs, [*words, "</s>"], strict=True)
    above = [d.box(x, top, word, ORANGE, width=1.0) for x, word in targets]
    _feed(d, below, above, "$B$", ORANGE)
    d.text(0.0, top, "predicts", GREY, ha="left")
    return d.figure


def _feed(
    d: Diagram, below: Sequence[Shape], above: Sequence[Shape], name: str, colour: str
) -> None:
    for start, end in zip(below, above, strict=True):
        d.arrow(start, end, colour=colour)
        d.text(
            start.x + 0.1, (start.top[1] + end.bottom[1]) / 2, name, colour, ha="left"
        )


def one_unit(words: Sequence[str], states: Mapping[str, np.ndarray]) -> Figure:
    """A one-number state after each word, for several recurrent weights."""
    fig, ax = style.figure(height=2.7)
    looks = zip(states.items(), (BLUE, ORANGE, GREY), "os^", strict=False)
    for (name, values), colour, marker in looks:
        ax.plot(words, values, color=colour, marker=marker, label=name)
    ax.legend(loc="center right")
    ax.set(ylabel="State after the word", yticks=[0, 0.5, 1])
    return fig


def backward() -> Figure:
    """The paths by which the loss reaches one state, and the weights beneath it."""
    d = Diagram(height=3.3)
    steps, xs = ("m-1", "m", "m+1"), (1.1, 3.5, 5.9)
    states = [
        d.node(x, 1.6, _state(m), radius=0.34) for x, m in zip(xs, steps, strict=True)
    ]
    for state, m in zip(states, steps, strict=True):
        loss = d.box(state.x, 3.0, f"$L_{{{m}}}$", ORANGE, width=0.8)
        x = d.box(state.x, 0.25, rf"$\mathbf{{x}}_{{{m}}}$", GREY, width=0.8)
        for low, high in (x, state), (state, loss):
            d.arrow(low, high)
            start, end = high.bottom[1] + 0.02, low.top[1] - 0.02
            d.arrow(
                (state.x + 0.17, start), (state.x + 0.17, end), "", RED, dashed=True
            )
        down = rf"$B^\top \mathbf{{e}}_{{{m}}}$", rf"$W^\top \delta_{{{m}}}$"
        for y, label in zip((2.4, 0.85), down, strict=True):
            d.text(state.x + 0.27, y, label, RED, ha="left")
    for (left, right), m in zip(pairwise(states), steps[1:], strict=True):
        d.arrow(left, right)
        d.arrow((right.x - 0.3, 1.77), (left.x + 0.3, 1.77), colour=RED, dashed=True)
        d.text(left.x + 1.3, 1.96, rf"$U^\top \delta_{{{m}}}$", RED)
    return d.figure


def streams_and_spans(rows: Sequence[Sequence[str]], span: int) -> Figure:
    """The rows of a batch, cut into spans, with the state crossing each cut."""
    d = Diagram(height=0.5 * len(rows) + 1.2)
    width, starts = 0.86, range(0, len(rows[0]), span)
    for index, row in enumerate(rows):
        y = 0.5 * (len(rows) - index) + 0.3
        d.text(0.0, y, f"stream {index + 1}", GREY, ha="left", size=10)
        pieces = [
            d.tokens(y, row[s : s + span], left=0.8 + s * 1.12, gap=0.05, width=width)
            for s in starts
        ]
        for before, after in pairwise(pieces):
            d.arrow(before[-1], after[0], colour=BLUE)
            if index == 0:
                d.text((before[-1].x + after[0].x) / 2, y + 0.2, "state", BLUE, size=10)
        if index == 0:
            for step, piece in enumerate(pieces, start=1):
                d.bracket(piece, f"update {step}", INK, above=True)
    for piece in pieces:
        end = piece[0].left[0]
        d.arrow((piece[-1].right[0], 0.35), (end, 0.35), "gradient", RED, dashed=True)
        d.ax.plot([end, end], [0.23, 0.47], color=RED, clip_on=False)
    return d.figure


def truncation_error(spans: Sequence[int], errors: Sequence[float]) -> Figure:
    """How far the truncated gradient is from the exact one."""
    fig, ax = style.figure(height=2.8)
    ax.plot(spans, 100 * np.array(errors), marker="o")
    _number_axis(ax, spans, "Span (tokens)")
    ax.set(ylabel="Error in the gradient of $U$ (%)", ylim=(0, None))
    return fig


def span_results(bits: Mapping[int, Sequence[float]]) -> Figure:
    """The cross-entropy from each seed at each span, and a line through the means."""
    fig, ax = style.figure(height=2.8)
    spans, values = list(bits), np.array(list(bits.values()))
    ax.plot(spans, values.mean(axis=1), color=BLUE)
    ax.plot(spans, values, "o", color=BLUE, mfc="none", ms=7)
    _number_axis(ax, spans, "Span (characters)")
    ax.set_ylabel("Validation bits a character")
    return fig


def context_used(
    lengths: Sequence[int], curves: Mapping[str, Sequence[float]], whole: float
) -> Figure:
    """Perplexity against the tokens of true context, and with the whole history."""
    fig, ax = style.figure(height=3.5)
    looks = zip(curves.items(), (BLUE, ORANGE), "os", strict=True)
    for (name, values), colour, marker in looks:
        ax.plot(lengths, values, color=colour, marker=marker, label=name)
    ax.axhline(whole, color=INK, ls="--", lw=1.2, label="Whole history")
    _number_axis(ax, lengths, "Tokens of true context, $k$")
    ax.set_ylabel("Perplexity")
    ax.legend()
    return fig


def probability_moved(words: Sequence[str], moved: Mapping[str, np.ndarray]) -> Figure:
    """How far one changed word moves each model's later predictions."""
    fig, ax = style.figure(height=2.8)
    looks = zip(moved.items(), (BLUE, ORANGE), ("o-", "s--"), strict=True)
    for (name, shares), colour, line in looks:
        ax.plot(100 * shares, line, color=colour, label=name)
    ax.set_xticks(range(len(words)), words)
    ax.set_ylabel("Probability moved (%)")
    ax.legend()
    return fig
