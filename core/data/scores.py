"""Reads columns of scores that were made elsewhere: which class each one is for, and which way it runs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from ..errors import InputError
from .dataset import Dataset
from .positive import NEGATIONS, event_class, is_same_word, words_of
from .table import Table

CHANCE = 0.005  # how often scores that say nothing may be taken to run backwards


def given_scores(table: Table, names: Sequence[str], target: str) -> pd.DataFrame:
    """These columns as numbers, just as the table has them. Raises InputError for one that cannot be a score."""
    columns = {}
    for name in (table.column(name).name for name in names):
        values = table.frame[name]
        columns[name] = values if values.dtype.kind == "f" else pd.to_numeric(table.labels(name), errors="coerce")
        if name == target:
            raise _not_a_score(name, "is the target")
        if len(odd := values[values.notna() & ~np.isfinite(columns[name])]):
            raise _not_a_score(name, f"holds '{odd.iloc[0]}'")
        if values.isna().all():
            raise _not_a_score(name, "is empty")
    return pd.DataFrame(columns).astype(float)


def _not_a_score(name: str, cause: str) -> InputError:
    return InputError(f"'{name}' {cause}, so it cannot be a score. Choose columns of numbers.")


def scores_of(table: Table, dataset: Dataset, column: str, positive: int) -> np.ndarray:
    """A column's score for each row of the dataset, turned if need be so that higher means the positive class."""
    values = _as_written(table, dataset, column)
    if not dataset.is_turned(column, positive):
        return values
    return -values if column in dataset.unbounded else 1 - values


def _as_written(table: Table, dataset: Dataset, column: str) -> np.ndarray:
    """A column's score for each row of the dataset, before any turning."""
    return given_scores(table, [column], dataset.target)[column].loc[dataset.features.index].to_numpy()


def runs_backwards(truth: np.ndarray, score: np.ndarray) -> bool:
    """Whether the rows that are `truth` have lower scores than the others, beyond chance."""
    if truth.all() or not truth.any():
        return False
    return bool(mannwhitneyu(score[truth], score[~truth], alternative="less").pvalue < CHANCE)


def with_score_classes(dataset: Dataset, table: Table, rows: np.ndarray) -> Dataset:
    """The dataset with a record of which class each of its columns of scores is named for.

    A heading such as 'p_fraud' is believed unless these rows clearly contradict it, as they may for 'model_0'. Where
    no class is an event, the one that all such headings name becomes the default positive class.
    """
    named = {}
    for column in dataset.score_columns:
        code = _named_class(column, dataset)
        if code is not None and not runs_backwards(dataset.y[rows] == code, _as_written(table, dataset, column)[rows]):
            named[column] = code
    positive, codes = dataset.fixed_positive, set(named.values())
    if len(codes) == 1 and (positive is None or len(dataset.classes) > 2):
        (positive,) = codes
    return replace(dataset, score_classes=tuple(named.items()), fixed_positive=positive)


def _named_class(column: str, dataset: Dataset) -> int | None:
    """The class whose words are all in the heading. The target's own name stands for the event."""
    heading, two = words_of(column), len(dataset.classes) == 2
    names = list(enumerate(map(words_of, dataset.classes)))
    if two and (event := event_class(dataset.target, dataset.classes)) is not None:
        names.append((event, words_of(dataset.target)))
    found = [
        (code, words)
        for code, words in names
        if words and all(any(is_same_word(word, other) for other in heading) for word in words)
    ]
    # In 'p_no_show', the target 'no_show' says more than the class 'no'. In 'y_prob_0', the class comes last.
    found.sort(key=lambda each: (len(each[1]), each[1][-1] == heading[-1]))
    if not found:
        return None
    code, words = found[-1]
    if two and NEGATIONS.intersection(heading).difference(words):
        return 1 - code
    return code
