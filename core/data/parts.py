"""Deals rows out to the parts of a split (training, validation and test), and to folds."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from ..errors import InputError, counted, listing
from .dataset import FEWEST_TO_SPLIT, Dataset
from .splits import Fold, Split, Splitting

TRAIN, VALIDATION, TEST, UNUSED = 0, 1, 2, 3
MOST_GROUPS_TO_BALANCE = 500  # StratifiedGroupKFold is slow, and so many groups even out by themselves
RECENT_SHARE = 0.25  # of rows that drift, the latest that folds score


@dataclass(frozen=True, eq=False)
class Rows:
    """The classes, groups and times that a split must respect, with an entry for each row."""

    y: np.ndarray
    groups: np.ndarray | None = None  # rows that share a number stay together
    times: np.ndarray | None = None  # later rows have higher numbers
    drifts: bool = False  # later rows were found to be harder to predict, so only the latest can judge a model
    whole_dates: bool = False  # if no group spans two times, the rows of each time stay together, and none is lost

    def take(self, positions: np.ndarray) -> "Rows":
        """The rows at these positions. Their groups and times count from 0 again, in the same order."""
        groups, times = (
            None if numbers is None else _ranks(numbers[positions]) for numbers in (self.groups, self.times)
        )
        return replace(self, y=self.y[positions], groups=groups, times=times)

    @property
    def units(self) -> np.ndarray | None:
        """A number for each set of rows that stay together. With times, the sets are numbered in order."""
        if self.groups is None or self.times is None:
            return self.times if self.groups is None else self.groups
        if self.whole_dates and keeps_whole(self.times, self.groups):
            return self.times
        middles = pd.Series(self.times).groupby(self.groups).median().to_numpy()
        return np.argsort(np.argsort(middles, kind="stable"))[self.groups]


def _ranks(values: np.ndarray) -> np.ndarray:
    """Numbers the distinct values from 0, in their order."""
    return np.unique(values, return_inverse=True)[1]


def keeps_whole(groups: np.ndarray | None, inner: np.ndarray) -> bool:
    """Whether each of the `inner` groups lies wholly inside one of `groups`. Both have a number for each row."""
    return groups is not None and len(pd.unique(inner * (groups.max() + 1) + groups)) == len(pd.unique(inner))


def joined(one: np.ndarray | None, other: np.ndarray | None) -> np.ndarray | None:
    """The smallest groups that keep both of these groupings whole."""
    if one is None or other is None:
        return other if one is None else one
    first, size = one.max() + 1, one.max() + other.max() + 2
    links = sparse.coo_array((np.ones(len(one)), (one, first + other)), (size, size))
    return _ranks(connected_components(links, directed=False)[1][one])


def dataset_parts(
    dataset: Dataset, rows: Rows, how: Splitting, seed: int, sealed: np.ndarray | None, filtered: bool = False
) -> np.ndarray:
    """Each row's part, under any way of scoring. Raises InputError for a dataset that is too small to split."""
    if how.mode in ("train", "file"):
        return np.full(len(dataset.y), TRAIN)
    dataset = dataset.for_splitting
    if (dataset.counts >= FEWEST_TO_SPLIT).sum() < 2:
        found = listing(f"'{c}' has {counted(n, 'row')}" for c, n in zip(dataset.classes, dataset.counts, strict=True))
        raise InputError(
            f"A split needs two classes with at least {FEWEST_TO_SPLIT} rows each, and {found}. "
            "Add rows, choose another target, or score on the training rows."
        )
    if rows.units is not None and (count := rows.units.max() + 1) < FEWEST_TO_SPLIT:
        raise InputError(f"The rows form only {counted(count, 'group')}, too few to split by. Split them another way.")
    if filtered and sealed is not None and rows.times is not None:
        return _before_the_seal(rows, how, sealed)
    return assign_parts(rows, how, seed, sealed=sealed)


def _before_the_seal(rows: Rows, how: Splitting, sealed: np.ndarray) -> np.ndarray:
    """The parts of filtered rows in order of time. However many are sealed, the others are all dealt out."""
    assert rows.units is not None
    parts, free = np.where(sealed, TEST, UNUSED), np.flatnonzero(~np.isin(rows.units, rows.units[sealed]))
    if len(np.unique(rows.units[free])) < 2:
        raise InputError("The filter leaves only one date or group outside the sealed test. Keep more rows.")
    shares = replace(how, test=0.0, validation=how.validation / (1 - how.test))
    parts[free] = assign_parts(rows.take(free), shares, seed=0)
    return parts


