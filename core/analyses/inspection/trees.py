"""Single trees: the rules, pruning, and how little it takes to change them."""

import textwrap
from typing import Any

import numpy as np
from sklearn.base import clone

from ...errors import counted, listing
from ...models.pipeline import uncalibrated
from ...wording import amount, number
from .exhibit import Curve, Exhibit, Lines
from .inspected import InspectedModel
from .tree_nodes import described, node_of, opening, tally, verdicts, walk

MOST_RULES = 400
RULE_LETTERS = 58  # as many as fit beside the picture on a laptop
MOST_PRUNINGS = 30
RESAMPLES = 12


def rules(inspected: InspectedModel) -> Exhibit:
    """The view that writes a tree out as indented conditions."""
    walked, lines = list(walk(inspected)), []
    leaves = [node for _, _, node in walked if not node.children]
    said = dict(zip(leaves, verdicts(inspected, leaves), strict=True))
    for depth, condition, node in walked:
        verdict = "" if node.children else f" → {said[node].name}  ({tally(inspected, node)})"
        if depth or verdict:
            indent = "│  " * (depth - 1)
            pieces = textwrap.wrap((condition or "always") + verdict, max(RULE_LETTERS - len(indent), 30))
            lines.append(indent + f"\n{indent}│    ".join(pieces))
    more = [f"… and {len(lines) - MOST_RULES:,} more lines"] if len(lines) > MOST_RULES else []
    ends, positive = f"ends in {counted(len(leaves), 'leaf', 'leaves')}", inspected.scorer.shown_positive
    if inspected.scorer.two_class:
        flagged = sum(verdict.name == positive for verdict in said.values())
        ends = f"answers '{positive}' in {flagged:,} of its {len(leaves):,} leaves"
    text = (opening(walked[0][2], ends), *described(inspected))
    return Exhibit(text, listing="\n".join(lines[:MOST_RULES] + more))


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
        f"Pruned to {counted(int(leaves[step]), 'leaf', 'leaves')}, its error is {errors}.",
        "Pruning cuts the branch that removes least impurity for each leaf it adds, then the next, down to the root. "
        f"Its strength here is α = {amount(alphas[step])}.",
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
    roots = [node_of(inspected, model, 0) for model in (inspected.model, other)]
    first, second = (f"{root.column} ({listing(root.answers, 3)})" if root.children else "nothing" for root in roots)
    text = (
        f"Refitted on a resample of the same rows, the tree answers {changed:.1%} of the scored rows differently.",
        f"The original first asks about {first}; this one, about {second}. Each later question depends on those above.",
    )
    original = Lines("The original", inspected.boundary(inspected.model.predict_proba), dash="dot")
    columns = np.eye(len(inspected.classes))[other.classes_]  # the resample can lack a class
    regions = inspected.regions(lambda grid: other.predict_proba(grid) @ columns)
    return Exhibit(text, (original,), surface=regions, steps=RESAMPLES)
