"""``seqcourse lm train``."""

import argparse
from inspect import signature

import seqcourse
from seqcourse import LanguageModel, Text, ngram
from seqcourse.catalogue import NETWORKS
from seqcourse.cli.advice import note_missing_spaces, note_running_text
from seqcourse.cli.arguments import text_options
from seqcourse.cli.training import (
    check_output,
    common_options,
    model_settings,
    neural_options,
    report,
)


def _smoothers_with(option: str) -> list[str]:
    smoothers = ngram.SMOOTHERS.items()
    return [name for name, rule in smoothers if option in signature(rule).parameters]


def _networks_with(option: str) -> list[str]:
    return [name for name, network in NETWORKS.items() if option in network.options]


# The options that only some models take.
TAKEN_BY = {
    "order": [*ngram.MODELS, *_networks_with("order")],
    "alpha": _smoothers_with("alpha"),
    "discount": _smoothers_with("discount"),
    "layers": _networks_with("layers"),
}


def train(args: argparse.Namespace) -> None:
    """Train a model on a text file and save it."""
    settings = model_settings(args, TAKEN_BY, NETWORKS)
    check_output(args, args.text, arpa=ngram.SMOOTHERS)
    valid = seqcourse.read_sentences(args.valid, args.prose) if args.valid else None
    text = _training_text(args)
    model: LanguageModel
    if args.model in NETWORKS:
        from seqcourse import neural

        model = neural.train(text, args.model, valid, **settings)
    else:
        model = ngram.train(text, args.model, valid=valid, **settings)
    seqcourse.save(model, args.output)
    report(
        f"Wrote {args.output}: {args.model}, trained on {len(text):,} tokens "
        f"with a vocabulary of {len(text.vocabulary):,}"
    )


def _training_text(args: argparse.Namespace) -> Text:
    sentences = seqcourse.read_sentences(args.text, args.prose)
    text = seqcourse.encode(sentences, args.tokenizer, args.min_count or 1)
    if not args.prose:
        note_running_text(sentences)
    note_missing_spaces(sentences, args.tokenizer)
    return text


def train_options(parser: argparse.ArgumentParser) -> None:
    text_options(parser)
    about = {
        "output": "the file to write; a name ending in .arpa writes ARPA",
        "order": "read N - 1 tokens of context (default: 3; church-gale 2; nnlm 5)",
        "min_count": "1",
        "valid": "for jelinek-mercer and neural models (default: the end of TEXT)",
    }
    common_options(parser, (*ngram.MODELS, *NETWORKS), "kneser-ney", about)
    add = parser.add_argument_group("count models").add_argument
    add("--alpha", type=float, help="the count that additive adds (default: 1)")
    add("--discount", type=float, help="a fixed discount (default: estimated)")
    neural_options(parser)
