"""A fitted model, with the means to ask it questions in the user's terms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from ...errors import listing
from ...models.pipeline import uncalibrated
from ...models.spec import ModelSpec
from ...wording import amount, beside_numbers, number
from ..judge import Judge
from ..plane import Plane
from ..problem import Problem
from ..surface import Question, Surface, contours, pack, scorer_grid
from ..training import Trained
from .features import Feature, features_of

Probe = int | tuple[float, float]  # a row of the dataset, or a place on the plane
SIZE = 201
LINE_SIZE = 101


@dataclass(frozen=True, eq=False)
class Subject:
    problem: Problem
    plane: Plane | None
    judge: Judge
    trained: Trained
    probe: Probe
    step: int

    @property
    def spec(self) -> ModelSpec:
        assert self.trained.spec is not None
        return self.trained.spec

    @property
    def pipeline(self) -> Pipeline:
        return uncalibrated(self.trained.model)

    @property
    def model(self) -> Any:
        """The classifier at the end of the pipeline."""
        return uncalibrated(self.pipeline[-1])

    @property
    def classes(self) -> list[str]:
        """Its own classes, in the order of its columns."""
        return list(self.trained.plan.classes)

    @property
    def focus(self) -> int:
        """The position of the positive class among those."""
        return int(np.argmax(self.trained.codes == self.judge.focus))

    @cached_property
    def features(self) -> list[Feature]:
        projected = self.plane is not None and self.plane.typical is None
        return features_of(
            self.pipeline[0], self.plane.titles if self.plane and projected else self.problem.dataset.columns.numbers
        )

    def inputs(self, rows: np.ndarray) -> Any:
        """Rows of the dataset, as the pipeline takes them."""
        frame = self.problem.rows(rows)
        return self.trained.estimator[0].transform(frame) if self.problem.projection else frame

    def encoded(self, inputs: Any) -> Any:
        return self.pipeline[0].transform(inputs)

    @cached_property
    def training(self) -> tuple[Any, np.ndarray]:
        """The matrix and classes that the classifier was fitted on, after any resampling."""
        matrix, y = self.encoded(self.inputs(self.trained.rows)), self.trained.plan.y
        sampler = self.pipeline.named_steps.get("rebalance")
        return (matrix, y) if sampler is None else clone(sampler).fit_resample(matrix, y)

    @cached_property
    def validation(self) -> tuple[Any, np.ndarray]:
        """The matrix and dataset classes of up to 5,000 of the scored rows."""
        rows = self.problem.split.scored
        rows = rows[:: 1 + len(rows) // 5000]
        return self.encoded(self.inputs(rows)), self.problem.dataset.y[rows]

    @property
    def validation_name(self) -> str:
        """Empty where this fit saw the scored rows, so that they cannot judge it."""
        return self.problem.split.scored_name if self.problem.split.mode in ("holdout", "file") else ""

    def error(self, own_scores: np.ndarray, y: np.ndarray) -> float:
        """The share of rows whose likeliest class is wrong."""
        return float((self.trained.by_class(own_scores).argmax(axis=1) != y).mean())

    @cached_property
    def probe_inputs(self) -> Any:
        if isinstance(self.probe, int):
            return self.inputs(np.array([self.probe]))
        assert self.plane is not None
        return self.plane.rows(np.array([self.probe], dtype=float))

    @cached_property
    def probe_values(self) -> np.ndarray:
        return dense(self.encoded(self.probe_inputs))[0]

    @property
    def answer(self) -> str:
        """What the whole pipeline says at the probe, which is what the board shows."""
        frame = pd.DataFrame(self.probe_inputs)
        scores, classes = self.trained.probabilities(frame, self.trained.model)[0], self.problem.dataset.classes
        ranked = np.argsort(-scores, kind="stable")
        said = listing((f"{beside_numbers(classes[code])} {number(scores[code])}" for code in ranked), 4)
        return f"{'After calibration, the' if self.spec['calibration'] != 'none' else 'The'} scores here: {said}."

    def places(self, matrix: Any) -> np.ndarray:
        """Where rows of the model's matrix lie on the plane."""
        if self.plane is None:
            return np.empty((0, 2))
        axes = self.axes
        values = dense(matrix[:, axes])
        return values * [self.features[i].scale for i in axes] + [self.features[i].shift for i in axes]

    @property
    def axes(self) -> list[int]:
        """The columns of the model's matrix that the plane runs along."""
        names = [feature.name for feature in self.features]
        return [names.index(title) for title in self.plane.titles] if self.plane else []

    def level_lines(self, field: Callable[[Any], np.ndarray], *levels: float) -> tuple[np.ndarray, ...]:
        """Where a function of the model's matrix crosses these levels on the plane."""
        if self.plane is None:
            return ()
        grid = field(self.grid).reshape(round(self.grid.shape[0] ** 0.5), -1)
        return tuple(line for level in levels for line in contours(grid, self.plane, level))

    @cached_property
    def grid(self) -> Any:
        assert self.plane is not None
        wide = self.problem.dataset.features.shape[1] > 500
        rows = self.plane.rows(self.plane.grid(31 if wide else LINE_SIZE))
        return rows if self.spec.members else self.encoded(rows)

    def boundary(self, scores: Callable[[Any], np.ndarray]) -> tuple[np.ndarray, ...]:
        """The lines between the classes that a part of the model finds likeliest."""
        if self.plane is None:
            return ()
        own = self.trained.by_class(scores(self.grid))
        lead = [own[:, k] - np.delete(own, k, axis=1).max(axis=1) for k in np.unique(own.argmax(axis=1))[:-1]]
        return tuple(line for values in lead for line in self.level_lines(lambda _, v=values: v, -1e-9))  # type: ignore[misc]

    def regions(self, scores: Callable[[Any], np.ndarray]) -> Surface | None:
        """The regions of a part of the model, given its probabilities for rows of the model's matrix."""
        if (plane := self.plane) is None:
            return None
        question = Question(self.judge.focus if self.judge.two_class else None, self.judge.matrix)
        scorer = lambda points: self.trained.by_class(scores(self.encoded(plane.rows(points))))  # noqa: E731
        grid, complete = scorer_grid(scorer, plane, question, SIZE)
        return pack(grid, question, complete)

    def shown(self, index: int, value: float) -> str:
        """A value of one of the model's columns, as the user knows it."""
        feature = self.features[index]
        return ("yes" if value > 0.5 else "no") if feature.flag else amount(feature.unscaled(value))


def dense(matrix: Any) -> np.ndarray:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=float)


def all_columns(member: BaseEstimator, matrix: Any, classes: int) -> np.ndarray:
    """A member's probabilities, or else its vote, with a column even for a class that its resample lacked."""
    if not hasattr(member, "predict_proba"):
        return np.eye(classes)[member.predict(matrix).astype(int)]
    return member.predict_proba(matrix) @ np.eye(classes)[member.classes_.astype(int)]
