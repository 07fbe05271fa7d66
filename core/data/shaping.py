"""Makes the shaped table: a table as it was read, with the columns that steps derive and the rows that they keep."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray

from ..errors import InputError, counted
from .formulas import Result, parse
from .outcomes import Outcome, Shaping
from .reading.kinds import Place, number_kind, word_kind
from .steps import Applied, Step, StepError, spelt_as
from .table import LATEST_RULES, Column, Kind, Notation, Table


@dataclass(frozen=True, eq=False)
class Preview:
    """A step's results, beside the columns that it uses."""

    frame: pd.DataFrame  # its index is each row's position in the table, and the result is its last column
    outcome: Outcome


def shaped(table: Table, steps: Sequence[Step]) -> Table:
    """The table after these steps. One that cannot be applied is passed over, and its outcome has the error.

    Every row keeps its position, and derived columns have a value even in the rows that a filter excludes.
    """
    if not steps:
        return table
    applied, outcomes = _applied(table.frame, steps)
    rows = None if applied.kept.all() else np.flatnonzero(applied.kept)
    made = {each.column: at for at, each in enumerate(outcomes) if each.column is not None}
    columns = {column.name: column for column in table.columns}
    if rows is not None:
        own = (column for column in table.columns if column.name not in made)
        columns |= {column.name: recounted(column, table.frame[column.name].array.take(rows)) for column in own}
    for name, at in made.items():
        values = applied.frame[name] if rows is None else applied.frame[name].take(rows)
        columns[name] = _derived(name, values, applied.results[at], steps[at].kind)
    return replace(
        table,
        frame=applied.frame,
        columns=tuple(columns.values()),
        spellings={name: spelling for name, spelling in table.spellings.items() if name not in made},
        excluded=np.flatnonzero(~applied.kept),
        shaping=Shaping(tuple(outcomes)),
        before_steps=table,
    )


def counted_outside(table: Table, sealed: np.ndarray, targets: Collection[str]) -> Table:
    """A shaped table whose steps' counts leave the `sealed` rows out, wherever they would tell of those rows' classes.

    That is so for a step that involves the class, and for any that is counted in the rows that such a filter keeps.
    """
    outcomes = list(table.shaping.outcomes)
    telling = table.shaping.involving(table.shaping.tied_to(targets))
    if not telling or not len(sealed):
        return table
    if filters := [at for at in telling if outcomes[at].column is None]:
        telling |= {at for at, each in enumerate(outcomes) if each.applied and (each.column or at > min(filters))}
    frame = table.unshaped.frame
    steps = [replace(each.step, on=each.applied) for each in outcomes]
    for at, found in enumerate(_applied(frame[~frame.index.isin(sealed)], steps)[1]):
        if at in telling:
            outcomes[at] = replace(
                outcomes[at],
                rows_before=found.rows_before,
                rows_after=0 if found.error else found.rows_after,
                gaps=found.gaps,
                notes=found.notes,
                doubts=found.doubts,
                without_sealed=True,
            )
    return replace(table, shaping=Shaping(tuple(outcomes)))


def check_steps(table: Table) -> None:
    """Raises the StepError of the first of a shaped table's steps that could not be applied."""
    for outcome in table.shaping.outcomes:
        if error := outcome.error:
            raise StepError(error.step, error.index, error.cause)  # a cached error would gather tracebacks


def preview(table: Table, earlier: tuple[Step, ...], step: Step) -> Preview:
    """Tries a step on the rows that the `earlier` steps keep. Raises StepError if it cannot be applied."""
    if earlier == tuple(each.step for each in table.shaping.outcomes):  # the table has had just those steps
        before = Applied.start(table.frame)
        before.excluded_by[table.excluded] = 0
    else:
        before = _applied(table.unshaped.frame, earlier)[0]
    step, at = replace(step, on=True), len(earlier)
    after = _after(before, step, at)
    outcome = _outcome(step, at, before=before, after=after, kept=after.kept)
    rows = np.flatnonzero(before.kept)
    values, title = after.results[at].values.iloc[rows], outcome.column or "kept"
    if step.name is None:
        values = values.map({True: "yes", False: "no"})
    title = f"{title} (new)" if title in outcome.inputs else title
    return Preview(pd.concat([before.frame[list(outcome.inputs)].iloc[rows], values.rename(title)], axis=1), outcome)


