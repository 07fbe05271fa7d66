"""Turns a table into a dataset of features and class codes, by the roles that its columns are given."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError, counted, listing, unknown
from .dataset import (
    FEWEST_TO_SPLIT,
    LARGEST,
    MOST_CLASSES,
    MOST_LEVELS,
    POSITION,
    UNSPACED,
    Columns,
    Dataset,
    TargetSpec,
    find_label,
    model_inputs,
)
from .edition_2_target import guess_target as old_guess_target
from .labels import likely_labels, read_labels
from .number_codes import possible_codes
from .positive import event_class
from .scores import given_scores
from .table import USABLE_KINDS, Table
from .target import guess_target

# The advice that ends a dataset's warnings, by which a button for it is found.
DROP_OR_MERGE = "Drop it or merge it by clicking the target in the question, or with --drop or --merge."
NAME_AS_LABELS = "If so, name them all as labels on the Data page, or with --labels."


def target_of(table: Table, task: TargetSpec) -> str:
    """The name of the target column: the chosen one, or else a guess. Raises InputError if there is none."""
    if task.target is not None:
        return table.column(task.target).name
    if task.labels:
        return table.column(task.labels[0]).name
    guessing = guess_target if task.rules > 2 else old_guess_target
    # No step sways the guess, unless the file has no column that could be the target.
    if (guess := guessing(table.unshaped) or (guessing(table) if table.before_steps else None)) is None:
        names = listing(column.name for column in table.columns)
        for column in reversed(table.columns):
            if column.kind == "constant" and not is_numeric(table, column.name):
                _check_classes(column.name, table.labels(column.name).dropna().unique())
        raise InputError(f"No column looks like a class label. Name the target; the columns are {names}.")
    return guess


def is_numeric(table: Table, name: str) -> bool:
    """Whether a column was read as numbers."""
    return pd.api.types.is_float_dtype(table.frame[name])


def target_labels(table: Table, name: str) -> dict[str, int]:
    """The number of rows with each label of a column, in order; empty if there are too many labels to list."""
    if table.column(name).distinct > 10 * MOST_CLASSES:
        return {}
    counts = table.kept_rows.labels(name).value_counts()
    return {label: int(counts[label]) for label in table.ordered(name, counts.index)}


def class_labels(table: Table, task: TargetSpec) -> pd.Series:
    """Each row's class after cutting, merging and dropping; NaN where it has none."""
    target = target_of(table, task)
    values = table.frame[target]
    numeric = is_numeric(table, target)
    if task.cut is not None:
        if task.dropped or task.groups:
            raise InputError("A cut makes two classes, so there are none to drop or merge. Use one or the other.")
        if not numeric:
            raise InputError(f"'{target}' does not hold numbers, so it cannot be cut. Group its classes instead.")
        sides = np.where(values > task.cut, f"over {task.cut:.12g}", f"{task.cut:.12g} or less")
        return pd.Series(sides, index=values.index).where(values.notna())
    distinct = table.column(target).distinct
    fractions = numeric and bool((values.dropna() % 1 != 0).any())
    if numeric and (distinct > MOST_CLASSES or (distinct > 12 and (fractions or distinct > len(values) / 3))):
        raise InputError(
            f"'{target}' is continuous: it has {distinct:,} different numbers, and a classifier needs classes "
            f"(at most {MOST_CLASSES}). Cut it at a value (its median is {values.median():.6g}), "
            "or choose another target."
        )
    labels = table.labels(target)
    present = labels.dropna().unique().tolist()
    labels = labels.mask(labels.isin([find_label(label, present) for label in task.dropped]))
    groups = [table.ordered(target, {find_label(label, present) for label in group}) for group in task.groups]
    if len(set().union(*groups)) < sum(map(len, groups)):
        raise InputError("A class can be merged only once. Name all the classes that belong together in one group.")
    return labels.replace({label: " + ".join(group) for group in groups for label in group})


