"""Starts an experiment's fits, and the thresholds that a rule picks from them."""

from collections.abc import Sequence
from dataclasses import replace

from ..data.sources import Files
from ..errors import InputError
from ..evaluation.scorer import Scorer, scorer_for
from ..evaluation.thresholds import Choice, Rule, choose
from ..experiment.settings import Experiment
from ..fitting.fit import Fit, fit_model
from ..fitting.predictions import Predictions, Request, fit_key, in_row_order, scheduling, start_predictions
from ..fitting.problem import Problem
from ..fitting.sizing import seconds
from ..fitting.training import EstimatorSpec
from ..regions.plot_data import make_plot_data
from ..regions.surface import Question
from ..runtime.jobs import Job, JobCache
from ..runtime.tasks import Priority
from ..runtime.workers import Processes, Workers
from .comparison import Comparison
from .model_run import BEST_SLOT, ModelRun
from .pictures import Pictures
from .reference_scores import given_fit, knows_truth, true_fit


def run(experiment: Experiment, files: Files, job_cache: JobCache) -> Comparison:
    """Checks the experiment against its data and starts its fits. Raises InputError if it cannot be run."""
    comparison = prepared(experiment, files, job_cache)
    problem, positive = comparison.problem, comparison.positive_index
    if problem.split.mode == "given":
        fits = {name: given_fit(problem, name, positive) for name in problem.dataset.features.columns}
        jobs = {name: Job.ready(problem.key.then(name, positive), fit) for name, fit in fits.items()}
        return replace(comparison, runs=tuple(ModelRun(i, name, name, None, jobs[name]) for i, name in enumerate(jobs)))
    quickest_first = sorted(experiment.models, key=lambda entry: seconds(problem, entry.spec))
    started = {entry.slot: start_fit(problem, entry.spec, job_cache) for entry in quickest_first}
    runs = [ModelRun(e.slot, e.spec.name, e.title, e.spec, started[e.slot]) for e in experiment.models]
    if experiment.best_possible and knows_truth(experiment, comparison.plot_data):
        job = job_cache.job(problem.key.then("truth"), true_fit, problem, experiment.source)
        runs.append(ModelRun(BEST_SLOT, "best_possible", "Best possible", None, job))
    return with_runs(comparison, runs, job_cache)


def prepared(experiment: Experiment, files: Files, job_cache: JobCache) -> Comparison:
    """The comparison before any model is in it."""
    plot_data = make_plot_data(experiment, files, job_cache)
    problem = plot_data.problem
    scorer = scorer_for(experiment.decision, problem.dataset, problem.split, plot_data.prepared.table)
    if not (0 <= scorer.threshold <= 1 or problem.has_raw_scores):
        raise InputError(f"The threshold cannot be {scorer.threshold:g}. Give a number from 0 to 1.")
    if experiment.decision.rule and scorer.two_class and (reason := why_no_rule(problem)):
        raise InputError(reason)
    question = Question(scorer.positive_index if scorer.two_class else None, scorer.matrix)
    return Comparison(experiment, scorer, Pictures(plot_data, question, experiment.source, job_cache))


def start_fit(problem: Problem, spec: EstimatorSpec, job_cache: JobCache) -> Job[Fit]:
    fits = 1 + len(problem.split.folds) if problem.split.mode == "cv" else 1
    how = scheduling(problem, spec, Priority.NOW, fits)
    return job_cache.job(fit_key(problem, spec), fit_model, problem, spec, **how)


def with_runs(comparison: Comparison, runs: Sequence[ModelRun], job_cache: JobCache) -> Comparison:
    """The comparison of these, each with the threshold that any rule picks."""
    whole, decision = replace(comparison, runs=tuple(runs)), comparison.experiment.decision
    if decision.rule is None or not whole.two_class or not whole.models:
        return whole
    specs = [(whole.chosen if decision.shared else model).estimator_spec for model in runs]
    choices = [None if spec is None else start_choice(whole, spec, decision.rule, job_cache) for spec in specs]
    return replace(whole, runs=tuple(replace(model, choice=job) for model, job in zip(runs, choices, strict=True)))


def start_choice(comparison: Comparison, spec: EstimatorSpec, rule: Rule, job_cache: JobCache) -> Job[Choice]:
    """The threshold that a rule picks from a model's out-of-fold scores on the training rows."""
    problem, decision = comparison.problem, comparison.experiment.deciding(rule=rule, shared=False).decision
    scores = start_predictions(problem, spec, Request(), job_cache, Priority.NOW)
    scorer = replace(comparison.scorer, decision=decision)
    return job_cache.job(scores.key.then(decision), _choice, problem, scorer, scores, priority=Priority.FOLLOW_UP)


def _choice(problem: Problem, scorer: Scorer, predictions: Predictions) -> Choice:
    rows, decision, positive = problem.split.held_out, scorer.decision, scorer.positive_index
    truth, score = problem.dataset.y[rows] == positive, in_row_order(predictions.held_out)[:, positive]
    assert decision.rule is not None
    return choose(decision.rule, decision.target, truth, score, scorer.row_costs(truth, rows), problem.seed)


def why_no_rule(problem: Problem) -> str:
    """Why a threshold cannot honestly be chosen from observed scores; empty if it can."""
    return {
        "cv": "With cross-validation, the out-of-fold scores are the ones that judge, so a threshold picked from them "
        "would flatter. Score on validation rows, or use the cost formula.",
        "given": "These scores have no training rows, and a threshold picked on the rows that judge it would flatter. "
        "Use the cost formula, or type a threshold.",
    }.get(problem.split.mode, "")


def open_workers(scheduler: str | None = None, *preload: str) -> Workers:
    """Processes on this machine. With a Dask scheduler's address, background tasks go there instead."""
    own = f"{__package__}.preload"
    if scheduler is None:
        return Processes(preload=(*preload, own))
    from ..runtime.cluster import Cluster

    return Cluster(scheduler, Processes(preload=(*preload, own)), (own,))
