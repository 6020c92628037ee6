"""The tasks of the assignment `smoothing`."""

from collections.abc import Callable

from numpy.random import Generator

from autograder.compare import Close
from autograder.plain import Case, Plain
from autograder.task import Family, Task, assignments_of, pretty

from . import cases, probes, reference

Draw = Callable[[Generator, int], Case]


def show_arguments(case: Case) -> str:
    return assignments_of(probes.arguments(case))


def show_distribution(result: Plain) -> str:
    """Each token's probability, and their sum, which is the first thing to check."""
    if not all(isinstance(p, float) for p in result.values()):
        return pretty(result)
    rounded = {token: float(f"{p:.6g}") for token, p in result.items()}
    return f"{pretty(rounded)}\n(these sum to {sum(result.values()):.5g})"


def compare_as(decode: Callable) -> Callable[[Plain, Plain], str | None]:
    """Compare results under the keys that the student used."""
    return lambda expected, actual: Close()(decode(expected), decode(actual))


def table_task(name: str, section: str, *families: Family) -> Task:
    """A task whose result is a table of counts."""
    table = probes.with_tuple_keys
    return Task(
        name,
        section,
        getattr(reference, name),
        probes.table_of_counts,
        families,
        compare=compare_as(table),
        show_case=show_arguments,
        show_result=lambda result: pretty(dict(sorted(table(result).items()))),
    )


def with_settings(query: Draw, settings: Draw) -> Draw:
    def draw(rng: Generator, size: int) -> Case:
        case = query(rng, size)
        order = max(len(context.split()) for context in case["counts"]) + 1
        return case | settings(rng, max(order, len(case["context"]) + 1))

    return draw


def smoother_task(
    name: str, section: str, settings: Draw, *more: Family, variant: bool = False
) -> Task:
    """A task that gives P(token | context), tried in each kind of context."""

    def family(title: str, query: Draw, weight: int, *sizes: int) -> Family:
        return Family(title, with_settings(query, settings), weight, sizes)

    def show_call(case: Case) -> str:
        call = f"{name}(token, {', '.join(case)})"
        result = f"result = {{token: {call}\n          for token in vocabulary}}"
        return f"{show_arguments(case)}\n{result}"

    families = [
        family("the empty context", cases.no_context, 1, 1, 2),
        family("contexts that were seen", cases.seen_context, 2, 1, 2, 3),
        family("contexts that were never seen", cases.unseen_context, 1, 1, 2, 3),
        family("the start of a sentence", cases.sentence_opening, 1, 1, 2, 3),
    ]
    return Task(
        name,
        section,
        getattr(reference, name),
        probes.distribution,
        [*families, *more],
        show_case=show_call,
        show_result=show_distribution,
        variant=variant,
    )


TASKS = [
    table_task(
        "count_ngrams",
        "counting-ngrams",
        Family("order 1", cases.unigrams_to_count, sizes=(1, 2)),
        Family("one sentence", cases.one_long_sentence),
        Family("sentences shorter than the order", cases.short_sentences, sizes=(1, 2)),
        Family("several sentences", cases.several_sentences),
    ),
    smoother_task("additive", "additive-smoothing", cases.alpha),
    smoother_task(
        "jelinek_mercer",
        "jelinek-mercer",
        cases.weights,
        Family(
            "a weight of zero",
            with_settings(cases.seen_context, cases.one_weight_zero),
            sizes=(1, 2),
        ),
    ),
    Task(
        "good_turing",
        "good-turing",
        reference.good_turing,
        probes.probability_by_count,
        [
            Family("small samples", cases.small_sample, weight=3),
            Family("gaps among the counts", cases.sample_with_gaps, weight=3),
            Family("large samples", cases.large_sample, weight=2, sizes=(1, 2)),
            Family("a slope above -1", cases.flat_sample, sizes=(2,)),
            Family("estimates that only just differ", cases.close_call, sizes=(1, 2)),
        ],
        compare=compare_as(probes.with_integer_keys),
        show_case=show_arguments,
        show_result=lambda result: pretty(probes.with_integer_keys(result)),
    ),
    smoother_task("witten_bell", "witten-bell", cases.no_settings),
    table_task(
        "continuation_counts",
        "kneser-ney",
        Family("bigrams", cases.bigram_table, weight=2, sizes=(1, 2)),
        Family("orders 3 and 4", cases.longer_table, weight=2),
        Family("order 1, and orders no sentence fills", cases.extreme_table, 1, (1, 2)),
    ),
    smoother_task(
        "pitman_yor",
        "absolute-discounting",
        cases.discount_and_strength,
        Family(
            "no discount, or no strength",
            with_settings(cases.seen_context, cases.one_setting_zero),
            sizes=(1, 2),
        ),
        variant=True,
    ),
    smoother_task("one_count", "witten-bell", cases.offset_and_scale, variant=True),
    smoother_task(
        "backoff_discounting",
        "katz",
        cases.discount,
        Family(
            "contexts that every token has followed",
            with_settings(cases.nothing_unseen, cases.discount),
        ),
        variant=True,
    ),
]
