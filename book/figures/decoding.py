"""Diagrams and plots of searching, sampling and scoring translations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from book.figures import style
from book.figures.diagram import Diagram, Shape
from book.figures.style import BLUE, GREEN, GREY, INK, ORANGE, RED

Tokens = tuple[str, ...]
LOOKS = list(zip(style.PALETTE, "os^Dv", strict=False))


def tree(sentences: Mapping[Tokens, float], path: Tokens) -> Figure:
    """Every sentence of a small model with its probability, and one path picked out."""
    d = Diagram(height=0.6 * len(sentences))
    mass: dict[Tokens, float] = defaultdict(float)
    heights = defaultdict(list)
    for row, (tokens, p) in enumerate(sorted(sentences.items(), reverse=True)):
        for length in range(len(tokens) + 1):
            mass[tokens[:length]] += p
            heights[tokens[:length]].append(0.6 * (len(sentences) - row) - 0.3)
    boxes: dict[Tokens, Shape] = {}
    for prefix in sorted(mass):
        colour = ORANGE if prefix == path[: len(prefix)] else GREY
        x, y = 0.3 + 1.5 * len(prefix), fmean(heights[prefix])
        box = boxes[prefix] = d.box(x, y, ("<s>", *prefix)[-1], colour)
        if prefix:
            step = f"{mass[prefix] / mass[prefix[:-1]]:.2g}"
            d.arrow(boxes[prefix[:-1]].right, box.left, colour=colour)
            start = boxes[prefix[:-1]].right
            middle = (start[0] + box.left[0]) / 2, (start[1] + y) / 2
            above = 0.15 if y >= start[1] else -0.15
            d.text(middle[0] - 0.1, middle[1] + above, step, colour, size=10)
        if prefix in sentences:
            total = f"{mass[prefix]:.2f}"
            d.text(box.right[0] + 0.08, y, total, ha="left", weight="bold")
    return d.figure


def beam(steps: Sequence[Mapping[Tokens, float]], width: int) -> Figure:
    """The candidates of each step, likeliest first, and the cut below the beam."""
    top = 0.52 * max(map(len, steps))
    d = Diagram(height=top + 0.5)
    boxes: dict[Tokens, Shape] = {}
    for m, candidates in enumerate(steps):
        x, size = (0.65, 2.9, 5.7)[m], (1.3, 1.95, 2.1)[m]
        d.text(x, top + 0.3, f"step {m + 1}", GREY)
        for rank, (tokens, p) in enumerate(candidates.items()):
            kept = rank < width
            colour = (GREEN if tokens[-1] == "</s>" else BLUE) if kept else GREY
            y, text = top - 0.15 - 0.52 * rank, f"{' '.join(tokens)}  {p:.2f}"
            boxes[tokens] = d.box(x, y, text, colour, width=size, dashed=not kept)
            if m:
                d.arrow(boxes[tokens[:-1]].right, boxes[tokens].left, colour=colour)
    return d.figure


def lattice(
    title: str, steps: Sequence[Mapping[Tokens, float]], width: int, best: Tokens
) -> Figure:
    """The last token of each hypothesis kept at each step, joined to its parent."""
    top, pitch = 0.62 * width, style.WIDTH / len(steps)
    d = Diagram(height=top + 0.4)
    d.text(0.05, top + 0.2, title, ha="left")
    boxes: dict[Tokens, Shape] = {}
    for m, candidates in enumerate(steps):
        for rank, (tokens, p) in enumerate([*candidates.items()][:width]):
            colour = ORANGE if tokens == best[: m + 1] else GREY
            x, y = pitch * (m + 0.5), top - 0.3 - 0.62 * rank
            text = f"{tokens[-1]}\n{p:.3f}"
            boxes[tokens] = d.box(x, y, text, colour, width=0.66 * pitch)
            if m:
                d.arrow(boxes[tokens[:-1]].right, boxes[tokens].left, colour=colour)
    return d.figure


def scores_by_alpha(alphas: np.ndarray, scores: Mapping[str, np.ndarray]) -> Figure:
    """Each sentence's normalised score as α rises."""
    fig, ax = style.figure(height=3.2)
    for (name, values), (colour, marker) in zip(scores.items(), LOOKS, strict=True):
        ax.plot(alphas, values, color=colour, marker=marker, markevery=5, label=name)
    ax.set(xlabel=r"$\alpha$", ylabel=r"$\ln P \,/\, T^{\alpha}$")
    ax.legend(loc="lower right")
    return fig


