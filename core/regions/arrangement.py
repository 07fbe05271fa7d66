"""Turns the reference models' answers into places on a map.

Each function learns its directions from the rows marked `known`, and then places every row by itself.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import quadratic_assignment
from scipy.spatial.distance import cdist
from scipy.special import logit
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, Ridge

from .reference import Reference

FLOOR = 0.01  # a probability below this is not told from 0
CLUSTER_RADIUS = 0.5  # clusters lie 1 apart, so two of them touch where their classes tie
SIDEWAYS = 0.22  # how far along a border between clusters a row may move
SCATTER = 0.13


@dataclass(frozen=True, eq=False)
class Clusters:
    """The places of the rows on a map of three or more classes, and the cluster that each lies in."""

    points: np.ndarray
    owners: np.ndarray  # the class whose cluster each row is in


def two_classes(reference: Reference, known: np.ndarray, rightwards: int) -> np.ndarray:
    """Places each row on a map of two classes.

    Across is the log-odds of the class `rightwards`. Up is the way in which the three models most differ at the same
    odds, since where models part company is what a card has to show. That direction is tilted towards the columns that
    predict it, so that it can be named.
    """
    scores = reference.scores[:, :, rightwards].T
    # The last term spreads out the rows that every model is sure of.
    across = _log_odds(scores.mean(axis=1), FLOOR / 2) + 0.5 * np.arcsinh(_log_odds(scores[:, 0], 1e-12) / 4)
    differing = _components(_apart_from(_log_odds(scores, 2 * FLOOR), across, known), known, 1)[:, 0]
    columns = _apart_from(reference.matrix, across, known)
    predicted = Ridge(alpha=known.sum()).fit(columns[known], differing[known]).predict(columns)
    up = differing + 0.8 * _standardised(predicted, known)
    return np.column_stack([across, np.arcsinh(up / 2)])


def many_classes(reference: Reference, known: np.ndarray, shares: np.ndarray) -> Clusters:
    """Places each row in the cluster of its likeliest class. A row in doubt leans to its runner-up."""
    # The power lets one confident model outweigh two that are not, and the shares give rare classes a hearing:
    # a class needs a cluster if any model on the board may predict it.
    support = (reference.scores**4).mean(axis=0) ** 0.25 / (shares + FLOOR) ** 0.25
    classes = np.union1d(support[known].argmax(axis=1), np.argsort(support[known].mean(axis=0))[-2:])
    support = support[:, classes] / support.sum(axis=1, keepdims=True)
    centres, rows = _centres(support[known]), np.arange(len(support))

    second, first = np.argsort(support, axis=1, kind="stable")[:, -2:].T
    lead = np.log((support[rows, first] + FLOOR) / (support[rows, second] + FLOOR))
    doubt = (1 - lead / max(np.quantile(lead[known], 0.95), FLOOR)).clip(0)[:, None]
    points = centres[first] + CLUSTER_RADIUS * doubt * _unit(centres[second] - centres[first])

    # Along the border between two clusters, rows are ordered by which of the models favours which side.
    earlier, later = np.minimum(first, second), np.maximum(first, second)
    margins = (reference.scores[:, rows, classes[later]] - reference.scores[:, rows, classes[earlier]]).T
    side = np.tanh(_components(margins - margins.mean(axis=1, keepdims=True), known, 1) / 1.5)
    points += SIDEWAYS * doubt * side * _unit(centres[later] - centres[earlier])[:, ::-1] * [1, -1]

    for cluster in range(len(classes)):  # the sure rows would all fall on the centre, so their columns scatter them
        members = first == cluster
        scatter = np.tanh(_components(reference.matrix[members], known[members], 2) / 2)
        points[members] += SCATTER * (1.15 - doubt[members]) * scatter
    return Clusters(points, classes[first])


def _centres(support: np.ndarray) -> np.ndarray:
    """Neighbouring cells of a honeycomb, so assigned that classes which are taken for each other lie close."""
    column, row = np.mgrid[-7:8, -7:8].reshape(2, -1)
    cells = np.column_stack([column + row % 2 / 2, row * 3**0.5 / 2])
    cells = cells[np.argsort(np.hypot(*(cells - [0.45, 0.25]).T))[: support.shape[1]]]
    rng = np.random.default_rng(0)
    tries = [
        quadratic_assignment(support.T @ support, cdist(cells, cells), options={"P0": "randomized", "rng": rng})
        for _ in range(5)
    ]
    return cells[min(tries, key=lambda found: found.fun).col_ind]


def _log_odds(p: np.ndarray, floor: float) -> np.ndarray:
    return logit(floor + (1 - 2 * floor) * p.clip(0, 1))


def _apart_from(values: np.ndarray, trend: np.ndarray, known: np.ndarray) -> np.ndarray:
    """What is left of each column after its straight-line dependence on `trend`."""
    return values - LinearRegression().fit(trend[known, None], values[known]).predict(trend[:, None])


def _components(values: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
    """The first principal components, each with a spread of 1; zeros for those that there are too few rows for."""
    found = np.zeros((len(values), count))
    if (possible := min(count, known.sum() - 1, values.shape[1])) > 0 and np.ptp(values[known], axis=0).any():
        found[:, :possible] = _standardised(PCA(possible, random_state=0).fit(values[known]).transform(values), known)
    return found


def _standardised(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    return (values - values[known].mean(axis=0)) / np.maximum(values[known].std(axis=0), 1e-6)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
