"""What every neural model promises through the one interface."""

from functools import partial

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch.testing import assert_close

import seqcourse
from seqcourse import LanguageModel, neural
from seqcourse.neural import model as base
from seqcourse.neural.batches import (
    PADDING,
    read_in_spans,
    score_sentences,
    streams,
    validation_loss,
)
from seqcourse.neural.fixed_window import windows
from seqcourse.neural.losses import (
    CrossEntropy,
    draw_candidates,
    exact_loss,
    sampled_loss,
)
from seqcourse.neural.positions import POSITIONS

BUILDERS = {
    "bigram": partial(neural.FixedWindowModel, order=2),
    "window": partial(neural.FixedWindowModel, order=4, tied=False),
    "rnn": partial(neural.RecurrentModel, cell="rnn"),
    "gru": partial(neural.RecurrentModel, cell="gru", layers=2, tied=False),
    "lstm": partial(neural.RecurrentModel, cell="lstm", layers=3),
    **{
        positions: partial(
            neural.TransformerModel, heads=2, positions=positions, context=5
        )
        for positions in POSITIONS
    },
}


@pytest.fixture
def text(zipf_sentences):
    return seqcourse.encode(zipf_sentences(12))


def build(name, text):
    torch.manual_seed(0)
    width = 8 if name in POSITIONS else 7
    model = BUILDERS[name](text.vocabulary, width=width, dropout=0.3).double()
    for weight in model.parameters():
        nn.init.normal_(weight, std=0.4)
    return model


@pytest.fixture(params=BUILDERS)
def model(request, text):
    return build(request.param, text)


def test_stepwise_scores_equal_whole_sequence_scores(model, text, monkeypatch):
    monkeypatch.setattr(base, "SCORE_CHUNK", 11)
    assert_allclose(
        model.score(text.ids), LanguageModel.score(model, text.ids), atol=1e-12
    )


def test_predictions_sum_to_one_and_states_are_values(model):
    state = model.advance(model.start(3), np.array([2, 3, 4]))
    before = model.predict(state)
    model.advance(state, np.array([5, 5, 5]))
    assert_allclose(np.exp(before).sum(axis=1), 1)
    assert_allclose(model.predict(state[np.array([2, 0, 0])]), before[[2, 0, 0]])


def test_no_model_sees_the_future(model, text):
    changed = text.ids.copy()
    changed[20:] = 3
    assert_allclose(model.score(changed)[:20], model.score(text.ids)[:20], atol=1e-12)
    # Nor the present: over every possible token 20, the scores sum to one.
    options = (np.append(text.ids[:20], [w]) for w in range(len(text.vocabulary)))
    assert sum(np.exp(model.score(ids)[-1]) for ids in options) == pytest.approx(1)


@pytest.mark.parametrize("batch", [1, 5, 64])
def test_padding_and_batch_size_change_nothing(model, text, batch):
    sentences = np.split(text.ids, np.flatnonzero(text.ids[:-1] == 0) + 1)
    alone = np.concatenate([model.score(sentence) for sentence in sentences])
    assert_allclose(score_sentences(model, text.ids, batch), alone, atol=1e-12)


def test_validation_loss_is_the_mean_score(model, text):
    with model.evaluating():
        loss = validation_loss(model, model.tensor(text.ids))
    assert loss == pytest.approx(-model.score(text.ids).mean())


def test_a_saved_model_scores_and_samples_the_same(model, text, tmp_path):
    model.float().history.losses.append(1.5)
    seqcourse.save(model, tmp_path / "model")
    loaded = seqcourse.load(tmp_path / "model")
    assert_allclose(loaded.score(text.ids), model.score(text.ids), atol=1e-5)
    assert seqcourse.sample(loaded, 3, seed=1) == seqcourse.sample(model, 3, seed=1)
    assert loaded.history == model.history


