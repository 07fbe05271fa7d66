"""Finds leaks: columns that give the answer away.

The plainest kinds are sought first. What they find is set aside, so that one leak cannot bear another out.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import listing
from .evidence import Evidence, Leak
from .skill import FEW_VALUES, PERFECT
from .strong_columns import strong_columns
from .telltales import filled_in_afterwards, telltale_values
from .weights import row_weights

FOLLOWS = 0.95  # of a class's rows have the same value, in a column that follows from the class
SPELT = 0.9  # the mean recall from which several such columns spell the class out


def find_leaks(evidence: Evidence, gone: Collection[str] = ()) -> list[Leak]:
    """Finds the columns that give the answer away, apart from those that are `gone` already. None is in two leaks."""
    found: list[Leak] = []
    taken = set(gone)
    for check in (_restated, filled_in_afterwards, _joined, row_weights, strong_columns, telltale_values):
        for leak in check(evidence, frozenset(taken)):
            if leak.columns[0] not in taken:
                names = (*leak.columns, *(() if leak.doubtful else _repeats(evidence, leak.columns[0])))
                found.append(replace(leak, columns=tuple(dict.fromkeys(name for name in names if name not in taken))))
                taken.update(names)
    return found


def _few_valued(evidence: Evidence, gone: Collection[str], most: int) -> list[str]:
    """The columns that vary, and have no more than `most` values."""
    sizes = {name: np.count_nonzero(np.bincount(cells)) for name, cells in evidence.cells.items() if name not in gone}
    return [name for name, size in sizes.items() if 1 < size <= most + 1 and evidence.features[name].nunique() <= most]


def _restated(evidence: Evidence, gone: Collection[str]) -> Iterator[Leak]:
    """The columns that are the target under other names."""
    for name in _few_valued(evidence, gone, most=2 * len(evidence.counts)):
        if evidence.ceiling(evidence.cells[name]) >= PERFECT and evidence.skill(name).accuracy >= PERFECT:
            yield Leak((name,), f"'{name}' is '{evidence.dataset.target}' under other names.")


def _joined(evidence: Evidence, gone: Collection[str]) -> Iterator[Leak]:
    """The columns that each follow from the class and together spell it out, as its dummies or its two halves do."""
    if (classes := len(evidence.judged)) < 3:
        return
    parts = []
    for name in _few_valued(evidence, gone, most=classes):
        table = evidence.crossed(evidence.cells[name])[:, evidence.judged]
        if np.mean(table.max(axis=0) / table.sum(axis=0)) >= FOLLOWS and np.ptp(table.argmax(axis=0)):
            parts.append(name)
    if len(parts) < 2:
        return
    joint = np.unique([evidence.cells[name] for name in parts], axis=1, return_inverse=True)[1].ravel()
    # Honest traits, such as feathers and fins, also follow from a class, but their exceptions make many more kinds.
    if evidence.ceiling(joint) >= SPELT and joint.max() < 1.5 * np.count_nonzero(evidence.counts):
        target = evidence.dataset.target
        yield Leak(tuple(parts), f"Together, {listing(map(repr, parts), 4)} spell out '{target}'.")


def _repeats(evidence: Evidence, name: str) -> list[str]:
    """The columns that follow from a column of a few values, as its dummies do."""
    if name not in (few := _few_valued(evidence, (), most=FEW_VALUES)):
        return []
    cells = evidence.cells[name]
    pairs = {other: len(pd.unique(cells * (FEW_VALUES + 1) + evidence.cells[other])) for other in few}
    return [other for other in few if pairs[other] == pairs[name]]
