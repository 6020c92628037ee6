"""Killed, out of disk, or run twice at once: the next run gives the same marks."""

import errno
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from autograder.course import CourseError
from autograder.record import standing

NAME = "perplexity"
GRADE = "from autograder.cli import main; main(['grade', 'perplexity', '--jobs=2'])"


@pytest.fixture
def expected(course):
    """The scores once the two students have swapped notebooks, and a third has come."""
    course.mark("wrong", "shrinking-vocabulary", 3)
    before = course.scores()
    right, wrong = (course.root / "submitted" / who for who in ("right", "wrong"))
    right.rename(course.root / "swap")
    wrong.rename(right)
    (course.root / "swap").rename(wrong)
    course.submit("new", course.solved())
    return {"right": before["wrong"] - 3, "wrong": 93, "new": 90}


def assert_recovers(course, expected):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    for student, score in course.scores().items():
        folder = course.layout.submitted(NAME, student)
        if standing(course.record(student), folder) == "graded":
            assert score == expected[student]
    course.grade()
    assert course.scores() == expected
    assert all(f"<b>{expected[s]:g}</b> / 100" in course.page(s) for s in expected)


def test_kill_9_leaves_no_process_and_frees_the_course(course, expected):
    course.submit("spins", course.solved(keystrokes="while True: pass"))
    run = course.start(GRADE)
    while course.record("wrong").inputs:  # until one worker passes the stuck one
        assert run.poll() is None, run.stdout.read()
        time.sleep(0.01)
    with pytest.raises(CourseError, match="another seqgrade command"):
        course.grade()
    children = psutil.Process(run.pid).children(recursive=True)
    run.kill()
    run.communicate()
    _, alive = psutil.wait_procs(children, timeout=0.2)
    deadline = time.monotonic() + 20
    while alive := [p for p in alive if p.is_running() and p.status() != "zombie"]:
        assert time.monotonic() < deadline, alive
        time.sleep(0.05)
    assert len(children) >= 3
    course.configure("c.CourseDirectory.student_id_exclude = 'spins'")
    assert_recovers(course, expected)


@pytest.mark.parametrize(
    "step",
    [
        "autograder.record.Record.write",
        "autograder.grading.gradebook.Bookkeeper._sheet",
        "autograder.grading.page.write_feedback",
    ],
)
def test_a_failure_to_write_at_any_step(course, expected, monkeypatch, step):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(step, full)
        course.grade(jobs=2 if step.endswith("Record.write") else 1)
    assert_recovers(course, expected)


def test_a_gradebook_that_cannot_grow(course, expected):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (90_000,) * 2)"
    run = course.start(f"{limit}\n{GRADE}")
    [line] = run.communicate()[0].splitlines()
    assert "cannot use the gradebook" in line
    assert_recovers(course, expected)


def test_no_one_is_marked_without_room_to_work(course, expected, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(CourseError, match="no space"):
        patch.setattr("autograder.grading.grader.MIN_SCRATCH", 2**70)
        course.grade()
    assert_recovers(course, expected)
