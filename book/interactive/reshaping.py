"""Reshaping a prediction by a temperature and a cut."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from book.widgets import Bars, Choice, Note, Slider, Tokens, View, explore
from book.widgets.views import Colour
from seqcourse import decoding
from seqcourse.lm import LanguageModel, state_after
from seqcourse.reshaping import Reshaped

TEMPERATURES = (0.25, 0.5, 0.75, 1, 1.25, 1.5, 2)
CUTS: dict[str, dict[str, Any]] = {
    "None": {},
    "k = 10": {"k": 10},
    "p = 0.5": {"p": 0.5},
    "p = 0.9": {"p": 0.9},
}
SHOWN = 5
DRAWS = (np.arange(8) + 0.5) / 8  # Evenly spaced, so that the draws are typical.


def reshaped(still: Figure, model: LanguageModel, prompts: Sequence[str]) -> None:
    """The prediction after each prompt, under each temperature and cut."""
    states = {prompt: state_after(model, prompt) for prompt in prompts}
    plain = {prompt: np.exp(model.predict(states[prompt])[0]) for prompt in prompts}
    ranked = {prompt: np.argsort(-plain[prompt], kind="stable") for prompt in prompts}
    colours: list[Colour] = [
        "blue" if i < SHOWN else "orange" for i in range(SHOWN + 1)
    ]

    def draw(prompt: str, temperature: float, cut: str) -> list[View]:
        order, changed = ranked[prompt], Reshaped(model, temperature, **CUTS[cut])
        log_q = changed.predict(states[prompt])[0, order]
        p, q = plain[prompt][order], np.exp(log_q)
        drawn = order[[decoding.draw(q, point) for point in DRAWS]]
        return [
            Bars(
                "Q, with a tick at P",
                [*model.vocabulary.decode(order[:SHOWN]), "all others"],
                [*q[:SHOWN], q[SHOWN:].sum()],
                colours=colours,
                marks=[*p[:SHOWN], p[SHOWN:].sum()],
            ),
            Tokens("Eight typical draws", model.vocabulary.decode(drawn)),
            Note(
                f"{np.isfinite(log_q).sum():,} of {len(q):,} tokens can be drawn. "
                f"Those outside the top five hold {q[SHOWN:].sum():.0%}."
            ),
        ]

    explore(
        still,
        draw,
        Choice("After", prompts),
        Slider("Temperature τ", TEMPERATURES, start=1.5),
        Choice("Cut", list(CUTS)),
    )
