"""A page that is left alone asks the server for nothing, beyond a class member's one poll."""

from benchmarks import harness
from benchmarks.driver import Driver
from boundarylab.core.classroom import members, polls
from boundarylab.core.classroom.store import Store
from tests.browser.test_class import join, sees
from tests.browser.test_lost_work import link

ALONE = 2000  # milliseconds; longer than any pause between two polls, or before an edit is sent again


def while_left_alone(app, milliseconds=ALONE):
    """The script runs that end, and the addresses that the page asks for, while nobody touches it."""
    runs, requests = app.runs, len(app.requests)
    app.page.wait_for_timeout(milliseconds)
    return app.runs - runs, app.requests[requests:]


def test_no_page_runs_again_by_itself(tab):
    with tab(link(page="data")) as app:
        for page in ("Compare", "Triage", "Tune", "Inspect", "Explain", "Decide", "Learn", "Data"):
            app.visit(page)
            if page == "Tune":
                app.tune()
                app.page.get_by_text("On new rows, expect").wait_for()
            app.page.locator(".st-key-progress").wait_for(state="detached")  # a search redraws until it ends
            app.settle()
            assert (page, while_left_alone(app)[0]) == (page, 0)


def test_each_question_redraws_a_students_page_once_and_leaves_one_poll(browser, tmp_path):
    store = Store(tmp_path)
    code = members.start(store, "teacher")
    with harness.serving([*harness.PRODUCT, f"--classes={tmp_path}"]) as server, browser.new_page() as page:
        student = Driver(page, server.url)
        student.open("/class")
        assert while_left_alone(student)[0] == 0
        with page.expect_request("**/plotly.min.js"):  # the last of the board's scripts, which it fetches ahead
            join(student, f"/class?code={code}", "Ana")
        before = student.runs
        for question in ("Will it overfit?", "And now?"):
            polls.ask(store, "teacher", question, ["Yes", "No"])
            sees(student, question)
        requests = while_left_alone(student, 6000)[1]
        assert student.runs - before == 2
        assert {url.partition("?")[0] for url in requests} <= {f"{server.url}/_board/class"}
        assert len(requests) <= 1  # each waits at the server for 10 s

        page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        polls.ask(store, "teacher", "Is anyone there?", ["Yes", "No"])
        assert while_left_alone(student) == (0, [])  # a hidden tab takes none of the browser's six connections
        page.evaluate("delete document.hidden")
        sees(student, "Is anyone there?")
