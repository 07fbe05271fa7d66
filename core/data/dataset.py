"""The features and class codes that models learn from, and the choices that take them from a table."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from ..errors import InputError, counted, unknown
from .class_names import are_lettered, says_nothing_alone, short_target, with_target
from .labels import Labels
from .references import ColumnName, GivenClassName, TargetLabel
from .steps import MOST_STEPS, Steps

MOST_CLASSES = 100
FEWEST_TO_SPLIT = 3
MOST_LEVELS = 30  # of a category, that get a 0/1 column each
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # Thai to Japanese and Chinese
FEWEST_TO_DRAW = 50
POSITION = "(position)"  # names an index of places in the table, which rows that are made up lack
LARGEST = 1e38  # trees work in 32-bit numbers


@dataclass(frozen=True)
class TargetSpec:
    """The user's choice of what to predict, and from which columns. None leaves a choice to the defaults."""

    target: ColumnName | None = None
    features: tuple[ColumnName, ...] | None = None
    cut: float | None = None  # makes two classes of a numeric target
    groups: tuple[tuple[TargetLabel, ...], ...] = ()  # the labels in each become one class
    dropped: tuple[TargetLabel, ...] = ()
    labels: tuple[ColumnName, ...] = ()  # several yes-or-no targets; `target` is then the one that the board shows
    scores: tuple[ColumnName, ...] = ()  # columns of predictions to judge
    class_names: tuple[tuple[str, GivenClassName], ...] = ()  # a class's label, and the name that all else uses
    keep: tuple[ColumnName, ...] = ()  # features, though they look like leaks or ids
    pool_levels: bool = False  # the rarer levels of a category count as one, and are not target-encoded
    left_out: tuple[ColumnName, ...] = ()  # no features, whatever else would make them so
    challengers: bool = False  # models are fitted beside the scores; otherwise those alone are judged, on every row
    absent: tuple[str, ...] = ()  # classes that a fitted model knows, and no row has
    turned: tuple[ColumnName, ...] = ()  # the columns of scores that the user has turned round
    by_rarity: bool = False  # as in formats 1 and 2, no name has a say in the positive class or in a score's direction
    rare_levels_apart: bool = False  # as in formats 1 and 2, a level with very few training rows is not pooled
    rules: Literal[2, 3] = 3  # the edition of the guesses and the data checks; 2 is that of formats 1 and 2
    steps: Steps = ()  # they filter the table's rows and derive columns, before any of the choices above

    def __post_init__(self) -> None:
        if len(self.steps) > MOST_STEPS:
            raise InputError(f"A table can have at most {MOST_STEPS} steps. Remove some, or join their formulas.")


