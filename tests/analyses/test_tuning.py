from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from boundarylab.core.analyses.tuning import outcome, space
from boundarylab.core.analyses.tuning.search import Search, automatic, grid, learning_curve, search
from boundarylab.core.analyses.tuning.trials import Candidate, Score, Trial
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.simulated import Simulated
from boundarylab.core.data.sources import Builtin
from boundarylab.core.data.splits import Splitting
from boundarylab.core.errors import InputError
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment.settings import Entry
from boundarylab.core.models.registry import CLASSIFIERS
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.background import Background, Deadline
from boundarylab.core.runtime.jobs import JobCache

THREE_FOLDS = Splitting("holdout", folds=3)
COST = make_scorer(lambda y, p: np.mean(((p > 0.25) != y) * (1 + 2 * y)), response_method="predict_proba")


@pytest.fixture(scope="module")
def frame(clouds):
    return clouds({"a": 90, "b": 60})


def on_grid(comparison, values, metric="roc_auc", budget=None):
    return search(
        comparison, grid(comparison.experiment.models[0], values), metric, JobCache(), budget or Deadline(600)
    )


def final(searches):
    return list(searches)[-1]


def plain(comparison, model):
    """A pipeline, with the rows and folds to cross-validate it on."""
    problem = comparison.problem
    pipeline = Pipeline([("scale", StandardScaler()), ("model", model)])
    return pipeline, problem.dataset.features, problem.dataset.y, list(problem.split.folds)


@pytest.mark.parametrize(
    ("spec", "model", "values", "metric", "scoring"),
    [
        ("svm:calibration=none", SVC(), {"C": [0.1, 10], "gamma": [0.1, 1, 10]}, "roc_auc", "roc_auc"),
        ("knn", KNeighborsClassifier(), {"n_neighbors": [1, 5, 21]}, "average_precision", "average_precision"),
        ("knn", KNeighborsClassifier(), {"n_neighbors": [1, 4, 21]}, "cost", COST),
    ],
)
def test_a_grid_equals_grid_search_cv_on_the_same_folds(study, frame, spec, model, values, metric, scoring):
    comparison = study(frame, spec, split=THREE_FOLDS, decision=Decision(miss=3))
    pipeline, X, y, folds = plain(comparison, model)
    named = {f"model__{name}": own for name, own in values.items()}
    theirs = GridSearchCV(pipeline, named, scoring=scoring, cv=folds, return_train_score=True).fit(X, y).cv_results_
    found = final(on_grid(comparison, values, metric))
    trials = found.trials()
    assert [trial.score.mean for trial in trials] == pytest.approx(theirs["mean_test_score"])
    assert [trial.training.mean for trial in trials] == pytest.approx(theirs["mean_train_score"])
    assert [trial.score.error for trial in trials] == pytest.approx(theirs["std_test_score"] / 2**0.5)
    best = (np.argmin if metric == "cost" else np.argmax)(theirs["mean_test_score"])
    assert list(found.best().parameters.values()) == list(theirs["params"][best].values())


def test_three_classes_are_searched_by_their_macro_average(study, clouds):
    comparison = study(clouds({"a": 40, "b": 30, "c": 20}), "knn", split=THREE_FOLDS)
    pipeline, X, y, folds = plain(comparison, KNeighborsClassifier(5))
    (trial,) = final(on_grid(comparison, {"n_neighbors": [5]}, "f1")).trials()
    assert trial.score.mean == pytest.approx(cross_val_score(pipeline, X, y, cv=folds, scoring="f1_macro").mean())


@pytest.mark.parametrize(
    ("shape", "spec", "advice"), [("checkerboard", "knn", "More rows would probably help"), ("blobs", "lda", "No sign")]
)
def test_a_learning_curve_says_whether_more_rows_would_help(study, shape, spec, advice):
    comparison = study(Generated.of(shape, rows=500), spec)
    found = final(
        search(comparison, learning_curve(comparison.experiment.models[0]), "roc_auc", JobCache(), Deadline(600))
    )
    assert [trial.rows for trial in found.trials()] == pytest.approx([24, 48, 84, 120, 180, 240], abs=1)
    assert outcome.more_rows(found).startswith(advice)


@pytest.mark.parametrize(
    ("name", "parameter", "values"),
    [
        ("knn", "n_neighbors", [1, 5, 25, 100]),
        ("tree", "max_depth", [None, 8, 3, 1]),
        ("logistic", "C", [np.inf, 10, 0.1, 0.001]),
        ("lda", "shrinkage", [None, 0.1, 0.5, 1]),
    ],
)
@pytest.mark.parametrize(("metric", "sign"), [("roc_auc", 1), ("cost", -1)])
def test_the_simplest_pick_is_the_smoothest_within_one_standard_error(name, parameter, values, metric, sign):
    """The values run from flexible to smooth. The last is 0.03 behind the best, whose standard error is 0.02."""
    candidates = grid(Entry(0, name, ModelSpec(name)), {parameter: values})
    scores = [Score(0.5 + sign * gap, 0, error) for gap, error in ((-0.01, 0), (0, 0.02), (-0.019, 0), (-0.03, 0.1))]
    found = Search(None, None, None, metric, tuple(candidates), ())
    vars(found)["results"] = tuple(map(Trial, candidates, scores))
    assert [pick.parameters[parameter] for pick in (found.best(0), found.simplest(0))] == values[1:3]


