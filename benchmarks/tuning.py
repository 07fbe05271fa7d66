"""The grid with which Tune's "Two settings" opens for logistic regression, through real workers.

The baseline is `GridSearchCV` over the same pipeline, folds and number of processes. The whole grid would take it over
a minute, so both are timed on the grid's diagonal, which holds every value of each setting once.
"""

import os
import time
import warnings
from collections.abc import Sequence
from pathlib import Path

from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from boundarylab.core.analyses.tuning import search, space
from boundarylab.core.analyses.tuning.trials import Candidate, Trial
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.running import open_workers, run
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.encoding import encoder
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache

from .large_tables import mixed

SIDE, QUICK_SIDE = 7, 2


def _table(quick: bool) -> File:
    if not quick and (corpus := os.environ.get("BOUNDARYLAB_CORPUS")):
        return File.open(str(Path(corpus, "files", "Telco-Customer-Churn.csv")))
    return File("mixed.csv", mixed(500 if quick else 7000).to_csv(index=False).encode())


def _searched(comparison: Comparison, candidates: Sequence[Candidate]) -> tuple[float, list[Trial]]:
    began = time.perf_counter()
    *_, found = search.search(comparison, candidates, "roc_auc", comparison.job_cache, Deadline(600))
    trials = found.trials()
    if len(trials) < len(candidates) or any(trial.error for trial in trials):
        raise RuntimeError("A trial failed.")
    return time.perf_counter() - began, trials


def _plainly(comparison: Comparison, cells: Sequence[Candidate]) -> tuple[float, list[float]]:
    """Times a second search by the same processes, since the product's workers have started too."""
    problem, width = comparison.problem, comparison.job_cache.workers.width
    model = Pipeline([("encode", encoder(problem.dataset.columns)), ("model", LogisticRegression(max_iter=1000))])
    settings = [{name: cell.spec[name] for name in cell.varied} for cell in cells]
    settings = [each | {"solver": "saga" if each["l1_ratio"] else "lbfgs"} for each in settings]
    grid = [{f"model__{name}": [value] for name, value in each.items()} for each in settings]
    for part in (grid[:1], grid):
        began = time.perf_counter()
        plain = GridSearchCV(
            model, part, scoring="roc_auc", cv=problem.split.folds, n_jobs=width, refit=False, return_train_score=True
        )
        with warnings.catch_warnings(action="ignore"):
            plain.fit(problem.dataset.features, problem.dataset.y)
    return time.perf_counter() - began, plain.cv_results_["mean_test_score"].tolist()


def _board(file: File, seed: int, job_cache: JobCache) -> Comparison:
    """With a new seed, the folds are new, so no trial or encoding is cached."""
    experiment = Experiment(Upload(file.name, file.digest), models=lineup([ModelSpec("logistic")]), seed=seed)
    comparison = run(experiment, {file.digest: file}, job_cache)
    comparison.models[0].fit.result()
    return comparison


def measure(quick: bool) -> dict[str, object]:
    file, side, workers = _table(quick), QUICK_SIDE if quick else SIDE, open_workers()
    try:
        job_cache = JobCache(workers)
        comparison = _board(file, seed=0, job_cache=job_cache)
        entry = comparison.experiment.models[0]
        pair = space.tunable(entry.spec, comparison.problem.dataset)[:2]
        cells = search.grid(entry, {parameter.name: space.spaced(parameter, side) for parameter in pair})
        whole, _ = _searched(comparison, cells)
        comparison, diagonal = _board(file, seed=1, job_cache=job_cache), cells[:: side + 1]
        product, trials = _searched(comparison, diagonal)
        baseline, scores = _plainly(comparison, diagonal)
    finally:
        workers.close()
    gaps = [abs(trial.score.mean - score) for trial, score in zip(trials, scores, strict=True) if trial.score]
    return {
        "table": file.name,
        "cells": len(cells),
        "seconds": whole,
        "diagonal": {"seconds": product, "grid_search_seconds": baseline, "largest_auc_gap": max(gaps)},
        "ratios": {"diagonal": baseline / product},
    }
