"""Reads dates in their usual spellings, and settles the order of their parts and their centuries."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ..table import Reading
from .cells import DATE
from .notes import IF_SO, Remark
from .numbered_dates import as_dates
from .periods import are_seasons, period_start
from .raw import Cells
from .year_first import SHORT_DATE, with_full_years, year_is_first
from .yearless import yearless

FIRST_YEAR = 1930  # spreadsheets read 30 as 1930, and 29 as 2029
LAST_YEAR = 2060
_NUMERIC = r"(\d\d?)([-/.]) ?(\d\d?)[-/.]"


@dataclass(frozen=True, eq=False)
class Dates:
    """A column's distinct texts as dates, and how they were written."""

    values: np.ndarray  # NaT where the text is not a date
    day_first: bool | None  # None when the spelling leaves no choice
    remarks: tuple[Remark, ...] = ()
    ambiguous: bool = False
    year_first: bool = False
    period: bool = False


@dataclass(frozen=True)
class DateOrder:
    """The order of the parts of a date such as 01/02/03, as far as it is known."""

    day_first: bool | None = None  # before the month, where the year is last
    year_first: bool | None = None

    @classmethod
    def given_by(cls, reading: Reading) -> "DateOrder":
        """The order that the user has chosen."""
        return cls(reading.day_first, reading.year_first if reading.date_order else None)


def evident_order(columns: Iterable[Cells], rules: int) -> DateOrder:
    """The order that some columns of a table show, where none shows another."""
    days, years = set(), set()
    for written in _numeric_dates(columns):
        year_first = year_is_first(written) if rules >= 3 else None
        years.add(year_first)
        if not year_first:
            days.add(_own_order(written))
    day_first, year_first = (
        next(iter(shown)) if len(shown) == 1 else None for shown in (days - {None}, years - {None})
    )
    return DateOrder(day_first, year_first)


def _numeric_dates(columns: Iterable[Cells]) -> Iterator[pd.Series]:
    """The distinct dates of each column that opens with dates such as 01/02/2024."""
    for column in columns:
        if not isinstance(column, np.ndarray) and column.type == pa.string():
            sample = [cell for cell in column[:200].to_pylist() if cell is not None][:50]
            if re.search(_NUMERIC, "\n".join(sample)) and any(map(_is_numeric_date, sample)):
                written = pd.Series(column.unique(), dtype="str").str.strip()
                yield written[written.str.fullmatch(DATE)]


def _is_numeric_date(cell: str) -> bool:
    return bool(re.match(_NUMERIC, cell.strip()) and re.fullmatch(DATE, cell.strip()))


def dates_and_periods(
    texts: pa.Array,
    given: DateOrder,
    usual: DateOrder,
    any_spelling: bool,
    known_year_first: bool | None = None,
    known_periods: bool | None = None,
) -> Dates:
    """Whichever of these distinct texts are dates, counting periods and dates with the year first.

    `usual` is the order of the file's other columns. For new rows, what is `known` comes from the training table.
    """
    written = pd.Series(texts, dtype="str")
    if any_spelling:
        written = _with_numbers_spelt_out(written)
    starts = _period_starts(written, any_spelling, known_periods)
    written = written.mask(starts.notna(), starts)
    remarks = [Remark("Read each period as the day on which it starts in")] if starts.notna().any() else []
    year_first = given.year_first
    if not written.str.match(SHORT_DATE).any():
        year_first = False
    elif year_first is None and (year_first := year_is_first(written, known_year_first)) is None:
        year_first = usual.year_first
    if year_first:
        written = with_full_years(written)
        remarks.append(Remark("Read dates with the year first in", f". {IF_SO} wrong, set the date order."))
    elif year_first is None:
        advice = ": they were read with the year last. If the year is first, set the date order."
        remarks.append(Remark("Dates like 12/11/10 are ambiguous in", advice))
    dates = written_dates(pa.array(written), given.day_first, usual.day_first, any_spelling=any_spelling)
    return replace(
        dates,
        remarks=(*remarks, *dates.remarks),
        ambiguous=dates.ambiguous or year_first is None,
        year_first=bool(year_first),
        period=bool(starts.notna().any()),
    )


