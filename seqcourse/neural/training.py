"""The one training loop."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from statistics import fmean
from typing import Self

import torch
from torch import Tensor, nn
from tqdm import tqdm

from seqcourse.errors import InputError
from seqcourse.neural.hardware import autocast, in_working_precision, reuse_freed_memory
from seqcourse.neural.updates import default_optimiser
from seqcourse.storage import Settings

WARM_UP = 0.03
RECENT = 20  # Steps in the running mean of the loss.


class DivergenceError(InputError):
    """The loss blew up."""


@dataclass(frozen=True)
class Plan:
    """How to train. The run ends when either ``steps`` or ``minutes`` is spent."""

    steps: int
    minutes: float = math.inf
    learning_rate: float = 3e-3
    weight_decay: float = 0.0
    """For the default optimiser. Another ``optimiser`` sets its own."""
    clip: float = 1.0
    """The largest norm of a gradient. ``math.inf`` turns clipping off."""
    validations: int = 8
    precision: str = "auto"
    table_speed: float = 1.0
    """Embeddings learn at this many times the rate, as most rows are seldom used."""
    muon: bool = False
    """Update the matrices inside the network by Muon, and only the rest by AdamW."""
    optimiser: Callable[[list[nn.Parameter], float], torch.optim.Optimizer] | None = (
        None
    )
    """Makes an optimiser from parameters and a learning rate. By default, AdamW."""
    report: Callable[[str], object] | None = None
    """Is given a line about each validation: ``print``, for instance."""

    def __post_init__(self) -> None:
        names = "steps", "minutes", "learning_rate", "clip", "validations"
        require_positive(vars(self), *names, "table_speed")

    @classmethod
    def take_from(cls, settings: Settings) -> Self:
        """Remove a plan's fields from the settings, and make it from them."""
        names = [field.name for field in fields(cls) if field.name in settings]
        return cls(**{name: settings.pop(name) for name in names})


def require_positive(settings: Settings, *names: str) -> None:
    """Refuse any of these settings that is given and is not above zero."""
    for name in names:
        if not settings.get(name, 1) > 0:
            raise InputError(f"{name.replace('_', ' ')} must be more than 0")


@dataclass
class History:
    """The record of a run. Losses are in nats a token."""

    losses: list[float] = field(default_factory=list)
    gradient_norms: list[float] = field(default_factory=list)
    """Before clipping."""
    valid_steps: list[int] = field(default_factory=list)
    valid_losses: list[float] = field(default_factory=list)
    interrupted: bool = False


def schedule(done: float) -> float:
    """The share of the full learning rate: a quick rise, then a straight fall to 0."""
    return min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


def take_step(
    loss: Tensor, model: nn.Module, optimiser: torch.optim.Optimizer, clip: float
) -> float:
    """Differentiate the loss, clip the gradient and update. Returns its norm."""
    optimiser.zero_grad()
    loss.backward()
    norm = nn.utils.clip_grad_norm_(model.parameters(), clip)
    optimiser.step()
    return norm.item()


def fit(
    model: nn.Module,
    losses: Iterator[Tensor],
    validate: Callable[[], float],
    plan: Plan,
) -> History:
    """Take a step on each loss in turn, and leave the model as it validated best.

    Ctrl-C ends the run early, with the same promise.
    """
    reuse_freed_memory()
    run = _Run(model, validate, plan)
    layout = "Training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(
        total=1.0, bar_format=layout, leave=False, delay=0.5, mininterval=1
    ) as bar:
        try:
            for done in _clock(plan):
                due = done * plan.validations >= len(run.history.valid_steps) + 1
                if due and run.history.losses:
                    bar.clear()
                    run.checkpoint()
                run.step(losses, plan.learning_rate * schedule(done))
                bar.set_postfix_str(f"loss {run.recent_loss:.2f}", refresh=False)
                bar.update(done - bar.n)
        except KeyboardInterrupt:
            run.history.interrupted = True
    run.finish()
    if run.history.interrupted and plan.report:
        plan.report("Interrupted: keeping the best model so far")
    return run.history


def _clock(plan: Plan) -> Iterator[float]:
    """For each step, the share of the budget that is spent halfway through it."""
    started = time.monotonic()
    for step in range(plan.steps):
        by_time = (time.monotonic() - started) / (60 * plan.minutes)
        if by_time >= 1:
            return
        yield max((step + 0.5) / plan.steps, by_time)


class _Run:
    """A run in progress: its optimiser, its record and its best weights so far."""

    def __init__(
        self, model: nn.Module, validate: Callable[[], float], plan: Plan
    ) -> None:
        self.model, self.validate, self.plan = model, validate, plan
        self.history = History()
        self.best_loss, self.best_weights = math.inf, dict[str, Tensor]()
        parameters = list(model.parameters())
        self.autocast = autocast(parameters[0].device, plan.precision)
        if plan.optimiser:
            self.optimiser = plan.optimiser(parameters, plan.learning_rate)
        else:
            with self.autocast:
                muon = in_working_precision(parameters[0]).dtype if plan.muon else None
            self.optimiser = default_optimiser(
                model, plan.weight_decay, plan.table_speed, muon
            )

    @property
    def recent_loss(self) -> float:
        return fmean(self.history.losses[-RECENT:])

    def step(self, losses: Iterator[Tensor], learning_rate: float) -> None:
        for group in self.optimiser.param_groups:
            group["lr"] = learning_rate * group.get("speed", 1)
        self.model.train()
        with self.autocast:
            loss = next(losses)
        norm = take_step(loss, self.model, self.optimiser, self.plan.clip)
        self.history.losses.append(loss.item())
        self.history.gradient_norms.append(norm)
        if not (
            math.isfinite(norm) and self.recent_loss < 3 * self.history.losses[0] + 3
        ):
            raise self._diverged()

    def checkpoint(self) -> None:
        self.model.eval()
        with torch.no_grad(), self.autocast:
            loss = self.validate()
        if loss < self.best_loss:
            weights = {name: w.clone() for name, w in self.model.state_dict().items()}
            self.best_loss, self.best_weights = loss, weights
        self.history.valid_steps.append(len(self.history.losses))
        self.history.valid_losses.append(loss)
        if self.plan.report:
            step, perplexity = len(self.history.losses), math.exp(min(loss, 700))
            self.plan.report(f"Step {step:,}: validation perplexity {perplexity:,.1f}")

    def finish(self) -> None:
        try:
            self.checkpoint()
        except KeyboardInterrupt:
            self.history.interrupted = True
            if not self.best_weights:
                raise
        if not self.best_weights:
            raise self._diverged()
        self.model.load_state_dict(self.best_weights)
        self.optimiser.zero_grad()

    def _diverged(self) -> DivergenceError:
        if self.best_weights:
            self.model.load_state_dict(self.best_weights)
        return DivergenceError(
            f"training diverged at step {len(self.history.losses)}: try a lower "
            f"learning rate, such as {min(self.plan.learning_rate / 10, 0.003):g}"
        )
