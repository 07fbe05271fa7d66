"""Adds the metrics that a study of a diagnostic test reports, and that the board has no room or time for."""

from dataclasses import replace

import numpy as np

from .formulas import are_probabilities
from .intervals import Estimate, share, widened
from .metrics import NOT_PROBABILITIES, Measures
from .reliability import calibration_intercept, calibration_slope
from .scorer import ONE_CLASS, Scorer

CALIBRATION = {"calibration_slope": calibration_slope, "calibration_intercept": calibration_intercept}
DIAGNOSTIC = ("specificity", "npv", *CALIBRATION)


def diagnostics(
    confusion: np.ndarray, truth: np.ndarray, score: np.ndarray, design_effect: float
) -> dict[str, Estimate]:
    """Specificity, the negative predictive value, and the calibration's slope and intercept, with their intervals.

    The confusion matrix has the negative class first.
    """
    (passed, alarms), (missed, _) = confusion
    shares = {
        "specificity": (alarms, "There are no negatives among the scored rows."),
        "npv": (missed, "Every row is flagged at this threshold."),
    }
    found = {
        name: Estimate.of(*widened(share(passed, passed + wrong), design_effect), reason=reason)  # type: ignore[misc]
        for name, (wrong, reason) in shares.items()
    }
    for name, measure in CALIBRATION.items():
        estimate = measure(truth, score) if are_probabilities(score) else Estimate(None, reason=NOT_PROBABILITIES)
        if estimate.interval:
            stack = np.array([estimate.value, *estimate.interval])
            estimate = Estimate.of(*widened(stack, design_effect, most=np.inf, least=-np.inf))
        found[name] = estimate
    return found


def with_diagnostics(measures: Measures, scorer: Scorer, y: np.ndarray, scores: np.ndarray) -> Measures:
    """The measures that a scorer made of rows with these classes and scores, with their `diagnostics` added."""
    found = dict.fromkeys(DIAGNOSTIC, Estimate(None, reason=ONE_CLASS))
    if scorer.two_class:
        confusion = scorer.negative_first(measures.confusion)
        truth, score = y == scorer.positive_index, scores[:, scorer.positive_index]
        found = diagnostics(confusion, truth, score, design_effect=scorer.design_effect)
    return replace(measures, estimates=measures.estimates | found)
