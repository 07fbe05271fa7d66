"""Finds out whether later rows are harder to predict than rows picked at random, so that the split should go by date.

A quick forest is fitted on the earliest rows and scored on the rest. Another learns from as many rows of all periods.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from ...errors import counted
from ..parts import TRAIN, VALIDATION, Rows, assign_parts, design_effect
from ..splits import Fold, Splitting
from ..table import USABLE_KINDS, Table
from .clocks import event_dates, in_days, outcome_dates
from .findings import Check
from .probe import EachWay, as_matrix, held_out_scores, mean_auc

FEWEST_ROWS = 150
FEWEST_OF_A_CLASS = 5  # on each side of the split
MOST_TRIED = 2  # dates
MOST_SAMPLED, MOST_FITTED, MOST_COLUMNS = 4000, 1000, 100
FITTED_SHARE = 0.6
CLEAR_FALL = 0.03  # of the AUC
STANDARD_ERRORS = 1.645  # chance alone gives such a fall once in twenty
TELLING_AUC = 0.95  # a column that reaches it alone would hide any fall


@dataclass(frozen=True, eq=False)
class Drift:
    """A date by which later rows score clearly worse than rows picked at random."""

    column: str
    days: np.ndarray  # for each row that was checked; NaN where it has no date
    each_way: EachWay
    costs_rows: bool = False  # groups run through all periods, so a split by date must leave many rows out

    def ordering(self, rows: Rows, positions: np.ndarray | slice = slice(None)) -> Rows:
        """The rows, which are at these positions among those checked, with the times that a split is to follow."""
        return in_order(rows, self.days[positions])


def in_order(rows: Rows, days: np.ndarray) -> Rows:
    """The rows with times that lose none of them: a group goes by its middle date, and a gap counts as the earliest."""
    rows = replace(rows, times=np.unique(np.nan_to_num(days, nan=-np.inf), return_inverse=True)[1])
    return replace(rows, times=rows.units, drifts=True)


def can_follow(rows: Rows, how: Splitting) -> bool:
    """Whether a split by these rows' times has every common class to learn from, and two classes in each part."""
    if rows.times is None or rows.times.max() < 2:
        return False
    parts, classes = assign_parts(rows, how, seed=0), rows.y.max() + 1
    enough = [np.bincount(rows.y[parts == part], minlength=classes) >= FEWEST_OF_A_CLASS for part in np.unique(parts)]
    common = np.bincount(rows.y) >= 0.05 * len(rows.y)
    return bool(all(each.sum() >= 2 for each in enough) and enough[TRAIN][common].all() and VALIDATION in parts)


def find_drift(
    table: Table, index: pd.Index, rows: Rows, taken: Collection[str], among: Collection[str] = ()
) -> Drift | None:
    """The date, if any, by which the later of these rows score clearly worse. The `taken` columns have no say.

    `rows` has the class and any group of each row in `index`. Groups stay whole both ways, so only time is measured.
    If `among` names any dates, only those are tried.
    """
    if len(index) < FEWEST_ROWS or not (names := event_dates(table, index, rows.y, taken)):
        return None
    some = _sample(rows.y)
    sample, matrix = rows.take(some), None
    for name in [name for name in names if name in among or not among][:MOST_TRIED]:
        days = in_days(table.frame.loc[index, name]).to_numpy()
        if not can_follow(ordered := in_order(rows, days), Splitting()):
            continue
        if matrix is None:
            late = [part for date in outcome_dates(table, index, rows.y, taken) for part in table.parts_of(date)]
            matrix = _matrix(table, index[some], sample.y, taken={*taken, *late})
        assert ordered.times is not None
        dates = pd.Series(days).rank(na_option="top").to_numpy()
        early = ordered.times <= np.quantile(ordered.times, FITTED_SHARE)
        if fall := _fall(matrix, sample, (np.flatnonzero(early[some]), np.flatnonzero(~early[some]))):
            return Drift(name, days, fall)
        by_date = dates <= np.quantile(dates, FITTED_SHARE)
        if (by_date != early).mean() > 0.2 and not np.isnan(days).any():
            fits = _at_random(sample, FITTED_SHARE, seed=0)
            fold = np.flatnonzero(by_date[some] & fits), np.flatnonzero(~by_date[some] & ~fits)
            if fall := _fall(matrix, sample, fold):
                return Drift(name, days, fall, costs_rows=True)
    return None


def _sample(y: np.ndarray) -> np.ndarray:
    """Some rows in a random order, among which a rare class keeps as many of its rows as it can."""
    order = np.random.default_rng(0).permutation(len(y))
    if len(y) <= MOST_SAMPLED:
        return order
    counts = np.bincount(y)
    allowed = np.maximum(counts * MOST_SAMPLED / len(y), MOST_SAMPLED / 5 / len(counts))
    return order[pd.Series(order).groupby(y[order]).cumcount().to_numpy() < allowed[y[order]]]


