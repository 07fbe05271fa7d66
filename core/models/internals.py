"""Holds every use of scikit-learn's private names, so that an upgrade has one file to check.

None of its code is ever changed. The surfaces that use these names are checked against `predict_proba` each time, and
fall back to it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

MOST_SEED = np.iinfo(np.int32).max


def kernel_gamma(svm: Any) -> float:
    """Gives the γ that a fitted SVM's kernel uses.

    `gamma="scale"` is worked out in `fit`, and the result has no public name.
    """
    return float(svm._gamma)


def voters(knn: Any) -> tuple[Any, np.ndarray]:
    """Gives the rows and classes that a fitted k-NN holds. `kneighbors` would search for each pixel anew."""
    return knn._fit_X, knn._y


def calibration_map(calibrated: Any) -> Callable[[np.ndarray], np.ndarray]:
    """Gives the function from a calibrated two-class model's raw score to its probability.

    Its public methods take only whole rows.
    """
    return calibrated.calibrated_classifiers_[0].calibrators[0].predict


def perceptron_shuffle(rng: np.random.RandomState, rows: int) -> np.ndarray:
    """Repeats the permutation that the perceptron applies before each pass, which only its dataset class can tell."""
    from sklearn.utils._seq_dataset import ArrayDataset64

    dataset = ArrayDataset64(np.zeros((rows, 1)), np.zeros(rows), np.ones(rows), seed=rng.randint(1, MOST_SEED))
    dataset._shuffle_py(rng.randint(MOST_SEED))
    return np.array([dataset._next_py()[3] for _ in range(rows)])


def forget_row_weights(model: object) -> None:
    """Clears the weight that a forest or a bagged model keeps for each training row. Predicting never reads it."""
    if getattr(model, "_sample_weight", None) is not None:
        model._sample_weight = None  # type: ignore[attr-defined]
