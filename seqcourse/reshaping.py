"""Changing a model's distribution before sampling: temperature, top-k and top-p."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from seqcourse.errors import InputError
from seqcourse.lm import LanguageModel, State

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int


def normalise(scores: Float[np.ndarray, "*batch V"]) -> Float[np.ndarray, "*batch V"]:
    """log softmax: shift the scores so that their exponentials sum to one."""
    scores = scores - scores.max(axis=-1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True))


def with_temperature(
    log_probs: Float[np.ndarray, "*batch V"], temperature: float
) -> Float[np.ndarray, "*batch V"]:
    """Q(w) ∝ P(w)^(1/τ): sharper than P when τ < 1, and flatter when τ > 1."""
    return normalise(log_probs / temperature)


def top_k(
    log_probs: Float[np.ndarray, "*batch V"], k: int
) -> Float[np.ndarray, "*batch V"]:
    """Keep the k likeliest tokens."""
    order = _likeliest_first(log_probs)
    return _keep(log_probs, order, np.arange(order.shape[-1]) < k)


def top_p(
    log_probs: Float[np.ndarray, "*batch V"], p: float
) -> Float[np.ndarray, "*batch V"]:
    """Keep the fewest likeliest tokens whose probabilities add up to at least p."""
    order = _likeliest_first(log_probs)
    probabilities = np.exp(np.take_along_axis(log_probs, order, axis=-1))
    mass_before = probabilities.cumsum(axis=-1) - probabilities
    return _keep(log_probs, order, mass_before < p)


def _likeliest_first(
    log_probs: Float[np.ndarray, "*batch V"],
) -> Int[np.ndarray, "*batch V"]:
    return np.argsort(-log_probs, axis=-1, kind="stable")  # Ties go to the lower id.


def _keep(
    log_probs: Float[np.ndarray, "*batch V"],
    order: Int[np.ndarray, "*batch V"],
    kept_by_rank: Bool[np.ndarray, "... V"],
) -> Float[np.ndarray, "*batch V"]:
    kept = np.empty(log_probs.shape, bool)
    np.put_along_axis(kept, order, kept_by_rank, axis=-1)
    return normalise(np.where(kept, log_probs, -np.inf))


def _shortlist(
    log_probs: Float[np.ndarray, "batch V"], k: int
) -> Float[np.ndarray, "batch V"]:
    """Rule out whatever is below the k-th largest, which leaves little to sort."""
    place = max(log_probs.shape[1] - k, 0)
    floor = np.partition(log_probs, place)[:, place, None]
    return np.where(log_probs < floor, -np.inf, log_probs)


class Reshaped(LanguageModel):
    """Another model, after a temperature, then top-k, then top-p."""

    def __init__(
        self,
        model: LanguageModel,
        temperature: float = 1.0,
        k: int | None = None,
        p: float = 1.0,
    ) -> None:
        if not 1e-6 <= temperature <= 1e6:
            raise InputError("the temperature must be from 0.000001 to 1,000,000")
        if k is not None and k < 1:
            raise InputError(f"top-k must be at least 1, not {k}")
        if not 0 < p <= 1:
            raise InputError(f"top-p must be above 0 and at most 1, not {p}")
        self.model, self.vocabulary = model, model.vocabulary
        self.temperature, self.k, self.p = temperature, k, p

    def start(self, batch: int) -> State:
        return self.model.start(batch)

    def advance(self, state: State, tokens: Int[np.ndarray, "batch"]) -> State:
        return self.model.advance(state, tokens)

    def predict(self, state: State) -> Float[np.ndarray, "batch V"]:
        log_probs = self.model.predict(state)
        if self.temperature != 1:
            log_probs = with_temperature(log_probs, self.temperature)
        if self.k is not None:
            log_probs = top_k(_shortlist(log_probs, self.k), self.k)
        return top_p(log_probs, self.p) if self.p < 1 else log_probs
