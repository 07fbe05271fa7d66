"""Puts into words what the data checks found, and what was done about it."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from ...errors import counted, quoted_names
from ..dataset import MOST_LEVELS
from .evidence import Leak
from .groups.grouping import Grouping
from .probe import EachWay
from .shift import Shifts


@dataclass(frozen=True)
class Check:
    """One finding of the data checks, in words. It is `heeded` if the features or the split were changed for it."""

    code: Literal[
        "leak", "dominant", "groups", "duplicates", "levels", "predictions", "shift", "time", "time-and-groups"
    ]
    columns: tuple[str, ...]
    heeded: bool
    brief: str  # for the board's one line
    headline: str
    why: str
    crossing: bool = False  # the user's own choice of scored rows defeats it
    each_way: EachWay | None = None  # what acting on it does to the score, where that was measured
    one_by_one: bool = False  # each of its columns can be used or left out without the others
    final: bool = False  # no choice of the user's overrules it
    grouping: Grouping | None = field(default=None, compare=False)  # for the code "groups"
    grouped_rows: pd.Index | None = field(default=None, compare=False)  # the table's rows that `grouping` numbers


def of_leak(leak: Leak, heeded: bool) -> Check:
    """The finding that some columns give the answer away."""
    names, repeats = quoted_names(leak.columns), [name for name in leak.columns if f"'{name}'" not in leak.headline]
    gives = "gives" if len(leak.columns) == 1 else "give"
    brief = f"Left out {names}, which {gives} the answer away." if heeded else f"{names} {gives} the answer away."
    headline = leak.headline + (f" The same is in {quoted_names(repeats)}." if repeats else "")
    if len(repeats) == len(leak.columns):  # the column that the evidence speaks of has a finding of its own
        headline = f"{names} {gives} away the same as another column: {leak.headline}"
    why = (
        "If it is recorded after the outcome, or made from it, new rows will not have it, and the score will not hold."
        f" {names} {'are' if leak.columns[1:] else 'is'} {'left out' if heeded else 'in use'}."
    )
    return Check("leak", leak.columns, heeded=heeded, brief=brief, headline=headline, why=why)


def of_made_from_target(names: tuple[str, ...]) -> Check:
    """The finding that some derived columns use the target, and so can never be features."""
    it, is_ = ("they", "are") if names[1:] else ("it", "is")
    return Check(
        "leak",
        names,
        heeded=True,
        brief=f"Left out {quoted_names(names)}, which {is_} made from the target.",
        headline=f"{quoted_names(names)} {is_} made from the target.",
        why=f"New rows have no target, so {it} {is_} never used to predict or to split the rows.",
        final=True,
    )


def of_target_sources(names: tuple[str, ...], target: str, heeded: bool) -> Check:
    """The finding that a derived target is made from some columns, or from the same columns as they are."""
    it, is_, gives = ("They", "are", "give") if names[1:] else ("It", "is", "gives")
    headline = (
        f"{quoted_names(names)} {gives} the answer away, since the target '{target}' is made from the same values."
    )
    brief = f"Left out {quoted_names(names)}, from whose values the target is made." if heeded else headline
    why = f"A model would only learn the formula. {it} {is_} {'left out' if heeded else 'in use'}."
    return Check("leak", names, heeded=heeded, brief=brief, headline=headline, why=why, one_by_one=True)


def of_doubt(leak: Leak) -> Check:
    """The finding that some columns may be a leak or may be honest. They are kept, and the user is asked."""
    names, (it, is_) = quoted_names(leak.columns), ("they", "are") if leak.columns[1:] else ("it", "is")
    brief = f"{is_.capitalize()} {names} known before the outcome? If not, the score is too high."
    why = (
        f"A leak looks like this, but so can an honest column, so {it} {is_} in use. "
        "Use only what is known at the moment of predicting."
    )
    return Check("dominant", leak.columns, heeded=False, brief=brief, headline=leak.headline, why=why)


def of_deciding(names: tuple[str, ...]) -> Check:
    """The finding that some columns each decide the class alone. They are kept, since they may be honest."""
    headline = f"{quoted_names(names)} {'each decide' if names[1:] else 'decides'} the class alone, or nearly."
    why = "That is how a leak looks. Use only what is known at the moment of predicting."
    return Check("dominant", names, heeded=False, brief=f"{headline} A leak?", headline=headline, why=why)


def of_predictions(names: tuple[str, ...], heeded: bool) -> Check:
    """The finding that some columns look like another model's predictions."""
    look = "looks" if len(names) == 1 else "look"
    headline = f"{quoted_names(names)} {look} like another model's predictions."
    brief = f"Left out {quoted_names(names)}, which {look} like predictions." if heeded else headline
    why = (
        "A model that is given predictions only repeats them. Judge them beside the models (--scores with --model), or "
        "keep them as features (--keep)."
    )
    return Check("predictions", names, heeded=heeded, brief=brief, headline=headline, why=why)


