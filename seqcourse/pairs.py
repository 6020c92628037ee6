"""Parallel text: sentences with their translations."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from seqcourse.errors import InputError
from seqcourse.files import read_lines

NOT_A_LETTER = re.compile(r"\W+")
TATOEBA_ROW = re.compile(r"\d+\t[^\t]*\t\d+\t")  # Id, sentence, id, translation.
NUMBERED_ROW = re.compile(r"\d+\t[^\t]*\t\s*\S")
QUOTED = re.compile(r'"(?:[^"]|"")*+"')


class Pair(NamedTuple):
    """A sentence and a translation of it."""

    source: str
    target: str


def read_pairs(path: str | Path) -> list[Pair]:
    """Read lines of source, tab, target. Blank lines and later columns are skipped."""
    lines = read_lines(path)
    wanted, pairs = _sentence_columns(lines, path), []
    for number, line in enumerate(lines, start=1):
        if not line or line.isspace():
            continue
        columns = [column.strip() for column in line.split("\t")[wanted]]
        if len(columns) < 2:
            raise InputError(f"{path}, line {number}: no tab between source and target")
        if not all(columns):
            side = "target" if columns[0] else "source"
            raise InputError(f"{path}, line {number}: the {side} is empty")
        pairs.append(Pair(*columns))
    if not pairs:
        raise InputError(f"{path} is empty")
    if _quoted_by_a_spreadsheet([side for pair in pairs for side in pair]):
        return [Pair(*map(_unquoted, pair)) for pair in pairs]
    return pairs


def _sentence_columns(lines: list[str], path: str | Path) -> slice:
    """The first two, unless the lines are numbered."""
    rows = list(filter(str.strip, lines))
    if rows and all(map(TATOEBA_ROW.match, rows)):
        return slice(1, 4, 2)
    if len(rows) > 2 and all(map(NUMBERED_ROW.match, rows[1:])):  # After any headings.
        raise InputError(
            f"{path} has numbers in its first column: keep only source and target"
        )
    return slice(2)


def _quoted_by_a_spreadsheet(sides: list[str]) -> bool:
    """One quotes every cell, or those that hold a comma or a quotation mark."""
    marked = [side for side in sides if '"' in side]
    return all(map(QUOTED.fullmatch, marked)) and (
        len(marked) == len(sides) or all("," in s or '""' in s for s in marked)
    )


def _unquoted(side: str) -> str:
    return side[1:-1].replace('""', '"').strip() if '"' in side else side


def linked_groups(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Group the pairs that are linked by a chain of shared sentences.

    Case, spacing and punctuation do not make two sentences different.
    """
    parent = list(range(len(pairs)))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    for side in zip(*pairs, strict=True):
        first_seen: dict[str, int] = {}
        for index, sentence in enumerate(side):
            letters = NOT_A_LETTER.sub("", sentence.lower())
            parent[root(index)] = root(first_seen.setdefault(letters, index))
    groups = defaultdict(list)
    for index, pair in enumerate(pairs):
        groups[root(index)].append(pair)
    return list(groups.values())


def hold_out(pairs: Sequence[Pair], most: int = 1000) -> tuple[list[Pair], list[Pair]]:
    """Set aside a twentieth of the pairs, up to ``most``, that share no sentence.

    They come from all over, as files are often sorted. From under 200 pairs none can
    be spared, and both parts are the whole.
    """
    groups, wanted = linked_groups(pairs), min(len(pairs) // 20, most)
    random.Random(0).shuffle(groups)
    kept: list[Pair] = []
    held_out: list[Pair] = []
    for group in groups:
        (held_out if len(held_out) + len(group) <= wanted else kept).extend(group)
    return (kept, held_out) if len(held_out) >= 10 else (list(pairs), list(pairs))
