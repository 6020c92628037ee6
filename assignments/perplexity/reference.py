"""`seqcourse`, adapted to the signatures that students are given."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from seqcourse import lm
from seqcourse.baselines import Uniform
from seqcourse.decoding import sample_continuations
from seqcourse.text import END, END_TOKEN, START_TOKEN, Vocabulary, encode
from seqcourse.variants import measures

from .solutions import Model, Sentence


class _FromFunction(lm.LanguageModel):
    """A notebook's `model` function. A state is an array of histories, as strings."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.vocabulary = Vocabulary.of(model((START_TOKEN,)), "whitespace")

    def start(self, batch: int) -> lm.State:
        return np.array([START_TOKEN] * batch)

    def advance(self, state: lm.State, tokens: np.ndarray) -> lm.State:
        steps = zip(state.tolist(), tokens.tolist(), strict=True)
        names = self.vocabulary.tokens
        return np.array(
            [START_TOKEN if w == END else f"{h} {names[w]}" for h, w in steps]
        )

    def predict(self, state: lm.State) -> np.ndarray:
        rows = [list(self.model(tuple(h.split())).values()) for h in state.tolist()]
        with np.errstate(divide="ignore"):
            return np.log(rows)


class _Scored(Uniform):
    """Stands for a model that has already scored a text, in natural logarithms."""

    def __init__(self, log_probs: np.ndarray, words: Sequence[str] = ()) -> None:
        super().__init__(Vocabulary.of(words, "whitespace"))
        self.log_probs = log_probs

    def score(self, ids: np.ndarray) -> np.ndarray:
        return self.log_probs


def _with_scores(scores: list[float], lines: list[str]) -> _Scored:
    """Each line's bits are spread evenly over its tokens."""
    lengths = [len(line.split()) + 1 for line in lines]
    return _Scored(np.repeat(np.array(scores) * np.log(2) / lengths, lengths))


def _lines(sentences: list[Sentence]) -> list[str]:
    return [" ".join(sentence) for sentence in sentences]


def replace_unknown(
    sentences: list[Sentence], training: list[Sentence], min_count: int
) -> list[Sentence]:
    vocabulary = encode(_lines(training), "whitespace", min_count).vocabulary
    return [vocabulary.decode(map(vocabulary.id, sentence)) for sentence in sentences]


def log_likelihoods(model: Model, sentences: list[Sentence]) -> list[float]:
    adapted = _FromFunction(model)
    return [lm.log_likelihood(adapted, [line]) for line in _lines(sentences)]


def perplexity(scores: list[float], sentences: list[Sentence]) -> float:
    lines = _lines(sentences)
    return lm.perplexity(_with_scores(scores, lines), lines)


def bits_per_character(scores: list[float], lines: list[str]) -> float:
    return lm.bits_per_character(_with_scores(scores, lines), lines)


def guess_ranks(model: Model, sentence: Sentence) -> list[int]:
    return lm.guess_ranks(_FromFunction(model), _lines([sentence])).tolist()


def sample_sentence(model: Model, points: list[float]) -> Sentence:
    adapted = _FromFunction(model)
    rng: Any = SimpleNamespace(random=iter(points).__next__)
    [ids] = sample_continuations(adapted, adapted.start(1), 1, rng, len(points))
    return adapted.vocabulary.decode(ids)


def entropy_bounds(ranks: list[int]) -> tuple[float, float]:
    return measures.entropy_bounds(np.array(ranks))


def adjusted_perplexity(
    tokens: list[str], probabilities: list[float], vocabulary: list[str]
) -> float:
    lines = " ".join(tokens).split(END_TOKEN)[:-1]
    return measures.adjusted_perplexity(
        _Scored(np.log(probabilities), vocabulary), lines
    )


def keystrokes(model: Model, sentence: Sentence, suggestions: int) -> list[int]:
    return measures.keystrokes(_FromFunction(model), " ".join(sentence), suggestions)