@dataclass(frozen=True)
class Columns:
    """The names of a dataset's features, grouped by how they are encoded for a model."""

    numbers: tuple[str, ...]
    categories: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    many_levels: tuple[str, ...] = ()  # the categories that are target-encoded as well
    unspaced: tuple[str, ...] = ()  # the texts in a script that puts no spaces between words
    pooled: tuple[str, ...] = ()  # the categories whose levels with very few training rows count as one
    few_levels: tuple[str, ...] = ()  # the categories in which every level, and a gap, is sure of its own 0/1 column


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows that models learn from and are scored on: their features, and the class of each as a code."""

    features: pd.DataFrame  # its index is each row's position in the table
    columns: Columns
    target: str
    y: np.ndarray  # positions in `classes`
    classes: tuple[str, ...]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    labels: Labels | None = None  # with several targets, all of them; the fields above describe the one shown
    fixed_positive: int | None = None  # the default positive class, where the counts must not decide it
    score_columns: tuple[str, ...] = ()  # of the table, which hold predictions made elsewhere
    unbounded: tuple[str, ...] = ()  # those of them that stray outside 0 to 1
    score_classes: tuple[tuple[str, int], ...] = ()  # those that are named for a class, each with its code
    turned: tuple[str, ...] = ()  # those that the user has turned round
    named: tuple[str, ...] = ()  # the classes whose names the user gave
    uncounted_rows: np.ndarray | None = None  # the sealed rows, where steps could single one out in a class's count
    possible_codes: tuple[str, ...] = ()  # the table's columns of numbers that may only name categories

    @property
    def shown_classes(self) -> tuple[str, ...]:
        """The classes as a person reads them: "Churn: Yes" where "Yes" would say nothing.

        If one class needs its target, all get it, but for those that the user has named. With many labels all need it,
        since the labels share their classes.
        """
        unnamed = set(self.classes) - set(self.named)
        if are_lettered(self.target, unnamed) or (self.labels is None and not any(map(says_nothing_alone, unnamed))):
            return self.classes
        return tuple(with_target(self.target, name) if name in unnamed else name for name in self.classes)

    @property
    def class_heading(self) -> str:
        """The target's name, to stand once over classes that are listed without it; empty if they need none."""
        return "" if self.shown_classes == self.classes else short_target(self.target)

    def is_turned(self, column: str, positive: int) -> bool:
        """Whether a column of scores is read so that its low values point to the positive class."""
        for_other_class = len(self.classes) == 2 and dict(self.score_classes).get(column, positive) != positive
        return for_other_class != (column in self.turned)

    @property
    def only_scores(self) -> bool:
        """Whether the features are just the columns of scores, so that no model can be fitted or asked."""
        return bool(self.score_columns) and self.score_columns[0] in self.features

    @property
    def targets(self) -> tuple[str, ...]:
        """The names of the columns to predict: the target, or each of several labels."""
        return self.labels.names if self.labels else (self.target,)

    @property
    def counts(self) -> np.ndarray:
        """The number of rows in each class."""
        return np.bincount(self.y, minlength=len(self.classes))

    @property  # caching it would alter the dataset while another thread pickles it for a worker
    def countable(self) -> np.ndarray:
        """Marks the rows whose classes may be counted for the user: all but any `uncounted_rows`."""
        if self.uncounted_rows is None:
            return np.ones(len(self.y), bool)
        return ~self.features.index.isin(self.uncounted_rows)

    @property
    def shown_counts(self) -> np.ndarray:
        """The number of rows in each class, as the user may be told it."""
        return np.bincount(self.y[self.countable], minlength=len(self.classes))

    def shown_size(self, code: int) -> str:
        """The size of a class as the user may be told it, such as '2 rows' or '2 unsealed rows'."""
        return counted(int(self.shown_counts[code]), "row" if self.uncounted_rows is None else "unsealed row")

    @property
    def strata(self) -> np.ndarray:
        """Each row's class for stratified sampling. With many labels it is the first, whichever is shown."""
        return self.y if self.labels is None else self.labels.on[:, 0]

    @property
    def for_splitting(self) -> "Dataset":
        """The dataset as the split sees it.

        With many labels, the split follows the first, so that it stays put when another is shown.
        """
        return self if self.labels is None else self.showing(self.labels.names[0])

    def default_positive(self, rows: np.ndarray | slice = slice(None)) -> int:
        """The class that is positive unless the user chooses another: the event, or else the rarest in these rows.

        On a tie it is the last. Among many classes, it is one that has rows enough to be split.
        """
        if self.fixed_positive is not None:
            return self.fixed_positive
        counts = np.bincount(self.y[rows][self.countable[rows]], minlength=len(self.classes))
        if len(counts) == 2 and not np.bincount(self.y, minlength=2).all():
            return 1  # only a fitted model knows the other class, so the rows say nothing of which is rare
        if len(counts) > 2 and counts.max() >= FEWEST_TO_SPLIT:
            counts = np.where(counts >= FEWEST_TO_SPLIT, counts, counts.max() + 1)
        return int(np.flatnonzero(counts == counts.min())[-1])

    def class_to_draw(self) -> int:
        """The class whose curves are drawn among many: the event, or else the rarest that has rows enough for them."""
        enough = np.where((counts := self.shown_counts) >= FEWEST_TO_DRAW, counts, np.inf)
        if self.fixed_positive is not None or np.isinf(enough).all():
            return self.default_positive()
        return int(np.flatnonzero(enough == enough.min())[-1])

    def code(self, label: str) -> int:
        """The position in `classes` of the class that a typed label means."""
        return self.classes.index(find_label(label, self.classes))

    def showing(self, label: str) -> "Dataset":
        """A dataset of several labels, with this label as its target."""
        assert self.labels is not None
        index = self.labels.names.index(label)
        return replace(
            self, target=label, y=self.labels.on[:, index].astype(np.int64), classes=self.labels.values[index]
        )

    def only(self, names: Sequence[str]) -> "Dataset":
        """The dataset with just these features, in this order."""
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


def model_inputs(features: pd.DataFrame, texts: Sequence[str]) -> pd.DataFrame:
    """The features as models take them: a date as days since 1970, and a missing text as an empty one."""
    for name in features.select_dtypes("datetime").columns:
        features = features.assign(**{name: (features[name] - pd.Timestamp(0)) / pd.Timedelta(days=1)})
    return features.fillna(dict.fromkeys(texts, "")) if texts else features
