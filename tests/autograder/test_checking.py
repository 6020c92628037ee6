"""The framework, on two made-up tasks: a function, and a torch class with gradients."""

import contextlib
import importlib
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

import seqcourse.tokenizers
from autograder.assignment import Mistake
from autograder.checker import Checker, assess
from autograder.course import CourseError
from autograder.feedback import report
from autograder.judge import diagnose
from autograder.probe import call
from autograder.task import Family, Task

# A probe's own frames are left out of tracebacks, so these need a module of their own.
PROBES = {"__name__": "probes", "call": call}
exec(
    """
def on_line(function, case):
    return call(function, case["line"].split(","))

def forward_and_gradient(layer_class, case):
    import torch

    weight = torch.tensor(case["weight"], requires_grad=True)
    output = layer_class(weight).forward(torch.tensor(case["x"]))
    output.square().sum().backward()
    return {"output": output.detach().numpy(), "gradient": weight.grad.numpy()}
""",
    PROBES,
)


def count_words(lines):
    return sum(len(line.split()) for line in lines)


TASK = Task(
    "count_words",
    "tokens-and-vocabulary",
    count_words,
    PROBES["on_line"],
    [
        Family("one line", lambda rng, size: {"line": "a " * size + "z"}, weight=2),
        Family("two lines", lambda rng, size: {"line": "a " * (4 - size) + "y,b c"}),
    ],
)


def check(answer, task=TASK, mistakes=(), book_url=""):
    verdict = assess(task, answer, "seed")
    return verdict.marks(6), report(verdict, diagnose(verdict, mistakes), book_url)


def first_line_only(lines):
    return len(lines[0].split())


def test_marks_go_by_weighted_family():
    assert check(count_words)[0] == 6
    assert check(first_line_only)[0] == 4
    assert check(lambda lines: count_words(lines) if len(lines) > 1 else 0)[0] == 2


def test_rounding_never_lifts_marks_above_the_cells_points():
    assert assess(TASK, count_words, "seed").marks(0.666) == 0.666
    assert assess(TASK, first_line_only, "seed").marks(0.009) <= 0.009


def test_a_failure_shows_the_smallest_input_with_expected_and_actual():
    _, text = check(first_line_only)
    assert "line = 'a y,b c'\n\nExpected:\n    4\n\nYours:\n    2" in text


def test_a_known_mistake_is_named_and_an_unknown_one_is_not():
    known = [Mistake("first", "you stop early.", "sampling", "", first_line_only)]
    _, text = check(first_line_only, mistakes=known, book_url="https://example.org/b/")
    assert "This is what you get when you stop early." in text
    assert "https://example.org/b/chapters/01-language-models.html#sampling" in text
    _, text = check(lambda lines: -1, mistakes=known)
    assert "stop early" not in text
    assert "See chapter 1" in text


def test_an_error_matches_a_mistake_only_if_its_message_does():
    known = [Mistake("start", "you ask for <s>.", "sampling", "", lambda _: {}["<s>"])]
    _, text = check(lambda lines: {}["<s>"], mistakes=known)
    assert "you get when" in text
    _, text = check(lambda lines: {}["typo"], mistakes=known)
    assert "you get when" not in text


def test_an_error_shows_the_students_lines_and_output_only(capsys):
    def answer(lines):
        print("so far so good", file=sys.stderr)
        return lines[7]

    marks, text = check(answer)
    assert marks == 0
    assert "in answer\n        return lines[7]\n    IndexError" in text
    assert "so far so good" in text
    assert "on_line" not in text
    assert capsys.readouterr() == ("", "")


def test_floods_of_output_and_endless_recursion_give_a_short_report():
    def answer(lines):
        print("x" * 10_000)
        return answer(lines)

    marks, text = check(answer)
    assert marks == 0
    assert "RecursionError" in text
    assert len(text) < 3000


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no alarm signal")
def test_an_endless_loop_costs_only_its_family():
    def answer(lines):
        while len(lines) > 1:
            with contextlib.suppress(Exception):
                sum(range(1000))
        return count_words(lines)

    marks, text = check(answer, replace(TASK, seconds=0.3))
    assert marks == 4
    assert "still running" in text


