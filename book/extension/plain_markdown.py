"""From a page's HTML, with every number and reference resolved, to plain Markdown."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

CELL_MARK = "<!--cell {}-->"  # stands in the HTML where each code cell is, or was
SOLUTION = "#### Solution"
_BREAK = "\0"
_STILL = "*On the book's web page, this figure has controls.*"


def split_page(html: str, url: str) -> list[str | int]:
    """The page as pieces of Markdown, and between them the indices of its code cells.

    `url` is the page's address. If it is empty, links within the book become words.
    """
    marked = re.sub(CELL_MARK.format(r"(\d+)"), r'<cell index="\1"></cell>', html)
    page = BeautifulSoup(marked, "html.parser")
    _add_references(page)
    for each in page.select(".headerlink, .cell pre, .cell tbody"):
        each.decompose()
    for link in page.select("a[href]"):
        address = urljoin(url, str(link["href"]))
        leaves = urlsplit(address).scheme and not str(link["href"]).startswith("#")
        link.attrs = {"href": address} if leaves else {}
    pieces = (piece.strip() for piece in _Converter().convert_soup(page).split(_BREAK))
    return [int(piece) if piece.isdigit() else piece for piece in pieces if piece]


def _add_references(page: BeautifulSoup) -> None:
    """End with the works cited, which each citation gives in its tooltip."""
    works = {str(link["title"]) for link in page.select(".bibtex-citation a[title]")}
    if works:
        page.append(page.new_tag("h2", string="References"))
        page.extend(page.new_tag("p", string=work) for work in sorted(works))


def _classes(element: Tag) -> list[str]:
    return element.get_attribute_list("class")


def _language(listing: Tag) -> str:
    frame = listing.find_parent(class_=re.compile("^highlight-"))
    return _classes(frame)[0].removeprefix("highlight-") if frame else ""


def _tex(formula: Tag) -> str:
    """On one line, or inside a quotation each line's `>` would join the formula."""
    text = "".join(formula.find_all(string=True, recursive=False))
    return " ".join(text.strip()[2:-2].split())  # without \( \) or \[ \]


def _block(*paragraphs: str) -> str:
    return "\n\n" + "\n\n".join(each.strip() for each in paragraphs) + "\n\n"


class _Converter(MarkdownConverter):
    """`convert_TAG` is given an element, and the Markdown of all that is inside it."""

    def __init__(self) -> None:
        super().__init__(
            heading_style="atx",
            bullets="-",
            escape_misc=True,
            wrap=True,
            wrap_width=None,  # one line a paragraph
            code_language_callback=_language,
        )

    def _inside(self, element: Tag, selector: str) -> list[str]:
        return [self.process_tag(each).strip() for each in element.select(selector)]

    def escape(self, text: str, parent_tags: set[str]) -> str:
        # Jupyter looks for formulas again after it has read the Markdown's escapes.
        return super().escape(text, parent_tags).replace("$", r"<span>\$</span>")

    def convert_cell(self, element: Tag, text: str, **_: Any) -> str:
        return f"{_BREAK}{element['index']}{_BREAK}"

    def convert_hN(self, n: int, *arguments: Any) -> str:
        return _BREAK + super().convert_hN(n, *arguments)

    def convert_span(self, element: Tag, text: str, **_: Any) -> str:
        if "math" in _classes(element):
            return f"${_tex(element)}$"
        is_caption = "caption-number" in _classes(element)
        if is_caption and not element.find_parent(class_="admonition-title"):
            return f"**{text.strip()}.** "
        return text

    def convert_div(self, element: Tag, text: str, parent_tags: set[str]) -> str:
        classes = _classes(element)
        if "math" in classes:
            number = element.select_one(".eqno")
            tag = rf" \tag{{{number.text.strip('()')}}}" if number else ""
            return _block(f"$${_tex(element)}{tag}$$")
        if "cell" in classes:  # Running it brings back all but its caption.
            note = [_STILL] if element.select(".widget") else []
            return _block(*self._inside(element, "figcaption, caption"), *note)
        if "admonition" in classes:
            return self._admonition(element, text.strip())
        return super().convert_div(element, text, parent_tags)

    def _admonition(self, element: Tag, text: str) -> str:
        classes = _classes(element)
        title, _, body = text.partition("\n\n")
        title = " ".join(title.split())
        if "exercise" in classes:
            return _BREAK + _block(f"### {title}", body)
        if "solution" in classes:  # It holds cells, so only a heading can fold it.
            return f"{_BREAK}{SOLUTION}{_BREAK}{body}"
        if element.select_one(":scope > .admonition-title"):
            text = _block(f"**{title}**", body)
        return self.convert_blockquote(element, text, set())

    def convert_ol(self, element: Tag, text: str, parent_tags: set[str]) -> str:
        if "choices" not in _classes(element):
            return super().convert_ol(element, text, parent_tags)
        options, reasons = (
            [f"({chr(ord('a') + i)}) {each}" for i, each in enumerate(parts)]
            for parts in (self._inside(element, "label"), self._inside(element, ".why"))
        )
        answer = "<details><summary>Answer</summary>", *reasons, "</details>"
        return _block(*options, *answer)
