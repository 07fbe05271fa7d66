"""Finds cells that only look like values, or only look like gaps: -999 among temperatures, and NA among regions."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .raw import Cells

_NINES = [10.0**digits - 1 for digits in range(2, 10)]
CODES = np.array([-9, *_NINES, *(-nines for nines in _NINES), -99.9, -99.99, -999.9, -999.99, 999.9, -9999.9, -32768])
FEWEST_OTHERS = 10
SPANS_BELOW, SPANS_ABOVE = 1, 5  # how far out a code must lie; a long tail upwards is common, and so is a price of 999
_REGIONS = frozenset({"EMEA", "APAC", "LATAM", "AMER"})


def are_far_codes(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Which values are codes for 'missing', in a column whose real values run from `low` to `high`."""
    span = high - low
    below = (values < low - SPANS_BELOW * span) | ((values <= -99) & (low >= 0))
    return np.isin(values, CODES) & (below | (values > high + SPANS_ABOVE * span))


def codes_in(values: np.ndarray) -> list[float]:
    """The codes for 'missing' in a column. One that most rows hold says something, and stays."""
    if np.fmin.reduce(values) not in CODES and np.fmax.reduce(values) not in CODES:
        return []
    suspect = np.isin(values, CODES)
    others = values[~suspect & ~np.isnan(values)]
    if len(others) < FEWEST_OTHERS or others.min() == others.max():
        return []
    codes, counts = np.unique(values[suspect], return_counts=True)
    chosen = are_far_codes(codes, others.min(), others.max()) & (counts < len(others))
    if len(np.unique(others)) < FEWEST_OTHERS:  # a short list of prices may well end in 999
        chosen &= (codes < 0) | (codes > 10 * others.max())
    return codes[chosen & ((counts > 1) | (np.abs(codes) > 99))].tolist()


def numbers_among(marks: Iterable[str]) -> list[float]:
    """The marks that are numbers, since -999 must also match -999.0."""
    return [float(mark.replace(",", ".")) for mark in marks if re.fullmatch(r"-?\d+(?:[.,]\d+)?", mark)]


def na_is_a_label(columns: Sequence[Cells]) -> bool:
    """Whether NA stands only among codes like it, such as EU and SA. R would write it in any column with a gap."""
    found = False
    for column in columns:
        if isinstance(column, np.ndarray) or column.type != pa.string() or pc.index(column, "NA").as_py() < 0:
            continue
        if len(distinct := column.unique()) > 300:
            return False
        others = {label.strip() for label in distinct.drop_null().to_pylist()} - {"NA", ""}
        capitals = all(re.fullmatch("[A-Z]{2,5}", label) for label in others)
        alike = any(len(label) == 2 and label not in ("NO", "OK") for label in others) or others & _REGIONS
        if not (found := capitals and bool(alike)):
            return False
    return found
