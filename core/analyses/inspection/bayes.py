"""Models that describe each class, and then ask which description fits best."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import norm

from ...errors import listing
from ...models.bayes import MixedNB
from ...regions.scales import places_of
from ...wording import amount, number
from .exhibit import Exhibit, Lines, Marks
from .inspected import InspectedModel, dense, thinned
from .linear import strongest

MOST_FACTORS = 40
MOST_MEASURED = 500  # rows, from which the columns' spreads are taken
MOST_CLASSES_LISTED = 6


def ellipses(inspected: InspectedModel) -> Exhibit:
    """The view that draws each class's bell curve as an ellipse, and lists the priors and means."""
    model, (matrix, y), axes = inspected.model, inspected.training, inspected.axes
    numeric = np.flatnonzero(model.is_number_) if isinstance(model, MixedNB) else np.arange(len(inspected.features))
    if not len(numeric) or not set(axes) <= set(numeric):
        return Exhibit(("Only numbers have bell curves.", "The Factors view shows what levels and words count for."))
    if isinstance(model, MixedNB):
        naive, means, priors = True, _bells(model)[0], np.exp(model.class_log_prior_)
    elif hasattr(model, "theta_"):
        naive, means, priors = True, model.theta_, model.class_prior_
    else:
        naive, means, priors = False, model.means_, model.priors_
    table = pd.DataFrame({"Class": inspected.classes, "Prior": [number(prior) for prior in priors]})
    spread = dense(matrix[thinned(np.arange(len(y)), MOST_MEASURED)][:, numeric]).std(axis=0)
    apart = numeric[
        np.argsort(-np.ptp(means[:, numeric], axis=0) / np.where(spread > 0, spread, np.inf), kind="stable")
    ]
    for index in axes or apart[:4].tolist():
        feature = inspected.features[index]
        table[f"Mean {feature.name}"] = [amount(feature.unscaled(mean)) for mean in means[:, index]]
    if (plane := inspected.plane) is None:
        answer = f"For its spread, {inspected.features[apart[0]].name} is where the classes' means differ most."
        return Exhibit((answer, "Ellipses need two numeric columns as axes, as in a slice."), table=table)

    scale = np.array([inspected.features[index].scale for index in axes])
    overlays = []
    for code, (centre, covariance) in enumerate(zip(inspected.values(means), _covariances(inspected), strict=True)):
        owner, first = int(inspected.trained.codes[code]), code == 0  # the legend names each kind once
        ring = places_of(plane.scales, centre + _ellipse(covariance) * scale)
        overlays.append(Lines("Two standard deviations" if first else "", (ring,), owner))
        if not naive:
            upright = np.diag(matrix[y == code][:, axes].var(axis=0))
            ring = places_of(plane.scales, centre + _ellipse(upright) * scale)
            overlays.append(Lines("As naive Bayes sees it" if first else "", (ring,), owner=owner, dash="dot"))
    if naive:
        text = ["Naive Bayes takes the columns to be independent, so its ellipses always stand upright."]
    elif hasattr(model, "coef_"):
        text = ["Every class shares one covariance, so the ellipses are equal and the boundary is straight."]
        text += _cut(inspected, means)
    else:
        text = ["Each class has a covariance of its own, so the ellipses differ and the boundary curves."]
    text.append("A larger prior pushes the boundary away from its class.")
    centres = Marks("Class means", inspected.places(means), symbol="x-thin-open", size=12)
    return Exhibit(tuple(text), (*overlays, centres), table=table)


def _ellipse(covariance: np.ndarray) -> np.ndarray:
    """The points that lie two standard deviations from the origin."""
    variances, rotation = np.linalg.eigh(covariance)
    angles = np.linspace(0, 2 * np.pi, 80)
    return 2 * np.column_stack([np.cos(angles), np.sin(angles)]) * np.sqrt(variances.clip(0)) @ rotation.T


def _bells(model: Any) -> np.ndarray:
    """A naive model's means and variances, each as [class, column]; 0 for a column that is no number."""
    if not isinstance(model, MixedNB):
        return np.array([model.theta_, model.var_])
    assert model.numbers_ is not None
    bells = np.zeros((2, *model.feature_log_prob_.shape))
    bells[:, :, model.is_number_] = model.numbers_.theta_, model.numbers_.var_
    return bells


