"""From a back-off table to an ARPA file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seqcourse.errors import InputError
from seqcourse.ngram.arpa.reading import LN_10, MAX_LINE_BYTES
from seqcourse.ngram.counts import spell_tokens
from seqcourse.ngram.keys import spell
from seqcourse.ngram.table import BackoffModel
from seqcourse.progress import progress
from seqcourse.text import (
    END,
    START_TOKEN,
)

if TYPE_CHECKING:
    from jaxtyping import Float

LOG_ZERO = -99.0  # The format has no infinity.
CHUNK = 2**16


def write_arpa(model: object, path: Path) -> None:
    """Write a back-off model, with its tokeniser in a comment."""
    if not isinstance(model, BackoffModel):
        raise InputError("only back-off models can be written as ARPA")
    longest = max(len(token.encode()) for token in model.vocabulary.tokens)
    if (longest + 64) * model.order >= MAX_LINE_BYTES:  # It could not be read back.
        raise InputError(f"a token of {longest:,} bytes is too long for an ARPA file")
    if any(len(token.encode().split()) != 1 for token in model.vocabulary.tokens):
        raise InputError("ARPA cannot hold a token with white space in it")
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"# tokenizer: {model.vocabulary.tokenizer}\n\n\\data\\\n")
        for n, table in enumerate(model.tables, start=1):
            file.write(f"ngram {n}={len(table.keys) + (n == 1)}\n")
        for n, table in enumerate(model.tables, start=1):
            file.write(f"\n\\{n}-grams:\n")
            chunks = range(0, len(table.keys), CHUNK)
            for start in progress(chunks, f"Writing {n}-grams", " blocks"):
                rows = np.arange(start, min(start + CHUNK, len(table.keys)))
                file.write("".join(_format_lines(model, n, rows)))
        file.write("\n\\end\\\n")


def _format_lines(model: BackoffModel, n: int, rows: np.ndarray) -> Iterator[str]:
    ngrams = spell([table.keys for table in model.tables[:n]], rows)
    columns = spell_tokens(model.vocabulary, ngrams).T.tolist()
    columns.insert(0, _log10(np.minimum(model.tables[n - 1].log_probability[rows], 0)))
    template = "%.7g\t" + " ".join(["%s"] * n)
    if n < model.order:
        columns.append(_log10(model.tables[n].log_left_over[rows]))
        template += "\t%.7g"
    if n == 1 and rows[0] == END:  # One row, two lines: <s> has its γ and </s> its P.
        columns[0].insert(0, LOG_ZERO)
        columns[1].insert(0, START_TOKEN)
        for left_overs in columns[2:]:
            left_overs.insert(1, 0)
    return map(f"{template}\n".__mod__, zip(*columns, strict=True))


def _log10(natural_logs: Float[np.ndarray, "rows"]) -> list[float]:
    return np.maximum(natural_logs / LN_10, LOG_ZERO).tolist()
