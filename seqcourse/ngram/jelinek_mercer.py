"""Jelinek-Mercer interpolation, with weights fitted to held-out text by EM."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from seqcourse.errors import InputError
from seqcourse.lm import token_ids
from seqcourse.ngram.counts import Counts
from seqcourse.ngram.keys import UNSEEN, look_up
from seqcourse.ngram.level import Level
from seqcourse.ngram.table import Estimate
from seqcourse.text import Text

if TYPE_CHECKING:
    from jaxtyping import Float, Int, Shaped

    from seqcourse.ngram.table import PerNgram

BUCKETS = 12


def bucket(context_count: Shaped[np.ndarray, "*any"]) -> Int[np.ndarray, "*any"]:
    """Contexts share a weight by count: 0, 1, 2 to 3, 4 to 7, …, 1,024 or more."""
    _, binary_digits = np.frexp(context_count)
    return np.minimum(binary_digits, BUCKETS - 1)


def jelinek_mercer(
    level: Level, lower: PerNgram, weights: Float[np.ndarray, "order buckets"] | float
) -> Estimate:
    """λ(h) c(h, w) / c(h) + (1 − λ(h)) ``lower``. A single number is every λ."""
    total = level.context_sum(level.count)
    weight = _weights_of_order(weights, level.order).take(bucket(total), mode="clip")
    return Estimate(weight * level.count / total + (1 - weight) * lower, 1 - weight)


def _weights_of_order(
    weights: Float[np.ndarray, "order buckets"] | float, order: int
) -> Float[np.ndarray, "buckets"]:
    if not np.all((weights >= 0) & (weights < 1)):
        raise InputError("each weight must be at least 0 and less than 1")
    if isinstance(weights, np.ndarray):
        return weights[order - 1]
    return np.full(BUCKETS, weights)


def leave_out(counts: Counts, part: Text) -> Counts:
    """Subtract some counted sentences. Only each level's ``count`` is changed."""
    levels = [replace(level, count=level.count.copy()) for level in counts.levels]
    for level, (_, rows) in zip(levels, look_up(counts.keys, part.ids), strict=True):
        np.subtract.at(level.count, rows[rows != UNSEEN], 1)
        level.count.clip(min=0, out=level.count)  # The part may begin in mid-line.
    return Counts(counts.vocabulary, levels)


def held_out_evidence(
    counts: Counts, held_out: Text
) -> tuple[Float[np.ndarray, "order M"], Int[np.ndarray, "order M"]]:
    """For each order and held-out token: c(h, w) / c(h), and the bucket of h."""
    ids = token_ids(counts.vocabulary, held_out)
    ngram_count, context_count = np.zeros((2, len(counts.levels), len(ids)))
    for n, (context, ngram) in enumerate(look_up(counts.keys, ids)):
        level, known, seen = counts.levels[n], context != UNSEEN, ngram != UNSEEN
        ngram_count[n, seen] = level.count[ngram[seen]]
        # c(h) is the count of h itself, one order down.
        totals = counts.levels[n - 1].count if n else level.count.sum(keepdims=True)
        context_count[n, known] = totals[context[known]]
    return ngram_count / np.maximum(context_count, 1), bucket(context_count)


def em_step(
    weights: Float[np.ndarray, "order buckets"],
    frequency: Float[np.ndarray, "order M"],
    buckets: Int[np.ndarray, "order M"],
    vocabulary_size: int,
) -> Float[np.ndarray, "order buckets"]:
    """Set each λ to the expected share of its visits that its own order explained."""
    weight = np.take_along_axis(weights, buckets, axis=1)
    own, mixed = weight * frequency, [np.array(1 / vocabulary_size)]
    for n in range(len(weights)):
        mixed.append(own[n] + (1 - weight[n]) * mixed[-1])

    updated = np.zeros_like(weights)
    reached = np.ones(frequency.shape[1])  # P(a token came from this order or below)
    for n in reversed(range(len(weights))):
        stopped = reached * own[n] / mixed[n + 1]
        stops = np.bincount(buckets[n], stopped, BUCKETS)
        visits = np.bincount(buckets[n], reached, BUCKETS)
        updated[n, 1:] = (stops[1:] + 1) / (visits[1:] + 2)  # Laplace: never 0 or 1.
        reached -= stopped
    return updated


def fit_weights(
    counts: Counts, held_out: Text, steps: int = 20
) -> Float[np.ndarray, "order buckets"]:
    """Start every λ at 1/2 and improve it by EM. An unseen context keeps λ = 0."""
    weights = np.full((len(counts.levels), BUCKETS), 0.5)
    weights[:, 0] = 0
    frequency, buckets = held_out_evidence(counts, held_out)
    for _ in range(steps):
        weights = em_step(weights, frequency, buckets, len(counts.vocabulary))
    return weights
