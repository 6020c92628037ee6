"""Plots of the chapter on gradients, gates and optimisers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from book.figures import style
from book.figures.style import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY

CELLS = {"rnn": ("Elman", RED), "gru": ("GRU", GREEN), "lstm": ("LSTM", BLUE)}
RULES = {
    "sgd": ("SGD", GREY, "s"),
    "adagrad": ("Adagrad", GREEN, "^"),
    "adadelta": ("Adadelta", ORANGE, "D"),
    "adam": ("Adam", BLUE, "o"),
}
Setting = tuple[str, float]  # A cell, and the bias of the gate that keeps its state.


def _name(setting: Setting) -> str:
    cell, bias = setting
    return CELLS[cell][0] + ("" if cell == "rnn" else f", bias {bias:g}")


def _flow_axes(*titles: str, height: float = 3.4) -> tuple[Figure, Sequence[Axes]]:
    fig, (axes,) = style.figure(
        1, len(titles), height=height, sharey=True, squeeze=False
    )
    for ax, title in zip(axes, titles, strict=True):
        ax.set(title=title, xlabel="Distance $k$", yscale="log")
    axes[0].set_ylabel("Norm of the gradient")
    return fig, axes


def flow_by_radius(
    at_rest: Mapping[float, ArrayLike], reading: Mapping[float, ArrayLike]
) -> Figure:
    """Gradient norm against distance for each spectral radius, in two conditions."""
    fig, axes = _flow_axes("With no input", "Reading text")
    for ax, flows in zip(axes, (at_rest, reading), strict=True):
        colours = BLUE, SKY, INK, RED
        for (radius, flow), colour in zip(flows.items(), colours, strict=True):
            (line,) = ax.plot(flow, color=colour)
            style.label_line(ax, line, rf"$\rho$ = {radius:g}")
    return fig


def flow_by_bias(flows: Mapping[Setting, ArrayLike], biases: Sequence[float]) -> Figure:
    """Gradient norm against distance in untrained cells, for each bias of the gate."""
    fig, axes = _flow_axes("LSTM", "GRU", height=3)
    for ax, cell in zip(axes, ("lstm", "gru"), strict=True):
        for bias in biases:
            (line,) = ax.plot(flows[cell, bias], color=CELLS[cell][1])
            style.label_line(ax, line, f"bias {bias:g}")
        (line,) = ax.plot(flows["rnn", 0], ":", color=RED)
        style.label_line(ax, line, "Elman")
    return fig


def flow_by_cell(trained: Mapping[str, ArrayLike]) -> Figure:
    """Gradient norm against distance for each trained cell."""
    fig, (ax,) = _flow_axes("", height=2.6)
    for (cell, flow), dashes in zip(trained.items(), (":", "--", "-"), strict=True):
        name, colour = CELLS[cell]
        ax.plot(flow, dashes, color=colour, label=name)
    ax.legend(loc="upper right", ncols=3)
    return fig


def cliff(
    b: ArrayLike, loss: ArrayLike, start: float, plain: float, clipped: float
) -> Figure:
    """A loss with a cliff, and where one step from ``start`` lands."""
    fig, ax = style.figure(height=3)
    b, loss = np.asarray(b), np.asarray(loss)
    ax.plot(b, loss, color=GREY)
    here, there = ((x, float(np.interp(x, b, loss))) for x in (start, clipped))
    beyond = b[0], here[1]
    for end, colour in (there, BLUE), (beyond, RED):
        arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": 1.8, "shrinkB": 4}
        ax.annotate("", end, here, arrowprops=arrow)
    ax.plot(*here, "o", color=INK)
    ax.plot(*there, "o", color=BLUE)
    far = f"not clipped: to $b$ = {plain:.0f}".replace("-", "−")
    ax.text(b[0] + 0.04, here[1] + 0.12, far, color=style.shade(RED))
    ax.text(there[0] + 0.02, here[1] / 2, "clipped", color=BLUE, ha="right")
    ax.text(start + 0.015, here[1], "start", va="center")
    ax.set(xlabel="Bias $b$", ylabel="Loss")
    return fig


def clipping(
    plain: Sequence[Sequence[float]], clipped: Sequence[Sequence[float]], limit: float
) -> Figure:
    """The norm of the gradient at each step of some runs, without and with a limit."""
    fig, (left, right) = style.figure(1, 2, height=2.8, sharey=True)
    for diverged, finished in zip(plain, clipped, strict=True):
        left.semilogy(diverged, color=RED, linewidth=1.2)
        left.plot(len(diverged) - 1, diverged[-1], "X", color=RED, ms=8)
        right.semilogy(finished, color=BLUE, linewidth=1, alpha=0.7)
    right.axhline(limit, color=INK, linestyle=":", linewidth=1.3, label=r"limit $\tau$")
    left.set(title="Not clipped", xlabel="Step", ylabel="Norm before clipping")
    left.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    right.set(title="Clipped", xlabel="Step")
    right.legend()
    return fig


def recall(
    accuracy: Mapping[Setting, Sequence[Sequence[float]]], distances: Sequence[int]
) -> Figure:
    """A grid with a row for each cell, a column for each distance and a bar a seed."""
    fig, ax = style.figure(height=3.4)
    for row, ((cell, _), by_distance) in enumerate(accuracy.items()):
        for column, seeds in enumerate(by_distance):
            x = column + 0.13 * np.arange(len(seeds)) - 0.33
            floor = -row - 0.38
            ax.bar(x, 0.76, 0.11, floor, color=style.FAINT)
            ax.bar(x, 0.76 * np.array(seeds), 0.11, floor, color=CELLS[cell][1])
            ax.text(column + 0.05, -row, f"{np.mean(seeds):.0%}", va="center")
    ax.set_xticks(np.arange(len(distances)) - 0.2, map(str, distances))
    ax.set_yticks(-np.arange(len(accuracy)), map(_name, accuracy))
    ax.set(xlabel="Distance", xlim=(-0.5, len(distances) - 0.65))
    ax.set_ylim(0.5 - len(accuracy), 0.5)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    return fig


def optimisers(
    sweep: Mapping[str, Mapping[float, float]], losses: Mapping[str, Sequence[float]]
) -> Figure:
    """Perplexity against learning rate, and the training loss at each best rate."""
    fig, (left, right) = style.figure(1, 2, height=3.4)
    window, handles = 20, []
    for rule, (name, colour, marker) in RULES.items():
        size = 9 if rule == "sgd" else 5  # Adadelta's first points lie on top of SGD's.
        rates, perplexities = zip(*sweep[rule].items(), strict=True)
        left.semilogx(rates, perplexities, c=colour, marker=marker, markersize=size)
        means = np.reshape(losses[rule], (-1, window)).mean(axis=1) / np.log(2)
        steps = window * (np.arange(len(means)) + 1)
        right.plot(steps, means, color=colour, marker=marker, markersize=4)
        handles.append(Line2D([], [], color=colour, marker=marker, label=name))
    left.set(title="Each rate", xlabel=r"Learning rate $\eta$")
    left.set_ylabel("Validation perplexity")
    right.set(title="The best rate", xlabel="Step", ylabel="Training loss (bits)")
    right.legend(handles=handles)
    return fig
