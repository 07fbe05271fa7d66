"""Finds which two columns make the best axes for a picture."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.spatial import KDTree

from ..data.sampling import stratified_sample
from ..evaluation.ranking import macro_auc_influence
from .problem import Problem


@dataclass(frozen=True)
class Pairs:
    """The pairs of columns that are suggested as a picture's axes."""

    best_first: tuple[tuple[str, str], ...]


def best_pairs(problem: Problem) -> Pairs:
    """Pairs of columns, ranked by how well a training row's neighbours on those two predict its class.

    Categories take part only where there are not two columns of numbers.
    """
    columns = problem.dataset.columns
    names = columns.numbers if len(columns.numbers) >= 2 else (*columns.numbers, *columns.categories)
    if len(names) <= 2:
        return Pairs(tuple(combinations(names, 2)))
    rows = stratified_sample(problem.split.train, problem.dataset.y, most=600, seed=problem.seed, floor=60)
    ranks = problem.rows(rows)[list(names)].rank(pct=True).fillna(0.5).to_numpy()
    truth = problem.dataset.y[rows, None] == np.unique(problem.dataset.y[rows])
    # Past a dozen columns, only those whose ranks differ most between the classes are paired.
    between = ((truth.T @ (ranks - ranks.mean(axis=0))) ** 2 / truth.sum(axis=0)[:, None]).sum(axis=0)
    candidates = np.sort(np.argsort(-between, kind="stable")[:12])
    # Jitter breaks ties, which would otherwise fall by row order. Two-valued columns make poor pictures.
    spread = ranks[:, candidates] + np.random.default_rng(0).normal(0, 1e-4, (len(rows), len(candidates)))
    coarse = [0.1 / len(np.unique(ranks[:, column])) for column in candidates]
    judged = truth[:, -1:] if truth.shape[1] == 2 else truth[:, :10]

    def skill(pair: tuple[int, int]) -> float:
        near = KDTree(spread[:, pair]).query(spread[:, pair], k=min(16, len(rows)))[1][:, 1:]
        return macro_auc_influence(judged, judged[near].mean(axis=1))[0] - coarse[pair[0]] - coarse[pair[1]]

    ranked = sorted(combinations(range(len(candidates)), 2), key=skill, reverse=True)
    return Pairs(tuple((names[candidates[a]], names[candidates[b]]) for a, b in ranked[:5]))
