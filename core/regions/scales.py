"""One axis of a picture: how a column's values become places along it, and back."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.ordering import sort_labels
from ..data.ranges import MISSING, OTHER

MOST_LEVELS = 12
LONG_TAIL = 5  # how much further than its bottom percentile a column's top one lies from its median


@dataclass(frozen=True)
class Level:
    """One band of an axis, which stands for one value of its column."""

    label: str
    value: str | float  # what a model is asked about; NaN for a gap


@dataclass(frozen=True)
class Scale:
    """One axis of a picture, which turns a column's values into places and back.

    A place is the value itself, or `log10(value + shift)`, or the position of the value among `levels`.
    """

    title: str
    low: float = 0.0
    high: float = 1.0
    shift: float | None = None
    levels: tuple[Level, ...] = ()
    ends: tuple[str, str] | None = None  # on a map, which has no units: what the rows at each end are like
    whole: bool = False  # whether its column holds only whole numbers
    follows: str = ""  # on a projection: the column that goes most with it, and which way

    def places(self, values: pd.Series | np.ndarray) -> np.ndarray:
        """Where these values of the column lie along the axis."""
        if self.levels:
            return self._level_places(pd.Series(values))
        numbers = np.asarray(values, dtype=float)
        return numbers if self.shift is None else np.log10((numbers + self.shift).clip(1e-300))

    def values(self, places: np.ndarray) -> np.ndarray:
        """The column's values at these places along the axis."""
        if self.levels:
            kind = object if any(isinstance(level.value, str) for level in self.levels) else float
            bands = np.rint(places).astype(int).clip(0, len(self.levels) - 1)
            return np.array([level.value for level in self.levels], dtype=kind)[bands]
        return places if self.shift is None else 10**places - self.shift

    def shares(self, places: np.ndarray) -> np.ndarray:
        """How far along the axis each place lies, from 0 to 1."""
        return (places - self.low) / (self.high - self.low)

    def framing(self, places: np.ndarray) -> "Scale":
        """The scale with room for these places. One wild value must not squeeze all the others into a corner."""
        if self.levels:
            return replace(self, low=-0.5, high=len(self.levels) - 0.5)
        low, high = np.quantile(places, [0.01, 0.99])
        reach = high - low if high > low else np.inf
        low, high = max(places.min(), low - reach), min(places.max(), high + reach)
        pad = 0.06 * (high - low) if high > low else max(0.5, abs(low) * 0.1)
        return replace(self, low=float(low - pad), high=float(high + pad))

    def _level_places(self, values: pd.Series) -> np.ndarray:
        """The position of each value's band. A value with no band of its own goes into the last."""
        found = pd.Index([level.value for level in self.levels]).get_indexer(values)
        return np.where(found < 0, len(self.levels) - 1, found).astype(float)


def places_of(scales: tuple[Scale, Scale], values: np.ndarray) -> np.ndarray:
    """Turns pairs of numbers in the columns' units into places."""
    return np.column_stack([scale.places(column) for scale, column in zip(scales, values.T, strict=True)])


def values_of(scales: tuple[Scale, Scale], points: np.ndarray) -> np.ndarray:
    """Turns places into pairs of values in the columns' units."""
    return np.column_stack([scale.values(places) for scale, places in zip(scales, points.T, strict=True)])


def to_shares(scales: tuple[Scale, Scale], points: np.ndarray) -> np.ndarray:
    """Turns places into shares of each axis, from 0 to 1."""
    return np.column_stack([scale.shares(places) for scale, places in zip(scales, points.T, strict=True)])


def to_places(scales: tuple[Scale, Scale], shares: np.ndarray) -> np.ndarray:
    """Turns shares of each axis, from 0 to 1, into places."""
    low, high = np.array([(scale.low, scale.high) for scale in scales]).T
    return low + shares * (high - low)


def level_scale(column: pd.Series) -> Scale:
    """A scale with a band for each value of a column.

    Past a dozen values, the rarer ones share a band, in which a model is asked about the commonest of them.
    """
    counts = column.value_counts(dropna=False)
    banded = counts.index if len(counts) <= MOST_LEVELS else counts.index[: MOST_LEVELS - 1]
    by_label = {value if isinstance(value, str) else f"{value:.10g}": value for value in banded.dropna()}
    levels = [Level(label, by_label[label]) for label in sort_labels(by_label)]
    if banded.hasnans:
        levels.append(Level(MISSING, np.nan))
    if len(banded) < len(counts):
        levels.append(Level(OTHER, counts.index[len(banded)]))
    return Scale(str(column.name), levels=tuple(levels))


def number_scale(column: pd.Series) -> Scale:
    """The scale for a column of numbers: logarithmic if it has a long tail and no negative value.

    A shift makes room for zeros on a logarithmic scale.
    """
    values = column.dropna().to_numpy(dtype=float)
    plain = Scale(str(column.name), whole=bool((values == values.round()).all()))
    if len(np.unique(values)) <= MOST_LEVELS or values.min() < 0:
        return plain
    bottom, middle, top = np.quantile(values, [0.01, 0.5, 0.99])
    if top - middle <= LONG_TAIL * (middle - bottom):
        return plain
    shift = 0.0 if values.min() > 0 else 10 ** np.floor(np.log10(np.quantile(values[values > 0], 0.05)))
    # Years, say, can have a long tail and yet span too little for a logarithm to change the picture.
    return replace(plain, shift=float(shift)) if top + shift >= 10 * (bottom + shift) else plain
