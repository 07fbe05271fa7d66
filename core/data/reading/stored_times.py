"""Reads the numbers that SPSS and Stata store for durations and periods, by each column's display format."""

import re

import numpy as np
import pandas as pd

_SPSS_DURATION = r"[DM]?TIME[\d.]*"
_SPSS_PERIOD = r"(?:MOYR|QYR|WKYR)[\d.]*"
_STATA_DURATION = r"%-?t[cC]_?(?:HH|Hh|hH|hh|MM)[HhMmSs:._]*"
_STATA_DATE = r"%-?t[cCdwmqh].*"
# The display formats of the columns that `as_times` takes.
TIME_FORMATS = "|".join((_SPSS_DURATION, _SPSS_PERIOD, _STATA_DURATION, _STATA_DATE))
_SPSS_EPOCH, _STATA_EPOCH = np.datetime64("1582-10-14", "us"), np.datetime64("1960-01-01", "us")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}
_DAY = 86_400
_LONGEST = 2.5e11  # seconds, or some 8,000 years


def as_times(numbers: pd.Series, shown: str) -> np.ndarray:
    """A column's stored numbers as durations or dates, by a display format that matches `TIME_FORMATS`."""
    values = numbers.to_numpy(float, na_value=np.nan)
    if re.fullmatch(_SPSS_DURATION, shown):
        return _durations(values)
    if re.fullmatch(_SPSS_PERIOD, shown):
        return _SPSS_EPOCH + _durations(values)
    if re.fullmatch(_STATA_DURATION, shown):
        return _durations(values / 1000)
    unit = shown.lstrip("%-")[1]
    if unit in "cCd":
        return _STATA_EPOCH + _durations(values * _DAY if unit == "d" else values / 1000)
    # Stata counts periods from 1960, and gives every year 52 weeks, of which the first starts on 1 January.
    values = np.where(np.abs(values) < 15_000, values, np.nan)
    months, days = (12 * (values // 52), 7 * (values % 52)) if unit == "w" else (_MONTHS_IN[unit] * values, 0 * values)
    first = _STATA_EPOCH.astype("datetime64[M]") + np.nan_to_num(months).astype("timedelta64[M]")
    return first.astype("datetime64[us]") + _durations(days * _DAY)


def _durations(seconds: np.ndarray) -> np.ndarray:
    """Seconds as durations, with a gap for each that is missing or absurd."""
    usable = np.abs(seconds) < _LONGEST
    ticks = np.where(usable, seconds * 1e6, 0).round().astype("timedelta64[us]")
    return np.where(usable, ticks, np.timedelta64("NaT", "us"))
