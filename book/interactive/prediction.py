"""A sentence read token by token, and what a model expected at each."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from book.figures import language_models
from book.widgets import Bars, Note, Slider, Tokens, View, explore
from seqcourse import lm
from seqcourse.text import START_TOKEN, Vocabulary

SHOWN = 5


def probability(p: float) -> str:
    """Three decimals, or as many as reach the first digit that is not zero."""
    if p >= 0.001:
        return f"{p:.3f}"
    return np.format_float_positional(p, precision=1, fractional=False)


def expected(
    title: str, vocabulary: Vocabulary, log_probs: NDArray[np.floating], answer: int
) -> Bars:
    """The likeliest tokens. The answer is ticked, and comes last if it is not one."""
    ids = np.argsort(-log_probs, kind="stable")[:SHOWN]
    if answer not in ids:
        ids[-1] = answer
    p = np.exp(log_probs[ids])
    return Bars(
        title,
        [vocabulary.tokens[i] + (" ✓" if i == answer else "") for i in ids],
        p,
        colours=["orange" if i == answer else "blue" for i in ids],
        texts=list(map(probability, p)),
    )


def read_by(order: int, tokens: list[str]) -> str:
    """A title that names the context which a model of this order reads."""
    if order == 1:
        return "Expected with no context"
    context = [START_TOKEN, *tokens][1 - order :]
    return f"Expected after “{' '.join(context)}”"


def expectations(model: lm.LanguageModel, order: int, sentence: str) -> list[Bars]:
    """What an n-gram model expected at each token of a sentence."""
    vocabulary = model.vocabulary
    ids = vocabulary.encode([sentence]).ids
    return [
        expected(read_by(order, vocabulary.decode(ids[:m])), vocabulary, row, ids[m])
        for m, row in enumerate(lm.predictions(model, ids))
    ]


def contexts(models: Mapping[int, lm.LanguageModel], sentence: str, word: str) -> None:
    """Pick an order and a token. The still has orders 2 and 4 at `word`."""
    vocabulary = models[2].vocabulary
    tokens = vocabulary.decode(vocabulary.encode([sentence]).ids)
    place = tokens.index(word)

    def draw(order: int) -> list[View]:
        bits = lm.surprisals(models[order], [sentence])
        row = Tokens(
            "Probabilities: pick a token",
            tokens,
            2**-bits,
            notes=list(map(probability, 2**-bits)),
            details=[[bars] for bars in expectations(models[order], order, sentence)],
            start=place,
        )
        odds = float(f"{2 ** bits.sum():.2g}")
        result = f"Order {order} gives the sentence about 1 chance in {odds:,.0f}."
        return [row, Note(result)]

    before = tokens[:place]
    panels = {
        f"Order {n}: after “{' '.join(before[1 - n :])}”": lm.next_token_probabilities(
            models[n], " ".join(before)
        )
        for n in (2, 4)
    }
    still = language_models.next_tokens(panels, word)
    explore(still, draw, Slider("Order n", list(models), start=4))
