"""Three fixed models whose answers place the rows on a map, whatever models are on the board."""

from collections.abc import Sequence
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
from ..data.splits import Fold
from ..models.encoding import encoder
from ..models.features import Feature, features_of
from ..models.folds import IndexFolds

NEIGHBOURS = 15
TREES = 60
FOLDS = 4
THREADS = 2  # that grow the forest: it is half of the layout's time, and every card waits for the layout


@dataclass(frozen=True, eq=False)
class Reference:
    """The reference models' scores and inputs, for the training rows and then the other rows."""

    scores: np.ndarray  # [model, row, class]: a linear model's, nearest neighbours' and a forest's
    matrix: np.ndarray  # [row, feature], scaled
    features: list[Feature]


def reference(
    training: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None, others: pd.DataFrame, columns: Columns, seed: int
) -> Reference:
    """Fits the three reference models, and scores the training rows and the `others` with them.

    `y` counts from 0 with no gaps. A training row is scored as any new row is, by fits that did not see its group.
    Otherwise the forest would remember its label, and even shuffled classes would look well parted. Rows that are
    equal by chance are the exception: they share the place that a new row like them would get.
    """
    tied = np.flatnonzero(training.duplicated(keep=False) & (groups is None))
    asked, others = len(training) + len(others), pd.concat([others, training.iloc[tied]])
    splitter = None if groups is None else IndexFolds(FOLDS, random_state=seed)
    training = training if groups is None else training.set_axis(groups)
    encode = encoder(columns, folds=splitter)
    fit, new = encode.fit_transform(training, y), encode.transform(others)
    wide_fit, wide_new = fit, new
    if columns.texts:  # distances need a short vocabulary, and the other two do better with a long one
        wide = encoder(columns, sparse=True, folds=splitter)
        wide_fit = sparse.csr_array(wide.fit_transform(training, y), dtype=float)
        wide_new = sparse.csr_array(wide.transform(others), dtype=float)

    folds = list((splitter or KFold(min(FOLDS, len(y)), shuffle=True, random_state=seed)).split(training, y))
    neighbours = KNeighborsClassifier(min(NEIGHBOURS, len(y) - 1 if groups is None else min(len(f) for f, _ in folds)))
    # Not the board's seed, or it would share its trees with the board's forest, and favour that one's picture.
    forest = RandomForestClassifier(TREES, random_state=int(np.random.default_rng(seed).integers(2**31)))
    scores = [_by_folds(LogisticRegression(tol=1e-3), wide_fit, y, new=wide_new, folds=folds)]
    if groups is None:  # these two can leave out a single row, with no further fit
        neighbours.fit(fit, y)
        # Only the growing is shared out, since threads would add up the trees' answers in no fixed order.
        forest.set_params(oob_score=True, n_jobs=THREADS).fit(wide_fit, y).set_params(n_jobs=1)
        scores.append(np.vstack([neighbours.predict_proba(None), neighbours.predict_proba(new)]))
        scores.append(np.vstack([forest.oob_decision_function_, forest.predict_proba(wide_new)]))
    else:
        scores += [_by_folds(neighbours, fit, y, new, folds), _by_folds(forest, wide_fit, y, new=wide_new, folds=folds)]
    answers, matrix = np.array(scores), np.vstack([fit, new], dtype=np.float32)
    answers[:, tied] = answers[:, asked:]
    return Reference(answers[:, :asked], matrix[:asked], features_of(encode, columns.numbers))


def _by_folds(model: Any, fit: Any, y: np.ndarray, new: Any, folds: Sequence[Fold]) -> np.ndarray:
    def scores(rows: np.ndarray, asked: Any) -> np.ndarray:
        present = np.eye(y.max() + 1)[np.unique(y[rows])]
        if len(present) == 1:
            return present.repeat(asked.shape[0], axis=0)
        return model.fit(fit[rows], y[rows]).predict_proba(asked) @ present

    held_out = np.zeros((len(y), y.max() + 1))
    for rows, held in folds:
        held_out[held] = scores(rows, fit[held])
    return np.vstack([held_out, scores(np.arange(len(y)), new)])
