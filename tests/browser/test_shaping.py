"""A table is shaped in the browser, and gives what the command gives."""

from playwright.sync_api import expect

from tests.pages.test_shaping import bookings

VALUE = "max(adr, 0) * (stays_in_week_nights + stays_in_weekend_nights)"
DATE = "date(arrival_date_year, arrival_date_month, arrival_date_day_of_month)"


def use(app, tool):
    with app.rerun():
        app.page.locator(".st-key-steps").get_by_text(tool, exact=True).click()
    # A drop-down closes when the page scrolls, so the panel must be in view before one is opened.
    app.page.locator(".st-key-step-editor").evaluate("panel => panel.scrollIntoView({block: 'center'})")
    app.settle()


def test_the_hotel_job_done_by_clicking_gives_the_commands_matrices(app, board, command, tmp_path):
    page, file = app.page, tmp_path / "bookings.csv"
    bookings(1500).to_csv(file, index=False)
    app.visit("Data")
    app.upload(file)
    with app.part("target"):
        app.choose("Target", "is_canceled")

    use(app, "Keep some levels")
    page.get_by_role("combobox", name="Levels").click()
    with app.rerun():
        page.get_by_role("option", name="City Hotel (1,000)").click()
    page.keyboard.press("Escape")
    app.press("Add the step")

    use(app, "Date from parts")
    app.press("Add the step")
    with app.part("split"):
        app.choose("Split", "In order of arrival_date")

    # The results follow the typing with no Enter, and answers that come meanwhile leave the text alone.
    use(app, "Column from a formula")
    box, trial = page.get_by_label("Formula", exact=True), page.locator(".st-key-step-trial")
    page.get_by_role("textbox", name="Name", exact=True).last.fill("value")
    box.press_sequentially("max(adt, 0)")
    expect(trial).to_contain_text("Did you mean adr?", timeout=30_000)
    box.fill("max(adr, 0)")
    expect(trial.get_by_test_id("stDataFrame")).to_be_visible(timeout=30_000)
    box.press_sequentially(VALUE[11:20], delay=270)
    box.press_sequentially(VALUE[20:])
    page.get_by_role("button", name="Add the step").click()  # before the last letters have been reported
    expect(page.locator(".st-key-step-row-2")).to_contain_text(VALUE, timeout=30_000)
    app.settle()

    app.visit("Decide")
    app.expand("Currency, volume, review and more")
    app.choose("Misses by row", "As in value")
    app.enter("False alarm", 60)
    app.visit("Compare")

    options = ["--target", "is_canceled", "--where", "hotel == 'City Hotel'", "--derive", f"arrival={DATE}"]
    options += ["--date", "arrival", "--derive", f"value={VALUE}", "--miss-column", "value", "--cost-fp", 60]
    models = command("compare", file, *options, "--json").json["models"]
    assert [card.matrix for card in board.cards] == [model["confusion"] for model in models]
