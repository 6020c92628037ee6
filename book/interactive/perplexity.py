"""Surprisal token by token, and what a smaller vocabulary does to it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from book.interactive.prediction import expectations
from book.widgets import Bars, Choice, Note, Slider, Tokens, View, explore
from seqcourse import lm
from seqcourse.text import UNKNOWN

MOST_BITS = 15  # the deepest shade
ORDER_NAMES = {1: "unigram", 2: "bigram", 3: "trigram"}


def _surprise(model: lm.LanguageModel, sentence: str) -> Tokens:
    ids = model.vocabulary.encode([sentence]).ids
    bits = lm.surprisals(model, [sentence])
    return Tokens(
        "Surprisal in bits",
        model.vocabulary.decode(ids),
        bits,
        most=MOST_BITS,
        notes=[f"{each:.1f}" for each in bits],
    )


def surprisals(
    still: Figure, models: Mapping[int, lm.LanguageModel], sentences: Mapping[str, str]
) -> None:
    """Pick a sentence, a model by its order, and a token."""

    def draw(name: str, order: int) -> list[View]:
        model, sentence = models[order], sentences[name]
        bits, row = lm.surprisals(model, [sentence]), _surprise(model, sentence)
        row.title += ": pick a token"
        row.details = [[bars] for bars in expectations(model, order, sentence)]
        row.start = int(bits.argmax())
        total = f"The {len(bits)} tokens cost the {ORDER_NAMES[order]} model"
        return [row, Note(f"{total} {bits.sum():.1f} bits in all.")]

    explore(
        still,
        draw,
        Choice("Sentence", list(sentences)),
        Choice("Model", list(models), start=max(models), text=ORDER_NAMES.__getitem__),
    )


def shrinking_vocabulary(
    still: Figure,
    models: Sequence[lm.LanguageModel],
    perplexities: Sequence[float],
    unknown: Sequence[float],
    sentence: str,
    start: int,
) -> None:
    """One sentence as each model sees it, beside that model's validation scores."""
    sizes = [len(model.vocabulary) for model in models]

    def draw(i: int) -> list[View]:
        row = _surprise(models[i], sentence)
        row.title = f"Bits for “{sentence}”"
        lost = models[i].vocabulary.encode([sentence]).ids == UNKNOWN
        row.colours = ["red" if each else "blue" for each in lost]
        scores = Bars(
            "The whole validation text",
            ["Perplexity", "Unknown"],
            [perplexities[i] / max(perplexities), unknown[i]],
            colours=["blue", "red"],
            texts=[f"{perplexities[i]:.3g}", f"{unknown[i]:.0%}"],
        )
        result = (
            f"A model that knows {sizes[i]:,} tokens has perplexity "
            f"{perplexities[i]:.3g}, with {unknown[i]:.0%} of the text as <unk>."
        )
        return [scores, row, Note(result)]

    smallest_first = sorted(range(len(sizes)), key=sizes.__getitem__)
    size = Slider("Vocabulary size V", smallest_first, start, lambda i: f"{sizes[i]:,}")
    explore(still, draw, size)
