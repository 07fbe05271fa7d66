"""Other libraries' models, against which the quality of the board's is measured. Each works on one thread.

They are imported on use, since they come with the `peers` extra and no test needs them.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from .quality_tables import TARGET, TEXT, SharedSplit


def fixed_references(table: SharedSplit) -> dict[str, float]:
    """The scores of two stock boosters or, for text, of two linear models on TF-IDF."""
    from catboost import CatBoostClassifier
    from lightgbm import LGBMClassifier

    (train, scored), y = _features(table), _codes(table, table.train)
    if table.is_text:
        models = {"tfidf_logistic": LogisticRegression(C=10, max_iter=1000), "tfidf_linear_svm": LinearSVC(C=0.5)}
    else:
        levels = list(train.select_dtypes("category"))
        models = {
            "catboost": CatBoostClassifier(
                300, cat_features=levels, thread_count=1, verbose=False, allow_writing_files=False
            ),
            "lightgbm": LGBMClassifier(n_jobs=1, verbose=-1),
        }
    return {name: _score(model.fit(train, y), scored, table) for name, model in models.items()}


def flaml(table: SharedSplit, seconds: float) -> float:
    """The score of the model that FLAML finds in so many seconds. It is given a text as TF-IDF."""
    from flaml import AutoML

    (train, scored), y, search = _features(table), _codes(table, table.train), AutoML()
    metric = "roc_auc" if y.max() == 1 else "accuracy"
    search.fit(train, y, task="classification", metric=metric, time_budget=seconds, n_jobs=1, verbose=0)
    return _score(search, scored, table)


def _codes(table: SharedSplit, rows: pd.DataFrame) -> np.ndarray:
    """The rows' classes as numbers from 0, which every library takes."""
    return np.searchsorted(np.unique(table.train[TARGET]), rows[TARGET])


def _features(table: SharedSplit) -> tuple[Any, Any]:
    if table.is_text:
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
        both = make_union(words, runs)
        return both.fit_transform(table.train[TEXT]), both.transform(table.scored[TEXT])
    frame = pd.concat([table.train, table.scored], ignore_index=True).drop(columns=TARGET)
    levels = frame.select_dtypes(exclude="number").astype(object).fillna("(gap)").astype(str).astype("category")
    frame[list(levels)] = levels
    return frame.iloc[: len(table.train)].copy(), frame.iloc[len(table.train) :].copy()


def _score(model: Any, scored: Any, table: SharedSplit) -> float:
    """The AUC on the scored rows or, with more than two classes, the accuracy."""
    y = _codes(table, table.scored)
    if y.max() > 1:
        return float(accuracy_score(y, model.predict(scored).ravel()))
    scores = model.decision_function(scored) if isinstance(model, LinearSVC) else model.predict_proba(scored)[:, 1]
    return float(roc_auc_score(y, scores))
