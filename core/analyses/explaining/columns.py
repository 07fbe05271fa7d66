"""The table's own columns, as the rows are described by them."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...data.checks.skill import MOST_ROWS, candidates, skills
from ...data.sampling import stratified_sample
from ...data.table import USABLE_KINDS
from ...problems.problem import Problem

_RANKINGS = WeakKeyDictionary[Problem, list[str]]()  # one takes a second, and each model and row asks for it again


def cells(comparison: Comparison, rows: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    """The table's cells for these rows of the board's dataset, whether or not the models use the columns."""
    positions = comparison.problem.dataset.features.index[rows]
    return comparison.prepared.table.frame.loc[positions, list(names)]


def describing_columns(comparison: Comparison) -> list[str]:
    """The columns that say what a row is like: not its class, a leak of it, its id or a model's score."""
    prepared, dataset = comparison.prepared, comparison.problem.dataset
    flagged = {
        name for check in prepared.checks if check.code in ("leak", "groups", "predictions") for name in check.columns
    }
    barred = prepared.targets | set(dataset.score_columns) | (flagged - set(dataset.features))
    kinds = (*USABLE_KINDS, "date")
    return [column.name for column in prepared.table.columns if column.kind in kinds and column.name not in barred]


def id_columns(comparison: Comparison) -> list[str]:
    """The columns that name a row, and then those that name whom it is about."""
    prepared = comparison.prepared
    names = [column.name for column in prepared.table.columns if column.kind == "id"]
    entities = [name for check in prepared.checks if check.code == "groups" for name in check.columns]
    if group := comparison.experiment.split.group:
        entities.append(prepared.table.column(group).name)
    names += [name for name in entities if name not in comparison.problem.dataset.features]
    return [name for name in dict.fromkeys(names) if name not in prepared.targets]


def strongest_features(problem: Problem, most: int) -> list[str]:
    """All the features, or else the texts and those that best tell the classes apart by themselves."""
    dataset = problem.dataset
    if dataset.features.shape[1] <= most:
        return list(dataset.features)
    if problem not in _RANKINGS:
        rows = stratified_sample(problem.split.train, dataset.y, MOST_ROWS, problem.seed)
        features, y = problem.rows(rows), dataset.y[rows]
        _RANKINGS[problem] = [*dataset.columns.texts, *skills(features, y, candidates(features, y, dataset.columns))]
    return _RANKINGS[problem][:most]


def in_own_units(comparison: Comparison, name: str, value: object) -> object:
    """A feature's value as the table has it. The models take a date as days since 1970."""
    if comparison.prepared.table.frame[name].dtype.kind == "M" and not pd.isna(value):
        return pd.Timestamp(value, unit="D").round("s")
    return value
