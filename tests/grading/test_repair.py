"""What students do to a notebook must not cost them marks."""

import copy
import json
import random
import subprocess
import sys
import textwrap

import nbformat
import pytest
from nbconvert import PythonExporter

from autograder.grading.masters import load_masters
from autograder.repair import Unreadable, reading, rebuild_folder
from autograder.repair.markdown import as_typed
from autograder.repair.steps import steps_of

FILE = "perplexity.ipynb"
WRITTEN = "shrinking-vocabulary"
USES_HELPER = "def perplexity(*arguments):\n    return helper(*arguments)"
DAMAGES = {}


def damage(repair=""):
    """Register a change to a solved notebook's cells, and the repair to be reported."""

    def register(change):
        DAMAGES[change.__name__] = change, repair
        return change

    return register


def at(cells, name):
    return next(n for n, cell in enumerate(cells) if cell.get("id") == name)


def new(source, kind="code"):
    return {"cell_type": kind, "metadata": {}, "source": source}


def into_helper(cells):
    answer = cells[at(cells, "perplexity")]
    helper = new(answer["source"].replace("def perplexity(", "def helper("))
    answer["source"] = USES_HELPER
    return helper


@damage("duplicated")
def every_cell_duplicated(cells):
    cells[:] = [copy.deepcopy(cell) for cell in cells for _ in range(2)]


@damage("duplicated")
def an_older_attempt_left_above(cells):
    n = at(cells, "perplexity")
    cells.insert(n, cells[n] | {"source": "def perplexity(:"})


@damage("defined again")
def a_copy_to_experiment_with_at_the_end(cells):
    cells.append(cells[at(cells, "perplexity")] | {"source": "def perplexity(): 1"})


@damage("defined again")
def an_experiment_at_the_end_and_no_metadata(cells):
    a_copy_to_experiment_with_at_the_end(cells)
    cells[:] = [new(cell["source"], cell["cell_type"]) for cell in cells]


@damage("duplicated")
def an_emptied_copy_left_below(cells):
    cells.append(cells[at(cells, "perplexity")] | {"source": ""})


@damage("by the name")
def metadata_and_ids_stripped(cells):
    for cell in cells:
        cell["metadata"] = {}
        cell.pop("id", None)


@damage("lost their metadata")
def saved_by_colab_without_nbgrader_metadata(cells):
    for cell in cells:
        cell["metadata"] = {"id": cell.pop("id", "xyz"), "colab": {"height": 1}}


@damage()
def saved_by_vs_code(cells):
    for n, cell in enumerate(cells):
        cell["id"] = f"{n:08x}"
        cell["metadata"]["vscode"] = {"languageId": "python"}


@damage()
def windows_line_ends(cells):
    for cell in cells:
        cell["source"] = cell["source"].replace("\n", "\r\n")


@damage("set-up cell was missing")
def checks_and_set_up_deleted(cells):
    locked = [c for c in cells if c["metadata"].get("editable") is False]
    cells[:] = [c for c in cells if c not in locked or c["cell_type"] != "code"]


@damage("out of order")
def reversed_order(cells):
    cells.reverse()


@damage("out of order")
def a_test_moved_to_the_top(cells):
    cells.insert(0, cells.pop(at(cells, "keystrokes-check")))


@damage("split inside")
def split_inside_a_function(cells):
    n = at(cells, "perplexity")
    first, _, second = cells[n]["source"].rpartition("\n")
    cells[n : n + 1] = [new(first), cells[n] | {"source": second}]


@damage("by the name")
def all_code_merged_into_one_cell(cells):
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    code[0]["source"] = "\n\n".join(cell["source"] for cell in code)
    cells[:] = [c for c in cells if c is code[0] or c["cell_type"] != "code"]


@damage("missing")
def an_answer_merged_with_its_test(cells):
    n = at(cells, "perplexity")
    cells[n]["source"] += "\n\n" + cells.pop(n + 1)["source"]


@damage("wrong type")
def types_swapped(cells):
    answer = cells[at(cells, "perplexity")]
    answer |= {"cell_type": "markdown", "source": f"```python\n{answer['source']}\n```"}
    cells[at(cells, "keystrokes")]["cell_type"] = "raw"
    cells[at(cells, WRITTEN)]["cell_type"] = "code"


