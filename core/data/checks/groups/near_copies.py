"""Proposes groups of rows that lie far closer together than the rows around them, wherever they stand in the file.

Among independent rows in D dimensions, with r(j) the distance to a row's j-th neighbour, j D log(r(j+1) / r(j)) has a
standard exponential distribution, however dense the rows are there (Levina and Bickel, 2004). A far larger value marks
the edge of a clump. The class has no say, or else the groups would lower the score of any table.
"""

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from .points import Points

NEIGHBOURS = 24
JUMP = 7  # chance gives a row one so large about once in 50
FEWEST_CLUMPED = 0.08  # of the rows
TRIED_ROWS = 300
MOST_COMPARISONS = 3e8  # beyond these, the neighbours are approximate
ROUGH_AXES = 10
LARGEST_GROUP = 2 * NEIGHBOURS


def find_near_copies(points: Points, known: np.ndarray) -> np.ndarray | None:
    """A number for each row, which it shares with its near copies. None if few rows have any.

    Rows that share a number in `known` are kept together already, so their likeness is no news.
    """
    if not points.coordinates.shape[1]:
        return None
    rng = np.random.default_rng(0)
    signatures = points.coordinates.astype(float) @ rng.random(points.coordinates.shape[1])
    _, firsts, distinct = np.unique(signatures.round(9), return_index=True, return_inverse=True)
    values, known = points.coordinates[firsts], known[firsts]
    if len(values) < 2 * NEIGHBOURS:
        return None
    tried = rng.permutation(len(values))[:TRIED_ROWS]
    distances, neighbours = _nearest(values, tried)
    new = _in_clump(distances) & (known[neighbours] != known[tried, None])
    if new.any(axis=1).mean() < FEWEST_CLUMPED:
        return None
    if len(tried) < len(values):
        distances, neighbours = _nearest(values, tried := np.arange(len(values)))
    linked = _in_clump(distances)
    if linked.any(axis=1).mean() > 0.25:  # clumps are the rule, so those that touch, and show no edge, are taken too
        linked |= distances <= np.quantile(distances[linked], 0.8)
    rows, places = np.nonzero(linked)
    order = np.argsort(distances[rows, places], kind="stable")
    largest = min(LARGEST_GROUP, max(len(values) // 12, NEIGHBOURS))
    return _joined(tried[rows][order], neighbours[rows, places][order], len(values), largest=largest)[distinct]


def _nearest(values: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distances and the positions of these rows' nearest others, as [row, place]."""
    if len(rows) * len(values) <= MOST_COMPARISONS:
        distances, neighbours = NearestNeighbors(algorithm="brute").fit(values).kneighbors(values[rows], NEIGHBOURS + 1)
    else:
        sample = values[:: len(values) // 2000]
        axes = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][:ROUGH_AXES]
        rough = values @ axes.T
        found = KDTree(rough).query(rough[rows], NEIGHBOURS + 1, eps=3)[1]
        exact = np.column_stack([np.linalg.norm(values[each] - values[rows], axis=1) for each in found.T])
        distances, neighbours = np.sort(exact), np.take_along_axis(found, np.argsort(exact), axis=1)
    return np.maximum(distances[:, 1:], 1e-6), neighbours[:, 1:]


def _in_clump(distances: np.ndarray) -> np.ndarray:
    """Marks, as [row, place], the neighbours that come before a row's largest jump in distance, if it beats chance."""
    places = np.arange(1, NEIGHBOURS)
    jumps = places * np.diff(np.log(distances), axis=1)
    usual = jumps[jumps > 1e-4]  # whole numbers and labels put many neighbours at one distance
    scale = np.median(usual) / np.log(2) if len(usual) else np.inf
    sizes = np.where(jumps.max(axis=1) > JUMP * scale, jumps.argmax(axis=1) + 1, 0)
    return np.arange(NEIGHBOURS) < sizes[:, None]


def _joined(one: np.ndarray, other: np.ndarray, count: int, largest: int) -> np.ndarray:
    """Numbers `count` rows by the groups that links make, taken in order, but for those that would make one too large."""
    groups, members = list(range(count)), [[row] for row in range(count)]
    for first, second in zip(one.tolist(), other.tolist(), strict=True):
        kept, gone = groups[first], groups[second]
        if kept != gone and len(members[kept]) + len(members[gone]) <= largest:
            for row in members[gone]:
                groups[row] = kept
            members[kept] += members[gone]
    return np.unique(groups, return_inverse=True)[1]
