"""Permutation importance: the AUC that a model loses when a column is shuffled in rows that it has not seen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...data.sampling import stratified_sample
from ...evaluation.intervals import Z
from ...evaluation.ranking import macro_auc_influence
from ...fitting.fit import Fit
from ...fitting.scheduling import start_folds
from ...fitting.training import CHUNK_CELLS, Trained
from ...problems.problem import Problem
from ...runtime.jobs import Job, JobCache
from ...runtime.tasks import Priority
from .columns import strongest_features
from .screening import movements, swapped

MOST_WEIGHED = 100  # of more columns than this, a screening picks those to weigh
SHORTLISTED = 30
MOST_SCREENED = 1000  # of more columns than this, only those that are best by themselves are screened
MOST_ROWS = 1500
ROWS_WANTED, CELLS_WANTED = 2400, 500_000  # each column is shuffled again until either is reached
METHOD = "Shuffling a column that matters lowers the AUC."


def auc_losses(
    problem: Problem, trained: Trained, rows: np.ndarray, classes: np.ndarray, names: Sequence[str], wanted: int
) -> pd.DataFrame:
    """For each column, the `loss` in the mean AUC of `classes`, and its `variance` by DeLong's paired method.

    Fewer rows than are `wanted` are shuffled several times over.
    """
    rows = _sample(problem, rows)
    features, truth = problem.rows(rows), problem.dataset.y[rows, None] == classes
    rng, repeats = np.random.default_rng(problem.seed), min(-(-wanted // len(rows)), 30)
    groups = problem.split.groups_of(rows)

    def shuffled(batch: Sequence[str]) -> pd.DataFrame:
        donors = [rng.permutation(len(rows)) for _ in batch]
        return swapped(features, batch, [np.arange(len(rows))] * len(batch), donors)

    def areas(table: pd.DataFrame) -> list[tuple[float, np.ndarray]]:
        parts = np.split(trained.probabilities(table)[:, classes], len(table) // len(rows))
        return [macro_auc_influence(truth, scores) for scores in parts]

    # Several tables go through at once, since much of a prediction's cost is the same for any number of rows.
    (whole, pulls), step = areas(features)[0], max(1, CHUNK_CELLS // features.size)
    every = [name for name in names for _ in range(repeats)]
    batches = (every[start : start + step] for start in range(0, len(every), step))
    found = [area for batch in batches for area in areas(shuffled(batch))]
    records = []
    for start in range(0, len(found), repeats):
        aucs, shuffled_pulls = zip(*found[start : start + repeats], strict=True)
        records.append(
            (whole - np.mean(aucs), (np.bincount(groups, pulls - np.mean(shuffled_pulls, axis=0)) ** 2).sum())
        )
    return pd.DataFrame(records, index=list(names), columns=["loss", "variance"], dtype=float)


def _sample(problem: Problem, rows: np.ndarray) -> np.ndarray:
    return stratified_sample(rows, problem.dataset.y, MOST_ROWS, problem.seed, floor=100)


def judged_fits(comparison: Comparison, model: ModelRun, job_cache: JobCache) -> list[tuple[np.ndarray, Job[Fit]]]:
    """The scored rows with the fit that scored them, or under cross-validation each fold's rows with its fit."""
    problem, spec = comparison.problem, model.estimator_spec
    assert spec is not None
    if problem.split.mode != "cv" or not problem.split.folds:
        return [(problem.split.scored, model.fit)]
    folds = start_folds(problem, spec, job_cache, priority=Priority.NOW)
    return [(held, fit) for (_, held), fit in zip(problem.split.folds, folds, strict=True)]


def start_importances(comparison: Comparison, model: ModelRun, job_cache: JobCache) -> list[Job[pd.DataFrame]]:
    """Starts weighing a model's columns: in one job, or under cross-validation in one for each fold."""
    problem, jobs = comparison.problem, []
    classes = np.array([comparison.positive_index] if comparison.two_class else range(len(comparison.classes)))
    judged = judged_fits(comparison, model, job_cache)
    names: list[str] | Job[list[str]] = list(problem.dataset.features)
    if problem.dataset.features.shape[1] > MOST_WEIGHED:
        rows, fit = judged[-1]  # every fold weighs the same columns; of folds in time order, the last has learnt most
        key = fit.key.then("shortlist")
        names = job_cache.job(key, _shortlist, problem, fit, rows, priority=Priority.LONG, fits=10)
    for rows, fit in judged:
        key, arguments = fit.key.then("importances", classes.tolist()), (problem, fit, rows, classes, names)
        jobs.append(job_cache.job(key, _losses, *arguments, priority=Priority.LONG, fits=10))
    return jobs


def _shortlist(problem: Problem, fit: Fit, rows: np.ndarray) -> list[str]:
    """The columns of a wide table that move the model's probabilities most."""
    every = list(problem.dataset.features)
    names = every if len(every) <= MOST_SCREENED else strongest_features(problem, MOST_WEIGHED)
    moved = movements(fit.trained, problem.rows(_sample(problem, rows)), names, problem.seed)
    return list(moved.nlargest(SHORTLISTED).index)


def _losses(problem: Problem, fit: Fit, rows: np.ndarray, classes: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    wanted = min(
        round(ROWS_WANTED * len(rows) / len(problem.split.scored)), CELLS_WANTED // problem.dataset.features.shape[1]
    )
    return auc_losses(problem, fit.trained, rows, classes, names=names, wanted=max(wanted, 1))


def importances(jobs: Sequence[Job[pd.DataFrame]]) -> pd.DataFrame:
    """Each column's `importance` with its `low` and `high`, largest first. Empty if no AUC can be had."""
    parts = [part for job in jobs if not job.error and (part := job.result())["loss"].notna().all()]
    if not parts:
        return pd.DataFrame(columns=["importance", "low", "high"], dtype=float)
    mean = sum(parts[1:], parts[0]) / len(parts)
    loss, half = mean["loss"].round(12) + 0.0, Z * np.sqrt(mean["variance"] / len(parts))
    found = pd.DataFrame({"importance": loss, "low": loss - half, "high": loss + half})
    return found.sort_values("importance", ascending=False, kind="stable")


def ranked(found: Sequence[pd.DataFrame]) -> list[str]:
    """The columns, by the most that any model relies on them."""
    together = pd.concat([weighed["importance"] for weighed in found], axis=1)
    return list(together.max(axis=1).sort_values(ascending=False, kind="stable").index)


def screening_note(comparison: Comparison) -> str:
    """Says which columns of a wide table were weighed. It is empty where all were."""
    if (width := comparison.problem.dataset.features.shape[1]) <= MOST_WEIGHED:
        return ""
    among = f", among the {MOST_WEIGHED} that are best by themselves" if width > MOST_SCREENED else ""
    return f"Of {width:,} columns, each model has figures for the {SHORTLISTED} that move its answers most{among}."


def account(comparison: Comparison) -> str:
    """Says which rows and columns the importances were measured on, and how to read them."""
    split = comparison.problem.split
    sample = f"up to {MOST_ROWS:,} of " if len(split.scored) > MOST_ROWS and split.mode != "cv" else ""
    rows = f"{sample}{split.counted_description}"
    text = f"On {rows}. Columns that say the same cover for each other, so each looks small."
    return f"{text} {screening_note(comparison)}".strip()
