"""No file of the site gives away an assignment.

The search index holds only words of the pages: see test_search.py.
"""

import ast
import html
import json
import re
import zipfile
from pathlib import Path

import lxml.html
import pytest

from autograder.assignment import assignment_names, load_assignment
from autograder.notebook import source_notebook

ROOT = Path(__file__).parents[2]
VARIANTS = ROOT / "seqcourse" / "variants"
SHORTEST_LINE = 20  # characters; a shorter line may be anyone's

pytestmark = pytest.mark.xdist_group("secrets")  # One worker reads the files.


def squeeze(text):
    """Letters, digits and operators alone, which outlast highlighting and Markdown."""
    return re.sub(r"[^\w=+\-/@()\[\]]|_", "", text)


def strings(data):
    if isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            yield from strings(value)
    else:
        yield str(data)


def readable(name, content):
    text = content.decode("utf-8", "ignore")
    if name.endswith((".html", ".svg")):  # Both the text and the markup, with comments.
        return lxml.html.fromstring(content).text_content() + html.unescape(text)
    return "".join(strings(json.loads(text))) if name.endswith(".ipynb") else text


@pytest.fixture(scope="module")
def published(site):
    """The text of each file but the libraries', and of each file in an archive."""
    libraries = re.compile(r"_static/(mathjax|scripts|styles|vendor|locales)/")
    texts = {}
    for path in filter(Path.is_file, site.folder.rglob("*")):
        name = path.relative_to(site.folder).as_posix()
        if path.suffix in (".zip", ".whl"):
            with zipfile.ZipFile(path) as archive:
                for member in archive.namelist():
                    texts[f"{name}/{member}"] = readable(member, archive.read(member))
        elif not libraries.match(name):
            texts[name] = readable(name, path.read_bytes())
    # A figure's outlines are megabytes of numbers.
    return {n: squeeze(re.sub(r' d="[^"]*"', "", text)) for n, text in texts.items()}


def bodies(path):
    """The lines of each function below its docstring, without comments."""
    text = path.read_text("utf-8")
    lines = [squeeze(line.partition("  # ")[0]) for line in text.splitlines()]
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef):
            first = node.body[0]
            start = first.end_lineno if ast.get_docstring(node) else first.lineno - 1
            name = f"{path.parent.name}/{path.name}:{node.name}"
            yield name, set(lines[start : node.end_lineno])


@pytest.fixture(scope="module")
def notebooks():
    return {name: source_notebook(load_assignment(name)) for name in assignment_names()}


@pytest.fixture(scope="module")
def secrets(notebooks):
    """The parts of each thing that students must not see."""
    found = {}
    package = set((ROOT / "seqcourse").rglob("*.py")) - set(VARIANTS.glob("*.py"))
    printed = squeeze("".join(path.read_text("utf-8") for path in package))
    answers = [
        path
        for file in ("solutions.py", "reference.py")
        for path in ROOT.glob(f"assignments/*/{file}")
    ]
    second = ROOT.glob("tests/assignments/second_solutions/*.py")
    for path in [*answers, *second, *VARIANTS.glob("*.py")]:
        for name, lines in bodies(path):
            found[name] = {line for line in lines if line not in printed}
    for name, notebook in notebooks.items():
        assignment = load_assignment(name)
        for task in assignment.tasks:
            found[f"{name}: the hidden test of {task.name}"] = {
                squeeze(f'BEGIN HIDDEN TESTS checker.grade("{task.name}")')
            }
            mistakes = {squeeze(each.says) for each in assignment.mistakes(task)}
            found[f"{name}: the mistakes of {task.name}"] = mistakes
        for cell in notebook.cells:
            if cell.cell_type == "markdown" and cell.metadata.nbgrader.solution:
                clauses = re.split(r"[.:;,]\s|\$[^$]*\$", cell.source)
                found[f"{name}: the answer to {cell.id}"] = set(map(squeeze, clauses))
    return {
        name: {part for part in parts if len(part) >= SHORTEST_LINE}
        for name, parts in found.items()
    }


def given_away(secrets, text):
    """The secrets that have over half of their parts in `text`."""
    return [
        name
        for name, parts in secrets.items()
        if 2 * sum(part in text for part in parts) > len(parts)
    ]


def test_no_file_holds_a_solution_reference_rubric_or_hidden_test(published, secrets):
    leaks = {name: given_away(secrets, text) for name, text in published.items()}
    assert {name: found for name, found in leaks.items() if found} == {}


def test_an_instructors_notebook_would_be_noticed(notebooks, secrets):
    for name, notebook in notebooks.items():
        text = squeeze(readable("source.ipynb", json.dumps(notebook).encode()))
        found = " ".join(given_away(secrets, text))
        for kind in ("solutions.py", f"{name}: the hidden test", f"{name}: the answer"):
            assert kind in found


def test_no_notebook_has_a_solution_or_hidden_region(published):
    region = re.compile("(BEGIN|END)(SOLUTION|HIDDENTESTS|MARKSCHEME)")
    notebooks = {name: text for name, text in published.items() if ".ipynb" in name}
    assert [name for name, text in notebooks.items() if region.search(text)] == []


def test_the_api_reference_leaves_out_the_variants(site):
    names = site.tree("api.html").xpath("//@id")
    assert "seqcourse.lm.perplexity" in names or "seqcourse.perplexity" in names
    assert [name for name in names if "seqcourse.variants" in name] == []
