"""Put a widget's data in its figure, and the scripts on the pages that need them."""

import json
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging

logger = logging.getLogger(__name__)
SCRIPTS = Path(__file__).parents[1] / "scripts"

_by_figure: dict[str, Any] = {}  # of the page being read


def take_widget(cell: Any) -> None:
    """Keep the data that `explore` sent with a still, until its figure exists."""
    for output in cell.outputs:
        if data := output.get("metadata", {}).pop("widget", None):
            _by_figure[cell.metadata.get("figure", "")] = data


def _embed(app: Sphinx, doctree: nodes.document) -> None:
    for figure in doctree.findall(nodes.figure):
        for name in _by_figure.keys() & figure["names"]:
            data = json.dumps(
                _by_figure.pop(name), ensure_ascii=False, separators=(",", ":")
            ).replace("<", r"\u003c")  # or the token </script> would end the data
            script = f'<script type="application/json">{data}</script>'
            html = f'<div class="widget">{script}</div>'
            figure.insert(1, nodes.raw("", html, format="html"))
    if _by_figure:
        logger.warning("explore needs a `figure` cell", location=app.env.docname)
        _by_figure.clear()


def _add_scripts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if '<div class="widget">' in context.get("body", ""):
        app.add_css_file("widgets.css")
        for script in ("views.js", "widget.js"):
            app.add_js_file(script, loading_method="defer")


def _copy_scripts(app: Sphinx, config: Config) -> None:
    # Jupyter Book would load a script in _static on every page.
    config.html_static_path = [*config.html_static_path, str(SCRIPTS)]


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _copy_scripts)
    app.connect("doctree-read", _embed)
    app.connect("html-page-context", _add_scripts)
