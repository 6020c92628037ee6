"""``seqcourse mt train``, ``translate`` and ``eval``."""

import argparse
import json
import sys
from pathlib import Path

import seqcourse
from seqcourse import translation
from seqcourse.cli.advice import note_missing_spaces
from seqcourse.cli.arguments import whole_number
from seqcourse.cli.training import (
    check_output,
    common_options,
    model_settings,
    neural_options,
    report,
)
from seqcourse.files import read_lines
from seqcourse.pairs import Pair, read_pairs
from seqcourse.search import MAX_WIDTH
from seqcourse.translation.recipes import MODELS, NEURAL

# The options that only some models take.
TAKEN_BY = {
    "order": ("noisy-channel",),
    "layers": NEURAL,
    "cell": ("seq2seq", "attention"),
    "score": ("attention",),
    "positions": ("transformer",),
}


def train(args: argparse.Namespace) -> None:
    """Train a translator on a file of pairs and save it."""
    settings = model_settings(args, TAKEN_BY, NEURAL)
    check_output(args, args.pairs)
    pairs = _pairs(args.pairs, args.reverse)
    valid = _pairs(args.valid, args.reverse) if args.valid else None
    for side in zip(*pairs, strict=True):
        note_missing_spaces(side, args.tokenizer)
    settings.update(tokenizer=args.tokenizer, min_count=args.min_count, report=report)
    model = translation.train(pairs, args.model, valid, **settings)
    seqcourse.save(model, args.output)
    report(
        f"Wrote {args.output}: {args.model}, from {len(pairs):,} pairs, with "
        f"{len(model.source_vocabulary):,} source and {len(model.vocabulary):,} "
        "target words"
    )


def translate(args: argparse.Namespace) -> None:
    """Translate a file, writing one line for each line read."""
    model = translation.load(args.model)
    if args.file is None and sys.stdin.isatty():
        report("Type sentences, one a line, and then Ctrl-D (Ctrl-Z on Windows).")
    for line in model.translate(read_lines(args.file), args.beam):
        print(*line.splitlines())  # GPT-2's pieces include line breaks.


def evaluate(args: argparse.Namespace) -> None:
    """Report a translator's BLEU and chrF on a file of pairs."""
    model, pairs = translation.load(args.model), _pairs(args.pairs, args.reverse)
    scores = translation.evaluate(model, pairs, args.beam)
    if args.json:
        print(json.dumps(scores._asdict()))
    else:
        print(f"BLEU {scores.bleu:.1f}, chrF {scores.chrf:.1f} on {len(pairs):,} pairs")


def _pairs(path: Path, reverse: bool) -> list[Pair]:
    pairs = read_pairs(path)
    return [Pair(target, source) for source, target in pairs] if reverse else pairs


def train_options(parser: argparse.ArgumentParser) -> None:
    _pairs_options(parser)
    about = {
        "output": "the file to write",
        "order": "of the noisy channel's language model (default: 3)",
        "min_count": "2; 1 for few pairs",
        "valid": "pairs to choose the best model by (default: a part of PAIRS)",
    }
    common_options(parser, MODELS, "attention", about)
    # Their tables need torch. A wrong name gets the full list.
    add = neural_options(parser).add_argument
    add("--cell", help="the recurrent cell, such as gru (default) or lstm")
    add("--score", help="attention's score, such as dot (default) or additive")
    add("--positions", help="a Transformer's, such as sinusoidal (default) or rotary")


def translate_options(parser: argparse.ArgumentParser) -> None:
    _model_options(parser)
    about = "UTF-8, one sentence a line (default: standard input)"
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help=about)


def evaluate_options(parser: argparse.ArgumentParser) -> None:
    _model_options(parser)
    _pairs_options(parser)
    parser.add_argument(
        "--json", action="store_true", help="print bleu and chrf as JSON"
    )


def _pairs_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("pairs", type=Path, metavar="PAIRS", help="UTF-8 lines of source, tab, target")
    add("--reverse", action="store_true", help="the target is in the first column")


def _model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file from mt train")
    add(
        "--beam",
        type=whole_number(1, MAX_WIDTH),
        default=5,
        metavar="K",
        help="hypotheses kept at each step; 1 is greedy (default: 5)",
    )
