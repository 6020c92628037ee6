"""Where a course keeps things, as its nbgrader_config.py has it."""

import re
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from glob import escape, glob
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Assignment, Gradebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import DBAPIError
from traitlets.config import Config, PyFileConfigLoader

from autograder.course import CONFIG_FILE, Course, CourseError


class Layout:
    def __init__(self, course: Course, config: Config | None = None) -> None:
        self.course = course
        self.config = _read_config(course.root) if config is None else config
        # A relative path in the settings starts at the course, wherever we are run.
        with chdir(course.root):
            self.directories = CourseDirectory(config=self.config)
            self.root = Path(self.directories.root)
            self.db_url = re.sub(
                "(?<=^sqlite:///).+",
                lambda path: str(Path(path[0]).absolute()),
                self.directories.db_url,
            )

    @contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        try:
            with Gradebook(self.db_url, self.directories.course_id) as gradebook:
                yield gradebook
        except DBAPIError as error:  # It is damaged or locked, or the disk is full.
            raise CourseError(f"cannot use the gradebook: {error.orig}") from None

    def source(self, name: str) -> Path:
        return self._folder(self.directories.source_directory, ".", name)

    def release(self, name: str) -> Path:
        return self._folder(self.directories.release_directory, ".", name)

    def submitted(self, name: str, student: str) -> Path:
        return self._folder(self.directories.submitted_directory, student, name)

    def autograded(self, name: str, student: str) -> Path:
        return self._folder(self.directories.autograded_directory, student, name)

    def feedback(self, name: str, student: str) -> Path:
        return self._folder(self.directories.feedback_directory, student, name)

    def assignments(self) -> list[str]:
        """The folders of source/ that hold a notebook."""
        names = _fill(self.source(_BLANK))
        return [name for name in names if any(self.source(name).glob("*.ipynb"))]

    def require(self, name: str) -> None:
        if name not in (names := self.assignments()):
            choices, sources = ", ".join(names) or "none", self.source("*").parent
            raise CourseError(
                f"no assignment called {name!r}; {sources} has: {choices}"
            )

    def students(self, name: str) -> list[str]:
        """Everyone with a submitted folder, whatever is in it."""
        return _fill(self.submitted(name, _BLANK))

    def _folder(self, step: str, student: str, name: str) -> Path:
        return Path(self.directories.format_path(step, student, name))


def released(gradebook: Gradebook, name: str) -> Assignment:
    assignment = gradebook.db.query(Assignment).filter_by(name=name).one_or_none()
    if assignment is None or not assignment.notebooks:
        raise CourseError(
            f"{name} has not been released; run 'seqgrade release {name}'"
        )
    return assignment


def nobody(student: str) -> CourseError:
    return CourseError(
        f"the class has nobody with the id {student!r}; add them with "
        f"'seqgrade collect --roster', or with 'nbgrader db student add {student}'"
    )


@contextmanager
def inside(root: Path) -> Iterator[None]:
    """As nbgrader runs: in the course, and able to import the instructor's plug-ins."""
    sys.path.insert(0, str(root))
    try:
        with chdir(root):
            yield
    finally:
        sys.path.remove(str(root))


_BLANK = "\0"


def _fill(template: Path) -> list[str]:
    """The names that, in place of the blank, make the path of a folder."""
    before, after = str(template).split(_BLANK, 1)
    paths = glob(f"{escape(before)}*{escape(after)}")  # noqa: PTH207
    folders = [path for path in paths if Path(path).is_dir()]
    return sorted(path.removeprefix(before).removesuffix(after) for path in folders)


def _read_config(root: Path) -> Config:
    """The user's and the system's settings, overruled by the course's own."""
    config = Config()
    for folder in [*map(Path, reversed(jupyter_config_path())), root]:
        if (path := folder / CONFIG_FILE).is_file():
            try:
                with inside(root):
                    loader = PyFileConfigLoader(CONFIG_FILE, str(folder))
                    config.merge(loader.load_config())
            except Exception as error:  # the file is the instructor's own Python
                raise CourseError(f"cannot read {path}: {error}") from None
    return config
