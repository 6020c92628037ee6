import math
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from autograder.compare import Close
from autograder.plain import ContractError, to_plain


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (1.0, 1.000001),
        (2.0, 2),
        (0.0, -1e-12),
        (-math.inf, -math.inf),
        ([1, "a"], [1.0, "a"]),
        ([0.5, 1.5], np.array([0.5, 1.5])),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        (np.array([[1.0, math.inf]]), np.array([[1.000001, math.inf]])),
    ],
)
def test_equal_results_have_no_difference(expected, actual):
    assert Close()(expected, actual) is None


@pytest.mark.parametrize(
    ("expected", "actual", "says"),
    [
        (1.0, 1.0001, "should be 1, not 1.0001"),
        (1.0, math.nan, "not nan"),
        (1.0, 10**400, "should be 1,"),
        (1.0, "1.0", "not '1.0'"),
        (1.0, np.ones(2), "shape (), not (2,)"),
        ([np.ones((1, 1))], [1.0], "result[0] should have shape (1, 1), not ()"),
        (np.ones(1), None, "not None"),
        (math.inf, 1e308, "should be inf"),
        (10**7, 10**7 + 1, "not 10000001"),
        ([1, 2], [1], "length 2, not 1"),
        ({"a": [1, 2]}, {"a": [1, 3]}, "result['a'][1] should be 2"),
        ({"a": 1}, {}, "lacks the key 'a'"),
        ({}, {"b": 1}, "should not have the key 'b'"),
        (np.ones((2, 1)), np.ones((1, 2)), "shape (2, 1), not (1, 2)"),
        (np.eye(2), np.ones((2, 2)), "result[0, 1] should be 0, not 1"),
    ],
)
def test_the_first_difference_is_put_in_words(expected, actual, says):
    assert says in Close()(expected, actual)


def test_plain_data_is_a_copy_in_built_in_types():
    array = np.ones(2)
    plain = to_plain(
        (Counter("aa"), np.float32(0.5), np.int64(3), np.array(2.0), array)
    )
    assert [type(item) for item in plain] == [dict, float, int, float, np.ndarray]
    assert not np.shares_memory(plain[-1], array)


def test_exact_numbers_become_floats():
    assert repr(to_plain([Fraction(1, 4), Decimal("0.5")])) == "[0.25, 0.5]"


class EqualToAnything(float):
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    "value", [EqualToAnything(), {1: 2}, {"a"}, iter([]), np.array([None]), 1j]
)
def test_anything_else_is_refused(value):
    with pytest.raises(ContractError):
        to_plain([value])