def recounted(column: Column, values: ExtensionArray) -> Column:
    """A column's description for these of its values, among which it may be constant or empty."""
    missing = int(values.isna().sum())
    distinct = len(values.unique()) - (missing > 0)
    kind = column.kind if distinct > 1 or distinct == column.distinct else "constant" if distinct else "empty"
    return replace(column, kind=kind, missing=missing, distinct=distinct)


def _applied(frame: pd.DataFrame, steps: Sequence[Step]) -> tuple[Applied, list[Outcome]]:
    """The rows after the steps that can be applied, and each step's outcome."""
    stages, errors = [Applied.start(frame)], {}
    for at, step in enumerate(steps):
        try:
            stages.append(_after(stages[-1], step, at) if step.on else stages[-1])
        except StepError as error:
            stages.append(stages[-1])
            cause = _awaited(stages[-1], steps, at) or error.cause.with_traceback(None)
            errors[at] = StepError(step, at, cause)
    kept = stages[-1].kept
    outcomes = [
        replace(
            _outcome(step, at, before=stages[at], after=stages[at + 1], kept=kept),
            error=errors.get(at),
            obstacle="" if step.on else _obstacle(stages[at], steps, at),
        )
        for at, step in enumerate(steps)
    ]
    return stages[-1], outcomes


def _after(before: Applied, step: Step, index: int) -> Applied:
    """The rows after a step. A filter that would leave nothing to learn from is refused."""
    after = before.after(step, index, doubting=True)
    if step.name is None and not after.kept.any():
        doubts = after.results[index].doubts
        cause = f"None of the {counted(int(before.kept.sum()), 'row')} passes {step.title}."
        raise StepError(step, index, InputError(" ".join([cause, *doubts, "Loosen it, or leave it out."])))
    return after


def _obstacle(before: Applied, steps: Sequence[Step], index: int) -> str:
    """Why the step at this index could not be applied to these rows; empty if it could."""
    try:
        _after(before, steps[index], index)
    except StepError as error:
        return str(_awaited(before, steps, index) or error.problem)
    return ""


def _awaited(before: Applied, steps: Sequence[Step], index: int) -> InputError | None:
    """The error for a step that lacks a column because an earlier step has not run; None if it lacks no such column."""
    used = parse(steps[index].formula).names
    for step in steps[:index]:
        if any(map(step.makes, used)) and not any(step.makes(str(column)) for column in before.frame):
            return InputError(f"It needs '{step.name}', so the step that makes that column must run first.")
    return None


def _outcome(step: Step, index: int, before: Applied, after: Applied, kept: np.ndarray) -> Outcome:
    """What a step did. A column's gaps are counted in the rows that are `kept` in the end."""
    outcome = Outcome(step, int(before.kept.sum()), int(after.kept.sum()))
    if after is before:
        return outcome
    formula, result = parse(step.formula), after.results[index]
    inputs = formula.columns(before.frame.columns)
    counted_rows = before.kept if step.name is None else kept
    if (result.failures or result.undecided) and not counted_rows.all():
        result = Applied.start(before.frame.loc[counted_rows, list(inputs)]).after(step, index).results[index]
    notes = result.notes
    if result.undecided:
        notes = (*notes, f"A gap leaves it undecided for {counted(result.undecided, 'row')}, left out with the rest.")
    return replace(
        outcome,
        column=step.name and spelt_as(step.name, after.frame.columns),
        inputs=inputs,
        gaps=sum(count for _, count in result.failures),
        notes=notes,
        doubts=after.results[index].doubts,
    )


def _derived(name: str, values: pd.Series, result: Result, kind: Kind | None) -> Column:
    """The description of a derived column, from its values in the rows that are kept."""
    present = values.dropna()
    distinct, place = present.unique(), Place(name, first=False, under_header=True)
    if kind is None and len(distinct) < 2:
        kind = "constant" if len(distinct) else "empty"
    elif kind is None and result.type == "number":
        kind = number_kind(present.to_numpy(), len(distinct), place)
    elif kind is None and result.type == "date":
        kind = "date"
    elif kind is None:
        kind = "category" if result.order else word_kind(pa.array(distinct), len(present), place, LATEST_RULES)
    return Column(
        name, kind, missing=len(values) - len(present), distinct=len(distinct), notation=Notation(order=result.order)
    )
