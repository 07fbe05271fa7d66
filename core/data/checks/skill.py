"""Measures how well each column tells the classes apart by itself, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...auc import auc
from ..dataset import Columns
from ..sampling import stratified_sample

MOST_ROWS = 4000
MOST_COLUMNS = 300
FOLDS = 5
FEW_VALUES = 24
UNEVEN_SPREAD = 8
PERFECT = 0.995  # the accuracy from which a column decides the class
FEWEST_ROWS, FEWEST_TO_JUDGE = 30, 10  # of a table, and of a class


@dataclass(frozen=True)
class Skill:
    """How well one column alone predicts the class."""

    auc: float
    accuracy: float  # the mean of the classes' recalls, so that guessing the commonest earns nothing
    values: int
    best_auc: float  # of the class that it tells best from the rest
    measured: bool  # it looks like a measurement: many numbers, and no class pinned to one spot


def sample_to_judge(rows: np.ndarray, y: np.ndarray, most: int = MOST_ROWS) -> np.ndarray:
    """Samples the rows on which a check is made.

    It follows no seed, so that no finding moves with the seed, and it keeps plenty of a rare class.
    """
    return stratified_sample(rows, y, most, seed=0, floor=most // 10)


def skill(values: pd.Series, y: np.ndarray) -> Skill:
    """Measures a column's skill by cross-validating a look-up table from its values or ranges to the classes."""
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
    aucs = [auc(truth[:, code], scores[:, code]) for code in ranked]
    measured = distinct > 10 and not pd.api.types.is_string_dtype(values)
    if measured:
        spreads = values[counted[y]].groupby(y[counted[y]]).std()
        measured = bool(spreads.max() < UNEVEN_SPREAD * spreads.min())
    return Skill(
        auc=float(np.mean(aucs)), accuracy=float(recalls.mean()), values=distinct, best_auc=max(aucs), measured=measured
    )


def _cuts(numbers: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Even ranges, and cuts around each class's bulk, so that classes which barely overlap are seen not to."""
    known = ~np.isnan(numbers)
    if not known.any():
        return np.empty(0)
    cuts = [np.quantile(numbers[known], np.linspace(0, 1, int(np.clip(known.sum() // 25, 3, 20)) + 1)[1:-1])]
    by_class = [numbers[known & (y == code)] for code in np.unique(y[known])]
    ends = np.array(sorted((np.median(v), *np.quantile(v, [0.01, 0.99], method="nearest")) for v in by_class))
    return np.unique(np.concatenate([*cuts, (ends[:-1, 2] + ends[1:, 1]) / 2]))


def candidates(features: pd.DataFrame, y: np.ndarray, columns: Columns) -> list[str]:
    """The numbers and categories whose skill is worth measuring.

    Of very many numbers, they are those whose ranks or gaps differ most between the classes.
    """
    numbers = list(columns.numbers)
    if len(numbers) > MOST_COLUMNS:
        ranks = features[numbers].rank(pct=True).fillna(2)
        numbers = list(ranks.groupby(y).mean().std().nlargest(MOST_COLUMNS).index)
    return [*numbers, *columns.categories[:MOST_COLUMNS]]


def skills(features: pd.DataFrame, y: np.ndarray, names: Sequence[str]) -> dict[str, Skill]:
    """The skill of each of these columns, with the highest AUC first."""
    return dict(sorted(((name, skill(features[name], y)) for name in names), key=lambda item: -item[1].auc))


def predicts(values: pd.Series, single: Skill, y: np.ndarray) -> bool:
    """Whether something that should mean nothing, such as an id, is clearly better than chance."""
    fewest = np.sort(np.bincount(y))[-2]
    return bool(values.notna().any() and single.auc - 0.5 > max(0.1, 4 * (6 * fewest) ** -0.5))
