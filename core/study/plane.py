"""The two axes of the picture, and what a point on them means."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..data.sampling import stratified_sample
from ..errors import InputError, counted, listing
from ..evaluation.ranking import macro_auc_influence
from ..models.encoding import projector
from .problem import Problem

SIZE = 401  # pixels along each axis


@dataclass(frozen=True, eq=False)
class Plane:
    kind: Literal["whole", "pair", "slice", "pca", "lda"]
    titles: tuple[str, str]
    bounds: tuple[tuple[float, float], tuple[float, float]]
    caption: str  # what the picture is, and is not
    typical: pd.DataFrame | None  # the row that a point takes its other values from; None for a projection

    def axis(self, which: int, size: int = SIZE) -> np.ndarray:
        return np.linspace(*self.bounds[which], size)

    def grid(self, size: int = SIZE) -> np.ndarray:
        """Every pixel's position, row by row from the bottom."""
        return np.column_stack([a.ravel() for a in np.meshgrid(self.axis(0, size), self.axis(1, size))])

    def rows(self, points: np.ndarray) -> pd.DataFrame:
        """What a model is asked about, for each point."""
        if self.typical is None or self.typical.shape[1] == 2:
            frame = pd.DataFrame(points, columns=None if self.typical is None else list(self.titles))
            return frame if self.typical is None else frame[list(self.typical.columns)]
        frame = self.typical.take(np.zeros(len(points), dtype=int)).reset_index(drop=True)
        frame[list(self.titles)] = points
        return frame

    def numbers(self, points: np.ndarray) -> np.ndarray:
        """The same rows as a matrix, where every column is numeric."""
        if self.typical is None:
            return points
        matrix = self.typical.to_numpy(dtype=float).repeat(len(points), axis=0)
        matrix[:, [self.typical.columns.get_loc(title) for title in self.titles]] = points
        return matrix


@dataclass(frozen=True)
class Pairs:
    best_first: tuple[tuple[str, str], ...]


def best_pairs(problem: Problem) -> Pairs:
    """Pairs of numeric columns, ranked by how well a training row's neighbours on those two predict its class."""
    numbers = problem.dataset.columns.numbers
    if len(numbers) <= 2:
        return Pairs(tuple(combinations(numbers, 2)))
    rows = stratified_sample(problem.split.train, problem.dataset.y, 600, problem.seed, floor=60)
    ranks = problem.rows(rows)[list(numbers)].rank(pct=True).fillna(0.5).to_numpy()
    truth = problem.dataset.y[rows, None] == np.unique(problem.dataset.y[rows])
    # Past a dozen columns, only those whose ranks differ most between the classes are paired.
    between = ((truth.T @ (ranks - ranks.mean(axis=0))) ** 2 / truth.sum(axis=0)[:, None]).sum(axis=0)
    candidates = np.sort(np.argsort(-between, kind="stable")[:12])
    # Jitter breaks ties, which would otherwise fall by row order. Two-valued columns make poor pictures.
    spread = ranks[:, candidates] + np.random.default_rng(0).normal(0, 1e-4, (len(rows), len(candidates)))
    coarse = [0.1 / len(np.unique(ranks[:, column])) for column in candidates]

    def skill(pair: tuple[int, int]) -> float:
        near = KDTree(spread[:, pair]).query(spread[:, pair], k=min(16, len(rows)))[1][:, 1:]
        votes = truth[near].mean(axis=1)
        keep = slice(-1, None) if truth.shape[1] == 2 else slice(10)
        return macro_auc_influence(truth[:, keep], votes[:, keep])[0] - coarse[pair[0]] - coarse[pair[1]]

    ranked = sorted(combinations(range(len(candidates)), 2), key=skill, reverse=True)
    return Pairs(tuple((numbers[candidates[a]], numbers[candidates[b]]) for a, b in ranked[:5]))


