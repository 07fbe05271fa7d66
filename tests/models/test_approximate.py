import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from boundarylab.core.estimators import ApproximateSVC


def test_with_every_row_a_landmark_it_solves_the_least_squares_svm():
    """Suykens and Vandewalle's system: [[0, 1], [1, K + I/C]] [b, a] = [0, y]."""
    X, y = make_moons(40, noise=0.3, random_state=0)
    kernel, ones = rbf_kernel(X, gamma=2), np.ones((40, 1))
    system = np.block([[np.zeros((1, 1)), ones.T], [ones, kernel + np.eye(40) / 3]])
    bias, *weights = np.linalg.solve(system, np.append(0, 2 * y - 1))
    model = ApproximateSVC(C=3, gamma=2).fit(X, y)
    assert model.decision_function(X) == pytest.approx(kernel @ weights + bias, abs=1e-5)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_it_is_about_as_accurate_as_the_exact_svm(kernel):
    X, y = make_blobs(3000, centers=[[0, 0], [2, 2], [-2, 2]], random_state=0)
    exact, ours = (kind(kernel=kernel, coef0=1).fit(X[:2000], y[:2000]) for kind in (SVC, ApproximateSVC))
    assert ours.score(X[2000:], y[2000:]) == pytest.approx(exact.score(X[2000:], y[2000:]), abs=0.02)


def test_a_weight_counts_as_so_many_copies_and_sparse_rows_as_dense():
    X, y = make_moons(30, noise=0.3, random_state=0)
    weighted = ApproximateSVC(gamma=1).fit(sparse.csr_array(X), y, sample_weight=1 + y)
    copied = ApproximateSVC(gamma=1).fit(X.repeat(1 + y, axis=0), y.repeat(1 + y))
    assert weighted.decision_function(X) == pytest.approx(copied.decision_function(X), abs=1e-4)
