"""Starts an experiment's fits, and the thresholds that a rule picks from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.scores import scores_of
from ..data.sources import Files
from ..errors import InputError
from ..evaluation.applying import scorer_for
from ..evaluation.raw_scores import cut_off_for
from ..evaluation.thresholds import Choice, Rule
from ..experiment.settings import MOST_MODELS, Experiment, free_title
from ..fitting.own_models import OwnModel
from ..fitting.predictions import Predictions, Scored
from ..fitting.scheduling import start_fit, start_inner_scores, start_predictions, start_repeats
from ..fitting.training import EstimatorSpec
from ..problems.preparation import prepare
from ..problems.problem import Problem
from ..problems.sizing import seconds
from ..problems.views import board_problem
from ..runtime.jobs import Job, JobCache
from ..runtime.tasks import Priority
from ..runtime.workers import Processes, Workers
from . import WORKER_SET_UP
from .comparison import Comparison
from .model_run import BEST_SLOT, ModelRun
from .picking import budget_choices, choice_from, with_fold_thresholds
from .pictures import Pictures
from .reference_scores import column_scores, given_fit, knows_truth, true_fit


@dataclass(frozen=True, eq=False)
class OwnEntry:
    """A place on the board for what a Python caller brings, which no stored experiment can hold."""

    slot: int
    title: str
    model: OwnModel | str  # or the name of a column of scores


def run(experiment: Experiment, files: Files, job_cache: JobCache, own: Sequence[OwnEntry] = ()) -> Comparison:
    """Checks the experiment against its data and starts its fits. Raises InputError if it cannot be run."""
    return _with_fits(prepared(experiment, files, job_cache), own)


def run_to_draw(experiment: Experiment, files: Files, job_cache: JobCache) -> Comparison:
    """As `run`, but it starts any map before the fits, since no card can be drawn until the map is laid out."""
    comparison = prepared(experiment, files, job_cache)
    _ = comparison.pictures.layout  # asking starts the job, and the pictures hold it
    return _with_fits(comparison, own=())


def _with_fits(comparison: Comparison, own: Sequence[OwnEntry]) -> Comparison:
    """The comparison with a run started for each model, each column of scores, and any best possible classifier."""
    experiment, job_cache = comparison.experiment, comparison.job_cache
    problem, entries = comparison.problem, () if experiment.fits_nothing else experiment.models
    quickest_first = sorted(entries, key=lambda entry: seconds(problem, entry.spec))
    started = {entry.slot: start_fit(problem, entry.spec, job_cache) for entry in quickest_first}
    runs = [
        ModelRun(e.slot, e.spec.name, e.title, estimator_spec=e.spec.on(problem.dataset), fit=started[e.slot])
        for e in entries
    ]
    if own:
        runs = sorted([*runs, *(_own_run(comparison, entry, job_cache) for entry in own)], key=lambda each: each.slot)
    for name in (name for name in problem.dataset.score_columns if name not in [entry.model for entry in own]):
        # Beside models they take the last slots, so that adding a model changes no colour.
        free = [slot for slot in range(MOST_MODELS) if slot not in [model.slot for model in runs]]
        if not free:
            raise InputError(f"The board holds at most {MOST_MODELS} models. Remove one first.")
        title = free_title(name, [model.title for model in runs])
        runs.append(_own_run(comparison, OwnEntry(free[0 if experiment.fits_nothing else -1], title, name), job_cache))
    if experiment.best_possible and knows_truth(experiment, comparison.problem):
        job = job_cache.job(problem.key.then("truth"), true_fit, problem, experiment.source)
        runs.append(ModelRun(BEST_SLOT, "best_possible", "Best possible", estimator_spec=None, fit=job))
    return with_runs(comparison, runs, job_cache)


def _own_run(comparison: Comparison, entry: OwnEntry, job_cache: JobCache) -> ModelRun:
    """The run of a caller's own model, or of a column of scores."""
    problem, model, positive = comparison.problem, entry.model, comparison.positive_index
    if isinstance(model, OwnModel):
        name = type(model.estimator).__name__
        return ModelRun(entry.slot, name, entry.title, estimator_spec=model, fit=start_fit(problem, model, job_cache))
    table, dataset = comparison.prepared.table, problem.dataset
    fit = Job.ready(problem.key.then(model, positive), given_fit(problem, table, model, positive))
    column = ModelRun(entry.slot, model, entry.title, estimator_spec=None, fit=fit)
    if model not in dataset.unbounded:
        return column
    column = replace(column, negated=dataset.is_turned(model, positive))
    score, rows = scores_of(table, dataset, model, positive), problem.split.train
    cut_off = cut_off_for(comparison.scorer.cost_threshold, dataset.y[rows] == positive, score[rows])
    seen = column.in_own_units(score[problem.split.unsealed])
    return replace(column, raw_cut_off=column.in_own_units(cut_off), scale=(float(seen.min()), float(seen.max())))


def prepared(experiment: Experiment, files: Files, job_cache: JobCache) -> Comparison:
    """The comparison before any model is in it."""
    data = prepare(experiment, files, job_cache)
    problem = board_problem(experiment, data, job_cache)
    scorer = scorer_for(experiment.decision, problem.dataset, problem.split, data.table, experiment.seed)
    if scorer.budgeted and not scorer.allows(problem.split.scored):
        raise InputError(
            f"Of {problem.split.description}, {experiment.decision.budget_text} is no row at all. Give a larger budget."
        )
    if not (0 <= (typed := experiment.decision.threshold or 0) <= 1 or problem.has_raw_scores):
        raise InputError(f"The threshold cannot be {typed:g}. Give a number from 0 to 1.")
    if experiment.decision.rule and scorer.two_class and (reason := why_no_rule(problem, experiment.decision.rule)):
        raise InputError(reason)
    pictures = Pictures.of(experiment, data, problem, scorer=scorer, job_cache=job_cache)
    return Comparison(experiment, data, problem, scorer=scorer, job_cache=job_cache, pictures=pictures)


