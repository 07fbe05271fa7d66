"""How a model's probability moves with one column: accumulated local effects (Apley and Zhu, 2020).

Each step between two values is measured on training rows that lie there, and that could also have the other value. So
no effect is read off a row that cannot exist. Columns that the moved one fixes move with it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...data.ordering import sort_labels
from ...data.sampling import stratified_sample
from ...errors import listing
from ...fitting.fit import Fit
from ...problems.problem import Problem
from ...runtime.jobs import Job, JobCache
from .derivation import changed_cells
from .support import Support, start_support

MOST_ROWS, MOST_CELLS = 2000, 10_000_000
MOST_STEPS, MOST_LEVELS = 20, 12
ROWS_IN_A_STEP, FEWEST_ROWS = 15, 3
ROWS_FOR_LEVELS = 400
METHOD = "Accumulated local effects: each step is measured on training rows that could have either value."


@dataclass(frozen=True, eq=False)
class Effect:
    """How a model's probabilities move as one column goes through its values."""

    column: str
    values: list[Any]  # numbers in order, or levels
    shares: np.ndarray  # of the rows, at or around each
    effects: np.ndarray  # [value, class], about the mean; NaN for a value that no possible step leads to
    tied_to: str  # the column that bars most steps, if any does
    followers: tuple[str, ...]  # the columns that it fixes, which moved with it

    @property
    def known(self) -> np.ndarray:
        """Marks the values whose effect could be measured."""
        return ~np.isnan(self.effects[:, 0])


@dataclass(frozen=True, eq=False)
class Moves:
    """Training rows, each moved to values of one column that it could have. They are the same for every model."""

    column: str
    values: list[Any]
    shares: np.ndarray
    pairs: list[tuple[int, int]]  # the values to step between
    sampled: int  # how many rows they were taken from
    rows: list[np.ndarray]  # for each value, the positions in the dataset of the rows that can have it
    cells: pd.DataFrame  # for all of those in turn, the columns in which any was changed
    barred: list[str]  # for each value that some row cannot have, the column that bars it
    followers: tuple[str, ...]


def start_effect(comparison: Comparison, model: ModelRun, name: str, job_cache: JobCache) -> Job[Effect]:
    """Starts measuring one column's effect on a model, in a worker."""
    problem, support = comparison.problem, start_support(comparison, job_cache)
    moves = job_cache.job(support.key.then("moves", name), possible_moves, problem, name, support, fits=2)
    return job_cache.job(model.fit.key.then("effect", name), local_effect, problem, model.fit, moves, fits=2)


