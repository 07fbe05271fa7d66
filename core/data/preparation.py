"""From a table to the columns and the split that every board, search and triage uses, with the data checks applied."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError, counted, listing
from .checks import findings
from .checks.duplicates import equal_rows, find_copies
from .checks.entities import Entity, find_entities
from .checks.findings import Check
from .checks.leaks import Leak, find_leaks
from .checks.predictions import find_predictions, named_as_predictions
from .checks.shift import Shifts, find_shifts
from .dataset import FEWEST_TO_SPLIT, MOST_CLASSES, Dataset, TargetSpec
from .parts import TEST, TRAIN, UNUSED, VALIDATION, Rows, assign_parts, design_effect, first_of_each, joined, make_folds
from .roles import is_numeric, make_dataset, many_levels
from .splits import Split, Splitting
from .table import USABLE_KINDS, Table

LARGEST_GROUP = 0.25  # of the rows; two groupings that chain into more than this cannot both be followed
MOST_CHECKED_LABELS = 10


@dataclass(frozen=True, eq=False)
class Checked:
    table: Table  # with the rows of any test file after its own
    dataset: Dataset
    split: Split
    checks: tuple[Check, ...] = ()
    shifts: Shifts | None = None  # None where the rows are split at random


@dataclass(frozen=True, eq=False)
class _Structure:
    """What ties a table's rows together. It is found on all rows that have a label, whatever is dropped or merged."""

    index: pd.Index
    y: np.ndarray
    copies: np.ndarray | None
    entities: list[Entity]


def check_and_split(
    table: Table,
    task: TargetSpec,
    how: Splitting,
    seed: int,
    may_leak: bool = True,
    with_test_file: Callable[[Dataset], Table] | None = None,
) -> Checked:
    """`task` names its target. `with_test_file` adds a second file's rows, which must have a dataset's columns."""
    group, date = (None if name is None else table.column(name).name for name in (how.group, how.date))
    how = replace(how, group=group, date=date)
    dataset = make_dataset(table, task, [name for name in (group, date) if name], for_fitting=how.mode != "given")
    if dataset.only_scores or how.mode == "given":
        every = np.arange(len(dataset.y))
        return Checked(table, dataset, Split("given", every, every, every[:0], ()))

    vouched = {table.column(name).name for name in (*task.keep, *(task.features or ()))}
    kept = {table.column(name).name for name in task.keep}
    structure = _structure(table, task, dataset)
    asked = _asked_for(table, dataset, how, structure.index if how.checked else dataset.features.index)
    at = structure.index.get_indexer(dataset.features.index)
    entities = [entity for entity in structure.entities if entity.column != date]
    followed = [e for e in entities if how.checked and e.column not in (vouched if e.is_name else kept)]
    copies = structure.copies if how.checked and how.duplicates_together is None else None

    y, sealed = _for_splitting(dataset).y, None
    if how.checked:
        groups = _grouped(asked.groups, copies, followed)
        rows = replace(Rows(structure.y, groups, asked.times).take(at), y=y)
        # The seal follows all that was found, heeded or not, and no seed. So it stays put while the user works.
        whole = Rows(structure.y, _grouped(asked.groups, structure.copies, entities), asked.times)
        sealed = assign_parts(whole, how, 0)[at] == TEST if how.mode in ("holdout", "cv") else None
    else:
        rows = asked
    parts = _parts(dataset, rows, how, seed, sealed)

    ids = [entity.column for entity in followed if entity.is_name]
    dataset = _without(dataset, [name for name in ids if name in dataset.features])
    evidence = first_of_each(structure.y, _grouped(None, structure.copies, entities))[at]
    seen = np.flatnonzero(evidence & (parts < TEST))
    predictions = find_predictions(dataset.features, dataset.y, seen) if may_leak and not dataset.labels else []
    set_aside = [name for name in predictions if how.checked and name not in vouched]
    if len(set_aside) == dataset.features.shape[1]:
        raise InputError(
            f"The only columns to predict from, {listing(map(repr, set_aside), 6)}, look like predictions themselves. "
            "Judge them as scores made elsewhere (--scores), or name them as features (--keep)."
        )
    dataset = _without(dataset, set_aside)
    suspects = _suspects(table, task, dataset, [*ids, *set_aside, *filter(None, (group, date))]) if may_leak else None
    leaks = _leaks(suspects, seen) if suspects else []
    leaks = [leak for leak in leaks if all(name in dataset.features for name in leak.columns)]
    left_out = [leak for leak in leaks if how.checked and vouched.isdisjoint(leak.columns)]
    dataset = _without(dataset, [name for leak in left_out for name in leak.columns])

    checks = [findings.of_leak(leak, leak in left_out) for leak in leaks]
    if set_aside or (predictions and not how.checked and vouched.isdisjoint(predictions)):
        checks.append(findings.of_predictions(tuple(set_aside or predictions), bool(set_aside)))
    for entity in entities:
        if entity.column != group:
            checks.append(findings.of_entity(entity, _holds(rows.groups, entity.groups[at])))
    if structure.copies is not None:
        checks.append(findings.of_copies(structure.copies, _holds(rows.groups, structure.copies[at])))
    if task.pool_levels and (pooled := many_levels(table, dataset.columns.categories)):
        checks.append(findings.of_pooled_levels(pooled))
    if unused := int((parts == UNUSED).sum()):
        note = f"Left out {counted(unused, 'row')}, so that no group lies both before and after a date of the split."
        dataset = replace(dataset, notes=(*dataset.notes, note))

    if with_test_file:
        table = with_test_file(dataset)
        scored = make_dataset(table, replace(task, features=tuple(dataset.features.columns)))
        dataset = replace(scored, columns=dataset.columns, notes=tuple(dict.fromkeys(dataset.notes + scored.notes)))
        parts = np.append(parts, np.full(len(scored.y) - len(parts), VALIDATION))
    split = _split(dataset, rows, parts, how, seed)
    if how.mode in ("file", "train"):
        checks = _with_crossings(checks, table, dataset, split)
    shifts = (
        _shifts(table, dataset, split, checks, how) if how.mode == "file" or (date and how.mode == "holdout") else None
    )
    if shifts and shifts.found:
        checks.append(findings.of_shifts(shifts, f"{split.scored_name} rows"))
    return Checked(table, dataset, split, tuple(checks), shifts)


