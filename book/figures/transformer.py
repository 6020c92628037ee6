"""Plots of the chapter on the Transformer."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import ScalarFormatter
from numpy.typing import ArrayLike

from book.figures import style
from book.figures.style import BLUE, ORANGE, RED

SMOOTHING = 20  # steps in a running mean


def _grid(
    ax: Axes, weights: ArrayLike, rows: Sequence[str], columns: Sequence[str]
) -> AxesImage:
    ax.set_yticks(range(len(rows)), rows)
    ax.set_xticks(range(len(columns)), columns, rotation=90)
    ax.grid(False)
    return ax.imshow(weights, cmap=style.SEQUENTIAL, vmin=0, vmax=1)


def masks(tokens: Sequence[str], allowed: Mapping[str, ArrayLike]) -> Figure:
    """Masks side by side, shaded where a query may see a key."""
    fig, axes = style.figure(1, len(allowed), height=3.6, sharey=True)
    for ax, (title, mask) in zip(axes, allowed.items(), strict=True):
        _grid(ax, 0.5 * np.asarray(mask), tokens, tokens)
        edges = np.arange(len(tokens)) + 0.5
        ax.hlines(edges, -0.5, edges[-1], color=style.FAINT, linewidth=1)
        ax.vlines(edges, -0.5, edges[-1], color=style.FAINT, linewidth=1)
        ax.set(title=title, xlabel="Key")
    axes[0].set_ylabel("Query")
    return fig


def peeking(
    masked: Mapping[str, ArrayLike], unmasked: Mapping[str, ArrayLike]
) -> Figure:
    """Each run's training ``losses``, and its ``perplexity`` one token at a time."""
    fig, (left, right) = style.figure(
        1, 2, height=3.1, sharey=True, width_ratios=[2, 1]
    )
    runs = ("mask", masked, BLUE, "-"), ("no mask", unmasked, RED, "--")
    for name, run, colour, dashes in runs:
        mean = np.convolve(
            np.asarray(run["losses"]), np.ones(SMOOTHING) / SMOOTHING, "valid"
        )
        left.semilogy(
            SMOOTHING + np.arange(len(mean)),
            np.exp(mean),
            dashes,
            color=colour,
            label=name,
        )
        right.bar_label(
            right.bar(name, run["perplexity"], 0.6, color=colour), fmt="{:,.0f}"
        )
    left.set(
        title="In training",
        xlabel="Step",
        ylabel="Perplexity",
        ylim=(1, 2 * right.dataLim.y1),
    )
    left.yaxis.set_major_formatter(ScalarFormatter())
    left.legend()
    right.set_title("One token at a time")
    return fig


def collapse(residual: ArrayLike, plain: ArrayLike) -> Figure:
    """The spread of the positions after each block, with a row for each seed."""
    fig, ax = style.figure(height=2.9)
    runs = ("with residuals", residual, "o-", BLUE), ("without", plain, "s--", RED)
    for name, seeds, marks, colour in runs:
        lines = ax.semilogy(np.asarray(seeds).T, marks, color=colour, linewidth=1.2)
        style.label_line(ax, lines[0], name)
    ax.set(xlabel="Blocks passed", ylabel="Spread of the positions")
    return fig


def cache_times(lengths: Sequence[int], seconds: ArrayLike) -> Figure:
    """A row of ``seconds`` for each length: with the cache, and without."""
    fig, ax = style.figure(height=2.8)
    with_cache, without = 1000 * np.asarray(seconds).T
    style.label_line(ax, ax.plot(lengths, without, "s--", color=ORANGE)[0], "no cache")
    style.label_line(ax, ax.plot(lengths, with_cache, "o-", color=BLUE)[0], "cache")
    ax.set(xlabel="Tokens so far", ylabel="Milliseconds for one more", ylim=(0, None))
    return fig


def head_weights(tokens: Sequence[str], heads: Mapping[str, ArrayLike]) -> Figure:
    """The weights of some heads on one sentence."""
    fig, axes = style.figure(1, len(heads), height=4, sharey=True)
    for ax, (title, weights) in zip(axes, heads.items(), strict=True):
        image = _grid(ax, weights, tokens, tokens)
        ax.set(title=title, xlabel="Key")
    axes[0].set_ylabel("Query")
    fig.colorbar(image, ax=axes, shrink=0.6, label="Weight")
    return fig