def possible_moves(problem: Problem, name: str, support: Support) -> Moves:
    """Moves a sample of the training rows between a column's values, and keeps the moves that give plausible rows."""
    features = problem.dataset.features
    most = min(MOST_ROWS, MOST_CELLS // features.shape[1])
    sample = stratified_sample(problem.split.train, problem.dataset.y, most, problem.seed, floor=1)
    sample = pd.Series(sample[features[name].iloc[sample].notna()]).sample(frac=1, random_state=problem.seed).to_numpy()
    rows = problem.rows(sample)
    values, shares, asked, pairs = (_numbers if name in problem.dataset.columns.numbers else _levels)(rows[name])

    kept, tables, barred, followers = [], [], list[str](), dict[str, None]()
    for value, inside in zip(values, asked, strict=True):
        real = rows.iloc[inside]
        moved = support.followed(real.assign(**{name: pd.Series(value, real.index, real[name].dtype)}), real)
        possible = support.possible(moved, real)
        followers |= dict.fromkeys(rows.columns[changed_cells(moved, real)[possible].any()].drop(name, errors="ignore"))
        kept.append(sample[inside[possible]])
        tables.append(moved[possible])
        if not possible.all():
            barred += [other for other in support.clash(moved, real) if other != name][:1]
    cells = pd.concat([table[[name, *followers]] for table in tables or [rows]])
    return Moves(
        name,
        values,
        shares=shares,
        pairs=pairs,
        sampled=len(rows),
        rows=kept,
        cells=cells,
        barred=barred,
        followers=tuple(followers),
    )


def local_effect(problem: Problem, fit: Fit, made: Moves) -> Effect:
    """Measures a column's effect by asking the model about the moved rows, and adding up the steps."""
    values, shares, barred = made.values, made.shares, made.barred
    moved = problem.rows(np.concatenate([np.empty(0, int), *made.rows])).copy()
    for name, column in made.cells.items():
        moved[name] = column.array
    scores = np.split(fit.trained.probabilities(moved), np.cumsum([len(rows) for rows in made.rows], dtype=int))[:-1]
    answers = [pd.DataFrame(each, rows) for each, rows in zip(scores, made.rows, strict=True)]
    steps = {(low, high): (answers[high] - answers[low]).dropna() for low, high in made.pairs}
    steps = {pair: moves for pair, moves in steps.items() if len(moves) >= min(FEWEST_ROWS, made.sampled // 2 + 1)}

    effects = np.full((len(values), len(problem.dataset.classes)), np.nan)
    if linked := sorted({at for step in _largest_linked(list(steps), shares) for at in step}):
        # Least squares over all the steps. Along a chain of numbers, that is their running sum.
        steps = {pair: moves for pair, moves in steps.items() if pair[0] in linked}
        weights = np.sqrt([[len(moves)] for moves in steps.values()])
        ends = np.array([np.equal(linked, high) * 1.0 - np.equal(linked, low) for low, high in steps])
        found = np.linalg.lstsq(weights * ends, weights * np.array([moves.mean() for moves in steps.values()]))[0]
        effects[linked] = found - np.average(found, axis=0, weights=shares[linked])
    tied_to = max(barred, key=barred.count, default="") if len(linked) < len(values) else ""
    return Effect(made.column, values, shares=shares, effects=effects, tied_to=tied_to, followers=made.followers)


# The values; the share of rows at each; the rows that are asked about each; and the pairs to step between.
Grid = tuple[list[Any], np.ndarray, list[np.ndarray], list[tuple[int, int]]]


def _numbers(column: pd.Series) -> Grid:
    """A row is moved only to the values on either side of its own."""
    numbers, count = column.to_numpy(), int(np.clip(len(column) // ROWS_IN_A_STEP, 2, MOST_STEPS))
    values = np.unique(numbers)
    if len(values) > count + 1:  # short of the extremes, where one stray value would stretch the curve
        values = np.unique(np.quantile(numbers, np.linspace(0.005, 0.995, count + 1), method="nearest"))
    edges = np.concatenate([values[:1], values, values[-1:]])
    asked = [np.flatnonzero((numbers >= low) & (numbers <= high)) for low, high in zip(edges, edges[2:], strict=False)]
    nearest = np.searchsorted((values[1:] + values[:-1]) / 2, numbers)
    shares = np.bincount(nearest, minlength=len(values)) / max(len(numbers), 1)
    return values.tolist(), shares, asked, list(pairwise(range(len(values))))


def _levels(column: pd.Series) -> Grid:
    """Every level is tried on the same rows, or one whose own rows are all clear cases would look idle."""
    counts = column.value_counts()
    levels = list(sort_labels(counts.index[:MOST_LEVELS]))
    at_level = [np.flatnonzero(column == level)[:ROWS_IN_A_STEP] for level in levels]
    asked = np.unique(np.concatenate([np.arange(min(len(column), ROWS_FOR_LEVELS)), *at_level]))
    shares = counts[levels].to_numpy() / max(len(column), 1)
    return levels, shares, [asked] * len(levels), list(combinations(range(len(levels)), 2))


def _largest_linked(pairs: list[tuple[int, int]], shares: np.ndarray) -> list[tuple[int, int]]:
    """Steps from one value to all that can be reached from it, for the set of values that holds most rows."""

    def walk(origin: int) -> Iterator[tuple[int, int]]:
        reached = [origin]
        for start in reached:
            for end in (sum(pair) - start for pair in pairs if start in pair):
                if end not in reached:
                    reached.append(end)
                    yield start, end

    walks = [list(walk(int(origin))) for origin in np.argsort(-shares, kind="stable")]
    return max(walks, key=lambda steps: round(shares[list({at for step in steps for at in step})].sum(), 9), default=[])


def effect_note(effect: Effect) -> str:
    """Says which columns moved with this one, and why any of its values are left out. It may be empty."""
    if len(effect.values) < 2:
        return f"'{effect.column}' has only one value among the training rows, so it has no effect to show."
    followers = listing((f"'{name}'" for name in effect.followers), 4)
    together = f"This includes the effect of {followers}, which must change with it. " if followers else ""
    if effect.known.all():
        return together.strip()
    cause = f"without '{effect.tied_to}' changing too" if effect.tied_to else "in enough rows"
    if not effect.known.any():
        return f"'{effect.column}' cannot change {cause}, so it has no effect of its own to show."
    return f"{together}Some values are left out, since '{effect.column}' cannot change to them {cause}."
