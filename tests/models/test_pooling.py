"""The rare levels of a category of many count as one, in every encoder."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import OneHotEncoder

from boundarylab.core.data.dataset import Columns
from boundarylab.core.estimators import Pooled
from boundarylab.core.models.encoding import count_encoder, encoder, level_encoder
from boundarylab.core.models.pooling import common_levels

COLUMNS = Columns((), ("name",), many_levels=("name",), pooled=("name",))
ENCODERS = {
    "one-hot and target": lambda: encoder(COLUMNS),
    "naive Bayes": lambda: count_encoder(COLUMNS, "none", 1, bins=None),
    "ordinal": lambda: level_encoder(COLUMNS, "none", 1, keep_gaps=True, folds=None),
}


def names(**counts):
    return pd.Series([name for name, count in counts.items() for _ in range(count)], dtype="str")


@pytest.mark.parametrize("make", ENCODERS.values(), ids=ENCODERS)
def test_a_level_of_four_rows_is_encoded_as_an_unseen_one_and_a_level_of_five_is_not(make):
    frame = pd.DataFrame({"name": names(usual=30, five=5, four=4, one=1, another=1)})
    y = np.array([0, 1] * 15 + [1] * 5 + [1] * 4 + [0, 1])
    asked = pd.DataFrame({"name": ["unseen", "four", "one", "another", "five"]})
    matrix = make().fit(frame, y).transform(asked)
    matrix = matrix.toarray() if hasattr(matrix, "toarray") else matrix
    assert [(row == matrix[0]).all() for row in matrix] == [True, True, True, True, False]


def test_a_pool_of_too_few_rows_takes_in_the_next_rarest_level():
    assert common_levels(names(a=20, b=9, c=6, alone=1)) == ["a", "b"]
    assert common_levels(names(a=20, b=9, c=6)) == ["a", "b", "c"]


@pytest.mark.parametrize(("gaps", "apart"), [(4, False), (5, True)])
def test_a_gap_is_pooled_like_any_level(gaps, apart):
    frame = pd.DataFrame({"name": [*names(a=9, b=3, c=3), *[None] * gaps]})
    fitted = Pooled(OneHotEncoder(sparse_output=False), ["name"]).fit(frame)
    gap, rare = (fitted.transform(pd.DataFrame({"name": [value]})) for value in (np.nan, "b"))
    assert (gap != rare).any() == apart
