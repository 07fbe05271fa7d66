"""Proposes groups of rows that lie far closer together than the rows around them, wherever they stand in the file.

Among independent rows in D dimensions, with r(j) the distance to a row's j-th neighbour, j D log(r(j+1) / r(j)) has a
standard exponential distribution, however dense the rows are there (Levina and Bickel, 2004). A far larger value marks
the edge of a clump.

No row is linked to another for its class, or else the groups would lower the score of any table.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, repeat

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from .points import Points

NEIGHBOURS = 24
JUMP = 7  # chance gives a row one so large about once in 50
FEWEST_CLUMPED = 0.05  # of the rows
TELLING = 0.15  # of the chance that two rows differ in class
UNLIKE = 0.15  # the most that near copies differ in their measurements, where two rows at random differ by 1
TRIED_ROWS = 600
THINNING = 6
MOST_COMPARISONS = 3e8  # beyond these, the neighbours are approximate
ROUGH_AXES = 10
ROOM = 6  # clumps that touch, in one group
LARGEST_SHARE = 0.05  # of the rows, for more than two such clumps; a split cannot keep its shares with larger groups


def find_near_copies(points: Points, y: np.ndarray, known: np.ndarray, tight: bool = False) -> np.ndarray | None:
    """A number for each row, which it shares with its near copies. None if few rows have any.

    Rows that share a number in `known` are kept together already, so their likeness is no news. Unless the groups
    must be `tight`, they err on the large side, which costs a split little.
    """
    if not len(points.measured):
        return None
    rng = np.random.default_rng(0)
    signatures = points.coordinates.astype(float) @ rng.random(points.coordinates.shape[1])
    _, firsts, distinct = np.unique(signatures.round(9), return_index=True, return_inverse=True)
    classes, known_rows = y, known
    values, y, known = points.coordinates[firsts], y[firsts], known[firsts]
    if len(values) < 2 * NEIGHBOURS:
        return None
    reach = np.sqrt(2 * UNLIKE * len(points.measured))
    tried = rng.permutation(len(values))[:TRIED_ROWS]
    distances, neighbours = _nearest(values, tried)
    new = known[neighbours] != known[tried, None]
    same_class, chance = y[neighbours] == y[tried, None], ((np.bincount(y) / len(y)) ** 2).sum()
    depth = _telling_depth(same_class, new & (distances <= reach), least=TELLING * (1 - chance))
    # In a plane, a class with a fine pattern has telling neighbours too, so there the clumps must show an edge.
    if (depth < 2 or len(points.measured) < 3) and not _clumps_tell(same_class, _in_clump(distances, reach), new):
        agreeing = same_class[new].sum() > (1 - (1 - chance) / 4) * new.sum() > new.size / 2
        return _by_thinning(points, classes, known_rows) if agreeing and not tight else None
    if len(tried) < len(values):
        distances, neighbours = _nearest(values, tried := np.arange(len(values)))

    def links(chosen: np.ndarray, largest: int) -> Iterator[tuple[int, int, int]]:
        rows, places = np.nonzero(chosen)
        order = np.argsort(distances[rows, places], kind="stable")
        return zip(tried[rows][order].tolist(), neighbours[rows, places][order].tolist(), repeat(largest))

    # Clumps that touch show no edge, so where they are the rule, the nearest few rows are taken too.
    touching = (np.arange(NEIGHBOURS) < depth + 2) & (distances <= reach) & (depth > 1 and not tight)
    room = int(np.clip(LARGEST_SHARE * len(values), 2 * (depth + 1), ROOM * (depth + 1)))
    every = chain(links(_in_clump(distances, reach), NEIGHBOURS + 1), links(touching, room))
    return _joined(every, len(values))[distinct]


def _by_thinning(points: Points, y: np.ndarray, known: np.ndarray) -> np.ndarray | None:
    """Finds clumps too large for a row's neighbours to reach their edge. A sample shows them, and the rest join it."""
    rows = np.random.default_rng(0).permutation(len(y))[: min(len(y) // THINNING, TRIED_ROWS)]
    sample = replace(points, coordinates=points.coordinates[rows])
    groups = find_near_copies(sample, y[rows], known[rows], tight=True)
    if groups is None or groups.max() > len(rows) / 3:
        return None
    nearest = NearestNeighbors(n_neighbors=1).fit(sample.coordinates).kneighbors(points.coordinates)[1]
    return np.unique(groups[nearest[:, 0]], return_inverse=True)[1]


def _clumps_tell(same_class: np.ndarray, in_clump: np.ndarray, new: np.ndarray) -> bool:
    """Whether enough rows lie in clumps that are `new`, and share the class with those more than with the rows beyond.

    All arguments are [row, place].
    """
    rows = (in_clump & new).any(axis=1)
    if rows.mean() < FEWEST_CLUMPED:
        return False
    inside, beyond = (same_class[rows].mean(axis=1, where=each[rows]) for each in (in_clump & new, ~in_clump))
    excess = inside - beyond
    return bool(excess.mean() > 3 * excess.std() / np.sqrt(len(excess)))


def _telling_depth(same_class: np.ndarray, close: np.ndarray, least: float) -> int:
    """How many of a row's nearest neighbours share its class far more often than those a little further out.

    The arrays are [row, place]. It is 0 unless the very nearest does so more often by `least`, which it does not
    where the class changes smoothly.
    """
    excess = (same_class - same_class[:, -NEIGHBOURS // 3 :].mean(axis=1, keepdims=True)) * close
    means, errors = excess.mean(axis=0), excess.std(axis=0) / np.sqrt(len(excess))
    if means[0] < least:
        return 0
    return int(np.argmin(np.append((means > 3 * errors) & (means > means[0] / 3), False)))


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


def _in_clump(distances: np.ndarray, reach: float) -> np.ndarray:
    """Marks, as [row, place], the neighbours that come before a row's largest jump in distance, if it beats chance.

    A jump from beyond `reach` is only the edge of the rows that share their labels.
    """
    places = np.arange(1, NEIGHBOURS)
    jumps = places * np.diff(np.log(distances), axis=1)
    usual = jumps[jumps > 1e-4]  # whole numbers and labels put many neighbours at one distance
    scale = np.median(usual) / np.log(2) if len(usual) else np.inf
    jumps[distances[:, :-1] > reach] = 0
    sizes = np.where(jumps.max(axis=1) > JUMP * scale, jumps.argmax(axis=1) + 1, 0)
    return np.arange(NEIGHBOURS) < sizes[:, None]


def _joined(links: Iterable[tuple[int, int, int]], count: int) -> np.ndarray:
    """Numbers `count` rows by the groups that links make. A link is two rows, and the largest group it may make."""
    groups, members = list(range(count)), [[row] for row in range(count)]
    for first, second, largest in links:
        kept, gone = groups[first], groups[second]
        if kept != gone and len(members[kept]) + len(members[gone]) <= largest:
            for row in members[gone]:
                groups[row] = kept
            members[kept] += members[gone]
    return np.unique(groups, return_inverse=True)[1]
