"""Writing autograded/ and feedback/ as nbgrader's own commands expect to find them."""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from autograder.files import regular_files
from autograder.grading.job import Job
from seqcourse.files import replacing

STAMP = "seqgrade_inputs"  # in an autograded notebook's metadata
RECEIPTS = "timestamp.txt", "submission_secret.txt"  # `release_feedback` reads these


def write_autograded(
    job: Job, student: str, notebooks: Mapping[str, dict], files: Mapping[str, Path]
) -> None:
    """Replace the folder with a whole new one."""
    folder = job.layout.autograded(job.name, student)
    draft = folder.with_name(f".{folder.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        draft.mkdir(parents=True)
        for relative, path in files.items():
            (draft / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, draft / relative)
        for name, notebook in notebooks.items():
            stamped = notebook | {
                "metadata": notebook["metadata"] | {STAMP: job.inputs}
            }
            (draft / f"{name}.ipynb").write_text(json.dumps(stamped))
        _set_permissions(job, draft, "Autograde", 444)
        if folder.exists():
            shutil.rmtree(folder)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def is_autograded(job: Job, student: str) -> bool:
    """Whether the notebooks there are still those that this job would write."""
    folder = job.layout.autograded(job.name, student)
    paths = [folder / f"{master.name}.ipynb" for master in job.masters]
    return all(p.is_file() and job.inputs.encode() in p.read_bytes() for p in paths)


def write_feedback(job: Job, student: str, notebook: str, page: str) -> None:
    folder = job.layout.feedback(job.name, student)
    folder.mkdir(parents=True, exist_ok=True)
    for name in RECEIPTS:
        (folder / name).unlink(missing_ok=True)
        if (receipt := job.layout.autograded(job.name, student) / name).is_file():
            shutil.copyfile(receipt, folder / name)
    with replacing(folder / f"{notebook}.html") as draft:
        draft.write_text(page, "utf-8", "replace")
    _set_permissions(job, folder, "GenerateFeedback", 644)


def _set_permissions(job: Job, folder: Path, converter: str, default: int) -> None:
    """nbgrader writes a mode's octal digits as a decimal number."""
    shared = job.layout.directories.groupshared
    settings = job.layout.config.get(converter, {})
    mode = int(str(settings.get("permissions", 664 if shared else default)), 8)
    files = regular_files(folder)
    for path in files:
        with suppress(PermissionError):  # A colleague made it.
            path.chmod(mode)
    for path in {folder.parent, *(file.parent for file in files)} if shared else ():
        with suppress(PermissionError):
            path.chmod(path.stat().st_mode | 0o2770)
