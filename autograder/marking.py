"""Marking a submission: its code runs in a sandbox, and its marks are decided here.

with Marker("perplexity", seed, private=[course.root]) as marker:
    results = marker.mark([Code(answer), Check("perplexity", out_of=8)])
"""

import time
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PurePath
from typing import Self, TypeAlias

from autograder import feedback, results
from autograder.assignment import Mistake, load_assignment
from autograder.course import CourseError
from autograder.judge import diagnose, judge, on_each_case
from autograder.patience import Patience
from autograder.results import StepResult
from autograder.sandbox import preload
from autograder.sandbox.limits import MB, Limits, Trouble
from autograder.sandbox.process import SandboxError, Server
from autograder.sandbox.session import CellRun, Role, Session, printable
from autograder.task import PUBLIC_SEED, Trial
from autograder.watch import ALWAYS_FORBIDDEN, OURS

__all__ = [
    "Asserts",
    "Check",
    "Code",
    "Limits",
    "Marker",
    "SandboxError",
    "Step",
    "StepResult",
    "Trouble",
]


@dataclass(frozen=True)
class Code:
    """A cell that earns nothing itself. IPython's syntax is allowed.

    Leave out the cell that makes the notebook's `checker`, and `checker.summary()`.
    """

    source: str


@dataclass(frozen=True)
class Check:
    """A task of the assignment, tried on the answer that the cells so far define."""

    task: str
    out_of: float
    hidden: bool = True  # the course's cases, or else the public ones


@dataclass(frozen=True)
class Asserts:
    """A plain nbgrader test cell, with its hidden tests and their marker lines."""

    source: str
    out_of: float

    @property
    def visible(self) -> str:
        """The cell as students have it."""
        lines, hidden = [], False
        for line in self.source.split("\n"):
            if "BEGIN HIDDEN TESTS" in line or "END HIDDEN TESTS" in line:
                hidden = "BEGIN HIDDEN TESTS" in line
            elif not hidden:
                lines.append(line)
        return "\n".join(lines)


Step: TypeAlias = Code | Check | Asserts


