"""An experiment under way: its fits, and what their scores come to under the user's costs."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..data.generators import Generated
from ..errors import InputError
from ..evaluation.metrics import METRICS, Measures, Metric, are_probabilities
from ..evaluation.multilabel import LABEL_METRICS, with_labels
from ..evaluation.scorer import Scorer, scorer_for
from ..evaluation.sweep import RowCosts
from ..evaluation.thresholds import Choice, Rule, choose
from ..experiment.settings import Experiment
from ..fitting.fit import Fit, fit_model, out_of_fold, scores_for
from ..fitting.problem import Files, Problem
from ..fitting.training import EstimatorSpec
from ..models.rebalancing import NO_WEIGHTS
from ..models.spec import ModelSpec
from ..regions.agreement import Agreement, agreements
from ..regions.layout import lay_out
from ..regions.picture import Picture
from ..regions.plot_data import PlotData, make_plot_data
from ..regions.surface import Question, Surface, known_surface, model_surface
from ..runtime.jobs import Job, JobCache, Key
from ..runtime.workers import Priority
from .reference_scores import given_fit, knows_truth, true_fit, true_probabilities

BEST_SLOT = -1
DISTORTED = "Rebalancing inflates its scores for rarer classes, so t* does not apply. Calibrating it mends that."


@dataclass(frozen=True, eq=False)
class ModelRun:
    slot: int
    name: str
    title: str
    estimator_spec: EstimatorSpec | None  # None where the scores come from no model
    fit: Job[Fit]
    choice: Job[Choice] | None = None  # its threshold, where a rule picks one

    @property
    def spec(self) -> ModelSpec | None:
        return self.estimator_spec if isinstance(self.estimator_spec, ModelSpec) else None

    @property
    def jobs(self) -> tuple[Job[Any], ...]:
        return (self.fit,) if self.choice is None else (self.fit, self.choice)

    @property
    def error(self) -> str | None:
        return next((job.error for job in self.jobs if job.error), None)

    @property
    def distorted(self) -> bool:
        return bool(
            self.spec and self.spec.distorts and (self.spec.members or NO_WEIGHTS not in self.fit.result().notes)
        )

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.fit.result().notes, *[DISTORTED] * self.distorted)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Holding one keeps its fits alive; letting it go cancels those that nobody else waits for."""

    experiment: Experiment
    plot_data: PlotData
    scorer: Scorer
    job_cache: JobCache
    runs: tuple[ModelRun, ...] = ()

    @property
    def problem(self) -> Problem:
        return self.plot_data.problem

    @property
    def positive_index(self) -> int:
        return self.scorer.positive_index

    @property
    def two_class(self) -> bool:
        return self.scorer.two_class

    @property
    def positive(self) -> str:
        return self.scorer.positive

    @property
    def classes(self) -> tuple[str, ...]:
        return self.scorer.classes

    @property
    def threshold(self) -> float:
        return self.scorer.threshold

    @property
    def question(self) -> Question:
        return Question(self.positive_index if self.two_class else None, self.scorer.matrix)

    @property
    def metrics(self) -> dict[str, Metric]:
        return METRICS if self.problem.dataset.labels is None else LABEL_METRICS | METRICS

    @property
    def warnings(self) -> tuple[str, ...]:
        problem, decision, found = self.problem, self.experiment.decision, []
        if self.two_class and decision.prevalence is not None:
            found.append(
                f"Costs and threshold rules assume that {decision.prevalence:.3g} of the rows are positive. The "
                "matrices and the other metrics count the rows as they are."
            )
        given = problem.split.mode == "given" and not are_probabilities(problem.dataset.features.to_numpy())
        if given and decision.threshold is None:
            found.append("Some scores lie outside 0 to 1, where t* means nothing. Set a threshold on their own scale.")
        return (*problem.dataset.warnings, *found)

    @property
    def models(self) -> tuple[ModelRun, ...]:
        """All but the best possible, which nobody can take home."""
        return tuple(model for model in self.runs if model.slot != BEST_SLOT)

    @property
    def chosen(self) -> ModelRun:
        """The model that the Tune, Inspect and Decide pages are about."""
        return next((model for model in self.models if model.slot == self.experiment.chosen), self.models[0])

    @property
    def truth(self) -> np.ndarray:
        """Which of the scored rows are positive."""
        return self.problem.dataset.y[self.problem.split.scored] == self.positive_index

    @property
    def row_costs(self) -> RowCosts:
        return self.scorer.row_costs(self.truth, self.problem.split.scored)

    def threshold_of(self, model: ModelRun) -> float:
        return self.threshold if model.choice is None else model.choice.result().threshold

    def measures(self, model: ModelRun) -> Measures:
        dataset, scored, fit = self.problem.dataset, self.problem.split.scored, model.fit.result()
        threshold = self.threshold_of(model)
        measures = self.scorer.measure(dataset.y[scored], scored, fit.scores, threshold)
        if dataset.labels is None or fit.label_scores is None:
            return measures
        return with_labels(measures, dataset.labels.on[scored], fit.label_scores, threshold)

    @cached_property
    def picture(self) -> Job[Picture] | None:
        """None where the cards show scores. A map is laid out only when it is first asked for."""
        plot_data = self.plot_data
        if plot_data.kind == "map":
            return self.job_cache.job(plot_data.problem.key.then("map"), lay_out, plot_data.problem, plot_data.drawn)
        return None if plot_data.plane is None else Job.ready(plot_data.key, plot_data.plane)

    def surface(self, model: ModelRun) -> Job[Surface]:
        picture, question, source = self.picture, self.question, self.experiment.source
        assert picture is not None
        key = model.fit.key.then("surface", picture.key, question)
        if model.slot == BEST_SLOT and isinstance(source, Generated):
            return self.job_cache.job(key, known_surface, partial(true_probabilities, source), picture, question)
        return self.job_cache.job(key, model_surface, model.fit, picture, question, priority=Priority.FOLLOW_UP)

    def scores_for(self, model: ModelRun, rows: np.ndarray) -> Job[np.ndarray]:
        key, source = model.fit.key.then("scores", rows.tobytes()), self.experiment.source
        if model.slot == BEST_SLOT and isinstance(source, Generated):
            return self.job_cache.job(key, true_probabilities, source, self.problem.rows(rows))
        return self.job_cache.job(key, scores_for, self.problem, model.fit, rows, priority=Priority.FOLLOW_UP)

    def agreements(self, model: ModelRun, surface: Surface, thresholds: np.ndarray) -> list[Agreement]:
        """How well a model's surface agrees with its answers for the scored rows that are drawn."""
        assert self.picture is not None
        picture, rows = self.picture.result(), self.plot_data.drawn_scored
        scores = model.fit.result().scores[np.searchsorted(self.problem.split.scored, rows)]
        return agreements(surface, picture.shares(picture.at(rows)), scores, self.question, thresholds)

    def agreement(self, model: ModelRun) -> float | None:
        """At the threshold in force; None where the model has no regions. Waits for them."""
        if self.picture is None or model.error or (surface := self.surface(model)).error:
            return None
        return self.agreements(model, surface.result(), np.array([self.threshold_of(model)]))[0].value

    def caption(self, *runs: ModelRun) -> str:
        """What the picture is, and how well these models' regions agree with their answers. Waits for them."""
        picture = None if self.picture is None or self.picture.error else self.picture.result()
        found = {model.title: self.agreement(model) for model in runs}
        figures = ", ".join(f"{title} {value:.2f}" for title, value in found.items() if value is not None)
        caption = self.plot_data.caption(picture)
        return f"{caption} Agreement of the colours with the answers: {figures}.".strip() if figures else caption

    def choice(self, estimator_spec: EstimatorSpec, rule: Rule) -> Job[Choice]:
        """The threshold that a rule picks from a model's out-of-fold scores on the training rows."""
        problem, decision = self.problem, replace(self.experiment.decision, threshold=None, rule=rule, shared=False)
        key = fit_key(problem, estimator_spec).then("out of fold")
        scores = self.job_cache.job(key, out_of_fold, problem, estimator_spec, fits=len(problem.split.folds))
        scorer = replace(self.scorer, decision=decision)
        return self.job_cache.job(key.then(decision), _choice, problem, scorer, scores, priority=Priority.FOLLOW_UP)

    def with_runs(self, runs: list[ModelRun]) -> "Comparison":
        """The comparison of these, each with the threshold that any rule picks."""
        whole, decision = replace(self, runs=tuple(runs)), self.experiment.decision
        if decision.rule is None or not self.two_class or not whole.models:
            return whole
        specs = [whole.chosen.estimator_spec if decision.shared else model.estimator_spec for model in runs]
        choices = [
            None if estimator_spec is None else self.choice(estimator_spec, decision.rule) for estimator_spec in specs
        ]
        return replace(self, runs=tuple(replace(c, choice=j) for c, j in zip(runs, choices, strict=True)))


