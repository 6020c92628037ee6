"""What every neural translator promises."""

from functools import partial

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch.testing import assert_close

import seqcourse
from seqcourse import InputError, LanguageModel, Vocabulary, translation
from seqcourse.lm import predictions
from seqcourse.neural.attention import SCORES
from seqcourse.neural.batches import padded
from seqcourse.neural.positions import POSITIONS
from seqcourse.search import beam_search, exhaustive
from seqcourse.translation.recurrent import RecurrentTranslator
from seqcourse.translation.transformer import TransformerTranslator
from seqcourse.translation.worked_example import SOURCE, TARGET, worked_example

BUILDERS = {
    "rnn": partial(RecurrentTranslator, cell="rnn", bidirectional=False),
    "gru": partial(RecurrentTranslator, cell="gru", layers=2, tied=False),
    "lstm": partial(RecurrentTranslator, cell="lstm", layers=2),
    **{score: partial(RecurrentTranslator, score=score) for score in SCORES},
    **{
        kind: partial(TransformerTranslator, layers=2, heads=2, positions=kind)
        for kind in POSITIONS
    },
}
SOURCES = ["p q r s q", "r", "s p q", "q q r"]
TARGETS = ["a", "b a a b b", "b a", "a b a"]


def build(name):
    torch.manual_seed(0)
    vocabularies = Vocabulary.of("ab"), Vocabulary.of("pqrs")
    model = BUILDERS[name](*vocabularies, width=8, dropout=0.3).double()
    for weight in model.parameters():
        nn.init.normal_(weight, std=0.5)
    return model


@pytest.fixture(params=BUILDERS)
def model(request):
    return build(request.param)


def test_cached_steps_equal_teacher_forcing(model):
    given, ids = model.given(SOURCES[0]), model.vocabulary.encode(TARGETS[1:2]).ids
    assert_allclose(given.score(ids), LanguageModel.score(given, ids), atol=1e-12)
    assert not np.allclose(given.score(ids), model.given(SOURCES[2]).score(ids))


def test_padding_changes_nothing(model):
    targets = model.vocabulary.encode(TARGETS).sentences()
    alone = [model.given(s).score(t) for s, t in zip(SOURCES, targets, strict=True)]
    sources = padded(model, model.source_ids(SOURCES))
    with model.evaluating():
        forced = model.teacher_forced(sources, padded(model, targets))
        together = model.log_probabilities(*forced)
    assert_allclose(together, np.concatenate(alone), atol=1e-12)


def test_batched_beam_search_equals_exhaustive_search(model):
    sources = model.source_ids(SOURCES[:3])
    found = beam_search(model, model.begin(sources), [3, 3, 2], width=40)
    for source, limit, [ours, *_] in zip(sources, [3, 3, 2], found, strict=True):
        everything = exhaustive(model, model.begin([source]), limit)
        best = max(everything, key=lambda hypothesis: hypothesis.score(1))
        assert ours.ids == best.ids
        assert ours.log_prob == pytest.approx(best.log_prob)


def test_batches_searched_side_by_side_equal_those_searched_in_turn(model):
    batches, before = [[s] for s in model.source_ids(SOURCES)], torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        together = list(model.search_each(batches, 3))
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)
    assert [h.ids for [h] in together] == [model.search(b, 3)[0].ids for b in batches]


def test_a_saved_translator_is_the_same(model, tmp_path):
    seqcourse.save(model, tmp_path / "model")
    loaded = translation.load(tmp_path / "model")
    assert loaded.translate(SOURCES[:2], 2) == model.translate(SOURCES[:2], 2)
    assert seqcourse.perplexity(loaded.given("p q"), TARGETS) == pytest.approx(
        seqcourse.perplexity(model.given("p q"), TARGETS)
    )
    with pytest.raises(InputError, match="is a translator"):
        seqcourse.load(tmp_path / "model")


@pytest.mark.parametrize("name", ["two-layer", "rotary"])
def test_an_alignment_has_a_distribution_for_each_target_token(name):
    weights = build(name).alignment("p q r s q", "a b")
    assert weights.shape == (3, 5)
    assert_allclose(weights.sum(axis=1), 1)


def test_the_encoder_equals_torch_s_stacked_bidirectional_lstm():
    model = build("lstm").eval()
    theirs = nn.LSTM(8, 4, 2, batch_first=True, bidirectional=True).double()
    cells = [c for layer in model.encoder for c in (layer.forwards, layer.backwards)]
    for ours, slots in zip(cells, theirs.all_weights, strict=True):
        for value, slot in zip([*ours.weights, 0 * ours.b], slots, strict=True):
            slot.data = value.data
    x, lengths = torch.randn(3, 5, 8).double(), torch.tensor([2, 5, 2])
    packed = nn.utils.rnn.pack_padded_sequence(x, lengths, True, enforce_sorted=False)
    h, last = theirs(packed)
    memory = model.encode(x, torch.arange(5) < lengths[:, None])
    assert_close(memory.source, nn.utils.rnn.pad_packed_sequence(h, True)[0])
    by_layer = [s.unflatten(0, (2, 2)).permute(2, 0, 1, 3).flatten(2) for s in last]
    assert_close(memory.states, torch.cat(by_layer, dim=-1))


def test_the_worked_example():
    model = worked_example()
    given, ids = model.given(SOURCE), model.vocabulary.encode([TARGET]).ids
    encoder_states = [[0.3364, 0.5717], [0.3153, 0.7289], [0.0086, 0.5432]]
    assert_allclose(given.start(1).memory.source[0], encoder_states, atol=5e-5)
    assert_allclose(given.start(1).v[0], [0.6929, 0.2482], atol=5e-5)
    assert_allclose(
        np.exp(list(predictions(given, ids)))[:, [2, 3, 4, 0]],
        [
            [0.1913, 0.2000, 0.1733, 0.4354],
            [0.1988, 0.2070, 0.1826, 0.4116],
            [0.2012, 0.2098, 0.1867, 0.4023],
            [0.2037, 0.2147, 0.1959, 0.3857],
        ],
        atol=5e-5,
    )
    assert np.exp(given.score(ids).sum()) == pytest.approx(0.0028524, abs=5e-8)
    assert model.translate([SOURCE], beam=1) == [""]
