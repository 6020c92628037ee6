"""Inside Gradescope's container: grade `submission/`, and write `results.json`.

Students may submit again and again, so until marks are published they see only what
came from a run on the public cases and the visible tests.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.course import CourseError
from autograder.files import regular_files
from autograder.gradescope import FILES_FOLDER, FORMAT, JOB_FILE
from autograder.marking import Asserts, Check, Code, Limits, Marker, Step, StepResult
from autograder.repair import Master, Rebuilt, Unreadable, rebuild_folder
from autograder.repair.master import Slot
from autograder.repair.steps import given_sources, steps_of

# The default container has 768 MB, of which two copies of torch take half, and ten
# minutes, in which a notebook may be run three times.
MEMORY_MB = 256
SECONDS = 540 / 3
PRIVATE = ("source", "results", "submission", "submission_metadata.json")


def main(root: Path) -> None:
    job = json.loads((root / "source" / JOB_FILE).read_bytes())
    if job["format"] != FORMAT:
        raise CourseError(f"{JOB_FILE} has format {job['format']!r}, not {FORMAT}")
    results = {"output_format": "text", **_grade(root, job)}
    (root / "results" / "results.json").write_text(json.dumps(results, indent=1))


def _grade(root: Path, job: dict) -> dict:
    masters = [Master(**master) for master in job["masters"]]
    folder = root / "submission"
    try:
        rebuilts = rebuild_folder(masters, folder)
    except Unreadable as reason:
        return {"score": 0, "output": f"Nothing was graded: {reason}. Submit again."}
    files = {str(path.relative_to(folder)): path for path in regular_files(folder)}
    notes = [repair for rebuilt in rebuilts for repair in rebuilt.repairs]
    tests: list[dict] = []
    for master, rebuilt in zip(masters, rebuilts, strict=True):
        if rebuilt.file:
            with _marker(root, job, master) as marker:
                tests += _tests(marker, rebuilt, files)
    score = sum(test.get("score", 0) for test in tests)
    return {"score": score, "output": "\n".join(notes), "tests": tests}


def _marker(root: Path, job: dict, master: Master) -> Marker:
    limits = Limits(**job["limits"])
    return Marker(
        master.assignment or None,
        job["seed"],
        sources=given_sources([master]),
        files={name: root / "source" / FILES_FOLDER / name for name in job["files"]},
        private=[root / name for name in PRIVATE],
        limits=replace(
            limits,
            memory_mb=min(limits.memory_mb, MEMORY_MB),
            total_seconds=min(limits.total_seconds, SECONDS / len(job["masters"])),
        ),
        book_url=job["book_url"],
        fallback_account="nobody",
    )


def _tests(marker: Marker, rebuilt: Rebuilt, files: dict[str, Path]) -> Iterator[dict]:
    steps = steps_of(rebuilt.notebook)
    visible = marker.mark([_visible(step) for step in steps.values()], files)
    hidden = marker.mark(list(steps.values()), files)
    for (n, step), seen, unseen in zip(steps.items(), visible, hidden, strict=True):
        name = Slot(rebuilt.notebook["cells"][n], "").grade_id or f"Cell {n + 1}"
        if isinstance(step, Code):
            if errors := [o for o in seen.outputs if o["output_type"] == "error"]:
                text = "\n".join(errors[0]["traceback"])
                yield {"name": f"{name} (error)", "status": "failed", "output": text}
        elif step == _visible(step):
            yield _test(name, step, seen) | _score(step, seen)
        else:
            yield _test(f"{name} (visible)", step, seen)
            later = {"visibility": "after_published"}
            yield _test(name, step, unseen) | _score(step, unseen) | later


def _visible(step: Step) -> Step:
    if isinstance(step, Asserts):
        return replace(step, source=step.visible)
    return replace(step, hidden=False) if isinstance(step, Check) else step


def _test(name: str, step: Check | Asserts, result: StepResult) -> dict:
    status = "passed" if result.marks == step.out_of else "failed"
    return {"name": name, "status": status, "output": result.feedback}


def _score(step: Check | Asserts, result: StepResult) -> dict:
    return {"score": result.marks, "max_score": step.out_of}


if __name__ == "__main__":
    try:
        main(Path.cwd())
    except CourseError as error:  # with no results, Gradescope records no mark
        sys.exit(f"seqgrade: error: {error}")