def _matrix(table: Table, index: pd.Index, y: np.ndarray, taken: Collection[str]) -> np.ndarray:
    """What the forest learns from: the strongest columns that could be features, but none that gives the class away."""
    kinds = {c.name: c.kind for c in table.columns if c.kind in USABLE_KINDS and c.name not in taken}
    names = list(kinds)[:: len(kinds) // (3 * MOST_COLUMNS) + 1]
    matrix = as_matrix(table.frame.loc[index, names], [name for name in names if kinds[name] == "text"])
    alone = np.array([_auc_alone(column, y) for column in matrix.T])
    return matrix[:, np.sort([at for at in np.argsort(-alone) if alone[at] < TELLING_AUC][:MOST_COLUMNS]).astype(int)]


def _auc_alone(ranks: np.ndarray, y: np.ndarray) -> float:
    """How well one column, cut into a few bands, tells the commonest class from the others."""
    bands = ((ranks + 1) * min(1, 20 / (ranks.max() + 2))).astype(int)
    is_common = y == np.bincount(y).argmax()
    common, others = (np.bincount(bands, each) / each.sum() for each in (is_common, ~is_common))
    order = np.argsort(common / (common + others + 1e-12))
    return float(common[order] @ (others[order].cumsum() - others[order] / 2))


def _at_random(rows: Rows, share: float, seed: int) -> np.ndarray:
    """Marks about this share of the rows, in whole groups."""
    groups = np.arange(len(rows.y)) if rows.groups is None else rows.groups
    return np.random.default_rng(seed).permutation(groups.max() + 1)[groups] < share * (groups.max() + 1)


def _fall(matrix: np.ndarray, rows: Rows, later: Fold) -> EachWay | None:
    """The score at random and on the `later` fold, if it falls by more than chance would have it."""
    size = min(len(later[0]), MOST_FITTED)
    if not size or len(np.unique(rows.y[later[1]])) < 2:
        return None

    def scored(fit: np.ndarray, held: np.ndarray) -> tuple[float, float]:
        y = rows.y[held]
        score = mean_auc(y, held_out_scores(matrix, rows.y, fit=fit[:size], held=held))
        return score, _variance(score, y) * (1 if rows.groups is None else design_effect(y, rows.groups[held]))

    by_date, variance = scored(*later)
    draws = []
    for seed in (1, 2):  # the second draw is made only to confirm a fall
        fits = _at_random(rows, FITTED_SHARE, seed)
        draws.append(scored(np.flatnonzero(fits), np.flatnonzero(~fits)))
        at_random, its_variance = np.mean(draws, axis=0)
        if not at_random - by_date > CLEAR_FALL:
            return None
    noise = np.sqrt(variance + its_variance / len(draws))
    clear = at_random - by_date > STANDARD_ERRORS * noise and at_random - 0.5 > STANDARD_ERRORS * np.sqrt(its_variance)
    return EachWay(ignored=float(at_random), heeded=by_date) if clear else None


def _variance(score: float, y: np.ndarray) -> float:
    """The variance of an AUC (Hanley and McNeil, 1982)."""
    most = np.bincount(y).max()
    few, score = max(len(y) - most, 1), min(score, 0.99)
    spread = (few - 1) * (score / (2 - score) - score**2) + (most - 1) * (2 * score**2 / (1 + score) - score**2)
    return float((score * (1 - score) + spread) / (few * most))


def of_drift(drift: Drift, heeded: bool, grouped: bool, sealed: bool) -> Check:
    """The finding that later rows score worse. `grouped` and `sealed` say whether the split has groups and a test."""
    name = drift.column
    headline = f"Going by '{name}', later rows are harder to predict than rows picked at random."
    why = "New rows come later than those that a model learns from, and a split at random hides that."
    if heeded:
        brief = f"Split by '{name}', since later rows are harder to predict: earlier rows fit, and later rows score."
        why += " Rows that are kept together go by their middle date." * grouped
        if undated := int(np.isnan(drift.days).sum()):
            why += f" Rows with no date ({undated:,}) count as the earliest."
    else:
        brief = f"Later rows, by '{name}', are harder to predict, so the scores may not hold for new rows."
        if drift.costs_rows:
            why += (
                " But the rows that are kept together run through all periods, so a split by date leaves many of the "
                f"{counted(len(drift.days), 'row')} out."
            )
        elif sealed:
            why += " The sealed test still holds the latest rows."
    code: Literal["time", "time-and-groups"] = "time-and-groups" if drift.costs_rows else "time"
    return Check(code, (name,), heeded=heeded, brief=brief, headline=headline, why=why, each_way=drift.each_way)


def of_outcome_date(name: str, parts: tuple[str, ...], heeded: bool) -> Check:
    """The finding that a date is recorded after the outcome, so that its `parts` give the answer away."""
    headline = f"'{name}' seems to be recorded after the outcome."
    brief = f"Left out '{name}', which seems to be recorded after the outcome." if heeded else headline
    why = (
        "In one class, the other columns all but settle this date, and in the rest they do not. New rows will not have "
        "it yet, so a score that rests on its hour, weekday or month will not hold."
    )
    return Check("leak", parts, heeded=heeded, brief=brief, headline=headline, why=why)
