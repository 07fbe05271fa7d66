"""The list of columns in the browser: edits land on their rows, and each control shows what is in force."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.test_lost_work import held, link
from tests.workspace.conftest import customers

MARKUP = "<img src=x onerror=alert(1)> *b*"


@pytest.fixture
def app(tab):
    noise = pd.DataFrame(np.random.default_rng(1).random((240, 55)).round(2)).add_prefix("noise ")
    frame = pd.concat([customers().rename(columns={"spend": MARKUP}), noise], axis=1)
    with tab(link(page="data")) as opened:
        opened.upload(("wide.csv", frame.replace({"gold": "<b>gold</b>"}).to_csv(index=False)))
        yield opened


def names(app):
    return app.page.locator(".bl-columns tbody [type=text]").evaluate_all("all => all.map(each => each.value)")


def control(app, label):
    return app.page.get_by_label(label, exact=True)


def test_an_edit_lands_on_its_row_after_a_sort_a_search_and_a_turn_of_the_page_and_undo_shows(app):
    listed = app.page.locator(".bl-columns")
    assert MARKUP in names(app) and "<b>gold</b>" in listed.inner_text() and not listed.locator("img, b").count()
    app.press("Next", listed)
    assert names(app) == [f"noise {k}" for k in range(44, 55)]
    app.press("AUC alone", listed)
    assert names(app)[:2] == ["refund", "calls"]
    with app.rerun():
        listed.locator("tbody [type=checkbox]").nth(1).click()
    with app.rerun():
        control(app, "Find a column").last.fill("noise 54")
    app.open_column("noise 54")
    app.enter("Name of noise 54", "noise 54b")
    with app.rerun():
        control(app, "Predict from noise 54b").click()
    assert held(app).task.left_out == ("calls", "noise 54b")
    expect(control(app, "Predict from noise 54b")).not_to_be_checked()
    app.press("Undo")
    expect(control(app, "Predict from noise 54b")).to_be_checked()
    assert not {"feature", "unused"} & set(control(app, "Role of noise 54b").locator("option").all_inner_texts())
    app.press("Undo")
    assert names(app) == ["noise 54"]


def test_a_refused_edit_does_not_stay_shown_and_the_reason_is_in_view(app):
    before = held(app)
    app.open_column("age")
    app.enter("Name of age", "calls")
    expect(control(app, "Name of age")).to_have_value("age")
    app.set_column("plan", "Kind", "number")
    expect(control(app, "Kind of plan")).to_have_value("category")
    expect(app.page.get_by_test_id("stAlert").filter(has_text="plan")).to_be_in_viewport(ratio=1)
    with app.rerun():
        control(app, "Predict from all the columns found").click()
    with app.rerun():
        control(app, "Predict from all the columns found").click()
    expect(control(app, "Predict from all the columns found")).to_be_checked()
    app.press("Undo")
    assert held(app) == before


def test_the_keys_move_between_rows_without_editing_and_the_focus_outlasts_an_edit(app):
    before, keys = held(app), app.page.keyboard
    control(app, "Change age").focus()
    keys.press("ArrowDown")
    expect(control(app, "Change calls")).to_be_focused()
    keys.press("Enter")
    keys.press("Tab")
    keys.type("half typed")
    keys.press("Escape")
    for _ in range(2):
        keys.press("Shift+Tab")
    assert held(app) == before and names(app)[1] == "calls"
    with app.rerun():
        keys.press("Space")
    assert held(app).task.left_out == ("calls",)
    expect(control(app, "Predict from calls")).to_be_focused()


def test_a_continuous_target_is_mended_with_the_list_in_place(app):
    app.set_column("age", "Role", "target")
    expect(app.page.get_by_test_id("stAlert")).to_contain_text("continuous")
    expect(control(app, "Predict from churn")).to_be_checked()
    app.press("Cut it at its median")
    expect(app.page.locator(".bl-classes:not(:empty), .st-key-strongest-column .legend")).to_contain_text("or less")


def test_a_column_that_loses_its_special_role_is_a_feature_again(app):
    app.set_column("age", "Role", "date")
    assert held(app).split.date == "age"
    app.set_column("age", "Role", "none")
    assert held(app).split.date is None
    expect(control(app, "Predict from age")).to_be_checked()


def test_a_refusal_on_a_scrolled_page_is_in_view_and_goes_when_the_old_value_is_typed_again(app):
    app.open_column("noise 40")
    refusal = app.page.get_by_test_id("stAlert")
    for _ in range(2):  # the same refusal shows again
        app.page.get_by_text("Generators and real datasets").scroll_into_view_if_needed()
        app.enter("Name of noise 40", "calls")
        expect(refusal).to_be_in_viewport(ratio=1)
        control(app, "Name of noise 40").fill("noise 4")
        app.page.keyboard.type("0")
        app.page.keyboard.press("Enter")
        expect(refusal).to_be_hidden()
