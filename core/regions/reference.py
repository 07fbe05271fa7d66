"""Three fixed models whose answers place the rows on a map, whatever models are on the board."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier

from ..data.dataset import Columns
from ..models.encoding import encoder
from ..models.features import Feature, features_of

NEIGHBOURS = 15
TREES = 60
FOLDS = 4


@dataclass(frozen=True, eq=False)
class Reference:
    """What it makes of the training rows and then the others, in that order."""

    scores: np.ndarray  # [model, row, class]: a linear model's, nearest neighbours' and a forest's
    matrix: np.ndarray  # [row, feature], scaled
    features: list[Feature]


def reference(training: pd.DataFrame, y: np.ndarray, others: pd.DataFrame, columns: Columns, seed: int) -> Reference:
    """`y` counts from 0 with no gaps. A training row is scored as any new row is, by fits that did not see it.

    Otherwise the forest would remember its label, and even shuffled classes would look well parted. Equal rows are
    the exception: no model can tell them apart, so they share the place that a new row like them would get.
    """
    tied, asked = np.flatnonzero(training.duplicated(keep=False)), len(training) + len(others)
    others = pd.concat([others, training.iloc[tied]])
    encode = encoder(columns).fit(training)
    fit, new = encode.transform(training), encode.transform(others)
    wide_fit, wide_new = fit, new
    if columns.texts:  # distances need a short vocabulary, and the other two do better with a long one
        wide = encoder(columns, sparse=True).fit(training)
        wide_fit, wide_new = (sparse.csr_array(wide.transform(rows), dtype=float) for rows in (training, others))
    scores = [_linear(wide_fit, y, wide_new, seed), _neighbours(fit, y, new), _forest(wide_fit, y, wide_new, seed)]
    answers, matrix = np.array(scores), np.vstack([fit, new], dtype=np.float32)
    answers[:, tied] = answers[:, asked:]
    return Reference(answers[:, :asked], matrix[:asked], features_of(encode, columns.numbers))


def _linear(fit: Any, y: np.ndarray, new: Any, seed: int) -> np.ndarray:
    def scores(rows: np.ndarray, asked: Any) -> np.ndarray:
        present = np.eye(y.max() + 1)[np.unique(y[rows])]
        if len(present) == 1:
            return present.repeat(asked.shape[0], axis=0)
        return LogisticRegression(tol=1e-3).fit(fit[rows], y[rows]).predict_proba(asked) @ present

    held_out = np.zeros((len(y), y.max() + 1))
    for rows, held in KFold(min(FOLDS, len(y)), shuffle=True, random_state=seed).split(y):
        held_out[held] = scores(rows, fit[held])
    return np.vstack([held_out, scores(np.arange(len(y)), new)])


def _neighbours(fit: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    model = KNeighborsClassifier(min(NEIGHBOURS, len(y) - 1)).fit(fit, y)
    return np.vstack([model.predict_proba(None), model.predict_proba(new)])  # None leaves each row out of its own vote


def _forest(fit: Any, y: np.ndarray, new: Any, seed: int) -> np.ndarray:
    # Not the board's seed, or it would share its trees with the board's forest, and favour that one's picture.
    own_seed = int(np.random.default_rng(seed).integers(2**31))
    model = RandomForestClassifier(TREES, oob_score=True, random_state=own_seed).fit(fit, y)
    return np.vstack([model.oob_decision_function_, model.predict_proba(new)])
