"""The sentence that opens every result, and the things to check that follow it."""

from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

from boundarylab.core import compare, triage
from boundarylab.core.analyses.tuning.search import search_question
from boundarylab.core.comparison.preface import preface_of
from boundarylab.core.data.checks.probe import EachWay
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.problems.findings import Finding

CHURN = "Predicting whether churn is yes (25% of 400 rows) from"
UNSEEN = "Judged on 80 rows that the models did not see."


def customers(rows=400, **more):
    """A quarter of the rows churn."""
    rng = np.random.default_rng(0)
    churn = rng.permutation(np.arange(rows) % 4 == 0)
    measures = {name: rng.normal(0.5 * churn) for name in ("age", "spend", "calls")}
    return pd.DataFrame({**more, **measures, "churn": np.where(churn, "yes", "no")})


def two_likely_targets():
    rng = np.random.default_rng(0)
    return (
        customers(120)
        .drop(columns="churn")
        .assign(label=rng.choice(["a", "b"], 120), pad=rng.normal(size=120))
        .assign(outcome=rng.choice(["won", "lost"], 120), tail=rng.normal(size=120))
    )


def said(study, frame, **parts):
    return str(preface_of(study(frame, **{"split": Splitting("holdout")} | parts)).question)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({}, f"{CHURN} 3 columns. {UNSEEN}"),
        ({"decision": Decision("no")}, f"Predicting whether churn is no (75% of 400 rows) from 3 columns. {UNSEEN}"),
        ({"task": TargetSpec(left_out=("age", "calls"))}, f"{CHURN} 1 column. {UNSEEN}"),
        ({"split": Splitting("cv", folds=4)}, f"{CHURN} 3 columns. Judged by 4-fold cross-validation on 320 rows."),
        (
            {"split": Splitting("train")},
            f"{CHURN} 3 columns. Judged on 400 rows that the models learnt from, which flatters them.",
        ),
        ({"test": customers(100)}, f"{CHURN.replace('400', '500')} 3 columns. Judged on 100 rows from frame."),
        ({"view": FeatureView("pair", ("age", "calls"))}, f"{CHURN} age and calls alone, of 3 columns. {UNSEEN}"),
        ({"view": FeatureView("pca")}, f"{CHURN} a flat PCA projection of 3 columns. {UNSEEN}"),
        (
            {"task": TargetSpec(scores=("age", "spend"))},
            f"{CHURN} 2 columns of scores. Judged on 400 rows, with no model fitted here.",
        ),
        (
            {"task": TargetSpec(scores=("age",), challengers=True)},
            f"{CHURN} 2 columns, beside 1 column of scores. Judged on 80 rows that the models fitted here did not see.",
        ),
    ],
)
def test_the_sentence_follows_the_experiment(study, parts, expected):
    assert said(study, customers(), **parts) == expected


def test_the_sentence_names_a_cut_many_classes_and_many_labels(study, clouds):
    cut = said(study, customers(price=np.arange(400) + 0.5), task=TargetSpec("price", cut=300))
    assert cut.startswith("Predicting whether price is over 300 (25% of 400 rows) from 4 columns.")
    three = clouds({"a": 50, "b": 30, "c": 20})
    assert said(study, three).startswith("Predicting y as one of 3 classes (100 rows) from 2 columns.")
    against = said(study, three, decision=Decision("b", against_rest=True))
    assert against.startswith("Predicting whether y is b (30% of 100 rows)")
    labels = said(study, customers(late=np.arange(400) % 2), task=TargetSpec(labels=("late", "churn")))
    assert labels.startswith("Predicting 2 labels, and showing whether churn is yes (25% of 400 rows), from 3 columns.")


def test_the_sentence_names_the_groups_and_the_date_that_the_split_follows(study):
    frame = customers(shop=[f"s{k % 40}" for k in range(400)])
    grouped = preface_of(study(frame, split=Splitting("holdout", group="shop"))).question
    assert str(grouped).endswith("did not see, keeping together rows with the same 'shop'.")
    dated = preface_of(study(customers(week=np.arange(400) + 0.5), split=Splitting("holdout", date="week"))).question
    assert str(dated).endswith("Judged on 80 later rows (by week) that the models did not see.")
    assert [each.document["split"]["by"] for each in (grouped, dated)] == ["groups", "date"]


