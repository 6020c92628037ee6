"""`nbgrader autograde`, which the Autograde button runs, in a seqgrade course."""

import json

from autograder.record import standing

NAME = "perplexity"


def test_it_repairs_confines_and_records_as_seqgrade_does(course):
    target = course.root / "planted"
    notebook = course.solved(keystrokes=f"open({str(target)!r}, 'w')")
    notebook["cells"] *= 2
    path = course.submit("messy", json.dumps(notebook).encode("utf-8-sig"))
    course.submit("renamed", course.solved(), "Copy of it.ipynb")
    moved = course.submit("moved", course.solved(), f"work/{NAME}.ipynb")
    (moved.parents[1] / "link.txt").symlink_to(course.root / "secret-seed.txt")
    course.submit("cut", "{")
    before = course.scores()
    run = course.nbgrader("autograde", NAME)
    output = run.communicate()[0]
    assert run.returncode == 1
    assert "needs attention: perplexity.ipynb is cut short" in output
    assert not target.exists()
    assert course.scores() == before | {"messy": 90 - 14, "renamed": 90, "moved": 90}
    assert not list((course.root / "autograded").rglob("link.txt"))
    assert standing(course.record("messy"), path.parent) == "graded"
    assert course.record("cut").status == "needs attention"
    assert "duplicated" in course.page("messy")
    assert course.grade().unchanged == ["messy", "moved", "renamed", "right", "wrong"]
