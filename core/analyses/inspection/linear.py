"""Models that add up weighted columns: the weights, the perceptron's way to them, and a network's units."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.utils.class_weight import compute_sample_weight

from ...errors import counted, listing
from ...models.features import weighted_texts
from ...models.internals import MOST_SEED, perceptron_shuffle
from ...wording import amount, beside_numbers, number
from .exhibit import Bars, Curve, Exhibit, Lines, Marks
from .inspected import InspectedModel, dense
from .whole_words import pulls_of_words, with_runs_in_words

MOST_BARS = 16
MOST_ROWS_LISTED = 200
MOST_UPDATES = 500


def towards_positive(inspected: InspectedModel) -> tuple[np.ndarray, float]:
    """The weights and intercept of the score that speaks for the positive class."""
    weights, intercepts = dense(inspected.model.coef_), np.ravel(inspected.model.intercept_)
    if len(weights) > 1:
        return weights[inspected.positive_index], float(intercepts[inspected.positive_index])
    sign = 1 if inspected.positive_index == 1 else -1
    return sign * weights[0], sign * float(intercepts[0])


def in_user_units(inspected: InspectedModel, weights: np.ndarray, intercept: float) -> tuple[np.ndarray, float]:
    """Turns weights on the scaled columns, and their intercept, into those on the table's columns."""
    each = weights / [feature.scale for feature in inspected.features]
    return each, intercept - float(each @ [feature.shift for feature in inspected.features])


