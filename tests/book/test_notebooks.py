"""A page's notebook reads as plain Markdown, and runs without the book's toolchain."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

PAGE = r"""---
file_format: mystnb
---
# Title

Opening words cost $5, and `<s>` and \<unk\> are tokens.

```{code-cell} ipython3
:tags: [remove-cell]
import sys
from book import widgets
from book.cache import cached
from book.figures import style
from book.page import glue, table
from seqcourse.sums import double
glue(size=cached(double, 6172)[0])
```

## Sums

Of {num}`size:,` see {numref}`fig-a`, {eq}`eq-a` and {cite:t}`key`, with $x_1 * y_2$.

```{prf:proposition} Doubling
:label: prop-a
$$
a =
b
$$ (eq-a)
```

```{source} seqcourse.sums.double
```

```{code-cell} ipython3
:figure: fig-a
:caption: A line.
:alt: A line.
still, ax = style.figure()
widgets.explore(still, lambda n: [widgets.Note(str(n))], widgets.Slider("n", [1, 2]))
```

```{code-cell} ipython3
:table: tab-a
:caption: Rows.
table(["P"], [[0.126]])
```

```{question}
:answer: 2
Twice two?

$3$
: Too few.

$4$
: Just so.
```

## Exercises

```{exercise} Adding
:label: ex-a
Add.
```

```{solution-start} ex-a
```

Like this.

```{code-cell} ipython3
assert "myst_nb" in sys.modules
print(400 + 56, "myst_nb" in sys.modules)
```

```{solution-end}
```

```{bibliography}
```
"""
SUMS = "import uuid\ndef double(x):\n    return 2 * x, uuid.uuid4().hex\n"
WORK = "@book{key, author={Ann Lee}, title={Tea}, publisher={P}, year={1999}}\n"


def install(project):
    """What a reader has: the wheel's part of the project, among other libraries."""
    site = project.root / "site-packages"
    left_out = shutil.ignore_patterns("extension", "*.md", "__pycache__")
    for package in "book", "seqcourse":
        shutil.copytree(project.root / package, site / package, ignore=left_out)
    home = project.root / "home"
    home.mkdir()
    paths = {"PYTHONPATH": site, "HOME": home, "XDG_CACHE_HOME": home / "cache"}

    def run(*arguments):
        environment = os.environ | {name: str(path) for name, path in paths.items()}
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=home, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_a_chapter_downloads_as_a_notebook_that_runs(project, monkeypatch):
    monkeypatch.setenv("BOOK_REPOSITORY", "https://example.org/a/b.git")
    project.write("seqcourse/sums.py", SUMS)
    project.write("book/references/06.bib", WORK)
    project.write("book/06-sums.md", PAGE)
    build = project.build("06-sums")
    assert build.returncode == 0, build.stderr

    page = BeautifulSoup(project.html("06-sums"), "html.parser")
    links = page.select(".notebook-link a[download], a.btn-download-notebook-button")
    assert [link["href"] for link in links] == ["_sources/06-sums.ipynb"] * 2
    path = project.root / "_build/html/_sources/06-sums.ipynb"
    cells = nbformat.read(path, 4).cells
    text = "\n\n".join(cell.source for cell in cells)
    for expected in [
        r"# 6\. Title",
        "The first run trains models and keeps them, which takes a minute or less",
        '%pip install "seqcourse[student] @ git+https://example.org/a/b.git"',
        r"cost <span>\$</span>5, and `<s>` and \<unk\> are",
        "Of 12,344 see Figure 6.1, (6.1) and Lee (1999), with $x_1 * y_2$.",
        "> **Proposition 6.1 (Doubling)**\n>\n> $$a = b \\tag{6.1}$$",
        "```python\ndef double(x):\n    return",
        "**Figure 6.1.** A line.\n\n*On the book's web page",
        'table(["P"], [[0.126]])\n\n**Table 6.1.** Rows.\n\n> **Check yourself**',
        "> (b) $4$\n>\n> <details><summary>Answer</summary>\n>\n> (a) **No.** Too few.",
        "### Exercise 6.1 (Adding)\n\nAdd.\n\n#### Solution\n\nLike this.\n\nassert",
        "## References\n\nAnn Lee. Tea. P, 1999",
    ]:
        assert expected in text, text
        text = text[text.index(expected) :]
    (solution,) = (cell for cell in cells if cell.source == "#### Solution")
    assert solution.metadata["jp-MarkdownHeadingCollapsed"]

    ran = install(project)(
        "-m", "nbconvert", "--execute", "--to=notebook", "--stdout", path
    )
    outputs = [c["outputs"] for c in json.loads(ran)["cells"] if "outputs" in c]
    set_up, hidden, (figure,), (rows,), (printed,) = outputs
    assert set_up == hidden == []
    assert "image/svg+xml" in figure["data"]
    assert "0.13" in "".join(rows["data"]["text/markdown"])
    news = "Unlike in the book, this is false here: 'myst_nb' in sys.modules\n"
    assert printed["text"] == [news, "456 False\n"]


def test_an_installed_package_keeps_results_until_its_own_code_changes(project):
    project.write("seqcourse/sums.py", SUMS)
    run = install(project)
    project.write("site-packages/other/__init__.py", "")
    call = (
        "import other\nfrom book import cache, provenance\nfrom seqcourse import sums\n"
        "assert not any('other' in name for name in provenance._sources())\n"
        "print(*cache.cached(sums.double, 2))"
    )
    first = run("-c", call).split()
    assert first[0] == "4"
    assert list(Path(project.root, "home").rglob("seqcourse/results/double-*.json"))
    project.write("site-packages/other/__init__.py", "CHANGED = True")
    assert run("-c", call).split() == first
    project.write("site-packages/seqcourse/sums.py", SUMS.replace("2 *", "3 *"))
    assert run("-c", call).split()[0] == "6"


def test_an_interrupt_keeps_the_process_and_no_half_trained_result(project):
    project.write(
        "seqcourse/training.py",
        """
        import signal
        def train():
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                return "half trained"
        """,
    )
    call = (
        "from book import cache\nfrom seqcourse.training import train\n"
        "try: cache.cached(train)\nexcept cache.Interrupted: print('alive')"
    )
    assert project.run(sys.executable, "-c", call).stdout == "alive\n"
    assert not list(project.root.glob("_build/cache/results/*.json"))


@pytest.mark.parametrize(
    "address", ["https://me:secret@example.org/a.git", 'https://example.org/a" $(x)']
)
def test_an_address_unfit_to_publish_stops_the_build(project, monkeypatch, address):
    monkeypatch.setenv("BOOK_REPOSITORY", address)
    project.write("book/page.md", "# Title")
    build = project.build("page")
    assert build.returncode != 0
    assert "BOOK_REPOSITORY should look like" in build.stderr
    assert address not in build.stderr
