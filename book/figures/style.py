"""The one visual style. Every page's kernel applies it before the first cell."""

from __future__ import annotations

from io import StringIO
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from IPython import get_ipython
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox
from noto_cjk_sans_jp_regular import FONT_PATH

# Okabe and Ito's hues, which colour-blind readers can tell apart.
BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
INK = "#222832"
GREY = "#667080"
FAINT = "#e3e7ec"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, GREY)

SEQUENTIAL = LinearSegmentedColormap.from_list(
    "amount", ["white", SKY, BLUE, "#06304d"]
)
DIVERGING = LinearSegmentedColormap.from_list("signed", [BLUE, "white", RED])

WIDTH = 7.2  # inches: the width of the text

# Under a name that no system font has, and in every weight, or matplotlib warns.
CHINESE = "Book Chinese"
fontManager.ttflist += [
    FontEntry(str(FONT_PATH), name=CHINESE, weight=weight, size="scalable")
    for weight in range(100, 1000, 100)
]

RC: dict[Any, Any] = {
    "figure.figsize": (WIDTH, 3.6),
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "font.family": ["DejaVu Sans", CHINESE],  # from packages, so the same everywhere
    "font.size": 10.5,
    "mathtext.fontset": "dejavusans",
    "text.color": INK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "savefig.dpi": 200,  # of artists drawn with rasterized=True
    "svg.hashsalt": "book",  # the same figure gives the same file
}


def figure(
    rows: int = 1, columns: int = 1, *, height: float = 3.6, **options: Any
) -> tuple[Figure, Any]:
    """`plt.subplots` at the width of the text; `height` is in inches."""
    mpl.rcParams.update(RC)
    return plt.subplots(rows, columns, figsize=(WIDTH, height), **options)


def tint(colour: str, strength: float = 0.16) -> str:
    """`colour` mixed with white, as a fill behind text."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))


def shade(colour: Any) -> str:
    """`colour` made dark enough for text on white."""
    red, green, blue = (0.66 * part for part in to_rgb(colour))
    return to_hex((red, green, blue))


def label_line(ax: Axes, line: Line2D, text: str, *, dy: float = 0) -> None:
    """Name a line at its right end, in place of a legend; `dy` is in points."""
    x, y = np.asarray(line.get_xydata())[-1]
    colour = shade(line.get_color())
    ax.annotate(
        text, (x, y), (6, dy), textcoords="offset points", va="center", color=colour
    )


def _crop(fig: Figure) -> Any:
    """The part of `fig` to show. A diagram loses its blank canvas, to fit a phone."""
    if len(fig.axes) != 1 or fig.axes[0].axison or fig.texts or fig.legends:
        return "tight"
    fig.draw_without_rendering()
    ax = fig.axes[0]
    canvas = [ax.patch, ax.xaxis, ax.yaxis, *ax.spines.values()]
    boxes = [each.get_tightbbox() for each in ax.get_children() if each not in canvas]
    drawn = [box for box in boxes if box is not None and box.width > 0]
    if not drawn:
        return "tight"
    return Bbox.union(drawn).transformed(fig.dpi_scale_trans.inverted()).padded(0.1)


def _svg(fig: Figure) -> str:
    text = StringIO()
    fig.savefig(text, format="svg", bbox_inches=_crop(fig), metadata={"Date": None})
    plt.close(fig)  # or a figure that a cell returns is shown twice
    return text.getvalue()


def use_in_notebook() -> None:
    """Apply the style, and show figures as SVG."""
    shell: Any = get_ipython()
    shell.run_line_magic("matplotlib", "inline")
    shell.run_line_magic("config", "InlineBackend.figure_formats = set()")
    shell.display_formatter.formatters["image/svg+xml"].for_type(Figure, _svg)
    mpl.rcParams.update(RC)
