"""The tasks of the assignment `noisy-channel`."""

from collections.abc import Callable, Sequence

from autograder.plain import Case, Plain
from autograder.probe import Probe
from autograder.task import Family, Task, assignments_of, pretty

from . import cases, probes, reference

TWO = (1, 2)


def show_arguments(case: Case) -> str:
    return assignments_of(probes.arguments(case))


def show_search(case: Case) -> str:
    score = (
        f'score = lambda sentence: scores.get(" ".join(sentence), {probes.UNLISTED})'
    )
    return f"{assignments_of(case)}\n{score}"


def phrase_difference(expected: Plain, actual: Plain) -> str | None:
    wanted, found = set(map(tuple, expected)), set(map(tuple, actual))
    if missing := wanted - found:
        return f"result lacks {min(missing)}"
    return f"result should not have {min(found - wanted)}" if found - wanted else None


def task(
    name: str,
    section: str,
    families: Sequence[Family],
    probe: Probe = probes.result,
    variant: bool = False,
) -> Task:
    implementation = getattr(reference, name)
    return Task(
        name,
        section,
        implementation,
        probe,
        families,
        show_case=show_arguments,
        variant=variant,
    )


def pair_families(extend: Callable[[cases.Draw], cases.Draw]) -> list[Family]:
    """The kinds of pair and table, with a task's further arguments."""
    return [
        Family("different words", extend(cases.different_words), 2),
        Family("repeated words", extend(cases.repeated_words)),
        Family("gaps in the table", extend(cases.gaps_in_the_table)),
        Family(
            "a word that the target cannot produce", extend(cases.no_origin), 1, TWO
        ),
    ]


def tiny_entries(draw: cases.Draw, name: str = "table") -> Family:
    return Family("very small entries", cases.tiny(draw, name), sizes=(2,))


def phrases(title: str, *shapes: tuple[int, int, str, int]) -> Family:
    return Family(title, cases.linked(*shapes), sizes=range(1, len(shapes) + 1))


def edits(title: str, *shapes: tuple[str, str]) -> Family:
    return Family(title, cases.landscape(*shapes), sizes=range(1, len(shapes) + 1))


TASKS = [
    task(
        "log_channel",
        "ibm-model-1",
        [
            *pair_families(lambda draw: draw),
            Family(
                "a very improbable source", cases.tiny(cases.long_source), sizes=TWO
            ),
        ],
    ),
    task(
        "best_alignment",
        "word-alignment",
        [
            Family("links that cross", cases.crossing_links),
            Family("shared origins, and NULL", cases.shared_origins, sizes=TWO),
            Family("ties", cases.tied_origins),
            Family("gaps in the table", cases.unalignable, sizes=TWO),
            tiny_entries(cases.crossing_links),
        ],
    ),
    task(
        "expected_counts",
        "alignment-em",
        [
            Family("one pair", cases.as_corpus(cases.different_words)),
            Family("repeated words", cases.as_corpus(cases.repeated_words)),
            Family("several pairs", cases.several_pairs, sizes=TWO),
            tiny_entries(cases.as_corpus(cases.different_words)),
        ],
        probes.without_zeros,
    ),
    task(
        "reestimate",
        "alignment-em",
        [
            Family("every word meets every other", cases.full_counts, sizes=TWO),
            Family("small counts, with gaps", cases.sparse_counts, sizes=TWO),
            tiny_entries(cases.full_counts, "counts"),
        ],
        probes.without_zeros,
    ),
    task(
        "word_posterior",
        "channel-candidates",
        [
            Family("every word can produce s", cases.every_word_fits, 2, TWO),
            Family("some words cannot, or none can", cases.some_words_fit),
            Family("a word of both languages", cases.shared_spelling, sizes=(1,)),
            tiny_entries(cases.every_word_fits),
        ],
        probes.without_zeros,
    ),
    task(
        "channel_score",
        "channel-score",
        [
            *pair_families(cases.with_bigrams),
            Family(
                "a setting of zero",
                cases.one_setting_zero(
                    cases.with_bigrams(cases.different_words), "weight", "reward"
                ),
                sizes=TWO,
            ),
            Family(
                "a long, improbable target",
                cases.tiny(cases.with_bigrams(cases.long_target), "bigrams"),
                sizes=TWO,
            ),
        ],
    ),
    task(
        "diagonal_posterior",
        "word-alignment",
        [
            *pair_families(cases.with_diagonal),
            Family(
                "a setting of zero",
                cases.one_setting_zero(
                    cases.with_diagonal(cases.different_words), "tension", "null"
                ),
                sizes=TWO,
            ),
            Family("an origin with no prior", cases.only_null_but_no_prior, sizes=(2,)),
            tiny_entries(cases.with_diagonal(cases.different_words)),
        ],
        variant=True,
    ),
    Task(
        "phrase_pairs",
        "channel-limits",
        reference.phrase_pairs,
        probes.sorted_phrases,
        [
            phrases("one link a word", (2, 2, "01 10", 2), (4, 4, "01 13 20 32", 4)),
            phrases(
                "words with several links",
                (1, 2, "00 01", 2),
                (3, 2, "00 20 11", 3),
                (2, 3, "00 02 11", 3),
            ),
            phrases(
                "words with no link",
                (3, 1, "10", 3),
                (1, 3, "01", 3),
                (3, 5, "00 24", 3),
                (1, 1, "", 1),
            ),
            phrases(
                "the limit on length",
                (2, 3, "00 11 12", 2),
                (3, 2, "00 11 21", 2),
                (2, 3, "00 12", 1),
            ),
            Family("repeated words", cases.repeated_phrases, sizes=TWO),
        ],
        compare=phrase_difference,
        show_case=show_arguments,
        show_result=lambda result: pretty(set(map(tuple, result))),
        variant=True,
    ),
    Task(
        "edit_search",
        "channel-decoding",
        reference.edit_search,
        probes.search,
        [
            edits("insertions", ("b", "a ab"), ("cd", "ab cab cadb"), ("a", "ab aba")),
            edits(
                "deletions and replacements",
                ("c", "ab a -"),
                ("de", "abc abe dbe be"),
                ("", "aba ab"),
                ("c", "ab ac aa"),
                ("", "ab a"),
            ),
            edits("moves", ("", "abc bca"), ("", "abc cab"), ("d", "abcd acbd")),
            edits(
                "several edits that help",
                ("de", "abc abcd aec cab bc"),
                ("de", "abc bc aec cab abcd"),
                ("de", "abc bc abcd cab aec"),
                ("de", "abc bc abcd aec cab"),
            ),
            edits(
                "ties, and peaks out of reach",
                ("ea", "bc bce=ac=c"),
                ("ab", "cd cbd=cdb=d"),
                ("", "abc cba"),
                ("a", "b=ab aab"),
                ("e", "abcd cdab"),
            ),
            Family("many small gains", cases.long_climb, sizes=(3,)),
            Family(
                "a tie between a word and its plural",
                cases.tie_with_a_prefix,
                sizes=[1],
            ),
        ],
        show_case=show_search,
        variant=True,
    ),
]
