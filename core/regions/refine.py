"""Scores over the whole plane from far fewer predictions than it has pixels."""

import time
from collections.abc import Callable

import numpy as np
from scipy.special import logit

from .picture import SIZE
from .plane import Plane

Field = Callable[[np.ndarray], np.ndarray]  # from points to one value each

FIRST_STEP = 16
LOGIT_TOLERANCE = 0.03
LOGIT_REACH = 8.0  # detail past these odds (1 in 3,000) is not chased
BUDGET_SECONDS = 4.0  # of processor time, so that a busy server draws the same picture as an idle one
CHASES = 8


def refine(
    field: Field, plane: Plane, tolerance: float, jump: float = np.inf, reach: float = np.inf, size: int = SIZE
) -> tuple[np.ndarray, bool]:
    """The field on a size × size grid, and whether the time sufficed for every level.

    Each level halves the cells. New points are interpolated, except in cells that are still in doubt: those next to
    a point where interpolation missed by more than `tolerance`, and those whose corners differ by more than `jump`.
    """
    step = FIRST_STEP * (size - 1) // (SIZE - 1)
    started, side = time.thread_time(), (size - 1) // step + 1
    values, asked = field(plane.grid(side)).reshape(side, -1), side**2
    seen = values.clip(-reach, reach)
    tolerance = min(tolerance, np.ptp(seen) / 400)
    inside = seen[np.abs(seen) < reach]
    if len(np.unique(inside)) <= len(inside) / 3:  # it moves in steps, and a staircase can pass for a slope
        jump = min(jump, 0)
    doubtful = np.ones((len(values) - 1,) * 2, dtype=bool)
    known, missed = np.ones(values.shape, dtype=bool), np.zeros(values.shape, dtype=bool)
    complete = True

    def check(points: np.ndarray) -> np.ndarray:
        """Puts true values in place of the guesses at the marked points, and marks those that were wrong."""
        nonlocal asked, complete
        rows, columns = np.divmod(np.flatnonzero(points), len(points))
        wrong = np.zeros(values.shape, dtype=bool)
        if (time.thread_time() - started) * (1 + len(rows) / asked) > BUDGET_SECONDS:
            complete = False
        if complete and len(rows):
            actual = field(plane.pixels(rows * step, columns * step, size))
            guess = values[rows, columns]
            wrong[rows, columns] = np.abs(actual.clip(-reach, reach) - guess.clip(-reach, reach)) > tolerance
            values[rows, columns], known[rows, columns], asked = actual, True, asked + len(rows)
        return wrong

    while step > 1:
        step //= 2
        values, coarser = _doubled(values), known
        known = np.zeros(values.shape, dtype=bool)
        known[::2, ::2] = coarser
        missed = check(_new_points(doubtful))
        if step > 1:
            doubtful = np.logical_or.reduce(_corners(missed))
            if np.isfinite(jump):
                doubtful |= np.ptp(_corners(values.clip(-reach, reach)), axis=0) > jump
    # A sliver can slip between the coarse points for most of its length, so it is followed from where it was seen.
    if complete and np.isfinite(jump):
        diagonal = np.eye(len(values), dtype=bool)  # it crosses every row and column
        missed |= check((diagonal | diagonal[::-1]) & ~known)
    for chase in range(CHASES):
        if not (complete and missed.any() and (ahead := _around(missed, 2**chase) & ~known).any()):
            break
        missed = check(ahead)
    return values, complete


def probability_grid(field: Field, plane: Plane, size: int = SIZE) -> tuple[np.ndarray, bool]:
    """A field of probabilities on a size × size grid, and whether the time sufficed for full detail.

    It is refined in log-odds, so that rare-event thresholds are served as well as 0.5.
    """
    answers: list[np.ndarray] = []

    def log_odds(points: np.ndarray) -> np.ndarray:
        answers.append(field(points))
        return _logit(answers[-1])

    odds, complete = refine(log_odds, plane, LOGIT_TOLERANCE, reach=LOGIT_REACH, size=size)
    grid = np.exp(-odds)
    np.reciprocal(np.add(grid, 1, out=grid), out=grid)
    # The round trip through log-odds would turn a tie at 0.6 into 0.6000000000000001, so plateaus are put back.
    answered, times = np.unique(np.concatenate(answers), return_counts=True)
    if len(plateaus := answered[times > 1]):
        flat, known = odds.ravel(), _logit(plateaus)
        starts = np.flatnonzero(np.append(True, flat[1:] != flat[:-1]))
        nearest = np.searchsorted(known, flat[starts]).clip(max=len(plateaus) - 1)
        runs = np.where(known[nearest] == flat[starts], plateaus[nearest], grid.ravel()[starts])
        grid = runs.repeat(np.diff(starts, append=len(flat))).reshape(grid.shape)
    return grid, complete


def _logit(p: np.ndarray) -> np.ndarray:
    return logit(p).clip(-40, 40)


def _doubled(values: np.ndarray) -> np.ndarray:
    finer = np.empty((2 * len(values) - 1,) * 2)
    finer[::2, ::2] = values
    finer[::2, 1::2] = (values[:, :-1] + values[:, 1:]) / 2
    finer[1::2] = (finer[:-1:2] + finer[2::2]) / 2
    return finer


def _new_points(cells: np.ndarray) -> np.ndarray:
    """On the doubled grid, the centres and edge midpoints of the marked cells."""
    points = np.zeros((2 * len(cells) + 1,) * 2, dtype=bool)
    points[1::2, 1::2] = cells
    for edge in (points[:-1:2, 1::2], points[2::2, 1::2], points[1::2, :-1:2], points[1::2, 2::2]):
        edge |= cells
    return points


def _corners(values: np.ndarray) -> np.ndarray:
    return np.stack([values[:-1, :-1], values[:-1, 1:], values[1:, :-1], values[1:, 1:]])


def _around(points: np.ndarray, reach: int) -> np.ndarray:
    """The marked points' neighbours, and all within reach along the axes, which is how the slivers of trees run."""
    near = _spread(_spread(points, 1).T, 1).T
    return near if reach == 1 else near | _spread(points, reach) | _spread(points.T, reach).T


def _spread(points: np.ndarray, reach: int) -> np.ndarray:
    """The marks, stretched up and down by `reach`."""
    spread, done = points.copy(order="K"), 0
    while done < reach:
        shift = min(done + 1, reach - done)
        spread[shift:] |= spread[:-shift]
        spread[:-shift] |= spread[shift:]
        done += shift
    return spread
