"""Tells whether a column of costs or gains was filled in after the outcome, so that deciding by it would cheat."""

from collections.abc import Sequence

import numpy as np

from .. import wording
from ..auc import auc
from ..data.table import Table
from .ranking import why_unranked

MOST_EXTRA_EMPTY = 0.25  # by how much the negatives' share of empty amounts may pass the positives'
MOST_AUC = 0.9


def made_from_target(column: str, table: Table, targets: Sequence[str]) -> str:
    """Says that a column is a target, or that its formula uses one; empty if neither is so."""
    steps, sources = table.shaping.needed_for([column], filters=False)
    if any(target in sources or any(step.makes(target) for step in steps) for target in targets):
        return f"'{column}' comes from the target, so it is known only after the outcome"
    return ""


def known_only_afterwards(column: str, amounts: np.ndarray, truth: np.ndarray) -> str:
    """Why these training rows' amounts look as if they follow from the outcome; empty if they do not.

    An amount that was lost, for example, is 0 or blank wherever nothing happened.
    """
    if why_unranked(truth):
        return ""
    empty = ~(amounts > 0)
    negatives, positives = float(empty[~truth].mean()), float(empty[truth].mean())
    if negatives - positives > MOST_EXTRA_EMPTY:
        sign = (
            f"is 0, negative or blank in {wording.percent(negatives)} of the negative training rows and in "
            f"{wording.percent(positives)} of the positive ones"
        )
    elif (alone := auc(truth, np.where(empty, 0, amounts))) > MOST_AUC:
        sign = f"all but tells the classes apart by itself (AUC {wording.number(alone)})"
    else:
        return ""
    return f"'{column}' {sign}, so it may be known only after the outcome"
