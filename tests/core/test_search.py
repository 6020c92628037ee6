"""Beam search and reshaped sampling, over the model interface."""

import math
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

import seqcourse
from seqcourse import InputError, LanguageModel, Vocabulary, ngram
from seqcourse.lm import state_after
from seqcourse.reshaping import Reshaped, top_k, top_p, with_temperature
from seqcourse.search import beam_search, complete, exhaustive, greedy


class Tree(LanguageModel):
    """A model given by a function from a history to probabilities."""

    def __init__(self, probabilities, words="ab"):
        self.probabilities, self.vocabulary = probabilities, Vocabulary.of(words)

    def start(self, batch):
        return np.empty((batch, 0), int)

    def advance(self, state, tokens):
        return np.column_stack([state, tokens])

    def predict(self, state):
        with np.errstate(divide="ignore"):
            return np.log([self.probabilities(tuple(row)) for row in state.tolist()])


def random_tree(seed, size=4):
    def probabilities(history):
        rng = np.random.default_rng([seed, len(history), *history])
        return rng.dirichlet(np.full(size, 0.7))

    return Tree(probabilities, map(str, range(size - 2)))


def plain_beam(model, width, limit, alpha):
    """The definition, with no batching and no early stop."""
    alive, finished = [((), 0.0)], []
    while alive:
        extended = [
            ((*ids, token), log_prob + math.log(p))
            for ids, log_prob in alive
            for token, p in enumerate(model.probabilities(ids))
        ]
        kept = sorted(extended, key=lambda h: -h[1])[:width]
        finished += [h for h in kept if h[0][-1] == 0 or len(h[0]) == limit]
        alive = [h for h in kept if h not in finished]
    return max(finished, key=lambda h: h[1] / len(h[0]) ** alpha)[0]


@pytest.mark.parametrize("alpha", [0, 0.6, 1])
def test_a_wide_beam_equals_exhaustive_search(alpha):
    for model in map(random_tree, range(15)):
        everything = list(exhaustive(model, model.start(1), 4))
        assert sum(math.exp(h.log_prob) for h in everything) == pytest.approx(1)
        best = max(everything, key=lambda h: h.score(alpha))
        [found] = beam_search(model, model.start(1), [4], 200, alpha)
        assert found[0].ids == best.ids
        assert found[0].log_prob == pytest.approx(best.log_prob)
        assert len({h.ids for h in found}) == len(found)


@pytest.mark.parametrize(("width", "size"), [(1, 5), (2, 5), (3, 7), (2, 150)])
def test_stopping_early_changes_nothing(width, size):
    for seed in range(12):
        model, alpha = random_tree(seed, size), seed % 3 / 2
        [found] = beam_search(model, model.start(1), [7], width, alpha)
        assert found[0].ids == plain_beam(model, width, 7, alpha)


def test_a_horizon_gives_up_on_a_hypothesis_that_needs_longer_to_catch_up():
    def probabilities(history):  # Stop at once, or say "a" six times for certain.
        if not history:
            return [0.6, 0, 0.4, 0]
        return [1, 0, 0, 0] if len(history) == 6 else [0, 0, 1, 0]

    model = Tree(probabilities)
    for horizon, length in (0, 1), (1, 7), (math.inf, 7):
        [found] = beam_search(model, model.start(1), [9], 2, horizon=horizon)
        assert len(found[0].ids) == length


def test_searches_in_a_batch_do_not_meet(zipf_sentences):
    model = ngram.train(seqcourse.encode(zipf_sentences(200)), "kneser-ney", order=3)
    state, limits = model.advance(model.start(4), np.arange(2, 6)), [3, 9, 1, 6]
    alone = [beam_search(model, state[[i]], [n], 3)[0] for i, n in enumerate(limits)]
    assert beam_search(model, state, limits, 3) == alone


def test_greedy_takes_the_likeliest_token_each_time():
    model = random_tree(3, size=9)
    [found] = greedy(model, model.start(1), [12])
    steps = [model.probabilities(found.ids[:m]) for m in range(len(found.ids))]
    assert list(found.ids) == [np.argmax(step) for step in steps]


def test_normalising_lets_the_longer_hypothesis_win():
    table = {(): [0.5, 0, 0.4, 0.1], (2,): [0, 0, 0, 1], (2, 3): [1, 0, 0, 0]}
    model = Tree(lambda history: table.get(history, [0.25] * 4))
    assert complete(model, width=2, alpha=1) == "a b"
    assert complete(model, width=2, alpha=0) == ""


def test_the_prompt_is_not_in_the_divisor():
    # Counting a prompt of 20 tokens would make it −0.69 / 21 against −0.92 / 23.
    table = {(): [0.5, 0, 0.4, 0.1], (2,): [0, 0, 0, 1], (2, 3): [1, 0, 0, 0]}
    model = Tree(lambda history: table.get(history[20:], [0.25] * 4))
    [[best, *_]] = beam_search(model, state_after(model, "b " * 20), [9], 2)
    assert best.words == (2, 3)
    assert best.score(1) == pytest.approx(math.log(0.4) / 3)


def test_a_model_that_never_ends_is_cut_off():
    assert complete(Tree(lambda _: [0, 0, 1, 0]), "b", max_tokens=3) == "b a a a"


@pytest.mark.parametrize(
    "settings", [{"width": 0}, {"width": 10**6}, {"alpha": -1}, {"max_tokens": 0}]
)
def test_absurd_settings_are_refused(settings):
    with pytest.raises(InputError):
        complete(random_tree(0), **settings)


def test_filters_agree_with_the_transformers_library():
    import torch
    from transformers import TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

    log_probs = np.log(np.random.default_rng(0).dirichlet(np.ones(30), size=20))
    for ours, theirs, setting in [
        (with_temperature, TemperatureLogitsWarper, 0.7),
        (top_k, TopKLogitsWarper, 4),
        (top_p, TopPLogitsWarper, 0.6),
    ]:
        expected = theirs(setting)(None, torch.tensor(log_probs)).log_softmax(-1)
        assert_allclose(ours(log_probs, setting), expected, atol=1e-12)


def test_samples_follow_the_reshaped_distribution():
    model = Tree(lambda history: [1, 0, 0, 0] if history else [0.1, 0, 0.6, 0.3])
    drawn = Counter(seqcourse.sample(Reshaped(model, 0.5, p=0.9), 1000, seed=0))
    assert set(drawn) == {"a", "b"}
    assert drawn["a"] / 1000 == pytest.approx(0.36 / (0.36 + 0.09), abs=0.04)


def test_generate_searches_and_truncates(lm, tmp_path):
    text, model = tmp_path / "text", tmp_path / "model"
    text.write_text("we are here\n" * 9 + "they are not\n")
    lm("train", text, "-o", model)
    assert lm("generate", model, "--beam", 3).out == "we are here\n"
    assert lm("generate", model, "--top-k", 1, "-n", 2).out == "we are here\n" * 2
    for option in ["--top-p", 2], ["--temperature", "nan"], ["--beam", 2, "-n", 2]:
        refused = lm("generate", model, *option)
        assert (refused.status, refused.err.count("\n")) == (1, 1)
