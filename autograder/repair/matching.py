"""Deciding which of a student's cells stands for which cell of the master.

The surest evidence is used first: ids, then the same text, then the name that a cell
defines, then most of its lines, and last its place between its neighbours.
"""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from autograder.repair import code
from autograder.repair.master import Master, Slot
from autograder.repair.reading import Cell

MAX_JOINED = 20_000  # characters: each join parses the whole again
FENCE = re.compile(r"^```.*\n?", re.MULTILINE)


class Matching:
    def __init__(self, master: Master, cells: list[Cell]) -> None:
        self.master, self.slots = master, master.slots
        self.repairs: set[str] = set()
        whole = map(_dedented, self._rejoined(cells))
        self.cells = [piece for cell in whole for piece in self._parted(cell)]
        self.slot_of: dict[int, int] = {}  # from a place in `cells` to one in `slots`
        self.claims: dict[int, list[int]] = defaultdict(list)  # and back again
        self._by_id()
        self._by_text()
        self._by_name()
        self._by_lines()
        self._by_place()

    def attempts(self, slot: int) -> list[int]:
        """The slot's cells that are neither empty nor as they were released."""
        untouched = "", self.slots[slot].text
        claims = sorted(self.claims[slot])
        return [
            n for n in claims if code.squashed(self.cells[n].source) not in untouched
        ]

    def tested(self, slot: int, versions: list[int]) -> list[int]:
        """Those above the answer's test, if any are: what running all cells checks."""
        tests = (i for i in range(slot, len(self.slots)) if self.slots[i].is_test)
        end = next((max(self.claims[i]) for i in tests if self.claims[i]), 0)
        return [n for n in versions if n < end] or versions

    def _claim(self, n: int, i: int, repair: str = "") -> None:
        self.slot_of[n] = i
        self.claims[i].append(n)
        cell, slot = self.cells[n], self.slots[i]
        if repair and slot.is_answer:
            self.repairs.add(repair)
        if slot.is_answer and cell.is_code != slot.is_code:
            self.repairs.add("An answer's cell was of the wrong type")
            source = FENCE.sub("", cell.source) if slot.is_code else cell.source
            self.cells[n] = replace(cell, is_code=slot.is_code, source=source)

    def _unclaimed(self) -> list[tuple[int, Cell]]:
        return [(n, c) for n, c in enumerate(self.cells) if n not in self.slot_of]

    def _rejoined(self, cells: list[Cell]) -> list[Cell]:
        """Put together a function that was split between cells."""
        joined = cells[:1]
        for cell in cells[1:]:
            if _continues(joined[-1], cell):
                self.repairs.add("A cell was split inside a block")
                first = joined[-1] if joined[-1].grade_id else cell
                joined[-1] = replace(
                    first, source=f"{joined[-1].source}\n{cell.source}"
                )
            else:
                joined.append(cell)
        return joined

    def _parted(self, cell: Cell) -> Iterator[Cell]:
        """Part the master's paragraphs from an answer that was typed among them."""
        texts = [] if cell.is_code or cell.is_answer else self.master.paragraphs
        rest = cell.source
        if rest.strip() not in texts:
            for text in texts:
                before, found, after = rest.partition(text)
                if found and (before[-1:] in "\n") and (after[:1] in "\n"):
                    yield from self._note(cell, before)
                    yield Cell(False, text)
                    rest = after
        yield from [cell] if rest is cell.source else self._note(cell, rest)

    def _note(self, cell: Cell, text: str) -> list[Cell]:
        note = Cell(False, text.strip("\n"), attachments=cell.attachments)
        return [note] if text.strip() else []

    def _by_id(self) -> None:
        grade_ids = {s.grade_id: i for i, s in enumerate(self.slots) if s.grade_id}
        ids = {s.cell["id"]: i for i, s in enumerate(self.slots) if s.cell.get("id")}
        for n, cell in self._unclaimed():
            if cell.grade_id in grade_ids:
                self._claim(n, grade_ids[cell.grade_id])
            elif cell.id in ids:
                self._claim(n, ids[cell.id], "Cells had lost their metadata")

    def _by_text(self) -> None:
        """Of several slots with the same text, take the next after the last match."""
        alike, last = defaultdict(list), -1
        for i, slot in enumerate(self.slots):
            alike[slot.is_code, slot.text].append(i)
        for n, cell in enumerate(self.cells):
            if n not in self.slot_of and (text := code.squashed(cell.source)):
                same = alike.get((cell.is_code, text), [])
                # A second copy of code that students may edit is their own to place.
                free = [i for i in same if not self.claims[i] or self._is_fixed(i)]
                if free:
                    i = next((i for i in free if i > last), free[-1])
                    self._claim(n, i, "Cells had lost their metadata")
            last = self.slot_of.get(n, last)

    def _is_fixed(self, i: int) -> bool:
        slot = self.slots[i]
        return slot.is_answer or slot.is_locked or slot.is_skipped

    def _by_name(self) -> None:
        defined = {n: code.functions(cell.source) for n, cell in self._unclaimed()}
        run = code.functions("\n".join(c.source for c in self.cells if c.is_code))
        for i, wanted in self.master.asks_for.items():
            found = [
                n for n in defined if wanted & defined[n] and n not in self.slot_of
            ]
            if found and not self.attempts(i):
                in_code = [n for n in found if self.cells[n].is_code]
                best = self.tested(i, in_code or found)[-1]
                if in_code or not (self.claims[i] or wanted & run):  # or it is a note
                    self._claim(best, i, "An answer was found by the name it defines")

    def _by_lines(self) -> None:
        """Recognise given code that was edited or cut up, above all an exploration."""
        given = [
            i
            for i, slot in enumerate(self.slots)
            if slot.is_code and not slot.is_answer and not self.claims[i]
        ]
        last = -1
        for n, cell in enumerate(self.cells if given else []):
            if n not in self.slot_of and cell.is_code:
                lines = set(map(code.squashed, cell.source.split("\n"))) - {""}
                shared = {i: len(lines & self.slots[i].lines) for i in given}
                best = min(given, key=lambda i: (-shared[i], i < last))
                if 2 * shared[best] > len(lines):
                    self._claim(n, best)
            last = self.slot_of.get(n, last)

    def _by_place(self) -> None:
        """Take what was written under the question, or under an untouched stub."""
        for i, slot in enumerate(self.slots):
            if not slot.is_answer or self.attempts(i):
                continue
            if slot.is_code and code.functions(slot.shown) and not slot.is_marked:
                continue  # Its name would have found it.
            starts = sorted(self.claims[i - 1])[-1:] if i else [-1]
            for start in starts + self.claims[i]:
                for n in range(start + 1, len(self.cells)):
                    if n in self.slot_of:
                        break
                    if _could_answer(self.cells[n], slot):
                        self._claim(n, i, "An answer was found by its place")


def _dedented(cell: Cell) -> Cell:
    """Jupyter runs a cell that is indented throughout."""
    is_indented = cell.is_code and cell.source.lstrip("\n")[:1] in (" ", "\t")
    return replace(cell, source=textwrap.dedent(cell.source)) if is_indented else cell


def _continues(first: Cell, second: Cell) -> bool:
    """Whether `second` is the rest of a block that `first` begins."""
    if not (first.is_code and second.is_code) or len(first.source) > MAX_JOINED:
        return False
    lines = (line for line in second.source.split("\n") if line.strip()[:1] not in "#")
    if not next(lines, "")[:1].isspace():
        return False
    same = first.grade_id and first.grade_id == second.grade_id
    whole = code.compiles(first.source) and code.compiles(
        textwrap.dedent(second.source)
    )
    return bool(same or not whole) and code.compiles(f"{first.source}\n{second.source}")


def _could_answer(cell: Cell, slot: Slot) -> bool:
    if not cell.source.strip():
        return False
    if slot.is_code:
        return cell.is_code
    return not cell.is_code or not code.statements(cell.source)  # prose in a code cell
