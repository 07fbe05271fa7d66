"""Proposes what a step that is made by clicking starts from: its columns, levels, edges and name."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from itertools import count, takewhile

import pandas as pd

from ...data.formulas import parse
from ...data.formulas.tokens import quote_number
from ...data.table import Table
from ...errors import InputError

MOST_LEVELS = 300  # that are offered at once; a search finds the others
_MOST_NUMBERED_LEVELS = 100  # a column with more different numbers is cut into bands, not grouped
_SAMPLED_ROWS = 1_000
_LONGEST_STEM = 60  # characters of a column's name that go into a proposed name
_RANGES = {"year": (1800, 2200), "month": (1, 12), "day": (1, 31)}


@dataclass(frozen=True)
class Offered:
    """The columns that a step can use, by what they hold. Those with one value or none are left out."""

    numbers: list[str]
    dates: list[str]
    levels: list[str]  # labels first, and then numbers that take few values


def offered_columns(table: Table) -> Offered:
    """Sorts a table's columns by the steps that suit them."""
    kinds = {name: dtype.kind for name, dtype in table.frame.dtypes.items()}
    varied = [column for column in table.columns if column.distinct > 1]
    numbers = [column for column in varied if kinds[column.name] == "f"]
    labels = sorted((column for column in varied if kinds[column.name] not in "fM"), key=lambda c: c.kind != "category")
    return Offered(
        numbers=[column.name for column in numbers],
        dates=[column.name for column in varied if kinds[column.name] == "M"],
        levels=[column.name for column in (*labels, *(c for c in numbers if c.distinct <= _MOST_NUMBERED_LEVELS))],
    )


def likely_measure(table: Table, numbers: Collection[str]) -> str | None:
    """The first of these columns that holds a measured amount, and no flag, code or id."""
    columns = (c for c in table.columns if c.kind == "number" and c.distinct > _RANGES["month"][1])
    return next((column.name for column in columns if column.name in numbers), None)


class Levels:
    """The levels of one column, each under the text that a formula has for it, with its count of rows."""

    def __init__(self, table: Table, name: str, values: pd.Series) -> None:
        self._table, self._name, self._numbered = table, name, values.dtype.kind == "f"
        self._counts = values.value_counts()
        if self._numbered:
            self._counts.index = self._counts.index.map(quote_number)
        self.gaps = int(values.isna().sum())

    def __len__(self) -> int:
        return len(self._counts)

    def titles(self, search: str = "", chosen: Collection[str] = ()) -> dict[str, str]:
        """The commonest levels that contain the search, and those chosen, in their natural order and with counts."""
        levels = self._counts.index
        found = levels[levels.str.contains(search, case=False, regex=False)] if search else levels
        shown = {*found[:MOST_LEVELS], *(level for level in chosen if level in levels)}
        return {level: f"{level} ({self._counts[level]:,})" for level in self._table.ordered(self._name, shown)}

    def value(self, level: str) -> str | float:
        """A level as the column holds it."""
        return float(level) if self._numbered else level


def round_edges(values: pd.Series) -> str:
    """Edges near the quartiles, as a user would type them, with no more digits than keep the bands about even."""
    quartiles = values.quantile([0.25, 0.5, 0.75], interpolation="higher").dropna()
    above_least = values[values > values.min()]
    edges = sorted({edge for edge in quartiles if edge > values.min()} or set(above_least.nsmallest(1)))
    if not edges:
        return ""
    spread = (quartiles.max() - quartiles.min()) or (edges[0] - values.min())
    digits = -math.floor(math.log10(spread / 4))
    return ", ".join(map(quote_number, sorted({float(round(edge, digits)) for edge in edges})))


def typed_edges(text: str) -> list[float]:
    """The numbers in a list that a user has typed."""
    words = [word for word in re.split(r"[,;\s]+", text.replace("−", "-")) if word]
    for word in words:
        if not re.fullmatch(r"[-+]?((0|[1-9]\d*)\.?\d*|\.\d+)([eE][-+]?\d+)?", word) or re.match(r"0\d", word):
            raise InputError(f"The edge '{word[:40]}' is not a number. Write them as in 0.5, 18, 1000.")
    return [float(word) for word in words]


def extremes(values: pd.Series) -> tuple[str, str]:
    """The least and the greatest of some numbers or dates, as text."""
    if values.isna().all():
        return "", ""
    least, most = (f"{end:%Y-%m-%d}" if isinstance(end, date) else f"{end:.6g}" for end in (values.min(), values.max()))
    return least, most


def likely_date_parts(table: Table) -> dict[str, str | None]:
    """The columns that most likely hold a date's year, month and day; None for a part that none seems to hold.

    A column's values must suit the part. Of those that do, one whose heading names the part is preferred, and then one
    whose heading starts like the year's, or that stands near it.
    """
    sample = table.frame.iloc[:: max(1, len(table.frame) // _SAMPLED_ROWS)]
    places = {column.name: at for at, column in enumerate(table.columns)}
    found: dict[str, str | None] = {}
    for part, (low, high) in _RANGES.items():
        year = found.get("year") or ""
        few = [c.name for c in table.columns if 0 < c.distinct <= high - low + 2 and c.name not in found.values()]
        named = [name for name in few if part in name.casefold()]
        named.sort(key=lambda name: (-len(_shared_start(name, year)), abs(places[name] - places.get(year, 0))))
        # With no heading to go by, only a year is told by its values alone, and the rest by standing beside it.
        others = few if part == "year" else [name for name in few if year and abs(places[name] - places[year]) <= 2]
        suited = (name for name in (*named, *others) if _holds(sample[name], part, strictly=name not in named))
        found[part] = next(suited, None)
    return found


def _holds(values: pd.Series, part: str, strictly: bool) -> bool:
    """Whether nearly all the values could be this part of a date. `strictly`, months and days must also run high."""
    low, high = _RANGES[part]
    if values.dtype.kind == "M" or (values := values.dropna()).empty:
        return False
    if values.dtype.kind != "f":
        values = parse("month(x)" if part == "month" else "number(x)").evaluate(values.to_frame("x")).values
    numbers = values.to_numpy()
    suits = ((numbers >= low) & (numbers <= high) & (numbers % 1 == 0)).mean() >= 0.9
    return bool(suits and not (strictly and part != "year" and values.max() < 0.75 * high))


def date_name(year: str, month: str) -> str:
    """A name for the date that has these parts: 'arrival_date' from 'arrival_year' and 'arrival_month'."""
    stem = re.sub(r"[^\W_]*$", "", _shared_start(year, month)).strip(" _.-")
    return stem if "date" in stem.casefold() else f"{stem}_date".lstrip("_")


def _shared_start(one: str, other: str) -> str:
    return "".join(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def free_name(table: Table, wanted: str) -> str:
    """The name that is wanted, with a number after it if a column has it already."""
    taken = {column.name.casefold() for column in table.columns}
    wanted = wanted if len(wanted) <= _LONGEST_STEM else f"{wanted[: _LONGEST_STEM - 20]}…{wanted[-19:]}"
    names = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
    return next(name for name in names if name.casefold() not in taken)
