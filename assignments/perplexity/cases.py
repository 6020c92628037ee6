"""Drawing cases. Each function gives one case of a size from 1 up."""

import math
from collections.abc import Sequence

from numpy.random import Generator

from assignments.drawing import WORDS, between, sentence_of, some_words
from autograder.plain import Case

from .solutions import END, START, UNKNOWN, Sentence
from .tables import (
    Table,
    Weights,
    distinct,
    distribution,
    table_for,
    tied,
)

ALIKE = ("the", "then", "they", "there", "these", "that", "than", "to", "top", "told")
ACCENTED = ("café", "año", "größe", "我们", "naïve", "été")


# replace_unknown


def unseen_words(rng: Generator, size: int) -> Case:
    new, *seen = some_words(rng, size + 2)
    sentence = some_words(rng, size + 3, [new, new, *seen])
    return {"sentences": [sentence], "training": [seen], "min_count": 1}


def rare_words(rng: Generator, size: int) -> Case:
    """Words seen just under, exactly and just over `min_count` times."""
    under, exact, over = words = some_words(rng, 3)
    tokens = [under] * size + [exact] * (size + 1) + [over] * (size + 2)
    tokens = some_words(rng, len(tokens), tokens)
    training = [tokens[:size], tokens[size:]]
    return {"sentences": [words], "training": training, "min_count": size + 1}


def several_sentences(rng: Generator, size: int) -> Case:
    new, *seen = some_words(rng, 3)
    sentences = [sentence_of(rng, [new, *seen], n) for n in range(size + 1)]
    sentences.append([new, seen[0].title(), seen[0], new, "!"])
    return {"sentences": sentences, "training": [seen, seen], "min_count": 2}


# log_likelihoods


def _scoring(rng: Generator, lengths: Sequence[int]) -> Case:
    words = some_words(rng, 2)
    sentences = [sentence_of(rng, words, length) for length in lengths]
    if lengths[0] > 2:
        sentences[0][1] = UNKNOWN
    return {"table": table_for(rng, words, sentences), "sentences": sentences}


def one_sentence(rng: Generator, size: int) -> Case:
    return _scoring(rng, [size])


def sentences_to_score(rng: Generator, size: int) -> Case:
    return _scoring(rng, range(size, -1, -1))


def impossible_token(rng: Generator, size: int) -> Case:
    """The first word cannot come first, or at size 3 the end marker cannot."""
    case = _scoring(rng, [size, 0] if size < 3 else [0, 1])
    first, after_start = [*case["sentences"][0], END][0], case["table"][START]
    after_start[UNKNOWN] = round(after_start[UNKNOWN] + after_start[first], 3)
    after_start[first] = 0.0
    return case


def unlikely_sentence(rng: Generator, size: int) -> Case:
    """From 20 words on, its probability is far below the smallest float."""
    [word], p = some_words(rng, 1), float(f"{rng.integers(1, 10)}e-20")
    table = {"": {END: 0.25, UNKNOWN: 0.75, word: p}}
    return {"table": table, "sentences": [[word] * size]}


# perplexity and bits_per_character


def _scored(rng: Generator, lengths: Sequence[int]) -> Case:
    return {
        "scores": [-between(rng, 2 * (n + 1), 9 * (n + 1)) for n in lengths],
        "sentences": [sentence_of(rng, WORDS, n) for n in lengths],
    }


def one_scored(rng: Generator, size: int) -> Case:
    return _scored(rng, [size])


def unequal_lengths(rng: Generator, size: int) -> Case:
    return _scored(rng, [1, 4 + size, 0][: size + 1])


def repeated_sentence(rng: Generator, size: int) -> Case:
    """A sentence that holds <unk> and occurs twice, and another."""
    case = _scored(rng, [size, size + 2])
    case["sentences"][0][0] = UNKNOWN
    return {name: [*values, values[0]] for name, values in case.items()}


def extremes(rng: Generator, size: int) -> Case:
    """A perfect model, an impossible sentence, and a uniform model on a long text."""
    lengths = [1, 2] if size < 3 else [30, 40]
    bits = math.log2(rng.integers(70_000, 100_000))
    uniform = [-(n + 1) * bits for n in lengths]
    scores = {1: [0.0, 0.0], 2: [-between(rng, 2, 9), -math.inf], 3: uniform}[size]
    return _scored(rng, lengths) | {"scores": scores}


