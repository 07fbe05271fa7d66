"""What a view answers: the strongest odds ratios, which rows are neighbours, and what each leaf of a tree says."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from boundarylab.core.analyses.explaining.listing import headings, selected_rows
from boundarylab.core.evaluation.decision import Decision


@pytest.fixture(scope="module")
def shops():
    """Of each shop's 20 customers, 2, 6 and 16 leave."""
    leaving = {"east": 2, "north": 6, "west": 16}
    rows = [(shop, "yes" if at < count else "no") for shop, count in leaving.items() for at in range(20)]
    return pd.DataFrame(rows, columns=["shop", "left"])


@pytest.fixture(scope="module")
def customers():
    """The odds rise by e^0.002 for each unit of `spend`, which spreads over thousands, and by e^0.9 for a `member`."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"noise {at}": rng.normal(size=1500) for at in range(11)})
    frame = frame.assign(member=rng.integers(0, 2, 1500), spend=rng.normal(0, 800, 1500).round(1))
    leaves = rng.random(1500) < expit(0.002 * frame["spend"] + 0.9 * frame["member"] - 1)
    return frame.assign(left=np.where(leaves, "yes", "no"))


def test_odds_ratios_are_ranked_over_a_typical_step_and_not_per_unit(textbook, look, customers):
    exhibit = look(textbook(customers, "logistic"), "odds")
    assert exhibit.text[0].startswith("The odds of 'left: yes' move most with spend")
    assert exhibit.chart.names[:2] == ("spend: per 1,000", "member: 1 against 0")
    low, high = exhibit.chart.estimates[0].interval
    assert low < np.exp(2) < high
    assert (len(exhibit.chart.names), len(exhibit.table)) == (10, 13)


def test_a_rare_levels_large_ratio_does_not_lead(textbook, look):
    """A ratio of e^3 in 2% of the rows moves the log-odds by 0.42, and one of e^1.5 in half of them by 0.75."""
    rng = np.random.default_rng(0)
    rare, member = rng.random(4000) < 0.02, rng.random(4000) < 0.5
    leaves = rng.random(4000) < expit(3 * rare + 1.5 * member - 2)
    frame = pd.DataFrame({"plan": np.where(rare, "trial", "paid"), "member": member.astype(int)})
    exhibit = look(textbook(frame.assign(left=np.where(leaves, "yes", "no")), "logistic"), "odds")
    assert exhibit.text[0].endswith("move most with member and plan.") and exhibit.chart.names[0].startswith("member")


def test_no_column_is_named_where_none_clearly_moves_the_odds(textbook, look):
    frame = pd.DataFrame({"shop": ["east", "west"] * 30, "left": ["yes"] * 20 + ["no"] * 40})
    assert look(textbook(frame, "logistic"), "odds").text[0] == "No column clearly moves the odds of 'left: yes'."


@pytest.mark.parametrize("rebalance", ["none", "undersample", "oversample", "smote"])
def test_neighbours_are_named_by_row_and_id(textbook, look, clouds, rebalance):
    frame = clouds({"a": 60, "b": 20})
    frame.insert(0, "customer_id", [f"C-{at:04}" for at in range(80)])
    probe = int((frame["y"] == "b").argmax())
    table = look(textbook(frame, f"knn:n_neighbors=30,scale=none,rebalance={rebalance}"), "neighbours", probe).table
    real = table[table["Row"] != "made up"]
    rows = frame.iloc[real["Row"].astype(int) - 1]
    distances = np.linalg.norm(rows[["x1", "x2"]] - frame.loc[probe, ["x1", "x2"]].astype(float), axis=1)
    assert real["customer_id"].tolist() == rows["customer_id"].tolist()
    assert real["Distance"].astype(float).tolist() == pytest.approx(distances, abs=1e-3)
    assert (len(real) < len(table)) == (rebalance == "smote")


@pytest.mark.parametrize(
    ("decision", "answers"),
    [
        (Decision(), ["left: no", "left: no", "left: yes"]),
        (Decision(threshold=0.2), ["left: no", "left: yes", "left: yes"]),
        (Decision(miss=19), ["left: yes"] * 3),
        (Decision("no", threshold=0.8), ["left: no", "left: yes", "left: yes"]),
        (Decision(review_cost=0.25), ["left: no", "review", "left: yes"]),
    ],
)
def test_leaves_are_named_by_the_answer_in_force(textbook, look, shops, decision, answers):
    comparison = textbook(shops, "id3", decision=decision)
    assert [box.question for box in look(comparison, "diagram").chart.boxes if box.leaf] == answers
    lines = look(comparison, "rules").listing.split(" → ")[1:]
    assert [line.split("  (")[0] for line in lines] == answers


def test_leaves_are_named_after_calibration(textbook, look, shops):
    # By weight, 39% of the north's customers leave. Calibration brings that back to about the true 30%.
    for calibration, answer in (("none", "left: yes"), ("isotonic", "left: no")):
        spec = f"id3:rebalance=weights,calibration={calibration}"
        comparison = textbook(shops, spec, decision=Decision(threshold=0.36))
        assert [box.question for box in look(comparison, "diagram").chart.boxes if box.leaf][1] == answer


def test_a_diagram_goes_on_below_a_root_of_many_branches(textbook, look):
    rows = [
        (f"shop {n:02}", plan, "yes" if n < 4 or (n < 8 and plan == "a") else "no") for n in range(12) for plan in "ab"
    ]
    frame = pd.DataFrame(rows * 6, columns=["shop", "plan", "left"])
    boxes = look(textbook(frame, "id3"), "diagram", rows.index(("shop 05", "a", "yes"))).chart.boxes
    assert [box.question for box in boxes if box.on_path] == ["shop?", "plan?", "left: yes"]
    assert [box.answer for box in boxes if box.depth == 1][-1] == "7 others"


def test_a_list_of_rows_names_the_target_above_bare_labels(textbook, shops):
    comparison = textbook(shops, "logistic")
    listed = selected_rows(comparison, np.ones(60, dtype=bool)).rename(columns=headings(comparison))
    assert list(listed)[1:4] == ["true left", "Logistic: P(left: yes)", "Logistic: predicted left"]
