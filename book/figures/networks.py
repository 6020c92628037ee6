"""Plots of the softmax, of training, and of what a trained network has learnt."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from book.figures import style
from book.figures.style import BLUE, GREEN, GREY, INK, ORANGE, RED


def _vector(ax: Axes, point: np.ndarray, label: str, colour: str) -> None:
    arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": 2, "shrinkA": 0}
    ax.annotate("", tuple(point), (0, 0), arrowprops=arrow)
    x, y = point * (1 + 0.2 / np.linalg.norm(point))
    side = "left" if x > 0 else "center"
    ax.text(x, y, label, color=style.shade(colour), ha=side, va="center", size=12)


def read_out(
    words: Sequence[str], beta: np.ndarray, v: np.ndarray, p: np.ndarray
) -> Figure:
    """Output vectors and v in the plane, beside the distribution that they give."""
    fig, (plane, bars) = style.figure(1, 2, height=3.1)
    for word, point in zip(words, beta, strict=True):
        _vector(plane, point, rf"$\beta_{{\mathrm{{{word}}}}}$", ORANGE)
    _vector(plane, v, r"$\mathbf{v}$", BLUE)
    plane.set(xlim=(-1.7, 2.9), ylim=(-1.5, 2), aspect="equal", title="Vectors")
    plane.set(xticks=range(-1, 3), yticks=range(-1, 3))
    plane.grid(axis="both")
    logits = (f"{z:.1f}".replace("-", "−") for z in beta @ v)
    names = [f"{word}\n$z$ = {z}" for word, z in zip(words, logits, strict=True)]
    bars.bar_label(bars.bar(names, p, color=ORANGE), fmt="%.2f", padding=2)
    bars.set(ylim=(0, 0.7), title="Probabilities")
    return fig


def descent(
    loss: Callable[[np.ndarray], np.ndarray],
    paths: Mapping[float, np.ndarray],
    words: Sequence[str],
) -> Figure:
    """Paths over the contours of a loss in two logits, and the loss along each."""
    fig, (plane, curves) = style.figure(1, 2, height=3.4)
    points = np.concatenate(list(paths.values()))
    low, high = points.min(axis=0) - 0.5, points.max(axis=0) + 0.5
    grid = np.stack(np.meshgrid(*np.linspace(low, high, 80).T), axis=-1)
    height = loss(grid)
    levels = height.min() + np.geomspace(0.01, np.ptp(height), 9)
    plane.contour(*grid.T, height.T, levels, colors=GREY, linewidths=0.6, alpha=0.6)
    looks = zip(paths.items(), (GREEN, BLUE, RED), "so^", (3, 4, 2), strict=True)
    for (rate, path), colour, marker, layer in looks:
        look = {
            "color": colour,
            "marker": marker,
            "ms": 3.5,
            "lw": 1.2,
            "zorder": layer,
        }
        plane.plot(*path.T, **look)
        curves.plot(loss(path), label=rf"$\eta$ = {rate:g}", **look)
    plane.plot(*grid.reshape(-1, 2)[height.argmin()], "*", color=INK, ms=11, zorder=5)
    plane.set(xlabel=f"Logit of “{words[0]}”", ylabel=f"Logit of “{words[1]}”")
    plane.grid(False)
    curves.set(xlabel="Step", ylabel="Loss (nats)", xticks=range(0, 13, 3))
    fig.legend(loc="outside upper center", ncols=3)
    return fig


def overfitting(runs: Mapping[str, Sequence[Mapping[str, Any]]]) -> Figure:
    """Validation perplexity during several runs of each named setting."""
    fig, ax = style.figure(height=3.2)
    looks = zip(runs.items(), (RED, BLUE), ("--", "-"), strict=True)
    for (name, seeds), colour, dashes in looks:
        for run in seeds:
            (line,) = ax.plot(run["steps"], run["valid"], dashes, color=colour, lw=1.3)
            best = np.argmin(run["valid"])
            ax.plot(run["steps"][best], run["valid"][best], "o", color=colour)
        style.label_line(ax, line, name)
    ax.set(xlabel="Step", ylabel="Validation perplexity")
    return fig


def learning_curve(
    steps: Sequence[int], perplexities: np.ndarray, baselines: Mapping[str, float]
) -> Figure:
    """Validation perplexity during training, against count models."""
    fig, ax = style.figure(height=3.0)
    (line,) = ax.plot(steps, perplexities, "o-", color=BLUE)
    style.label_line(ax, line, "Fixed window")
    for name, value in baselines.items():
        (line,) = ax.plot([0, steps[-1]], [value, value], "--", color=ORANGE, lw=1.5)
        style.label_line(ax, line, name)
    ax.set(xlabel="Step", ylabel="Validation perplexity")
    return fig


def similarities(groups: Sequence[Sequence[str]], cosines: np.ndarray) -> Figure:
    """The cosine of every two words, with a rule between their groups."""
    fig, ax = style.figure(height=5.4)
    words = [word for group in groups for word in group]
    image = ax.imshow(cosines, cmap=style.DIVERGING.reversed(), vmin=-1, vmax=1)
    ax.set_xticks(range(len(words)), words, rotation=90)
    ax.set_yticks(range(len(words)), words)
    for edge in np.cumsum([len(group) for group in groups[:-1]]) - 0.5:
        ax.axhline(edge, color=GREY, linewidth=0.6)
        ax.axvline(edge, color=GREY, linewidth=0.6)
    ax.grid(False)
    fig.colorbar(image, label="Cosine", shrink=0.7)
    return fig


def by_longest_seen(shares: Sequence[float], bits: Mapping[str, np.ndarray]) -> Figure:
    """Two models' mean surprisal, by the longest n-gram that training had."""
    fig, ax = style.figure(height=3.4)
    x = np.arange(len(shares))
    looks = zip(bits.items(), (-0.2, 0.2), (ORANGE, BLUE), ("//", ""), strict=True)
    for (name, values), shift, colour, hatch in looks:
        look = {"color": colour, "hatch": hatch, "edgecolor": "white"}
        bars = ax.bar(x + shift, values, 0.38, label=name, **look)
        ax.bar_label(bars, fmt="%.1f", padding=2)
    names = ["word only", *(f"{n}-gram" for n in x[1:] + 1)]
    ax.set_xticks(x, [f"{n}\n{s:.0%}" for n, s in zip(names, shares, strict=True)])
    ax.set(xlabel="Longest match in the training text, and share of tokens")
    ax.set(ylabel="Mean surprisal (bits)")
    ax.margins(y=0.1)
    ax.legend()
    return fig


def swap_margins(margins: np.ndarray) -> Figure:
    """The network's margins in the swap test. Kneser-Ney's are all zero."""
    fig, ax = style.figure(height=3.2)
    edges = np.arange(np.floor(margins.min()), margins.max() + 1)
    right = margins > 0
    for chosen, colour, name, x, side in (
        (right, BLUE, "real", 0.99, "right"),
        (~right, RED, "swapped", 0.01, "left"),
    ):
        ax.hist(margins[chosen], edges, color=colour, edgecolor="white")
        label = f"Prefers {name}\n{chosen.mean():.0%}"
        ink = style.shade(colour)
        ax.text(x, 0.62, label, transform=ax.transAxes, ha=side, color=ink)
    ax.axvline(0, color=ORANGE, linewidth=2.5)
    top = ax.get_xaxis_transform()
    ink = style.shade(ORANGE)
    ax.text(0, 1.03, "Kneser-Ney, every trial", transform=top, ha="center", color=ink)
    ax.set(xlabel=r"The network's margin $\Delta$ (bits)", ylabel="Trials")
    return fig
