"""The tasks of the assignment `positions`."""

from functools import partial

from assignments.torch_tasks import (
    ATTENTION_LAYERS,
    gradients_of,
    show_after,
    tensor_task,
)
from autograder.compare import Close
from autograder.task import Family
from autograder.tensors import call_on_tensors
from seqcourse.variants import blocks

from . import cases, probes, reference

# An angle of 40 in float32 is right to only five decimal places.
ANGLES = Close(absolute=1e-4)
NORMS = [
    f"torch.{prefix}{kind}_norm"
    for prefix in ("", "native_")
    for kind in ("batch", "group", "instance", "layer", "rms")
]

task = partial(tensor_task, forbidden=ATTENTION_LAYERS)

TASKS = [
    task(
        "add_sinusoidal",
        "sinusoidal-positions",
        reference.add_sinusoidal,
        call_on_tensors,
        [
            Family("from position 0", cases.from_the_start, weight=3, sizes=(1, 2)),
            Family(
                "from a later position", cases.from_later, weight=2, sizes=(1, 3, 4)
            ),
            Family("an odd width", cases.odd_width, weight=2, sizes=(1, 3)),
            gradients_of(cases.from_the_start, 1),
        ],
        compare=ANGLES,
    ),
    task(
        "rotate",
        "rotary-positions",
        reference.rotate,
        call_on_tensors,
        [
            Family("from position 0", cases.heads_from_the_start, weight=3),
            Family(
                "from a later one", cases.heads_from_later, weight=2, sizes=(1, 3, 4)
            ),
            gradients_of(cases.heads_from_the_start, 2),
        ],
        compare=ANGLES,
    ),
    task(
        "multi_head_attention",
        "multi-head-attention",
        reference.multi_head_attention,
        call_on_tensors,
        [
            Family("one head", cases.one_head, sizes=(1, 3)),
            Family("several heads", cases.several_heads, weight=2, sizes=(1, 3)),
            Family("a causal mask", cases.causal_heads, weight=2, sizes=(1, 2)),
            Family("scores in the thousands", cases.extreme_scores, sizes=(1,)),
            gradients_of(cases.causal_heads, 3),
        ],
    ),
    task(
        "block",
        "transformer-block",
        reference.block,
        probes.call_with_attention,
        [
            Family("gains of 1, shifts of 0", cases.plain_norms, weight=2, sizes=(1,)),
            Family("any gains and shifts", cases.any_block, weight=2),
            Family("very small inputs", cases.small_block, sizes=(1,)),
            gradients_of(cases.any_block, 3),
        ],
        show_case=show_after(probes.attention),
        forbidden=[*NORMS, *ATTENTION_LAYERS],
    ),
    task(
        "cached_attention",
        "key-value-cache",
        reference.cached_attention,
        probes.call_with_turn,
        [
            Family("no cache yet", cases.no_cache, sizes=(1, 2)),
            Family("one new token", cases.one_new_token, weight=2, sizes=(1, 3)),
            Family("several new tokens", cases.several_new_tokens, weight=2),
            gradients_of(cases.several_new_tokens, 2),
        ],
        show_case=show_after(probes.turn),
    ),
    task(
        "add_alibi",
        "causal-mask",
        blocks.add_alibi,
        call_on_tensors,
        [
            Family("a query at every position", cases.square_scores),
            Family("one query", cases.one_query, sizes=(1, 3)),
            Family("the last few queries", cases.the_last_queries, sizes=(1, 2)),
        ],
        variant=True,
    ),
    task(
        "grouped_attention",
        "multi-head-attention",
        blocks.grouped_attention,
        call_on_tensors,
        [
            Family(
                "one group, or no sharing", cases.one_group_or_no_sharing, sizes=(1, 2)
            ),
            Family("several groups", cases.several_groups, weight=2, sizes=(1, 3)),
            Family("a bias", cases.biased_groups),
            gradients_of(cases.biased_groups, 3),
        ],
        variant=True,
    ),
    task(
        "gated_feed_forward",
        "transformer-block",
        blocks.gated_feed_forward,
        call_on_tensors,
        [
            Family("ordinary inputs", cases.any_gate, weight=2),
            Family("very small inputs", cases.small_gate, sizes=(1, 3)),
            gradients_of(cases.any_gate, 3),
        ],
        forbidden=[*NORMS, *ATTENTION_LAYERS],
        variant=True,
    ),
    task(
        "linear_attention",
        "self-attention",
        blocks.linear_attention,
        call_on_tensors,
        [
            Family("an empty state", cases.empty_state, weight=2, sizes=(1, 3)),
            Family("one more token", cases.one_step, sizes=(1, 2)),
            Family("several more tokens", cases.several_steps, sizes=(2, 3)),
            gradients_of(cases.several_steps, 3),
        ],
        variant=True,
    ),
]
