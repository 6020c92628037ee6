"""What each assignment's notebook says is complete and true."""

import doctest
import re
import subprocess
import sys

import pytest

from autograder.assignment import assignment_names, load_assignment
from autograder.notebook import EXPLORE_TAG, source_notebook


@pytest.fixture(scope="module", params=assignment_names())
def assignment(request):
    return load_assignment(request.param)


@pytest.fixture(scope="module")
def cells(assignment):
    return source_notebook(assignment).cells


def points(cells):
    graded = [c for c in cells if c.metadata.get("nbgrader", {}).get("grade")]
    return {cell.id: cell.metadata.nbgrader.points for cell in graded}


def contract(cells, task):
    return cells[[cell.id for cell in cells].index(task.name) - 1].source


def test_the_marks_add_up_and_a_third_go_to_variants(assignment, cells):
    marks = points(cells)
    variants = sum(marks[f"{t.name}-check"] for t in assignment.tasks if t.variant)
    assert 6 <= len(assignment.tasks) <= 9
    assert sum(marks.values()) == 100
    assert variants >= 100 / 3


def test_each_written_question_has_a_model_answer_and_a_rubric_that_adds_up(cells):
    answers = [c for c in cells if c.cell_type == "markdown" and c.id in points(cells)]
    assert 1 <= len(answers) <= 2
    for answer in answers:
        assert answer.source.startswith("**Model answer.**")
        rubric = re.findall(r"^- (\d+):", answer.source, re.MULTILINE)
        assert sum(map(int, rubric)) == answer.metadata.nbgrader.points


def test_a_list_of_links_names_its_chapter_once(cells):
    twice = r"\[(chapter \d+) [^]]*\]\(book:[\w-]+\),?(\s+and)?\s+\[\1 "
    assert not any(re.search(twice, cell.source) for cell in cells)


@pytest.mark.parametrize("by_reference", [False, True])
def test_each_contract_has_a_link_and_a_true_worked_case(
    assignment, cells, by_reference
):
    namespace = {}
    for cell in cells:
        if cell.id == "preamble" or (
            cell.id.startswith("code") and "checker" not in cell.source
        ):
            exec(cell.source, namespace)
    for task in assignment.tasks:
        text = contract(cells, task)
        assert f"(book:{task.section})" in text
        model = assignment.define(task, assignment.solution(task))
        names = namespace | {task.name: task.reference if by_reference else model}
        examples = doctest.DocTestParser().get_doctest(
            text.replace("```", ""), names, task.name, None, 0
        )
        result = doctest.DocTestRunner(RoundedChecker()).run(examples)
        assert result.attempted > 0
        assert result.failed == 0


class RoundedChecker(doctest.OutputChecker):
    """The reference gives NumPy numbers, and 3.9999999999999996 for 4."""

    def check_output(self, want, got, optionflags):
        got = re.sub(r"np\.float64\((.*?)\)", r"\1", got)
        return want == re.sub(r"\d+\.\d+", lambda m: str(round(float(m[0]), 9)), got)


STUDENT_INSTALL = """
import sys
for name in "jupytext", "nbgrader", "nbformat", "nbconvert", "nltk", "kenlm", "pytest":
    sys.modules[name] = None

from seqcourse import corpora
whole = corpora.state_of_the_union
corpora.state_of_the_union = lambda first_year: corpora.Splits(
    (splits := whole(2010)).train[:300], splits.valid[:3], []
)
"""


def test_the_solved_notebook_runs_on_real_text_without_instructor_tools(
    cells, tmp_path
):
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert any(EXPLORE_TAG in cell.metadata.get("tags", []) for cell in code)
    script = "\n".join([STUDENT_INSTALL, *(cell.source for cell in code)])
    path = tmp_path / "solved.py"
    path.write_text(re.sub(r"checker\.grade\(.*", "", script), "utf-8")
    output = subprocess.check_output([sys.executable, path], cwd=tmp_path, text=True)
    assert output.endswith("90 of 90 marks on the visible cases.\n")


def test_the_run_on_real_text_uses_every_task(assignment, cells):
    explored = " ".join(c.source for c in cells if c.id.startswith(EXPLORE_TAG))
    used = set(re.findall(r"\w+", explored))
    assert {task.name for task in assignment.tasks} <= used
