"""Text as readers have it: novels, exports, very long lines, and first mistakes."""

import csv
import io
import re
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from seqcourse import (
    InputError,
    Vocabulary,
    encode,
    files,
    load,
    ngram,
    read_sentences,
    save,
)
from seqcourse.ngram.jelinek_mercer import leave_out
from seqcourse.pairs import Pair, read_pairs
from seqcourse.reshaping import Reshaped, top_k
from seqcourse.tokenizers import TOKENIZERS, Tokenizer
from seqcourse.translation import ibm
from seqcourse.translation.bitext import Bitext

PROSE = {
    "English": [
        "Mr. J. Smith paid $3.50 for it, i.e. too much.",
        "“Is that all?” she asked.",
        "“It is.”",
        "_Nobody_ spoke...",
        "Then he left!",
    ],
    "French": ["Il dit : « Viens ici. »", "Élise ne répondit pas.", "« Pourquoi ? »"],
    "Spanish": ["Llegó tarde a casa.", "¿Dónde estabas?", "¡Él lo sabe!"],
    "Russian": ["Это писал А. Иванов, т. е. мой друг.", "Он уехал."],
    "Hindi": ["मैं एक छात्र हूँ।", "तुम कौन हो?"],
    "Chinese": [
        "我们是学生，他们是老师，大家都在学校里看书写字。",
        "他说：“好！”",
        "走吧。",
    ],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("language", PROSE)
def test_wrapped_prose_gives_its_sentences(language):
    sentences = PROSE[language]
    paragraph = textwrap.fill(
        ("" if language == "Chinese" else " ").join(sentences), 20
    )
    Path("novel").write_text(f"ONE\n\n{paragraph}\n \n\n{paragraph}\n", "utf-8")
    assert read_sentences("novel", prose=True) == ["ONE", *sentences, *sentences]


def test_a_novel_gets_a_note_and_with_prose_the_model_of_its_sentences(lm):
    sentences = PROSE["English"] * 5
    Path("lines").write_text("\n".join(sentences), "utf-8")
    Path("novel").write_text(textwrap.fill(" ".join(sentences)), "utf-8")
    assert "--prose" in lm("train", "novel", "-o", "a").err
    assert "Note" not in lm("train", "novel", "-o", "a", "--prose").err
    assert "Note" not in lm("train", "lines", "-o", "b").err
    assert Path("a").stat().st_size == Path("b").stat().st_size
    assert lm("eval", "a", "novel", "--prose") == lm("eval", "b", "lines")


@pytest.mark.parametrize(
    ("line", "tokenizer", "noted"),
    [
        ("我们都是好学生。", "whitespace", True),
        ("我们都是好学生。", "words", False),
        ("ฉันเป็นนักเรียนที่โรงเรียน", "words", True),
        ("ฉันเป็นนักเรียนที่โรงเรียน", "chars", False),
    ],
)
def test_a_script_without_spaces_gets_a_note(line, tokenizer, noted, lm):
    Path("text").write_text(line, "utf-8")
    err = lm("train", "text", "-o", "model", "--tokenizer", tokenizer).err
    assert ("--tokenizer chars" in err) == noted


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_pairs_from_a_spreadsheet_lose_its_quoting(quoting):
    pairs = [('He said "no".', "Dijo que no."), ('"Go."', "Ve, Tom."), ("I", "Yo")]
    with Path("pairs").open("w", newline="") as file:
        csv.writer(file, "excel-tab", quoting=quoting).writerows(pairs)
    assert read_pairs("pairs") == pairs


@pytest.mark.parametrize(
    ("content", "pairs"),
    [
        ('"Go."\tVe.\nI\tYo', [('"Go."', "Ve."), ("I", "Yo")]),
        ("7\tGo.\t12\tVe.\n\n8\tI\t9\tYo\n", [("Go.", "Ve."), ("I", "Yo")]),
        ("1\tone\t\n2\ttwo\t\n3\tsix\t", [("1", "one"), ("2", "two"), ("3", "six")]),
    ],
    ids=["speech", "tatoeba", "numbers as sources"],
)
def test_pairs_that_look_like_exports(content, pairs):
    Path("pairs").write_text(content)
    assert read_pairs("pairs") == pairs


def test_standard_input_has_the_size_limit_too(monkeypatch):
    monkeypatch.setattr(files, "MAX_TEXT_BYTES", 3)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"four")))
    with pytest.raises(InputError, match="larger than"):
        files.read_lines(None)


