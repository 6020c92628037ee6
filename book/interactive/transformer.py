"""Figures to play with in the chapter on the Transformer."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from book.figures import attention as attention_figures
from book.figures import transformer as figures
from book.interactive.attention import aligned
from book.widgets import Choice, Note, Tokens, View, explore
from book.widgets.views import Colour
from seqcourse.neural.self_attention import recording_weights
from seqcourse.translation.transformer import TransformerTranslator

MASKED_SHADE = 0.3


def _keys(tokens: Sequence[str], m: int, row: np.ndarray) -> list[View]:
    """The weights of query `m`. The keys that the mask hides are grey and crossed."""
    seen, hidden = row[: m + 1], len(tokens) - m - 1
    colours: list[Colour] = ["blue" if j <= m else "grey" for j in range(len(tokens))]
    notes = [f"{weight:.2f}" for weight in seen] + ["×"] * hidden
    shades, best = [*seen, *[MASKED_SHADE] * hidden], int(seen.argmax())
    where = "itself" if best == m else f"“{tokens[best]}”, {m - best} back"
    return [
        Tokens(
            "Its weights (× is masked)", tokens, shades, colours=colours, notes=notes
        ),
        Note(f"“{tokens[m]}” puts its largest weight, {seen[best]:.2f}, on {where}."),
    ]


def heads(
    tokens: Sequence[str], weights: np.ndarray, printed: Sequence[tuple[int, int]]
) -> None:
    """`weights` is by layer, head, query and key. The still has the heads `printed`."""

    def draw(layer: int, head: int) -> list[View]:
        rows = enumerate(weights[layer - 1, head - 1])
        details = [_keys(tokens, m, row) for m, row in rows]
        start = 2 * len(tokens) // 3
        return [Tokens("Pick a query", tokens, details=details, start=start)]

    named = {f"Layer {i + 1}, head {h + 1}": weights[i, h] for i, h in printed}
    layer, head = printed[-1]
    explore(
        figures.head_weights(tokens, named),
        draw,
        Choice("Layer", range(1, weights.shape[0] + 1), start=layer + 1),
        Choice("Head", range(1, weights.shape[1] + 1), start=head + 1),
    )


def cross_attention(
    model: TransformerTranslator, target: str, glosses: Mapping[str, str]
) -> None:
    """Each head of each layer's cross-attention, and their mean."""
    crosses = torch.nn.ModuleList(block.cross for block in model.decoder.blocks)
    with recording_weights(crosses) as recorded:
        last_mean = model.alignment("".join(glosses), target)
    weights = torch.cat(recorded).cpu().numpy()  # layer, head, query, key
    layers, predicted = len(weights), [*model.vocabulary.tokenize(target), "</s>"]

    def draw(layer: int, head: int | str) -> list[View]:
        each = weights[layer - 1]
        shown = each[head - 1] if isinstance(head, int) else each.mean(axis=0)
        return [aligned(shown, glosses, predicted)]

    still = attention_figures.alignment(last_mean, glosses, predicted)
    still.supxlabel(f"Layer {layers}, the mean of the heads", size="medium")
    explore(
        still,
        draw,
        Choice("Layer", range(1, layers + 1), start=layers),
        Choice("Head", ["mean", *range(1, weights.shape[1] + 1)]),
    )
