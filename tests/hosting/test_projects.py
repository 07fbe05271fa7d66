"""Work outlasts a killed server, and on a shared server only the browser that made it can reach it."""

from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import LONGEST_WAIT, Driver
from tests.browser.screen import Board
from tests.browser.test_lost_work import TABLE, datasets, held, link
from tests.browser.test_quick_clicks import notes_box
from tests.workspace.conftest import customers

pytestmark = pytest.mark.slow

SECRET, UNLINKED = "sessionStorage['boundarylab-secret']", "sessionStorage['boundarylab-unlinked']"
ASKED_FOR_THE_FILE = "Links carry no data"


def tab(context, server, path="/"):
    app = Driver(context.new_page(), server.url)
    app.open(path)
    return app


def sees(app, text):
    expect(app.page.get_by_text(text).first).to_be_visible(timeout=LONGEST_WAIT)


def recent(app):
    return app.page.locator(".st-key-recent strong").all_inner_texts()


def kill(server):
    """Ends the server and the command that started it outright, so that neither can save or tidy anything."""
    command = psutil.Process(server.pid)
    family = [*command.children(recursive=True), command]
    for process in family:
        process.kill()
    psutil.wait_procs(family, timeout=10)


def forget(app):
    app.visit("Data")
    app.expand("Your data")
    app.page.get_by_role("button", name="Forget my data").click()
    with app.page.expect_navigation(wait_until="load", url=f"{app.url}/data"):
        app.page.get_by_role("button", name="Forget it all").click()
    app.await_choice("Dataset", "Moons")


def test_a_kill_in_mid_edit_loses_nothing_before_it_for_a_new_tab_or_for_the_one_that_stayed_open(browser, tmp_path):
    home, kept = {"BOUNDARYLAB_HOME": str(tmp_path)}, tmp_path / "projects"
    with browser.browser.new_context() as first, browser.browser.new_context() as second:
        with harness.serving(environment=home) as server:
            app = tab(first, server, link(page="data"))
            assert not kept.exists()
            app.upload(TABLE)
            app.visit("Learn")
            app.press("Make this a lesson", app.expand("Classes and teaching"))
            app.enter("Title", "Who leaves?")
            app.visit("Compare")
            with app.rerun():
                Board(app.page).button("Pin k-NN").click()
            app.turn("k-NN", "Neighbours k", 3)
            app.page.locator(".bl-runs").scroll_into_view_if_needed()
            name = app.page.get_by_label("Name of run").first.get_attribute("aria-label")
            app.enter(name, "Close neighbours")
            notes_box(app)[0].fill("Ask the ward")
            with app.rerun():
                app.page.keyboard.press("Tab")
            app.press("Close", app.page.get_by_role("dialog"))
            app.visit("Decide")
            app.select("4 Hand over")
            app.upload(("next.csv", customers(7).drop(columns="churn").to_csv(index=False)), "to predict")
            app.select("3 Final test")
            app.press("Open the sealed test")
            sees(app, "Opened once")
            app.visit("Compare")
            with app.rerun():
                app.page.reload()
            app.enter("Miss", 4)
            secret = app.page.evaluate(SECRET)
            app.page.get_by_label("Miss", exact=True).fill("5")
            app.page.keyboard.press("Enter")
            kill(server)
            first.set_offline(True)

        with harness.serving(environment=home, port=urlsplit(server.url).port) as server:
            new = tab(second, server)
            assert recent(new) == ["customers.csv"]
            new.press("customers.csv")
            assert held(new).decision.miss in (4, 5) and Board(new.page).card("k-NN").settings == "Neighbours k = 3"
            expect(new.page.get_by_test_id("pinned-card")).to_have_count(1)
            assert "miss" in new.page.get_by_role("button", name="Undo").get_attribute("title")
            new.page.locator(".bl-runs").scroll_into_view_if_needed()
            expect(new.page.get_by_label(name, exact=True)).to_have_value("Close neighbours")
            expect(notes_box(new)[0]).to_have_value("Ask the ward")
            new.press("Close", new.page.get_by_role("dialog"))
            new.visit("Decide")
            new.select("4 Hand over")
            sees(new, "7 rows, 7 with an answer")
            new.select("3 Final test")
            sees(new, "Opened once")
            new.visit("Learn")
            new.press("Make this a lesson", new.expand("Classes and teaching"))
            expect(new.page.get_by_label("Title", exact=True)).to_have_value("Who leaves?")
            new.visit("Compare")

            first.set_offline(False)
            app.page.wait_for_function(f"old => {SECRET} !== old", arg=secret)
            expect(app.page.get_by_text("Last: miss 4 → 5")).to_be_attached(timeout=LONGEST_WAIT)
            app.enter("Miss", 6)
            assert len(list(kept.glob("*.project"))) == 1 and Board(app.page).classes == ["no", "yes"]

            new.enter("Miss", 7)
            sees(new, "was changed in another tab")
            assert "customers.csv (2) (your data)" in datasets(new) and len(list(kept.glob("*.project"))) == 2

            with browser.browser.new_context(extra_http_headers={"X-Forwarded-For": "192.0.2.1"}) as proxied:
                visitor = tab(proxied, server, link(held(new)))
                sees(visitor, ASKED_FOR_THE_FILE)
                visitor.press("Go on without it")
                assert recent(visitor) == []

            forget(new)
            assert list(kept.iterdir()) == []
            assert app.errors == new.errors == [] and "Traceback" not in server.log.read_text()


