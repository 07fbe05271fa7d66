"""Measures how well each column tells the classes apart by itself, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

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
NEARLY = 0.9  # the least that a look-up table makes of such a column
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


class LookUpScorer:
    """Scores columns against one list of classes, by cross-validating a look-up table from values or ranges to them."""

    def __init__(self, y: np.ndarray) -> None:
        self.y = np.unique(y, return_inverse=True)[1]
        self.truth = self.y[:, None] == np.arange(self.y.max() + 1)
        sizes = self.truth.sum(axis=0)
        self.weights = self.truth / sizes
        self.counted = sizes >= min(FOLDS, np.sort(sizes)[-2])  # a tiny class cannot be learnt
        # Dealt out in the file's order, each fold would mirror the others in any column that follows that order.
        shuffled = pd.Series(self.y).sample(frac=1, random_state=0)
        self.folds = shuffled.groupby(shuffled).cumcount().sort_index().to_numpy() % FOLDS

    def scores(self, values: pd.Series) -> np.ndarray:
        """Each row's score for each class, from the look-up table that the other folds make."""
        ranged = values.nunique() > FEW_VALUES and not pd.api.types.is_string_dtype(values)
        numbers = values.to_numpy(dtype=float) if ranged else np.empty(0)
        cells, scores = pd.factorize(values)[0] + 1, np.zeros(self.truth.shape)
        for held in (self.folds == fold for fold in range(FOLDS)):
            if ranged:
                cuts = _cuts(numbers[~held], self.y[~held])
                cells = np.where(np.isnan(numbers), 0, 1 + np.searchsorted(cuts, numbers))
            sums = [np.bincount(cells[~held], weights, cells.max() + 1) for weights in self.weights[~held].T]
            table = np.column_stack(sums) + 1e-9
            scores[held] = (table / table.sum(axis=1, keepdims=True))[cells[held]]
        return scores

    def aucs(self, scores: np.ndarray) -> list[float]:
        """The AUC of two classes, or of each of the first few against the rest."""
        ranked = [1] if self.truth.shape[1] == 2 else np.flatnonzero(self.counted)[:10]
        return [auc(self.truth[:, code], scores[:, code]) for code in ranked]


def skill(values: pd.Series, y: np.ndarray) -> Skill:
    """Measures how well a column alone predicts the classes."""
    scorer, distinct = LookUpScorer(y), values.nunique()
    y, counted, scores = scorer.y, scorer.counted, scorer.scores(values)
    recalls = (scorer.weights * (scores.argmax(axis=1) == y)[:, None]).sum(axis=0)[counted]
    aucs = scorer.aucs(scores)
    measured = distinct > 10 and not pd.api.types.is_string_dtype(values)
    if measured:
        spreads = values[counted[y]].groupby(y[counted[y]]).std()
        measured = bool(spreads.max() < UNEVEN_SPREAD * spreads.min())
    return Skill(
        auc=float(np.mean(aucs)), accuracy=float(recalls.mean()), values=distinct, best_auc=max(aucs), measured=measured
    )


def decides(values: pd.Series, single: Skill, y: np.ndarray) -> bool:
    """Whether a column settles the class: by its skill, or because each class has a range of its numbers to itself.

    Where those ranges meet, as when the class was cut from the column, a look-up table errs on the rows at the join.
    """
    if single.accuracy >= PERFECT:
        return True
    if values.dtype.kind != "f" or single.accuracy < NEARLY:
        return False
    by_class = [np.sort(each.dropna()) for _, each in values.groupby(y)]
    by_class = sorted((each for each in by_class if len(each) >= FEWEST_TO_JUDGE), key=np.median)
    errors = sum(_overlap(lower, higher) for lower, higher in pairwise(by_class))
    return len(by_class) > 1 and 1 - errors / len(by_class) >= PERFECT


def _overlap(lower: np.ndarray, higher: np.ndarray) -> float:
    """The shares of two sorted sets of numbers that the best cut between them puts on the wrong side, added up."""
    below = [np.searchsorted(each, lower, side="right") / len(each) for each in (lower, higher)]
    return float(np.min(1 - below[0] + below[1]))


def _cuts(numbers: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Even ranges, and cuts around each class's bulk, so that classes which barely overlap are seen not to."""
    known = ~np.isnan(numbers)
    if not known.any():
        return np.empty(0)
    cuts = [np.quantile(numbers[known], np.linspace(0, 1, int(np.clip(known.sum() // 25, 3, 20)) + 1)[1:-1])]
    by_class = [np.sort(numbers[known & (y == code)]) for code in np.unique(y[known])]
    ends = np.array(sorted(map(_bulk, by_class)))
    return np.unique(np.concatenate([*cuts, (ends[:-1, 2] + ends[1:, 1]) / 2]))


def _bulk(ordered: np.ndarray) -> tuple[float, float, float]:
    """The median of sorted numbers, and those nearest their 1st and 99th percentiles. NumPy's take far longer."""
    last = len(ordered) - 1
    median = (ordered[last // 2] + ordered[(last + 1) // 2]) / 2
    return median, ordered[round(last * 0.01)], ordered[round(last * 0.99)]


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
