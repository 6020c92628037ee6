"""`seqgrade grade` against nbgrader; every other command; and a student's checks."""

import argparse
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import chdir, closing
from pathlib import Path
from statistics import median

from benchmarks import timing
from benchmarks.timing import Run, heading, row

SEQGRADE = Path(sys.executable).with_name("seqgrade")
NBGRADER = sys.executable, "-m", "nbgrader"
RIGHT, WRONG, BLANK = 70, 22, 8  # of every hundred answers
WORDS = "the model gives a lower score to rare words because its counts are sparse"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--assignments", nargs="+", metavar="NAME", help="default: all")
    parser.add_argument("--students", type=int, default=100, metavar="N")
    parser.add_argument(
        "--stock-students",
        type=int,
        metavar="N",
        help="time stock nbgrader on only the first N, and scale up to the class",
    )
    parser.add_argument(
        "--large-class",
        type=int,
        default=1000,
        metavar="N",
        help="for the first assignment only; 0 leaves it out",
    )


def run_all(scratch: Path, args: argparse.Namespace) -> None:
    from autograder.assignment import assignment_names

    names, size = args.assignments or assignment_names(), args.students
    sample = min(args.stock_students or size, size)
    if sample < 2:
        sys.exit("telling start-up from grading takes at least two submissions")
    heading(
        f"Grading {size} submissions, with feedback",
        "Assignment",
        "seqgrade, s",
        "Second run, s",
        f"nbgrader on {sample}, s",
        "Of which start-up, s",
        f"nbgrader on {size}, s" + " (scaled)" * (sample < size),
        "Ratio",
        "Scores that agree",
    )
    for name in names:
        row(_compare(scratch / name, name, size, sample))
    if args.large_class:
        _scale(scratch / "large", names[0], [3, size, args.large_class])
    time_checks(names)


def _compare(folder: Path, name: str, size: int, sample: int) -> list[object]:
    ours = _make_class(folder / "ours", name, size)
    stock = _make_class(folder / "stock", name, sample, seed_from=ours)
    config = stock / "nbgrader_config.py"
    config.write_text(
        config.read_text().replace("configure(c)", "configure(c, sandbox=False)")
    )
    first, second = _seqgrade(ours, name), _seqgrade(ours, name)
    seconds = _nbgrader(stock, name)
    expected, found = _scores(stock), _scores(ours)
    if different := [key for key in expected if expected[key] != found[key]]:
        sys.exit(f"the graders disagree on {name}: {different}")
    one = _nbgrader(stock, name, "--force", "--student=student-0000")
    each = (seconds - one) / (sample - 1)
    start_up, scaled = one - each, seconds + each * (size - sample)
    shutil.rmtree(folder)
    times = first.seconds, second.seconds, seconds, start_up, scaled
    ratio = f"{scaled / first.seconds:.1f}×"
    return [name, *(f"{t:.1f}" for t in times), ratio, f"all {len(expected)}"]


def _scale(folder: Path, name: str, sizes: list[int]) -> None:
    columns = [time_commands(folder / str(size), name, size) for size in sizes]
    heading(f"Each command, on {name}", "Command", *(f"{n} students" for n in sizes))
    for step in columns[0]:
        runs = [column[step] for column in columns]
        row([step, *(f"{r.seconds:.2f} s, {r.peak_bytes / 1e6:.0f} MB" for r in runs)])


def time_commands(root: Path, name: str, size: int) -> dict[str, Run]:
    """An instructor's whole routine, from an empty folder."""
    runs = {"--help": timing.run(SEQGRADE, "--help")}
    runs["init"] = timing.run(SEQGRADE, "init", root)
    with chdir(root):
        runs["release"] = timing.run(SEQGRADE, "release", name)
    timing.run(sys.executable, "-m", __name__, root, name, size)
    download = shutil.make_archive(str(root / "download"), "zip", root / "submitted")
    shutil.rmtree(root / "submitted")
    with chdir(root):
        runs["collect"] = timing.run(SEQGRADE, "collect", name, download)
        runs["collect again"] = timing.run(SEQGRADE, "collect", name, download)
        runs["grade"] = _seqgrade(root, name)
        runs["grade again"] = _seqgrade(root, name)
        runs["extend"] = timing.run(SEQGRADE, "extend", name, "student-0000", 1)
        runs["report"] = timing.run(SEQGRADE, "report", name)
        runs["export"] = timing.run(SEQGRADE, "export", name, "-o", "marks.csv")
        runs["gradescope"] = timing.run(SEQGRADE, "gradescope", name, "-o", "g.zip")
    shutil.rmtree(root)
    return runs


