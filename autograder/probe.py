"""The student's side of a check: run one probe on one case and say what happened.

Nothing here, and no module of probes, may import `seqcourse` or a task, so the process
that runs a student's code needs no reference, expected value or seed.
"""

import copy
import io
import logging
import signal
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal, TypeAlias

from autograder.plain import Case, ContractError, Plain, to_plain
from autograder.watch import ALWAYS_FORBIDDEN, Watch

Probe: TypeAlias = Callable[[Any, Case], Plain]
Status: TypeAlias = Literal[
    "returned", "raised", "timed out", "crashed", "blank", "delegated"
]

MAX_TEXT = 1000  # characters kept of what was printed, and of an error's message
MAX_FRAMES = 6
_HARNESS = (__name__, "autograder.plain", "autograder.tensors", "autograder.watch")


@dataclass(frozen=True)
class Outcome:
    """What became of one case. Every field is plain data."""

    status: Status
    value: Plain = None  # the result, the last line of a traceback, or the time limit
    detail: str = ""  # a traceback, or the forbidden thing that was called
    printed: str = ""


def call(function: Callable, *arguments: object) -> Any:
    """Call a student's function on built-in containers that it must leave alone."""
    before = repr(arguments)
    result = function(*arguments)
    if repr(arguments) != before:
        raise ContractError("Your function changed an argument. Work on a copy.")
    return result


def run_probe(
    probe: Probe,
    implementation: object,
    case: Case,
    *,
    seconds: float,
    forbidden: Iterable[str] = (),
    thorough: bool = True,
    sandboxed: bool = False,
) -> Outcome:
    """Probe a student's implementation. Only Ctrl-C escapes as an exception.

    A sandbox has no keyboard, and cannot load what is always forbidden.
    """
    harness = (*_HARNESS, probe.__module__)
    forbidden = [*forbidden, *(() if sandboxed else ALWAYS_FORBIDDEN)]
    watch = Watch(forbidden, harness, thorough)
    case = case if sandboxed else copy.deepcopy(case)
    with _captured_output(sandboxed) as output:
        try:
            with time_limit(seconds), watch:
                value = to_plain(probe(implementation, case))
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not sandboxed:
                raise
            failure = _failure(error, harness, output.getvalue(), seconds)
            return Outcome("delegated", detail=watch.used) if watch.used else failure
    if watch.used:
        return Outcome("delegated", detail=watch.used)
    return Outcome("returned", value, printed=output.getvalue())


def undefined(name: str) -> Outcome:
    advice = f"{name} is not defined. Run the cell that defines it."
    return Outcome("blank", detail=advice)


def _failure(
    error: BaseException, harness: tuple[str, ...], printed: str, seconds: float
) -> Outcome:
    if isinstance(error, NotImplementedError):
        return Outcome("blank")
    frames = students_frames(error, harness)
    if isinstance(error, OutOfTime):
        return Outcome("timed out", seconds, frames, printed)
    message = error_line(error)
    return Outcome("raised", message, f"{frames}\n{message}".lstrip(), printed)


def students_frames(error: BaseException, harness: tuple[str, ...]) -> str:
    """The end of a traceback, without the frames of the modules in `harness`."""
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") not in harness
        and not frame.f_code.co_filename.startswith("<frozen importlib")
    ]
    # A line with a comprehension, or one that recurs, has several frames in a row.
    lines = groupby(frames, lambda entry: (entry[0].f_code.co_filename, entry[1]))
    shown = [next(same) for _, same in lines][-MAX_FRAMES:]
    return "\n".join(
        f"line {frame.lineno}, in {frame.name}\n    {frame.line}"[:MAX_TEXT]
        for frame in traceback.StackSummary.extract(iter(shown))
    )


def error_line(error: BaseException) -> str:
    """The last line of a traceback, or our own sentence for a broken contract."""
    if isinstance(error, ContractError):
        return str(error)[:MAX_TEXT]
    return traceback.format_exception_only(error)[-1].strip()[:MAX_TEXT]


def is_out_of_memory(line: str) -> bool:
    """Whether an error's last line is Python's, NumPy's or torch's for that."""
    return "MemoryError" in line.partition(":")[0] or "can't allocate memory" in line


class OutOfTime(BaseException):
    """Not an `Exception`, so that a student's `except Exception` lets it through."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Interrupt the block after `seconds`, where Python has an alarm (not Windows)."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not (in_main_thread and hasattr(signal, "setitimer")):
        yield
        return

    def interrupt(*_: object) -> None:
        raise OutOfTime

    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds, seconds)  # again, if swallowed
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


class CappedText(io.StringIO):
    def __init__(self, limit: int = MAX_TEXT) -> None:
        super().__init__()
        self._limit = limit

    def write(self, text: str) -> int:
        super().write(text[: max(0, self._limit - self.tell())])
        return len(text)


@contextmanager
def _captured_output(sandboxed: bool) -> Iterator[io.StringIO]:
    """Hold output back: nbgrader gives 0 to a cell that wrote to stderr."""
    output = CappedText()
    level = logging.root.manager.disable
    if not sandboxed:
        logging.disable()  # a handler may hold the real stderr
    try:
        with redirect_stdout(output), redirect_stderr(output):
            yield output
    finally:
        if not sandboxed:
            logging.disable(level)
