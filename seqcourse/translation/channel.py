"""The noisy channel: Model 1 says what to say, and a language model how to say it."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self, cast

import numpy as np

from seqcourse import ngram
from seqcourse.baselines import Uniform
from seqcourse.errors import InputError
from seqcourse.lm import LanguageModel
from seqcourse.pairs import Pair
from seqcourse.search import Hypothesis
from seqcourse.storage import (
    Arrays,
    Settings,
    StoredModel,
    check_array,
    check_keys,
    class_of,
    pack_tokens,
    unpack_tokens,
)
from seqcourse.text import END, UNKNOWN, Vocabulary
from seqcourse.translation import ibm
from seqcourse.translation.bitext import MAX_TOKENS, Bitext, lengths
from seqcourse.translation.channel_search import (
    LOWEST_LOG_PROB,
    STOP,
    ChannelSearch,
    Options,
    Weights,
)
from seqcourse.translation.evaluation import Scores, evaluate
from seqcourse.translation.translator import Translator
from seqcourse.translation.tuning import climb

if TYPE_CHECKING:
    from jaxtyping import Float, Int

FLOOR = 0.01
"""ε: added to each source word's sum, so that leaving a word out has a bounded cost."""

COPY = 1e6
"""Takes the place of τ(``<unk>`` | ``<unk>``), so that an unknown word is kept."""

CANDIDATES = 64  # The most target words that one translation may choose from.
MIN_VOTES = 0.01
RARELY = 0.2  # A word with no more votes than this is used at most once.
SLACK = 1.3  # How much longer than usual a translation may be.
TUNING_PAIRS = 300
TUNING_TOKENS = 60  # Longer sources are too slow to tune on.
FIRST_GUESS = Weights(fluency=0.7, word=0.5)
FIRST_GUESS_ALONE = Weights(fluency=0, word=-1.5)  # With no language model.


