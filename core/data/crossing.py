"""Reports whether the groups that were found cross the split, and thins rows to those that are separate cases."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from .checks import findings
from .checks.duplicates import equal_rows
from .checks.findings import Check
from .checks.groups.near_copies import find_near_copies
from .checks.groups.points import as_points
from .dataset import Dataset
from .grouping import Structure
from .parts import Rows, keeps_whole
from .splits import Split, Splitting
from .table import Table


def grouping_checks(structure: Structure, rows: Rows, group: str | None) -> list[Check]:
    """A finding for each grouping and for the copies, which is heeded if the `rows` keep those groups whole."""
    checks = [
        findings.of_grouping(each, structure.index, keeps_whole(rows.groups, each.groups[structure.in_dataset]))
        for each in structure.groupings
        if each.kind != "column" or each.columns != (group,)
    ]
    if structure.copies is not None:
        copies = structure.copies[structure.in_dataset]  # a filter or a dropped class may have taken some, or all
        if len(np.unique(copies)) < len(copies):
            checks.append(findings.of_copies(copies, keeps_whole(rows.groups, copies)))
    return checks


def with_groups_named(split: Split, checks: Sequence[Check], how: Splitting) -> Split:
    """The split, with the words for what it keeps together."""
    if split.groups is None:
        return split
    found = [check.grouping for check in checks if check.grouping and check.heeded]
    names = [*([f"rows with the same '{how.group}'"] if how.group else []), *(each.members for each in found)]
    if how.duplicates_together or any(check.code == "duplicates" and check.heeded for check in checks):
        names.append("equal rows" if how.duplicates_together else "exact copies")
    return replace(split, kept_together=tuple(names), in_runs=any(each.kind == "runs" for each in found))


def separate_cases(rows: pd.DataFrame, checks: Sequence[Check], group: str | None) -> pd.DataFrame:
    """Keeps one of a table's rows for each group, such as a customer, and for each set of copies."""
    keys = [keys for check in checks if (keys := _keys(check, rows)) is not None]
    for key in (*keys, *([rows[group]] if group in rows else [])):
        own = key.loc[rows.index]
        rows = rows[~own.duplicated() | own.isna()]
    return rows.drop_duplicates() if any(check.code == "duplicates" for check in checks) else rows


def _keys(check: Check, rows: pd.DataFrame) -> pd.Series | None:
    """For some of a table's rows, a number that those of one group share; None if the finding is of no grouping."""
    if check.grouping is None:
        return None
    if not check.columns:
        return pd.Series(check.grouping.groups, check.grouped_rows).reindex(rows.index)
    return check.grouping.keys(rows) if all(name in rows for name in check.columns) else None


def with_crossings(checks: list[Check], table: Table, dataset: Dataset, split: Split) -> list[Check]:
    """Counts the scored rows that recur in training, where the user's own choice of them leaves no split to make."""
    found = []
    for check in checks:
        keys = _keys(check, table.frame.loc[dataset.features.index])
        if check.code == "duplicates":
            keys = pd.Series(equal_rows(dataset.features))
        elif check.grouping and check.grouping.kind == "near-copies" and split.mode == "file":
            points = as_points(dataset.features.drop(columns=list(dataset.columns.texts)))
            clumps = find_near_copies(points, dataset.y, known=np.arange(len(dataset.y)), tight=True)
            keys = None if clumps is None else pd.Series(clumps)
        if keys is not None:
            shared = keys.iloc[split.scored].dropna().isin(keys.iloc[split.train]).sum()
            check = findings.with_rows_scored(check, int(shared), len(split.scored))
        found.append(check)
    return found
