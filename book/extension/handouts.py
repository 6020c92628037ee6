"""The `assignment` directive: a page's content, from the notebook that students get."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from docutils import nodes
from docutils.statemachine import StringList
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from traitlets.config import Config

from book.extension.notebooks import offer

PAGE = """\
## What you build

{summary}

The tasks draw on {chapters}.

## Tasks and marks

| Part | You write | Builds on | Marks |
|:--|:--|:--|--:|
{rows}
| **Total** | | | **{total:g}** |

A task marked † is a variant that the book does not print. The notebook defines it.

## Getting started

1. Set up {{ref}}`JupyterLab <jupyterlab>`, {{ref}}`VS Code <vs-code>` or
   {{ref}}`Colab <colab>`, and open `{name}.ipynb` there.
2. Write each answer, and run the check below it. A check that fails shows the smallest
   input that went wrong, and names the mistake if it is a common one.
3. Restart the kernel, run every cell, and read the summary at the end.

**In a class, use the notebook that your instructor gives you**, and
{{ref}}`hand it in <handing-in>`. Its tasks and marks may differ from these.
"""


@cache
def released(base_url: str) -> dict[str, NotebookNode]:
    """What `seqgrade release` makes of each assignment, in a scratch course."""
    # These load nbgrader and torch, which a preview of a chapter can do without.
    from autograder.course import Course
    from autograder.init import init_course
    from autograder.layout import Layout
    from autograder.release import generate

    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        list(init_course(root, base_url))
        # Not the builder's own nbgrader settings, which may name a real gradebook.
        layout = Layout(Course.open(root), Config())
        return {
            name: nbformat.read(generate(layout, name, "release") / f"{name}.ipynb", 4)
            for name in layout.assignments()
        }


def _marked_parts(notebook: NotebookNode) -> Iterator[tuple[str, str, float]]:
    """The heading above each cell that earns marks, its grade id, and the marks."""
    heading = ""
    for cell in notebook.cells:
        options = cell.metadata.get("nbgrader", {})
        if options.get("grade"):
            yield heading, options["grade_id"], options["points"]
        elif cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"(?m)^## ([^(\n]+)", cell.source)][-1]


def _content(name: str, notebook: NotebookNode) -> str:
    from autograder.assignment import load_assignment
    from autograder.book import section
    from autograder.notebook import CHECK_SUFFIX

    tasks = {task.name + CHECK_SUFFIX: task for task in load_assignment(name).tasks}
    parts, rows = list(_marked_parts(notebook)), []
    for heading, grade_id, marks in parts:
        cells = [heading, "A written answer", "Your own results"]
        if task := tasks.get(grade_id):
            title = heading + " †" * task.variant
            cells = [title, f"`{task.name}`", f"{{ref}}`{task.section}`"]
        rows.append(f"| {' | '.join(cells)} | {marks:g} |")
    pages = {section(task.section).path.partition(".")[0] for task in tasks.values()}
    return PAGE.format(
        name=name,
        summary=notebook.cells[0].source.split("\n\n")[1],
        chapters=" and ".join(f"{{doc}}`/{page}`" for page in sorted(pages)),
        rows="\n".join(rows),
        total=sum(marks for *_, marks in parts),
    )


class Assignment(SphinxDirective):
    """Describes the assignment that the page is named after."""

    def run(self) -> list[nodes.Node]:
        name = Path(self.env.docname).name
        if not (notebook := released(self.config.html_baseurl).get(name)):
            raise self.error(f"there is no assignment called {name}")
        self.env.metadata[self.env.docname]["assignment"] = name
        page = nodes.section()
        lines = StringList(_content(name, notebook).splitlines())
        self.state.nested_parse(lines, self.content_offset, page, match_titles=True)
        return page.children


def _offer_assignment(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if name := app.env.metadata.get(page, {}).get("assignment"):
        notebook = released(app.config.html_baseurl)[name]
        offer(app, page, context, notebook, f"Download {name}.ipynb")


def setup(app: Sphinx) -> None:
    app.add_directive("assignment", Assignment)
    app.connect("html-page-context", _offer_assignment)
