"""Encodes a fold's rows once for all the trials of a search, which differ in their models and seldom in their encoders.

On a table with categories or text, encoding takes longer than fitting a quick model.
"""

import hashlib
import pickle
import threading
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone

MOST_BYTES = 64 * 2**20  # in each process
KEPT_SECONDS = 30.0  # so that an idle worker holds nobody's rows


class _Store:
    """Keeps what fits in `MOST_BYTES`, and lets all of it go `KEPT_SECONDS` after the first arrived.

    Nothing gives way to a newcomer. A search goes round its folds, so each would push out the one that is needed next.
    """

    def __init__(self) -> None:
        self._kept: dict[tuple[str, ...], bytes] = {}
        self._lock = threading.Lock()

    def get(self, key: tuple[str, ...]) -> Any:
        """A copy of what is kept under a key, or None."""
        return pickle.loads(kept) if (kept := self._kept.get(key)) else None

    def keep(self, key: tuple[str, ...], value: object) -> None:
        """Keeps a copy of a value, if there is room."""
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        with self._lock:
            if len(data) + sum(map(len, self._kept.values())) > MOST_BYTES:
                return
            if not self._kept:
                timer = threading.Timer(KEPT_SECONDS, self.clear)
                timer.daemon = True
                timer.start()
            self._kept[key] = data

    def clear(self) -> None:
        """Lets everything go."""
        with self._lock:
            self._kept.clear()


_STORE = _Store()


class Reusing(TransformerMixin, BaseEstimator):
    """Gives what its encoder would give, from memory if an equal encoder has lately been given the same rows."""

    def __init__(self, encoder: BaseEstimator) -> None:
        self.encoder = encoder

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        """Fits a copy of the encoder, or finds one that was fitted on these rows."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any) -> Any:
        """Fits as `fit` does, and gives the matrix of the training rows."""
        self.key_ = (hashlib.sha256(pickle.dumps((self.encoder, np.asarray(y)))).hexdigest(), _digest(X))
        if (found := _STORE.get(self.key_)) is None:
            encoder = clone(self.encoder)
            _STORE.keep(self.key_, found := (encoder, encoder.fit_transform(X, y)))
        self.encoder_, matrix = found
        return matrix

    def transform(self, X: pd.DataFrame) -> Any:
        """Gives the matrix of any rows."""
        if (matrix := _STORE.get(key := (*self.key_, _digest(X)))) is None:
            _STORE.keep(key, matrix := self.encoder_.transform(X))
        return matrix


def _digest(rows: pd.DataFrame) -> str:
    """Names some rows by their columns, their values and their index, which an encoder's own folds may follow."""
    digest = hashlib.sha256(repr(list(rows.columns)).encode())
    digest.update(pd.util.hash_pandas_object(rows).to_numpy().tobytes())
    return digest.hexdigest()
