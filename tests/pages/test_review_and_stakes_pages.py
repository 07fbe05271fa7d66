"""The pages under review, and with each row's own stakes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.experiment.settings import lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.workspace import inbox

X, Z, NOISE, SIZE = np.random.default_rng(0).uniform(-1, 1, (4, 300))
TABLE = pd.DataFrame({"x": X, "z": Z, "amount": np.exp(3 + 2 * SIZE), "y": np.where(X + NOISE > 0.3, "yes", "no")})


@pytest.fixture
def deciding(visit):
    def start(table, **decision):
        visit.work.apply(lambda e: replace(e, models=lineup([ModelSpec("lda"), ModelSpec("tree")])))
        visit.open("data")
        visit.upload("data.csv", table.to_csv(index=False))
        assert visit.work.apply(lambda e: e.deciding(**decision))
        visit.open("decide")

    return start


def said(visit):
    kinds = ("info", "markdown", "subheader", "caption")
    return " ".join(element.value for kind in kinds for element in visit.app.get(kind)).replace("\\", "")


def test_decide_shows_the_saving_and_offers_one_threshold(visit, deciding):
    deciding(TABLE, miss_column="amount", false_alarm=20)
    assert "above each row's own threshold" in said(visit) and "than one threshold for all" in said(visit)
    visit.set("toggle", "decide-by-score", True)
    assert visit.work.experiment.decision.one_threshold and "own threshold" not in said(visit)
    visit.set("toggle", "decide-by-score", False)
    assert "above each row's own threshold" in said(visit)


@pytest.mark.parametrize(
    ("threshold", "widget", "key", "choice", "rule"),
    [
        (None, "radio", "decide-way", "How many we can call, such as 10%", "budget"),
        (0.7, "selectbox", "decide-rule", "Best F1", "f1"),
    ],
)
def test_a_rule_takes_the_place_of_a_review_and_says_so(visit, deciding, threshold, widget, key, choice, rule):
    deciding(TABLE, review_cost=0.2, threshold=threshold)
    visit.set(widget, key, choice)
    decision = visit.work.experiment.decision
    assert (decision.rule, decision.review_cost, visit.work.refusal) == (rule, None, "")
    assert "no longer go to review" in said(visit)


def test_tune_speaks_of_the_boards_rows_until_there_is_a_search(visit, deciding):
    deciding(TABLE)
    visit.work.apply(lambda e: replace(e, split=replace(e.split, mode="holdout")))
    visit.open("tune")
    assert "Judged on" in said(visit) and len(visit.app.get("plotly_chart")) == 1
    visit.click("search")
    assert "Judged by" in said(visit) and "Judged on" not in said(visit)


def test_every_step_of_decide_runs_with_review_and_own_stakes(visit, deciding):
    deciding(TABLE, miss_column="amount", false_alarm=20, review_cost=4)
    assert "to review, where a person finds" in said(visit) and "counts as decided rightly" in said(visit)
    for step in ("check", "hand-over", "test"):
        visit.work.choices["decide-step"] = step
        visit.open("decide")
    visit.click("open-test")
    assert visit.app.table[-1].value.columns.tolist() == ["no", "yes", "review"]


def test_a_matrix_of_many_classes_has_its_column_of_reviews(visit, deciding):
    deciding(TABLE.assign(y=pd.qcut(X + NOISE / 4, 7, labels=list("abcdefg"))), review_cost=0.45)
    (counts,) = (frame.value for frame in visit.app.dataframe if "review" in frame.value)
    assert counts.shape == (7, 8) and counts.to_numpy().sum() == len(visit.work.comparison.problem.split.scored)


def test_the_verdict_on_two_models_is_a_plain_sentence(visit, deciding):
    deciding(TABLE, review_cost=0.2)
    visit.work.choices["decide-step"] = "check"
    visit.open("decide")
    assert any(each.value.replace("\\", "").startswith("Cost: ") for each in visit.app.markdown)


def test_a_review_that_takes_the_place_of_a_rule_says_so(visit, deciding):
    deciding(TABLE, rule="recall")
    inbox.take(visit.work, {"reviewCost": 0.2, "threshold": None})
    assert visit.work.experiment.decision.rule is None
    assert "'A minimum recall' no longer holds" in visit.work.notices[-1].text


def test_among_many_classes_one_kind_of_mistake_is_priced_at_a_time(visit, deciding, clouds):
    deciding(clouds(dict.fromkeys("abcdefghi", 20)))
    visit.widget("selectbox", "mistake-true").set_value("c")
    visit.widget("number_input", "mistake-cost").set_value(5)
    visit.click("mistake-set")
    expected = 1 - np.eye(9)
    expected[2] *= 5
    assert np.array_equal(visit.work.experiment.decision.matrix, expected)
    assert [["c", "Any class", 5]] in [table.value.to_numpy().tolist() for table in visit.app.dataframe]
