"""Decides when validation rows would be too few to judge models by, so that cross-validation takes their place."""

import contextlib
from dataclasses import replace

import numpy as np

from ..errors import InputError
from .dataset import Dataset
from .parts import TEST, VALIDATION, Rows, make_split
from .splits import Split, Splitting

ENOUGH_OF_A_CLASS = 50  # among the validation rows; with so many, a recall's 95% interval is about ±0.13
STRAY_SHARE, STRAY_ROWS = 0.01, 20
MOST_ROWS = 80_000  # of more, the board would cross-validate only a sample, and so score no more of a rare class


def cross_validated(dataset: Dataset, rows: Rows, parts: np.ndarray, how: Splitting, seed: int) -> Split | None:
    """The split that cross-validates all the unsealed rows, if the validation rows among `parts` are too few.

    None if they are enough, or if the rows cannot be cross-validated. The sealed rows are those of `parts` either way.
    """
    y = dataset.for_splitting.y
    if _lacks_validation_rows(y, parts) and not rows.drifts:  # under drift, folds would score no other rows
        with contextlib.suppress(InputError):
            split = make_split(dataset, rows, parts, how=replace(how, mode="cv"), seed=seed)
            if all(len(np.unique(y[fit])) > 1 for fit, _ in split.folds):
                return split
    return None


def _lacks_validation_rows(y: np.ndarray, parts: np.ndarray) -> bool:
    """Whether the validation rows hold too few of some class that the board's numbers turn on.

    A stray class, with a tiny share of the rows, hardly moves those numbers. But the rarer of the two largest classes
    is the point of the table, however small its share, as long as it has rows enough to learn from.
    """
    unsealed, validation = (np.bincount(y[part], minlength=y.max() + 1) for part in (parts < TEST, parts == VALIDATION))
    main = (unsealed >= np.sort(unsealed)[-2:][0]) & (unsealed >= STRAY_ROWS)
    counts = main | (unsealed >= STRAY_SHARE * unsealed.sum())
    return bool(unsealed.sum() <= MOST_ROWS and (validation[counts] < ENOUGH_OF_A_CLASS).any())
