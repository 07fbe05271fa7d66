import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from boundarylab.core.data.simulated import Simulated
from boundarylab.core.models.elastic import ElasticLogistic
from boundarylab.core.models.spec import ModelSpec


def rows(classes):
    """Unequal classes, in columns that are neither centred nor on one scale. The last column is constant."""
    X, y = make_classification(120, 6, n_informative=3, n_redundant=0, n_classes=classes, random_state=0)
    kept = (y > 0) | (np.arange(120) % 2 == 0)
    return np.column_stack([X * [1, 2, 0.5, 1, 3, 1] + 0.5, np.ones(120)])[kept], np.array(list("abc"))[y[kept]]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("C", "l1_ratio", "class_weight"), [(0.1, 1, None), (0.3, 0.5, "balanced"), (10, 0.2, None)])
def test_it_finds_the_weights_that_saga_finds_in_the_end(classes, C, l1_ratio, class_weight):
    X, y = rows(classes)
    settings = {"C": C, "l1_ratio": l1_ratio, "class_weight": class_weight}
    theirs = LogisticRegression(**settings, solver="saga", tol=1e-9, max_iter=100_000, random_state=0).fit(X, y)
    ours = ElasticLogistic(**settings).fit(X, y)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-3)
    assert np.array_equal(ours.coef_ == 0, np.abs(theirs.coef_) < 1e-5)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-4)
    assert np.array_equal(ours.predict(X), theirs.predict(X))


def test_it_says_when_it_stops_short():
    with pytest.warns(ConvergenceWarning):
        ElasticLogistic(max_iter=2).fit(*rows(2))


@pytest.mark.parametrize(
    ("spec", "kind"),
    [
        ("logistic", LogisticRegression),
        ("logistic:l1_ratio=0.25", ElasticLogistic),
        ("logistic:l1_ratio=0.25,solver=saga", LogisticRegression),
        ("logistic:l1_ratio=0.25,C=inf", LogisticRegression),
    ],
)
def test_it_fits_only_an_l1_share_whose_solver_is_left_open(study, clouds, spec, kind):
    (model,) = study(clouds({"a": 30, "b": 30}), spec).models
    assert type(model.fit.result().trained.model[-1]) is kind


def test_text_is_left_to_saga(study):
    (model,) = study(Simulated("spam", rows=100), "logistic:l1_ratio=1,C=0.1,text=counts").models
    assert model.fit.result().trained.model[-1].solver == "saga"


def test_the_solver_is_named_only_where_it_matters():
    assert str(ModelSpec.parse("logistic:solver=saga")) == "logistic"
    assert str(ModelSpec.parse("logistic:l1_ratio=0.25,solver=saga")) == "logistic:l1_ratio=0.25,solver=saga"
