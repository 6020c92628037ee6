"""The tasks of the assignment `perplexity`."""

from autograder.plain import Case
from autograder.task import Family, Task, assignments_of

from . import cases, reference
from .probes import call_on_case, call_with_model


def show_with_model(case: Case) -> str:
    """The case as code that a student can paste."""
    rows = [f"    {tuple(h.split())}: {p}," for h, p in case["table"].items()]
    model = "model = lambda history: table.get(tuple(history), table[()])"
    others = {name: value for name, value in case.items() if name != "table"}
    return "\n".join(["table = {", *rows, "}", model, assignments_of(others)])


TASKS = [
    Task(
        "replace_unknown",
        "unknown-words",
        reference.replace_unknown,
        call_on_case,
        [
            Family("words that training lacks", cases.unseen_words),
            Family("words near min_count", cases.rare_words, weight=2),
            Family("several sentences", cases.several_sentences),
        ],
    ),
    Task(
        "log_likelihoods",
        "log-likelihood",
        reference.log_likelihoods,
        call_with_model,
        [
            Family("one sentence", cases.one_sentence, weight=2, sizes=(1, 2, 3, 7)),
            Family("several sentences, one empty", cases.sentences_to_score),
            Family("a token of probability zero", cases.impossible_token),
            Family("a very unlikely sentence", cases.unlikely_sentence, sizes=(1, 21)),
        ],
        show_case=show_with_model,
    ),
    Task(
        "perplexity",
        "perplexity-definition",
        reference.perplexity,
        call_on_case,
        [
            Family("one sentence", cases.one_scored, weight=2),
            Family("sentences of unequal length", cases.unequal_lengths, weight=3),
            Family(
                "<unk>, and a repeated sentence", cases.repeated_sentence, sizes=(1,)
            ),
            Family("the three extremes", cases.extremes, weight=2),
        ],
    ),
    Task(
        "bits_per_character",
        "bits-per-character",
        reference.bits_per_character,
        call_on_case,
        [
            Family("one line", cases.one_line),
            Family("lines of unequal length", cases.several_lines),
            Family("spare spaces, and letters beyond ASCII", cases.awkward_line),
        ],
    ),
    Task(
        "guess_ranks",
        "guessing-game",
        reference.guess_ranks,
        call_with_model,
        [
            Family("ordinary sentences", cases.guesses, weight=2, sizes=(1, 2, 3, 7)),
            Family("tied probabilities", cases.tied_guesses),
            Family("tiny and zero probabilities", cases.hopeless_guess, sizes=(1, 2)),
            Family("empty sentences and <unk>", cases.markers_to_guess),
        ],
        show_case=show_with_model,
    ),
    Task(
        "sample_sentence",
        "sampling",
        reference.sample_sentence,
        call_with_model,
        [
            Family(
                "the end marker is drawn",
                cases.sentence_ends,
                weight=4,
                sizes=(1, 2, 3, 4),
            ),
            Family("the points run out", cases.points_run_out, weight=4),
            Family("tokens of probability zero", cases.zero_point, sizes=(1, 2)),
            Family("a point on a boundary", cases.point_on_a_boundary, sizes=(1,)),
        ],
        show_case=show_with_model,
    ),
    Task(
        "entropy_bounds",
        "guessing-game",
        reference.entropy_bounds,
        call_on_case,
        [
            Family("every rank occurs", cases.every_rank),
            Family("some ranks never occur", cases.ranks_with_gaps),
            Family(
                "perfect and poor guessers", cases.unusual_ranks, sizes=(1, 2, 3, 4)
            ),
        ],
        variant=True,
    ),
    Task(
        "adjusted_perplexity",
        "comparing-perplexities",
        reference.adjusted_perplexity,
        call_on_case,
        [
            Family("at most one unknown word", cases.few_unknown),
            Family("different unknown words", cases.different_unknown, weight=2),
            Family("repeated unknown words", cases.repeated_unknown, weight=2),
            Family("a very unlikely text", cases.long_text, sizes=(1,)),
        ],
        variant=True,
    ),
    Task(
        "keystrokes",
        "guessing-game",
        reference.keystrokes,
        call_with_model,
        [
            Family("one word", cases.one_word, weight=2, sizes=(1, 2, 3, 4)),
            Family("words that begin alike", cases.shared_prefixes, weight=2),
            Family("which words may be shown", cases.awkward_offers, sizes=range(1, 6)),
            Family("unknown words", cases.unknown_to_type, sizes=(1, 4)),
            Family("tied probabilities", cases.tied_offers, sizes=(1, 2)),
        ],
        show_case=show_with_model,
        variant=True,
    ),
]