def make_split(dataset: Dataset, rows: Rows, parts: np.ndarray, how: Splitting, seed: int) -> Split:
    """Builds the split, with its folds, from each row's part.

    `rows` describes the table's own rows. In the dataset, those of any test file come after them.
    """
    y = dataset.for_splitting.y
    train = np.flatnonzero(parts < TEST if how.mode == "cv" else parts == TRAIN)
    if len(np.unique(y[train])) < 2:
        raise InputError("The training rows hold only one class. Split the rows another way, or add rows.")
    folds = tuple((train[fit], train[held]) for fit, held in make_folds(rows.take(train), how.folds, seed))
    if how.mode == "cv":
        if not folds:
            raise InputError("There are too few rows or groups to cross-validate. Use validation rows instead.")
        scored = np.sort(np.concatenate([held for _, held in folds]))
    else:
        scored = train if how.mode == "train" else np.flatnonzero(parts == VALIDATION)
    if len(scored) == 0:
        raise InputError("No rows are left to score the models. Split the rows another way, or add rows.")
    stratified = how.way in ("holdout", "cv") and rows.units is None and dataset.labels is None
    split = Split(how.way, train, scored, test=np.flatnonzero(parts == TEST), folds=folds, stratified=stratified)
    if (units := rows.units) is None:
        return split
    singles = len(units) + np.arange(len(y) - len(units))
    effect = 1.0 if rows.groups is None else design_effect(y[scored], np.append(rows.groups, singles)[scored])
    units = np.append(units, singles)
    return replace(split, groups=units, in_time=rows.times is not None, design_effect=effect)


def assign_parts(rows: Rows, how: Splitting, seed: int, sealed: np.ndarray | None = None) -> np.ndarray:
    """Gives each row its part: TRAIN, VALIDATION, TEST or UNUSED.

    `sealed` marks the test rows, if they are settled. It cuts through no group.
    """
    units = rows.units
    if units is not None and rows.times is not None:
        # A group that spans two periods keeps only its rows in one, or else it would be seen both early and late.
        by_time, by_group = (_in_order(np.bincount(numbers), how)[numbers] for numbers in (rows.times, units))
        parts = np.where(by_time == by_group, by_time, UNUSED)
        return parts if sealed is None else np.where(sealed, TEST, np.where(parts == TEST, UNUSED, parts))
    if units is None:
        return _stratified(rows.y, np.ones(len(rows.y)), how, seed=seed, sealed=sealed)
    # A group counts towards its rarest class, so that rare classes reach every part.
    by_rarity = np.argsort(-np.bincount(rows.y)[rows.y], kind="stable")
    strata = pd.Series(rows.y[by_rarity]).groupby(units[by_rarity]).last().to_numpy()
    if np.bincount(strata).max() < FEWEST_TO_SPLIT:
        strata = np.zeros_like(strata)
    sealed_units = None if sealed is None else np.bincount(units, sealed) > 0
    return _stratified(strata, np.bincount(units), how, seed=seed, sealed=sealed_units)[units]


def _stratified(
    strata: np.ndarray, sizes: np.ndarray, how: Splitting, seed: int, sealed: np.ndarray | None
) -> np.ndarray:
    """Gives each row or group its part, class by class. `sizes` has the number of rows in each."""
    parts = np.full(len(strata), TRAIN) if sealed is None else np.where(sealed, TEST, TRAIN)
    # One shuffle of all units, so that renaming or merging a class leaves the other classes' rows in place.
    order = np.random.default_rng(seed).permutation(len(strata))
    for stratum in np.unique(strata):
        members = order[strata[order] == stratum]
        if len(members) < FEWEST_TO_SPLIT:
            continue
        if sealed is None:
            parts[members] = _in_order(sizes[members], how)
        elif len(free := members[~sealed[members]]) > 1:
            # The seal may hold more or less than its share of this class; beyond rounding, the rest make up for it.
            usual, slack = sizes[free].sum() / (1 - how.test), 2 * sizes[members].mean()
            total = np.clip(sizes[members].sum(), usual - slack, usual + slack)
            parts[free[_training_units(_middles(sizes[free], total), how) :]] = VALIDATION
    return parts


def _middles(sizes: np.ndarray, total: float) -> np.ndarray:
    """Where the middle of each unit falls, as a share of the total, when the units are laid end to end."""
    return (np.cumsum(sizes) - sizes / 2) / total


def _training_units(middles: np.ndarray, how: Splitting) -> int:
    """How many of the first units go to training. At least one does, and at least one does not."""
    return int(np.clip((middles <= 1 - how.test - how.validation).sum(), 1, len(middles) - 1))


