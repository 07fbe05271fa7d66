"""The small chart of a column's values: the bars, and how many rows of each class fall in each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.ranges import MISSING, told_apart
from ...data.table import Table
from ...errors import counted

MOST_BARS = 12
LONGEST_LABEL = 60
TAIL = 0.01  # this share of the values at either end joins the outermost bar, so that outliers do not flatten the rest


@dataclass(frozen=True, eq=False)
class Bars:
    """A column's values, sorted into a few bars."""

    labels: list[str]
    places: np.ndarray  # each row's bar, or -1 if it has none
    summary: str  # the range or the levels, in a few words
    ends_in_gaps: bool = False  # the last bar holds the rows that have no value

    def counts(self, y: np.ndarray, classes: int) -> np.ndarray:
        """The number of rows, as [class, bar]."""
        bars, drawn = len(self.labels), self.places >= 0
        return np.bincount(y[drawn] * bars + self.places[drawn], minlength=classes * bars).reshape(classes, bars)


def bars_of(table: Table, name: str, rows: np.ndarray) -> Bars:
    """Bars for these rows of a column: ranges of numbers or dates, texts by their length, or else the levels.

    Gaps have the last bar.
    """
    values = table.frame[name].iloc[rows]
    known = values.notna().to_numpy()
    present = values[known]
    if present.empty:
        bars = Bars([], np.empty(0, dtype=int), "")
    elif table.column(name).kind == "text" and pd.api.types.is_string_dtype(present):
        bars = _ranges(present.str.len().astype(float), unit=" characters")
    elif present.dtype.kind in "fM":
        bars = _ranges(present)
    else:
        bars = _levels(table, name, present)
    places = np.full(len(values), len(bars.labels))
    places[known] = bars.places
    has_gaps = not known.all()
    return Bars(bars.labels + [MISSING] * has_gaps, places, bars.summary, ends_in_gaps=has_gaps)


def _ranges(values: pd.Series, unit: str = "") -> Bars:
    """A bar for each of a few values, or else for each of some ranges of equal width."""
    dated = values.dtype.kind == "M"
    distinct, places = np.unique(values.to_numpy(), return_inverse=True)
    if len(distinct) <= MOST_BARS:
        labels = told_apart(list(pd.Series(distinct)))
        return Bars([label + unit for label in labels], places, _between(labels[0], labels[-1]) + unit)
    numbers = values.to_numpy().astype(np.int64).astype(float) if dated else values.to_numpy()
    low, high = np.quantile(numbers, [TAIL, 1 - TAIL], method="nearest")
    low, high = (low, high) if low < high else (numbers.min(), numbers.max())
    if not dated and high - low < 2**53 and (numbers == np.floor(numbers)).all():  # each bar spans as many of them
        cuts = np.arange(low, high + 1, np.ceil((high - low + 1) / MOST_BARS))[1:]
    else:
        shares = np.arange(1, MOST_BARS) / MOST_BARS
        cuts = low * (1 - shares) + high * shares
    places = np.searchsorted(cuts, numbers, side="right")
    ends = values.groupby(places).agg(["min", "max"])
    texts = told_apart([*ends["min"], *ends["max"]])
    names = dict(zip(ends.index, map(_between, texts, texts[len(ends) :]), strict=True))
    labels = [names[place] + unit if place in names else "" for place in range(len(cuts) + 1)]
    return Bars(labels, places, _between(texts[0], texts[-1]) + unit)


def _between(least: str, greatest: str) -> str:
    return least if least == greatest else f"{least} to {greatest}"


def _levels(table: Table, name: str, values: pd.Series) -> Bars:
    """A bar for each of the commonest levels, in their natural order. Of many, one that does not recur has none."""
    counts = values.value_counts()
    many = len(counts) > MOST_BARS
    levels = table.ordered(name, counts[counts > 1].index[:MOST_BARS] if many else counts.index)
    labels = [level if len(level) <= LONGEST_LABEL else f"{level[:LONGEST_LABEL]}…" for level in levels]
    summary = ", ".join(labels)
    if many:
        summary = f"top {len(levels)} of " * bool(levels) + counted(table.column(name).distinct, "value")
    return Bars(labels, pd.Index(levels, dtype="str").get_indexer(values.astype("str")), summary)
