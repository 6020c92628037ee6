"""The `seqgrade` command. Subcommands import what they need, to keep --help quick."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course import Course, CourseError

if TYPE_CHECKING:
    from autograder.layout import Layout

Add = Callable[..., object]  # a subcommand's add_argument


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    # An optional extra of jsonschema's that checks no notebook, and is slow to load.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    atexit.register(gc.freeze)  # A last sweep of nbgrader's modules is slow.
    from seqcourse import InputError

    if isinstance(sys.stdout, io.TextIOWrapper):  # It may not take every name's script.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as head, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (CourseError, InputError) as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error)
    except ModuleNotFoundError as error:
        return _fail(f"{error.name} is missing; install seqcourse's 'instructor' extra")
    except KeyboardInterrupt:
        return 130
    return 0


def _run(argv: Sequence[str] | None) -> None:
    arguments = _parser().parse_args(argv)
    arguments.run(arguments)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="seqgrade",
        description="Run a course's assignments, from release to the LMS's gradebook.",
        epilog="Run all but init and demo inside a course. Try: seqgrade demo DIR",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: Callable, about: str) -> Add:
        subparser = commands.add_parser(name, help=about, description=about)
        subparser.set_defaults(run=run)
        return subparser.add_argument

    about = "make an nbgrader course that holds the assignments; overwrites nothing"
    add = command("init", _init, about)
    add("directory", metavar="DIR", type=Path, help="made if need be")
    add("--book-url", metavar="URL", default="", help="where students read the book")

    add = command("release", _release, "write the students' notebook to release/NAME")
    _add_name(add)
    add("--force", action="store_true", help="replace an earlier release")

    about = "sort a Canvas, Moodle or plain download into submitted/"
    _add_collect(command("collect", _collect, about))

    about = "grade what is new in submitted/, and bring the feedback up to date"
    _add_grade(command("grade", _grade, about))

    add = command("extend", _extend, "give one student a later due date")
    _add_name(add)
    add("student", metavar="ID", help="as in the gradebook")
    add("days", metavar="DAYS", type=float, help="like 2 or 0.5; 0 takes it back")

    add = command("report", _report, "write one HTML page about how the class did")
    _add_name(add)
    add("-o", "--output", metavar="FILE", type=Path, help="default: reports/NAME.html")

    about = "write the final marks as CSV, or for Canvas or Moodle to import"
    _add_export(command("export", _export, about))

    add = command("gradescope", _gradescope, "write an autograder for Gradescope")
    _add_name(add)
    add("-o", "--output", metavar="ZIP", type=Path, required=True, help="to upload")

    add = command("demo", _demo, "run the whole routine on a made-up class")
    add("directory", metavar="DIR", type=Path, help="a new or empty folder")
    add("--students", metavar="N", type=_positive, default=30, help="default: 30")
    _add_no_sandbox(add)
    return parser


def _add_name(add: Add) -> None:
    add("name", metavar="NAME", help="a folder of source/")


def _add_no_sandbox(add: Add) -> None:
    about = "run students' code with your own permissions"
    add("--no-sandbox", action="store_true", help=about)


def _add_collect(add: Add) -> None:
    _add_name(add)
    add("source", metavar="SOURCE", type=Path, help="a zip, a folder or one file")
    about = "a CSV of the class, Canvas's gradebook export or Moodle's worksheet"
    add("--roster", metavar="FILE", type=Path, help=about)
    about = "set the due date, like '2027-02-01 17:00'"
    add("--due", metavar="TIME", default="", help=about)
    about = "of --due and the roster's times, like Europe/London"
    add("--timezone", metavar="ZONE", default="", help=about)
    add("--student", metavar="ID", default="", help="all of SOURCE is this student's")
    about = "take work that matches nobody to be a new student's"
    add("--enrol", action="store_true", help=about)
    about = "use this work even if it seems older, or meant for another assignment"
    add("--replace", action="store_true", help=about)


def _add_grade(add: Add) -> None:
    _add_name(add)
    add("--jobs", metavar="N", type=_positive, help="default: one for each processor")
    about = "only this student; may be repeated"
    add("--student", metavar="ID", action="append", default=[], help=about)
    add("--force", action="store_true", help="grade again what has not changed")
    _add_no_sandbox(add)


def _add_export(add: Add) -> None:
    add("name", metavar="NAME", nargs="?", help="default: all that have been handed in")
    forms = ["csv", "canvas", "moodle"]
    add("--format", choices=forms, default="csv", help="default: csv, by question")
    add("-o", "--output", metavar="FILE", type=Path, required=True, help="a .csv file")
    about = "the LMS's own export to fill in; default: the one given to collect"
    add("--roster", metavar="FILE", type=Path, help=about)
    about = "the assignment's title or id in Canvas, if that lacks NAME"
    add("--column", metavar="TITLE", default="", help=about)


def _layout() -> "Layout":
    course = Course.find(Path.cwd())
    from autograder.layout import Layout

    return Layout(course)


def _init(arguments: argparse.Namespace) -> None:
    from autograder.init import init_course

    print(*init_course(arguments.directory, arguments.book_url), sep="\n")
    print(f"Next, inside {arguments.directory}: seqgrade release NAME")


def _release(arguments: argparse.Namespace) -> None:
    course = Course.find(Path.cwd())
    from autograder.release import release

    folder = release(course, arguments.name, arguments.force)
    print(f"Give your students what is in {folder}")


def _collect(arguments: argparse.Namespace) -> None:
    layout = _layout()
    from autograder.lms.collect import Options, collect
    from autograder.lms.summaries import collection_lines

    options = Options(**{key: vars(arguments)[key] for key in Options._fields})
    found = collect(layout, arguments.name, arguments.source, options)
    print(*collection_lines(arguments.name, found), sep="\n")


def _grade(arguments: argparse.Namespace) -> None:
    layout = _layout()
    from autograder.grading.run import grade

    summary = grade(
        layout,
        arguments.name,
        students=arguments.student,
        force=arguments.force,
        jobs=arguments.jobs,
        confined=not arguments.no_sandbox,
        progress=True,
    )
    print(summary)


def _extend(arguments: argparse.Namespace) -> None:
    layout = _layout()
    from autograder.grading.late import extend

    due = extend(layout, arguments.name, arguments.student, arguments.days)
    later = f"{arguments.days:g} days after the due date, which is not yet set"
    when = f"at {due:%Y-%m-%d %H:%M} UTC" if due else later
    print(f"Due from {arguments.student} {when}.")
    print(f"It counts from the next 'seqgrade grade {arguments.name}'.")


def _report(arguments: argparse.Namespace) -> None:
    layout = _layout()
    from autograder.report.page import write_report

    print("Open", write_report(layout, arguments.name, arguments.output))


def _export(arguments: argparse.Namespace) -> None:
    layout = _layout()
    from autograder.lms.export import export
    from autograder.lms.summaries import export_lines

    form, output = arguments.format, arguments.output
    template = arguments.roster, arguments.column
    for sheet in export(layout, arguments.name, form, output, *template):
        print(*export_lines(sheet), sep="\n")
    print("Wrote", output)


def _gradescope(arguments: argparse.Namespace) -> None:
    layout = _layout()
    from autograder.gradescope.bundle import write_bundle

    points = write_bundle(layout, arguments.name, arguments.output)
    print(f"Upload {arguments.output} with Autograder Points set to {points:g}.")
    print("Keep it from students: it holds the seed and the hidden tests.")


def _demo(arguments: argparse.Namespace) -> None:
    from autograder.demo.run import demo

    grading = ["--no-sandbox"] if arguments.no_sandbox else []
    demo(arguments.directory, arguments.students, grading, _run)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _fail(message: object) -> int:
    print("seqgrade: error:", *str(message).split(), file=sys.stderr)
    return 1
