"""Where additive smoothing and interpolation put the probability."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from book.figures import counting
from book.interactive.prediction import probability
from book.widgets import Axis, Bars, Note, Plot, Series, Slider, View, explore
from seqcourse import lm

RUNGS = ["trigram", "bigram", "unigram", "uniform"]


def shares(model: lm.LanguageModel, context: str, followers: Counter[str]) -> Bars:
    """The probability of the commonest follower, the other seen tokens and the rest."""
    p = lm.next_token_probabilities(model, context)
    [(top, count)] = followers.most_common(1)
    seen = sum(p[token] for token in followers)
    frequency = count / followers.total()
    parts = [p[top], seen - p[top], 1 - seen]
    return Bars(
        f"After “{context}” (ticks: unsmoothed)",
        [
            top,
            f"{len(followers) - 1} others seen",
            f"{len(p) - len(followers):,} unseen",
        ],
        parts,
        texts=list(map(probability, parts)),
        colours=["blue", "blue", "orange"],
        marks=[frequency, 1 - frequency, 0],
    )


def added_count(
    trigram: Callable[[float], lm.LanguageModel],
    alphas: np.ndarray,
    by_order: Mapping[int, Sequence[float]],
    context: str,
    followers: Counter[str],
) -> None:
    """Move α. `trigram` makes its model, and `by_order` holds the perplexities."""
    x = Axis("Added count α", [1e-5, 1e-3, 0.1, 10], log=True)
    y = Axis("Validation perplexity", [200, 700, 2000, 7000], log=True)
    curves = [
        Series("trigram", alphas, by_order[3], "orange"),
        Series("bigram", alphas, by_order[2], "blue", "dashed"),
        Series("unigram", alphas, by_order[1], "green", "dotted"),
    ]
    decimal = partial(
        np.format_float_positional, precision=2, fractional=False, trim="-"
    )

    def draw(i: int) -> list[View]:
        bars = shares(trigram(alphas[i]), context, followers)
        here = Series("", [alphas[i]], [by_order[3][i]], "orange", "points")
        result = (
            f"The trigram model leaves {probability(np.ravel(bars.values)[-1])} for "
            f"unseen tokens here, and its perplexity is {by_order[3][i]:,.0f}."
        )
        return [bars, Plot("All contexts", x, y, [*curves, here]), Note(result)]

    laplace = int(np.abs(alphas - 1).argmin())
    stops = range(len(alphas))
    slider = Slider("Added count α", stops, laplace, lambda i: decimal(alphas[i]))
    explore(counting.alpha_sweep(alphas, by_order), draw, slider)


def one_weight(
    weights: Sequence[float], rare: Sequence[float], common: Sequence[float]
) -> None:
    """Move λ. `rare` and `common` are its perplexities after two kinds of context."""
    x = Axis("Weight λ", [0, 0.25, 0.5, 0.75, 1])
    y = Axis("Validation perplexity", [100, 200, 500, 1000], log=True)
    curves = [
        Series("common contexts", weights, common, "blue", "dashed"),
        Series("rare contexts", weights, rare, "orange"),
    ]

    def draw(weight: float) -> list[View]:
        i = weights.index(weight)
        stops = (1 - weight) ** np.arange(len(RUNGS))
        stops[:-1] *= weight
        ladder = Bars("Chance of stopping at each rung", RUNGS, stops)
        dots = [
            Series("", [weight], [common[i]], "blue", "points"),
            Series("", [weight], [rare[i]], "orange", "points"),
        ]
        result = (
            f"Perplexity is {rare[i]:.0f} after rare contexts (at best {min(rare):.0f})"
            f" and {common[i]:.0f} after common ones (at best {min(common):.0f})."
        )
        return [ladder, Plot("Two kinds of context", x, y, curves + dots), Note(result)]

    still = counting.one_weight(
        weights, {"rare contexts": rare, "common contexts": common}
    )
    explore(still, draw, Slider("Weight λ", weights, weights[int(np.argmin(common))]))