def _with_numbers_spelt_out(written: pd.Series) -> pd.Series:
    """The texts with each long number that stands for a date, such as a Unix time, in ISO's spelling."""
    numbers = written[written.str.fullmatch(r"(\d{5}|\d{8,})(\.\d*)?|\d\.\d+[eE]\+?\d\d")]
    dates = pd.Series(as_dates(numbers.astype(float).to_numpy()), numbers.index).dropna()
    return written.mask(written.index.isin(dates.index), dates.astype("str")) if len(dates) else written


def _period_starts(written: pd.Series, any_spelling: bool, known: bool | None) -> pd.Series:
    """The first day of each text that names a period, in ISO's spelling, and a gap for each other text."""
    sample = written[:: len(written) // 200 + 1].tolist()
    expected = known
    if expected is None:
        expected = any_spelling and sum(bool(period_start(text, expected=True)) for text in sample) > 0.9 * len(sample)
    # The sample spares a long column of timestamps the search. New rows must not depend on their neighbours.
    likely = known or any(period_start(text, expected) for text in sample)
    if not likely or (not any_spelling and (are_seasons(texts := written.tolist()) or yearless(texts))):
        return pd.Series(None, written.index, dtype="str")
    return pd.Series(
        [start and start.isoformat() for start in (period_start(t, expected) for t in written)], dtype="str"
    )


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
    return replace(dates, values=values.to_numpy(), remarks=(*dates.remarks, remark))


def _first_year(years: np.ndarray) -> int:
    """The first of the hundred years in which to place years of two digits.

    It is a spreadsheet's choice, unless that would cut a run of years in two, as 29 from 30.
    """
    if not (np.isin(years, (27, 28, 29)).any() and np.isin(years, (30, 31, 32)).any()):
        return FIRST_YEAR
    widest = np.diff(years, append=years[0] + 100).argmax()
    first, last = years[(widest + 1) % len(years)], years[widest]
    start = FIRST_YEAR + (first - FIRST_YEAR) % 100
    return int(start - 100 if start + (last - first) % 100 > LAST_YEAR else start)


def _own_order(written: pd.Series) -> bool | None:
    """Whether the day comes first, as a part above 12 shows; None if the dates show neither order, or both."""
    parts = written.str.extract(f"^{_NUMERIC}").dropna()
    by_day, by_month = (bool((parts[at].astype(int) > 12).any()) for at in (0, 2))
    return None if by_day == by_month else by_day


def _order_remark(day_first: bool, ambiguous: bool) -> Remark:
    """The remark that says whether the day or the month was read first, and whether that was a guess."""
    taken, other = ("day", "month") if day_first else ("month", "day")
    if not ambiguous:
        return Remark(f"Read dates with the {taken} first in")
    advice = f": they were read with the {taken} first where possible. If the {other} is first, set the date order."
    return Remark("Dates like 01/02/2024 are ambiguous in", advice)


def _parse(written: pd.Series, day_first: bool) -> pd.Series:
    """Reads texts as dates in UTC, with NaT for any that is none."""
    dates = pd.Series(pd.NaT, written.index, "datetime64[us]")
    day = "%d/%m/%Y" if day_first else "%m/%d/%Y"
    usual = [day.replace("/", mark) + time for mark in "/.-" for time in ("", " %H:%M", " %H:%M:%S")]
    # Fixed formats are quick; "mixed" then takes the rest one by one.
    for spelling in ("ISO8601", *usual, "mixed"):
        if len(left := written[dates.isna() & written.notna()]):
            parsed = pd.to_datetime(left, format=spelling, dayfirst=day_first, utc=True, errors="coerce")
            dates[left.index] = parsed.dt.tz_localize(None).dt.as_unit("us")
    return dates
