"""Places rows in a space where distance means unlikeness, for the checks that have no id to go by."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...reading.kinds import FEW_VALUES

MOST_COLUMNS = 60
MOST_LEVELS = 12  # of a category, that each get an axis
FARTHEST = 4  # standard deviations, lest one wild value make a row unlike all others


@dataclass(frozen=True, eq=False)
class Points:
    """Rows as coordinates. Between two rows at random, each column adds about 2 to the squared distance."""

    coordinates: np.ndarray  # as [row, axis]
    columns: np.ndarray  # the position of the column that each axis comes from
    measured: np.ndarray  # the positions of the columns that hold numbers with many values


def as_points(features: pd.DataFrame) -> Points:
    """The rows as points: numbers in standard deviations, with gaps at the mean, and an axis for each common level."""
    features = features.iloc[:, :: 1 + features.shape[1] // MOST_COLUMNS]
    blocks = [np.empty((len(features), 0), np.float32), *(_axes(column) for _, column in features.items())]
    widths = [block.shape[1] for block in blocks[1:]]
    some = features.iloc[:: 1 + len(features) // 1000]
    measured = np.flatnonzero([each.dtype.kind == "f" and each.nunique() > FEW_VALUES for _, each in some.items()])
    return Points(np.hstack(blocks), np.repeat(np.arange(len(widths)), widths), measured)


def _axes(column: pd.Series) -> np.ndarray:
    """One column as coordinates: a standardised number, or an axis for each common level."""
    if column.dtype.kind == "f":
        values = column.to_numpy()
        known = values[np.isfinite(values)]
        if len(known) < 2 or not (largest := np.abs(known).max()) or not (spread := (known / largest).std()):
            return np.empty((len(values), 0), np.float32)
        standard = np.nan_to_num((values / largest - (known / largest).mean()) / spread)
        return standard.clip(-FARTHEST, FARTHEST)[:, None].astype(np.float32)
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    flags = codes[:, None] == np.argsort(-np.bincount(codes), kind="stable")[:MOST_LEVELS]
    shares = flags.mean(axis=0)
    # Rare levels are not stretched, or the few rows that have one would seem to be copies of each other.
    return (flags / np.sqrt(max((shares * (1 - shares)).sum(), 0.25))).astype(np.float32)
