"""The `question` directive: a multiple-choice self-check that needs no script."""

import re
from html import escape
from string import ascii_lowercase
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

TEX_MARKUP = re.compile(r"\\math\w+|\\operatorname|[\\{}]")


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def _only(builders: str, *children: nodes.Node) -> addnodes.only:
    return addnodes.only("", *children, expr=builders)


def _explained(verdict: str, reason: nodes.Element) -> list[nodes.Node]:
    paragraphs = reason.deepcopy()
    paragraphs[0][:0] = [nodes.strong(text=verdict), nodes.Text(" ")]
    return paragraphs.children


def _choice(item: nodes.Element, group: str, index: int, right: bool) -> nodes.Node:
    """An option, and the reason that choosing it reveals."""
    option, reason = item.children
    why = f"{group}-{index}"
    # A label that is only a formula gives a screen reader no name.
    name = TEX_MARKUP.sub("", option.astext())
    named = f'aria-label="{escape(name)}" aria-describedby="{why}"'
    radio = f'<input type="radio" name="{group}" {named}>'
    label = [_html(f"<label>{radio}<span>"), *option, _html("</span></label>")]
    explanation = _explained("Right." if right else "No.", reason)
    shown = [_html(f'<div class="why" id="{why}">'), *explanation, _html("</div>")]
    return nodes.list_item(
        "",
        nodes.paragraph("", "", *label),
        _only("html", *shown),
        classes=["right"] if right else [],
    )


class Question(SphinxDirective):
    """A prompt, then a definition list of options and reasons. Options count from 1."""

    has_content = True
    option_spec: ClassVar[dict[str, Any]] = {"answer": directives.positive_int}

    def run(self) -> list[nodes.Node]:
        body = nodes.Element()
        self.state.nested_parse(self.content, self.content_offset, body)
        *prompt, items = body.children or [body]
        if not prompt or not isinstance(items, nodes.definition_list):
            raise self.error("a question is a prompt and then a definition list")
        answer = self.options.get("answer", 0) - 1
        if answer not in range(len(items)):
            raise self.error(f"a question needs an :answer: from 1 to {len(items)}")

        group = f"question-{self.env.new_serialno('question')}"
        printed = _explained(f"Answer ({ascii_lowercase[answer]}).", items[answer][1])
        choices = nodes.enumerated_list(
            "",
            *(_choice(item, group, i, i == answer) for i, item in enumerate(items)),
            enumtype="loweralpha",
            prefix="(",
            suffix=")",
            classes=["choices"],
        )
        title = nodes.title(text="Check yourself")
        parts = [title, *prompt, choices, _only("not html", *printed)]
        return [nodes.admonition("", *parts, classes=["question", "tip"])]


def _add_style(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if 'name="question-0"' in context.get("body", ""):
        app.add_css_file("questions.css")


def setup(app: Sphinx) -> None:
    app.add_directive("question", Question)
    app.connect("html-page-context", _add_style)
