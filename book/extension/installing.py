"""How a reader installs the project: from its public address, if it has one."""

import os
import re

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError
from sphinx.util.docutils import SphinxDirective

# No user name or password, which the site would publish, and nothing for a shell.
_ADDRESS = re.compile(r"https://[\w.-]+(:\d+)?/[\w./@~+-]+")
_PLACES = {"terminal": ("python -m pip", "."), "colab": ("%pip", "./seqcourse.zip")}


def repository() -> str:
    address = os.environ.get("BOOK_REPOSITORY", "")
    if address and not _ADDRESS.fullmatch(address):
        raise ConfigError(
            "BOOK_REPOSITORY should look like https://example.org/you/seqcourse.git"
        )
    return address


def install_command(place: str, extras: str = "student") -> str:
    """Install from the repository's address, or without one from a copy of it."""
    pip, copy = _PLACES[place]
    if address := repository():
        return f'{pip} install "seqcourse[{extras}] @ git+{address}"'
    return f'{pip} install "{copy}[{extras}]"'


class Install(SphinxDirective):
    """The command for a `terminal` or for `colab`, and optionally the extras."""

    required_arguments = 1
    optional_arguments = 1

    def run(self) -> list[nodes.Node]:
        command = install_command(*self.arguments)
        return [nodes.literal_block(command, command, language="text")]


def _locate_site(app: Sphinx, config: Config) -> None:
    """Notebooks can link back to the site only if they know where it is."""
    config.html_baseurl = os.environ.get("BOOK_URL", config.html_baseurl)


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _locate_site)
    if repository():
        app.tags.add("repository")
    app.add_directive("install", Install)
