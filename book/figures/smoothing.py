"""Figures of the chapter on smoothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter
from numpy.typing import NDArray

from book.figures import style
from book.figures.diagram import Diagram
from book.figures.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY

Values = NDArray[np.number]

# A model's name in the package: its name in the text, its colour and its marker.
MODELS = {
    "good-turing": ("Good-Turing", GREY, "x"),
    "church-gale": ("Church-Gale", INK, "*"),
    "witten-bell": ("Witten-Bell", PURPLE, "v"),
    "katz": ("Katz", RED, "^"),
    "absolute-discounting": ("Absolute discounting", ORANGE, "s"),
    "jelinek-mercer": ("Jelinek-Mercer", GREEN, "D"),
    "original-kneser-ney": ("Original Kneser-Ney", SKY, "P"),
    "kneser-ney": ("Modified Kneser-Ney", BLUE, "o"),
}


def leave_one_out(sample: Sequence[str]) -> Figure:
    """Each token of a sample, and how often the other tokens contain it."""
    d, counts = Diagram(height=2.5), Counter(sample)
    rest = [counts[token] - 1 for token in sample]
    colours = (RED, ORANGE, BLUE)
    row = d.tokens(2.1, sample, [colours[r] for r in rest], left=1.45, width=0.49)
    d.text(1.3, 2.1, "Hide a token", ha="right", size=10)
    d.text(1.3, 1.25, "Its count\nin the rest", ha="right", va="center", size=10)
    nodes = []
    for box, r in zip(row, rest, strict=True):
        nodes.append(d.node(box.x, 1.25, str(r), colours[r], radius=0.18))
        d.arrow(box, nodes[-1])
    for r in set(rest):
        group = [node for node, each in zip(nodes, rest, strict=True) if each == r]
        times = r + 1 if r else ""
        share = f"${times}N_{r + 1}/N$ = {len(group)}/{len(sample)}"
        place = d.bracket(group, share, colours[r])
        name = ("looks new", "looks seen once", "looks seen twice")[r]
        d.text(place.x, place.y - 0.25, name, colours[r], size=10)
    return d.figure


def counts_of_counts(r: Values, n_r: Values, z_r: Values, slope: float) -> Figure:
    """N_r as counted, and Z_r with a line of the given slope."""
    fig, (raw, spread) = style.figure(1, 2, height=3.2, sharey=True)
    raw.loglog(r, n_r, ".", color=BLUE, markersize=4)
    raw.set(title="As counted: $N_r$", xlabel="Count $r$", ylabel="Bigrams")
    spread.loglog(r, z_r, ".", color=BLUE, markersize=4)
    scale = np.exp(np.mean(np.log(z_r) - slope * np.log(r)))
    spread.loglog(r, scale * r**slope, color=ORANGE, linewidth=1.5)
    label = f"slope {slope:.2f}".replace("-", "−")
    spread.text(60, 300, label, color=style.shade(ORANGE))
    spread.set(title="Spread over the gaps: $Z_r$", xlabel="Count $r$")
    return fig


def back_off_and_interpolation() -> Figure:
    """Which tokens receive the probability that discounting frees."""
    d = Diagram(height=4.1)
    for y, title, first in (3.85, "Back-off", 2), (1.6, "Interpolation", 0):
        d.text(0.1, y - 0.55, title, ha="left", weight="bold")
        kept = d.box(2.55, y, "discounted counts", BLUE, width=2)
        freed = d.box(5.5, y, "freed mass, shared by $P(w \\mid h')$", ORANGE)
        words = ["union", "troops", "navy", "the", "…"]
        colours = [BLUE, BLUE, GREY, GREY, GREY]
        row = d.tokens(y - 1.1, words, colours, left=1.6, width=0.85, gap=0.2)
        for box in row[:2]:
            d.arrow(
                (box.x - 0.15, kept.bottom[1]), (box.x - 0.15, box.top[1]), "", BLUE
            )
        for box in row[first:]:
            start = freed.x + 0.4 * (box.x - freed.x) + 0.3, freed.bottom[1]
            d.arrow(start, (box.x + 0.1, box.top[1]), "", ORANGE)
        d.bracket(row[:2], "seen after $h$", BLUE)
        d.bracket(row[2:], "never seen after $h$")
    return d.figure


def novelty(followers: Mapping[str, Values]) -> Figure:
    """The number of different tokens seen after each context, as the text is read."""
    fig, ax = style.figure(height=3)
    for word, tokens in followers.items():
        new = np.zeros(len(tokens) + 1)
        new[np.unique(tokens, return_index=True)[1] + 1] = 1
        (line,) = ax.plot(new.cumsum(), drawstyle="steps-post")
        style.label_line(ax, line, f"after “{word}”")
    ax.set(xlabel="Occurrences of the context", ylabel="Different tokens seen")
    return fig


def lost_counts(r: Values, held_out: Values, estimate: Values, one: float) -> Figure:
    """What a count loses in new text, beside Good-Turing's loss and one discount."""
    fig, ax = style.figure(height=3.1)
    ax.plot(r, r - held_out, "o", color=INK, label="Measured on the other half")
    ax.plot(r, r - estimate, color=BLUE, zorder=1, label="Simple Good-Turing")
    ax.plot(r, np.full(len(r), one), "--", color=ORANGE, label="One discount $D$")
    ax.set(xlabel="Count $r$", ylabel="Count lost, $r - r^*$", xticks=r, ylim=(0, 1.5))
    ax.legend(loc="lower right")
    return fig


