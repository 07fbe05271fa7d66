"""Dates in their usual spellings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from .cells import DATE
from .notes import Remark


@dataclass(frozen=True, eq=False)
class Dates:
    values: np.ndarray  # NaT where the text is not a date
    day_first: bool | None  # None when the spelling leaves no choice
    remarks: tuple[Remark, ...] = ()


def written_dates(texts: pa.Array, day_first: bool | None, any_spelling: bool = False) -> Dates:
    """Whichever of these distinct texts are dates. Times with an offset are brought to UTC."""
    written = pd.Series(texts, dtype="str")
    if not any_spelling:
        written = written.where(written.str.fullmatch(DATE))
    numeric = written.str.match(r"\d\d?[-/.] ?\d\d?[-/.]")
    remarks: tuple[Remark, ...] = ()
    if not numeric.any():
        day_first = None
    elif day_first is None:
        day_first, remarks = _order(written[numeric])
    dates = pd.concat([_parse(written[numeric], bool(day_first)), _parse(written[~numeric], False)])
    return Dates(dates.sort_index().to_numpy(), day_first, remarks)


def _order(written: pd.Series) -> tuple[bool, tuple[Remark, ...]]:
    parts = written.str.extract(r"(\d+)(\D) ?(\d+)")
    by_day, by_month = ((parts[at].astype(int) > 12).any() for at in (0, 2))
    day_first = bool(by_day if by_day != by_month else (parts[1] == ".").all())
    taken, other = ("day", "month") if day_first else ("month", "day")
    if by_day != by_month:
        return day_first, (Remark(f"Read dates with the {taken} first in"),)
    advice = f": they were read with the {taken} first where possible. If the {other} is first, set the date order."
    return day_first, (Remark("Dates like 01/02/2024 are ambiguous in", advice),)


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
