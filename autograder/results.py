"""What became of each step of a submission, as marks and as a notebook's outputs."""

import base64
from dataclasses import dataclass, field

from autograder.assignment import Mistake
from autograder.sandbox.limits import Trouble
from autograder.sandbox.session import CellRun


@dataclass(frozen=True)
class StepResult:
    """What became of a step. The student may see all of it, as escaped text.

    `outputs` are nbformat 4 outputs that hold only plain text and PNG images. For a
    `Check` or `Asserts`, nbgrader's `determine_grade` reads `marks` from them.
    """

    marks: float | None = None  # None for `Code`
    outputs: list[dict] = field(default_factory=list)
    feedback: str = ""  # also in `outputs`
    mistake: str = ""  # its name in mistakes.toml
    says: str = ""  # what that entry says
    trouble: Trouble = ""


def credit(run: CellRun, out_of: float) -> float:
    """A test cell's marks, by nbgrader's rule: a last value may give partial credit.

    nbgrader also fails a cell that wrote to stderr, and gives up on the whole
    submission if the value is more than the cell is worth.
    """
    if run.error:
        return 0.0
    try:
        value = float(run.value)
    except ValueError:
        return float(out_of)
    return value if 0 <= value <= out_of else float(out_of)


def of_code(marked: CellRun, shown: CellRun) -> StepResult:
    """`shown` is a run that has met no hidden test. All the text comes from it."""
    failed = _failure(marked, shown) if marked.trouble else shown
    ending = _error(failed) or _value(shown.value)
    return StepResult(outputs=[*_shown(shown), *ending], trouble=marked.trouble)


def of_asserts(marked: CellRun, shown: CellRun, out_of: float) -> StepResult:
    marks = credit(marked, out_of)
    if not marked.error:
        feedback, ending = "", _value(repr(marks) if marked.value else "")
    else:
        failed = _failure(marked, shown)
        feedback, ending = _traceback(failed), _error(failed)
    outputs = [*_shown(shown), *ending]
    return StepResult(marks, outputs, feedback, trouble=marked.trouble)


def of_check(
    marks: float, feedback: str, mistake: Mistake | None, trouble: Trouble
) -> StepResult:
    outputs = [*_text(f"{feedback}\n"), *_value(repr(marks))]
    name, says = (mistake.name, mistake.says) if mistake else ("", "")
    return StepResult(marks, outputs, feedback, name, " ".join(says.split()), trouble)


def _failure(marked: CellRun, shown: CellRun) -> CellRun:
    errors = {
        "": "AssertionError: A hidden test failed.",
        "crash": "Stopped: Python ended or crashed in this cell.",
        "time": "Stopped: This cell ran out of time.",
        "memory": "Stopped: This cell ran out of memory.",
        "disk": "Stopped: This cell wrote too much to disk.",
    }
    return shown if shown.error else CellRun(error=errors[marked.trouble])


def _shown(run: CellRun) -> list[dict]:
    pictures = [{"image/png": base64.b64encode(png).decode()} for png in run.figures]
    return _text(run.printed) + [
        {"output_type": "display_data", "data": data, "metadata": {}}
        for data in pictures
    ]


def _text(text: str) -> list[dict]:
    return [{"output_type": "stream", "name": "stdout", "text": text}] if text else []


def _value(text: str) -> list[dict]:
    result = {"data": {"text/plain": text}, "metadata": {}, "execution_count": None}
    return [{"output_type": "execute_result", **result}] if text else []


def _error(run: CellRun) -> list[dict]:
    name, _, message = run.error.partition(": ")
    error = {"ename": name, "evalue": message, "traceback": _traceback(run).split("\n")}
    return [{"output_type": "error", **error}] if run.error else []


def _traceback(run: CellRun) -> str:
    return f"{run.traceback}\n{run.error}".lstrip()
