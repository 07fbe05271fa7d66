"""The steps that turn a table's columns into a matrix. They are fitted with the model, on its training rows."""

from typing import Any, Literal

from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, PolynomialFeatures, StandardScaler

from ..data.dataset import Columns

Projection = Literal["pca", "lda"]
PROJECTED = Columns(("x0", "x1"))

MOST_LEVELS = 30  # the rarer levels of a category share one column
MOST_WORDS = 5000
MOST_DENSE_WORDS = 500  # for models that cannot take a sparse matrix

_SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler}


def encoder(columns: Columns, scale: str = "standard", polynomial: int = 1, sparse: bool = False) -> BaseEstimator:
    steps = [("impute", SimpleImputer(strategy="median", keep_empty_features=True))]
    if scale in _SCALERS:
        steps.append(("scale", _SCALERS[scale]()))
    if polynomial > 1:
        steps.append(("polynomial", PolynomialFeatures(polynomial, include_bias=False)))
    if not columns.categories and not columns.texts:
        return Pipeline(steps)
    levels = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MOST_LEVELS, sparse_output=False
    )  # a gap is a level of its own
    parts: list[tuple[str, BaseEstimator, Any]] = [
        ("numbers", Pipeline(steps), list(columns.numbers)),
        ("categories", levels, list(columns.categories)),
    ]
    for index, name in enumerate(columns.texts):
        parts.append((f"words{index}", CountVectorizer(max_features=MOST_WORDS if sparse else MOST_DENSE_WORDS), name))
    return ColumnTransformer([part for part in parts if part[2]], sparse_threshold=1.0 if sparse else 0.0)


def projector(kind: Projection, columns: Columns, classes: int) -> Pipeline:
    """Maps rows to two dimensions. LDA finds only one for two classes, so the second is then PCA's first."""
    if kind == "pca":
        step = PCA(2, random_state=0)
    elif classes > 2:
        step = LinearDiscriminantAnalysis(n_components=2)
    else:
        step = FeatureUnion([("lda", LinearDiscriminantAnalysis(n_components=1)), ("pca", PCA(1, random_state=0))])
    return Pipeline([("encode", encoder(columns)), ("reduce", step)])
