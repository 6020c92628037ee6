"""The neural language models by name, known without the second that torch takes."""

from collections.abc import Mapping
from typing import NamedTuple


class Network(NamedTuple):
    """What training, the commands and model files need to know of a neural model."""

    kind: str
    """The ``kind`` of its class."""
    location: str
    """Its class, as ``module:name``."""
    learning_rate: float
    """The best peak rate at a width of 256."""
    options: tuple[str, ...] = ()
    """Which of ``--order`` and ``--layers`` it takes."""
    arguments: Mapping[str, object] = {}
    """What its name fixes among the arguments of its class."""


_WINDOW = "fixed-window", "seqcourse.neural.fixed_window:FixedWindowModel"
_RECURRENT = "recurrent", "seqcourse.neural.recurrent:RecurrentModel"
_TRANSFORMER = "transformer", "seqcourse.neural.transformer_lm:TransformerModel"

NETWORKS = {
    "nnlm": Network(*_WINDOW, 0.005, ("order",)),
    "rnn": Network(*_RECURRENT, 0.006, ("layers",), {"cell": "rnn"}),
    "gru": Network(*_RECURRENT, 0.008, ("layers",), {"cell": "gru"}),
    "lstm": Network(*_RECURRENT, 0.012, ("layers",), {"cell": "lstm"}),
    "transformer": Network(*_TRANSFORMER, 0.012, ("layers",)),
}
