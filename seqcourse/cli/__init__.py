"""The ``seqcourse`` command."""

import argparse
import os
import sys
from collections.abc import Sequence

import numpy as np

from seqcourse import InputError
from seqcourse.cli import lm_train, lm_use, mt
from seqcourse.cli.arguments import Parser

COMMANDS = {
    ("lm", "language models"): [
        ("train", lm_train.train, lm_train.train_options),
        ("eval", lm_use.evaluate, lm_use.evaluate_options),
        ("generate", lm_use.generate, lm_use.generate_options),
    ],
    ("mt", "translators"): [
        ("train", mt.train, mt.train_options),
        ("translate", mt.translate, mt.translate_options),
        ("eval", mt.evaluate, mt.evaluate_options),
    ],
}


def build_parser() -> argparse.ArgumentParser:
    """The parser of every subcommand."""
    parser = Parser(prog="seqcourse", description="Train and use the course's models.")
    groups = parser.add_subparsers(required=True)
    for (group, about), members in COMMANDS.items():
        commands = groups.add_parser(group, help=about).add_subparsers(required=True)
        for name, run, add_options in members:
            command = commands.add_parser(
                name, help=run.__doc__, description=run.__doc__
            )
            command.set_defaults(run=run)
            add_options(command)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    """Run a command. A fault in the input ends it with one line and status 1."""
    args = build_parser().parse_args(argv)
    try:
        with np.errstate(over="ignore"):  # An infinite perplexity speaks for itself.
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as head, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(f"seqcourse: {cause}")
    except InputError as error:
        sys.exit(f"seqcourse: {error}")
    except UnicodeEncodeError as error:
        sys.exit(f"seqcourse: cannot write the text as {error.encoding}: use UTF-8")
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        sys.exit("seqcourse: neural models need torch: pip install torch")
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "allocate" not in str(error):  # torch's
            raise
        sys.exit("seqcourse: out of memory: try less text or a smaller model")
    except KeyboardInterrupt:
        sys.exit(130)
