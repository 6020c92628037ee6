"""Recurrent encoder-decoders, with attention or without."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from seqcourse.errors import InputError
from seqcourse.neural.attention import Attention
from seqcourse.neural.batches import teacher_inputs
from seqcourse.neural.cells import Cell
from seqcourse.neural.dropout import BatchDropout
from seqcourse.neural.recurrent import RecurrentLayer, choose_cell
from seqcourse.text import START, Vocabulary
from seqcourse.translation.encoder_decoder import EncoderDecoder


class EncoderLayer(nn.Module):
    """Reads a sentence forwards, or in both directions with half the width for each."""

    def __init__(self, cell: Cell, width: int, bidirectional: bool) -> None:
        super().__init__()
        if bidirectional and width % 2:
            raise InputError(f"two directions need an even width, not {width}")
        each = width // 2 if bidirectional else width
        self.parts, self.state_size = cell.state_parts, cell.state_parts * each
        self.forwards = RecurrentLayer(cell, width, each)
        self.backwards = RecurrentLayer(cell, width, each) if bidirectional else None

    def forward(
        self, x: Float[Tensor, "batch S H"]
    ) -> tuple[Float[Tensor, "batch S H"], Float[Tensor, "batch state"]]:
        """h at each token, and the state after the whole sentence."""
        zero = x.new_zeros(len(x), self.state_size)
        h, last = self.forwards(x, zero)
        if self.backwards is None:
            return h, last
        h_back, last_back = self.backwards(x.flip(1), zero)
        # For an LSTM, join h with h and c with c.
        halves = [state.unflatten(1, (self.parts, -1)) for state in (last, last_back)]
        return torch.cat([h, h_back.flip(1)], -1), torch.cat(halves, -1).flatten(1)


@dataclass(frozen=True)
class Decoding:
    """The decoder's states, and the encoder's for it to attend to."""

    states: Float[Tensor, "batch layers state"]
    source: Float[Tensor, "batch S H"]
    real: Bool[Tensor, "batch S"]

    def __getitem__(self, rows: Int[np.ndarray, "rows"]) -> Decoding:
        return Decoding(self.states[rows], self.source[rows], self.real[rows])


class RecurrentTranslator(EncoderDecoder):
    """Each layer of the decoder starts from the last state of the encoder's layer.

    With no ``score``, those states are all that the decoder knows of the source.
    """

    kind = "recurrent-translator"

    def __init__(
        self,
        vocabulary: Vocabulary,
        source_vocabulary: Vocabulary,
        cell: str = "gru",
        width: int = 256,
        layers: int = 1,
        bidirectional: bool = True,
        score: str | None = None,
        dropout: float = 0.0,
        tied: bool = True,
        stretch: float = 2.0,
    ) -> None:
        super().__init__(vocabulary, source_vocabulary, width, dropout, tied, stretch)
        unit = choose_cell(cell, layers)
        self.settings.update(cell=cell, layers=layers)
        self.settings.update(bidirectional=bidirectional, score=score)
        self.encoder = nn.ModuleList(
            EncoderLayer(unit, width, bidirectional) for _ in range(layers)
        )
        self.decoder = nn.ModuleList(
            RecurrentLayer(unit, width, width) for _ in range(layers)
        )
        self.attention = Attention(score, width) if score else None
        self.drop = BatchDropout(dropout)
        self.start_vector = nn.Parameter(torch.zeros(width))  # The embedding of <s>.
        nn.init.uniform_(self.source_embeddings, -0.5, 0.5)  # Enough to move the cells.

    def encode(
        self, x: Float[Tensor, "batch S H"], real: Bool[Tensor, "batch S"]
    ) -> Decoding:
        """Sentences of one length are read together, so no cell ever reads padding."""
        lengths, rows, states, sources = real.sum(dim=1), [], [], []
        for length in lengths.unique().tolist():
            rows.append((lengths == length).nonzero()[:, 0])
            h, last = self.read_whole(x[rows[-1], :length])
            sources.append(nn.functional.pad(h, (0, 0, 0, x.shape[1] - length)))
            states.append(last)
        order = torch.cat(rows).argsort()
        return Decoding(torch.cat(states)[order], torch.cat(sources)[order], real)

    def read_whole(
        self, x: Float[Tensor, "batch S H"]
    ) -> tuple[Float[Tensor, "batch S H"], Float[Tensor, "batch layers state"]]:
        """The top layer's h at each token, and every layer's last state."""
        last = []
        for layer in self.encoder:
            x, state = layer(self.drop(x))
            last.append(state)
        return x, torch.stack(last, dim=1)

    def decode(
        self, tokens: Int[Tensor, "batch T"], memory: Decoding
    ) -> tuple[Float[Tensor, "batch T H"], Decoding]:
        """The top layer's h after each target token, and the memory after the last."""
        x, states = self.embed(tokens), []
        x = torch.where(tokens[..., None] == START, self.start_vector.to(x.dtype), x)
        for layer, state in zip(self.decoder, memory.states.unbind(1), strict=True):
            x, state = layer(self.drop(x), state)
            states.append(state)
        return x, replace(memory, states=torch.stack(states, dim=1))

    def forward(
        self, tokens: Int[Tensor, "batch T"], memory: Decoding
    ) -> tuple[Float[Tensor, "batch T H"], Decoding]:
        v, memory = self.decode(tokens, memory)
        if self.attention:
            v, _ = self.attention(v, memory.source, memory.real[:, None])
        return self.drop(v), memory

    def attention_weights(
        self, sources: Int[Tensor, "batch S"], targets: Int[Tensor, "batch T"]
    ) -> Float[Tensor, "batch T S"]:
        if self.attention is None:
            raise InputError("this translator has no attention")
        h, memory = self.decode(teacher_inputs(targets), self.read_source(sources))
        return self.attention(h, memory.source, memory.real[:, None])[1]
