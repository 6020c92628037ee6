"""Dropout with a choice of which entries share their fate."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn


def dropout(
    x: Float[Tensor, "*shape"], rate: float, shared: Sequence[int] = ()
) -> Float[Tensor, "*shape"]:
    """Zero each entry with probability ``rate`` and scale the rest to keep the mean.

    Along the ``shared`` axes the mask repeats: sharing time drops the same features
    at every step of a sequence.
    """
    if rate == 0:
        return x
    shape = [1 if axis in shared else size for axis, size in enumerate(x.shape)]
    keep = torch.rand(shape, device=x.device).ge_(rate)
    return x * keep.div_(1 - rate).to(x.dtype)


class BatchDropout(nn.Module):
    """Dropout with one mask for the whole batch, since drawing is slow on a CPU."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Float[Tensor, "batch T H"]) -> Float[Tensor, "batch T H"]:
        return dropout(x, self.rate * self.training, shared=[0])