def test_changing_an_argument_is_reported():
    marks, text = check(lambda lines: lines.append("") or count_words(lines))
    assert marks == 0
    assert "changed an argument" in text


def test_blank_and_undefined_answers_say_so():
    def blank(lines):
        raise NotImplementedError

    assert check(blank) == (0, "Not attempted yet.")
    assert "count_words is not defined" in check(None)[1]


def test_ctrl_c_stops_the_check():
    def answer(lines):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check(answer)


def by_importlib(line):
    return importlib.import_module("seq" + "course.tokenizers").whitespace(line)


def by_path(line):
    return runpy.run_path(seqcourse.tokenizers.__file__)["whitespace"](line)


def in_a_thread(line):
    with ThreadPoolExecutor() as pool:
        return pool.submit(seqcourse.tokenizers.whitespace, line).result()


def unwatched(line):
    sys.setprofile(None)
    return seqcourse.tokenizers.whitespace(line)


def only_sometimes(line):
    return seqcourse.tokenizers.whitespace(line) if "b" in line else line.split()


@pytest.mark.parametrize(
    "split",
    [
        partial(seqcourse.tokenizers.whitespace),
        by_importlib,
        by_path,
        in_a_thread,
        unwatched,
        only_sometimes,
    ],
)
def test_work_handed_to_seqcourse_by_any_route_earns_nothing(split):
    marks, text = check(lambda lines: sum(len(split(line)) for line in lines))
    assert marks == 0
    assert "earns no marks" in " ".join(text.split())


def test_work_handed_to_nltk_earns_nothing():
    from nltk.tokenize import WhitespaceTokenizer

    split = WhitespaceTokenizer().tokenize
    marks, text = check(lambda lines: sum(len(split(line)) for line in lines))
    assert marks == 0
    assert "calls nltk.tokenize" in text


def test_reading_a_constant_from_seqcourse_is_allowed():
    def answer(lines):
        from seqcourse.text import END

        return count_words(lines) + END

    assert check(answer)[0] == 6


def test_a_torch_class_is_checked_on_values_gradients_and_built_ins():
    import torch

    def layer(forward):
        def keep(self, weight):
            self.weight = weight

        members = {"__init__": keep, "forward": lambda self, x: forward(x, self.weight)}
        return type("Layer", (), members)

    def draw(rng, size):
        return {"weight": rng.normal(size=(3, 2)), "x": rng.normal(size=(size, 2))}

    task = Task(
        "Layer",
        "sampling",
        layer(torch.nn.functional.linear),
        PROBES["forward_and_gradient"],
        [Family("random weights", draw)],
        forbidden=["torch._C._nn.linear"],
    )
    assert check(layer(lambda x, w: x @ w.T), task)[0] == 6
    half_detached = layer(lambda x, w: x @ (w + w.detach()).T / 2)
    assert "result['gradient'][0, 0] should be" in check(half_detached, task)[1]
    assert "calls torch._C._nn.linear" in check(task.reference, task)[1]


def test_the_summary_checks_each_answer_as_it_now_stands(capsys):
    namespace = {}
    checker = Checker(
        "perplexity", namespace, {"bits_per_character": 6, "perplexity": 8}
    )
    assert checker.check("bits_per_character") == 0
    namespace["bits_per_character"] = lambda s, x: -sum(s) / (len("".join(x)) + len(x))
    capsys.readouterr()
    checker.summary()
    assert " ".join(capsys.readouterr().out.split()) == (
        "bits_per_character 6 of 6 passes perplexity 0 of 8 not defined: run its cell "
        "6 of 14 marks on the visible cases."
    )


def test_the_hidden_check_needs_a_course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CourseError, match="not inside a course"):
        Checker("perplexity", {}, {"perplexity": 8}).grade("perplexity")


def test_a_line_with_a_comprehension_is_quoted_once():
    _, text = check(lambda lines: [[1 / 0 for _ in line] for line in lines])
    assert text.count("1 / 0") == 1


def test_a_missing_return_is_pointed_out():
    assert "without a return" in check(lambda lines: None)[1]
