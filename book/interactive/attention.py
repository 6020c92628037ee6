"""Figures to play with in the chapter on attention."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from matplotlib.figure import Figure

from book.figures.worked_example import GLOSSES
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
from seqcourse.neural.attention import attend, dot
from seqcourse.translation.encoder_decoder import EncoderDecoder

KEY_DIRECTIONS = {"left": -120, "top": 0, "right": 120}  # degrees clockwise from up
KEY_LENGTH = 2


def _vector(degrees: float, length: float) -> list[float]:
    turn = np.radians(degrees)
    return [length * float(np.sin(turn)), length * float(np.cos(turn))]


def _arrow(degrees: float, length: float) -> np.ndarray:
    """The x and y of a line from the origin that ends in two barbs."""
    tip = np.array(_vector(degrees, length))
    left, right = (
        tip - _vector(degrees + side, min(length, 0.2)) for side in (-25, 25)
    )
    return np.array([(0, 0), tip, left, tip, right]).T


def _plane(keys: np.ndarray, arrow: np.ndarray, context: np.ndarray) -> Plot:
    ticks, outline = [-2, -1, 0, 1, 2], np.vstack([keys, keys[:1]])
    series = [
        Series("keys", outline[:, 0], outline[:, 1], "green", "dashed"),
        Series("query", arrow[0], arrow[1]),
        Series("context", context[:1], context[1:], "orange", "points"),
    ]
    axes = Axis("First entry", ticks), Axis("Second entry", ticks)
    return Plot("Each corner is a key and its value", *axes, series, square=True)


def _verdict(weights: np.ndarray) -> Note:
    leaders = [
        f"“{GLOSSES[j]}”" for j in np.flatnonzero(np.isclose(weights, weights.max()))
    ]
    if len(leaders) == len(weights):
        return Note("Every score is zero, so the context is the mean of the values.")
    return Note(
        f"The largest weight, {weights.max():.3f}, is on {' and '.join(leaders)}."
    )


def turning_query(still: Figure) -> None:
    """One query among three keys in a plane."""
    keys = torch.tensor([_vector(each, KEY_LENGTH) for each in KEY_DIRECTIONS.values()])
    names = [f"{word} ({at})" for word, at in zip(GLOSSES, KEY_DIRECTIONS, strict=True)]

    def draw(degrees: int, length: float) -> list[View]:
        query = _vector(degrees, length)
        [context], [weights] = attend(dot(torch.tensor([query]), keys), keys)
        return [
            _plane(keys.numpy(), _arrow(degrees, length), context.numpy()),
            Bars("Weights", names, weights, colours="orange"),
            _verdict(weights.numpy()),
        ]

    explore(
        still,
        draw,
        Slider("Query's angle (°)", range(-180, 181, 15), start=-120),
        Slider("Its length", [0, 0.25, 0.5, 1, 1.5, 2], start=1.5),
    )


def _source_views(
    token: str, row: np.ndarray, glosses: Mapping[str, str]
) -> list[View]:
    """The weights on the source's words, each the sum of its characters' weights."""
    words = list(glosses)
    weights = np.add.reduceat(row, np.cumsum([0, *map(len, words[:-1])]))
    notes = [f"{glosses[w]}\n{x:.2f}" for w, x in zip(words, weights, strict=True)]
    best = words[weights.argmax()]
    return [
        Tokens("The source, word by word", words, weights, notes=notes),
        Note(
            f"To predict “{token}”, the largest weight, {weights.max():.2f}, "
            f"is on {best} ({glosses[best] or 'punctuation'})."
        ),
    ]


def aligned(
    weights: np.ndarray, glosses: Mapping[str, str], target: Sequence[str]
) -> Tokens:
    """A translation in which picking a token shows its row of `weights`."""
    rows = zip(target, weights, strict=True)
    details = [_source_views(token, row, glosses) for token, row in rows]
    return Tokens("Pick the token to predict", target, details=details, start=1)


def alignments(
    still: Figure, model: EncoderDecoder, pairs: Mapping[str, Mapping[str, str]]
) -> None:
    """`pairs` gives the glossed source of each translation."""

    def draw(target: str) -> list[View]:
        weights = model.alignment("".join(pairs[target]), target)
        predicted = [*model.vocabulary.tokenize(target), "</s>"]
        return [aligned(weights, pairs[target], predicted)]

    def opening(target: str) -> str:
        return " ".join(target.split()[:2]) + "…"

    explore(still, draw, Choice("Sentence", list(pairs), text=opening))
