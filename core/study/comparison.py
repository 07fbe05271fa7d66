"""An experiment under way: its fits, and what their scores come to under the user's costs."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..data.generators import Generated
from ..errors import InputError
from ..evaluation.metrics import METRICS, Measures, Metric, are_probabilities
from ..evaluation.multilabel import LABEL_METRICS, with_labels
from ..evaluation.sweep import Prices
from ..evaluation.thresholds import Choice, Rule, choose
from ..models.rebalancing import NO_WEIGHTS
from ..models.spec import ModelSpec
from ..regions.agreement import Agreement, agreements
from ..regions.layout import lay_out
from ..regions.picture import Picture
from ..regions.scene import Scene, stage
from ..regions.surface import Question, Surface, known_surface, model_surface
from .experiment import Experiment
from .fitting import Fit, fit_model, out_of_fold, scores_for
from .judge import Judge, judge_of
from .lab import Job, Key, Lab
from .problem import Files, Problem
from .training import Recipe
from .unfitted import given_fit, knows_truth, true_fit, true_probabilities
from .workers import Urgency

BEST_SLOT = -1
DISTORTED = "Rebalancing inflates its scores for rarer classes, so t* does not apply. Calibrating it mends that."


@dataclass(frozen=True, eq=False)
class Contender:
    slot: int
    name: str
    title: str
    recipe: Recipe | None  # None where the scores come from no model
    fit: Job[Fit]
    choice: Job[Choice] | None = None  # its threshold, where a rule picks one

    @property
    def spec(self) -> ModelSpec | None:
        return self.recipe if isinstance(self.recipe, ModelSpec) else None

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
    scene: Scene
    judge: Judge
    lab: Lab
    contenders: tuple[Contender, ...] = ()

    @property
    def problem(self) -> Problem:
        return self.scene.problem

    @property
    def focus(self) -> int:
        return self.judge.focus

    @property
    def two_class(self) -> bool:
        return self.judge.two_class

    @property
    def positive(self) -> str:
        return self.judge.positive

    @property
    def classes(self) -> tuple[str, ...]:
        return self.judge.classes

    @property
    def threshold(self) -> float:
        return self.judge.threshold

    @property
    def question(self) -> Question:
        return Question(self.focus if self.two_class else None, self.judge.matrix)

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
    def rivals(self) -> tuple[Contender, ...]:
        """All but the best possible, which nobody can take home."""
        return tuple(contender for contender in self.contenders if contender.slot != BEST_SLOT)

    @property
    def chosen(self) -> Contender:
        """The model that the Tune, Inspect and Decide pages are about."""
        return next((rival for rival in self.rivals if rival.slot == self.experiment.chosen), self.rivals[0])

    @property
    def truth(self) -> np.ndarray:
        """Which of the scored rows are positive."""
        return self.problem.dataset.y[self.problem.split.scored] == self.focus

    @property
    def prices(self) -> Prices:
        return self.judge.prices(self.truth, self.problem.split.scored)

    def threshold_of(self, contender: Contender) -> float:
        return self.threshold if contender.choice is None else contender.choice.result().threshold

    def measures(self, contender: Contender) -> Measures:
        dataset, scored, fit = self.problem.dataset, self.problem.split.scored, contender.fit.result()
        threshold = self.threshold_of(contender)
        measures = self.judge.measure(dataset.y[scored], scored, fit.scores, threshold)
        if dataset.labels is None or fit.label_scores is None:
            return measures
        return with_labels(measures, dataset.labels.on[scored], fit.label_scores, threshold)

    @cached_property
    def picture(self) -> Job[Picture] | None:
        """None where the cards show scores. A map is laid out only when it is first asked for."""
        scene = self.scene
        if scene.kind == "map":
            return self.lab.job(scene.problem.key.then("map"), lay_out, scene.problem, scene.drawn)
        return None if scene.plane is None else Job.ready(scene.key, scene.plane)

    def surface(self, contender: Contender) -> Job[Surface]:
        picture, question, source = self.picture, self.question, self.experiment.source
        assert picture is not None
        key = contender.fit.key.then("surface", picture.key, question)
        if contender.slot == BEST_SLOT and isinstance(source, Generated):
            return self.lab.job(key, known_surface, partial(true_probabilities, source), picture, question)
        return self.lab.job(key, model_surface, contender.fit, picture, question, urgency=Urgency.FOLLOW_UP)

    def scores_for(self, contender: Contender, rows: np.ndarray) -> Job[np.ndarray]:
        key, source = contender.fit.key.then("scores", rows.tobytes()), self.experiment.source
        if contender.slot == BEST_SLOT and isinstance(source, Generated):
            return self.lab.job(key, true_probabilities, source, self.problem.rows(rows))
        return self.lab.job(key, scores_for, self.problem, contender.fit, rows, urgency=Urgency.FOLLOW_UP)

    def agreements(self, contender: Contender, surface: Surface, thresholds: np.ndarray) -> list[Agreement]:
        """How well a model's surface agrees with its answers for the scored rows that are drawn."""
        assert self.picture is not None
        picture, rows = self.picture.result(), self.scene.drawn_scored
        scores = contender.fit.result().scores[np.searchsorted(self.problem.split.scored, rows)]
        return agreements(surface, picture.shares(picture.at(rows)), scores, self.question, thresholds)

    def agreement(self, contender: Contender) -> float | None:
        """At the threshold in force; None where the model has no regions. Waits for them."""
        if self.picture is None or contender.error or (surface := self.surface(contender)).error:
            return None
        return self.agreements(contender, surface.result(), np.array([self.threshold_of(contender)]))[0].value

    def caption(self, *contenders: Contender) -> str:
        """What the picture is, and how well these models' regions agree with their answers. Waits for them."""
        picture = None if self.picture is None or self.picture.error else self.picture.result()
        found = {contender.title: self.agreement(contender) for contender in contenders}
        figures = ", ".join(f"{title} {value:.2f}" for title, value in found.items() if value is not None)
        caption = self.scene.caption(picture)
        return f"{caption} Agreement of the colours with the answers: {figures}.".strip() if figures else caption

    def choice(self, recipe: Recipe, rule: Rule) -> Job[Choice]:
        """The threshold that a rule picks from a model's out-of-fold scores on the training rows."""
        problem, decision = self.problem, replace(self.experiment.decision, threshold=None, rule=rule, shared=False)
        key = fit_key(problem, recipe).then("out of fold")
        scores = self.lab.job(key, out_of_fold, problem, recipe, fits=len(problem.split.folds))
        judge = replace(self.judge, decision=decision)
        return self.lab.job(key.then(decision), _choice, problem, judge, scores, urgency=Urgency.FOLLOW_UP)

    def with_contenders(self, contenders: list[Contender]) -> "Comparison":
        """The comparison of these, each with the threshold that any rule picks."""
        whole, decision = replace(self, contenders=tuple(contenders)), self.experiment.decision
        if decision.rule is None or not self.two_class or not whole.rivals:
            return whole
        recipes = [whole.chosen.recipe if decision.shared else contender.recipe for contender in contenders]
        choices = [None if recipe is None else self.choice(recipe, decision.rule) for recipe in recipes]
        return replace(self, contenders=tuple(replace(c, choice=j) for c, j in zip(contenders, choices, strict=True)))


