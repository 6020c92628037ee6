"""Drawing cases. Each function gives one case of a size from 1 up.

A case has a fixed shape, which shows its mistakes, and random words and numbers.
"""

from collections.abc import Callable, Iterable

from numpy.random import Generator

from assignments.drawing import between, sentence_of, some_words
from autograder.plain import Case

from .solutions import END, NULL, START, Sentence, Table

Draw = Callable[[Generator, int], Case]

SPANISH = ("el", "sol", "mar", "pan", "luz", "voy", "hoy", "muy", "dos", "día", "Ana")


def _row(rng: Generator, words: Iterable[str]) -> dict[str, float]:
    """Different probabilities that sum to less than one, as part of a real row does."""
    words = list(dict.fromkeys(words))
    most = 900 // len(words)
    thousandths = rng.choice(most - 30, len(words), replace=False) + 30
    return dict(zip(words, (thousandths / 1000).tolist(), strict=True))


def _table(rng: Generator, source: Sentence, target: Sentence) -> Table:
    return {e: _row(rng, source) for e in dict.fromkeys([NULL, *target])}


def _pair(rng: Generator, source: Sentence, target: Sentence) -> Case:
    return {"source": source, "target": target, "table": _table(rng, source, target)}


def _capitalised(sentence: Sentence) -> Sentence:
    return [sentence[0].capitalize(), *sentence[1:]]


# A pair and a table


def different_words(rng: Generator, size: int) -> Case:
    lengths = [(1, 2), (3, 2), (4, 4)][size - 1]
    source, target = some_words(rng, lengths[0], SPANISH), some_words(rng, lengths[1])
    return _pair(rng, source, _capitalised(target) if size == 3 else target)


def repeated_words(rng: Generator, size: int) -> Case:
    """In the source, in the target, and then in both."""
    (s, t), (e, f) = some_words(rng, 2, SPANISH), some_words(rng, 2)
    source = [[s, s], [s], [s, t, s, s]][size - 1]
    return _pair(rng, source, [[e], [e, f, e], [f, e, e]][size - 1])


def gaps_in_the_table(rng: Generator, size: int) -> Case:
    """An entry is missing, or a target word's row, or at size 3 NULL's entry."""
    case = _pair(rng, some_words(rng, 2, SPANISH), some_words(rng, 3))
    table, s, e = case["table"], case["source"][0], case["target"][0]
    if size == 2:
        del table[e]
    else:
        del table[e if size == 1 else NULL][s]
    return case


def no_origin(rng: Generator, size: int) -> Case:
    """Nothing in the target can produce the second source word, or only NULL can."""
    source, (other, *target) = some_words(rng, 3, SPANISH), some_words(rng, 3)
    case = _pair(rng, source, target)
    for e in target if size == 2 else [NULL, *target]:
        del case["table"][e][source[1]]
    case["table"][other] = _row(rng, source)
    return case


def long_source(rng: Generator, size: int) -> Case:
    """With a tiny table, its probability at size 2 is below the smallest float."""
    source = sentence_of(rng, some_words(rng, 2, SPANISH), [1, 20][size - 1])
    return _pair(rng, source, some_words(rng, 1))


def long_target(rng: Generator, size: int) -> Case:
    """Its bigrams recur. If they are tiny, their product at size 2 rounds to 0."""
    target = some_words(rng, 2) * [2, 10][size - 1]
    return _pair(rng, some_words(rng, 1, SPANISH), target)


def tiny(draw: Draw, name: str = "table") -> Draw:
    """One table's entries are as small as EM leaves them, which shows up any guard."""

    def shrunk(rng: Generator, size: int) -> Case:
        case = draw(rng, size)
        for row in case[name].values():
            row.update({word: float(f"{p}e-20") for word, p in row.items()})
        return case

    return shrunk


# best_alignment


