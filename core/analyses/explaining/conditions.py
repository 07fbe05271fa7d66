"""Statements about one column, such as "age above 60", from which segments are built."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ...data.ranges import cell_text
from ...data.table import Table
from ...errors import InputError
from ...experiment.write_up import Rule
from ...models.text import WORD

MOST_LEVELS, MOST_WORDS = 30, 60
CUTS = 24


@dataclass(frozen=True)
class Condition:
    """A test of one column's value, which each row passes or fails."""

    column: str
    test: Literal["is", "is not", "above", "at most", "is missing", "holds"]
    value: Any = None

    def holds(self, cells: pd.DataFrame) -> np.ndarray:
        """Marks the rows that pass. A gap is neither above nor at most any value, and is not any level."""
        values = cells[self.column]
        match self.test:
            case "is missing":
                return values.isna().to_numpy()
            case "above" | "at most":
                values = values.dt.normalize() if values.dtype.kind == "M" else values  # a rule names whole days
                return (values > self.value if self.test == "above" else values <= self.value).to_numpy()
            case "holds":
                return values.str.contains(re.compile(rf"(?<!\w){re.escape(self.value)}(?!\w)", re.I)).to_numpy(bool)
        return (values == self.value if self.test == "is" else values != self.value).to_numpy()

    @property
    def predicate(self) -> str:
        """The test in words, without the column's name, as in "above 60"."""
        if self.test == "is missing":
            return self.test
        if self.test == "holds":
            return f"has the word '{self.value}'"
        dated = {"above": "after", "at most": "up to"} if isinstance(self.value, pd.Timestamp) else {}
        return f"{dated.get(self.test, self.test)} {cell_text(self.value, 7 if dated else 15)}"


def rule_of(conditions: Sequence[Condition]) -> str:
    """Joins conditions into words, as in "age above 30 and at most 40 and plan is basic"."""
    by_column: dict[str, list[str]] = {}
    for condition in conditions:
        by_column.setdefault(condition.column, []).append(condition.predicate)
    return " and ".join(f"{name} {' and '.join(sorted(predicates))}" for name, predicates in by_column.items())


def to_stored(conditions: Sequence[Condition]) -> Rule:
    """Turns conditions into the plain values that an experiment file can hold."""

    def plain(value: Any) -> float | str | None:
        if isinstance(value, pd.Timestamp):
            return value.isoformat()
        return value if isinstance(value, str | None) else float(value)

    return tuple((each.column, each.test, plain(each.value)) for each in conditions)


def from_stored(rule: Rule, table: Table) -> list[Condition]:
    """Reads back the conditions of a stored rule. Raises InputError if the table's columns no longer suit it."""
    found = []
    for name, test, value in rule:
        values = table.frame[table.column(name).name].iloc[:1]
        try:
            condition = Condition(str(values.name), test, pd.Timestamp(value) if values.dtype.kind == "M" else value)  # type: ignore[arg-type]
            condition.holds(values.to_frame())
        except (TypeError, ValueError, AttributeError):
            raise InputError(f"'{name}' holds another kind of value now.") from None
        found.append(condition)
    return found


def all_hold(conditions: Sequence[Condition], cells: pd.DataFrame) -> np.ndarray:
    """Marks the rows that pass every condition."""
    return np.all([condition.holds(cells) for condition in conditions], axis=0)


def conditions_on(cells: pd.DataFrame, texts: Collection[str], codes: Collection[str]) -> Iterator[Condition]:
    """Lists the conditions that are worth trying on each column: its gaps, common words, cuts and levels.

    The numbers in `codes` may only name categories, so none is said to be above another.
    """
    for name, column in cells.items():
        present = column.dropna()
        if column.hasnans:
            yield Condition(name, "is missing")
        if name in texts:
            words = present.str.lower().str.findall(WORD).map(lambda found: list(dict.fromkeys(found))).explode()
            yield from (Condition(name, "holds", word) for word in words.value_counts().index[:MOST_WORDS])
        elif column.dtype.kind in "fM" and present.nunique() > 2 and name not in codes:
            for cut in _cuts(present):
                yield from (Condition(name, "above", cut), Condition(name, "at most", cut))
        else:
            levels = present.value_counts().index[:MOST_LEVELS]
            yield from (Condition(name, "is", level) for level in levels)
            yield from (Condition(name, "is not", level) for level in levels if len(levels) > 2)


def _cuts(values: pd.Series) -> list[Any]:
    """Round values, so that a rule means just what it says."""
    cuts = values.quantile(np.arange(1, CUTS) / CUTS, interpolation="lower").drop_duplicates()
    if values.dtype.kind == "M":
        return list(cuts.dt.normalize().drop_duplicates())
    if values.nunique() <= CUTS:
        return sorted(values.unique())[:-1]
    gaps = cuts.diff().fillna(cuts.diff(-1).abs()).fillna(values.std())
    digits = (-np.floor(np.log10(gaps / 2))).astype(int)
    return list(dict.fromkeys(round(float(cut), places) for cut, places in zip(cuts, digits, strict=True)))
