"""Odds ratios equal those that are published or counted by hand, and a message stands in for one that has no value."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from boundarylab.core.analyses.inspection.views import inspect, views_of
from boundarylab.core.analyses.odds import words
from boundarylab.core.analyses.odds.likelihood import weights_of
from boundarylab.core.analyses.odds.ratios import start_odds_ratios
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.intervals import Estimate
from boundarylab.core.experiment.settings import FeatureView

EVERY_ROW = Splitting("train", checked=False)


@pytest.fixture
def odds(study):
    def found(frame, model="logistic", **parts):
        comparison = study(frame, model, **{"split": EVERY_ROW} | parts)
        ratios = start_odds_ratios(comparison, comparison.chosen).result()
        return {(r.term.column, r.term.level): r.estimate for r in ratios.ratios}, " ".join(ratios.cautions), ratios

    return found


@pytest.fixture
def patients():
    rng, rows = np.random.default_rng(1), 300
    age, ward = rng.normal(50, 10, rows).round(1), rng.choice(["a", "b", "c"], rows)
    ill = rng.random(rows) < expit((age - 50) / 10 + (ward == "b"))
    return pd.DataFrame({"age": age, "ward": ward, "ill": np.where(ill, "yes", "no")})


def counted_table(cells):
    return pd.DataFrame([row for row, count in cells.items() for _ in range(count)], columns=["ward", "ill"])


def woolf(a, b, c, d):
    """The odds ratio of a two-by-two table and its interval, which are those of a logistic regression."""
    return a * d / (b * c) * np.exp(np.array([0, -1.959964, 1.959964]) * np.sqrt(1 / a + 1 / b + 1 / c + 1 / d))


def stack(estimate):
    return [estimate.value, *estimate.interval]


def test_the_published_odds_ratios_of_low_birth_weight(command, corpus):
    options = "--target low --features age,lwt,race,smoke,ptl,ht,ui,ftv --kind race=category --evaluate train"
    done = command("explain", corpus / "published" / "birthwt.csv", *options.split(), "--model", "logistic", "--json")
    found = {(each["column"], each["level"]): each for each in done.json["models"][0]["odds_ratios"]}
    published = {
        ("smoke", None): [2.557, 1.163, 5.624],
        ("ht", None): [6.445, 1.642, 25.29],
        ("race", "2"): [3.569, 1.270, 10.03],
        ("lwt", None): [0.9847, 0.9714, 0.9981],
    }
    for term, expected in published.items():
        assert [float(f"{each:.4g}") for each in (found[term]["odds_ratio"], *found[term]["interval"])] == expected
    assert found["race", "2"]["reference"] == "1" and len(found) == 9


def test_levels_and_gaps_are_set_against_the_first_level_whatever_the_penalty(odds):
    cells = {("a", "yes"): 10, ("a", "no"): 30, ("b", "yes"): 25, ("b", "no"): 20, (None, "yes"): 9, (None, "no"): 6}
    found, _, ratios = odds(counted_table(cells), "logistic:C=0.001,rebalance=weights")
    assert stack(found["ward", "b"]) == pytest.approx(woolf(25, 20, 10, 30))
    assert stack(found["ward", "(missing)"]) == pytest.approx(woolf(9, 6, 10, 30))
    assert list(words.table(ratios)["Comparison"]) == ["b against a", "(missing) against a"]


def test_a_rare_level_is_no_reference(odds):
    cells = {("a", "yes"): 3, ("a", "no"): 4, ("b", "yes"): 25, ("b", "no"): 20, ("c", "yes"): 30, ("c", "no"): 40}
    assert stack(odds(counted_table(cells))[0]["ward", "c"]) == pytest.approx(woolf(30, 40, 25, 20))


def test_a_level_of_one_class_is_named_and_is_no_reference_and_spoils_no_other_level(odds):
    cells = {("a", "no"): 12, ("b", "yes"): 10, ("b", "no"): 30, ("c", "yes"): 25, ("c", "no"): 20}
    found, said, _ = odds(counted_table(cells))
    assert found["ward", "a"].value is None and "Separation: 'ward' = 'a' predicts" in said
    assert stack(found["ward", "c"]) == pytest.approx(woolf(25, 20, 10, 30))


@pytest.mark.parametrize(("rows", "healthy"), [(2, 30), (12, 900)], ids=["a handful", "a rare class"])
def test_a_level_that_may_be_of_one_class_by_chance_is_counted_and_is_no_separation(study, odds, rows, healthy):
    cells = {("a", "no"): rows, ("b", "yes"): 10, ("b", "no"): healthy, ("c", "yes"): 25, ("c", "no"): 20}
    _, said, ratios = odds(counted_table(cells))
    assert f"too few rows to give an odds ratio for 'ward' = 'a' ({rows} rows)" in said and "Separation" not in said
    assert words.table(ratios)[words.HEADING][0] == "none (too few rows)"
    board = study(counted_table(cells), "logistic", split=EVERY_ROW)
    assert inspect(board, board.chosen, "odds", 0, 0, board.job_cache).result().text[0].startswith("The odds of")


@pytest.mark.parametrize("ties", [0, 60], ids=["complete", "quasi"])
def test_a_number_that_separates_is_named_and_gets_no_value(odds, patients, ties):
    dose = np.where(patients["ill"] == "yes", 1, -1) * np.linspace(0.01, 5, len(patients))
    dose[:ties] = 0
    found, said, _ = odds(patients.assign(dose=dose)[["age", "dose", "ill"]])
    assert found["dose", None].value is None and "Separation: 'dose' predicts" in said and "'age'" not in said
    if ties:
        alone, _, _ = odds(patients[["age", "ill"]][:ties])
        assert stack(found["age", None]) == pytest.approx(stack(alone["age", None]))
    else:
        assert found["age", None].value is None


def test_columns_that_separate_only_together_are_named(odds):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["u", "v"])
    found, said, _ = odds(frame.assign(ill=np.where(2 * frame["u"] > frame["v"], "yes", "no")))
    assert "together, 'u', 'v' predict" in said and [each.value for each in found.values()] == [None, None]


def test_one_far_row_is_no_separation(odds, patients):
    far = pd.concat([patients, pd.DataFrame({"age": [5000.0], "ward": "a", "ill": "yes"})], ignore_index=True)
    (found, said, _), (usual, _, _) = odds(far), odds(patients)
    assert not said and stack(found["age", None]) == pytest.approx(stack(usual["age", None]))


def test_collinear_columns_are_named_and_the_others_keep_their_values(odds, patients):
    found, said, _ = odds(patients.assign(months=12 * patients["age"] + 3)[["age", "months", "ward", "ill"]])
    assert "Collinearity: each of 'age', 'months'" in said and found["age", None].value is None
    assert stack(found["ward", "b"]) == pytest.approx(stack(odds(patients)[0]["ward", "b"]))


def test_an_odds_ratio_is_for_one_of_the_columns_own_units(odds, patients):
    years = odds(patients)[0]["age", None]
    decades = odds(patients.assign(age=patients["age"] / 10 + 1e6))[0]["age", None]
    assert stack(decades) == pytest.approx(np.array(stack(years)) ** 10)
    assert "smaller unit" in odds(patients.assign(age=patients["age"] / 1e6))[0]["age", None].reason


def test_a_date_counts_in_days_and_a_gap_takes_the_median_and_text_is_left_out(odds, patients):
    rng, gaps = np.random.default_rng(0), patients["age"].mask(patients.index < 9)
    seen = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, len(patients)), "D")
    notes = [" ".join(rng.choice(["sore", "knee", "cough", "fever", "since", "monday"], 9)) for _ in patients.index]
    frame = patients.assign(age=gaps, seen=seen, note=notes)[["age", "seen", "note", "ill"]]
    found, _, ratios = odds(frame, task=TargetSpec(keep=("seen",)))
    plain = patients.assign(age=gaps.fillna(gaps.median()), seen=(seen - seen.min()).days)[["age", "seen", "ill"]]
    expected = odds(plain, task=TargetSpec(keep=("seen",)))[0]
    assert all(stack(found[term]) == pytest.approx(stack(expected[term])) for term in expected) and len(found) == 2
    assert list(words.table(ratios)["Comparison"]) == ["per unit", "per day"]
    assert "'age' take the median" in " ".join(ratios.method) and "text in 'note'" in " ".join(ratios.method)


def test_copies_of_a_row_in_one_group_do_not_narrow_its_interval(patients):
    values, truth = patients[["age"]].to_numpy(), (patients["ill"] == "yes").to_numpy()
    once, copies = weights_of(values, truth), np.repeat(np.arange(len(truth)), 9)
    assert weights_of(values[copies], truth[copies]).errors == pytest.approx(once.errors / 3, rel=1e-4)
    assert weights_of(values[copies], truth[copies], groups=copies).errors == pytest.approx(once.errors, rel=0.15)


def test_a_column_of_0_and_1_is_1_against_0_and_the_groups_of_a_split_widen_its_interval(odds, patients):
    frame = patients.assign(ward=(patients["ward"] == "b").astype(int), who=np.arange(len(patients)))
    task, copies = (
        TargetSpec(target="ill", features=("age", "ward")),
        frame.loc[frame.index.repeat(4)].reset_index(drop=True),
    )
    once = odds(frame, task=task)[0]
    grouped, _, ratios = odds(copies, task=task, split=Splitting("cv", group="who", test=0, checked=False))
    assert stack(grouped["ward", None]) == pytest.approx(stack(once["ward", None]), rel=0.05)
    assert list(words.table(ratios)["Comparison"]) == ["per unit", "1 against 0"]


def test_each_of_three_classes_is_set_against_the_rest(odds):
    cells = {("a", "x"): 10, ("a", "y"): 20, ("a", "z"): 12, ("b", "x"): 25, ("b", "y"): 8, ("b", "z"): 9}
    found = {each.label: each.estimate for each in odds(counted_table(cells))[2].ratios}
    assert stack(found["x"]) == pytest.approx(woolf(25, 17, 10, 32)) and list(found) == ["x", "y", "z"]


def test_only_the_training_rows_count(study, odds, patients):
    comparison = study(patients, "logistic")
    found = start_odds_ratios(comparison, comparison.chosen).result().ratios[0].estimate
    assert stack(found) == pytest.approx(stack(odds(patients.iloc[comparison.problem.split.train])[0]["age", None]))


def test_inspect_opens_on_the_odds_ratios_unless_the_model_sees_a_projection(study, patients):
    board, projected = study(patients, "logistic"), study(patients, "logistic", view=FeatureView("pca"))
    assert [views_of(each, each.chosen.spec)[0] for each in (board, projected)] == ["odds", "weights"]
    exhibit = inspect(board, board.chosen, "odds", 0, 0, board.job_cache).result()
    assert sorted(exhibit.chart.names) == ["age: per 10", "ward: b against a", "ward: c against a"]


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((2.557, 1.163, 5.624), "2.56 (1.16 to 5.62)"),
        ((0.9847, 0.9714, 0.9981), "0.985 (0.971 to 0.998)"),
        ((1.0000208, 1.000011, 1.0000306), "1.00002 (1.00001 to 1.00003)"),
    ],
)
def test_an_odds_ratio_is_written_with_the_digits_that_it_needs(numbers, text):
    assert words.ratio_text(Estimate.of(*numbers)) == text
