"""An assignment: its tasks, their model solutions and their known wrong solutions."""

import ast
import importlib
import linecache
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from pathlib import Path

from autograder.task import Task

PACKAGE = "assignments"


@dataclass(frozen=True)
class Mistake:
    """A plausible wrong solution."""

    name: str
    says: str  # completes "This is what you get when ..."
    section: str
    source: str
    implementation: Callable


@dataclass(frozen=True)
class Assignment:
    """The tasks of one folder, beside solutions.py, mistakes.toml and notebook.md."""

    folder: Path
    tasks: Sequence[Task]

    @property
    def name(self) -> str:
        return _name_of(self.folder.name)

    def task(self, name: str) -> Task:
        for task in self.tasks:
            if task.name == name:
                return task
        raise LookupError(f"the assignment {self.name} has no task called {name}")

    @property
    def preamble(self) -> str:
        """The imports and constants of solutions.py, which students get too."""
        return self._solutions[0]

    def solution(self, task: Task) -> str:
        """The source of a task's model solution."""
        return self._solutions[1][task.name]

    def define(self, task: Task, source: str) -> Callable:
        """Run the preamble and `source` as a notebook would, and return the answer."""
        filename = f"<{task.name} {hash(source):x}>"
        linecache.cache[filename] = (0, None, source.splitlines(True), filename)
        namespace: dict = {"__name__": "__main__"}
        exec(self.preamble, namespace)
        exec(compile(source, filename, "exec"), namespace)
        return namespace[task.name]

    def mistakes(self, task: Task) -> list[Mistake]:
        """The task's entries in mistakes.toml, each an edit of the model solution."""
        mistakes = []
        for name, entry in self._catalogue.get(task.name, {}).items():
            source = self.solution(task)
            for old, new in entry["edits"]:
                if old not in source:
                    raise ValueError(f"{task.name}.{name}: no {old!r} in the solution")
                source = source.replace(old, new)
            section = entry.get("section", task.section)
            implementation = self.define(task, source)
            mistakes.append(
                Mistake(name, entry["says"], section, source, implementation)
            )
        return mistakes

    @cached_property
    def _catalogue(self) -> dict[str, dict[str, dict]]:
        return tomllib.loads((self.folder / "mistakes.toml").read_text("utf-8"))

    @cached_property
    def _solutions(self) -> tuple[str, dict[str, str]]:
        return split_definitions((self.folder / "solutions.py").read_text("utf-8"))


def split_definitions(text: str) -> tuple[str, dict[str, str]]:
    """What lies between a module's docstring and its first definition, and each one."""
    module, lines = ast.parse(text), text.splitlines()
    nodes = [n for n in module.body if isinstance(n, ast.FunctionDef | ast.ClassDef)]
    firsts = [min(n.lineno for n in [node, *node.decorator_list]) - 1 for node in nodes]
    start = module.body[0].end_lineno if ast.get_docstring(module) else 0
    return "\n".join(lines[start : firsts[0]]).strip(), {
        node.name: "\n".join(lines[first : node.end_lineno])
        for node, first in zip(nodes, firsts, strict=True)
    }


def assignment_names() -> list[str]:
    folders = resources.files(PACKAGE).iterdir()
    names = (f.name for f in folders if f.joinpath("notebook.md").is_file())
    return sorted(map(_name_of, names))


def _name_of(folder: str) -> str:
    """A folder is a Python package, so it has underscores where a name has hyphens."""
    return folder.replace("_", "-")


def assignment_folder(name: str) -> Path:
    """Found without importing the tasks, which may load torch."""
    if name not in assignment_names():
        raise LookupError(f"this version of seqcourse has no assignment called {name}")
    return Path(str(resources.files(PACKAGE) / name.replace("-", "_")))


def load_assignment(name: str) -> Assignment:
    folder = assignment_folder(name)
    module = importlib.import_module(f"{PACKAGE}.{folder.name}.tasks")
    return Assignment(folder, module.TASKS)
