"""Reads lengths of time, such as 25:30:00, '1 day, 2:00:00', '1h 30m' and PT90M, as numbers of seconds."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ..table import Clock
from .kinds import FEW_VALUES
from .notes import Remark

AS_SECONDS = Remark("Read times and durations as seconds in")
_AMOUNT = r"\d{1,9}(?:[.,]\d+)?"
_SECONDS = {"weeks": 604_800, "days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_UNITS = {"weeks": "w|wks?|weeks?", "days": "d|days?", "hours": "h|hrs?|hours?"}
_UNITS |= {"minutes": "m|mins?|minutes?", "seconds": "s|secs?|seconds?"}
_IN_WORDS = re.compile(
    "".join(rf"(?:(?P<{name}>{_AMOUNT}) ?(?:{unit}),? ?)?" for name, unit in _UNITS.items()) + r"(?<=[a-z])"
)
_ISO = re.compile(
    rf"P(?=T?\d)(?:(?P<weeks>{_AMOUNT})W)?(?:(?P<days>{_AMOUNT})D)?"
    rf"(?:T(?:(?P<hours>{_AMOUNT})H)?(?:(?P<minutes>{_AMOUNT})M)?(?:(?P<seconds>{_AMOUNT})S)?)?"
)
_DAYS = r"(?:(?P<days>-?\d{1,9})(?: days?,?|d)? \+?)?"
_CLOCK = re.compile(rf"{_DAYS}(?P<hours>\d{{1,9}}):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:[.,]\d+)?)")
_SHORT_CLOCKS: dict[Clock, re.Pattern[str]] = {
    "h:mm": re.compile(r"(?P<hours>\d{1,4}):(?P<minutes>[0-5]\d)"),
    "m:ss": re.compile(r"(?P<minutes>\d{1,4}):(?P<seconds>[0-5]\d(?:[.,]\d+)?)"),
}


def are_durations(texts: pa.Array, sample: Sequence[str], numbers: np.ndarray, wanted: bool) -> bool:
    """Whether a column's distinct texts are durations, given a sample of them and their values as `numbers`.

    '5 min' throughout is a number with a unit. A few texts like 1:10 are labels, unless the user `wanted` numbers.
    """
    timed = [text for text in sample if not np.isnan(seconds_in(text))]
    if len(timed) <= len(sample) / 2:
        return False
    if len(texts) <= FEW_VALUES and not wanted and not any(text.count(":") == 2 for text in timed):
        return False
    unread = texts.filter(pa.array(np.isnan(numbers))).to_pylist()
    return any(not np.isnan(seconds_in(text)) for text in unread)


def clock_of(texts: Sequence[str]) -> Clock:
    """How to read 1:30 in a column. It is minutes and seconds beside 1:02:30 or 1:30.5, as in a race's times."""
    longer = any(_CLOCK.fullmatch(text) for text in texts)
    short = [text for text in texts if is_short_clock(text)]
    return "m:ss" if short and (longer or not all(map(_SHORT_CLOCKS["h:mm"].fullmatch, short))) else "h:mm"


def is_short_clock(text: str) -> bool:
    """Whether a text is like 1:30, which may also be a ratio or a score."""
    return _SHORT_CLOCKS["m:ss"].fullmatch(text) is not None


def seconds_in(text: str, clock: Clock = "m:ss") -> float:
    """The length of a duration in seconds, or NaN for any other text."""
    # Python and pandas write an hour less than nothing as '-1 day, 23:00:00', where only the days are negative.
    found, sign = _CLOCK.fullmatch(text), 1
    if found is None:
        bare, sign = text.removeprefix("-"), -1 if text.startswith("-") else 1
        patterns = (_CLOCK, _SHORT_CLOCKS[clock], _ISO, _IN_WORDS)
        found = next(filter(None, (pattern.fullmatch(bare) for pattern in patterns)), None)
    if found is None:
        return np.nan
    parts = found.groupdict().items()
    return sign * sum(_SECONDS[name] * float(amount.replace(",", ".")) for name, amount in parts if amount)


def written_durations(texts: Sequence[str], clock: Clock) -> np.ndarray:
    """The seconds in each of these texts, with NaN for those that are not durations."""
    return np.array([seconds_in(text, clock) for text in texts], float)
