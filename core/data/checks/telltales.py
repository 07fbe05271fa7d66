"""Finds columns that give away part of a class: by one of their values, or by having a value at all.

A reason for leaving is filled in only for those who left, and a flag for each kind of failure is set only where a
machine failed. None of them need predict the whole class.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from ... import wording
from ...auc import auc
from ...errors import listing
from .evidence import Evidence, Leak
from .skill import FEW_VALUES, PERFECT

ODDS = 50  # a sign is this many times as common in its class as in the other rows
CHANCE, CHANCE_AMONG_OTHERS = 1e-6, 1e-3  # of a sign that stands alone, and of one flag among several
MUCH, A_THIRD, MOST = 0.15, 1 / 3, 0.8  # of a class's rows
EVENT = 0.6  # the largest share of the rows that a class can have, and still be something that happens to them
FEW_CODES = 10  # numbers, which may then stand for categories
MATTERS = 0.03  # of AUC


@dataclass(frozen=True, eq=False)
class _Sign:
    """A state of a column that is seen in one class alone, or nearly.

    It is `set` if the column has one value elsewhere, as a flag has, and otherwise a lone `value` or some `values`.
    """

    column: str
    kind: Literal["set", "value", "values"]
    state: str  # in words, to follow "where it"
    rows: np.ndarray  # marks the rows in that state
    code: int
    chance: float


def gaps_follow_class(values: pd.Series, y: np.ndarray) -> bool:
    """Whether a column has a value in one class alone, or nearly, so that it must have been filled in afterwards."""
    return _pointed_to(values.notna().to_numpy(), y)[1] < CHANCE


def filled_in_afterwards(evidence: Evidence, gone: Collection[str]) -> Iterator[Leak]:
    """The columns, of any kind, that have a value in one class alone."""
    filled = evidence.features.notna()
    texts = list(evidence.dataset.columns.texts)
    filled[texts] = evidence.features[texts] != ""
    names = filled.columns[~filled.all()].difference(list(gone), sort=False)
    pointed = {name: _pointed_to(filled[name].to_numpy(), evidence.y) for name in names}
    for code in sorted({code for code, chance in pointed.values() if chance < CHANCE}):
        alike = [name for name, (other, chance) in pointed.items() if other == code and chance < CHANCE]
        told = _told(evidence, filled[alike].any(axis=1).to_numpy(), code)
        how = (
            "give the answer away by their gaps: where one"
            if alike[1:]
            else "gives the answer away by its gaps: where it"
        )
        yield Leak(tuple(alike), f"{listing(map(repr, alike), 4)} {how} has a value, {told}.")


def telltale_values(evidence: Evidence, gone: Collection[str]) -> Iterator[Leak]:
    """The columns in which some value means one class. The flags that mean the same class are one leak.

    Such a sign is passed over if the rest of the table says as much, or if it looks like a cause of the class.
    """
    signs = [sign for name in evidence.names if name not in gone and (sign := _sign(evidence, name))]
    flags = [sign for sign in signs if sign.kind == "set"]
    sets = [[sign for sign in flags if sign.code == code] for code in sorted({sign.code for sign in flags})]
    sets += [[sign] for sign in signs if sign.kind != "set"]
    sets = [alike for alike in sets if min(sign.chance for sign in alike) < CHANCE]
    # They are all taken out together, so that none is borne out by another.
    suspects = {*gone, *(sign.column for alike in sets for sign in alike)}
    for alike in sets:
        if leak := _weighed(evidence, alike, suspects):
            yield leak


def _weighed(evidence: Evidence, signs: Sequence[_Sign], suspects: Collection[str]) -> Leak | None:
    """The leak that some signs of one class amount to, if they matter."""
    code, rows = signs[0].code, np.any([sign.rows for sign in signs], axis=0)
    covered = rows[evidence.y == code].mean()
    # Many honest things rule an event out, so a sign of the usual class must mark more of it.
    is_event = evidence.shares[code] <= EVENT
    if covered < (MUCH if is_event else A_THIRD):
        return None
    truth, scores = evidence.y[evidence.forest_rows] == code, evidence.scores_without(suspects)[:, code]
    gain = auc(truth, scores + rows[evidence.forest_rows]) - auc(truth, scores)
    names = tuple(sign.column for sign in signs)
    whole = len(signs) > 1 and covered >= MOST
    if gain < MATTERS / (3 if whole else 1) or evidence.completes_a_rule(suspects, ~rows, code):
        return None
    told = f"{_told(evidence, rows, code)}. That marks {wording.percent(covered)} of the class"
    if len(signs) > 1:
        headline = f"{listing(map(repr, names), 6)} give the answer away together: where any of them is set, {told}."
    else:
        headline = f"'{names[0]}' gives part of the answer away: where it {signs[0].state}, {told}."
    # An honest column can mark part of a class too, as a job marks a sex. But it has exceptions, or many such values.
    exact = len(signs) == 1 and signs[0].kind != "values" and np.mean(evidence.y[rows] == code) >= PERFECT
    certain = whole or (rows.mean() <= 0.5 and ((exact and is_event) or covered >= MOST))
    return Leak(names, headline, doubtful=not certain)


def _sign(evidence: Evidence, name: str) -> _Sign | None:
    """The clearest sign of a class in a column, if it has one."""
    cells, values = evidence.cells[name], evidence.features[name]
    table = evidence.crossed(cells)
    sizes = table.sum(axis=1)
    usual = int(sizes.argmax())
    if usual and sizes[usual] > len(cells) / 2:
        rows = (cells != usual) & (cells != 0)
        code, chance = _pointed_to(rows, evidence.y)
        if chance < CHANCE_AMONG_OTHERS:
            state = f"is not {_written(values[cells == usual].mode().iloc[0])}"
            return _Sign(name, "set", state, rows=rows, code=code, chance=chance)
    # Any good measurement has a pure tail, so of many numbers only a single spike counts. One shop among many does not.
    numbers = values.dtype.kind == "f"
    few = values.nunique() <= (FEW_CODES if numbers else FEW_VALUES)
    rates = table / np.maximum(evidence.counts, 1)
    elsewhere = (sizes[:, None] - table) / np.maximum(len(cells) - evidence.counts, 1)
    found = []
    for cell in np.flatnonzero(((rates > ODDS * elsewhere) & (table >= 5)).any(axis=1)):
        rows = cells == cell
        if few or cell == 0 or (numbers and values[rows].nunique() == 1):
            found.append((*_pointed_to(rows, evidence.y), cell))
    if not (found := [each for each in found if each[1] < CHANCE_AMONG_OTHERS]):
        return None
    code, chance, clearest = min(found, key=lambda each: each[1])
    rows = np.isin(cells, [cell for other, _, cell in found if other == code] if few else [clearest])
    state = f"is {listing(map(_written, values[rows].unique()), 3)}"
    # Of a count or a numbered batch, some value or other is often pure. A lone label, gap or spike is more telling.
    lone = len(found) == 1 and (clearest == 0 or not numbers or values.nunique() > FEW_VALUES)
    return _Sign(name, "value" if lone else "values", state, rows=rows, code=code, chance=chance)


def _pointed_to(rows: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    """The commonest class of the marked rows, and the chance that it would be so common, or 1 if they are mixed."""
    counts = np.bincount(y)
    found = np.bincount(y[rows], minlength=len(counts))
    code, size = int(found.argmax()), int(found.sum())
    own, others = found[code] / max(counts[code], 1), (size - found[code]) / max(len(y) - counts[code], 1)
    if own <= ODDS * others or found[code] < 0.9 * size:
        return code, 1.0
    return code, float(hypergeom.sf(found[code] - 1, len(y), counts[code], size))


def _told(evidence: Evidence, rows: np.ndarray, code: int) -> str:
    """Says how many of the marked rows are of a class, allowing for a sample that favours rare classes."""
    found = np.bincount(evidence.y[rows], minlength=len(evidence.counts)) / np.maximum(evidence.counts, 1)
    share = found[code] * evidence.shares[code] / (found @ evidence.shares)
    return f"'{evidence.dataset.target}' is '{evidence.dataset.classes[code]}' in {wording.percent(share)} of the rows"


def _written(value: object) -> str:
    """A cell's value as a finding quotes it."""
    return "missing" if pd.isna(value) else f"{value:.12g}" if isinstance(value, float) else f"'{value}'"
