"""What was typed or switched counts for a button that is clicked at once."""

import pytest

from tests.browser.test_lost_work import link
from tests.browser.test_slow_network import slow  # noqa: F401
from tests.browser.test_workshop import download, share


def notes_box(app):
    dialog = share(app)
    app.expand("Its title and notes, and what it holds")
    return dialog.get_by_label("Notes", exact=True), dialog.get_by_role("button", name="Report")


def test_the_report_holds_the_notes_that_were_typed_just_before_the_click(tab, tmp_path):
    with tab(link()) as app:
        notes, report = notes_box(app)
        for attempt in range(4):
            notes.fill(text := f"Ask the ward about batch {attempt}")
            assert text in download(app.page, report, tmp_path).read_text(encoding="utf-8")


@pytest.mark.parametrize("clicks", [1, 2])
def test_a_click_waits_for_a_slow_answer_and_gives_one_file(slow, clicks):  # noqa: F811
    (app, delayed), files = slow, []
    app.page.on("download", lambda file: files.append(file))
    notes, report = notes_box(app)
    with app.page.expect_download(), delayed():
        notes.fill("Ask the ward")
        report.click(click_count=clicks)
        app.page.wait_for_timeout(1000)
    assert ["Ask the ward" in file.path().read_text(encoding="utf-8") for file in files] == [True]
