"""Finds columns of row weights that follow the class.

A weight says how a row came to be in the table, as when one class was sampled more heavily. New rows have none.
"""

import re
from collections.abc import Collection, Iterator

from ... import wording
from ..reading.kinds import name_words
from .evidence import Evidence, Leak
from .skill import predicts

_WEIGHT = re.compile(r"weight|wg?h?t|^w$")
_OF_A_ROW = re.compile(r"^(?:sampl|row|case|obs|instance|record|class|survey|design|final|fnl|inverse|ip)")
NEAR_ONE = 0.05  # weights are often scaled to a mean of 1, and what is weighed in pounds or grams hardly ever is


def row_weights(evidence: Evidence, gone: Collection[str]) -> Iterator[Leak]:
    """The columns that are headed as weights, are weights of rows and not of things, and predict the class."""
    for name in evidence.dataset.columns.numbers:
        if name in gone or not _WEIGHT.search(heading := "".join(name_words(name))):
            continue
        values = evidence.features[name]
        mean = values.groupby(evidence.y).mean() @ evidence.shares[evidence.counts > 0]
        of_rows = (values >= 0).all() and (_OF_A_ROW.match(heading) or abs(mean - 1) <= NEAR_ONE)
        if of_rows and predicts(values, single := evidence.skill(name), evidence.y):
            alone = f"alone, it scores AUC {wording.number(single.auc)}"
            yield Leak((name,), f"'{name}' looks like a weight for each row, and it follows the class: {alone}.")
