"""The commands and the Python functions derive columns and filter rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from boundarylab.core import InputError, compare, evaluate, triage

STEPS = ("--where", "ratio < 5 or missing(ratio)", "--derive", "ratio = debt / income", "--target", "late")


@pytest.fixture
def loans():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"debt": rng.uniform(1, 50, 300).round(1), "income": rng.integers(0, 20, 300)})
    return frame.assign(late=(frame["debt"] / (frame["income"] + 1) + rng.normal(0, 2, 300) > 2).astype(int))


@pytest.fixture
def file(loans, tmp_path):
    loans.to_csv(path := tmp_path / "loans.csv", index=False)
    return path


def kept(loans):
    return loans[(loans["income"] == 0) | (loans["debt"] / loans["income"] < 5)]


def test_compare_says_that_rows_are_filtered_and_counts_the_gaps(command, file, loans, tmp_path):
    words = ("--features", "ratio", "--model", "lda", "--report", tmp_path / "report.html", "--json")
    document = command("compare", file, *STEPS, *words).json
    assert f"of {len(kept(loans))} rows, filtered to those where ratio" in document["question"]
    (gaps,) = [each["message"] for each in document["to_check"] if each["code"] == "step"]
    assert f"{(loans['income'] == 0).sum()} rows have a gap because of a division by zero" in gaps
    report = (tmp_path / "report.html").read_text()
    assert "as debt divided by income" in report and "Keep the rows where ratio" in report


def test_inspect_shows_the_shaped_table(command, file, loans):
    document = command("inspect", file, *STEPS, "--derive", "n=round(debt / 20)", "--kind", "n=category", "--json").json
    assert (document["rows"], document["classes"]["1"]) == (len(kept(loans)), kept(loans)["late"].sum())
    assert document["columns"][-1] == {"name": "n", "kind": "category", "missing": 0}
    assert [step.split()[0] for step in document["steps"]] == ["Make", "Make", "Keep"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--derive", "debt == 1"), "not NAME=FORMULA"),
        (("--derive", "debt >= 1"), "not NAME=FORMULA"),
        (("--derive", "x=debt / / 2"), "at character 8"),
        (("--derive", "x=debt / incme"), "Did you mean"),
        (("--where", "debt"), "Cannot filter the rows"),
    ],
)
def test_a_mistake_is_refused_in_one_line(command, file, words, message):
    outcome = command("compare", file, *words)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1) and message in outcome.err


def test_hotel_bookings_are_filtered_ordered_by_a_built_date_and_priced_by_a_formula(command, corpus):
    file = corpus / "hard" / "hotel_bookings.csv.zip"
    document = command(
        *("compare", file, "--target", "is_canceled", "--where", "hotel == 'City Hotel'", "--date", "arrival"),
        *("--derive", "arrival=date(arrival_date_year, arrival_date_month, arrival_date_day_of_month)"),
        *("--derive", "value=max(adr, 0) * (stays_in_week_nights + stays_in_weekend_nights)"),
        *("--miss-column", "value", "--cost-fp", 60, "--model", "logistic", "--json"),
    ).json
    rows = (pd.read_csv(file, usecols=["hotel"])["hotel"] == "City Hotel").sum()
    assert f"of {rows:,} rows" in document["question"] and document["split"]["by"] == "date"
    assert 0.75 < document["models"][0]["metrics"]["roc_auc"] < 0.9


def test_python_steps_give_what_a_frame_shaped_by_pandas_gives(loans):
    options = {"target": "late", "models": ["lda", LogisticRegression()], "evaluate": "train"}
    ours = compare(loans, derive={"debt": "sqrt(debt)", "left": "income - debt ** 2"}, where="income > 2", **options)
    by_hand = loans.assign(debt=np.sqrt(loans["debt"]), left=loans["income"] - loans["debt"]).query("income > 2")
    aucs = [result.leaderboard()["roc_auc"].tolist() for result in (ours, compare(by_hand, **options))]
    assert aucs[0] == pytest.approx(aucs[1], abs=1e-3)


def test_a_fitted_model_is_judged_on_the_kept_rows_and_is_given_no_derived_column(loans):
    inputs, rows = loans[["debt", "income"]].to_numpy(), loans["income"] > 2
    model = LogisticRegression().fit(inputs, loans["late"])
    result = evaluate(loans, "late", [model], derive={"loss": "debt * 2"}, where="income > 2", miss_column="loss")
    expected = roc_auc_score(loans["late"][rows], model.predict_proba(inputs[rows])[:, 1])
    assert result.leaderboard()["roc_auc"].tolist() == pytest.approx([expected])


def test_triage_claims_no_score_with_a_column_that_is_made_from_the_target(loans):
    said = str(triage(loans, "late", derive={"owed": "late * debt"}))
    assert "'owed' is made from the target" in said and "That leaves out" not in said


@pytest.mark.parametrize("keywords", [{"derive": "x=debt"}, {"derive": {"x": len}}, {"where": [True]}])
def test_python_takes_formulas_only_as_text(loans, keywords):
    with pytest.raises(InputError, match=f"`{next(iter(keywords))}` takes"):
        compare(loans, "late", **keywords)
