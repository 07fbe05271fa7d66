"""Decides which columns are measurements or labels, and which only identify their rows."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..table import Edition, Kind
from .people import are_names

NEAR_UNIQUE = 0.9
# With more distinct values than this, a column is a measurement and its few words are slips, not levels.
FEW_VALUES = 10
# In fewer rows than this, values are all different, or count upwards, by chance.
ENOUGH_ROWS = 10
_ID_WORDS = frozenset({"id", "uid", "uuid", "guid", "identifier"})
_ID_ENDINGS = frozenset({"key", "no", "nr", "num", "number", "code", "ref", "serial", "row"})
_ID_NAMES = re.compile(r"#|index|idx|unnamed: \d+|(?:user|customer|patient|row|order|record|sample|case)id", re.I)


@dataclass(frozen=True)
class Place:
    """Where a column stands in its table."""

    heading: str  # as the file gives it; blank when it gives none
    first: bool
    under_header: bool
    one_of_two: bool = False  # the other column is the target, so this is all that there is to predict from


def name_words(name: str) -> list[str]:
    """The words of 'customerID' or 'row_no', in lower case."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def number_kind(present: np.ndarray, distinct: int, place: Place) -> Kind:
    """Whether a column with these numbers is an id or a measurement."""
    if distinct < NEAR_UNIQUE * len(present) or present.min() < 0 or (present != np.floor(present)).any():
        return "number"
    if _named_as_id(place):
        return "id"
    if len(present) < ENOUGH_ROWS:
        return "number"
    return "id" if _is_running(present, distinct, place) or _is_code(present, place) else "number"


def word_kind(texts: pa.Array, rows: int, place: Place, edition: Edition) -> Kind:
    """The kind of a column with these distinct texts in `rows` filled cells."""
    sample = texts[:: len(texts) // 1000 + 1]
    words = pc.mean(pc.list_value_length(pc.utf8_split_whitespace(sample))).as_py()
    # Chinese, Japanese and Thai put no spaces between words, which are about two characters long.
    words += pc.mean(pc.count_substring_regex(sample, r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")).as_py() / 2
    near_unique = len(texts) >= NEAR_UNIQUE * rows
    if near_unique and _named_as_id(place):
        return "id"
    may_be_names = (near_unique or (words >= 3 and len(texts) > rows / 2)) and rows >= ENOUGH_ROWS and 1.5 <= words < 8
    headed_as_names = "name" in name_words(place.heading)
    if edition >= 3 and may_be_names and not place.one_of_two and are_names(sample.to_pylist(), headed_as_names):
        return "id"
    if (words >= 3 and len(texts) > rows / 2) or (words >= 4 and len(texts) > 100):
        return "text"
    if near_unique and rows >= ENOUGH_ROWS:
        return "text" if words >= 1.5 else "id"
    return "category"


def _named_as_id(place: Place) -> bool:
    """Whether a column is headed as an id, or is a first column whose heading is blank."""
    if not place.heading:
        return place.first and place.under_header
    words = name_words(place.heading)
    if _ID_NAMES.fullmatch(place.heading):
        return True
    return bool(words) and (words[0] in _ID_WORDS or words[-1] in _ID_WORDS | _ID_ENDINGS)


def _is_running(values: np.ndarray, distinct: int, place: Place) -> bool:
    """Whether whole numbers are row numbers: in order, shuffled, or with some rows filtered out."""
    if distinct < len(values):
        return False
    span, rising = np.ptp(values) + 1, bool((np.diff(values) > 0).all())
    if span == len(values):
        return rising or len(values) >= 2 * ENOUGH_ROWS
    return rising and place.first and len(values) >= 3 * ENOUGH_ROWS and span <= 2 * len(values)


def _is_code(values: np.ndarray, place: Place) -> bool:
    """Whether numbers are too long for measurements: of one length, or, with no heading to go by, issued in order."""
    if (values % 10 == 0).mean() > 0.5:
        return False
    shortest, longest = (len(f"{value:.0f}") for value in (values.min(), values.max()))
    if place.heading or not place.first:
        return shortest == longest >= 9
    in_order = (np.diff(values) > 0).mean() > 0.75
    return shortest == longest >= 7 or bool(np.median(values) >= 1e5 and (in_order or longest - shortest >= 5))
