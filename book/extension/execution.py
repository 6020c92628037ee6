"""Run a page's cells, or reuse their output if nothing they depend on has changed.

This replaces MyST-NB's cache, which looks only at the text of the cells and so shows
old output after an edit to the package.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import myst_nb.sphinx_
import nbformat
from myst_nb.core.execute import NotebookClientBase
from myst_nb.core.read import MystMetadataParsingError, create_nb_reader
from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from book import provenance
from book.extension.kernel import PageRun, code_cells
from book.extension.markup import caption_table
from book.extension.parallel import run_pages
from book.extension.widgets import take_widget

_records: dict[Path, dict[str, Any]] = {}  # of this build, failures included


def _prepare(pages: list[PageRun]) -> None:
    """Find each page's record, by running those that are out of date."""
    stale = {}
    for page in pages:
        if page.code and page.path not in _records:
            if record := provenance.read_if_current(page.path):
                _records[page.path] = record
            else:
                stale[page.path] = page
    _records.update(run_pages(list(stale.values())))


def _run_before_reading(app: Sphinx, env: Any, names: list[str]) -> None:
    _records.clear()
    pages, config = [], env.mystnb_config
    for name in sorted(names, reverse=True):  # The later chapters are the slow ones.
        path = Path(env.doc2path(name))
        text = path.read_text(app.config.source_encoding)
        if reader := create_nb_reader(str(path), env.myst_config, config, text):
            try:
                notebook = reader.read(text)
            except MystMetadataParsingError as error:
                raise SphinxError(f"{path}: {error}") from None
            pages.append(PageRun(path.stem, notebook, config.execution_timeout))
    _prepare(pages)


class CachedPage(NotebookClientBase):
    """Fills in a page's outputs."""

    def start_client(self) -> None:
        self.notebook.metadata["language_info"] = {
            "name": "python",
            "pygments_lexer": "ipython3",
        }
        name = Path(self.path or "").stem
        page = PageRun(name, self.notebook, self.nb_config.execution_timeout)
        _prepare([page])  # Its cells may have been edited while the others ran.
        record = _records.get(page.path, {"outputs": []})
        if "error" in record:
            self.logger.warning(f"A cell failed: {record['error']}", subtype="exec")
            return
        cells = code_cells(self.notebook)
        for cell, outputs in zip(cells, record["outputs"], strict=True):
            cell.outputs = [nbformat.from_dict(output) for output in outputs]
            caption_table(cell)
            take_widget(cell)


def _create_client(
    notebook: Any, source: str, config: Any, logger: Any, *_: Any
) -> CachedPage:
    return CachedPage(notebook, Path(source), config, logger)


def setup(app: Sphinx) -> None:
    # MyST-NB has no hook for a client of one's own.
    myst_nb.sphinx_.create_client = _create_client
    # Sphinx cannot see what a page's output depends on, so it must read them all.
    app.connect("env-get-outdated", lambda app, env, *_: sorted(env.found_docs))
    app.connect("env-before-read-docs", _run_before_reading)
