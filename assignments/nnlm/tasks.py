"""The tasks of the assignment `nnlm`."""

import inspect

from assignments.torch_tasks import AUTOGRAD, OPTIMISERS, SOFTMAXES, tensor_task
from autograder.plain import Case
from autograder.task import Family
from autograder.tensors import call_on_tensors, show_tensors
from seqcourse.variants import output_layers

from . import cases, probes, reference


def show_with_loss(case: Case) -> str:
    return f"{inspect.getsource(probes.loss_of)}\n{show_tensors(case)}"


TASKS = [
    tensor_task(
        "make_examples",
        "fixed-window",
        reference.make_examples,
        probes.call_for_ids,
        [
            Family("one sentence", cases.one_sentence),
            Family("several sentences", cases.several_sentences, weight=2),
            Family("short sentences", cases.short_sentences, sizes=(1, 6)),
        ],
    ),
    tensor_task(
        "window_vectors",
        "fixed-window",
        reference.window_vectors,
        call_on_tensors,
        [
            Family("different tokens", cases.different_tokens, weight=2),
            Family("a square U", cases.square_window, sizes=(1, 2)),
            Family("gradients", cases.window_to_differentiate, sizes=(1, 2)),
        ],
    ),
    tensor_task(
        "read_out",
        "softmax",
        reference.read_out,
        call_on_tensors,
        [
            Family("a batch of vectors", cases.some_vectors),
            Family("one vector, or several batch axes", cases.other_batch_shapes),
            Family("logits in the thousands", cases.extreme_logits, sizes=(1, 2)),
            Family("gradients", cases.vectors_to_differentiate, sizes=(1, 2)),
        ],
        forbidden=[*SOFTMAXES, "torch.logcumsumexp", "torch.Tensor.logcumsumexp"],
    ),
    tensor_task(
        "read_out_gradients",
        "negative-log-likelihood",
        reference.read_out_gradients,
        call_on_tensors,
        [
            Family("one example", cases.one_example, weight=2, sizes=(1, 2)),
            Family("a batch", cases.a_batch, weight=2),
            Family("logits in the thousands", cases.extreme_batch, sizes=(1, 2)),
        ],
        forbidden=AUTOGRAD,
    ),
    tensor_task(
        "window_gradients",
        "automatic-differentiation",
        reference.window_gradients,
        call_on_tensors,
        [
            Family("different tokens", cases.different_tokens_back, weight=3),
            Family("a square U", cases.square_window_back, sizes=(1, 2)),
            Family(
                "repeated tokens", cases.repeated_tokens_back, weight=2, sizes=(1, 2)
            ),
        ],
        forbidden=AUTOGRAD,
    ),
    tensor_task(
        "descend",
        "training-loop",
        reference.descend,
        probes.call_with_loss,
        [
            Family("one step, or none", cases.at_most_one_step),
            Family("several steps", cases.several_steps),
        ],
        show_case=show_with_loss,
        forbidden=OPTIMISERS,
        seconds=10,  # The first call of torch.func.grad imports torch's compiler.
    ),
    tensor_task(
        "smoothed_loss",
        "negative-log-likelihood",
        output_layers.smoothed_loss,
        call_on_tensors,
        [
            Family("no smoothing", cases.no_smoothing, sizes=(1, 2)),
            Family("some smoothing", cases.some_smoothing, weight=2),
            Family("padding", cases.padded_targets, sizes=(1, 2)),
            Family("a very improbable word", cases.a_hopeless_word, sizes=(1,)),
            Family("gradients", cases.loss_to_differentiate, sizes=(2,)),
        ],
        forbidden=["torch._C._nn.cross_entropy_loss"],
        variant=True,
    ),
    tensor_task(
        "class_log_probs",
        "softmax",
        output_layers.class_log_probabilities,
        call_on_tensors,
        [
            Family("classes of neighbouring ids", cases.classes_in_order, weight=2),
            Family("scattered classes", cases.scattered_classes, weight=3),
            Family("very large logits", cases.extreme_classes, sizes=(1, 2)),
            Family("gradients", cases.classes_to_differentiate, sizes=(2,)),
        ],
        variant=True,
    ),
    tensor_task(
        "nce_loss",
        "training-loop",
        output_layers.noise_contrastive_loss,
        call_on_tensors,
        [
            Family("one noise word", cases.one_noise_word, sizes=(1, 2)),
            Family("several noise words", cases.several_noise_words, weight=2),
            Family("repeats in the noise", cases.noise_with_repeats, sizes=(1, 2)),
            Family("logits in the thousands", cases.extreme_contrast, sizes=(1, 2)),
            Family("a very rare noise word", cases.rare_noise_word, sizes=(1,)),
            Family("gradients", cases.contrast_to_differentiate, sizes=(2,)),
        ],
        variant=True,
    ),
]
