"""From a text to a trained neural model, by the model's name."""

from collections.abc import Iterator, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np
from torch import Tensor

from seqcourse.catalogue import NETWORKS
from seqcourse.errors import InputError
from seqcourse.lm import token_ids
from seqcourse.neural.batches import epochs, training_losses, validation_loss
from seqcourse.neural.defaults import choose_settings
from seqcourse.neural.hardware import choose_device, seeded
from seqcourse.neural.losses import choose_loss, start_as_unigram
from seqcourse.neural.model import NeuralModel
from seqcourse.neural.training import Plan, fit, require_positive
from seqcourse.text import UNKNOWN, Text, check_encoded

MODELS = tuple(NETWORKS)


def train(
    text: Text,
    model: str = "lstm",
    valid: Text | Sequence[str] | None = None,
    *,
    exact: bool = False,
    seed: int = 0,
    device: str = "auto",
    **settings: Any,
) -> NeuralModel:
    """Train a model, and return it as it did best on ``valid``.

    Without ``valid``, the end of the text is held out. ``settings`` are the arguments
    of the model's class, the fields of :class:`Plan`, and the ``batch`` and ``span`` of
    a step; those left out are chosen to suit the text. ``exact`` trains with a softmax
    over all V words in place of a sample of them. Scoring always uses all V.
    """
    if model not in NETWORKS:
        raise InputError(f"no neural model {model!r}: choose from {', '.join(MODELS)}")
    check_encoded(text)
    require_positive(settings, "batch", "span", "steps", "minutes", "width")
    if valid is None:
        text, valid = _hold_out(text)
        if valid is text and (report := settings.get("report")):
            report("Too little text to hold any out: validating on the training text")
    settings = choose_settings(model, len(text), len(text.vocabulary), settings)
    batch, span = settings.pop("batch"), settings.pop("span")
    plan = Plan.take_from(settings)
    build = partial(resolve_name(NETWORKS[model].location), **NETWORKS[model].arguments)
    with seeded(seed):
        network = build(text.vocabulary, **settings).to(choose_device(device))
        valid_ids = network.tensor(token_ids(text.vocabulary, valid))
        losses = _prepare(network, text, batch, span, exact)
        validate = partial(validation_loss, network, valid_ids)
        network.history = fit(network, losses, validate, plan)
    return network


def _hold_out(text: Text) -> tuple[Text, Text]:
    """Split off the end. Its words that training will not see count as unknown."""
    kept, held_out = text.hold_out()
    if len(held_out) == 0:
        return text, text
    seen = np.isin(held_out.ids, kept.ids)
    return kept, Text(text.vocabulary, np.where(seen, held_out.ids, UNKNOWN))


def _prepare(
    network: NeuralModel, text: Text, batch: int, span: int, exact: bool
) -> Iterator[Tensor]:
    """Start the network as a unigram model, and give its endless training losses."""
    count = np.bincount(text.ids, minlength=len(text.vocabulary))
    # Words seen once stand in for unknown ones, unless the text has <unk> already.
    rare = np.flatnonzero((count[text.ids] == 1) & (count[UNKNOWN] == 0))
    count[UNKNOWN] += len(rare) // 2
    loss = choose_loss(start_as_unigram(network, count), batch * span, exact)
    texts = epochs(network.tensor(text.ids), network.tensor(rare))
    return training_losses(network, texts, batch, span, loss)