def _choice(problem: Problem, scorer: Scorer, scores: np.ndarray) -> Choice:
    rows, decision = problem.split.held_out, scorer.decision
    truth = problem.dataset.y[rows] == scorer.positive_index
    assert decision.rule is not None
    return choose(
        decision.rule,
        decision.target,
        truth,
        scores[:, scorer.positive_index],
        scorer.row_costs(truth, rows),
        problem.seed,
    )


def why_no_rule(problem: Problem) -> str:
    """Why a threshold cannot honestly be chosen from observed scores; empty if it can."""
    return {
        "cv": "With cross-validation, the out-of-fold scores are the ones that judge, so a threshold picked from them "
        "would flatter. Score on validation rows, or use the cost formula.",
        "given": "These scores have no training rows, and a threshold picked on the rows that judge it would flatter. "
        "Use the cost formula, or type a threshold.",
    }.get(problem.split.mode, "")


def run(experiment: Experiment, files: Files, job_cache: JobCache) -> Comparison:
    """Checks the experiment against its data and starts its fits. Raises InputError if it cannot be run."""
    comparison = prepared(experiment, files, job_cache)
    problem = comparison.problem
    if problem.split.mode == "given":
        names, positive_index = problem.dataset.features.columns, comparison.positive_index
        fits = [
            Job.ready(problem.key.then(name, positive_index), given_fit(problem, name, positive_index))
            for name in names
        ]
        return comparison.with_runs([ModelRun(i, name, name, None, fits[i]) for i, name in enumerate(names)])
    runs = [
        ModelRun(entry.slot, entry.spec.name, entry.title, entry.spec, start_fit(problem, entry.spec, job_cache))
        for entry in experiment.models
    ]
    if experiment.best_possible and knows_truth(experiment, comparison.plot_data):
        job = job_cache.job(problem.key.then("truth"), true_fit, problem, experiment.source)
        runs.append(ModelRun(BEST_SLOT, "best_possible", "Best possible", None, job))
    return comparison.with_runs(runs)


def prepared(experiment: Experiment, files: Files, job_cache: JobCache) -> Comparison:
    """The comparison before any model is in it."""
    plot_data = make_plot_data(experiment, files, job_cache)
    problem = plot_data.problem
    scorer = scorer_for(experiment.decision, problem, plot_data.prepared.table)
    any_scale = problem.split.mode == "given" and not are_probabilities(problem.dataset.features.to_numpy())
    if not (0 <= scorer.threshold <= 1 or any_scale):
        raise InputError(f"The threshold cannot be {scorer.threshold:g}. Give a number from 0 to 1.")
    if experiment.decision.rule and scorer.two_class and (reason := why_no_rule(problem)):
        raise InputError(reason)
    return Comparison(experiment, plot_data, scorer, job_cache)


def fit_key(problem: Problem, estimator_spec: EstimatorSpec) -> Key:
    return problem.key.then("fit", str(estimator_spec) if isinstance(estimator_spec, ModelSpec) else id(estimator_spec))


def start_fit(problem: Problem, estimator_spec: EstimatorSpec, job_cache: JobCache) -> Job[Fit]:
    return job_cache.job(fit_key(problem, estimator_spec), fit_model, problem, estimator_spec)
