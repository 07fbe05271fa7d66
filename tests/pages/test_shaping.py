"""Steps are made, edited and undone on the Data page."""

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.steps import Step

MONTHS = ["January", "February", "March", "April"]
ROWS = 240


def bookings(rows=ROWS):
    """Two hotels' bookings, with the arrival's date in three columns."""
    random = np.random.default_rng(0)
    lead = random.integers(0, 200, rows)
    return pd.DataFrame(
        {
            "hotel": np.where(np.arange(rows) < rows // 3, "Resort Hotel", "City Hotel"),
            "is_canceled": (lead + random.normal(0, 60, rows) > 120).astype(int),
            "lead_time": lead,
            "arrival_date_year": random.choice([2015, 2016], rows),
            "arrival_date_month": random.choice(MONTHS, rows),
            "arrival_date_day_of_month": random.integers(1, 29, rows),
            "stays_in_weekend_nights": random.integers(0, 3, rows),
            "stays_in_week_nights": random.integers(1, 6, rows),
            "adr": random.normal(90, 45, rows).round(2),
            "meal": random.choice(["*BB*", "HB", "FB"], rows),
        }
    )


@pytest.fixture
def data(visit):
    visit.open("data")
    visit.upload("bookings.csv", bookings().to_csv(index=False))
    assert visit.work.comparison.problem.dataset.target == "is_canceled"
    return visit


def use(visit, tool):
    visit.set("button_group", "step-tool", tool)


def steps(visit):
    return visit.work.experiment.task.steps


def said(visit):
    return " ".join(each.value.replace("\\", "") for kind in ("markdown", "caption") for each in visit.app.get(kind))


def codes(visit):
    return [code.value for code in visit.app.code]


def write(visit, formula, name):
    use(visit, "Column from a formula")
    visit.set("text_input", "step-formula-formula", formula)
    visit.set("text_input", "step-formula-name", name)
    visit.click("step-take")


def test_a_formula_shows_its_first_results_before_it_is_a_step(data):
    use(data, "Column from a formula")
    data.set("text_input", "step-formula-formula", "adr * 2")
    (rows,) = (each.value for each in data.app.dataframe if "new_column" in each.value)
    assert rows["new_column"].tolist() == (bookings()["adr"][rows.index] * 2).tolist() and len(rows) == 6
    assert steps(data) == ()


def test_what_is_typed_counts_when_it_arrives_with_the_press_of_the_button(data):
    use(data, "Column from a formula")
    data.set("text_input", "step-formula-formula", "adr")
    data.widget("text_input", "step-formula-formula").set_value("adr * 2")
    data.widget("text_input", "step-formula-name").set_value("twice")
    data.click("step-take")
    assert steps(data) == (Step("adr * 2", "twice"),)


def test_a_mistake_is_pointed_at_and_both_the_text_and_the_board_stay(data):
    before = data.work.comparison
    write(data, "1 + lead_tmie", "later")
    assert "lead_time" in data.refusal and len(data.app.error) == 1
    assert "1 + lead_tmie\n    ^^^^^^^^^" in codes(data)
    data.open("compare")
    data.open("data")
    assert data.widget("text_input", "step-formula-formula").value == "1 + lead_tmie"
    assert data.work.comparison.experiment == before.experiment


def test_a_step_is_edited_switched_off_and_removed_and_each_is_undone(data):
    write(data, "lead_time / stays_in_weekend_nights", "ratio")
    assert f"{(bookings()['stays_in_weekend_nights'] == 0).sum()} rows have a gap" in said(data)
    states = [(), steps(data)]
    data.click("step-edit-0")
    data.set("text_input", "step-editing-formula", "lead_time / 7")
    data.set("text_input", "step-editing-name", "weeks")
    data.click("step-take")
    assert steps(data) == (Step("lead_time / 7", "weeks"),)
    states.append(steps(data))
    data.set("toggle", "step-on-0", False)
    assert "weeks" not in data.work.comparison.problem.dataset.features and "switched off" in said(data)
    states.append(steps(data))
    data.click("step-remove-0")
    assert steps(data) == ()
    for state in reversed(states):
        data.work.undo()
        data.run()
        assert steps(data) == state
        assert [toggle.value for toggle in data.app.toggle if "step-on" in toggle.key] == [step.on for step in state]


def test_an_edit_stays_with_its_step_when_an_earlier_one_is_removed(data):
    write(data, "adr + 1", "first")
    write(data, "adr + 2", "second")
    data.click("step-edit-1")
    data.set("text_input", "step-editing-formula", "adr + 3")
    data.click("step-remove-0")
    data.click("step-take")
    assert steps(data) == (Step("adr + 3", "second"),)


def test_each_tool_writes_its_formula_and_proposes_a_name(data):
    city, resort = "City Hotel (160)", "Resort Hotel (80)"
    meals = [f"{meal} ({(bookings()['meal'] == meal).sum()})" for meal in ("HB", "FB")]
    date = "date(arrival_date_year, arrival_date_month, {})"
    clicked = [
        ("Date from parts", [], Step(date.format("arrival_date_day_of_month"), "arrival_date")),
        (
            "Date from parts",
            [("selectbox", "date-day", "The first of the month")],
            Step(date.format(1), "arrival_date_2"),
        ),
        (
            "Days between dates",
            [("selectbox", "days-earlier", "arrival_date_2"), ("selectbox", "days-later", "arrival_date")],
            Step("days(arrival_date, arrival_date_2)", "days_to_arrival_date"),
        ),
        (
            "Cut into bands",
            [("text_input", "bands-edges-lead_time", "90, 30")],
            Step("bands(lead_time, 30, 90)", "lead_time_band"),
        ),
        (
            "Logarithm",
            [("selectbox", "logarithm-column", "adr")],
            Step("sign(adr) * log(1 + abs(adr))", "log_adr"),
        ),
        (
            "Group or rename levels",
            [
                ("selectbox", "regroup-column", "meal"),
                ("multiselect", "regroup-levels-1-meal", meals),
                ("text_input", "regroup-label-1-meal", "board"),
            ],
            Step("recode(meal, {('HB', 'FB'): 'board'})", "meal_grouped"),
        ),
        (
            "Keep some levels",
            [("multiselect", "levels-levels-hotel", [resort]), ("multiselect", "levels-levels-hotel", [city])],
            Step("hotel == 'City Hotel'"),
        ),
        ("Keep a range", [("text_input", "range-To-lead_time", "180")], Step("lead_time <= 180")),
    ]
    for tool, moves, step in clicked:
        use(data, tool)
        for kind, key, value in moves:
            data.set(kind, f"step-{key}", value)
        assert step.formula in codes(data)
        data.click("step-take")
        assert steps(data)[-1] == step
    assert "It keeps 160 of 240 rows." in said(data)


def test_a_clicked_step_goes_on_as_a_formula(data):
    use(data, "Logarithm")
    data.set("selectbox", "step-logarithm-column", "stays_in_week_nights")
    data.click("step-write")
    assert data.widget("text_input", "step-formula-formula").value == "log(stays_in_week_nights)"
    assert steps(data) == ()


def test_a_filter_that_leaves_one_class_is_refused_in_the_panel(data):
    use(data, "Keep rows by a condition")
    data.set("text_input", "step-condition-formula", "is_canceled == 1")
    data.click("step-take")
    assert "class" in data.refusal and steps(data) == ()
    assert data.widget("text_input", "step-condition-formula").value == "is_canceled == 1"
