"""A model's cuts, in the user's units."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from boundarylab.core.models.features import Feature, ranges


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize(
    ("below", "above", "written"),
    [
        (2019, 2020, "2,019"),
        (123.5, 123.6, "123.5"),
        (1.9, 3.0, "2.45"),
        (-1002, -1001, "−1,002"),
        (0, 0.1, "0.05"),
        (-1, 1, "0"),
    ],
)
def test_a_written_cut_leaves_each_value_on_the_side_that_the_tree_gives_it(below, above, written, scaled):
    feature = Feature("x", shift=below, scale=2.0) if scaled else Feature("x")
    values = (np.array([[below], [above]]) - feature.shift) / feature.scale
    cut = DecisionTreeClassifier().fit(values, [0, 1]).tree_.threshold[:1]
    assert ranges(feature, cut) == [f"≤ {written}", f"> {written}"]