def _shifts(table: Table, dataset: Dataset, split: Split, checks: list[Check], how: Splitting) -> Shifts:
    """The date itself is bound to differ."""
    sides = (dataset.features.index[rows] for rows in (split.train, split.scored))
    before, after = (separate_cases(table.frame.loc[own], checks, how.group) for own in sides)
    names = [name for name in dataset.features if name != how.date]
    return find_shifts(before[names], after[names], dataset.columns.texts)


def separate_cases(rows: pd.DataFrame, checks: Sequence[Check], group: str | None) -> pd.DataFrame:
    """One row for each customer or the like, and for each set of copies."""
    entities = [*(check.columns[0] for check in checks if check.code == "groups"), *filter(None, [group])]
    for name in (name for name in entities if name in rows):
        rows = rows[~rows[name].duplicated() | rows[name].isna()]
    return rows.drop_duplicates() if any(check.code == "duplicates" for check in checks) else rows


def _with_crossings(checks: list[Check], table: Table, dataset: Dataset, split: Split) -> list[Check]:
    """No split can part the rows here, so those that recur among the scored ones are counted."""
    found = []
    for check in checks:
        if check.code in ("groups", "duplicates"):
            values = (
                table.frame.loc[dataset.features.index, check.columns[0]]
                if check.columns
                else pd.Series(equal_rows(dataset.features))
            )
            shared = values.iloc[split.scored].dropna().isin(values.iloc[split.train]).sum()
            check = findings.with_rows_scored(check, int(shared), len(split.scored))
        found.append(check)
    return found


