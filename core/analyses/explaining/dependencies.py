"""The ways in which some columns fix others, such as a set of dummies, a level and its code, or a total and its parts.

Each kind says which rows break it, and how to mend a row in which some columns were changed. A mend touches only
columns that were not changed, and is made only where the changed ones leave no choice.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd


class Dependency(Protocol):
    """A rule that ties some columns together in the training rows."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it ties."""

    def broken(self, rows: pd.DataFrame) -> np.ndarray:
        """Which of the rows break it."""

    def mends(self, rows: pd.DataFrame, changed: pd.DataFrame) -> dict[str, pd.Series]:
        """New values by column, for those of the rows that can be mended. `changed` marks the cells to keep."""


@dataclass(frozen=True, eq=False)
class OneOf:
    """Dummies: columns of two values each, of which no row has more than one on."""

    columns: tuple[str, ...]
    on: tuple[Any, ...]
    off: tuple[Any, ...]
    complete: bool  # every row has one on, since no level was dropped

    def _lit(self, rows: pd.DataFrame) -> np.ndarray:
        return np.column_stack([rows[name] == on for name, on in zip(self.columns, self.on, strict=True)])

    def broken(self, rows: pd.DataFrame) -> np.ndarray:
        """Marks the rows that have several dummies on, or none of a complete set."""
        count = self._lit(rows).sum(axis=1)
        return (count > 1) | ((count == 0) & self.complete & rows[list(self.columns)].notna().all(axis=1).to_numpy())

    def mends(self, rows: pd.DataFrame, changed: pd.DataFrame) -> dict[str, pd.Series]:
        """Switches off the dummy that was on, where another has been switched on."""
        lit, kept = self._lit(rows), changed[list(self.columns)].to_numpy()
        replaced = lit & ~kept & (lit & kept).any(axis=1, keepdims=True)
        return {
            name: pd.Series(off, rows.index[where])
            for name, off, where in zip(self.columns, self.off, replaced.T, strict=True)
        }


@dataclass(frozen=True, eq=False)
class Lookup:
    """One column's value gives another's, as a town gives its region, or an age its band."""

    source: str
    target: str
    table: pd.Series  # the target by the source, in the source's order
    ordered: bool  # the target never turns back as the source rises, so a value between two known ones is bound too

    @property
    def columns(self) -> tuple[str, ...]:
        """The source and the target."""
        return (self.source, self.target)

    def _around(self, rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        """The targets of the known sources on either side of each row's, which are gaps where nothing is known."""
        below, above = (
            self.table.reindex(pd.Index(rows[self.source]), method=method if self.ordered else None)
            .set_axis(rows.index)
            .where(rows[self.source].notna())
            for method in ("ffill", "bfill")
        )
        return below, above

    def broken(self, rows: pd.DataFrame) -> np.ndarray:
        """Marks the rows whose target is not the one that their source gives."""
        (below, above), values = self._around(rows), rows[self.target]
        fits = (values == below) | (values == above)
        if values.dtype.kind == "f":
            fits |= (values - below) * (values - above) < 0
        return (~fits & values.notna() & below.notna() & above.notna()).to_numpy()

    def mends(self, rows: pd.DataFrame, changed: pd.DataFrame) -> dict[str, pd.Series]:
        """Looks the target up again. A source between two known ones takes the lower one's."""
        return {self.target: self._around(rows)[0][~changed[self.target]].dropna()}


@dataclass(frozen=True, eq=False)
class Formula:
    """The first column is a weighted sum of the others; or, where it is `logged`, a product of their powers."""

    columns: tuple[str, ...]
    weights: np.ndarray
    intercept: float
    logged: bool
    tolerance: float  # how far rounding takes the training rows from it
    span: tuple[float, float]  # of the first column in the training rows

    def _result(self, rows: pd.DataFrame) -> pd.Series:
        """What the first column should be, or its logarithm."""
        return self._scaled(rows[list(self.columns[1:])]) @ self.weights + self.intercept

    def _scaled(self, values: Any) -> Any:
        return np.log(values.where(values > 0)) if self.logged else values

    def broken(self, rows: pd.DataFrame) -> np.ndarray:
        """Marks the rows that are further from the formula than rounding explains."""
        return ((self._scaled(rows[self.columns[0]]) - self._result(rows)).abs() > self.tolerance).to_numpy()

    def mends(self, rows: pd.DataFrame, changed: pd.DataFrame) -> dict[str, pd.Series]:
        """Computes the first column again, unless that takes it beyond all the training rows."""
        result = self._result(rows)[~changed[self.columns[0]]]
        values = (np.exp(result) if self.logged else result).map(lambda value: float(f"{value:.10g}"))
        return {self.columns[0]: values[values.between(*self.span)]}
