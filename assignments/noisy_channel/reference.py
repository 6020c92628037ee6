"""`seqcourse`, adapted to the signatures that students are given."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from seqcourse.lm import LanguageModel, State
from seqcourse.pairs import Pair
from seqcourse.text import Vocabulary
from seqcourse.translation import ibm
from seqcourse.translation.bitext import Bitext
from seqcourse.translation.channel import NoisyChannel, Weights
from seqcourse.variants import alignment as variants

from .solutions import END, NULL, START, Sentence, Table


def log_channel(source: Sentence, target: Sentence, table: Table) -> float:
    tau = _from_table(table, source, target)
    return ibm.log_likelihood(tau, _bitext([(source, target)], tau))


def best_alignment(source: Sentence, target: Sentence, table: Table) -> list[int]:
    posterior = ibm.alignment_posterior(*_encoded(source, target, table))
    return posterior.argmax(axis=1).tolist()


def expected_counts(pairs: list[tuple[Sentence, Sentence]], table: Table) -> Table:
    given = _from_table(table)
    met, [links] = ibm.link(_bitext(pairs, given))
    met = replace(met, tau=given.tau[given.keys.searchsorted(met.keys)])
    return _as_table(replace(met, tau=ibm.e_step(met, links)))


def reestimate(counts: Table) -> Table:
    given = _from_table(counts)
    return _as_table(ibm.m_step(given, given.tau))


def word_posterior(s: str, table: Table, frequency: dict[str, int]) -> dict[str, float]:
    tau = _from_table(table, [s])
    words = _target_words(tau)
    counts = np.array([frequency.get(e, 0) for e in words])
    model = NoisyChannel(tau, None, counts, 1, Weights(0, 0))
    votes = model.votes(_ids(tau.source, [s]))
    return {e: p for e, p in zip(words, votes.tolist(), strict=True) if p > 0}


def channel_score(
    source: Sentence,
    target: Sentence,
    table: Table,
    bigrams: Table,
    weight: float,
    reward: float,
) -> float:
    tau, s, e = _encoded(source, target, table)
    prior, counts = _Bigrams(tau.target, bigrams), np.ones(len(tau.target), int)
    return NoisyChannel(tau, prior, counts, 1, Weights(weight, reward)).score(s, e)


def diagonal_posterior(
    source: Sentence, target: Sentence, table: Table, tension: float, null: float
) -> list[list[float]]:
    encoded = _encoded(source, target, table)
    return variants.diagonal_posterior(*encoded, tension, null).tolist()


def phrase_pairs(
    source: Sentence, target: Sentence, links: list[tuple[int, int]], longest: int
) -> set[tuple[str, str]]:
    linked = np.zeros((len(source), len(target)), bool)
    for link in links:
        linked[link] = True
    spans = variants.phrase_spans(linked, longest)
    return {(" ".join(source[j]), " ".join(target[i])) for j, i in spans}


edit_search = variants.edit_search


@dataclass
class _Bigrams(LanguageModel):
    """A student's table of bigrams as a model. Its state is the last token."""

    vocabulary: Vocabulary
    table: Table

    def start(self, batch: int) -> State:
        return np.full(batch, START)

    def advance(self, state: State, tokens: np.ndarray) -> State:
        words = np.array(self.vocabulary.decode(tokens))
        return np.where(words == END, START, words)

    def predict(self, state: State) -> np.ndarray:
        tokens = self.vocabulary.tokens
        with np.errstate(divide="ignore"):
            return np.log([[self.table[h].get(w, 0) for w in tokens] for h in state])


def _from_table(
    table: Table, source: Iterable[str] = (), target: Iterable[str] = ()
) -> ibm.TranslationTable:
    """Its vocabularies also hold the words of these sentences."""
    entries = [(s, _renamed(e), p) for e, row in table.items() for s, p in row.items()]
    sources = Vocabulary.of([*source, *(s for s, _, _ in entries)], "whitespace")
    targets = Vocabulary.of([*target, *(e for _, e, _ in entries)], "whitespace")
    keyed = [(sources.id(s) * len(targets) + targets.id(e), p) for s, e, p in entries]
    keys, tau = map(np.array, zip(*sorted(keyed), strict=True))
    return ibm.TranslationTable(sources, targets, keys, tau)


def _as_table(tau: ibm.TranslationTable) -> Table:
    table: Table = {}
    words = _target_words(tau)
    for key, p in zip(tau.keys.tolist(), tau.tau.tolist(), strict=True):
        s, e = divmod(key, len(words))
        table.setdefault(words[e], {})[tau.source.tokens[s]] = p
    return table


def _renamed(e: str) -> str:
    return END if e == NULL else e


def _target_words(tau: ibm.TranslationTable) -> list[str]:
    return [NULL if e == END else e for e in tau.target.tokens]


def _ids(vocabulary: Vocabulary, sentence: Sentence) -> np.ndarray:
    return np.array([vocabulary.id(word) for word in sentence])


def _encoded(
    source: Sentence, target: Sentence, table: Table
) -> tuple[ibm.TranslationTable, np.ndarray, np.ndarray]:
    tau = _from_table(table, source, target)
    return tau, _ids(tau.source, source), _ids(tau.target, target)


def _bitext(
    pairs: list[tuple[Sentence, Sentence]], tau: ibm.TranslationTable
) -> Bitext:
    lines = [Pair(" ".join(source), " ".join(target)) for source, target in pairs]
    return Bitext.encoded(lines, tau.source, tau.target)