def reshaped(words: Sequence[str], rows: Mapping[str, np.ndarray]) -> Figure:
    """For each rule, a bar divided among some words and all the rest."""
    fig, ax = style.figure(height=2.8)
    fills = [style.tint(BLUE, 0.35)] * len(words) + [style.tint(ORANGE, 0.6)]
    for rule, p in rows.items():
        shares = np.append(p, 1 - p.sum())
        lefts = shares.cumsum() - shares
        bars = ax.barh(rule, shares, 0.75, lefts, color=fills, edgecolor="white")
        names = zip([*words, "all others"], shares, strict=True)
        fitting = [name if share > 0.015 * len(name) else "" for name, share in names]
        ax.bar_label(bars, fitting, label_type="center", size=10)
    ax.set(xlabel="Probability", xlim=(0, 1))
    ax.invert_yaxis()
    ax.grid(False)
    return fig


def truncation(contexts: Mapping[str, np.ndarray], k: int, p: float) -> Figure:
    """The probability held by the likeliest tokens, and where each rule cuts."""
    fig, ax = style.figure(height=3.2)
    for (name, chances), (colour, marker) in zip(contexts.items(), LOOKS, strict=False):
        total = np.sort(chances)[::-1].cumsum()
        cuts = [k - 1, int(total.searchsorted(p))]
        ranks = np.arange(1, len(total) + 1)
        ax.plot(
            ranks, total, color=colour, marker=marker, markevery=cuts, ms=8, label=name
        )
    ax.axvline(k, color=INK, ls="--", lw=1.2)
    ax.axhline(p, color=INK, ls=":", lw=1.2)
    ax.text(k * 1.1, 0.05, f"top-$k$, $k$ = {k}")
    ax.text(len(total), p - 0.09, f"top-$p$, $p$ = {p:g}", ha="right")
    ax.set(xscale="log", ylim=(0, 1.04), xlabel="Tokens kept, likeliest first")
    ax.set_ylabel("Probability kept")
    ax.legend(loc="lower right")
    return fig


def matches(
    reference: Sequence[str], hypothesis: Sequence[str], hits: Sequence[Sequence[bool]]
) -> Figure:
    """A bar under each n-gram of the hypothesis, filled if it is credited."""
    d = Diagram(height=4.0)
    for y, name in (3.75, "reference"), (3.25, "hypothesis"):
        d.text(0, y, name, GREY, ha="left", size=10)
    d.tokens(3.75, reference, ORANGE, left=0.9, width=0.66, gap=0.04)
    row = d.tokens(3.25, hypothesis, BLUE, left=0.9, width=0.66, gap=0.04)
    y = 2.85
    for n, credited in enumerate(hits, start=1):
        for first, hit in enumerate(credited):
            xs = row[first].left[0] + 0.06, row[first + n - 1].right[0] - 0.06
            look = {"color": GREEN, "lw": 4} if hit else {"color": RED, "ls": ":"}
            d.ax.plot(xs, [y - 0.11 * (first % n)] * 2, **look)
        middle = y - 0.055 * (n - 1)
        d.text(0, middle, f"$n$ = {n}", GREY, ha="left", size=10)
        d.text(7.2, middle, f"{sum(credited)} of {len(credited)}", ha="right")
        y -= 0.11 * n + 0.24
    return d.figure


def _by_width(
    ax: Axes, widths: Sequence[int], rows: Mapping[float, np.ndarray]
) -> None:
    for (alpha, values), (colour, marker) in zip(rows.items(), LOOKS, strict=False):
        name = rf"$\alpha$ = {alpha:g}"
        ax.plot(widths, values, color=colour, marker=marker, label=name)
    ax.set(xscale="log", xlabel="Width of the beam")
    ax.set_xticks(widths, list(map(str, widths)))
    ax.set_xticks([], minor=True)


def beam_results(
    widths: Sequence[int],
    bleu: Mapping[float, np.ndarray],
    lengths: Mapping[float, np.ndarray],
) -> Figure:
    """BLEU and the length of the output against the width, for each α."""
    fig, (left, right) = style.figure(1, 2, height=3.2)
    _by_width(left, widths, bleu)
    _by_width(right, widths, lengths)
    left.set_title("BLEU")
    right.set_title("Length, as a share of the references'")
    right.legend()
    return fig
