"""One setting's scores in every fold. The workers make them, and no cost or metric enters until they are back."""

from dataclasses import dataclass

import numpy as np

from ...data.sampling import stratified_sample
from ...errors import FitError
from ...fitting.problem import Problem
from ...fitting.training import train
from ...models.spec import ModelSpec

MOST_TRAINING_SCORES = 2000


@dataclass(frozen=True, eq=False)
class Scored:
    rows: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True, eq=False)
class FoldScores:
    """An entry for each fold."""

    held_out: tuple[Scored, ...]
    training: tuple[Scored, ...]  # a sample of the rows that fitted it
    rows: int  # that fitted each fold's model, on average


def cross_validate(problem: Problem, spec: ModelSpec, share: float) -> FoldScores:
    """Each fold's model is fitted on `share` of its rows."""
    y, sizes = problem.dataset.y, []
    held_out: list[Scored] = []
    training: list[Scored] = []
    if not problem.split.folds:
        raise FitError("There are too few training rows to cross-validate.")
    precision = np.float32 if len(problem.dataset.classes) > 10 else float  # a search keeps them all
    for fit, held in problem.split.folds:
        trained = train(problem, spec, stratified_sample(fit, y, round(share * len(fit)), problem.seed, floor=2))
        seen = stratified_sample(trained.rows, y, MOST_TRAINING_SCORES, problem.seed)
        for rows, found in ((held, held_out), (seen, training)):
            found.append(Scored(rows, trained.probabilities(problem.rows(rows)).astype(precision)))
        sizes.append(len(trained.rows))
    return FoldScores(tuple(held_out), tuple(training), round(float(np.mean(sizes))))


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
