"""The rows behind the counts."""

import numpy as np
import pandas as pd

from ..comparison import Comparison, Contender
from ..contrasts import answers_of


def predicted(comparison: Comparison, contender: Contender) -> np.ndarray:
    """For each scored row, the position among the board's classes of the one that is predicted."""
    said = answers_of(comparison, contender).predicted
    return 1 - said if comparison.judge.positive_first else said


def cell_rows(comparison: Comparison, contender: Contender, actual: int, said: int) -> pd.DataFrame:
    """The rows in one cell of a confusion matrix, surest first, with all the table's columns."""
    dataset, scored = comparison.problem.dataset, comparison.problem.split.scored
    inside = (comparison.judge.board_codes(dataset.y[scored]) == actual) & (predicted(comparison, contender) == said)
    column = comparison.focus if comparison.two_class else said
    score, index = contender.fit.result().scores[inside, column], dataset.features.index[scored[inside]]
    rows = comparison.scene.prepared.table.frame.loc[index].reset_index(drop=True)
    own = pd.DataFrame({"row": index + 1, f"score for {dataset.classes[column]}": score})
    order = np.argsort(-score if comparison.classes[said] == dataset.classes[column] else score, kind="stable")
    return side_by_side(own, rows).iloc[order]


def side_by_side(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Our columns, then the user's. Where a name is taken, ours gives way."""
    names = {name: name for name in ours.columns}
    for name in names:
        while names[name] in theirs.columns:
            names[name] += "_"
    return pd.concat([ours.rename(columns=names), theirs], axis=1)
