"""What a state remembers: one unit set by hand, and the trained models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from book.figures import recurrence
from book.widgets import (
    Axis,
    Bars,
    Choice,
    Note,
    Plot,
    Series,
    Slider,
    Table,
    Tokens,
    View,
    explore,
)
from seqcourse.neural import NeuralModel, cells

WEIGHTS, PRINTED_WEIGHTS = (0, 0.25, 0.5, 0.75, 1, 1.1, 1.25, 1.5, 2, 3), (2, 0.5, 0)
LATER = 100  # Words that the unit reads after the phrase.
CHANGED = 1  # The place in the sentence of the word that is replaced.
SHOWN = 4  # Entries of v, and next tokens.
DARKEST = 0.3  # The probability moved that gets the full shade.


def _unit(u: float) -> cells.Weights:
    return cells.Weights(torch.tensor([[2.0]]), u * torch.ones(1, 1), torch.zeros(1))


def unit_states(words: Sequence[str], marked: str, u: float) -> np.ndarray:
    """The state after each word, if only `marked` has a non-zero embedding."""
    x = torch.tensor([[[float(word == marked)] for word in words]])
    h, _ = cells.unroll(cells.CELLS["rnn"], x, torch.zeros(1, 1), _unit(u))
    return h.flatten().numpy()


def _staircase(h: np.ndarray, u: float) -> Plot:
    """Each state leads up or down to the curve, and across to the diagonal."""
    old = torch.linspace(0, 1, 41)[:, None]
    new = cells.elman(torch.zeros_like(old), old, _unit(u))
    corners, ticks = h.repeat(2), (0, 0.5, 1)
    series = [
        Series("h", (0, 1), (0, 1), "grey", "dotted"),
        Series("tanh(Uh)", old.numpy(), new.numpy(), "orange", "dashed"),
        Series("State", corners[:-1], corners[1:]),
        Series("", h[-1:], h[-1:], style="points"),
    ]
    axes = Axis("Old state h", ticks), Axis("New state", ticks)
    return Plot("Each word takes one stair", *axes, series)


def one_unit(words: Sequence[str], marked: str) -> None:
    """A state of one number, as its recurrent weight changes."""

    def draw(u: float) -> list[View]:
        states = unit_states([*words, *[""] * LATER], marked, u)
        h = states[: len(words)]
        return [
            Tokens(
                "The state after each word", words, h, notes=[f"{x:.2f}" for x in h]
            ),
            _staircase(h[words.index(marked) :], u),
            Note(
                f"With U = {u:g} the state is {h[-1]:.2f} when the verb is due,"
                f" and {states[-1]:.2f} after {LATER} more words."
            ),
        ]

    held = {f"$U$ = {u:g}": unit_states(words, marked, u) for u in PRINTED_WEIGHTS}
    still = recurrence.one_unit(words, held)
    explore(still, draw, Slider("Recurrent weight U", WEIGHTS, start=0.75))


@dataclass
class Readings:
    """v and the prediction after each word of two sentences, which differ in a word."""

    names: tuple[str, str]
    v: np.ndarray  # 2 × words × d
    p: np.ndarray  # 2 × words × V

    @property
    def moved(self) -> np.ndarray:
        """The probability that must move to turn one prediction into the other."""
        return np.asarray(abs(self.p[0] - self.p[1]).sum(axis=1) / 2)


def read_both(model: NeuralModel, words: Sequence[str], other: str) -> Readings:
    """Read a sentence as it is, and with `other` as its second word."""
    ids = np.array([[model.vocabulary.id(word)] * 2 for word in words])
    ids[CHANGED, 1] = model.vocabulary.id(other)
    state, v, p = model.start(2), [], []
    for tokens in ids:
        state = model.advance(state, tokens)
        v.append(state.v.cpu().numpy())
        p.append(np.exp(model.predict(state)))
    return Readings((words[CHANGED], other), np.stack(v, axis=1), np.stack(p, axis=1))


def _after_word(model: NeuralModel, both: Readings, m: int, most: float) -> list[View]:
    v, (p, changed) = both.v[:, m, :SHOWN], both.p[:, m]
    best = np.argsort(-p)[:SHOWN]
    return [
        Table(
            f"The first entries of v, out of {both.v.shape[-1]}",
            ["", *map(str, range(1, SHOWN + 1))],
            [[name, *row] for name, row in zip(both.names, v, strict=True)],
            format="z.2f",
            shades=v,
        ),
        Bars(
            f"Next token (tick: “{both.names[1]}”)",
            model.vocabulary.decode(best),
            p[best],
            most=most,
            marks=changed[best],
        ),
    ]


def changed_word(
    models: Mapping[str, NeuralModel], words: Sequence[str], others: Sequence[str]
) -> None:
    """How long a change to the second word goes on changing the predictions."""
    read = {
        (name, other): read_both(model, words, other)
        for name, model in models.items()
        for other in others
    }
    most = max(both.p.max() for both in read.values())

    def draw(name: str, other: str) -> list[View]:
        both, places = read[name, other], range(len(words))
        return [
            Tokens(
                "Probability moved, after each word",
                words,
                both.moved,
                most=DARKEST,
                colours="orange",
                notes=[f"{share:.1%}" for share in both.moved],
                details=[_after_word(models[name], both, m, most) for m in places],
                start=CHANGED,
            ),
            Note(
                f"The change moves {both.moved[CHANGED]:.1%} of the probability at"
                f" once, and {both.moved[-1]:.1%} after “{words[-1]}”."
            ),
        ]

    moved = {name: read[name, others[0]].moved for name in models}
    explore(
        recurrence.probability_moved(words, moved),
        draw,
        Choice("Model", list(models)),
        Choice(f"Change “{words[CHANGED]}” to", others),
    )
