"""The files of a submitted folder, which may hold anything."""

import os
import stat
from pathlib import Path

import xxhash

NOT_WORK = {".ipynb_checkpoints", "__pycache__", "__MACOSX", ".DS_Store", ".git"}
MAX_PATH = 1000  # bytes, so that a copy's path stays within the system's limit
MAX_DIGESTED = 2**30  # bytes; no larger file is ever graded


def folder_digest(folder: Path) -> str:
    """A digest of the names and contents of the folder's regular files."""
    digest = xxhash.xxh3_128()
    for path in regular_files(folder):
        digest.update(os.fsencode(path.relative_to(folder)) + b"\0")
        if os.access(path, os.R_OK) and path.stat().st_size <= MAX_DIGESTED:
            with path.open("rb") as file:
                while block := file.read(2**20):
                    digest.update(block)
        digest.update(b"\0")
    return digest.hexdigest()


def regular_files(folder: Path) -> list[Path]:
    """Every file below `folder`, but no link, device or editor's litter."""
    files, folders = [], [folder] if folder.is_dir() and not folder.is_symlink() else []
    while folders:
        parent = folders.pop()
        for path in parent.iterdir() if os.access(parent, os.R_OK | os.X_OK) else ():
            if path.name not in NOT_WORK and len(bytes(path)) <= MAX_PATH:
                mode = path.lstat().st_mode
                if stat.S_ISDIR(mode):
                    folders.append(path)
                elif stat.S_ISREG(mode):
                    files.append(path)
    return sorted(files)
