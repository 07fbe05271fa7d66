"""One page of the list of a table's columns, after any search and sort. It sees no sealed row."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from ...data.checks.skill import FEWEST_ROWS, LookUpScorer, sample_to_judge
from ...data.dataset import model_inputs
from ...data.ordering import natural_key
from ...data.table import Column, Kind, Table
from ...experiment.settings import Experiment
from ...problems.loading import table_key
from ...problems.preparation import Prepared
from ...runtime.jobs import JobCache
from .charts import Bars, bars_of
from .roles import Role, Use, uses_of

Sort = Literal["file", "name", "gaps", "kind", "role", "alone"]

PAGE = 50  # columns
MOST_SIDE_BY_SIDE = 3  # classes; the bars of more are stacked


@dataclass(frozen=True)
class Query:
    """Which columns the user is looking at."""

    search: str = ""
    sort: Sort = "file"
    descending: bool = False
    page: int = 0


@dataclass(frozen=True)
class Chart:
    """A column's values by class."""

    labels: list[str]
    shares: list[list[float]]  # [class, bar]: of that class's rows, or if they are stacked, of all rows
    stacked: bool
    summary: str
    ends_in_gaps: bool  # the last bar holds the rows that have no value


@dataclass(frozen=True)
class Line:
    """One column's row in the list."""

    key: str
    name: str
    kind: Kind
    editable: bool  # its name and its kind
    origin: str  # what it is made from, unless it is as it was read
    use: Use
    gaps: float  # as a share of the rows
    alone: float | None  # the AUC that it reaches by itself
    chart: Chart


