"""What the site's own scripts and styles do for a reader, tried on one chapter."""

import pytest
from playwright.sync_api import expect

from book import browser

CHAPTER = "chapters/04-smoothing.html"


def scroll_to(page, section, below=0):
    top = "(section, below) => scrollBy(0, section.getBoundingClientRect().top + below)"
    page.locator(f"section#{section}").evaluate(top, below)


def test_reading_at_a_desk(open_page):
    page = open_page(f"{CHAPTER}#kneser-ney").page
    expect(page.locator("#kneser-ney > h2")).to_be_in_viewport()

    current = page.locator("#page-contents a.active")
    for section in ("exercises", "church-gale", "witten-bell"):
        scroll_to(page, section, below=200)  # Its heading is never on the screen.
        expect(current).to_have_attribute("href", f"#{section}")
    page.evaluate("scrollTo(0, 0)")
    expect(current).to_have_count(0)
    expect(page.locator("button.enlarge:visible")).to_have_count(0)

    solution = page.locator("div.solution").first
    expect(solution.locator("section")).to_be_hidden()
    solution.locator("button.toggle-button").focus()
    page.keyboard.press("Enter")
    expect(solution.locator("section")).to_be_visible()
    expect(page.locator(":focus")).to_have_css("outline-style", "solid")


def test_reading_on_a_phone(open_page):
    page = open_page(CHAPTER).view(375)
    for item in page.locator(".bd-header-article :is(a, button):visible").all():
        expect(item).to_be_in_viewport(ratio=0.99)
    page.locator(".bd-header-article .secondary-toggle").tap()
    page.locator("#page-contents a[href='#katz-back-off']").tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#katz-back-off > h2")).to_be_in_viewport()

    page.locator("button.enlarge:visible").first.tap()
    image = page.locator("dialog.enlarged img")
    assert image.bounding_box()["width"] > 375 / 0.9
    page.get_by_role("button", name="Close").tap()
    expect(image).to_have_count(0)

    page.locator("mjx-container[data-more-right]").first.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("mjx-container[data-more-left]")).to_have_count(1)


def test_print_is_light_with_open_solutions_and_no_menus(open_page):
    page = open_page("chapters/02-perplexity.html").view(900, "dark")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    expect(page.locator("h1:visible")).to_have_count(1)
    expect(page.locator("div.solution > section").last).to_be_visible()
    expect(page.locator("nav:visible, button:visible")).to_have_count(0)
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


@pytest.mark.parametrize(("width", "theme"), [(1400, "dark"), (375, "light")])
def test_axe_finds_nothing_serious_in_the_menus(open_page, width, theme):
    """Every page is checked in the other two pairings of width and theme."""
    visit = open_page("intro.html")
    page = visit.view(width, theme)
    assert visit.violations() == []
    page.locator(".search-button__button:visible").click()
    assert visit.violations() == []
    page.keyboard.press("Escape")
    if width == 375:
        page.locator(".bd-header-article .primary-toggle").tap()
        assert visit.violations() == []


def test_the_checks_notice_a_faulty_page(open_page, site):
    visit = open_page("notation.html")
    faults = r"""<p style="color: #bbb; width: 200vw">Faint and wide</p>
        <span class="math">\(\frac{1}\)</span> <span class="math">\(\nosuch\)</span>
        <img alt="Missing" src="missing.png"> <img alt="Outside" src="/other.png">"""
    add = "(text, faults) => text.insertAdjacentHTML('beforeend', faults)"
    visit.page.locator("article > section").evaluate(add, faults)
    visit.page.evaluate("MathJax.typesetPromise()")
    assert len(browser.broken_formulas(visit.page)) == 2
    assert browser.scrolls_sideways(visit.page)
    assert any("Faint and wide" in each for each in visit.violations())
    assert f"status 404: {site.url}missing.png" in visit.problems
    assert any(each.startswith("request outside") for each in visit.problems)
    visit.problems.clear()