def _structure(table: Table, task: TargetSpec, dataset: Dataset) -> _Structure:
    targets = dataset.targets
    values = table.frame[targets[0]].dropna()
    if is_numeric(table, targets[0]) and values.nunique() > (MOST_CLASSES if task.cut is None else 12):
        values = (values.rank(method="min") - 1) * np.clip(len(values) // 20, 1, 10) // len(values)
    y = pd.factorize(values, sort=True)[0]
    # A row's copy may have another score, and putting scores on the board must not move the seal.
    others = {*targets, *dataset.score_columns, *named_as_predictions(table.frame)}
    names = [column.name for column in table.columns if column.kind in USABLE_KINDS and column.name not in others]
    features = table.frame.loc[values.index, names]
    texts = [column.name for column in table.columns if column.kind == "text"]
    copies = find_copies(features, y, texts)
    entities = find_entities(table, features, y, first_of_each(np.zeros(len(y)), copies))
    # Rows can differ only in their ids, or in columns that the models do not see.
    ids = {entity.column for entity in entities if entity.is_name}
    if (seen := [name for name in names if name in dataset.features and name not in ids]) != names:
        copies = joined(copies, find_copies(features[seen], y, texts))
    return _Structure(values.index, y, copies, entities)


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
    return Rows(_for_splitting(dataset).y, joined(numbered(how.group), equal), numbered(how.date))


def _grouped(asked: np.ndarray | None, copies: np.ndarray | None, entities: list[Entity]) -> np.ndarray | None:
    groups = asked
    for own in (*(entity.groups for entity in entities), copies):
        if own is not None and (both := joined(groups, own)) is not None:
            largest = max(LARGEST_GROUP * len(own), 0 if groups is None else np.bincount(groups).max())
            groups = both if groups is None or np.bincount(both).max() <= largest else groups
    return groups


def _holds(groups: np.ndarray | None, inner: np.ndarray) -> bool:
    """Whether no inner group is cut."""
    return groups is not None and len(pd.unique(inner * (groups.max() + 1) + groups)) == len(pd.unique(inner))


def _parts(dataset: Dataset, rows: Rows, how: Splitting, seed: int, sealed: np.ndarray | None) -> np.ndarray:
    if how.mode in ("train", "file"):
        return np.full(len(dataset.y), TRAIN)
    dataset = _for_splitting(dataset)
    if (dataset.counts >= FEWEST_TO_SPLIT).sum() < 2:
        found = listing(f"'{c}' has {counted(n, 'row')}" for c, n in zip(dataset.classes, dataset.counts, strict=True))
        raise InputError(
            f"A split needs two classes with at least {FEWEST_TO_SPLIT} rows each, and {found}. "
            "Add rows, choose another target, or score on the training rows."
        )
    if rows.units is not None and (count := rows.units.max() + 1) < FEWEST_TO_SPLIT:
        raise InputError(f"The rows form only {counted(count, 'group')}, too few to split by. Split them another way.")
    return assign_parts(rows, how, seed, sealed)


def _for_splitting(dataset: Dataset) -> Dataset:
    """With many labels, the split follows the first, so that it stays put when another is shown."""
    return dataset if dataset.labels is None else dataset.showing(dataset.labels.names[0])


def _suspects(table: Table, task: TargetSpec, dataset: Dataset, reserved: list[str]) -> Dataset | None:
    """The columns to seek leaks among. Those that the user has left out count too, so that no finding moves with them.

    None for a table of two features: it is a picture to look at, and one of them may well decide the class.
    """
    if task.left_out:
        with contextlib.suppress(InputError):  # such a column may be unusable
            dataset = make_dataset(table, replace(task, left_out=()), reserved)
    retyped = [name for name, kind in table.reading.kinds if kind not in USABLE_KINDS]
    return dataset if dataset.features.shape[1] + len(retyped) > 2 else None


def _leaks(dataset: Dataset, rows: np.ndarray) -> list[Leak]:
    shown = map(dataset.showing, dataset.labels.names[:MOST_CHECKED_LABELS]) if dataset.labels else [dataset]
    return list({leak.columns: leak for each in shown for leak in find_leaks(each, rows)}.values())


def _without(dataset: Dataset, names: list[str]) -> Dataset:
    if not (kept := [name for name in dataset.features.columns if name not in names]):
        raise InputError(
            f"No column is left to predict from, since {listing(map(repr, names), 6)} would give the answer away. "
            "To use a column all the same, name it as a feature (--keep)."
        )
    return dataset.only(kept) if names else dataset


def _split(dataset: Dataset, rows: Rows, parts: np.ndarray, how: Splitting, seed: int) -> Split:
    """`rows` describes the table's own rows, which any test file's follow."""
    y = _for_splitting(dataset).y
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
    stratified = how.mode in ("holdout", "cv") and rows.units is None and dataset.labels is None
    split = Split(how.mode, train, scored, np.flatnonzero(parts == TEST), folds, stratified)
    if (units := rows.units) is None:
        return split
    units = np.append(units, len(units) + np.arange(len(y) - len(units)))
    effect = 1.0 if rows.groups is None else design_effect(y[scored], units[scored])
    return replace(split, groups=units, in_time=rows.times is not None, design_effect=effect)
