"""Offer each page that has code cells as a notebook that needs no MyST."""

from __future__ import annotations

from html import escape
from pathlib import Path
from typing import Any

import myst_nb.sphinx_
import nbformat
from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.util import logging

from book import provenance
from book.extension.installing import install_command, repository
from book.extension.kernel import PageRun, code_cells
from book.extension.plain_markdown import CELL_MARK, SOLUTION, split_page

logger = logging.getLogger(__name__)

SET_UP_PAGE = "setup"
EXTRAS = {"chapters/gpt2": "student,gpt2"}
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
ABOUT = """\
*This is a chapter of {book}, as a notebook.* Run the cells in order.
{time}

The numbers in the text are from the book's own run. Yours may differ a little, and the
text will not follow if you change the code. To open a solution, click the arrow beside
its heading. The book's page *Running the notebooks* has the steps for JupyterLab,
VS Code and Colab."""
SET_UP = """\
# This notebook needs the book's package. {hint}
# {command}
from book import asserts
from book.figures import style

style.use_in_notebook()
asserts.report_and_go_on()  # They compare your results with the text."""


class MarkingRenderer(myst_nb.sphinx_.SphinxNbRenderer):
    """Marks the place of every code cell, even of one that the page does not show."""

    def render_nb_cell_code(self, token: Any) -> None:
        mark = CELL_MARK.format(token.meta["index"])
        self.current_node.append(nodes.raw("", mark, format="html"))
        super().render_nb_cell_code(token)


def _roughly(seconds: float) -> str:
    return "a minute or less" if seconds < 90 else f"about {seconds / 60:.0f} minutes"


def running_time(seconds: dict[str, Any]) -> str:
    """Two sentences from the processor time of a page's cells and cached results."""
    cells, results = seconds["cells"], seconds["results"]
    where = "on one core of the machine that built the book"
    if not results:
        return f"They take {_roughly(cells)} {where}."
    cost = "some minutes" if None in results else _roughly(sum(results))
    return (
        f"The first run trains models and keeps them, which takes {cost} {where}. "
        f"The rest takes {_roughly(cells)}."
    )


def _opening(app: Sphinx, page: str, source: NotebookNode) -> list[NotebookNode]:
    record = provenance.read_if_current(PageRun(page, source, timeout=0).path)
    time = running_time(record["manifest"]["seconds"]) if record else ""
    extras = EXTRAS.get(page, "student")
    if repository():
        hint = "To install it, run the next line without its #."
        command = install_command("colab", extras)
    else:
        hint = "Install it from a copy of the repository:"
        command = install_command("terminal", extras)
    return [
        new_markdown_cell(ABOUT.format(book=app.config.html_title, time=time)),
        new_code_cell(SET_UP.format(hint=hint, command=command)),
    ]


def _code(cell: NotebookNode) -> NotebookNode:
    """The cell without the book's options, and folded if it only serves the prose."""
    tags = cell.metadata.get("tags", [])
    if "remove-output" in tags and "glue(" in cell.source:
        source = f"# Works out numbers for the text.\n{cell.source}"
        return new_code_cell(source, metadata={"jupyter": {"source_hidden": True}})
    kept = {"tags": ["raises-exception"]} if "raises-exception" in tags else {}
    return new_code_cell(cell.source, metadata=kept)


def _chapter(app: Sphinx, page: str, html: str) -> NotebookNode:
    folder = app.env.mystnb_config.output_folder  # type: ignore[attr-defined]
    source = nbformat.read(Path(folder, f"{page}.ipynb"), as_version=4)
    base = app.config.html_baseurl
    first, *pieces = split_page(html, base and f"{base.rstrip('/')}/{page}.html")
    if sum(isinstance(piece, int) for piece in pieces) != len(code_cells(source)):
        logger.warning("its notebook would lack a cell: is one empty?", location=page)
    title, _, prose = str(first).partition("\n\n")
    cells = [new_markdown_cell(title), *_opening(app, page, source)]
    for piece in [prose, *pieces] if prose else pieces:
        is_code = isinstance(piece, int)
        cells.append(
            _code(source.cells[piece]) if is_code else new_markdown_cell(piece)
        )

    folded = []
    for number, cell in enumerate(cells):
        cell.id = cell.metadata["id"] = f"cell-{number}"  # Colab reads the second.
        if cell.source == SOLUTION:
            cell.metadata["jp-MarkdownHeadingCollapsed"] = True
            folded.append(cell.id)
    metadata = {"kernelspec": KERNEL, "colab": {"collapsed_sections": folded}}
    return new_notebook(cells=cells, metadata=metadata)


def offer(
    app: Sphinx, page: str, context: dict[str, Any], notebook: NotebookNode, words: str
) -> None:
    """Link to `notebook` from under the page's title, and from the theme's button."""
    context["ipynb_source"] = name = f"{page}.ipynb"
    path = Path(app.outdir, "_sources", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    address = escape(context["pathto"](f"_sources/{name}", 1))
    links = f'<a class="reference download" href="{address}" download>{words}</a>'
    if SET_UP_PAGE in app.env.found_docs:
        links += f' · <a href="{context["pathto"](SET_UP_PAGE)}">How to run it</a>'
    line = f'<p class="notebook-link">{links}</p>'
    context["body"] = context["body"].replace("</h1>", f"</h1>\n{line}", 1)


def _offer_chapter(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if CELL_MARK.partition("{")[0] in context.get("body", ""):
        notebook = _chapter(app, page, context["body"])
        offer(app, page, context, notebook, "Download this chapter as a notebook")


def setup(app: Sphinx) -> None:
    myst_nb.sphinx_.SphinxNbRenderer = MarkingRenderer
    app.connect("html-page-context", _offer_chapter)  # The theme's buttons come at 501.
