"""After the server restarts under an open page, what a widget shows is still what acts."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import Driver
from boundarylab.core.classroom import challenges, members, standings
from boundarylab.core.classroom.store import Store
from boundarylab.core.comparison.running import prepared
from boundarylab.core.data.generators import Generated
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.runtime.workers import InProcess
from tests.browser.test_class import join, sees
from tests.browser.test_quick_clicks import notes_box
from tests.browser.test_workshop import held

SECRET = "sessionStorage['boundarylab-secret']"


def test_a_chosen_model_and_typed_words_outlast_a_restart_and_act(browser, tmp_path):
    store, command = Store(tmp_path), [*harness.PRODUCT, "--no-projects", f"--classes={tmp_path}"]
    code = members.start(store, "teacher")
    board = prepared(Experiment(Generated(rows=200)), {}, JobCache(InProcess()))
    challenges.begin(store, "teacher", board, {}, "roc_auc", 5, [])
    with browser.new_page() as page, browser.new_page() as other:
        with harness.serving(command) as server:
            student, author = Driver(page, server.url), Driver(other, server.url)
            join(student, f"/class?code={code}", "Ana")
            student.choose("Model to hand in", "Forest")
            author.open("/")
            author.toggle("Show the best possible")
            notes_box(author)[0].fill("Ask the ward")
            with author.rerun():
                other.keyboard.press("Tab")
            author.press("Close", other.get_by_role("dialog"))
            author.visit("Learn")
            author.press("Make this a lesson", author.expand("Classes and teaching"))
            author.enter("Title", "Two moons")
            secrets = {app: app.page.evaluate(SECRET) for app in (student, author)}

        with harness.serving(command, port=urlsplit(server.url).port) as server:
            for app, secret in secrets.items():
                app.page.wait_for_function(f"old => {SECRET} !== old", arg=secret)
                app.settle()
            expect(page.get_by_role("combobox", name="Model to hand in")).to_have_value("Forest")
            student.press("Hand in")
            sees(student, "on the public half")
            assert ["forest" in tile.model for tile in standings.wall(store, "teacher")] == [True]

            expect(other.get_by_label("Title", exact=True)).to_have_value("Two moons")
            author.visit("Compare")
            assert other.get_by_label("Show the best possible", exact=True).is_checked() and held(author).best_possible
            expect(notes_box(author)[0]).to_have_value("Ask the ward")
            assert "Traceback" not in server.log.read_text()
