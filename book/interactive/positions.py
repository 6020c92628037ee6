"""Figures to play with in the chapter on self-attention and position."""

from collections.abc import Callable, Sequence
from itertools import permutations

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from book.figures import positions as figures
from book.widgets import Axis, Choice, Note, Plot, Series, Slider, Table, View, explore
from book.widgets.views import number
from seqcourse.neural.positions import angles, rotate, sinusoidal
from seqcourse.neural.self_attention import self_attention

SHOWN = 3  # entries of an output
WIDTH, PAIR = 16, 1  # The rotary pair that is drawn.
FREQUENCY = angles(torch.tensor([1]), WIDTH)[0, PAIR].item()


def _rows(names: Sequence[str], values: Tensor) -> list[list[object]]:
    return [[name, *row] for name, row in zip(names, values.tolist(), strict=True)]


def shuffled(
    still: Figure,
    sentence: str,
    embed: Callable[[str], Tensor],
    matrices: tuple[Tensor, Tensor, Tensor],
) -> None:
    """Self-attention on every order of a sentence, with and without positions."""
    words = sentence.split()
    orders = list(permutations(words))

    def run(order: Sequence[str], positions: str) -> tuple[Tensor, Tensor]:
        """The outputs, with their rows in the order of `words`, and the weights."""
        x = embed(" ".join(order))
        if positions == "sinusoidal":
            x = x + sinusoidal(torch.arange(len(x)), x.shape[1]).float()
        outputs, weights = self_attention(x, *matrices)
        return outputs[[order.index(word) for word in words], :SHOWN], weights

    def draw(choice: int, positions: str) -> list[View]:
        order = orders[choice - 1]
        title = f"Weights in “{' '.join(order)}”"
        outputs, weights = run(order, positions)
        change = (outputs - run(words, positions)[0]).abs().max()
        queries = [f"{m}. {word}" for m, word in enumerate(order, start=1)]
        keys = [f"key {j}" for j in range(1, len(order) + 1)]
        entries = [str(i) for i in range(1, SHOWN + 1)]
        verdict = f"up to {change:.3f} away from" if change > 1e-5 else "the same as"
        return [
            Table(title, ["Query", *keys], _rows(queries, weights), shades=weights),
            Table(
                "Each word's output",
                ["Entry", *entries],
                _rows(words, outputs),
                format=".3f",
                shades=outputs,
                most=1.5,
            ),
            Note(f"These outputs are {verdict} those for “{sentence}”."),
        ]

    explore(
        still,
        draw,
        Slider("Word order", range(1, len(orders) + 1), start=len(orders)),
        Choice("Positions", ["none", "sinusoidal"]),
    )


def _at(pair: Sequence[float], position: int) -> tuple[np.ndarray, np.ndarray]:
    """A pair of entries at this position: turned, and with its sinusoids added."""
    x, place = torch.tensor([pair]).repeat(1, WIDTH // 2), torch.tensor([position])
    turned, added = rotate(x, place), x + sinusoidal(place, WIDTH)
    return turned.view(-1, 2)[PAIR].numpy(), added.view(-1, 2)[PAIR].numpy()


def _hands(query: np.ndarray, key: np.ndarray) -> Plot:
    turns, ticks = np.linspace(0, 2 * np.pi, 33), [-1, 0, 1]
    series = [
        Series("", np.cos(turns), np.sin(turns), "grey", "faint"),
        Series("query", [0, query[0]], [0, query[1]], "orange"),
        Series("key", [0, key[0]], [0, key[1]], "blue", "dashed"),
    ]
    axes = Axis("First entry", ticks), Axis("Second entry", ticks)
    return Plot("One pair, turned", *axes, series, square=True)


def turning_pair() -> None:
    """A rotary pair's score as the query moves, beside that with added sinusoids."""
    q, k = ([np.cos(turn), np.sin(turn)] for turn in (figures.QUERY, figures.KEY))

    def draw(m: int, distance: int) -> list[View]:
        (query, query_added), (key, key_added) = _at(q, m), _at(k, m + distance)
        scores = [[query @ key, query_added @ key_added]]
        apart = np.degrees(np.arccos(query @ key))
        columns = ["", "Rotary", "Added sinusoids"]
        return [
            _hands(query, key),
            Table("", columns, [["Score", *scores[0]]], shades=scores, most=4),
            Note(
                f"At m = {m} and j = {m + distance}, they are {apart:.0f}° apart "
                f"and score {number(query @ key, '.2f')}."
            ),
        ]

    explore(
        figures.rotations([(6, 5), (10, 9), (10, 6)], FREQUENCY),
        draw,
        Slider("Position m", range(5, 26), start=6),
        Slider("Distance j − m", range(-5, 6), start=-1),
    )