def time_checks(names: list[str]) -> None:
    columns = "Set-up cells, s", "Median check, s", "Slowest check, s", "Which is"
    heading("Visible checks in a Jupyter kernel", "Assignment", *columns)
    for name in names:
        set_up, checks = _checks_in_a_kernel(name)
        slowest = max(checks, key=checks.__getitem__)
        times = set_up, median(checks.values()), checks[slowest]
        row([name, *(f"{t:.2f}" for t in times), slowest])


def _checks_in_a_kernel(name: str) -> tuple[float, dict[str, float]]:
    """Each task is checked on its first known mistake, and then on a right answer."""
    from jupyter_client import BlockingKernelClient
    from jupyter_client.manager import run_kernel

    from autograder.assignment import load_assignment
    from autograder.notebook import source_notebook

    assignment, checks = load_assignment(name), {}
    given = {cell.id: cell.source for cell in source_notebook(assignment).cells}
    with run_kernel(stderr=subprocess.DEVNULL) as kernel:
        assert isinstance(kernel, BlockingKernelClient)

        def execute(source: str) -> float:
            started = time.perf_counter()
            reply = kernel.execute_interactive(source, output_hook=lambda _: None)
            if reply["content"]["status"] != "ok":
                sys.exit(f"this cell failed: {source}")
            return time.perf_counter() - started

        set_up = execute(given["checker"]) + execute(given["preamble"])
        for task in assignment.tasks:
            wrong, right = assignment.mistakes(task)[0], assignment.solution(task)
            for kind, answer in ("wrong", wrong.source), ("right", right):
                execute(answer)
                checks[f"{task.name}, {kind}"] = execute(
                    f"checker.check({task.name!r})"
                )
    return set_up, checks


def _seqgrade(root: Path, name: str) -> Run:
    with chdir(root):
        run = timing.run(SEQGRADE, "grade", name)
    if ", 0 needing attention" not in run.output:
        sys.exit(run.output)
    return run


def _nbgrader(root: Path, *arguments: str) -> float:
    with chdir(root):
        commands = "autograde", "generate_feedback"
        return sum(timing.run(*NBGRADER, c, *arguments).seconds for c in commands)


def _scores(root: Path) -> dict[tuple[str, str], float | None]:
    with closing(sqlite3.connect(root / "gradebook.db")) as gradebook:
        rows = gradebook.execute(
            "SELECT student_id, base_cell.name, auto_score FROM grade"
            " JOIN base_cell ON base_cell.id = grade.cell_id"
            " JOIN submitted_notebook AS n ON n.id = grade.notebook_id"
            " JOIN submitted_assignment AS a ON a.id = n.assignment_id"
        )
        return {(student, cell): score for student, cell, score in rows}


def _make_class(
    root: Path, name: str, size: int, seed_from: Path | None = None
) -> Path:
    """In another process, since a child's peak memory starts at its parent's."""
    timing.run(SEQGRADE, "init", root)
    if seed_from:
        shutil.copy(seed_from / "secret-seed.txt", root)
    with chdir(root):
        timing.run(SEQGRADE, "release", name)
    timing.run(sys.executable, "-m", __name__, root, name, size)
    return root


def write_submissions(root: Path, name: str, size: int) -> None:
    """Student n hands in the same notebook whatever the size of the class."""
    from autograder.assignment import load_assignment

    assignment = load_assignment(name)
    right = {task.name: assignment.solution(task) for task in assignment.tasks}
    wrong = {
        t.name: [m.source for m in assignment.mistakes(t)] for t in assignment.tasks
    }
    released = (root / "release" / name / f"{name}.ipynb").read_bytes()
    for n in range(size):
        rng, notebook = random.Random(n), json.loads(released)
        for cell in notebook["cells"]:
            if (task := cell["id"]) in right:
                choices = right[task], rng.choice(wrong[task]), None
                [answer] = rng.choices(choices, [RIGHT, WRONG, BLANK])
                if answer:
                    cell["source"] = _in_own_words(answer, rng)
            elif cell["source"] == ["YOUR ANSWER HERE"]:
                cell["source"] = " ".join(rng.choices(WORDS.split(), k=120))
            elif cell["cell_type"] == "code":
                text = ["  pass  what the cell printed when the student ran it\n"] * 12
                cell["outputs"] = [
                    {"output_type": "stream", "name": "stdout", "text": text}
                ]
        folder = root / "submitted" / f"student-{n:04}" / name
        folder.mkdir(parents=True)
        (folder / f"{name}.ipynb").write_text(json.dumps(notebook, indent=1))


def _in_own_words(source: str, rng: random.Random) -> str:
    """No two answers are the same, as text or as a syntax tree."""
    return f"attempt_{rng.getrandbits(48):x} = {rng.randrange(9)}\n\n\n{source}"


if __name__ == "__main__":
    write_submissions(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
