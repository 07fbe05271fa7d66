"""A small, quick forest with which the data checks measure whether a column or a way of splitting changes the score.

It grows its trees to single rows, so it recognises whatever a model on the board could. It follows no seed, so that no
finding moves with the seed.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import HashingVectorizer

from ...auc import auc

TREES = 25
MOST_ROWS = 2000  # callers sample down to this, in the way that keeps what they are measuring
WORD_COLUMNS = 64  # that stand for one column of text
MOST_JUDGED_CLASSES = 10


@dataclass(frozen=True)
class EachWay:
    """The quick forest's AUC with a finding ignored, and with it acted on."""

    ignored: float
    heeded: float


def as_matrix(features: pd.DataFrame, texts: Collection[str] = ()) -> np.ndarray:
    """The features as a matrix for the quick forest: ranks for numbers and dates, codes for labels, words for text.

    A gap counts as lower than every value.
    """
    parts = [np.empty((len(features), 0))]
    for name, column in features.items():
        if name in texts:
            words = HashingVectorizer(n_features=WORD_COLUMNS, alternate_sign=False, norm=None)
            parts.append(words.transform(column.fillna("")).toarray())
        else:
            parts.append(pd.factorize(column, sort=True)[0][:, None])
    return np.hstack(parts).astype(np.float32)


def held_out_scores(matrix: np.ndarray, y: np.ndarray, fit: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The probabilities, as [row, class], that a quick forest fitted on the rows `fit` gives to the rows `held`."""
    scores = np.zeros((len(held), y.max() + 1))
    if matrix.shape[1]:
        forest = ExtraTreesClassifier(TREES, random_state=0).fit(matrix[fit], y[fit])
        scores[:, forest.classes_] = forest.predict_proba(matrix[held])
    return scores


def mean_auc(y: np.ndarray, scores: np.ndarray) -> float:
    """The AUC of each of the commonest classes against the rest, averaged. It is NaN if the rows have one class."""
    counts = np.bincount(y)
    judged = [code for code in np.argsort(-counts, kind="stable")[:MOST_JUDGED_CLASSES] if 0 < counts[code] < len(y)]
    return float(np.mean([auc(y == code, scores[:, code]) for code in judged])) if judged else np.nan
