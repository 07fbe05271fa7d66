"""How true a picture is: whether the scored rows lie on the colour that their model gives them."""

from dataclasses import dataclass

import numpy as np

from ..evaluation.metrics import decide
from .surface import Question, Surface

FEWEST_ROWS = 5
TRUSTED = 0.75  # below this, a card shows its scores in place of its picture


@dataclass(frozen=True)
class Agreement:
    """Among the rows given a class, the share on that class's colour, averaged over the classes.

    Averaging keeps one flat colour from scoring well where a class is rare. A class given to fewer than five rows
    is left out, unless all are.
    """

    value: float
    classes: int  # how many the model gives at all


def agreements(
    surface: Surface, shares: np.ndarray, scores: np.ndarray, question: Question, thresholds: np.ndarray
) -> list[Agreement]:
    """One for each threshold, or just one with three or more classes. Rows too far out to draw are left out.

    `shares` are the rows' places from 0 to 1, and `scores` the model's probabilities for them.
    """
    codes, inside = surface.codes_at(shares), (np.abs(shares - 0.5) <= 0.5).all(axis=1)
    if not inside.any():
        inside = ~inside
    codes, scores = codes[inside], scores[inside]
    if surface.levels is None:
        return [_agreement(decide(scores, question.costs), codes >> 8)]
    own, under = scores[:, question.positive], surface.levels[codes]
    return [_agreement((own > threshold).astype(int), under > threshold) for threshold in thresholds]


def _agreement(given: np.ndarray, under: np.ndarray) -> Agreement:
    rows, agreeing = np.bincount(given), np.bincount(given, given == under)
    counted = rows >= (FEWEST_ROWS if rows.max() >= FEWEST_ROWS else 1)
    return Agreement(float((agreeing[counted] / rows[counted]).mean()), int(np.count_nonzero(rows)))
