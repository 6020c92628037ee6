"""The texts and the trained models that the neural chapters share."""

from functools import cache
from typing import cast

from book.cache import cached
from seqcourse import Text, corpora, encode, neural, translation
from seqcourse.translation.encoder_decoder import EncoderDecoder
from seqcourse.translation.evaluation import Scores, corpus_scores

STEPS = 2500
TRANSLATOR_STEPS = 1100


@cache
def texts() -> tuple[Text, Text, Text]:
    """Training, validation and test speeches, in the count chapters' vocabulary."""
    corpus = corpora.state_of_the_union()
    train = encode(corpus.train, min_count=2)
    return (
        train,
        train.vocabulary.encode(corpus.valid),
        train.vocabulary.encode(corpus.test),
    )


def language_model(name: str) -> neural.NeuralModel:
    """``nnlm``, ``rnn``, ``gru``, ``lstm`` or ``transformer`` after ``STEPS`` steps."""
    train, valid, _ = texts()
    validations = 8 if name == "nnlm" else 1  # They are slow, and one curve is shown.
    return cached(
        neural.train, train, name, valid, steps=STEPS, validations=validations
    )


@cache
def pairs() -> corpora.Splits[translation.Pair]:
    """Chinese sentences and their English: for training, validation and test."""
    return corpora.chinese_english()


def translator(name: str) -> EncoderDecoder:
    """``seq2seq``, ``attention`` or ``transformer``, from Chinese to English."""
    train, valid, _ = pairs()
    model = cached(translation.train, train, name, valid, steps=TRANSLATOR_STEPS)
    return cast(EncoderDecoder, model)


def translations(name: str) -> list[str]:
    """What a translator makes of each test source, with a beam of 5."""
    return cached(_translate_test, name)


def _translate_test(name: str) -> list[str]:
    return translator(name).translate([source for source, _ in pairs().test])


def translator_scores(name: str) -> Scores:
    """A translator's BLEU and chrF on the test pairs."""
    return corpus_scores(translations(name), [target for _, target in pairs().test])
