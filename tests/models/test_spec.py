import math

import pytest

from boundarylab.core import InputError
from boundarylab.core.models.spec import ModelSpec


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("knn", "n_neighbors", 15),
        (" KNN : N_Neighbors = 7 ", "n_neighbors", 7),
        ("logistic:C=inf", "C", math.inf),
        ("random-forest:max_depth=None", "max_depth", None),
        ("random_forest:bootstrap=false", "bootstrap", False),
        ("svm:kernel=poly,gamma=1e-3", "gamma", 0.001),
        ("lda:priors=0.8+0.2", "priors", (0.8, 0.2)),
    ],
)
def test_typed_settings_get_their_proper_types(text, name, value):
    found = ModelSpec.parse(text)[name]
    assert (found, type(found)) == (value, type(value))


def test_a_spec_is_spelt_with_only_the_settings_that_matter():
    assert str(ModelSpec.parse("svm:degree=5,C=10,kernel=rbf")) == "svm:C=10"
    assert str(ModelSpec.parse("svm:degree=5,kernel=poly")) == "svm:kernel=poly,degree=5"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("logistc", "Did you mean 'logistic'"),
        ("knn:neighbors=3", "Did you mean 'n_neighbors'"),
        ("knn:5", "has no value"),
        ("knn:n_neighbors=0", "whole number from 1 to"),
        ("knn:n_neighbors=2.5", "whole number"),
        ("knn:n_neighbors=inf", "whole number"),
        ("svm:C=nan", "C cannot be 'nan'"),
        ("svm:kernel=cubic", "one of rbf, linear"),
        ("lda:priors=0.5+lots", r"joined by \+"),
    ],
)
def test_a_bad_spec_is_refused_with_what_would_do(text, message):
    with pytest.raises(InputError, match=message):
        ModelSpec.parse(text)
