"""Pairs files, training and scoring, through ``seqcourse mt`` and the API."""

import io
import json
import random

import numpy as np
import pytest
import sacrebleu

from seqcourse import InputError, corpora, translation
from seqcourse.neural.batches import PADDING
from seqcourse.pairs import Pair, hold_out, linked_groups, read_pairs
from seqcourse.tokenizers import words
from seqcourse.translation.batches import batches
from seqcourse.translation.bitext import Bitext
from seqcourse.translation.evaluation import corpus_scores

NUMBERS = dict(zip("一二三四五", ["one", "two", "three", "four", "five"], strict=True))


def number_pairs(n, seed=0, longest=5):
    rng = random.Random(seed)
    sources = (rng.choices(list(NUMBERS), k=rng.randint(1, longest)) for _ in range(n))
    return [Pair("".join(s), " ".join(map(NUMBERS.get, s))) for s in sources]


def write(path, pairs):
    path.write_text("".join(f"{s}\t{t}\tCC-BY\n\n" for s, t in pairs), "utf-8")
    return path


@pytest.mark.parametrize("name", ["seq2seq", "attention", "transformer"])
def test_each_translator_learns_and_keeps_every_line(name, mt, tmp_path):
    train, model = write(tmp_path / "train", number_pairs(600)), tmp_path / "model"
    small = ["--width", 32, "--layers", 1, "--steps", 200, "--dropout", 0]
    assert mt("train", train, "-o", model, "--model", name, *small).status == 0
    test = write(tmp_path / "test", number_pairs(40, seed=1))
    scores = json.loads(mt("eval", model, test, "--json").out)
    assert scores["bleu"] > 70 and scores["chrf"] > 70

    (tmp_path / "source").write_text("三一\n\n \nzebra 二\x0c二\n四五", "utf-8")
    lines = mt("translate", model, tmp_path / "source").out.split("\n")
    assert len(lines) == 6
    assert [lines[i] for i in (0, 1, 2, 4)] == ["three one", "", "", "four five"]


@pytest.mark.parametrize("name", translation.MODELS)
def test_one_pair_is_enough_and_input_may_be_piped(name, mt, tmp_path, monkeypatch):
    pairs, model = write(tmp_path / "pairs", [("we", "我们")]), tmp_path / "model"
    steps = [] if name == "noisy-channel" else ["--steps", 25, "--width", 16]
    assert mt("train", pairs, "-o", model, "--model", name, *steps).status == 0
    for given, count in [(b"we\r\n\r\n", 2), (b"", 0)]:
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given)))
        assert mt("translate", model).out.count("\n") == count


def test_a_seed_repeats_a_run():
    def run(seed):
        settings = {"steps": 3, "width": 8, "seed": seed}
        return translation.train(number_pairs(50), **settings).history.losses

    assert run(1) == run(1) != run(2)


def test_unknown_words_are_copied_in_place_of_unk():
    pairs = [Pair(f"soy n{i}", f"i am n{i}") for i in range(40)]
    model = translation.train(pairs, min_count=2, width=16, steps=60)
    copied, known = model.translate(["Soy Zoe", "soy soy"])
    assert copied == "i am zoe"
    assert "<unk>" not in known


def test_overlong_sentences_are_reported():
    pairs, said = [*number_pairs(9), Pair("一" * 251, "one")], []
    model = translation.train(pairs, width=8, steps=1, report=said.append)
    assert said[0] == "Pairs left out for having over 250 tokens: 1"
    with pytest.raises(InputError, match="sentence 2 has 1,001 tokens"):
        model.translate(["一", "一" * 1001])


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("a\tb\n\nno tab\n", "line 3: no tab"),
        ("a\tb\nc\t \n", "line 2: the target is empty"),
        ("\tb\tc\n", "line 1: the source is empty"),
        ("\n\t\n", "is empty"),
        ("id\ten\tes\n1\ta\tb\n2\tc\td\n", "numbers in its first column"),
    ],
)
def test_a_malformed_row_is_named(content, complaint, mt, tmp_path):
    (tmp_path / "pairs").write_text(content)
    refused = mt("train", tmp_path / "pairs", "-o", tmp_path / "model")
    assert refused.status == 1 and refused.err.count("\n") == 1
    assert complaint in refused.err


def test_a_file_from_windows_reads_the_same(tmp_path):
    (tmp_path / "pairs").write_bytes(
        '\ufeff"Hi," I said.\t你好 \t\r\n\t\t\r\n'.encode()
    )
    assert read_pairs(tmp_path / "pairs") == [('"Hi," I said.', "你好")]


def test_batches_hold_each_pair_once_with_little_padding():
    pairs = [Pair(s, t + " x" * (len(t) % 4)) for s, t in number_pairs(900, longest=9)]
    corpus = Bitext.of(pairs)
    seen, padding = [], 0
    for sources, targets in batches(corpus, tokens=100, shuffle=True):
        padding += (sources == PADDING).sum() + (targets == PADDING).sum()
        for source, target in zip(sources, targets, strict=True):
            source = corpus.source.vocabulary.decode(source[source != PADDING])
            target = corpus.target.vocabulary.decode(target[target != PADDING])
            seen.append(("".join(source), " ".join(target).removesuffix(" </s>")))
    assert sorted(seen) == sorted(pairs)
    assert padding < 0.05 * (len(corpus.source) + len(corpus.target))


def test_scores_are_sacrebleu_s():
    references = ["The cat sat on the mat.", "It is raining again today, Tom."]
    output = ["the cat sat on a mat .", "it is raining again , tom ."]
    bleu = sacrebleu.corpus_bleu(output, [references], lowercase=True).score
    chrf = sacrebleu.corpus_chrf(output, [[r.lower() for r in references]]).score
    assert corpus_scores(output, references) == pytest.approx((bleu, chrf))
    assert 0 < corpus_scores(["我们都是学生。"], ["我们都是好学生。"]).bleu < 100
    with pytest.raises(InputError, match="1 translations for 2 references"):
        corpus_scores(output[:1], references)


def test_linked_pairs_stay_together():
    pairs = [Pair("a", "x"), Pair("c", "z"), Pair("b", "y"), Pair("A!", "Y")]
    assert sorted(map(len, linked_groups(pairs))) == [1, 3]
    pairs = [Pair(f"s{i // 2}", f"t{(i + 1) // 2 + i // 6}") for i in range(600)]
    kept, held_out = hold_out(pairs)
    assert sorted(kept + held_out) == sorted(pairs) and len(held_out) >= 10
    assert not set(np.ravel(kept)) & set(np.ravel(held_out))


def test_the_book_s_splits_share_no_sentence():
    splits = corpora.chinese_english()
    train, valid, test = (
        {tuple(words(s)) for p in split for s in p} for split in splits
    )
    assert min(map(len, splits)) > 1000
    assert not (train & valid or train & test or valid & test)
