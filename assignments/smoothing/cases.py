"""Drawing cases. Each function gives one case of a size from 1 up."""

from numpy.random import Generator

from assignments.drawing import between, sentence_of, some_words
from autograder.plain import Case

from .probes import with_string_keys
from .solutions import (
    END,
    START,
    UNKNOWN,
    Context,
    Counts,
    count_ngrams,
)

# count_ngrams


def unigrams_to_count(rng: Generator, size: int) -> Case:
    words = some_words(rng, 2)
    return {"sentences": [sentence_of(rng, words, size + 1)] * size, "order": 1}


def one_long_sentence(rng: Generator, size: int) -> Case:
    words = some_words(rng, 2)
    return {"sentences": [sentence_of(rng, words, 2 * size + 1)], "order": size + 1}


def short_sentences(rng: Generator, size: int) -> Case:
    """The order is more than the sentence can fill."""
    return {"sentences": [some_words(rng, 2 - size % 3)], "order": size + 2}


def several_sentences(rng: Generator, size: int) -> Case:
    words = some_words(rng, 3)
    sentences = [sentence_of(rng, words, n) for n in range(1, size + 2)]
    if size == 3:
        sentences.append([words[0].title(), UNKNOWN])
    return {"sentences": sentences, "order": 2 + size // 2}


# The smoothers


def _training_text(rng: Generator, size: int) -> list[list[str]]:
    """Its first `size` words are a context that one token follows twice, one once.

    The context's shorter ending also occurs apart from it. From size 2, <unk> occurs.
    """
    rare, stray, *words = some_words(rng, 5)
    opening = words[:size]
    twice = [*opening, words[-1]]
    once = [*opening, rare if size == 1 else UNKNOWN]
    return [twice, twice, once, [stray, *opening[1:], *some_words(rng, 1, words)]]


def _query(
    context: Context,
    sentences: list[list[str]],
    order: int,
    never_seen: tuple[str, ...] = ("yet",),
) -> Case:
    counts = count_ngrams(sentences, order)
    return {
        "context": context,
        "counts": with_string_keys(counts),
        "vocabulary": list(dict.fromkeys([END, UNKNOWN, *counts[()], *never_seen])),
    }


def no_context(rng: Generator, size: int) -> Case:
    return _query((), _training_text(rng, size), order=1)


def seen_context(rng: Generator, size: int) -> Case:
    text = _training_text(rng, size)
    return _query(tuple(text[0][:size]), text, order=size + 1)


def unseen_context(rng: Generator, size: int) -> Case:
    """Only the tokens after <unk> make a context that was seen."""
    text = _training_text(rng, 1)
    word = text[0][0]
    context = [(UNKNOWN,), (UNKNOWN, word), (word, UNKNOWN, word)][size - 1]
    return _query(context, text, order=size + 1)


def sentence_opening(rng: Generator, size: int) -> Case:
    """The context is shorter than the order allows. At size 3 it has no singleton."""
    text = _training_text(rng, 1)
    return _query((START, *text[0][: size - 1]), text, order=size + 2)


def nothing_unseen(rng: Generator, size: int) -> Case:
    """Every token has been seen: somewhere, or at size 2 after one context."""
    first, second = some_words(rng, 2)
    endings = [[], [first], [second], [UNKNOWN]] + [[second]] * int(rng.integers(1, 4))
    context = [(), (first,), (second,)][size - 1]
    text = [[first, *ending] for ending in endings]
    return _query(context, text, order=len(context) + 1, never_seen=())


def alpha(rng: Generator, order: int) -> Case:
    return {"alpha": between(rng, 0.05, 0.8)}


def weights(rng: Generator, order: int) -> Case:
    """All different, and never near one half, where λ and 1 − λ look alike."""
    choices = rng.permutation([0.1, 0.2, 0.3, 0.6, 0.7, 0.8]).tolist()
    return {"weights": [between(rng, low, low + 0.09) for low in choices[:order]]}


def one_weight_zero(rng: Generator, order: int) -> Case:
    case = weights(rng, order)
    case["weights"][-2] = 0.0
    return case


def no_settings(rng: Generator, order: int) -> Case:
    return {}


def discount(rng: Generator, order: int) -> Case:
    return {"discount": between(rng, 0.1, 0.9)}


def discount_and_strength(rng: Generator, order: int) -> Case:
    return discount(rng, order) | {"strength": between(rng, 1.1, 4)}


def one_setting_zero(rng: Generator, order: int) -> Case:
    zero = "strength" if order % 2 else "discount"
    return discount_and_strength(rng, order) | {zero: 0.0}


def offset_and_scale(rng: Generator, order: int) -> Case:
    return {"offset": between(rng, 0.2, 0.9), "scale": between(rng, 1.2, 3)}


# continuation_counts


def _table(sentences: list[list[str]], order: int) -> Case:
    counts: Counts = count_ngrams(sentences, order)
    return {"counts": with_string_keys(counts), "order": order}


def bigram_table(rng: Generator, size: int) -> Case:
    return _table(_training_text(rng, size), order=2)


def longer_table(rng: Generator, size: int) -> Case:
    return _table(_training_text(rng, size), order=3 + size // 3)


def extreme_table(rng: Generator, size: int) -> Case:
    """Order 1, or an order that no sentence fills."""
    words = some_words(rng, 2)
    sentences = [words[:1], words[:1], words[::-1], words[::-1]]
    return _table(sentences, order=[1, 5][size - 1])


# good_turing


def _counts_of_counts(rng: Generator, typical: dict[int, int]) -> Case:
    """Each N_r near its typical value, with the r in no particular order."""
    order = rng.permutation(list(typical)).tolist()
    n = {str(r): round(typical[r] * rng.uniform(1, 1.3)) for r in order}
    return {"n": n, "unseen": int(rng.integers(2, 50))}


def small_sample(rng: Generator, size: int) -> Case:
    return _counts_of_counts(rng, {r: 12 // r**2 + 1 for r in range(1, size + 2)})


def flat_sample(rng: Generator, size: int) -> Case:
    """The line's slope is above -1."""
    return _counts_of_counts(rng, dict.fromkeys(range(1, size + 2), 5))


def close_call(rng: Generator, size: int) -> Case:
    """At r = 1, Turing's estimate is just under or just over 1.96 deviations too high.

    With N_r = 4k, 2k and k it is 0.1725 √k deviations above the line: 1.96 at k = 129.
    """
    k = int(rng.integers(100, 126) if size == 1 else rng.integers(130, 134))
    return {"n": {"1": 4 * k, "2": 2 * k, "3": k}, "unseen": int(rng.integers(2, 50))}


def sample_with_gaps(rng: Generator, size: int) -> Case:
    rs = [1, *(rng.integers(2, 5, size).cumsum() + 1).tolist()]
    return _counts_of_counts(rng, {r: 20 // r + 1 for r in rs})


def large_sample(rng: Generator, size: int) -> Case:
    """Turing's estimate stands clear of the line at first, and again after a gap."""
    typical = {1: 6000, 2: 250, 4: 200, 5: 300} | {9 * k: 1 for k in range(1, size + 1)}
    return _counts_of_counts(rng, typical)
