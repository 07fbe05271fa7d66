"""Support vector machines: the margin, the lift, and the kernel that stands in for it."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import pairwise_kernels

from ...data.sampling import stratified_sample
from ...errors import counted, listing
from ...models.internals import kernel_gamma
from ...wording import amount, number
from .exhibit import Exhibit, Lift, Lines, Marks
from .inspected import InspectedModel, dense, lead_of, thinned
from .linear import in_user_units, towards_positive

TURNS = 24
MOST_DRAWN = 1500


def _margin(inspected: InspectedModel, matrix: Any) -> np.ndarray:
    """Above 0 on the positive class's side."""
    values = inspected.model.decision_function(matrix)
    if values.ndim == 1:
        return values if inspected.positive_index == 1 else -values
    return values[:, inspected.positive_index]


def _kernel(inspected: InspectedModel, a: Any, b: Any) -> np.ndarray:
    model = inspected.model
    settings = {"gamma": kernel_gamma(model), "degree": model.degree, "coef0": model.coef0}
    return pairwise_kernels(a, b, model.kernel, filter_params=True, **settings)


def margins(inspected: InspectedModel) -> Exhibit:
    """The view that rings the support vectors, and draws and measures the margin."""
    model, (matrix, y) = inspected.model, inspected.training
    kernelled, two = hasattr(model, "support_"), len(inspected.classes) == 2
    if kernelled:
        support = model.support_
    else:
        side = np.where(y == inspected.positive_index, 1, -1)
        support = np.flatnonzero(side * _margin(inspected, matrix) <= 1 + 1e-3)
    text = [
        f"{len(support):,} of the {counted(len(y), 'training row')} are support vectors: they lie on the margin, "
        "inside it or on the wrong side.",
        "The others could be removed without moving the boundary.",
    ]
    rings = Marks("Support vectors", inspected.places(matrix[thinned(support, MOST_DRAWN)]), size=12)
    if kernelled and not two:
        text.append("With three or more classes each pair has a margin of its own. Drop classes to see just one.")
        return Exhibit(tuple(text), (rings,))

    if hasattr(model, "coef_"):
        weights, intercept = towards_positive(inspected)
        length, each = float(np.linalg.norm(weights)), in_user_units(inspected, weights, intercept)[0]
        where = "" if inspected.spec["scale"] == "none" else " between the scaled columns, where it is made widest"
        across = f" In the table's own units it is {amount(2 / np.linalg.norm(each))}." if where and length else ""
    else:
        dual = dense(model.dual_coef_)[0]
        length = float(np.sqrt(max(dual @ (model.decision_function(matrix[support]) - model.intercept_[0]), 0)))
        where, across = " in the lifted space, where it is straight", ""
    if length:
        text.append(f"‖w‖ is {amount(length)}, so the margin is 2/‖w‖ = {amount(2 / length)} wide{where}.{across}")
    if not two:
        text.append(f"This is the margin of '{inspected.classes[inspected.positive_index]}' against the rest.")
    text.append("A lower C widens the margin and lets more rows into it.")
    edges = Lines("Margin", inspected.level_lines(lambda m: _margin(inspected, m), -1, 1), dash="dash")
    middle = Lines("Its own boundary", inspected.level_lines(lambda m: _margin(inspected, m), 0), dash="dot")
    return Exhibit(tuple(text), (edges, middle, rings))


