"""The exact surface of a tree or forest, painted leaf by leaf instead of predicted pixel by pixel."""

from collections.abc import Sequence

import numpy as np
from sklearn.pipeline import Pipeline

from .plane import SIZE, Plane

# Leaf values are summed as whole multiples of 1 / ONE, since float sums along the rows would blur exact ties.
ONE = 2**50


def paint(pipeline: Pipeline, plane: Plane, columns: Sequence[int]) -> np.ndarray:
    """The chosen columns of `predict_proba` at every pixel, as [column, row of pixels, column of pixels]."""
    model = pipeline[-1]
    trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
    leaves, (left, right, bottom, top) = _leaf_boxes(trees, pipeline, plane)
    values = np.concatenate([tree.value[:, 0, columns] for tree in trees])[leaves]
    corners = np.concatenate([row * (SIZE + 1) + column for row in (bottom, top) for column in (left, right)])

    def summed(amounts: np.ndarray) -> np.ndarray:
        steps = np.zeros((SIZE + 1) ** 2, dtype=np.int64)
        np.add.at(steps, corners, np.concatenate([amounts, -amounts, -amounts, amounts]))
        return steps.reshape(SIZE + 1, -1).cumsum(axis=0).cumsum(axis=1)[:SIZE, :SIZE]

    if len(trees) == 1:
        return values.T[:, summed(np.arange(len(leaves)))]
    return np.array([summed(np.rint(column * ONE).astype(np.int64)) / ONE / len(trees) for column in values.T])


def _leaf_boxes(trees: list, pipeline: Pipeline, plane: Plane) -> tuple[np.ndarray, np.ndarray]:
    """The leaves that the plane passes through, and their pixels as left, right, bottom, top (ends excluded)."""
    # Encoding treats each column by itself and keeps its order, so the diagonal shows where every cut falls.
    diagonal = np.column_stack([plane.axis(0), plane.axis(1)])
    probes = np.vstack([diagonal, [diagonal[-1, 0], diagonal[0, 1]]])
    encoded = pipeline[0].transform(plane.rows(probes))
    encoded = np.asarray(encoded.toarray() if hasattr(encoded, "toarray") else encoded, dtype=np.float32).astype(float)
    moving = (np.flatnonzero(encoded[-1] != encoded[0]), np.flatnonzero(encoded[-1] != encoded[-2]))

    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    feature = np.concatenate([tree.feature for tree in trees])
    threshold = np.concatenate([tree.threshold for tree in trees])
    lower = np.concatenate([tree.children_left + root for tree, root in zip(trees, roots, strict=True)])
    upper = np.concatenate([tree.children_right + root for tree, root in zip(trees, roots, strict=True)])

    # A split on any other column sends the whole plane one way, like a cut at the plane's edge.
    cut = np.where(encoded[0, feature.clip(0)] <= threshold, SIZE, 0)
    side = np.zeros(len(feature), dtype=int)
    for axis, features in enumerate(moving):
        for index in features:
            here = feature == index
            cut[here], side[here] = np.searchsorted(encoded[:SIZE, index], threshold[here], side="right"), 2 * axis

    nodes, boxes = roots, np.tile([0, SIZE, 0, SIZE], (len(trees), 1))
    found = []
    while len(nodes):
        leaf = feature[nodes] < 0
        found.append(np.column_stack([nodes[leaf], boxes[leaf]]))
        nodes, below = nodes[~leaf], boxes[~leaf]
        above, each, start = below.copy(), np.arange(len(nodes)), side[nodes]
        below[each, start + 1] = np.minimum(below[each, start + 1], cut[nodes])
        above[each, start] = np.maximum(above[each, start], cut[nodes])
        nodes, boxes = np.concatenate([lower[nodes], upper[nodes]]), np.vstack([below, above])
        visible = (boxes[:, 0] < boxes[:, 1]) & (boxes[:, 2] < boxes[:, 3])
        nodes, boxes = nodes[visible], boxes[visible]
    leaves = np.vstack(found)
    return leaves[:, 0], leaves[:, 1:].T
