"""Rows that would hide each other are spread out, so that a stack shows its size."""

import numpy as np
from scipy.spatial import KDTree

from .scales import Scale, to_places, to_shares

BAND = 0.44  # how far from the middle of its band a point may lie
STRIPS = 50  # along a numeric axis beside bands, rows this finely apart count as a stack
POINT = 0.005  # the radius of the room that one point needs, as a share of the picture
WIDEST = 0.055  # of a stack on numeric axes, which must stay inside the frame
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


def spread(points: np.ndarray, scales: tuple[Scale, Scale], seed: int) -> np.ndarray:
    """The places with ties spread. A point never leaves its band, and never gets half-way to another stack."""
    banded = [bool(scale.levels) for scale in scales]
    if any(banded) and not all(banded):
        return _across_bands(points, scales, banded.index(True), seed)
    stacks, which, rank, sizes = _stacks(points, seed)
    if sizes.max() == 1:
        return points
    # A sunflower's seeds fill a disc evenly, so its area shows their number.
    turn = rank * GOLDEN_ANGLE
    offsets = np.sqrt((rank + 0.5) / sizes[which])[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
    offsets[sizes[which] == 1] = 0
    if all(banded):
        return points + offsets * BAND * np.sqrt(sizes / sizes.max())[which, None]
    centres = to_shares(scales, stacks)
    room = np.minimum(0.45 * KDTree(centres).query(centres, k=2)[0][:, 1], WIDEST)
    radius = np.minimum(np.sqrt(sizes) * min(POINT, WIDEST / np.sqrt(sizes.max())), room)
    return points + to_places(scales, offsets * radius[which, None]) - to_places(scales, np.zeros((1, 2)))


def _across_bands(points: np.ndarray, scales: tuple[Scale, Scale], banded: int, seed: int) -> np.ndarray:
    """Each band is filled as widely as it has rows at that height, like a violin plot."""
    scale = scales[1 - banded]
    shares = scale.shares(points[:, 1 - banded])
    strips = np.floor(shares * STRIPS)
    _, which, rank, sizes = _stacks(np.column_stack([points[:, banded], strips]), seed)
    widths = BAND * np.sqrt(sizes / max(sizes.max(), 10))
    moved = points.copy()
    moved[:, banded] += (2 * (rank + 0.5) / sizes[which] - 1) * widths[which]
    # Rows that tie on the number too form a block, and not a line.
    values, value = np.unique(shares, return_inverse=True)
    gaps = np.diff(values, prepend=-np.inf, append=np.inf)
    room = np.minimum(0.45 * np.minimum(gaps[:-1], gaps[1:]), WIDEST / 2)[value] * (widths / BAND * (sizes > 1))[which]
    moved[:, 1 - banded] += (2 * (rank * GOLDEN_ANGLE / (2 * np.pi) % 1) - 1) * room * (scale.high - scale.low)
    return moved


def _stacks(keys: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The distinct keys; each row's stack and its rank in it; and the stacks' sizes.

    Ranks are random, since a table that is sorted by class would otherwise draw a pattern inside each stack.
    """
    stacks, which, sizes = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    order = np.lexsort([np.random.default_rng(seed).random(len(keys)), which])
    rank = np.empty(len(keys))
    rank[order] = np.arange(len(keys)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return stacks, which, rank, sizes
