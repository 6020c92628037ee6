from pathlib import Path
from textwrap import dedent

import pytest

from book.reach import Reach

SOURCES = {
    "p/__init__.py": "from p.tables import RATE\nfrom p.train import train",
    "p/train.py": '''
        """Training."""
        from functools import partial
        import p
        from p import tables
        from .models import Big, Small

        BUILDERS = {"small": Small, "big": partial(Big, 2)}
        NAMES = tuple(BUILDERS)

        def train():
            """Train it."""
            return BUILDERS["small"]().size * p.RATE * tables.SIZES[0]  # in all
    ''',
    "p/tables.py": """
        from p.maths import double
        BASE = 0.1
        RATE = 3 * BASE
        SIZES = [double(4)]
        SIZES.append(5)
        UNUSED = 6
    """,
    "p/maths.py": """
        def double(x): return add(x, x)
        def add(x, y): return x + y
        def halve(x): return x / 2
    """,
    "p/models.py": """
        HEADS = 8
        class Small:
            size = 10
        class Big:
            def attend(self): return HEADS - 1
    """,
}


def code(old="", new=""):
    assert any(old in text for text in SOURCES.values())
    sources = {
        file: dedent(text).replace(old, new).encode() for file, text in SOURCES.items()
    }
    return Reach(sources, ["p/train.py"], ["train", "forward"]).code


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SIZES[0]", "SIZES[1]"),
        ("BASE = 0.1", "BASE = 0.2"),
        ("import RATE", "import UNUSED as RATE"),
        ("append(5)", "insert(0, 5)"),
        ("x + y", "x * y"),
        ("size = 10", "size = 11"),
        ("size = 10", "size = 10\n    def forward(self): return 0"),
        ("size = 10", "size = 10\n    def __len__(self): return 0"),
        ("x / 2", "x / ("),
    ],
)
def test_an_edit_within_reach_counts(old, new):
    assert code(old, new) != code()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Train it.", "Train the model."),
        ("  # in all", "\n\n"),
        ("UNUSED = 6", "UNUSED = 7"),
        ("x / 2", "x * 0.5"),
        ("HEADS = 8", "HEADS = 4"),
        ("HEADS - 1", "HEADS\n    def mask(self): return 0"),
    ],
)
def test_an_edit_out_of_reach_does_not(old, new):
    assert code(old, new) == code()


def test_the_order_of_statements_counts():
    assert code("SIZES.append(5)", "SIZES.append(5)\nSIZES.sort()") != code(
        "SIZES.append(5)", "SIZES.sort()\nSIZES.append(5)"
    )


def test_the_table_of_models_brings_in_no_model_that_did_not_run():
    root = Path(__file__).parents[2]
    paths = root.glob("seqcourse/**/*.py")
    sources = {p.relative_to(root).as_posix(): p.read_bytes() for p in paths}
    ran = ["seqcourse/neural/recipes.py", "seqcourse/neural/defaults.py"]
    reached = Reach(sources, ran, []).code
    assert "seqcourse/catalogue.py" in reached
    for file in set(reached) - set(ran):
        assert "FunctionDef" not in "".join(reached[file]), file