def strongest(title: str, names: list[str], values: np.ndarray) -> Bars:
    """A bar chart of the values that speak most for each side. One that is NaN is left out."""
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    kept = order if len(order) <= MOST_BARS else np.append(order[: MOST_BARS // 2], order[-MOST_BARS // 2 :])
    return Bars(title, tuple(names[i] for i in kept), values[kept])


def weights(inspected: InspectedModel) -> Exhibit:
    """The view that adds up a linear model's score at the probe, column by column."""
    scaled, scaled_intercept = towards_positive(inspected)
    each, intercept = in_user_units(inspected, scaled, scaled_intercept)
    features, positive = inspected.features, inspected.classes[inspected.positive_index]
    values = np.array(
        [feature.unscaled(value) for feature, value in zip(features, inspected.probe_values, strict=True)]
    )
    score = intercept + float(each @ values)
    text = [f"The score for '{positive}' is the intercept plus each weight times its value: {number(score)} here."]
    if hasattr(inspected.model, "predict_proba"):
        text += _to_probability(inspected, score)
    else:
        text.append("Above 0 it speaks for that class. It is a margin, not a probability.")
    if zeros := int((scaled == 0).sum()):
        text.append(f"{zeros:,} of the {len(scaled):,} weights are exactly 0.")

    parts = np.array([feature.part for feature in features])
    adds = with_runs_in_words(inspected, each * values)
    if weighted_texts(inspected.pipeline[0]):
        text.append("A word's bar is what it would add as a text by itself. Among other words it counts for less.")
    if parts.any():
        each = np.divide(adds, values, out=each.copy(), where=values != 0)
        text.append("A word's weight includes those of the runs of characters in it.")
    # A word that the probe lacks adds nothing, and there are thousands.
    listed = np.flatnonzero(~parts & ((values != 0) | [not feature.word for feature in features]))
    order = listed[np.argsort(-np.abs(adds[listed]), kind="stable")[:MOST_ROWS_LISTED]]
    order = np.sort(order) if len(scaled) <= 12 else order
    rows = [(features[i].name, amount(each[i]), amount(values[i]), amount(adds[i])) for i in order]
    if adds[parts].any():
        rows.append(("(words known only by their parts)", "", "", amount(adds[parts].sum())))
    if len(order) < len(listed):
        rows.append(("(all the others)", "", "", amount(adds[np.setdiff1d(listed, order)].sum())))
    table = pd.DataFrame(
        [("(intercept)", amount(intercept), "", amount(intercept)), *rows],
        columns=["Column", "Weight per unit", "Value here", "Adds"],
    )
    # Columns are set against each other by their spread, so that a rare level pulls little; words, by presence.
    spread, not_words = np.ones(len(features)), np.flatnonzero([not feature.word for feature in features])
    spread[not_words] = dense(inspected.training[0][:, not_words]).std(axis=0)
    title = f"Pull towards '{positive}' (per SD{', or word' if any(f.word for f in features) else ''})"
    pulls = pulls_of_words(inspected, scaled) * spread
    bars = strongest(title, [f.name for f in features], pulls)
    return Exhibit((_strongest_pulls(bars, positive), *text), chart=bars, table=table)


def _strongest_pulls(bars: Bars, positive: str) -> str:
    """Says which column or word pulls most each way. The bars run from the lowest to the highest."""
    ends = zip((bars.names[-1:], bars.names[:1]), (bars.values[-1:] > 0, bars.values[:1] < 0), strict=True)
    towards, away = (names[0] if pulls.any() else "" for names, pulls in ends)
    if towards and away:
        return f"Towards '{positive}', {towards} pulls most; against it, {away}."
    if towards or away:
        return f"{'Towards' if towards else 'Against'} '{positive}', {towards or away} pulls most."
    return f"Nothing pulls towards '{positive}' or against it."


def _to_probability(inspected: InspectedModel, score: float) -> list[str]:
    classes = inspected.classes
    if len(classes) == 2:
        p = float(expit(score))
        return [
            f"The sigmoid, 1 / (1 + e^−score), turns that into the probability {number(p)}.",
            f"The log loss of this answer is {number(np.logaddexp(0, -score))} if the row is "
            f"'{classes[inspected.positive_index]}', and {number(np.logaddexp(0, score))} if it is not.",
        ]
    scores = inspected.model.decision_function(inspected.probe_values[None])[0]
    each = (f"{beside_numbers(name)} {number(score)}" for name, score in zip(classes, scores, strict=True))
    return [
        f"Every class has a score: {listing(each)}.",
        f"Softmax turns them into probabilities: {listing(map(number, softmax(scores)))}.",
    ]


@dataclass(frozen=True, eq=False)
class Update:
    """One correction that the perceptron made to its weights, after a mistake on one row."""

    epoch: int  # the pass through the rows, from 1
    row: int
    weights: np.ndarray  # after the update, towards the positive class
    intercept: float


def replay(inspected: InspectedModel) -> Iterator[Update]:
    """The perceptron's updates, in the very order in which scikit-learn made them."""
    model, (matrix, y) = inspected.model, inspected.training
    side = np.where(y == inspected.positive_index, 1.0, -1.0)
    row_weight = compute_sample_weight(model.class_weight, y)
    if len(inspected.classes) > 2:
        row_weight[side < 0] = 1  # against the rest, scikit-learn weights only the class itself
    pull = model.eta0 * side * row_weight
    drift = 0.01 if hasattr(matrix, "toarray") else 1  # on sparse data the intercept is moved more slowly
    shuffle = _shuffle(inspected, len(y)) if model.shuffle else np.arange(len(y))
    order, current, intercept = np.arange(len(y)), np.zeros(matrix.shape[1]), 0.0
    for epoch in range(1, model.max_iter + 1):
        order, at, mistakes = order[shuffle], 0, 0
        while at < len(y):
            rows = order[at : at + 256]
            wrong = np.flatnonzero(side[rows] * (matrix[rows] @ current + intercept) <= 0)
            at += int(wrong[0]) + 1 if len(wrong) else len(rows)
            if len(wrong):
                row, mistakes = int(rows[wrong[0]]), mistakes + 1
                current, intercept = current + pull[row] * dense(matrix[[row]])[0], intercept + pull[row] * drift
                yield Update(epoch, row, weights=current, intercept=intercept)
        if not mistakes:
            return


def _shuffle(inspected: InspectedModel, rows: int) -> np.ndarray:
    seed = inspected.model.random_state
    if len(inspected.classes) > 2:
        seed = np.random.RandomState(seed).randint(MOST_SEED, size=len(inspected.classes))[inspected.positive_index]
    return perceptron_shuffle(np.random.RandomState(seed), rows)


def updates(inspected: InspectedModel) -> Exhibit:
    """The view that steps through the perceptron's updates, with its line before and after each."""
    made = list(islice(replay(inspected), MOST_UPDATES + 1))
    shown, (matrix, y) = made[:MOST_UPDATES], inspected.training
    step = min(inspected.step, len(shown) - 1)
    now, positive = shown[step], y == inspected.positive_index
    wrong = np.array([((matrix @ u.weights + u.intercept > 0) != positive).sum() for u in shown])
    each, intercept = in_user_units(inspected, now.weights, now.intercept)
    terms = listing((f"{amount(w)} × {f.name}" for w, f in zip(each, inspected.features, strict=True)), 4)
    text = [
        f"Update {step + 1}, in pass {now.epoch}: it was wrong about the marked '{inspected.classes[y[now.row]]}' row, "
        "so that row is added to the weights, with its class's sign.",
        f"The score for '{inspected.classes[inspected.positive_index]}' is now "
        f"the sum of {amount(intercept)}, {terms}. "
        f"It gets {counted(int(wrong[step]), 'training row')} wrong.",
    ]
    if len(made) > MOST_UPDATES:
        text.append(f"It makes more than {MOST_UPDATES} updates; these are the first.")
    elif wrong[-1] == 0:
        text.append(f"It converges after {counted(len(made), 'update')}.")
    if len(inspected.classes) > 2:
        text.append("Each class has its own perceptron. The line is this one's; the shading is the finished model.")
    overlays = [Lines("After", inspected.zero_line(now.weights, now.intercept))]
    if step:
        before = shown[step - 1]
        overlays.append(Lines("Before", inspected.zero_line(before.weights, before.intercept), dash="dot"))

    def scores(rows: np.ndarray) -> np.ndarray:
        p = expit(rows @ now.weights + now.intercept)
        return np.column_stack([1 - p, p] if inspected.positive_index else [p, 1 - p])

    curve = Curve(
        "Update",
        "Training rows wrong",
        x=np.arange(len(shown)) + 1,
        series={"training": wrong},
        marked=(step + 1, "now"),
    )
    return Exhibit(
        tuple(text),
        (*overlays, Marks("The mistake", inspected.places(matrix[[now.row]]), size=22)),
        surface=inspected.regions(scores) if len(inspected.classes) == 2 else None,
        chart=curve,
        steps=len(shown),
    )


def units(inspected: InspectedModel) -> Exhibit:
    """The view that draws the lines of a network's first hidden layer."""
    model = inspected.model
    first, bias, reach = model.coefs_[0], model.intercepts_[0], np.abs(model.coefs_[1]).sum(axis=1)
    drawn = np.argsort(-reach * np.linalg.norm(first, axis=0))[:16]
    paths = [line for i in drawn for line in inspected.zero_line(first[:, i], bias[i])]
    sizes = [len(first), *(len(layer) for layer in model.intercepts_)]
    count = sum(layer.size for layer in (*model.coefs_, *model.intercepts_))
    text = (
        f"It blends the straight lines of {counted(len(bias), 'hidden unit')} into its boundary.",
        f"Its layers have {' → '.join(map(str, sizes))} units, with {count:,} weights and biases.",
        f"Each unit of the first hidden layer is a perceptron with a straight line of its own. The dotted lines are "
        f"the {len(drawn)} that count most.",
    )
    return Exhibit(text, (Lines("Hidden units", tuple(paths), dash="dot"),))
