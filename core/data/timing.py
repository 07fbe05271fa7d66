"""Acts on what the checks find about time: a date that the split should follow, and dates that give the answer away."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from .checks.clocks import outcome_dates
from .checks.drift import can_follow, find_drift, of_drift, of_outcome_date
from .checks.findings import Check
from .dataset import Dataset
from .grouping import Structure, whole_rows
from .parts import TEST, Rows, assign_parts
from .sealing import Basis, with_derived
from .splits import Splitting
from .table import Table


@dataclass(frozen=True, eq=False)
class Timing:
    """A dataset's rows and its seal once time is allowed for, with the date that orders them and any finding."""

    rows: Rows
    sealed: pd.Index | None  # positions in the table, with those that a filter excludes
    date: str | None
    checks: tuple[Check, ...] = ()


def with_drift(
    table: Table, dataset: Dataset, structure: Structure, basis: Basis, how: Splitting, untimed: Timing
) -> Timing:
    """Orders the rows by a date, if later rows score clearly worse and the user has left the split to the checks.

    The file's own dates are tried first, and then the `table`'s derived ones. The seal follows a date that is
    found, heeded or not, so that it stays put while the user tries both ways, or filters the rows.
    """
    if how.date or untimed.sealed is None:
        return untimed
    taken = {*dataset.targets, *dataset.score_columns, *filter(None, [how.group])}
    whole = whole_rows(basis, dataset, structure, how)
    drift = find_drift(basis.dated, structure.index, whole, taken)
    if drift is None and (dates := basis.derived_dates):
        more = replace(with_derived(basis.dated, table, dict.fromkeys(dates, "date")), shaping=table.shaping)
        drift = find_drift(more, structure.index, whole, taken=taken, among=dates)
    if drift is None:
        return untimed
    rows, sealed, heeded = untimed.rows, untimed.sealed, False
    if not drift.costs_rows:
        if not can_follow(drift.ordering(whole), how):
            return untimed
        sealed = structure.index[assign_parts(drift.ordering(whole), how, seed=0) == TEST]
        ordered = drift.ordering(rows, structure.in_dataset)
        if heeded := how.checked and not how.at_random and can_follow(ordered, how):
            rows = ordered
    any_sealed = bool(dataset.features.index.isin(sealed).any())
    check = of_drift(drift, heeded=heeded, grouped=rows.groups is not None, sealed=any_sealed)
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
