"""What a student reads after a check. Plain text, so their output stays text."""

import textwrap

from autograder.assignment import Mistake
from autograder.book import section
from autograder.judge import Attempt, Verdict
from autograder.plain import Plain
from autograder.probe import Outcome
from autograder.task import Task, pretty

MAX_BLOCK = 1500  # characters


def headline(verdict: Verdict, out_of: float, cases: str) -> str:
    marks = verdict.marks(out_of)
    return f"{verdict.task.name}: {marks:g} of {out_of:g} marks on the {cases} cases"


def report(verdict: Verdict, mistake: Mistake | None, book_url: str) -> str:
    """What passed and what failed; then the smallest failure, and where to read."""
    if verdict.refusal:
        return _refusal(verdict.refusal)
    parts = [
        "\n".join(
            f"  {'pass' if passed else 'FAIL'}  {family}"
            for family, passed in verdict.families.items()
        )
    ]
    if verdict.failures:
        parts += _failure(verdict.task, verdict.smallest_failure)
        if mistake:
            parts.append(_wrap(f"This is what you get when {mistake.says}"))
        parts.append(_reading((mistake or verdict.task).section, book_url))
    return "\n\n".join(parts)


def summary(verdicts: list[Verdict], marks: dict[str, float], cases: str) -> str:
    """One line for each task, and the total."""
    width = max((len(verdict.task.name) for verdict in verdicts), default=0)
    lines, total = [], 0.0
    for verdict in verdicts:
        name = verdict.task.name
        earned = verdict.marks(marks[name])
        total += earned
        lines.append(
            f"{name:{width}} {earned:5g} of {marks[name]:<3g} {_state(verdict)}"
        )
    lines.append(f"\n{total:g} of {sum(marks.values()):g} marks on the {cases} cases.")
    return "\n".join(lines)


def _state(verdict: Verdict) -> str:
    if refusal := verdict.refusal:
        if refusal.status == "delegated":
            return f"calls {refusal.detail}"
        return "not defined: run its cell" if refusal.detail else "not attempted"
    failed = [family for family, passed in verdict.families.items() if not passed]
    return f"fails: {'; '.join(failed)}" if failed else "passes"


def _refusal(outcome: Outcome) -> str:
    if outcome.status == "blank":
        return outcome.detail or "Not attempted yet."
    return _wrap(
        f"Your code calls {outcome.detail}. Handing the work to the course's own "
        "code, or to a library that does the task for you, earns no marks, and nor "
        "does switching off the check for it. Write the computation yourself."
    )


def _failure(task: Task, attempt: Attempt) -> list[str]:
    trial, outcome = attempt.trial, attempt.outcome
    title = f"The smallest input that fails ({trial.family.name})"
    parts = [
        _block(title, task.show_case(trial.case), shorten=False),  # to be pasted
        _block("Expected", task.show_result(trial.expected)),
    ]
    if outcome.status == "returned":
        parts.append(_block("Yours", _shown(task, outcome.value)))
        difference = task.difference(trial.expected, outcome.value)
        parts.append(f"First difference: {str(difference)[:MAX_BLOCK]}.")
        if outcome.value is None:
            parts.append("A function gives None if it ends without a return statement.")
    elif outcome.status == "raised":
        parts.append(_block("Yours stopped with an error", outcome.detail))
    elif outcome.status == "crashed":
        parts.append(_block("Yours was stopped", outcome.detail))
    elif outcome.status == "timed out":
        title = f"Yours was still running after {outcome.value:g} seconds"
        parts.append(_block(title, outcome.detail))
    else:
        parts.append("Yours raised NotImplementedError.")
    if outcome.printed:
        parts.append(_block("It printed", outcome.printed.rstrip()))
    return parts


def _shown(task: Task, result: Plain) -> str:
    """A student's result may have a form that `show_result` does not expect."""
    try:
        return task.show_result(result)
    except Exception:
        return pretty(result)


def _reading(anchor: str, book_url: str) -> str:
    where = section(anchor)
    return f"See {where.words}" + (f":\n{where.url(book_url)}" if book_url else ".")


def _block(title: str, text: str, shorten: bool = True) -> str:
    if shorten and len(text) > MAX_BLOCK:
        text = f"{text[: MAX_BLOCK // 2]}\n[...]\n{text[-MAX_BLOCK // 2 :]}"
    return f"{title}:\n{textwrap.indent(text, '    ')}"


def _wrap(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), width=80, break_on_hyphens=False)
