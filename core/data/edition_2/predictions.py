"""Finds columns that hold another model's predictions, as formats 1 and 2 did."""

import numpy as np
import pandas as pd

from ..checks.skill import sample_to_judge, skill
from ..reading.kinds import name_words

_PLAIN = {"pred", "preds", "predicted", "prediction", "predictions", "proba", "yhat", "phat", "oof"}
_LIKELY = {"p", "prob", "probs", "probability", "propensity", "score"}
_OTHERWISE = {"value", "val"}  # as in p_value
FEWEST_VALUES = 10
LEAST_AUC, LEAST_PLAIN_AUC = 0.6, 0.55
MOST_MISCALIBRATION = 0.15  # between its mean and a class's share


def named_as_predictions(frame: pd.DataFrame) -> list[str]:
    """The columns whose names suggest predictions, and whose values lie from 0 to 1."""
    words = {name: set(name_words(name)) for name in frame}
    names = [name for name, parts in words.items() if parts & (_PLAIN | _LIKELY) and not parts & _OTHERWISE]
    return [name for name in names if frame[name].dtype.kind == "f" and frame[name].dropna().between(0, 1).all()]


def find_predictions(features: pd.DataFrame, y: np.ndarray, rows: np.ndarray) -> list[str]:
    """The features that are named as predictions, and that do predict the class on these rows.

    A mere 'p' or 'score' must also have many values, and a mean near a class's share.
    """
    rows = sample_to_judge(rows, y)
    if len(np.unique(y[rows])) < 2:
        return []
    found = []
    for name in named_as_predictions(features):
        values, plain = features[name].iloc[rows], bool(_PLAIN & set(name_words(name)))
        calibrated = np.abs(np.bincount(y[rows]) / len(rows) - values.mean()).min() <= MOST_MISCALIBRATION
        likely = plain or (calibrated and values.nunique() >= FEWEST_VALUES)
        if likely and skill(values, y[rows]).auc >= (LEAST_PLAIN_AUC if plain else LEAST_AUC):
            found.append(name)
    return found
