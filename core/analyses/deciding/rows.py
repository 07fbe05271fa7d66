"""The rows behind the counts."""

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...comparison.paired_tests import answers_of


def predicted(comparison: Comparison, model: ModelRun) -> np.ndarray:
    """For each scored row, the position among the board's classes of the one that is predicted."""
    said = answers_of(comparison, model).predicted
    return 1 - said if comparison.scorer.positive_first else said


def cell_rows(comparison: Comparison, model: ModelRun, actual: int, said: int) -> pd.DataFrame:
    """The rows in one cell of a confusion matrix, surest first, with all the table's columns."""
    dataset, scored = comparison.problem.dataset, comparison.problem.split.scored
    inside = (comparison.scorer.board_codes(dataset.y[scored]) == actual) & (predicted(comparison, model) == said)
    column = comparison.positive_index if comparison.two_class else said
    score, index = model.fit.result().scores[inside, column], dataset.features.index[scored[inside]]
    rows = comparison.plot_data.prepared.table.frame.loc[index].reset_index(drop=True)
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
