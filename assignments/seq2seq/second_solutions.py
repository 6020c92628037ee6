"""Other right answers to `seq2seq`: a sentence, a row or a hypothesis at a time."""

import math

import numpy as np
import torch


def teacher_batch(targets):
    shape = len(targets), 1 + max(map(len, targets))
    inputs = torch.zeros(shape, dtype=torch.int32)
    outputs = inputs - 1
    for n, ids in enumerate(targets):
        outputs[n, : len(ids) + 1] = torch.tensor([*ids, 0])
    inputs[:, 1:] = outputs[:, :-1].relu()
    return [inputs, outputs]


def encode(forwards, backwards, x, lengths, H):
    states = torch.zeros(*x.shape[:2], 2, H, dtype=x.dtype)
    for n, length in enumerate(lengths):
        for side, cell in enumerate([forwards, backwards]):
            h = torch.zeros(1, H, dtype=x.dtype)
            for m in range(length)[:: 1 - 2 * side]:
                h = cell(x[n : n + 1, m], h)
                states[n, m, side] = h[0]
    ends = states[torch.arange(len(x)), lengths - 1, 0], states[:, 0, 1]
    return states.flatten(2), torch.hstack(ends)


def target_log_probs(step, state, x, outputs, B, c):
    total = 0
    for x_m, words in zip(x.unbind(1), outputs.T, strict=True):
        state = step(x_m, state)
        logits = torch.addmm(c, state, B.T)
        picked = logits[torch.arange(len(x)), words] - logits.logsumexp(1)
        total = total + picked.masked_fill(words < 0, 0)
    return total


def truncated_probs(logits, temperature, k, p):
    result = torch.zeros(logits.shape)
    for n, row in enumerate(logits.tolist()):
        best = sorted(range(len(row)), key=lambda w: -row[w])[:k]
        weights = [math.exp((row[w] - max(row)) / temperature) for w in best]
        for w, weight in zip(best, weights, strict=True):
            result[n, w] = weight / sum(weights)
            if result[n].sum() >= p:
                break
    return result / result.sum(1, keepdim=True)


def beam_search(step, state, width, limit, alpha):
    beam, best = [(0.0, (0,), state)], (-math.inf,)
    while beam:
        extensions = []
        for total, ids, before in beam:
            [row], after = step(torch.tensor(ids[-1:]), before)
            extensions += [(total + row[w], (*ids, w), after) for w in range(len(row))]
        beam = []
        for total, ids, after in sorted(extensions, key=lambda e: -e[0])[:width]:
            if ids[-1] == 0 or len(ids) > limit:
                best = max(best, (total / (len(ids) - 1) ** alpha, ids[1:], total))
            elif total / limit**alpha > best[0]:
                beam.append((total, ids, after))
    return torch.tensor(best[1]), best[2]


def min_p_probs(logits, temperature, share):
    gaps = (logits - logits.max(1, keepdim=True).values) / temperature
    return gaps.masked_fill(gaps < torch.tensor(share).log(), -math.inf).softmax(1)


def runs(items, n):
    return list(zip(*(items[i:] for i in range(n)), strict=False))


def block_repeats(log_probs, histories, n):
    tokens = range(log_probs.shape[1])
    repeats = [[tuple([*h, w][-n:]) in runs(h, n) for w in tokens] for h in histories]
    return log_probs.masked_fill(torch.tensor(repeats), float("-inf"))


def bleu(hypotheses, references, order):
    matched, proposed, r = np.zeros(order), np.zeros(order), 0
    for words, options in zip(hypotheses, references, strict=True):
        r += min(map(len, options), key=lambda size: abs(size - len(words) + 0.1))
        for n in range(order):
            ours, theirs = runs(words, n + 1), [runs(o, n + 1) for o in options]
            proposed[n] += len(ours)
            for i, run in enumerate(ours):
                matched[n] += any(t.count(run) > ours[:i].count(run) for t in theirs)
    if not matched.all():
        return 0
    penalty = np.exp(min(0, 1 - r / proposed[0]))
    return 100 * penalty * (matched / proposed).prod() ** (1 / order)


def chrf(hypotheses, references, order, beta):
    totals = np.zeros((order, 3))
    for pair in zip(hypotheses, references, strict=True):
        letters = [[c for c in text if not c.isspace()] for text in pair]
        for n in range(min(order, len(letters[1]))):
            ours, theirs = (runs(text, n + 1) for text in letters)
            matched = sum(min(ours.count(g), theirs.count(g)) for g in set(ours))
            totals[n] += matched, len(ours), len(theirs)
    totals = totals[totals[:, 1] > 0]
    if not totals[:, 0].any():
        return 0
    P, R = (totals[:, :1] / totals[:, 1:]).mean(0)
    return 100 * (1 + beta**2) / (1 / P + beta**2 / R)
