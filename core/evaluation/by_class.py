"""Reads a confusion matrix class by class, for when it has too many cells to be read whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .sweep import rates

MOST_AT_A_GLANCE = 8  # classes that a legend can name, and whose matrix a card can print
MOST_ON_A_PAGE = 16  # classes that a whole chart can name, and whose matrix a whole page can print


@dataclass(frozen=True, eq=False)
class ByClass:
    """Each class's counts, precision and recall, and the pairs of classes that are confused."""

    rows: np.ndarray  # that truly have the class
    predicted: np.ndarray  # rows that were given the class
    precision: np.ndarray  # NaN for a class that is never predicted
    recall: np.ndarray  # NaN for a class that has no rows
    mistakes: np.ndarray  # the cells off the diagonal that hold rows, fullest first, as places in the flattened matrix


def by_class(confusion: np.ndarray) -> ByClass:
    """Sums up a matrix that has true classes in rows. Equally common mistakes keep the order of their classes."""
    right, rows, predicted = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    wrong, shares = (confusion - np.diag(right)).ravel(), rates(right, rows, predicted)
    return ByClass(
        rows=rows,
        predicted=predicted,
        precision=shares["precision"],
        recall=shares["recall"],
        mistakes=np.argsort(-wrong, kind="stable")[: np.count_nonzero(wrong)],
    )


def confused_pairs(confusion: np.ndarray, classes: Sequence[str]) -> pd.DataFrame:
    """Lists every kind of mistake that was made, the commonest first, by its place in the flattened matrix.

    Any last column of reviewed rows is left out, since those are no mistakes.
    """
    confusion = confusion[:, : len(classes)]
    places, names = by_class(confusion).mistakes, np.array(classes, dtype=object)
    actual, said = np.divmod(places, len(classes))
    return pd.DataFrame({"True": names[actual], "Predicted": names[said], "Rows": confusion[actual, said]}, places)


def are_many(classes: Sequence[str]) -> bool:
    """Whether there are too many classes to take in at a glance."""
    return len(classes) > MOST_AT_A_GLANCE