def make_dataset(table: Table, task: TargetSpec, reserved: Sequence[str] = (), for_fitting: bool = True) -> Dataset:
    """Takes the features and the class codes from a table, as the task asks.

    `reserved` columns have another role, such as grouping the split, so they are features only when named. Unless it is
    `for_fitting`, there are no warnings of what would only mislead a fit.
    """
    target, table = target_of(table, task), table.kept_rows
    codes = possible_codes(table) if task.rules > 2 else ()
    if task.labels:
        return replace(_with_labels(table, task, reserved), possible_codes=codes)
    labels = class_labels(table, task)
    scores = given_scores(table, task.scores, target) if task.scores else None
    kept = labels.notna().to_numpy()
    if scores is not None:
        kept = kept & scores.notna().all(axis=1).to_numpy()
    if stray := [name for name in task.turned if scores is None or table.column(name).name not in scores]:
        raise InputError(f"'{stray[0]}' is not judged as a column of scores, so it cannot be turned. Name one that is.")
    found = table.ordered(target, [*labels[kept].unique(), *task.absent])
    if len(found) < 2 and table.shaping.sways_classes([target]):
        raise too_few_after_steps(table, target)
    _check_classes(target, found)
    y = pd.Categorical(labels[kept], categories=found).codes.astype(np.int64)
    classes = tuple(dict(task.class_names).get(label, label) for label in found)
    if len(set(classes)) < len(classes):
        raise InputError("Two classes cannot share a name. Choose another, or merge them.")

    score_columns = () if scores is None else tuple(scores)
    if scores is not None and not task.challengers:
        features, columns = scores[kept], Columns(score_columns)
    else:
        if clash := [name for name in task.features or () if table.column(name).name in score_columns]:
            raise InputError(f"'{clash[0]}' is on the board as scores, so it cannot be a feature too. Choose one.")
        names = feature_names(table, task, (target, *score_columns), reserved)
        features, columns = _typed(table, task, table.frame[names] if kept.all() else table.frame.loc[kept, names])
    notes = []
    if unlabelled := int(labels.isna().sum()):
        notes.append(f"Left out {counted(unlabelled, 'row')} whose '{target}' is missing or dropped.")
    dataset = Dataset(features.rename_axis(POSITION), columns, target, y=y, classes=classes, notes=tuple(notes))
    dataset = replace(dataset, named=tuple(name for label, name in task.class_names if label in found))
    if not task.by_rarity:
        dataset = replace(dataset, fixed_positive=_event(table, dataset, found))
    if scores is not None:
        turned = tuple(table.column(name).name for name in task.turned)
        unbounded = tuple(name for name in score_columns if not scores[name][kept].between(0, 1).all())
        dataset = replace(dataset, score_columns=score_columns, unbounded=unbounded, turned=turned)
    warnings = []
    if unscored := int((~kept).sum()) - unlabelled:
        warnings.append(f"Left out {counted(unscored, 'row')} with no score, for every model.")
    if for_fitting and not dataset.only_scores:
        warnings += [*_rare_class_warnings(dataset), *_label_warnings(table, dataset)]
    return replace(dataset, warnings=tuple(warnings), possible_codes=codes)


def _event(table: Table, dataset: Dataset, labels: Sequence[str]) -> int | None:
    """The class that stands for the event. It goes by the file's own names, so that renaming changes nothing."""
    code = event_class(table.column(dataset.target).notation.heading or dataset.target, labels)
    too_few = code is not None and len(labels) > 2 and dataset.counts[code] < FEWEST_TO_SPLIT
    return None if too_few else code


def _with_labels(table: Table, task: TargetSpec, reserved: Sequence[str]) -> Dataset:
    """Makes the dataset of a task that has several yes-or-no targets."""
    if task.scores:
        raise InputError("Columns of scores can be judged against one target only. Give one target, not labels.")
    labels, kept = read_labels(table, list(dict.fromkeys(table.column(name).name for name in task.labels)))
    if (target := target_of(table, task)) not in labels.names:
        raise unknown("label", target, labels.names)
    names, notes = feature_names(table, task, labels.names, reserved), []
    features, columns = _typed(table, task, table.frame.loc[kept, names].rename_axis(POSITION))
    if not kept.all():
        notes.append(f"Left out {counted(int((~kept).sum()), 'row')} with a missing label.")
    dataset = Dataset(features, columns, target, y=np.empty(0), classes=(), notes=tuple(notes), labels=labels)
    return dataset.showing(target)


def _label_warnings(table: Table, dataset: Dataset) -> tuple[str, ...]:
    """The warning that some features look like further labels, if any do."""
    others = [name for name in likely_labels(table, dataset.target) if name in dataset.features]
    advice = (
        f"The features {listing(others, 6)} look like further labels, which would give the answer away. "
        + NAME_AS_LABELS
    )
    return (advice,) if others else ()


def too_few_after_steps(table: Table, target: str) -> InputError:
    """The error for steps that leave too little to learn from. It names no class, which may be a sealed row's."""
    steps = listing(step.title for step in table.shaping.filters) or f"the step that makes '{target}'"
    return InputError(
        f"After {steps}, '{target}' does not have two classes with at least {FEWEST_TO_SPLIT} rows each to learn from. "
        "Rows that are in the sealed test do not count, and no filter moves one out of it. Change the steps, or choose "
        "another target."
    )


def _check_classes(target: str, classes: Sequence[str]) -> None:
    """Raises InputError if the target has fewer than two classes, or too many."""
    if len(classes) < 2:
        found = f"only one class, '{classes[0]}'" if classes else "no values"
        raise InputError(f"'{target}' has {found}; a classifier needs at least two classes. Choose another target.")
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"'{target}' has {len(classes):,} classes, and the limit is {MOST_CLASSES}. "
            "Group them, or choose another target."
        )


