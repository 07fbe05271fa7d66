"""A row's features as a user edits them: in the table's own units."""

from dataclasses import dataclass

import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.focus import Cell
from ...data.dataset import LARGEST
from ...data.ordering import sort_labels
from ...data.ranges import MISSING
from ...errors import InputError
from ...parameters import typed_number
from .columns import in_own_units, strongest_features
from .one_row import Row

MOST_EDITABLE, MOST_LEVELS = 64, 200


@dataclass(frozen=True)
class Editable:
    """One feature of a row as a field that the user can edit."""

    name: str
    text: str
    changed: bool
    is_text: bool
    levels: tuple[str, ...]  # for a category


@dataclass(frozen=True, eq=False)
class _Offered:
    levels: dict[str, list[str]]  # for every feature that can be edited


def _offered(comparison: Comparison) -> _Offered:
    problem, levels = comparison.problem, {}
    for name in strongest_features(problem, MOST_EDITABLE):
        values = problem.dataset.features[name].iloc[problem.split.train]
        is_category = name in problem.dataset.columns.categories
        levels[name] = list(values.value_counts().index[:MOST_LEVELS]) if is_category else []
    return _Offered(levels)


def editable(comparison: Comparison, row: Row) -> list[Editable]:
    """The fields in which a row's strongest features can be edited, each holding its present value."""
    problem, found = comparison.problem, []
    offered = comparison.job_cache.value(problem.key.then("editable"), lambda: _offered(comparison))
    for name, common in offered.levels.items():
        value, real = in_own_units(comparison, name, row.features[name].iloc[0]), row.real[name].iloc[0]
        levels: tuple[str, ...] = ()
        if name in problem.dataset.columns.categories:
            levels = (*sort_labels([*common, *(each for each in (value, real) if isinstance(each, str))]), MISSING)
        if pd.isna(value):
            text = MISSING if levels else ""
        else:
            text = _spelt(value) if isinstance(value, float) else str(value)
        text = text.removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else text
        found.append(
            Editable(
                name,
                text,
                changed=name in dict(row.changes),
                is_text=name in problem.dataset.columns.texts,
                levels=levels,
            )
        )
    return found


def _spelt(value: float) -> str:
    """In full, unless it was computed, and so has as many decimals as a float can hold."""
    full = f"{value:.15g}"
    return f"{value:.6g}" if len(full.partition(".")[2]) > 10 else full


def typed_value(comparison: Comparison, name: str, typed: str) -> Cell:
    """Reads what was typed into a field as the models take it.

    Nothing typed is a gap. Raises InputError for what is not of the column's kind.
    """
    columns = comparison.problem.dataset.columns
    if name not in columns.numbers:
        return None if typed == MISSING and name in columns.categories else typed
    if not typed.strip():
        return None
    if comparison.prepared.table.frame[name].dtype.kind == "M":
        date = pd.to_datetime(typed.strip(), format="ISO8601", errors="coerce", utc=True)
        if pd.isna(date):
            raise InputError(f"'{name}' cannot be '{typed}'. Type a date as year-month-day, such as 2024-03-31.")
        return (date - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    value = typed_number(name, typed)
    if value is not None and abs(value) > LARGEST:
        raise InputError(f"'{name}' cannot be '{typed}'. Type a number within ±{LARGEST:g}.")
    return value