def column_plane(problem: Problem, axes: tuple[str, str], of_columns: int) -> tuple[Plane, np.ndarray]:
    """The plane of two columns, and every row's place on it. `of_columns` is how many the dataset has in all."""
    features, columns = problem.dataset.features, problem.dataset.columns
    training = problem.rows(stratified_sample(problem.split.train, problem.dataset.y, 20_000, problem.seed))
    typical = training.iloc[:1].copy()
    typical[list(columns.numbers)] = training[list(columns.numbers)].median().fillna(0).to_numpy()[None]
    for name in columns.categories:
        typical[name] = training[name].mode(dropna=False).iloc[:1].array
    typical[list(columns.texts)] = ""
    points = features[list(axes)].fillna(typical[list(axes)].iloc[0]).to_numpy(dtype=float)

    names = f"'{axes[0]}' and '{axes[1]}'"
    kind: Literal["whole", "pair", "slice"]
    if features.shape[1] > 2:
        kind = "slice"
        caption = (
            f"A slice, not the whole model: the models use all {features.shape[1]:,} columns, and the regions vary "
            f"only {names}, with the rest at typical values. A point's own answer can differ from the colour under it."
        )
    elif of_columns > 2:
        kind, caption = "pair", f"Two columns of {of_columns:,}: the models are fitted on {names} alone."
    else:
        kind, caption = "whole", ""
    if gaps := int(features[list(axes)].iloc[problem.split.unsealed].isna().any(axis=1).sum()):
        caption += f" Drawn at the median, for lack of a value: {counted(gaps, 'row')}."
    return _framed(problem, points, kind, axes, caption, typical), points


def projected_plane(problem: Problem) -> tuple[Plane, np.ndarray]:
    dataset, train, kind = problem.dataset, problem.split.train, problem.projection
    assert kind is not None
    classes = len(np.unique(dataset.y[train]))
    try:
        project = projector(kind, dataset.columns, classes).fit(problem.rows(train), dataset.y[train])
        points = project.transform(dataset.features)
    except (ValueError, IndexError):
        points = np.empty((0, 0))
    if points.shape[1] != 2 or not np.isfinite(points).all():
        raise InputError(f"{kind.upper()} finds fewer than two directions in these columns. Choose another view.")
    if kind == "pca":
        first, second = project[-1].explained_variance_ratio_
        titles = (f"PC 1 ({first:.0%} of variance)", f"PC 2 ({second:.0%})")
    else:
        titles = ("LD 1", "LD 2" if classes > 2 else "PC 1")
    caption = (
        f"{'A PCA' if kind == 'pca' else 'An LDA'} projection of {dataset.features.shape[1]:,} columns, fitted on the "
        "training rows: the models are fitted on these two axes alone."
    )
    return _framed(problem, points, kind, titles, caption, None), points


def checked_axes(problem: Problem, axes: tuple[str, str]) -> tuple[str, str]:
    numbers = problem.dataset.columns.numbers
    for name in axes:
        if name not in numbers:
            raise InputError(f"'{name}' is not a numeric feature, so it cannot be an axis. Use {listing(numbers)}.")
    if axes[0] == axes[1]:
        raise InputError(f"Both axes are '{axes[0]}'. Choose two different columns.")
    return axes


def _framed(
    problem: Problem,
    points: np.ndarray,
    kind: Literal["whole", "pair", "slice", "pca", "lda"],
    titles: tuple[str, str],
    caption: str,
    typical: pd.DataFrame | None,
) -> Plane:
    shown = points[problem.split.unsealed]
    low, high = np.quantile(shown, [0.01, 0.99], axis=0)
    reach = np.where(high > low, high - low, np.inf)  # one wild value must not squeeze all the others into a corner
    low, high = np.maximum(shown.min(axis=0), low - reach), np.minimum(shown.max(axis=0), high + reach)
    pad = np.where(high > low, 0.06 * (high - low), np.maximum(0.5, np.abs(low) * 0.1))
    low, high = low - pad, high + pad
    if outside := int(((shown < low) | (shown > high)).any(axis=1).sum()):
        caption += f" Too far out to draw: {counted(outside, 'row')}."
    bounds = (float(low[0]), float(high[0])), (float(low[1]), float(high[1]))
    return Plane(kind, titles, bounds, caption.strip(), typical)
