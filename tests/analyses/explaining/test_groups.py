import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate
from scipy.stats import binomtest, chi2_contingency
from sklearn.metrics import precision_score, recall_score

from boundarylab.core.analyses.explaining import report
from boundarylab.core.analyses.explaining.groups import grouping
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.errors import InputError
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.evaluation.gaps import share_gap, sign_test


def scored(comparison, frame):
    rows = frame.iloc[comparison.problem.dataset.features.index[comparison.problem.split.scored]]
    return rows.assign(p=comparison.chosen.fit.result().scores[:, comparison.positive_index])


def broken_down(comparison, *by):
    return report.at_thresholds(comparison, grouping(comparison, by))


@pytest.mark.parametrize("positive", ["yes", "no"])
@pytest.mark.parametrize("by", [["plan"], ["plan", "sex"]])
def test_group_metrics_equal_fairlearns_also_by_a_column_that_no_model_uses(study, loans, by, positive):
    decision = Decision(positive, miss=4, threshold=0.35)
    comparison = study(loans, "logistic", task=TargetSpec(features=("income", "age")), decision=decision)
    rows, table = scored(comparison, loans), report.group_table(broken_down(comparison, *by)).set_index("group")
    metrics = {
        "flagged": selection_rate,
        "recall": recall_score,
        "false_alarm_rate": false_positive_rate,
        "precision": precision_score,
        "cost": lambda y, said: np.mean((y < said) + 4 * (y > said)),
    }
    truth, groups = (rows["y"] == positive).astype(int), rows[by].agg(" × ".join, axis=1)
    flagged = (rows["p"] > 0.35).astype(int)
    expected = MetricFrame(metrics=metrics, y_true=truth, y_pred=flagged, sensitive_features=groups).by_group
    assert table.loc[expected.index, list(metrics)].to_numpy() == pytest.approx(expected.to_numpy())
    assert table["calibration"].to_dict() == pytest.approx((rows["p"] - truth).groupby(groups).mean().to_dict())
    first = groups == table.index[0]
    wilson = binomtest(flagged[first].sum(), first.sum()).proportion_ci(method="wilson")
    assert table.iloc[0][["flagged_low", "flagged_high"]].tolist() == pytest.approx(list(wilson))


def test_an_expected_share_of_positives_keeps_each_groups_own_mix(study):
    frame = pd.DataFrame({"g": [*"aaaabbbb"], "s": [0, 0, 0, 0, 0, 0, 0, 0.9], "y": [1, 1, 1, 0, 1, 0, 0, 0]})
    comparison = study(
        frame, task=TargetSpec("y", scores=("s",)), decision=Decision("1", threshold=0.5, prevalence=0.2)
    )
    # A positive stands for 0.4 rows, and a negative for 1.6.
    expected = [1.2 / (1.2 + 1.6), (0.4 + 1.6) / (0.4 + 4.8)]
    assert report.group_table(broken_down(comparison, "g"))["cost"].tolist() == pytest.approx(expected)


def test_numbers_and_dates_fall_into_ranges_that_say_what_they_hold(study):
    frame = pd.DataFrame({"age": [*range(1, 101), *[None] * 4], "s": np.arange(104) / 104, "y": [0, 1] * 52})
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(104) // 52, "D")
    frame["lat"] = 40.71 + np.arange(104) // 52 * 1e-5
    comparison = study(frame.sample(frac=1, random_state=0), task=TargetSpec("y", scores=("s",)))
    ages = grouping(comparison, ["age"])
    assert ages.labels == ["1 to 20", "21 to 40", "41 to 60", "61 to 80", "81 to 100", "(missing)"]
    assert np.bincount(ages.codes).tolist() == [20] * 5 + [4]
    assert grouping(comparison, ["DAY"]).labels == ["2024-01-01", "2024-01-02"]
    assert grouping(comparison, ["lat"]).labels == ["40.71", "40.71001"]
    with pytest.raises(InputError, match="Did you mean 'age'"):
        grouping(comparison, ["agee"])


def test_a_real_gap_is_named_an_idle_one_is_not_and_a_small_group_is_not_judged(study):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"sex": ["f"] * 400 + ["m"] * 400, "town": [*"ab" * 395, *"c" * 10], "y": rng.integers(0, 2, 800)}
    )
    frame["s"] = [0.9] * 28 + [0.1] * 372 + [0.9] * 100 + [0.1] * 300
    comparison = study(frame, task=TargetSpec("y", scores=("s",)), decision=Decision("1"))
    assert "Share flagged: s has 7.0% where sex is f, against 25.0% where sex is m." in broken_down(
        comparison, "sex"
    ).sentences([0])
    idle, small = broken_down(comparison, "town").sentences([0])
    assert idle.startswith("No gap is beyond chance") and small == "Too small to judge, at under 30 rows: c."


def test_many_classes_are_broken_down_by_accuracy(study, clouds):
    frame = clouds({"a": 150, "b": 150, "c": 150}, columns=3)
    frame.insert(0, "side", np.where(frame["x3"] > 0, "up", "down"))
    comparison = study(frame, "lda")
    rows = scored(comparison, frame)
    right = rows["y"] == np.array([*"abc"])[comparison.chosen.fit.result().scores.argmax(axis=1)]
    table = report.group_table(broken_down(comparison, "side")).set_index("group")
    assert table["accuracy"].to_dict() == pytest.approx(right.groupby(rows["side"]).mean().to_dict())


def test_a_test_file_is_broken_down_by_its_columns_that_no_model_needs(study, loans):
    comparison = study(loans[:2000], "lda", test=loans[2000:], task=TargetSpec(features=("income", "age")))
    table = report.group_table(broken_down(comparison, "sex"))
    assert dict(zip(table["group"], table["rows"], strict=True)) == loans[2000:]["sex"].value_counts().to_dict()


def test_the_tests_of_a_gap_are_the_textbook_ones():
    expected = chi2_contingency([[12, 88], [45, 155]], lambda_="log-likelihood").pvalue
    assert share_gap(12, 100, 45, 200) == pytest.approx(expected)
    assert share_gap(0, 50, 0, 70) == 1
    assert sign_test(14, 4) == pytest.approx(binomtest(14, 18, alternative="greater").pvalue)
