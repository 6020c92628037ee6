"""The back-off table: one lookup that serves every smoother."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from seqcourse.lm import State
from seqcourse.ngram.blocks import map_blocks
from seqcourse.ngram.counts import Counts, check_order
from seqcourse.ngram.keys import UNSEEN, find, look_up
from seqcourse.ngram.level import Level
from seqcourse.progress import progress
from seqcourse.storage import Arrays, Settings, StoredModel, check_array, check_keys
from seqcourse.text import END, START, Vocabulary

if TYPE_CHECKING:
    from jaxtyping import Float, Int

    PerNgram = Float[np.ndarray, "ngrams"]


class Estimate(NamedTuple):
    """What a smoother says of each n-gram (h, w) of one order."""

    probability: PerNgram
    """P(w | h)."""
    left_over: PerNgram
    """γ(h): a token never seen after h gets γ(h) × its probability one order down."""


Smoother = Callable[[Level, "PerNgram"], Estimate]
"""Takes n-grams of one order and ``lower``: P(w | h without its first token)."""


class Table(NamedTuple):
    """The stored n-grams of one order."""

    keys: Int[np.ndarray, "ngrams"]
    log_probability: Float[np.ndarray, "ngrams"]
    log_left_over: Float[np.ndarray, "contexts"]


@dataclass(eq=False, repr=False)
class BackoffModel(StoredModel):
    """P(w | h) is stored if (h, w) was seen. If not, it is γ(h) P(w | shorter h).

    A state holds the rows of the last 0, 1, …, n − 1 tokens.
    """

    kind = "back-off"
    vocabulary: Vocabulary
    tables: list[Table]

    @property
    def order(self) -> int:
        """n: the model reads n − 1 tokens of context."""
        return len(self.tables)

    def start(self, batch: int) -> State:
        nothing = np.zeros((batch, self.order), dtype=np.int64)
        return self.advance(nothing, np.full(batch, START))

    def advance(self, state: State, tokens: Int[np.ndarray, "batch"]) -> State:
        wanted = state * len(self.vocabulary) + tokens[:, None]
        rows = np.zeros_like(state)
        for n, table in enumerate(self.tables[:-1]):
            rows[:, n + 1] = find(table.keys, wanted[:, n])
        rows[tokens == END, 2:] = UNSEEN
        return rows

    def predict(self, state: State) -> Float[np.ndarray, "batch V"]:
        size = len(self.vocabulary)
        log_probs = np.tile(self.tables[0].log_probability, (len(state), 1))
        for row, contexts in zip(log_probs, state[:, 1:].tolist(), strict=True):
            for table, context in zip(self.tables[1:], contexts, strict=True):
                if context != UNSEEN:
                    lowest = context * size
                    seen = slice(*table.keys.searchsorted([lowest, lowest + size]))
                    row += table.log_left_over[context]
                    row[table.keys[seen] - lowest] = table.log_probability[seen]
        return log_probs

    def score(self, ids: Int[np.ndarray, "M"]) -> Float[np.ndarray, "M"]:
        log_probs = np.zeros(len(ids))
        rows = look_up([table.keys for table in self.tables], ids)
        for table, (context, ngram) in zip(self.tables, rows, strict=True):
            known, seen = (
                np.flatnonzero(context != UNSEEN),
                np.flatnonzero(ngram != UNSEEN),
            )
            log_probs[known] += table.log_left_over[context[known]]
            log_probs[seen] = table.log_probability[ngram[seen]]
        return log_probs

    def pack(self) -> tuple[Settings, Arrays]:
        return {"order": self.order}, {
            f"{n}.{name}": array
            for n, table in enumerate(self.tables, start=1)
            for name, array in table._asdict().items()
        }

    @classmethod
    def unpack(cls, vocabulary: Vocabulary, settings: Settings, arrays: Arrays) -> Self:
        tables = [
            Table(*(arrays[f"{n}.{name}"] for name in Table._fields))
            for n in range(1, settings["order"] + 1)
        ]
        check_order(len(tables))
        check_array(tables[0].keys, np.int64, len(vocabulary))
        contexts = 1
        for keys, log_probability, log_left_over in tables:
            check_keys(keys, contexts * len(vocabulary))
            check_array(log_probability, np.float32, len(keys))
            check_array(log_left_over, np.float32, contexts)
            contexts = len(keys)
        return cls(vocabulary, tables)


def smooth(counts: Counts, smoother: Smoother) -> BackoffModel:
    """Smooth each order in turn, starting from the uniform distribution."""
    probability = np.array([1 / len(counts.vocabulary)])
    tables = []
    for level in progress(counts.levels, "Smoothing", " orders"):
        probability, table = _smooth_order(level, smoother, probability)
        tables.append(table)
    return BackoffModel(counts.vocabulary, tables)


def _smooth_order(
    level: Level, smoother: Smoother, lower: Float[np.ndarray, "shorter"]
) -> tuple[PerNgram, Table]:
    probability = np.empty(len(level.keys))
    log_probability = np.empty(len(level.keys), np.float32)
    log_left_over = np.zeros(len(lower), np.float32)  # γ = 1 for a context never seen.

    def smooth_block(rows: slice) -> None:
        block = level[rows]
        probability[rows], left_over = smoother(block, lower.take(block.suffix))
        with np.errstate(divide="ignore"):  # Maximum likelihood has true zeros.
            log_probability[rows] = np.log(probability[rows], dtype=np.float32)
            log_left_over[block.context] = np.log(left_over, dtype=np.float32)

    map_blocks(smooth_block, level.keys, group=level.vocabulary_size)
    return probability, Table(level.keys, log_probability, log_left_over)
