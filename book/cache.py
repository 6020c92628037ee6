"""Slow results, such as trained models, computed once and shared between chapters."""

from __future__ import annotations

import inspect
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, TypeVar, cast

import numpy as np
from filelock import FileLock

from book import provenance
from seqcourse import storage

Result = TypeVar("Result")
BOOKKEEPING = {"book/cache.py", "book/provenance.py", "book/reach.py"}


@dataclass
class Trace:
    """The functions that have run, their files, and what inner results cost."""

    paths: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    seconds: dict[str, float | None] = field(default_factory=dict)


class Interrupted(BaseException):
    """Ctrl-C. Training would catch a `KeyboardInterrupt` and return a model early."""


_under_way: list[Trace] = []


def cached(function: Callable[..., Result], /, *args: Any, **settings: Any) -> Result:
    """Return `function(*args, **settings)`, from disk if nothing behind it changed.

    The result is what `seqcourse.save` takes, or JSON-able data. It is always read back
    from disk, so even the first call returns tuples as lists and keys as text.
    """
    call = inspect.signature(function).bind(*args, **settings)
    label = _label(function, call.arguments)
    call.apply_defaults()
    trace = Trace()
    key = provenance.digest(_describe([function, call.arguments], trace.paths))
    path = provenance.CACHE / "results" / f"{function.__name__}-{key}.json"
    model_path = path.with_suffix(".model")

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        record = provenance.read_if_current(path)
        if record is None or ("json" not in record and not model_path.exists()):
            path.unlink(missing_ok=True)
            start = provenance.own_seconds()
            with _reported(label), _no_partial_result(), _traced(trace):
                record = _store(function(*args, **settings), model_path)
            record["seconds"] = trace.seconds | {key: provenance.seconds_since(start)}
            files = provenance.project_files(trace.paths) - BOOKKEEPING
            record["manifest"] = provenance.result_manifest(files, trace.functions)
            provenance.write(path, record)
        _inherit(record["manifest"], record.get("seconds", {key: None}))
        if "json" in record:
            return json.loads(record["json"])
        return cast(Result, storage.restore(model_path))


def _inherit(manifest: dict[str, Any], seconds: dict[str, float | None]) -> None:
    """Make the page, and any cached call around this one, depend on a result's code."""
    provenance.inherit(manifest, seconds)
    ran = manifest["ran"]
    for outer in _under_way:
        outer.paths.update(str(provenance.ROOT / file) for file in ran["files"])
        outer.functions.update(ran["functions"])
        outer.seconds.update(seconds)


@contextmanager
def _traced(trace: Trace) -> Iterator[None]:
    """Note each call, in new threads too. Lines are not traced."""
    seen: dict[int, CodeType] = {}

    def note(frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        seen[id(code)] = code  # Hashing the code itself would be slow.

    before = sys.gettrace(), threading.gettrace()
    _under_way.append(trace)
    sys.settrace(note)
    threading.settrace(note)
    try:
        yield
    finally:
        sys.settrace(before[0])
        threading.settrace(before[1])
        _under_way.pop()
    for code in list(seen.values()):
        if code.co_flags & inspect.CO_OPTIMIZED:  # not the body of a module or class
            trace.paths.add(code.co_filename)
            trace.functions.add(code.co_name)


def _label(function: Callable[..., Any], arguments: dict[str, Any]) -> str:
    """A call in brief, such as ``train(model='lstm', steps=2500)``."""
    named = dict(arguments)
    for value in arguments.values():
        named |= value if isinstance(value, dict) else {}
    plain = (f"{k}={v!r}" for k, v in named.items() if isinstance(v, str | int | float))
    return f"{function.__name__}({', '.join(plain):.80})"


@contextmanager
def _reported(label: str) -> Iterator[None]:
    """Tell the build, if there is one, when the block starts and ends."""

    def report(news: str) -> None:
        if log := os.environ.get("BOOK_LOG"):
            provenance.report(Path(log), os.environ["BOOK_PAGE"], news)

    start = time.monotonic()
    report(f"computing {label}")
    yield
    report(f"computed {label} in {time.monotonic() - start:.0f} s")


@contextmanager
def _no_partial_result() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise Interrupted("the unfinished result was not kept")

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _store(value: Any, model_path: Path) -> dict[str, Any]:
    if isinstance(value, storage.Stored):
        storage.save(value, model_path)
        return {}
    return {"json": json.dumps(value, default=_plain)}


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(
        f"cannot cache a {type(value).__name__}: "
        "return one seqcourse model, or numbers, text, lists and dicts"
    )


def _describe(value: Any, paths: set[str]) -> Any:
    """JSON-able data that identifies `value`; adds its code's files to `paths`."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple | range):
        return [type(value).__name__, [_describe(item, paths) for item in value]]
    if isinstance(value, set | frozenset):
        return ["set", sorted((_describe(item, paths) for item in value), key=repr)]
    if isinstance(value, dict):
        return ["dict", _describe(list(value.items()), paths)]
    if isinstance(value, Path):
        return ["file", provenance.digest(value.read_bytes())]
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return [str(value.dtype), value.shape, provenance.digest(value.tobytes())]
    if inspect.ismethod(value):
        return ["method", _describe([value.__self__, value.__func__], paths)]
    if inspect.isfunction(value) or inspect.isclass(value):
        if value.__module__ == "__main__" or "<" in value.__qualname__:
            raise TypeError(
                f"cannot tell when {value.__qualname__} changes: "
                "define it at the top level of a module"
            )
        paths.add(getattr(sys.modules[value.__module__], "__file__", ""))
        return ["code", value.__module__, value.__qualname__]
    if type(value).__module__.startswith(("seqcourse.", "book.")):
        # A dataclass is its fields, whichever cached properties have been read.
        names = [f.name for f in fields(value)] if is_dataclass(value) else vars(value)
        state = {name: getattr(value, name) for name in names}
        return ["object", _describe([type(value), state], paths)]
    raise TypeError(f"cannot make a cache key from a {type(value).__name__}")
