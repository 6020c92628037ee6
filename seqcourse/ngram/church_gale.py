"""Church-Gale smoothing: Good-Turing among bigrams whose words are equally common."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Self

import numpy as np

from seqcourse.errors import InputError
from seqcourse.lm import State
from seqcourse.ngram.counts import Counts
from seqcourse.ngram.good_turing import simple_good_turing
from seqcourse.ngram.keys import UNSEEN, find
from seqcourse.ngram.level import counts_of_counts
from seqcourse.storage import Arrays, Settings, StoredModel, check_array, check_keys
from seqcourse.text import START, Vocabulary, previous_tokens

if TYPE_CHECKING:
    from jaxtyping import Float, Int

EDGES = np.array([step * 10**decade for decade in range(18) for step in (1, 2, 5)])
"""Three buckets for each factor of ten in c(h) c(w)."""


def bucket(product: Int[np.ndarray, "*any"]) -> Int[np.ndarray, "*any"]:
    """The bucket of a bigram, seen or not, from c(h) c(w)."""
    return EDGES.searchsorted(product, side="right")


def bucket_sizes(unigram_count: Int[np.ndarray, "V"]) -> Int[np.ndarray, "V buckets"]:
    """For each h, how many of the V possible bigrams (h, w) fall in each bucket."""
    distinct, which = np.unique(unigram_count, return_inverse=True)
    least_count = np.ceil(EDGES / distinct[:, None])
    below_edge = np.sort(unigram_count).searchsorted(least_count).astype(np.int32)
    return np.diff(below_edge, prepend=np.int32(0))[which]


@dataclass(eq=False, repr=False)
class ChurchGale(StoredModel):
    """P(w | h) = r*(h, w) / Σ_v r*(h, v), where r* depends on the bigram's bucket.

    A state is the last token.
    """

    kind = "church-gale"
    vocabulary: Vocabulary
    unigram_count: Int[np.ndarray, "V"]
    keys: Int[np.ndarray, "bigrams"]
    seen_r_star: Float[np.ndarray, "bigrams"]
    unseen_r_star: Float[np.ndarray, "buckets"]
    total: Float[np.ndarray, "V"]

    def start(self, batch: int) -> State:
        return np.full(batch, START)

    def advance(self, state: State, tokens: Int[np.ndarray, "batch"]) -> State:
        return tokens.astype(np.int64)

    def predict(self, state: State) -> Float[np.ndarray, "batch V"]:
        size = len(self.vocabulary)
        r_star = self._r_star_if_unseen(state[:, None], np.arange(size))
        for row, lowest in zip(r_star, state * size, strict=True):
            seen = slice(*self.keys.searchsorted([lowest, lowest + size]))
            row[self.keys[seen] - lowest] = self.seen_r_star[seen]
        return np.log(r_star / self.total[state, None])

    def score(self, ids: Int[np.ndarray, "M"]) -> Float[np.ndarray, "M"]:
        previous = previous_tokens(ids).astype(np.int64)
        row = find(self.keys, previous * len(self.vocabulary) + ids)
        unseen = self._r_star_if_unseen(previous, ids)
        r_star = np.where(row == UNSEEN, unseen, self.seen_r_star[row])
        return np.log(r_star / self.total[previous])

    def _r_star_if_unseen(self, previous: np.ndarray, token: np.ndarray) -> np.ndarray:
        product = self.unigram_count[previous] * self.unigram_count[token]
        return self.unseen_r_star[bucket(product)]

    def pack(self) -> tuple[Settings, Arrays]:
        return {}, {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    @classmethod
    def unpack(cls, vocabulary: Vocabulary, settings: Settings, arrays: Arrays) -> Self:
        model, size = cls(vocabulary, **arrays), len(vocabulary)
        check_keys(model.keys, size**2)
        check_array(model.unigram_count, np.int64, size)
        check_array(model.seen_r_star, np.float64, max(len(model.keys), 1))
        check_array(model.unseen_r_star, np.float64, len(EDGES))
        check_array(model.total, np.float64, size)
        return model


def church_gale(counts: Counts) -> ChurchGale:
    """Run Simple Good-Turing in each bucket, then make each context sum to one."""
    if len(counts.levels) != 2:
        raise InputError("church-gale is a bigram model: its order must be 2")
    unigrams, bigrams = counts.levels
    # A token never seen (<unk>, usually) is bucketed with those seen once.
    count, size = np.maximum(unigrams.count, 1, dtype=np.int64), len(counts.vocabulary)
    previous, token = np.divmod(bigrams.keys, size)
    buckets, sizes = bucket(count[previous] * count[token]), bucket_sizes(count)

    seen_r_star, unseen_r_star = np.zeros(len(buckets)), np.zeros(len(EDGES))
    for b, possible in enumerate(sizes.sum(axis=0).tolist()):
        members = np.flatnonzero(buckets == b)
        n = counts_of_counts(bigrams.count[members])
        r_star = simple_good_turing(n, possible - len(members))
        seen_r_star[members], unseen_r_star[b] = (
            r_star[bigrams.count[members]],
            r_star[0],
        )

    excess = np.bincount(previous, seen_r_star - unseen_r_star[buckets], size)
    total = sizes @ unseen_r_star + excess
    return ChurchGale(
        counts.vocabulary, count, bigrams.keys, seen_r_star, unseen_r_star, total
    )
