"""From a table and the roles of its columns to features and class codes."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError, counted, listing, unknown
from .fingerprint import stable_repr
from .labels import Labels, likely_labels, read_labels
from .table import USABLE_KINDS, Table
from .target import guess_target

MOST_CLASSES = 100
FEWEST_TO_SPLIT = 3
MOST_LEVELS = 30  # of a category, that get a 0/1 column each
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # Thai to Japanese and Chinese
FEWEST_TO_DRAW = 50
POSITION = "(position)"  # names an index of places in the table, which rows that are made up lack
LARGEST = 1e38  # trees work in 32-bit numbers


@dataclass(frozen=True)
class TargetSpec:
    """What to predict, and from what. None leaves the choice to the defaults."""

    target: str | None = None
    features: tuple[str, ...] | None = None
    cut: float | None = None  # makes two classes of a numeric target
    groups: tuple[tuple[str, ...], ...] = ()  # the labels in each become one class
    dropped: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # several yes-or-no targets; `target` is then the one that the board shows
    scores: tuple[str, ...] = ()  # columns of predictions to judge
    class_names: tuple[tuple[str, str], ...] = ()  # a class's label, and the name that all else knows it by
    keep: tuple[str, ...] = ()  # features, though they look like leaks or ids
    pool_levels: bool = False  # the rarer levels of a category count as one, and are not target-encoded
    left_out: tuple[str, ...] = ()  # no features, whatever else would make them so
    challengers: bool = False  # models are fitted beside the scores; otherwise those alone are judged, on every row
    absent: tuple[str, ...] = ()  # classes that a fitted model knows, and no row has

    def __repr__(self) -> str:
        return stable_repr(
            self, "Task", class_names=(), keep=(), pool_levels=True, left_out=(), challengers=False, absent=()
        )


@dataclass(frozen=True)
class Columns:
    """Feature names, by how they are encoded."""

    numbers: tuple[str, ...]
    categories: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    many_levels: tuple[str, ...] = ()  # the categories that are target-encoded as well
    unspaced: tuple[str, ...] = ()  # the texts in a script that puts no spaces between words


@dataclass(frozen=True, eq=False)
class Dataset:
    features: pd.DataFrame  # its index is each row's position in the table
    columns: Columns
    target: str
    y: np.ndarray  # positions in `classes`
    classes: tuple[str, ...]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    unscored: tuple[str, ...] = ()  # the one of them that holds even where nothing is fitted
    labels: Labels | None = None  # with several targets, all of them; the fields above describe the one shown
    fixed_positive: int | None = None  # where the counts must not decide it
    score_columns: tuple[str, ...] = ()  # of the table, which hold predictions made elsewhere
    unbounded: tuple[str, ...] = ()  # those of them that stray outside 0 to 1

    @property
    def only_scores(self) -> bool:
        """Whether its features are the scores themselves, so that no model can be fitted or asked."""
        return bool(self.score_columns) and self.score_columns[0] in self.features

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.y, minlength=len(self.classes))

    @property
    def strata(self) -> np.ndarray:
        """What samples are stratified by. With many labels it is the first, whichever is shown."""
        return self.y if self.labels is None else self.labels.on[:, 0]

    def rarest(self, rows: np.ndarray | slice = slice(None)) -> int:
        """The default positive class: the rarest, and on a tie the last. Among many, one that can be split."""
        if self.fixed_positive is not None:
            return self.fixed_positive
        counts = np.bincount(self.y[rows], minlength=len(self.classes))
        if len(counts) == 2 and not np.bincount(self.y, minlength=2).all():
            return 1  # only a fitted model knows the other class, so the rows say nothing of which is rare
        if len(counts) > 2 and counts.max() >= FEWEST_TO_SPLIT:
            counts = np.where(counts >= FEWEST_TO_SPLIT, counts, counts.max() + 1)
        return int(np.flatnonzero(counts == counts.min())[-1])

    def rarest_to_draw(self) -> int:
        """Among many classes, the rarest that has rows enough for its curves to say something, if any has."""
        enough = np.where(self.counts >= FEWEST_TO_DRAW, self.counts, np.inf)
        if self.fixed_positive is not None or np.isinf(enough).all():
            return self.rarest()
        return int(np.flatnonzero(enough == enough.min())[-1])

    def code(self, label: str) -> int:
        return self.classes.index(find_label(label, self.classes))

    def showing(self, label: str) -> "Dataset":
        assert self.labels is not None
        index = self.labels.names.index(label)
        return replace(
            self, target=label, y=self.labels.on[:, index].astype(np.int64), classes=self.labels.values[index]
        )

    def only(self, names: Sequence[str]) -> "Dataset":
        kinds = [set(kind) for kind in astuple(self.columns)]
        columns = Columns(*(tuple(name for name in names if name in kind) for kind in kinds))
        return replace(self, features=self.features[list(names)], columns=columns)


def find_label(label: str, classes: Sequence[str]) -> str:
    """The class that a typed label means, whatever its case or padding."""
    if label in classes:
        return label
    for name in classes:
        if name.casefold() in (label.strip().casefold(), label.strip().removesuffix(".0")):
            return name
    raise unknown("class", label, classes)


def target_of(table: Table, task: TargetSpec) -> str:
    if task.target is not None:
        return table.column(task.target).name
    if task.labels:
        return table.column(task.labels[0]).name
    if (guess := guess_target(table)) is None:
        names = listing(column.name for column in table.columns)
        for column in reversed(table.columns):
            if column.kind == "constant" and not is_numeric(table, column.name):
                _check_classes(column.name, table.labels(column.name).dropna().unique())
        raise InputError(f"No column looks like a class label. Name the target; the columns are {names}.")
    return guess


def is_numeric(table: Table, name: str) -> bool:
    return pd.api.types.is_float_dtype(table.frame[name])


def target_labels(table: Table, name: str) -> dict[str, int]:
    """The rows of each label, in order; empty if there are too many labels to list."""
    if table.column(name).distinct > 10 * MOST_CLASSES:
        return {}
    counts = table.labels(name).value_counts()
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


def make_dataset(table: Table, task: TargetSpec, reserved: Sequence[str] = ()) -> Dataset:
    """`reserved` columns have another role, such as grouping the split, so they are features only when named."""
    target = target_of(table, task)
    if task.labels:
        return _with_labels(table, task, reserved)
    labels = class_labels(table, task)
    scores = given_scores(table, task.scores, target) if task.scores else None
    kept = labels.notna().to_numpy() & (True if scores is None else scores.notna().all(axis=1).to_numpy())
    found = table.ordered(target, [*labels[kept].unique(), *task.absent])
    _check_classes(target, found)
    y = pd.Categorical(labels[kept], categories=found).codes.astype(np.int64)
    classes = tuple(dict(task.class_names).get(label, label) for label in found)
    if len(set(classes)) < len(classes):
        raise InputError("Two classes cannot share a name. Choose another, or merge them.")

    score_columns = () if scores is None else tuple(scores)
    if scores is not None and not task.challengers:
        features, columns, notes = scores[kept], Columns(score_columns), list[str]()
    else:
        if clash := [name for name in task.features or () if table.column(name).name in score_columns]:
            raise InputError(f"'{clash[0]}' is on the board as scores, so it cannot be a feature too. Choose one.")
        names, notes = _feature_names(table, task, (target, *score_columns), reserved)
        features, columns = _typed(table, task, table.frame[names] if kept.all() else table.frame.loc[kept, names])
    if unlabelled := int(labels.isna().sum()):
        notes.append(f"Left out {counted(unlabelled, 'row')} whose '{target}' is missing or dropped.")
    unscored = int((~kept).sum()) - unlabelled
    warnings = (f"Left out {counted(unscored, 'row')} with no score, for every model.",) if unscored else ()
    dataset = Dataset(features.rename_axis(POSITION), columns, target, y, classes, tuple(notes), warnings, warnings)
    if scores is not None:
        unbounded = tuple(name for name in score_columns if not scores[name][kept].between(0, 1).all())
        dataset = replace(dataset, score_columns=score_columns, unbounded=unbounded)
    if dataset.only_scores:
        return dataset
    return replace(dataset, warnings=warnings + _rare_class_warnings(dataset) + _label_warnings(table, dataset))


def _with_labels(table: Table, task: TargetSpec, reserved: Sequence[str]) -> Dataset:
    if task.scores:
        raise InputError("Columns of scores can be judged against one target only. Give one target, not labels.")
    labels, kept = read_labels(table, list(dict.fromkeys(table.column(name).name for name in task.labels)))
    if (target := target_of(table, task)) not in labels.names:
        raise unknown("label", target, labels.names)
    names, notes = _feature_names(table, task, labels.names, reserved)
    features, columns = _typed(table, task, table.frame.loc[kept, names].rename_axis(POSITION))
    if not kept.all():
        notes.append(f"Left out {counted(int((~kept).sum()), 'row')} with a missing label.")
    return Dataset(features, columns, target, np.empty(0), (), tuple(notes), labels=labels).showing(target)


def given_scores(table: Table, names: Sequence[str], target: str) -> pd.DataFrame:
    columns = {}
    for name in (table.column(name).name for name in names):
        values = table.frame[name]
        columns[name] = values if is_numeric(table, name) else pd.to_numeric(table.labels(name), errors="coerce")
        odd = values[values.notna() & ~np.isfinite(columns[name])]
        if name == target or len(odd) or values.isna().all():
            found = "is the target" if name == target else f"holds '{odd.iloc[0]}'" if len(odd) else "is empty"
            raise InputError(f"'{name}' {found}, so it cannot be a score. Choose columns of numbers.")
    return pd.DataFrame(columns).astype(float)


def _label_warnings(table: Table, dataset: Dataset) -> tuple[str, ...]:
    others = [name for name in likely_labels(table, dataset.target) if name in dataset.features]
    advice = (
        f"The features {listing(others, 6)} look like further labels, which would give the answer away. "
        "If so, name them all as labels on the Data page, or with --labels."
    )
    return (advice,) if others else ()


def _check_classes(target: str, classes: Sequence[str]) -> None:
    if len(classes) < 2:
        found = f"only one class, '{classes[0]}'" if classes else "no values"
        raise InputError(f"'{target}' has {found}; a classifier needs at least two classes. Choose another target.")
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"'{target}' has {len(classes):,} classes, and the limit is {MOST_CLASSES}. "
            "Group them, or choose another target."
        )


def _feature_names(
    table: Table, task: TargetSpec, targets: Sequence[str], reserved: Sequence[str]
) -> tuple[list[str], list[str]]:
    kept = [table.column(name).name for name in task.keep]
    if task.features is None:
        taken = {*targets, *(name for name in reserved if name not in kept)}
        others = [column for column in table.columns if column.name not in taken]
        usable = {column.name for column in others if column.kind in USABLE_KINDS or column.name in kept}
        names = [column.name for column in others if column.name in usable]
        unused = [f"'{column.name}' ({column.kind})" for column in others if column.name not in usable]
        notes = [f"Not used as features: {listing(unused)}."] if unused else []
    else:
        names, notes = list(dict.fromkeys(table.column(name).name for name in task.features)), []
    left_out = {table.column(name).name for name in task.left_out}
    names = [name for name in names if name not in left_out]
    if clash := [name for name in names if name in targets]:
        raise InputError(f"'{clash[0]}' is the target, so it cannot be a feature too. Take it out of the features.")
    if not names:
        raise InputError("No column is left to predict from. Choose at least one feature. " + " ".join(notes))
    return names, notes


def model_inputs(features: pd.DataFrame, texts: Sequence[str]) -> pd.DataFrame:
    """A date counts as days since 1970, and a missing text as an empty one."""
    for name in features.select_dtypes("datetime").columns:
        features = features.assign(**{name: (features[name] - pd.Timestamp(0)) / pd.Timedelta(days=1)})
    return features.fillna(dict.fromkeys(texts, "")) if texts else features


def _typed(table: Table, task: TargetSpec, features: pd.DataFrame) -> tuple[pd.DataFrame, Columns]:
    """A column that is asked for by name counts as what it holds."""
    kinds = {column.name: column.kind for column in table.columns}
    others = features.select_dtypes(exclude=["number", "datetime"]).columns
    texts = tuple(name for name in others if kinds[name] == "text")
    numbers, categories = features.columns.difference(others, sort=False), others.difference(texts, sort=False)
    features = model_inputs(features, texts)
    numeric = features[numbers]
    if len(huge := numbers[(numeric.max() > LARGEST) | (numeric.min() < -LARGEST)]):
        raise InputError(f"'{huge[0]}' holds numbers beyond ±{LARGEST:g}, which overflow. Rescale it, or leave it out.")
    many = () if task.pool_levels else many_levels(table, categories)
    unspaced = tuple(name for name in texts if features[name].iloc[:2000].str.contains(f"[{UNSPACED}]").mean() > 0.05)
    return features, Columns(tuple(numbers), tuple(categories), texts, many, unspaced)


def many_levels(table: Table, categories: Iterable[str]) -> tuple[str, ...]:
    distinct = {column.name: column.distinct for column in table.columns}
    return tuple(name for name in categories if distinct[name] > MOST_LEVELS)


def _rare_class_warnings(dataset: Dataset) -> tuple[str, ...]:
    rare = [
        f"'{label}' has {counted(int(count), 'row')}"
        for label, count in zip(dataset.classes, dataset.counts, strict=True)
        if count < FEWEST_TO_SPLIT
    ]
    if not rare:
        return ()
    return (
        f"Class {listing(rare)}; a split needs at least {FEWEST_TO_SPLIT}, so the scores say little or nothing about "
        "it. Drop it or merge it on the Data page, or with --drop or --merge.",
    )
