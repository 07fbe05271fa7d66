"""One model on the board, with its fit on the way."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ..evaluation.thresholds import Choice
from ..fitting.fit import Fit
from ..fitting.training import EstimatorSpec
from ..models.rebalancing import NO_WEIGHTS
from ..models.spec import ModelSpec
from ..runtime.jobs import Job

Scores = TypeVar("Scores", float, np.ndarray)

BEST_SLOT = -1
DISTORTED = "Rebalancing inflates its scores for rarer classes, so costs set too low a threshold. Calibrate it."


@dataclass(frozen=True, eq=False)
class ModelRun:
    """One card of the board: a model or a column of scores, with the jobs for its fit and its threshold."""

    slot: int
    name: str
    title: str
    estimator_spec: EstimatorSpec | None  # None where the scores come from no model
    fit: Job[Fit]
    choice: Job[Choice] | None = None  # its threshold, where a rule picks one
    raw_cut_off: float | None = None  # what stands for t*, in its own units, where its scores are not probabilities
    scale: tuple[float, float] = (0.0, 1.0)  # in its own units, the least and the most that it can give or has given
    negated: bool = False  # it is a turned column of raw scores, so its fit holds minus its values

    def in_own_units(self, scores: Scores) -> Scores:
        """Scores or thresholds of the fit as the user reads and types them. The same call converts them back."""
        return 0.0 - scores if self.negated else scores

    def in_repeat(self, index: int) -> "ModelRun":
        """The card with the scores, and the thresholds for each fold, of one repeat of a cross-validation."""
        fit, choice = self.fit.then(self.fit.key.then("repeat", index), lambda fit: fit.in_repeat(index)), self.choice
        if choice is not None and index:
            key = choice.key.then("repeat", index)
            choice = choice.then(key, lambda first: first.repeats[index - 1] if first.repeats else first)
        return replace(self, fit=fit, choice=choice)

    @property
    def spec(self) -> ModelSpec | None:
        """The classifier and its settings; None for a caller's own model, and for scores from no model."""
        return self.estimator_spec if isinstance(self.estimator_spec, ModelSpec) else None

    @property
    def is_column(self) -> bool:
        """Whether its scores are a column of the table. Then it has no regions, and answers for no other row."""
        return self.estimator_spec is None and self.slot != BEST_SLOT

    @property
    def jobs(self) -> tuple[Job[Any], ...]:
        """The jobs that must finish before the model can be measured."""
        return (self.fit,) if self.choice is None else (self.fit, self.choice)

    @property
    def error(self) -> str | None:
        """Why the fit or the choice of threshold failed; None if neither did."""
        return next((job.error for job in self.jobs if job.error), None)

    @property
    def distorted(self) -> bool:
        """Whether rebalancing has inflated the model's scores, so that they are not probabilities."""
        return bool(
            self.spec and self.spec.distorts and (self.spec.members or NO_WEIGHTS not in self.fit.result().notes)
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know about this fit, in sentences."""
        notes = self.fit.result().notes
        return (*notes, DISTORTED) if self.distorted else notes
