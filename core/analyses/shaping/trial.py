"""Tries a step before it is taken, and shows its first results without giving away a sealed row's class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...data.formulas import parse
from ...data.shaping import preview, shaped
from ...data.steps import Step, spelt_as
from ...data.table import Table
from ...errors import counted
from ...experiment.settings import Experiment
from ...problems.preparation import target_column

SHOWN_ROWS = 6
_SEARCHED_ROWS = 2_000  # of each sort, for results that differ from one another


@dataclass(frozen=True, eq=False)
class Trial:
    """What a step would do."""

    rows: pd.DataFrame  # a few rows' inputs, with the result as the last column
    facts: tuple[str, ...]  # in sentences: the rows that it keeps, or the gaps that it makes
    doubts: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class StepInput:
    """The table as one step finds it, after the steps before it."""

    shaped_table: Table  # after all the experiment's steps
    experiment: Experiment
    comparison: Comparison  # the board's, which is of other data while the experiment is a draft
    index: int | None = None  # the place of the step that is being edited; None for a new last one

    @cached_property
    def table(self) -> Table:
        """The table after the earlier steps."""
        return self.shaped_table if self.index is None else shaped(self.shaped_table.unshaped, self._earlier)

    def values(self, name: str) -> pd.Series:
        """A column's values in the rows that are kept so far. One that tells the class has no sealed row's."""
        return self.table.frame[name][self._kept & self._judged if name in self._telling else self._kept]

    def unsealed_values(self, name: str) -> pd.Series:
        """A column's values without any sealed row's, for a proposal that shapes a feature."""
        values = self.values(name)
        return values[self._unsealed[values.index]]

    def tried(self, step: Step) -> Trial:
        """The step's first results and its counts. Raises InputError if it cannot be applied.

        No sealed row is shown. A step that involves the class is not even counted on them, since a count of one row
        would tell as much.
        """
        table, columns = self.table, self.table.frame.columns
        made = spelt_as(step.name, columns) if step.name else None
        hides = not self._judged.all() and not self._telling.isdisjoint([made, *parse(step.formula).columns(columns)])
        if hides:
            table = replace(table, excluded=np.flatnonzero(~(self._kept & self._judged)))
        found = preview(table, self._earlier, step, rows=len(table.frame))
        outcome, facts = found.outcome, []
        if made is None:
            facts.append(f"It keeps {outcome.rows_after:,} of {counted(outcome.rows_before, 'row')}.")
        elif made in columns:
            facts.append(f"It takes the place of the column '{made}'.")
        facts += outcome.notes
        if hides:
            facts.append("It involves the class, so the sealed rows are left out of this trial.")
        rows = found.frame[self._unsealed[found.frame.index]]
        return Trial(_without_midnights(_varied(rows, is_filter=made is None)), tuple(facts), outcome.doubts)

    @property
    def _earlier(self) -> Sequence[Step]:
        return self.experiment.task.steps[: self.index]

    @cached_property
    def _kept(self) -> np.ndarray:
        return ~self._marks(self.table.excluded)

    @cached_property
    def _telling(self) -> set[str]:
        """The targets, with the columns that they are made from and those that are made from them."""
        names = (target_column(self.experiment, self.shaped_table), self.comparison.problem.dataset.target)
        targets = {*filter(None, names), *self.experiment.task.labels}
        shaping = self.shaped_table.shaping
        return targets | shaping.uses_target(targets) | shaping.gives_away(targets)

    @cached_property
    def _unsealed(self) -> np.ndarray:
        """Marks the rows that the board has not sealed."""
        prepared = self.comparison.prepared
        if len(prepared.as_read.frame) != len(self.table.frame):
            return ~self._marks(np.empty(0, int))
        problem = (prepared.unpainted or prepared).problem
        return ~self._marks(problem.dataset.features.index.to_numpy()[problem.split.test])

    @cached_property
    def _judged(self) -> np.ndarray:
        """Marks the rows whose class may be seen. One that a filter excludes may be sealed once the filter goes."""
        return self._unsealed if self._unsealed.all() else self._unsealed & ~self._marks(self.shaped_table.excluded)

    def _marks(self, positions: np.ndarray) -> np.ndarray:
        marks = np.zeros(len(self.table.frame), bool)
        marks[positions[positions < len(marks)]] = True  # a test file's rows follow the table's own
        return marks


def _varied(rows: pd.DataFrame, is_filter: bool) -> pd.DataFrame:
    """The first rows that differ. Among them are some that a filter drops, or one for which a formula gives a gap."""
    result = rows.iloc[:, -1]
    is_odd = (result == "no" if is_filter else result.isna()).to_numpy()
    usual, odd = (rows.iloc[np.flatnonzero(marks)[:_SEARCHED_ROWS]].drop_duplicates() for marks in (~is_odd, is_odd))
    odd = odd.head(max(SHOWN_ROWS // 2 if is_filter else 1, SHOWN_ROWS - len(usual)))
    return pd.concat([usual.head(SHOWN_ROWS - len(odd)), odd]).sort_index()


def _without_midnights(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, with plain days in any column of dates that has no time of day."""
    dates = (rows[name] for name in rows.select_dtypes("datetime"))
    return rows.assign(**{days.name: days.dt.date for days in dates if days.dt.normalize().equals(days)})
