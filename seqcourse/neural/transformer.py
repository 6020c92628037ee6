"""The Transformer: a stack of blocks, shared by language models and translators."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import cast

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from seqcourse.errors import InputError
from seqcourse.neural.dropout import BatchDropout
from seqcourse.neural.positions import AddedPositions, rotate
from seqcourse.neural.self_attention import Heads, split_heads

MAX_LAYERS = 48


@dataclass(frozen=True)
class KeysValues:
    """What one layer offers to queries. Kept from step to step, it is the cache."""

    keys: Float[Tensor, "batch heads S K"]
    values: Float[Tensor, "batch heads S K"]

    def __getitem__(self, rows: Int[np.ndarray, "rows"]) -> KeysValues:
        index = torch.as_tensor(rows, device=self.keys.device)
        return KeysValues(*(x.index_select(0, index) for x in (self.keys, self.values)))

    def then(self, new: KeysValues) -> KeysValues:
        """These positions, followed by the new ones."""
        return KeysValues(
            torch.cat([self.keys, new.keys], dim=2),
            torch.cat([self.values, new.values], dim=2),
        )

    def last(self, count: int) -> KeysValues:
        """The latest positions, cut off from the gradient."""
        start = max(self.keys.shape[2] - count, 0)
        keys, values = self.keys[:, :, start:], self.values[:, :, start:]
        return KeysValues(keys.detach(), values.detach())


class SelfAttention(nn.Module):
    """Multi-head attention from new tokens to themselves and to cached ones."""

    def __init__(self, width: int, heads: int, rotary: bool) -> None:
        super().__init__()
        self.heads, self.rotary, self.attend = heads, rotary, Heads()
        self.project = nn.Linear(width, 3 * width)  # W_q, W_k and W_v, stacked.
        self.output = nn.Linear(width, width)

    def forward(
        self,
        x: Float[Tensor, "batch T H"],
        positions: Int[Tensor, "T"],
        mask: Bool[Tensor, "#batch 1 #T S"] | None,
        cache: KeysValues | None,
    ) -> tuple[Float[Tensor, "batch T H"], KeysValues]:
        q, k, v = (split_heads(p, self.heads) for p in self.project(x).chunk(3, -1))
        if self.rotary:
            q, k = rotate(q, positions), rotate(k, positions)
        seen = cache.then(KeysValues(k, v)) if cache else KeysValues(k, v)
        contexts, _ = self.attend(q, seen.keys, seen.values, mask)
        return self.output(contexts), seen


class CrossAttention(nn.Module):
    """Multi-head attention from the target to the encoded source."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.attend = heads, Heads()
        self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)
        self.project = nn.Linear(width, 2 * width)  # W_k and W_v, stacked.

    def offer(self, encoded: Float[Tensor, "batch S H"]) -> KeysValues:
        """The source's keys and values. They are the same at every step."""
        k, v = (split_heads(p, self.heads) for p in self.project(encoded).chunk(2, -1))
        return KeysValues(k, v)

    def forward(
        self,
        x: Float[Tensor, "batch T H"],
        source: KeysValues,
        mask: Bool[Tensor, "batch 1 1 S"],
    ) -> Float[Tensor, "batch T H"]:
        q = split_heads(self.query(x), self.heads)
        contexts, _ = self.attend(q, source.keys, source.values, mask)
        return self.output(contexts)


class FeedForward(nn.Module):
    """W₂ GELU(W₁ x + b₁) + b₂, at each position by itself."""

    def __init__(self, width: int, inner: int, tanh_gelu: bool) -> None:
        super().__init__()
        self.gelu = nn.GELU(approximate="tanh" if tanh_gelu else "none")
        self.expand, self.output = nn.Linear(width, inner), nn.Linear(inner, width)

    def forward(self, x: Float[Tensor, "*batch H"]) -> Float[Tensor, "*batch H"]:
        return self.output(self.gelu(self.expand(x)))


@dataclass(frozen=True)
class Shape:
    """The sizes and choices that make a Transformer."""

    width: int
    layers: int
    heads: int
    inner: int
    """The width inside a feed-forward layer."""
    positions: str = "sinusoidal"
    longest: int = 1024
    """How many positions have a vector, if they are learned."""
    dropout: float = 0.0
    tanh_gelu: bool = False
    """Approximate GELU with tanh, as GPT-2 does. On a CPU that is the slower way."""

    def __post_init__(self) -> None:
        if not 1 <= self.layers <= MAX_LAYERS:
            raise InputError(f"there must be 1 to {MAX_LAYERS} layers")
        multiple = self.heads * (2 if self.positions == "rotary" else 1)
        if self.heads < 1 or self.width % multiple:
            raise InputError(
                f"with {self.heads} heads and {self.positions} positions, the width "
                f"must be a multiple of {multiple}, not {self.width}"
            )


class Block(nn.Module):
    """Each part reads a normalised copy of x, and its result is added to x."""

    def __init__(self, shape: Shape, cross: bool) -> None:
        super().__init__()
        width, heads, self.drop = shape.width, shape.heads, BatchDropout(shape.dropout)
        self.norm_self, self.norm_feed = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention = SelfAttention(width, heads, shape.positions == "rotary")
        self.feed_forward = FeedForward(width, shape.inner, shape.tanh_gelu)
        if cross:
            self.norm_cross = nn.LayerNorm(width)
            self.cross = CrossAttention(width, heads)

    def forward(
        self,
        x: Float[Tensor, "batch T H"],
        positions: Int[Tensor, "T"],
        mask: Bool[Tensor, "#batch 1 #T S"] | None,
        cache: KeysValues | None = None,
        source: KeysValues | None = None,
        source_mask: Bool[Tensor, "batch 1 1 _"] | None = None,
    ) -> tuple[Float[Tensor, "batch T H"], KeysValues]:
        update, cache = self.attention(self.norm_self(x), positions, mask, cache)
        x = x + self.drop(update)
        if source:  # Only in a translator's decoder.
            x = x + self.drop(self.cross(self.norm_cross(x), source, source_mask))
        x = x + self.drop(self.feed_forward(self.norm_feed(x)))
        return x, cache


class Transformer(nn.Module):
    """Positions, then the blocks, then a last normalisation."""

    def __init__(self, shape: Shape, cross: bool = False) -> None:
        super().__init__()
        self.add_positions = AddedPositions(shape.positions, shape.width, shape.longest)
        blocks = (Block(shape, cross) for _ in range(shape.layers))
        self.blocks = cast(Sequence[Block], nn.ModuleList(blocks))
        self.norm = nn.LayerNorm(shape.width)

    def forward(
        self,
        x: Float[Tensor, "batch T H"],
        positions: Int[Tensor, "T"],
        mask: Bool[Tensor, "#batch 1 #T S"] | None = None,
        caches: Sequence[KeysValues] = (),
        sources: Sequence[KeysValues] = (),
        source_mask: Bool[Tensor, "batch 1 1 _"] | None = None,
    ) -> tuple[Float[Tensor, "batch T H"], list[KeysValues]]:
        """The output at each position, and each layer's cache with these added."""
        x, extended = self.blocks[0].drop(self.add_positions(x, positions)), []
        for block, cache, source in zip_longest(self.blocks, caches, sources):
            x, cache = block(x, positions, mask, cache, source, source_mask)
            extended.append(cache)
        return self.norm(x), extended
