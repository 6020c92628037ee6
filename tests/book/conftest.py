"""A scratch project: the book's real toolchain beside a stand-in package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

ROOT = Path(__file__).parents[2]
TOOLCHAIN = [
    "_config.yml",
    "book/__init__.py",
    "book/asserts.py",
    "book/cache.py",
    "book/page.py",
    "book/provenance.py",
    "book/reach.py",
    "book/figures/__init__.py",
    "book/figures/diagram.py",
    "book/figures/style.py",
    *(str(path.relative_to(ROOT)) for path in ROOT.glob("book/extension/*.py")),
    *(str(path.relative_to(ROOT)) for path in ROOT.glob("book/scripts/*")),
    *(str(path.relative_to(ROOT)) for path in ROOT.glob("book/_templates/*")),
    *(str(path.relative_to(ROOT)) for path in ROOT.glob("book/widgets/*.py")),
]
STORAGE = """
    class Stored:
        def __init__(self, weights): self.weights = weights
    def save(model, path): path.write_text(model.weights)
    def restore(path): return Stored(path.read_text())
"""


def finish(process):
    out, err = process.communicate()
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


class Project:
    def __init__(self, root):
        self.root = root
        for name in TOOLCHAIN:
            self.write(name, (ROOT / name).read_text("utf-8"))
        self.write("seqcourse/__init__.py", "")
        self.write("seqcourse/storage.py", STORAGE)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), "utf-8")
        # Python misses an edit that keeps a file's size within the same second.
        shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)

    def start(self, *command):
        paths = {"PYTHONPATH": str(self.root), "JUPYTER_PATH": str(self.root / "user")}
        return subprocess.Popen(
            command,
            cwd=self.root,
            env=os.environ | paths,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *command):
        return finish(self.start(*command))

    def start_build(self, *pages):
        self.write("book/intro.md", "# Front\n")
        parts = [{"numbered": 2, "chapters": [{"file": page} for page in pages]}]
        self.write("book/_toc.yml", f"format: jb-book\nroot: intro\nparts: {parts}")
        program = Path(sys.executable).with_name("jupyter-book")
        return self.start(program, "build", "book", "--all", "-W", "--keep-going")

    def build(self, *pages):
        return finish(self.start_build(*pages))

    def html(self, page):
        return (self.root / "_build" / "html" / f"{page}.html").read_text("utf-8")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
