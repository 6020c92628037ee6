"""Every task of every assignment: right answers pass, and wrong ones are named."""

import pickle
import subprocess
import sys

import pytest

from autograder.assignment import assignment_names, load_assignment
from autograder.book import section
from autograder.checker import assess
from autograder.feedback import report
from autograder.judge import diagnose, judge
from autograder.plain import to_plain
from autograder.probe import Outcome, error_line
from autograder.task import PUBLIC_SEED

ASSIGNMENTS = [load_assignment(name) for name in assignment_names()]

each_task = pytest.mark.parametrize(
    ("assignment", "task"),
    [pytest.param(a, t, id=f"{a.name}.{t.name}") for a in ASSIGNMENTS for t in a.tasks],
)


@pytest.fixture
def seeds(pytestconfig):
    return range(pytestconfig.getoption("seeds"))


def correct_solutions(assignment, task):
    second = (assignment.folder / "second_solutions.py").read_text("utf-8")
    return [assignment.define(task, s) for s in (assignment.solution(task), second)]


def judge_unwatched(task, trials, implementation):
    """As `assess` does, less the watch and the time limit, which take the most time."""

    def run(case):
        try:
            result = task.probe(implementation, to_plain(case))
            return Outcome("returned", to_plain(result))
        except Exception as error:
            return Outcome("raised", error_line(error))

    return judge(task, trials, run)


@each_task
def test_both_correct_solutions_get_full_marks_on_every_seed(assignment, task, seeds):
    solutions = correct_solutions(assignment, task)
    for solution in solutions:
        assert assess(task, solution, PUBLIC_SEED).marks(10) == 10
    for seed in seeds:
        trials = task.trials(str(seed))
        for solution in solutions:
            assert judge_unwatched(task, trials, solution).failures == [], seed


@each_task
def test_each_mistake_loses_marks_and_is_diagnosed_as_itself(assignment, task, seeds):
    mistakes = assignment.mistakes(task)
    assert len(mistakes) >= 3
    for seed in seeds[::10]:
        trials = task.trials(str(seed))
        for mistake in mistakes:
            verdict = judge_unwatched(task, trials, mistake.implementation)
            assert verdict.marks(10) < 10, (mistake.name, seed)
            assert diagnose(verdict, mistakes) is mistake, (mistake.name, seed)


def test_the_catalogue_has_at_least_150_mistakes():
    assert sum(len(a.mistakes(task)) for a in ASSIGNMENTS for task in a.tasks) >= 150


@each_task
def test_the_visible_check_names_each_mistake_and_its_section(assignment, task):
    mistakes = assignment.mistakes(task)
    for mistake in mistakes:
        verdict = assess(task, mistake.implementation, PUBLIC_SEED)
        text = " ".join(report(verdict, diagnose(verdict, mistakes), "").split())
        assert mistake.says in text
        assert section(mistake.section).words in text


@each_task
@pytest.mark.parametrize("answer", [None, "0.5", [], {}, float("nan"), {"a": [None]}])
def test_a_nonsense_answer_earns_nothing_and_is_reported(assignment, task, answer):
    verdict = assess(task, lambda *_: answer, PUBLIC_SEED)
    assert verdict.marks(10) == 0
    assert "Expected" in report(verdict, None, "")
    assert diagnose(verdict, assignment.mistakes(task)) is None


@each_task
def test_calling_the_reference_earns_nothing(assignment, task):
    verdict = assess(task, lambda *given: task.reference(*given), PUBLIC_SEED)
    assert verdict.marks(10) == 0
    assert verdict.refusal.status == "delegated"


@each_task
def test_the_seed_decides_the_cases(assignment, task):
    def cases(seed):
        return repr([trial.case for trial in task.trials(seed)])

    assert cases("one") == cases("one") != cases("another")


STUDENT_PROCESS = """
import importlib, pickle, sys
from autograder.probe import run_probe

results = []
for job in pickle.load(sys.stdin.buffer):
    probe = getattr(importlib.import_module(job["module"]), job["probe"])
    namespace = {"__name__": "__main__"}
    exec(job["source"], namespace)
    answer = namespace[job["name"]]
    outcomes = [run_probe(probe, answer, case, seconds=9) for case in job["cases"]]
    results.append(outcomes)
pickle.dump([results, list(sys.modules)], sys.stdout.buffer)
"""


def test_probes_run_in_a_process_without_reference_answers_or_seed():
    """One process serves for all, since each would have to load torch."""
    checks = [(a, t, t.trials("secret")) for a in ASSIGNMENTS for t in a.tasks]
    jobs = [
        {
            "name": task.name,
            "module": task.probe.__module__,
            "probe": task.probe.__name__,
            "source": f"{assignment.preamble}\n{assignment.solution(task)}",
            "cases": [trial.case for trial in trials],
        }
        for assignment, task, trials in checks
    ]
    command = [sys.executable, "-c", STUDENT_PROCESS]
    results, modules = pickle.loads(
        subprocess.check_output(command, input=pickle.dumps(jobs))
    )

    folders = {f"assignments.{assignment.folder.name}" for assignment in ASSIGNMENTS}
    ours = {name for name in modules if name.startswith(("seqcourse", "assignments"))}
    assert ours <= {"assignments", *folders, *(f"{name}.probes" for name in folders)}
    for (_, task, trials), outcomes in zip(checks, results, strict=True):
        replies = iter(outcomes)
        verdict = judge(task, trials, lambda _, r=replies: next(r))
        assert verdict.marks(10) == 10, task.name
