"""Putting one student's work in submitted/, and keeping whatever it replaces."""

import hashlib
import shutil
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Literal

from autograder.files import regular_files
from autograder.lms.ledger import Receipt
from autograder.lms.unpacking import TIMESTAMP
from seqcourse.files import replacing

Outcome = Literal["new", "unchanged", "resubmitted", "older"]


@dataclass(frozen=True)
class Version:
    folder: Path  # unpacked, in the scratch folder
    attachment: int
    time: datetime | None
    said_when: bool  # the download or roster had a time, or a verdict on lateness
    undated: bool

    @property
    def timestamp(self) -> str:
        return f"{self.time} UTC" if self.time else ""


@dataclass(frozen=True)
class Shelf:
    submitted: Path
    earlier: Path  # holds 1/, 2/, ...
    receipt: Receipt

    def take(self, version: Version, replace: bool) -> Outcome:
        receipt, digest = self.receipt, _digest(version.folder)
        outcome: Outcome = "resubmitted" if self.submitted.exists() else "new"
        if outcome == "resubmitted":
            # The receipt still knows work that the instructor has since mended by hand.
            if digest == _digest(self.submitted) or (
                digest == receipt.current and not replace
            ):
                if version.said_when and version.attachment >= receipt.attachment:
                    self._record(version, digest)
                receipt.current = digest  # in case a run was killed before it said so
                return "unchanged"
            if not replace and self._is_older(version, digest):
                self.keep(version.folder)
                return "older"
            # A later version of late work is late too, though nobody says by how much.
            dated = self.submitted / TIMESTAMP
            if dated.exists() and not version.said_when and digest not in self._kept():
                shutil.copyfile(dated, version.folder / TIMESTAMP)
        if version.time:
            (version.folder / TIMESTAMP).write_text(version.timestamp)
        self.submitted.parent.mkdir(parents=True, exist_ok=True)
        if outcome == "resubmitted":  # only now, when nothing is left to write
            self._store(self.submitted)
        shutil.move(version.folder, self.submitted)
        receipt.timestamp = version.timestamp
        self._record(version, digest)
        return outcome

    def keep(self, folder: Path) -> None:
        if _digest(folder) not in self._kept():
            self._store(folder)

    def _record(self, version: Version, digest: str) -> None:
        """A timestamp.txt edited by hand stands until the LMS says something new."""
        receipt, path = self.receipt, self.submitted / TIMESTAMP
        if version.timestamp != receipt.timestamp:
            if version.time:
                with replacing(path) as draft:
                    draft.write_text(version.timestamp)
            else:
                path.unlink(missing_ok=True)
        receipt.current, receipt.timestamp = digest, version.timestamp
        receipt.attachment = version.attachment or receipt.attachment
        receipt.undated = version.undated

    def _is_older(self, version: Version, digest: str) -> bool:
        receipt = self.receipt
        if version.attachment and receipt.attachment not in (0, version.attachment):
            return version.attachment < receipt.attachment
        if version.time and receipt.timestamp not in ("", version.timestamp):
            return version.timestamp < receipt.timestamp
        return digest in self._kept()

    def _kept(self) -> set[str]:
        return {_digest(folder) for folder in self.earlier.glob("*")}

    def _store(self, folder: Path) -> None:
        self.earlier.mkdir(parents=True, exist_ok=True)
        places = (self.earlier / str(number) for number in count(1))
        shutil.move(folder, next(place for place in places if not place.exists()))


def _digest(folder: Path) -> str:
    """Of the work alone, whenever it came in."""
    digest = hashlib.sha256()
    for path in regular_files(folder):
        if path != folder / TIMESTAMP:
            digest.update(bytes(path.relative_to(folder)) + b"\0")
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
