"""Made-up rows that colour a map.

Training rows will not do: a forest or 1-NN remembers their labels, and would paint those in place of its answers to
new rows. Scored rows must paint nothing, so that they can judge the picture.
"""

import re

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from ..data.dataset import UNSPACED, Columns
from ..models.encoding import encoder

MOST_SYNTHETIC_ROWS = 1500  # more paint no truer, and every knob waits for a model to answer them all
MOST_CELLS = 4_000_000
WIDE = 1000
DONORS = 10
KEPT = 0.3  # the share of its own values that a row keeps


def synthetic_rows(training: pd.DataFrame, y: np.ndarray, columns: Columns, seed: int) -> pd.DataFrame:
    """Makes up rows that are like the training rows.

    Each starts as a training row, and takes most of its values from that row's nearest neighbours. Rows of rare classes
    start more often, so that their small regions have synthetic rows enough.
    """
    rng, matrix = np.random.default_rng(seed), encoder(columns).fit_transform(training, y)
    chances = np.bincount(y)[y] ** -0.5
    count = min(MOST_SYNTHETIC_ROWS, MOST_CELLS // training.shape[1])
    starts = rng.choice(len(training), count, p=chances / chances.sum())
    distinct, which = np.unique(starts, return_inverse=True)
    near = NearestNeighbors(n_neighbors=min(DONORS + 1, len(training))).fit(matrix).kneighbors(matrix[distinct])[1]
    if len(columns.numbers) == training.shape[1] > WIDE:  # too wide to go column by column, or to come out equal
        shape = (count, training.shape[1])
        donors = near[which[:, None], rng.integers(1, near.shape[1], shape)]
        taken = np.where(rng.random(shape) < KEPT, starts[:, None], donors)
        return pd.DataFrame(np.take_along_axis(training.to_numpy(), taken, axis=0), columns=training.columns)
    made = {}
    for name, column in training.items():
        if name in columns.texts:
            pairs = zip(column.array[starts], column.array[rng.permutation(starts)], strict=True)
            made[name] = pd.array([_half_of(f"{one} {other}", rng) for one, other in pairs], dtype=column.dtype)
        else:
            donors = near[which, rng.integers(1, near.shape[1], count)]
            made[name] = column.array[np.where(rng.random(count) < KEPT, starts, donors)]
    return pd.DataFrame(made).drop_duplicates(ignore_index=True)


def _half_of(text: str, rng: np.random.Generator) -> str:
    words = re.findall(rf"[{UNSPACED}]{{1,4}}|[^\s{UNSPACED}]+", text)
    return " ".join(word for word, draw in zip(words, rng.random(len(words)), strict=True) if draw < 0.5)