def _lines(rng: Generator, words: Sequence[str], lengths: Sequence[int]) -> Case:
    lines = [" ".join(sentence_of(rng, words, n)) for n in lengths]
    return {"scores": [-between(rng, 5, 40) for _ in lines], "lines": lines}


def one_line(rng: Generator, size: int) -> Case:
    return _lines(rng, WORDS, [size])


def several_lines(rng: Generator, size: int) -> Case:
    return _lines(rng, WORDS, [1, 3 + size, 0][: size + 1])


def awkward_line(rng: Generator, size: int) -> Case:
    """Letters beyond ASCII, or at size 3 spare spaces."""
    if size < 3:
        return _lines(rng, ACCENTED, [size])
    return _lines(rng, [f" {word} " for word in WORDS], [2])


# guess_ranks


def guesses(rng: Generator, size: int, weights: Weights = distinct) -> Case:
    words = some_words(rng, size + 1)
    sentence = some_words(rng, size, words)
    return {"table": table_for(rng, words, [sentence], weights), "sentence": sentence}


def tied_guesses(rng: Generator, size: int) -> Case:
    """Some words tie, and the model lists them against alphabetical order."""
    words = sorted(some_words(rng, size + 2), reverse=True)
    sentence = [words[0], words[-1], *sentence_of(rng, words, size - 1)]
    table = table_for(rng, words, [sentence], tied)
    table[START] = distribution(list(table[START]), [2, 1] + [3] * len(words))
    return {"table": table, "sentence": sentence}


def hopeless_guess(rng: Generator, size: int) -> Case:
    """The answer is the last of several impossible tokens, or only just possible."""
    likely, first, second = some_words(rng, 3)
    p = {END: 0.25, UNKNOWN: 0.0, likely: 0.75, first: 0.0, second: (size - 1) * 1e-20}
    return {"table": {"": p}, "sentence": [second]}


def markers_to_guess(rng: Generator, size: int) -> Case:
    words = some_words(rng, 2)
    sentence = [UNKNOWN, *words][: size - 1]
    return {"table": table_for(rng, words, [sentence]), "sentence": sentence}


# sample_sentence


def _points_for(rng: Generator, table: Table, tokens: list[str]) -> list[float]:
    """Numbers that pick these tokens, and lie clear of any boundary between two."""
    points = []
    for n, token in enumerate(tokens):
        p = table[" ".join([START, *tokens[:n]])]
        before = sum(list(p.values())[: list(p).index(token)])
        points.append(round(before + p[token] * rng.uniform(0.1, 0.9), 5))
    return points


def _sampling(rng: Generator, sentence: Sentence, ending: list[str]) -> Case:
    table = table_for(rng, [w for w in sentence if w != UNKNOWN][::-1], [sentence])
    return {"table": table, "points": _points_for(rng, table, sentence + ending)}


def sentence_ends(rng: Generator, size: int) -> Case:
    """Numbers are left over once the end marker is drawn: at once, for size 4."""
    case = _sampling(rng, some_words(rng, size % 4), [END])
    case["points"] += [0.99995] * (size - 1)
    default = case["table"][""]  # what a wrong history gets, so it must never end
    default.update(dict.fromkeys(default, 0.0) | {UNKNOWN: 1.0})
    return case


def points_run_out(rng: Generator, size: int) -> Case:
    return _sampling(rng, [*some_words(rng, size), UNKNOWN], [])


def zero_point(rng: Generator, size: int) -> Case:
    """The first number is 0, and the first two tokens have probability 0."""
    sentence = some_words(rng, size)
    table = table_for(rng, sentence, [sentence])
    table[START] = {END: 0.0, UNKNOWN: 0.0} | distribution(
        sentence, distinct(rng, size)
    )
    points = _points_for(rng, table, [*sentence, END])
    return {"table": table, "points": [0.0, *points[1:]]}


def point_on_a_boundary(rng: Generator, size: int) -> Case:
    """The first number equals a running total. Halves are exact in floating point."""
    first, second = some_words(rng, 2)
    table = {"": {END: 0.0, UNKNOWN: 0.0, first: 0.5, second: 0.5}}
    return {"table": table, "points": [0.5]}


# entropy_bounds


