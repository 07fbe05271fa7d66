"""The board that a first visit shows while Streamlit starts."""

import pytest
from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import LONGEST_WAIT, Driver

_CARDS = """() => [...document.querySelectorAll('.bl-card[aria-busy=false]')].map(card => ({
    box: card.getBoundingClientRect().toJSON(), words: card.innerText, ink: getComputedStyle(card).color,
    regions: card.querySelector('.bl-regions').toDataURL()}))"""


def without_streamlit(page):
    held = []
    page.route("**/_stcore/h*", lambda request: held.append(request))  # it asks for these before it connects

    def release():
        page.unroute("**/_stcore/h*")

    return release


@pytest.mark.parametrize(("width", "scheme"), [(1440, "light"), (390, "dark")])
def test_it_is_the_very_board_that_then_takes_its_place(browser, server, width, scheme):
    with browser.new_context(viewport={"width": width, "height": 900}, color_scheme=scheme) as context:
        app = Driver(context.new_page(), server.url)
        release = without_streamlit(app.page)
        app.page.goto(server.url)
        expect(app.page.locator("#bl-opening .bl-card[aria-busy=false]")).to_have_count(4, timeout=LONGEST_WAIT)
        app.page.evaluate("document.fonts.ready")
        app.painted()
        first = app.page.evaluate(_CARDS)
        asked = len(app.requests)
        with app.rerun():
            release()
        assert not [url for url in app.requests[asked:] if "/_board/" in url and "plotly" not in url]
        assert app.page.locator("#bl-opening").count() == 0
        assert app.page.evaluate(_CARDS) == first
        assert app.errors == []


@pytest.mark.parametrize(("path", "stored"), [("/?e=any", ""), ("/", "localStorage.sidebarWidth = 500")])
def test_it_keeps_away_where_the_page_would_differ_from_it(browser, server, path, stored):
    with browser.new_context() as context:
        context.add_init_script(stored)
        page = context.new_page()
        without_streamlit(page)
        with page.expect_request("**/_stcore/health"):
            page.goto(server.url + path)
        assert page.locator(".bl-board").count() == 0


@pytest.mark.parametrize("answer", [lambda request: None, lambda request: request.abort()], ids=["never", "an error"])
def test_the_app_starts_whatever_answer_it_gets(browser, server, answer):
    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/_board/parts/**", answer, times=1)
        Driver(page, server.url).open()
        assert page.locator("#root .bl-card[aria-busy=false]").count() == 4


def test_both_boards_show_under_a_path_of_the_servers_own(context):
    with harness.serving(path="/lab") as server, context.new_page() as page:
        app, release = Driver(page, server.url), without_streamlit(page)
        page.goto(server.url)
        expect(page.locator("#bl-opening .bl-card[aria-busy=false]")).to_have_count(4, timeout=LONGEST_WAIT)
        with app.rerun():
            release()
        app.slide("Neighbours k", 3)
        assert page.locator("#root .bl-card[aria-busy=false]").count() == 4
        assert page.get_by_text("n_neighbors=3").is_visible()
