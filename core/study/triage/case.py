"""The rows that triage looks at, and what it can find."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...data.sampling import stratified_sample
from ...data.splits import duplicate_groups, folds_of
from ...data.table import Table
from ...errors import InputError
from ...evaluation.intervals import Estimate
from ...evaluation.ranking import roc_auc
from ..experiment import Experiment, View
from ..judge import Judge, judge_of
from ..lab import Lab
from ..problem import Files, Problem, prepare
from .twins import copies, first_of_each, of_one_class, recurring

USUAL_ROWS, MOST_ROWS = 20_000, 120_000
RARE_ROWS = 300  # a sample grows until it holds this many of the rarest class
FEWEST_TO_JUDGE = 10  # rows of a class

Fix = Callable[[Experiment], Experiment]


@dataclass(frozen=True)
class Finding:
    code: str
    columns: tuple[str, ...]
    headline: str
    why: str
    remedy: str = ""  # what `fix` does, for its button
    fix: Fix | None = None


@dataclass(frozen=True, eq=False)
class Case:
    experiment: Experiment
    table: Table
    problem: Problem  # its training rows are the unsealed ones, or a sample of them
    judge: Judge
    available: int  # the unsealed rows
    duplicates: np.ndarray  # for each row looked at, a number that it shares with its exact duplicates
    regrouped: bool  # whether the folds were remade to keep those together
    separate: np.ndarray  # for each row of the dataset, whether it counts as evidence: of its copies, only one does

    @property
    def rows(self) -> np.ndarray:
        return self.problem.split.train

    @cached_property
    def y(self) -> np.ndarray:
        return self.problem.dataset.y[self.rows]

    @cached_property
    def features(self) -> pd.DataFrame:
        return self.problem.rows(self.rows)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.y, minlength=len(self.problem.dataset.classes))

    @cached_property
    def judged(self) -> np.ndarray:
        """The classes that the AUC is a mean over. One with a handful of rows would bring nothing but luck."""
        if self.judge.two_class:
            return np.array([self.judge.focus])
        enough = np.flatnonzero(self.counts >= FEWEST_TO_JUDGE)
        return enough if len(enough) > 1 else np.flatnonzero(self.counts)

    def auc(self, rows: np.ndarray, scores: np.ndarray) -> Estimate:
        own = self.separate[rows]
        return roc_auc(self.problem.dataset.y[rows[own], None] == self.judged, scores[own][:, self.judged])

    def leaving_out(self, names: Sequence[str]) -> Fix | None:
        """None if no column would be left."""
        if not (kept := tuple(name for name in self.features.columns if name not in names)):
            return None
        return lambda experiment: replace(experiment, task=replace(experiment.task, features=kept), view=View())


def open_case(experiment: Experiment, files: Files, lab: Lab) -> Case:
    if experiment.task.scores:
        raise InputError("Triage fits models of its own, so it cannot judge columns of scores. Give it features.")
    # Cross-validation seals the same rows as a validation split does.
    how = replace(experiment.split, mode="cv") if experiment.split.mode == "holdout" else experiment.split
    prepared = prepare(replace(experiment, split=how), files, lab)
    whole = prepared.problem
    if not whole.split.folds:
        raise InputError("There are too few rows to cross-validate, so nothing can be said. Add rows.")
    y, available = whole.dataset.y, len(whole.split.train)
    counts = np.bincount(y[whole.split.train])
    problem = whole.thinned(int(np.clip(RARE_ROWS * available / counts[counts > 0].min(), USUAL_ROWS, MOST_ROWS)))
    rows = problem.split.train
    twins = duplicate_groups(problem.rows(rows))
    copied, own = copies(problem.rows(rows), y[rows], twins), len(rows) + np.arange(len(rows))
    together, units = copied | recurring(problem.rows(rows), twins), np.where(copied, twins, own)
    regroup = together.any() and not (how.group or how.date or how.duplicates_together)
    if folds := folds_of(rows, y, np.where(together, twins, own), how, problem.seed) if regroup else ():
        problem = replace(problem, key=problem.key.then("regrouped"), split=replace(problem.split, folds=folds))
    if how.group:
        groups = pd.factorize(
            prepared.table.frame.loc[problem.rows(rows).index, prepared.table.column(how.group).name]
        )[0]
        if of_one_class(y[rows], groups).mean() > 0.9:  # the class belongs to the group, as a diagnosis to a patient
            units = groups
    separate = np.zeros(len(y), dtype=bool)
    separate[rows] = first_of_each(y[rows], units)
    judge = judge_of(replace(experiment.decision, rule=None), whole, prepared.table)
    return Case(experiment, prepared.table, problem, judge, available, twins, bool(folds), separate)


def sample(case: Case, most: int) -> np.ndarray:
    """Positions among the case's rows that keep the rare classes, and hold no copies."""
    return stratified_sample(np.flatnonzero(case.separate[case.rows]), case.y, most, case.problem.seed, most // 10)