def lift(inspected: InspectedModel) -> Exhibit:
    """The view that raises each row by its margin, so that a curved boundary is seen as a flat plane."""
    assert inspected.picture is not None
    matrix, y = inspected.training
    rows = stratified_sample(np.arange(len(y)), y, most=600, seed=0, floor=60)
    if len(inspected.classes) > 2:
        height = lead_of(inspected.model.decision_function(matrix[rows]), inspected.positive_index)
    else:
        height = _margin(inspected, matrix[rows])
    floor = inspected.picture.shares(inspected.places(matrix[rows])).clip(0, 1) * 2 - 1
    angle = 0.5 + 2 * np.pi * inspected.step / TURNS
    cos, sin = np.cos(angle), np.sin(angle)
    camera = np.array([[cos, 0.22 * sin], [-sin, 0.22 * cos], [0, 0.95]])
    ticks = np.linspace(-1, 1, 9)
    mesh = [np.array([[t, -1, 0], [t, 1, 0]]) for t in ticks] + [np.array([[-1, t, 0], [1, t, 0]]) for t in ticks]
    ends = zip((*inspected.picture.titles, "height"), np.diag([1.25, 1.25, 1.1]), strict=True)
    points = np.column_stack([floor, height / (np.abs(height).max() or 1)]) @ camera
    chart = Lift(
        points,
        y=inspected.trained.codes[y[rows]],
        plane=tuple(line @ camera for line in mesh),
        axes=tuple((title, end @ camera) for title, end in ends),
    )
    positive = inspected.classes[inspected.positive_index]
    if len(inspected.classes) > 2:
        meaning = f"Each pair of classes votes. The height is the lead of '{positive}' over the best other class."
    elif inspected.model.kernel == "linear":
        meaning = "The linear kernel lifts nothing. The height is how far a row lies from the flat boundary."
    else:
        meaning = (
            "The kernel lifts each row into many dimensions. This shows the one that matters, straight across the "
            "separating plane, as height. The plane is flat. Only where it cuts the lifted sheet, seen from above, "
            "does the boundary curve."
        )
    text = (f"Before any calibration or threshold, '{positive}' is predicted above the plane.", meaning)
    return Exhibit(text, chart=chart, steps=TURNS)


def kernel(inspected: InspectedModel) -> Exhibit:
    """The view that works out the kernel between the probe and the support vectors most like it."""
    model, (matrix, y) = inspected.model, inspected.training
    vectors, here = matrix[model.support_], inspected.probe_values
    alike = _kernel(inspected, here[None], vectors)[0]
    order = np.argsort(-alike, kind="stable")[:12]
    other, gamma = dense(vectors[order[:1]])[0], kernel_gamma(model)
    formula = {
        "linear": "x·z",
        "poly": f"({amount(gamma)} x·z + {amount(model.coef0)})^{model.degree}",
        "rbf": f"exp(−{amount(gamma)} ‖x − z‖²)",
        "sigmoid": f"tanh({amount(gamma)} x·z + {amount(model.coef0)})",
    }[model.kernel]
    closest = model.support_[order]
    text = [
        f"Of its {counted(len(alike), 'support vector')}, the one most like this point is a row of "
        f"'{inspected.classes[y[closest[0]]]}'.",
        f"The kernel is {formula}{'' if inspected.spec['scale'] == 'none' else ', on the scaled columns'}. "
        f"Between this point and the support vector most like it, it is {amount(alike[order[0]])}.",
    ]
    if model.kernel == "rbf":
        text.append(f"As γ = 1/(2σ²), each support vector is a bell with σ = {amount((2 * gamma) ** -0.5)}.")
    if model.kernel == "poly" and (model.degree, model.coef0, len(here)) == (2, 0, 2):
        x, z = (gamma * np.array([a * a, b * b, 2**0.5 * a * b]) for a, b in (here, other))
        text.append(
            f"The long way gives the same: lift both to γ(x₁², x₂², √2·x₁x₂), which are ({listing(map(amount, x))}) "
            f"and ({listing(map(amount, z))}). Their dot product is {amount(x @ z)}."
        )
    text.append("The margin is a weighted sum of these likenesses, so the lift itself is never computed.")
    table = pd.DataFrame({"Support vector's class": [inspected.classes[code] for code in y[closest]]})
    table["Kernel"] = [number(value) for value in alike[order]]
    levels = np.unique(np.quantile(alike, [0.5, 0.8, 0.95]))
    contours = inspected.level_lines(lambda rows: _kernel(inspected, here[None], rows)[0], *levels)
    overlays = (Lines("Equally alike", contours, dash="dot"), Marks("Most alike", inspected.places(vectors[order])))
    return Exhibit(tuple(text), overlays, table=table, rows=inspected.training_rows[closest])
