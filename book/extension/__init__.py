"""The book's Sphinx extension: everything that only Sphinx understands lives here."""

from sphinx.application import Sphinx

from book.extension import (
    citations,
    execution,
    handouts,
    html,
    installing,
    markup,
    notebooks,
    numbering,
    pdf,
    questions,
    widgets,
)


def setup(app: Sphinx) -> dict[str, bool]:
    for part in (
        citations,
        execution,
        handouts,
        html,
        installing,
        markup,
        notebooks,
        numbering,
        pdf,
        questions,
        widgets,
    ):
        part.setup(app)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
