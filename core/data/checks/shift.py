"""Tests whether new rows differ from the training rows beyond chance, and in which columns."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, ks_2samp

from ... import wording
from ..ranges import MISSING, OTHER, cell_text

LEVEL = 0.04  # for all the columns together; a little under 5%, since the tests are approximate
MOST_ROWS, MOST_COLUMNS, FEWEST_ROWS = 5000, 500, 20
FEW_VALUES, FEWEST_EXPECTED = 12, 5


@dataclass(frozen=True)
class Shift:
    """How one column's distribution differs between the training rows and new rows."""

    column: str
    size: float  # the largest difference in a share of the rows, from 0 to 1
    text: str


@dataclass(frozen=True)
class Shifts:
    """The outcome of comparing new rows with the training rows, column by column."""

    found: tuple[Shift, ...]  # the largest first
    columns: int  # that were compared; none if there were too few rows


def find_shifts(before: pd.DataFrame, after: pd.DataFrame, texts: Collection[str]) -> Shifts:
    """Finds the columns whose distributions differ beyond chance between two sets of rows.

    Each frame's rows must be separate cases. A text is judged by its length.
    """
    if min(len(before), len(after)) < FEWEST_ROWS:
        return Shifts((), 0)
    before, after = (rows.sample(min(len(rows), MOST_ROWS), random_state=0) for rows in (before, after))
    names, tests = list(before.columns[:MOST_COLUMNS]), []
    for name in names:
        old, new = before[name], after[name]
        if name in texts:
            old, new = (side.fillna("").str.split().str.len().astype(float) for side in (old, new))
        if old.dtype.kind in "fM" and (name in texts or old.nunique() > FEW_VALUES):
            tests.append(_of_amounts(name, old.dropna(), new.dropna(), " words" if name in texts else ""))
            tests.append(_of_levels(name, *(side.isna().map({True: MISSING, False: "filled"}) for side in (old, new))))
        else:
            tests.append(_of_levels(name, old.map(cell_text), new.map(cell_text)))
    made, found = [test for test in tests if test], dict[str, Shift]()
    for p_value, shift in sorted(made, key=lambda test: -test[1].size):
        if p_value * len(made) < LEVEL:
            found.setdefault(shift.column, shift)
    return Shifts(tuple(found.values()), len(names))


def _of_amounts(name: str, old: pd.Series, new: pd.Series, unit: str) -> tuple[float, Shift] | None:
    """Kolmogorov and Smirnov's test, worded by the quartile that has moved most."""
    if min(len(old), len(new)) < FEWEST_EXPECTED:
        return None
    ranks = pd.concat([old, new]).rank().to_numpy()
    test = ks_2samp(ranks[: len(old)], ranks[len(old) :], method="asymp")
    marks = {"median": 0.5, "lower quartile": 0.25, "upper quartile": 0.75, "lowest tenth": 0.1, "highest tenth": 0.9}
    pairs = {word: [side.quantile(at, interpolation="nearest") for side in (old, new)] for word, at in marks.items()}
    moved = {word: abs((old <= pair[1]).mean() - (old <= pair[0]).mean()) for word, pair in pairs.items()}
    word = next(word for word in marks if moved[word] >= max(moved.values()) / 2)
    text = f"its {word} went from {cell_text(pairs[word][0], 4)} to {cell_text(pairs[word][1], 4)}{unit}"
    return float(test.pvalue), Shift(name, float(test.statistic), text)


def _of_levels(name: str, old: pd.Series, new: pd.Series) -> tuple[float, Shift] | None:
    """The chi-squared test, with levels pooled until it holds. It is worded by the level that has moved most."""
    counts = pd.DataFrame({"old": old.value_counts(), "new": new.value_counts()}).fillna(0)
    fewest = FEWEST_EXPECTED * (len(old) + len(new)) / min(len(old), len(new))
    counts = counts.groupby(np.where(counts.sum(axis=1) >= fewest, counts.index, OTHER)).sum()
    counts = counts[counts.sum(axis=1) >= fewest]
    if len(counts) < 2 or not counts.sum().all():
        return None
    shares = counts / [len(old), len(new)]
    moved = (shares["new"] - shares["old"]).abs().round(12).drop("filled" if len(counts) == 2 else [], errors="ignore")
    level, (was, now) = moved.idxmax(), map(wording.percent, shares.loc[moved.idxmax()])
    what = {MISSING: "its gaps", OTHER: "its rarer levels"}.get(level, f"'{level}'")
    return float(chi2_contingency(counts).pvalue), Shift(name, float(moved.max()), f"{what} went from {was} to {now}")
