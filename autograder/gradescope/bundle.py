"""`seqgrade gradescope`: a zip that holds all it needs to grade one assignment."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from autograder.assignment import load_assignment
from autograder.gradescope import FILES_FOLDER, FORMAT, JOB_FILE
from autograder.grading.job import Job
from autograder.layout import Layout
from autograder.repair.steps import given_sources, steps_of
from autograder.sandbox.paths import PROJECT
from autograder.sandbox.preload import imported_by
from autograder.state import course_lock
from autograder.watch import OURS
from seqcourse.files import replacing

_SCRIPTS = ("setup.sh", "run_autograder")
# Beside seqcourse's own. Students' cells often use the first two.
_NEEDED = ("ipython", "matplotlib", "filelock", "psutil")
_ON_LINUX = ("landlockpy>=0.2,<0.3", "pyseccomp>=0.1.2")
# torch's usual build for Linux is made for CUDA, and takes gigabytes.
_TORCH_FOR_CPU = "--extra-index-url https://download.pytorch.org/whl/cpu"


def write_bundle(layout: Layout, name: str, output: Path) -> float:
    """Returns the marks that the bundle can award, which Gradescope asks for."""
    layout.require(name)
    with course_lock(layout.root):
        job = Job.of(layout, name, confined=True)
    with replacing(output) as draft, ZipFile(draft, "w") as bundle:
        for member, content in _members(job):
            info = ZipInfo(member)
            info.external_attr = (0o100755 if member in _SCRIPTS else 0o100644) << 16
            bundle.writestr(info, content, ZIP_DEFLATED)
    output.chmod(0o600)  # it holds the seed and the hidden tests
    steps = [step for m in job.masters for step in steps_of(m.notebook).values()]
    return sum(getattr(step, "out_of", 0) for step in steps)


def _members(job: Job) -> Iterator[tuple[str, bytes | str]]:
    for script in _SCRIPTS:  # as text, in case a checkout changed the line endings
        yield script, Path(__file__).with_name(script).read_text("utf-8")
    yield "python-version", f"{sys.version_info.major}.{sys.version_info.minor}\n"
    yield "requirements.txt", "".join(f"{line}\n" for line in _requirements(job))
    settings = {
        "format": FORMAT,
        "masters": [asdict(master) for master in job.masters],
        "files": list(job.files),
        "seed": job.seed,
        "limits": asdict(job.limits),
        "book_url": job.layout.course.book_url,
    }
    yield JOB_FILE, json.dumps(settings)
    for relative, path in job.files.items():
        yield f"{FILES_FOLDER}/{relative}", path.read_bytes()
    for package in OURS:
        for path in sorted((PROJECT / package).rglob("*")):
            if path.suffix in (".py", ".toml", ".md"):
                yield f"code/{path.relative_to(PROJECT).as_posix()}", path.read_bytes()


def _requirements(job: Job) -> list[str]:
    """What the grader and the assignment's cells import, in the versions used here."""
    modules = imported_by(given_sources(job.masters), except_for=OURS)
    for assignment in {master.assignment for master in job.masters} - {""}:
        load_assignment(assignment)
        modules += {"torch"} & sys.modules.keys()
    providers = metadata.packages_distributions()
    names = {n for module in modules for n in providers.get(module.split(".")[0], [])}
    always = [line for line in metadata.requires("seqcourse") or [] if ";" not in line]
    names |= {*_NEEDED, *(re.split(r"[^\w.-]", line)[0] for line in always)}
    pins = [f"{n}=={metadata.version(n).partition('+')[0]}" for n in sorted(names)]
    return [*([_TORCH_FOR_CPU] if "torch" in names else []), *pins, *_ON_LINUX]