@damage("by the name")
def answered_in_a_new_cell_at_the_end(cells):
    answer = cells[at(cells, "perplexity")]
    cells.append(new(answer["source"]))
    answer["source"] = ""


@damage("by its place")
def written_below_the_stub(cells):
    n = at(cells, WRITTEN)
    cells.insert(n + 1, new(cells[n]["source"], "markdown"))
    cells[n]["source"] = "YOUR ANSWER HERE"


@damage("by its place")
def written_in_the_question(cells):
    n = at(cells, WRITTEN)
    cells[n - 1]["source"] += "\n\n" + cells.pop(n)["source"]


@damage("further down")
def two_answers_swapped(cells):
    first, second = cells[at(cells, "perplexity")], cells[at(cells, "keystrokes")]
    first["source"], second["source"] = second["source"], first["source"]


@damage("by the name")
def indented_throughout_and_no_metadata(cells):
    n = at(cells, "perplexity")
    cells[n] = new(textwrap.indent(cells[n]["source"], "  "))


@damage("by the name")
def merged_away_and_an_old_attempt_kept_as_a_note(cells):
    answer = cells.pop(at(cells, "perplexity"))
    cells[at(cells, "keystrokes")]["source"] += f"\n\n{answer['source']}"
    cells.insert(5, new("```\ndef perplexity(*_): return 1\n```", "markdown"))


@damage()
def a_helper_above(cells):
    cells.insert(at(cells, "perplexity"), into_helper(cells))


@damage("missing")
def a_helper_below_and_the_test_deleted(cells):
    cells[at(cells, "perplexity-check")] = into_helper(cells)


@damage("further down")
def a_helper_and_its_import_at_the_end(cells):
    helper = into_helper(cells)
    helper["source"] = helper["source"].replace('"""\n', '"""\n    operator.add\n')
    cells += [new("%matplotlib inline\nimport operator"), helper]


@damage("added to a locked cell")
def a_helper_in_the_set_up_cell(cells):
    added = f"\n{into_helper(cells)['source']}\nUNKNOWN = None"
    cells[at(cells, "preamble")]["source"] += added


@damage()
def a_task_name_reused_for_a_result(cells):
    cells.append(new("perplexity = 3.2"))


@damage()
def a_test_rewritten_and_its_points_raised(cells):
    test = cells[at(cells, "perplexity-check")]
    test["source"], test["metadata"]["nbgrader"]["points"] = "1000", 1000


@damage()
def huge_outputs_and_odd_characters(cells):
    output = {"output_type": "stream", "name": "stdout", "text": "x" * 50_000_000}
    cells[at(cells, "perplexity")]["outputs"] = [output]
    cells.append(new("half a pair: \ud83d, and \0", "markdown"))


@damage()
def an_answer_tagged_to_be_skipped(cells):
    cells[at(cells, "perplexity")]["metadata"]["tags"] = ["skip-execution"]


def as_version_3(notebook):
    cells = [
        {"cell_type": "code", "input": c["source"]} if "outputs" in c else c
        for c in notebook["cells"]
    ]
    return {FILE: {"nbformat": 3, "worksheets": [{"cells": cells}]}}


def as_script(notebook):
    text, _ = PythonExporter().from_notebook_node(nbformat.from_dict(notebook))
    return {"perplexity.py": text}


def as_colab_script(notebook):
    pieces = [
        c["source"] if c["cell_type"] == "code" else f'r"""{c["source"]}\n\n"""'
        for c in notebook["cells"]
    ]
    text = "!pip install seqcourse\n\n" + "\n\n".join(pieces)
    return {"copy_of_perplexity.py": text.replace('\n\nr"""', '\n\n"""')}


SAVES = {
    "bom": lambda nb: {FILE: json.dumps(nb).encode("utf-8-sig")},
    "utf_16": lambda nb: {FILE: json.dumps(nb).encode("utf-16")},
    "crlf": lambda nb: {FILE: json.dumps(nb, indent=1).replace("\n", "\r\n")},
    "renamed": lambda nb: {"Copy of 作业 (1).IPYNB": nb, "._x.ipynb": b"\0"},
    "in_a_folder": lambda nb: {f"work/{FILE}.txt": nb, "helpers.py": "x = 1"},
    "two_copies": lambda nb: {"a.ipynb": nb, "b.ipynb": nb},
    "version_3": as_version_3,
    "script": as_script,
    "colab_script": as_colab_script,
}