@pytest.mark.parametrize(("how", "reason"), [("cancel", "Cancelled"), ("wait", "The 600 s allowed ran out")])
def test_a_search_that_is_cut_short_keeps_its_trials(study, frame, how, reason):
    budget = Deadline(600)
    for found in on_grid(study(frame, "knn", split=THREE_FOLDS), {"n_neighbors": [1, 15, 5, 7]}, budget=budget):
        if len(found.trials()) == 2 and how == "cancel":
            budget.cancelled.set()
        elif len(found.trials()) == 2:
            budget.started -= 600
    assert (found.notes[0], found.progress) == (f"{reason} after 2 of 4 trials.", 0.5)
    assert found.best().parameters == {"n_neighbors": 15}


def test_a_failed_trial_is_shown_and_the_search_goes_on(study, frame):
    comparison = study(frame, "lda", split=THREE_FOLDS)
    found = final(on_grid(comparison, {"priors": [(0.2, 0.3, 0.5), None]}))
    table = outcome.table(found, comparison.experiment.models)
    assert table["Note"].tolist() == ["best, simplest", "3 priors were given for 2 classes. Give one for each class."]
    assert (table["AUC ± SE"][1], found.best().parameters) == ("failed", {"priors": None})


def test_validation_and_test_rows_change_no_search_result(study, frame):
    def searched(rows):
        spoilt = frame.copy()
        spoilt.loc[rows, ["x1", "x2"]] *= -30
        comparison = study(spoilt, "knn", "tree", split=THREE_FOLDS)
        entries = comparison.experiment.models
        return outcome.document(
            final(search(comparison, automatic(comparison, entries, 3), "cost", JobCache(), Deadline(600))), entries
        )

    split, before = study(frame, split=THREE_FOLDS).problem.split, searched([])
    assert searched([*split.scored, *split.test]) == before
    assert searched(split.train[:20]) != before


def test_a_search_on_the_rows_that_the_board_scores_says_that_it_flatters(study, frame):
    for mode, warned in (("holdout", False), ("cv", True)):
        notes = next(on_grid(study(frame, "lda", split=Splitting(mode)), {"shrinkage": [0.1]})).notes
        assert any("flatter" in note for note in notes) == warned


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_an_automatic_search_starts_from_the_present_settings_and_repeats_none(study, frame, name):
    comparison, spec = study(frame), ModelSpec(name)
    specs = [candidate.spec for candidate in automatic(comparison, [Entry(0, name, spec)], 8)]
    assert specs[0] == spec
    assert len(set(map(str, specs))) == len(specs) == (1 if name in ("baseline", "voting") else 8)
    for parameter in space.tunable(spec, comparison.problem.dataset):
        values = space.spaced(parameter, 7)
        assert 2 <= len(values) == len({str(spec.changed({parameter.name: value})) for value in values})


def test_models_take_turns_so_that_a_short_budget_reaches_them_all(study, frame):
    comparison = study(frame, "knn", "baseline", "tree")
    assert [c.slot for c in automatic(comparison, comparison.experiment.models, 3)] == [0, 1, 2, 0, 2, 0, 2]


def test_a_search_in_the_background_hands_over_its_result_or_its_refusal(study, frame):
    comparison = study(frame, "lda", split=THREE_FOLDS)
    one = [Candidate(0, ModelSpec("lda"), ())]
    done, refused = (
        Background(lambda budget, c=c: search(comparison, c, "f1", JobCache(), budget), 600) for c in (one, [])
    )
    done.wait(), refused.wait()
    assert (done.latest.progress, done.error) == (1, "")
    assert refused.error.startswith("A search needs a model")


def test_a_search_says_which_threshold_and_label_it_scores(study):
    comparison = study(Simulated("overlapping", rows=100), "lda", decision=Decision(miss=3, rule="f1"))
    by_cost, by_auc = (" ".join(next(on_grid(comparison, {"shrinkage": [0.1]}, m)).notes) for m in ("cost", "roc_auc"))
    assert "threshold, 0.25, not the rule's" in by_cost
    assert "threshold" not in by_auc
    assert "the label 'sport' alone" in by_auc


def test_a_learning_curve_of_a_handful_of_rows_gives_no_advice(study):
    comparison = study(Builtin("tennis"), "id3")
    found = final(
        search(comparison, learning_curve(comparison.experiment.models[0]), "roc_auc", JobCache(), Deadline(600))
    )
    assert outcome.more_rows(found).startswith("There are too few training rows to tell")


def test_a_model_with_nothing_to_search_is_listed_as_it_is(study, frame):
    comparison = study(frame, "baseline")
    entries = comparison.experiment.models
    found = final(search(comparison, automatic(comparison, entries, 5), "roc_auc", JobCache(), Deadline(600)))
    assert outcome.table(found, entries)["Settings"].tolist() == ["as it is"]


def test_an_enormous_grid_is_refused():
    with pytest.raises(InputError, match="1,600 settings"):
        grid(Entry(0, "tree", ModelSpec("tree")), {"max_depth": range(1, 41), "min_samples_leaf": range(1, 41)})


def test_another_cost_or_metric_rescores_a_search_and_refits_nothing(study, clouds, monkeypatch):
    board = study(clouds({"a": 90, "b": 30}), "knn")
    job_cache = JobCache()
    candidates = grid(board.experiment.models[0], {"n_neighbors": [1, 15]})
    *_, by_auc = search(board, candidates, "roc_auc", job_cache, Deadline(600))
    dear = study(clouds({"a": 90, "b": 30}), "knn", decision=Decision(miss=9))
    *_, by_cost = search(dear, candidates, "cost", job_cache, Deadline(600))
    monkeypatch.setattr("boundarylab.core.fitting.fit.train", None)
    assert by_auc.under(dear.scorer, "cost").trials() == by_cost.trials() != by_auc.trials()
    assert (
        list(search(replace(board, scorer=dear.scorer), candidates, "cost", job_cache, Deadline(600)))[-1].best()
        == by_cost.best()
    )
