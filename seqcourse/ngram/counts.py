"""Counting every n-gram up to some order, by sorting."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from seqcourse.errors import InputError
from seqcourse.ngram.blocks import map_blocks
from seqcourse.ngram.keys import spell
from seqcourse.ngram.level import Level
from seqcourse.progress import progress
from seqcourse.text import END, START, START_TOKEN, Text, Vocabulary, check_encoded

if TYPE_CHECKING:
    from jaxtyping import Int, Shaped

MAX_ORDER = 20


@dataclass
class Counts:
    """The n-gram counts of a text. ``levels[0]`` holds the unigrams."""

    vocabulary: Vocabulary
    levels: list[Level]

    @property
    def keys(self) -> list[Int[np.ndarray, "ngrams"]]:
        """The keys of each level."""
        return [level.keys for level in self.levels]

    def counter(self, order: int) -> Counter[tuple[str, ...]]:
        """One order's counts with the n-grams spelt out, for reading by eye."""
        count = self.levels[order - 1].count
        rows = np.flatnonzero(count)
        ngrams = spell_tokens(self.vocabulary, spell(self.keys[:order], rows))
        return Counter(dict(zip(map(tuple, ngrams), count[rows].tolist(), strict=True)))


def spell_tokens(
    vocabulary: Vocabulary, ngrams: Int[np.ndarray, "rows n"]
) -> Shaped[np.ndarray, "rows n"]:
    """N-grams as strings. A sentence boundary in the context is written ``<s>``."""
    tokens = np.array(vocabulary.tokens, dtype=object)[ngrams]
    tokens[:, :-1][ngrams[:, :-1] == START] = START_TOKEN
    return tokens


def check_order(order: int) -> None:
    """Refuse an order outside 1 to ``MAX_ORDER``."""
    if not 1 <= order <= MAX_ORDER:
        raise InputError(f"the order must be from 1 to {MAX_ORDER}, not {order}")


def count_ngrams(text: Text, order: int) -> Counts:
    """Count the n-grams of orders 1 to ``order``. None crosses a sentence boundary."""
    check_order(order)
    check_encoded(text)
    size, tokens = len(text.vocabulary), np.insert(text.ids, 0, START)
    count = np.bincount(text.ids, minlength=size).astype(np.int32)
    levels = [Level(1, size, np.arange(size), count, *np.zeros((2, size), np.int32))]
    # The n-gram that ends at each position, and the positions in order of that n-gram.
    row_at, ends = tokens, _argsort(tokens[:-1]).astype(np.int32)
    context = np.repeat(np.arange(size, dtype=np.int32), count)
    for n in progress(range(2, order + 1), "Counting", " orders"):
        keys, count, suffix = _extend(context, ends, tokens, row_at, size)
        np.add.at(levels[-1].predecessors, suffix, np.int32(1))
        levels.append(Level(n, size, keys, count, suffix, np.zeros_like(count)))
        if n < order:
            context, ends, row_at = _as_contexts(levels[-1], ends, len(tokens))
    return Counts(text.vocabulary, levels)


def _extend(
    context: Int[np.ndarray, "occurrences"],
    ends: Int[np.ndarray, "occurrences"],
    tokens: Int[np.ndarray, "positions"],
    row_at: Int[np.ndarray, "positions"],
    size: int,
) -> list[Int[np.ndarray, "ngrams"]]:
    """Add the next token to each context: the distinct keys, their counts and suffixes.

    ``ends`` moves on by one token, and is put in the order of the new keys.
    """

    def count_block(block: slice) -> tuple[np.ndarray, ...]:
        after = ends[block] + 1
        keys = context[block] * np.int64(size) + tokens.take(after)
        by_key = _argsort(keys)
        keys, ends[block] = keys.take(by_key), after.take(by_key)
        first = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        count = np.diff(first, append=len(keys)).astype(np.int32)
        return keys.take(first), count, row_at.take(ends[block].take(first))

    none = [(np.zeros(0, np.int64), ends[:0], ends[:0])]  # No sentence is this long.
    pieces = map_blocks(count_block, context) or none
    return [np.concatenate(column) for column in zip(*pieces, strict=True)]


def _as_contexts(
    level: Level, ends: Int[np.ndarray, "occurrences"], positions: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows and ends of the occurrences that a token follows, and ``row_at``."""
    row_at = np.empty(positions, np.int32)
    offset = np.append(np.int32(0), level.count.cumsum(dtype=np.int32))

    def place_block(block: slice) -> tuple[np.ndarray, np.ndarray]:
        keys, count = level.keys[block], level.count[block]
        rows = np.arange(block.start, block.stop, dtype=np.int32).repeat(count)
        at = ends[offset[block.start] : offset[block.stop]]
        row_at.put(at, rows)
        goes_on = (keys % level.vocabulary_size != END).repeat(count)
        return rows[goes_on], at[goes_on]

    pieces = map_blocks(place_block, level.keys) or [(ends, ends)]
    context, ends = map(np.concatenate, zip(*pieces, strict=True))
    return context, ends, row_at


def _argsort(keys: Int[np.ndarray, "M"]) -> Int[np.ndarray, "M"]:
    """Like ``np.argsort``, and faster: sort each key packed with its index."""
    bits = len(keys).bit_length()
    packed = np.subtract(keys, keys.min(), dtype=np.int64)
    assert int(packed.max()).bit_length() + bits < 64
    packed <<= bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= 2**bits - 1
    return packed
