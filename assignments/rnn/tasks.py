"""The tasks of the assignment `rnn`."""

from assignments.torch_tasks import AUTOGRAD, OPTIMISERS, RECURRENT_LAYERS, tensor_task
from autograder.plain import Case
from autograder.task import Family
from autograder.tensors import call_on_tensors, show_tensors
from seqcourse.neural.gradients import clip
from seqcourse.variants.recurrences import next_sensitivity

from . import cases, reference
from .probes import call_with_step


def show_with_step(case: Case) -> str:
    step = "step = lambda x_m, state: (x_m @ A + state @ B).sin()"
    return f"{step}\n{show_tensors(case)}"


TASKS = [
    tensor_task(
        "elman_step",
        "elman-cell",
        reference.elman_step,
        call_on_tensors,
        [
            Family("one unit", cases.elman, sizes=(1, 1)),
            Family("several units", cases.elman, weight=3, sizes=(2, 3)),
            Family("gradients", cases.elman_to_differentiate, sizes=(3,)),
        ],
        forbidden=RECURRENT_LAYERS,
    ),
    tensor_task(
        "unroll_in_spans",
        "truncation",
        reference.unroll_in_spans,
        call_with_step,
        [
            Family("states in one span", cases.one_span, sizes=(1, 2, 3, 4)),
            Family("states in several spans", cases.several_spans),
            Family(
                "gradients in one span", cases.one_span_to_differentiate, sizes=(1, 2)
            ),
            Family(
                "gradients in several spans", cases.spans_to_differentiate, weight=2
            ),
        ],
        show_case=show_with_step,
    ),
    tensor_task(
        "bptt",
        "bptt",
        reference.bptt,
        call_on_tensors,
        [
            Family("one step", cases.one_step_back, weight=2, sizes=(1, 3)),
            Family("no truncation", cases.exact_gradient, weight=2),
            Family("a loss at the last step alone", cases.loss_at_the_end, sizes=(2,)),
            Family("whole spans", cases.whole_spans, sizes=(1, 2)),
            Family("a short last span", cases.short_last_span, sizes=(2, 3)),
        ],
        forbidden=AUTOGRAD,
    ),
    tensor_task(
        "clip",
        "clipping",
        clip,
        call_on_tensors,
        [
            Family("one tensor over the limit", cases.one_long_gradient, sizes=(1, 2)),
            Family("several tensors over the limit", cases.long_gradients, weight=2),
            Family("under the limit, or zero", cases.short_gradients),
        ],
        forbidden=["torch.nn.utils.clip_grad"],
    ),
    tensor_task(
        "lstm_step",
        "lstm",
        reference.lstm_step,
        call_on_tensors,
        [
            Family("an empty state", cases.empty_lstm, sizes=(1, 3)),
            Family("any state", cases.lstm, weight=3),
            Family("a large memory", cases.full_lstm, sizes=(2,)),
            Family("gradients", cases.lstm_to_differentiate, sizes=(3,)),
        ],
        forbidden=RECURRENT_LAYERS,
    ),
    tensor_task(
        "adam_step",
        "optimisers",
        reference.adam_step,
        call_on_tensors,
        [
            Family("the first step", cases.first_step, sizes=(1, 2)),
            Family("later steps", cases.later_step, weight=2),
            Family("zeros, and a large eps", cases.unusual_step, sizes=(1, 2)),
        ],
        forbidden=[*OPTIMISERS, "torch._fused_adam_", "torch._fused_adamw_"],
    ),
    tensor_task(
        "original_gru_step",
        "gru",
        reference.original_gru_step,
        call_on_tensors,
        [
            Family("an empty state", cases.empty_gru, sizes=(1, 3)),
            Family("any state", cases.gru, weight=3),
            Family("gradients", cases.gru_to_differentiate, sizes=(3,)),
        ],
        forbidden=RECURRENT_LAYERS,
        variant=True,
    ),
    tensor_task(
        "lstm_backward",
        "lstm",
        reference.lstm_backward,
        call_on_tensors,
        [
            Family("a gradient at the new c alone", cases.back_from_c),
            Family("a gradient at the new h alone", cases.back_from_h, sizes=(1, 3)),
            Family("gradients at both", cases.back_from_both, sizes=(2, 3)),
        ],
        forbidden=AUTOGRAD,
        variant=True,
    ),
    tensor_task(
        "rtrl_step",
        "vanishing-gradients",
        next_sensitivity,
        call_on_tensors,
        [
            Family("P is zero", cases.first_sensitivity),
            Family("h_before is zero", cases.sensitivity_through_the_state),
            Family("neither is zero", cases.later_sensitivity, weight=2),
        ],
        forbidden=AUTOGRAD,
        variant=True,
    ),
]
