"""The record of opened tests follows one browser across tabs and a restart, until its user asks to forget it."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import LONGEST_WAIT, Driver
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from tests.workspace.conftest import customers

TABLE = customers().to_csv(index=False)
KEEPING_NOTHING = [*harness.PRODUCT, "--no-projects"]
LINK = stored.to_link(Experiment(models=lineup([ModelSpec("lda")])))


def at_the_test(context, server, name, looks_first=False):
    """A new tab, which uploads the table under this name, splits it in order and goes to its sealed test."""
    app = Driver(context.new_page(), server.url)
    app.open(f"/data?e={LINK}")
    app.upload((name, TABLE))
    if looks_first:
        app.visit("Compare")
        app.visit("Data")
    app.set_column("spend", "Role", "date")
    app.visit("Decide")
    app.select("3 Final test")
    return app


def says(app, text):
    expect(app.page.get_by_text(text)).to_be_visible(timeout=LONGEST_WAIT)
    assert app.errors == []


def test_an_opening_is_known_in_a_new_tab_and_after_a_restart_but_not_to_others_or_once_forgotten(browser):
    with browser.browser.new_context() as mine, browser.browser.new_context() as theirs:
        with harness.serving(KEEPING_NOTHING) as server:
            app = at_the_test(mine, server, "first.csv")
            app.press("Open the sealed test")
            says(app, "Opened once")
            says(at_the_test(mine, server, "second.csv"), "Opened once")
            other = at_the_test(theirs, server, "first.csv", looks_first=True)
            says(other, "test rows fitted or scored models earlier")
            expect(other.page.get_by_text("has been opened")).to_have_count(0)
            for page in [*mine.pages, *theirs.pages]:
                page.close()

        with harness.serving(KEEPING_NOTHING, port=urlsplit(server.url).port) as server:
            app = at_the_test(mine, server, "third.csv")
            says(app, "Opened once")
            app.visit("Data")
            app.expand("Your data")
            app.page.get_by_role("button", name="Forget my data").click()
            with app.page.expect_navigation(wait_until="load", url=f"{server.url}/data"):
                app.page.get_by_role("button", name="Forget it all").click()
            says(at_the_test(mine, server, "fourth.csv"), "rows have had no part")
