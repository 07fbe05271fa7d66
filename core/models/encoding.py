"""The steps that turn a table's columns into a matrix. They are fitted with the model, on its training rows."""

from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, PolynomialFeatures, StandardScaler

from ..data.dataset import Columns
from .binning import Bins

Projection = Literal["pca", "lda"]
PROJECTED = Columns(("x0", "x1"))

MOST_LEVELS = 30  # the rarer levels of a category share one column
MOST_WORDS = 5000
MOST_DENSE_WORDS = 500  # for models that cannot take a sparse matrix
MOST_TREE_WORDS = 100  # for the trees that are grown in Python

WORD = r"\w+|[^\w\s!-~]"  # of any length; an emoji or a currency sign counts as one

_SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler}


def _number_steps(scale: str, polynomial: int) -> list[tuple[str, BaseEstimator]]:
    steps = [("impute", SimpleImputer(strategy="median", keep_empty_features=True))]
    if scale in _SCALERS:
        steps.append(("scale", _SCALERS[scale]()))
    if polynomial > 1:
        steps.append(("polynomial", PolynomialFeatures(polynomial, include_bias=False)))
    return steps


def _words(columns: Columns, most: int) -> list[tuple[str, BaseEstimator, Any]]:
    return [
        (f"words{index}", CountVectorizer(max_features=most, token_pattern=WORD), name)
        for index, name in enumerate(columns.texts)
    ]


def encoder(
    columns: Columns, scale: str = "standard", polynomial: int = 1, sparse: bool = False, bins: int | None = None
) -> BaseEstimator:
    steps = _number_steps(scale, polynomial) + ([("bin", Bins(bins))] if bins else [])
    if not columns.categories and not columns.texts:
        return Pipeline(steps)
    levels = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MOST_LEVELS, sparse_output=False
    )  # a gap is a level of its own
    parts: list[tuple[str, BaseEstimator, Any]] = [
        ("numbers", Pipeline(steps), list(columns.numbers)),
        ("categories", levels, list(columns.categories)),
        *_words(columns, MOST_WORDS if sparse else MOST_DENSE_WORDS),
    ]
    return ColumnTransformer([part for part in parts if part[2]], sparse_threshold=1.0 if sparse else 0.0)


def level_encoder(columns: Columns, scale: str, polynomial: int, keep_gaps: bool) -> BaseEstimator:
    """Categories come first, as codes. With `keep_gaps`, a gap or an unseen level stays NaN."""
    steps, gap = _number_steps(scale, polynomial)[keep_gaps:], np.nan if keep_gaps else -1
    numbers = Pipeline(steps or [("keep", "passthrough")])
    if not columns.categories and not columns.texts:
        return ColumnTransformer([("numbers", numbers, slice(0, None))])
    levels = OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=gap, encoded_missing_value=gap, max_categories=MOST_LEVELS
    )
    parts = [
        ("categories", levels, list(columns.categories)),
        ("numbers", numbers, list(columns.numbers)),
        *_words(columns, MOST_TREE_WORDS),
    ]
    return ColumnTransformer([part for part in parts if part[2]], sparse_threshold=0.0)


def projector(kind: Projection, columns: Columns, classes: int) -> Pipeline:
    """Maps rows to two dimensions. LDA finds only one for two classes, so the second is then PCA's first."""
    if kind == "pca":
        step = PCA(2, random_state=0)
    elif classes > 2:
        step = LinearDiscriminantAnalysis(n_components=2)
    else:
        step = FeatureUnion([("lda", LinearDiscriminantAnalysis(n_components=1)), ("pca", PCA(1, random_state=0))])
    return Pipeline([("encode", encoder(columns)), ("reduce", step)])
