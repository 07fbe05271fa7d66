"""Metrics over all the labels at once. Each label is on when its probability is above the threshold."""

import numpy as np

from .intervals import Estimate, mean_of_defined, share
from .metrics import Measures, Metric
from .sweep import flagged_sum, rates

LABEL_METRICS = {
    "hamming_loss": Metric("Hamming", "Over all labels and rows, the share of wrong answers.", lower_is_better=True),
    "subset_accuracy": Metric("Subset acc.", "The share of rows whose labels are all right."),
    "micro_f1": Metric("Micro F1", "F1 of all the labels' answers, pooled."),
    "macro_f1": Metric("Macro F1", "The mean of each label's own F1."),
}
NOTHING_ON = "No label is on, in the scored rows or in the answers."


def label_sweep(on: np.ndarray, scores: np.ndarray, thresholds: np.ndarray) -> dict[str, np.ndarray]:
    """Each metric at each threshold, stacked as value, low, high.

    Only subset accuracy has an interval: the others pool answers of one row, which are not independent.
    """
    counted = [flagged_sum(s, thresholds, np.column_stack([t, ~t])) for t, s in zip(on.T, scores.T, strict=True)]
    tp, fp = np.transpose(counted, (2, 0, 1))
    wrong = fp + on.sum(axis=0)[:, None] - tp
    # A row is wholly right from its highest score that should be off, up to its lowest that should be on.
    start, end = np.where(on, -np.inf, scores).max(axis=1), np.where(on, scores, np.inf).min(axis=1)
    right = sum(
        sign * np.searchsorted(np.sort(e[start < end]), thresholds, "right") for sign, e in ((1, start), (-1, end))
    )
    actual, flagged = np.broadcast_to(on.sum(axis=0)[:, None], tp.shape), tp + fp
    each = rates(tp, actual, flagged)["f1"]
    unknown = np.full((2, len(thresholds)), np.nan)
    return {
        "hamming_loss": np.vstack([wrong.sum(axis=0) / on.size, unknown]),
        "subset_accuracy": share(right, len(on)),
        "micro_f1": np.vstack([rates(tp.sum(axis=0), actual.sum(axis=0), flagged.sum(axis=0))["f1"], unknown]),
        "macro_f1": np.vstack([mean_of_defined(each), unknown]),
    }


def with_labels(measures: Measures, on: np.ndarray, scores: np.ndarray, threshold: float) -> Measures:
    """One label's measures, with those over all the labels in front."""
    stacks = label_sweep(on, scores, np.array([threshold]))
    overall = {name: Estimate.of(value[0], low[0], high[0], NOTHING_ON) for name, (value, low, high) in stacks.items()}
    return Measures(measures.confusion, overall | measures.estimates)
