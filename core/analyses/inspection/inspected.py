"""A fitted model, with the means to ask it questions in the user's terms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.pipeline import Pipeline

from ...data.sampling import stratified_sample
from ...errors import listing
from ...evaluation.scorer import Scorer
from ...fitting.training import Trained
from ...models.features import Feature, features_of
from ...models.pipeline import uncalibrated
from ...models.spec import ModelSpec
from ...problems.problem import Problem
from ...regions.map import Map
from ...regions.picture import Picture
from ...regions.plane import Plane
from ...regions.scales import places_of
from ...regions.surface import Question, Surface, contours, known_surface
from ...wording import amount, beside_numbers, number

Probe = int | tuple[float, float]  # a row of the dataset, or a place on a plane
SIZE = 201
LINE_SIZE = 101
MOST_TRAINING_ROWS, MOST_SCORED_ROWS = 3000, 5000  # that an error is measured on


@dataclass(frozen=True, eq=False)
class InspectedModel:
    """What every view is given: a fitted model, its rows and picture, the probe and the step.

    The probe is the point that the view explains. "The model's matrix" is the rows after encoding and scaling.
    """

    problem: Problem
    picture: Picture | None
    scorer: Scorer
    trained: Trained
    probe: Probe
    step: int
    folds: tuple[Trained, ...] = ()  # under cross-validation, each fold's model, for the views that measure errors
    threshold: float = 0.5  # in force on the board, for the views that give answers

    @property
    def spec(self) -> ModelSpec:
        """The classifier and its settings."""
        assert self.trained.spec is not None
        return self.trained.spec

    @property
    def pipeline(self) -> Pipeline:
        """The fitted steps, without any calibration around them."""
        return uncalibrated(self.trained.model)

    @property
    def model(self) -> Any:
        """The classifier at the end of the pipeline."""
        return uncalibrated(self.pipeline[-1])

    @property
    def classes(self) -> list[str]:
        """The classes that the classifier knows, in the order of its columns and as a person reads them."""
        plan, shown = self.trained.plan, self.problem.dataset.shown_classes
        return [shown[code] for code in plan.codes] if plan.sets is None else list(plan.classes)

    @property
    def positive_index(self) -> int:
        """The position of the positive class among `classes`."""
        return int(np.argmax(self.trained.codes == self.scorer.positive_index))

    @cached_property
    def features(self) -> list[Feature]:
        """What each column of the model's matrix stands for."""
        if self.picture and self.problem.projection:
            return features_of(self.pipeline[0], self.picture.titles)
        return features_of(self.pipeline[0], self.problem.dataset.columns.numbers)

    def inputs(self, rows: np.ndarray) -> Any:
        """Rows of the dataset, as the pipeline takes them."""
        frame = self.problem.rows(rows)
        return self.trained.estimator[0].transform(frame) if self.problem.projection else frame

    def encoded(self, inputs: Any) -> Any:
        """Turns the pipeline's inputs into rows of the model's matrix."""
        return self.pipeline[0].transform(inputs)

    @cached_property
    def _encoded_training(self) -> Any:
        """Target encoding gave each training row the shares of the other folds, which `transform` would not."""
        inputs, plan = self.inputs(self.trained.rows), self.trained.plan
        if self.problem.projection or not self.problem.dataset.columns.many_levels:
            return self.encoded(inputs)
        if plan.groups is not None:
            inputs = inputs.set_axis(plan.groups)
        return clone(self.pipeline[0]).fit_transform(inputs, plan.y)

    @cached_property
    def _resampled(self) -> tuple[Any, np.ndarray, np.ndarray]:
        matrix, y, rows = self._encoded_training, self.trained.plan.y, self.trained.rows
        if (step := self.pipeline.named_steps.get("rebalance")) is None:
            return matrix, y, rows
        matrix, y = (sampler := clone(step)).fit_resample(matrix, y)
        if hasattr(sampler, "sample_indices_"):
            return matrix, y, rows[sampler.sample_indices_]
        return matrix, y, np.append(rows, np.full(len(y) - len(rows), -1))  # SMOTE puts its own rows last

    @property
    def training(self) -> tuple[Any, np.ndarray]:
        """The matrix and classes that the classifier was fitted on, after any resampling."""
        return self._resampled[:2]

    @property
    def training_rows(self) -> np.ndarray:
        """For each row of `training`, its row of the dataset; -1 for one that resampling made up."""
        return self._resampled[2]

    @cached_property
    def training_sample(self) -> np.ndarray:
        """The positions in `training` that errors are measured on: all of them, unless there are many."""
        y = self.training[1]
        return stratified_sample(np.arange(len(y)), y, MOST_TRAINING_ROWS, seed=0)

    @cached_property
    def validation(self) -> tuple[Any, np.ndarray]:
        """The matrix and dataset classes of the scored rows, or of a sample if there are many."""
        y = self.problem.dataset.y
        rows = stratified_sample(self.problem.split.scored, y, MOST_SCORED_ROWS, seed=0)
        return self.encoded(self.inputs(rows)), y[rows]

    @property
    def validation_name(self) -> str:
        """What the scored rows are called. Empty where every model that is at hand saw them."""
        return self.problem.split.scored_name if self.folds or self.problem.split.mode in ("holdout", "file") else ""

    def on_unseen_rows(self, errors: Callable[["InspectedModel"], Any]) -> np.ndarray:
        """The `errors` of the model on its validation rows, or under cross-validation those of the folds, pooled."""
        judged = [
            replace(self, problem=self.problem.fold(index), trained=trained, folds=())
            for index, trained in enumerate(self.folds)
        ] or [self]
        weights = [len(each.problem.split.scored) for each in judged]
        return np.average([errors(each) for each in judged], axis=0, weights=weights)

    def error(self, scores: np.ndarray, y: np.ndarray) -> float:
        """The share of rows whose likeliest class is wrong."""
        return float((self.trained.by_class(scores).argmax(axis=1) != y).mean())

    def error_note(self, training_sampled: bool = False) -> str:
        """Why a view's errors can differ from those on the board."""
        note = "Errors go by the likeliest class, before any calibration or threshold."
        if self.folds:
            note += " Those on out-of-fold rows come from the folds' own models."
        if training_sampled or (self.validation_name and len(self.problem.split.scored) > MOST_SCORED_ROWS):
            note += " On so large a table, they are estimated from a sample of the rows."
        return note

    @cached_property
    def probe_inputs(self) -> Any:
        """The probe as one row of the pipeline's inputs."""
        if isinstance(self.probe, int):
            return self.inputs(np.array([self.probe]))
        assert isinstance(self.picture, Plane)
        return self.picture.rows(np.array([self.probe], dtype=float))

    @cached_property
    def probe_values(self) -> np.ndarray:
        """The probe as one row of the model's matrix."""
        return dense(self.encoded(self.probe_inputs))[0]

    @property
    def answer(self) -> str:
        """A sentence that gives the likeliest classes at the probe."""
        scores, classes = self.probe_scores, self.problem.dataset.shown_classes
        ranked = np.argsort(-scores, kind="stable")
        said = listing((f"{beside_numbers(classes[code])} {number(scores[code])}" for code in ranked), 4)
        if isinstance(self.trained.model, CalibratedClassifierCV):
            return f"After calibration, the answer here: {said}."
        return f"The answer here: {said}."

    @property
    def likeliest(self) -> str:
        """The class that is likeliest at the probe."""
        return self.problem.dataset.shown_classes[int(self.probe_scores.argmax())]

    @cached_property
    def probe_scores(self) -> np.ndarray:
        """What the whole pipeline says at the probe, which is what the board shows."""
        return self.trained.probabilities(pd.DataFrame(self.probe_inputs), self.trained.model)[0]

    @property
    def plane(self) -> Plane | None:
        """The picture, if both its axes are numeric columns of the model's matrix."""
        return self.picture if isinstance(self.picture, Plane) and not self.picture.banded else None

    @property
    def axes(self) -> list[int]:
        """The columns of the model's matrix that such a plane runs along."""
        names = [feature.name for feature in self.features]
        return [names.index(title) for title in self.plane.titles] if self.plane else []

    def values(self, matrix: Any) -> np.ndarray:
        """Rows of the model's matrix along the plane's `axes`, in the user's units."""
        along = [self.features[index] for index in self.axes]
        return dense(matrix[:, self.axes]) * [each.scale for each in along] + [each.shift for each in along]

    def places(self, matrix: Any, invented: bool = False) -> np.ndarray:
        """Where training rows, as the model's matrix holds them, lie in the picture; NaN for any that is not in it.

        Without numeric axes, an `invented` row is drawn on the training row most like it.
        """
        if self.picture is None or not matrix.shape[0]:
            return np.empty((0, 2))
        if self.plane:
            return places_of(self.plane.scales, self.values(matrix))
        if not len(placed := np.flatnonzero(np.isin(self.trained.rows, self.picture.placed))):
            return np.full((matrix.shape[0], 2), np.nan)
        wanted, drawn = _with_gaps_apart(matrix), _with_gaps_apart(self._encoded_training[placed])
        nearest, distances = pairwise_distances_argmin_min(wanted, drawn, metric="manhattan")
        found = invented | (distances < 1e-9)
        return np.where(found[:, None], self.picture.at(self.trained.rows[placed[nearest]]), np.nan)

    @property
    def probe_place(self) -> np.ndarray:
        """Where the probe lies in the picture."""
        assert self.picture is not None
        return place_of(self.picture, self.probe)

    def level_lines(self, field: Callable[[Any], np.ndarray], *levels: float) -> tuple[np.ndarray, ...]:
        """Where a function of the model's matrix crosses these levels in the picture."""
        return () if self.picture is None else self._contours(field(self._grid), *levels)

    def zero_line(self, weights: np.ndarray, intercept: float) -> tuple[np.ndarray, ...]:
        """Where a weighted sum of the model's columns changes sign in the picture."""
        return self.level_lines(lambda matrix: matrix @ weights + intercept, 0)

    def _contours(self, values: np.ndarray, *levels: float) -> tuple[np.ndarray, ...]:
        assert self.picture is not None
        if isinstance(self.picture, Map):
            grid = self.picture.paint(values, LINE_SIZE)
        else:
            grid = values.reshape(round(len(values) ** 0.5), -1)
        return tuple(line for level in levels for line in contours(grid, self.picture, level))

    @cached_property
    def _grid(self) -> Any:
        """The rows that lines are traced from."""
        if isinstance(self.picture, Plane):
            wide = self.problem.dataset.features.shape[1] > 500
            rows = self.picture.rows(self.picture.grid(31 if wide else LINE_SIZE))
        else:
            assert isinstance(self.picture, Map)
            rows = self.picture.synthetic_rows
        return rows if self.spec.members else self.encoded(rows)

    def boundary(self, scores: Callable[[Any], np.ndarray]) -> tuple[np.ndarray, ...]:
        """The lines between the classes that a part of the model finds likeliest."""
        if self.picture is None:
            return ()
        by_class = self.trained.by_class(scores(self._grid))
        leads = [lead_of(by_class, code) for code in np.unique(by_class.argmax(axis=1))[:-1]]
        return tuple(line for lead in leads for line in self._contours(lead, -1e-9))

    def regions(self, scores: Callable[[Any], np.ndarray]) -> Surface | None:
        """The regions of a part of the model, given its probabilities for rows of the model's matrix."""
        if self.picture is None:
            return None
        question = Question(self.scorer.positive_index if self.scorer.two_class else None, self.scorer.matrix)
        return known_surface(
            lambda rows: self.trained.by_class(scores(self.encoded(rows))), self.picture, question, size=SIZE
        )

    def shown(self, index: int, value: float) -> str:
        """A value of one of the model's columns, as the user knows it."""
        feature = self.features[index]
        return ("yes" if value > 0.5 else "no") if feature.flag else amount(feature.unscaled(value))


def place_of(picture: Picture, probe: Probe) -> np.ndarray:
    """Where a probe lies in a picture, whether it is a row or a place already."""
    return picture.at(np.array([probe]))[0] if isinstance(probe, int) else np.array(probe)


def dense(matrix: Any) -> np.ndarray:
    """A matrix as a plain array of floats, whether or not it was sparse."""
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=float)


def lead_of(scores: np.ndarray, column: int) -> np.ndarray:
    """How far one class's score is above the best of the others, in each row."""
    return scores[:, column] - np.delete(scores, column, axis=1).max(axis=1)


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """Picks at most so many of the rows, evenly from end to end, since rows often come sorted by class."""
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]


def _with_gaps_apart(matrix: Any) -> Any:
    """A model's matrix with any gaps that it kept as one far value, so that a gap is like only another gap."""
    return np.nan_to_num(matrix, nan=-1e12) if isinstance(matrix, np.ndarray) else matrix
