"""What the user is looking at more closely: a breakdown, a selection of the scored rows, and one row."""

import hashlib
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..data.references import ShownColumnName
from ..data.sources import Upload, source_name
from ..errors import counted
from ..experiment.uses import data_name
from ..fitting.fit import Fit
from ..runtime.jobs import Key
from .comparison import Comparison

Cell = float | str | None  # as a model takes it; None is a gap


def rows_key(comparison: Comparison, with_positive: bool = True) -> str:
    """A short digest that identifies the scored rows and their classes."""
    experiment, dataset, split = comparison.experiment, comparison.problem.dataset, comparison.problem.split
    sheet = experiment.source.reading.sheet if isinstance(experiment.source, Upload) else None
    test_file = experiment.split.test_file and source_name(experiment.split.test_file)
    rows = np.array([dataset.features.index[split.scored], dataset.y[split.scored]], dtype=np.int64)
    painted = dataset.features.iloc[split.scored].to_numpy() if experiment.painting else np.empty(0)
    digest = hashlib.blake2b(rows.tobytes() + painted.tobytes()).hexdigest()
    positive = comparison.positive_index if comparison.two_class and with_positive else None
    return Key("", "").then(data_name(experiment), sheet, test_file, split.mode, positive, digest).digest[:16]


@dataclass(frozen=True)
class Selection:
    """Some of the scored rows. They stay the same rows when a model or the threshold changes."""

    name: str
    rows_key: str
    among: int
    bits: bytes

    @classmethod
    def of(cls, comparison: Comparison, name: str, inside: np.ndarray) -> "Selection":
        """Selects the scored rows that are true in the mask `inside`."""
        return cls(name, rows_key(comparison, with_positive=False), len(inside), np.packbits(inside).tobytes())

    @property
    def inside(self) -> np.ndarray:
        """A mask over the scored rows, true for the selected ones."""
        return np.unpackbits(np.frombuffer(self.bits, np.uint8), count=self.among).astype(bool)

    @property
    def text(self) -> str:
        """Says how many rows are selected, and how they were chosen."""
        return f"{int(self.inside.sum()):,} of {counted(self.among, 'row')} selected: {self.name}"


@dataclass(frozen=True)
class Focus:
    """The breakdown, selection and row that the user has picked. Undo restores it, and no link holds it."""

    data: str = ""  # the name of the table that it is about
    by: tuple[ShownColumnName, ...] = ()  # the columns of the breakdown; none leaves them to be suggested
    selection: Selection | None = None
    narrowed: bool = False  # the board's numbers count the selection alone
    row: int | None = None  # its position in the table
    changes: tuple[tuple[ShownColumnName, Cell], ...] = ()  # to that row's features

    def on(self, comparison: Comparison) -> "Focus":
        """This focus, without the parts that do not apply to the comparison's data."""
        if self.data != (data := data_name(comparison.experiment)):
            return Focus(data)
        prepared, dataset = comparison.prepared, comparison.problem.dataset
        same_rows = self.selection and self.selection.rows_key == rows_key(comparison, with_positive=False)
        selection = self.selection if same_rows else None
        row = self.row if self.row is not None and is_open(comparison, self.row) else None
        changes = tuple(
            (name, value)
            for name, value in self.changes
            if row is not None
            and name in dataset.features
            and (value is None or isinstance(value, str) != (name in dataset.columns.numbers))
        )
        by = tuple(name for name in self.by if name in prepared.table.frame)
        return Focus(
            data, by=by, selection=selection, narrowed=self.narrowed and selection is not None, row=row, changes=changes
        )


def is_open(comparison: Comparison, position: int) -> bool:
    """Whether this row of the table has a class, and is not sealed."""
    whole = comparison.prepared.problem
    (row,) = whole.dataset.features.index.get_indexer([position])
    return row in whole.split.train or row in whole.split.scored


def narrowed(comparison: Comparison, selection: Selection) -> Comparison:
    """The same fits at the same thresholds, scored on the selected rows alone."""
    plot_data, problem, inside = comparison.pictures.plot_data, comparison.problem, selection.inside
    split = replace(problem.split, scored=problem.split.scored[inside], selected=True)
    problem = replace(problem, key=problem.key.then(selection), split=split)
    plot_data = replace(
        plot_data,
        key=plot_data.key.then(selection),
        problem=problem,
        drawn_scored=np.intersect1d(plot_data.drawn_scored, split.scored),
    )
    runs = (
        replace(model, fit=model.fit.then(model.fit.key.then(selection), partial(_part_of, inside=inside)))
        for model in comparison.runs
    )
    pictures = replace(comparison.pictures, plot_data=plot_data)
    scorer = comparison.scorer.for_part_of(comparison.truth)
    return replace(comparison, problem=problem, scorer=scorer, pictures=pictures, runs=(*runs,))


def _part_of(fit: Fit, inside: np.ndarray) -> Fit:
    """A fit with the scores of the selected rows alone, and no training rows or model."""
    return replace(
        fit,
        scores=fit.scores[inside],
        label_scores=None if fit.label_scores is None else fit.label_scores[inside],
        train_rows=fit.train_rows[:0],
        train_y=fit.train_y[:0],
        train_scores=fit.train_scores[:0],
        packed=None,
        repeats=tuple(repeat.among(inside) for repeat in fit.repeats),
    )
