"""How well each column tells the classes apart by itself, with no model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...evaluation.ranking import auc_influence
from .case import Case, sample

MOST_ROWS = 4000
MOST_COLUMNS = 300
FOLDS = 5
FEW_VALUES = 24
UNEVEN_SPREAD = 8


@dataclass(frozen=True)
class Alone:
    auc: float
    accuracy: float  # the mean of the classes' recalls, so that guessing the commonest earns nothing
    values: int
    best_auc: float  # of the class that it tells best from the rest
    measured: bool  # it looks like a measurement: many numbers, and no class pinned to one spot


def alone(values: pd.Series, y: np.ndarray) -> Alone:
    """A look-up table from the column's values or ranges to classes, cross-validated."""
    y = np.unique(y, return_inverse=True)[1]
    truth = y[:, None] == np.arange(y.max() + 1)
    weights, distinct = truth / truth.sum(axis=0), values.nunique()
    ranged = distinct > FEW_VALUES and not pd.api.types.is_string_dtype(values)
    numbers = values.to_numpy(dtype=float) if ranged else np.empty(0)
    cells, scores = pd.factorize(values)[0] + 1, np.zeros(truth.shape)
    # Dealt out in the file's order, each fold would mirror the others in any column that follows that order.
    folds = pd.Series(y).sample(frac=1, random_state=0).pipe(lambda s: s.groupby(s).cumcount()).sort_index().to_numpy()
    folds = folds % FOLDS
    for held in (folds == fold for fold in range(FOLDS)):
        if ranged:
            cells = np.where(np.isnan(numbers), 0, 1 + np.searchsorted(_cuts(numbers[~held], y[~held]), numbers))
        table = np.column_stack([np.bincount(cells[~held], w, cells.max() + 1) for w in weights[~held].T]) + 1e-9
        scores[held] = (table / table.sum(axis=1, keepdims=True))[cells[held]]
    counted = truth.sum(axis=0) >= min(FOLDS, np.sort(truth.sum(axis=0))[-2])  # a tiny class cannot be learnt
    recalls = (weights * (scores.argmax(axis=1) == y)[:, None]).sum(axis=0)[counted]
    ranked = [1] if truth.shape[1] == 2 else np.flatnonzero(counted)[:10]
    aucs = [auc_influence(truth[:, code], scores[:, code])[0] for code in ranked]
    measured = distinct > 10 and not pd.api.types.is_string_dtype(values)
    if measured:
        spreads = values[counted[y]].groupby(y[counted[y]]).std()
        measured = bool(spreads.max() < UNEVEN_SPREAD * spreads.min())
    return Alone(float(np.mean(aucs)), float(recalls.mean()), distinct, max(aucs), measured)


def _cuts(numbers: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Even ranges, and cuts around each class's bulk, so that classes which barely overlap are seen not to."""
    known = ~np.isnan(numbers)
    if not known.any():
        return np.empty(0)
    cuts = [np.quantile(numbers[known], np.linspace(0, 1, int(np.clip(known.sum() // 25, 3, 20)) + 1)[1:-1])]
    own = [numbers[known & (y == code)] for code in np.unique(y[known])]
    ends = np.array(sorted((np.median(v), *np.quantile(v, [0.01, 0.99], method="nearest")) for v in own))
    return np.unique(np.concatenate([*cuts, (ends[:-1, 2] + ends[1:, 1]) / 2]))


def each_alone(case: Case) -> dict[str, Alone]:
    """Best first. Of a very wide table, only the columns whose ranks or gaps differ most between the classes."""
    rows, columns = sample(case, MOST_ROWS), case.problem.dataset.columns
    features, y, numbers = case.features.iloc[rows], case.y[rows], list(columns.numbers)
    if len(numbers) > MOST_COLUMNS:
        ranks = features[numbers].rank(pct=True).fillna(2)
        numbers = list(ranks.groupby(y).mean().std().nlargest(MOST_COLUMNS).index)
    found = {name: alone(features[name], y) for name in (*numbers, *columns.categories[:MOST_COLUMNS])}
    return dict(sorted(found.items(), key=lambda item: -item[1].auc))
