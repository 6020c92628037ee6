"""What a course's nbgrader_config.py adds to nbgrader, for its commands and buttons.

nbgrader runs preprocessors with the course's root as the working directory. Every
command reads that file, so the preprocessors import what they need when they run.
"""

import json
from glob import glob
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_notebook
from nbgrader import api, dbutil
from nbgrader.preprocessors import (
    ClearHiddenTests,
    ClearMarkScheme,
    NbGraderPreprocessor,
)
from traitlets.config import Config

from autograder.course import Course, CourseError


def configure(config: Config, sandbox: bool = True) -> None:
    """Apply the course's settings on release, and have Autograde use seqgrade.

    With `sandbox=False`, nbgrader runs submissions itself, with your permissions.
    """
    config.GenerateAssignment.preprocessors.insert(0, ApplySettings)
    if sandbox:
        config.Autograde.exporter_class = UnreadExporter
        config.Autograde.sanitize_preprocessors = [GradeInSandbox]
        config.Autograde.autograde_preprocessors = [GradeInSandbox]
        for hide in ClearHiddenTests, ClearMarkScheme:
            config.GenerateFeedback.preprocessors.insert(0, hide)
    else:
        config.Autograde.sanitize_preprocessors.insert(0, RequireSeed)
    api.get_alembic_version = _schema_version


def _schema_version() -> str:
    """For a new gradebook. nbgrader asks the `alembic` command, which takes seconds and
    is not found unless the environment is activated.
    """
    from alembic.script import ScriptDirectory

    return str(ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head())


class ApplySettings(NbGraderPreprocessor):
    """Write the book's address and each task's points into the student's notebook."""

    def preprocess(
        self, nb: NotebookNode, resources: dict
    ) -> tuple[NotebookNode, dict]:
        from autograder.notebook import link_to_book, write_checker_cell

        if "seqgrade" in nb.metadata:
            course = Course.find(Path.cwd())
            seed = course.seed()
            write_checker_cell(nb, course.book_url)
            for cell in nb.cells:
                if seed in cell.source:
                    raise CourseError("a cell holds the secret seed; take it out")
                if cell.cell_type == "markdown":
                    cell.source = link_to_book(cell.source, course.book_url)
        return nb, resources


class RequireSeed(NbGraderPreprocessor):
    """Stop if the seed is lost: every hidden check would fail, and score a silent 0."""

    def preprocess(
        self, nb: NotebookNode, resources: dict
    ) -> tuple[NotebookNode, dict]:
        Course.find(Path.cwd()).seed()
        return nb, resources


class GradeInSandbox(NbGraderPreprocessor):
    """Do `seqgrade grade` for one student, and hand nbgrader the notebook that it made.

    It reads the submitted folder for itself, and stands for both of Autograde's passes.
    Only the first call finds anything to grade.
    """

    def preprocess(
        self, nb: NotebookNode, resources: dict
    ) -> tuple[NotebookNode, dict]:
        from autograder.grading.run import grade
        from autograder.layout import Layout

        name, student = (resources["nbgrader"][k] for k in ("assignment", "student"))
        layout = Layout(Course.find(Path.cwd()), self.config)
        summary = grade(layout, name, students=[student], jobs=1)
        if student in summary.attention:
            raise CourseError(f"needs attention: {summary.attention[student]}")
        folder = layout.autograded(name, student)
        for path in folder.glob("*.ipynb"):
            path.chmod(0o644)  # nbgrader writes it again, and then sets its mode.
        path = folder / f"{resources['nbgrader']['notebook']}.ipynb"
        return from_dict(json.loads(path.read_bytes())), resources


class UnreadExporter(NotebookExporter):
    """Leaves finding and reading the notebooks to `GradeInSandbox`.

    Autograde would pass over a renamed notebook, give it 0, and copy whatever a link
    points to. No setting changes that, but it is this exporter's `parent`.
    """

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        course = parent.coursedir

        def submitted(name: str, student: str) -> str:
            return course.format_path(course.submitted_directory, student, name)

        def expect_the_masters(name: str, student: str) -> None:
            source = Path(course.format_path(course.source_directory, ".", name))
            files = sorted(path.name for path in source.glob("[!.]*.ipynb"))
            if not files:
                raise CourseError(f"{source} holds no notebook")
            parent.notebooks = [str(Path(submitted(name, student), f)) for f in files]

        for folder in glob(submitted(course.assignment_id, course.student_id)):  # noqa: PTH207
            parent.assignments.setdefault(folder, [])
        parent.init_assignment = expect_the_masters

    def from_filename(
        self, filename: str, resources: dict | None = None, **options: Any
    ) -> tuple[Any, dict]:
        return self.from_notebook_node(new_notebook(), resources, **options)
