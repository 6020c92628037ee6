"""The parser of what a student's process writes, and the checks on its replies."""

import contextlib
import io
import json
import random
import struct

import numpy as np
import pytest

from autograder.assignment import load_assignment
from autograder.feedback import report
from autograder.judge import diagnose, judge
from autograder.plain import to_plain
from autograder.probe import Outcome
from autograder.sandbox import messages, session
from autograder.sandbox.messages import BadMessage, encode
from autograder.sandbox.process import Lost


def decode(data):
    return messages.receive(io.BytesIO(data).read)


def framed(text, arrays=b""):
    return struct.pack("<II", len(text), len(arrays)) + text.encode() + arrays


def draw(rng, depth=0):
    kind = rng.randrange(5 if depth < 3 else 3)
    if kind == 0:
        return rng.choice([None, True, -(10**30), -0.0, 1e-320, np.inf, np.nan])
    if kind == 1:
        return rng.choice(["", "é\0\ud800", "returned", "raised", "time", '"]['])
    if kind == 2:
        shape = [rng.randrange(4) for _ in range(rng.randint(1, 3))]
        dtype = rng.choice(["?", "u1", ">i4", "i8", "f2", "f4", "f8", "g"])
        return np.arange(np.prod(shape)).reshape(shape).astype(dtype).T
    items = [draw(rng, depth + 1) for _ in range(rng.randrange(4))]
    return items if kind == 3 else dict(zip("abc", items, strict=False))


def test_plain_data_arrives_as_it_left():
    rng = random.Random(0)
    for _ in range(300):
        value = to_plain(draw(rng))
        assert repr(decode(encode(value))) == repr(value)


def test_damaged_messages_give_plain_data_or_are_refused():
    rng, refused = random.Random(1), 0
    for _ in range(5000):
        data = bytearray(encode(to_plain([draw(rng), draw(rng)])))
        for _ in range(rng.randint(1, 3)):
            byte = rng.choice([rng.randrange(256), *b'0129-e.,:[]{}"OUV'])
            data[rng.randrange(len(data))] = byte
        try:
            value = decode(data)
        except (BadMessage, EOFError):
            refused += 1
        else:
            assert encode(to_plain(value)) == encode(value)
    assert 1000 < refused < 5000


def array(*description):
    return framed(json.dumps({"\0array": description}), bytes(64))


@pytest.mark.parametrize(
    "data",
    [
        struct.pack("<II", 2**31, 0),
        struct.pack("<II", 0, 2**31),
        framed("[" * 100_000),
        framed("[" * 40 + "]" * 40),
        framed("9" * 100_000),
        framed('{"\\u0000array": 3}'),
        array("|O", [1]),
        array("<U1", [1]),
        array("<f1", [1]),
        array([["a", "<f8"]], [1]),
        array("<f8", [9]),
        array("<f8", []),
        array("<f8", [-1]),
        array("<f8", [1.0]),
        array("<f8", {"a": 1}),
        array("<f8", [10**6, 0]),
        array("<f8", [10**30]),
        array("<f8", [1] * 100),
    ],
    ids=lambda data: repr(data[8:48]),
)
def test_hostile_messages_are_refused(data):
    with pytest.raises(BadMessage):
        decode(data)


def test_a_reply_of_any_form_is_understood_or_refused():
    rng, understood = random.Random(2), 0
    case = {"status": "raised", "value": "", "detail": "", "printed": ""}
    cell = dict.fromkeys(["printed", "value", "error", "traceback", "trouble"], "")
    cell["figures"] = []
    for _ in range(1000):
        for read, good in [(session._outcome, case), (session._cell_run, cell)]:
            reply = rng.choice([good | {rng.choice(list(good)): draw(rng)}, draw(rng)])
            with contextlib.suppress(Lost):
                assert isinstance(read(reply, 9).printed, str)
                understood += 1
    assert 100 < understood < 1000


def test_a_result_with_any_part_replaced_is_judged_and_reported():
    def spoilt(value):
        if isinstance(value, list) and value and rng.random() < 0.7:
            n = rng.randrange(len(value))
            return [*value[:n], spoilt(value[n]), *value[n + 1 :]]
        return {"junk": draw(rng)} if rng.random() < 0.2 else draw(rng)

    rng, assignment = random.Random(3), load_assignment("perplexity")
    for task in assignment.tasks:
        trials, mistakes = task.trials("seed"), assignment.mistakes(task)
        for trial in rng.choices(trials, k=30):
            value = to_plain(spoilt(trial.expected))
            outcome = session._outcome(
                decode(encode(vars(Outcome("returned", value)))), 9
            )
            verdict = judge(task, [trial], lambda _, outcome=outcome: outcome)
            text = report(verdict, diagnose(verdict, mistakes), "")
            if "First difference" not in text:  # True is 1, as in Python
                assert np.array_equal(value, trial.expected)
