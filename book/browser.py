"""Open a page of the built book in Chromium, and find what is wrong with it.

The preview and the tests of the site share these checks.
"""

from __future__ import annotations

import re
import shutil

from playwright.sync_api import Browser, Page, Playwright, Request, Response, Route

SETTLE = """async () => {
    await window.MathJax?.startup?.promise;
    for (const _ of [1, 2]) {  // The first frame may ask for a font.
        await new Promise(requestAnimationFrame);
        await document.fonts.ready;
    }
}"""
UNFOLD = """() => {
    document.querySelectorAll('.toggle-hidden')
        .forEach(each => each.classList.remove('toggle-hidden'));
    document.querySelectorAll('article details').forEach(each => each.open = true);
}"""
BROKEN_FORMULAS = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    return [
        ...all('mjx-merror').map(each => each.dataset.mjxError),
        ...all('mjx-assistive-mml mtext[mathcolor=red]')
            .map(each => 'undefined macro ' + each.textContent),
        ...all('.math:not(:has(mjx-container))')
            .map(each => 'not typeset: ' + each.textContent),
    ];
}"""


def launch(playwright: Playwright) -> Browser:
    """`chromium` from PATH, or else Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"))


def watch(page: Page, site: str) -> list[str]:
    """A list that gathers the page's errors. Requests outside `site` are stopped."""
    problems: list[str] = []

    def stop(route: Route) -> None:
        problems.append(f"request outside the site: {route.request.url}")
        route.abort()

    def answered(response: Response) -> None:
        if response.status >= 400:
            problems.append(f"status {response.status}: {response.url}")

    def failed(request: Request) -> None:
        if request.failure != "net::ERR_ABORTED":  # as when the reader moves on
            problems.append(f"request failed: {request.url}")

    page.route(re.compile(f"^(?!{re.escape(site)})"), stop)
    page.on("requestfailed", failed)
    page.on("response", answered)
    page.on("pageerror", lambda error: problems.append(f"script: {error}"))
    page.on("console", lambda m: problems.append(m.text) if m.type == "error" else None)
    return problems


def settle(page: Page) -> None:
    """Wait until the formulas are typeset, the fonts loaded and the page drawn."""
    page.evaluate(SETTLE)


def unfold(page: Page) -> None:
    """Open every solution and folded cell."""
    page.evaluate(UNFOLD)
    settle(page)


def broken_formulas(page: Page) -> list[str]:
    return [f"MathJax: {message}" for message in page.evaluate(BROKEN_FORMULAS)]


def scrolls_sideways(page: Page) -> bool:
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
