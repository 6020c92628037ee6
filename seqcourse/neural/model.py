"""What neural language models share: embeddings in, a softmax over the words out."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from seqcourse.errors import InputError
from seqcourse.neural.hardware import choose_device, in_working_precision, seeded
from seqcourse.neural.training import History
from seqcourse.progress import progress
from seqcourse.storage import Arrays, Settings, StoredModel
from seqcourse.text import START, Vocabulary, previous_tokens

MAX_WIDTH = 4096
SCORE_CHUNK = 1024  # Tokens read at a time.
MAX_LOGITS = 2**22  # Entries of a tokens × V array that exist at a time.

Memory = Any
"""What a model carries from token to token. ``memory[rows]`` picks from the batch."""


@dataclass(frozen=True)
class NeuralState:
    """The vector v that predicts the next token, and what the model carries forward."""

    v: Float[Tensor, "batch H"]
    memory: Memory

    def __len__(self) -> int:
        return len(self.v)

    def __getitem__(self, rows: Int[np.ndarray, "rows"]) -> "NeuralState":
        return NeuralState(self.v[rows], self.memory[rows])


class NeuralModel(nn.Module, StoredModel):
    """P(w | history) = softmax(β_w · v + c_w). A subclass says how v is computed.

    With ``tied`` weights the output vectors β are the embeddings φ.
    """

    def __init__(
        self, vocabulary: Vocabulary, width: int, dropout: float, tied: bool
    ) -> None:
        super().__init__()
        if not 1 <= width <= MAX_WIDTH:
            raise InputError(f"the width must be from 1 to {MAX_WIDTH}, not {width}")
        if not 0 <= dropout < 1:
            raise InputError(
                f"dropout must be at least 0 and less than 1, not {dropout}"
            )
        self.vocabulary, self.history = vocabulary, History()
        self.settings: Settings = {"width": width, "dropout": dropout, "tied": tied}
        self.embeddings = word_vectors(len(vocabulary), width)
        self.untied = None if tied else word_vectors(len(vocabulary), width)
        self.output_bias = nn.Parameter(torch.zeros(len(vocabulary)))

    @abstractmethod
    def empty_memory(self, batch: int) -> Memory:
        """What the model carries before it has read anything, batch first."""

    @abstractmethod
    def forward(
        self, tokens: Int[Tensor, "batch time"], memory: Memory
    ) -> tuple[Float[Tensor, "batch time H"], Memory]:
        """Read tokens: v after each of them, and the memory after the last."""

    @property
    def output_vectors(self) -> Float[Tensor, "V H"]:
        """β."""
        return self.embeddings if self.untied is None else self.untied

    @property
    def dropout_rate(self) -> float:
        """The rate of dropout now: zero unless the model is in training mode."""
        return self.settings["dropout"] if self.training else 0.0

    def embed(self, tokens: Int[Tensor, "*shape"]) -> Float[Tensor, "*shape H"]:
        """φ_w: the row of the embedding table for each token."""
        return in_working_precision(nn.functional.embedding(tokens, self.embeddings))

    def read_out(self, v: Float[Tensor, "*batch H"]) -> Float[Tensor, "*batch V"]:
        """log softmax(β v + c): the log-probability of every word."""
        logits = nn.functional.linear(v, self.output_vectors, self.output_bias)
        return logits.log_softmax(dim=-1)

    def log_probabilities(
        self, v: Float[Tensor, "N H"], targets: Int[Tensor, "N"]
    ) -> Float[Tensor, "N"]:
        """log P(target | v) by the exact softmax, a few rows at a time."""
        rows = max(MAX_LOGITS // len(self.vocabulary), 64)
        pieces = zip(v.split(rows), targets[:, None].split(rows), strict=True)
        return torch.cat([self.read_out(x).gather(1, w) for x, w in pieces])[:, 0]

    def tensor(self, ids: Int[np.ndarray, "*shape"]) -> Int[Tensor, "*shape"]:
        """Token ids on the model's device."""
        return torch.tensor(ids, dtype=torch.long, device=self.embeddings.device)

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """A context with no dropout and no gradients."""
        with torch.no_grad(), ExitStack() as afterwards:
            if self.training:  # Switching visits every layer, so skip it if we can.
                afterwards.callback(self.train)
                self.eval()
            yield

    def start(self, batch: int) -> NeuralState:
        return self._read(np.full(batch, START), self.empty_memory(batch))

    def advance(
        self, state: NeuralState, tokens: Int[np.ndarray, "batch"]
    ) -> NeuralState:
        return self._read(tokens, state.memory)

    def _read(self, tokens: Int[np.ndarray, "batch"], memory: Memory) -> NeuralState:
        with self.evaluating():
            v, memory = self(self.tensor(tokens)[:, None], memory)
        return NeuralState(v[:, 0], memory)

    def predict(self, state: NeuralState) -> Float[np.ndarray, "batch V"]:
        with torch.no_grad():
            return self.read_out(state.v).cpu().numpy()

    def score(self, ids: Int[np.ndarray, "M"]) -> Float[np.ndarray, "M"]:
        inputs, targets = self.tensor(previous_tokens(ids)), self.tensor(ids)
        log_probs, memory = np.empty(len(ids)), self.empty_memory(1)
        with self.evaluating():
            for start in progress(
                range(0, len(ids), SCORE_CHUNK), "Scoring", " blocks"
            ):
                chunk = slice(start, start + SCORE_CHUNK)
                v, memory = self(inputs[None, chunk], memory)
                log_probs[chunk] = self.log_probabilities(v[0], targets[chunk]).tolist()
        return log_probs

    def pack(self) -> tuple[Settings, Arrays]:
        arrays = {
            name: value.cpu().numpy() for name, value in self.state_dict().items()
        }
        return {"model": self.settings, "history": asdict(self.history)}, arrays

    @classmethod
    def unpack(cls, vocabulary: Vocabulary, settings: Settings, arrays: Arrays) -> Self:
        with seeded(0):  # The random weights are replaced at once.
            model = cls(vocabulary, **settings["model"])
        weights = {name: torch.from_numpy(array) for name, array in arrays.items()}
        if len({weight.dtype for weight in weights.values()}) > 1:
            raise ValueError("the weights are of several types")
        model.load_state_dict(weights, assign=True)
        model.history = History(**settings["history"])
        return model.to(choose_device()).eval()


def word_vectors(size: int, width: int) -> nn.Parameter:
    """A table of small random vectors."""
    return nn.Parameter(torch.empty(size, width).uniform_(-0.1, 0.1))