def _ranks(rng: Generator, used: Sequence[int]) -> Case:
    counts = sorted(distinct(rng, len(used)), reverse=True)
    ranks = [rank for rank, n in zip(used, counts, strict=True) for _ in range(n)]
    return {"ranks": rng.permutation(ranks).tolist()}


def every_rank(rng: Generator, size: int) -> Case:
    return _ranks(rng, range(1, size + 2))


def ranks_with_gaps(rng: Generator, size: int) -> Case:
    return _ranks(rng, [1, *(rng.integers(2, 5, size).cumsum() + 1).tolist()])


def unusual_ranks(rng: Generator, size: int) -> Case:
    """Right at once; never before the third guess; more often later; very late."""
    return _ranks(
        rng, [[1], [3, 4], [3, 1, 2], [1, int(rng.integers(150, 300))]][size - 1]
    )


# adjusted_perplexity


def _with_unknown(rng: Generator, repeats: Sequence[int], sentences: int = 1) -> Case:
    """Two known words, and unknown ones that are repeated as often as asked."""
    words = some_words(rng, 2 + len(repeats))
    known, unknown = words[:2], words[2:]
    if len(unknown) > 3:  # two that differ only in case
        unknown[-1] = unknown[0].title()
    text = known + [w for w, n in zip(unknown, repeats, strict=True) for _ in range(n)]
    text = some_words(rng, len(text), text)
    tokens = [w for start in range(sentences) for w in [*text[start::sentences], END]]
    return {
        "tokens": tokens,
        "probabilities": [between(rng, 0.02, 0.6) for _ in tokens],
        "vocabulary": [END, UNKNOWN, *known],
    }


def few_unknown(rng: Generator, size: int) -> Case:
    return _with_unknown(rng, [[], [1], [3]][size - 1])


def different_unknown(rng: Generator, size: int) -> Case:
    return _with_unknown(rng, [1] * (size + 1))


def repeated_unknown(rng: Generator, size: int) -> Case:
    return _with_unknown(rng, [2, *range(1, size + 1)], sentences=size)


def long_text(rng: Generator, size: int) -> Case:
    case = _with_unknown(rng, [9, 8 + size])
    tiny = [float(f"{digit}e-20") for digit in rng.integers(1, 10, len(case["tokens"]))]
    return case | {"probabilities": tiny}


# keystrokes


def _typing(table: Table, sentence: Sentence, suggestions: int) -> Case:
    return {"table": table, "sentence": sentence, "suggestions": suggestions}


def one_word(rng: Generator, size: int) -> Case:
    """A word that is just on offer before any typing, or one place too unlikely."""
    words, suggestions = some_words(rng, 4), 1 + size // 2
    table = {"": distribution([END, UNKNOWN, *words], [9, 8, 4, 3, 2, 1])}
    return _typing(table, [words[suggestions - size % 2]], suggestions)


def shared_prefixes(rng: Generator, size: int) -> Case:
    words = some_words(rng, 4 + size, ALIKE)
    sentence = some_words(rng, 1 + size, words)
    return _typing(table_for(rng, words, [sentence]), sentence, 1 + size // 3)


def unknown_to_type(rng: Generator, size: int) -> Case:
    """The last word is the favourite only after the whole history, with each <unk>."""
    new, *words = some_words(rng, 3 + size, ALIKE)
    tokens, rising = [END, UNKNOWN, *words], list(range(1, len(words) + 3))
    table = {
        " ".join([START, *[UNKNOWN] * size]): distribution(tokens, rising),
        "": distribution(tokens, rising[::-1]),
    }
    return _typing(table, [*[new] * size, words[-1]], 1)


def awkward_offers(rng: Generator, size: int) -> Case:
    """A likelier rival that is easily mishandled, or at size 5 an impossible word."""
    word, other = some_words(rng, 2, ("day", "new", "far", "all", "one"))
    rival = [f"x{word}", word[0], word.title(), "?", other][size - 1]
    weights = [1, 1, 5, 3] if size < 5 else [1, 1, 5, 0]
    return _typing({"": distribution([END, UNKNOWN, rival, word], weights)}, [word], 1)


def tied_offers(rng: Generator, size: int) -> Case:
    words = sorted(some_words(rng, 2 + size), reverse=True)
    table = {"": distribution([END, UNKNOWN, *words], [1, 1] + [2] * len(words))}
    return _typing(table, [words[0], words[-1]], size)
