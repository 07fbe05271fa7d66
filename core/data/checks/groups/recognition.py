"""Tests a grouping: does the quick forest score worse when no group has rows on both sides of a fold?"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import rankdata

from ..probe import MOST_JUDGED_CLASSES, EachWay, as_matrix, held_out_scores

FOLDS = 3
MOST_IN_A_GROUP = 25  # where the rows are sampled
MOST_ROWS = 1500
MOST_ROUNDS = 3  # of dealing a small table's rows out afresh
CLOSE_CALL = (-0.01, 0.15)  # a first drop that is worth those further rounds
SURE_AGREEMENT = 3  # standard errors


@dataclass(frozen=True)
class AucDrop:
    """What keeping some groups whole does to the quick forest's AUC."""

    each_way: EachWay
    error: float  # the standard error of the drop

    @property
    def size(self) -> float:
        """How much lower the AUC is with the groups whole. Below chance there is nothing more to lose."""
        return self.each_way.ignored - max(self.each_way.heeded, 0.5)


def agreement(y: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """How far two rows of a group agree in class, from 0 by chance to 1 always, and the standard error of that.

    Each row counts once, so that a few large groups cannot outvote the rest.
    """
    sizes, shares = np.bincount(groups), np.bincount(y) / len(y)
    chance, repeated = (shares**2).sum(), sizes[groups] > 1
    if not repeated.any() or chance == 1:
        return 0.0, np.inf
    cells = pd.factorize(groups * len(shares) + y)[0]
    alike = (np.bincount(cells)[cells] - 1)[repeated] / (sizes[groups] - 1)[repeated]
    found = (alike - 2 * shares[y[repeated]] + chance).mean() / (1 - chance)
    return float(found), float(np.sqrt(2 * (1 / (sizes[groups] - 1)[repeated]).sum()) / repeated.sum())


def agrees(y: np.ndarray, groups: np.ndarray) -> bool:
    """Whether a group's rows share their class beyond chance. If not, recognising a row cannot help a model."""
    found, error = agreement(y, groups)
    return found > max(SURE_AGREEMENT * error, 0.05)


def measure_drop(
    features: pd.DataFrame,
    y: np.ndarray,
    texts: Collection[str],
    groups: np.ndarray,
    known: np.ndarray,
    by_name: np.ndarray | None = None,
) -> AucDrop | None:
    """Scores the same rows twice: with only the `known` groups whole, and with the larger `groups` whole.

    `by_name` numbers the values of an id that models would be given if the groups were ignored. None comes back if the
    groups are too few to score.
    """
    rng = np.random.default_rng(0)
    rows = _sample(y, groups, rng)
    y, groups, known = y[rows], *(np.unique(numbers[rows], return_inverse=True)[1] for numbers in (groups, known))
    matrix = as_matrix(features.iloc[rows], texts)
    ignored, heeded = [], []
    for _ in range(int(np.clip(MOST_ROWS // (2 * len(y)), 1, MOST_ROUNDS))):
        ignored.append(_placements(matrix, y, _folds(y, known, rng), None if by_name is None else by_name[rows]))
        heeded.append(_placements(matrix, y, _folds(y, groups, rng), None))
        if not CLOSE_CALL[0] < np.nan_to_num(ignored[0] - heeded[0]).mean() < CLOSE_CALL[1]:
            break
    before, after = np.mean(ignored, axis=0), np.mean(heeded, axis=0)
    if not (classes := np.flatnonzero(np.isfinite(before + after).mean(axis=0) > 0.5)).size:
        return None
    # DeLong's variance for clustered rows (Obuchowski, 1997), averaged over the classes.
    aucs, influence = [], np.zeros(len(y))
    for code in classes:
        usable = np.isfinite(drop := before[:, code] - after[:, code])
        sides = [side for side in (usable & (y == code), usable & (y != code)) if side.any()]
        aucs.append([np.mean([placements[side, code].mean() for side in sides]) for placements in (before, after)])
        for side in sides:
            influence[side] += (drop[side] - drop[side].mean()) / side.sum() / len(classes)
    error = np.sqrt((np.bincount(groups, influence) ** 2).sum())
    return AucDrop(EachWay(*np.mean(aucs, axis=0).tolist()), float(error))


def _sample(y: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The positions of few enough rows, taken group by group. Groups that hold a rare class are the likelier."""
    if len(y) <= MOST_ROWS:
        return np.arange(len(y))
    rarity = np.bincount(groups, 1 / np.bincount(y)[y]) / np.bincount(groups)
    turns = (rng.exponential(size=len(rarity)) / rarity)[groups]
    order = np.lexsort((groups, turns))
    place = pd.Series(groups[order]).groupby(groups[order]).cumcount().to_numpy()
    return order[place < max(MOST_IN_A_GROUP, MOST_ROWS // len(rarity))][:MOST_ROWS]


def _folds(y: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A fold for each row. Whole groups are dealt out in the order of their class, so that each fold gets its share."""
    counts = sparse.coo_array((1 / np.bincount(y)[y], (groups, y))).toarray()
    order = np.lexsort((rng.random(len(counts)), counts.argmax(axis=1)))
    return (np.argsort(order) % FOLDS)[groups]


def _placements(matrix: np.ndarray, y: np.ndarray, folds: np.ndarray, names: np.ndarray | None) -> np.ndarray:
    """Each row's placement value (DeLong), as [row, class]: the share of its pairs that are ranked rightly.

    The pairs are those within the row's fold. The values' mean is the AUC, and they are NaN where a fold lacks one
    side.
    """
    judged = np.argsort(-np.bincount(y), kind="stable")[:MOST_JUDGED_CLASSES]
    placements = np.full((len(y), y.max() + 1), np.nan)
    for fold in np.unique(folds) if folds.any() else ():
        fit, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        inputs = matrix if names is None else np.column_stack([matrix, _recalled(y, names, fit, held=held)])
        scores = held_out_scores(inputs, y, fit=fit, held=held)
        for code in judged:
            inside, ranks = y[held] == code, rankdata(scores[:, code])
            if 0 < inside.sum() < len(held):
                placements[held[inside], code] = (ranks[inside] - rankdata(ranks[inside])) / (~inside).sum()
                placements[held[~inside], code] = 1 - (ranks[~inside] - rankdata(ranks[~inside])) / inside.sum()
    return placements


def _recalled(y: np.ndarray, names: np.ndarray, fit: np.ndarray, held: np.ndarray) -> np.ndarray:
    """For each row, the mean class of the other fitting rows with its id, which is what a model can learn from one."""
    recalled = np.zeros(len(y))
    fifths = np.arange(len(fit)) % 5
    for source, rows in [(fit, held), *((fit[fifths != part], fit[fifths == part]) for part in range(5))]:
        sums, counts = (np.bincount(names[source], weights, names.max() + 1) for weights in (y[source], None))
        recalled[rows] = ((sums + y[fit].mean()) / (counts + 1))[names[rows]]
    return recalled
