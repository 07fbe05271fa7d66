"""How true a picture is: whether the scored rows lie on the colour that their model gives them."""

from dataclasses import dataclass

import numpy as np

from .picture import Kind
from .surface import Question, Surface

FEWEST_ROWS = 5
TRUSTED = 0.75  # below this, a card shows its scores in place of its picture
ALWAYS_TRUE = ("whole", "pair")  # on these planes the model sees only the two columns that are drawn


@dataclass(frozen=True)
class Agreement:
    """Among the rows given a class, the share on that class's colour, averaged over the classes.

    Averaging keeps one flat colour from scoring well where a class is rare. A class given to fewer than five rows
    is left out, unless all are.
    """

    value: float
    classes: int  # how many the model gives at all


def faithfulness(kind: Kind, value: float | None) -> str:
    """Says how true a picture is, in the words of a card; empty for a kind of picture that cannot be untrue."""
    if value is None or kind in ALWAYS_TRUE:
        return ""
    if value < TRUSTED:  # a figure just under the limit must not be rounded up to it
        return f"Picture only {min(value, TRUSTED - 0.01):.0%} faithful"
    return f"Picture {value:.0%} faithful"


def agreements(
    surface: Surface, shares: np.ndarray, scores: np.ndarray, question: Question, thresholds: np.ndarray
) -> list[Agreement]:
    """How well a surface agrees with its model's answers for some rows, at each threshold.

    With three or more classes there is just one result. Rows too far out to draw are left out.

    `shares` are the rows' places from 0 to 1, and `scores` the model's probabilities for them.
    """
    inside = _in_view(shares)
    codes, scores = surface.codes_at(shares)[inside], scores[inside]
    if surface.levels is None:
        given = question.winners(scores)
        return _agreements(np.bincount(given)[None], np.bincount(given, given == codes >> 8)[None])
    score, under = scores[:, question.positive], surface.levels[codes]
    # At each threshold: the rows that the model passes, that both model and colour pass, and that either passes.
    passed, both, either = (
        np.sort(values).searchsorted(thresholds, side="right")
        for values in (score, np.maximum(score, under), np.minimum(score, under))
    )
    rows, agreeing = np.column_stack([passed, len(score) - passed]), np.column_stack([both, len(score) - either])
    return _agreements(rows, agreeing)


def agreements_with(
    surface: Surface, shares: np.ndarray, given: np.ndarray, upper: np.ndarray, lower: np.ndarray
) -> list[Agreement]:
    """How well one class's surface agrees with the `given` answers, which need not follow from one threshold.

    `given` has a row for each pair of thresholds at which the surface is coloured, in the form of `answers_between`.
    """
    assert surface.levels is not None
    inside = _in_view(shares)
    given, coloured = given[:, inside], answers_between(surface.levels[surface.codes_at(shares)[inside]], upper, lower)
    has = given[..., None] == np.arange(3)
    return _agreements(has.sum(axis=1), (has & (given == coloured)[..., None]).sum(axis=1))


def answers_between(score: np.ndarray, upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
    """For each pair of thresholds, each row's answer: 0 to pass it, 1 to flag it, and 2 to review it."""
    return np.where(score > upper[:, None], 1, 2 * (score > lower[:, None]))


def _in_view(shares: np.ndarray) -> np.ndarray:
    """Which places lie on the picture; or all of them, if none does."""
    inside = (np.abs(shares - 0.5) <= 0.5).all(axis=1)
    return inside if inside.any() else ~inside


def _agreements(rows: np.ndarray, agreeing: np.ndarray) -> list[Agreement]:
    """The agreement at each threshold, from counts of rows and of agreeing rows, each as [threshold, class]."""
    counted = rows >= np.where(rows.max(axis=1, keepdims=True) >= FEWEST_ROWS, FEWEST_ROWS, 1)
    values = np.mean(agreeing / rows.clip(1), axis=1, where=counted)
    return [Agreement(*each) for each in zip(values.tolist(), np.count_nonzero(rows, axis=1).tolist(), strict=True)]
