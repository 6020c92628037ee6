"""Second solutions to `noisy-channel`: matrices, and other ways to enumerate."""

from collections import Counter, defaultdict
from itertools import combinations, pairwise, permutations

import numpy as np

NULL = "<null>"


def matrix(source, target, table):
    rows = [table.get(e, {}) for e in (NULL, *target)]
    return np.array([[row.get(s, 0.0) for row in rows] for s in source])


def log_channel(source, target, table):
    with np.errstate(divide="ignore"):
        return np.log(matrix(source, target, table).mean(axis=1)).sum()


def best_alignment(source, target, table):
    return matrix(source, target, table).argmax(axis=1)


def expected_counts(pairs, table):
    counts = {e: Counter(dict.fromkeys(row, 0.0)) for e, row in table.items()}
    for source, target in reversed(pairs):
        tau = matrix(source, target, table)
        for (j, i), share in np.ndenumerate(tau / tau.sum(axis=1, keepdims=True)):
            counts[target[i - 1] if i else NULL][source[j]] += share
    return counts


def reestimate(counts):
    table = defaultdict(dict)
    for e, row in counts.items():
        values = np.array(list(row.values()))
        table[e].update(zip(row, values / values.sum(), strict=True))
    return table


def word_posterior(s, table, frequency):
    prior = np.array(list(frequency.values())) / sum(frequency.values())
    joint = prior * [table.get(e, {}).get(s, 0) for e in frequency]
    return dict(zip(frequency, joint / joint.sum(), strict=True)) if joint.any() else {}


def channel_score(source, target, table, bigrams, weight, reward):
    explained = (matrix(source, target, table).sum(axis=1) + 0.01).prod()
    steps = [bigrams[h][w] ** weight for h, w in pairwise(["<s>", *target, "</s>"])]
    return np.log([explained, *steps, np.exp(reward) ** len(target)]).sum()


def diagonal_posterior(source, target, table, tension, null):
    j, i = (np.linspace(0, 1, len(side) + 1)[1:] for side in (source, target))
    d = np.exp(-tension * np.abs(np.subtract.outer(j, i)))
    joint = np.c_[null * d.sum(axis=1), (1 - null) * d] * matrix(source, target, table)
    return joint / joint.sum(axis=1, keepdims=True).clip(min=1e-300)


def phrase_pairs(source, target, links, longest):
    """Project each source span, and then grow it over unlinked target words."""
    found, taken = [], {i for _, i in links}
    for start, stop in combinations(range(len(source) + 1), 2):
        image = [i for j, i in links if j in range(start, stop)]
        if not image or stop - start > longest:
            continue
        low, high = min(image), max(image)
        if any(low <= i <= high and not start <= j < stop for j, i in links):
            continue
        left = max((i for i in taken if i < low), default=-1)
        right = min((i for i in taken if i > high), default=len(target))
        found += [
            (" ".join(source[start:stop]), " ".join(target[first : last + 1]))
            for first in range(left + 1, low + 1)
            for last in range(high, min(right, first + longest))
        ]
    return frozenset(found)


def edit_search(draft, words, score):
    now, options = tuple(draft), set()
    for old, new in permutations(range(len(now)), 2):
        moved = list(now)
        moved.insert(new, moved.pop(old))
        options.add(tuple(moved))
    for k in range(len(now) + 1):
        for piece in [(), *((word,) for word in words)]:
            options |= {now[:k] + piece + now[k:], now[:k] + piece + now[k + 1 :]}
    loss, best = min((-score(list(e)), e) for e in options if e)
    return edit_search(best, words, score) if -loss > score(list(now)) else list(now)
