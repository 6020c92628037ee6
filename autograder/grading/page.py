"""A student's feedback page: one HTML file that loads nothing and runs nothing."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import xxhash
from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from autograder.grading.folders import write_feedback
from autograder.grading.gradebook import Mark, Sheet
from autograder.grading.job import Job
from autograder.record import Finding, Record, cell_key
from autograder.repair import Master
from autograder.repair.markdown import as_typed
from autograder.repair.master import Slot, slots_of

FORMAT = 1
HEADING = re.compile(r"^#{1,6} +(.+)", re.MULTILINE)
FAMILY = re.compile(r"  (pass|FAIL)  (.+)\n?")  # a line of a task's report
HEADLINE = re.compile(r"\w+: \S+ of \S+ marks on the \w+ cases\n")
DIAGNOSIS = re.compile(r"^This is what you get when (?:.+\n)+\n", re.MULTILINE)
PICTURE = re.compile(r"\(data:image/\w+;base64,[\w+/=]+\)")


@dataclass(frozen=True)
class Work:
    """One of the student's cells."""

    is_code: bool
    text: str
    output: str
    pictures: list[str]  # as data: addresses
    blank: bool = False


@dataclass
class Section:
    """Some answers, and the cell that carries their marks."""

    title: str = ""
    answers: list[Work] = field(default_factory=list)
    comments: list[Markup] = field(default_factory=list)
    mark: Mark | None = None
    out_of: float = 0
    test: str = ""  # only ever its released text
    families: list[tuple[bool, str]] = field(default_factory=list)
    report: str = ""
    finding: Finding | None = None

    @property
    def state(self) -> str:
        if self.mark is None or self.mark.pending:
            return "pending"
        score = self.mark.score
        return "full" if score >= self.out_of else "part" if score else "none"


def refresh_page(
    job: Job, master: Master, student: str, record: Record, sheet: Sheet, force: bool
) -> None:
    """Write the page unless its first line, a digest of what it shows, is current."""
    digest = xxhash.xxh3_64_hexdigest(ascii((record, sheet)).encode())
    stamp = f"<!DOCTYPE html><!-- seqgrade feedback {FORMAT} {digest} -->\n"
    path = job.layout.feedback(job.name, student) / f"{master.name}.html"
    if not force and path.is_file():
        with path.open("rb") as page:
            if page.readline(len(stamp)) == stamp.encode():
                return
    autograded = job.layout.autograded(job.name, student) / f"{master.name}.ipynb"
    slots = slots_of(json.loads(autograded.read_bytes()))
    sections = list(_sections(master, slots, record, sheet))
    marked = [section for section in sections if section.mark]
    html = _template().render(
        title=_heading(master.slots, first=True) or master.name,
        sheet=sheet,
        sections=sections,
        score=sum(mark.score for mark in sheet.marks.values()) - sheet.penalty,
        out_of=sum(section.out_of for section in marked),
        pending=sum(section.out_of for section in marked if section.state == "pending"),
        book_url=job.layout.course.book_url,
        late=_duration(sheet.seconds_late),
        repairs=record.repairs,
        added=[_work(s) for s in slots if s.cell.get("id", "").startswith("added-")],
    )
    write_feedback(job, student, master.name, stamp + html)


def _sections(
    master: Master, slots: list[Slot], record: Record, sheet: Sheet
) -> Iterator[Section]:
    graded = {slot.grade_id: slot for slot in slots}
    findings = {f.cell: f for f in record.findings if f.notebook == master.name}
    section, start = Section(), 0
    for i, given in enumerate(master.slots):
        name = given.grade_id
        if given.is_answer:
            blank = cell_key(master.name, name) in record.blank
            section.answers.append(_work(graded[name], blank))
        if name in sheet.comments:
            section.comments.append(_markdown(sheet.comments[name]))
        if given.is_marked:
            section.title = _heading(master.slots[start : i + 1]) or name
            section.mark, section.out_of = sheet.marks[name], given.nbgrader["points"]
            if given.is_test:
                section.finding = findings.get(name)
                _add_test(section, given, graded[name])
            yield section
            section, start = Section(), i + 1
    if section.answers:
        section.title = _heading(master.slots[start:]) or "Other answers"
        yield section


def _add_test(section: Section, given: Slot, graded: Slot) -> None:
    outputs = [
        o for o in graded.cell["outputs"] if o["output_type"] != "execute_result"
    ]
    report = _text_of(outputs)
    if given.shown.startswith("checker.") and (line := HEADLINE.match(report)):
        report = report[line.end() :]
        while line := FAMILY.match(report):
            section.families.append((line[1] == "pass", line[2]))
            report = report[line.end() :]
    else:
        section.test = given.shown
    if section.finding and section.finding.says:  # which has a place of its own
        report = DIAGNOSIS.sub("", report)
    section.report = report.strip("\n")


def _work(slot: Slot, blank: bool = False) -> Work:
    outputs = slot.cell.get("outputs", [])
    bundles = [o.get("data", {}) for o in outputs]
    bundles += slot.cell.get("attachments", {}).values()
    pictures = [
        f"data:{kind};base64,{''.join(data)}"
        for bundle in bundles
        for kind, data in bundle.items()
        if kind.startswith("image/")
    ]
    text = slot.shown
    if not slot.is_code:
        pictures += [address[1:-1] for address in PICTURE.findall(text)]
        text = PICTURE.sub("(picture below)", as_typed(text))
    return Work(
        slot.is_code, text.rstrip(), _text_of(outputs).rstrip(), pictures, blank
    )


def _text_of(outputs: list[dict]) -> str:
    return "".join(
        "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))
        + "\n".join(output.get("traceback", []))
        for output in outputs
    )


def _heading(slots: list[Slot], first: bool = False) -> str:
    """The last heading in the instructor's text, or the first."""
    prose = [slot.shown for slot in slots if not (slot.is_code or slot.is_answer)]
    found = HEADING.findall(re.sub("(?s)```.*?```", "", "\n".join(prose))) or [""]
    return re.sub(
        r"[`*$]| \(\S+ (marks?|points?)\)$", "", found[0 if first else -1].strip()
    )


def _duration(seconds: float) -> str:
    for unit, length in ("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1):
        if count := int(seconds // length):
            return f"{count} {unit}{'s' * (count > 1)}"
    return "under a second" if seconds else ""


def _markdown(comment: str) -> Markup:
    """With HTML left as text, since a comment may quote the student."""
    from markdown_it import MarkdownIt  # Most runs meet no comment.

    return Markup(MarkdownIt("js-default").disable("image").render(comment))


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["number"] = lambda value: f"{round(value, 2):g}"
    return environment.from_string(
        Path(__file__).with_suffix(".html").read_text("utf-8")
    )
