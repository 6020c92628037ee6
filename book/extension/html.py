"""Repairs to the HTML that the theme and the other extensions write."""

import re
from typing import Any

from sphinx.application import Sphinx

# A browser may break a line between a formula and the mark or hyphen after it.
FORMULA_AND_MARK = re.compile(r'<span class="math [^>]*>[^<]*</span>[.,;:?)-]+')


def _is_thebe(asset: Any) -> bool:
    body = getattr(asset, "attributes", {}).get("body", "")
    return "thebe" in f"{getattr(asset, 'filename', asset)} {body}".lower()


def _without_scripts(html: str, *names: str) -> str:
    """For the templates: `html` without the tags that load these scripts."""
    return re.sub(rf"<script[^>]*({'|'.join(names)})\.js[^>]*></script>", "", html)


def _parameter_lines(found: re.Match[str]) -> str:
    lines = re.sub(r"(</?)dd>", r"\1div>", found[1])
    return f'<div class="parameters">{lines}</div>'


def _repair(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    # The book has no live cells, and Thebe's scripts throw an error on every page.
    for kind in ("script_files", "css_files"):
        context[kind][:] = [each for each in context[kind] if not _is_thebe(each)]
    context["without_scripts"] = _without_scripts
    if page == "search":  # Its results quote formulas.
        app.add_js_file(app.config.mathjax_path, loading_method="defer")
    if "body" in context:
        # An ARIA list may hold only list items.
        body = context["body"].replace('role="doc-biblioentry"', 'role="listitem"')
        # A long signature's parameters come as definitions that have no terms.
        body = re.sub(r"(?s)<dl>\n(<dd>.*?)</dl>", _parameter_lines, body)
        body = FORMULA_AND_MARK.sub(r'<span class="unbroken">\g<0></span>', body)
        # Every exercise, solution and proof has these ids, which must be unique.
        context["body"] = re.sub(r' id="(exercise|solution|proof)-content"', "", body)


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", _repair, priority=900)