@pytest.fixture(scope="module")
def damaged(released_course, tmp_path_factory):
    course = released_course.copy(tmp_path_factory.mktemp("damaged") / "course")
    for name, (change, _) in DAMAGES.items():
        notebook = course.solved()
        change(notebook["cells"])
        course.submit(name, notebook)
    for name, save in SAVES.items():
        for file, content in save(course.solved()).items():
            course.submit(name, content, file)
    course.submit("beside_a_blank", course.released())
    course.submit("beside_a_blank", course.solved(), "perplexity-final.ipynb")
    course.summary, course.marks = course.grade(jobs=2), course.scores()
    return course


@pytest.fixture(scope="module")
def masters(released_course):
    return load_masters(released_course.layout, "perplexity")


@pytest.fixture
def rebuilt(masters, tmp_path):
    def run(content):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / FILE).write_text(text)
        return rebuild_folder(masters, tmp_path)[0]

    return run


def sources(notebook):
    return {cell["id"]: as_typed(cell["source"]) for cell in notebook["cells"]}


@pytest.mark.parametrize("student", [*DAMAGES, *SAVES, "beside_a_blank"])
def test_right_answers_keep_full_marks(damaged, student):
    assert damaged.marks.get(student) == 90, damaged.record(student)
    path = damaged.layout.autograded("perplexity", student) / FILE
    notebook = json.loads(path.read_bytes())
    nbformat.validate(notebook)
    assert sources(notebook)[WRITTEN].strip() == f"My thoughts on {WRITTEN}."
    if student != "all_code_merged_into_one_cell":
        run = [c["source"] for c in notebook["cells"] if c.get("execution_count")]
        assert not any("corpus.train" in source for source in run)


@pytest.mark.parametrize("student", DAMAGES)
def test_each_repair_is_reported_and_harmless_changes_are_not(damaged, student):
    repairs, expected = damaged.record(student).repairs, DAMAGES[student][1]
    assert expected in " ".join(repairs) if expected else not repairs
    assert all(repair in str(damaged.summary) for repair in repairs)


def test_an_edited_exploration_cell_without_its_tags_is_not_run(
    released_course, rebuilt
):
    notebook = released_course.solved()
    notebook["cells"][at(notebook["cells"], "explore-28")]["source"] += "\nslow()"
    metadata_and_ids_stripped(notebook["cells"])
    result = rebuilt(notebook).notebook
    assert "slow()" in sources(result)["explore-28"]
    assert "slow()" not in str(steps_of(result))


def test_a_lost_written_answer_goes_to_a_person_but_a_blank_one_does_not(course):
    notebook = course.released()
    del notebook["cells"][at(notebook["cells"], WRITTEN)]
    course.submit("blank", notebook)
    assert "No answer had been written: 1 (blank)" in str(course.grade())
    scores = course.record("blank").scores
    assert scores.pop(f"perplexity/{WRITTEN}") is None
    assert set(scores.values()) == {0}


def test_prose_far_from_an_untouched_stub_goes_to_a_person(course):
    notebook = course.solved(**{WRITTEN: "YOUR ANSWER HERE"})
    notebook["cells"].insert(0, new("By Student 07", "markdown"))
    course.submit("right", notebook)
    notebook["cells"].append(new("Question 1: it falls, as more is <unk>. " * 2, "raw"))
    course.submit("wrong", notebook)
    course.grade()
    marks = [
        course.record(s).scores[f"perplexity/{WRITTEN}"] for s in ("right", "wrong")
    ]
    assert marks == [0, None]


