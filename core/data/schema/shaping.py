"""Applies a training table's steps to new rows, and says which of those get no answer, and why."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import counted
from ..formulas import parse
from ..steps import Applied, Step, StepError, apply_steps

LONGEST_CONDITION = 200  # characters, in the reason that each excluded row is given

Gaps = Counter[tuple[str, str]]  # the rows in which steps made a gap, by the column and the cause


@dataclass(frozen=True, eq=False)
class Shaped:
    """New rows after the steps, all of them and in order. The reasons are keyed by the rows' labels."""

    frame: pd.DataFrame
    excluded: dict[int, str]  # by a filter
    failed: dict[int, str]  # rows that a step refused, as it does a text that grows too long


def shape_rows(frame: pd.DataFrame, steps: Sequence[Step]) -> Shaped:
    """Applies the steps to rows that have the file's own columns. A row that a step refuses does not stop the rest."""
    if not steps:
        return Shaped(frame, {}, {})
    frames, excluded, failed = [apply_steps(frame.iloc[:0], steps).frame], dict[int, str](), {}
    for part, found in _in_parts(frame, steps):
        if isinstance(found, StepError):
            failed[int(part.index[0])] = f"{found.step.title} fails. {_problem(found)}"
            continue
        frames.append(found.frame)
        for at in np.unique(found.excluded_by[~found.kept]):
            excluded |= dict.fromkeys(part.index[found.excluded_by == at].tolist(), _reason(steps[at]))
    return Shaped(pd.concat(frames).reindex(frame.index), dict(sorted(excluded.items())), failed)


def gaps_made(frame: pd.DataFrame, steps: Sequence[Step]) -> Gaps:
    """Counts the gaps that the steps' formulas make in these rows, as by a division by zero."""
    gaps = Gaps()
    for _, found in _in_parts(frame, steps) if any(step.name for step in steps) else ():
        for at, result in found.results.items() if isinstance(found, Applied) else ():
            if name := steps[at].name:
                gaps.update({(name, cause): rows for cause, rows in result.failures})
    return gaps


def gap_warnings(gaps: Gaps) -> list[str]:
    """A sentence for each column and cause of the gaps that steps made."""
    return [f"'{name}' has a gap in {counted(rows, 'row')} because of {cause}." for (name, cause), rows in gaps.items()]


def exclusions(reasons: Counter[str]) -> list[str]:
    """A sentence for each filter that some new rows fail, from the count of rows that have its reason."""
    return [f"{reason}, so {counted(rows, 'row')} got no answer." for reason, rows in reasons.items()]


def _in_parts(frame: pd.DataFrame, steps: Sequence[Step]) -> Iterator[tuple[pd.DataFrame, Applied | StepError]]:
    """Yields parts of the rows with their results. A part that is refused is halved, down to the rows at fault."""
    found: Applied | StepError
    try:
        found = apply_steps(frame, steps)
    except StepError as error:
        found = error
    if isinstance(found, Applied) or len(frame) < 2:
        yield frame, found
    else:
        yield from _in_parts(frame.iloc[: len(frame) // 2], steps)
        yield from _in_parts(frame.iloc[len(frame) // 2 :], steps)


def _problem(error: StepError) -> str:
    """What went wrong in a step, without its place in the formula or a final full stop."""
    return getattr(error.cause, "problem", str(error.cause)).removesuffix(".")


def _reason(step: Step) -> str:
    """Why a row that fails this filter gets no answer."""
    words = parse(step.formula).words()
    return f"The model is only for rows where {words[:LONGEST_CONDITION]}{'…' * (len(words) > LONGEST_CONDITION)}"
