import stat
import unicodedata
import zipfile
from datetime import datetime, timedelta

import pytest

from autograder.state import course_lock

NB = "perplexity.ipynb"
DUE = "--due", "2027-02-01 17:00Z"
CANVAS = """\
Student,ID,SIS Login ID,Section,Perplexity (7)
    Points Possible,,,,100.00
"Student, Twin",11,twin1,A,
"Student, Twin",12,twin2,A,
"学生, 三",13,s3,A,
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade)
Participant 1,Twin Student,t1@example.org,Submitted,,100.00,Yes,\
"Monday, 1 February 2027, 5:59 PM",-
Participant 2,Twin Student,t2@example.org,Submitted - 2 days late,,100.00,Yes,\
"Wednesday, 3 February 2027, 6:00 PM",-
Participant 3,Student C,c@example.org,\
"Submitted - Extension granted until: Friday, 5 February 2027, 6:00 PM",,100.00,Yes,\
"Thursday, 4 February 2027, 9:00 AM",-
Participant 4,Student D,d@example.org,Submitted - 30 secs late,,100.00,Yes,\
"Monday, 1 February 2027, 6:00 PM",-
"""
MOODLE = {
    f"Twin Student_1_assignsubmission_file/{NB}": "one",
    f"Twin Student_2_assignsubmission_file_/{NB}": "two",
    f"Student C_3_assignsubmission_file_{NB}": "three",
    f"Student D_4_assignsubmission_file/{NB}": "four",
}


def test_canvas_tells_namesakes_apart_and_keeps_a_stranger(desk):
    files = {
        f"studenttwin_11_90_{NB}": "one",
        "studenttwin_LATE_12_91_perplexity-2.ipynb": "two",
        f"studenttwin_99_92_{NB}": "stranger",
    }
    said = desk.collect(files, *desk.roster(CANVAS), *DUE)
    assert desk.work("twin1") == {NB: "one"}
    assert desk.work("twin2") == {NB: "two", "timestamp.txt": "2027-02-01 17:00:01 UTC"}
    kept = desk.files("collected/perplexity/unmatched")
    assert kept == {f"studenttwin_99_92_{NB}": "stranger"}
    for words in (
        "Late (1): twin2",
        "handed in (1): s3",
        "_99_92_perplexity.ipynb: match",
    ):
        assert words in said


def test_two_canvas_accounts_for_one_name_on_a_plain_roster_are_neither(desk):
    files = {f"studenttwin_11_90_{NB}": "one", f"studenttwin_12_91_{NB}": "two"}
    files[f"studentb_13_92_{NB}"] = "three"
    said = desk.collect(files, *desk.roster("id,name\nt,Twin Student\nb,B Student\n"))
    assert desk.owners() == {"three": "b"}
    assert "one of 2 accounts" in said


def test_moodle_times_in_the_instructors_zone(desk):
    roster = desk.roster(WORKSHEET)
    desk.fails("collect", "perplexity", desk.zip(MOODLE), *roster, *DUE, saying="zone")
    desk.collect(MOODLE, *roster, *DUE, "--timezone", "Europe/Berlin")
    assert desk.owners() == {"one": "t1", "two": "t2", "three": "c", "four": "d"}
    assert {s: desk.work(s).get("timestamp.txt") for s in ("t1", "t2", "c", "d")} == {
        "t1": "2027-02-01 16:59:00 UTC",
        "t2": "2027-02-03 17:00:00 UTC",
        "c": None,  # within Moodle's extension
        "d": "2027-02-01 17:00:01 UTC",
    }


def test_a_moodle_group_is_not_the_participant_with_its_number(desk):
    files = {f"Group 1_1_assignsubmission_file/{NB}": "group"}
    assert "matches nobody" in desk.collect(files, *desk.roster(WORKSHEET))


def test_moodle_numbers_students_afresh_in_each_assignment(desk):
    desk.collect(MOODLE, *desk.roster(WORKSHEET))
    desk.run("release", "smoothing")
    download = desk.zip({"Twin Student_71_assignsubmission_file/smoothing.ipynb": "x"})
    desk.fails(
        "collect", "smoothing", download, *desk.roster(WORKSHEET), saying="shares"
    )
    assert "could be t1 or t2" in desk.run("collect", "smoothing", download)
    roster = desk.roster(WORKSHEET.replace("Participant ", "Participant 7"))
    desk.run("collect", "smoothing", download, *roster)
    assert desk.files("submitted/t1/smoothing") == {"smoothing.ipynb": "x"}
    assert not desk.files("collected/smoothing/unmatched")


