"""Build one page of the book by itself, check it in a browser and photograph it."""

from __future__ import annotations

import argparse
import json
import re
import sys
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryFile

from playwright.sync_api import Page, sync_playwright

from book import browser

BOOK = Path(__file__).resolve().parent
SLICE_HEIGHT = 1600
VIEWS = {"light": (900, "light"), "dark": (900, "dark"), "phone": (375, "light")}
PROGRESS = re.compile(r"\d\d:\d\d:\d\d ")
UNRESOLVED = re.compile(
    "undefined label|unknown document|reference target not found|equation not found"
    "|Unknown source document|label '.*' not found"
)
COUNTS = """() => {
    const page = document.querySelector('article.bd-article').cloneNode(true);
    const count = selector => page.querySelectorAll(selector).length;
    const drop = selector => page.querySelectorAll(selector).forEach(e => e.remove());
    const words = () => (page.textContent.match(/\\S*\\w\\S*/g) || []).length;
    const items = `${count('figure')} figures, ${count('div.exercise')} exercises, `
        + `${count('div.solution')} solutions`;
    drop('pre, .math, table, figure, .code-block-caption');
    const all = words();
    drop('div.exercise, div.solution');
    return `${words()} words of prose (${all} with exercises), ${items}`;
}"""


def build(name: str, out: Path) -> list[str]:
    """Build the page `name` and the bibliography under `out`; return the warnings."""
    root = "intro" if name in ("notation", "bibliography") else "notation"
    parts = [
        {"chapters": [{"file": name}], "numbered": 2 * name.startswith("chapters")}
    ]
    if name != "bibliography":
        parts.append({"chapters": [{"file": "bibliography"}]})
    toc = out / "_toc.yml"
    toc.write_text(json.dumps({"format": "jb-book", "root": root, "parts": parts}))
    program = str(Path(sys.executable).with_name("jupyter-book"))
    options = ["--all", "-q", "--toc", str(toc), "--path-output", str(out)]
    command = [program, "build", str(BOOK), *options]
    with TemporaryFile("w+") as errors:
        with Popen(command, stdout=PIPE, stderr=errors, text=True) as run:
            for line in filter(PROGRESS.match, run.stdout or []):
                print(line, end="", flush=True)
        errors.seek(0)
        log = re.sub(r"\x1b\[[0-9;]*m", "", errors.read())
    if run.returncode:
        sys.exit(log)
    return [line for line in log.splitlines() if line.strip()]


def photograph(page: Page, url: str, view: str, out: Path) -> list[str]:
    """Save the page in slices, with its solutions open; return what went wrong."""
    problems = browser.watch(page, out.as_uri())
    width, scheme = VIEWS[view]
    page.set_viewport_size({"width": width, "height": SLICE_HEIGHT})
    page.emulate_media(
        color_scheme="dark" if scheme == "dark" else "light", reduced_motion="reduce"
    )
    page.goto(url)
    browser.unfold(page)
    height = page.evaluate("document.documentElement.scrollHeight")
    for old in out.glob(f"{view}-[0-9][0-9].png"):
        old.unlink()
    for number, top in enumerate(range(0, height, SLICE_HEIGHT), start=1):
        page.screenshot(
            path=out / f"{view}-{number:02}.png",
            full_page=True,
            clip={"x": 0, "y": top, "width": width, "height": SLICE_HEIGHT},
        )
    print(f"{view}: {out}/{view}-01.png to {view}-{number:02}.png")
    problems += browser.broken_formulas(page)
    if browser.scrolls_sideways(page):
        problems.append("scrolls sideways")
    return [f"{view}: {problem}" for problem in problems]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m book.preview", description=__doc__)
    parser.add_argument("page", type=Path, help="a Markdown file under book/")
    parser.add_argument("--out", type=Path, required=True, help="a folder of your own")
    parser.add_argument("--views", nargs="+", choices=VIEWS, default=["light"])
    arguments = parser.parse_args()
    source, out = arguments.page.resolve(), arguments.out.resolve()
    if not (source.is_file() and source.is_relative_to(BOOK)):
        parser.error(f"{arguments.page} is not a file under {BOOK}")
    name = source.relative_to(BOOK).with_suffix("").as_posix()
    out.mkdir(parents=True, exist_ok=True)

    problems = []
    for line in build(name, out):
        if not UNRESOLVED.search(line):
            problems.append(line)
        elif name in line:
            print("Not on this page:", line.partition("WARNING: ")[2])
    url = (out / "_build" / "html" / f"{name}.html").as_uri()
    with sync_playwright() as playwright:
        chromium = browser.launch(playwright)
        for view in arguments.views:
            page = chromium.new_page()
            problems += photograph(page, url, view, out)
        print(page.evaluate(COUNTS))
    print("\n".join(problems) or "No warnings or errors.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
