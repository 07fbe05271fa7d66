"""Keeps derived features in step with the features that they are made from, in rows that are altered."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.dataset import model_inputs
from ...data.date_parts import with_parts
from ...data.outcomes import Shaping
from ...data.schema.shaping import shape_rows
from ...data.steps import Step
from ...data.table import DatePart, Table


@dataclass(frozen=True, eq=False)
class Derivation:
    """How one feature is made from others, and perhaps from columns that are no features."""

    name: str
    sources: tuple[str, ...]  # the features
    steps: tuple[Step, ...]
    parts: tuple[DatePart, ...]  # has the feature, if it is a part of a derived date
    others: pd.DataFrame  # the file's columns that it needs besides, for every row of the table
    dates: tuple[str, ...]  # those of the sources that models take as days since 1970
    is_text: bool

    def values(self, rows: pd.DataFrame) -> pd.Series:
        """What the steps give for these rows of features, whose index holds their positions in the table."""
        sources = rows[list(self.sources)].reset_index(drop=True)
        for name in sources:
            if name in self.dates:
                sources[name] = pd.to_datetime(sources[name], unit="D").dt.round("ms").astype("datetime64[us]")
            elif sources[name].dtype.kind != "f":
                sources[name] = sources[name].astype("str").mask(sources[name] == "")
        frame = pd.concat([self.others.reindex(rows.index).reset_index(drop=True), sources], axis=1)
        made = with_parts(shape_rows(frame, self.steps).frame, self.parts)[[self.name]]
        return model_inputs(made, [self.name] if self.is_text else [])[self.name].set_axis(rows.index)


def derivations_in(table: Table, features: Sequence[str]) -> tuple[Derivation, ...]:
    """The derivations of those features that steps make from other features. Each follows those that it needs."""
    shaping, found = table.shaping, []
    for name in features if shaping.derived else ():
        (column,) = table.sources([name])
        if column not in shaping.derived:
            continue
        steps, sources, others = _traced(shaping, column, given=set(features) - {name})
        if sources:
            derivation = Derivation(
                name,
                sources,
                steps=steps,
                parts=tuple(part for part in table.date_parts if part.name == name),
                others=table.unshaped.frame[others],
                dates=tuple(source for source in sources if table.frame[source].dtype.kind == "M"),
                is_text=table.column(name).kind == "text" and table.frame[name].dtype == "str",
            )
            found.append((len(shaping.needed_for([column], filters=False)[0]) + len(derivation.parts), derivation))
    return tuple(derivation for _, derivation in sorted(found, key=lambda pair: pair[0]))


def _traced(shaping: Shaping, column: str, given: set[str]) -> tuple[tuple[Step, ...], tuple[str, ...], list[str]]:
    """Follows a derived column back as far as the `given` columns, or else the file's.

    It gives the steps on the way, the given columns that it reaches, and the file's columns that it reaches.
    """
    wanted, steps, sources, remade = {column}, list[Step](), set[str](), set[str]()
    for outcome in reversed(shaping.outcomes):
        if outcome.column is None:
            continue
        remade.add(outcome.column)  # any earlier step sees an earlier version of it
        if outcome.column in wanted:
            reached = given.intersection(outcome.inputs) - remade
            wanted = (wanted - {outcome.column}) | (set(outcome.inputs) - reached)
            sources |= reached
            steps.insert(0, outcome.step)
    if twice := {name for name in sources if name in wanted or any(step.makes(name) for step in steps)}:
        return _traced(shaping, column, given - twice)  # one name cannot hold two versions at once
    return tuple(steps), tuple(sorted(sources)), sorted(wanted)


def rederived(
    derivations: Sequence[Derivation], rows: pd.DataFrame, real: pd.DataFrame, chosen: pd.DataFrame
) -> pd.DataFrame:
    """The altered rows, with each derived feature made again where its sources differ from the `real` rows'.

    The cells that `chosen` marks were set on purpose, and stay.
    """
    rows = rows.copy(deep=False)
    for each in derivations:
        stale = changed_cells(rows[list(each.sources)], real[list(each.sources)]).to_numpy().any(axis=1)
        if (stale := stale & ~chosen[each.name].to_numpy()).any():
            values = rows[each.name].array.copy()
            values[stale] = each.values(rows[stale]).array
            rows[each.name] = values
    return rows


def contradicted(derivation: Derivation, rows: pd.DataFrame, real: pd.DataFrame) -> np.ndarray:
    """Marks the altered rows in which a derived feature is not what its steps give."""
    names = [derivation.name, *derivation.sources]
    if not (altered := changed_cells(rows[names], real[names]).to_numpy().any(axis=1)).any():
        return altered
    has, due = rows[derivation.name], derivation.values(rows)
    same = np.isclose(has, due, rtol=1e-6, atol=0) if has.dtype.kind == "f" else (has == due).to_numpy()
    return altered & ~same & ~(has.isna() & due.isna()).to_numpy()


def changed_cells(rows: pd.DataFrame, real: pd.DataFrame) -> pd.DataFrame:
    """Marks the cells in which altered rows differ from the one real row, or from their several."""
    before = real.iloc[np.arange(len(rows)) % max(len(real), 1)].set_axis(rows.index)
    return rows.ne(before) & ~(rows.isna() & before.isna())