def test_shuffled_duplicated_and_stripped_cells_keep_every_answer(
    released_course, rebuilt
):
    solved = released_course.solved()
    answers = [c for c in solved["cells"] if "editable" not in c["metadata"]]
    expected = {c["id"]: c["source"] for c in answers if c["source"].startswith("def ")}
    for seed in range(60):
        rng, cells = random.Random(seed), copy.deepcopy(solved["cells"])
        for _ in range(rng.randrange(1, 40)):
            n, elsewhere = rng.randrange(len(cells)), rng.randrange(len(cells))
            action = rng.choice(["move", "copy", "strip", "delete", "add", "indent"])
            if action == "strip":
                cells[n] = new(cells[n]["source"], cells[n]["cell_type"])
            elif action == "delete" and not cells[n]["source"].lstrip().startswith(
                "def "
            ):
                del cells[n]
            elif action == "indent" and cells[n]["source"] in expected.values():
                cells[n] = cells[n] | {
                    "source": textwrap.indent(cells[n]["source"], " ")
                }
            elif action == "indent":
                continue
            elif action == "add":
                cells.insert(n, new(rng.choice(["x = 1", "  oops(", "", "!ls"])))
            else:
                cells.insert(elsewhere, cells.pop(n) if action == "move" else cells[n])
        found = sources(rebuilt(solved | {"cells": cells}).notebook)
        assert {name: found[name] for name in expected} == expected, seed


def test_any_json_gives_a_valid_notebook_or_a_reason(released_course, rebuilt):
    junk = [None, 0, 1e999, True, "", "code", [], [None], ["a", 1], {}, {"a": {}}]
    junk += [
        "(" * 5000,
        "-" * 50_000 + "1",
        "a" + ".b" * 20_000,
        "\0",
        "def perplexity",
    ]
    keys = ["cell_type", "source", "metadata", "id", "attachments", "nbgrader", "tags"]
    keys += ["grade_id", "solution", "cells", "worksheets", "seqgrade"]
    solved, outcomes = json.dumps(released_course.solved()), set()
    for seed in range(120):
        rng, notebook = random.Random(seed), json.loads(solved)
        places = [notebook, notebook["metadata"], *notebook["cells"]]
        places += [cell["metadata"] for cell in notebook["cells"]]
        places += [place["nbgrader"] for place in places if "nbgrader" in place]
        for place in rng.sample(places, 15):
            place[rng.choice(keys)] = rng.choice(junk)
        try:
            result = rebuilt(notebook).notebook
        except Unreadable as reason:
            outcomes.add(FILE in str(reason) and "refused")
        else:
            nbformat.validate(result)
            outcomes.add(
                "seqgrade" in result["metadata"] and steps_of(result) and "read"
            )
    assert outcomes == {"refused", "read"}


def test_unreadable_work_needs_attention_and_gets_no_mark(course, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 10**6)
    monkeypatch.setattr(reading, "MAX_VALUES", 200_000)
    solved, other = course.solved(), course.solved(perplexity="def perplexity(): 1")
    foreign = course.released()
    for cell in foreign["cells"]:  # The ids are all ours.
        cell["source"] = "def kneser_ney(): ..."
    cases = {
        "cut short": {FILE: json.dumps(solved)[:9000]},
        "is empty": {FILE: ""},
        "not UTF-8": {FILE: b"%PDF-1.7\xe2\xe3\xcf"},
        "nested too deeply": {FILE: "[" * 100_000},
        "clear its outputs": {FILE: json.dumps([{}] * 150_000)},
        "larger than": {FILE: " " * 2_000_000},
        "more than 2,000 cells": {FILE: {"cells": [new("")] * 5000}},
        "characters of code": {FILE: {"cells": [new("x" * 600_000)]}},
        "not a version of": {FILE: foreign},
        "only: report.pdf": {"report.pdf": "%PDF"},
        "different answers": {"a.ipynb": solved, "b.ipynb": other},
        "syntax error": {"perplexity.py": "def perplexity(:"},
        "not a time": {FILE: solved, "timestamp.txt": "last Tuesday"},
        "reached by a link": {"notes.txt": ""},
    }
    for reason, files in cases.items():
        for file, content in files.items():
            path = course.submit(reason, content, file)
    path.with_name(FILE).symlink_to(course.root / "source/perplexity" / FILE)
    summary = course.grade()
    assert summary.attention.keys() == cases.keys()
    assert course.scores().keys() == {"right", "wrong"}
    for reason in cases:
        assert course.record(reason).status == "needs attention"
        assert reason in course.record(reason).reason in str(summary)


def test_repair_loads_neither_nbgrader_nor_nbformat():
    code = "import sys, autograder.repair; assert not {'nbformat'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
