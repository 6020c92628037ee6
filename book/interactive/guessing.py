"""Shannon's guessing game, against a character model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from string import ascii_lowercase

from book.figures import guessing
from book.interactive.prediction import expected
from book.widgets import Choice, Game, Note, Round, Tokens, View, explore
from seqcourse import lm
from seqcourse.tokenizers import SPACE

SYMBOLS = [*ascii_lowercase, SPACE]


def _board(known: str, hidden: str, found: int) -> Tokens:
    """The text so far, and a box for each hidden symbol."""
    boxes = [*hidden[:found], "?"] + [" "] * (len(hidden) - found - 1)
    title = f"{known.replace(SPACE, ' ')}…"
    return Tokens(title, boxes, [box == "?" for box in boxes], colours="orange")


def _rounds(model: lm.LanguageModel, known: str, hidden: str) -> list[Round]:
    ids = model.vocabulary.encode([known + hidden]).ids[:-1]
    steps = list(zip(lm.predictions(model, ids), ids, strict=True))[len(known) :]
    rounds = []
    for found, (log_probs, answer) in enumerate(steps):
        rank = lm.guess_rank(log_probs, answer)
        title = f"The model was right at guess {rank}"
        reveal = expected(title, model.vocabulary, log_probs, answer)
        board = _board(known, hidden, found)
        rounds.append(Round([board], SYMBOLS, hidden[found], rank, [reveal]))
    return rounds


def game(
    models: Mapping[int, lm.LanguageModel], puzzles: Sequence[tuple[str, str]]
) -> None:
    """Each puzzle is a known text and the hidden symbols that follow it."""
    rounds = {n: [_rounds(models[n], *puzzle) for puzzle in puzzles] for n in models}
    ranks = {
        n: [[each.rival_guesses for each in played] for played in rounds[n]]
        for n in models
    }

    def draw(passage: int, order: int) -> list[View]:
        needed = ranks[order][passage]
        target = f"To beat: {sum(needed)} guesses for {len(needed)} symbols."
        return [Note(target), Game("the model", rounds[order][passage])]

    explore(
        guessing.puzzles(puzzles, ranks),
        draw,
        Choice("Passage", range(len(puzzles)), text=lambda i: str(i + 1)),
        Choice("Model’s order", list(models), start=max(models)),
    )
