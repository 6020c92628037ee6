"""A second run: what it grades, what it keeps, and lateness."""

import json
import shutil
from datetime import datetime

import pytest

from autograder.cli import main
from autograder.course import SEED_FILE, CourseError
from autograder.grading.job import Job
from autograder.record import Record, record_path, standing

NAME = "perplexity"
WRITTEN = "shrinking-vocabulary"


def edit_source(course, cell_id, change):
    path = course.layout.source(NAME) / f"{NAME}.ipynb"
    notebook = json.loads(path.read_bytes())
    change(next(cell for cell in notebook["cells"] if cell["id"] == cell_id))
    path.write_text(json.dumps(notebook))


def files(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def test_an_unchanged_class_is_not_graded_and_nothing_is_rewritten(course):
    folders = [course.root / name for name in ("submitted", "autograded", "feedback")]
    before = list(map(files, folders))
    assert course.grade().unchanged == ["right", "wrong"]
    assert list(map(files, folders)) == before
    assert course.grade(force=True, students=["wrong"]).graded == ["wrong"]
    assert files(folders[0]) == before[0]


CHANGES = {
    "notebook": lambda c: c.submit("wrong", c.solved()),
    "timestamp": lambda c: c.submit(
        "wrong", "2026-01-01 12:00:00 UTC", "timestamp.txt"
    ),
    "autograded": lambda c: shutil.rmtree(c.root / "autograded/wrong"),
    "record": lambda c: record_path(c.root, NAME, "wrong").write_text("{"),
    "seed": lambda c: (c.root / SEED_FILE).write_text("f" * 32),
    "data": lambda c: (c.layout.source(NAME) / "words.txt").write_text("we win"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_only_what_a_change_touches_is_graded_again(course, change):
    CHANGES[change](course)
    everyone = change in ("seed", "data")
    assert course.grade().graded == ["right"] * everyone + ["wrong"]


def test_a_change_to_a_tasks_code_is_noticed(course, tmp_path, monkeypatch):
    watched = Job.of(course.layout, NAME, confined=True)._code_files()
    assert {"tasks.py", "mistakes.toml", "judge.py", "lm.py"} <= {
        p.name for p in watched
    }
    job = Job.of(course.layout, NAME, confined=True)
    job.masters[0].released["metadata"]["seqgrade"]["assignment"] = "noisy-channel"
    assert "noisy_channel" in {path.parent.name for path in job._code_files()}
    (tasks := tmp_path / "tasks.py").write_text("A = 1")
    monkeypatch.setattr(Job, "_code_files", lambda _: [tasks])
    before = Job.of(course.layout, NAME, confined=True).inputs
    tasks.write_text("A = 2")
    assert Job.of(course.layout, NAME, confined=True).inputs != before


def test_mending_a_test_keeps_every_manual_mark_and_comment(course):
    course.mark("right", WRITTEN, 4, "Well put.")
    course.mark("right", "keystrokes-check", 1)
    release = files(course.root / "release")
    edit_source(
        course,
        "perplexity-check",
        lambda c: c["metadata"]["nbgrader"].update(points=20),
    )
    summary = course.grade()
    assert (summary.graded, summary.review) == (["right", "wrong"], {})
    assert course.scores()["right"] == 90 + (20 - 8) + 4 - (14 - 1)
    assert "Well put." in course.page("right")
    with course.layout.gradebook() as gradebook:
        assert not gradebook.find_grade(WRITTEN, NAME, NAME, "right").needs_manual_grade
    assert files(course.root / "release") == release
    assert course.grade().graded == []


def test_a_resubmission_keeps_marks_but_asks_again_about_changed_answers(course):
    course.mark("wrong", WRITTEN, 2)
    course.mark("wrong", "characters-against-words", 5)
    course.mark("wrong", "perplexity", comment="Count the end marker.")
    path = course.submit("wrong", course.solved(**{WRITTEN: "Second thoughts."}))
    assert standing(course.record("wrong"), path.parent) == "changed"
    for _ in range(2):
        assert course.grade().review == {"wrong": f"perplexity-check, {WRITTEN}"}
    assert course.scores()["wrong"] == 97
    assert "not final" in course.page("wrong")
    course.mark("wrong", WRITTEN, 3)
    course.mark("wrong", "perplexity-check", 8)
    assert course.grade().review == {}
    assert "not final" not in course.page("wrong")


def test_an_unreadable_resubmission_keeps_the_marks_and_what_they_were_for(course):
    course.mark("right", WRITTEN, 5)
    course.submit("right", "{")
    assert list(course.grade().attention) == ["right"]
    assert course.scores()["right"] == 95
    course.submit("right", course.solved(**{WRITTEN: "Something else."}))
    assert course.grade().review == {"right": WRITTEN}


def test_penalties_follow_the_due_date_the_marks_and_extensions(
    course, monkeypatch, capsys
):
    def penalty():
        course.grade()
        with course.layout.gradebook() as gradebook:
            return gradebook.find_submission(NAME, "right").late_submission_penalty

    course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    course.submit("right", "\ufeff2026-03-01 23:00:00 -0500\r\n", "timestamp.txt")
    assert penalty() == 0
    with course.layout.gradebook() as gradebook:
        gradebook.update_or_create_assignment(NAME, duedate=datetime(2026, 3, 2))
    course.mark("right", WRITTEN, 5)
    assert penalty() == 95
    assert "4 hours late" in course.page("right")
    stamp = course.layout.submitted(NAME, "right") / "timestamp.txt"
    away = stamp.rename(course.root / "away")
    assert penalty() == 0
    away.rename(stamp)
    monkeypatch.chdir(course.root)
    for student, days in ("nobody", "1"), ("right", "nan"):
        assert main(["extend", NAME, student, days]) == 1
    assert main(["extend", NAME, "right", "0.25"]) == 0
    said, errors = capsys.readouterr()
    assert "2026-03-02 06:00 UTC" in said and len(errors.splitlines()) == 2
    assert penalty() == 0
    assert "Late penalty" not in course.page("right")


def test_an_extension_may_be_granted_before_the_work_comes_in(course, monkeypatch):
    course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    with course.layout.gradebook() as gradebook:
        gradebook.add_student("ill")
    monkeypatch.chdir(course.root)
    assert main(["extend", NAME, "ill", "2"]) == 0
    with course.layout.gradebook() as gradebook:
        gradebook.update_or_create_assignment(NAME, duedate=datetime(2026, 3, 2))
    for student in "ill", "tardy":
        course.submit(student, course.solved())
        course.submit(student, "2026-03-03 12:00:00 UTC", "timestamp.txt")
    assert course.grade().late == ["tardy"]


def test_a_task_is_dropped_by_its_points_and_not_by_its_cell(course):
    def change(**fields):
        edit_source(
            course,
            "keystrokes-check",
            lambda c: c["metadata"]["nbgrader"].update(fields),
        )

    change(grade_id="another")
    with pytest.raises(CourseError, match="give it 0 points"):
        course.grade()
    change(grade_id="keystrokes-check", points=0)
    course.grade()
    assert course.scores()["right"] == 90 - 14


def test_a_lost_gradebook_gets_its_automatic_marks_back(course):
    before = course.scores()
    (course.root / "gradebook.db").unlink()
    course.grade()
    assert course.scores() == before


def test_an_answer_that_crashes_is_named_in_the_summary(course):
    course.submit("right", course.solved(keystrokes="import os; os._exit(1)"))
    assert "keystrokes crashed: 1 (right)" in str(course.grade())
    assert course.scores()["right"] == 90 - 14


def test_marks_lost_to_this_machine_are_named_in_the_summary(course):
    answer = "def keystrokes(*_):\n    import only_at_home.tools"
    course.submit("right", course.solved(keystrokes=answer))
    summary = str(course.grade())
    assert "keystrokes needed only_at_home, which is not installed: 1" in summary
    assert "everyone" not in summary
    edit_source(course, "keystrokes-check", lambda c: c.update(source="open('/a.csv')"))
    assert "everyone 0: 1 (perplexity/keystrokes-check)" in str(course.grade())


def test_links_are_not_followed(course):
    folder = course.layout.submitted(NAME, "right")
    (folder / "timestamp.txt").symlink_to(course.root / SEED_FILE)
    (folder / "sources").symlink_to(course.root / "source")
    assert course.grade(force=True).attention == {}
    written = course.layout.autograded(NAME, "right").iterdir()
    assert [path.name for path in written] == [f"{NAME}.ipynb"]


def test_nbgraders_settings_for_who_is_graded(course):
    course.configure("c.Autograde.create_student = False")
    course.configure("c.CourseDirectory.student_id_exclude = 'wrong'")
    course.submit("stranger", course.solved())
    summary = course.grade()
    assert (summary.unchanged, list(summary.attention)) == (["right"], ["stranger"])


def test_a_record_from_a_newer_version_is_refused(course):
    record_path(course.root, NAME, "right").write_text('{"format": 2}')
    with pytest.raises(CourseError, match="reads format 1"):
        Record.read(course.root, NAME, "right")


def add_an_assert(cell):
    cell["source"].append("\nassert True")


@pytest.mark.parametrize(
    ("change", "arguments", "saying"),
    [
        (None, ["nothing"], "has: perplexity"),
        (None, [NAME, "--student", "nobody"], "no folder"),
        (lambda c: shutil.rmtree(c.root / "submitted"), [NAME], "no submissions"),
        (lambda c: (c.root / SEED_FILE).unlink(), [NAME], "missing or damaged"),
        (
            lambda c: (c.root / "gradebook.db").write_text("x" * 999),
            [NAME],
            "gradebook",
        ),
        (lambda c: c.configure("c.Sandbox.memory = 1"), [NAME], "memory_mb"),
        (
            lambda c: c.configure("c.AssignLatePenalties.plugin_class = 'a.B'"),
            [NAME],
            "plug-in",
        ),
        (
            lambda c: edit_source(c, "perplexity-check", add_an_assert),
            [NAME],
            "one task",
        ),
    ],
)
def test_a_fault_of_the_course_gets_one_clear_line(
    course, monkeypatch, capsys, change, arguments, saying
):
    if change:
        change(course)
    monkeypatch.chdir(course.root)
    assert main(["grade", *arguments]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert saying in line
