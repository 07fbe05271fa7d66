"""Provides a kernel SVM for large tables, whose cost grows only in step with its rows."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.linalg import solve
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.kernel_approximation import Nystroem
from sklearn.utils import Tags, gen_batches
from sklearn.utils.validation import validate_data

BATCH = 5000


class ApproximateSVC(ClassifierMixin, BaseEstimator):
    """Fits a least-squares SVM (Suykens and Vandewalle, 1999) on Nyström's approximation of the kernel.

    Its settings mean what `SVC`'s do. One linear system gives every class's margin, and it is summed in batches.
    """

    def __init__(
        self,
        kernel: str = "rbf",
        C: float = 1.0,
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        landmarks: int = 300,
        random_state: int | None = None,
    ) -> None:
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0
        self.landmarks, self.random_state = landmarks, random_state

    def fit(self, X: Any, y: Any, sample_weight: np.ndarray | None = None) -> Self:
        """Approximates the kernel at `landmarks` random rows, and solves for the margins' weights."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        self.classes_, codes = np.unique(y, return_inverse=True)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight)
        settings = {"gamma": self._gamma(X), "degree": self.degree, "coef0": self.coef0}
        count = min(self.landmarks, len(y))
        self.lift_ = Nystroem(self.kernel, n_components=count, random_state=self.random_state, **settings).fit(X)
        sides = np.array([1]) if len(self.classes_) == 2 else np.arange(len(self.classes_))  # those with a margin
        gram, moments = np.diag([1 / self.C] * count + [0.0]), np.zeros((count + 1, len(sides)))
        for batch in gen_batches(len(y), BATCH):
            roots = np.sqrt(weights[batch, None])
            lifted = self._lifted(X[batch]) * roots
            gram += lifted.T @ lifted
            moments += lifted.T @ (np.where(codes[batch, None] == sides, 1, -1) * roots)
        self.weights_ = solve(gram, moments, assume_a="sym")
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Gives each row's margin: one with two classes, and otherwise one for each class."""
        X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)
        margins = np.vstack([self._lifted(X[batch]) @ self.weights_ for batch in gen_batches(X.shape[0], BATCH)])
        return margins[:, 0] if len(self.classes_) == 2 else margins

    def predict(self, X: Any) -> np.ndarray:
        """Gives each row the class that its margins favour."""
        margins = self.decision_function(X)
        return self.classes_[(margins > 0).astype(int) if margins.ndim == 1 else margins.argmax(axis=1)]

    def _lifted(self, X: Any) -> np.ndarray:
        return np.column_stack([self.lift_.transform(X), np.ones(X.shape[0])])

    def _gamma(self, X: Any) -> float:
        if not isinstance(self.gamma, str):
            return self.gamma
        variance = X.multiply(X).mean() - X.mean() ** 2 if sparse.issparse(X) else X.var()
        return 1 / (X.shape[1] * (variance if self.gamma == "scale" and variance > 0 else 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
