"""The rows on which leaks are sought, and the measures that the checks for leaks share."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...auc import auc
from ..dataset import Dataset
from . import probe
from .probe import EachWay
from .skill import FEW_VALUES, FEWEST_TO_JUDGE, Skill, candidates, sample_to_judge, skill

FOLDS = 3
MOST_FOREST_ROWS = 1500
RANGES = 50  # into which a column of many numbers is cut


@dataclass(frozen=True)
class Leak:
    """Some columns that give the answer away, with the sentence that says how."""

    columns: tuple[str, ...]
    headline: str
    doubtful: bool = False  # an honest column could look the same, so they are kept and the user is asked


class Evidence:
    """A sample of a dataset's rows, with each column's skill alone and the quick forest's score without it.

    Each measure is taken when it is first asked for, so that a table with nothing suspect costs no forest.
    """

    def __init__(self, dataset: Dataset, rows: np.ndarray) -> None:
        """Samples the `rows`, which are those that may be looked at, and must hold no copies."""
        self.shares = np.bincount(dataset.y[rows], minlength=len(dataset.classes)) / max(len(rows), 1)
        rows = sample_to_judge(rows, dataset.y)  # it favours rare classes, which `shares` does not
        self.dataset = replace(dataset, features=dataset.features.iloc[rows], y=dataset.y[rows])
        self.features, self.y, self.counts = self.dataset.features, self.dataset.y, self.dataset.counts
        self._skills: dict[str, Skill] = {}
        self._scores: dict[frozenset[str], np.ndarray] = {}

    @cached_property
    def names(self) -> list[str]:
        """The numbers and categories that are worth measuring."""
        return candidates(self.features, self.y, self.dataset.columns)

    @cached_property
    def judged(self) -> np.ndarray:
        """The codes of the classes that have rows enough to judge by. The two commonest always count."""
        return np.flatnonzero(self.counts >= min(FEWEST_TO_JUDGE, np.sort(self.counts)[-2]))

    @cached_property
    def cells(self) -> dict[str, np.ndarray]:
        """For each column, a code for each row's value, or for its range among many numbers. A gap is 0."""
        return {name: _cells(self.features[name]) for name in self.names}

    def crossed(self, cells: np.ndarray) -> np.ndarray:
        """Counts the rows that have each code, as [code, class]."""
        classes = len(self.counts)
        return np.bincount(cells * classes + self.y, minlength=(cells.max() + 1) * classes).reshape(-1, classes)

    def ceiling(self, cells: np.ndarray) -> float:
        """The mean recall of a look-up table from these codes, on its own rows: about the most that they can score."""
        recalls = self.crossed(cells)[:, self.judged] / self.counts[self.judged]
        return float(recalls.max(axis=1).sum() / len(self.judged))

    def skill(self, name: str) -> Skill:
        """How well a column alone predicts the class of rows that it has not seen."""
        if name not in self._skills:
            self._skills[name] = skill(self.features[name], self.y)
        return self._skills[name]

    @cached_property
    def forest_rows(self) -> np.ndarray:
        """The rows that the quick forest is measured on."""
        return sample_to_judge(np.arange(len(self.y)), self.y, MOST_FOREST_ROWS)

    def scores_without(self, names: Collection[str]) -> np.ndarray:
        """The quick forest's out-of-fold probabilities for `forest_rows`, from all the columns but these."""
        if (key := frozenset(names)) not in self._scores:
            self._scores[key] = self._out_of_fold(self.forest_rows, without=key)
        return self._scores[key]

    def auc_without(self, names: Collection[str]) -> float:
        """The quick forest's AUC from all the columns but these."""
        y, scores = self.y[self.forest_rows], self.scores_without(names)
        return float(np.mean([auc(y == code, scores[:, code]) for code in self.judged]))

    def each_way(self, names: Collection[str], gone: Collection[str]) -> EachWay:
        """The quick forest's AUC with these columns and without them. Those that are `gone` are in neither."""
        return EachWay(ignored=self.auc_without(set(gone) - set(names)), heeded=self.auc_without({*gone, *names}))

    def completes_a_rule(self, names: Collection[str], open_rows: np.ndarray, code: int) -> bool:
        """Whether some columns look like causes of a class, and not like its results.

        `open_rows` marks the rows whose class they leave open. A result errs at random, so the other columns are no
        better on those rows than on any. A cause leaves open just the rows that the other causes settle.
        """
        rows = sample_to_judge(np.flatnonzero(open_rows), self.y, MOST_FOREST_ROWS)
        truth = self.y[rows] == code
        if (fewest := min(truth.sum(), (~truth).sum())) < FEWEST_TO_JUDGE:
            return False
        there = auc(truth, self._out_of_fold(rows, without=names)[:, code])
        anywhere = auc(self.y[self.forest_rows] == code, self.scores_without(names)[:, code])
        error = np.sqrt(there * (1 - there) / fewest)
        return bool(there - max(anywhere, 0.5) > 0.1 + 2 * error)

    def _out_of_fold(self, rows: np.ndarray, without: Collection[str]) -> np.ndarray:
        texts = self.dataset.columns.texts
        used = [name for name in (*self.names, *texts) if name not in without]
        matrix = probe.as_matrix(self.features.iloc[rows][used], texts)
        y = np.where(np.isin(self.y[rows], self.judged), self.y[rows], len(self.counts))  # tiny classes count as one
        scores = np.zeros((len(rows), len(self.counts) + 1))
        folds = _folds(y)
        for held in (folds == fold for fold in range(FOLDS)):
            found = probe.held_out_scores(matrix, y, fit=np.flatnonzero(~held), held=np.flatnonzero(held))
            scores[held, : found.shape[1]] = found
        return scores


def _folds(y: np.ndarray) -> np.ndarray:
    """A fold for each row. The rows are shuffled, and each class is dealt out evenly."""
    dealt = np.lexsort((np.random.default_rng(0).random(len(y)), y))
    return np.argsort(dealt) % FOLDS


def _cells(values: pd.Series) -> np.ndarray:
    """A code for each row's value, or for its range if the column has many numbers. A gap is 0.

    A value that many rows share gets a range to itself, since equal values have one rank.
    """
    codes = pd.factorize(values, sort=True)[0] + 1
    if values.dtype.kind != "f" or codes.max() <= FEW_VALUES:
        return codes
    sizes = np.bincount(codes)
    ranges = (sizes.cumsum() - sizes / 2) * min(RANGES, len(codes) // 5) // len(codes)
    ranges[0] = -1
    return np.unique(ranges, return_inverse=True)[1][codes]
