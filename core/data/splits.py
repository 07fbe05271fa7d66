"""Which rows fit the models, which score them, and which stay sealed."""

import warnings
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from ..errors import InputError, counted, listing, unknown
from ..parameters import Integer, Real, resolve
from .dataset import FEWEST_TO_SPLIT, Dataset
from .sources import Upload

Mode = Literal["holdout", "cv", "train", "file"]
Scoring = Mode | Literal["given"]  # "given": columns of scores made elsewhere, judged on every row
Fold = tuple[np.ndarray, np.ndarray]  # rows that fit, rows that score
TRAIN, VALIDATION, TEST = 0, 1, 2
MOST_GROUPS_TO_BALANCE = 500  # StratifiedGroupKFold is slow, and so many groups even out by themselves

# fmt: off
KNOBS = (
    Real("validation", 0.05, 0.5, default=0.2, step=0.05, label="Validation share",
         help="Rows that score the models on the board."),
    Real("test", 0, 0.4, default=0.2, step=0.05, label="Sealed test share",
         help="Rows that nothing touches until you open them."),
    Integer("folds", 2, 20, default=5, label="Folds", help="Parts for cross-validation, here and in searches."),
)
# fmt: on


@dataclass(frozen=True)
class Splitting:
    mode: Mode = "holdout"
    validation: float = 0.2
    test: float = 0.2
    folds: int = 5
    group: str | None = None  # rows that share this column's value stay on one side
    date: str | None = None  # earlier rows fit, later rows score
    duplicates_together: bool = False
    test_file: Upload | None = None

    def __post_init__(self) -> None:
        if self.mode not in get_args(Mode):
            raise unknown("way of scoring", self.mode, get_args(Mode))
        resolve(KNOBS, {knob.name: getattr(self, knob.name) for knob in KNOBS}, "split")
        if (self.mode == "file") != (self.test_file is not None):
            raise InputError("A test file is its own way of scoring. Give a test file or another way, not both.")
        if "" in (self.group, self.date):
            raise InputError("A split cannot follow a column with no name. Name the column, or split at random.")
        if (self.group is not None) + (self.date is not None) + self.duplicates_together > 1:
            raise InputError("A split can follow a group, a date or duplicate rows, but only one of them. Choose one.")


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in a dataset."""

    mode: Scoring
    train: np.ndarray
    scored: np.ndarray
    test: np.ndarray
    folds: tuple[Fold, ...]  # inside the training rows
    stratified: bool = False  # each part was picked row by row to have the class mix of the whole

    @property
    def unsealed(self) -> np.ndarray:
        return np.union1d(self.train, self.scored)

    @property
    def held_out(self) -> np.ndarray:
        """The training rows that the folds score."""
        return np.sort(np.concatenate([held for _, held in self.folds]))

    @property
    def scored_name(self) -> str:
        names = {"holdout": "validation", "cv": "out-of-fold", "train": "training", "file": "test-file"}
        return names.get(self.mode, "scored")

    @property
    def description(self) -> str:
        caveat = {
            "cv": f" ({len(self.folds)} folds; regions come from one fit on all of them)",
            "train": " (optimistic: the same rows fitted the models)",
        }.get(self.mode, "")
        return counted(len(self.scored), f"{self.scored_name} row") + caveat


def duplicate_groups(features: pd.DataFrame) -> np.ndarray:
    """One number for each set of rows whose features are all equal."""
    return pd.factorize(pd.util.hash_pandas_object(features, index=False))[0]


def assign_parts(dataset: Dataset, table: pd.DataFrame, how: Splitting, seed: int) -> np.ndarray:
    """TRAIN, VALIDATION or TEST for each row."""
    if how.mode == "train":
        return np.full(len(dataset.y), TRAIN)
    if (dataset.counts >= FEWEST_TO_SPLIT).sum() < 2:
        found = listing(f"'{c}' has {counted(n, 'row')}" for c, n in zip(dataset.classes, dataset.counts, strict=True))
        raise InputError(
            f"A split needs two classes with at least {FEWEST_TO_SPLIT} rows each, and {found}. "
            "Add rows, choose another target, or score on the training rows."
        )
    rng = np.random.default_rng(seed)
    units = _units(dataset, table, how)
    if units is None:
        return _stratified(dataset.y, np.ones(len(dataset.y)), how, rng)
    sizes = np.bincount(units)
    if len(sizes) < FEWEST_TO_SPLIT:
        what = f"'{how.group or how.date}' has" if how.group or how.date else "The rows have"
        raise InputError(f"{what} only {counted(len(sizes), 'different value')}, too few to split by. Choose another.")
    if how.date is not None:
        return _in_order(sizes, how)[units]
    # A group counts towards its rarest class, so that rare classes reach every part.
    by_rarity = np.argsort(-dataset.counts[dataset.y], kind="stable")
    strata = pd.Series(dataset.y[by_rarity]).groupby(units[by_rarity]).last().to_numpy()
    if np.bincount(strata).max() < FEWEST_TO_SPLIT:
        strata = np.zeros_like(strata)
    return _stratified(strata, sizes, how, rng)[units]


def make_split(dataset: Dataset, table: pd.DataFrame, parts: np.ndarray, how: Splitting, seed: int) -> Split:
    train = np.flatnonzero(parts != TEST if how.mode == "cv" else parts == TRAIN)
    if len(np.unique(dataset.y[train])) < 2:
        raise InputError("The training rows hold only one class. Split the rows another way, or add rows.")
    units = _units(dataset, table, how)
    folds = folds_of(train, dataset.y, None if units is None else units[train], how, seed)
    if how.mode == "cv":
        if not folds:
            raise InputError("There are too few rows or groups to cross-validate. Use validation rows instead.")
        scored = np.sort(np.concatenate([score for _, score in folds]))
    else:
        scored = train if how.mode == "train" else np.flatnonzero(parts == VALIDATION)
    if len(scored) == 0:
        raise InputError("No rows are left to score the models. Split the rows another way, or add rows.")
    stratified = how.mode in ("holdout", "cv") and units is None and dataset.labels is None
    return Split(how.mode, train, scored, np.flatnonzero(parts == TEST), folds, stratified)


def _units(dataset: Dataset, table: pd.DataFrame, how: Splitting) -> np.ndarray | None:
    """Numbers the sets of rows that must stay together; for dates, in time order."""
    if how.duplicates_together:
        return duplicate_groups(dataset.features)
    if (name := how.group or how.date) is None:
        return None
    values = table.loc[dataset.features.index, name]
    if how.date is not None and pd.api.types.is_string_dtype(values):
        raise InputError(f"'{name}' holds neither dates nor numbers, so it cannot order the rows. Choose another.")
    if gaps := int(values.isna().sum()):
        raise InputError(f"'{name}' is missing in {counted(gaps, 'row')}, so it cannot guide the split. Fill them in.")
    return pd.factorize(values, sort=True)[0]


def _stratified(strata: np.ndarray, sizes: np.ndarray, how: Splitting, rng: np.random.Generator) -> np.ndarray:
    parts = np.full(len(strata), TRAIN)
    # One shuffle of all units, so that renaming or merging a class leaves the other classes' rows in place.
    order = rng.permutation(len(strata))
    for stratum in np.unique(strata):
        members = order[strata[order] == stratum]
        if len(members) >= FEWEST_TO_SPLIT:
            parts[members] = _in_order(sizes[members], how)
    return parts


def _in_order(sizes: np.ndarray, how: Splitting) -> np.ndarray:
    """Cuts a run of units into train, validation and test by their rows, with at least one unit in each."""
    middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    test = int(np.clip((middles > 1 - how.test).sum(), 1, len(sizes) - 2)) if how.test else 0
    train = int(np.clip((middles <= 1 - how.test - how.validation).sum(), 1, len(sizes) - test - 1))
    return np.repeat([TRAIN, VALIDATION, TEST], [train, len(sizes) - train - test, test])


def folds_of(rows: np.ndarray, y: np.ndarray, units: np.ndarray | None, how: Splitting, seed: int) -> tuple[Fold, ...]:
    """Folds of these rows. `units` has a number for each of them; those that share one stay together."""
    return tuple((rows[fit], rows[score]) for fit, score in _folds(y[rows], units, how, seed))


def _folds(y: np.ndarray, units: np.ndarray | None, how: Splitting, seed: int) -> list[Fold]:
    if how.date is not None and units is not None:
        # Each fold is scored by models that saw only earlier rows, so the first block is never scored.
        blocks = (pd.Series(units).rank(method="min").to_numpy() - 1) * (how.folds + 1) // len(y)
        # Nor is a later one, until the rows before it hold two classes.
        ready = [block for block in np.unique(blocks) if len(np.unique(y[blocks < block])) > 1]
        return [(np.flatnonzero(blocks < block), np.flatnonzero(blocks == block)) for block in ready]
    count = min(how.folds, int(np.bincount(y).max()), len(y) if units is None else len(np.unique(units)))
    if count < 2:
        return []
    if units is not None and len(np.unique(units)) > MOST_GROUPS_TO_BALANCE:
        _, first, unit = np.unique(units, return_index=True, return_inverse=True)
        of_units = _folds(y[first], None, how, seed)
        return [(np.flatnonzero(np.isin(unit, fit)), np.flatnonzero(np.isin(unit, held))) for fit, held in of_units]
    splitter = StratifiedKFold if units is None else StratifiedGroupKFold
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a class with fewer rows than folds
        folds = splitter(count, shuffle=True, random_state=seed).split(y, y, units)
        return [(fit, score) for fit, score in folds if len(score) and len(fit)]
