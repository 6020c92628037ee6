"""Drawing a model: a table of distributions by history, with "" as the default."""

from collections.abc import Callable, Sequence

from numpy.random import Generator

from .solutions import END, START, UNKNOWN, Sentence

Table = dict[str, dict[str, float]]
Weights = Callable[[Generator, int], list[int]]


def distinct(rng: Generator, n: int) -> list[int]:
    return (rng.permutation(3 * n)[:n] + 1).tolist()


def tied(rng: Generator, n: int) -> list[int]:
    return (rng.permutation(n) % 2 + 1).tolist()


def distribution(tokens: Sequence[str], weights: list[int]) -> dict[str, float]:
    """Probabilities in thousandths. The first token takes up the rounding."""
    unit = 1000 // sum(weights)
    rest = [weight * unit for weight in weights[1:]]
    shares = [1000 - sum(rest), *rest]
    return {token: share / 1000 for token, share in zip(tokens, shares, strict=True)}


def table_for(
    rng: Generator,
    words: list[str],
    sentences: list[Sentence],
    weights: Weights = distinct,
) -> Table:
    """A different distribution after each history in the sentences, and a default."""
    tokens = [END, UNKNOWN, *words]
    histories = dict.fromkeys(
        " ".join([START, *(w if w in words else UNKNOWN for w in sentence[:n])])
        for sentence in sentences
        for n in range(len(sentence) + 1)
    )
    return {
        h: distribution(tokens, weights(rng, len(tokens))) for h in [*histories, ""]
    }
