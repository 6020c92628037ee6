"""Diagrams and plots of attention."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from book.figures import style
from book.figures.diagram import Diagram
from book.figures.style import BLUE, GREY, INK, ORANGE, PURPLE
from book.figures.worked_example import (
    DECODER,
    ENCODER,
    GLOSSES,
    INPUTS,
    SOURCE_WORDS,
    TARGETS,
    Steps,
    distribution,
    number,
    state_name,
    vector,
)

ATTENTION = PURPLE
FIXED, ATTENDING = "Fixed vector", "Attention"
LOOKS = {FIXED: (ORANGE, "s"), ATTENDING: (BLUE, "o")}


def _context(m: int) -> str:
    return rf"$\mathbf{{c}}_{m}$"


def _attentional(m: int) -> str:
    return rf"$\tilde{{\mathbf{{h}}}}_{m}$"


def one_context_a_step(weights: Sequence[Sequence[float]]) -> Figure:
    """For each target word, the source words that its context is drawn from."""
    d = Diagram(height=2.5)
    for m, row in enumerate(weights):
        centre = 1.15 + 2.45 * m
        context = d.node(centre, 1.55, _context(m), ATTENTION)
        d.arrow(context, d.box(centre, 2.3, TARGETS[m], ORANGE), colour=ORANGE)
        for j, (gloss, weight) in enumerate(zip(GLOSSES, row, strict=True)):
            x, (chinese, english) = centre + 0.7 * (j - 1), gloss.split()
            word = d.box(x, 0.42, chinese, ENCODER, width=0.6)
            d.text(x, 0.1, english, GREY, size=10)
            d.arrow(
                word.top, context, f"{weight:.2f}", ATTENTION, weight=0.6 + 3 * weight
            )
    return d.figure


def largest_weight(widths: Sequence[int], curves: Mapping[str, list[float]]) -> Figure:
    """How peaked the weights of random vectors are, by width."""
    fig, ax = style.figure(height=2.8)
    for (name, values), marker in zip(curves.items(), "os", strict=True):
        (line,) = ax.semilogx(widths, values, marker=marker)
        style.label_line(ax, line, name)
    ax.set_xticks(widths, map(str, widths))
    ax.minorticks_off()
    ax.set(xlabel="Width $d$", ylabel="Largest weight", ylim=(0, 1))
    return fig


def decoder_step() -> Figure:
    """The second step of a decoder that attends."""
    d = Diagram(height=4.3)
    context = d.node(1.9, 3.2, _context(1), ATTENTION)
    encoder, decoder, weights = [], [], []
    for j, word in enumerate(SOURCE_WORDS):
        x = 0.8 + 1.1 * j
        encoder.append(d.node(x, 1.05, state_name("s", j + 1), ENCODER))
        weights.append(d.box(x, 2.2, rf"$\alpha_{{1{j + 1}}}$", ATTENTION, width=0.55))
        d.arrow(d.box(x, 0.22, word, ENCODER, width=0.95), encoder[-1], colour=ENCODER)
        d.arrow(encoder[-1], weights[-1], colour=ENCODER)
        d.arrow(weights[-1], context, colour=ATTENTION)
    for m, word in enumerate(INPUTS[:3]):
        x = 4.4 + 1.1 * m
        decoder.append(d.node(x, 1.05, state_name("t", m), DECODER))
        d.arrow(d.box(x, 0.22, word, DECODER, width=0.7), decoder[-1], colour=DECODER)
    for start, end in pairwise(encoder + decoder):
        label = r"$\mathbf{z}$" if end is decoder[0] else ""
        d.arrow(start, end, label, ENCODER if start in encoder else DECODER)
    scoring = d.box(1.9, 2.2, "", GREY, width=3.1, height=0.6, dashed=True)
    d.ax.patches[-1].set_zorder(0)
    d.arrow(decoder[1], scoring.right, "query", DECODER, bend=-0.15)
    d.text(2.0, 1.6, "keys, values", ENCODER, size=10, ha="left")
    d.text(1.5, 3.2, "context", ATTENTION, size=10, ha="right")
    mixed = d.node(decoder[1].x, 3.2, _attentional(1), DECODER)
    d.arrow(decoder[1], mixed, r"$\Theta_c$", DECODER)
    d.arrow(context, mixed, r"$\Theta_c$", ATTENTION)
    d.arrow(mixed, d.box(mixed.x, 4.05, TARGETS[1], ORANGE, width=0.7), colour=ORANGE)
    return d.figure


def worked_context(
    run: Steps, scores: np.ndarray, weights: np.ndarray, context: np.ndarray
) -> Figure:
    """The worked example's first scores, weights and context."""
    d = Diagram(height=4.6)
    total = vector(d, 3.1, 4.25, context, ATTENTION)
    d.text(total.left[0] - 0.1, total.y, f"context {_context(0)}", GREY, ha="right")
    query = vector(d, 6.2, 1.75, run.target_h[0], DECODER)
    d.text(query.x, 2.25, f"query {state_name('t', 0)}", DECODER)
    for j, word in enumerate(SOURCE_WORDS):
        x = 1.8 + 1.3 * j
        column = [
            vector(d, x, 0.85, run.source_h[j], ENCODER),
            d.box(x, 1.75, number(scores[j]), GREY, width=0.8),
            d.box(x, 2.5, number(weights[j]), ATTENTION, width=0.8),
            vector(d, x, 3.3, weights[j] * run.source_h[j], ENCODER),
        ]
        for start, end in pairwise([*column, total]):
            d.arrow(start, end)
        d.text(x, 0.38, word, ENCODER)
    scoring = d.box(3.1, 1.75, "", DECODER, width=3.6, height=0.5, dashed=True)
    d.ax.patches[-1].set_zorder(0)
    d.arrow(query, scoring, "dot", DECODER)
    names = "key = value", "score", "weight", "weight × value"
    for shape, name in zip(column, names, strict=True):
        d.text(1.22, shape.y, name, GREY, ha="right", size=10)
    return d.figure


