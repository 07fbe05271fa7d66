"""Dates in their usual spellings."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from .cells import DATE
from .notes import Remark
from .raw import Cells

FIRST_YEAR = 1930  # spreadsheets read 30 as 1930, and 29 as 2029
LAST_YEAR = 2060
_NUMERIC = r"(\d\d?)([-/.]) ?(\d\d?)[-/.]"


@dataclass(frozen=True, eq=False)
class Dates:
    values: np.ndarray  # NaT where the text is not a date
    day_first: bool | None  # None when the spelling leaves no choice
    remarks: tuple[Remark, ...] = ()
    ambiguous: bool = False


def evident_order(columns: Iterable[Cells]) -> bool | None:
    """Whether the day comes first, if some column shows it and none says otherwise."""
    shown = set()
    for column in columns:
        if not isinstance(column, np.ndarray) and column.type == pa.string():
            sample = [cell for cell in column[:200].to_pylist() if cell is not None][:50]
            if re.search(_NUMERIC, "\n".join(sample)) and any(map(_is_numeric_date, sample)):
                written = pd.Series(column.unique(), dtype="str").str.strip()
                shown.add(_own_order(written[written.str.fullmatch(DATE)]))
    return next(iter(shown - {None})) if len(shown - {None}) == 1 else None


def _is_numeric_date(cell: str) -> bool:
    return bool(re.match(_NUMERIC, cell.strip()) and re.fullmatch(DATE, cell.strip()))


def written_dates(texts: pa.Array, given: bool | None, usual: bool | None = None, any_spelling: bool = False) -> Dates:
    """Whichever of these distinct texts are dates. Times with an offset are brought to UTC.

    The day comes first if `given` says so; failing that if the texts show it, and then if it is `usual` in the file.
    """
    written = pd.Series(texts, dtype="str")
    if not any_spelling:
        written = written.where(written.str.fullmatch(DATE))
    numeric = written.str.match(_NUMERIC)
    day_first, ambiguous = given if numeric.any() else None, False
    remarks: tuple[Remark, ...] = ()
    if numeric.any() and given is None:
        known = next((order for order in (_own_order(written[numeric]), usual) if order is not None), None)
        ambiguous = known is None
        day_first = bool((written[numeric].str.extract(_NUMERIC)[1] == ".").all()) if ambiguous else known
        remarks = (_order_remark(bool(day_first), ambiguous),)
    dates = pd.concat([_parse(written[numeric], bool(day_first)), _parse(written[~numeric], False)])
    return Dates(dates.sort_index().to_numpy(), day_first, remarks, ambiguous)


def with_centuries(dates: Dates, texts: pa.Array, first_year: int | None = None) -> Dates:
    """Years of two digits, placed in the hundred years from `first_year`, or in those that keep them together."""
    values = pd.Series(dates.values)
    short = values.notna() & ~pd.Series(texts, dtype="str").str.contains(r"\d{4}")
    if not short.any():
        return dates
    years = values[short].dt.year
    first_year = first_year or _first_year(np.unique(years % 100))
    shifts = first_year + (years - first_year) % 100 - years
    for shift in shifts.unique():
        values[shifts.index[shifts == shift]] += pd.DateOffset(years=int(shift))
    remark = Remark(f"Read years of two digits as {(years + shifts).min()} to {(years + shifts).max()} in")
    return Dates(values.to_numpy(), dates.day_first, (*dates.remarks, remark), dates.ambiguous)


def _first_year(years: np.ndarray) -> int:
    """A spreadsheet's choice, unless that would cut a run of years in two, as 29 from 30."""
    if not (np.isin(years, (27, 28, 29)).any() and np.isin(years, (30, 31, 32)).any()):
        return FIRST_YEAR
    widest = np.diff(years, append=years[0] + 100).argmax()
    first, last = years[(widest + 1) % len(years)], years[widest]
    start = FIRST_YEAR + (first - FIRST_YEAR) % 100
    return int(start - 100 if start + (last - first) % 100 > LAST_YEAR else start)


def _own_order(written: pd.Series) -> bool | None:
    parts = written.str.extract(f"^{_NUMERIC}").dropna()
    by_day, by_month = (bool((parts[at].astype(int) > 12).any()) for at in (0, 2))
    return None if by_day == by_month else by_day


def _order_remark(day_first: bool, ambiguous: bool) -> Remark:
    taken, other = ("day", "month") if day_first else ("month", "day")
    if not ambiguous:
        return Remark(f"Read dates with the {taken} first in")
    advice = f": they were read with the {taken} first where possible. If the {other} is first, set the date order."
    return Remark("Dates like 01/02/2024 are ambiguous in", advice)


def _parse(written: pd.Series, day_first: bool) -> pd.Series:
    dates = pd.Series(pd.NaT, written.index, "datetime64[us]")
    day = "%d/%m/%Y" if day_first else "%m/%d/%Y"
    usual = [day.replace("/", mark) + time for mark in "/.-" for time in ("", " %H:%M", " %H:%M:%S")]
    # Fixed formats are quick; "mixed" then takes the rest one by one.
    for spelling in ("ISO8601", *usual, "mixed"):
        if len(left := written[dates.isna() & written.notna()]):
            parsed = pd.to_datetime(left, format=spelling, dayfirst=day_first, utc=True, errors="coerce")
            dates[left.index] = parsed.dt.tz_localize(None).dt.as_unit("us")
    return dates
