import json
import re

import pytest
from playwright.sync_api import expect
from sphinx.search.en import SearchEnglish

from book import browser

RESULTS = "#search-results li"


def finished(page):
    expect(page.locator(".search-summary")).to_contain_text("finished", timeout=30_000)
    page.wait_for_load_state("networkidle")
    browser.settle(page)
    return page.locator(RESULTS)


def best(results):
    """Two addresses, since the glossary may come before the chapter."""
    return results.locator("a").evaluate_all("all => all.map(link => link.href)")[:2]


def test_a_search_leads_from_the_front_page_to_the_section(open_page, site):
    page = open_page("notation.html").page
    page.goto(site.url, wait_until="commit")
    page.wait_for_url(f"{site.url}intro.html")
    page.keyboard.press("Control+k")
    page.keyboard.type("Witten-Bell\n")
    assert f"{site.url}chapters/04-smoothing.html#witten-bell" in best(finished(page))


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("perplexity", "chapters/02-perplexity.html"),
        ("birdwatching", "chapters/04-smoothing.html#ex-"),
        ("BackoffModel", "api.html#"),
    ],
)
def test_results_are_in_order_and_quote_prose(open_page, query, first):
    visit = open_page(f"search.html?q={query}")
    results = finished(visit.view(375))
    assert any(first in address for address in best(results))
    quoted = " ".join(results.all_inner_texts())
    assert query.lower() in quoted.lower()
    assert not re.search(r'\\\(|\{"|\.pdf|Contents', quoted)
    assert browser.broken_formulas(visit.page) == []
    assert not browser.scrolls_sideways(visit.page)
    assert visit.violations() == []


def test_the_index_holds_only_words_that_a_reader_can_find_on_the_page(site):
    script = (site.folder / "searchindex.js").read_text("utf-8")
    index = json.loads(script.removeprefix("Search.setIndex(").removesuffix(")"))
    stem = SearchEnglish({}).stem
    words, texts = [], []
    for name in index["docnames"]:
        parts = site.tree(f"{name}.html").xpath(
            "//article//text()[not(ancestor::script)] | //article//@alt"
        )
        texts.append(f"{' '.join(parts)} {''.join(parts)}".lower())
        words.append({stem(word) for word in set(re.findall(r"\w+", texts[-1]))})
    junk = [
        (index["docnames"][page], term)
        for term, pages in index["terms"].items()
        for page in (pages if isinstance(pages, list) else [pages])
        if term not in words[page] and term.lower().rstrip("i") not in texts[page]
    ]
    assert len(index["terms"]) > 1000
    assert junk == []