@dataclass(eq=False, repr=False)
class NoisyChannel(Translator):
    """Looks for the target e with the highest :meth:`score`.

    The language model may be any that cuts text as the targets were cut, or None.
    """

    kind = "noisy-channel"
    table: ibm.TranslationTable
    language_model: LanguageModel | None
    target_counts: Int[np.ndarray, "V"]
    rate: float
    """ρ: source words for each target word, NULL included."""
    weights: Weights

    def __post_init__(self) -> None:
        self.source_vocabulary, self.vocabulary = self.table.source, self.table.target
        ours, theirs = self.vocabulary.tokenizer, self._prior.vocabulary.tokenizer
        if ours != theirs:
            raise InputError(
                f"the language model uses the tokenizer {theirs}, not {ours}"
            )
        if not self.weights.fluency >= 0:
            raise InputError("the language model's weight must be at least 0")
        if not (math.isfinite(sum(self.weights)) and self.rate >= 1 / (MAX_TOKENS + 1)):
            raise InputError("the weights or the rate are out of range")
        if self.language_model is None:
            self.weights = self.weights._replace(fluency=0)

    def score(
        self, source: Int[np.ndarray, "J"], target: Int[np.ndarray, "I"]
    ) -> float:
        """Σ_j ln(ε + Σ_i τ(s_j | e_i)) + λ ln P(e) + ω I."""
        tau = self._tau(source, np.append([ibm.NULL], target))
        fidelity = np.log(FLOOR + tau.sum(axis=1)).sum()
        log_probs = self._prior.score(self._prior_ids[np.append(target, [END])])
        fluency = log_probs.clip(min=LOWEST_LOG_PROB).sum()
        lam, omega = self.weights
        return float(fidelity + lam * fluency + omega * len(target))

    def votes(self, source: Int[np.ndarray, "J"]) -> Float[np.ndarray, "V"]:
        """Σ_j P(e | s_j) for each target word e, by Bayes' rule for single words."""
        votes = np.zeros(len(self.vocabulary))
        for s in source.tolist():
            words, tau = self.table.origins(s)
            joint = tau * self.target_counts[words]
            votes[words] += joint / joint.sum()
        return votes

    def candidates(self, source: Int[np.ndarray, "J"]) -> dict[int, int]:
        """The words that a translation may use, and how many times it may use each."""
        votes = self.votes(source)
        votes[[ibm.NULL, UNKNOWN]] = 0
        voted = np.flatnonzero(votes >= MIN_VOTES)
        best = voted[np.argsort(-votes[voted], kind="stable")[: CANDIDATES - 1]]
        uses = {int(e): 1 + int(np.ceil(votes[e] - RARELY)) for e in best}
        unknown = int(np.count_nonzero(source == UNKNOWN))
        return uses | {UNKNOWN: unknown if uses else max(unknown, 1)}

    def search(
        self, sources: Sequence[Int[np.ndarray, "S"]], width: int
    ) -> list[Hypothesis]:
        """The best translations found. Their ``log_prob`` is their :meth:`score`."""
        options = self._options(sources)
        tokens = self._prior_ids[options.words]
        return ChannelSearch(options, self.weights, self._prior, tokens).best(width)

    def _tau(
        self, source: Int[np.ndarray, "J"], target: Int[np.ndarray, "I"]
    ) -> Float[np.ndarray, "J I"]:
        tau = self.table.between(source, target)
        tau[source == UNKNOWN] = COPY * (target == UNKNOWN)
        return tau

    def _options(self, sources: Sequence[Int[np.ndarray, "S"]]) -> Options:
        words = np.full((len(sources), STOP + 1 + CANDIDATES), END)
        uses = np.zeros_like(words)
        sizes = np.array([len(source) for source in sources])
        tau = np.zeros((*words.shape, sizes.max()), np.float32)
        unexplained = np.ones((len(sources), sizes.max()), np.float32)
        for row, source in enumerate(sources):
            candidates = self.candidates(source)
            places = row, slice(STOP + 1, STOP + 1 + len(candidates))
            words[places], uses[places] = list(candidates), list(candidates.values())
            tau[row, :, : len(source)] = self._tau(source, words[row]).T
            unexplained[row, : len(source)] = FLOOR + tau[row, ibm.NULL, : len(source)]
        tau[uses == 0] = 0
        most_words = (SLACK * sizes / self.rate).astype(int) + 2
        return Options(words, uses, tau, unexplained, most_words)

    @cached_property
    def _prior(self) -> LanguageModel:
        model = self.language_model
        return Uniform(self.vocabulary) if model is None else model

    @cached_property
    def _prior_ids(self) -> Int[np.ndarray, "V"]:
        return np.array([self._prior.vocabulary.id(w) for w in self.vocabulary.tokens])

    def pack(self) -> tuple[Settings, Arrays]:
        settings: Settings = {"rate": self.rate, "weights": self.weights._asdict()}
        arrays = {
            "source_vocabulary": pack_tokens(self.source_vocabulary),
            "keys": self.table.keys,
            "tau": self.table.tau,
            "target_counts": self.target_counts,
        }
        if (model := self.language_model) is not None:
            if not isinstance(model, StoredModel):
                raise InputError(f"a {type(model).__name__} model cannot be saved")
            own_settings, own_arrays = model.pack()
            settings["lm"] = {"kind": model.kind, "settings": own_settings}
            arrays["lm_vocabulary"] = pack_tokens(model.vocabulary)
            arrays |= {f"lm.{name}": array for name, array in own_arrays.items()}
        return settings, arrays

    @classmethod
    def unpack(cls, vocabulary: Vocabulary, settings: Settings, arrays: Arrays) -> Self:
        source = unpack_tokens(arrays["source_vocabulary"], vocabulary.tokenizer)
        table = ibm.TranslationTable(source, vocabulary, arrays["keys"], arrays["tau"])
        check_keys(table.keys, len(source) * len(vocabulary))
        check_array(table.tau, np.float64, len(table.keys))
        check_array(arrays["target_counts"], np.int64, len(vocabulary))
        model = None
        if lm := settings.get("lm"):
            tokens = unpack_tokens(arrays["lm_vocabulary"], vocabulary.tokenizer)
            own = {name[3:]: a for name, a in arrays.items() if name.startswith("lm.")}
            stored = class_of(lm["kind"]).unpack(tokens, lm["settings"], own)
            model = cast(LanguageModel, stored)
        weights = Weights(*(float(settings["weights"][w]) for w in Weights._fields))
        return cls(table, model, arrays["target_counts"], settings["rate"], weights)


def train(
    corpus: Bitext,
    valid: Sequence[Pair],
    order: int = 3,
    iterations: int = ibm.ITERATIONS,
) -> NoisyChannel:
    """Fit both models on the corpus, and their weights on the validation pairs."""
    return tune(untuned(corpus, order, iterations), valid)


def tune(model: NoisyChannel, valid: Sequence[Pair]) -> NoisyChannel:
    """The same models, weighted for a high BLEU on a sample of ``valid``."""
    tokenize = model.source_vocabulary.tokenize
    short = [pair for pair in valid if len(tokenize(pair[0])) <= TUNING_TOKENS]
    sample = random.Random(0).sample(short, min(len(short), TUNING_PAIRS))
    guess = FIRST_GUESS_ALONE if model.language_model is None else FIRST_GUESS
    if not sample:
        return replace(model, weights=guess)

    def quality(weights: Weights) -> Scores:
        return evaluate(replace(model, weights=weights), sample)

    return replace(model, weights=climb(quality, guess, model.weights))


def untuned(
    corpus: Bitext, order: int = 3, iterations: int = ibm.ITERATIONS
) -> NoisyChannel:
    """Model 1 and Kneser-Ney, with the weights that Bayes' rule gives: 1 and −ρ."""
    language_model = ngram.train(corpus.target, "kneser-ney", order)
    counts = np.bincount(corpus.target.ids, minlength=len(corpus.target.vocabulary))
    rate = float(lengths(corpus.source).sum() / len(corpus.target))
    table = ibm.model1(corpus, iterations)
    return NoisyChannel(table, language_model, counts, rate, Weights(1, -rate))
