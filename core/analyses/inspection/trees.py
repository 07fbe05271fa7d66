"""Single trees: the diagram, the rules, pruning, and how little it takes to change them."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from ...errors import counted, listing
from ...models.features import ranges
from ...models.pipeline import uncalibrated
from ...wording import amount, beside_numbers, number
from .exhibit import Box, Curve, Diagram, Exhibit, Lines
from .inspected import InspectedModel

MOST_DRAWN_LEAVES = 8  # as many as fit side by side on a phone
MOST_RULES = 400
RULE_LETTERS = 58  # as many as fit beside the picture on a laptop
MOST_PRUNINGS = 30
RESAMPLES = 12


@dataclass(frozen=True, eq=False)
class Node:
    """A node of any of the trees, in the user's terms."""

    counts: np.ndarray
    column: str = ""
    answers: tuple[str, ...] = ()
    children: tuple[int, ...] = ()
    taken: int | None = None  # the child that the probe goes to
    merit: str = ""


def _node(inspected: InspectedModel, model: Any, index: int) -> Node:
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


def _walk(inspected: InspectedModel) -> Iterator[tuple[int, str, Node]]:
    """Every node from the top down, with its depth and the condition that leads to it."""
    pending = [(0, 0, "")]
    while pending:
        index, depth, condition = pending.pop()
        node = _node(inspected, inspected.model, index)
        yield depth, condition, node
        joint = [" " if answer[0] in "≤>" else ": " for answer in node.answers]
        conditions = [node.column + j + answer for j, answer in zip(joint, node.answers, strict=True)]
        pending += [(child, depth + 1, c) for child, c in zip(node.children, conditions, strict=True)][::-1]


def _mix(inspected: InspectedModel, node: Node, in_full: bool = False) -> str:
    """A node's rows by class. Within the tree, where each leaf names its class in full, the labels are enough."""
    counts = zip(inspected.classes if in_full else inspected.trained.plan.classes, node.counts, strict=True)
    mix = listing((f"{amount(n)} {beside_numbers(name)}" for name, n in counts if n), 5)
    return f"{mix} by weight" if inspected.spec["rebalance"] == "weights" else mix


def _size(inspected: InspectedModel) -> list[str]:
    nodes = list(_walk(inspected))
    leaves, root = sum(not node.children for _, _, node in nodes), nodes[0][2]
    size = f"It has {counted(leaves, 'leaf', 'leaves')} and {counted(len(nodes), 'node')}"
    asks = f"The root asks about {root.column}" if root.children else "It found no split worth making"
    merit = f" ({root.merit})" if root.merit else ""
    text = [
        f"{size}, and is {max(depth for depth, _, _ in nodes)} deep.",
        f"{asks}: it holds {_mix(inspected, root, in_full=True)}{merit}.",
        "A leaf is named by its commonest class, before any calibration or threshold.",
    ]
    numbers = inspected.problem.rows(inspected.trained.rows)[list(inspected.problem.dataset.columns.numbers)]
    if numbers.isna().any(axis=None):
        text.append("A missing number counts as its column's median.")
    return text


def diagram(inspected: InspectedModel) -> Exhibit:
    """The view that draws a tree, with the probe's way down it.

    The nodes on the point's way are opened first, then the heaviest, until the page is full.
    """
    nodes, opened = {0: _node(inspected, inspected.model, 0)}, set[int]()
    way: set[int | None] = {0}
    while closed := [index for index, node in nodes.items() if node.children and index not in opened]:
        index = max(closed, key=lambda i: (i in way, nodes[i].counts.sum()))
        if opened and len(nodes) - len(opened) + len(nodes[index].children) - 1 > MOST_DRAWN_LEAVES:
            break
        opened.add(index)
        if index in way:
            way.add(nodes[index].taken)
        nodes |= {child: _node(inspected, inspected.model, child) for child in nodes[index].children}
    boxes: list[Any] = []
    leaves = iter(range(len(nodes)))

    def place(index: int, depth: int, parent: int | None, answer: str) -> float:
        node, slot = nodes[index], len(boxes)
        boxes.append(None)
        branches = zip(node.children, node.answers, strict=True) if index in opened else ()
        below = [place(child, depth + 1, parent=slot, answer=text) for child, text in branches]
        x, winner = (below[0] + below[-1]) / 2 if below else next(leaves), int(node.counts.argmax())
        question = inspected.classes[winner]
        if node.children:
            question = f"{node.column}?" if below else "more"
        detail = "; ".join(filter(None, (_mix(inspected, node), node.merit)))
        boxes[slot] = Box(
            x,
            depth,
            parent,
            answer=answer,
            question=question,
            detail=detail,
            owner=int(inspected.trained.codes[winner]),
            on_path=index in way,
            leaf=not node.children,
        )
        return x

    place(0, depth=0, parent=None, answer="")
    cut = ["Branches that end in 'more' go on: see the Rules view."] if closed else []
    return Exhibit((*_size(inspected), "The heavy line is this point's way down.", *cut), chart=Diagram(tuple(boxes)))