class Marker:
    """Marks submissions to one assignment, one at a time. Make one in each worker.

    `assignment` is a folder of `assignments`, or None for an instructor's own.
    `sources` are the instructor's code cells; what they import is loaded only once.
    `files` maps a relative name to a file that each submission finds in its folder.
    `private` holds folders that must stay unreadable wherever they lie: the course.
    Entering raises `SandboxError` if `confined` and this machine has no sandbox.
    `fallback_account` is for root in a container without Landlock: see `Confinement`.
    """

    def __init__(
        self,
        assignment: str | None,
        seed: str = "",
        *,
        sources: Iterable[str] = (),
        files: Mapping[str, Path] | None = None,
        private: Iterable[Path] = (),
        limits: Limits | None = None,
        book_url: str = "",
        confined: bool = True,
        fallback_account: str = "",
    ) -> None:
        self._name, self._seed, self._book_url = assignment, seed, book_url
        self._sources = dict.fromkeys(sources)
        self._files = dict(files or {})
        self._private = [str(path.resolve()) for path in private]
        self._limits = limits or Limits()
        self._confined, self._account = confined, fallback_account

    def __enter__(self) -> Self:
        withheld = ALWAYS_FORBIDDEN if self._name else OURS
        local = {PurePath(name).parts[0].removesuffix(".py") for name in self._files}
        modules = preload.imported_by(self._sources, except_for={*withheld, *local})
        self._server = Server(modules, self._limits, self._confined)
        try:
            tasks = load_assignment(self._name).tasks if self._name else []
            self._tasks = {task.name: task for task in tasks}
            for name in self._tasks:
                _trials(self._name, name, self._seed)
            probes = {t.name: (t.probe.__module__, t.probe.__name__) for t in tasks}
            modules += [module for module, _ in probes.values()]
            self._server.configure(
                modules=[*modules, *(preload.loaded_here(modules) if tasks else [])],
                probes=probes,
                withheld=withheld,
                private=self._private,
                account=self._account,
            )
        except BaseException:
            self._server.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def mark(
        self, steps: Sequence[Step], files: Mapping[str, Path] | None = None
    ) -> list[StepResult]:
        """One result for each step, in order. Nothing a student does makes it raise.

        `files` are the student's other files. The assignment's win a clash of names.
        """
        new_session = partial(
            Session,
            self._server,
            _beside(self._files, files or {}, self._limits),
            seed=zlib.crc32(ascii([s for s in steps if isinstance(s, Code)]).encode()),
            harmful=set(),
        )
        with new_session(deadline=self._deadline()) as session:
            marked = self._run(session, steps, with_hidden=True)
        shown = list(marked)
        # Once a process has met a hidden test, whatever it says might quote it.
        hiding = (n for n, step in enumerate(steps) if _hides_tests(step))
        first = next(hiding, len(steps))
        if speaking := [n for n in range(first, len(steps)) if _speaks(marked[n])]:
            end = speaking[-1] + 1
            with new_session(deadline=self._deadline()) as session:
                again = self._run(session, steps[:end], with_hidden=False)
            shown[first:end] = again[first:]
        return list(map(_result, steps, marked, shown))

    def _deadline(self) -> float:
        return time.monotonic() + self._limits.total_seconds

    def _run(
        self, session: Session, steps: Sequence[Step], with_hidden: bool
    ) -> list[CellRun | StepResult]:
        only_tasks = self._name and not any(isinstance(s, Asserts) for s in steps)
        seconds = self._limits.cell_seconds
        seconds = min(seconds, self._limits.answer_seconds) if only_tasks else seconds
        runs: list[CellRun | StepResult] = []
        cells = [step.source for step in steps if isinstance(step, Code)]
        patience = Patience(cell for cell in cells if cell not in self._sources)
        for number, step in enumerate(steps, start=1):
            name = f"<cell {number}>"
            if isinstance(step, Check):
                runs.append(self._check(session, step))
            elif isinstance(step, Code):
                role: Role = "instructor" if step.source in self._sources else "student"
                runs.append(session.cell(step.source, name, seconds, role))
            else:
                test = step.source if with_hidden else step.visible
                run = session.cell(test, name, seconds * patience.share(test), "test")
                patience.learn(test, timed_out=run.trouble == "time")
                runs.append(run)
        return runs

    def _check(self, session: Session, step: Check) -> StepResult:
        if step.task not in self._tasks:
            raise CourseError(f"a test cell checks {step.task!r}, which is not a task")
        task = self._tasks[step.task]
        seed = self._seed if step.hidden else PUBLIC_SEED
        session.trouble = ""
        trials = _trials(self._name, task.name, seed)
        run = partial(session.case, task.name, [trial.case for trial in trials])
        verdict = judge(task, trials, on_each_case(task, run))
        mistakes = _mistakes(self._name, task.name) if verdict.failures else []
        mistake = diagnose(verdict, mistakes)
        cases = "hidden" if step.hidden else "visible"
        headline = feedback.headline(verdict, step.out_of, cases)
        report = feedback.report(verdict, mistake, self._book_url)
        return results.of_check(
            verdict.marks(step.out_of),
            printable(f"{headline}\n{report}"),
            mistake,
            session.trouble,
        )


@cache
def _trials(assignment: str, task: str, seed: str) -> list[Trial]:
    return load_assignment(assignment).task(task).trials(seed)


@cache
def _mistakes(assignment: str, task: str) -> list[Mistake]:
    loaded = load_assignment(assignment)
    return loaded.mistakes(loaded.task(task))


def _hides_tests(step: Step) -> bool:
    return isinstance(step, Asserts) and step.visible != step.source


def _speaks(run: CellRun | StepResult) -> bool:
    return run != CellRun()


def _result(
    step: Step, marked: CellRun | StepResult, shown: CellRun | StepResult
) -> StepResult:
    if isinstance(shown, StepResult):
        return shown
    assert isinstance(marked, CellRun)
    if isinstance(step, Asserts):
        return results.of_asserts(marked, shown, step.out_of)
    return results.of_code(marked, shown)


def _beside(
    ours: dict[str, Path], theirs: Mapping[str, Path], limits: Limits
) -> dict[str, Path]:
    """The assignment's files, and those of the student's that are safe and fit."""
    names = {PurePath(name) for name in ours}
    folders = {folder for name in names for folder in name.parents}
    files, room = dict(ours), limits.disk_mb * MB
    for text, source in list(theirs.items())[: limits.files]:
        name = PurePath(text)
        escapes = name.is_absolute() or ".." in name.parts
        clashes = name in folders or not names.isdisjoint([name, *name.parents])
        if escapes or clashes or source.is_symlink() or not source.is_file():
            continue
        if (size := source.stat().st_size) <= room:
            files[text], room = source, room - size
    return files