def of_grouping(grouping: Grouping, rows: pd.Index, heeded: bool) -> Check:
    """The finding that some of these rows belong together, as a customer's do."""
    members, count = grouping.members[0].upper() + grouping.members[1:], int(grouping.groups.max()) + 1
    if grouping.kind == "runs":
        headline = f"Rows that follow one another in the file are alike, so it is cut into {count:,} blocks."
    elif grouping.kind == "near-copies":
        headline = f"Many rows are nearly the same as others: {counted(len(rows), 'row')} form {count:,} groups."
    else:
        headline = f"{members} belong together: {counted(len(rows), 'row')} come from {count:,} separate cases."
    why = "A model can recognise such rows and recall their class, which says nothing about new cases."
    if heeded:
        unused = f" '{grouping.columns[0]}' is not used as a feature." if grouping.is_name else ""
        brief = f"{members} are kept on one side of the split, so that a model cannot recognise them.{unused}"
    else:
        brief = f"{members} lie on both sides of the split, so the scores may not hold for new cases."
    return Check(
        "groups",
        grouping.columns,
        heeded=heeded,
        brief=brief,
        headline=headline,
        why=why,
        each_way=grouping.each_way,
        grouping=grouping,
        grouped_rows=rows,
    )


def as_last_resort(check: Check) -> Check:
    """A finding that was not acted on, since that would have left no column to predict from."""
    return replace(check, why=f"{check.why} There is no other column to predict from.", final=True)


def of_copies(copies: np.ndarray, heeded: bool) -> Check:
    """The finding that some rows are exact duplicates of others."""
    repeats = len(copies) - len(np.unique(copies))
    headline = f"Exact duplicates: {repeats:,} of {counted(len(copies), 'row')}."
    done = f"Duplicates ({repeats:,}) " + ("stay on one side of the split." if heeded else "may cross the split.")
    why = f"A row with a copy in training is answered from memory. {done}"
    return Check("duplicates", (), heeded=heeded, brief=done, headline=headline, why=why)


def with_rows_scored(check: Check, shared: int, scored: int) -> Check:
    """A finding of copies or groups, reworded to say that `shared` of the scored rows recur in training."""
    if not shared:
        return check
    kind, names = check.grouping.kind if check.grouping else "copies", quoted_names(check.columns)
    what = {
        "copies": "are copies of",
        "near-copies": "are near copies of",
        "runs": "lie in the same runs as",
        "id-parts": f"share a part of their {names} with",
    }.get(kind, f"share their {names} with")
    rows = counted(scored, "scored row")
    brief = f"{shared:,} of the {rows} {what} training rows, so the scores may not hold for new cases."
    return replace(check, brief=brief, why=brief, crossing=True)


def of_shifts(shifts: Shifts, rows: str) -> Check:
    """The finding that the scored rows, which `rows` names, differ from the training rows."""
    names = tuple(shift.column for shift in shifts.found)
    headline = f"The {rows} differ from the training rows beyond chance, in {quoted_names(names)}."
    why = " ".join(f"In '{shift.column}', {shift.text}." for shift in shifts.found[:4])
    return Check("shift", names, heeded=False, brief=headline, headline=headline, why=why)


def of_pooled_levels(names: tuple[str, ...]) -> Check:
    """The finding that the rarer levels of some categories count as one."""
    headline = f"Only the {MOST_LEVELS - 1} commonest levels of {quoted_names(names)} are told apart."
    why = "Whatever the others say about the class is lost."
    return Check("levels", names, heeded=False, brief=headline, headline=headline, why=why)
