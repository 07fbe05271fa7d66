"""Edits and describes a cost matrix by kinds of mistake, for classes that are too many for a grid."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

Costs = tuple[tuple[float, ...], ...]
ANY = "Any class"


def priced(costs: Costs, true: int | None, predicted: int | None, cost: float) -> Costs | None:
    """The matrix with a new cost for answering `predicted` to a row of the class `true`. None stands for any class.

    Right answers stay as they are. The result is None if every mistake then costs 1.
    """
    matrix, positions = np.array(costs, dtype=float), np.arange(len(costs))
    rows, columns = (positions >= 0 if code is None else positions == code for code in (true, predicted))
    mistakes = ~np.eye(len(costs), dtype=bool)
    matrix[np.outer(rows, columns) & mistakes] = cost
    return None if np.array_equal(matrix, mistakes) else tuple(map(tuple, matrix.tolist()))


def unusual_costs(costs: Costs, classes: Sequence[str]) -> pd.DataFrame:
    """Lists the costs that differ from 1 for a mistake, in few lines. Where two lines apply, the later one holds."""
    matrix, mistakes = np.array(costs, dtype=float), ~np.eye(len(costs), dtype=bool)
    said, lines = mistakes.astype(float), []
    everything = slice(None)
    spans: list[tuple[str, str, tuple[int | slice, int | slice]]] = [(ANY, ANY, (everything, everything))]
    spans += [(name, ANY, (code, everything)) for code, name in enumerate(classes)]
    spans += [(ANY, name, (everything, code)) for code, name in enumerate(classes)]
    for true, predicted, span in spans:
        values, counts = np.unique(matrix[span][mistakes[span]], return_counts=True)
        commonest = values[counts.argmax()]
        # A line is worth its place if it tells more of the costs rightly than the lines before it do.
        if counts.max() > ((said == matrix) & mistakes)[span].sum() + 1:
            said[span] = commonest * mistakes[span]
            lines.append((true, predicted, commonest))
    lines += [(classes[i], classes[j], matrix[i, j]) for i, j in np.argwhere(said != matrix)]
    return pd.DataFrame(lines, columns=["True class", "Predicted class", "Cost"])
