"""Plots for the chapter on counting."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from book.figures import style
from book.figures.style import BLUE, GREEN, GREY, INK, ORANGE, RED

ORDER_NAMES = {1: "unigrams", 2: "bigrams", 3: "trigrams"}
ORDER_COLOURS = {1: GREEN, 2: BLUE, 3: ORANGE}
ORDER_MARKERS = {1: "^", 2: "o", 3: "s"}


def zipf(counts_by_order: Mapping[int, np.ndarray]) -> Figure:
    """Count against rank for each order, beside a line that falls as 1 / rank."""
    fig, ax = style.figure(height=3.6)
    for n, counts in counts_by_order.items():
        ordered = np.sort(counts[counts > 0])[::-1]
        ranks = np.unique(np.geomspace(1, len(ordered), 600).round().astype(int))
        look = {"color": ORDER_COLOURS[n], "marker": ORDER_MARKERS[n], "markevery": 0.1}
        ax.loglog(ranks, ordered[ranks - 1], label=ORDER_NAMES[n], ms=6, **look)
    words = np.sort(counts_by_order[1])[::-1]
    ranks = np.array([1, 100 * words[99]])  # through the word of rank 100
    ax.loglog(ranks, ranks[1] / ranks, "--", color=GREY, lw=1.2, label="1 / rank")
    ax.set(xlabel="Rank", ylabel="Count")
    ax.legend()
    return fig


def unseen(shares: Mapping[int, Sequence[float]]) -> Figure:
    """For each order: the shares of seen n-grams, new tokens and new contexts."""
    fig, ax = style.figure(height=3.0)
    kinds = {"seen": BLUE, "seen context, new token": RED, "new context": GREY}
    orders, left = list(shares), np.zeros(len(shares))
    columns = np.array(list(shares.values())).T
    for (kind, colour), widths in zip(kinds.items(), columns, strict=True):
        fill = style.tint(colour, 0.4)
        bars = ax.barh(orders, widths, left=left, color=fill, ec="white", label=kind)
        if colour == RED:
            for bar in bars:
                bar.set_hatch("//")
        labels = [f"{width:.0%}" if width else "" for width in widths]
        ax.bar_label(bars, labels, label_type="center")
        left += widths
    ax.set(xlim=(0, 1), yticks=orders, xlabel="Share of held-out tokens")
    ax.set_ylabel("Order $n$")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.invert_yaxis()
    ax.grid(False)
    fig.legend(loc="outside upper center", ncols=3)
    return fig


def alpha_sweep(alphas: np.ndarray, by_order: Mapping[int, Sequence[float]]) -> Figure:
    """Perplexity against α, with a dot on each order's best."""
    fig, ax = style.figure(height=3.3)
    for n, perplexities in by_order.items():
        (line,) = ax.loglog(alphas, perplexities, color=ORDER_COLOURS[n])
        style.label_line(ax, line, ORDER_NAMES[n].removesuffix("s"))
        if n > 1:
            best = int(np.argmin(perplexities))
            ax.plot(alphas[best], perplexities[best], "o", color=line.get_color(), ms=8)
    ax.set(xlabel=r"Added count $\alpha$", ylabel="Validation perplexity")
    ax.set_yticks([200, 500, 1000, 2000, 5000])
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.minorticks_off()
    return fig


def reserved(
    context_counts: ArrayLike, needed: ArrayLike, by_alpha: Mapping[float, ArrayLike]
) -> Figure:
    """The probability kept for new tokens, beside how often a new token came."""
    fig, ax = style.figure(height=3.3)
    looks = (ORANGE, "--"), (BLUE, "-")
    for (alpha, kept), (colour, line) in zip(by_alpha.items(), looks, strict=True):
        label = rf"kept by $\alpha$ = {alpha:.1g}"
        ax.semilogx(context_counts, kept, line, color=colour, label=label)
    ax.semilogx(context_counts, needed, "o", color=INK, label="measured")
    ax.set(xlabel="Count of the context, $c(h)$", ylim=(0, 1.04))
    ax.set_ylabel("Chance of a new token")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower left")
    return fig


def one_weight(
    weights: Sequence[float], by_context: Mapping[str, Sequence[float]]
) -> Figure:
    """Perplexity against λ after two kinds of context, with a dot on each best."""
    fig, ax = style.figure(height=3)
    looks = (ORANGE, "-"), (BLUE, "--")
    for (name, values), (colour, dash) in zip(by_context.items(), looks, strict=True):
        (line,) = ax.semilogy(weights, values, dash, color=colour)
        style.label_line(ax, line, name, dy=-7 if dash == "-" else 7)
        best = int(np.argmin(values))
        ax.plot(weights[best], values[best], "o", color=colour, ms=8)
    ax.set(xlabel=r"Weight $\lambda$", ylabel="Validation perplexity")
    ax.set_yticks([100, 200, 500, 1000])
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.minorticks_off()
    return fig


def fitting(
    perplexities: Sequence[float], weights: np.ndarray, visited: np.ndarray
) -> Figure:
    """Perplexity by step of EM, and the weights of the buckets that were visited."""
    fig, (left, right) = style.figure(1, 2, height=3.3)
    left.plot(perplexities, "o-", color=INK, ms=3.5, lw=1.3)
    left.set(xlabel="Step of EM", ylabel="Validation perplexity")
    left.set_xticks(range(0, len(perplexities), 2))
    for n in 2, 3:
        buckets = np.flatnonzero(visited[n - 1, 1:]) + 1
        right.semilogx(
            2.0 ** (buckets - 1),
            weights[n - 1, buckets],
            marker=ORDER_MARKERS[n],
            color=ORDER_COLOURS[n],
            label=rf"$\lambda_{n}$, {ORDER_NAMES[n]}",
        )
    right.set(xlabel="Lowest $c(h)$ in the bucket", ylabel="Weight", ylim=(0, 1))
    right.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    right.legend(loc="upper left")
    return fig
