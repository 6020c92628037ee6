"""`seqcourse`, adapted to the signatures that students are given."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from seqcourse import ngram
from seqcourse.ngram import smoothers
from seqcourse.ngram.good_turing import simple_good_turing
from seqcourse.ngram.jelinek_mercer import jelinek_mercer as interpolate
from seqcourse.text import Text, Vocabulary, encode
from seqcourse.variants import smoothers as variants

from .solutions import END, START, Context, Counts


def count_ngrams(sentences: list[list[str]], order: int) -> Counts:
    text = encode([" ".join(sentence) for sentence in sentences], "whitespace")
    return _as_table(ngram.count_ngrams(text, order))


def continuation_counts(counts: Counts, order: int) -> Counts:
    raw = _from_table(counts, Vocabulary.of(counts[()]), order)
    levels = [replace(level, count=level.continuation_count) for level in raw.levels]
    return _as_table(replace(raw, levels=levels))


def good_turing(n: dict[int, int], unseen: int) -> dict[int, float]:
    n_r = np.bincount(list(n), list(n.values())).astype(int)
    probability = simple_good_turing(n_r, unseen) / (n_r @ np.arange(len(n_r)))
    return {r: probability[r] for r in [0, *sorted(n)]}


def _for_students(smoother: Callable[..., ngram.Estimate], *names: str) -> Callable:
    """Turn a smoother into P(token, context, counts, vocabulary, *settings)."""
    latest: dict[str, dict[str, float]] = {}  # The probe asks for each token in turn.

    def distribution(
        context: Context, counts: Counts, tokens: list[str], *settings: object
    ) -> dict[str, float]:
        vocabulary = Vocabulary.of(tokens)
        model = ngram.smooth(
            _from_table(counts, vocabulary, order=len(context) + 1),
            partial(smoother, **dict(zip(names, settings, strict=True))),
        )
        state = model.start(1)
        for token in context:
            if token != START:
                state = model.advance(state, np.array([vocabulary.id(token)]))
        probabilities = np.exp(model.predict(state)[0], dtype=np.float64).tolist()
        return dict(zip(vocabulary.tokens, probabilities, strict=True))

    def probability(token: str, *query: Any) -> float:
        key = repr(query)
        if key not in latest:
            latest.clear()
            latest[key] = distribution(*query)
        return latest[key][token]

    return probability


def _by_order(level: ngram.Level, lower: np.ndarray, weights: list) -> ngram.Estimate:
    return interpolate(level, lower, weights[level.order - 1])


additive = _for_students(smoothers.additive, "alpha")
jelinek_mercer = _for_students(_by_order, "weights")
witten_bell = _for_students(smoothers.witten_bell)
pitman_yor = _for_students(variants.pitman_yor, "discount", "strength")
one_count = _for_students(variants.one_count, "offset", "scale")
backoff_discounting = _for_students(variants.backoff_discounting, "discount")


def _as_table(counts: ngram.Counts) -> Counts:
    table: Counts = {}
    for level in counts.levels:
        for (*context, token), count in counts.counter(level.order).items():
            table.setdefault(tuple(context), {})[token] = count
    return table


def _from_table(table: Counts, vocabulary: Vocabulary, order: int) -> ngram.Counts:
    ids = [vocabulary.id(token) for token in _text_with_counts(table, order)]
    return ngram.count_ngrams(Text(vocabulary, np.array(ids, np.int32)), order)


def _text_with_counts(table: Counts, order: int) -> list[str]:
    """Some text with these counts, since `seqcourse` starts from a text.

    Contexts are nodes and each occurrence of an n-gram is an edge, so a text is a walk
    that takes every edge once. Hierholzer's algorithm finds one.
    """
    unused = {context: list(Counter(row).elements()) for context, row in table.items()}
    opening: Context = (START,)[: order - 1]
    stack, backwards = [(opening, START)], []
    while stack:
        context, _ = stack[-1]
        if unused[context]:
            token = unused[context].pop()
            longer = (*context, token)[len(context) == order - 1 :]
            stack.append((opening if token == END else longer, token))
        else:
            backwards.append(stack.pop()[1])
    return backwards[-2::-1]