@dataclass
class _Skills:
    """The AUCs that have been measured against one list of classes, by a digest of each column's values."""

    judge: LookUpScorer
    known: dict[bytes, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class ColumnList:
    """Every column of an experiment's table. A column is measured only when it is shown or sorted."""

    experiment: Experiment
    table: Table  # with its dates' parts
    prepared: Prepared | None  # None for a draft, which has no classes yet
    sealed: np.ndarray  # positions in the table
    job_cache: JobCache
    asking: bool = False  # the user has yet to say which column is the target

    @cached_property
    def uses(self) -> dict[str, Use]:
        """What each column is used for."""
        return uses_of(self.experiment, self.table, self.prepared, self.asking)

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes that the charts tell apart."""
        return self.prepared.problem.dataset.shown_classes if self.prepared else ()

    @property
    def sampled(self) -> int | None:
        """How many rows the charts and the AUCs come from, if those are a sample."""
        return len(self._sample[0]) if len(self._sample[0]) < len(self._labelled[0]) else None

    def key(self, column: Column) -> str:
        """Identifies a column. One from the file keeps its key under a new name."""
        made = column.name in self._parts or column.name not in self.table.unshaped.frame
        return f"made:{column.name}" if made else f"read:{column.notation.heading or column.name}"

    def is_editable(self, column: Column) -> bool:
        """Whether a column's name and kind can be changed, as can those of an upload's and of a step's."""
        own = self.experiment.source.kind == "upload" or column.name in self.table.shaping.derived
        return own and column.name not in self._parts

    def found(self, query: Query) -> list[Column]:
        """The columns whose names hold the search, in the order asked for. Those with no AUC come last either way."""
        typed = query.search.strip().casefold()
        columns = [column for column in self.table.columns if typed in column.name.casefold()]
        orders: dict[Sort, Callable[[Column], Any]] = {
            "file": lambda _: 0,
            "name": lambda column: natural_key(column.name.casefold()),
            "gaps": self._gaps,
            "kind": lambda column: get_args(Kind).index(column.kind),
            "role": lambda column: get_args(Role).index(self.uses[column.name].role),
            "alone": self._alone,
        }
        ranks = {column.name: orders[query.sort](column) for column in columns}
        ranked = [column for column in columns if ranks[column.name] is not None]
        ranked.sort(key=lambda column: ranks[column.name], reverse=query.descending)
        return ranked + [column for column in columns if ranks[column.name] is None]

    def line(self, column: Column) -> Line:
        """All that the list says of one column."""
        return Line(
            key=self.key(column),
            name=column.name,
            kind=column.kind,
            editable=self.is_editable(column),
            origin=self._origin(column),
            use=self.uses[column.name],
            gaps=self._gaps(column),
            alone=self._alone(column),
            chart=self._chart(column),
        )

    @cached_property
    def _parts(self) -> set[str]:
        return {part.name for part in self.table.date_parts}

    @cached_property
    def _open(self) -> np.ndarray:
        """Marks the rows that pass the filters and are not sealed."""
        marks = np.ones(len(self.table.frame), dtype=bool)
        marks[self.sealed] = marks[self.table.excluded] = False
        return marks

    @cached_property
    def _labelled(self) -> tuple[np.ndarray, np.ndarray]:
        """The open rows that have a class, and their classes. A draft's rows all count as one class."""
        if self.prepared is None:
            return np.flatnonzero(self._open), np.zeros(self._open.sum(), dtype=int)
        dataset = self.prepared.problem.dataset
        rows = dataset.features.index.to_numpy()
        return rows[self._open[rows]], dataset.y[self._open[rows]]

    @cached_property
    def _sample(self) -> tuple[np.ndarray, np.ndarray]:
        rows, y = self._labelled
        picked = sample_to_judge(np.arange(len(y)), y)
        return rows[picked], y[picked]

    @cached_property
    def _class_sizes(self) -> np.ndarray:
        return np.bincount(self._labelled[1], minlength=len(self.classes) or 1)

    @cached_property
    def _skills(self) -> _Skills | None:
        """It outlasts any edit that leaves the rows' classes as they are. None where there is too little to judge."""
        y = self._sample[1]
        if len(y) < FEWEST_ROWS or (np.bincount(y) > 1).sum() < 2:
            return None
        owner = table_key(self.experiment.source, self.experiment.seed)._replace(digest="")
        key = owner.then("skills", hashlib.blake2b(y.tobytes()).digest())
        return self.job_cache.value(key, lambda: _Skills(LookUpScorer(y)))

    def _origin(self, column: Column) -> str:
        made = [
            each.step.formula for each in self.table.shaping.outcomes if each.applied and each.column == column.name
        ]
        return f"= {made[-1]}" if made else "part of a date" * (column.name in self._parts)

    def _gaps(self, column: Column) -> float:
        gaps = self.table.frame[column.name].isna().to_numpy() & self._open
        return int(np.count_nonzero(gaps)) / max(int(np.count_nonzero(self._open)), 1)

    def _alone(self, column: Column) -> float | None:
        """A text has none, since its words would have to be modelled."""
        if self._skills is None or column.kind in ("text", "constant", "empty") or column.name in self._targets:
            return None
        values = self.table.frame[column.name].iloc[self._sample[0]]
        if values.dtype.kind == "M":
            values = model_inputs(values.to_frame(), texts=())[column.name]
        numeric = values.dtype.kind == "f"
        digest = hashlib.blake2b((values.to_numpy() if numeric else pd.factorize(values)[0]).tobytes()).digest()
        if digest not in self._skills.known:
            judge = self._skills.judge
            self._skills.known[digest] = float(np.mean(judge.aucs(judge.scores(values))))
        return None if math.isnan(found := self._skills.known[digest]) else found

    @cached_property
    def _targets(self) -> set[str]:
        return self.prepared.targets if self.prepared else set()

    def _chart(self, column: Column) -> Chart:
        (rows, y), sizes = self._sample, self._class_sizes
        dataset = self.prepared.problem.dataset if self.prepared else None
        if dataset and column.name == dataset.target:
            bars, stacked = Bars(list(dataset.classes), y, ", ".join(dataset.classes)), True
        else:
            bars, stacked = bars_of(self.table, column.name, rows), not 1 < len(sizes) <= MOST_SIDE_BY_SIDE
        shares = bars.counts(y, len(sizes)) / np.maximum(np.bincount(y, minlength=len(sizes)), 1)[:, None]
        if stacked:  # the sample has more than its share of a rare class
            shares *= sizes[:, None] / max(sizes.sum(), 1)
        return Chart(
            bars.labels, shares.round(4).tolist(), stacked, summary=bars.summary, ends_in_gaps=bars.ends_in_gaps
        )