def rules(inspected: InspectedModel) -> Exhibit:
    """The view that writes a tree out as indented conditions."""
    lines = []
    for depth, condition, node in _walk(inspected):
        verdict = "" if node.children else f" → {inspected.classes[node.counts.argmax()]}  ({_mix(inspected, node)})"
        if depth or verdict:
            indent = "│  " * (depth - 1)
            pieces = textwrap.wrap((condition or "always") + verdict, max(RULE_LETTERS - len(indent), 30))
            lines.append(indent + f"\n{indent}│    ".join(pieces))
    more = [f"… and {len(lines) - MOST_RULES:,} more lines"] if len(lines) > MOST_RULES else []
    return Exhibit(tuple(_size(inspected)), listing="\n".join(lines[:MOST_RULES] + more))


def _pruned(inspected: InspectedModel, alphas: np.ndarray) -> list[Any]:
    """The tree, fitted afresh and pruned at each of these strengths."""
    return [clone(inspected.model).set_params(ccp_alpha=alpha).fit(*inspected.training) for alpha in alphas]


def pruning(inspected: InspectedModel) -> Exhibit:
    """The view that cuts a tree back step by step, and charts its error against its size."""
    matrix, y = inspected.training
    whole = clone(inspected.model).set_params(ccp_alpha=0.0)
    alphas = np.unique(whole.cost_complexity_pruning_path(matrix, y).ccp_alphas.clip(0))
    # Spaced evenly in the logarithm of the tree's size, where the path is long.
    kept = len(alphas) - np.unique(np.geomspace(1, len(alphas), MOST_PRUNINGS).round().astype(int))[::-1]
    alphas = alphas[kept] * (1 + 1e-9)
    if len(y) > 20_000:
        alphas = alphas[:: 1 + len(y) // 20_000]
    trees = _pruned(inspected, alphas)

    def unseen_errors(judged: InspectedModel) -> list[float]:
        held, held_y = judged.validation
        pruned = trees if judged is inspected else _pruned(judged, alphas)
        return [judged.error(tree.predict_proba(held), held_y) for tree in pruned]

    series = {"training": np.array([1 - tree.score(matrix, y) for tree in trees])}
    if name := inspected.validation_name:
        series[name] = inspected.on_unseen_rows(unseen_errors)
    leaves, step = np.array([tree.get_n_leaves() for tree in trees]), min(inspected.step, len(trees) - 1)
    errors = listing(f"{number(values[step])} on {name} rows" for name, values in series.items())
    text = (
        "Pruning cuts the branch that removes least impurity for each leaf it adds, then the next, down to the root.",
        f"At α = {amount(alphas[step])} the tree has {counted(int(leaves[step]), 'leaf', 'leaves')}; "
        f"its error is {errors}.",
        inspected.error_note(),
    )
    chart = Curve("Leaves", "Error", x=leaves, series=series, marked=(leaves[step], "now"))
    return Exhibit(text, surface=inspected.regions(trees[step].predict_proba), chart=chart, steps=len(trees))


def resamples(inspected: InspectedModel) -> Exhibit:
    """The view that refits a tree on a resample of its rows, to show how much it changes."""
    matrix, y = inspected.training
    rows = np.random.default_rng(inspected.step).integers(0, len(y), len(y))
    other = uncalibrated(clone(inspected.pipeline[-1]).fit(matrix[rows], y[rows]))
    held = inspected.validation[0]
    changed = float((other.predict(held) != inspected.model.predict(held)).mean())
    roots = [_node(inspected, model, 0) for model in (inspected.model, other)]
    first, second = (f"{root.column} ({listing(root.answers, 3)})" if root.children else "nothing" for root in roots)
    text = (
        f"This tree has the same settings, and a resample of the same rows. It answers {changed:.1%} of the scored "
        "rows differently.",
        f"The original first asks about {first}; this one, about {second}. Each later question depends on those above.",
    )
    original = Lines("The original", inspected.boundary(inspected.model.predict_proba), dash="dot")
    columns = np.eye(len(inspected.classes))[other.classes_]  # the resample can lack a class
    regions = inspected.regions(lambda grid: other.predict_proba(grid) @ columns)
    return Exhibit(text, (original,), surface=regions, steps=RESAMPLES)