def _choice(problem: Problem, judge: Judge, scores: np.ndarray) -> Choice:
    rows, decision = problem.split.held_out, judge.decision
    truth = problem.dataset.y[rows] == judge.focus
    assert decision.rule is not None
    return choose(
        decision.rule, decision.target, truth, scores[:, judge.focus], judge.prices(truth, rows), problem.seed
    )


def why_no_rule(problem: Problem) -> str:
    """Why a threshold cannot honestly be chosen from observed scores; empty if it can."""
    return {
        "cv": "With cross-validation, the out-of-fold scores are the ones that judge, so a threshold picked from them "
        "would flatter. Score on validation rows, or use the cost formula.",
        "given": "These scores have no training rows, and a threshold picked on the rows that judge it would flatter. "
        "Use the cost formula, or type a threshold.",
    }.get(problem.split.mode, "")


def run(experiment: Experiment, files: Files, lab: Lab) -> Comparison:
    """Checks the experiment against its data and starts its fits. Raises InputError if it cannot be run."""
    comparison = prepared(experiment, files, lab)
    problem = comparison.problem
    if problem.split.mode == "given":
        names, focus = problem.dataset.features.columns, comparison.focus
        fits = [Job.ready(problem.key.then(name, focus), given_fit(problem, name, focus)) for name in names]
        return comparison.with_contenders([Contender(i, name, name, None, fits[i]) for i, name in enumerate(names)])
    contenders = [
        Contender(entry.slot, entry.spec.name, entry.title, entry.spec, start_fit(problem, entry.spec, lab))
        for entry in experiment.models
    ]
    if experiment.best_possible and knows_truth(experiment, comparison.scene):
        job = lab.job(problem.key.then("truth"), true_fit, problem, experiment.source)
        contenders.append(Contender(BEST_SLOT, "best_possible", "Best possible", None, job))
    return comparison.with_contenders(contenders)


def prepared(experiment: Experiment, files: Files, lab: Lab) -> Comparison:
    """The comparison before any model is in it."""
    scene = stage(experiment, files, lab)
    problem = scene.problem
    judge = judge_of(experiment.decision, problem, scene.prepared.table)
    any_scale = problem.split.mode == "given" and not are_probabilities(problem.dataset.features.to_numpy())
    if not (0 <= judge.threshold <= 1 or any_scale):
        raise InputError(f"The threshold cannot be {judge.threshold:g}. Give a number from 0 to 1.")
    if experiment.decision.rule and judge.two_class and (reason := why_no_rule(problem)):
        raise InputError(reason)
    return Comparison(experiment, scene, judge, lab)


def fit_key(problem: Problem, recipe: Recipe) -> Key:
    return problem.key.then("fit", str(recipe) if isinstance(recipe, ModelSpec) else id(recipe))


def start_fit(problem: Problem, recipe: Recipe, lab: Lab) -> Job[Fit]:
    return lab.job(fit_key(problem, recipe), fit_model, problem, recipe)
