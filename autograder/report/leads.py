"""The likenesses in a class's answers that a person may want to look into."""

import ast
import json
import re
import textwrap
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import seqcourse
from autograder.layout import Layout
from autograder.repair.master import Slot, slots_of
from autograder.report.similarity import Comparison

MODEL = "the model answer"
MAX_NOTEBOOK_BYTES = 2**25


class Exhibit(NamedTuple):
    """Two texts to read side by side."""

    question: str
    likeness: float
    titles: tuple[str, str]
    texts: tuple[str, str]
    renamed: bool = False


@dataclass
class Leads:
    """Those with the most questions alike come first."""

    groups: list[tuple[tuple[str, ...], list[Exhibit]]] = field(default_factory=list)
    echoes: list[tuple[tuple[str, ...], list[Exhibit]]] = field(default_factory=list)


def find_leads(layout: Layout, name: str, students: list[str]) -> Leads:
    groups: dict[tuple[str, ...], list[Exhibit]] = defaultdict(list)
    echoes: dict[tuple[str, ...], list[Exhibit]] = defaultdict(list)
    package = package_functions()
    for path in sorted(layout.source(name).glob("*.ipynb")):
        starters = _answers(layout.release(name) / path.name)
        work = {s: _answers(layout.autograded(name, s) / path.name) for s in students}
        for question, model in _answers(path).items():
            answers = {
                s: own[question].shown for s, own in work.items() if question in own
            }
            starter = starters.get(question, model).shown
            comparison = Comparison(answers, starter, model.shown, model.is_code)
            for group in comparison.groups():
                a, b = group.students[:2]
                texts = answers[a], answers[b]
                exhibit = Exhibit(question, group.likeness, (a, b), texts)
                groups[tuple(sorted(group.students))].append(exhibit)
            sources = {MODEL: _model_text(model)} | (package if model.is_code else {})
            for echo in comparison.echoes(sources):
                titles = echo.student, echo.source
                texts = answers[echo.student], sources[echo.source]
                exhibit = Exhibit(question, echo.likeness, titles, texts, echo.renamed)
                echoes[echo.student,].append(exhibit)
    return Leads(_ranked(groups), _ranked(echoes))


def _ranked(
    leads: dict[tuple[str, ...], list[Exhibit]],
) -> list[tuple[tuple[str, ...], list[Exhibit]]]:
    return sorted(leads.items(), key=lambda lead: (-len(lead[1]), lead[0]))


def _model_text(model: Slot) -> str:
    """Without nbgrader's markers, or the rubric that follows a written answer."""
    text = re.sub(r"(?m)^.*### (BEGIN|END) SOLUTION.*\n?", "", model.shown)
    return text.partition("**Rubric")[0].strip()


def _answers(path: Path) -> dict[str, Slot]:
    """By grade id. A notebook that is absent or unreadable has none."""
    try:
        if path.stat().st_size > MAX_NOTEBOOK_BYTES:
            return {}
        slots = slots_of(json.loads(path.read_bytes()))
        return {slot.grade_id: slot for slot in slots if slot.is_answer}
    except (FileNotFoundError, ValueError, KeyError):
        return {}


def package_functions() -> dict[str, str]:
    """The source of each function and method that students install, by its place."""
    functions, root = {}, Path(seqcourse.__file__).parent
    for path in sorted(root.rglob("*.py")):
        text = path.read_text("utf-8")
        lines, nodes = text.split("\n"), ast.parse(text).body
        nodes += [m for n in nodes if isinstance(n, ast.ClassDef) for m in n.body]
        for node in nodes:
            if isinstance(node, ast.FunctionDef):
                place = f"{path.relative_to(root.parent).as_posix()}:{node.lineno}"
                body = lines[node.body[0].lineno - 1 : node.end_lineno]
                functions[f"{node.name} in {place}"] = textwrap.dedent("\n".join(body))
    return functions
