"""Each private name of scikit-learn's still means what it is taken to mean."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import Perceptron
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from boundarylab.core.data.generators import Generated
from boundarylab.core.models import internals
from boundarylab.core.regions import shortcuts

X, Y = np.random.default_rng(0).normal(0, 3, (40, 2)), np.arange(40) % 2


def test_gamma_and_the_voters_are_the_fitted_ones():
    assert internals.kernel_gamma(SVC().fit(X, Y)) == pytest.approx(1 / (2 * X.var()))
    rows, classes = internals.voters(KNeighborsClassifier().fit(X, Y))
    assert (rows == X).all() and (classes == Y).all()


def test_the_calibration_map_gives_the_models_probabilities():
    model = CalibratedClassifierCV(SVC(), ensemble=False).fit(X, Y)
    margins = SVC().fit(X, Y).decision_function(X)
    assert internals.calibration_map(model)(margins) == pytest.approx(model.predict_proba(X)[:, 1])


def test_the_perceptron_takes_its_rows_in_that_order():
    order = internals.perceptron_shuffle(np.random.RandomState(3), 40)
    shuffled = Perceptron(max_iter=1, tol=None, random_state=3).fit(X, Y)
    assert Perceptron(max_iter=1, tol=None, shuffle=False).fit(X[order], Y[order]).coef_ == pytest.approx(
        shuffled.coef_
    )


@pytest.mark.parametrize("gamma", [lambda _: 50.0, lambda model: model.gone])
def test_a_shortcut_that_has_gone_wrong_is_not_taken(study, monkeypatch, gamma):
    board = study(Generated(rows=100), "svm")
    asked = (board.chosen.fit.result().trained, board.pictures.layout.result(), 51, [1])
    assert shortcuts.exact_probabilities(*asked) is not None
    monkeypatch.setattr(shortcuts, "kernel_gamma", gamma)
    assert shortcuts.exact_probabilities(*asked) is None
