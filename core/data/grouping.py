"""Which rows a split must keep together: those that the user has grouped, copies, and the rows of one entity."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError, counted
from .checks.duplicates import equal_rows, find_copies
from .checks.entities import Entity, find_entities
from .checks.predictions import named_as_predictions
from .dataset import FEWEST_TO_SPLIT, MOST_CLASSES, Dataset, TargetSpec
from .edition_2.predictions import named_as_predictions as named_in_edition_2
from .parts import TEST, Rows, assign_parts, first_of_each, joined
from .roles import is_numeric
from .splits import Splitting
from .table import USABLE_KINDS, Table

LARGEST_GROUP = 0.25  # of the rows; two groupings that chain into more than this cannot both be followed


@dataclass(frozen=True, eq=False)
class Structure:
    """What ties a table's rows together: copies, and entities such as a customer with several rows.

    It is found on all rows that have a label, whatever is dropped or merged.
    """

    index: pd.Index
    y: np.ndarray
    copies: np.ndarray | None
    entities: list[Entity]
    in_dataset: np.ndarray  # the dataset's rows, as positions among these

    @property
    def separate(self) -> np.ndarray:
        """Marks one of the dataset's rows for each class of each entity or set of copies."""
        return first_of_each(self.y, _grouped(None, self.copies, self.entities))[self.in_dataset]


def find_structure(table: Table, task: TargetSpec, dataset: Dataset, date: str | None) -> Structure:
    """Finds the copies and the entities among a table's rows.

    The `date` that a split follows is no entity, however it repeats.
    """
    targets = dataset.targets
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
    entities = find_entities(table, features, y, originals=first_of_each(np.zeros(len(y)), copies))
    # Rows can differ only in their ids, or in columns that the models do not see.
    ids = {entity.column for entity in entities if entity.is_name}
    if (seen := [name for name in names if name in dataset.features and name not in ids]) != names:
        copies = joined(copies, find_copies(features[seen], y, texts))
    return Structure(
        index=values.index,
        y=y,
        copies=copies,
        entities=[entity for entity in entities if entity.column != date],
        in_dataset=values.index.get_indexer(dataset.features.index),
    )


def grouped_rows(
    table: Table, dataset: Dataset, structure: Structure, how: Splitting, followed: list[Entity]
) -> tuple[Rows, np.ndarray | None]:
    """The dataset's rows with their groups and times, and which are sealed; None leaves that to the seed."""
    if how.seed_seals:
        return _asked_for(table, dataset, how, dataset.features.index), None
    asked = _asked_for(table, dataset, how, structure.index)
    copies = structure.copies if how.checked and how.duplicates_together is None else None
    rows = Rows(structure.y, _grouped(asked.groups, copies, followed), asked.times)
    rows = replace(rows.take(structure.in_dataset), y=dataset.for_splitting.y)
    if how.mode not in ("holdout", "cv"):
        return rows, None
    # The seal follows all that was found, heeded or not, and no seed. So it stays put while the user works.
    return rows, assign_parts(whole_rows(table, dataset, structure, how), how, seed=0)[structure.in_dataset] == TEST


def whole_rows(table: Table, dataset: Dataset, structure: Structure, how: Splitting) -> Rows:
    """All the structure's rows, with the user's groups and times, and every group that was found."""
    asked = _asked_for(table, dataset, how, structure.index)
    return Rows(structure.y, _grouped(asked.groups, structure.copies, structure.entities), asked.times)


def keeps_whole(groups: np.ndarray | None, inner: np.ndarray) -> bool:
    """Whether each of the `inner` groups lies wholly inside one of `groups`. Both have a number for each row."""
    return groups is not None and len(pd.unique(inner * (groups.max() + 1) + groups)) == len(pd.unique(inner))


def _asked_for(table: Table, dataset: Dataset, how: Splitting, index: pd.Index) -> Rows:
    """The groups and times that the user named, for these rows of the table."""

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
        if codes.max() + 1 < FEWEST_TO_SPLIT and how.mode in ("holdout", "cv"):
            found = counted(codes.max() + 1, "different value")
            raise InputError(f"'{name}' has only {found}, too few to split by. Choose another.")
        return codes

    equal = equal_rows(table.frame.loc[index, dataset.features.columns]) if how.duplicates_together else None
    return Rows(dataset.for_splitting.y, joined(numbered(how.group), equal), numbered(how.date))


def _grouped(asked: np.ndarray | None, copies: np.ndarray | None, entities: list[Entity]) -> np.ndarray | None:
    groups = asked
    for grouping in (*(entity.groups for entity in entities), copies):
        if grouping is not None and (both := joined(groups, grouping)) is not None:
            largest = max(LARGEST_GROUP * len(grouping), 0 if groups is None else np.bincount(groups).max())
            groups = both if groups is None or np.bincount(both).max() <= largest else groups
    return groups