def _in_order(sizes: np.ndarray, how: Splitting) -> np.ndarray:
    """Cuts a run of units into train, validation and test by their rows, with at least one unit in each."""
    middles = _middles(sizes, sizes.sum())
    test = int(np.clip((middles > 1 - how.test).sum(), 1, len(sizes) - 2)) if how.test else 0
    train = _training_units(middles[: len(sizes) - test], how)
    return np.repeat([TRAIN, VALIDATION, TEST], [train, len(sizes) - train - test, test])


def make_folds(rows: Rows, count: int, seed: int | np.random.RandomState) -> list[Fold]:
    """Up to `count` folds, as positions among the rows. There are none if the rows are too few."""
    y, units = rows.y, rows.units
    if rows.times is not None and units is not None:
        # Each fold is scored by models that saw only earlier rows, so the first block is never scored.
        by_time, by_group = (_time_blocks(numbers, count, rows.drifts) for numbers in (rows.times, units))
        latest = np.maximum(by_time, by_group)
        folds = [(latest < block, (by_time == block) & (by_group == block)) for block in np.unique(by_time)]
        # Nor is a later one, until the rows before it hold two classes.
        return [
            (np.flatnonzero(fit), np.flatnonzero(held)) for fit, held in folds if len(set(y[fit])) > 1 and held.any()
        ]
    count = min(count, int(np.bincount(y).max()), len(y) if units is None else len(np.unique(units)))
    if count < 2:
        return []
    if units is not None and len(np.unique(units)) > MOST_GROUPS_TO_BALANCE:
        _, first, unit = np.unique(units, return_index=True, return_inverse=True)
        of_units = make_folds(Rows(y[first]), count, seed)
        return [(np.flatnonzero(np.isin(unit, fit)), np.flatnonzero(np.isin(unit, held))) for fit, held in of_units]
    splitter = StratifiedKFold if units is None else StratifiedGroupKFold
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a class with fewer rows than folds
        made = splitter(count, shuffle=True, random_state=seed).split(y, y, units)
        return [(fit, held) for fit, held in made if len(held) and len(fit)]


def with_repeats(split: Split, y: np.ndarray, how: Splitting, seed: int) -> Split:
    """The split with the folds of each further repeat. Without groups, they are those of `RepeatedStratifiedKFold`."""
    scored, state = split.scored, np.random.RandomState(seed)
    rows = Rows(y, groups=split.groups).take(scored)
    _, *further = (make_folds(rows, how.folds, state) for _ in range(int(how.repeats)))
    folds = (tuple((scored[fit], scored[held]) for fit, held in each) for each in further)
    return replace(split, further_folds=tuple(filter(None, folds)))


def _time_blocks(numbers: np.ndarray, folds: int, drifts: bool) -> np.ndarray:
    """Each row's block: 0 for the earliest rows, which only fit, and then one for each fold."""
    if not drifts:
        return blocks_in_order(numbers, folds + 1)
    earlier = round(folds / RECENT_SHARE) - folds
    blocks = blocks_in_order(numbers, earlier + folds)
    return np.maximum(blocks - min(earlier, blocks.max()) + 1, 0)


def blocks_in_order(numbers: np.ndarray, count: int) -> np.ndarray:
    """Cuts rows into `count` blocks of about equal size, in the order of their numbers. Equal numbers share one."""
    return (pd.Series(numbers).rank(method="min").to_numpy(dtype=int) - 1) * count // len(numbers)


def first_of_each(y: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Marks one row for each class in each group."""
    return np.full(len(y), True) if groups is None else ~pd.DataFrame({"group": groups, "y": y}).duplicated().to_numpy()


def _class_agreement(y: np.ndarray, groups: np.ndarray) -> float:
    """How far two rows of one group agree in their class: 0 is by chance, and 1 is always."""
    counts = sparse.coo_array((np.ones(len(y)), (groups, y))).tocsr()
    sizes, chance = counts.sum(axis=1), ((np.bincount(y) / len(y)) ** 2).sum()
    if not (pairs := (sizes * (sizes - 1)).sum()) or chance == 1:
        return 0.0
    return max(0.0, float((counts.data * (counts.data - 1)).sum() / pairs - chance) / (1 - chance))


def design_effect(y: np.ndarray, groups: np.ndarray) -> float:
    """How many of these rows are worth one independent row (Kish, 1965)."""
    return 1 + float(np.bincount(groups)[groups].mean() - 1) * _class_agreement(y, groups)


def independent_rows(y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Marks a sample of each group's rows, as large as the number of independent rows that the group is worth."""
    sizes = np.bincount(groups)[groups]
    if (sizes == 1).all():
        return np.ones(len(groups), dtype=bool)
    worth = np.rint(sizes / (1 + (sizes - 1) * _class_agreement(y, groups)))
    shuffled = pd.Series(groups).sample(frac=1, random_state=0)
    return shuffled.groupby(shuffled).cumcount().sort_index().to_numpy() < worth
