"""Drawing cases. Each function gives one case of a size from 1 up."""

import numpy as np
from numpy.random import Generator

from assignments.drawing import between, numbers
from autograder.plain import Case
from autograder.tensors import DIFFERENTIATE

from .solutions import PADDING


def different_ids(rng: Generator, n: int, V: int) -> np.ndarray:
    return rng.permutation(V)[:n]


def ids_with_a_repeat(rng: Generator, n: int, V: int) -> np.ndarray:
    """At least three, of which the first and last are the same."""
    ids = different_ids(rng, n - 1, V)
    return np.append(ids, ids[0])


# make_examples


def _sentence(rng: Generator, length: int) -> list[int]:
    return (different_ids(rng, length, 9) + 1).tolist()


def one_sentence(rng: Generator, size: int) -> Case:
    return {"sentences": [_sentence(rng, size + 2)], "size": size + 1}


def several_sentences(rng: Generator, size: int) -> Case:
    """One id is too large for 16 bits."""
    first, second = _sentence(rng, size + 2), _sentence(rng, size)
    second[0] += 70_000
    return {"sentences": [first, second, first], "size": size + 1}


def short_sentences(rng: Generator, size: int) -> Case:
    """An empty sentence, and <unk> twice. The window may be wider than them all."""
    sentences = [[1, *_sentence(rng, 1), 1], [], _sentence(rng, 1)]
    return {"sentences": sentences, "size": size}


# window_vectors and window_gradients


def _window(rng: Generator, contexts: np.ndarray, D: int, H: int) -> Case:
    return {
        "contexts": contexts,
        "phi": numbers(rng, int(contexts.max()) + 2, D),
        "U": numbers(rng, H, contexts.shape[1] * D),
        "b": numbers(rng, H),
    }


def different_tokens(rng: Generator, size: int) -> Case:
    ids = different_ids(rng, 2 * size, 2 * size)
    return _window(rng, ids.reshape(size, 2), D=size + 1, H=size + 2)


def square_window(rng: Generator, size: int) -> Case:
    """U is square, so a missing transpose still runs."""
    ids = different_ids(rng, 2 * size, 2 * size)
    return _window(rng, ids.reshape(2, size), D=2, H=2 * size)


def repeated_tokens(rng: Generator, size: int) -> Case:
    """A token twice in one context, and again at the same place in the next."""
    row = ids_with_a_repeat(rng, size + 2, size + 1)
    return _window(rng, np.stack([row, [*row[:-1], row[1]]]), D=2, H=3)


def window_to_differentiate(rng: Generator, size: int) -> Case:
    return repeated_tokens(rng, size) | {DIFFERENTIATE: ["phi", "U", "b"]}


def _with_d_v(case: Case, rng: Generator) -> Case:
    return case | {"d_v": numbers(rng, len(case["contexts"]), len(case["b"]))}


def different_tokens_back(rng: Generator, size: int) -> Case:
    return _with_d_v(different_tokens(rng, size), rng)


def square_window_back(rng: Generator, size: int) -> Case:
    return _with_d_v(square_window(rng, size), rng)


def repeated_tokens_back(rng: Generator, size: int) -> Case:
    return _with_d_v(repeated_tokens(rng, size), rng)


# read_out and read_out_gradients


def _output_layer(rng: Generator, V: int, H: int) -> Case:
    return {"B": numbers(rng, V, H), "c": numbers(rng, V)}


def some_vectors(rng: Generator, size: int) -> Case:
    """At size 2, B is square and so are the logits."""
    return {"v": numbers(rng, size + 1, 2 * size - 1)} | _output_layer(
        rng, 3, 2 * size - 1
    )


def other_batch_shapes(rng: Generator, size: int) -> Case:
    batch = () if size == 1 else (2, size + 1)
    return {"v": numbers(rng, *batch, 2)} | _output_layer(rng, 4, 2)


def _spread_out(case: Case, rng: Generator) -> Case:
    """Logits near 1000 in the first row and −1000 in the second, one far below."""
    case["B"][:, 0] = rng.permutation([1.0, 1.0, 3.0])
    case["v"][:2, 0] = 1000, -1000
    return case


def extreme_logits(rng: Generator, size: int) -> Case:
    case = {"v": numbers(rng, size + 1, 2)} | _output_layer(rng, 3, 2)
    return _spread_out(case, rng)


def vectors_to_differentiate(rng: Generator, size: int) -> Case:
    return some_vectors(rng, size) | {DIFFERENTIATE: ["v", "B", "c"]}


def _scored(rng: Generator, targets: np.ndarray, V: int, H: int) -> Case:
    v = numbers(rng, len(targets), H)
    return {"v": v, "targets": targets} | _output_layer(rng, V, H)


def one_example(rng: Generator, size: int) -> Case:
    return _scored(rng, different_ids(rng, 1, size + 2), V=size + 2, H=size + 1)


def a_batch(rng: Generator, size: int) -> Case:
    """At size 1 every matrix is square."""
    return _scored(rng, ids_with_a_repeat(rng, 3, size + 2), V=size + 2, H=2 * size + 1)


def extreme_batch(rng: Generator, size: int) -> Case:
    return _spread_out(_scored(rng, different_ids(rng, size + 1, 3), V=3, H=2), rng)


# descend


def _descent(rng: Generator, steps: int, width: int) -> Case:
    return {
        "weights": [numbers(rng, width, 2), numbers(rng, width)],
        "batches": [[numbers(rng, 2, 2), 2 + numbers(rng, 2)] for _ in range(steps)],
        "rate": between(rng, 0.05, 0.2),
    }


