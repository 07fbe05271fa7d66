"""Rows whose label every model confidently doubts. They are for a person to review: a rare case looks the same."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...fitting.predictions import Predictions, in_row_order
from ...runtime.jobs import Job
from .listing import with_cells

MOST_BELIEF = 0.1
MOST_OF_SHARE = 0.2  # of the class's share of the rows: a rare class is unlikely on nearly all its rows
CAUTION = "This is a list to review, and not a verdict: an unusual case looks just like a wrong label."


def doubted_rows(
    comparison: Comparison, models: Sequence[ModelRun], out_of_fold: Sequence[Job[Predictions]]
) -> pd.DataFrame:
    """Lists the rows whose label every model doubts, the most doubted first.

    It looks among the scored rows, and any training rows that have out-of-fold scores.
    """
    split, scorer = comparison.problem.split, comparison.scorer
    rows, scores = split.scored, np.array([model.fit.result().scores for model in models])
    if out_of_fold and not any(job.error for job in out_of_fold):
        held = np.array([in_row_order(job.result().held_out) for job in out_of_fold])
        rows, scores = np.append(rows, split.held_out), np.concatenate([scores, held], axis=1)
    if scorer.two_class:
        positive = scores[..., scorer.positive_index]
        scores = np.stack([positive, 1 - positive] if scorer.positive_first else [1 - positive, positive], axis=-1)
    y = scorer.board_codes(comparison.problem.dataset.y[rows])
    belief = scores[:, np.arange(len(y)), y].max(axis=0)
    limit = np.minimum(MOST_BELIEF, MOST_OF_SHARE * np.bincount(y)[y] / len(y))
    # As in confident learning (Northcutt, Jiang and Chuang, 2021): surer of another class than on its average row.
    mean = scores.mean(axis=0)
    other, usual = mean.argmax(axis=1), pd.Series(mean[np.arange(len(y)), y]).groupby(y).mean()
    sure = mean.max(axis=1) >= usual.reindex(other, fill_value=1).to_numpy()
    found = np.flatnonzero((belief < limit) & sure & (other != y))
    found = found[np.argsort(belief[found] / limit[found], kind="stable")]
    classes = np.array(comparison.classes)
    doubts = {"label": classes[y[found]], "the models say": classes[other[found]], "most for the label": belief[found]}
    return with_cells(comparison, comparison.problem.dataset.features.index[rows[found]], doubts)
