"""The interface of every translator."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seqcourse.errors import InputError
from seqcourse.progress import progress
from seqcourse.search import Hypothesis, check_width
from seqcourse.storage import Stored, restore
from seqcourse.text import UNKNOWN, UNKNOWN_TOKEN, Vocabulary
from seqcourse.tokenizers import join

if TYPE_CHECKING:
    from jaxtyping import Int

MAX_SOURCE_TOKENS = 1000
BATCH_TOKENS = 8000  # Source tokens × beam width, searched at one time.
BATCH_HYPOTHESES = 640


class Translator(Stored):
    """Turns source sentences into sentences of ``vocabulary``."""

    source_vocabulary: Vocabulary

    @abstractmethod
    def search(
        self, sources: Sequence[Int[np.ndarray, "S"]], width: int
    ) -> list[Hypothesis]:
        """The best translation found for each source. Sources have no ``</s>``."""

    def search_each(
        self, batches: Sequence[Sequence[Int[np.ndarray, "S"]]], width: int
    ) -> Iterator[list[Hypothesis]]:
        """What :meth:`search` finds for each batch, in order."""
        return (self.search(batch, width) for batch in batches)

    def source_ids(self, sentences: Sequence[str]) -> list[Int[np.ndarray, "S"]]:
        """Each sentence as the translator reads it."""
        return [
            ids[:-1] for ids in self.source_vocabulary.encode(sentences).sentences()
        ]

    def translate(self, sentences: Sequence[str], beam: int = 5) -> list[str]:
        """One translation for each sentence. A blank sentence stays blank."""
        check_width(beam)
        sources = self.source_ids(sentences) if len(sentences) else []
        translations = [""] * len(sources)
        batches = list(_batches(sources, beam))
        results = self.search_each([[sources[i] for i in b] for b in batches], beam)
        steps = progress(batches, "Translating", " batches")
        for batch, found in zip(steps, results, strict=True):
            for index, best in zip(batch, found, strict=True):
                translations[index] = self._write(best, sentences[index])
        return translations

    def _write(self, hypothesis: Hypothesis, source: str) -> str:
        """Unknown source words, often names, take the places of ``<unk>`` in turn."""
        known = self.source_vocabulary
        unknown = (token for token in known.tokenize(source) if token not in known)
        tokens = [
            next(unknown, token) if token == UNKNOWN_TOKEN else token
            for token in self.vocabulary.decode(hypothesis.words)
        ]
        return join(tokens, self.vocabulary.tokenizer)


def load(path: str | Path) -> Translator:
    """Read a translator that :func:`seqcourse.save` wrote."""
    model = restore(path)
    if not isinstance(model, Translator):
        raise InputError(f"{path} is a language model, not a translator")
    return model


def _batches(sources: Sequence[Int[np.ndarray, "S"]], beam: int) -> Iterator[list[int]]:
    """The places of the sources that are not blank, in batches of like length."""
    lengths = np.array([len(source) for source in sources], int)
    if lengths.max(initial=0) > MAX_SOURCE_TOKENS:
        raise InputError(
            f"sentence {lengths.argmax() + 1} has {lengths.max():,} tokens: "
            f"the limit is {MAX_SOURCE_TOKENS:,}"
        )
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    unknown = np.array([UNKNOWN in sources[index] for index in order], bool)
    for waiting in order[~unknown], order[unknown]:  # These need different searches.
        while len(waiting):
            hypotheses = min(BATCH_TOKENS // lengths[waiting[0]], BATCH_HYPOTHESES)
            batch, waiting = np.split(waiting, [max(hypotheses // beam, 1)])
            yield batch.tolist()
