"""The negative log-likelihood of a batch: exact, and estimated from some words."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import embedding, linear

from seqcourse.neural.model import NeuralModel

EXTRA_CANDIDATES = 256
MOST_CANDIDATES = 1280  # Most targets are repeats, so a larger batch needs no more.

Loss = Callable[[NeuralModel, Tensor, Tensor], Tensor]


def exact_loss(
    model: NeuralModel, v: Float[Tensor, "N H"], targets: Int[Tensor, "N"]
) -> Float[Tensor, ""]:
    """The mean of −log P(target | v)."""
    return -model.log_probabilities(v, targets).float().mean()


def smoothed_loss(
    model: NeuralModel,
    v: Float[Tensor, "N H"],
    targets: Int[Tensor, "N"],
    smoothing: float,
) -> Float[Tensor, ""]:
    """The exact loss, learning as if that share of each target lay on all V words."""
    logits = linear(v, model.output_vectors, model.output_bias)
    return CrossEntropy.apply(logits, targets, smoothing)


def draw_candidates(
    targets: Int[Tensor, "N"], frequency: Float[Tensor, "V"], size: int
) -> tuple[Int[Tensor, "size"], Float[Tensor, "size"]]:
    """The targets and a sample of other words, each with its chance of being there.

    A word's priority is √frequency over a uniform number, and the highest are taken.
    """
    weight = frequency.sqrt()
    priority = weight / (1 - torch.rand_like(weight))
    priority[targets] = torch.inf
    top, words = priority.topk(size + 1)
    words = words[:-1].sort().values
    not_drawn = 1 - (weight[words] / top[-1]).clamp(max=1)
    not_a_target = (1 - frequency[words]) ** len(targets)
    return words, 1 - not_drawn * not_a_target


def sampled_loss(
    model: NeuralModel,
    v: Float[Tensor, "N H"],
    targets: Int[Tensor, "N"],
    frequency: Float[Tensor, "V"],
    size: int,
    smoothing: float = 0.0,
) -> Float[Tensor, ""]:
    """The loss of a softmax over ``size`` candidates, which costs less than one over V.

    A candidate that had a chance of 1 in k to be there stands for k words like it.
    Label ``smoothing`` moves that share of the target onto all the candidates.
    """
    words, chance = draw_candidates(
        targets, frequency, max(size, len(targets.unique()))
    )
    vectors, bias = embedding(words, model.output_vectors), model.output_bias[words]
    logits = linear(v, vectors, bias - chance.log())
    places = torch.searchsorted(words, targets)
    return CrossEntropy.apply(logits, places, smoothing)


class CrossEntropy(torch.autograd.Function):
    """Torch's ``cross_entropy``, with the gradient P − target made in one array.

    Smoothing changes only the gradient: the value stays the mean of −log P(target).
    """

    @staticmethod
    def forward(
        ctx: Any,
        logits: Float[Tensor, "N K"],
        places: Int[Tensor, "N"],
        smoothing: float,
    ) -> Float[Tensor, ""]:
        """The loss. The gradient is kept for :meth:`backward`."""
        rows, (N, K) = torch.arange(len(places), device=places.device), logits.shape
        P = logits.softmax(dim=-1)
        loss = -P[rows, places].double().clamp(min=1e-30).log().mean()
        P[rows, places] -= 1 - smoothing
        ctx.gradient, ctx.N = P.sub_(smoothing / K) if smoothing else P, N
        return loss

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor, None, None]:
        """The gradient at the logits."""
        return ctx.gradient * (outer / ctx.N), None, None


def start_as_unigram(
    model: NeuralModel, count: Int[np.ndarray, "V"]
) -> Float[Tensor, "V"]:
    """Set the output bias to the log of each word's frequency, and return those."""
    frequency = torch.tensor((count + 0.5) / (count + 0.5).sum()).to(model.output_bias)
    with torch.no_grad():
        model.output_bias.copy_(frequency.log())
    return frequency


def choose_loss(
    frequency: Float[Tensor, "V"], tokens: int, exact: bool, smoothing: float = 0.0
) -> Loss:
    """The sampled loss for batches of so many tokens, if it would save much."""
    size = min(tokens + EXTRA_CANDIDATES, MOST_CANDIDATES)
    if exact or len(frequency) < 2 * (tokens + EXTRA_CANDIDATES):
        return partial(smoothed_loss, smoothing=smoothing)
    return partial(sampled_loss, frequency=frequency, size=size, smoothing=smoothing)
