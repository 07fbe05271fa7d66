"""Fits logistic regression with an L1 share of the penalty, far sooner than scikit-learn's only solver for it.

That solver, SAGA, takes hundreds of passes over a table whose columns move together, as a category's levels do.
"""

import warnings
from typing import Any, Self

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit, log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class ElasticLogistic(ClassifierMixin, BaseEstimator):
    """Minimises the same loss and penalty as `LogisticRegression` does with this `C` and `l1_ratio`, on dense rows.

    Each weight is written as a positive part less a negative part. The L1 penalty is then their plain sum, so L-BFGS-B
    can minimise it, and a weight whose parts both rest on their bound is exactly 0 (Schmidt, Fung and Rosales, 2007).
    It has converged when no slope that it may follow is steeper than `tol`.
    """

    def __init__(
        self, C: float = 1.0, l1_ratio: float = 1.0, class_weight: Any = None, tol: float = 1e-6, max_iter: int = 3000
    ) -> None:
        self.C, self.l1_ratio, self.class_weight, self.tol, self.max_iter = C, l1_ratio, class_weight, tol, max_iter

    def fit(self, X: Any, y: Any) -> Self:
        """Finds the weights, and gives a ConvergenceWarning if it stops short of the best ones."""
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("It needs rows of at least two classes, and these have only one class.")
        counts = compute_sample_weight(self.class_weight, y)
        shares, strength = counts / counts.sum(), 1 / (self.C * counts.sum())
        truth = (codes == np.arange(len(self.classes_))[:, None]).astype(float)
        truth = truth[1:] if len(truth) == 2 else truth  # two classes need only one sum

        # Centred columns of one curvature take far fewer steps. The penalty is scaled to match, so the optimum stays.
        centre = shares @ X
        columns = X - centre
        scale = np.sqrt(np.einsum("i,ij,ij->j", shares, columns, columns) + 4 * strength)
        columns /= scale
        l1, l2 = strength * self.l1_ratio / scale, strength * (1 - self.l1_ratio) / scale**2
        lines = len(truth)

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            positive, negative = point[lines:].reshape(2, lines, -1)
            weights = positive - negative
            losses, chances = _losses_and_chances(weights @ columns.T + point[:lines, None], truth)
            errors = (chances - truth) * shares
            slope = errors @ columns + l2 * weights
            penalty = (l1 * (positive + negative) + l2 * weights**2 / 2).sum()
            return losses @ shares + penalty, np.concatenate([errors.sum(axis=1), *(l1 + slope), *(l1 - slope)])

        lowest = np.append(np.full(lines, -np.inf), np.zeros(2 * lines * X.shape[1]))
        options = {"gtol": self.tol, "ftol": 64 * np.finfo(float).eps, "maxiter": self.max_iter, "maxls": 50}
        start = np.zeros(len(lowest))
        found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=Bounds(lowest), options=options)
        if not found.success:
            warnings.warn(f"It stopped short of the optimum: {found.message}", ConvergenceWarning, stacklevel=2)
        positive, negative = found.x[lines:].reshape(2, lines, -1)
        self.coef_ = (positive - negative) / scale
        self.intercept_, self.n_iter_ = found.x[:lines] - self.coef_ @ centre, np.array([found.nit])
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Gives each row's weighted sum: one for two classes, and otherwise one for each class."""
        check_is_fitted(self)
        sums = validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_
        return sums[:, 0] if len(self.classes_) == 2 else sums

    def predict_proba(self, X: Any) -> np.ndarray:
        """Gives each row's probability of each class."""
        sums = self.decision_function(X)
        return expit(np.column_stack([-sums, sums])) if sums.ndim == 1 else softmax(sums, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """Gives each row's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


def _losses_and_chances(sums: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's log loss, and the probabilities that its weighted sums give. Both inputs are [class, row]."""
    if len(sums) == 1:
        return (sums.clip(0) + np.log1p(np.exp(-np.abs(sums))) - truth * sums)[0], expit(sums)
    logs = log_softmax(sums, axis=0)
    return -(truth * logs).sum(axis=0), np.exp(logs)
