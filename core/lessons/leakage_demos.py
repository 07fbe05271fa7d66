"""Two classic mistakes, made on purpose. No experiment, link or command can ask for them."""

from dataclasses import replace

import numpy as np
from sklearn.pipeline import make_pipeline

from ..comparison.comparison import Comparison
from ..comparison.running import prepared, run
from ..data.dataset import TargetSpec
from ..data.sources import Files, Upload
from ..experiment.settings import Experiment
from ..fitting.fit import Fit, Packed
from ..fitting.training import Trained, fitted_projection, planned
from ..models.spec import ModelSpec
from ..problems.problem import Problem
from ..runtime.jobs import JobCache
from .lesson import LeakageDemo


def run_with(demo: LeakageDemo | None, experiment: Experiment, files: Files, job_cache: JobCache) -> Comparison:
    """Runs an experiment with the named mistake made on purpose, or honestly if `demo` is None."""
    if demo is None:
        return run(experiment, files, job_cache)
    wrong = _oversampled_first if demo == "oversample before the split" else _calibrated_on_training_rows
    return replace(wrong(experiment, files, job_cache), experiment=experiment)


def _oversampled_first(experiment: Experiment, files: Files, job_cache: JobCache) -> Comparison:
    """Oversamples before the split, so that copies of one row fall on both sides of it."""
    from imblearn.over_sampling import RandomOverSampler

    honest = prepared(experiment, files, job_cache)
    problem = honest.prepared.problem
    dataset, sampler = problem.dataset, RandomOverSampler(random_state=problem.seed)
    sampler.fit_resample(np.zeros((len(dataset.y), 1)), dataset.y)
    rows = sampler.sample_indices_
    frame = problem.rows(rows).assign(**{dataset.target: np.array(dataset.classes)[dataset.y[rows]]})
    source = Upload(experiment.source.title, problem.key.then("oversampled").digest)
    task = TargetSpec(dataset.target, tuple(dataset.features.columns))
    copied = replace(
        experiment.deciding(positive=honest.positive),
        source=source,
        task=task,
        split=replace(experiment.split, checked=False),
    )
    return run(copied, {source.digest: frame.reset_index(drop=True)}, job_cache)


def _calibrated_on_training_rows(experiment: Experiment, files: Files, job_cache: JobCache) -> Comparison:
    """Runs an experiment with each model calibrated on the very rows that it has learnt."""
    comparison = run(experiment, files, job_cache)
    problem, runs = comparison.problem, []
    for model_run in comparison.runs:
        if model_run.spec and model_run.spec["calibration"] != "none":
            key, arguments = model_run.fit.key.then("on training rows"), (problem, model_run.spec, model_run.fit)
            model_run = replace(model_run, fit=job_cache.job(key, _miscalibrated, *arguments))
        runs.append(model_run)
    return replace(comparison, runs=tuple(runs))


def _miscalibrated(problem: Problem, spec: ModelSpec, honest: Fit) -> Fit:
    """Fits a model again, with its calibration on its own training rows. This runs in a worker."""
    project = fitted_projection(problem, problem.split.train)
    plan = planned(problem, spec, rows=problem.split.train, notes=[], project=project)
    same = np.arange(len(plan.rows))
    plan.model.set_params(cv=[(same, same)]).fit(problem.rows(plan.rows), plan.y)
    estimator = plan.model if project is None else make_pipeline(project, plan.model)
    trained = Trained(estimator, plan, classes=len(problem.dataset.classes), spec=None)
    scores, train_scores = (
        trained.probabilities(problem.rows(rows)) for rows in (problem.split.scored, honest.train_rows)
    )
    return replace(honest, scores=scores, train_scores=train_scores, packed=Packed.of(trained))
