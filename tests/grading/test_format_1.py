"""A course in format 1 opens whole. format1.json holds its files: never remake it."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from nbgrader import api
from sqlalchemy import text

from autograder.cli import main
from autograder.lms.ledger import Ledger
from autograder.record import standing


def test_marks_comments_extensions_and_receipts_all_survive(
    classroom, tmp_path, monkeypatch
):
    files = json.loads(Path(__file__).with_name("format1.json").read_bytes())
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as gradebook:
        gradebook.executescript(files.pop("gradebook.sql"))
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    course = classroom(tmp_path, "ps1")
    with course.layout.gradebook() as gradebook:  # nbgrader itself wrote that row
        stamped = gradebook.db.scalar(text("SELECT * FROM alembic_version"))
    assert stamped == api.get_alembic_version()
    before = course.record("s01")
    assert standing(before, course.layout.submitted("ps1", "s01")) == "graded"
    assert Ledger.read(tmp_path, "ps1").receipts["s01"].attachment == 9001

    summary = course.grade()
    assert (summary.graded, summary.late, summary.to_mark) == (["s01"], [], [])
    assert course.record("s01").work == before.work
    assert "Say more." in course.page("s01", "ps1")
    monkeypatch.chdir(tmp_path)
    assert main(["export", "ps1", "--format", "canvas", "-o", "marks.csv"]) == 0
    assert Path("marks.csv").read_text("utf-8").endswith("Student 01,101,s01,A,7\n")
