import csv
import shutil
from datetime import timedelta
from pathlib import Path

import nbformat
from nbgrader.plugins import CsvExportPlugin

from autograder.state import course_lock

NB = "perplexity.ipynb"
WRITTEN = "shrinking-vocabulary", "characters-against-words"
# The demo leaves four students to mark. One upload broke off, and one never came.
FINAL = [f"student0{n}" for n in range(1, 7)]


def by_student(desk):
    (header, *rows), said = desk.export()
    return {row[1]: dict(zip(header, row, strict=True)) for row in rows}, said


def mark(desk, student, score, cells=WRITTEN):
    """As formgrader does."""
    with desk.gradebook() as gradebook:
        for cell in cells:
            grade = gradebook.find_grade(cell, "perplexity", "perplexity", student)
            grade.manual_score, grade.needs_manual_grade = score, False
        gradebook.db.commit()


def edit(path, cell_id, change):
    notebook = nbformat.read(path, 4)
    change(next(cell for cell in notebook.cells if cell.id == cell_id))
    nbformat.write(notebook, path)


def test_final_marks_equal_nbgraders_and_the_rest_are_blank(graded):
    with graded.gradebook() as gradebook:
        gradebook.find_student("student01").last_name = '=HYPERLINK("x"), Ω'
        grade = gradebook.find_grade(
            WRITTEN[0], "perplexity", "perplexity", "student02"
        )
        grade.extra_credit = 1.5
        gradebook.db.commit()
        rows, said = by_student(graded)
        gradebook.find_student("student01").last_name = "Student"
        CsvExportPlugin(to="stock.csv").export(gradebook)
    with Path("stock.csv").open() as file:
        stock = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    scores = {
        student: float(row["score"]) for student, row in rows.items() if row["score"]
    }
    assert scores == {student: round(stock[student], 2) for student in FINAL}
    assert rows["student01"]["last_name"] == '\'=HYPERLINK("x"), Ω'
    assert rows["student12"]["perplexity-check"] not in ("", "0")
    assert rows["student12"][WRITTEN[0]] == rows["student08"]["perplexity-check"] == ""
    for words in (
        "student07, student10, student11, student12: shrinking-vocabulary",
        "needs attention (1)",
        "not handed in (1): student09",
    ):
        assert words in said


def test_a_mark_by_hand_survives_a_mended_test_and_reaches_the_export(graded):
    mark(graded, "student12", 4.5, WRITTEN[:1])
    assert by_student(graded)[0]["student12"]["score"] == ""
    mark(graded, "student12", 4.5)
    assert by_student(graded)[0]["student12"]["score"] == "99"

    def add_two_points(cell):
        cell.metadata.nbgrader.points += 2

    edit(f"source/perplexity/{NB}", "perplexity-check", add_two_points)
    rows, said = by_student(graded)
    assert not any(row["score"] for row in rows.values())
    assert "the tests" in said
    graded.run("grade", "perplexity", "--student", "student12")
    assert by_student(graded)[0]["student12"]["score"] == "101"


def test_changed_work_has_no_mark_until_graded_and_read_again(graded):
    path = shutil.copy(f"submitted/student01/perplexity/{NB}", graded.root.parent)
    edit(path, WRITTEN[0], lambda cell: cell.update(source="A new answer."))
    graded.run("collect", "perplexity", path, "--student", "student01")
    graded.run("collect", "perplexity", path, "--student", "student09")
    rows = by_student(graded)[0]
    assert (rows["student01"]["status"], rows["student01"]["score"]) == (
        "out of date",
        "",
    )
    assert (rows["student09"]["status"], rows["student09"]["score"]) == (
        "not graded",
        "",
    )
    graded.run("grade", "perplexity", "--student", "student01")
    row = by_student(graded)[0]["student01"]
    assert (row["status"], row["note"]) == ("still to mark", WRITTEN[0])
    mark(graded, "student01", 1)
    assert by_student(graded)[0]["student01"]["status"] == "final"


def test_late_penalties_and_extensions(graded):
    before = by_student(graded)[0]["student06"]["score"]
    with Path("nbgrader_config.py").open("a") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    assert by_student(graded)[0]["student06"]["status"] == "out of date"
    graded.run("grade", "perplexity", "--student", "student06")
    rows = by_student(graded)[0]
    assert rows["student06"]["score"] == "0"
    assert rows["student05"]["late_submission_penalty"] == "0"
    with graded.gradebook() as gradebook:
        gradebook.find_submission("perplexity", "student06").extension = timedelta(1)
        gradebook.db.commit()
    assert by_student(graded)[0]["student06"]["score"] == ""
    graded.run("grade", "perplexity", "--student", "student06")
    assert by_student(graded)[0]["student06"]["score"] == before


