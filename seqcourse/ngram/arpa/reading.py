"""From an ARPA file to a back-off table."""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np

from seqcourse.errors import InputError
from seqcourse.ngram.counts import check_order
from seqcourse.ngram.keys import UNSEEN, find
from seqcourse.ngram.table import BackoffModel, Table
from seqcourse.progress import progress
from seqcourse.text import (
    END,
    END_TOKEN,
    START,
    START_TOKEN,
    UNKNOWN,
    UNKNOWN_TOKEN,
    Vocabulary,
)

if TYPE_CHECKING:
    from jaxtyping import Float, Int

LN_10 = np.log(10)
MISSING_UNKNOWN = -100.0  # What KenLM gives <unk> in a file without it.
NEVER = -1e12  # A lower log₁₀ makes any text's perplexity overflow: it is zero.
MAX_NGRAMS = 200_000_000
MAX_LINE_BYTES = 2**20
START_NUMBER = -1  # <s> while reading, before it merges with </s>.

Lines = Iterator[tuple[int, bytes]]


class Section(NamedTuple):
    """The lines of one order, in the file's own order and in log₁₀."""

    ngrams: Int[np.ndarray, "lines n"]
    probability: Float[np.ndarray, "lines"]
    left_over: Float[np.ndarray, "lines"]


def read_arpa(path: Path) -> BackoffModel:
    """Read an ARPA file. Unless it names a tokeniser, text is cut at white space."""
    numbers = {END_TOKEN: END, UNKNOWN_TOKEN: UNKNOWN, START_TOKEN: START_NUMBER}
    number = defaultdict(count(2).__next__, {t.encode(): i for t, i in numbers.items()})
    try:
        with path.open("rb") as file:
            lines = _numbered_lines(file)
            tokenizer, sizes = _read_header(lines)
            sections = []
            for n, size in enumerate(progress(sizes, "Reading", " orders"), start=1):
                sections.append(_read_section(lines, n, size, number))
                number.default_factory = None  # The unigrams list every word.
                _expect(lines, f"\\{n + 1}-grams:" if n < len(sizes) else "\\end\\")
        words = [word.decode() for word, i in number.items() if i != START_NUMBER]
        if "<UNK>" in words and UNKNOWN not in sections[0].ngrams:
            _use_as_unknown("<UNK>", words, sections)
        return _assemble(Vocabulary(tuple(words), tokenizer), sections)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not a usable model: save it in UTF-8") from None
    except InputError as error:
        raise InputError(f"{path} is not a usable model: {error}") from None


def _numbered_lines(file: BinaryIO) -> Lines:
    """The lines that are not blank. An endless one is never held in memory."""
    for at, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES), b""), 1):
        if len(line) == MAX_LINE_BYTES:
            raise InputError(f"line {at} is too long: the limit is 1 MiB")
        if not line.isspace():
            yield at, line


def _read_header(lines: Lines) -> tuple[str, list[int]]:
    """Read up to and including the heading of the unigrams."""
    tokenizer, sizes = "whitespace", list[int]()
    for _, line in islice(lines, 1000):
        if named := re.search(rb"# tokenizer: ([!-~]+)", line):
            tokenizer = named[1].decode()
        elif size := re.match(
            rb"\s*ngram +%d *= *(\d{1,10})\s*$" % (len(sizes) + 1), line
        ):
            sizes.append(int(size[1]))
        elif sizes and line.strip() == b"\\1-grams:":
            check_order(len(sizes))
            if sum(sizes) > MAX_NGRAMS:
                raise InputError(f"it has more than {MAX_NGRAMS:,} n-grams")
            return tokenizer, sizes
    raise InputError("it is neither a model file nor ARPA, uncompressed and in UTF-8")


def _expect(lines: Lines, heading: str) -> None:
    at, line = next(lines, (0, b""))
    if line.strip() != heading.encode():
        raise InputError(f"line {at} should be {heading}" if at else "it is cut short")


