"""Correct solutions in another style: NumPy, natural logarithms, closed forms."""

import numpy as np


def replace_unknown(sentences, training, min_count):
    types, counts = np.unique(np.concatenate(training), return_counts=True)
    known = types[counts >= min_count]
    words = [np.array(sentence, dtype=str) for sentence in sentences]
    return [np.where(np.isin(w, known), w, "<unk>").tolist() for w in words]


def log_likelihoods(model, sentences):
    def score(sentence):
        tokens = ["<s>", *sentence, "</s>"]
        p = [model(tokens[:m])[tokens[m]] for m in reversed(range(1, len(tokens)))]
        with np.errstate(divide="ignore"):
            return np.log(p).sum() / np.log(2)

    return np.array([score(sentence) for sentence in sentences])


def perplexity(scores, sentences):
    tokens = len(sentences) + sum(map(len, sentences))
    return np.prod(np.exp2(-np.array(scores) / tokens))


def bits_per_character(scores, lines):
    return abs(np.sum(scores)) / len("\n".join([*lines, ""]))


def guess_ranks(model, sentence):
    def rank(m, token):
        p = model(("<s>", *sentence[:m]))
        order = np.argsort(-np.array(list(p.values())), kind="stable")
        return order.argsort()[list(p).index(token)] + 1

    return tuple(rank(m, token) for m, token in enumerate([*sentence, "</s>"]))


def sample_sentence(model, points, history=("<s>",)):
    if not points:
        return []
    tokens, p = zip(*model(history).items(), strict=True)
    token = tokens[np.cumsum(p).searchsorted(points[0], side="right")]
    if token == "</s>":
        return []
    return [token, *sample_sentence(model, points[1:], (*history, token))]


def entropy_bounds(ranks):
    """Summed by parts, the lower bound is the mean of i log i − (i−1) log (i−1)."""
    i = np.array(ranks)
    lower = np.mean(i * np.log2(i) - (i - 1) * np.log2(np.maximum(i - 1, 1)))
    return np.array([lower, -np.log2((i[:, None] == i).mean(axis=1)).mean()])


def adjusted_perplexity(tokens, probabilities, vocabulary):
    unknown = [token for token in tokens if token not in vocabulary]
    ordinary = np.exp(-np.log(probabilities).mean())
    return ordinary * len(set(unknown)) ** (len(unknown) / len(tokens))


def keystrokes(model, sentence, suggestions):
    known = list(model(("<s>",)))[2:]
    history = ["<s>", *(word if word in known else "<unk>" for word in sentence)]

    def cost(m, word):
        if word not in known:
            return len(word) + 1
        p = model(history[: m + 1])
        standing = {w: (-p[w], place) for place, w in enumerate(known)}
        rivals = [w for w in known if standing[w] < standing[word]]
        blocked = (
            sum(w[:n] == word[:n] for w in rivals) >= suggestions
            for n in range(len(word))
        )
        return 1 + sum(blocked)

    return [cost(m, word) for m, word in enumerate(sentence)]
