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
from ..experiment import Experiment, View
from ..judge import Judge, judge_of
from ..lab import Lab
from ..problem import Files, Problem, prepare

USUAL_ROWS, MOST_ROWS = 20_000, 120_000
RARE_ROWS = 300  # a sample grows until it holds this many of the rarest class


@dataclass(frozen=True)
class Finding:
    code: str
    columns: tuple[str, ...]
    headline: str
    why: str
    remedy: str = ""  # what `fix` does, for its button
    fix: Callable[[Experiment], Experiment] | None = None


@dataclass(frozen=True, eq=False)
class Case:
    experiment: Experiment
    table: Table
    problem: Problem  # its training rows are the unsealed ones, or a sample of them
    judge: Judge
    available: int  # the unsealed rows
    duplicates: np.ndarray  # for each row looked at, a number that it shares with its exact duplicates
    regrouped: bool  # whether the folds were remade to keep those together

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

    def leaving_out(self, names: Sequence[str]) -> Callable[[Experiment], Experiment]:
        kept = tuple(name for name in self.features.columns if name not in names)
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
    groups = duplicate_groups(problem.rows(rows))
    # A combination that fills much of the table will recur in new rows too, and that is no leak.
    common = np.bincount(groups)[groups] > max(5, len(rows) / 20)
    units = np.where(common, len(rows) + np.arange(len(rows)), groups)
    regroup = len(rows) / 5 <= groups.max() + 1 < len(rows) and not (how.group or how.date or how.duplicates_together)
    if regroup and (folds := folds_of(rows, y, units, how, problem.seed)):
        problem = replace(problem, key=problem.key.then("regrouped"), split=replace(problem.split, folds=folds))
    judge = judge_of(replace(experiment.decision, rule=None), whole, prepared.table)
    return Case(experiment, prepared.table, problem, judge, available, groups, bool(regroup))


def sample(case: Case, most: int) -> np.ndarray:
    """Positions among the case's rows that keep the rare classes."""
    return stratified_sample(np.arange(len(case.y)), case.y, most, case.problem.seed, floor=most // 10)
