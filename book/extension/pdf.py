"""Settings for the PDF, which XeLaTeX makes."""

import re
from collections.abc import Iterator
from pathlib import Path

import matplotlib
from docutils import nodes
from noto_cjk_sans_jp_regular import FONT_PATH
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config

DEJAVU = Path(matplotlib.get_data_path(), "fonts", "ttf").as_posix()
CHINESE = Path(FONT_PATH)
FALLBACK = re.compile(r"[ℓ\u2e80-\u9fff\uff00-\uffef]+")  # not in the other fonts
UNTITLED_PROOF = re.compile(r"({note})(\s*\\sphinxAtStartPar\s*)Proof\. ")
EXERCISE = re.compile(r"\\label{exercise:([\w-]+)}\s*\S*?{(Exercise [\d.]+)")
EXERCISE_LINK = re.compile(
    r"\\hyperref\[[^\]]*:([\w-]+)}\]{Exercise \\ref{\\detokenize{[^}]*}}}"
)

FONTS = rf"""
\setmainfont{{FreeSerif}}[Extension=.otf, UprightFont=*, ItalicFont=*Italic,
  BoldFont=*Bold, BoldItalicFont=*BoldItalic]
\setsansfont{{FreeSans}}[Extension=.otf, UprightFont=*, ItalicFont=*Oblique,
  BoldFont=*Bold, BoldItalicFont=*BoldOblique]
\setmonofont{{DejaVuSansMono}}[Path={DEJAVU}/, Extension=.ttf, Scale=0.8,
  UprightFont=*, ItalicFont=*-Oblique, BoldFont=*-Bold, BoldItalicFont=*-BoldOblique]
\newfontfamily\chinesefont{{{CHINESE.name}}}[Scale=0.9,
  Path={CHINESE.parent.as_posix()}/]
\XeTeXlinebreaklocale "zh"
"""
# Citations are by author and year, and the bibliography's page gives the heading.
PREAMBLE = r"""
\makeatletter\renewcommand{\@biblabel}[1]{}\makeatother
\renewenvironment{sphinxthebibliography}[1]
  {\begin{list}{}{\leftmargin=2em \itemindent=-2em}}{\end{list}}
"""
ELEMENTS = {
    "tableofcontents": r"\renewcommand{\contentsname}{Contents}\sphinxtableofcontents",
    "preamble": PREAMBLE,
    "papersize": "a4paper",
    "pointsize": "11pt",
    "extraclassoptions": "oneside",
    "fontpkg": FONTS,
    "fncychap": "",
    "fvset": r"\fvset{fontsize=\small}",
    "printindex": "",
}


def _configure(app: Sphinx, config: Config) -> None:
    config.latex_elements = ELEMENTS
    config.latex_domain_indices = False
    config.latex_documents = [
        (config.root_doc, "book.tex", config.html_title, config.author, "manual")
    ]
    config.nb_mime_priority_overrides = [("latex", "image/svg+xml", 10)]


def _outermost_pages(node: nodes.Node) -> Iterator[addnodes.start_of_file]:
    if isinstance(node, addnodes.start_of_file):
        yield node
    else:
        for child in node.children:
            yield from _outermost_pages(child)


def _numbering(chapter: int | None) -> nodes.raw:
    """TeX that gives the next chapter this number, or none."""
    tex = r"\setcounter{secnumdepth}{-1}"
    if chapter:
        tex = rf"\setcounter{{secnumdepth}}{{1}}\setcounter{{chapter}}{{{chapter - 1}}}"
    return nodes.raw("", tex, format="latex")


def _arrange(app: Sphinx, doctree: nodes.document, root: str) -> None:
    """Make the front page one preface, and number the chapters as the site does."""
    if app.builder.format != "latex":
        return
    front = next(doctree.findall(nodes.section))
    pages = list(_outermost_pages(front))
    for page in pages:
        page.parent.remove(page)
        number = app.env.toc_secnumbers.get(page["docname"], {}).get("")
        page.insert(0, _numbering(number[0] if number else None))
    # Sphinx prints the cited works at the very end.
    pages.sort(key=lambda page: page["docname"] == "bibliography")
    preface = nodes.section("", nodes.title(text="Preface"), *front[1:])
    front[1:] = [_numbering(None), preface, *pages]


def _link_exercises(tex: str) -> str:
    """sphinx-exercise leaves "??" where a chapter refers to another's exercise."""
    titles = dict(EXERCISE.findall(tex))
    return EXERCISE_LINK.sub(
        lambda link: rf"\hyperref[exercise:{link[1]}]{{{titles[link[1]]}}}", tex
    )


def _finish_tex(app: Sphinx, error: Exception | None) -> None:
    """Give Chinese its font, and a proof the title that sphinx-proof leaves out."""
    if app.builder.format == "latex" and not error:
        path = Path(app.outdir, "book.tex")
        tex = FALLBACK.sub(r"{\\chinesefont{}\g<0>}", path.read_text("utf-8"))
        tex = UNTITLED_PROOF.sub(r"\1{Proof}\2", tex)
        path.write_text(_link_exercises(tex), "utf-8")


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinxcontrib.rsvgconverter")
    app.connect("config-inited", _configure, priority=950)  # once the root is known
    app.connect("doctree-resolved", _arrange)
    app.connect("build-finished", _finish_tex)