def _read_section(lines: Lines, n: int, size: int, number: dict[bytes, int]) -> Section:
    tokens, probability, left_over = array("i"), array("d"), array("d")
    for at, line in islice(lines, size):
        fields = line.split()
        try:
            if not n < len(fields) <= n + 2:
                raise ValueError
            probability.append(float(fields[0]))
            left_over.append(float(fields[-1]) if len(fields) > n + 1 else 0.0)
            tokens.extend(map(number.__getitem__, fields[1 : n + 1]))
        except ValueError:
            raise InputError(f"line {at} should be one of {size} {n}-grams") from None
        except KeyError:
            raise InputError(f"line {at} has a word that the 1-grams lack") from None
    ngrams = np.asarray(tokens).reshape(-1, n)
    section = Section(ngrams, np.asarray(probability), np.asarray(left_over))
    if not ((section.probability <= 0).all() and (section.left_over < 38).all()):
        raise InputError(
            f"a {n}-gram has a probability above 1, a huge weight or no number"
        )
    return section


def _use_as_unknown(word: str, words: list[str], sections: list[Section]) -> None:
    """Renumber another toolkit's spelling of ``<unk>``, and the words after it."""
    number = words.index(word)
    del words[number]
    for ngrams, _, _ in sections:
        ngrams[ngrams == number] = UNKNOWN
        ngrams[ngrams > number] -= 1


def _assemble(vocabulary: Vocabulary, sections: list[Section]) -> BackoffModel:
    """Give each n-gram its key, and sort each order by key."""
    tables: list[Table] = []
    left_over = np.zeros(1)
    for n, section in enumerate(sections, start=1):
        ngrams, probability, as_context = (
            _merge_markers(section) if n == 1 else _within_sentences(section)
        )
        keys = ngrams[:, 0].astype(np.int64)
        for table, column in zip(tables, ngrams.T[1:], strict=True):
            context = find(table.keys, keys)
            if (context == UNSEEN).any():
                raise InputError(
                    f"a {n}-gram's context is not among the shorter n-grams"
                )
            keys = context * len(vocabulary) + column
        by_key = keys.argsort()
        if (np.diff(keys[by_key]) == 0).any():
            raise InputError(f"a {n}-gram is listed twice")
        tables.append(Table(keys[by_key], _ln(probability[by_key]), _ln(left_over)))
        left_over = as_context[by_key]
    return BackoffModel(vocabulary, tables)


def _merge_markers(unigrams: Section) -> Section:
    """Give one row to ``<s>`` and ``</s>``, and one to ``<unk>`` if it is missing."""
    ngrams, _, left_over = unigrams
    is_start, is_end = ngrams[:, 0] == START_NUMBER, ngrams[:, 0] == END
    if is_start.sum() != 1 or is_end.sum() != 1:
        raise InputError("the 1-grams must list <s> and </s> once each")
    left_over[is_end] = left_over[is_start]
    merged = Section(*(column[~is_start] for column in unigrams))
    if UNKNOWN in ngrams:
        return merged
    return Section(
        np.vstack([merged.ngrams, [UNKNOWN]]),
        np.append(merged.probability, MISSING_UNKNOWN),
        np.append(merged.left_over, 0.0),
    )


def _within_sentences(section: Section) -> Section:
    """Drop n-grams that no sentence can contain, such as ``<s> <s>`` or ``</s> a``."""
    ngrams = section.ngrams
    possible = (ngrams[:, 1:] != START_NUMBER).all(1) & (ngrams[:, :-1] != END).all(1)
    ngrams[ngrams == START_NUMBER] = START
    return Section(*(column[possible] for column in section))


def _ln(log10: Float[np.ndarray, "rows"]) -> Float[np.ndarray, "rows"]:
    return (np.where(log10 < NEVER, -np.inf, log10) * LN_10).astype(np.float32)
