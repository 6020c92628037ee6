"""From sentences to integers: the vocabulary, and text encoded with it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from seqcourse.errors import InputError
from seqcourse.progress import progress
from seqcourse.tokenizers import TOKENIZERS

if TYPE_CHECKING:
    from jaxtyping import Int

START_TOKEN, END_TOKEN, UNKNOWN_TOKEN = "<s>", "</s>", "<unk>"

# The start marker is only ever read and the end marker only ever predicted, so one id
# serves both: the end of a sentence is the start of the next.
START = END = 0
UNKNOWN = 1

CHUNK = 128  # Sentences whose tokens exist as strings at one time.
LONG_LINE = 500  # Tokens.


@dataclass(frozen=True)
class Vocabulary:
    """The V tokens that a model can predict: ``</s>``, ``<unk>``, then the words."""

    tokens: tuple[str, ...] = field(repr=False)
    tokenizer: str = "words"

    def __post_init__(self) -> None:
        _check_tokenizer(self.tokenizer)
        if self.tokens[:2] != (END_TOKEN, UNKNOWN_TOKEN):
            raise InputError("a vocabulary starts with </s> and <unk>")

    @classmethod
    def of(cls, words: Iterable[str], tokenizer: str = "words") -> Vocabulary:
        """The vocabulary of the given words and the two special tokens."""
        return cls(tuple(dict.fromkeys([END_TOKEN, UNKNOWN_TOKEN, *words])), tokenizer)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.tokens, count()))

    def __len__(self) -> int:
        return len(self.tokens)

    def __contains__(self, token: str) -> bool:
        return token in self._ids

    def id(self, token: str) -> int:
        """The token's id, or that of ``<unk>`` if the vocabulary lacks it."""
        return self._ids.get(token, UNKNOWN)

    def tokenize(self, sentence: str) -> list[str]:
        """Cut a sentence the way this vocabulary's text was cut."""
        return TOKENIZERS[self.tokenizer](sentence)

    def encode(self, sentences: Sequence[str]) -> Text:
        """Encode new text. Tokens that the vocabulary lacks become ``<unk>``."""
        return self._renumber(*_number_tokens(sentences, self.tokenizer))

    def decode(self, ids: Iterable[int]) -> list[str]:
        """The tokens with these ids."""
        return [self.tokens[index] for index in ids]

    def _renumber(self, types: list[str], numbers: Int[np.ndarray, "M"]) -> Text:
        ids = np.array([self.id(token) for token in types], np.int32).take(numbers)
        marked = np.count_nonzero(numbers == UNKNOWN)  # <unk> in the text itself
        return Text(self, ids, oov=int(np.count_nonzero(ids == UNKNOWN) - marked))


@dataclass(frozen=True, eq=False)
class Text:
    """Sentences as one array of ids, with ``</s>`` after each.

    These are exactly the M tokens that a model predicts. ``oov`` counts those that
    were out of vocabulary and became ``<unk>``.
    """

    vocabulary: Vocabulary
    ids: Int[np.ndarray, "M"]
    oov: int = 0

    def __len__(self) -> int:
        return len(self.ids)

    def sentences(self) -> list[Int[np.ndarray, "length"]]:
        """The ids of each sentence, with its ``</s>``."""
        return split_at_ends(self.ids)

    def hold_out(self, most: int = 20_000) -> tuple[Text, Text]:
        """Split off the last sentences: a tenth of the text, up to ``most`` tokens.

        A line so long that it would take most of that is cut in two.
        """
        wanted = min(len(self) // 10, most)
        earliest = len(self) - wanted
        rest_of_line = int(np.argmax(self.ids[earliest - 1 :] == END))
        if rest_of_line > max(wanted // 2, LONG_LINE):
            kept, held_out = (
                np.insert(self.ids[:earliest], earliest, END),
                self.ids[earliest:],
            )
        else:
            kept, held_out = np.split(self.ids, [earliest + rest_of_line])
        return Text(self.vocabulary, kept), Text(self.vocabulary, held_out)


def encode(
    sentences: Sequence[str], tokenizer: str = "words", min_count: int = 1
) -> Text:
    """Encode training text with a vocabulary made from it, commonest words first.

    Words seen fewer than ``min_count`` times become ``<unk>``.
    """
    types, numbers = _number_tokens(sentences, tokenizer)
    counts = np.bincount(numbers, minlength=len(types))
    by_count = np.argsort(-counts, kind="stable")
    kept = by_count[counts[by_count] >= min_count]
    vocabulary = Vocabulary.of((types[number] for number in kept.tolist()), tokenizer)
    return vocabulary._renumber(types, numbers)


def check_encoded(text: object) -> None:
    """Refuse sentences where a :class:`Text` is needed."""
    if not isinstance(text, Text):
        raise InputError("encode the text first: seqcourse.encode(sentences)")


def split_at_ends(ids: Int[np.ndarray, "M"]) -> list[Int[np.ndarray, "length"]]:
    """Cut after each ``</s>``."""
    return np.split(ids, np.flatnonzero(ids[:-1] == END) + 1)


def previous_tokens(ids: Int[np.ndarray, "M"]) -> Int[np.ndarray, "M"]:
    """The token that a model reads just before it predicts each of ``ids``."""
    return np.insert(ids, 0, START)[:-1]


def _number_tokens(
    sentences: Sequence[str], tokenizer: str
) -> tuple[list[str], Int[np.ndarray, "M"]]:
    """Number tokens in order of first appearance: the types, and the text in them."""
    _check_tokenizer(tokenizer)
    _check_sentences(sentences)
    number = defaultdict(count(2).__next__, {END_TOKEN: END, UNKNOWN_TOKEN: UNKNOWN})
    tokenize, chunks = TOKENIZERS[tokenizer].cut, []
    for start in progress(range(0, len(sentences), CHUNK), "Reading", " blocks"):
        tokens: list[str] = []
        for sentence in sentences[start : start + CHUNK]:
            tokens += tokenize(sentence)
            tokens.append(END_TOKEN)
        chunks.append(np.array(itemgetter(*tokens)(number), np.int32, ndmin=1))
    numbers = np.concatenate(chunks)
    if START_TOKEN in number or np.count_nonzero(numbers == END) > len(sentences):
        marked = next(s for s in sentences if {START_TOKEN, END_TOKEN} & {*tokenize(s)})
        raise InputError(
            f"the sentence {marked[:60]!r}{'...' * (len(marked) > 60)} contains <s> or "
            "</s>: remove them, as each line gets its own"
        )
    return list(number), numbers


def _check_sentences(sentences: Sequence[str]) -> None:
    if isinstance(sentences, str) or not hasattr(sentences, "__getitem__"):
        raise InputError(
            f"expected a list of sentences, not one {type(sentences).__name__}: "
            "seqcourse.read_sentences(path) reads them from a file"
        )
    if len(sentences) == 0:
        raise InputError("there are no sentences")
    if not isinstance(first := next(iter(sentences)), str):
        raise InputError(f"each sentence must be a str, not a {type(first).__name__}")


def _check_tokenizer(name: str) -> None:
    if name not in TOKENIZERS:
        raise InputError(f"no tokenizer {name!r}: choose from {', '.join(TOKENIZERS)}")
