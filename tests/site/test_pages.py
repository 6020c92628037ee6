"""What must hold of every page. The tests of a page run in this order, on one load.

The checks of layout come before axe-core, which thins the page: see axe.js.
"""

import gzip
from functools import cache

from book import browser

DESKTOP, PHONE = 1400, 375
WIDGETS = "figure .widget"
SLIDERS = "input[type=range]"
BUTTONS = "button:not([role=toolbar] *, [aria-disabled])"


@cache
def compressed_size(path):
    return len(gzip.compress(path.read_bytes(), compresslevel=5))


def test_the_first_load_is_at_most_2_mb_compressed(visit, site):
    files = {site.file(url) for url in visit.loaded}
    assert 0 < sum(map(compressed_size, files)) <= 2_000_000


def test_every_formula_is_typeset(visit):
    assert browser.broken_formulas(visit.page) == []


def test_every_image_is_drawn(visit):
    blank = "all => all.filter(each => !each.naturalWidth).map(each => each.src)"
    assert visit.page.eval_on_selector_all("img", blank) == []


def test_a_phone_does_not_scroll_sideways(visit):
    assert not browser.scrolls_sideways(visit.view(PHONE, "dark"))


def test_a_phone_cuts_nothing_off_without_a_hint(visit):
    cut_off = """() => [...document.querySelectorAll('article :not(mjx-container *)')]
        .filter(box => box.clientWidth > 1 && box.scrollWidth > box.clientWidth + 2)
        .filter(box => getComputedStyle(box).overflowX !== 'visible')
        .filter(box => !getComputedStyle(box).boxShadow.includes('inset'))
        .map(box => box.outerHTML.slice(0, 100) + box.textContent.slice(0, 100))"""
    assert visit.view(PHONE, "dark").evaluate(cut_off) == []


def test_axe_finds_nothing_serious_in_dark_on_a_phone(visit):
    visit.view(PHONE, "dark")
    assert visit.violations() == []


def test_figures_keep_a_white_ground_and_their_hues_in_dark(visit):
    looks = """all => all.map(getComputedStyle)
        .map(style => `${style.backgroundColor} ${style.filter}`)"""
    found = visit.view(PHONE, "dark").eval_on_selector_all("article img", looks)
    assert set(found) <= {"rgb(255, 255, 255) brightness(0.9)"}


def shown(widget):
    return widget.evaluate("widget => widget.querySelector('.widget-views').innerHTML")


def assert_responds(widget, control, actions):
    """Some action must change what the widget shows."""
    before = shown(widget)
    for action in actions:
        action()
        if shown(widget) != before:
            return
    name = widget.evaluate("widget => widget.closest('figure').id")
    raise AssertionError(f"{name}: nothing changes with {control}")


def presses(page, *keys):
    return [lambda key=key: page.keyboard.press(key) for key in keys]


def put_back(control):
    """Return a function that restores a control, since one may switch off another."""
    undo = control.evaluate_handle("""control => {
        const input = control.querySelector(':checked') ?? control, value = input.value;
        return () => input.type === 'radio' ? input.click()
            : (input.value = value, input.dispatchEvent(new Event('input')));
    }""")
    return lambda: undo.evaluate("undo => undo()")


def assert_explains_only(question, chosen):
    whys = "all => all.map(why => why.checkVisibility() && why.innerText.length > 5)"
    visible = question.locator(".why").evaluate_all(whys)
    assert len(visible) >= 2
    assert visible == [number == chosen for number in range(len(visible))]


def taps_along(slider):
    box = slider.bounding_box()
    places = [{"x": x, "y": box["height"] / 2} for x in (box["width"] - 4, 4)]
    return [lambda place=place: slider.tap(position=place) for place in places]


def test_widgets_respond_to_touch(visit):
    for widget in visit.view(PHONE, "dark").locator(WIDGETS).all():
        for slider in widget.locator(SLIDERS).all():
            restore = put_back(slider)
            assert_responds(widget, slider, taps_along(slider))
            restore()
        for group in widget.get_by_role("radiogroup").all():
            restore = put_back(group)
            assert_responds(
                widget, group, [o.tap for o in group.locator("input").all()]
            )
            restore()
        for row in widget.get_by_role("toolbar").all():
            assert_responds(widget, row, [row.locator("[aria-pressed=false]").last.tap])
        for _ in range(widget.locator(BUTTONS).count()):
            button = widget.locator(BUTTONS).last
            assert_responds(widget, button, [button.tap])


def test_questions_respond_to_touch(visit):
    for question in visit.view(PHONE, "dark").locator(".question").all():
        assert_explains_only(question, None)
        question.locator("label").first.tap()
        assert_explains_only(question, 0)


def test_the_menu_opens_on_a_phone(visit):
    page = visit.view(PHONE, "dark")
    link = page.locator("nav.bd-links a").first
    assert not link.is_visible()
    page.locator(".bd-header-article .primary-toggle").tap()
    link.tap(trial=True)  # It is on the screen, and nothing covers it.
    page.keyboard.press("Escape")


def test_axe_finds_nothing_serious_in_light_on_a_desktop(visit):
    assert not browser.scrolls_sideways(visit.view(DESKTOP))
    assert visit.violations() == []


def test_widgets_respond_to_the_keyboard(visit):
    page = visit.view(DESKTOP)
    assert page.locator(f"{WIDGETS}:not([data-ready])").count() == 0
    for widget in page.locator(WIDGETS).all():
        assert widget.locator("input, button").count() > 0
        for slider in widget.locator(SLIDERS).all():
            restore = put_back(slider)
            slider.focus()
            keys = presses(page, "ArrowRight", "ArrowLeft", "Home", "End")
            assert_responds(widget, slider, keys)
            restore()
        for group in widget.get_by_role("radiogroup").all():
            restore = put_back(group)
            group.locator(":checked").focus()
            keys = ["ArrowRight"] * group.locator("input").count()
            assert_responds(widget, group, presses(page, *keys))
            restore()
        for row in widget.get_by_role("toolbar").all():
            row.locator("[tabindex='0']").focus()
            assert_responds(widget, row, presses(page, "ArrowRight", "ArrowLeft"))
        for _ in range(widget.locator(BUTTONS).count()):
            button = widget.locator(BUTTONS).last
            button.focus()
            assert_responds(widget, button, presses(page, "Enter"))


def test_questions_respond_to_the_keyboard(visit):
    page = visit.view(DESKTOP)
    for question in page.locator(".question").all():
        options = question.locator("input[type=radio]")
        options.first.focus()
        for number in range(options.count()):
            page.keyboard.press("ArrowDown" if number else "Space")
            assert_explains_only(question, number)


def test_a_widget_has_a_still_for_print_alone(visit):
    visible = """figures => figures.map(figure => ['img', '.widget']
        .filter(part => figure.querySelector(part).checkVisibility()).join())"""
    figures = visit.page.locator("figure:has(.widget)")
    assert set(figures.evaluate_all(visible)) <= {".widget"}
    visit.page.emulate_media(media="print")
    assert set(figures.evaluate_all(visible)) <= {"img"}


def test_no_error_failed_request_or_request_to_another_host(visit):
    assert visit.problems == []
