"""Which rows a split must keep together: those that the user has grouped, copies, and the groups that were found."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ..errors import InputError, counted
from .checks.duplicates import equal_rows, find_copies
from .checks.groups.grouping import Grouping
from .checks.groups.search import LARGEST_GROUP, find_groupings
from .checks.predictions import named_as_predictions
from .dataset import FEWEST_TO_SPLIT, MOST_CLASSES, Dataset, TargetSpec
from .edition_2.entities import find_entities
from .edition_2.predictions import named_as_predictions as named_in_edition_2
from .parts import TEST, Rows, assign_parts, first_of_each, joined
from .roles import is_numeric, make_dataset
from .sealing import Basis
from .splits import Splitting
from .table import USABLE_KINDS, Table

# What each table was last searched for, and the groupings found. The search is slow, and most edits do not change it.
_LAST_SEARCH: WeakKeyDictionary[Table, tuple[object, list[Grouping]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Structure:
    """What ties a table's rows together: copies, and groupings such as the rows of each customer.

    It is found on all rows that have a label, whatever is dropped, merged or filtered.
    """

    index: pd.Index
    y: np.ndarray
    copies: np.ndarray | None
    groupings: list[Grouping]
    in_dataset: np.ndarray  # the dataset's rows, as positions among these

    @property
    def separate(self) -> np.ndarray:
        """Marks one of the dataset's rows for each class of each case or set of copies. A block of runs holds many."""
        cases = [grouping for grouping in self.groupings if grouping.kind != "runs"]
        return first_of_each(self.y, _grouped(None, self.copies, cases))[self.in_dataset]


