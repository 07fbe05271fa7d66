"""Builds the steps that turn a table's columns into a matrix. They are fitted with the model, on its training rows."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import BaseCrossValidator, KFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    PolynomialFeatures,
    StandardScaler,
    TargetEncoder,
)

from ..data.dataset import MOST_LEVELS, Columns
from .binning import Bins
from .pooling import Pooled
from .text import MOST_WORDS, Tfidf, word_pattern

Part = tuple[str, BaseEstimator, Any]

MOST_DENSE_WORDS = 500  # for models that cannot take a sparse matrix
MOST_TREE_WORDS = 100  # for the trees that are grown in Python

# Under TF-IDF, all of a table's text columns share each of these limits.
MOST_TERMS = 50_000  # words, pairs and runs of characters
MOST_WEIGHTS = 1_200_000  # terms × classes, of which a solver holds some 25 copies
MOST_RUNS = 300  # in a row, on average
FEWEST_TERMS = 100  # that a column is allowed, however many share the limit

_SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler}


@dataclass(frozen=True)
class TextEncoding:
    """Says how a model's text columns become numbers."""

    kind: str = "counts"  # a value of the setting `text`
    length: float = 1.0  # of one text's TF-IDF weights
    classes: int = 2


COUNTS = TextEncoding()


def _number_steps(scale: str, polynomial: int) -> list[tuple[str, BaseEstimator]]:
    """The steps for numeric columns: imputing, and then any scaling and polynomial features."""
    steps = [("impute", SimpleImputer(strategy="median", keep_empty_features=True))]
    if scale in _SCALERS:
        steps.append(("scale", _SCALERS[scale]()))
    if polynomial > 1:
        steps.append(("polynomial", PolynomialFeatures(polynomial, include_bias=False)))
    return steps


def _words(columns: Columns, text: TextEncoding, most: int) -> list[Part]:
    """Makes a step for each text column. It counts up to `most` words in each, or weighs terms by TF-IDF.

    With no spaces to show where words end, it takes characters and pairs of them.
    """

    def step(unspaced: bool) -> BaseEstimator:
        pattern = word_pattern(unspaced)
        if text.kind == "counts":
            return CountVectorizer(max_features=most, token_pattern=pattern, ngram_range=(1, 2 if unspaced else 1))
        terms = most if most < MOST_WORDS else min(MOST_TERMS, max(MOST_WORDS, MOST_WEIGHTS // text.classes))
        return Tfidf(
            most_terms=max(terms // len(columns.texts), FEWEST_TERMS),
            runs=math.ceil(MOST_RUNS / len(columns.texts)) if text.kind == "tfidf" else 0,
            length=text.length,
            token_pattern=pattern,
            rare_pairs=unspaced,
            by_skill=bool(columns.numbers or columns.categories or columns.texts[1:]),
        )

    return [(f"words{at}", step(name in columns.unspaced), name) for at, name in enumerate(columns.texts)]


def _class_shares(columns: Columns, scale: str, folds: BaseCrossValidator | None) -> Part:
    """Each level as the classes' shares in it. A training row gets those of the other folds, never its own label."""
    steps = [("share", TargetEncoder(cv=folds or KFold(shuffle=True, random_state=0)))]
    if scale in _SCALERS:
        steps.append(("scale", _SCALERS[scale]()))
    return "shares", Pipeline(steps), list(columns.many_levels)


def _joined(parts: list[Part], columns: Columns, sparse: bool) -> BaseEstimator:
    """One encoder from those parts that have any columns, behind the pooling of rare levels if that is needed."""
    whole = ColumnTransformer([part for part in parts if part[2]], sparse_threshold=1.0 if sparse else 0.0)
    return Pooled(whole, list(columns.pooled)) if columns.pooled else whole


def encoder(
    columns: Columns,
    scale: str = "standard",
    polynomial: int = 1,
    sparse: bool = False,
    folds: BaseCrossValidator | None = None,
    text: TextEncoding = COUNTS,
) -> BaseEstimator:
    """Builds the encoder that most models use, which imputes and scales numbers, marks levels and encodes texts.

    The commonest levels get a 0/1 column each, and the rest share one. A gap is a level of its own.
    """
    numbers = Pipeline(_number_steps(scale, polynomial))
    if not columns.categories and not columns.texts:
        return numbers
    # Given a limit, scikit-learn counts every cell in Python, which is a third of a linear model's time.
    most = None if columns.few_levels == columns.categories else MOST_LEVELS
    levels = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=most, sparse_output=False)
    parts = [
        ("numbers", numbers, list(columns.numbers)),
        ("categories", levels, list(columns.categories)),
        _class_shares(columns, scale, folds),
        *_words(columns, text, MOST_WORDS if sparse else MOST_DENSE_WORDS),
    ]
    return _joined(parts, columns, sparse)


def count_encoder(
    columns: Columns, scale: str, polynomial: int, bins: int | None, text: TextEncoding = COUNTS
) -> BaseEstimator:
    """Builds the encoder for naive Bayes, which can cut numbers into `bins`.

    Naive Bayes counts any number of levels each by itself, and so needs no target encoding.
    """
    numbers = Pipeline(_number_steps(scale, polynomial) + ([("bin", Bins(bins))] if bins else []))
    if not columns.categories and not columns.texts:
        return numbers
    many = bool(columns.many_levels)
    levels = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=None if many else MOST_LEVELS, sparse_output=many
    )
    parts = [
        ("numbers", numbers, list(columns.numbers)),
        ("categories", levels, list(columns.categories)),
        *_words(columns, text, MOST_WORDS),
    ]
    return _joined(parts, columns, sparse=True)


def level_encoder(
    columns: Columns,
    scale: str,
    polynomial: int,
    keep_gaps: bool,
    folds: BaseCrossValidator | None,
    text: TextEncoding = COUNTS,
) -> BaseEstimator:
    """Builds the encoder for trees that split on a category's levels as they are.

    Categories come first, as codes. With `keep_gaps`, a gap or an unseen level stays NaN.
    """
    steps = [(name, step) for name, step in _number_steps(scale, polynomial) if not (keep_gaps and name == "impute")]
    gap = np.nan if keep_gaps else -1
    numbers = Pipeline(steps or [("keep", "passthrough")])
    if not columns.categories and not columns.texts:
        return ColumnTransformer([("numbers", numbers, slice(0, None))])
    levels = OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=gap, encoded_missing_value=gap, max_categories=MOST_LEVELS
    )
    parts = [
        ("categories", levels, list(columns.categories)),
        ("numbers", numbers, list(columns.numbers)),
        _class_shares(columns, scale, folds),
        *_words(columns, text, MOST_TREE_WORDS),
    ]
    return _joined(parts, columns, sparse=False)
