"""Which made-up rows could exist, judged by the pairs of values that the training rows have."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.sampling import stratified_sample
from ...fitting.problem import Problem
from ...runtime.jobs import Job, JobCache
from .columns import strongest_features

MOST_ROWS, MOST_COLUMNS, MOST_LEVELS = 10_000, 40, 30
EXPECTED = 8  # a pair that chance would give so often, and that never occurs, cannot occur
ROWS_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class Support:
    bins: dict[str, pd.Index]  # each column's levels, or the cuts between its ranges
    cut: frozenset[str]  # those that are cut
    never: np.ndarray  # over all the columns' bins, each way

    def codes(self, rows: pd.DataFrame) -> np.ndarray:
        """Each column's last two bins are for the rare values, and for gaps."""
        found, start = np.zeros((len(rows), len(self.bins)), int), 0
        for place, (name, bins) in enumerate(self.bins.items()):
            own = bins.searchsorted(rows[name]) if name in self.cut else bins.get_indexer(rows[name]) % (len(bins) + 1)
            found[:, place] = start + np.where(rows[name].isna(), len(bins) + 1, own)
            start += len(bins) + 2
        return found

    def _clashes(self, rows: pd.DataFrame, real: pd.DataFrame) -> np.ndarray:
        """[row, column, column]. What the real rows that they were made from had already does not count."""
        codes = self.codes(rows)
        moved = codes != self.codes(real)
        return self.never[codes[:, :, None], codes[:, None, :]] & moved[:, :, None]

    def possible(self, rows: pd.DataFrame, real: pd.DataFrame) -> np.ndarray:
        """`real` has one row, or one for each of `rows`."""
        chunks = [slice(start, start + ROWS_AT_ONCE) for start in range(0, max(len(rows), 1), ROWS_AT_ONCE)]
        clashes = (self._clashes(rows.iloc[own], real if len(real) == 1 else real.iloc[own]) for own in chunks)
        return ~np.concatenate([each.any(axis=(1, 2)) for each in clashes])

    def clash(self, rows: pd.DataFrame, real: pd.DataFrame) -> Sequence[str]:
        """The two columns whose values most often cannot occur together; empty if all can."""
        counts, names = self._clashes(rows.iloc[:ROWS_AT_ONCE], real.iloc[:ROWS_AT_ONCE]).sum(axis=0), list(self.bins)
        return [names[place] for place in np.unravel_index(counts.argmax(), counts.shape)] if counts.any() else []


def start_support(problem: Problem, job_cache: JobCache) -> Job[Support]:
    return job_cache.job(problem.key.then("support"), support_of, problem)


def support_of(problem: Problem) -> Support:
    columns = problem.dataset.columns
    rows = problem.rows(stratified_sample(problem.split.train, problem.dataset.y, MOST_ROWS, problem.seed))
    count, bins, cut = int(np.clip(np.sqrt(len(rows) / 10), 3, 10)), {}, set()
    for name in (name for name in strongest_features(problem, MOST_COLUMNS) if name not in columns.texts):
        if name in columns.numbers and rows[name].nunique() > MOST_LEVELS:
            bins[name] = pd.Index(rows[name].quantile(np.arange(1, count) / count).unique())
            cut.add(name)
        else:
            bins[name] = rows[name].value_counts().index[:MOST_LEVELS]
    size = sum(len(own) + 2 for own in bins.values())
    has = np.zeros((len(rows), size), np.float32)
    np.put_along_axis(has, Support(bins, frozenset(cut), np.empty(0)).codes(rows), 1, axis=1)
    together, counts = has.T @ has, has.sum(axis=0)
    return Support(bins, frozenset(cut), (together == 0) & (np.outer(counts, counts) >= EXPECTED * len(rows)))
