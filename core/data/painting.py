"""Points added to, and erased from, a two-column dataset by hand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError
from .canvas import Bounds
from .dataset import Dataset, find_label
from .references import PaintedClassName
from .splits import Split, Splitting
from .table import Table

MOST_POINTS = 2000
_GOLDEN = (5**0.5 - 1) / 2

Point = tuple[float, float, PaintedClassName, int]  # the two features in the dataset's order, the class, and the turn


@dataclass(frozen=True)
class Painting:
    """The points that the user has added to a dataset, and the rows that they have erased from it.

    A point's turn counts the points of its class that came before it. That alone decides its side of the split.
    """

    points: tuple[Point, ...] = ()
    erased: tuple[int, ...] = ()  # positions in the table

    def __post_init__(self) -> None:
        if len(self.points) > MOST_POINTS:
            raise InputError(f"A painting holds at most {MOST_POINTS:,} points. Erase some first.")
        if not all(abs(x) < 1e300 and abs(y) < 1e300 and 0 <= turn < 1e9 for x, y, _, turn in self.points):
            raise InputError("A painted point has no proper place.")

    def __bool__(self) -> bool:
        return bool(self.points or self.erased)

    def among(self, classes: Sequence[str]) -> "Painting":
        """The painting with only the points of these classes. The others wait until their class is back."""
        known = {label.casefold() for label in classes}
        return replace(self, points=tuple(point for point in self.points if point[2].strip().casefold() in known))

    def adding(self, places: np.ndarray, label: str, bounds: Bounds) -> "Painting":
        """The painting with a point of one class at each of these places.

        Places are rounded to about a thousandth of the picture, which keeps links short.
        """
        digits = [2 - math.floor(math.log10((high - low) / 2)) for low, high in bounds]
        first = 1 + max((turn for _, _, point_label, turn in self.points if point_label == label), default=-1)
        added = [
            (round(x, digits[0]), round(y, digits[1]), label, first + i) for i, (x, y) in enumerate(places.tolist())
        ]
        return replace(self, points=(*self.points, *added))


class TooFewPoints(InputError):
    """Raised while a painted dataset lacks two classes to fit, or any row to score."""

    def __init__(self) -> None:
        super().__init__("Paint a few points in each of two classes, and the models will follow.")


def can_paint(dataset: Dataset) -> bool:
    """Whether a dataset can be painted on, which takes exactly two numeric features and one target."""
    return len(dataset.columns.numbers) == dataset.features.shape[1] == 2 and dataset.labels is None


def painted(
    table: Table, dataset: Dataset, split: Split, painting: Painting, how: Splitting
) -> tuple[Table, Dataset, Split]:
    """The table, the dataset and the split with a painting's points added and its erased rows left out.

    The other rows keep their places in the split. Painted points are never sealed, or they would vanish.
    """
    if not can_paint(dataset):
        raise InputError("Painted points need two numeric features and one target. Clear the painting first.")
    painting = painting.among(dataset.classes)
    index = range(len(table.frame), len(table.frame) + len(painting.points))
    added = pd.DataFrame([point[:2] for point in painting.points], index, list(dataset.features), dtype=float)
    labels = [find_label(point[2], dataset.classes) for point in painting.points]
    turns = np.array([point[3] for point in painting.points], dtype=int)
    kept = ~dataset.features.index.isin(painting.erased)
    moved, new = np.cumsum(kept) - 1, kept.sum() + np.arange(len(added))

    def carried(rows: np.ndarray, more: np.ndarray) -> np.ndarray:
        return np.append(moved[rows[kept[rows]]], new[more])

    # Multiples of the golden ratio fall evenly, so even a short stroke has its share of validation points.
    held = (turns * _GOLDEN % 1 > 1 - how.validation / (1 - how.test)) & (split.mode == "holdout")
    folds = tuple(
        (carried(fit, ~held & (turns % len(split.folds) != i)), carried(out, ~held & (turns % len(split.folds) == i)))
        for i, (fit, out) in enumerate(split.folds)
    )
    scored = carried(split.scored, held | (split.mode in ("cv", "train")))
    y = np.append(dataset.y[kept], [dataset.classes.index(label) for label in labels]).astype(np.int64)
    train = carried(split.train, ~held)
    folds = tuple((fit, out) for fit, out in folds if len(fit) and len(out))
    if split.mode == "cv":  # a fold that has lost all its fitting rows scores nothing
        scored = np.intersect1d(scored, np.concatenate([scored[:0], *(out for _, out in folds)]))
    if len(np.unique(y[train])) < 2 or not len(scored):
        raise TooFewPoints
    # The positive class must not flip as the counts change.
    positive = split.default_positive(dataset)
    split = replace(
        split, train=train, scored=scored, test=carried(split.test, np.zeros(len(added), bool)), folds=folds
    )
    if split.groups is not None:
        split = replace(split, groups=np.append(split.groups[kept], len(split.groups) + new))
    labelled = table.frame.assign(**{dataset.target: table.labels(dataset.target)})
    frame = pd.concat([labelled, added.assign(**{dataset.target: labels})], ignore_index=True)
    dataset = replace(dataset, features=pd.concat([dataset.features[kept], added]), y=y, fixed_positive=positive)
    spellings = {name: spelling for name, spelling in table.spellings.items() if name != dataset.target}
    return replace(table, frame=frame, spellings=spellings), dataset, split


def blank_split(how: Splitting) -> Split:
    """A split of no rows, for a canvas that has not been painted on."""
    nothing = np.empty(0, dtype=np.int64)
    return Split(how.way, train=nothing, scored=nothing, test=nothing, folds=((nothing, nothing),) * how.folds)
