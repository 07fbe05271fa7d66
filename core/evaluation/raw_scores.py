"""Finds the cut-off that the costs call for on scores that are not probabilities, such as credit scores."""

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from .ranking import why_unranked
from .thresholds import short_number_between


def cut_off_for(probability: float, truth: np.ndarray, score: np.ndarray) -> float:
    """The score above which a row's chance of being positive is more than `probability`.

    The chance is read from a logistic curve through the ranks of the scores, so the scale's shape does not matter. The
    curve has only two parameters, which leaves it little room to fit the luck of the rows.
    """
    distinct, index = np.unique(score, return_inverse=True)
    if why_unranked(truth):
        return float(np.median(score))
    place = ndtri(rankdata(score) / (len(score) + 1))[:, None]
    curve = LogisticRegression().fit(place, truth)
    chance = curve.predict_proba(place)[:, 1] if curve.coef_[0, 0] > 0 else np.full(len(score), truth.mean())
    if not (chance > probability).any():
        return float(distinct[-1])
    first = index[chance > probability].min()
    below = distinct[first - 1] if first else distinct[0] - max(1, np.ptp(distinct) / 100)
    return short_number_between(below, distinct[first])
