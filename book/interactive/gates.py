"""The gradient against distance, as the spectral radius or a gate's bias moves."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.figure import Figure

from book.widgets import Axis, Note, Plot, Series, Slider, View, explore
from book.widgets.plot import SUPERSCRIPTS

RADII = (0.5, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3)
INPUT_SIZES = (0.25, 1, 2)
BIASES = (-1, 0, 1, 2, 3, 4, 5, 6)

K = np.arange(51)
DISTANCE = Axis("Distance k", range(0, 51, 10))


def _factor(value: float) -> str:
    """Two significant figures, with a power of ten if the value is far from one."""
    digits, power = f"{value:.1e}".split("e")
    if abs(int(power)) < 3:
        return f"{float(f'{value:.2g}'):g}"
    return f"{digits}\xa0×\xa010{str(int(power)).translate(SUPERSCRIPTS)}"


def _plot(ticks: list[float], series: list[Series]) -> Plot:
    norm = Axis("Norm of the gradient", ticks, log=True)
    return Plot("The gradient on its way back", DISTANCE, norm, series)


def radius(still: Figure, flow: Callable[[float, float], np.ndarray]) -> None:
    """`flow(radius, size)` is the gradient's norms when the input is scaled by size."""
    at_rest = {rho: flow(rho, 0) for rho in RADII}

    def draw(rho: float, size: float) -> list[View]:
        reading = flow(rho, size)
        series = [
            Series("With no input", K, at_rest[rho], "orange", "dashed"),
            Series("Reading text", K, reading),
        ]
        return [
            _plot([1e-24, 1e-12, 1, 1e12, 1e24], series),
            Note(
                f"Fifty steps multiply the gradient by {_factor(at_rest[rho][-1])} "
                f"with no input, and by {_factor(reading[-1])} when reading text."
            ),
        ]

    explore(
        still,
        draw,
        Slider("Spectral radius ρ", RADII, start=1),
        Slider("Size of the input", INPUT_SIZES, start=1, text="× {:g}".format),
    )


def gate_bias(still: Figure, flows: Mapping[tuple[str, float], np.ndarray]) -> None:
    """`flows` has the gradient's norms for each cell at each of `BIASES`."""

    def draw(bias: float) -> list[View]:
        f = 1 / (1 + np.exp(-bias))
        elman, gru, lstm = flows["rnn", 0], flows["gru", bias], flows["lstm", bias]
        series = [
            Series("LSTM", K, lstm),
            Series("GRU", K, gru, "green", "dashed"),
            Series("Elman", K, elman, "red", "dotted"),
            Series("Top line alone, fᵏ", K, f**K, "grey", "faint"),
        ]
        return [
            _plot([1e-16, 1e-12, 1e-8, 1e-4, 1], series),
            Note(
                f"The gate is near f = {f:.3f}, a lifetime of {1 / (1 - f):.1f} steps. "
                f"Fifty steps multiply the gradient by {_factor(lstm[-1])} in the "
                f"LSTM, and by {_factor(gru[-1])} in the GRU."
            ),
        ]

    explore(still, draw, Slider("Bias of the gate", BIASES, start=1))
