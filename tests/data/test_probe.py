import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, KFold

from boundarylab.core.data.checks.probe import as_matrix, held_out_scores, mean_auc


def test_the_quick_forest_recognises_copies_unless_the_folds_keep_them_together():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(150), 4)
    matrix, y = as_matrix(pd.DataFrame(rng.normal(size=(150, 4))[groups])), rng.integers(2, size=150)[groups]

    def score(folds):
        return np.mean([mean_auc(y[held], held_out_scores(matrix, y, fit, held)) for fit, held in folds])

    assert score(KFold(3, shuffle=True, random_state=0).split(y)) > 0.95
    assert score(GroupKFold(3).split(y, y, groups)) == pytest.approx(0.5, abs=0.12)


def test_the_auc_of_many_classes_is_the_mean_of_each_against_the_rest():
    rng = np.random.default_rng(0)
    y, scores = rng.integers(4, size=200), rng.dirichlet(np.ones(4), 200)
    assert mean_auc(y, scores) == pytest.approx(roc_auc_score(y, scores, multi_class="ovr"))
