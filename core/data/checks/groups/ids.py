"""Proposes the groupings that a table's own values name: a repeating column, a part of a longer id, or two columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import kstest

from ...table import Column, Table
from ..telltales import gaps_follow_class
from .cases import FEW_ROWS, FEWEST_CASES, MANY_CASES, PairedRows, hint_of
from .grouping import Grouping, numbered
from .recognition import agreement, agrees

MOST_ROWS, MOST_COLUMNS, MOST_PAIRED = 10_000, 40, 10
BULK = 0.2  # a value on a larger share of the rows, such as "guest", names nobody
COMMON_AMOUNT = 0.01  # an amount on a larger share, such as 0, is shared by chance
FEWEST_REPEATED = 0.1  # of the rows

_WORD, _MARK = r"[^\W_]+", r"[\W_]+"
_PARTS = (
    *(rf"^(.+?)(?:{_MARK}{_WORD}){{{count}}}$" for count in (1, 2, 3)),  # S01 in S01_3
    *(rf"^(?:{_WORD}{_MARK}){{{count}}}(.+)$" for count in (1, 2)),  # S01 in 3_S01
    *(rf"^(?:{_WORD}{_MARK}){{{count}}}({_WORD}){_MARK}" for count in (1, 2)),  # S01 in 2024_S01_3
    r"^(.*\d)[^\W\d_]+\d*$",  # S01 in S01b and S01v3
)


@dataclass(frozen=True, eq=False)
class Proposal:
    """A grouping that the table's values name, and what its rows or its heading make of it."""

    grouping: Grouping
    is_case: bool  # or else it is a category, whose rows may be alike and yet lie on both sides of a split
    named: bool = False  # its heading names a case


