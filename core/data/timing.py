"""Acts on what the checks find about time: a date that the split should follow, and dates that give the answer away."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from .checks.clocks import outcome_dates
from .checks.drift import can_follow, find_drift, of_drift, of_outcome_date
from .checks.findings import Check
from .dataset import Dataset
from .grouping import Structure
from .parts import TEST, Rows, assign_parts
from .splits import Splitting
from .table import Table


@dataclass(frozen=True, eq=False)
class Timing:
    """A dataset's rows and its seal once time is allowed for, with the date that orders them and any finding."""

    rows: Rows
    sealed: np.ndarray | None
    date: str | None
    checks: tuple[Check, ...] = ()


def with_drift(
    table: Table, dataset: Dataset, structure: Structure, whole: Rows, how: Splitting, untimed: Timing
) -> Timing:
    """Orders the rows by a date, if later rows score clearly worse and the user has left the split to the checks.

    `whole` has all the structure's rows, with every group that was found. The seal follows a date that is found, heeded
    or not, so that it stays put while the user tries both ways.
    """
    if how.date or untimed.sealed is None:
        return untimed
    taken = {*dataset.targets, *dataset.score_columns, *filter(None, [how.group])}
    if (drift := find_drift(table, structure.index, whole, taken)) is None:
        return untimed
    rows, sealed, heeded = untimed.rows, untimed.sealed, False
    if not drift.costs_rows:
        if not can_follow(ordered := drift.ordering(rows, structure.in_dataset), how):
            return untimed
        sealed = assign_parts(drift.ordering(whole), how, seed=0)[structure.in_dataset] == TEST
        if heeded := how.checked and not how.at_random:
            rows = ordered
    check = of_drift(drift, heeded=heeded, grouped=rows.groups is not None, sealed=bool(sealed.any()))
    return Timing(rows, sealed, date=drift.column if heeded else None, checks=(check,))


def outcome_date_checks(table: Table, dataset: Dataset, vouched: Collection[str], checked: bool) -> list[Check]:
    """A finding for each date that gives features and follows the outcome. It is heeded if other features remain."""
    checks, left = [], set(dataset.features)
    for name in outcome_dates(table, dataset.features.index, dataset.y, {*dataset.targets, *dataset.score_columns}):
        if parts := tuple(part for part in table.parts_of(name) if part in left):
            heeded = checked and len(parts) < len(left) and not any(each in vouched for each in (name, *parts))
            left -= set(parts if heeded else ())
            checks.append(of_outcome_date(name, parts, heeded))
    return checks