def test_a_sample_is_named_and_one_click_uses_every_row(study):
    comparison = study(customers(120_000), split=Splitting("holdout"))
    preface = preface_of(comparison)
    assert "(25% of 120,000 rows)" in str(preface.question)
    assert "Judged on a sample of 20,000 of 24,000 rows" in str(preface.question)
    (sample,) = (each for each in preface.to_check if each.code == "sample")
    assert sample.fix(comparison.experiment).sizing == "full"


def test_generated_data_has_nothing_to_check(study):
    preface = preface_of(study(Generated()))
    assert preface.to_check == () and "from 2 columns" in str(preface.question)


def test_nothing_is_claimed_about_what_a_frozen_model_has_seen():
    frame = customers()
    fitted = FrozenEstimator(LogisticRegression().fit(frame[["age", "spend", "calls"]], frame["churn"]))
    assert "that the models fitted here did not see" in compare(frame, "churn", [fitted], evaluate="holdout").question


def test_every_column_that_is_left_out_is_listed_once_and_its_click_brings_it_back(study):
    ids = {name: [f"{name}-{k * 7919 % 10007}" for k in range(400)] for name in ("order_id", "customer_id")}
    frame, task = customers(**ids, country="UK"), TargetSpec("churn", left_out=("age", "order_id"))
    comparison = study(frame, task=task)
    things = {each.columns: each for each in preface_of(comparison).to_check}
    assert set(things) == {("order_id", "customer_id"), ("country",), ("age",)}

    def gained(fix):
        return set(study(frame, task=fix(comparison.experiment).task).problem.dataset.features) - {"spend", "calls"}

    assert gained(things["age",].fix) == {"age"}
    assert gained(things["order_id", "customer_id"].fix) == set(ids)
    assert [gained(offer.fix) for offer in things["order_id", "customer_id"].others] == [{name} for name in ids]


def test_a_finding_gives_its_score_each_way():
    finding = Finding("leak", ("refund",), "It leaks.", "")
    measured = replace(finding, each_way=EachWay(ignored=0.961, heeded=0.78))
    assert finding.message == "It leaks."
    assert "0.96 if this is ignored, and 0.78 if it is acted on" in measured.message
    assert measured.document["each_way"] == {"ignored": 0.961, "heeded": 0.78}


def test_python_and_the_report_open_with_the_sentence_and_list_the_same_things(tmp_path):
    frame = customers(country="UK").rename(columns={"churn": "<b>churn"})
    result = compare(frame, "<b>churn", ["lda"], evaluate="holdout")
    sentence = f"{CHURN} 3 columns. {UNSEEN}".replace("churn", "<b>churn")
    assert result.question == result.to_dict()["question"] == result.explain().question == sentence
    assert repr(result).startswith(f"{sentence}\n- Left out 'country'")
    result.report(path := tmp_path / "report.html", rows=False)
    for page in (result._repr_html_(), path.read_text(encoding="utf-8")):
        assert escape(sentence) in page and escape("Left out 'country'") in page and "<b>churn" not in page


def test_triage_names_the_rows_that_it_judges_on():
    verdict = triage(customers(), "churn", evaluate="holdout", budget=0.01)
    assert verdict.question == f"{CHURN} 3 columns. Judged by 5-fold cross-validation on 320 rows."
    assert repr(verdict).startswith(verdict.question)


def test_folds_in_order_of_date_count_only_the_rows_that_judge(study):
    comparison = study(customers(week=np.arange(400) + 0.5), split=Splitting("cv", date="week"))
    judging = sum(len(held) for _, held in comparison.problem.split.folds)
    assert judging < 320
    for question in (preface_of(comparison).question, search_question(comparison)):
        assert str(question).endswith(f"cross-validation on {judging} later rows, in order of week.")


@pytest.mark.slow
@pytest.mark.parametrize(
    "words", [("compare", "--model=lda"), ("tune", "--model=knn", "--trials=1"), ("triage", "--budget=1"), ("inspect",)]
)
def test_the_commands_name_the_runner_up_until_the_target_is_chosen(command, tmp_path, words):
    two_likely_targets().to_csv(path := tmp_path / "two.csv", index=False)
    document, text = command(*words, path, "--json").json, command(*words, path).out
    (runner_up,) = {"label", "outcome"} - {document.get("target") or document["question"].split()[2]}
    assert f"'{runner_up}' came close" in text and "came close" not in command(*words, path, "--target=label").out
    if words != ("inspect",):
        assert document["runner_up"] == runner_up
        assert text.startswith(document["question"]) and document["split"] == {"mode": "cv", "by": "rows"}
