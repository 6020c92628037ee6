"""Altered model files work or are refused in one line. ``--seeds`` tries more."""

import json
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

import seqcourse
from seqcourse import InputError, storage

pytestmark = pytest.mark.filterwarnings("error")

FOLDER = Path(__file__).with_name("format_1")
VALUES = [
    None,
    True,
    -1,
    0,
    1,
    3,
    2.5,
    10**30,
    np.inf,
    np.nan,
    "",
    "gru",
    "a\nb",
    [],
    {},
]
FIELDS = [
    "",
    "0",
    "-0",
    "-1e29",
    "-1e308",
    "-inf",
    "inf",
    "nan",
    "1_0",
    "<s>",
    "</s>",
    "<unk>",
    "<UNK>",
    "a",
    "\\end\\",
]


def alter_settings(settings, rng):
    name = rng.choice(list(settings))
    if isinstance(settings[name], dict) and settings[name] and rng.random() < 0.9:
        alter_settings(settings[name], rng)
    elif rng.random() < 0.2:
        del settings[name]
    else:
        settings[name] = rng.choice(VALUES)


def alter_arrays(arrays, rng):
    name = rng.choice(sorted(arrays))
    array = arrays.pop(name)
    shapes = array[:0], array[:-1], array[::-1], array[None], array + array
    types = [array.astype(dtype) for dtype in (np.int32, np.float64, bool)]
    if rng.random() < 0.9:
        arrays[name] = rng.choice([*shapes, *types]).copy()


def alter_model_file(original, path, rng):
    """The checksum is made anew, as a faulty writer would make it."""
    with safe_open(original, "numpy") as file:
        header = json.loads(file.metadata()["seqcourse"])
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    alter_settings(header, rng) if rng.random() < 0.5 else alter_arrays(arrays, rng)
    text = json.dumps(header)
    save_file(
        arrays, path, {"seqcourse": text, "xxh3": storage._checksum(text, arrays)}
    )


def alter_arpa(original, path, rng):
    lines = [line.split() for line in original.read_text("utf-8").splitlines()]
    for _ in range(rng.randint(1, 2)):
        line = rng.choice(list(filter(None, lines)))
        if rng.random() < 0.2:
            line[:] = rng.choice(lines)
        else:
            line[rng.randrange(len(line))] = rng.choice(FIELDS)
    path.write_text("\n".join(map(" ".join, lines)), "utf-8")


def use(model):
    if model.kind in storage.TRANSLATORS:
        assert len(model.translate(["狗见猫。"], beam=2)) == 1
    else:
        assert seqcourse.perplexity(model, ["The cat saw a bird."]) >= 0
        with suppress(InputError):  # There may be no probability left to draw from.
            seqcourse.sample(model, seed=0, max_tokens=3)


@pytest.mark.parametrize(
    "original", sorted(FOLDER.glob("*.[alm]*")), ids=lambda path: path.name
)
def test_an_altered_file_works_or_is_refused(original, tmp_path, request):
    alter = alter_arpa if original.suffix == ".arpa" else alter_model_file
    refused = 0
    for seed in range(request.config.getoption("seeds")):
        alter(original, tmp_path / "model", random.Random(seed))
        try:
            model = storage.restore(tmp_path / "model")
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
        else:
            use(model)
    assert refused


def test_a_vanishing_probability_is_zero(tmp_path):
    path = tmp_path / "model.arpa"
    path.write_text("ngram 1=3\n\\1-grams:\n-99 <s>\n-1 </s>\n-1e29 a\n\\end\\\n")
    assert seqcourse.perplexity(seqcourse.load(path), ["a"]) == np.inf
