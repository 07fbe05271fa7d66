"""Which rows fit the models, which score them, and which stay sealed."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from ..errors import InputError, counted, unknown
from ..parameters import Integer, Real, resolve
from .dataset import Dataset
from .references import ColumnName
from .sources import Upload

Mode = Literal["holdout", "cv", "train", "file", "given"]  # "given": nothing is fitted, and every row is scored
# The groupings that no single column names. The data checks look for each, and the user can overrule each.
GroupingKind = Literal["id-parts", "column-pairs", "runs", "near-copies"]
Fold = tuple[np.ndarray, np.ndarray]  # rows that fit, rows that score

# fmt: off
KNOBS = (
    Real("validation", 0.05, 0.5, default=0.2, step=0.05, label="Validation share",
         help="Rows that score the models on the board."),
    Real("test", 0, 0.4, default=0.2, step=0.05, label="Sealed test share",
         help="Rows that nothing touches until you open them."),
    Integer("folds", 2, 20, default=5, label="Folds", help="Parts for cross-validation, here and in searches."),
    Integer("repeats", 1, 20, default=1, label="Repeats",
            help="Cross-validates again on other folds, and takes the mean. It steadies the figures, but adds no "
                 "rows, so their intervals stay as wide."),
)
# fmt: on


@dataclass(frozen=True)
class Splitting:
    """The user's choice of how to divide the rows between fitting, scoring and the sealed test."""

    mode: Mode | None = None  # None is validation rows, or cross-validation where an upload has too few for those
    validation: float = 0.2
    test: float = 0.2
    folds: int = 5
    group: ColumnName | None = None  # rows that share this column's value stay on one side
    date: ColumnName | None = None  # earlier rows fit, later rows score
    duplicates_together: bool | None = None  # None keeps true copies together, and True all equal rows
    test_file: Upload | None = None
    checked: bool = True  # False reports the data checks' findings, and acts on none
    seed_seals: bool = False  # as in unchecked experiments of formats 1 and 2, the seed also picks the sealed rows
    let_cross: tuple[GroupingKind, ...] = ()  # the split does not follow these groupings, though the checks find them
    at_random: bool = False  # with no `date`, the split follows none, even if later rows are found to score worse
    repeats: int = 1  # of a cross-validation, each with its own folds

    def __post_init__(self) -> None:
        if self.mode not in (None, *get_args(Mode)):
            raise unknown("way of scoring", self.mode, get_args(Mode)[:-1])
        if stray := [kind for kind in self.let_cross if kind not in get_args(GroupingKind)]:
            raise unknown("grouping", stray[0], get_args(GroupingKind))
        resolve(KNOBS, {knob.name: getattr(self, knob.name) for knob in KNOBS}, "split")
        if (self.mode == "file") != (self.test_file is not None):
            raise InputError("A test file is its own way of scoring. Give a test file or another way, not both.")
        if "" in (self.group, self.date):
            raise InputError("A split cannot follow a column with no name. Name the column, or split at random.")
        if self.group is not None and self.group == self.date:
            raise InputError(f"'{self.group}' cannot be both the group and the date. Choose another column for one.")

    @property
    def way(self) -> Mode:
        """The way of scoring that the rows are first dealt out for: the chosen one, or else validation rows."""
        return self.mode or "holdout"

    def changed(self, **changes: Any) -> "Splitting":
        """The choice with these changes. Whoever sizes the validation rows, or repeats the folds, has chosen those."""
        implied: dict[str, Any] = {"mode": self.way} if "validation" in changes else {}
        if changes.get("repeats", 1) != 1:
            implied = {"mode": self.mode or "cv"} | implied
        return replace(self, **implied | changes)


class RowCounts(NamedTuple):
    """How many rows there were before a sample was drawn."""

    train: int
    scored: int
    total: int
    sampled: int  # how many of the scored rows the sample holds