def feature_names(table: Table, task: TargetSpec, targets: Sequence[str], reserved: Sequence[str]) -> list[str]:
    """The columns that the task has models learn from, before the data checks. Raises InputError if there are none.

    `targets` also has any columns of scores, which are no features either.
    """
    kept = [table.column(name).name for name in task.keep]
    if task.features is None:
        taken = {*targets, *(name for name in reserved if name not in kept)}
        others = [column for column in table.columns if column.name not in taken]
        usable = {column.name for column in others if column.kind in USABLE_KINDS or column.name in kept}
        names = [column.name for column in others if column.name in usable]
        used = {*usable, *table.sources(names)}
        unused = [f"'{column.name}' ({column.kind})" for column in others if column.name not in used]
        why = f" Not used as features: {listing(unused)}." if unused else ""
    else:
        names, why = list(dict.fromkeys(table.column(name).name for name in task.features)), ""
    # A date stands for its parts, unless it is kept, and so is used as it is.
    parts = {name: table.parts_of(name) for name in names if name not in kept}
    names = list(dict.fromkeys(each for name in names for each in parts.get(name) or [name]))
    left_out = {table.column(name).name for name in task.left_out}
    left_out |= {part for name in (*left_out, *kept) for part in table.parts_of(name) if part not in kept}
    predicted = set(targets) - {table.column(name).name for name in task.scores}
    vouched = {*kept, *(table.column(name).name for name in task.features or ())}
    telling = table.shaping.uses_target(predicted) | (table.shaping.gives_away(predicted) - vouched)
    if lost := [name for name in table.sources(names) if name in telling]:
        why += f" Through the steps, {listing(map(repr, lost), 6)} would give the answer away."
    telling |= {part for name in telling for part in table.parts_of(name) if part not in vouched}
    left_out |= telling
    names = [name for name in names if name not in left_out]
    if clash := [name for name in names if name in targets]:
        raise InputError(f"'{clash[0]}' is the target, so it cannot be a feature too. Take it out of the features.")
    if not names:
        raise InputError(f"No column is left to predict from. Choose at least one feature.{why}")
    return names


def _typed(table: Table, task: TargetSpec, features: pd.DataFrame) -> tuple[pd.DataFrame, Columns]:
    """The features as models take them, with their names sorted by how they are encoded.

    A column that is asked for by name counts as what it holds.
    """
    kinds = {column.name: column.kind for column in table.columns}
    others = features.select_dtypes(exclude=["number", "datetime"]).columns
    texts = tuple(name for name in others if kinds[name] == "text")
    numbers, categories = features.columns.difference(others, sort=False), others.difference(texts, sort=False)
    features = model_inputs(features, texts)
    numeric = features[numbers]
    if len(huge := numbers[(numeric.max() > LARGEST) | (numeric.min() < -LARGEST)]):
        raise InputError(f"'{huge[0]}' holds numbers beyond ±{LARGEST:g}, which overflow. Rescale it, or leave it out.")
    many, distinct = many_levels(table, categories), {column.name: column.distinct for column in table.columns}
    unspaced = tuple(name for name in texts if features[name].iloc[:2000].str.contains(f"[{UNSPACED}]").mean() > 0.05)
    return features, Columns(
        numbers=tuple(numbers),
        categories=tuple(categories),
        texts=texts,
        many_levels=() if task.pool_levels else many,
        unspaced=unspaced,
        pooled=() if task.rare_levels_apart else many,
        few_levels=tuple(name for name in categories if distinct[name] + 1 < MOST_LEVELS),
    )


def many_levels(table: Table, categories: Iterable[str]) -> tuple[str, ...]:
    """The categories, among these, that have too many levels for each to get a 0/1 column."""
    distinct = {column.name: column.distinct for column in table.columns}
    return tuple(name for name in categories if distinct[name] > MOST_LEVELS)


def with_rows_uncounted(dataset: Dataset, sealed: np.ndarray) -> Dataset:
    """The dataset, whose counts and warnings of classes now leave out these rows of its table."""
    dataset = replace(dataset, uncounted_rows=sealed)
    others = (warning for warning in dataset.warnings if not warning.endswith(DROP_OR_MERGE))
    return replace(dataset, warnings=(*(() if dataset.labels else _rare_class_warnings(dataset)), *others))


def _rare_class_warnings(dataset: Dataset) -> tuple[str, ...]:
    """The warning that some classes have too few rows to be split, if any have."""
    few = [code for code, rows in enumerate(dataset.shown_counts) if rows < FEWEST_TO_SPLIT]
    rare = [f"'{dataset.classes[code]}' has {dataset.shown_size(code)}" for code in few]
    if not rare:
        return ()
    return (
        f"Class {listing(rare)}; a split needs at least {FEWEST_TO_SPLIT}, so the scores say little or nothing about "
        f"it. {DROP_OR_MERGE}",
    )