def at_most_one_step(rng: Generator, size: int) -> Case:
    return _descent(rng, steps=int(size < 3), width=size)


def several_steps(rng: Generator, size: int) -> Case:
    return _descent(rng, steps=size + 1, width=size) if size < 3 else _stalled(rng)


def _stalled(rng: Generator) -> Case:
    """It meets the usual rules for stopping early, and has to go on.

    The loss and its gradient fall to 0 and stay there. Then it rises, and is never as
    low again.
    """
    case = _descent(rng, steps=14, width=1)
    case["rate"] = between(rng, 0.01, 0.04)
    case["batches"][1:3] = [[np.zeros((2, 2)), np.zeros(2)] for _ in range(2)]
    return case


# smoothed_loss


def _predicted(rng: Generator, targets: np.ndarray, V: int, smoothing: float) -> Case:
    """The target is the likeliest word, so that smoothing must raise the loss."""
    z = numbers(rng, len(targets), V)
    z[np.arange(len(targets)), targets] += 3
    log_probs = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
    return {"log_probs": log_probs, "targets": targets, "smoothing": smoothing}


def no_smoothing(rng: Generator, size: int) -> Case:
    return _predicted(rng, different_ids(rng, size, size + 2), size + 2, 0.0)


def some_smoothing(rng: Generator, size: int) -> Case:
    smoothing = 1.0 if size == 3 else between(rng, 0.1, 0.4)
    return _predicted(rng, different_ids(rng, size, size + 2), size + 2, smoothing)


def padded_targets(rng: Generator, size: int) -> Case:
    """The first and last words of the vocabulary are targets, after some padding."""
    targets = np.array([PADDING, *rng.permutation([0, size + 1, *[PADDING] * size])])
    return _predicted(rng, targets, size + 2, between(rng, 0.1, 0.4))


def a_hopeless_word(rng: Generator, size: int) -> Case:
    """One word's probability is below the smallest float. It is not the target."""
    case = _predicted(rng, different_ids(rng, 1, 2), 2, between(rng, 0.1, 0.4))
    case["log_probs"] = np.insert(case["log_probs"], 2, -1000, axis=1)
    return case


def loss_to_differentiate(rng: Generator, size: int) -> Case:
    return some_smoothing(rng, size) | {DIFFERENTIATE: ["log_probs"]}


# class_log_probs


def _classified(rng: Generator, classes: np.ndarray, targets: np.ndarray) -> Case:
    return {
        "class_logits": numbers(rng, len(targets), int(classes.max()) + 1),
        "word_logits": numbers(rng, len(targets), len(classes)),
        "classes": classes,
        "targets": targets,
    }


def classes_in_order(rng: Generator, size: int) -> Case:
    classes = np.repeat(np.arange(size + 1), 2)
    return _classified(rng, classes, different_ids(rng, size, len(classes)))


def scattered_classes(rng: Generator, size: int) -> Case:
    """Of unequal sizes, one with a single word. Every word is a target.

    At size 3 the first word's logit is exactly 0.
    """
    classes = rng.permutation(3)[[0, 1, 0, 2, *[1, 0][: size - 1]]]
    case = _classified(rng, classes, rng.permutation(len(classes)))
    if size == 3:
        case["word_logits"][:, 0] = 0
    return case


def extreme_classes(rng: Generator, size: int) -> Case:
    """One class has logits far above the other's, and so have its words."""
    case = _classified(rng, np.array([0, 1, 0, 1]), rng.permutation(4))
    case["class_logits"][:, 0] += 1000
    case["word_logits"] += np.array([-1, 1, -1, 1]) * 10 ** (3 * size)
    return case


def classes_to_differentiate(rng: Generator, size: int) -> Case:
    return scattered_classes(rng, size) | {
        DIFFERENTIATE: ["class_logits", "word_logits"]
    }


# nce_loss


def _contrast(rng: Generator, targets: np.ndarray, noise: np.ndarray, V: int) -> Case:
    return {
        "v": numbers(rng, len(targets), 2),
        "targets": targets,
        "noise": noise,
        "q": rng.permutation(np.arange(1, V + 1)) / (V * (V + 1) / 2),
    } | _output_layer(rng, V, 2)


def one_noise_word(rng: Generator, size: int) -> Case:
    ids = rng.permutation(size + 2)
    return _contrast(rng, ids[:size], ids[-1:], size + 2)


def several_noise_words(rng: Generator, size: int) -> Case:
    ids = rng.permutation(size + 3)
    return _contrast(rng, ids[:size], ids[-2:], size + 3)


def noise_with_repeats(rng: Generator, size: int) -> Case:
    """A word is drawn twice, and the targets are among the noise."""
    noise = ids_with_a_repeat(rng, size + 2, size + 3)
    return _contrast(rng, noise[:2], noise, size + 3)


def extreme_contrast(rng: Generator, size: int) -> Case:
    """The model is sure of the wrong answer, for a target or for a noise word."""
    case = several_noise_words(rng, size)
    case["c"] += 1000 * (-1) ** size
    return case


def rare_noise_word(rng: Generator, size: int) -> Case:
    case = several_noise_words(rng, size)
    q, rare = case["q"], case["noise"][0]
    q[case["targets"][0]] += q[rare]
    q[rare] = 1e-12
    return case


def contrast_to_differentiate(rng: Generator, size: int) -> Case:
    return several_noise_words(rng, size) | {DIFFERENTIATE: ["v", "B", "c"]}
