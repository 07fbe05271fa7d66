"""Scores that come from no model of ours: a generator's true probabilities, and columns made elsewhere."""

import numpy as np
import pandas as pd

from ..data.generators import AXES, Generated
from ..data.scores import scores_of
from ..data.table import Table
from ..experiment.settings import Experiment
from ..fitting.fit import Fit
from ..problems.problem import Problem

LONG_RUN_ROWS = 20_000


def knows_truth(experiment: Experiment, problem: Problem) -> bool:
    """Whether the board shows a generator's own columns and classes, for which the true probabilities hold."""
    source, dataset = experiment.source, problem.dataset
    return (
        isinstance(source, Generated)
        and not experiment.painting
        and not any(step.on for step in experiment.task.steps)
        and dataset.classes == source.labels
        and experiment.split.mode != "file"
        and problem.projection is None
        and set(AXES) <= set(dataset.columns.numbers)
    )


def true_probabilities(source: Generated, rows: pd.DataFrame) -> np.ndarray:
    """The generator's true probability of each class, for each of these rows."""
    return source.probabilities(rows[list(AXES)].to_numpy())


def true_scores(problem: Problem, source: Generated) -> np.ndarray:
    """The generator's true probabilities for the scored rows."""
    return true_probabilities(source, problem.rows(problem.split.scored))


def true_fit(problem: Problem, source: Generated) -> Fit:
    """The fit of the best possible classifier, whose scores are the generator's true probabilities.

    In place of training rows it has a large fresh sample, which shows how it does in the long run.
    """
    counts = np.rint(source.counts * LONG_RUN_ROWS / source.rows).astype(int)
    points, y = source.draw(counts, np.random.default_rng([problem.seed, 1]))
    note = "Knows the true probabilities. On a few rows, a model can beat it by luck; in the long run, none can."
    return Fit(
        true_scores(problem, source),
        train_rows=np.empty(0, dtype=int),
        train_y=y,
        train_scores=source.probabilities(points),
        notes=(note,),
        seconds=0,
    )


def column_scores(problem: Problem, table: Table, column: str, positive: int, rows: np.ndarray) -> np.ndarray:
    """A column of the table, taken as each of these rows' score for the positive class."""
    dataset = problem.dataset
    scores = np.zeros((len(rows), len(dataset.classes)))
    scores[:, positive] = scores_of(table, dataset, column, positive)[rows]
    return scores


def given_fit(problem: Problem, table: Table, column: str, positive: int) -> Fit:
    """A column of scores in the form of a fit, so that it is measured as any model is."""
    scores, nothing = column_scores(problem, table, column, positive, rows=problem.split.scored), np.empty(0, dtype=int)
    notes = () if problem.dataset.only_scores else ("Scores made elsewhere: honest only if made without these rows.",)
    return Fit(scores, train_rows=nothing, train_y=nothing, train_scores=scores[:0], notes=notes, seconds=0)
