"""Step through gradient descent, and look up a word's neighbours."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from matplotlib.figure import Figure

from book.figures import networks
from book.widgets import (
    Axis,
    Bars,
    Choice,
    Note,
    Plot,
    Series,
    Slider,
    Tokens,
    View,
    explore,
)
from book.widgets.views import number

Loss = Callable[[np.ndarray], np.ndarray]

RATES, PRINTED_RATES = (0.3, 1, 2, 5, 9), (0.3, 2, 9)
STEPS = 12
ACROSS, UP = (-3, 0, 3, 6), (-6, -3, 0, 3)  # The ticks of the two logits.
HEIGHTS = 0.03, 0.15, 0.4, 0.9, 1.7  # Of the contours, above the lowest loss.
CONTOUR_POINTS = 36


def _contours(loss: Loss) -> list[Series]:
    x, y = np.meshgrid(*(np.linspace(t[0], t[-1], 120) for t in (ACROSS, UP)))
    height = loss(np.stack([x, y], axis=-1))
    traced = Figure().subplots().contour(x, y, height - height.min(), HEIGHTS)
    lines = (
        line[np.linspace(0, len(line) - 1, CONTOUR_POINTS).astype(int)]
        for level in traced.allsegs
        for line in level
    )
    return [Series("", line[:, 0], line[:, 1], "grey", "faint") for line in lines]


def descent(
    descend: Callable[[float, int], torch.Tensor],
    loss: Loss,
    f: np.ndarray,
    words: Sequence[str],
) -> None:
    """The path of `descend(rate, steps)` towards the relative frequencies `f`."""
    paths = {rate: descend(rate, STEPS) for rate in RATES}
    best, contours = np.log(f[:2] / f[2]), _contours(loss)
    axes = Axis(f"Logit of “{words[0]}”", ACROSS), Axis(f"Logit of “{words[1]}”", UP)

    def draw(rate: float, step: int) -> list[View]:
        path = paths[rate][: step + 1, :2].numpy()
        x, y = path.T
        series = [
            *contours,
            Series("Minimum", best[:1], best[1:], "orange", "points"),
            Series("Descent", x, y),
            Series("", x[-1:], y[-1:], style="points"),
        ]
        p = paths[rate][step].softmax(dim=0).numpy()
        now = f"After step {step}" if step else "At the start"
        return [
            Plot("Contours of the loss", *axes, series, square=True),
            Bars("Probability (tick: relative frequency)", words, p, marks=f),
            Note(f"{now} the loss is {loss(path)[-1]:.3f}; at best, {loss(best):.3f}."),
        ]

    printed = {rate: paths[rate][:, :2].numpy() for rate in PRINTED_RATES}
    explore(
        networks.descent(loss, printed, words),
        draw,
        Slider("Learning rate η", RATES, start=2),
        Slider("Step", range(STEPS + 1), start=STEPS),
    )


def similar_words(
    groups: Sequence[Sequence[str]],
    cosines: np.ndarray,
    neighbours: Mapping[str, Mapping[str, float]],
) -> None:
    """A word's row of `cosines`, and its neighbours in the whole vocabulary."""
    words = [word for group in groups for word in group]

    def draw(word: str) -> list[View]:
        row, near = cosines[words.index(word)], neighbours[word]
        own = np.isin(words, next(group for group in groups if word in group))
        within = row[own & (np.array(words) != word)].mean()
        return [
            Bars("Nearest of all words", list(near), list(near.values()), format=".2f"),
            Tokens(
                f"Five groups' cosines with “{word}”",
                words,
                abs(row),
                colours=["blue" if cosine > 0 else "red" for cosine in row],
                notes=[number(cosine, "z.2f") for cosine in row],
            ),
            Note(
                f"“{word}” has a mean cosine of {number(within, 'z.2f')} with the rest"
                f" of its group, and {number(row[~own].mean(), 'z.2f')} outside it."
            ),
        ]

    still = networks.similarities(groups, cosines)
    explore(still, draw, Choice("Word", list(neighbours)))