def predecessors(before: Mapping[str, Counter[str]], shown: int = 4) -> Figure:
    """Two words, each with arrows from the tokens that came before it."""
    d = Diagram(height=2.9)
    for x, (word, counts) in zip((0.9, 4.4), before.items(), strict=True):
        target = d.box(x + 1.9, 1.7, word, ORANGE)
        sources = [(token, str(n), n) for token, n in counts.most_common(shown)]
        if len(counts) > shown:
            sources.append((f"{len(counts) - shown} others", "", 1))
        for place, (token, label, count) in enumerate(sources):
            y = 1.7 + 0.46 * ((len(sources) - 1) / 2 - place)
            box = d.box(x, y, token, width=1.15, dashed=not label)
            d.arrow(box.right, target, label, weight=count**0.4, dashed=not label)
        totals = f"$c(w)$ = {counts.total()},  $N_{{1+}}(\\bullet, w)$ = {len(counts)}"
        d.text(x + 0.85, 0.25, totals)
    return d.figure


def freed_mass(
    title: str,
    words: Sequence[str],
    per_million: Mapping[str, Sequence[float]],
    discounts: Sequence[float],
    perplexities: Mapping[str, Sequence[float]],
) -> Figure:
    """For two smoothers: what some unseen words get, and perplexity by discount."""
    fig, (left, right) = style.figure(1, 2, height=3.3)
    rows = np.arange(len(words))
    looks = (-0.2, ORANGE, "//", "s--"), (0.2, BLUE, "", "o-")
    for name, (shift, colour, hatch, line) in zip(per_million, looks, strict=True):
        paint = {"color": colour, "hatch": hatch, "ec": "white", "label": name}
        bars = left.barh(rows + shift, per_million[name], 0.4, **paint)
        left.bar_label(bars, fmt="%.0f", padding=3)
        right.plot(discounts, perplexities[name], line, color=colour, label=name)
    left.set_yticks(rows, words)
    left.set(title=title, xlabel="Chances in a million")
    left.margins(x=0.2)
    left.invert_yaxis()
    left.grid(False)
    right.set(title="Validation perplexity", xlabel="Discount $D$")
    right.legend()
    fig.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return fig


def buckets(edges: Values, estimate: Values, held_out: Values, pooled: float) -> Figure:
    """The adjusted count of an unseen bigram, by bucket and with no buckets."""
    fig, ax = style.figure(height=3.3)
    ax.loglog(edges, estimate, color=BLUE, label="Church-Gale")
    ax.loglog(edges, held_out, "o", color=INK, label="Measured on the other half")
    ax.axhline(pooled, color=ORANGE, linestyle="--", label="Good-Turing, no buckets")
    ax.set(
        xlabel="Lower edge of the bucket, $c(h)\\,c(w)$", ylabel="Adjusted count $0^*$"
    )
    ax.legend()
    return fig


def _curves(ax: Axes, x: Sequence[int], curves: Mapping[str, Sequence[float]]) -> None:
    for model, values in curves.items():
        name, colour, marker = MODELS[model]
        ax.plot(x, values, color=colour, marker=marker, label=name, linewidth=1.5)


def by_order(orders: Sequence[int], curves: Mapping[str, Sequence[float]]) -> Figure:
    """Each model's perplexity against its order."""
    fig, ax = style.figure()
    _curves(ax, orders, curves)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    ax.set(xlabel="Order $n$", ylabel="Validation perplexity", xticks=orders)
    return fig


def by_size(sizes: Sequence[int], curves: Mapping[str, Sequence[float]]) -> Figure:
    """Modified Kneser-Ney's perplexity by training size, and the others' excess."""
    fig, (left, right) = style.figure(1, 2, height=4, sharex=True, width_ratios=[2, 3])
    best = curves["kneser-ney"]
    _curves(left, sizes, {"kneser-ney": best})
    left.set(title="Validation perplexity", xscale="log", ylim=(0, None))
    excess = {name: (np.divide(pp, best) - 1).tolist() for name, pp in curves.items()}
    _curves(right, sizes, excess)
    right.set(title="Excess over modified Kneser-Ney")
    right.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for ax in left, right:
        ax.set_xticks(sizes, [f"{size / 1000:.0f}" for size in sizes])
        ax.xaxis.set_minor_locator(NullLocator())
        ax.set_xlabel("Training tokens (thousands)")
    fig.legend(*right.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return fig


def count_grid(
    rows: Sequence[str], columns: Sequence[str], counts: Counter[tuple[str, ...]]
) -> Figure:
    """The count of each bigram (row, column), with zeros in red."""
    fig, ax = style.figure(height=3.3)
    grid = np.array([[counts[h, w] for w in columns] for h in rows])
    ax.imshow(grid, style.SEQUENTIAL, PowerNorm(0.5), aspect="auto")
    for (y, x), count in np.ndenumerate(grid):
        colour = RED if count == 0 else "white" if count > grid.max() / 3 else INK
        ax.text(x, y, count, ha="center", va="center", color=colour)
    ax.set_xticks(range(len(columns)), columns)
    ax.set_yticks(range(len(rows)), rows)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    return fig
