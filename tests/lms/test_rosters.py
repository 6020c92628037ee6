from datetime import datetime

import pytest

from autograder.course import CourseError
from autograder.lms import canvas, moodle
from autograder.lms.people import Arrival
from autograder.lms.roster import read_roster

PLAIN = "id,last_name,first_name,email\n007,Étudiante,A,a@example.org\ns2,学生,B,\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "roster.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_roster(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "sep=;\n" + PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        "Class list, spring\n\n" + PLAIN + ",,,\n",
        PLAIN.replace(",", " , "),
        PLAIN.replace(
            "id,last_name,first_name,email", "Student ID,Surname,FIRST,E-mail"
        ),
    ],
)
def test_a_plain_roster_however_it_was_saved(read, text):
    assert [(p.id, p.name, p.email) for p in read(text).people()] == [
        ("007", "A Étudiante", "a@example.org"),
        ("s2", "B 学生", ""),
    ]


@pytest.mark.parametrize(
    ("content", "saying"),
    [
        ("", "not a roster"),
        ("s1,Student 01\n", "not a roster"),
        ("id,name\n", "no students"),
        (PLAIN.encode("utf-16"), "CSV UTF-8"),
        ("id,name\ns1,Étudiante".encode("cp1252"), "CSV UTF-8"),
        ("id\ns1\nS1\n", "'s1' 2 times"),
        ("name\nStudent A\nStudent A\n", "2 times"),
        ("id,name\n2.02701E+11,Student A\n", "spreadsheet"),
        ('id,name\ns1,"Student A\ns2,Student B\n', "quotation mark"),
        ("id,name\ns1,Student, A\n", "more cells"),
        ("ID,Student,SIS Login ID,Section\n11,A,sa,One\n", "columns have been changed"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(read, content, saying):
    with pytest.raises(CourseError, match=saying):
        read(content)


@pytest.mark.parametrize("time", ["01/02/2027 17:00", "2027-02-01", "2027-13-01 17:00"])
def test_an_ambiguous_time_is_refused(read, time):
    with pytest.raises(CourseError, match="cannot be sure"):
        read(f"id,submitted\ns1,{time}\n").arrivals()


def test_a_plain_roster_with_times_is_no_worksheet(read):
    roster = read(
        "id,name,group,credits,mode,opened,submitted\n"
        "s1,A,x,10,full,2027-01-01 09:00,2027/2/1 9:05\n"
    )
    assert roster.arrivals() == [Arrival(datetime(2027, 2, 1, 9, 5))]


def test_canvas_with_divided_names_and_a_posting_row(read):
    roster = read(
        "LastName,FirstName,ID,SIS Login ID,Section,Week 1 (7)\n"
        ",,,,,Manual Posting\n    Points Possible,,,,,10.00\n"
        '"=""=Student""",A,11,sa,One,\n'
    )
    [person] = roster.people()
    assert (person.id, person.name, person.canvas_id) == ("sa", "A =Student", "11")


@pytest.mark.parametrize(
    ("name", "parsed"),
    [
        ("studenta_11_90_p.ipynb", ("studenta", "11", "p.ipynb", False)),
        ("studenta_LATE_11_90_hw_1_2_p.zip", ("studenta", "11", "hw_1_2_p.zip", True)),
        ("学生_11_text.html", ("学生", "11", "text.html", False)),
        ("late_11_90_p.ipynb", ("late", "11", "p.ipynb", False)),
        ("LATE_anon_x7Kq2_90_p.ipynb", ("", "anon_x7Kq2", "p.ipynb", True)),
    ],
)
def test_canvas_file_names(name, parsed):
    upload = canvas.parse_name(name)
    assert (upload.label.name, upload.label.number, upload.file, upload.late) == parsed


@pytest.mark.parametrize(
    ("participant", "status", "time"),
    [
        (
            "Participant 5",
            "Submitted - 5 mins late",
            "Monday, 1 February 2027, 5:05 PM",
        ),
        (
            "Teilnehmer/in5",
            "Abgegeben - 5 Minuten zu spät",
            "Montag, 1. Februar 2027, 17:05",
        ),
        ("参加者 5", "提出済み - 5 分 遅く", "2027年 02月 1日(月曜日) 17:05"),
    ],
)
@pytest.mark.parametrize("extra", [0, 1])
def test_a_worksheet_is_read_by_position_in_any_language(
    read, participant, status, time, extra
):
    """With and without the columns for groups, workflow, online text and feedback."""
    cells = [participant, "Student A", "a@example.org", status, *["Group 1"] * extra]
    cells += ["100,00", "100,00", *["Not marked"] * extra, "Yes", time]
    cells += [*["12"] * extra, "-", *[""] * extra]
    header = ";".join(f"h{chr(97 + i)}" for i in range(len(cells)))
    sheet = read(f"{header}\n{';'.join(cells)}\n")
    assert isinstance(sheet, moodle.Worksheet)
    assert sheet.grade == 4 + extra
    assert [(p.participant, p.name) for p in sheet.people()] == [("5", "Student A")]
    assert sheet.arrivals() == [Arrival(datetime(2027, 2, 1, 17, 5), late=True)]


@pytest.mark.parametrize(
    "text",
    ["id" + "\na" * 600_000, "id" + ",x" * 4000 + "\na" * 4000],
    ids=["long", "wide"],
)
def test_a_roster_past_the_limits_is_refused(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text)
    with pytest.raises(CourseError, match="limit of 500,000 lines"):
        read_roster(tmp_path / "roster.csv")
