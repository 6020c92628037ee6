"""Correct solutions in another style: whole distributions, loops for recursion."""

import statistics
from collections import Counter, defaultdict

import numpy as np


def count_ngrams(sentences, order):
    counts = defaultdict(Counter)
    for n in range(1, order + 1):
        for sentence in sentences:
            tokens = ["<s>", *sentence, "</s>"]
            for *context, token in zip(*(tokens[i:] for i in range(n)), strict=False):
                if token != "<s>":
                    counts[tuple(context)][token] += 1
    return counts


def additive(token, context, counts, vocabulary, alpha):
    raised = {w: alpha + counts.get(context, {}).get(w, 0) for w in vocabulary}
    return raised[token] / sum(raised.values())


def _longest_first(token, context, counts, vocabulary, split):
    """`split` gives a context's own share for the token, and what it passes down."""
    p, remaining = 0.0, 1.0
    for start in range(len(context) + 1):
        if row := counts.get(context[start:]):
            own, passed = split(row.get(token, 0), list(row.values()), start)
            p, remaining = p + remaining * own, remaining * passed
    return p + remaining / len(vocabulary)


def jelinek_mercer(token, context, counts, vocabulary, weights):
    def split(c, row, start):
        weight = weights[len(context) - start]
        return weight * c / sum(row), 1 - weight

    return _longest_first(token, context, counts, vocabulary, split)


def witten_bell(token, context, counts, vocabulary):
    def split(c, row, _):
        weight = sum(row) / (sum(row) + len(row))
        return weight * c / sum(row), 1 - weight

    return _longest_first(token, context, counts, vocabulary, split)


def pitman_yor(token, context, counts, vocabulary, discount, strength):
    def split(c, row, _):
        total = strength + sum(row)
        return (c and c - discount) / total, 1 - sum(r - discount for r in row) / total

    return _longest_first(token, context, counts, vocabulary, split)


def one_count(token, context, counts, vocabulary, offset, scale):
    def split(c, row, _):
        total = sum(row) + scale * offset + scale * sum(r == 1 for r in row)
        return c / total, 1 - sum(row) / total

    return _longest_first(token, context, counts, vocabulary, split)


def good_turing(n, unseen):
    r = np.array(sorted(n))
    n_r, n_next = np.array([[n[k], n.get(k + 1, 0)] for k in r]).T
    width = np.gradient(np.append(0, r))[1:]
    b = statistics.linear_regression(np.log10(r), np.log10(n_r / width)).slope
    turing, line = (r + 1) * n_next / n_r, r * (1 + 1 / r) ** (b + 1)
    variance = (r + 1) ** 2 * n_next / n_r**2 * (1 + n_next / n_r)
    switch = np.argmax((n_next == 0) | ((turing - line) ** 2 <= 1.96**2 * variance))
    r_star = np.append(turing[:switch], line[switch:])
    missing = n_r[0] / (r @ n_r)
    seen = r_star / (r_star @ n_r) * (1 - missing)
    return dict(zip(r, seen, strict=True)) | {0: missing / unseen}


def continuation_counts(counts, order):
    def count(context, token):
        before = [h for h in counts if h and h[1:] == context and token in counts[h]]
        return len(before) or counts[context][token]

    return {h: Counter({w: count(h, w) for w in row}) for h, row in counts.items()}


def backoff_discounting(token, context, counts, vocabulary, discount):
    p = dict.fromkeys(vocabulary, 1 / len(vocabulary))
    for start in reversed(range(len(context) + 1)):
        row = counts.get(context[start:], {})
        unseen = [w for w in vocabulary if w not in row]
        taken = discount if unseen else 0
        seen = {w: (c - taken) / sum(row.values()) for w, c in row.items()}
        freed, mass = 1 - sum(seen.values()), sum(p[w] for w in unseen)
        p = seen | {w: freed * p[w] / mass for w in unseen}
    return p[token]
