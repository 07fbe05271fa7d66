"""Gathers the signs that a column is the one to predict: from its heading, its values, its place and its neighbours."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from .positive import names_event
from .reading.kinds import name_words
from .restatements import ALL_BUT
from .table import Column, Table

SAMPLE_ROWS = 5000
MOST_COMPARED = 24  # a wider table is judged by the columns at its two ends
LEVELS = 6
FAINT = 0.12  # a weaker link between columns makes no hub, even if it is the strongest
_ROLES = frozenset({"target", "label", "labels", "class", "classes", "outcome", "y", "response"})
_VERDICTS = frozenset({"result", "status", "decision", "survived", "approved", "diagnosis", "sentiment"})
_CIRCUMSTANCES = frozenset({"sex", "gender", "age", "year", "month", "day", "weekday", "hour", "fold", "split"})
_SEXES = frozenset({"male", "female"})
_MODEL_OUTPUTS = frozenset({"pred", "predicted", "prediction", "score", "prob", "probability"})
_PARTICIPLE = re.compile(".{3,}[^e]ed")


class Signs(NamedTuple):
    """What speaks for or against a column as the target. Most signs are 1 where they hold, and 0 elsewhere."""

    role: float  # its whole heading says so, as 'target' does
    role_in_doubt: float  # that heading is 'class', which also means a rank or a group, and it is not the last column
    verdict: float  # its whole heading speaks of a result, as 'status' does
    hint: float  # only a part of its heading does, as in 'loan status' but also 'marital status'
    event: float  # its heading or a label names an event, such as a failure
    participle: float  # its heading says what was done, as 'returned' does
    circumstance: float
    model_output: float
    numbered: float  # its heading is one of a series, such as 'q1' and 'q2'
    last: float
    singled_out: float  # of the flags that end the table, it is the one that the measurements explain
    last_unnamed: float  # a file with no header leaves its reader only the custom that the class comes last
    first: float
    two_values: float
    stands_out: float  # no other column is of words, or no other has two values, and the last is no rival
    many_values: float
    gaps: float
    one_hot: float  # it is one of several neighbouring flags that are seldom on together
    sums_up: float  # it is on where any of several other flags is
    hub: float  # the other columns go with it as a whole: from 0, to 1 for the candidate that they go with most


def sample_of(table: Table) -> pd.DataFrame:
    """Rows from all through a table, and few enough to be quick."""
    return table.frame.iloc[:: len(table.frame) // SAMPLE_ROWS + 1]


def signs_of(table: Table, usable: Sequence[Column], candidates: Sequence[Column]) -> list[Signs]:
    """The signs of each candidate. `usable` are all the columns that could be features or the target."""
    sample = sample_of(table)
    last = _closing_column(sample, usable)
    one_hot, summaries = _among_flags(sample, usable)
    hubs = _hubs(sample, usable, candidates)
    series = Counter(_without_digits(column.name) for column in usable)
    categories = [column for column in usable if column.kind == "category"]
    two_valued = [column for column in usable if column.distinct == 2]
    has_x = any(column.name.casefold() == "x" for column in usable)

    def signs(column: Column) -> Signs:
        is_coordinate = has_x and column.name.casefold() == "y" and column is not last
        is_output = not _MODEL_OUTPUTS.isdisjoint(name_words(column.name))
        words = set() if is_coordinate or is_output else set(name_words(column.name))
        few_labels = column.kind == "category" and column.distinct <= 5
        labels = [label.casefold() for label in sample[column.name].dropna().unique()] if few_labels else []
        numbered = table.header and series[_without_digits(column.name)] > 1
        role = bool(words & _ROLES) and words <= _ROLES | {"true", "actual"} and not numbered
        most_values = min(max(3, len(table.frame) / 2), 30) if column.kind == "category" else 10
        is_large = column.kind == "number" and sample[column.name].min() > 100  # numbers for classes are small
        return Signs(
            role=role,
            role_in_doubt=role and words == {"class"} and column is not last,
            verdict=bool(words) and words <= _VERDICTS,
            hint=not role and len(words) > 1 and bool(words & (_ROLES - {"y"} | _VERDICTS)),
            event=(column.distinct == 2 or few_labels) and any(map(names_event, (column.name, *labels))),
            participle=column.distinct == 2 and any(map(_PARTICIPLE.fullmatch, words)),
            circumstance=bool(words & _CIRCUMSTANCES or _SEXES & {*words, *labels}),
            model_output=is_output,
            numbered=numbered,
            last=column is last,
            singled_out=column is last and last is not usable[-1],
            last_unnamed=column is last and not table.header,
            first=column is usable[0],
            two_values=column.distinct == 2 and not is_large,
            stands_out=[column] in (categories, two_valued) and (column is last or last.distinct > 10),
            many_values=column.distinct > most_values or is_large,
            gaps=(column.missing > 0) + (column.missing > len(table.frame) / 4),
            one_hot=column.name in one_hot,
            sums_up=column.name in summaries,
            hub=hubs.get(column.name, 0),
        )

    return [signs(column) for column in candidates]


def _hubs(sample: pd.DataFrame, usable: Sequence[Column], candidates: Sequence[Column]) -> dict[str, float]:
    """How much the typical other column goes with each candidate, where the greatest is 1.

    A table's features are chosen for their bearing on its target, and not on one another.
    """
    compared = [column for column in usable if column.kind != "text"]
    if len(compared) > MOST_COMPARED:
        compared = compared[: MOST_COMPARED // 2] + compared[-MOST_COMPARED // 2 :]
    if len(candidates) < 2 or len(compared) < 4:
        return {}
    rows = sample.iloc[:: len(sample) // 2000 + 1]
    codes = {column.name: _coarse(rows[column.name]) for column in compared}
    links = {
        column.name: float(np.median([_link(own, other) for other in codes.values() if other is not own]))
        for column in candidates
        if (own := codes.get(column.name)) is not None
    }
    most = max([*links.values(), FAINT])
    return {name: (link / most) ** 2 for name, link in links.items()}


def _coarse(values: pd.Series) -> np.ndarray:
    """A code below `LEVELS` for each value: its place among the commonest labels, or its range of the numbers."""
    codes, found = pd.factorize(values, sort=True, use_na_sentinel=False)
    counts = np.bincount(codes)
    if len(found) > LEVELS and values.dtype.kind == "f":
        return (counts.cumsum() - counts)[codes] * 4 // len(codes)
    return np.argsort(np.argsort(-counts, kind="stable")).clip(max=LEVELS - 1)[codes]


def _link(one: np.ndarray, other: np.ndarray) -> float:
    """How much two columns of codes go together, from 0 to 1. This is Cramér's V, less what chance would give."""
    counts = np.bincount(one * LEVELS + other, minlength=LEVELS**2).reshape(LEVELS, LEVELS)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if (smaller := min(counts.shape) - 1) < 1:
        return 0.0
    chance = (counts.shape[0] - 1) * (counts.shape[1] - 1) / len(one)
    found = (counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1
    return math.sqrt(max(found - chance, 0) / smaller)


def _without_digits(name: str) -> str:
    return re.sub(r"\d+", "#", name)


def _is_flag(column: Column) -> bool:
    return column.kind == "number" and column.distinct == 2


def _among_flags(sample: pd.DataFrame, usable: Sequence[Column]) -> tuple[set[str], set[str]]:
    """The flags that are levels of one category or kinds of one event, and the flags that sum such kinds up."""
    one_hot: set[str] = set()
    summaries: set[str] = set()
    names = [column.name for column in usable if _is_flag(column)]
    if not 3 <= len(names) <= 100 or len(sample) < 100:
        return one_hot, summaries
    on = (sample[names] == sample[names].max()).to_numpy(float)
    together = on.T @ on
    counts = together.diagonal()
    never = (together == 0) & (np.outer(counts, counts) / len(sample) >= 5)  # five were to be expected by chance
    for at, name in enumerate(names):
        if never[at, max(at - 1, 0) : at + 2].any():
            one_hot.add(name)
        kinds = [each for each in range(len(names)) if each != at and together[at, each] >= ALL_BUT * counts[each]]
        kinds = [each for each in kinds if counts[each] < ALL_BUT * counts[at]]
        if kinds[1:] and counts[at] < len(sample) / 2 and on[:, kinds].max(axis=1).sum() >= ALL_BUT * counts[at]:
            summaries.add(name)
            one_hot.update(names[each] for each in kinds)
    return one_hot - summaries, summaries


def _closing_column(sample: pd.DataFrame, usable: Sequence[Column]) -> Column:
    """The last column; or, when a run of yes/no columns ends the table, the one that the measurements explain."""
    flags = list(takewhile(_is_flag, reversed(usable)))
    measures = [column.name for column in usable if column.kind == "number" and column.distinct > 2][:50]
    if not 4 <= len(flags) <= 12 or not measures or len(sample) < 100:
        return usable[-1]
    names = [flag.name for flag in flags]
    strength = sample[measures + names].corr().loc[measures, names].abs().max().fillna(0).to_numpy()
    # A correlation within three standard errors of 0 is what an unrelated column would show.
    unrelated = strength[0] < 3 / math.sqrt(len(sample))
    return flags[strength.argmax()] if unrelated and strength.max() > max(0.3, 3 * strength[0]) else usable[-1]
