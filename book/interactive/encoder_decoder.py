"""Stepping through the worked example, and changing a real translator's source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
from matplotlib.figure import Figure

from book.figures import encoder_decoder
from book.figures.worked_example import INPUTS, SOURCE_WORDS, TARGETS, number, steps
from book.widgets import Bars, Choice, Note, Slider, Table, Tokens, View, explore
from book.widgets.views import Colour
from seqcourse import lm
from seqcourse.neural.cells import Weights
from seqcourse.neural.recurrent import RecurrentLayer
from seqcourse.translation.encoder_decoder import EncoderDecoder
from seqcourse.translation.recurrent import EncoderLayer, RecurrentTranslator
from seqcourse.translation.worked_example import SOURCE

MOST_BITS = 12  # The surprisal that gets the darkest shade.
GUESSES = 4


def _sums(side: str, weights: Weights, x: np.ndarray, h: np.ndarray) -> list[Table]:
    """The terms inside the tanh at each step. `h` begins with the first old state."""
    W, U, b = (each.detach().numpy() for each in weights)
    return [
        Table(
            f"{side}: tanh(Wx + Uh + b)",
            ["Wx", "Uh", "b", "New h"],
            list(zip(W @ x_m, U @ old, b, new, strict=True)),
            format="z.4f",
        )
        for x_m, old, new in zip(x, h[:-1], h[1:], strict=True)
    ]


def _prediction(p: np.ndarray, m: int) -> Bars:
    """Row m of the probabilities, whose diagonal holds the true tokens'."""
    colours: list[Colour] = ["orange" if w == TARGETS[m] else "grey" for w in TARGETS]
    labels = [f"✓ {w}" if w == TARGETS[m] else w for w in TARGETS]
    title = f"Next token (product so far: {p.diagonal()[: m + 1].prod():.4f})"
    return Bars(title, labels, p[m], format=".4f", colours=colours)


def _forward_pass(model: RecurrentTranslator) -> list[View]:
    run = steps(model)
    h = np.vstack([np.zeros(2), run.source_h, run.target_h])
    S = len(SOURCE_WORDS)
    encoder = cast(EncoderLayer, model.encoder[0]).forwards
    decoder = cast(RecurrentLayer, model.decoder[0])
    encoding = _sums("Encoder", encoder.weights, run.source_x, h[: S + 1])
    decoding = _sums("Decoder", decoder.weights, run.target_x, h[S:])
    silent = Bars("The encoder predicts nothing", TARGETS, [0] * 4, texts=["–"] * 4)
    predictions = [_prediction(run.probabilities, m) for m in range(len(INPUTS))]
    colours: list[Colour] = ["green" if j < S else "blue" for j in range(len(h) - 1)]
    [output] = model.translate([SOURCE], beam=1)
    written = f"“{output}”" if output else "nothing"
    return [
        Tokens(
            "Pick a token. Its state is below it",
            SOURCE_WORDS + INPUTS,
            [0.4] * len(colours),
            colours=colours,
            notes=["\n".join(number(v, ".2f") for v in state) for state in h[1:]],
            details=list(
                zip(encoding + decoding, [silent] * S + predictions, strict=True)
            ),
            start=S,
        ),
        Note(
            f"The target has probability {run.probabilities.diagonal().prod():.4f}. "
            f"Left to itself, the model writes {written}."
        ),
    ]


def learning(still: Figure, snapshots: Sequence[RecurrentTranslator]) -> None:
    """The worked example's forward pass, after each number of training steps."""
    explore(
        still,
        lambda step: _forward_pass(snapshots[step]),
        Slider("Training step", range(0, len(snapshots), 5)),
    )


def _guesses(model: lm.LanguageModel, target: str) -> list[list[View]]:
    """The likeliest tokens at each position of the target, under teacher forcing."""
    ids, views = model.vocabulary.encode([target]).ids, []
    for true, log_probs in zip(ids, lm.predictions(model, ids), strict=True):
        top = np.argsort(-log_probs)[:GUESSES]
        colours: list[Colour] = ["orange" if w == true else "grey" for w in top]
        words, p = model.vocabulary.decode(top), np.exp(log_probs[top])
        bars: View = Bars("What the decoder expected there", words, p, colours=colours)
        views.append([bars])
    return views


def wrong_source(
    model: EncoderDecoder, sources: Mapping[str, str], target: str
) -> None:
    """One target's surprisals under each named source, of which the first is right."""
    tokens = model.vocabulary.decode(model.vocabulary.encode([target]).ids)
    given = {name: model.given(source) for name, source in sources.items()}
    bits = {name: lm.surprisals(each, [target]) for name, each in given.items()}
    right, start, *_ = sources

    def draw(name: str) -> list[View]:
        rise = bits[name] - bits[right]
        change = (
            f", against {bits[right].sum():.1f} with the right source. The largest "
            f"rise is at “{tokens[rise.argmax()]}”"
        )
        return [
            Tokens(
                f"Bits, given {sources[name]}",
                tokens,
                bits[name],
                most=MOST_BITS,
                colours="orange",
                notes=[f"{each:.1f}" for each in bits[name]],
                details=_guesses(given[name], target),
                start=int((bits[start] - bits[right]).argmax()),
            ),
            Note(
                f"The target costs {bits[name].sum():.1f} bits"
                f"{'' if name == right else change}."
            ),
        ]

    still = encoder_decoder.surprisal_by_source(tokens, bits, MOST_BITS)
    explore(still, draw, Choice("Source", list(sources), start=start))