def test_an_endless_run_of_accents_is_refused():
    assert len(encode(["x" + "\u0316" * 1000]).ids) == 2
    with pytest.raises(InputError, match="combining marks"):
        encode(["x" + "\u0316" * 1001])


@pytest.mark.parametrize("sentences", [Path("text"), iter(["a"]), [["a", "b"]]])
def test_what_is_no_list_of_sentences_is_named(sentences):
    with pytest.raises(InputError, match="sentence"):
        encode(sentences)


def test_training_asks_for_encoded_text():
    with pytest.raises(InputError, match="encode"):
        ngram.train(["a b"])


def test_a_missing_torch_gets_one_line(mt, monkeypatch):
    Path("pairs").write_text("a\tb")
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "seqcourse.translation.training", raising=False)
    monkeypatch.delattr("seqcourse.translation.training", raising=False)
    status, _, err = mt("train", "pairs", "-o", "model")
    assert status == 1 and "need torch" in err and err.count("\n") == 1


def test_a_text_of_one_line_still_has_a_part_held_out(zipf_sentences):
    text = encode([" ".join(zipf_sentences(2000))])
    kept, held_out = text.hold_out()
    assert len(held_out) == len(text) // 10 and len(kept.sentences()) == 1
    assert [*kept.ids[:-1], *held_out.ids] == list(text.ids) and kept.ids[-1] == 0
    rest = leave_out(ngram.count_ngrams(text, 3), held_out)
    assert all(level.count.min() >= 0 for level in rest.levels)


def test_model_1_takes_few_passes_over_a_large_table(monkeypatch):
    corpus = Bitext.of([Pair(f"a{i} b{i} c", f"x{i} y{i % 7}") for i in range(300)])
    expected = ibm.model1(corpus).tau
    monkeypatch.setattr(ibm, "BLOCK_LINKS", 32)
    assert len(ibm.link(corpus)[1]) <= 3
    np.testing.assert_allclose(ibm.model1(corpus).tau, expected)


@pytest.mark.parametrize("name", ["model", "model.arpa"])
def test_a_new_tokeniser_needs_only_its_entry(name, lm, monkeypatch):
    tokenizer = Tokenizer(re.compile("[^-]+").findall, "-".join)
    monkeypatch.setitem(TOKENIZERS, "at-hyphens", tokenizer)
    Path("text").write_text("a-b-c")
    assert lm("train", "text", "-o", name, "--tokenizer", "at-hyphens").status == 0
    assert load(name).vocabulary.tokenizer == "at-hyphens"
    assert lm("generate", name, "--beam", 1).out == "a-b-c\n"


@pytest.mark.parametrize("name", ["model", "model.arpa"])
def test_a_token_that_could_not_be_read_back_is_not_saved(name):
    model = ngram.train(Vocabulary.of(["a", "b\nc"]).encode(["a"]))
    with pytest.raises(InputError, match="token"):
        save(model, name)


@pytest.mark.parametrize("k", [1, 2, 7, 30, 1000])
def test_a_reshaped_model_cuts_exactly_as_top_k_does(k, zipf_sentences):
    model = ngram.train(encode(zipf_sentences(30)), "additive")  # It has many ties.
    state = model.advance(model.start(5), np.arange(5))
    expected = top_k(model.predict(state), k)
    np.testing.assert_array_equal(
        Reshaped(model, k=k).predict(state), expected, strict=True
    )
