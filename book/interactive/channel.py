"""Step through EM, and weigh the channel against the language model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from book.figures import channel as figures
from book.widgets import Choice, Note, Slider, Table, Tokens, View, explore
from book.widgets.views import number
from seqcourse.text import Vocabulary
from seqcourse.translation import Pair, ibm
from seqcourse.translation.channel import FLOOR, NoisyChannel

ITERATIONS = 1, 2, 3, 4, 5, 7, 10, 20
FLUENCIES = 0, 0.25, 0.5, 1.25, 1.5, 2, 3, 5  # The tuned weight joins these.
BEAM = 5
MOST_GAIN = 10


@dataclass
class Example:
    """A source, what it means, and a gloss for each token but the last."""

    source: str
    meaning: str
    glosses: str

    def glossed(self) -> list[tuple[str, str]]:
        return list(zip([*self.glosses.split(), ""], self.source, strict=True))


EXAMPLES = {
    "coffee": Example(
        "你想喝咖啡吗？",
        "Do you want to drink coffee?",
        "you want drink cof- fee (asks)",
    ),
    "book": Example(
        "他昨天买了一本书。",
        "He bought a book yesterday.",
        "he yester- day buy (done) one volume book",
    ),
    "Beijing": Example(
        "我们明天去北京。",
        "We go to Beijing tomorrow.",
        "I (plural) next day go Bei- jing",
    ),
    "cat": Example(
        "我的猫喜欢吃鱼。", "My cat likes to eat fish.", "I 's cat like like eat fish"
    ),
}


def _ids(vocabulary: Vocabulary, words: Sequence[str]) -> np.ndarray:
    return np.array([vocabulary.id(word) for word in words])


def _heat_map(
    title: str, values: np.ndarray, columns: Sequence[str], rows: Sequence[str]
) -> Table:
    cells = [[name, *row] for name, row in zip(rows, values, strict=True)]
    return Table(title, ["", *columns], cells, format=".3f", shades=values)


def _shares(table: ibm.TranslationTable, pair: Pair) -> Table:
    """How the E step divides each source word of a pair among its origins."""
    source, target = pair.source.split(), pair.target.split()
    ids = _ids(table.source, source), _ids(table.target, target)
    title = f"The next E step shares out “{pair.source}”"
    q = ibm.alignment_posterior(table, *ids)
    return _heat_map(title, q.T, source, ["NULL", *target])


def em_steps(
    tables: Sequence[ibm.TranslationTable], dictionary: Mapping[str, str], pair: Pair
) -> None:
    """The table after each iteration, and the shares that it gives in `pair`."""
    source, target = list(dictionary), list(dictionary.values())
    s = _ids(tables[0].source, source)
    e = np.append([ibm.NULL], _ids(tables[0].target, target))
    taus, origins = [table.between(s, e) for table in tables], ["NULL", *target]
    word = pair.source.split()[-1]
    j = source.index(word)

    def draw(n: int) -> list[View]:
        return [
            _heat_map("The table τ(s | e)", taus[n].T, source, origins),
            _shares(tables[n], pair),
            Note(
                f"After iteration {n}, “{dictionary[word]}” gives “{word}”"
                f" {taus[n][j, j + 1]:.0%} of its probability."
            ),
        ]

    ends = {f"After iteration {n}": taus[n] for n in (ITERATIONS[0], ITERATIONS[-1])}
    still = figures.tables(ends, source, origins)
    explore(still, draw, Slider("Iteration", ITERATIONS))


@dataclass
class Decoded:
    """A translation, with x_j before its first word and after each."""

    words: list[str]
    explained: np.ndarray

    @property
    def gains(self) -> np.ndarray:
        return np.diff(np.log(self.explained).sum(axis=1))


def decode(model: NoisyChannel, example: Example) -> Decoded:
    [source] = model.source_ids([example.source])
    [found] = model.search([source], BEAM)
    tau = model.table.between(source, np.array([ibm.NULL, *found.words]))
    return Decoded(model.vocabulary.decode(found.words), FLOOR + tau.cumsum(axis=1).T)


def _explained(example: Example, word: str, x: np.ndarray) -> Tokens:
    glosses = (gloss for gloss, _ in example.glossed())
    notes = [f"{x_j:.2f}\n{gloss}" for x_j, gloss in zip(x, glosses, strict=True)]
    title = f"The source explained after “{word}”"
    return Tokens(title, list(example.source), x, notes=notes, colours="orange")


def _translation(example: Example, found: Decoded) -> Tokens:
    steps = zip(found.words, found.explained[1:], strict=True)
    return Tokens(
        "The words written, and gains",
        found.words,
        found.gains,
        most=MOST_GAIN,
        notes=[f"{gain:.1f}" for gain in found.gains],
        details=[[_explained(example, word, x)] for word, x in steps],
        start=-1,
    )


def _terms(model: NoisyChannel, example: Example, found: Decoded) -> Note:
    """The two terms that λ weighs against each other."""
    english, prior = " ".join(found.words), model.language_model
    assert prior is not None
    fidelity = np.log(found.explained[-1]).sum()
    fluency = prior.score(prior.vocabulary.encode([english]).ids).sum()
    return Note(
        f"Meant: “{example.meaning}” Written: “{english}” The channel's term is"
        f" {number(fidelity, '.1f')}, and ln P(e) is {number(fluency, '.1f')}."
    )


def trade_off(model: NoisyChannel) -> None:
    """What the decoder writes as the language model's weight λ changes."""

    def draw(name: str, fluency: float) -> list[View]:
        weighted = replace(model, weights=model.weights._replace(fluency=fluency))
        example = EXAMPLES[name]
        found = decode(weighted, example)
        return [_translation(example, found), _terms(model, example, found)]

    first, tuned = next(iter(EXAMPLES.values())), model.weights.fluency
    found = decode(model, first)
    still = figures.grid(
        found.explained,
        ["\n".join(column) for column in first.glossed()],
        ["NULL", *found.words],
        ["", *(f"gain {gain:.1f}" for gain in found.gains)],
    )
    weight = Slider("Weight λ", sorted({*FLUENCIES, tuned}), start=tuned, text=".2f")
    explore(still, draw, Choice("Sentence", list(EXAMPLES)), weight)