def _covariances(inspected: InspectedModel) -> list[np.ndarray]:
    """Each class's, as the model holds it, along the two axes."""
    model, axes = inspected.model, inspected.axes
    if isinstance(model, MixedNB) or hasattr(model, "var_"):
        return [np.diag(variances[axes]) for variances in _bells(model)[1]]
    if hasattr(model, "rotations_"):
        return [(r[axes] * s) @ r[axes].T for r, s in zip(model.rotations_, model.scalings_, strict=True)]
    if hasattr(model, "covariance_"):
        return [model.covariance_[np.ix_(axes, axes)]] * len(model.means_)
    matrix, y = inspected.training
    return [np.cov((matrix - model.means_[y])[:, axes].T, ddof=0)] * len(model.means_)


def _cut(inspected: InspectedModel, means: np.ndarray) -> list[str]:
    if len(means) > 2:
        return []
    first, second = inspected.model.decision_function(means)
    if first == second:
        return []
    cut = inspected.values(means[:1] + first / (first - second) * (means[1:] - means[:1]))[0]
    return [f"On the line through the two means, the cut falls at ({listing(map(amount, cut))})."]


def _log_factors(inspected: InspectedModel) -> tuple[np.ndarray, np.ndarray]:
    """The log of each class's prior, and of each column's likelihood at the probe, as [class, column]."""
    model, x = inspected.model, inspected.probe_values
    units = np.log([feature.scale for feature in inspected.features])  # a density per unit of the user's
    if hasattr(model, "theta_"):
        return np.log(model.class_prior_), norm.logpdf(x, model.theta_, np.sqrt(model.var_)) - units
    if isinstance(model, MixedNB):
        return model.class_log_prior_, model.log_likelihoods(x) - units * model.is_number_
    return model.class_log_prior_, x * model.feature_log_prob_


def factors(inspected: InspectedModel) -> Exhibit:
    """The view that multiplies out naive Bayes's prior and likelihoods at the probe."""
    priors, logs = _log_factors(inspected)
    totals, x = priors + logs.sum(axis=1), inspected.probe_values
    best = np.argsort(-totals, kind="stable")
    # Where only some classes are listed, the likeliest come first, since the last columns may be scrolled out of view.
    classes = best[:MOST_CLASSES_LISTED] if len(best) > MOST_CLASSES_LISTED else np.arange(len(best))
    listed = np.arange(len(x)) if hasattr(inspected.model, "theta_") or len(x) <= 8 else np.flatnonzero(x)
    if isinstance(inspected.model, MixedNB):
        listed = listed[logs[:, listed].any(axis=0)]  # a category counts once, at the level that it has here
    listed = np.sort(listed[np.argsort(-np.ptp(logs[:, listed], axis=0), kind="stable")[:MOST_FACTORS]])
    rows = [("Prior", priors)]
    rows += [(f"× {inspected.features[i].name}: {inspected.shown(i, x[i])}", logs[:, i]) for i in listed.tolist()]
    if (rest := np.delete(logs, listed, axis=1).sum(axis=1)).any():
        rows.append(("× all the others", rest))
    rows.append(("= Score", totals))
    cells = [[name, *(_power(value) for value in values[classes])] for name, values in rows]
    cells.append(["Probability", *map(number, softmax(totals)[classes])])
    table = pd.DataFrame(cells, columns=[" ", *(inspected.classes[code] for code in classes)])
    first, second = (inspected.classes[code] for code in best[:2])
    text = (
        f"Here '{first}' scores {_ratio(totals[best[0]] - totals[best[1]])} times as much as '{second}'.",
        "Each class's score is its prior times one likelihood for each column. Products of many small numbers "
        "underflow, so the model adds their logarithms, shown in brackets.",
        "Related columns count the same evidence twice, so these probabilities are usually overconfident.",
    )
    return Exhibit(text, table=table)


def _ratio(log: float) -> str:
    return amount(np.exp(log)) if log < 20 else f"about 10^{log / np.log(10):.0f}"


def _power(log: float) -> str:
    return f"{_ratio(log) if log > -700 else '≈ 0'} ({log:.2f})".replace("(-", "(−")


def telling(inspected: InspectedModel) -> Exhibit:
    """The view that charts the words, levels or ranges that speak most for and against the positive class."""
    logs, positive_index = dense(inspected.model.feature_log_prob_), inspected.positive_index
    positive = inspected.classes[positive_index]
    shares = np.delete(inspected.model.class_count_, positive_index)
    ratios = logs[positive_index] - np.log(shares @ np.exp(np.delete(logs, positive_index, axis=0)) / shares.sum())
    names = [feature.name for feature in inspected.features]
    top = int(ratios.argmax())
    text = (
        f"The most telling for '{positive}' is {names[top]}: {_ratio(ratios[top])} times as likely.",
        f"Each bar is the log of how much likelier a word, level or range is in '{positive}' than elsewhere.",
    )
    return Exhibit(text, chart=strongest(f"Log ratio, towards '{positive}'", names, ratios))
