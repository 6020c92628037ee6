"""The links between the site's files, and how much the book holds."""

import re
from urllib.parse import unquote, urljoin, urlsplit

import pytest


@pytest.fixture(scope="module")
def chapters(site):
    return {
        name: site.tree(name) for name in site.pages if name.startswith("chapters/")
    }


@pytest.fixture(scope="module")
def numbered(chapters):
    found = {
        name: tree for name, tree in chapters.items() if re.search(r"/\d\d-", name)
    }
    assert len(found) >= 13
    return found


def test_every_link_anchor_image_and_download_exists(site):
    ids = {site.folder / p: set(site.tree(p).xpath("//@id")) for p in site.pages}
    broken, checked = [], 0
    for name in site.pages:
        for link in site.tree(name).xpath("//@href | //@src | //form/@action"):
            if urlsplit(link).scheme in ("http", "https", "mailto", "data"):
                continue
            url = urljoin(site.url + name, link)
            file, anchor = site.file(url), unquote(urlsplit(url).fragment)
            exists = url.startswith(site.url) and file.is_file()
            if not exists or (anchor and anchor not in ids.get(file, ())):
                broken.append(f"{name}: {link}")
            checked += 1
    assert checked > 1000
    assert broken == []


def test_no_role_or_formula_is_left_as_markdown(site):
    literal = "self::pre or self::code or self::script or contains(@class, 'math ')"
    prose = f"//article//text()[not(ancestor::*[{literal}])]"
    markup = re.compile(r"\{(num|numref|eq|ref|doc|cite:\w|prf:ref)\}|\$\S*[\\^_]\S*\$")
    left = [
        f"{name}: {text}"
        for name in site.pages
        for text in site.tree(name).xpath(prose)
        if markup.search(text)
    ]
    assert left == []


def test_there_are_100_exercises_each_with_a_solution(chapters):
    exercises = [e for tree in chapters.values() for e in tree.find_class("exercise")]
    assert len(exercises) >= 100
    for exercise in exercises:
        (solution,) = exercise.xpath("following-sibling::*[1]")
        assert "solution" in solution.classes, exercise.get("id")
        assert len(solution.text_content().split()) > 5, exercise.get("id")


def test_there_are_80_figures_each_with_a_caption_and_alt_text(chapters):
    figures = [figure for tree in chapters.values() for figure in tree.iter("figure")]
    assert len(figures) >= 80
    for figure in figures:
        assert figure.xpath(".//img/@alt")[0].strip(), figure.get("id")
        assert figure.find_class("caption-text"), figure.get("id")


@pytest.mark.parametrize("kind", ["widget", "question"])
def test_every_numbered_chapter_has_a(numbered, kind):
    assert [name for name, tree in numbered.items() if not tree.find_class(kind)] == []
