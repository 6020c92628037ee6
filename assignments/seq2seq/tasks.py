"""The tasks of the assignment `seq2seq`."""

import numpy as np

from assignments.torch_tasks import gradients_of, show_after, tensor_task
from autograder.compare import Close
from autograder.plain import Case, Plain
from autograder.task import Family
from autograder.tensors import call_on_tensors
from seqcourse.variants import overlap

from . import cases, probes, reference, search_cases
from .overlap_cases import BLEU_FAMILIES, CHRF_FAMILIES

DECODERS = ["transformers"]
METRICS = ["sacrebleu", "torchmetrics", "torchtext"]


def same_ids(expected: Plain, actual: Plain) -> str | None:
    def kinds(result: Plain) -> list[str]:
        return [np.asarray(part).dtype.kind for part in result]

    if difference := Close()(expected, actual):
        return difference
    return None if kinds(expected) == kinds(actual) else "the ids should be integers"


def show_with_table(case: Case) -> str:
    return f"{show_after(probes.step_from)(case)}\nstep = step_from(table)"


TASKS = [
    tensor_task(
        "teacher_batch",
        "teacher-forcing",
        reference.teacher_batch,
        call_on_tensors,
        [
            Family("equal lengths", cases.equal_targets, weight=2, sizes=(1, 2)),
            Family("unequal lengths", cases.unequal_targets, weight=3, sizes=(1, 3)),
            Family("an empty sentence", cases.empty_targets, sizes=(1, 2)),
        ],
        compare=same_ids,
    ),
    tensor_task(
        "encode",
        "stacked-and-bidirectional",
        reference.encode,
        probes.call_with_cells,
        [
            Family("no padding", cases.whole_sources, weight=2, sizes=(1, 2)),
            Family("padding", cases.padded_sources, weight=3, sizes=(1, 2)),
            gradients_of(cases.padded_sources, 3),
        ],
        show_case=show_after(probes.forwards, probes.backwards),
    ),
    tensor_task(
        "target_log_probs",
        "teacher-forcing",
        reference.target_log_probs,
        probes.call_with_step,
        [
            Family("no padding", cases.whole_targets, weight=2, sizes=(1, 2)),
            Family("padding", cases.padded_targets, weight=2, sizes=(1, 2)),
            Family("logits in the thousands", cases.unlikely_targets, sizes=(1,)),
            gradients_of(cases.padded_targets, 3),
        ],
        show_case=show_after(probes.step),
    ),
    tensor_task(
        "truncated_probs",
        "temperature-and-truncation",
        reference.truncated_probs,
        call_on_tensors,
        [
            Family("a temperature alone", cases.only_a_temperature, sizes=(1, 2)),
            Family("top-k alone", cases.only_top_k, sizes=(1, 3)),
            Family("top-p alone", cases.only_top_p, weight=2),
            Family("all three", cases.all_three, sizes=(1, 2)),
            Family("ties", cases.ties_at_the_cut, sizes=(1, 2)),
        ],
        forbidden=DECODERS,
    ),
    tensor_task(
        "beam_search",
        "beam-search",
        reference.beam_search,
        probes.call_with_table,
        [
            Family("a width of 1", search_cases.width_of_one, sizes=(1, 2)),
            Family("a width of 2", search_cases.narrow_beam, weight=2),
            Family("early endings", search_cases.early_endings, sizes=(1, 2, 3, 4)),
            Family("length normalisation", search_cases.close_rivals),
            Family("reaching the limit", search_cases.cut_off),
            Family("wider beams", search_cases.any_model, sizes=(1, 2)),
        ],
        show_case=show_with_table,
        forbidden=DECODERS,
    ),
    tensor_task(
        "min_p_probs",
        "temperature-and-truncation",
        reference.min_p_probs,
        call_on_tensors,
        [
            Family("a temperature of 1", cases.some_share, sizes=(1, 2)),
            Family("other temperatures", cases.share_after_a_temperature, sizes=(1, 2)),
            Family("a share of 1 or 0", cases.extreme_share, sizes=(1, 2)),
        ],
        forbidden=DECODERS,
        variant=True,
    ),
    tensor_task(
        "block_repeats",
        "greedy-search",
        reference.block_repeats,
        call_on_tensors,
        [
            Family(
                "one token to block", cases.one_repeat, weight=2, sizes=(1, 2, 3, 4)
            ),
            Family("several tokens or rows", cases.several_repeats, sizes=(1, 2)),
            Family("n of 1, and short histories", cases.edges_of_blocking),
        ],
        forbidden=DECODERS,
        variant=True,
    ),
    tensor_task(
        "bleu",
        "bleu",
        overlap.bleu,
        call_on_tensors,
        BLEU_FAMILIES,
        forbidden=METRICS,
        variant=True,
    ),
    tensor_task(
        "chrf",
        "chrf",
        overlap.chrf,
        call_on_tensors,
        CHRF_FAMILIES,
        forbidden=METRICS,
        variant=True,
    ),
]