@dataclass(frozen=True, eq=False)
class Split:
    """The rows that fit the models, score them and stay sealed, as positions in a dataset."""

    mode: Mode  # the one in force, whether or not the user chose it
    train: np.ndarray
    scored: np.ndarray
    test: np.ndarray
    folds: tuple[Fold, ...]  # inside the training rows
    stratified: bool = False  # each part was picked row by row to have the class mix of the whole
    groups: np.ndarray | None = None  # a number for every row of the dataset; those that share one stay together
    in_time: bool = False  # the groups are numbered from the earliest to the latest
    design_effect: float = 1.0  # how many scored rows are worth one independent row
    drawn_from: RowCounts | None = None  # of a sample: the rows that there are
    selected: bool = False  # the scored rows are those that the user picked from among them
    kept_together: tuple[str, ...] = ()  # what the groups are, such as "rows with the same 'email'" or "near copies"
    in_runs: bool = False  # the groups are blocks of rows that are neighbours in the file
    date: str | None = None  # the column that puts the rows in order, whether the user or the checks chose it
    further_folds: tuple[tuple[Fold, ...], ...] = ()  # on a board, those of each repeat after the first

    @property
    def repeats(self) -> int:
        """How many times the rows are cross-validated. `folds` are those of the first time."""
        return 1 + len(self.further_folds)

    @property
    def by(self) -> Literal["rows", "groups", "date", "order"]:
        """What was dealt out to the parts: single rows, whole groups, periods, or blocks of neighbouring rows."""
        if self.in_time:
            return "date"
        return "rows" if self.groups is None else "order" if self.in_runs else "groups"

    @property
    def unsealed(self) -> np.ndarray:
        """The rows that fit or score the models."""
        return np.union1d(self.train, self.scored)

    @property
    def stands_for(self) -> float:
        """How many rows each scored row stands for. It is more than 1 where they are a sample."""
        return self.drawn_from.scored / self.drawn_from.sampled if self.drawn_from else 1.0

    @property
    def whole_scored(self) -> int:
        """How many rows the scored rows stand for in all."""
        return round(self.stands_for * len(self.scored))

    @property
    def whole_description(self) -> str:
        """In words, the rows that a total covers. With a sample, they are all those that it was drawn from."""
        if self.stands_for == 1:
            return self.description
        rows = counted(self.whole_scored, f"{self.scored_name} row")
        return f"{'about' if self.selected else 'all'} {rows}, as estimated from {len(self.scored):,} of them,"

    @property
    def held_out(self) -> np.ndarray:
        """The training rows that the folds score."""
        return np.sort(np.concatenate([held for _, held in self.folds]))

    @property
    def earlier_and_later(self) -> Fold:
        """The rows that fit a model, and those that it then meets. For folds in time order, they are the last fold."""
        return self.folds[-1] if self.mode == "cv" and self.in_time else (self.train, self.scored)

    @property
    def later_name(self) -> str:
        """The words for the later rows of `earlier_and_later`."""
        return "latest rows" if self.mode == "cv" and self.in_time else f"{self.scored_name} rows"

    def default_positive(self, dataset: Dataset) -> int:
        """The default positive class. A test file's rows have no say in it."""
        return dataset.default_positive(self.train) if self.mode == "file" else dataset.default_positive()

    def groups_of(self, rows: np.ndarray) -> np.ndarray:
        """A group number for each of these rows. Rows that share a number are not independent evidence."""
        return np.arange(len(rows)) if self.groups is None or self.design_effect == 1 else self.groups[rows]

    @property
    def scored_name(self) -> str:
        """The word for the scored rows, such as 'validation' or 'out-of-fold'."""
        names = {"holdout": "validation", "cv": "out-of-fold", "train": "training", "file": "test-file"}
        return "selected" if self.selected else names.get(self.mode, "scored")

    @property
    def counted_description(self) -> str:
        """The scored rows in words, for a matrix or an explanation, which shows only the first repeat."""
        if not self.further_folds:
            return self.description
        return f"{replace(self, further_folds=()).description} in the first of {self.repeats} repeats"

    @property
    def description(self) -> str:
        """The scored rows in words, such as '100 validation rows', with any caveat."""
        caveat = {
            "cv": f" ({len(self.folds)} folds{f', repeated {self.repeats} times' if self.further_folds else ''})",
            "train": " (optimistic: the same rows fitted the models)",
        }.get(self.mode, "")
        noun = f"{self.scored_name} row"
        if self.drawn_from and not self.selected and self.drawn_from.scored > len(self.scored):
            return f"a sample of {len(self.scored):,} of {counted(self.drawn_from.scored, noun)}{caveat}"
        return counted(len(self.scored), noun) + caveat
