"""Feeding a text to a neural model: parallel streams, or sentences one by one."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from seqcourse.neural.losses import Loss
from seqcourse.neural.model import SCORE_CHUNK, NeuralModel
from seqcourse.text import END, LONG_LINE, START, UNKNOWN, split_at_ends

PADDING = -1
"""A target that is not scored."""


def padded(
    model: NeuralModel, sentences: Sequence[Int[np.ndarray, "length"]]
) -> Int[Tensor, "batch time"]:
    """Sentences as rows on the model's device, with ``PADDING`` at their ends."""
    return pad_sequence([model.tensor(ids) for ids in sentences], True, PADDING)


def teacher_inputs(targets: Int[Tensor, "batch time"]) -> Int[Tensor, "batch time"]:
    """What a model reads to predict each target: ``<s>``, then the earlier ones."""
    inputs = torch.nn.functional.pad(targets[:, :-1], (1, 0), value=START)
    return inputs.masked_fill(inputs == PADDING, START)


def streams(
    ids: Int[Tensor, "M"], batch: int
) -> tuple[Int[Tensor, "batch time"], Int[Tensor, "batch time"]]:
    """Cut a text into rows of consecutive tokens: inputs, and targets a step ahead."""
    inputs = torch.cat([ids.new_tensor([START]), ids[:-1]])
    return (
        pad_sequence(list(inputs.tensor_split(batch)), True, START),
        pad_sequence(list(ids.tensor_split(batch)), True, PADDING),
    )


def read_in_spans(
    model: NeuralModel,
    inputs: Int[Tensor, "batch time"],
    targets: Int[Tensor, "batch time"],
    span: int,
) -> Iterator[tuple[Float[Tensor, "N H"], Int[Tensor, "N"]]]:
    """Read ``span`` steps at a time, yielding v and the target of each real token.

    This is truncation: the memory flows on between spans, and the gradient does not.
    """
    memory = model.empty_memory(len(inputs))
    for x, y in zip(inputs.split(span, dim=1), targets.split(span, dim=1), strict=True):
        v, memory = model(x, memory.detach())
        yield v[y != PADDING], y[y != PADDING]


def epochs(ids: Int[Tensor, "M"], rare: Int[Tensor, "R"]) -> Iterator[Int[Tensor, "M"]]:
    """The text again and again, each time from a new sentence.

    Half of the tokens at the ``rare`` positions become ``<unk>``, so that the model
    learns where to expect words that it has never seen.
    """
    starts = (ids == END).nonzero()[:, 0] + 1
    while True:
        hidden = rare[torch.rand(len(rare), device=rare.device) < 0.5]
        start = int(starts[torch.randint(len(starts), ())])
        yield ids.index_fill(0, hidden, UNKNOWN).roll(-start)


def training_losses(
    model: NeuralModel,
    texts: Iterable[Int[Tensor, "M"]],
    batch: int,
    span: int,
    loss: Loss,
) -> Iterator[Float[Tensor, ""]]:
    """The loss of each span of each text, computed when it is asked for."""
    for ids in texts:
        for v, targets in read_in_spans(model, *streams(ids, batch), span):
            yield loss(model, v, targets)


def validation_loss(model: NeuralModel, ids: Int[Tensor, "M"]) -> float:
    """The mean exact loss, with a long text read as several streams for speed."""
    batch = min(max(len(ids) // 2000, 1), 32)
    spans = read_in_spans(model, *streams(ids, batch), SCORE_CHUNK // batch)
    total = sum(model.log_probabilities(*span).double().sum().item() for span in spans)
    return -total / len(ids)


def score_sentences(
    model: NeuralModel, ids: Int[np.ndarray, "M"], batch: int = 64
) -> Float[np.ndarray, "M"]:
    """Like ``model.score``, but every sentence starts from an empty memory."""
    sentences = split_at_ends(ids)
    log_probs = []
    with model.evaluating():
        for first in range(0, len(sentences), batch):
            some = sentences[first : first + batch]
            if max(map(len, some)) > LONG_LINE:  # Attention would cost its square.
                log_probs += np.concatenate(list(map(model.score, some))).tolist()
                continue
            targets = padded(model, some)
            inputs = teacher_inputs(targets)
            (whole,) = read_in_spans(model, inputs, targets, span=targets.shape[1])
            log_probs += model.log_probabilities(*whole).tolist()
    return np.array(log_probs)
