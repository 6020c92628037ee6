"""The tasks of the assignment `attention`."""

from assignments.torch_tasks import (
    ATTENTION_LAYERS,
    SOFTMAXES,
    gradients_of,
    tensor_task,
)
from autograder.task import Family
from autograder.tensors import call_on_tensors
from seqcourse.neural import attention
from seqcourse.variants import alignments

from . import cases, reference

TASKS = [
    tensor_task(
        "scaled_dot_scores",
        "attention-scores",
        attention.scaled_dot,
        call_on_tensors,
        [
            Family("one query", cases.vectors, sizes=(1,)),
            Family("a batch", cases.vectors, weight=3, sizes=(2, 3, 4)),
            gradients_of(cases.vectors, 3),
        ],
    ),
    tensor_task(
        "multiplicative_scores",
        "attention-scores",
        attention.multiplicative,
        call_on_tensors,
        [
            Family("a square theta", cases.square_theta, weight=3, sizes=(1, 2)),
            Family("two widths", cases.oblong_theta, weight=2, sizes=(1, 3)),
            gradients_of(cases.oblong_theta, 3),
        ],
    ),
    tensor_task(
        "two_layer_scores",
        "attention-scores",
        attention.two_layer,
        call_on_tensors,
        [
            Family("one width", cases.network_of_one_width, weight=3, sizes=(1, 2)),
            Family("two widths", cases.network_of_two_widths, weight=2, sizes=(1, 3)),
            gradients_of(cases.network_of_two_widths, 3),
        ],
    ),
    tensor_task(
        "attend",
        "attention-masks",
        attention.attend,
        call_on_tensors,
        [
            Family("nothing hidden", cases.nothing_hidden, weight=2, sizes=(1, 2)),
            Family("some keys hidden", cases.some_hidden, weight=2),
            Family("scores in the thousands", cases.extreme_scores, sizes=(1, 3)),
            Family("every key hidden", cases.a_row_hidden, sizes=(1, 2)),
            gradients_of(cases.a_row_hidden, 2, 3),
        ],
        forbidden=[*SOFTMAXES, *ATTENTION_LAYERS],
    ),
    tensor_task(
        "attentional_log_probs",
        "attentional-decoder",
        reference.attentional_log_probs,
        call_on_tensors,
        [
            Family("no padding", cases.whole_sources, weight=2, sizes=(1, 2)),
            Family("padded sources", cases.padded_sources, weight=2),
            Family("numbers in the thousands", cases.extreme_states, sizes=(1,)),
            gradients_of(cases.padded_sources, 3),
        ],
        forbidden=ATTENTION_LAYERS,
    ),
    tensor_task(
        "cosine_scores",
        "attention-scores",
        alignments.cosine,
        call_on_tensors,
        [
            Family("ordinary vectors", cases.cosines),
            Family("short and long ones", cases.short_and_long_vectors, sizes=(1, 2)),
            Family("vectors of zeros", cases.zero_vectors, sizes=(1, 2)),
            gradients_of(cases.zero_vectors, 3),
        ],
        forbidden=["torch.cosine_similarity"],
        variant=True,
    ),
    tensor_task(
        "local_weights",
        "alignments",
        alignments.local_weights,
        call_on_tensors,
        [
            Family("centres on tokens", cases.whole_centres, weight=2, sizes=(1, 2)),
            Family("centres between tokens", cases.centres_between_tokens, weight=2),
            Family("padding", cases.windows_over_padding, sizes=(1, 2)),
            gradients_of(cases.windows_over_padding, 3),
        ],
        variant=True,
    ),
    tensor_task(
        "coverage_weights",
        "alignments",
        alignments.coverage_weights,
        call_on_tensors,
        [
            Family("no penalty", cases.no_penalty, sizes=(1, 2)),
            Family("a penalty", cases.some_penalty, weight=3),
            Family("padding", cases.padded_coverage, sizes=(1, 2)),
            gradients_of(cases.padded_coverage, 3),
        ],
        variant=True,
    ),
    tensor_task(
        "sparsemax",
        "queries-keys-values",
        alignments.sparsemax,
        call_on_tensors,
        [
            Family("every key kept", cases.close_scores, sizes=(1, 2)),
            Family("some keys dropped", cases.spread_scores, weight=2, sizes=(1, 3)),
            Family("ties and outliers", cases.tied_or_distant_scores, sizes=(1, 2)),
            Family("padding", cases.padded_scores, sizes=(1, 2)),
            gradients_of(cases.padded_scores, 3),
        ],
        variant=True,
    ),
]