def test_work_that_stock_nbgrader_graded_counts_until_it_changes(graded):
    shutil.rmtree(".seqgrade/records")
    Path(f"submitted/student01/perplexity/{NB}").touch()
    rows = by_student(graded)[0]
    assert [student for student in rows if rows[student]["score"]] == FINAL[1:]


def test_settings_kept_outside_the_course(graded, monkeypatch):
    expected = by_student(graded)[0]
    (settings := graded.root.with_name("settings")).mkdir()
    config = f"c.CourseDirectory.root = {str(graded.root)!r}\n"
    (settings / "nbgrader_config.py").write_text(config, "utf-8")
    shutil.copy("secret-seed.txt", settings)
    monkeypatch.chdir(settings)
    assert by_student(graded)[0] == expected
    with course_lock(graded.root):
        graded.fails("collect", "perplexity", graded.zip({NB: ""}), saying="another")


def test_canvas_gets_only_the_column_and_rows_that_have_news(graded):
    total = float(by_student(graded)[0]["student01"]["score"])
    roster = graded.roster(
        "Student;ID;SIS Login ID;Section;Quiz (5);HW 1 (6);Final Score\n"
        "    Points Possible;;;;5,00;7,00;(read only)\n"
        "@Student, 01;1001;student01;A;3,00;;60,00\n"
        "Student, 02;1002;student02;A;3,00;EX;60,00\n"
        "Student, 08;1008;student08;A;3,00;2,00;60,00\n"
    )
    options = "--format", "canvas", *roster
    graded.fails("export", "perplexity", "-o", "x.csv", *options, saying="HW 1 (6)")
    rows, said = graded.export(*options, "--column", "hw 1", delimiter=";")
    assert rows[:2] == [
        ["Student", "ID", "SIS Login ID", "Section", "HW 1 (6)"],
        ["    Points Possible", "", "", "", "7,00"],
    ]
    [[*who, cell]] = rows[2:]
    assert who == ["'@Student, 01", "1001", "student01", "A"]
    assert "." not in cell
    assert abs(float(cell.replace(",", ".")) - total * 0.07) < 0.006
    for words in "column HW 1 (6)", "scaled", "student02: excused", "student06: no row":
        assert words in said


def test_canvas_from_the_saved_roster_or_from_ids_alone(graded):
    saved, _ = graded.export("--format", "canvas")
    assert saved[0][-1] == "Perplexity (501)"
    assert [row[2] for row in saved[2:]] == FINAL
    Path("collected/perplexity/canvas.csv").unlink()
    made, _ = graded.export("--format", "canvas")
    assert made[0] == ["Student", "ID", "Section", "perplexity"]
    assert {(r[1], r[-1]) for r in made[2:]} == {(r[1], r[-1]) for r in saved[2:]}


def test_moodles_own_worksheet_is_filled_in(graded):
    mark(graded, "student12", 4.25)
    time = "Montag, 1. Februar 2027, 17:05"
    header = "ID,Name,E-Mail,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet,Text"
    rest = f'"100,00",Ja,"{time}",-,- gut'
    roster = graded.roster(
        f"{header}\n"
        f"Teilnehmer/in71,Student 12,student12@example.org,Abgegeben,,{rest}\n"
        f'Teilnehmer/in72,=Student 11,student11@example.org,Abgegeben,"5,00",{rest}\n'
    )
    rows, _ = graded.export("--format", "moodle", *roster)
    assert rows[0] == header.split(",")
    assert [row[:2] + row[4:] for row in rows[1:]] == [
        ["Teilnehmer/in71", "Student 12", "98,5", "100,00", "Ja", time, "-", "- gut"],
        ["Teilnehmer/in72", "'=Student 11", "", "100,00", "Ja", time, "-", "- gut"],
    ]


def test_slips_at_the_keyboard(graded):
    export = "export", "perplexity", "-o"
    roster = "--roster", "canvas-gradebook.csv"
    graded.fails(*export, "gradebook.db", saying="not a .csv")
    graded.fails(*export, "absent/x.csv", saying="no folder")
    graded.fails(
        *export, roster[1], "--format", "canvas", *roster, saying="is the roster"
    )
    graded.fails(*export, "x.csv", "--format", "moodle", saying="--roster")
    graded.fails(
        *export, "x.csv", "--format", "moodle", *roster, saying="not a grading"
    )
