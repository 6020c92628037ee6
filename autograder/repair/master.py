"""The notebook that every submission is rebuilt from."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from autograder.repair import code
from autograder.repair.reading import SKIP_TAG


@dataclass(frozen=True)
class Slot:
    """One cell of the master."""

    cell: dict  # as it is graded
    shown: str  # its source as it was released

    @cached_property
    def nbgrader(self) -> dict:
        return self.cell["metadata"].get("nbgrader", {})

    @property
    def grade_id(self) -> str:
        return self.nbgrader.get("grade_id", "")

    @property
    def is_code(self) -> bool:
        return self.cell["cell_type"] == "code"

    @property
    def is_answer(self) -> bool:
        return self.nbgrader.get("solution", False)

    @property
    def is_marked(self) -> bool:
        return self.nbgrader.get("grade", False) or self.nbgrader.get("task", False)

    @property
    def is_test(self) -> bool:
        return self.is_code and self.is_marked and not self.is_answer

    @property
    def is_locked(self) -> bool:
        locked = self.is_marked or self.nbgrader.get("locked", False)
        return locked and not self.is_answer

    @property
    def is_skipped(self) -> bool:
        return SKIP_TAG in self.cell["metadata"].get("tags", [])

    @cached_property
    def text(self) -> str:
        return code.squashed(self.shown)

    @cached_property
    def lines(self) -> set[str]:
        return set(map(code.squashed, self.shown.split("\n")))


def slots_of(notebook: dict) -> list[Slot]:
    return [Slot(cell, "".join(cell["source"])) for cell in notebook["cells"]]


@dataclass(frozen=True)
class Master:
    name: str  # the file's, without .ipynb
    released: dict  # the notebook that students were given
    graded: Mapping[str, str]  # by grade id, locked cells with their hidden tests

    @property
    def assignment(self) -> str:
        """The folder of `assignments` that it comes from, if any."""
        return self.released["metadata"].get("seqgrade", {}).get("assignment", "")

    @cached_property
    def slots(self) -> list[Slot]:
        slots = []
        for slot in slots_of(self.released):
            if slot.is_answer and "checksum" not in slot.nbgrader:
                raise ValueError("a master must be released, or it holds solutions")
            source = self.graded.get(slot.grade_id) if slot.is_locked else None
            slots.append(Slot(slot.cell | {"source": source or slot.shown}, slot.shown))
        return slots

    @property
    def notebook(self) -> dict:
        """The released notebook with its hidden tests."""
        return self.released | {"cells": [slot.cell for slot in self.slots]}

    @cached_property
    def answers_to(self) -> dict[str, list[str]]:
        """For each cell with marks, the cells whose comments go with it."""
        groups: dict[str, list[str]] = {}
        answers: list[str] = []
        for slot in self.slots:
            if slot.is_answer or slot.nbgrader.get("task"):
                answers.append(slot.grade_id)
            if slot.is_marked:
                groups[slot.grade_id], answers = answers, []
        return groups

    @cached_property
    def paragraphs(self) -> list[str]:
        """The text of each Markdown cell that is not an answer."""
        given = [s for s in self.slots if s.text and not (s.is_code or s.is_answer)]
        return [slot.shown.strip() for slot in given]

    @cached_property
    def asks_for(self) -> dict[int, frozenset[str]]:
        """For each answer in code, the names that only its stub defines."""
        bound = {
            i: code.functions(slot.shown) or code.names(slot.shown).bound
            for i, slot in enumerate(self.slots)
            if slot.is_code and slot.is_answer
        }
        times = Counter(name for names in bound.values() for name in names)
        shared = {name for name in times if times[name] > 1} | self.provides
        return {i: names - shared for i, names in bound.items()}

    @cached_property
    def provides(self) -> frozenset[str]:
        """The names that locked cells bind."""
        cells = [slot.cell for slot in self.slots if slot.is_code and slot.is_locked]
        return frozenset().union(*(code.names(cell["source"]).bound for cell in cells))
