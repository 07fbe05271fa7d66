"""How a model's probability moves with one column: accumulated local effects (Apley and Zhu, 2020).

Each step between two values is measured on training rows that lie there, and that could also have the other value. So
no effect is read off a row that cannot exist.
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
from ...fitting.fit import Fit
from ...fitting.problem import Problem
from ...runtime.jobs import Job, JobCache
from .support import Support, start_support

MOST_ROWS, MOST_CELLS = 2000, 10_000_000
MOST_STEPS, MOST_LEVELS = 20, 12
ROWS_IN_A_STEP, FEWEST_ROWS = 15, 3
ROWS_FROM_A_LEVEL = 100
METHOD = "Accumulated local effects: each step is measured on training rows that could have either value."


@dataclass(frozen=True, eq=False)
class Effect:
    column: str
    values: list[Any]  # numbers in order, or levels
    shares: np.ndarray  # of the rows, at or around each
    effects: np.ndarray  # [value, class], about the mean; NaN for a value that no possible step leads to
    tied_to: str  # the column that bars most steps, if any does

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.effects[:, 0])


def start_effect(comparison: Comparison, model: ModelRun, name: str, job_cache: JobCache) -> Job[Effect]:
    problem = comparison.problem
    arguments = (problem, model.fit, name, start_support(problem, job_cache))
    return job_cache.job(model.fit.key.then("effect", name), local_effect, *arguments, fits=2)


def local_effect(problem: Problem, fit: Fit, name: str, support: Support) -> Effect:
    most = min(MOST_ROWS, MOST_CELLS // problem.dataset.features.shape[1])
    rows = problem.rows(stratified_sample(problem.split.train, problem.dataset.y, most, problem.seed, floor=1))
    rows = rows[rows[name].notna()].sample(frac=1, random_state=problem.seed)
    values, shares, steps = (_numbers if name in problem.dataset.columns.numbers else _levels)(rows[name])
    effects, tied_to = np.full((len(values), len(problem.dataset.classes)), np.nan), ""

    usable = {}
    for pair, inside in steps:
        real = rows.iloc[inside]
        ends = [real.assign(**{name: pd.Series(values[end], real.index, real[name].dtype)}) for end in pair]
        possible = support.possible(ends[0], real) & support.possible(ends[1], real)
        if possible.sum() >= min(FEWEST_ROWS, max(len(real), 1)):
            usable[pair] = [end[possible] for end in ends]
        else:
            tied_to = tied_to or "".join(support.clash(pd.concat(ends), pd.concat([real, real]))[1:])

    trained, reached = fit.trained, _largest_linked(list(usable), shares)
    for start, end in reached:
        pair = (min(start, end), max(start, end))
        low, high = np.split(trained.probabilities(pd.concat(usable[pair])), 2)
        effects[start] = np.nan_to_num(effects[start])
        effects[end] = effects[start] + (high - low).mean(axis=0) * (1 if end > start else -1)
    if (known := ~np.isnan(effects[:, 0])).any():
        effects -= np.average(effects[known], axis=0, weights=shares[known])
    return Effect(name, values, shares, effects, "" if known.all() else tied_to)


Steps = list[tuple[tuple[int, int], np.ndarray]]  # two places among the values, and the rows that measure the step


def _numbers(column: pd.Series) -> tuple[list[Any], np.ndarray, Steps]:
    numbers, count = column.to_numpy(), int(np.clip(len(column) // ROWS_IN_A_STEP, 2, MOST_STEPS))
    values = np.unique(numbers)
    if len(values) > count + 1:  # short of the extremes, where one stray value would stretch the curve
        values = np.unique(np.quantile(numbers, np.linspace(0.005, 0.995, count + 1), method="nearest"))
    between = [np.flatnonzero((numbers >= low) & (numbers <= high)) for low, high in pairwise(values)]
    nearest = np.searchsorted((values[1:] + values[:-1]) / 2, numbers)
    shares = np.bincount(nearest, minlength=len(values)) / max(len(numbers), 1)
    return values.tolist(), shares, [((at, at + 1), inside) for at, inside in enumerate(between)]


def _levels(column: pd.Series) -> tuple[list[Any], np.ndarray, Steps]:
    counts = column.value_counts()
    levels = list(sort_labels(counts.index[:MOST_LEVELS]))
    rows = [np.flatnonzero(column == level)[:ROWS_FROM_A_LEVEL] for level in levels]
    pairs = sorted(combinations(range(len(levels)), 2), key=lambda pair: -counts[[levels[at] for at in pair]].sum())
    shares = counts[levels].to_numpy() / max(len(column), 1)
    return levels, shares, [(pair, np.append(rows[pair[0]], rows[pair[1]])) for pair in pairs]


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
    """Empty if the whole curve is known."""
    if len(effect.values) < 2:
        return f"'{effect.column}' has only one value among the training rows, so it has no effect to show."
    if effect.known.all():
        return ""
    cause = f"without '{effect.tied_to}' changing too" if effect.tied_to else "in enough rows"
    if not effect.known.any():
        return f"'{effect.column}' cannot change {cause}, so it has no effect of its own to show."
    return f"Some values are left out, since '{effect.column}' cannot change to them {cause}."
