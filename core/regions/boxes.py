"""The exact surface of a tree or forest, painted leaf by leaf instead of predicted pixel by pixel."""

from collections.abc import Sequence

import numpy as np

from .axes import Axes

# Leaf values are summed as whole multiples of 1 / ONE, since float sums along the rows would blur exact ties.
ONE = 2**50


def paint(trees: list, features: list[np.ndarray] | None, axes: Axes, columns: Sequence[int]) -> np.ndarray:
    """The trees' mean leaf values as [column, row of pixels, column of pixels]. `features` are what each tree sees."""
    leaves, boxes = _leaf_boxes(trees, features, axes)
    values = np.concatenate([tree.value for tree in trees])[leaves, 0][:, columns]
    # Pixels that no edge parts are painted as one cell.
    (widths, (left, right)), (heights, (bottom, top)) = _cells(boxes[:2], axes.size), _cells(boxes[2:], axes.size)
    corners = np.concatenate([row * (len(widths) + 1) + column for row in (bottom, top) for column in (left, right)])

    def summed(amounts: np.ndarray) -> np.ndarray:
        steps = np.zeros((len(heights) + 1, len(widths) + 1), dtype=np.int64)
        np.add.at(steps.ravel(), corners, np.concatenate([amounts, -amounts, -amounts, amounts]))
        return steps.cumsum(axis=0, out=steps).cumsum(axis=1, out=steps)[:-1, :-1]

    if len(trees) == 1:
        cells = values.T[:, summed(np.arange(len(leaves)))]
    else:
        cells = np.array([summed(np.rint(column * ONE).astype(np.int64)) / (ONE * len(trees)) for column in values.T])
    return cells.repeat(widths, axis=2).repeat(heights, axis=1)


def _cells(edges: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The lengths of the stretches between the edges, and the edges counted in stretches."""
    used = np.bincount(edges.ravel(), minlength=size + 1) > 0
    return np.diff(np.flatnonzero(used)), (used.cumsum() - 1)[edges]


def _leaf_boxes(trees: list, features: list[np.ndarray] | None, axes: Axes) -> tuple[np.ndarray, np.ndarray]:
    """The leaves that the plane passes through, and their pixels as left, right, bottom, top (ends excluded)."""
    counts = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *counts[:-1]])
    split_features = [tree.feature for tree in trees]
    is_leaf = np.concatenate(split_features) < 0
    if features is not None:
        split_features = [seen[feature.clip(0)] for seen, feature in zip(features, split_features, strict=True)]
    feature, threshold = np.concatenate(split_features).clip(0), np.concatenate([tree.threshold for tree in trees])
    lower = np.concatenate([tree.children_left for tree in trees]) + roots.repeat(counts)
    upper = np.concatenate([tree.children_right for tree in trees]) + roots.repeat(counts)

    # A split on any other column sends the whole plane one way, like a cut at the plane's edge.
    cut = np.where(axes.corner.astype(np.float32)[feature] <= threshold, axes.size, 0)
    side = np.zeros(len(feature), dtype=int)
    for start, axis in ((0, axes.across), (2, axes.up)):
        for index, values in zip(axis.features, axis.values.T.astype(np.float32), strict=True):
            here = np.flatnonzero((feature == index) & ~is_leaf)
            cut[here], side[here] = np.searchsorted(values, threshold[here], side="right"), start

    boxes = np.zeros((4, len(feature)), dtype=int)
    boxes[1::2, roots] = axes.size
    nodes, found = roots, []
    while len(nodes):
        found.append(nodes[is_leaf[nodes]])
        nodes = nodes[~is_leaf[nodes]]
        below, above, start, at = lower[nodes], upper[nodes], side[nodes], cut[nodes]
        boxes[:, below] = boxes[:, above] = boxes.take(nodes, axis=1)
        first, last = boxes[start, nodes], boxes[start + 1, nodes]
        boxes[start + 1, below], boxes[start, above] = np.minimum(last, at), np.maximum(first, at)
        nodes = np.append(below[at > first], above[at < last])
    leaves = np.concatenate(found)
    return leaves, boxes.take(leaves, axis=1)
