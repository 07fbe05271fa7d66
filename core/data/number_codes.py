"""Finds the columns of small whole numbers that may stand for categories, as 1, 2 and 3 may for three regions."""

from collections import Counter

import numpy as np

from .reading.kinds import name_words
from .table import Table

MOST_CODES = 12
MOST_NAMED_CODES = 60  # under a heading that speaks of kinds
MOST_ALIKE = 6  # more columns than this with the very same values are answers on one scale
ROWS_FOR_EACH = 5
SAMPLE_ROWS = 5000
_KINDS = frozenset({"type", "kind", "code", "category", "cat", "group", "class", "status", "id", "region"})
_AMOUNTS = frozenset({"n", "no", "num", "number", "count", "total", "size", "score", "rating", "level", "grade"})
_AMOUNTS |= {"age", "year", "month", "week", "day", "hour", "time"}


def possible_codes(table: Table) -> tuple[str, ...]:
    """The columns that were read as numbers, may be codes, and have had no kind chosen for them."""
    chosen = {name.strip().casefold() for name, _ in table.reading.kinds}
    chosen |= {each.column.casefold() for each in table.shaping.outcomes if each.column and each.step.kind}
    sample = table.frame.iloc[:: len(table.frame) // SAMPLE_ROWS + 1]
    values_of, found = {}, []
    for column in table.columns:
        if column.kind != "number" or not 3 <= column.distinct <= MOST_NAMED_CODES or column.notation.unit:
            continue
        numbers = sample[column.name].to_numpy()
        values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        if len(values) < 3 or values[0] < 0 or (values % 1).any() or counts.mean() < ROWS_FOR_EACH:
            continue
        values_of[column.name] = values.tobytes()
        if column.name.casefold() not in chosen and _look_like_codes(name_words(column.name), values, counts):
            found.append(column.name)
    alike = Counter(values_of.values())
    return tuple(name for name in found if alike[values_of[name]] <= MOST_ALIKE or _KINDS & {*name_words(name)})


def _look_like_codes(words: list[str], values: np.ndarray, counts: np.ndarray) -> bool:
    """Whether a column with these words in its heading, and so many rows of each value, may hold codes."""
    if words and words[-1] in _KINDS:
        return True
    is_plural = any(len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")) for word in words)
    if is_plural or not _AMOUNTS.isdisjoint(words) or len(values) > MOST_CODES:
        return False
    if values[0] > 1 or values[-1] - values[0] > len(values):  # codes are handed out in turn, from 0 or 1
        return False
    return bool(values[0] == 1 and len(values) <= 4) or _has_dip(counts)


def _has_dip(counts: np.ndarray) -> bool:
    """Whether some value is clearly rarer than one on each side of it. An amount's values rise to one peak and fall."""
    sides = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return bool(((sides - counts > 2.5 * np.sqrt(sides + counts)) & (sides > 1.5 * counts)).any())
