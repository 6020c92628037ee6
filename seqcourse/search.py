"""Looking for the likeliest sentence, with any model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from seqcourse.errors import InputError
from seqcourse.lm import LanguageModel, State, state_after
from seqcourse.text import END
from seqcourse.tokenizers import join

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int

MAX_WIDTH = 1000


class Predictor(Protocol):
    """The part of the model interface that a search uses. No prediction exceeds 0."""

    def advance(self, state: State, tokens: Int[np.ndarray, "batch"]) -> State: ...

    def predict(self, state: State) -> Float[np.ndarray, "batch V"]: ...


@dataclass(frozen=True)
class Banning:
    """A model with one token that a search must never choose."""

    model: Predictor
    token: int

    def advance(self, state: State, tokens: Int[np.ndarray, "batch"]) -> State:
        return self.model.advance(state, tokens)

    def predict(self, state: State) -> Float[np.ndarray, "batch V"]:
        log_probs = self.model.predict(state).copy()
        log_probs[:, self.token] = -np.inf
        return log_probs


class Hypothesis(NamedTuple):
    """A finished continuation. It ends in ``</s>``, unless the limit cut it off."""

    ids: tuple[int, ...]
    log_prob: float

    def score(self, alpha: float) -> float:
        """log P / length^α. The length counts ``</s>`` but not the prompt."""
        return self.log_prob / len(self.ids) ** alpha

    @property
    def words(self) -> tuple[int, ...]:
        """The ids without ``</s>``."""
        return self.ids[:-1] if self.ids[-1] == END else self.ids


@dataclass(frozen=True)
class Beam:
    """The hypotheses of a batch of searches. ``search`` says whose each one is."""

    search: Int[np.ndarray, "N"]
    ids: Int[np.ndarray, "N length"]
    log_prob: Float[np.ndarray, "N"]

    @classmethod
    def empty(cls, searches: int) -> Beam:
        """One hypothesis of no tokens for each search."""
        return cls(
            np.arange(searches), np.zeros((searches, 0), int), np.zeros(searches)
        )

    def __getitem__(self, rows: Bool[np.ndarray, "N"]) -> Beam:
        return Beam(self.search[rows], self.ids[rows], self.log_prob[rows])


def extend(
    beam: Beam, log_probs: Float[np.ndarray, "N V"], width: int
) -> tuple[Beam, Int[np.ndarray, "K"]]:
    """The ``width`` likeliest extensions in each search, and their parents."""
    parents, tokens = likeliest_tokens(log_probs, width)
    search = beam.search[parents]
    total = beam.log_prob[parents] + log_probs[parents, tokens]
    order = np.lexsort((-total, search))  # By search, and then likeliest first.
    rank = np.arange(len(order)) - search[order].searchsorted(search[order])
    kept = order[rank < width]
    ids = np.column_stack([beam.ids[parents[kept]], tokens[kept]])
    return Beam(search[kept], ids, total[kept]), parents[kept]


def likeliest_tokens(
    log_probs: Float[np.ndarray, "N V"], k: int
) -> tuple[Int[np.ndarray, "K"], Int[np.ndarray, "K"]]:
    """Rows and columns of entries among which are each row's k largest finite ones.

    Cut a row into pieces: k entries reach the k-th largest of the pieces' maxima, so
    nothing below that is needed. This is quicker than sorting the row.
    """
    size = log_probs.shape[1]
    pieces = min(size, 32 * k)
    cuts = np.arange(pieces) * size // pieces
    maxima = np.maximum.reduceat(log_probs, cuts, axis=1)
    floor = np.sort(maxima, axis=1)[:, -min(k, pieces), None]
    floor = floor.clip(min=np.finfo(log_probs.dtype).min)
    return np.divmod(np.flatnonzero(log_probs >= floor), size)


def beam_search(
    model: Predictor,
    state: State,
    limits: Sequence[int],
    width: int = 5,
    alpha: float = 1.0,
    horizon: float = np.inf,
) -> list[list[Hypothesis]]:
    """Continue each history of ``state`` by at most its limit of tokens.

    Gives each search's finished hypotheses, the highest ``score(alpha)`` first.
    With a ``horizon``, one is dropped unless that many more tokens could save it.
    """
    _check(limits, width, alpha)
    finished: list[list[Hypothesis]] = [[] for _ in limits]
    best, limit = np.full(len(limits), -np.inf), np.array(limits)
    beam = Beam.empty(len(limits))
    while True:
        beam, parents = extend(beam, model.predict(state), width)
        ended = (beam.ids[:, -1] == END) | (beam.ids.shape[1] == limit[beam.search])
        for search, hypothesis in _hypotheses(beam[ended]):
            finished[search].append(hypothesis)
            best[search] = max(best[search], hypothesis.score(alpha))
        # log P can only fall, and the length can only reach the limit.
        longest = np.minimum(limit[beam.search], beam.ids.shape[1] + horizon)
        could_win = beam.log_prob / longest**alpha > best[beam.search]
        going = ~ended & could_win
        if not going.any():
            return [sorted(each, key=lambda h: -h.score(alpha)) for each in finished]
        beam = beam[going]
        state = model.advance(state[parents[going]], beam.ids[:, -1])


def greedy(model: Predictor, state: State, limits: Sequence[int]) -> list[Hypothesis]:
    """Take the likeliest token at each step: a beam of one."""
    return [found[0] for found in beam_search(model, state, limits, width=1)]


def exhaustive(
    model: Predictor, state: State, limit: int, ids: tuple[int, ...] = ()
) -> Iterator[Hypothesis]:
    """Every possible continuation of one history. There are about V^limit of them."""
    log_probs = model.predict(state)[0].tolist()
    for token in np.flatnonzero(np.isfinite(log_probs)).tolist():
        if token == END or limit == 1:
            yield Hypothesis((*ids, token), log_probs[token])
            continue
        after = model.advance(state, np.array([token]))
        for rest in exhaustive(model, after, limit - 1, (*ids, token)):
            yield Hypothesis(rest.ids, log_probs[token] + rest.log_prob)


def complete(
    model: LanguageModel,
    prompt: str = "",
    width: int = 5,
    alpha: float = 1.0,
    max_tokens: int = 100,
) -> str:
    """The best sentence that beam search finds to follow the prompt."""
    vocabulary, state = model.vocabulary, state_after(model, prompt)
    [[best, *_]] = beam_search(model, state, [max_tokens], width, alpha)
    tokens = vocabulary.tokenize(prompt) + vocabulary.decode(best.words)
    return join(tokens, vocabulary.tokenizer)


def _hypotheses(beam: Beam) -> Iterator[tuple[int, Hypothesis]]:
    for search, ids, log_prob in zip(beam.search, beam.ids, beam.log_prob, strict=True):
        yield search, Hypothesis(tuple(ids.tolist()), float(log_prob))


def check_width(width: int) -> None:
    """Refuse a beam that is empty or absurdly wide."""
    if not 1 <= width <= MAX_WIDTH:
        raise InputError(f"the beam must be from 1 to {MAX_WIDTH:,} wide, not {width}")


def _check(limits: Sequence[int], width: int, alpha: float) -> None:
    check_width(width)
    if not 0 <= alpha <= 2:
        raise InputError(f"alpha must be from 0 to 2, not {alpha}")
    if min(limits, default=0) < 1:
        raise InputError("each search needs a limit of at least 1 token")
