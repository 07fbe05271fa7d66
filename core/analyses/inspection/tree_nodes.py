"""Reads the nodes of any of the trees in the user's terms, with the answer that the board gives at each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import pairwise_distances_argmin

from ... import wording
from ...errors import counted, listing
from ...evaluation.metrics import decide_or_review
from ...models.features import ranges
from ...wording import amount, beside_numbers, number
from .inspected import InspectedModel


@dataclass(frozen=True)
class Verdict:
    """The answer that the board gives to the rows of a node."""

    name: str
    owner: int | None  # the dataset's code of that class; None for review, or for "the rest"


@dataclass(frozen=True, eq=False)
class Node:
    """A node of any of the trees, in the user's terms."""

    counts: np.ndarray
    column: str = ""
    answers: tuple[str, ...] = ()
    children: tuple[int, ...] = ()
    taken: int | None = None  # the child that the probe goes to
    merit: str = ""


def node_of(inspected: InspectedModel, model: Any, index: int) -> Node:
    """Reads one node of a fitted tree, whichever kind it is."""
    return _cart_node(inspected, model, index) if hasattr(model, "tree_") else _multiway_node(inspected, model, index)


def _cart_node(inspected: InspectedModel, model: Any, index: int) -> Node:
    tree = model.tree_
    counts = tree.value[index, 0] * tree.weighted_n_node_samples[index]
    merit = f"{model.criterion.title()} {number(tree.impurity[index])}"
    if tree.feature[index] < 0:
        return Node(counts, merit=merit)
    feature, cut = inspected.features[tree.feature[index]], tree.threshold[index]
    answers = ("no", "yes") if feature.flag else tuple(ranges(feature, np.array([cut])))
    children = (int(tree.children_left[index]), int(tree.children_right[index]))
    taken = children[int(np.float32(inspected.probe_values[tree.feature[index]]) > cut)]
    return Node(counts, feature.name, answers=answers, children=children, taken=taken, merit=merit)


def _multiway_node(inspected: InspectedModel, model: Any, index: int) -> Node:
    node = model.nodes_[index]
    if (test := node.test) is None:
        return Node(node.counts)
    feature = inspected.features[test.feature]
    answers = [feature.levels[int(code)] for code in test.edges] if test.by_level else ranges(feature, test.edges)
    branch = int(test.branches(inspected.probe_values[[test.feature]])[0])
    merit = f"gain {number(test.gain)} bits, gain ratio {number(test.ratio)}"
    return Node(
        node.counts,
        feature.name,
        answers=tuple(answers),
        children=tuple(node.children),
        taken=node.children[branch] if branch >= 0 else None,
        merit=merit,
    )


def walk(inspected: InspectedModel) -> Iterator[tuple[int, str, Node]]:
    """Every node from the top down, with its depth and the condition that leads to it."""
    pending = [(0, 0, "")]
    while pending:
        index, depth, condition = pending.pop()
        node = node_of(inspected, inspected.model, index)
        yield depth, condition, node
        joint = [" " if answer[0] in "≤>" else ": " for answer in node.answers]
        conditions = [node.column + j + answer for j, answer in zip(joint, node.answers, strict=True)]
        pending += [(child, depth + 1, c) for child, c in zip(node.children, conditions, strict=True)][::-1]


def verdicts(inspected: InspectedModel, nodes: Sequence[Node]) -> list[Verdict]:
    """The answer at each of these nodes, after any calibration, by the threshold or the costs in force."""
    scorer, counts = inspected.scorer, np.array([node.counts for node in nodes])
    scores = _calibrated(inspected, inspected.trained.by_class(counts / counts.sum(axis=1, keepdims=True)))
    if scorer.two_class:
        score, positive = scores[:, scorer.positive_index], scorer.classes.index(scorer.positive)
        lower = scorer.pair[0] if scorer.reviews else inspected.threshold
        given = np.select([score > inspected.threshold, score > lower], [positive, 2], 1 - positive)
    else:
        given = decide_or_review(scores, scorer.matrix, scorer.decision.review_cost)
    codes = {name: code for code, name in enumerate(inspected.problem.dataset.classes)}
    return [Verdict(scorer.shown_answers[at], codes.get(scorer.answer_names[at])) for at in given]


def _calibrated(inspected: InspectedModel, shares: np.ndarray) -> np.ndarray:
    """What calibration makes of these shares of the classes. It takes only rows, so training rows stand for them."""
    trained = inspected.trained
    if not isinstance(trained.model, CalibratedClassifierCV):
        return shares
    rows = pd.DataFrame(inspected.inputs(trained.rows))
    raw, first = np.unique(trained.probabilities(rows, inspected.pipeline), axis=0, return_index=True)
    return trained.probabilities(rows.iloc[first], trained.model)[pairwise_distances_argmin(shares, raw)]


def tally(inspected: InspectedModel, node: Node) -> str:
    """A node's rows by class."""
    counts = zip(inspected.classes, node.counts, strict=True)
    mix = listing((f"{amount(n)} {beside_numbers(name)}" for name, n in counts if n), 5)
    return f"{mix} by weight" if inspected.spec["rebalance"] == "weights" else mix


def opening(root: Node, rest: str) -> str:
    """A view's first sentence, which says what the tree asks first and goes on with the `rest`."""
    return f"It first asks about {root.column}, and {rest}." if root.children else "It found no split worth making."


def described(inspected: InspectedModel) -> list[str]:
    """Sentences on the tree's size, its root, and how its leaves are named."""
    nodes = list(walk(inspected))
    leaves, root = sum(not node.children for _, _, node in nodes), nodes[0][2]
    size = f"It has {counted(leaves, 'leaf', 'leaves')} and {counted(len(nodes), 'node')}"
    asks = f"The root asks about {root.column}" if root.children else "The root is its only leaf"
    merit = f" ({root.merit})" if root.merit else ""
    text = [
        f"{size}, and is {max(depth for depth, _, _ in nodes)} deep.",
        f"{asks}: it holds {tally(inspected, root)}{merit}.",
        _naming(inspected),
    ]
    numbers = inspected.problem.rows(inspected.trained.rows)[list(inspected.problem.dataset.columns.numbers)]
    if numbers.isna().any(axis=None):
        text.append("A missing number counts as its column's median.")
    return text


def _naming(inspected: InspectedModel) -> str:
    scorer = inspected.scorer
    if not scorer.two_class:
        costs = scorer.matrix is not None or scorer.reviews
        return f"A leaf is named by its {'cheapest answer' if costs else 'likeliest class'}, as on the board."
    rule = f"A leaf answers '{scorer.shown_positive}' if its score is above {wording.threshold(inspected.threshold)}"
    if scorer.by_row:
        return f"{rule}, which is the threshold for a row of average stakes."
    return (
        f"{rule}, the {'cut-off of the budget, which can split a leaf' if scorer.budgeted else 'threshold in force'}."
    )