def _aligned(rng: Generator, target: Sentence, best: list[list[int]]) -> Case:
    """Each source word has its own list of best origins, which tie."""
    source, origins = some_words(rng, len(best), SPANISH), [NULL, *target]
    case = _pair(rng, source, target)
    case["table"] = {
        e: {s: round(p / 4, 3) for s, p in row.items()}
        for e, row in case["table"].items()
    }
    for s, places in zip(source, best, strict=True):
        highest = between(rng, 0.24, 0.3)
        for i in places:
            case["table"][origins[i]][s] = highest
    return case


def crossing_links(rng: Generator, size: int) -> Case:
    order = [[2], [3, 1], [2, 3, 1]][size - 1]
    target = _capitalised(some_words(rng, min(size + 1, 3)))
    return _aligned(rng, target, [[i] for i in order])


def shared_origins(rng: Generator, size: int) -> Case:
    """Two words come from one word, or from NULL."""
    order = [[2, 2], [1, 0, 0]][size - 1]
    return _aligned(rng, some_words(rng, 2), [[i] for i in order])


def tied_origins(rng: Generator, size: int) -> Case:
    """Two copies of a word, two words in reverse alphabetical order, and NULL."""
    e, f = sorted(some_words(rng, 2))
    target = [[e, f, f], [f, e], [e, f]][size - 1]
    return _aligned(rng, target, [[[2]], [[1, 2]], [[0, 2], [1, 2]]][size - 1])


def unalignable(rng: Generator, size: int) -> Case:
    """The first source word has no entries, or the first target word has no row."""
    case = _aligned(rng, some_words(rng, 2), [[2], [2]])
    if size == 1:
        for row in case["table"].values():
            del row[case["source"][0]]
    else:
        del case["table"][case["target"][0]]
    return case


# expected_counts


def as_corpus(draw: Draw) -> Draw:
    def one_pair(rng: Generator, size: int) -> Case:
        case = draw(rng, size)
        return {"pairs": [[case["source"], case["target"]]], "table": case["table"]}

    return one_pair


def several_pairs(rng: Generator, size: int) -> Case:
    """Some words never meet. At size 2 a pair recurs, and both sides have *no*."""
    s, e = some_words(rng, 3, SPANISH), some_words(rng, 3)
    if size == 2:
        s[0] = e[1] = "no"
    pairs = [[s[:2], e[:1]], [s[1:], e[:2]], *[[s[:1], e[1:]]] * (2 * size - 2)]
    return {"pairs": pairs, "table": _table(rng, s, e[: size + 1])}


# reestimate


def full_counts(rng: Generator, size: int) -> Case:
    source, target = some_words(rng, 2, SPANISH), some_words(rng, size)
    rows = [NULL, *target]
    return {"counts": {e: {s: between(rng, 1.1, 6) for s in source} for e in rows}}


def sparse_counts(rng: Generator, size: int) -> Case:
    """Rows have different words, and sum to less than one."""
    source, target = some_words(rng, size + 1, SPANISH), some_words(rng, size)
    rows = {e: _row(rng, source[k + 1 :]) for k, e in enumerate(target)}
    return {"counts": {NULL: _row(rng, source)} | rows}


# word_posterior


def every_word_fits(rng: Generator, size: int) -> Case:
    source, target = some_words(rng, 2, SPANISH), some_words(rng, size)
    counts = rng.choice(range(2, 40), size + 1, replace=False).tolist()
    frequency = dict(zip([NULL, *target], counts, strict=True))
    return {
        "s": source[0],
        "table": _table(rng, source, target),
        "frequency": frequency,
    }


def some_words_fit(rng: Generator, size: int) -> Case:
    """One word cannot produce s, or NULL cannot, or at size 3 none can."""
    case = every_word_fits(rng, 3)
    rows = list(case["table"].values())
    for row in [rows[1:2], rows[:1], rows][size - 1]:
        del row[case["s"]]
    return case


