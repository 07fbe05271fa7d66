"""Projects a table onto two dimensions, for the views whose models are fitted on those two alone."""

from dataclasses import replace
from typing import Any, Literal, Self

import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

from ..data.dataset import Columns
from .encoding import encoder

Projection = Literal["pca", "lda"]
PROJECTED = Columns(("x0", "x1"))


def projector(kind: Projection, columns: Columns, classes: int) -> Pipeline:
    """Builds the pipeline that maps rows to two dimensions.

    LDA finds only one for two classes, so the second is then PCA's first.
    """
    if kind == "pca":
        step = PCA(2, random_state=0)
    elif classes > 2:
        step = LinearDiscriminantAnalysis(n_components=2)
    else:
        step = FeatureUnion([("lda", LinearDiscriminantAnalysis(n_components=1)), ("pca", PCA(1, random_state=0))])
    return Pipeline([("encode", encoder(replace(columns, many_levels=()))), ("reduce", step)])


class Reprojected(TransformerMixin, BaseEstimator):
    """Puts a projection before an encoder, and refits it in each calibration fold, so that it sees no scored row.

    It is fitted on a table's rows. Given all `rows` of them, it takes the `projection` that the board's models share.
    It transforms rows of the table, or points that are already projected, which have no column names.
    """

    def __init__(self, encoder: BaseEstimator, projection: FrozenEstimator, rows: int) -> None:
        self.encoder, self.projection, self.rows = encoder, projection, rows

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        """Fits the projection, unless the shared one has seen just these rows, and then the encoder behind it."""
        shared = self.projection.estimator
        self.projection_ = shared if len(X) == self.rows else clone(shared).fit(X, y)
        self.encoder_ = clone(self.encoder).fit(self.projection_.transform(X), y)
        return self

    def transform(self, X: Any) -> Any:
        """Encodes a table's rows after projecting them, or points that are projected already."""
        named = isinstance(X, pd.DataFrame) and isinstance(X.columns[0], str)
        return self.encoder_.transform(self.projection_.transform(X) if named else X)
