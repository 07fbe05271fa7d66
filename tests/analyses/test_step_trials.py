"""A step's trial and its proposals suit the table, and tell nothing of a sealed row's class."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.shaping import proposals
from boundarylab.core.analyses.shaping.trial import StepInput
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.steps import Step
from boundarylab.core.errors import InputError
from boundarylab.core.export import report_sections

ROWS = 1200


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "x": random.permutation(ROWS) + 0.5,
            "size": random.choice(["small", "large", "medium"], ROWS),
            "town": [f"town {k % 500}" for k in random.permutation(ROWS)],
            "y": random.choice(["ill", "well"], ROWS),
        }
    )


@pytest.fixture(scope="module")
def given(study):
    """Makes the input of a step on a table, after any other steps."""

    def make(frame, *steps, index=None, target="y"):
        comparison = study(frame, "baseline", task=TargetSpec(target, steps=steps))
        return StepInput(comparison.prepared.as_read, comparison.experiment, comparison=comparison, index=index)

    return make


def sealed_rows(step_input):
    problem = step_input.comparison.prepared.problem
    return set(problem.dataset.features.index[problem.split.test])


@pytest.mark.parametrize("tell", ["y == 'ill'", "copy == 'ill'"])
def test_neither_the_rows_nor_the_counts_of_a_trial_tell_a_sealed_rows_class(given, rows, tell):
    step_input = given(rows, Step("y", "copy"))
    sealed = sorted(sealed_rows(step_input))
    seen = set()
    for label in ("ill", "well"):
        row = next(row for row in sealed if rows["y"][row] == label)
        trial = step_input.tried(Step(f"x != {rows['x'][row]} or {tell}"))
        assert trial.rows.index.intersection(sealed).empty
        seen.add(trial.facts)
    assert len(seen) == 1


@pytest.mark.parametrize("drafted", [False, True])
def test_the_list_of_steps_counts_no_sealed_row_from_the_first_filter_that_involves_the_class(given, rows, drafted):
    unsealed = rows.drop(list(sealed_rows(given(rows))))
    steps = Step("x > 100"), Step("y", "copy"), Step("x > 600 or copy == 'ill'"), Step("x < 1000")
    step_input = given(rows, *steps, Step("1 / floor(x / 300)", "ratio"))
    if drafted:
        step_input = replace(step_input, experiment=replace(step_input.experiment, seed=1))
    first = unsealed.query("x > 100")
    second = first.query("x > 600 or y == 'ill'")
    third = second.query("x < 1000")
    counts = [(each.rows_before, each.rows_after) for each in step_input.outcomes if each.step.name is None]
    assert counts == [(ROWS, ROWS - 100), (len(first), len(second)), (len(second), len(third))]
    assert step_input.outcomes[-1].gaps == (third["x"] < 300).sum()
    assert ["sealed" in each.words() for each in step_input.outcomes] == [False, False, True, True, True]
    assert f"It keeps {len(second)} of {len(first)} rows" in report_sections.steps(step_input.comparison)


def test_the_gaps_of_a_column_that_is_made_from_the_class_are_counted_in_no_sealed_row(given, rows):
    step_input = given(rows, Step("1 / number(y == 'ill')", "ratio"))
    assert step_input.outcomes[0].gaps == (rows.drop(list(sealed_rows(step_input)))["y"] == "well").sum()


def test_after_a_filter_that_involves_the_class_no_trial_or_list_of_levels_counts_a_sealed_row(given, rows):
    step_input = given(rows, Step("x > 600 or y == 'ill'"))
    left = rows.drop(list(sealed_rows(step_input))).query("x > 600 or y == 'ill'")
    assert step_input.values("size").index.tolist() == left.index.tolist()
    assert step_input.tried(Step("x < 50")).facts[0] == f"It keeps {(left['x'] < 50).sum()} of {len(left)} rows."


def test_an_edited_filter_that_involves_the_class_is_counted_in_all_the_rows_that_are_not_sealed(given, rows):
    unsealed, step = rows.drop(list(sealed_rows(given(rows)))), Step("x > 600 or y == 'ill'")
    trial = given(rows, step, index=0).tried(step)
    assert trial.facts[0] == f"It keeps {len(unsealed.query(step.formula))} of {len(unsealed)} rows."


def test_a_filter_that_is_edited_shows_no_class_that_would_be_sealed_without_it(given, rows):
    sealed = sealed_rows(given(rows))
    edited = given(rows, Step("x > 600"), index=0)
    for row in sorted(sealed)[:8]:
        assert row not in edited.tried(Step(f"x != {rows['x'][row]} or y == 'other'")).rows.index


def test_a_filters_trial_shows_rows_of_both_sorts_and_counts_them_all(given, rows):
    trial = given(rows.sort_values("x", ignore_index=True)).tried(Step("x > 1000"))
    assert trial.rows["kept"].tolist() == ["no"] * 3 + ["yes"] * 3
    assert trial.facts == ("It keeps 200 of 1,200 rows.",)


def test_an_edited_step_is_tried_on_the_table_that_it_finds(given, rows):
    trial = given(rows, Step("x * 2", "x"), index=0).tried(Step("x * 3", "x"))
    assert trial.rows.iloc[:, -1].tolist() == (rows["x"][trial.rows.index] * 3).tolist()


def test_levels_come_in_their_natural_order_and_a_search_finds_any_of_many(given, rows):
    table = given(rows).table
    assert list(proposals.Levels(table, "size", rows["size"]).titles()) == ["small", "medium", "large"]
    towns = proposals.Levels(table, "town", rows["town"])
    assert len(towns.titles()) == proposals.MOST_LEVELS
    assert towns.titles("TOWN 499", chosen=["town 7"]).keys() == {"town 499", "town 7"}


@pytest.mark.parametrize(
    ("headings", "parts"),
    [
        (
            ("born_month", "paid_day_of_month", "paid_year", "paid_month"),
            ("paid_year", "paid_month", "paid_day_of_month"),
        ),
        (("kinder", "tag", "jahr", "monat"), ("jahr", "monat", "tag")),
    ],
)
def test_a_dates_parts_are_found_by_their_values_and_headings(given, rows, headings, parts):
    random = np.random.default_rng(2)
    spans = [(1, 13 if "month" in headings[0] else 5), (1, 32), (2001, 2005), (1, 13)]
    frame = rows.assign(**{name: random.integers(*span, ROWS) for name, span in zip(headings, spans, strict=True)})
    assert tuple(proposals.likely_date_parts(given(frame).table).values()) == parts


@pytest.mark.parametrize(
    ("values", "edges"),
    [(np.arange(1003.0), "250, 500, 750"), ([0.0] * 90 + [3.0] * 10, "3"), ([np.nan], ""), ([2.0, 2.0], "")],
)
def test_proposed_edges_are_round_and_leave_no_band_empty(values, edges):
    proposed = proposals.typed_edges(proposals.round_edges(pd.Series(values)))
    assert proposed == pytest.approx(proposals.typed_edges(edges), rel=0.2)


@pytest.mark.parametrize("text", ["1,000", "ten", "nan"])
def test_an_edge_that_is_no_number_is_refused(text):
    with pytest.raises(InputError, match="is not a number"):
        proposals.typed_edges(text)
