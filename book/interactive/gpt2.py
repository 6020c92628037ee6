"""The figure to play with on the page on GPT-2."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from book.figures.gpt2 import two_readings
from book.widgets import Bars, Choice, Note, Tokens, View, explore
from book.widgets.views import Colour
from seqcourse.neural.model import NeuralModel
from seqcourse.text import previous_tokens

TOP = 3
MOST_BITS = 20
COLOURS: tuple[Colour, ...] = ("blue", "orange")


@dataclass
class Reading:
    """For each token of a text: its surprisal, and the model's likeliest guesses."""

    tokens: list[str]
    bits: np.ndarray
    guesses: list[list[str]]
    probabilities: np.ndarray


def read(model: NeuralModel, text: str) -> Reading:
    """One pass over `text`, without its end marker."""
    ids = model.vocabulary.encode([text]).ids[:-1]
    with model.evaluating():
        v, _ = model(model.tensor(previous_tokens(ids))[None], model.empty_memory(1))
        log_p = model.read_out(v[0]).cpu()
    best = log_p.topk(TOP)

    def spelt(ids: np.ndarray) -> list[str]:
        """With GPT-2's space dropped, and its line break as a sign."""
        tokens = model.vocabulary.decode(ids)
        return [token.replace("Ġ", "").replace("Ċ", "↵") or "␣" for token in tokens]

    return Reading(
        spelt(ids),
        -log_p.numpy()[np.arange(len(ids)), ids] / np.log(2),
        [spelt(row) for row in best.indices.numpy()],
        best.values.exp().numpy(),
    )


def _guesses(readings: Mapping[str, Reading], token: str, m: int) -> list[View]:
    bars = [
        Bars(f"{name} expected", each.guesses[m], each.probabilities[m], colours=colour)
        for (name, each), colour in zip(readings.items(), COLOURS, strict=True)
    ]
    costs = (f"{name}: {each.bits[m]:.1f} bits." for name, each in readings.items())
    return [*bars, Note(f"The token was “{token}”. {' '.join(costs)}")]


def surprises(
    models: Mapping[str, NeuralModel], texts: Mapping[str, str], twice: Sequence[str]
) -> None:
    """Two models on the list `twice`, repeated, and on texts that they split alike."""
    texts = {"List": " " + " ".join([*twice, *twice]), **texts}
    readings = {
        title: {name: read(model, text) for name, model in models.items()}
        for title, text in texts.items()
    }
    colours = dict(zip(models, COLOURS, strict=True))

    def draw(title: str, name: str) -> list[View]:
        first, second = readings[title].values()
        if [token.lower() for token in first.tokens] != second.tokens:
            raise ValueError(f"the models split {texts[title]!r} differently")
        bits, tokens = readings[title][name].bits, first.tokens
        row = Tokens(
            "Surprisal in bits. Pick a token",
            tokens,
            bits,
            most=MOST_BITS,
            colours=colours[name],
            notes=[f"{each:.1f}" for each in bits],
            details=[_guesses(readings[title], t, m) for m, t in enumerate(tokens)],
            start=int((second.bits - first.bits).argmax()),
        )
        return [row]

    still = two_readings(twice, {n: each.bits for n, each in readings["List"].items()})
    explore(still, draw, Choice("Text", list(texts)), Choice("Model", list(models)))
