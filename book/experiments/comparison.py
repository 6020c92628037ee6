"""The closing comparison of the course's models."""

import math
from typing import Any

import numpy as np

from book.experiments.channel import channel_translator
from book.models import language_model, pairs, texts
from seqcourse import ngram, perplexity
from seqcourse.neural.batches import score_sentences

ORDERS = range(2, 7)
CANDIDATES: dict[str, list[dict[str, Any]]] = {
    "mle": [{"order": order} for order in (1, 2)],
    "additive": [{"order": 2, "alpha": alpha} for alpha in np.logspace(-5, 1, 25)],
    "church-gale": [{"order": 2}],
}


def count_result(name: str) -> tuple[int, float]:
    """A count model's order, chosen on the validation text, and its test perplexity."""
    train, valid, test = texts()
    candidates = CANDIDATES.get(name, [{"order": order} for order in ORDERS])
    best = min(
        candidates,
        key=lambda settings: perplexity(ngram.train(train, name, **settings), valid),
    )
    return best["order"], perplexity(ngram.train(train, name, **best), test)


def transformer_perplexities() -> tuple[float, float]:
    """On the test text: with the cache carried, and with each sentence afresh."""
    model, test = language_model("transformer"), texts()[2]
    return perplexity(model, test), math.exp(-score_sentences(model, test.ids).mean())


def channel_translations() -> list[str]:
    """What the noisy channel makes of each test source."""
    return channel_translator().translate([source for source, _ in pairs().test])
