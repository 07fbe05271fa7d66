"""One setting's scores in every fold. This runs in the workers."""

from dataclasses import dataclass

import numpy as np

from ...data.sampling import stratified_sample
from ...errors import FitError
from ...evaluation.intervals import Estimate
from ...evaluation.metrics import METRICS
from ...models.spec import ModelSpec
from ..judge import Judge
from ..problem import Problem
from ..training import train

MOST_TRAINING_SCORES = 2000


@dataclass(frozen=True, eq=False)
class FoldScores:
    """Each metric in each fold; NaN where it is undefined."""

    held_out: dict[str, np.ndarray]
    training: dict[str, np.ndarray]
    rows: int  # that fitted each fold's model, on average


def cross_validate(problem: Problem, spec: ModelSpec, judge: Judge, share: float) -> FoldScores:
    """Each fold's model is fitted on `share` of its rows."""
    y, sizes = problem.dataset.y, []
    held_out: list[dict[str, Estimate]] = []
    training: list[dict[str, Estimate]] = []
    if not problem.split.folds:
        raise FitError("There are too few training rows to cross-validate.")
    for fit, held in problem.split.folds:
        trained = train(problem, spec, stratified_sample(fit, y, round(share * len(fit)), problem.seed, floor=2))
        seen = stratified_sample(trained.rows, y, MOST_TRAINING_SCORES, problem.seed)
        for rows, found in ((held, held_out), (seen, training)):
            found.append(judge.measure(y[rows], rows, trained.probabilities(problem.rows(rows))).estimates)
        sizes.append(len(trained.rows))
    tables = [
        {name: np.array([fold[name].value for fold in folds], dtype=float) for name in METRICS}
        for folds in (held_out, training)
    ]
    return FoldScores(tables[0], tables[1], round(float(np.mean(sizes))))


@dataclass(frozen=True)
class Score:
    mean: float
    spread: float  # the standard deviation over the folds
    error: float  # the standard error of the mean

    @classmethod
    def of(cls, folds: np.ndarray) -> "Score | None":
        """A fold that holds no row of a rare class has no score, and does not count."""
        known = folds[np.isfinite(folds)]
        if not len(known):
            return None
        spread = float(known.std(ddof=1)) if len(known) > 1 else 0.0
        return cls(float(known.mean()), spread, spread / len(known) ** 0.5)


@dataclass(frozen=True)
class Candidate:
    slot: int
    spec: ModelSpec
    varied: tuple[str, ...]  # the parameters in which it differs from its fellows
    share: float = 1.0  # of the training rows


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    score: Score | None = None
    training: Score | None = None
    rows: int = 0
    error: str | None = None

    @property
    def parameters(self) -> dict[str, object]:
        return {name: self.candidate.spec[name] for name in self.candidate.varied}