def worked_decoder(
    run: Steps, weights: np.ndarray, contexts: np.ndarray, mixed: np.ndarray
) -> Figure:
    """Every step of the worked example, from the query to the distribution."""
    d = Diagram(height=6.1)
    for m, (word, target) in enumerate(zip(INPUTS, TARGETS, strict=True)):
        x = 2.0 + 1.4 * m
        column = [
            d.box(x, 0.22, word, DECODER, width=1.0),
            vector(d, x, 0.97, run.target_h[m], DECODER),
            vector(d, x, 1.92, weights[m], ATTENTION),
            vector(d, x, 2.87, contexts[m], ATTENTION),
            vector(d, x, 3.72, mixed[m], DECODER),
            distribution(d, x, 4.75, run.probabilities[m], m, named=m == 0),
        ]
        for start, end in pairwise(column):
            d.arrow(start, end)
        d.arrow(column[1].right, column[4].right, colour=DECODER, bend=-0.22)
        d.box(x, 5.5, target, ORANGE, width=1.0)
    names = "reads", "query", "weights", "context", r"$\tilde{\mathbf{h}}$"
    for shape, name in zip(column, names, strict=False):
        d.text(1.4, shape.y, name, GREY, ha="right", size=10)
    d.text(1.4, 5.5, "target", GREY, ha="right", size=10)
    return d.figure


def reversal(lengths: Sequence[int], bits: Mapping[str, list[float]]) -> Figure:
    """The loss of each reverser by length."""
    fig, ax = style.figure(height=3.2)
    colours = [each for each in style.PALETTE if each != ORANGE]
    looks = iter(zip(colours, "o^vDx", strict=False))
    for name, values in bits.items():
        colour, marker = LOOKS.get(name) or next(looks)
        line = {"ls": "--", "lw": 3} if name == FIXED else {"lw": 1.3}
        ax.plot(lengths, values, color=colour, marker=marker, label=name, **line)
    ax.set(xlabel="Letters to reverse", ylabel="Bits a token", xticks=lengths)
    highest_first = sorted(ax.lines, key=lambda line: -bits[line.get_label()][-1])
    fig.legend(handles=highest_first, loc="outside right upper")
    return fig


def _by_length(
    ax: Axes, bands: Sequence[str], curves: Mapping[str, np.ndarray]
) -> None:
    for name, values in curves.items():
        colour, marker = LOOKS[name]
        ax.plot(bands, values, color=colour, marker=marker, label=name)
    ax.set(xlabel="Tokens in the source", ylim=(0, None))


def loss_by_length(bands: Sequence[str], bits: np.ndarray) -> Figure:
    """The fixed-vector translator's loss in each band of lengths."""
    fig, ax = style.figure(height=2.7)
    _by_length(ax, bands, {FIXED: bits})
    ax.set(ylabel="Bits a target token", ylim=(0, 1.1 * bits.max()))
    return fig


def both_by_length(
    bands: Sequence[str], bleu: Mapping[str, np.ndarray], bits: Mapping[str, np.ndarray]
) -> Figure:
    """Both translators' BLEU and loss in each band of lengths."""
    fig, (left, right) = style.figure(1, 2, height=3.2)
    _by_length(left, bands, bleu)
    _by_length(right, bands, bits)
    left.set(title="BLEU (higher is better)")
    right.set(title="Bits a token (lower is better)")
    left.legend(loc="lower left")
    return fig


def alignment(
    weights: np.ndarray, glosses: Mapping[str, str], target: Sequence[str]
) -> Figure:
    """Weights as a grid. `glosses` gives the English for each source word, in order."""
    fig, ax = style.figure(height=0.38 * len(target) + 0.8)
    ax.imshow(weights, cmap=style.SEQUENTIAL, vmin=0, vmax=1, aspect="auto")
    for m, j in np.argwhere(weights >= 0.1).tolist():
        ink = "white" if weights[m, j] > 0.5 else INK
        ax.text(
            j, m, f"{weights[m, j]:.2f}", ha="center", va="center", color=ink, size=10
        )
    left = -0.5
    for word, gloss in glosses.items():
        ax.text(left + len(word) / 2, -1.45, gloss, ha="center", color=GREY, size=10)
        left += len(word)
        ax.axvline(left, color=style.FAINT, lw=1)
    ax.set_xticks(range(weights.shape[1]), list("".join(glosses)), size=13)
    ax.set_yticks(range(len(target)), target)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(True)
    ax.grid(False)
    return fig


def hits(distances: Mapping[str, Sequence[int]]) -> Figure:
    """For each word, how far the largest weight falls from the right character."""
    fig, ax = style.figure(height=3.0)
    counts = np.array(
        [np.bincount(np.minimum(each, 2), minlength=3) for each in distances.values()]
    )
    totals, below = counts.sum(axis=1), np.zeros(len(counts))
    looks = {"on the character": BLUE, "beside it": ORANGE, "elsewhere": style.FAINT}
    for (name, colour), shares in zip(looks.items(), counts.T / totals, strict=True):
        bars = ax.bar(list(distances), shares, bottom=below, color=colour, label=name)
        below += shares
    for bar in ax.containers[1]:
        bar.set(hatch="///", edgecolor="white", linewidth=0)
    ax.bar_label(bars, totals, padding=2, color=GREY)
    ax.set(ylabel="Share of cases", ylim=(0, 1.1))
    fig.legend(loc="outside upper center", ncols=3)
    return fig
