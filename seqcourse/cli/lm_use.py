"""``seqcourse lm eval`` and ``seqcourse lm generate``."""

import argparse
import json
import math
from pathlib import Path

import seqcourse
from seqcourse.cli.arguments import seed, text_options, whole_number
from seqcourse.reshaping import Reshaped
from seqcourse.search import MAX_WIDTH, complete

MAX_SENTENCES = 1_000_000


def evaluate(args: argparse.Namespace) -> None:
    """Report a model's perplexity on a text file."""
    model = seqcourse.load(args.model)
    text = model.vocabulary.encode(seqcourse.read_sentences(args.text, args.prose))
    perplexity = seqcourse.perplexity(model, text)
    if args.json:
        # JSON has no infinity.
        value = perplexity if math.isfinite(perplexity) else None
        print(json.dumps({"perplexity": value, "tokens": len(text), "oov": text.oov}))
    else:
        print(
            f"perplexity {perplexity:.2f} over {len(text):,} tokens "
            f"({text.oov:,} out of vocabulary)"
        )


def generate(args: argparse.Namespace) -> None:
    """Sample sentences from a model, one a line."""
    model = Reshaped(
        seqcourse.load(args.model), args.temperature, args.top_k, args.top_p
    )
    if args.beam is None:
        sentences = seqcourse.sample(model, args.n, args.prompt, args.seed)
    elif args.n == 1:
        sentences = [complete(model, args.prompt, args.beam)]
    else:
        raise seqcourse.InputError("--beam finds one sentence: leave out -n")
    for sentence in sentences:
        print(*sentence.splitlines())  # GPT-2's pieces include line breaks.


def evaluate_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a model file or an ARPA file")
    text_options(parser)
    add("--json", action="store_true", help="print perplexity, tokens and oov as JSON")


def generate_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a model file or an ARPA file")
    add("--prompt", default="", metavar="TEXT", help="how each sentence begins")
    add("-n", type=whole_number(1, MAX_SENTENCES), default=1, help="how many sentences")
    add("--seed", type=seed, help="the same seed, the same text")
    add(
        "--temperature",
        type=float,
        default=1.0,
        metavar="T",
        help="below 1 is safer, above 1 wilder",
    )
    add("--top-k", type=int, metavar="K", help="draw from the K likeliest tokens")
    add(
        "--top-p",
        type=float,
        default=1.0,
        metavar="P",
        help="draw from the likeliest tokens that add up to P",
    )
    add(
        "--beam",
        type=whole_number(1, MAX_WIDTH),
        metavar="K",
        help="search for the likeliest sentence; 1 is greedy",
    )
