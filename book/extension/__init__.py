"""The book's Sphinx extension: everything that only Sphinx understands lives here."""

from importlib import import_module

from sphinx.application import Sphinx

PARTS = (
    "citations",
    "execution",
    "handouts",
    "html",
    "installing",
    "markup",
    "notebooks",
    "numbering",
    "pdf",
    "questions",
    "widgets",
)


def setup(app: Sphinx) -> dict[str, bool]:
    for part in PARTS:
        import_module(f"{__name__}.{part}").setup(app)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