@pytest.mark.parametrize(("listed", "filed"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_plain_names_in_any_script_and_normal_form(desk, listed, filed):
    roster = (
        "id,name\ne,Zoé Étudiante\nk,학생 가\nr,Студент Й\n20270001,Student N\n1,One\n"
    )
    roster += "t1,Twin Student\nt2,Twin Student\n"
    owners = {
        f"Étudiante, Zoé/{NB}": "e",
        "학생가_perplexity.ipynb": "k",
        "СТУДЕНТ й (1).ipynb": "r",
        "my work 20270001.ipynb": "20270001",
        "T2-final.ipynb": "t2",
    }
    strays = ["Twin Student.ipynb", "hw-1.ipynb", "Other Student N.ipynb", "notes.txt"]
    files = {f"week/{unicodedata.normalize(filed, n)}": n for n in [*owners, *strays]}
    desk.collect(files, *desk.roster(unicodedata.normalize(listed, roster)))
    assert desk.owners() == owners
    assert sorted(desk.files("collected/perplexity/unmatched")) == sorted(strays)


def test_a_zip_that_does_not_declare_its_utf8(desk):
    path = desk.zip({"XXXXXX.ipynb": "work"})
    path.write_bytes(path.read_bytes().replace(b"XXXXXX", "学生".encode()))
    desk.run("collect", "perplexity", path, *desk.roster("id,name\ns1,学生\n"))
    assert desk.owners() == {"work": "s1"}


def test_with_no_class_yet_the_files_make_one(desk, tmp_path):
    for name, text in {
        f"s1/perplexity/{NB}": "one",
        "s1/perplexity/timestamp.txt": "2027-02-02 10:00:00.5 UTC",
        "s2_perplexity.ipynb": "two",
        "README.txt": "read me",
    }.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(text)
    assert "README.txt" in desk.run("collect", "perplexity", tmp_path / "in")
    assert desk.owners() == {"one": "s1", "two": "s2"}
    assert desk.work("s1")["timestamp.txt"].startswith("2027-02-02 10:00:00")
    assert "matches nobody" in desk.collect({"s3.ipynb": "three"})
    desk.collect({"s3.ipynb": "three"}, "--enrol")
    assert desk.owners()["three"] == "s3"


def test_whatever_is_in_a_students_folder_is_theirs(desk):
    own = {NB: "one", "run_12_20_loss.csv": "data", "timestamp.txt": "Tuesday"}
    files = {f"s1/{name}": text for name, text in own.items()}
    desk.collect(files | {f"from Canvas/s_13_90_{NB}": "two"})
    assert desk.owners() == {"one": "s1", "data": "s1", "two": "s-13"}
    assert desk.work("s1")["timestamp (2).txt"] == "Tuesday"


def test_a_later_roster_finds_students_who_came_from_file_names(desk):
    desk.collect({f"studenttwin_11_90_{NB}": "one"})
    assert "1 unchanged" in desk.collect(
        {f"studenttwin_11_90_{NB}": "one"}, *desk.roster(CANVAS)
    )
    with desk.gradebook() as gradebook:
        assert len(gradebook.students) == 3


def test_an_id_cannot_leave_the_course(desk):
    desk.collect(
        {"A Student.ipynb": "one"}, *desk.roster("id,name\n../../x*,A Student\n")
    )
    assert desk.owners() == {"one": "x"}


def test_no_version_is_lost_whatever_the_order(desk):
    first, second = {f"s_13_90_{NB}": "first"}, {f"s_LATE_13_95_{NB}": "second"}
    desk.collect(first, *desk.roster(CANVAS), *DUE)
    assert "1 resubmitted" in desk.collect(second)
    assert "1 older" in desk.collect(first)
    assert "1 unchanged" in desk.collect(first | second | {f"s_13_80_{NB}": "zeroth"})
    assert desk.work("s3")[NB] == "second"
    earlier = desk.files("collected/perplexity/earlier/s3")
    assert earlier == {f"1/{NB}": "first", f"2/{NB}": "zeroth"}
    desk.collect(first, "--replace")
    assert desk.work("s3") == {NB: "first"}
    assert "second" in desk.files("collected/perplexity/earlier").values()


def test_a_later_version_of_late_work_is_late(desk):
    desk.collect({f"s_LATE_13_90_{NB}": "first"}, *desk.roster(CANVAS), *DUE)
    desk.collect({"s3.ipynb": "second"})
    assert desk.work("s3") == {
        "s3.ipynb": "second",
        "timestamp.txt": "2027-02-01 17:00:01 UTC",
    }


def test_collecting_again_keeps_what_was_mended_by_hand(desk):
    files = {f"s_LATE_13_90_{NB}": "broken"}
    desk.collect(files, *desk.roster(CANVAS), *DUE)
    for name in NB, "timestamp.txt":
        (desk.root / "submitted/s3/perplexity" / name).write_text("mended")
    desk.collect(files)
    assert desk.work("s3") == {NB: "mended", "timestamp.txt": "mended"}


def test_a_stray_placed_by_hand_stays_placed(desk):
    files = {f"who_LATE_99_90_{NB}": "one", "mystery.ipynb": "two"}
    desk.collect(files, *desk.roster(CANVAS), *DUE)
    for name, student in zip(files, ["s3", "twin1"], strict=True):
        path = f"collected/perplexity/unmatched/{name}"
        desk.fails("collect", "perplexity", path, "--student", "x", saying="nobody")
        desk.run("collect", "perplexity", path, "--student", student)
    assert "timestamp.txt" in desk.work("s3")
    assert not desk.files("collected/perplexity/unmatched")
    assert "2 unchanged" in desk.collect(files)
    assert "matches nobody" in desk.collect({"mystery.ipynb": "someone else's"})


@pytest.mark.filterwarnings("ignore:Object of type")  # from nbgrader's add_submission
def test_a_late_mark_reaches_nbgrader_and_can_be_lifted(desk):
    late = {f"s_LATE_13_90_{NB}": "work"}
    assert "collect again with --due" in desk.collect(late, *desk.roster(CANVAS))
    desk.collect(late, *DUE)
    with desk.gradebook() as gradebook:
        time = desk.work("s3")["timestamp.txt"]
        submission = gradebook.add_submission("perplexity", "s3", timestamp=time)
        assert submission.timestamp - datetime(2027, 2, 1, 17) == timedelta(seconds=1)
        assert submission.total_seconds_late == 1
    desk.collect({f"s_13_90_{NB}": "work"})
    with desk.gradebook() as gradebook:
        assert gradebook.find_submission("perplexity", "s3").total_seconds_late == 0


def test_students_own_zips(desk):
    good = {f"hw/{NB}": "one", "hw/timestamp.txt": "forged", "hw/lib/a.py": "code"}
    good |= {"hw/lib": "clash", f"__MACOSX/hw/._{NB}": "litter"}
    files = {
        "s_11_90_hw.zip": desk.zipped(good),
        "s_12_91_hw.zip": desk.zipped({f"../../{NB}": "two"}),
        "s_13_92_hw.zip": "not a zip",
    }
    said = desk.collect(files, *desk.roster(CANVAS))
    assert desk.work("twin1") == {
        NB: "one",
        "timestamp (2).txt": "forged",
        "lib/a.py": "code",
        "lib (2)": "clash",
    }
    assert list(desk.work("twin2")) == list(desk.work("s3")) == ["hw.zip"]
    assert "twin2: hw.zip is kept unopened: it has a path that leaves" in said


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("name", "saying"),
    [
        (f"s1/../../{NB}", "leaves its folder"),
        (f"..\\{NB}", "leaves its folder"),
        (f"/s1/{NB}", "leaves its folder"),
        (f"C:\\{NB}", "leaves its folder"),
        (link(f"s1/{NB}"), "link"),
        ("s/" * 40 + NB, "too long a path"),
    ],
)
def test_an_unsafe_archive_is_refused_whole(desk, name, saying):
    download = desk.zip({f"s0/{NB}": "good", name: "bad"})
    desk.fails("collect", "perplexity", download, saying=saying)


def test_an_absurd_or_damaged_archive_is_refused_whole(desk):
    whole = desk.zipped({f"s0/{NB}": "good", f"s1/{NB}": "work " * 50})
    size, data = whole.rindex(b"PK\x01\x02") + 24, whole.index(b"PK\x01\x02") - 5
    for content, saying in [
        (whole[:size] + (2**31).to_bytes(4, "little") + whole[size + 4 :], "unpack to"),
        (whole[:data] + b"\xff" + whole[data + 1 :], "damaged at s1"),
        (whole[:-30], "cut short"),
        (desk.zipped({}), "no files"),
    ]:
        (path := desk.root.parent / "download.zip").write_bytes(content)
        desk.fails("collect", "perplexity", path, *desk.roster(CANVAS), saying=saying)


def test_slips_at_the_keyboard(desk, tmp_path):
    download = desk.zip({f"s1/{NB}": "work"})
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / NB).symlink_to(download)
    desk.fails("collect", "perplexity", tmp_path / "in", saying="link")
    desk.fails("collect", "perplexity", ".", saying="holds the course")
    desk.fails("collect", "perplexity", "absent.zip", saying="No such file")
    desk.fails("collect", "smoothing", download, saying="not been released")
    desk.fails("collect", "perplexity", download, "--timezone", "Mars", saying="Mars")
    other = desk.zip({"s1/smoothing.ipynb": "work"}, "other.zip")
    desk.fails("collect", "perplexity", other, saying="named for smoothing")
    with course_lock(desk.root):
        desk.fails("collect", "perplexity", download, saying="another seqgrade")
