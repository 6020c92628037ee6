"""What a result was computed from, and whether any of that has changed since.

A page depends on the project modules that its process loaded, and a cached result on
the code within `Reach` of the functions that it ran. Both depend on the project files
that the process read and the libraries that it used.
"""

from __future__ import annotations

import hashlib
import json
import os
import sys
import sysconfig
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from book.reach import Reach

ROOT = Path(__file__).resolve().parents[1]  # a checkout, or site-packages
PACKAGES = ("book", "seqcourse")
INSTALLED = not (ROOT / "book" / "extension").is_dir()  # The wheel leaves that out.
CACHE = user_cache_path("seqcourse", False) if INSTALLED else ROOT / "_build" / "cache"


def _sources() -> dict[str, bytes]:
    """The text of every module that a page may import from the project."""
    files = (file for name in PACKAGES for file in (ROOT / name).rglob("[!.]*.py"))
    return {file.relative_to(ROOT).as_posix(): file.read_bytes() for file in files}


_STARTED = time.time()
_SOURCES_AT_START = _sources()
_opened: set[str] = set()
_inherited_files: set[str] = set()
_inherited_libraries: set[str] = set()
_seconds: dict[str, float | None] = {}  # of each result used; None if not recorded
_seconds_on_results = 0.0
keep_page = True


def _note_open(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and isinstance(arguments[0], str | Path):
        path, _, flags = arguments
        is_code = str(path).endswith((".py", ".pyc"))
        if not is_code and not flags & (os.O_WRONLY | os.O_RDWR):
            _opened.add(str(Path(path).absolute()))


sys.addaudithook(_note_open)


def digest(value: object) -> str:
    """A hash of bytes or of JSON-able data."""
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return hashlib.sha256(data).hexdigest()[:32]


def project_files(paths: Iterable[str | None]) -> set[str]:
    """Those paths that are the project's own files, relative to its root."""
    resolved = (Path(path).resolve() for path in paths if isinstance(path, str))
    return {path.relative_to(ROOT).as_posix() for path in resolved if _is_ours(path)}


def _is_ours(path: Path) -> bool:
    if not (path.is_relative_to(ROOT) and path.is_file()):
        return False
    top = path.relative_to(ROOT).parts[0]
    if INSTALLED:
        return top in PACKAGES
    return not (
        top.startswith(".") or top == "_build" or path.is_relative_to(sys.prefix)
    )


def own_seconds() -> float:
    """The processor time so far, less what has been put down to cached results."""
    return time.process_time() - _seconds_on_results


def seconds_since(start: float) -> float:
    """Put the time since `own_seconds` was `start` down to a result, and return it."""
    global _seconds_on_results
    seconds = own_seconds() - start
    _seconds_on_results += seconds
    return seconds


def page_manifest() -> dict[str, Any] | None:
    """The state of all that this process has used, unless it must not be reused."""
    modules = list(sys.modules.values())
    code = project_files(getattr(m, "__dict__", {}).get("__file__") for m in modules)
    seconds = {"cells": own_seconds(), "results": list(_seconds.values())}
    manifest = _manifest(code | _inherited_files) | {"seconds": seconds}
    return manifest if keep_page else None


def result_manifest(files: set[str], functions: set[str]) -> dict[str, Any]:
    """The state of all that a call used, given the `files` and `functions` that ran."""
    ran = {"files": sorted(files), "functions": sorted(functions)}
    code = _code_digest(_SOURCES_AT_START, ran)
    if code != _code_digest(_sources(), ran):
        code = "edited during the run"
    return _manifest(set()) | {"ran": ran, "code": code}


def inherit(manifest: dict[str, Any], seconds: dict[str, float | None]) -> None:
    """Make the page depend on all that a result does, though its code did not run."""
    code = Reach(_sources(), **manifest["ran"]).code
    _inherited_files.update(manifest["files"], code)
    _inherited_libraries.update(manifest["libraries"])
    _seconds.update(seconds)


def _manifest(files: set[str]) -> dict[str, Any]:
    hashes = {}
    for name in sorted(files | project_files(list(_opened))):
        # Of a file edited while we ran, we may have used the older text.
        settled = (ROOT / name).is_file() and (ROOT / name).stat().st_mtime < _STARTED
        hashes[name] = _file_digest(name) if settled else "edited during the run"
    libraries = {name: _version(name) for name in sorted(_libraries())}
    return {"python": sys.version, "libraries": libraries, "files": hashes}


def _libraries() -> set[str]:
    """The libraries that this process imported or read data from, such as a corpus."""
    site = Path(sysconfig.get_path("purelib"))
    read = (path for path in map(Path, list(_opened)) if site in path.parents)
    packages = {path.relative_to(site).parts[0] for path in read} | set(sys.modules)
    used = {name for package in packages for name in _providers().get(package, [])}
    return used | _inherited_libraries


_providers = cache(packages_distributions)


@cache
def _version(library: str) -> str | None:
    try:
        return version(library)
    except PackageNotFoundError:
        return None


def _code_digest(sources: dict[str, bytes], ran: dict[str, list[str]]) -> str:
    code = Reach(sources, **ran).code
    return digest({file: sorted(code[file]) for file in sorted(code)})


def _file_digest(name: str) -> str | None:
    path = ROOT / name
    return digest(path.read_bytes()) if path.is_file() else None


def read_if_current(path: Path) -> dict[str, Any] | None:
    """The record at `path`, unless it is missing, damaged or out of date."""
    try:
        record = json.loads(path.read_text("utf-8"))
    except (FileNotFoundError, ValueError):
        return None
    then = record["manifest"]
    current = (
        then.get("python") == sys.version
        and all(_version(name) == old for name, old in then["libraries"].items())
        and all(_file_digest(name) == old for name, old in then["files"].items())
        and ("ran" not in then or _code_digest(_sources(), then["ran"]) == then["code"])
    )
    return record if current else None


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f"{uuid.uuid4().hex}-{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write(path: Path, record: dict[str, Any]) -> None:
    """Store a record, which holds its manifest under "manifest"."""
    with atomic(path) as temporary:
        temporary.write_text(json.dumps(record), "utf-8")


def report(log: Path, page: str, news: str) -> None:
    """Add a line to the progress that the build shows."""
    with log.open("a", encoding="utf-8") as file:
        file.write(f"{time.strftime('%H:%M:%S')} {page}: {news}\n")
