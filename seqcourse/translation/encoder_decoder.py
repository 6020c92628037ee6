"""What neural translators share: a language model whose memory starts from a source."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NoReturn, Self

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from seqcourse.errors import InputError
from seqcourse.lm import LanguageModel
from seqcourse.neural.batches import PADDING, padded, teacher_inputs
from seqcourse.neural.hardware import in_working_precision, side_by_side
from seqcourse.neural.model import Memory, NeuralModel, NeuralState, word_vectors
from seqcourse.search import Banning, Hypothesis, beam_search
from seqcourse.storage import Arrays, Settings, pack_tokens, unpack_tokens
from seqcourse.text import START, UNKNOWN, Vocabulary, split_at_ends
from seqcourse.translation.translator import Translator

HORIZON = 3  # It changes about one translation in a thousand, and saves a quarter.


class EncoderDecoder(NeuralModel, Translator):
    """z = Encode(source), and the target is drawn from a model that starts from z.

    A subclass gives ``encode``, and the decoder as ``forward``. A translation may be
    ``stretch`` times as long as its source, and ten tokens more.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        source_vocabulary: Vocabulary,
        width: int,
        dropout: float,
        tied: bool,
        stretch: float,
    ) -> None:
        super().__init__(vocabulary, width, dropout, tied)
        if not 0 <= stretch <= 100:
            raise InputError(f"the stretch must be from 0 to 100, not {stretch}")
        self.source_vocabulary, self.settings["stretch"] = source_vocabulary, stretch
        self.source_embeddings = word_vectors(len(source_vocabulary), width)

    @abstractmethod
    def encode(
        self, x: Float[Tensor, "batch S H"], real: Bool[Tensor, "batch S"]
    ) -> Memory:
        """The decoder's first memory, from embeddings with padding at their ends."""

    @abstractmethod
    def attention_weights(
        self, sources: Int[Tensor, "batch S"], targets: Int[Tensor, "batch T"]
    ) -> Float[Tensor, "batch T S"]:
        """How much the decoder attends to each source token to predict each target."""

    def read_source(self, sources: Int[Tensor, "batch S"]) -> Memory:
        """Embed padded sources and encode them."""
        x = nn.functional.embedding(sources.clamp(min=0), self.source_embeddings)
        return self.encode(in_working_precision(x), sources != PADDING)

    def teacher_forced(
        self, sources: Int[Tensor, "batch S"], targets: Int[Tensor, "batch T"]
    ) -> tuple[Float[Tensor, "N H"], Int[Tensor, "N"]]:
        """v for each real target token, after reading the true ones before it."""
        v, _ = self(teacher_inputs(targets), self.read_source(sources))
        return v[targets != PADDING], targets[targets != PADDING]

    def begin(self, sources: Sequence[Int[np.ndarray, "S"]]) -> NeuralState:
        """The state of an empty translation of each source."""
        with self.evaluating():
            memory = self.read_source(padded(self, sources))
        return self._read(np.full(len(sources), START), memory)

    def search(
        self, sources: Sequence[Int[np.ndarray, "S"]], width: int, alpha: float = 1.0
    ) -> list[Hypothesis]:
        """``<unk>`` is allowed only if the source has an unknown word to copy."""
        best: dict[int, list[Hypothesis]] = {}
        for model, unknown in (Banning(self, UNKNOWN), False), (self, True):
            chosen = {i: s for i, s in enumerate(sources) if (UNKNOWN in s) == unknown}
            if chosen:
                limits = [self.longest_target(len(s)) for s in chosen.values()]
                state = self.begin(list(chosen.values()))
                found = beam_search(model, state, limits, width, alpha, HORIZON)
                best.update(zip(chosen, found, strict=True))
        return [best[i][0] for i in range(len(sources))]

    def search_each(
        self, batches: Sequence[Sequence[Int[np.ndarray, "S"]]], width: int
    ) -> Iterator[list[Hypothesis]]:
        with self.evaluating():
            yield from side_by_side(partial(self.search, width=width), batches)

    def longest_target(self, source_length: int) -> int:
        """Where a search is cut off."""
        return int(self.settings["stretch"] * source_length) + 10

    def given(self, source: str) -> Conditioned:
        """P(target | this source), as a language model."""
        return Conditioned(self, self._one_source(source))

    def alignment(self, source: str, target: str) -> Float[np.ndarray, "T S"]:
        """Attention weights: a row for each target token, and one for ``</s>``."""
        sources = self.tensor(self._one_source(source))[None]
        targets = self.tensor(self.vocabulary.encode([target]).ids)[None]
        with self.evaluating():
            return self.attention_weights(sources, targets)[0].cpu().numpy()

    def _one_source(self, source: str) -> Int[np.ndarray, "S"]:
        [ids] = self.source_ids([source])
        if len(ids) == 0:
            raise InputError("the source is blank")
        return ids

    def empty_memory(self, batch: int) -> NoReturn:
        raise InputError("a translator needs a source: use model.given(source)")

    def pack(self) -> tuple[Settings, Arrays]:
        settings, arrays = super().pack()
        settings["source_tokenizer"] = self.source_vocabulary.tokenizer
        return settings, arrays | {"source": pack_tokens(self.source_vocabulary)}

    @classmethod
    def unpack(cls, vocabulary: Vocabulary, settings: Settings, arrays: Arrays) -> Self:
        weights = dict(arrays)
        source = unpack_tokens(weights.pop("source"), settings["source_tokenizer"])
        model = settings["model"] | {"source_vocabulary": source}
        return super().unpack(vocabulary, settings | {"model": model}, weights)


class Conditioned(LanguageModel):
    """A translator with its source fixed. A history holds one translation."""

    def __init__(self, model: EncoderDecoder, source: Int[np.ndarray, "S"]) -> None:
        self.model, self.source, self.vocabulary = model, source, model.vocabulary

    def start(self, batch: int) -> NeuralState:
        return self.model.begin([self.source])[np.zeros(batch, int)]

    def advance(
        self, state: NeuralState, tokens: Int[np.ndarray, "batch"]
    ) -> NeuralState:
        return self.model.advance(state, tokens)

    def predict(self, state: NeuralState) -> Float[np.ndarray, "batch V"]:
        return self.model.predict(state)

    def score(self, ids: Int[np.ndarray, "M"]) -> Float[np.ndarray, "M"]:
        """Each sentence is scored as a translation by itself."""
        model, targets = self.model, split_at_ends(ids)
        sources = padded(model, [self.source] * len(targets))
        with model.evaluating():
            forced = model.teacher_forced(sources, padded(model, targets))
            return model.log_probabilities(*forced).to("cpu", torch.float64).numpy()