def shared_spelling(rng: Generator, size: int) -> Case:
    """s is also a target word. Another target word has no row."""
    source, (spare, e) = ["no", *some_words(rng, 1, SPANISH)], some_words(rng, 2)
    counts = rng.choice(range(2, 40), 4, replace=False).tolist()
    frequency = dict(zip([spare, e, "no", NULL], counts, strict=True))
    return {"s": "no", "table": _table(rng, source, ["no", e]), "frequency": frequency}


# Settings


def with_bigrams(draw: Draw) -> Draw:
    """The reward is negative at size 2."""

    def scored(rng: Generator, size: int) -> Case:
        case = draw(rng, size)
        words = list(dict.fromkeys(case["target"]))
        return case | {
            "bigrams": {h: _row(rng, [*words, END]) for h in [START, *words]},
            "weight": between(rng, 0.2, 0.8),
            "reward": between(rng, 1.1, 2) * (-1 if size == 2 else 1),
        }

    return scored


def with_diagonal(draw: Draw) -> Draw:
    def positioned(rng: Generator, size: int) -> Case:
        settings = {"tension": between(rng, 1.5, 5), "null": between(rng, 0.05, 0.18)}
        return draw(rng, size) | settings

    return positioned


def one_setting_zero(draw: Draw, *names: str) -> Draw:
    return lambda rng, size: draw(rng, size) | {names[size - 1]: 0.0}


def only_null_but_no_prior(rng: Generator, size: int) -> Case:
    """Only NULL can produce the second source word, and its prior is 0."""
    return with_diagonal(no_origin)(rng, 2) | {"null": 0.0}


# phrase_pairs


def linked(*shapes: tuple[int, int, str, int]) -> Draw:
    """A shape is J, I, the links as pairs of digits, and the longest phrase."""

    def draw(rng: Generator, size: int) -> Case:
        rows, columns, digits, longest = shapes[size - 1]
        links = [list(map(int, link)) for link in digits.split()]
        return {
            "source": some_words(rng, rows, SPANISH),
            "target": some_words(rng, columns),
            "links": [links[k] for k in rng.permutation(len(links))],
            "longest": longest,
        }

    return draw


def repeated_phrases(rng: Generator, size: int) -> Case:
    """The two copies of a source word have different translations, or the same."""
    (s, t), (e, f, g) = some_words(rng, 2, SPANISH), some_words(rng, 3)
    target = [e, f, g] if size == 1 else [e, f, e]
    links = [[0, 0], [1, 1], [2, 2]]
    return {"source": [s, t, s], "target": target, "links": links, "longest": 2}


# edit_search


def landscape(*shapes: tuple[str, str]) -> Draw:
    """A shape is the words on offer, and sentences from the draft upwards in score.

    Each letter stands for a word, in alphabetical order. ``=`` joins sentences that
    tie, and ``-`` is the empty one.
    """

    def draw(rng: Generator, size: int) -> Case:
        offered, ladder = shapes[size - 1]
        word = dict(zip("abcde", sorted(some_words(rng, 5)), strict=True))
        rungs = [rung.split("=") for rung in ladder.split()]
        heights = rng.integers(1, 3, len(rungs)).cumsum() - 6
        scores = {
            " ".join(word[letter] for letter in letters.strip("-")): height
            for rung, height in zip(rungs, heights.tolist(), strict=True)
            for letters in rung
        }
        draft = [word[letter] for letter in rungs[0][0]]
        return {"draft": draft, "words": [word[c] for c in offered], "scores": scores}

    return draw


def tie_with_a_prefix(rng: Generator, size: int) -> Case:
    """Lists of words and the same words run together sort differently."""
    [word] = some_words(rng, 1)
    scores = {"zoo": -2, f"{word} zoo": -1, f"{word}s zoo": -1}
    return {"draft": ["zoo"], "words": [f"{word}s", word], "scores": scores}


def long_climb(rng: Generator, size: int) -> Case:
    """Each of a dozen insertions helps, but only just."""
    [word] = some_words(rng, 1)
    scores = {" ".join([word] * n): float(f"{n}e-12") for n in range(1, 14)}
    return {"draft": [word], "words": [word], "scores": scores}
