"""Files of format 1, as version 0.1.0 wrote them from four made-up sentences.

``results.json`` has what that version computed from each. Never write them again.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open

import seqcourse
from seqcourse import storage

FOLDER = Path(__file__).with_name("format_1")
RESULTS = json.loads((FOLDER / "results.json").read_text("utf-8"))


def contents(path):
    with safe_open(path, "numpy") as file:
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return json.loads(file.metadata()["seqcourse"]), arrays


@pytest.mark.parametrize("name", RESULTS)
def test_a_released_file_gives_the_results_that_it_gave(name):
    model = storage.restore(FOLDER / name)
    expected = RESULTS[name]
    if name.endswith(".mt"):
        [best] = model.search(model.source_ids(["狗见猫。"]), 5)
        assert model.translate(["狗见猫。"]) == [expected["translation"]]
        assert best.log_prob == pytest.approx(expected["log_prob"], rel=1e-4)
    else:
        perplexity = seqcourse.perplexity(model, ["The cat saw a dog.", "A bird sat."])
        assert perplexity == pytest.approx(expected["perplexity"], rel=1e-4)


@pytest.mark.parametrize("name", [name for name in RESULTS if "arpa" not in name])
def test_nothing_is_lost_in_opening_one(name, tmp_path):
    seqcourse.save(storage.restore(FOLDER / name), tmp_path / name)
    (header, arrays), (new_header, new_arrays) = (
        contents(folder / name) for folder in (FOLDER, tmp_path)
    )
    np.testing.assert_equal(new_arrays, arrays)
    assert includes(new_header, header)


def includes(new, old):
    """A later version may add settings."""
    if isinstance(old, dict):
        return all(includes(new[name], value) for name, value in old.items())
    return new == old
