"""The built site, served under a sub-path, and Chromium. `make test-site` runs these.

Typesetting a chapter takes seconds, so all the tests of a page share one load of it.
"""

import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import lxml.html
import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import sync_playwright

from book import browser

HTML = Path(__file__).parents[2] / "_build" / "html"
SUB_PATH = "/some/course/"
REDIRECT = "index.html"
PAGES = sorted(
    name
    for name in (path.relative_to(HTML).as_posix() for path in HTML.rglob("*.html"))
    if not name.startswith("_") and name != REDIRECT
)
AXE = Path(__file__).with_name("axe.js").read_text("utf-8")


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if not self.path.startswith(SUB_PATH):
            return self.send_error(404)
        self.path = "/" + self.path.removeprefix(SUB_PATH)
        return super().do_GET()

    def log_message(self, *arguments):
        pass


class Site:
    folder, pages = HTML, PAGES

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}{SUB_PATH}"

    def file(self, url):
        return HTML / unquote(urlsplit(url).path).removeprefix(SUB_PATH)

    @staticmethod
    @cache
    def tree(name):
        return lxml.html.document_fromstring((HTML / name).read_text("utf-8"))


class Reader:
    """A reader with a keyboard and a touch screen. Nothing that they load is cached."""

    def __init__(self, chromium, site):
        self.site, self.loaded = site, []
        self.page = chromium.new_page(has_touch=True, reduced_motion="reduce")
        self.problems = browser.watch(self.page, site.url)
        self.page.on("response", lambda response: self.loaded.append(response.url))

    def open(self, name):
        self.page.goto("about:blank")
        self.page.set_viewport_size({"width": 1400, "height": 800})
        self.page.emulate_media(media="screen", color_scheme="light")
        self.loaded.clear()
        self.problems.clear()
        self.page.goto(self.site.url + name)
        browser.settle(self.page)
        return self

    def view(self, width, theme="light"):
        """The page on such a screen. The site follows the system's theme."""
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.emulate_media(media="screen", color_scheme=theme)
        browser.settle(self.page)
        assert self.page.evaluate("document.documentElement.dataset.theme") == theme
        return self.page

    def violations(self):
        """What axe-core finds that is serious or critical."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE_SCRIPT)
        return self.page.evaluate(AXE)


def pytest_generate_tests(metafunc):
    if "visit" in metafunc.fixturenames:
        each = [pytest.param(p, marks=pytest.mark.xdist_group(p)) for p in PAGES]
        metafunc.parametrize("visit", each, indirect=True, scope="module")


@pytest.fixture(scope="session", autouse=True)
def site():
    if not PAGES:
        pytest.fail("there is no site in _build/html: run `make book`", pytrace=False)
    handler = partial(Handler, directory=HTML)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Site(server.server_port)
        server.shutdown()


@pytest.fixture(scope="session")
def reader(site):
    with sync_playwright() as playwright, browser.launch(playwright) as chromium:
        yield Reader(chromium, site)


@pytest.fixture(scope="module")
def visit(request, reader):
    """The reader at each page in turn, with its solutions open."""
    browser.unfold(reader.open(request.param).page)
    return reader


@pytest.fixture
def open_page(reader):
    """Load a page afresh. The test fails if the page meets an error."""
    yield reader.open
    assert reader.problems == []
