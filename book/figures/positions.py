"""Figures of the chapter on self-attention and position."""

from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Arc
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from book.figures import style
from book.figures.diagram import Diagram
from book.figures.style import BLUE, FAINT, GREEN, GREY, ORANGE, PURPLE, RED

ENCODINGS = {
    "none": (GREY, "x"),
    "sinusoidal": (BLUE, "o"),
    "learned": (ORANGE, "s"),
    "rotary": (GREEN, "^"),
}
QUERY, KEY = 0.9, 0.2  # The angles of a rotary pair before it is turned.


def chain_and_graph(words: Sequence[str]) -> Figure:
    """A recurrent layer as a chain, and self-attention as a complete graph."""
    d = Diagram(height=3.3)
    d.text(1.7, 3.15, "Recurrence: a chain", weight="bold")
    d.text(5.4, 3.15, "Self-attention: a complete graph", weight="bold")
    turns = np.pi / 2 - 2 * np.pi * np.arange(len(words)) / len(words)
    for centre in 1.7, 5.4:
        places = zip(
            centre + 1.25 * np.cos(turns), 1.45 + 1.2 * np.sin(turns), strict=True
        )
        nodes = [d.box(x, y, word) for (x, y), word in zip(places, words, strict=True)]
        if centre == 1.7:
            for before, after in pairwise(nodes):
                d.arrow(before, after, colour=ORANGE, weight=2)
            continue
        for one, other in combinations(nodes, 2):
            d.arrow(other, one, weight=0.9)
            if (one, other) == (nodes[0], nodes[-1]):
                d.arrow(one, other, colour=ORANGE, weight=2)
            else:
                d.arrow(one, other, weight=0.9)
    return d.figure


def one_output(words: Sequence[str]) -> Figure:
    """How the output of the last word is made."""
    d = Diagram(height=3.7)
    total = d.box(3.6, 3.45, rf"$\mathbf{{c}}_{len(words)}$", ORANGE, width=0.7)
    for j, word in enumerate(words, start=1):
        x = 3.6 + 2.2 * (j - 2)
        token = d.box(x, 0.25, rf"$\mathbf{{x}}_{j}$  {word}", GREY, width=1.3)
        last = j == len(words)
        query = d.box(
            x - 0.62,
            1.2,
            rf"$\mathbf{{q}}_{j}$",
            ORANGE if last else GREY,
            width=0.5,
            dashed=not last,
        )
        key = d.box(x, 1.2, rf"$\mathbf{{k}}_{j}$", BLUE, width=0.5)
        value = d.box(x + 0.62, 1.2, rf"$\mathbf{{v}}_{j}$", GREEN, width=0.5)
        for part in query, key, value:
            d.arrow(token, part.bottom)
        weight = d.box(
            x,
            2.45,
            rf"$\alpha_{{{len(words)}{j}}}\,\mathbf{{v}}_{j}$",
            PURPLE,
            width=1.5,
        )
        d.arrow(
            key.top,
            weight.bottom,
            rf"$\mathbf{{q}}_{len(words)}\cdot\mathbf{{k}}_{j}$",
            BLUE,
        )
        d.arrow(value.top, (value.x, weight.bottom[1]), colour=GREEN)
        d.arrow(weight.top, total)
    d.text(4.4, 3.45, "the sum", GREY, size=10)
    return d.figure


def costs(lengths: Sequence[int], operations: ArrayLike, seconds: ArrayLike) -> Figure:
    """Both arrays have a row for each length: the Elman layer, then self-attention."""
    fig, axes = style.figure(1, 2, height=3.2)
    panels = (
        ("Multiplications a token", operations),
        ("Microseconds a token", 1e6 * np.array(seconds)),
    )
    for ax, (title, totals) in zip(axes, panels, strict=True):
        elman, attention = np.asarray(totals).T / lengths
        ax.loglog(lengths, elman, "s-", color=ORANGE, label="Elman layer")
        ax.loglog(lengths, attention, "o-", color=BLUE, label="Self-attention")
        ax.set(title=title, xlabel="Length $T$")
        ax.set_xticks(lengths, [f"{n:,}" for n in lengths])
        ax.minorticks_off()
        ax.set_ylim(
            *10.0
            ** np.array(
                [
                    np.floor(np.log10(ax.get_ylim()[0])),
                    np.ceil(np.log10(ax.get_ylim()[1])),
                ]
            )
        )
    axes[0].legend(loc="upper left")
    return fig


