"""The browser's boundaries pass between every two neighbouring pixels on different sides, and turn nowhere else."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist

_LINES = """async ([module, codes, levels, sides, threshold]) => {
    const { Contour } = await import(module);
    const contour = new Contour(Uint16Array.from(codes.flat()), codes.length, levels);
    return contour.lines(Uint8Array.from(sides), threshold).map(line => [...line]);
}"""
SIZE = 28  # ends in a part of a block
NOISE = np.random.default_rng(0).random((SIZE, SIZE))
GRIDS = {
    "smooth": gaussian_filter(NOISE, 3),
    "noise": NOISE,
    "chequers": np.indices((SIZE, SIZE)).sum(axis=0) % 2 + NOISE / 2,
}


@pytest.fixture(scope="module")
def traced(in_node):
    def lines(codes, levels, sides, threshold):
        found = in_node(_LINES, "contour.js", codes.tolist(), levels, sides.tolist(), threshold)
        return [np.reshape(line, (-1, 2)) for line in found]

    return lines


def crossings(sides, share):
    """`share` says how far from one pixel to its neighbour the boundary lies."""
    points = []
    for y, x in np.ndindex(sides.shape):
        for dy, dx in ((0, 1), (1, 0)):
            if max(y + dy, x + dx) < SIZE and sides[y, x] != sides[y + dy, x + dx]:
                along = share((y, x), (y + dy, x + dx))
                points.append((x + dx * along, y + dy * along))
    return np.array(points)


def assert_runs_through(lines, points):
    assert cdist(np.concatenate(lines), points).min(axis=1).max() < 1e-4
    starts = np.concatenate([line[:-1] for line in lines])
    steps = np.concatenate([np.diff(line, axis=0) for line in lines])
    offsets = points[:, None] - starts
    along = np.clip((offsets * steps).sum(axis=2) / (steps**2).sum(axis=1), 0, 1)
    assert np.linalg.norm(offsets - along[..., None] * steps, axis=2).min(axis=1).max() < 0.3


@pytest.mark.parametrize("quantile", [0.5, 0.1, 0.8])
@pytest.mark.parametrize("name", GRIDS)
def test_two_classes_part_where_the_probability_passes_the_threshold(traced, name, quantile):
    grid = GRIDS[name]
    threshold = float(np.quantile(grid, quantile))
    levels, codes = np.unique(grid, return_inverse=True)
    lines = traced(codes.reshape(grid.shape), levels.tolist(), (levels > threshold).astype(int), threshold)

    def share(a, b):
        rise = grid[b] - grid[a]
        return 0.5 if abs(rise) > 0.5 else (threshold - grid[a]) / rise

    assert_runs_through(lines, crossings(grid > threshold, share))


def test_the_line_along_a_jump_stays_midway_at_any_threshold(traced):
    codes = (np.indices((SIZE, SIZE))[1] > 9).astype(int)
    for threshold in (0.001, 0.5, 0.999):
        lines = traced(codes, [0, 1], np.arange(2), threshold)
        assert set(np.concatenate(lines)[:, 0]) == {9.5}


@pytest.mark.parametrize("name", GRIDS)
def test_many_classes_part_midway_between_pixels(traced, name):
    classes = np.digitize(GRIDS[name], np.quantile(GRIDS[name], [0.25, 0.5, 0.75]))
    assert_runs_through(traced(classes, None, np.arange(4), 0.5), crossings(classes, lambda a, b: 0.5))
