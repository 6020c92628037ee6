"""Growing a beam, one step at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sacrebleu import CHRF

from book.figures import decoding
from book.widgets import Axis, Choice, Note, Plot, Series, Slider, Table, View, explore
from seqcourse import search
from seqcourse.lm import LanguageModel
from seqcourse.pairs import Pair
from seqcourse.text import END
from seqcourse.translation.encoder_decoder import EncoderDecoder

WIDTHS = (1, 2, 3, 4)
LIMIT = 8  # Tokens in a hypothesis.
RUNNERS_UP = 2  # Discarded candidates to show at each step.

Tokens = tuple[str, ...]


class Trace(NamedTuple):
    """Each step's best candidates with their probabilities, likeliest first."""

    width: int
    steps: list[dict[Tokens, float]]

    def kept(self, upto: int = LIMIT) -> dict[Tokens, float]:
        """All that was kept in the first `upto` steps."""
        return {h: step[h] for step in self.steps[:upto] for h in [*step][: self.width]}

    def best(self, upto: int = LIMIT) -> Tokens | None:
        """The likeliest hypothesis to have finished by then."""
        kept = self.kept(upto)
        return max(filter(_finished, kept), key=kept.__getitem__, default=None)


def _finished(hypothesis: Tokens) -> bool:
    return hypothesis[-1] == "</s>" or len(hypothesis) == LIMIT


def trace(model: LanguageModel, width: int) -> Trace:
    """Extend a beam until its likeliest hypothesis is a finished one."""
    beam, state, found = search.Beam.empty(1), model.start(1), Trace(width, [])
    while True:
        shown, parents = search.extend(beam, model.predict(state), width + RUNNERS_UP)
        names = (tuple(model.vocabulary.decode(ids)) for ids in shown.ids)
        step = dict(zip(names, np.exp(shown.log_prob).tolist(), strict=True))
        found.steps.append(step)
        if (best := found.best()) and found.kept()[best] >= max(step.values()):
            return found
        going = (np.arange(len(step)) < width) & (shown.ids[:, -1] != END)
        beam = shown[going]
        state = model.advance(state[parents[going]], beam.ids[:, -1])


def search_errors(model: EncoderDecoder, pairs: Sequence[Pair], n: int) -> list[Pair]:
    """The n pairs on which the widest beam most improves on greedy search's chrF."""
    state = model.begin(model.source_ids([pair.source for pair in pairs]))
    limits, metric = [LIMIT] * len(pairs), CHRF(lowercase=True)
    greedy = search.greedy(model, state, limits)
    wide = search.beam_search(model, state, limits, WIDTHS[-1], alpha=0)

    def chrf(hypothesis: search.Hypothesis, pair: Pair) -> float:
        written = " ".join(model.vocabulary.decode(hypothesis.words))
        return metric.sentence_score(written, [pair.target]).score

    gains = {
        pair: chrf(w, pair) - chrf(g, pair)
        for pair, g, (w, *_) in zip(pairs, greedy, wide, strict=True)
        if g.ids[-1] == w.ids[-1] == END and w.log_prob > g.log_prob + 0.1
    }
    return sorted(gains, key=gains.__getitem__, reverse=True)[:n]


def _candidates(source: str, found: Trace, step: int) -> Table:
    candidates = found.steps[step - 1]
    rows = [
        [
            " ".join(h),
            p,
            "discard" if rank >= found.width else "finish" if _finished(h) else "keep",
        ]
        for rank, (h, p) in enumerate(candidates.items())
    ]
    shades = [[0.6 * (rank < found.width)] * 2 for rank in range(len(rows))]
    title = f"{source} Step {step}" + (", the last" if step == len(found.steps) else "")
    return Table(title, ["Candidate", "P", ""], rows, format=".5f", shades=shades)


def _result(found: Trace, step: int) -> Note:
    best = found.best(step)
    if best is None:
        return Note("No hypothesis has finished yet.")
    verdict = "The answer is" if step == len(found.steps) else "The best so far is"
    return Note(f"{verdict} “{' '.join(best)}”, at {found.kept()[best]:.5f}.")


def _tree(found: Trace, step: int, greedy: Trace, lowest: int) -> Plot:
    """The probability of everything kept so far, joined to that of its parent."""
    p = {(): 1.0} | found.kept(step)
    branches = [
        Series("" if i else "Beam", [len(h) - 1, len(h)], [p[h[:-1]], p[h]])
        for i, h in enumerate(found.kept(step))
    ]
    path = [1.0, *greedy.kept().values()]
    ended = [h for h in found.kept(step) if _finished(h)]
    series = [
        *branches,
        Series("Greedy", range(len(path)), path, "orange", "dashed"),
        Series(
            "Finished", [*map(len, ended)], [p[h] for h in ended], "green", "points"
        ),
    ]
    y = Axis("Probability", [10.0**k for k in range(lowest, 1)], log=True)
    return Plot("The paths kept", Axis("Step", range(0, LIMIT + 1, 2)), y, series)


def growing(model: EncoderDecoder, pairs: Sequence[Pair]) -> None:
    """Beam search on each pair's source, at several widths."""
    traces = {
        (pair, width): trace(model.given(pair.source), width)
        for pair in pairs
        for width in WIDTHS
    }
    least = min(min(found.kept().values()) for found in traces.values())

    def draw(pair: Pair, width: int, step: int) -> list[View]:
        found = traces[pair, width]
        step = min(step, len(found.steps))
        return [
            _candidates(pair.source, found, step),
            _result(found, step),
            _tree(found, step, traces[pair, 1], int(np.floor(np.log10(least)))),
        ]

    first = traces[pairs[0], WIDTHS[-1]]
    best = first.best() or ()
    last_step = max(len(found.steps) for found in traces.values())
    explore(
        decoding.lattice(" ".join(pairs[0]), first.steps, first.width, best),
        draw,
        Choice("Meaning", pairs, text=lambda pair: pair.target),
        Slider("Width", WIDTHS, start=first.width),
        Slider("Step", range(1, last_step + 1), start=len(first.steps)),
    )
