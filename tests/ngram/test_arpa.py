"""ARPA files, written and read, against the ``kenlm`` module."""

import random
from pathlib import Path

import numpy as np
import pytest

from seqcourse import InputError, encode, load, ngram, sample, save
from seqcourse.lm import LanguageModel

pytestmark = pytest.mark.filterwarnings("error")

OUTSIDE = Path(__file__).parents[3] / "shared" / "data" / "arpa"

# As other toolkits write: unsorted, γ left out where it is 1, γ above 1, and pruned
# so that "b c" is missing although "a b c" is there.
FOREIGN = """
\\data\\
ngram 1=7
ngram 2=7
ngram 3=4

\\1-grams:
-0.9\tb\t-0.2
-1.5\t<unk>\t-0.7
-0.7\t</s>
-0.6\ta\t0.15
-99\t<s>\t-0.4
-1.1\tc
-1.3e0\tcafé\t-0.1

\\2-grams:
-0.3\ta b\t-0.25
-0.2\t<s> a\t-0.5
-0.5\tb </s>\t-0.6
-0.8\tc a\t-0.05
-0.4\tcafé c
-1.0\t<s> <s>\t-0.3
-0.1\t</s> <s>

\\3-grams:
-0.15\ta b c
-0.05\t<s> a b
-0.35\tc a b
-0.45\t<s> <s> a

\\end\\
"""
WITHOUT_UNK = FOREIGN.replace("-1.5\t<unk>\t-0.7\n", "").replace("1=7", "1=6")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.arpa"


def random_sentences(words, n=300):
    rng = random.Random(0)
    return [" ".join(rng.choices(words, k=rng.randint(0, 6))) for _ in range(n)]


def check_against_kenlm(model, path, sentences):
    kenlm = pytest.importorskip("kenlm", reason="kenlm needs Python 3.12 or earlier")
    config = kenlm.Config()
    config.show_progress = False
    theirs = kenlm.Model(str(path), config)
    expected = [score for s in sentences for score, _, _ in theirs.full_scores(s)]
    log10 = model.score(model.vocabulary.encode(sentences).ids) / np.log(10)
    # The file has -99 where a probability is zero.
    floor = -99 if np.isinf(log10).any() else -np.inf
    np.testing.assert_allclose(
        np.maximum(log10, floor), np.maximum(expected, floor), rtol=1e-5, atol=1e-5
    )


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize("name", ngram.SMOOTHERS)
def test_kenlm_scores_our_files_as_we_do(name, order, path, zipf_sentences):
    model = ngram.train(encode(zipf_sentences(200), "whitespace"), name, order)
    save(model, path)
    sentences = [*zipf_sentences(20), *zipf_sentences(50, seed=1), "new w0 new", ""]
    check_against_kenlm(model, path, sentences)
    check_against_kenlm(load(path), path, sentences)


@pytest.mark.parametrize("order", [1, 2, 20])
@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "chars"])
def test_round_trip_keeps_the_tokeniser_and_odd_tokens(tokenizer, order, path):
    sentences = ["Naïve 猫 %s \\end\\ -1.5", "# <UNK> \\2-grams: 0"]
    model = ngram.train(encode(sentences, tokenizer), order=order)
    save(model, path)
    loaded, ids = load(path), model.vocabulary.encode([*sentences, "0 z #"]).ids
    assert loaded.vocabulary == model.vocabulary
    np.testing.assert_allclose(loaded.score(ids), model.score(ids), atol=1e-5)


@pytest.mark.parametrize(
    "content",
    [FOREIGN, WITHOUT_UNK, FOREIGN.replace("<unk>", "<UNK>")],
    ids=["plain", "no unk", "capital unk"],
)
def test_foreign_files_score_as_in_kenlm(content, path):
    path.write_text(content, "utf-8")
    sentences = random_sentences(["a", "b", "c", "café", "new"])
    model = load(path)
    check_against_kenlm(model, path, sentences)
    ids = model.vocabulary.encode(sentences).ids
    np.testing.assert_allclose(LanguageModel.score(model, ids), model.score(ids), 1e-5)


@pytest.mark.skipif(not OUTSIDE.is_dir(), reason="KenLM's test models are not here")
@pytest.mark.parametrize("name", ["test.arpa", "test_nounk.arpa"])
def test_kenlms_own_models(name):
    model, path = load(OUTSIDE / name), OUTSIDE / name
    entries = [line.split("\t") for line in path.read_text().splitlines()]
    ngrams = [fields[1] for fields in entries if len(fields) > 1]
    phrases = [p.replace("<s>", "").replace("</s>", "") for p in ngrams]
    check_against_kenlm(model, path, phrases + random_sentences([*phrases, "new"]))


@pytest.mark.parametrize(
    "content",
    [
        FOREIGN.replace("\n", "\r\n"),
        FOREIGN.replace("\t", "  "),
        FOREIGN.replace("\n", " \n\n"),
        FOREIGN.replace("=", " =   "),
        "\ufeff" + FOREIGN.strip(),
        "Made by another toolkit.\n" + FOREIGN,
    ],
    ids=["crlf", "spaces", "blank lines", "padded counts", "bom", "preamble"],
)
def test_layout_does_not_matter(content, path):
    path.write_bytes(FOREIGN.encode())
    _, expected = load(path).pack()
    path.write_bytes(content.encode())
    np.testing.assert_equal(load(path).pack()[1], expected)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1=7", "1=99999999", "line 16 should be one of"),
        ("1=7", "1=9999999999", "more than 200,000,000 n-grams"),
        ("2=7", "2=6", "line 23 should be"),
        ("\\end\\", "", "cut short"),
        ("-0.8\tc a", "-0.8\tc z", "line 20 has a word"),
        ("-0.8\tc a", "-0.8\tc c", "context is not among"),
        ("café c\n", "a b\n", "listed twice"),
        ("-0.9", "0.9", "above 1"),
        ("0.15\n", "1e29\n", "huge weight"),
        ("-0.9", "nan", "no number"),
        ("-0.9", "-0,9", "line 8 should be"),
        pytest.param("-0.9", "9" * 2**21, "line 8 is too long", id="endless line"),
    ],
)
def test_faults_are_named(old, new, cause, path):
    path.write_text(FOREIGN.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=cause):
        load(path)


def test_mutated_files_load_or_are_refused(path):
    rng, refused = random.Random(0), 0
    pieces = [b"", b"\n", b"\t", b"\xff", b"\0", b"9", b"-", b"e300", b"inf", b"<s>"]
    for _ in range(1000):
        content = bytearray(FOREIGN.encode())
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(content))
            content[at : at + rng.choice([0, 1, 1, 9])] = rng.choice(pieces)
        path.write_bytes(content)
        try:
            model = load(path)
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
        else:
            assert not np.isnan(model.score(np.arange(len(model.vocabulary)))).any()
    assert 500 < refused < 1000


def test_a_model_with_no_probability_left_cannot_be_sampled(path):
    path.write_text("ngram 1=2\n\\1-grams:\n-99 <s>\n-99 </s>\n\\end\\\n")
    with pytest.raises(InputError, match="sum to 0"):
        sample(load(path))


@pytest.mark.parametrize(
    ("sentence", "name"), [("a", "church-gale"), ("a" * 2**20, "mle")], ids=["", "long"]
)
def test_what_arpa_cannot_hold_leaves_no_file(sentence, name, path):
    with pytest.raises(InputError, match="ARPA"):
        save(ngram.train(encode([sentence], "whitespace"), name), path)
    assert not list(path.parent.iterdir())