def find_structure(basis: Basis, task: TargetSpec, dataset: Dataset, how: Splitting, uploaded: bool) -> Structure:
    """Finds the copies and the groupings among a table's rows.

    Rows that were not `uploaded` are known to be independent, however they clump.
    """
    table, targets = basis.table, dataset.targets
    values = table.frame[targets[0]].dropna()
    if is_numeric(table, targets[0]) and values.nunique() > (MOST_CLASSES if task.cut is None else 12):
        values = (values.rank(method="min") - 1) * np.clip(len(values) // 20, 1, 10) // len(values)
    y = pd.factorize(values, sort=True)[0]
    # A row's copy may have another score, and putting scores on the board must not move the seal.
    scores = named_as_predictions(table.frame, targets) if task.rules > 2 else named_in_edition_2(table.frame)
    others = {*targets, *dataset.score_columns, *scores}
    names = [column.name for column in table.columns if column.kind in USABLE_KINDS and column.name not in others]
    features = table.frame.loc[values.index, names]
    texts = [column.name for column in table.columns if column.kind == "text"]
    copies = find_copies(features, y, texts)
    if task.rules == 2:
        groupings = find_entities(table, features, y, originals=first_of_each(np.zeros(len(y)), copies))
    elif not uploaded:
        groupings = []
    else:
        asked = (targets, task.cut, names, how.group, how.date, basis.derived_labels)
        if (last := _LAST_SEARCH.get(table)) is None or last[0] != asked:
            found = find_groupings(table, features, y, copies=copies, how=how, derived=basis.derived_labels)
            last = _LAST_SEARCH[table] = asked, found
        groupings = last[1]
    # Rows can differ only in their ids, or in columns that the models do not see.
    ids = {grouping.columns[0] for grouping in groupings if grouping.is_name}
    if (seen := [name for name in names if name in basis.features and name not in ids]) != names:
        copies = joined(copies, find_copies(features[seen], y, texts))
    return Structure(
        index=values.index,
        y=y,
        copies=copies,
        groupings=[grouping for grouping in groupings if how.date not in grouping.columns],
        in_dataset=values.index.get_indexer(dataset.features.index),
    )


def followed_groupings(
    structure: Structure, how: Splitting, vouched: Collection[str], kept: Collection[str]
) -> list[Grouping]:
    """The groupings that the split keeps whole, which are those that the user has not overruled.

    Naming an id as a feature (`vouched`) overrules it. A measurement is a feature anyway, so it must be `kept`.
    """

    def overruled(grouping: Grouping) -> bool:
        if grouping.kind == "column":
            return grouping.columns[0] in (vouched if grouping.is_name else kept)
        return grouping.kind in how.let_cross

    return [grouping for grouping in structure.groupings if how.checked and not overruled(grouping)]


def grouped_rows(
    basis: Basis, dataset: Dataset, structure: Structure, how: Splitting, followed: list[Grouping]
) -> tuple[Rows, pd.Index | None]:
    """The dataset's rows with their groups and times, and the table's sealed rows; None leaves those to the seed."""
    if how.seed_seals:
        return _asked_for(basis, dataset, how, dataset.features.index), None
    asked = _asked_for(basis, dataset, how, structure.index)
    copies = structure.copies if how.checked and how.duplicates_together is None else None
    rows = replace(asked, y=structure.y, groups=_grouped(asked.groups, copies, followed))
    rows = replace(rows.take(structure.in_dataset), y=dataset.for_splitting.y)
    if how.mode not in ("holdout", "cv"):
        return rows, None
    # The seal follows all that was found, heeded or not, and no seed. So it stays put while the user works.
    return rows, structure.index[assign_parts(whole_rows(basis, dataset, structure, how), how, seed=0) == TEST]


def sealed_by_seed(basis: Basis, task: TargetSpec, how: Splitting, seed: int) -> pd.Index | None:
    """The table's rows that the seed would seal if there were no filter, as it does in format 1.

    None if the rows cannot be split without the filter, so that there is no seal to keep.
    """
    task = replace(task, features=basis.features or None, keep=(), left_out=(), scores=(), turned=())
    try:
        whole = make_dataset(basis.dated, task)
        parts = assign_parts(_asked_for(basis, whole, how, whole.features.index), how, seed)
    except InputError:
        return None
    return whole.features.index[parts == TEST]


def whole_rows(basis: Basis, dataset: Dataset, structure: Structure, how: Splitting) -> Rows:
    """All the structure's rows, with the user's groups and times, and every group that was found."""
    asked = _asked_for(basis, dataset, how, structure.index)
    return replace(asked, y=structure.y, groups=_grouped(asked.groups, structure.copies, structure.groupings))


def _asked_for(basis: Basis, dataset: Dataset, how: Splitting, index: pd.Index) -> Rows:
    """The groups and times that the user named, for these rows of the table."""
    table = basis.dated

    def numbered(name: str | None) -> np.ndarray | None:
        if name is None:
            return None
        values = table.frame.loc[index, name]
        if name == how.date and pd.api.types.is_string_dtype(values):
            raise InputError(f"'{name}' holds neither dates nor numbers, so it cannot order the rows. Choose another.")
        if gaps := int(values.loc[dataset.features.index].isna().sum()):
            raise InputError(
                f"'{name}' is missing in {counted(gaps, 'row')}, so it cannot guide the split. Fill them in."
            )
        codes = pd.factorize(values, sort=True, use_na_sentinel=False)[0]
        if basis.rules > 2 and (lacking := values.isna().to_numpy()).any():
            # These rows are filtered out or dropped. As one late date or one large group, they could fill the test.
            known = np.flatnonzero(~lacking)
            codes[lacking] = codes[np.random.default_rng(0).choice(known, lacking.sum())]
        if codes.max() + 1 < FEWEST_TO_SPLIT and how.mode in ("holdout", "cv"):
            found = counted(codes.max() + 1, "different value")
            raise InputError(f"'{name}' has only {found}, too few to split by. Choose another.")
        return codes

    features = list(basis.features) or [name for name in table.frame if name not in dataset.targets]
    equal = equal_rows(table.frame.loc[index, features]) if how.duplicates_together else None
    groups = joined(numbered(how.group), equal)
    return Rows(dataset.for_splitting.y, groups, numbered(how.date), whole_dates=basis.rules > 2)


def _grouped(asked: np.ndarray | None, copies: np.ndarray | None, groupings: list[Grouping]) -> np.ndarray | None:
    """Joins the user's groups with the groupings and the copies, passing over any that would make one too large."""
    groups = asked
    for grouping in (*(each.groups for each in groupings), copies):
        if grouping is not None and (both := joined(groups, grouping)) is not None:
            largest = max(LARGEST_GROUP * len(grouping), 0 if groups is None else np.bincount(groups).max())
            groups = both if groups is None or np.bincount(both).max() <= largest else groups
    return groups
