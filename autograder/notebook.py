"""Building an nbgrader source notebook from an assignment's text files."""

import ast
import re
from collections.abc import Iterator

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.assignment import Assignment
from autograder.book import section
from autograder.repair.reading import SKIP_TAG

CHECKER_ID = "checker"
CHECK_SUFFIX = "-check"
EXPLORE_TAG = "explore"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
BOOK_LINK = re.compile(r"\[([^\[\]]*)\]\(book:([\w-]+)\)")


def source_notebook(assignment: Assignment) -> NotebookNode:
    """The instructor's notebook, with solutions and hidden checks."""
    text = (assignment.folder / "notebook.md").read_text("utf-8")
    notebook = new_notebook(
        metadata={"kernelspec": KERNEL, "seqgrade": {"assignment": assignment.name}}
    )
    for number, cell in enumerate(jupytext.reads(text, "md:myst").cells, start=1):
        notebook.cells.extend(_expand(cell, number, assignment))
    write_checker_cell(notebook, book_url="")
    return notebook


def write_checker_cell(notebook: NotebookNode, book_url: str) -> None:
    """Tell the checker the points of each test cell, which it cannot see for itself."""
    cells = {c.metadata.get("nbgrader", {}).get("grade_id"): c for c in notebook.cells}
    if CHECKER_ID not in cells:
        raise LookupError(f"the set-up cell with the id '{CHECKER_ID}' is missing")
    marks = "".join(
        f'        "{name}": {cell.metadata.nbgrader.points},\n'
        for cell in cells.values()
        for name in re.findall(r'^checker\.check\("(\w+)"\)', cell.source, re.MULTILINE)
        if cell.metadata.get("nbgrader", {}).get("grade")
    )
    cells[CHECKER_ID].source = (
        "# Run this cell first. It needs seqcourse, installed with its student extra.\n"
        "# It is rewritten each time the assignment is released.\n"
        "from autograder.checker import Checker\n\n"
        "checker = Checker(\n"
        f'    "{notebook.metadata.seqgrade.assignment}",\n'
        "    globals(),\n"
        f"    marks={{\n{marks}    }},\n"
        f'    book_url="{book_url}",\n'
        ")"
    )


def link_to_book(text: str, book_url: str) -> str:
    """Turn each `[words](book:anchor)` into a real link, or into its words alone."""

    def link(match: re.Match[str]) -> str:
        url = section(match[2]).url(book_url)
        return f"[{match[1]}]({url})" if book_url else match[1]

    return BOOK_LINK.sub(link, text)


def _expand(
    cell: NotebookNode, number: int, assignment: Assignment
) -> Iterator[NotebookNode]:
    """The nbgrader cells that one cell of notebook.md stands for."""
    meta, tags = cell.metadata, cell.metadata.get("tags", [])
    if "task" in meta:
        task = assignment.task(meta["task"])
        answer = new_code_cell(_mark_solution(assignment.solution(task)))
        yield _nbgrader(answer, task.name, solution=True)
        check = new_code_cell(_check_source(task.name))
        yield _nbgrader(check, task.name + CHECK_SUFFIX, points=meta["marks"])
    elif "question" in meta:
        answer = new_markdown_cell(cell.source)
        yield _nbgrader(answer, meta["question"], solution=True, points=meta["marks"])
    elif "setup" in tags:
        yield _nbgrader(new_code_cell(), CHECKER_ID)
        yield _nbgrader(new_code_cell(assignment.preamble), "preamble")
    elif EXPLORE_TAG in tags:
        metadata = {"tags": [EXPLORE_TAG, SKIP_TAG]}
        yield new_code_cell(cell.source, id=f"explore-{number}", metadata=metadata)
    elif cell.cell_type == "code":
        yield _nbgrader(new_code_cell(cell.source), f"code-{number}")
    else:
        yield _nbgrader(new_markdown_cell(_name_links(cell.source)), f"text-{number}")


def _name_links(text: str) -> str:
    """Give each empty link its words. A list of links names its chapter only once."""
    chapter, end = "", 0  # of the link before

    def name(link: re.Match[str]) -> str:
        nonlocal chapter, end
        where = section(link[2])
        listed = text[end : link.start()].strip(", \n") in ("", "and", "or")
        words = where.title if listed and where.chapter == chapter else where.words
        chapter, end = "" if link[1] else where.chapter, link.end()
        return f"[{link[1] or words}](book:{link[2]})"

    return BOOK_LINK.sub(name, text)


def _nbgrader(
    cell: NotebookNode, name: str, solution: bool = False, points: float | None = None
) -> NotebookNode:
    cell.id = name
    cell.metadata.nbgrader = NotebookNode(
        schema_version=3,
        grade_id=name,
        grade=points is not None,
        solution=solution,
        locked=not solution,
        task=False,
        **({} if points is None else {"points": points}),
    )
    return cell


def _check_source(name: str) -> str:
    return (
        f'checker.check("{name}")\n'
        "### BEGIN HIDDEN TESTS\n"
        f'checker.grade("{name}")\n'
        "### END HIDDEN TESTS"
    )


def _mark_solution(source: str) -> str:
    """Fence off the body of a function, or of each method, below its docstring."""
    lines = source.splitlines()
    definition = ast.parse(source).body[0]
    members = definition.body if isinstance(definition, ast.ClassDef) else [definition]
    for function in reversed([m for m in members if isinstance(m, ast.FunctionDef)]):
        first = function.body[0]
        if not ast.get_docstring(function):
            raise ValueError(f"the model solution {function.name} needs a docstring")
        indent = " " * first.col_offset
        lines.insert(function.end_lineno or 0, f"{indent}### END SOLUTION")
        lines.insert(first.end_lineno or 0, f"{indent}### BEGIN SOLUTION")
    return "\n".join(lines)
