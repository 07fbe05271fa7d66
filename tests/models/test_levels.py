"""Levels are counted only where some may have to share a column, and the matrix is the same either way."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import OneHotEncoder

from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.reading import from_frame
from boundarylab.core.data.roles import make_dataset
from boundarylab.core.models.encoding import encoder


@pytest.mark.parametrize(("levels", "limit"), [(3, None), (28, None), (29, 30), (30, 30)])
def test_the_matrix_is_that_of_a_limit_of_30_levels_with_gaps_and_unseen_levels_too(levels, limit):
    towns = [f"town {chr(97 + k % 26) * (1 + k // 26)}" for k in range(levels)]
    frame = pd.DataFrame({"town": [*towns, None] * 8, "plan": ["basic", "plus"] * 4 * (levels + 1)})
    frame["y"] = np.random.default_rng(0).choice(["no", "yes"], len(frame))
    dataset = make_dataset(from_frame(frame), TargetSpec("y"))
    rows = dataset.features
    asked = pd.concat([rows, rows[:1].assign(town="Leeds")])
    fitted = encoder(dataset.columns).fit(rows, dataset.y)
    by_hand = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=30, sparse_output=False).fit(rows)
    assert fitted.named_transformers_["categories"].max_categories == limit
    assert np.array_equal(fitted.transform(asked), by_hand.transform(asked))
