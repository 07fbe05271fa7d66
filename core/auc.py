"""The AUC: the chance that a random positive row scores above a random negative one, with a tie counting half.

It stands apart from the other metrics because the data checks need it too.
"""

import numpy as np


def outranked(truth: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each positive row, the share of the negative rows that score below it, as [weighting, positive row].

    `weights` is [weighting, row], and says how often each row counts. The share is NaN where no negative row does.
    """
    negatives = np.flatnonzero(~truth)
    negatives = negatives[np.argsort(score[negatives])]
    below = np.hstack([np.zeros((len(weights), 1)), weights[:, negatives].cumsum(axis=1)])
    # Sought in rising order, each score is found near the last. In any other, most steps miss the processor's cache.
    positives = score[truth]
    rising, beaten = np.argsort(positives), np.empty((len(weights), len(positives)), order="F")
    among, sought = score[negatives], positives[rising]
    beaten[:, rising] = sum(below[:, np.searchsorted(among, sought, side)] for side in ("left", "right")) / 2
    with np.errstate(invalid="ignore"):
        return beaten / below[:, -1:]


def weighted_auc(truth: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The AUC under each weighting of the rows; NaN where it lacks positives or negatives."""
    with np.errstate(invalid="ignore"):
        return (weights[:, truth] * outranked(truth, score, weights)).sum(axis=1) / weights[:, truth].sum(axis=1)


def auc(truth: np.ndarray, score: np.ndarray) -> float:
    """The AUC of the rows as they are; NaN if they lack positives or negatives."""
    return float(weighted_auc(truth, score, np.ones((1, len(truth))))[0])
