"""Short forms for figures, tables, numbers, source listings and solutions."""

from __future__ import annotations

import inspect
import os
import pkgutil
from pathlib import Path
from typing import Any

import myst_nb.sphinx_
from docutils import nodes
from myst_nb.core.nb_to_tokens import notebook_to_tokens
from myst_nb.ext.glue.roles import PasteTextRole
from sphinx.application import Sphinx
from sphinx.directives.code import LiteralInclude
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx_exercise.nodes import solution_node

from book.provenance import ROOT

logger = logging.getLogger(__name__)


def _expand_cells(notebook: Any, parser: Any, env: Any, page_logger: Any) -> Any:
    """Turn a cell's `figure`, `table`, `caption` and `alt` into MyST-NB's options."""
    for cell in notebook.cells:
        options = cell.metadata
        render = dict(options.get("mystnb", {}))
        if name := options.get("figure") or options.get("table"):
            options["caption"] = " ".join(options.get("caption", "").split())
            options.setdefault("tags", ["remove-input"])
            if not options["caption"]:
                page_logger.warning(f"{name} has no caption", subtype="caption")
        if "remove-cell" in options.get("tags", []):  # Hide it, but keep its place.
            options["tags"].remove("remove-cell")
            options["tags"] += ["remove-input", "remove-output"]
        if "figure" in options:
            render["figure"] = {"name": name, "caption": options["caption"]}
        if "alt" in options:
            render["image"] = {"alt": " ".join(str(options["alt"] or "").split())}
        if render:
            options["mystnb"] = render
    return notebook_to_tokens(notebook, parser, env, page_logger)


def caption_table(cell: Any) -> None:
    """Number and caption the output of a cell that has the `table` option."""
    if name := cell.metadata.get("table"):
        head = f"~~~{{table}} {cell.metadata['caption']}\n:name: {name}\n\n"
        for data in (output.get("data", {}) for output in cell.outputs):
            if "text/markdown" in data:
                data["text/markdown"] = f"{head}{data['text/markdown']}\n~~~"


class Source(LiteralInclude):
    """`literalinclude` with `:pyobject:`, for a definition given by its import name."""

    options: dict[str, Any]

    def run(self) -> list[nodes.Node]:
        try:
            found = pkgutil.resolve_name(self.arguments[0])
            found = inspect.unwrap(
                getattr(found, "fget", getattr(found, "func", found))
            )
            path = Path(inspect.getfile(found)).resolve()
        except (ImportError, AttributeError, TypeError, ValueError) as error:
            raise self.error(f"cannot show {self.arguments[0]}: {error}") from error
        self.arguments[0] = "/" + os.path.relpath(path, self.env.srcdir)
        self.options = {
            "pyobject": found.__qualname__,
            "language": "python",
            "dedent": None,
            "caption": f"From `{path.relative_to(ROOT).as_posix()}`",
        } | self.options
        return super().run()


class KeepOutputLiteral(SphinxTransform):
    """Spare computed text from smart quotes, which would turn the token -- into –."""

    default_priority = 700  # smart quotes run at 750

    def apply(self, **options: Any) -> None:
        for node in self.document.findall(nodes.Element):
            in_cell = (
                isinstance(node, nodes.tbody)
                and "mime_type" in node.parent.parent.parent
            )
            if in_cell or "pasted-text" in node["classes"]:
                node["support_smartquotes"] = False


def _require_alt_text(app: Sphinx, doctree: nodes.document) -> None:
    for image in doctree.findall(nodes.image):
        if not image.get("alt", "").strip():
            logger.warning("image has no alt text", location=image, type="book")


def _fold_solutions(app: Sphinx, doctree: nodes.document) -> None:
    for solution in doctree.findall(solution_node):
        if "dropdown" not in solution["classes"]:
            solution["classes"].append("dropdown")


def setup(app: Sphinx) -> None:
    myst_nb.sphinx_.notebook_to_tokens = _expand_cells
    app.add_transform(KeepOutputLiteral)
    app.add_role("num", PasteTextRole())
    app.add_directive("source", Source)
    app.connect("doctree-read", _require_alt_text)
    app.connect("doctree-read", _fold_solutions)
