"""All that the marks of a class depend on, apart from the submissions."""

import hashlib
import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from importlib import resources
from pathlib import Path
from typing import Any, Self

from nbgrader.utils import find_all_files
from traitlets.config.loader import Config, LazyConfigValue

from autograder.assignment import assignment_folder, assignment_names
from autograder.course import CourseError
from autograder.grading.masters import load_masters
from autograder.layout import Layout
from autograder.repair import Master
from autograder.repair.steps import steps_of
from autograder.sandbox.limits import Limits


@dataclass(frozen=True)
class Job:
    layout: Layout
    name: str
    masters: list[Master]
    files: dict[str, Path]  # the assignment's data files, by relative name
    seed: str
    limits: Limits
    confined: bool

    @classmethod
    def of(cls, layout: Layout, name: str, confined: bool) -> Self:
        masters = load_masters(layout, name)
        for master in masters:  # Refuse a test cell now, rather than for each student.
            steps_of(master.notebook)
            if master.assignment not in ("", *assignment_names()):
                raise CourseError(
                    f"{master.name}.ipynb has the tasks of {master.assignment!r}, "
                    "which the installed seqcourse lacks"
                )
        seed = layout.course.seed() if any(m.assignment for m in masters) else ""
        files, limits = _data_files(layout, name), _limits(layout.config)
        return cls(layout, name, masters, files, seed, limits, confined)

    @cached_property
    def inputs(self) -> str:
        """A digest of all this and of the grading code. It does not reveal the seed."""
        cells = [[slot.cell for slot in master.slots] for master in self.masters]
        settings = self.seed, self.limits, self.confined, self.layout.course.book_url
        digest = hashlib.sha256(repr((cells, settings, list(self.files))).encode())
        for path in *self.files.values(), *self._code_files():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def private_folders(self) -> list[Path]:
        layout, directories = self.layout, self.layout.directories
        steps = "source", "submitted", "autograded", "feedback"
        folders = [layout.root / getattr(directories, f"{s}_directory") for s in steps]
        return [layout.course.root, layout.root, *filter(Path.is_dir, folders)]

    def _code_files(self) -> list[Path]:
        ours = Path(str(resources.files("autograder")))
        folders = [ours / name for name in ("grading", "repair", "sandbox")]
        paths = list(ours.glob("*.py"))
        if names := sorted({master.assignment for master in self.masters} - {""}):
            folders += map(assignment_folder, names)
            paths += folders[-1].parent.glob("*.py")  # which assignments share
            folders.append(Path(str(resources.files("seqcourse"))))
        paths += [path for folder in folders for path in folder.rglob("*.*")]
        return sorted(p for p in paths if p.suffix in (".py", ".toml", ".html"))


def _data_files(layout: Layout, name: str) -> dict[str, Path]:
    """Those that nbgrader would copy over a student's own."""
    source = layout.source(name)
    paths = find_all_files(str(source), [*layout.directories.ignore, "*.ipynb"])
    kept = _setting(layout.config, "Autograde", "exclude_overwriting", {})
    files = {str(Path(path).relative_to(source)): Path(path) for path in sorted(paths)}
    return {key: path for key, path in files.items() if key not in kept.get(name, [])}


def _limits(config: Config) -> Limits:
    """nbgrader's time-out for a cell, and whatever is set as `c.Sandbox.NAME`."""
    limits = Limits()
    seconds = _setting(config, "ExecutePreprocessor", "timeout", limits.cell_seconds)
    seconds = _setting(config, "Execute", "timeout", seconds)
    seconds = seconds if seconds and seconds > 0 else 3600  # nbgrader's "no limit"
    total = max(limits.total_seconds, 10 * seconds)
    names = [field.name for field in fields(limits)]
    chosen: dict[str, Any] = {"cell_seconds": seconds, "total_seconds": total}
    for name, value in config.get("Sandbox", {}).items():
        if name not in names or not isinstance(value, int | float) or value <= 0:
            raise CourseError(
                f"c.Sandbox.{name} = {value!r} is not understood; "
                f"give a positive number for any of {', '.join(names)}"
            )
        chosen[name] = value if name.endswith("seconds") else math.ceil(value)
    return replace(limits, **chosen)


def _setting(config: Config, section: str, name: str, default: Any) -> Any:
    value = config.get(section, {}).get(name, default)
    return value.get_value(default) if isinstance(value, LazyConfigValue) else value