def with_runs(comparison: Comparison, runs: Sequence[ModelRun], job_cache: JobCache) -> Comparison:
    """The comparison with these model runs in it, each with the job for any threshold that a rule picks."""
    whole, decision = replace(comparison, runs=tuple(runs)), comparison.experiment.decision
    if decision.rule is None or not whole.two_class or not whole.models:
        return whole
    if whole.shares_threshold:
        choices = [_start_shared_pick(whole, job_cache)] * len(runs)
    else:
        choices = [_start_pick(whole, model, job_cache) for model in runs]
    return replace(whole, runs=tuple(replace(model, choice=job) for model, job in zip(runs, choices, strict=True)))


def _start_shared_pick(comparison: Comparison, job_cache: JobCache) -> Job[Choice] | None:
    """The chosen model's threshold. Where that is the recommended model, it is started once every fit has ended."""
    if not comparison.choosing or all(model.is_column for model in comparison.models):
        return _start_pick(comparison, comparison.chosen, job_cache)

    def start() -> Job[Choice]:
        choice = _start_pick(comparison, comparison.chosen, job_cache)
        assert choice is not None, "only the best possible has no threshold, and it is never chosen"
        return choice

    fits = [(job.key, job.attempt) for job in comparison.choosing]
    key = comparison.problem.key.then("shared pick", fits, comparison.experiment.decision)
    return job_cache.after(key, comparison.choosing, start)


def _start_pick(comparison: Comparison, model: ModelRun, job_cache: JobCache) -> Job[Choice] | None:
    """Starts the job in which the rule picks one model's threshold; None for the best possible, which needs none."""
    problem, decision = comparison.problem, comparison.experiment.decision
    assert decision.rule is not None
    key = model.fit.key.then("pick", decision)
    if decision.rule == "budget":
        scorer, scored = comparison.scorer, problem.split.scored
        return model.fit.then(key, lambda fit: budget_choices(scorer, fit, scored))
    if model.slot == BEST_SLOT:
        return None
    if model.estimator_spec is not None:
        choice = start_choice(comparison, model.estimator_spec, decision.rule, job_cache)
    elif model.name in problem.dataset.unbounded or not problem.split.folds:
        raise InputError(f"No rule but a review budget can pick a threshold for '{model.name}'. Use that, or type one.")
    else:
        scores = Predictions((_column_on(comparison, model, problem.split.held_out),))
        choice = job_cache.job(key, choice_from, problem, comparison.scorer, scores, priority=Priority.FOLLOW_UP)
    return _start_nested(comparison, model, choice, job_cache) if comparison.nests else choice


def _start_nested(comparison: Comparison, model: ModelRun, choice: Job[Choice], job_cache: JobCache) -> Job[Choice]:
    """The choice with a threshold for each fold. A column of scores needs no fits, since no row of ours shaped it."""
    problem, spec = comparison.problem, model.estimator_spec
    inner = [
        start_inner_scores(each, spec, job_cache)
        if spec is not None
        else [_column_on(comparison, model, fit) for fit, _ in each.split.folds]
        for each in (problem, *problem.further_repeats)
    ]
    arguments = (problem, comparison.scorer, choice, *inner)
    return job_cache.job(choice.key.then("nested"), with_fold_thresholds, *arguments, priority=Priority.FOLLOW_UP)


def _column_on(comparison: Comparison, model: ModelRun, rows: np.ndarray) -> Scored:
    """A column's scores for these rows, in the form of a fold's."""
    table, positive = comparison.prepared.table, comparison.positive_index
    return Scored(rows, column_scores(comparison.problem, table, column=model.name, positive=positive, rows=rows))


def start_choice(comparison: Comparison, spec: EstimatorSpec, rule: Rule, job_cache: JobCache) -> Job[Choice]:
    """The threshold that a rule picks from a model's out-of-fold scores on the training rows."""
    problem, decision = comparison.problem, comparison.experiment.decision
    decision = replace(decision, rule=rule, threshold=None, shared=False, review_cost=None, review_above=None)
    scores = start_predictions(problem, spec, job_cache, priority=Priority.NOW)
    scorer = replace(comparison.scorer, decision=decision)
    arguments = (problem, scorer, scores, *start_repeats(problem, spec, job_cache))
    return job_cache.job(scores.key.then(decision), choice_from, *arguments, priority=Priority.FOLLOW_UP)


def why_no_rule(problem: Problem, rule: Rule | None = None) -> str:
    """Why a threshold cannot honestly be chosen from observed scores; empty if it can. A budget needs no labels."""
    if rule == "budget" or problem.split.mode != "given":
        return ""
    return (
        "These scores have no training rows, and a threshold picked on the rows that judge it would flatter. "
        "Use the cost formula or a review budget, or type a threshold."
    )


def open_workers(scheduler: str | None = None, *preload: str) -> Workers:
    """Opens worker processes on this machine. Given a Dask scheduler's address, background tasks go there."""
    if scheduler is None:
        return Processes(preload=(*preload, WORKER_SET_UP))
    from ..runtime.cluster import Cluster

    return Cluster(scheduler, Processes(preload=(*preload, WORKER_SET_UP)), (WORKER_SET_UP,))
