"""Lays out the course that each model of a search must run: ever more rows, and then ever more folds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...auc import auc
from ...evaluation.scorer import Scorer
from ...models.spec import ModelSpec
from ...problems.problem import Problem
from ...problems.sizing import rows_taken

MOST_ROWS = 100_000
GROWTH = 4  # each rung has so many times the rows of the one before
FEWEST_ROWS, FEWEST_OF_A_CLASS = 200, 5  # on the first rung
FEWEST_FOLDS, MOST_FOLDS = 2, 10
ENOUGH_SCORES = 8000  # held-out rows; with many classes, fewer
ENOUGH_TO_SIFT = 1000  # held-out rows by which to drop a model that is behind


@dataclass(frozen=True)
class Rung:
    """One stage of the course: a fit in each of the first so many folds, on a share of the rows that fit it."""

    share: float
    folds: int


@dataclass(frozen=True, eq=False)
class Course:
    """The rows and folds by which a search judges its models. All are among the board's training rows."""

    board: Problem
    problem: Problem  # with only the folds that are used, the last one first
    scorer: Scorer

    @classmethod
    def of(cls, board: Problem, scorer: Scorer) -> "Course":
        """Lays out the course for a board.

        It takes only as many of the board's folds as hold enough rows to rank models, since each costs a fit.
        """
        problem = board.thinned(MOST_ROWS)
        folds = problem.split.folds[::-1]  # of folds in time order, the last is the most like the board's own fit
        enough = ENOUGH_SCORES * min(1.0, 2 / len(problem.dataset.classes)) ** 0.5
        enough = problem.shape.stretched(enough) if problem.shape else enough  # for the sake of a rare class
        needed = 1 + int(np.searchsorted(np.cumsum([len(held) for _, held in folds]), enough))
        split = replace(problem.split, folds=folds[: int(np.clip(needed, FEWEST_FOLDS, MOST_FOLDS))])
        return cls(board, replace(problem, key=problem.key.then("last folds", len(split.folds)), split=split), scorer)

    @cached_property
    def folds(self) -> tuple[Problem, ...]:
        """A problem for each fold by itself, so that a job is one fit, and a search can stop between any two."""
        problem = self.problem
        return tuple(
            replace(problem, key=problem.key.then("one fold", index), split=replace(problem.split, folds=(fold,)))
            for index, fold in enumerate(problem.split.folds)
        )

    @cached_property
    def rungs(self) -> tuple[Rung, ...]:
        """The stages in order. The last has all the rows of all the folds."""
        folds = self.problem.split.folds
        fewest = max(FEWEST_ROWS, FEWEST_OF_A_CLASS * len(self.problem.dataset.classes))
        shares = [share for power in (4, 3, 2, 1) if (share := 1 / GROWTH**power) * len(folds[0][0]) >= fewest]
        sifting = 1 if len(folds[0][1]) >= ENOUGH_TO_SIFT or len(folds) <= 2 else 2
        return tuple(dict.fromkeys([*(Rung(share, 1) for share in shares), Rung(1.0, sifting), Rung(1.0, len(folds))]))

    @property
    def first_in_full(self) -> int:
        """The position of the first rung on which a model gets all the rows of a fold."""
        return next(index for index, rung in enumerate(self.rungs) if rung.share == 1)

    def rows_on_board(self, spec: ModelSpec) -> int:
        """How many training rows the board gives a model."""
        return rows_taken(self.board, spec)

    def rows_on(self, rung: int, spec: ModelSpec) -> int:
        """How many rows a model learns from on a rung. It never gets more than the board would give it."""
        return min(round(self.rungs[rung].share * len(self.problem.split.folds[0][0])), self.rows_on_board(spec))

    @cached_property
    def y(self) -> np.ndarray:
        """The classes of the held-out rows, fold after fold. With two classes, whether each row is positive."""
        y = self.problem.dataset.y[np.concatenate([held for _, held in self.problem.split.folds])]
        return y == self.scorer.positive_index if self.scorer.two_class else y

    @cached_property
    def fold_of_row(self) -> np.ndarray:
        """For each held-out row, in the order of `y`, the position of its fold."""
        return np.concatenate([np.full(len(held), at) for at, (_, held) in enumerate(self.problem.split.folds)])

    def narrowed(self, scores: np.ndarray) -> np.ndarray:
        """The probabilities that are judged: with two classes, the positive class's alone."""
        return scores[:, self.scorer.positive_index] if self.scorer.two_class else scores


def loss(y: np.ndarray, scores: np.ndarray) -> float:
    """How far scores are from perfect, by which the search steers: 1 − AUC, or the error rate, plus Brier's score.

    Brier's score moves with every row, so it steadies a ranking that a few lucky rows would otherwise decide.
    """
    if scores.ndim == 1:
        return float(np.nan_to_num(1 - auc(y, scores)) + ((scores - y) ** 2).mean())
    brier = np.einsum("ij,ij->", scores, scores) / len(y) - 2 * scores[np.arange(len(y)), y].mean() + 1
    return float((scores.argmax(axis=1) != y).mean() + brier / 2)


def effective_rows(y: np.ndarray) -> float:
    """How many rows these are worth as evidence. Of two classes, it is the rarer one's rows that count."""
    return max(float(4 * len(y) * y.var()) if y.dtype == bool else len(y), 1.0)


def tolerance(value: float, y: np.ndarray) -> float:
    """A difference too small to act on, in a loss of about this value: roughly a tenth of its standard error."""
    return 0.1 * (max(value, 0.0) / effective_rows(y)) ** 0.5
