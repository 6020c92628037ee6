"""The training loop, the recipes over it, and the commands over those."""

import json
import math
import signal
import subprocess
import sys
from itertools import count

import numpy as np
import pytest
import torch
from torch import nn

import seqcourse
from seqcourse import InputError, neural, ngram
from seqcourse.neural import training
from seqcourse.neural.defaults import choose_settings
from seqcourse.neural.training import DivergenceError, Plan, fit

SMALL = {"width": 16, "steps": 12, "validations": 2}


@pytest.fixture
def text(zipf_sentences):
    return seqcourse.encode(zipf_sentences(300))


@pytest.fixture
def corpus(zipf_sentences, tmp_path):
    path = tmp_path / "text"
    path.write_text("\n".join(zipf_sentences(300)))
    return path


def walk(steps, interrupt_at=None, **plan):
    """Push one weight upwards for ever, while validation is best when it is 1."""
    model = nn.Linear(1, 1, bias=False)
    nn.init.zeros_(model.weight)

    def losses():
        for step in count():
            if step == interrupt_at:
                raise KeyboardInterrupt
            yield (-model.weight.sum() / 10).exp()

    def validate():
        return (model.weight.item() - 1) ** 2

    history = fit(model, losses(), validate, Plan(steps, learning_rate=0.1, **plan))
    return validate(), history


def test_the_best_validated_weights_are_kept():
    loss, history = walk(80)
    assert len(history.losses) == 80
    assert history.valid_steps == list(range(10, 81, 10))
    assert loss == min(history.valid_losses) < history.valid_losses[-1]


@pytest.mark.parametrize("step", [3, 45])
def test_an_interrupt_keeps_the_best_weights_so_far(step):
    loss, history = walk(80, interrupt_at=step)
    assert history.interrupted and len(history.losses) == step
    assert loss == min(history.valid_losses) < 1


def test_minutes_end_the_run(monkeypatch):
    monkeypatch.setattr(training.time, "monotonic", count().__next__)
    _, history = walk(10**6, minutes=1)
    assert 10 < len(history.losses) < 60


@pytest.mark.parametrize("rate", [300.0, 1e30])
def test_divergence_says_what_to_try(text, rate):
    with pytest.raises(DivergenceError, match="lower learning rate"):
        neural.train(text, "rnn", width=16, steps=100, learning_rate=rate)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("name", neural.MODELS)
def test_each_model_learns_from_context(name, precision, text, zipf_sentences):
    if precision == "bfloat16" and not neural.hardware.has_bfloat16(
        torch.device("cpu")
    ):
        pytest.skip("this processor has no bfloat16")
    model = neural.train(
        text, name, width=32, steps=150, batch=4, span=16, precision=precision
    )
    new = zipf_sentences(100, seed=1)
    unigram = seqcourse.perplexity(ngram.train(text, order=1), new)
    assert seqcourse.perplexity(model, new) < 0.98 * unigram


def test_a_seed_repeats_a_run_and_leaves_torch_s_own_stream_alone(text):
    before = torch.get_rng_state()
    a, b, c = (neural.train(text, seed=s, **SMALL).score(text.ids) for s in (1, 1, 2))
    assert np.array_equal(a, b) and not np.array_equal(a, c)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("sentences", [["a"], ["a b", "a b"], ["a b c d e f " * 40]])
@pytest.mark.parametrize("name", ["nnlm", "lstm"])
def test_a_tiny_text_gives_a_sound_model(name, sentences):
    model = neural.train(seqcourse.encode(sentences), name)
    assert seqcourse.perplexity(model, ["new words b a"]) < 1e4


def test_a_large_vocabulary_trains_on_candidates_and_expects_unknown_words():
    text = seqcourse.encode([f"my name is n{i} ." for i in range(1500)])
    model = neural.train(text, "nnlm", width=16, steps=150, learning_rate=0.02)
    assert seqcourse.lm.next_token_probabilities(model, "my name is")["<unk>"] > 0.2


@pytest.mark.parametrize("tokens", [2, 10**3, 10**6, 10**8])
@pytest.mark.parametrize(
    "given", [{}, {"minutes": 0.001}, {"minutes": 600}, {"steps": 1}]
)
def test_chosen_settings_are_usable_at_any_size(tokens, given):
    chosen = choose_settings("lstm", tokens, min(tokens + 1, 10**5), given)
    assert chosen.items() >= given.items()
    assert 0 <= chosen["dropout"] <= 0.5 and chosen["steps"] >= 1
    assert 0 < chosen["weight_decay"] * chosen["learning_rate"] < 0.02


def test_bad_settings_are_refused(text):
    for settings in [
        {"dropout": 1},
        {"width": 10**6},
        {"layers": 0},
        {"minutes": math.nan},
        {"device": "tpu"},
        {"precision": "int4"},
    ]:
        with pytest.raises(InputError):
            neural.train(text, **settings)


@pytest.mark.parametrize("name", neural.MODELS)
def test_the_commands_serve_each_model(name, lm, corpus, tmp_path):
    path = tmp_path / "model"
    status, _, err = lm("train", corpus, "-o", path, "--model", name, "--steps", 16)
    assert status == 0 and "validation perplexity" in err
    expected = seqcourse.perplexity(
        seqcourse.load(path), seqcourse.read_sentences(corpus)
    )
    assert json.loads(lm("eval", path, corpus, "--json").out)["perplexity"] == expected
    lines = lm("generate", path, "-n", 3, "--prompt", "w1").out.splitlines()
    assert [line.split()[0] for line in lines] == ["w1"] * 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--model lstm --order 3", "only for"),
        ("--model katz --width 8", "only for"),
        ("--model nnlm --order 1", "from 2"),
        ("--model lstm --minutes 0", "more than 0"),
        ("--model lstm --width -1", "more than 0"),
        ("--model rnn --learning-rate 1e30", "diverged"),
    ],
)
def test_a_mistake_ends_with_its_cause_and_writes_nothing(options, cause, lm, corpus):
    status, _, err = lm("train", corpus, "-o", corpus.with_name("m"), *options.split())
    assert status and cause in err.splitlines()[-1]
    assert not corpus.with_name("m").exists()


def test_ctrl_c_writes_a_usable_model(corpus):
    path = corpus.with_name("model")
    command = [sys.executable, "-m", "seqcourse", "lm", "train", corpus, "-o", path]
    options = ["--model", "lstm", "--steps", "100000000", "--minutes", "0.2"]

    def hear_interrupts():  # A background job would ignore them.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [*command, *options],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=hear_interrupts,
    ) as process:
        next(line for line in process.stderr if "validation" in line)
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.stderr.read()
    model = seqcourse.load(path)
    assert model.history.interrupted
    assert seqcourse.perplexity(model, seqcourse.read_sentences(corpus)) < len(
        model.vocabulary
    )
