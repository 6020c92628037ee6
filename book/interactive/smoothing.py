"""How much a discount frees, and which unseen words receive it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from book.figures import smoothing
from book.interactive.counting import shares
from book.widgets import Bars, Choice, Note, Slider, View, explore
from seqcourse import lm, ngram
from seqcourse.ngram.smoothers import absolute_discounting, original_kneser_ney
from seqcourse.text import Text

DISCOUNTS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
START = 0.7
SMOOTHERS = {
    "Absolute discounting": absolute_discounting,
    "Kneser-Ney": original_kneser_ney,
}
Setting = tuple[str, float]


def bigram_models(text: Text) -> dict[Setting, lm.LanguageModel]:
    """A model for each smoother and discount."""
    counts = ngram.count_ngrams(text, 2)
    return {
        (name, D): ngram.smooth(counts, partial(smoother, discount=D))
        for name, smoother in SMOOTHERS.items()
        for D in DISCOUNTS
    }


def _per_million(
    model: lm.LanguageModel, context: str, words: Sequence[str]
) -> list[float]:
    p = lm.next_token_probabilities(model, context)
    return [1e6 * p[word] for word in words]


def freed_mass(
    models: Mapping[Setting, lm.LanguageModel],
    perplexities: Mapping[Setting, float],
    context: str,
    followers: Counter[str],
    unseen: Mapping[str, int],
) -> None:
    """`unseen` holds the counts of some words that never followed `context`."""
    labels = [f"{word} ({count})" for word, count in unseen.items()]
    given = {key: _per_million(models[key], context, list(unseen)) for key in models}
    most = max(map(max, given.values()))

    def draw(name: str, D: float) -> list[View]:
        bars = shares(models[name, D], context, followers)
        title = "Unseen words (with their counts): chances in a million"
        words = Bars(
            title, labels, given[name, D], most=most, format=".0f", colours="orange"
        )
        result = f"{name} with D = {D:g} has a bigram perplexity of"
        return [bars, words, Note(f"{result} {perplexities[name, D]:.1f}.")]

    still = smoothing.freed_mass(
        f"After “{context}”, $D$ = {START}",
        labels,
        {name: given[name, START] for name in SMOOTHERS},
        DISCOUNTS,
        {name: [perplexities[name, D] for D in DISCOUNTS] for name in SMOOTHERS},
    )
    smoother = Choice("Smoother", list(SMOOTHERS), start="Kneser-Ney")
    explore(still, draw, smoother, Slider("Discount D", DISCOUNTS, START, ".1f"))