def weight_tables(tables: Mapping[str, ArrayLike]) -> Figure:
    """Attention weights for each sentence, with the numbers written in."""
    fig, axes = style.figure(1, len(tables), height=3.1)
    for ax, (sentence, table) in zip(axes, tables.items(), strict=True):
        words, weights = sentence.split(), np.asarray(table)
        ax.imshow(weights, cmap=style.SEQUENTIAL, vmin=0, vmax=1, aspect="auto")
        for (row, column), weight in np.ndenumerate(weights):
            ink = "white" if weight > 0.5 else style.INK
            ax.text(column, row, f"{weight:.2f}", ha="center", va="center", color=ink)
        ax.set_xticks(range(len(words)), words)
        ax.set_yticks(range(len(words)), words)
        ax.set(title=sentence, xlabel="Key")
        ax.grid(False)
    axes[0].set_ylabel("Query")
    return fig


def sinusoids(vectors: np.ndarray) -> Figure:
    """A table of position vectors, and the dot products of two rows with the rest."""
    fig, (left, right) = style.figure(1, 2, height=3.3)
    image = left.imshow(vectors.T, cmap=style.DIVERGING, vmin=-1, vmax=1, aspect="auto")
    fig.colorbar(image, ticks=[-1, 0, 1])
    left.set(title="The vectors", xlabel="Position $m$", ylabel="Entry")
    left.grid(False)
    for m, colour, dashes in (
        (len(vectors) // 4, BLUE, "-"),
        (3 * len(vectors) // 4, ORANGE, "--"),
    ):
        right.plot(vectors @ vectors[m], dashes, color=colour, label=f"$m$ = {m}")
    right.set(
        title=r"$\mathbf{u}_m \cdot \mathbf{u}_j$",
        xlabel="Position $j$",
        ylim=(0, None),
    )
    right.legend(loc="lower center", ncols=2, columnspacing=1)
    return fig


def rotations(places: Sequence[tuple[int, int]], frequency: float) -> Figure:
    """One pair of a query and of a key, turned for each pair of positions."""
    d, radius = Diagram(height=2.9), 0.85
    for index, (m, j) in enumerate(places):
        x, y = 1.2 + 2.4 * index, 1.25
        d.ax.add_patch(Arc((x, y), 2 * radius, 2 * radius, color=FAINT, linewidth=1.5))
        query, key = QUERY + m * frequency, KEY + j * frequency
        for turn, name, colour in (query, "q", ORANGE), (key, "k", BLUE):
            along = np.array([np.cos(turn), np.sin(turn)])
            d.arrow((x, y), tuple((x, y) + radius * along), colour=colour, weight=2)
            label_x, label_y = (x, y) + (radius + 0.16) * along
            d.text(label_x, label_y, rf"$\mathbf{{{name}}}$", colour)
        start, end = np.degrees([key, query])
        d.ax.add_patch(Arc((x, y), 0.6, 0.6, theta1=start, theta2=end, color=GREY))
        d.text(x, 2.6, f"$m$ = {m}, $j$ = {j}")
        d.text(x, 0.1, f"{end - start:.0f}° apart", GREY)
    return d.figure


def _accuracy_axis(ax: Axes) -> None:
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_ylabel("Accuracy")


def by_length(lengths: Sequence[int], runs: Mapping[str, ArrayLike]) -> Figure:
    """For each encoding, a row of accuracies from each seed."""
    fig, ax = style.figure(height=3.3)
    for kind, seeds in runs.items():
        (colour, marker), accuracy = ENCODINGS[kind], np.asarray(seeds)
        ax.fill_between(
            lengths,
            accuracy.min(0),
            accuracy.max(0),
            color=colour,
            alpha=0.15,
            linewidth=0,
        )
        ax.plot(lengths, accuracy.mean(0), marker=marker, color=colour, label=kind)
    ticks = [f"{lengths[0]}\n(as trained)", *map(str, lengths[1:])]
    ax.set_xticks(lengths, ticks)
    ax.set_xlabel("Length of the test sequences")
    _accuracy_axis(ax)
    fig.legend(loc="outside upper center", ncols=len(runs))
    return fig


def by_gap(seeds: ArrayLike, widest_trained: int) -> Figure:
    """A row of accuracies from each seed, for gaps from 1 upwards."""
    fig, ax = style.figure(height=2.9)
    ax.axvspan(0.5, widest_trained + 0.5, color=FAINT)
    ax.text(
        widest_trained / 2 + 0.5, 0.12, "gaps met\nin training", ha="center", color=GREY
    )
    ax.axhline(0.5, color=RED, linewidth=1, linestyle=":")
    ax.text(1, 0.52, "chance", color=style.shade(RED))
    for row, dashes in zip(np.asarray(seeds), ("-", "--", "-."), strict=True):
        ax.plot(range(1, len(row) + 1), row, dashes, color=GREEN, linewidth=1.5)
    ax.set(xlabel="Distance between A and B", xlim=(0, None))
    _accuracy_axis(ax)
    return fig
