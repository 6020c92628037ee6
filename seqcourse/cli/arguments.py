"""Argument parsing that reports a mistake in one line."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def whole_number(least: int, most: int) -> Callable[[str], int]:
    """An argument type for integers in a range."""

    def integer(value: str) -> int:
        if not least <= int(value) <= most:
            raise argparse.ArgumentTypeError(
                f"must be from {least} to {most:,}, not {value}"
            )
        return int(value)

    return integer


def positive_number(value: str) -> float:
    """An argument type for finite numbers above zero."""
    if not 0 < float(value) < float("inf"):
        raise argparse.ArgumentTypeError(f"must be more than 0, not {value}")
    return float(value)


def text_options(parser: argparse.ArgumentParser) -> None:
    """Add a text file, and how to find its sentences."""
    add = parser.add_argument
    add("text", type=Path, metavar="TEXT", help="UTF-8, one sentence a line")
    about = "the text is running prose, such as a novel: find its sentences"
    add("--prose", action="store_true", help=about)


seed = whole_number(0, 2**63 - 1)
