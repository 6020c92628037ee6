"""What ``lm train`` and ``mt train`` share."""

import argparse
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from seqcourse import InputError
from seqcourse.cli.arguments import positive_number, seed, whole_number
from seqcourse.files import check_destination
from seqcourse.ngram.counts import MAX_ORDER
from seqcourse.storage import Settings, is_arpa_name
from seqcourse.tokenizers import TOKENIZERS

NEURAL_OPTIONS = (
    "steps",
    "width",
    "dropout",
    "learning_rate",
    "exact",
    "precision",
    "device",
)


def model_settings(
    args: argparse.Namespace,
    taken_by: Mapping[str, Collection[str]],
    neural: Collection[str],
) -> Settings:
    """The options that were given, if the model is among those that take them."""
    taken_by = {**dict.fromkeys(NEURAL_OPTIONS, neural), **taken_by}
    settings = _given(args, *taken_by)
    for name in settings:
        if args.model not in taken_by[name]:
            raise InputError(
                f"--{name.replace('_', '-')} is only for {', '.join(taken_by[name])}"
            )
    # Any model takes these, but counting has no steps to cut and nothing random.
    if args.model in neural:
        settings |= _given(args, "minutes", "seed") | {"report": report}
    return settings


def _given(args: argparse.Namespace, *names: str) -> Settings:
    return {name: vars(args)[name] for name in names if vars(args)[name] is not None}


def report(line: str) -> None:
    """Tell the user, and leave standard output for results."""
    print(line, file=sys.stderr)


def check_output(
    args: argparse.Namespace, text: Path, arpa: Collection[str] = ()
) -> None:
    """Refuse, before any training, an output that would fail or replace an input.

    ``arpa`` has the models that can be written as ARPA.
    """
    output = args.output
    check_destination(output)
    if output.exists() and any(map(output.samefile, filter(None, (text, args.valid)))):
        raise InputError(f"{output} is the text to read: choose another output")
    if is_arpa_name(output) and args.model not in arpa:
        raise InputError(f"ARPA cannot hold {args.model} models: choose another ending")
    if output.name.endswith(".arpa.gz"):
        raise InputError(f"nothing is compressed: write {output.stem}, then gzip it")


def common_options(
    parser: argparse.ArgumentParser,
    models: Collection[str],
    default: str,
    about: Mapping[str, str],
) -> None:
    """Add the options of both commands. ``about`` has the help that differs."""
    add, order, count = (
        parser.add_argument,
        whole_number(1, MAX_ORDER),
        whole_number(1, 10**9),
    )
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="MODEL",
        help=about["output"],
    )
    add(
        "--model",
        choices=models,
        default=default,
        metavar="NAME",
        help="one of %(choices)s (default: %(default)s)",
    )
    add("--order", type=order, metavar="N", help=about["order"])
    add("--tokenizer", choices=TOKENIZERS, default="words", help="(default: words)")
    rare = f"words seen fewer than K times become <unk> (default: {about['min_count']})"
    add("--min-count", type=count, metavar="K", help=rare)
    add("--valid", type=Path, metavar="FILE", help=about["valid"])


def neural_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group(
        "neural models", "What is left out is chosen to suit the text and the budget."
    )
    add = group.add_argument
    add(
        "--minutes",
        type=positive_number,
        metavar="M",
        help="train for at most this long",
    )
    add(
        "--steps", type=whole_number(1, 10**9), help="train for at most so many updates"
    )
    add("--seed", type=seed, help="(default: 0)")
    add("--width", type=int, help="the size of embeddings and states")
    add("--layers", type=int, help="how many layers to stack")
    add("--dropout", type=float, help="from 0 to below 1")
    add(
        "--learning-rate",
        type=positive_number,
        metavar="RATE",
        help="the rate at its peak",
    )
    add(
        "--exact",
        action="store_const",
        const=True,
        help="train with the softmax over all words, not a sample; scoring always does",
    )
    add(
        "--precision",
        choices=("auto", "float32", "bfloat16"),
        help="auto is bfloat16 where the hardware has it",
    )
    add(
        "--device",
        choices=("auto", "cpu", "cuda"),
        help="auto is a GPU if there is one",
    )
    return group
