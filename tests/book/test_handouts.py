"""The assignments' pages, built from the real assignments."""

import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from autograder.assignment import assignment_names, load_assignment
from autograder.course import Course
from autograder.init import init_course
from autograder.notebook import source_notebook
from autograder.release import release

BOOK = Path(__file__).parents[2] / "book"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    out = tmp_path_factory.mktemp("site")
    pages = ["setup", *(f"assignments/{name}" for name in assignment_names())]
    chapters = [{"file": page} for page in pages]
    toc = {"format": "jb-book", "root": "notation", "chapters": chapters}
    (out / "_toc.yml").write_text(json.dumps(toc))
    own = f"c.CourseDirectory.db_url = 'sqlite:///{out}/real.db'"
    (out / "nbgrader_config.py").write_text(own)
    program = Path(sys.executable).with_name("jupyter-book")
    subprocess.run(
        [program, "build", BOOK, "--toc", out / "_toc.yml", "--path-output", out],
        env=os.environ | {"BOOK_REPOSITORY": "", "JUPYTER_CONFIG_DIR": str(out)},
        check=True,
    )
    return out / "_build" / "html"


def page(site, name):
    return BeautifulSoup((site / f"{name}.html").read_text("utf-8"), "html.parser")


def download(site, name):
    link = page(site, f"assignments/{name}").select_one(".notebook-link a[download]")
    return site / "assignments" / link["href"]


@pytest.mark.parametrize("name", assignment_names())
def test_a_page_lists_each_task_with_its_marks(site, name):
    assignment = load_assignment(name)
    options = (
        cell.metadata.get("nbgrader", {}) for cell in source_notebook(assignment).cells
    )
    marks = [str(each["points"]) for each in options if each.get("grade")]
    rows = page(site, f"assignments/{name}").select("article tbody tr")
    table = [[cell.text for cell in row.select("td")] for row in rows]
    assert [row[-1] for row in table] == [*marks, "100"]
    tasks = {row[1]: "†" in row[0] for row in table if row[0].startswith("Task")}
    assert tasks == {task.name: task.variant for task in assignment.tasks}


@pytest.mark.parametrize("name", assignment_names())
def test_a_download_holds_no_answer(site, name):
    given = nbformat.read(download(site, name), 4).cells
    for cell, full in zip(
        given, source_notebook(load_assignment(name)).cells, strict=True
    ):
        assert "checker.grade" not in cell.source
        if full.metadata.get("nbgrader", {}).get("solution"):
            _, _, rest = full.source.partition("BEGIN SOLUTION")
            answer = (rest or full.source).partition("END SOLUTION")[0]
            assert answer.strip(" \n#=") not in cell.source


def test_a_page_opens_with_what_you_build(site):
    first = page(site, "assignments/rnn").select_one("article section section")
    assert "You will write three recurrent cells" in first.text
    assert first.h2.text.startswith("What you build")


def test_a_download_is_what_any_course_releases(site, tmp_path):
    list(init_course(tmp_path))
    theirs = release(Course.open(tmp_path), "rnn") / "rnn.ipynb"
    assert nbformat.read(download(site, "rnn"), 4) == nbformat.read(theirs, 4)


def test_the_builders_own_gradebook_is_left_alone(site):
    assert not (site.parents[1] / "real.db").exists()


def test_without_an_address_the_steps_start_from_a_copy(site):
    text = page(site, "setup").article.text
    assert 'pip install ".[student]"' in text
    assert "Zip your copy" in text
    assert "git+" not in text
