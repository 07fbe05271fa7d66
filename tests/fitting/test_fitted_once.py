"""Each model is fitted once on each set of rows, whichever part of the app asks, and in whatever order."""

import threading
from collections import Counter
from dataclasses import replace
from itertools import permutations

import pytest

from boundarylab.core.analyses.explaining.importance import start_importances
from boundarylab.core.analyses.explaining.out_of_fold import start_scores_to_search
from boundarylab.core.analyses.triage.case import open_case
from boundarylab.core.analyses.triage.procedure import triage
from boundarylab.core.analyses.tuning.search import grid, search
from boundarylab.core.comparison.running import prepared, run
from boundarylab.core.data.sources import Builtin
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.fitting import fit, scheduling
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache, Key
from boundarylab.core.runtime.tasks import Priority

LOGISTIC = ModelSpec("logistic")


@pytest.fixture
def fits(monkeypatch):
    """How often each model was fitted on each set of rows and columns."""
    counts, train = Counter(), fit.train

    def counted(problem, spec, rows, **how):
        features = problem.rows(rows)
        counts[str(spec), tuple(features.index), tuple(features)] += 1
        return train(problem, spec, rows, **how)

    monkeypatch.setattr(fit, "train", counted)
    return counts


def board(experiment, job_cache):
    assert not run(experiment, {}, job_cache).chosen.error


def explain(experiment, job_cache):
    comparison = run(experiment, {}, job_cache)
    jobs = start_importances(comparison, comparison.chosen, job_cache)
    assert not any(job.error for job in [*jobs, *start_scores_to_search(comparison, comparison.models, job_cache)])


def tune(experiment, job_cache):
    candidates = grid(experiment.models[0], {"C": [1]})
    *_, found = search(prepared(experiment, {}, job_cache), candidates, "roc_auc", job_cache, Deadline(600))
    assert found.best().training


def rule(experiment, job_cache):
    board(experiment.deciding(rule="f1"), job_cache)


def verdict(experiment, job_cache):
    *_, found = triage(open_case(experiment, {}, job_cache), job_cache, Deadline(600))
    assert found.importances is not None


def on(mode):
    return Experiment(Builtin("iris"), split=Splitting(mode), models=lineup([LOGISTIC])).deciding(against_rest=True)


def of_logistic(fits):
    return [count for (spec, _, columns), count in fits.items() if spec == str(LOGISTIC) and len(columns) == 4]


@pytest.mark.parametrize("order", list(permutations([explain, tune, rule])), ids=lambda order: order[0].__name__)
def test_validation_rows_take_one_fit_and_one_for_each_of_five_folds(fits, order):
    job_cache = JobCache()
    for step in (*order, board):
        step(on("holdout"), job_cache)
    assert of_logistic(fits) == [1] * 6


@pytest.mark.parametrize("order", [(board, explain, tune, verdict), (tune, verdict, explain, board)])
def test_cross_validation_shares_its_folds_with_explain_tune_and_triage(fits, order):
    job_cache = JobCache()
    for step in order:
        step(on("cv"), job_cache)
    assert of_logistic(fits) == [1] * 6
    assert set(fits.values()) == {1}


def test_a_setting_that_a_search_tried_is_not_cross_validated_again_on_the_board(fits):
    job_cache, experiment = JobCache(), on("cv")
    candidates = grid(experiment.models[0], {"C": [0.1]})
    list(search(prepared(experiment, {}, job_cache), candidates, "roc_auc", job_cache, Deadline(600)))
    tuned = replace(experiment, models=lineup([candidates[0].spec]))
    after_search = run(tuned, {}, job_cache).chosen.fit.result().scores
    assert list(fits.values()) == [1] * 6
    assert (after_search == run(tuned, {}, JobCache()).chosen.fit.result().scores).all()


def test_fits_on_every_row_of_a_large_table_share_their_folds_scores_and_keep_no_folds_model(fits, monkeypatch):
    monkeypatch.setattr(scheduling, "MOST_ROWS_FOR_FOLD_MODELS", 50)
    packed, pack = [], fit.Packed.of
    monkeypatch.setattr(fit.Packed, "of", lambda trained: packed.append(trained) or pack(trained))
    job_cache = JobCache()
    for step in (board, tune):
        step(replace(on("cv"), sizing="full"), job_cache)
    assert (of_logistic(fits), len(packed)) == ([1] * 6, 1)


def test_a_board_does_not_wait_behind_a_search_for_a_fit_that_both_want():
    class Queues:
        width = 1

        def __init__(self):
            self.tasks = []

        def submit(self, task):
            self.tasks.append(task)

    job_cache, key = JobCache(queues := Queues()), Key("", "fit")
    job = job_cache.job(key, threading.get_ident, priority=Priority.BACKGROUND)
    assert job_cache.job(key, threading.get_ident, priority=Priority.NOW) is job
    assert job_cache.job(key, threading.get_ident, priority=Priority.NOW) is job
    behind, ahead = queues.tasks
    assert (ahead.priority, ahead.take(), behind.take()) == (Priority.NOW, True, False)