class Ids:
    """Searches a table's columns for those that tell which rows belong to one case."""

    def __init__(self, table: Table, features: pd.DataFrame, y: np.ndarray, originals: np.ndarray) -> None:
        """Samples the rows and lists the columns to search.

        `features` has the usable columns of the rows with classes `y`, of which the `originals` are no copies.
        """
        self.table, self.features = table, features
        self.rows = np.random.default_rng(0).permutation(np.flatnonzero(originals))[:MOST_ROWS]
        self.y = y[self.rows]
        columns = [column for column in table.columns if column.kind == "id" or column.name in features]
        self.columns = sorted(columns, key=lambda column: (hint_of(column.name) != "case", column.kind == "number"))

    def proposals(self) -> list[Proposal]:
        """The groupings whose rows share their class, with names before measurements and finer ones before coarser."""
        found = [*self._single(), *self._parts(), *self._pairs()]

        def rank(proposal: Proposal) -> tuple[bool, bool, bool, int]:
            grouping = proposal.grouping
            return not proposal.named, not grouping.is_name, grouping.kind == "column-pairs", -grouping.groups.max()

        return sorted(found, key=rank)

    def _values(self, name: str) -> pd.Series:
        return self.table.frame[name].loc[self.features.index]

    def _sampled(self, name: str) -> pd.Series:
        return self.table.frame[name].take(self._positions)

    @cached_property
    def _positions(self) -> np.ndarray:
        return self.table.frame.index.get_indexer(self.features.index[self.rows])

    @cached_property
    def _comparable(self) -> dict[str, np.ndarray]:
        """Some of the features, with numbers as ranks, which are floats, and labels as codes."""
        some = self.features.iloc[:, :: 1 + self.features.shape[1] // MOST_COLUMNS].iloc[self.rows]
        return {
            str(name): each.rank(pct=True).fillna(0.5).to_numpy() if each.dtype.kind == "f" else pd.factorize(each)[0]
            for name, each in some.items()
        }

    def _others(self, *names: str) -> list[np.ndarray]:
        return [numbers for name, numbers in self._comparable.items() if name not in names]

    def _repeats(self, column: Column) -> bool:
        return FEWEST_CASES <= column.distinct < len(self.table.frame) - column.missing

    def _could_name(self, codes: np.ndarray) -> bool:
        """Whether enough values repeat, with rows that share their class, and whose gaps do not give the class away."""
        sizes = np.bincount(codes[codes >= 0])
        if (sizes > 1).sum() < FEWEST_CASES or sizes[sizes > 1].sum() < FEWEST_REPEATED * len(codes):
            return False
        return agrees(self.y, numbered(codes)) and not gaps_follow_class(pd.Series(codes).where(codes >= 0), self.y)

    def _single(self) -> Iterator[Proposal]:
        """Proposes each column whose repeating values go with the class."""
        for column in list(filter(self._repeats, self.columns))[:MOST_COLUMNS]:
            values = self._sampled(column.name)
            if not self._could_name(codes := _codes(values)):
                continue
            is_label = column.kind != "text" and _is_label(self._values(column.name))
            largest = BULK if is_label else COMMON_AMOUNT
            if not is_label and not self._could_name(codes := _codes(values, largest)):
                continue
            # Rows with nearly the same amount are alike too, so each band of a few values is the yardstick.
            paired = PairedRows(codes, self.y, around=(codes + 3) // 3 if values.dtype.kind == "f" else None)
            hint = hint_of(column.name) if is_label else None
            named = hint == "case" and _suits_a_case(paired, column)
            is_case = named or _is_case(paired, self._others(column.name), doubted=hint == "category" or not is_label)
            if is_case or (is_label and column.kind != "number"):
                groups = numbered(_codes(self._values(column.name), largest))
                yield Proposal(Grouping("column", groups, (column.name,), is_name=is_label), is_case, named)

    def _parts(self) -> Iterator[Proposal]:
        """Proposes the parts of long ids, such as S01 in S01_3, whose rows are alike."""
        worded = (column for column in self.columns if self.table.frame[column.name].dtype.kind != "f")
        long_ids = [column for column in worded if column.distinct > len(self.table.frame) / FEW_ROWS]
        for column in long_ids[:3]:
            values, seen = self._sampled(column.name).astype("str"), {len(self.y)}
            for pattern in _PARTS:
                if values.iloc[:20].str.extract(pattern)[0].notna().mean() < 0.5:
                    continue
                parts = values.str.extract(pattern)[0]
                if (codes := _codes(parts)).max() in seen or not self._could_name(codes):
                    continue
                seen.add(codes.max())
                # Rows with the whole id in common say nothing for a part of it.
                paired = PairedRows(np.where(values.duplicated(), -1, codes), self.y, around=self.y)
                if (
                    paired.count >= FEWEST_CASES
                    and paired.rows_each >= 1.5
                    and paired.is_recognisable(self._others(column.name), 0.3)
                ):
                    groups = numbered(_codes(self._values(column.name).astype("str").str.extract(pattern)[0]))
                    grouping = Grouping("id-parts", groups, (column.name,), pattern=pattern)
                    yield Proposal(replace(grouping, example=parts.dropna().min()), is_case=True)

    def _pairs(self) -> Iterator[Proposal]:
        """Pairs of columns, such as a site and a seat, whose rows agree in class far more than either's do alone."""
        few = (column for column in self.columns if 2 <= column.distinct <= len(self.table.frame) / 4)
        sampled = {column.name: self._sampled(column.name) for column in list(few)[:MOST_COLUMNS]}
        whole = [name for name, each in sampled.items() if each.dtype.kind != "f" or not (each % 1 > 0).any()]
        codes = {name: pd.factorize(sampled[name], sort=True)[0] + 1 for name in whole}
        codes = dict(sorted(codes.items(), key=lambda item: -item[1].max())[:MOST_PAIRED])
        alone = {name: agreement(self.y, each)[0] for name, each in codes.items()}
        found = []
        for one, other in combinations(codes, 2):
            both = pd.factorize(codes[one] * (codes[other].max() + 1) + codes[other])[0]
            if both.max() >= MANY_CASES:
                together, error = agreement(self.y, both)
                found.append((together - max(alone[one], alone[other]) - 3 * error, one, other, both))
        for gain, one, other, both in sorted(found, key=lambda each: -each[0])[:2]:
            if gain < 0.1 or not self._could_name(both):
                continue
            paired, others = PairedRows(both, self.y, around=None), self._others(one, other)
            if all(paired.likeness(each, paired.anyone).exact for each in others):
                continue  # such rows are near copies, which any two of their columns would tell apart
            if all(PairedRows(both, self.y, codes[name]).is_recognisable(others) for name in (one, other)):
                names = tuple(name for name in self.table.frame if name in (one, other))
                grouping = Grouping("column-pairs", both, names)
                keys = grouping.keys(self.table.frame.loc[self.features.index, list(names)])
                yield Proposal(replace(grouping, groups=numbered(_codes(keys))), is_case=True)


def headed_as_cases(table: Table, rows: pd.Index) -> Iterator[tuple[str, np.ndarray]]:
    """The repeating ids whose headings name a case, whether or not any score shows it, each with its groups.

    One with a common value is passed over. That is a kind or a count, such as a device's name or a visit's number.
    """
    for column in table.columns:
        if column.kind in ("id", "category", "number") and hint_of(column.name) == "case":
            values = table.frame[column.name].loc[rows]
            groups = numbered(pd.factorize(values)[0])
            if 1 < np.bincount(groups).max() <= len(groups) / MANY_CASES and _is_label(values):
                yield column.name, groups


def _suits_a_case(paired: PairedRows, column: Column) -> bool:
    """Whether the rows bear out a heading such as 'device_name' or 'session_number', which may be a kind or a count."""
    if paired.in_class.overall >= 0.85:
        return paired.in_class.local >= 0.25 or column.distinct >= MANY_CASES
    return paired.count >= MANY_CASES and paired.in_class.local >= paired.in_class.overall / 2


def _is_case(paired: PairedRows, others: list[np.ndarray], doubted: bool) -> bool:
    """Whether groups are cases by their rows. Amounts, and what is headed as a category, are `doubted`."""
    if doubted:
        return paired.rows_each <= FEW_ROWS and paired.is_recognisable(others)
    return paired.shares_its_class() or paired.is_recognisable(others, 0.3 if paired.rows_each <= FEW_ROWS else 0.5)


def _codes(values: pd.Series, largest: float = BULK) -> np.ndarray:
    """A number for each value, in their order. A gap has -1, as has a value on over the `largest` share of the rows."""
    codes = pd.factorize(values, sort=True)[0]
    return np.where(np.bincount(codes + 1)[codes + 1] > max(largest * len(codes), FEW_ROWS), -1, codes)


def _is_label(values: pd.Series) -> bool:
    """Whether values are names and not amounts.

    They are if they are words, or whole numbers that are issued in a run, are too long to be amounts, or are spread as
    no amount is.
    """
    if values.dtype.kind != "f":
        return True
    distinct = values.dropna().unique()
    if (distinct % 1 != 0).any():
        return False
    if np.ptp(distinct) < 2 * len(distinct) or np.median(distinct) >= 2e5:
        return True
    return bool(
        np.ptp(distinct) > 1000 and kstest(distinct, "uniform", (distinct.min(), np.ptp(distinct))).pvalue > 0.01
    )
