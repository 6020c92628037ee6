"""Diagrams and plots of the encoder-decoder and its training."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure

from book.figures import style
from book.figures.diagram import Diagram, Shape
from book.figures.style import BLUE, GREY, INK, ORANGE, PURPLE, RED
from book.figures.worked_example import (
    DECODER,
    ENCODER,
    INPUTS,
    SOURCE_WORDS,
    TARGETS,
    state_name,
)
from seqcourse.pairs import Pair

Z = r"$\mathbf{z}$"


def _join(d: Diagram, shapes: Sequence[Shape], colour: str) -> None:
    for start, end in pairwise(shapes):
        d.arrow(start, end, colour=colour)


def overview() -> Figure:
    """An encoder and a decoder, unrolled, with z between them."""
    d = Diagram(height=2.8)
    words, encoder, decoder, targets = [], [], [], []
    for j, word in enumerate(SOURCE_WORDS):
        words.append(d.box(0.45 + 0.95 * j, 0.65, word, ENCODER, width=0.88))
        encoder.append(d.node(words[-1].x, 1.55, state_name("s", j + 1), ENCODER))
        d.arrow(words[-1], encoder[-1], colour=ENCODER)
    for m, (word, target) in enumerate(zip(INPUTS, TARGETS, strict=True)):
        words.append(d.box(3.95 + 0.93 * m, 0.65, word, DECODER, width=0.85))
        decoder.append(d.node(words[-1].x, 1.55, state_name("t", m), DECODER))
        targets.append(d.box(words[-1].x, 2.45, target, ORANGE, width=0.85))
        d.arrow(words[-1], decoder[-1], colour=DECODER)
        d.arrow(decoder[-1], targets[-1], colour=ORANGE)
    z = d.box(3.15, 1.55, Z, INK)
    _join(d, [*encoder, z], ENCODER)
    _join(d, [z, *decoder], DECODER)
    d.bracket(words[:3], "the encoder reads the source", ENCODER)
    d.bracket(words[3:], "the decoder reads the target so far", DECODER)
    return d.figure


def teacher_forcing() -> Figure:
    """What the decoder reads after a wrong guess, in training and in use."""
    d = Diagram(height=2.6)
    panels = [
        (0.0, "Training", ["<s>", "we", "are"], ["he", "are", "students"]),
        (3.8, "Translating", ["<s>", "he", "is"], ["he", "is", "a"]),
    ]
    for left, title, inputs, guesses in panels:
        d.text(left, 2.45, title, ha="left", weight="bold")
        row, above, below = [d.box(left + 0.18, 1.15, Z, INK)], [], []
        for m, (word, guess) in enumerate(zip(inputs, guesses, strict=True)):
            x = left + 0.85 + 1.05 * m
            read = DECODER if word == INPUTS[m] else RED
            below.append(d.box(x, 0.35, word, read, width=0.6))
            above.append(d.box(x, 1.95, guess, ORANGE if guess == TARGETS[m] else RED))
            row.append(d.node(x, 1.15, "", DECODER, radius=0.17))
            _join(d, [below[-1], row[-1], above[-1]], GREY)
        _join(d, row, DECODER)
    for start, end in zip(above, below[1:], strict=False):
        d.arrow(start.right, end.left, colour=RED, dashed=True)
    return d.figure


def stacked_bidirectional() -> Figure:
    """Two layers, each read both ways, and the decoder's layers that they start."""
    d = Diagram(height=4.1)
    xs, later = [0.9, 2.05, 3.2], [5.5, 6.6]
    below = [
        d.box(x, 0.25, w, ENCODER, width=1)
        for x, w in zip(xs, SOURCE_WORDS, strict=True)
    ]
    read = [d.box(x, 0.25, w, width=0.7) for x, w in zip(later, INPUTS, strict=False)]
    for layer, y in enumerate((1.35, 2.85), start=1):
        cells = [d.box(x, y, "", GREY, width=0.55, height=1, dashed=True) for x in xs]
        forwards = [d.node(x, y - 0.24, "→", ENCODER, radius=0.18) for x in xs]
        backwards = [d.node(x, y + 0.24, "←", PURPLE, radius=0.18) for x in xs]
        z = d.box(4.4, y, rf"$\mathbf{{z}}^{{({layer})}}$", INK, height=0.45)
        _join(d, [*forwards, z], ENCODER)
        _join(d, backwards[::-1], PURPLE)
        x_path, y_path = [0.72, 0.45, 0.45, z.x], [y + 0.24] * 2 + [y + 0.6] * 2
        d.ax.plot(x_path, y_path, color=PURPLE, lw=1.3)
        d.arrow((z.x, y + 0.63), z.top, colour=PURPLE)
        states = [d.node(x, y, "→", DECODER) for x in later]
        _join(d, [z, *states], DECODER)
        for low, high in zip(below + read, cells + states, strict=True):
            d.arrow(low, high)
        d.text(0.15, y, f"layer {layer}", GREY, rotation=90, size=10, va="center")
        below, read = cells, states
    for state, word in zip(read, TARGETS, strict=False):
        d.arrow(state, d.box(state.x, 3.8, word, ORANGE, width=0.7), colour=ORANGE)
    return d.figure


