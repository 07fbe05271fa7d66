"""Large tables: the samples, the engines that take over, and the way to every row."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import confusion_matrix, roc_auc_score

from benchmarks.large_tables import mixed
from boundarylab.core.analyses.deciding.sealed import sealed_measures
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.models.effort import Effort, TableShape
from boundarylab.core.models.registry import CLASSIFIERS
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.problems import sizing
from boundarylab.core.runtime.jobs import JobCache

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def table():
    return mixed(20_000)


@pytest.fixture
def few_scored(monkeypatch):
    monkeypatch.setattr(sizing, "MOST_SCORED", 1000)
    monkeypatch.setattr(sizing, "MOST_POOLED", 3000)
    monkeypatch.setattr(sizing, "FAIR_ROWS", 500)


def places(comparison, rows):
    return comparison.problem.dataset.features.index[rows].tolist()


def test_every_card_is_scored_on_one_stated_sample_of_the_validation_rows(study, table, few_scored):
    quick, full = study(table, "logistic", "tree"), study(table, "logistic", sizing="full")
    scored = places(quick, quick.problem.split.scored)
    assert quick.problem.split.description == "a sample of 1,000 of 4,000 validation rows"
    assert set(scored) < set(places(full, full.problem.split.scored))
    assert set(places(quick, quick.problem.split.train)) < set(places(full, full.problem.split.train))
    truth = table["label"][scored] == "yes"
    assert truth.mean() == pytest.approx((table["label"] == "yes").mean(), abs=0.002)
    for model in quick.models:
        assert "sample of 3,000 of the 12,000 rows" in model.notes[0]
        auc = roc_auc_score(truth, model.fit.result().trained.estimator.predict_proba(table.iloc[scored, :-1])[:, 1])
        assert quick.measures(model).estimates["roc_auc"].value == pytest.approx(auc)


def test_samples_follow_the_seed_and_not_the_other_models(study, table, few_scored):
    def rows(*models, seed=0):
        comparison = study(table, *models, seed=seed)
        fitted = comparison.models[0].fit.result().trained.rows
        return places(comparison, fitted), places(comparison, comparison.problem.split.scored)

    assert rows("logistic") == rows("logistic", "baseline") != rows("logistic", seed=1)


def test_every_row_is_used_on_request(study, table, few_scored):
    full = study(table, "knn", sizing="full")
    assert (len(full.chosen.fit.result().trained.rows), len(full.problem.split.scored)) == (12_000, 4000)
    assert full.chosen.notes == ()


def test_the_sealed_test_of_a_sampled_board_scores_every_sealed_row(study, table, few_scored):
    quick, full = study(table, "logistic"), study(table, "baseline", sizing="full")
    sealed = table.iloc[places(full, full.problem.split.test)]
    said = quick.chosen.fit.result().trained.estimator.predict_proba(sealed.iloc[:, :-1])[:, 1] > 0.5
    found = sealed_measures(quick, quick.chosen, JobCache()).result()
    assert found.confusion.tolist() == confusion_matrix(sealed["label"] == "yes", said).tolist()


def test_cross_validation_on_a_sample_scores_each_row_by_a_fit_that_lacked_it(study, table, few_scored):
    noise = table.assign(label=np.random.default_rng(0).permutation(table["label"]))
    comparison = study(noise, "knn:n_neighbors=1", split=replace(Experiment().split, mode="cv"))
    assert comparison.problem.split.description.startswith("a sample of 1,000 of 16,000")
    assert comparison.measures(comparison.chosen).estimates["roc_auc"].value == pytest.approx(0.5, abs=0.06)


def test_large_tables_get_another_engine_and_say_so(study, table):
    boosting, svm = study(table[:10_000], "gradient_boosting:n_estimators=10", "svm").models
    assert isinstance(boosting.fit.result().trained.estimator[-1], HistGradientBoostingClassifier)
    assert "histogram boosting" in boosting.notes[0] and "approximated" in svm.notes[0]
    assert [model.notes for model in study(table[:600], "gradient_boosting:n_estimators=10", "svm").models] == [(), ()]


def test_a_forest_on_many_classes_stays_small(study):
    model = study(mixed(7000, classes=100), "random_forest").chosen
    assert re.search(r"at most \d+ leaves", " ".join(model.notes))
    assert len(model.fit.result().packed.data) < 20 * 2**20


def test_no_model_gets_a_sample_of_a_table_of_under_ten_thousand_rows(study):
    specs = [ModelSpec(name) for name in CLASSIFIERS]
    for classes, mode in ((2, "holdout"), (2, "cv"), (77, "holdout")):
        problem = study(mixed(9900, classes=classes), split=replace(Experiment().split, mode=mode)).problem
        assert [spec.name for spec in specs if sizing.is_sampled(problem, [spec])] == []


def test_a_stored_experiment_keeps_its_smaller_samples(study):
    problem = study(mixed(9900, classes=77), sizing="quick").problem
    assert sizing.most_rows(problem, ModelSpec("linear_svm")) < 1000


def test_a_model_gets_ten_thousand_rows_of_a_larger_table(study):
    problem = study(mixed(30_000, classes=5)).problem
    assert sizing.most_rows(problem, ModelSpec("adaboost")) == 10_000


def test_a_rare_class_keeps_enough_rows():
    assert Effort(2000).rows_for(TableShape(50, 2, rare_share=0.5)) == 2000
    assert Effort(2000).rows_for(TableShape(50, 2, rare_share=0.05)) == 4000  # 200 of the rare class


def test_a_rare_class_among_several_enlarges_the_sample_and_its_few_rows_are_stated(study, table, few_scored):
    comparison = study(table.assign(label=table["label"].mask(table.index < 100, "odd")), "logistic")
    assert len(comparison.problem.split.scored) == 4000
    assert comparison.chosen.notes[0].endswith("It holds only 15 rows of 'label: odd'.")  # 100 in 20,000, of 3,000


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_wider_table_or_more_classes_never_mean_more_rows(name):
    rows = CLASSIFIERS[name].effort.rows_for
    assert rows(TableShape(50, 2, 0.5)) >= max(rows(TableShape(5000, 2, 0.5)), rows(TableShape(50, 100, 1.0)))


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("svm:scale=none", "Scaling is off"), ("random_forest:n_estimators=900", "900"), ("svm", "rows of 20 columns")],
)
def test_a_time_out_names_its_cause(study, table, spec, cause):
    advice = sizing.why_slow(study(table, "baseline").problem, ModelSpec.parse(spec))
    assert cause in advice and ("caling" in advice) == ("scale" in spec)


def test_the_choice_of_every_row_is_kept_in_a_link():
    assert stored.from_link(stored.to_link(Experiment(sizing="full"))).sizing == "full"
