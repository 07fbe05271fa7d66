"""Tries a step before it is taken, and shows its first results without giving away a sealed row's class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...data.formulas import parse
from ...data.outcomes import Outcome
from ...data.shaping import counted_outside, preview, shaped
from ...data.steps import Step, spelt_as
from ...data.table import Table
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

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        """What each of the experiment's steps did. No count that involves the class has a sealed row in it."""
        if self.experiment == self.comparison.experiment:
            prepared = self.comparison.prepared
            return (prepared.unpainted or prepared).table.shaping.outcomes
        return counted_outside(self.shaped_table, np.flatnonzero(~self._unsealed), self._targets).shaping.outcomes

    def values(self, name: str) -> pd.Series:
        """A column's values in the rows that are kept so far. If they tell of the class, they have no sealed row's."""
        return self.table.frame[name][self._kept & self._unsealed if self._tells([name]) else self._kept]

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
        hides = not self._unsealed.all() and self._tells([made, *parse(step.formula).columns(columns)])
        if hides:
            table = replace(table, frame=table.frame[self._kept & self._unsealed], excluded=np.empty(0, int))
        found = preview(table, self._earlier, step)
        outcome = replace(found.outcome, without_sealed=hides)
        facts = (f"It takes the place of the column '{made}'.", *outcome.facts) if made in columns else outcome.facts
        rows = found.frame[self._unsealed[found.frame.index]]
        return Trial(_without_midnights(_varied(rows, is_filter=made is None)), facts, outcome.doubts)

    @property
    def _earlier(self) -> tuple[Step, ...]:
        return self.experiment.task.steps[: self.index]

    @cached_property
    def _kept(self) -> np.ndarray:
        return ~self._marks(self.table.excluded)

    def _tells(self, names: Sequence[str | None]) -> bool:
        """Whether these columns, or the filters that the rows have passed so far, involve the class."""
        shaping = self.table.shaping
        tied = self.shaped_table.shaping.tied_to(self._targets) | shaping.tied_to(self._targets)
        return not tied.isdisjoint(names) or any(shaping.outcomes[at].column is None for at in shaping.involving(tied))

    @cached_property
    def _targets(self) -> set[str]:
        """The columns that hold the class, on the board and in the experiment that is being set up."""
        names = (target_column(self.experiment, self.shaped_table), self.comparison.problem.dataset.target)
        return {*filter(None, names), *self.experiment.task.labels}

    @cached_property
    def _unsealed(self) -> np.ndarray:
        """Marks the rows that the board has not sealed, whether or not they pass the filters."""
        prepared = self.comparison.prepared
        if len(prepared.as_read.frame) != len(self.table.frame):
            return ~self._marks(np.empty(0, int))
        return ~self._marks((prepared.unpainted or prepared).sealed)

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
