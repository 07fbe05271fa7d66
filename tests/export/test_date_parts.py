"""A date gives its hour, weekday and month as features, and whatever takes new rows makes them in the same way."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from boundarylab.core import compare, read_table
from boundarylab.core.analyses.explaining import what_if
from boundarylab.core.analyses.explaining.one_row import row_at
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.date_parts import with_date_parts
from boundarylab.core.data.reading import from_frame
from boundarylab.core.experiment.renaming import with_column_renamed
from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.export.saved_model import saved_model
from tests.scripts import script_of

PARTS = ["hour of when", "weekday of when", "month of when"]


def nights(rows=400, start="2021-01-01", seed=0):
    """Fraud happens before six in the morning, and amounts say nothing."""
    rng = np.random.default_rng(seed)
    when = pd.Series(pd.Timestamp(start) + pd.to_timedelta(rng.integers(0, 900 * 86_400, rows), "s"))
    fraud = rng.random(rows) < np.where(when.dt.hour < 6, 0.9, 0.04)
    amounts = {"amount": rng.random(rows).round(3), "items": rng.integers(1, 40, rows)}
    return pd.DataFrame({"when": when, **amounts, "fraud": np.where(fraud, "yes", "no")})


def written(frame, spelling):
    seconds = (frame["when"] - pd.Timestamp(0)) // pd.Timedelta(seconds=1)
    return frame.assign(when=seconds if spelling == "unix" else frame["when"].dt.strftime(spelling))


def test_the_hour_is_found_and_the_running_time_is_no_feature(study):
    comparison = study(nights(), "logistic")
    assert list(comparison.problem.dataset.features) == ["amount", "items", *PARTS]
    assert comparison.measures(comparison.chosen).estimates["roc_auc"].value > 0.8


def test_the_parts_are_those_of_the_calendar_and_a_gap_is_a_gap_in_each():
    frame = nights()
    frame.loc[:1, "when"] = [pd.Timestamp("2022-12-25 23:59"), pd.NaT]
    made = with_date_parts(from_frame(frame), ["fraud"]).frame[PARTS]
    assert made.iloc[0].tolist() == [23, "Sunday", "December"] and made.iloc[1].isna().all()


@pytest.mark.parametrize(
    ("dates", "units"),
    [
        (pd.date_range("2022-01-01", periods=300, freq="min"), []),
        (pd.date_range("2022-01-01", periods=120, freq="h"), ["hour"]),
        (pd.date_range("2022-07-01", periods=400, freq="D"), ["weekday"]),
        (pd.date_range("2022-01-01", periods=730, freq="D"), ["weekday", "month"]),
        (pd.date_range("2020-01-05", periods=150, freq="W"), ["month"]),
        (pd.date_range("2015-01-01", periods=72, freq="MS"), ["month"]),
        (pd.date_range("1950-01-01", periods=70, freq="YS"), []),
    ],
)
def test_only_the_parts_that_vary_and_come_round_again_are_made(dates, units):
    table = with_date_parts(from_frame(pd.DataFrame({"when": dates, "y": 1})), ["y"])
    assert [part.unit for part in table.date_parts] == units


@pytest.mark.parametrize(
    ("task", "features"),
    [
        ({"left_out": ("when",)}, ["amount", "items"]),
        ({"left_out": ("month of when",)}, ["amount", "items", *PARTS[:2]]),
        ({"features": ("when", "amount")}, [*PARTS, "amount"]),
        ({"keep": ("when",)}, ["when", "amount", "items"]),
        ({"rules": 2}, ["amount", "items"]),
    ],
)
def test_the_date_and_its_parts_are_left_out_or_named_as_any_column_is(study, task, features):
    assert list(study(nights(), "logistic", task=TargetSpec("fraud", **task)).problem.dataset.features) == features


@pytest.mark.parametrize("spelling", ["%Y-%m-%d %H:%M:%S", "%Y%m%d%H%M%S", "unix"])
def test_a_test_file_the_saved_model_new_rows_and_the_script_agree(compared, command, execute, matrices, spelling):
    later = written(nights(60, start="2030-01-01", seed=1), spelling)
    written(nights(), spelling).to_csv("rows.csv", index=False)
    later.to_csv("later.csv", index=False)
    words = ("rows.csv", "--target", "fraud", "--model", "logistic", "--test-file", "later.csv")
    comparison, files = compared(*words)
    model = saved_model(comparison, comparison.chosen)
    said = model.predict(later.drop(columns="fraud"))
    assert (said == later["fraud"]).mean() > 0.8 and set(said) == {"yes", "no"}
    assert list(read_table("later.csv", like=model)) == ["amount", "items", "when"]

    assert command("compare", *words, "--predict", "later.csv", "--predictions", "said.csv").status == 0
    assert pd.read_csv("said.csv")["predicted"].tolist() == said.tolist()

    script = script_of(comparison, files)
    (printed,) = matrices(execute(script))
    counts = pd.crosstab(later["fraud"], said).to_numpy()
    assert sorted(np.ravel(printed)) == sorted(counts.ravel())


def test_a_callers_own_estimator_gets_the_columns_that_it_always_got():
    result = compare(nights(), "fraud", models=[LogisticRegression()])
    assert "refused" not in str(result) and "Refitted" in str(result)


def test_a_part_can_be_an_axis_is_edited_in_words_and_follows_its_dates_new_name(study):
    comparison = study(frame := nights(), "logistic", view=FeatureView("pair", axes=("hour of when", "month of when")))
    position = comparison.problem.split.scored[0]
    hour, month = what_if.editable(comparison, row_at(comparison, position))
    assert (hour.text, month.text) == (str(frame["when"][position].hour), frame["when"][position].month_name())
    renamed = with_column_renamed(comparison.experiment, "when", "sale", "fraud")
    assert renamed.view.axes == ("hour of sale", "month of sale")