def padded_batch(
    sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]
) -> Figure:
    """Sentences as rows of two rectangles, with the padding dashed."""
    d = Diagram(height=0.46 * len(sources) + 0.5)
    sides = (sources, 0.2, 0.42, ENCODER), (targets, 3.3, 0.8, ORANGE)
    for name, side in zip(("sources", "targets"), sides, strict=True):
        rows, left, width, colour = side
        for index, row in enumerate(rows[::-1]):
            shapes = []
            for m in range(max(map(len, rows))):
                x, y = left + (width + 0.04) * m, 0.25 + 0.46 * index
                word, paint = (row[m], colour) if m < len(row) else ("−1", GREY)
                shapes.append(
                    d.box(x, y, word, paint, width=width, dashed=m >= len(row))
                )
        d.bracket(shapes, name, colour, above=True)
    return d.figure


def linked_pairs(pairs: Sequence[Pair]) -> Figure:
    """Sources on the left and targets on the right, with a line for each pair."""
    sides = [list(dict.fromkeys(side)) for side in zip(*pairs, strict=True)]
    d = Diagram(height=0.55 * max(map(len, sides)))
    places = (1.3, 2.3, ENCODER), (5.2, 3.1, BLUE)
    boxes = {
        sentence: d.box(x, 0.25 + 0.55 * row, sentence, colour, width=width)
        for side, (x, width, colour) in zip(sides, places, strict=True)
        for row, sentence in enumerate(side[::-1])
    }
    for source, target in pairs:
        d.ax.plot(
            *zip(boxes[source].right, boxes[target].left, strict=True), color=GREY
        )
    return d.figure


def learning_curve(steps: Sequence[int], curve: np.ndarray, alone: float) -> Figure:
    """The translator's perplexity in training, and a count model's with no source."""
    fig, ax = style.figure(height=2.9)
    (line,) = ax.plot(steps, curve, "o-", color=BLUE)
    style.label_line(ax, line, "Translator")
    (line,) = ax.plot([0, steps[-1]], [alone, alone], "--", color=ORANGE, lw=1.5)
    style.label_line(ax, line, "English alone")
    ax.set(xlabel="Step", ylabel="Validation perplexity", ylim=(0, None))
    return fig


def surprisal_by_source(
    tokens: Sequence[str], bits: Mapping[str, np.ndarray], most: float
) -> Figure:
    """A heat map with a row for each source and a column for each target token."""
    fig, ax = style.figure(height=2.6)
    values = np.array(list(bits.values()))
    ax.pcolormesh(values, cmap=style.SEQUENTIAL, vmin=0, vmax=most, edgecolor="white")
    for (row, column), value in np.ndenumerate(values):
        ink = "white" if value > 0.55 * most else INK
        ax.text(
            column + 0.5, row + 0.5, f"{value:.1f}", c=ink, ha="center", va="center"
        )
    ax.set_xticks(np.arange(len(tokens)) + 0.5, tokens)
    ax.set_yticks(np.arange(len(bits)) + 0.5, list(bits))
    ax.invert_yaxis()
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    return fig
