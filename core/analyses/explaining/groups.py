"""The scored rows, in groups by one column or two."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...data.ranges import MISSING, OTHER, ranges
from ...data.reading.kinds import name_words
from ...errors import InputError
from .columns import cells, describing_columns

MOST_GROUPS = 50
FEW_VALUES = 8  # a column of numbers with no more than these is not cut
RANGES, CROSSED_RANGES = 5, 3
REST = "(the rest)"
_PERSONAL = {"sex", "gender", "race", "ethnicity", "age"}


@dataclass(frozen=True, eq=False)
class Grouping:
    """A division of the scored rows into groups, by the levels or ranges of one column or two."""

    columns: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]  # for each group, its level of each column
    codes: np.ndarray  # each scored row's group

    @property
    def labels(self) -> list[str]:
        """Each group's name in a table."""
        return [" × ".join(levels) for levels in self.levels]

    def rule(self, group: int) -> str:
        """Describes a group's rows, as in "sex is f and plan is basic"."""
        return " and ".join(f"{name} is {level}" for name, level in zip(self.columns, self.levels[group], strict=True))


def pooled(found: Grouping, fewest: int) -> Grouping:
    """The grouping with every group of under `fewest` rows in one last group, which grows until it has enough.

    To leave such a group out would not hide it, since its counts are the totals less those of the others.
    """
    sizes = np.bincount(found.codes)
    if sizes.min() >= fewest:
        return found
    order = np.argsort(sizes, kind="stable")
    count = max(int((sizes < fewest).sum()), 1 + int(np.searchsorted(sizes[order].cumsum(), fewest)))
    kept, codes = np.sort(order[count:]), np.full(len(sizes), max(len(sizes) - count, 0))
    codes[kept] = np.arange(len(kept))
    levels = (*(found.levels[group] for group in kept), (REST,) * len(found.columns))
    return Grouping(found.columns, levels, codes[found.codes])


def suggested_column(comparison: Comparison) -> str:
    """Picks the column to break the rows down by at first.

    It is one that a review of fairness would ask about, or else the first with a few levels; but not a near constant.
    """
    table = comparison.prepared.table
    distinct = {column.name: column.distinct for column in table.columns}
    names = describing_columns(comparison) or [comparison.problem.dataset.target]
    ranked = sorted(names, key=lambda name: (_PERSONAL.isdisjoint(name_words(name)), distinct[name] > FEW_VALUES))
    commonest = (table.frame[name].value_counts(normalize=True, dropna=False).iloc[0] for name in ranked)
    return next((name for name, share in zip(ranked, commonest, strict=True) if share < 0.9), ranked[0])


def grouping(comparison: Comparison, columns: Sequence[str], open_ended: bool = False) -> Grouping:
    """Puts the scored rows into groups, none of them empty. Raises InputError for a column that the table lacks.

    With `open_ended`, the outer ranges of a number do not name its least and greatest values, which are single rows'.
    """
    table = comparison.prepared.table
    names = list(dict.fromkeys(table.column(name).name for name in columns))
    if not 1 <= len(names) <= 2:
        raise InputError(f"Rows are broken down by one column or two, and {len(names)} were given. Name fewer.")
    frame = cells(comparison, comparison.problem.split.scored, names)
    most_ranges, most = RANGES if len(names) == 1 else CROSSED_RANGES, MOST_GROUPS
    while True:
        parts = [_levels(comparison, frame[name], most_ranges, most) for name in names]
        if open_ended:
            parts = [
                _open_ended(part) if frame[name].dtype.kind in "fM" else part
                for name, part in zip(names, parts, strict=True)
            ]
        present, codes = np.unique(np.column_stack([part.codes for part in parts]), axis=0, return_inverse=True)
        if len(present) <= MOST_GROUPS + 2:  # beside the rare levels and the gaps
            break
        most = most * 3 // 4
    levels = tuple(tuple(part.categories[code] for part, code in zip(parts, group, strict=True)) for group in present)
    titles = tuple(f"words in {name}" if table.column(name).kind == "text" else name for name in names)
    return Grouping(titles, levels, codes.ravel())


def _open_ended(part: pd.Categorical) -> pd.Categorical:
    names = [name for name in part.categories if name != MISSING]
    if len(names) < 2:
        return part
    (_, low, top), (bottom, high, _) = names[0].partition(" to "), names[-1].partition(" to ")
    return part.rename_categories(
        {names[0]: f"up to {top}" if low else names[0], names[-1]: f"from {bottom}" if high else names[-1]}
    )


def _levels(comparison: Comparison, values: pd.Series, most_ranges: int, most: int) -> pd.Categorical:
    table, name = comparison.prepared.table, str(values.name)
    if table.column(name).kind == "text":
        values = values.str.split().str.len().astype(float)
    if values.dtype.kind in "fM":
        found = ranges(values, min(FEW_VALUES, most) if values.nunique() <= FEW_VALUES else most_ranges)
    else:
        common = table.ordered(name, values.value_counts().index[:most])
        labels = values.where(values.isin(common) | values.isna(), OTHER)
        found = pd.Categorical(labels, categories=list(dict.fromkeys([*common, OTHER])))
    return found.set_categories(list(dict.fromkeys([*found.categories, MISSING]))).fillna(MISSING)
