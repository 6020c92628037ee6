"""IBM Model 1: a table of word translations, learned from sentence pairs by EM.

It models the channel, so it gives the probability of the source given the target.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seqcourse.errors import InputError
from seqcourse.ngram.keys import UNSEEN, find
from seqcourse.progress import progress
from seqcourse.text import END, Vocabulary
from seqcourse.translation.bitext import Bitext, lengths

if TYPE_CHECKING:
    from jaxtyping import Float, Int

    PerEntry = Float[np.ndarray, "entries"]

NULL = END
"""The empty word. Every target has exactly one ``</s>``, which plays the part."""

ITERATIONS = 5
MAX_ITERATIONS = 1000
BLOCK_LINKS = 2**20  # Links worked on at one time.


@dataclass(frozen=True, eq=False)
class TranslationTable:
    """τ(s | e) for the words that met in some pair. For any others it is 0.

    An entry's key is s × V + e, where V is the size of the target vocabulary.
    """

    source: Vocabulary
    target: Vocabulary
    keys: Int[np.ndarray, "entries"]
    tau: PerEntry

    def between(
        self, source: Int[np.ndarray, "J"], target: Int[np.ndarray, "I"]
    ) -> Float[np.ndarray, "J I"]:
        """τ(s | e) for each of these source words and each of these target words."""
        wanted = source[:, None].astype(np.int64) * len(self.target) + target
        rows = find(self.keys, wanted.ravel()).reshape(wanted.shape)
        return np.where(rows == UNSEEN, 0.0, self.tau[rows])

    def origins(self, s: int) -> tuple[Int[np.ndarray, "K"], Float[np.ndarray, "K"]]:
        """The target words e that can produce the source word s, and τ(s | e)."""
        lowest = s * len(self.target)
        rows = slice(*self.keys.searchsorted([lowest, lowest + len(self.target)]))
        return self.keys[rows] - lowest, self.tau[rows]


class Links(NamedTuple):
    """Each source token joined to each word of its pair's target, and to NULL."""

    entry: Int[np.ndarray, "links"]
    """The link's place in the table. A token's links are neighbours."""
    choices: Int[np.ndarray, "tokens"]
    """How many links each source token has: I + 1."""

    def totals(self, values: Float[np.ndarray, "links"]) -> Float[np.ndarray, "tokens"]:
        """Sum over the links of each source token."""
        return np.add.reduceat(values, self.choices.cumsum() - self.choices)


def e_step(table: TranslationTable, links: Links) -> PerEntry:
    """c(s, e): share each source token among its links, in proportion to τ."""
    tau = table.tau[links.entry]
    posterior = tau / links.totals(tau).repeat(links.choices)
    return np.bincount(links.entry, posterior, minlength=len(table.keys))


def m_step(table: TranslationTable, counts: PerEntry) -> TranslationTable:
    """τ(s | e) = c(s, e) / Σ_s′ c(s′, e)."""
    e = table.keys % len(table.target)
    return replace(table, tau=counts / np.bincount(e, counts)[e])


def em(corpus: Bitext) -> Iterator[TranslationTable]:
    """The uniform table, and then the table after each iteration, without end."""
    table, blocks = link(corpus)
    while True:
        yield table
        counts = np.zeros(len(table.keys))
        for links in blocks:
            counts += e_step(table, links)
        table = m_step(table, counts)


def model1(corpus: Bitext, iterations: int = ITERATIONS) -> TranslationTable:
    """The table after some iterations of EM."""
    if not 1 <= iterations <= MAX_ITERATIONS:
        raise InputError(
            f"the iterations must be from 1 to {MAX_ITERATIONS:,}, not {iterations}"
        )
    tables = islice(em(corpus), 1, None)
    for _ in progress(range(iterations), "Aligning", " iterations"):
        table = next(tables)
    return table


def alignment_posterior(
    table: TranslationTable, source: Int[np.ndarray, "J"], target: Int[np.ndarray, "I"]
) -> Float[np.ndarray, "J I+1"]:
    """P(a_j = i | s, e), with NULL first. A row is zeros if nothing can produce s_j."""
    tau = table.between(source, np.append([NULL], target))
    totals = tau.sum(axis=1, keepdims=True)
    return np.divide(tau, totals, out=np.zeros_like(tau), where=totals > 0)


def log_likelihood(table: TranslationTable, corpus: Bitext) -> float:
    """Σ ln P(s | e, J) over the pairs: what EM raises."""
    total = 0.0
    for keys, choices in _link_keys(corpus):
        links = Links(find(table.keys, keys), choices)
        tau = np.where(links.entry == UNSEEN, 0.0, table.tau[links.entry])
        with np.errstate(divide="ignore"):
            total += np.log(links.totals(tau) / choices).sum()
    return float(total)


def link(corpus: Bitext) -> tuple[TranslationTable, list[Links]]:
    """The uniform table over the words that meet, and the corpus as links into it."""
    blocks = []
    for keys, choices in _link_keys(corpus):
        distinct, entry = np.unique(keys, return_inverse=True)
        blocks.append((distinct, Links(entry.astype(np.int32), choices)))
    keys = np.sort(np.concatenate([distinct for distinct, _ in blocks]))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    for distinct, links in blocks:  # From places in the block to places in the table.
        links.entry[:] = keys.searchsorted(distinct)[links.entry]
    source, target = corpus.source.vocabulary, corpus.target.vocabulary
    uniform = np.full(len(keys), 1 / len(np.unique(keys // len(target))))
    table = TranslationTable(source, target, keys, uniform)
    # Each block costs EM a pass over the table, so none should be far smaller than it.
    return table, _merged([links for _, links in blocks], len(keys) // BLOCK_LINKS)


def _merged(blocks: list[Links], at_a_time: int) -> list[Links]:
    step = max(at_a_time, 1)
    groups = (blocks[first : first + step] for first in range(0, len(blocks), step))
    return [Links(*map(np.concatenate, zip(*group, strict=True))) for group in groups]


def _link_keys(
    corpus: Bitext,
) -> Iterator[tuple[Int[np.ndarray, "links"], Int[np.ndarray, "tokens"]]]:
    """In blocks: the key of every link, and the number of links of each token."""
    source, target = corpus.source, corpus.target
    s = source.ids[source.ids != END].astype(np.int64)
    sizes = lengths(target) + 1
    choices = sizes.repeat(lengths(source))
    target_ends = sizes.cumsum().repeat(lengths(source))
    cuts = np.flatnonzero(np.diff(choices.cumsum() // BLOCK_LINKS)) + 1
    for start, stop in pairwise([0, *cuts, len(s)]):
        n = choices[start:stop]
        places = (target_ends[start:stop] - n.cumsum()).repeat(n) + np.arange(n.sum())
        yield s[start:stop].repeat(n) * len(target.vocabulary) + target.ids[places], n
