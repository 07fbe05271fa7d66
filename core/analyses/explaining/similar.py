"""The training rows that are most like one row."""

import contextlib

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from ...data.dataset import Columns
from ...data.sampling import stratified_sample
from ...models.text import CHARACTER_OR_WORD
from ...problems.problem import Problem

MOST_SEARCHED, SHOWN = 30_000, 8


def distances(row: pd.DataFrame, others: pd.DataFrame, columns: Columns) -> np.ndarray:
    """Gower's distance from a row to each of the others, from 0 to 1.

    Numbers are as far apart as they can be at four standard deviations.
    """
    total, cells = np.zeros(len(others)), row.iloc[0]
    for names in filter(None, (list(columns.numbers), list(columns.categories))):
        theirs = others[names]
        if names[0] in columns.numbers:
            ours = row[names].to_numpy(float)
            apart = (theirs - ours).abs().div(4 * theirs.std().replace(0, 1e-12)).clip(upper=1).fillna(1)
        else:
            apart = theirs.ne(cells[names])
        total += (apart.to_numpy(float) * ~(theirs.isna() & cells[names].isna()).to_numpy()).sum(axis=1)
    for name in columns.texts:
        with contextlib.suppress(ValueError):  # no text has a word
            words = TfidfVectorizer(token_pattern=CHARACTER_OR_WORD).fit_transform([cells[name], *others[name]])
            total += 1 - (words[1:] @ words[0].T).toarray().ravel()
    return total / row.shape[1]


def similar_rows(problem: Problem, row: pd.DataFrame) -> pd.Series:
    """The distances of the training rows nearest to a row, by position in the table.

    The row itself is not among them.
    """
    rows = problem.rows(stratified_sample(problem.split.train, problem.dataset.y, MOST_SEARCHED, problem.seed))
    others = rows.drop(index=row.index, errors="ignore")
    return pd.Series(distances(row, others, problem.dataset.columns), index=others.index).nsmallest(SHOWN)
