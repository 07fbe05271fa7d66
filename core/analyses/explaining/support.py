"""Which made-up rows could exist, by the training rows' pairs of values and the columns that fix one another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...data.sampling import stratified_sample
from ...problems.problem import Problem
from ...runtime.jobs import Job, JobCache
from .columns import strongest_features
from .dependencies import Dependency
from .dependency_search import dependencies_in
from .derivation import Derivation, changed_cells, contradicted, derivations_in, rederived

MOST_ROWS, MOST_COLUMNS, MOST_LEVELS = 10_000, 40, 30
EXPECTED = 8  # a pair that chance would give so often, and that never occurs, cannot occur
ROWS_AT_ONCE = 2000
MOST_DEPENDENT = 300  # columns among which dependencies are sought
LONGEST_CHAIN = 3  # of columns that each fix the next


@dataclass(frozen=True, eq=False)
class Support:
    """What the training rows say about which rows can exist."""

    bins: dict[str, pd.Index]  # each column's levels, or the cuts between its ranges
    cut: frozenset[str]  # those that are cut
    never: np.ndarray  # over all the columns' bins, each way
    dependencies: tuple[Dependency, ...] = ()
    derivations: tuple[Derivation, ...] = ()  # these are known from the steps, and not guessed from the rows

    def codes(self, rows: pd.DataFrame) -> np.ndarray:
        """Each cell's bin, numbered across the columns. Each column's last two hold its rare values and its gaps."""
        found, start = np.zeros((len(rows), len(self.bins)), int), 0
        for place, (name, bins) in enumerate(self.bins.items()):
            within = (
                bins.searchsorted(rows[name]) if name in self.cut else bins.get_indexer(rows[name]) % (len(bins) + 1)
            )
            found[:, place] = start + np.where(rows[name].isna(), len(bins) + 1, within)
            start += len(bins) + 2
        return found

    def _clashes(self, rows: pd.DataFrame, real: pd.DataFrame) -> np.ndarray:
        """Marks impossible pairs, as [row, column, column]. A pair that the real row had already does not count."""
        codes = self.codes(rows)
        moved = codes != self.codes(real)
        return self.never[codes[:, :, None], codes[:, None, :]] & moved[:, :, None]

    def _breaches(self, rows: pd.DataFrame, real: pd.DataFrame) -> Iterator[tuple[Dependency, np.ndarray]]:
        """Each dependency that some of the rows break, though their real rows did not, and which rows those are."""
        changed = set(rows.columns[changed_cells(rows, real).any()]) if self.dependencies else set()
        for dependency in (each for each in self.dependencies if changed.intersection(each.columns)):
            if (broken := dependency.broken(rows) & ~dependency.broken(real)).any():
                yield dependency, broken

    def followed(self, rows: pd.DataFrame, real: pd.DataFrame) -> pd.DataFrame:
        """The altered rows, with every column that their changes fix changed to match."""
        if not self.derivations:
            return self._mended(rows, real)
        chosen = changed_cells(rows, real)
        mended = self._mended(rederived(self.derivations, rows, real, chosen), real)
        return rederived(self.derivations, mended, real, chosen)

    def _mended(self, rows: pd.DataFrame, real: pd.DataFrame) -> pd.DataFrame:
        """The altered rows, brought into line with the dependencies that the training rows show."""
        mended = rows.reset_index(drop=True)
        for _ in range(LONGEST_CHAIN if self.dependencies else 0):
            changed, settled = changed_cells(mended, real), True
            for dependency, broken in self._breaches(mended, real):
                for name, values in dependency.mends(mended[broken], changed[broken]).items():
                    if len(values):
                        mended.loc[values.index, name], changed.loc[values.index, name] = values, True
                        settled = False
            if settled:
                break
        return mended.set_axis(rows.index)

    def possible(self, rows: pd.DataFrame, real: pd.DataFrame) -> np.ndarray:
        """Which of the altered rows could exist. `real` is what they were made from: one row, or one for each."""
        chunks = [slice(start, start + ROWS_AT_ONCE) for start in range(0, max(len(rows), 1), ROWS_AT_ONCE)]
        clashes = (self._clashes(rows.iloc[chunk], real if len(real) == 1 else real.iloc[chunk]) for chunk in chunks)
        clashing = np.concatenate([each.any(axis=(1, 2)) for each in clashes])
        contradictions = [contradicted(each, rows, real) for each in self.derivations]
        return ~np.any([clashing, *contradictions, *(broken for _, broken in self._breaches(rows, real))], axis=0)

    def clash(self, rows: pd.DataFrame, real: pd.DataFrame) -> Sequence[str]:
        """The columns whose values most often cannot occur together, with a changed one first. Empty if all can."""
        for each in self.derivations:
            if contradicted(each, rows, real).any():
                return [each.name, *each.sources]
        if breaches := list(self._breaches(rows, real)):
            dependency, changed = max(breaches, key=lambda breach: breach[1].sum())[0], changed_cells(rows, real).any()
            return sorted(dependency.columns, key=lambda name: not changed[name])
        counts, names = self._clashes(rows.iloc[:ROWS_AT_ONCE], real.iloc[:ROWS_AT_ONCE]).sum(axis=0), list(self.bins)
        return [names[place] for place in np.unravel_index(counts.argmax(), counts.shape)] if counts.any() else []


def start_support(comparison: Comparison, job_cache: JobCache) -> Job[Support]:
    """Starts `support_of` in a worker."""
    problem = comparison.problem
    derivations = derivations_in(comparison.prepared.table, list(problem.dataset.features))
    return job_cache.job(problem.key.then("support"), support_of, problem, derivations)


def support_of(problem: Problem, derivations: tuple[Derivation, ...] = ()) -> Support:
    """Learns from a sample of the training rows which rows can exist."""
    columns = problem.dataset.columns
    rows = problem.rows(stratified_sample(problem.split.train, problem.dataset.y, MOST_ROWS, problem.seed))
    count, bins, cut = int(np.clip(np.sqrt(len(rows) / 10), 3, 10)), {}, set()
    for name in (name for name in strongest_features(problem, MOST_COLUMNS) if name not in columns.texts):
        if name in columns.numbers and rows[name].nunique() > MOST_LEVELS:
            bins[name] = pd.Index(rows[name].quantile(np.arange(1, count) / count).unique())
            cut.add(name)
        else:
            bins[name] = rows[name].value_counts().index[:MOST_LEVELS]
    size = sum(len(edges) + 2 for edges in bins.values())
    has = np.zeros((len(rows), size), np.float32)
    np.put_along_axis(has, Support(bins, frozenset(cut), np.empty(0)).codes(rows), 1, axis=1)
    together, counts = has.T @ has, has.sum(axis=0)
    never = (together == 0) & (np.outer(counts, counts) >= EXPECTED * len(rows))
    searched = set(strongest_features(problem, MOST_DEPENDENT)) - set(columns.texts)
    dependencies = dependencies_in(rows[[name for name in rows if name in searched]])
    return Support(bins, frozenset(cut), never=never, dependencies=dependencies, derivations=derivations)
