"""An experiment under way: its fits, and what their scores come to under the user's costs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.generators import AXES, Generated
from ..errors import InputError
from ..evaluation.metrics import Measures, many_class, two_class
from ..evaluation.sweep import Prices
from ..models.spec import ModelSpec
from .experiment import Experiment
from .fitting import Fit, Recipe, fit_model
from .lab import Job, Key, Lab
from .problem import Files, Problem
from .scene import Scene, stage
from .surface import Question, Surface, known_surface, model_surface
from .workers import Urgency

BEST_SLOT = -1
LONG_RUN_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Contender:
    slot: int
    name: str
    title: str
    recipe: Recipe | None  # None where the scores come from no model
    fit: Job[Fit]

    @property
    def spec(self) -> ModelSpec | None:
        return self.recipe if isinstance(self.recipe, ModelSpec) else None

    @property
    def error(self) -> str | None:
        return self.fit.error


@dataclass(frozen=True, eq=False)
class Comparison:
    """Holding one keeps its fits alive; letting it go cancels those that nobody else waits for."""

    experiment: Experiment
    scene: Scene
    lab: Lab
    contenders: tuple[Contender, ...]

    @property
    def problem(self) -> Problem:
        return self.scene.problem

    @cached_property
    def focus(self) -> int:
        """The class that the curves are drawn for."""
        label, dataset = self.experiment.decision.positive, self.problem.dataset
        return dataset.rarest if label is None else dataset.code(label)

    @property
    def two_class(self) -> bool:
        return len(self.problem.dataset.classes) == 2 or self.experiment.decision.against_rest

    @property
    def positive(self) -> str:
        return self.problem.dataset.classes[self.focus]

    @property
    def classes(self) -> tuple[str, ...]:
        """The board's classes, in the order of its confusion matrices."""
        classes = self.problem.dataset.classes
        return (f"not {self.positive}", self.positive) if self.two_class and len(classes) > 2 else classes

    @property
    def positive_first(self) -> bool:
        return self.two_class and self.classes[0] == self.positive

    @property
    def question(self) -> Question:
        return Question(self.focus if self.two_class else None)

    @property
    def cost_threshold(self) -> float:
        """t*: above this probability, flagging a row is expected to cost less than passing it."""
        decision = self.experiment.decision
        return decision.false_alarm / (decision.false_alarm + decision.miss)

    @property
    def threshold(self) -> float:
        threshold = self.experiment.decision.threshold
        return self.cost_threshold if threshold is None else threshold

    def truth(self, rows: np.ndarray) -> np.ndarray:
        return self.problem.dataset.y[rows] == self.focus

    def prices(self, truth: np.ndarray) -> Prices:
        decision = self.experiment.decision
        return Prices.of(truth, decision.false_alarm, decision.miss)

    def measure(self, y: np.ndarray, scores: np.ndarray) -> Measures:
        """Every metric for rows of these classes with these probabilities."""
        if not self.two_class:
            return many_class(y, scores)
        truth = y == self.focus
        measures = two_class(truth, scores[:, self.focus], self.threshold, self.prices(truth))
        return replace(measures, confusion=measures.confusion[::-1, ::-1]) if self.positive_first else measures

    def measures(self, contender: Contender) -> Measures:
        return self.measure(self.problem.dataset.y[self.problem.split.scored], contender.fit.result().scores)

    def surface(self, contender: Contender) -> Job[Surface]:
        plane, question, source = self.scene.plane, self.question, self.experiment.source
        assert plane is not None
        key = contender.fit.key.then("surface", self.scene.key, question.positive)
        if contender.slot == BEST_SLOT and isinstance(source, Generated):
            return self.lab.job(key, known_surface, TrueScores(source, plane.titles != AXES), plane, question)
        return self.lab.job(key, model_surface, contender.fit, plane, question, urgency=Urgency.FOLLOW_UP)


@dataclass(frozen=True)
class TrueScores:
    source: Generated
    swapped: bool

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return self.source.probabilities(points[:, ::-1] if self.swapped else points)


def knows_truth(experiment: Experiment, scene: Scene) -> bool:
    """Whether the board shows a generator's own columns and classes, for which the true probabilities hold."""
    source, dataset = experiment.source, scene.problem.dataset
    return (
        isinstance(source, Generated)
        and dataset.classes == source.labels
        and experiment.split.mode != "file"
        and scene.plane is not None
        and set(scene.plane.titles) == set(AXES)
    )


def run(experiment: Experiment, files: Files, lab: Lab) -> Comparison:
    """Checks the experiment against its data and starts its fits. Raises InputError if it cannot be run."""
    scene = stage(experiment, files, lab)
    checked = Comparison(experiment, scene, lab, ())
    checked.focus  # noqa: B018 - an unknown class is refused before any fit starts
    if not 0 <= checked.threshold <= 1:
        raise InputError(f"The threshold cannot be {checked.threshold:g}. Give a number from 0 to 1.")
    contenders = [
        Contender(entry.slot, entry.spec.name, entry.title, entry.spec, start_fit(scene.problem, entry.spec, lab))
        for entry in experiment.models
    ]
    if experiment.best_possible and knows_truth(experiment, scene):
        job = lab.job(scene.problem.key.then("truth"), _true_fit, scene.problem, experiment.source)
        contenders.append(Contender(BEST_SLOT, "best_possible", "Best possible", None, job))
    return replace(checked, contenders=tuple(contenders))


def fit_key(problem: Problem, recipe: Recipe) -> Key:
    return problem.key.then("fit", str(recipe) if isinstance(recipe, ModelSpec) else id(recipe))


def start_fit(problem: Problem, recipe: Recipe, lab: Lab) -> Job[Fit]:
    return lab.job(fit_key(problem, recipe), fit_model, problem, recipe)


def _true_fit(problem: Problem, source: Generated) -> Fit:
    """In place of training rows it has a large fresh sample, which shows how it does in the long run."""
    scores = source.probabilities(problem.rows(problem.split.scored)[list(AXES)].to_numpy())
    counts = np.rint(source.counts * LONG_RUN_ROWS / source.rows).astype(int)
    points, y = source.draw(counts, np.random.default_rng([problem.seed, 1]))
    note = "Knows the true probabilities. On a few rows, a model can beat it by luck; in the long run, none can."
    return Fit(scores, np.empty(0, dtype=int), y, source.probabilities(points), (note,), 0)
