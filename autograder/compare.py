"""Comparing what a probe returned for a student with what it returned for the book."""

import math
import reprlib
from dataclasses import dataclass

import numpy as np

from autograder.plain import Plain

_NUMERIC = np.ndarray, int, float


@dataclass(frozen=True)
class Close:
    """Same structure, and numbers within `absolute + relative × |expected|`.

    Calling it gives the first difference in words, or None. Expected integers must be
    met exactly, an infinity equals only itself, and NaN equals nothing.
    """

    relative: float = 1e-5
    absolute: float = 1e-9

    def __call__(self, expected: Plain, actual: Plain, at: str = "") -> str | None:
        if isinstance(expected, dict) and isinstance(actual, dict):
            return self._dicts(expected, actual, at)
        if isinstance(expected, list) and isinstance(actual, list | np.ndarray):
            return self._lists(expected, actual, at)
        if isinstance(expected, _NUMERIC) and isinstance(actual, _NUMERIC):
            # A tensor with no axes arrives as a number, whose shape is ().
            wanted, got = getattr(expected, "shape", ()), getattr(actual, "shape", ())
            if wanted != got:
                return f"result{at} should have shape {wanted}, not {got}"
            if wanted:
                return self._arrays(expected, actual, at)
        if self._same_scalar(expected, actual):
            return None
        return f"result{at} should be {_brief(expected)}, not {_brief(actual)}"

    def _same_scalar(self, expected: Plain, actual: Plain) -> bool:
        if isinstance(expected, np.ndarray) or isinstance(actual, np.ndarray):
            return False
        if isinstance(expected, float) and math.isfinite(expected):
            margin = self.absolute + self.relative * abs(expected)
            is_number = isinstance(actual, int | float)
            return is_number and expected - margin <= actual <= expected + margin
        return bool(expected == actual)

    def _dicts(self, expected: dict, actual: dict, at: str) -> str | None:
        if missing := expected.keys() - actual.keys():
            return f"result{at} lacks the key {_brief(min(missing))}"
        if extra := actual.keys() - expected.keys():
            return f"result{at} should not have the key {_brief(min(extra))}"
        found = (self(expected[k], actual[k], f"{at}[{k!r}]") for k in expected)
        return next(filter(None, found), None)

    def _lists(self, expected: list, actual: list | np.ndarray, at: str) -> str | None:
        items = actual.tolist() if isinstance(actual, np.ndarray) else actual
        if len(expected) != len(items):
            return f"result{at} should have length {len(expected)}, not {len(items)}"
        found = (self(expected[i], item, f"{at}[{i}]") for i, item in enumerate(items))
        return next(filter(None, found), None)

    def _arrays(self, expected: Plain, actual: Plain, at: str) -> str | None:
        same = actual == expected
        if expected.dtype.kind == "f" and not same.all():
            same = np.isclose(actual, expected, self.relative, self.absolute)
        if same.all():
            return None
        index = np.argwhere(~same)[0].tolist()
        wanted, got = expected[*index].item(), actual[*index].item()
        return f"result{at}{index} should be {_brief(wanted)}, not {_brief(got)}"


def _brief(value: Plain) -> str:
    return f"{value:.7g}" if isinstance(value, float) else reprlib.repr(value)
