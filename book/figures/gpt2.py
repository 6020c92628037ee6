"""Figures of the page on GPT-2."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from book.figures import style


def two_readings(words: Sequence[str], bits: Mapping[str, np.ndarray]) -> Figure:
    """Two models' surprisals on a list of words, and then on the same list again."""
    fig, ax = style.figure(height=3.3)
    for (name, values), marks in zip(bits.items(), ("o-", "s--"), strict=True):
        ax.plot(values, marks, label=name)
    ax.axvline(len(words) - 0.5, color=style.GREY, linewidth=1)
    ax.set_title("First reading", loc="left")
    ax.set_title("Second reading", loc="right")
    both = [*words, *words]
    ax.set_xticks(
        range(len(both)), both, rotation=45, ha="right", rotation_mode="anchor"
    )
    ax.set(ylabel="Surprisal (bits)", ylim=(0, None))
    fig.legend(loc="outside upper center", ncols=2)
    return fig