@pytest.mark.parametrize(
    ("name", "arrays"),
    [
        ("window", {"embeddings", "untied", "output_bias", "U", "b"}),
        (
            "rnn",
            {"embeddings", "output_bias", "layers.0.W", "layers.0.U", "layers.0.b"},
        ),
    ],
)
def test_stored_arrays_keep_the_names_of_format_1(name, arrays, text):
    assert set(build(name, text).pack()[1]) == arrays


def test_the_stack_equals_torch_s_stacked_lstm(text):
    model, stack = (
        build("lstm", text).eval(),
        nn.LSTM(7, 7, 3, batch_first=True).double(),
    )
    with torch.no_grad():
        for ours, theirs in zip(model.layers, stack.all_weights, strict=True):
            for value, slot in zip([*ours.weights, 0 * ours.b], theirs, strict=True):
                slot.copy_(value)
    tokens = model.tensor(text.ids[:20]).view(2, 10)
    assert_close(model(tokens, model.empty_memory(2))[0], stack(model.embed(tokens))[0])


def test_a_window_stops_at_the_start_of_its_sentence():
    assert windows(torch.tensor([[5, 6, 7, 0, 8, 9]]), 3).tolist() == [
        [[5, 6, 7], [0, 0, 0], [0, 0, 8], [0, 8, 9]]
    ]


@pytest.mark.parametrize("batch", [1, 3, 7, 12])
def test_streams_hold_each_token_once_a_step_after_its_input(batch):
    inputs, targets = streams(torch.arange(1, 11), batch)
    real = targets != PADDING
    assert targets[real].tolist() == list(range(1, 11))
    assert inputs[real].tolist() == list(range(10))


def test_truncation_carries_the_state_and_cuts_the_gradient(text):
    model = build("rnn", text).eval()
    inputs, targets = streams(torch.arange(2, 10), batch=1)
    (first, _), (second, _) = read_in_spans(model, inputs, targets, span=4)
    assert_close(torch.cat([first, second]), model(inputs, model.empty_memory(1))[0][0])
    (gradient,) = torch.autograd.grad(second.sum(), model.embeddings)
    assert gradient.any(dim=1).nonzero()[:, 0].tolist() == inputs[0, 4:].tolist()


def test_candidates_hold_the_targets_and_appear_as_often_as_they_say():
    torch.manual_seed(0)
    frequency = 1 / torch.arange(1.0, 201)
    frequency /= frequency.sum()
    stands_for = []
    for _ in range(400):
        targets = frequency.multinomial(16, replacement=True)
        words, chance = draw_candidates(targets, frequency, 60)
        assert len(words.unique()) == 60 and torch.isin(targets, words).all()
        stands_for.append((1 / chance).sum().item())
    assert np.mean(stands_for) == pytest.approx(200, rel=0.03)


def test_the_sampled_loss_has_nearly_the_exact_gradient_on_average():
    torch.manual_seed(0)
    vocabulary = seqcourse.Vocabulary.of(map(str, range(298)))
    model, v = neural.FixedWindowModel(vocabulary, width=8), 5 * torch.randn(32, 8)
    frequency = torch.arange(1.0, 301) ** -1 / torch.arange(1.0, 301).pow(-1).sum()
    sums = torch.zeros(2, 300)
    for _ in range(200):
        targets = frequency.multinomial(32, replacement=True)
        losses = (
            exact_loss(model, v, targets),
            sampled_loss(model, v, targets, frequency, 100),
        )
        for total, loss in zip(sums, losses, strict=True):
            total += torch.autograd.grad(loss, model.output_bias)[0]
    assert (sums[0] - sums[1]).norm() < 0.05 * sums[0].norm()


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_the_fused_loss_has_torch_s_gradient(smoothing):
    torch.manual_seed(0)
    logits = torch.randn(5, 7, dtype=torch.float64, requires_grad=True)
    places = torch.tensor([0, 6, 2, 2, 3])
    ours = CrossEntropy.apply(logits, places, smoothing)
    theirs = nn.functional.cross_entropy(logits, places, label_smoothing=smoothing)
    assert_close(ours, nn.functional.cross_entropy(logits, places))
    assert_close(*(torch.autograd.grad(3 * loss, logits) for loss in (ours, theirs)))
