"""Finding each of an assignment's notebooks among the files that were handed in."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.files import regular_files
from autograder.repair.master import Master
from autograder.repair.reading import Unreadable, read
from autograder.repair.rebuild import Rebuilt, rebuild, untouched

MAX_CANDIDATES = 20
NOTEBOOK = re.compile(r"(?!\._).*\.ipynb(?:\W.*)?", re.IGNORECASE)  # or x.ipynb.txt
EXPORT = re.compile(r"(?!\._)(?:[^.]+|.*\.(?:py|json))", re.IGNORECASE)


def rebuild_folder(masters: Sequence[Master], folder: Path) -> list[Rebuilt]:
    """One for each master. Raises `Unreadable` rather than guess."""
    files = regular_files(folder)
    own = {master.name: folder / f"{master.name}.ipynb" for master in masters}
    found: dict[str, Rebuilt | None] = {}
    for master in masters:
        path = own[master.name]
        found[master.name] = _try(master, path, folder) if path in files else None
    used = {own[name] for name in found if found[name]}
    for master in masters:
        if not ((rebuilt := found[master.name]) and rebuilt.answered):
            others = [path for path in files if path not in used]
            if rebuilt := _search(master, others, folder, rebuilt):
                found[master.name] = rebuilt
                used.add(folder / rebuilt.file)
    strays = [p for p in files if p not in used and NOTEBOOK.fullmatch(p.name)]
    if not any(found.values()) or (strays and not all(found.values())):
        wanted = next(name for name in found if not found[name])
        raise Unreadable(_nothing_for(own[wanted], strays, files))
    note = ["Other notebooks were handed in too, and were not graded"] * bool(strays)
    rebuilts = [found[master.name] or _absent(master) for master in masters]
    if not any(rebuilt.answered for rebuilt in rebuilts):
        note.append("No answer had been written")
    return [replace(rebuilt, repairs=rebuilt.repairs + note) for rebuilt in rebuilts]


def _try(master: Master, path: Path, folder: Path) -> Rebuilt | None:
    rebuilt = rebuild(master, read(path))
    if rebuilt is None:
        return None
    repairs, file = rebuilt.repairs, str(path.relative_to(folder))
    if path.suffix.lower() == ".py":  # which has lost everything, so spare the list
        repairs = ["The notebook was handed in as a script"]
    elif file != f"{master.name}.ipynb":
        repairs = ["The file had been renamed or moved", *repairs]
    return replace(rebuilt, repairs=repairs, file=file)


def _search(
    master: Master, files: list[Path], folder: Path, blank: Rebuilt | None
) -> Rebuilt | None:
    """The one file that holds answers, or else an untouched copy."""
    for pattern in NOTEBOOK, EXPORT:
        # Beside a notebook, a script is a module of the student's and not an export.
        paths = [p for p in files if pattern.fullmatch(p.name)]
        if pattern is EXPORT and (blank or len(paths) > MAX_CANDIDATES):
            break
        if len(paths) > MAX_CANDIDATES:
            raise Unreadable(f"there are {len(paths)} notebooks to choose from")
        versions: list[Rebuilt] = []
        for path in paths:
            try:
                rebuilt = _try(master, path, folder)
            except Unreadable:
                if pattern is NOTEBOOK or path.stem == master.name:
                    raise
                continue
            if rebuilt and not rebuilt.answered:
                blank = blank or rebuilt
            elif rebuilt and all(rebuilt.notebook != v.notebook for v in versions):
                versions.append(rebuilt)
        if len(versions) > 1:
            raise Unreadable(
                f"{versions[0].file} and {versions[1].file} hold different answers; "
                f"rename the one to grade as {master.name}.ipynb"
            )
        if versions:
            return versions[0]
    return blank


def _nothing_for(wanted: Path, strays: list[Path], files: list[Path]) -> str:
    if wanted.is_symlink() or wanted.parent.is_symlink():
        return f"{wanted.name} is reached by a link, which is not followed"
    if strays:
        return f"{strays[0].name} is not a version of this assignment's {wanted.name}"
    names = [path.name for path in files if path.name != "timestamp.txt"]
    return f"there is no notebook, only: {', '.join(names[:5]) or 'an empty folder'}"


def _absent(master: Master) -> Rebuilt:
    """One notebook of several was not handed in. It is left blank, for a score of 0."""
    return Rebuilt(untouched(master), [f"{master.name}.ipynb was not handed in"], False)
