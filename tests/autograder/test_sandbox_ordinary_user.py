"""As root, run the tests of the sandbox and of repairs again without privileges."""

import shutil
import subprocess
import sys
from pathlib import Path

from autograder.sandbox.paths import PROJECT


def test_the_sandbox_holds_for_an_ordinary_user(open_venv):
    """Here the project is installed in site-packages, inside that user's home."""
    home = open_venv.parent
    [site] = open_venv.glob("lib/*/site-packages")
    for package in ("seqcourse", "assignments", "autograder"):
        shutil.copytree(PROJECT / package, site / package)
    files = ["autograder/test_sandbox.py", "autograder/test_marking.py"]
    for name in *files, "grading/conftest.py", "grading/test_repair.py":
        shutil.copy(Path(__file__).parents[1] / name, home)
    templates = "share/jupyter/nbconvert"
    shutil.copytree(Path(sys.prefix, templates), open_venv / templates)
    subprocess.run(["chown", "-R", "nobody", home], check=True)
    tests = ["test_sandbox.py", "test_marking.py", "-k", "not abi_1 and not below"]
    tests += ["test_repair.py::test_right_answers_keep_full_marks"]
    tests += ["test_repair.py::test_unreadable_work_needs_attention_and_gets_no_mark"]
    run = subprocess.run(
        [
            open_venv / "bin/python",
            "-m",
            "pytest",
            "-q",
            "--basetemp=tmp",
            *tests,
        ],
        user="nobody",
        group=65534,
        extra_groups=[],
        cwd=home,
        env={
            "HOME": home,
            "PATH": "/usr/bin:/bin",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        },
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "skipped" not in run.stdout
