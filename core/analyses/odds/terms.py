"""Turns a table's columns into the terms of a regression, each of which has one odds ratio."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.dataset import MOST_LEVELS, Dataset
from ...data.ranges import MISSING, OTHER
from ...data.table import Table
from ...models.pooling import FEWEST_ROWS

Orders = Mapping[str, Sequence[str]]  # for each category with few levels, those levels in their natural order


@dataclass(frozen=True)
class Term:
    """A column of numbers, or one level of a category set against that category's reference level."""

    column: str
    level: str | None = None
    reference: str | None = None

    @property
    def name(self) -> str:
        """The term as a sentence names it."""
        return f"'{self.column}'" if self.level is None else f"'{self.column}' = '{self.level}'"


def orders_of(table: Table, dataset: Dataset) -> Orders:
    """The levels of each category in order, unless it has too many for each to be a term."""
    few = [name for name in dataset.columns.categories if table.column(name).distinct <= MOST_LEVELS]
    return {name: table.ordered(name, dataset.features[name].dropna().unique()) for name in few}


def levels_of(values: pd.Series, order: Sequence[str] | None, most: int = MOST_LEVELS) -> pd.Categorical:
    """A category's values as the levels that are reported, with gaps as a last level of their own.

    With no `order`, only the commonest levels are named, so that no level names a single person.
    """
    counts = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    named = list(counts.index[counts >= FEWEST_ROWS][: most - 1] if order is None else order)
    values = values.where(values.isin(named) | values.isna(), OTHER).fillna(MISSING)
    return pd.Categorical(values, list(dict.fromkeys([*named, OTHER, MISSING]))).remove_unused_categories()


def _reference(codes: np.ndarray, truth: np.ndarray) -> int:
    """The first level that holds both outcomes and is not rare, or else the commonest that holds both.

    No odds ratio against a level with one outcome is finite, and a rare level widens the interval of every other.
    """
    counts, events = np.bincount(codes), np.bincount(codes, truth)
    mixed = (events > 0) & (events < counts)
    suited = mixed & (counts >= counts.mean() / 2) if len(counts) > 2 else mixed
    return int(np.argmax(suited if suited.any() else counts * mixed))


def terms_of(
    dataset: Dataset, rows: np.ndarray, truth: np.ndarray, orders: Orders
) -> tuple[list[Term], list[np.ndarray]]:
    """The terms of these rows, and each one's values. A gap in a number takes the median, as it does in the model."""
    terms, columns = [], []
    for name, values in dataset.features.iloc[rows].items():
        if name in dataset.columns.numbers:
            terms.append(Term(name))
            columns.append(values.fillna(values.median() if values.count() else 0).to_numpy(float))
        elif name in dataset.columns.categories:
            levels = levels_of(values, orders.get(name))
            reference = _reference(levels.codes, truth)
            for code, level in enumerate(levels.categories):
                if code != reference:
                    terms.append(Term(name, level, reference=levels.categories[reference]))
                    columns.append(levels.codes == code)
    return terms, columns