def test_on_a_shared_server_a_project_is_only_for_the_browser_that_made_it(browser, tmp_path):
    shared = [*harness.PRODUCT, f"--projects={tmp_path}", "--allow-host=lab.example.org"]
    with browser.browser.new_context() as mine, browser.browser.new_context() as theirs:
        with harness.serving(shared) as server:
            app = tab(mine, server, link(page="data"))
            app.upload(TABLE)
            app.press("Projects", app.expand("Your data"))
            dialog = app.page.get_by_role("dialog")
            app.press("Rename", dialog)
            app.enter("New name", name := "**Mine** <i>:red[x]</i>")
            expect(dialog.locator("strong")).to_have_text(name)
            assert str(tmp_path) not in dialog.inner_text()
            address, stored = urlsplit(app.page.url), app.page.evaluate(UNLINKED)
            (file,) = tmp_path.rglob("*.project")
            assert file.stem in stored
            app.page.close()

        with harness.serving(shared) as server:
            other = tab(theirs, server)
            assert recent(other) == []
            # It is given all that the owner's tab had but the cookie: the address, and the project's id.
            other.page.evaluate(
                f"([stored, query]) => {{ {UNLINKED} = stored; {SECRET} = 'old'; "
                "sessionStorage['boundarylab-query'] = query }",
                [stored, f"?{address.query}"],
            )
            other.open(f"/?{address.query}")
            sees(other, ASKED_FOR_THE_FILE)
            other.press("Go on without it")
            forget(other)

            app = tab(mine, server)
            assert recent(app) == [name]
            app.press("Mine")
            assert Board(app.page).classes == ["no", "yes"]
            app.visit("Data")
            app.press("Projects", app.expand("Your data"))
            app.press("Delete", app.page.get_by_role("dialog"))
            assert file.exists()
            app.press("Delete it, with no Undo")
            sees(app, "There are no projects yet")
            assert not file.exists() and "Traceback" not in server.log.read_text()


def test_what_is_forgotten_in_one_browser_is_not_written_again_by_another_of_the_same_computer(browser, tmp_path):
    with (
        browser.browser.new_context() as first,
        browser.browser.new_context() as second,
        harness.serving(environment={"BOUNDARYLAB_HOME": str(tmp_path)}) as server,
    ):
        app = tab(first, server, link(page="data"))
        app.upload(TABLE)
        other = tab(second, server)
        other.press(TABLE[0])
        assert Board(other.page).classes == ["no", "yes"]
        forget(app)
        other.enter("Miss", 4)
        other.visit("Data")
        other.await_choice("Dataset", "Moons")
        assert not any(TABLE[0].encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
