"""Lays out the map of a table. This runs in the workers.

It learns from the training rows alone, and reads no label of any other row.
"""

import warnings

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu
from sklearn.exceptions import ConvergenceWarning

from ..data.sampling import stratified_sample
from ..errors import FitError
from ..problems.problem import Problem
from ..wording import beside_numbers
from . import arrangement
from .directions import directions, tells_of_class, with_codes_as_levels
from .map import Cluster, Map, Smoother, cover
from .reference import reference
from .scales import Scale
from .synthetic_rows import synthetic_rows
from .ties import spread

MOST_ROWS, FEWEST_ROWS = 6000, 1000  # to learn from
MOST_CELLS = 1_500_000  # a very wide table learns from fewer rows
MANY_CLASSES = 20  # past this, the reference's forest would fill the memory
MARGIN = 0.05
CHANCE = 0.05
RECOGNISABLE = 1.05  # with a smaller design effect, too few rows can be told by their group to matter
PURE = 0.5  # a cluster with a smaller share of its own class is called mixed


def lay_out(problem: Problem, drawn: np.ndarray) -> Map:
    """Makes the map of a problem, with a place for each of the `drawn` rows and each row that it learnt from."""
    dataset, seed = problem.dataset, problem.seed
    most = int(np.clip(MOST_CELLS // dataset.features.shape[1], FEWEST_ROWS, MOST_ROWS))
    if len(dataset.classes) > MANY_CLASSES:
        most = min(most, MOST_ROWS // 2)
    learnt = stratified_sample(problem.split.train, dataset.y, most, seed, floor=30)
    codes, y = np.unique(dataset.y[learnt], return_inverse=True)
    if len(codes) < 2:
        raise FitError("The training rows hold only one class.")
    training, others = problem.rows(learnt), np.setdiff1d(drawn, learnt)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.simplefilter("ignore", UserWarning)  # of a row with no out-of-bag score, or many classes in few rows
        made_up = synthetic_rows(training, y, dataset.columns, seed)
        groups = problem.split.groups_of(learnt) if problem.split.design_effect > RECOGNISABLE else None
        answers = reference(
            training, y, groups, others=pd.concat([problem.rows(others), made_up]), columns=dataset.columns, seed=seed
        )

    # The reference's rows are those that it learnt from, the other drawn rows, and the synthetic rows.
    rows = np.append(learnt, others)
    known = np.ones(len(rows) + len(made_up), dtype=bool)
    known[len(learnt) : len(rows)] = False
    clusters: tuple[Cluster, ...] = ()
    rightwards = int(codes[1] == dataset.default_positive(problem.split.train))
    if len(codes) == 2:
        places = _fitted_in(arrangement.two_classes(answers, known, rightwards), known, 0.001)
    else:
        found = arrangement.many_classes(answers, known, np.bincount(y) / len(y))
        places = _fitted_in(found.points, known, 0)
        clusters = _labels(places[known], found.owners[known], y, names=[dataset.classes[code] for code in codes])

    coded = training.filter(items=dataset.possible_codes)
    matrix, features = with_codes_as_levels(answers.matrix[: len(y)], answers.features, coded)
    telling = tells_of_class(matrix, features, y=y, design_effect=problem.split.design_effect)
    across_ends, up_ends = directions(places[: len(y)], matrix, features, telling=telling)
    if len(codes) == 2:
        name = dataset.shown_classes[codes[rightwards]]
        summary = _way_across(places[: len(y), 0], y == rightwards, name, is_named=any(across_ends))
    else:
        of_target = f" of '{dataset.class_heading}'" if dataset.class_heading else ""
        summary = f"each cluster holds the rows that look like one class{of_target}"
    scales = Scale("Across", ends=across_ends), Scale("Up", ends=up_ends)
    order = np.argsort(rows)
    placed, points = rows[order], places[order]
    shown = np.isin(placed, drawn)
    points[shown] = spread(points[shown], scales, seed).clip(0, 1)
    width = dataset.features.shape[1]
    caption = f"A map of {'the texts' if width == 1 else 'the columns in use'}: {summary}."
    return Map(
        "map",
        scales,
        caption,
        placed=placed,
        points=points,
        synthetic_rows=made_up,
        smoother=Smoother.of(places[len(rows) :]),
        cover=cover(points[shown]),
        clusters=clusters,
    )


def _way_across(across: np.ndarray, of_class: np.ndarray, name: str, is_named: bool) -> str:
    """Says what going right means on a map of two classes. `is_named` is whether any column names that direction."""
    if not mannwhitneyu(across[of_class], across[~of_class], alternative="greater").pvalue < CHANCE:
        return "it parts the classes no better than chance, so its directions mean little"
    likelier = f"rows further right are likelier to be {beside_numbers(name)}"
    return likelier if is_named else f"{likelier}, but no one column shows why"


def _fitted_in(points: np.ndarray, known: np.ndarray, tail: float) -> np.ndarray:
    """Scales the points so that the known rows fill the picture. Any row beyond them stays just inside its edge."""
    low, high = np.quantile(points[known], [tail, 1 - tail], axis=0)
    shares = np.where(high - low > 1e-6, (points - low) / np.maximum(high - low, 1e-6), 0.5)
    return (MARGIN + (1 - 2 * MARGIN) * shares).clip(MARGIN / 3, 1 - MARGIN / 3).round(5)


def _labels(places: np.ndarray, owners: np.ndarray, y: np.ndarray, names: list[str]) -> tuple[Cluster, ...]:
    """A label for each cluster, placed on the row nearest its middle, and so never on another cluster.

    The training rows, whose classes are `y`, come first. A cluster that holds none of them has no label.
    """
    labels = []
    for code in np.unique(owners[: len(y)]):
        pure = (y[owners[: len(y)] == code] == code).mean() >= PURE
        members = places[owners == code]
        x, up = members[np.linalg.norm(members - np.median(members, axis=0), axis=1).argmin()]
        labels.append(Cluster(names[code] if pure else f"{names[code]} (mixed)", float(x), float(up)))
    return tuple(labels)
