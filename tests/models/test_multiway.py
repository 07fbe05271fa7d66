import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from boundarylab.core.models.multiway import C45Classifier, ID3Classifier

TREES = [ID3Classifier, C45Classifier]
LEVELS = np.repeat([0.0, 1.0, 2.0], [10, 6, 4])[:, None]
ANSWERS = np.repeat([*"abc"], [10, 6, 4])


def leaves(tree, index=0):
    return sum(leaves(tree, child) for child in tree.nodes_[index].children) or 1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("tree", TREES)
def test_it_passes_scikit_learns_estimator_checks(tree):
    results = check_estimator(tree(), on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("tree", TREES)
def test_a_category_splits_once_with_a_branch_for_each_level(tree):
    fitted = tree(categorical=[0]).fit(LEVELS, ANSWERS)
    assert (len(fitted.nodes_[0].children), len(fitted.nodes_)) == (3, 4)
    assert fitted.predict([[2], [0], [1]]).tolist() == [*"cab"]


@pytest.mark.parametrize("value", [np.nan, 7, -1, 0.5], ids=["gap", "above", "below", "between"])
@pytest.mark.parametrize("tree", TREES)
def test_a_gap_or_an_unseen_level_goes_down_every_branch_by_its_share(tree, value):
    assert tree(categorical=[0]).fit(LEVELS, ANSWERS).predict_proba([[value]])[0] == pytest.approx([0.5, 0.3, 0.2])


def test_a_gap_in_training_lowers_the_gain_and_is_shared_among_the_branches():
    """The tennis days, with one overcast day's outlook lost: 13/14 × (0.961 − 0.747) bits, over a split of 1.809."""
    outlook = np.array([0] * 5 + [1] * 3 + [2] * 5 + [np.nan])[:, None]
    tree = C45Classifier([0], confidence=None).fit(outlook, [*"yynnn", *"yyy", *"yyynn", "y"])
    root = tree.nodes_[0]
    assert (root.test.gain, root.test.ratio) == pytest.approx((0.199, 0.110), abs=5e-4)
    counts = np.array([tree.nodes_[child].counts for child in root.children])
    assert counts == pytest.approx(np.array([[3, 2 + 5 / 13], [0, 3 + 3 / 13], [2, 3 + 5 / 13]]))


def test_gain_prefers_a_column_of_many_levels_and_gain_ratio_does_not():
    y = np.repeat([0, 1], 12)
    nearly = np.where(np.arange(24) == 0, 1, y)
    X = np.column_stack([np.arange(24) // 2, nearly, np.arange(24) % 2])
    roots = [tree(categorical=[0, 1, 2]).fit(X, y).nodes_[0].test.feature for tree in TREES]
    assert roots == [0, 1]


def test_c45_cuts_a_number_between_the_classes_and_can_cut_it_again():
    x = np.arange(60.0)[:, None]
    tree = C45Classifier().fit(x, (x[:, 0] >= 20) & (x[:, 0] < 45))
    assert sorted(node.test.edges[0] for node in tree.nodes_ if node.test) == [19.5, 44.5]


def test_c45_prunes_a_subtree_that_is_expected_to_err_more_than_a_leaf():
    """At 25%, pure leaves of 6, 9 and 1 rows are charged 3.27 errors, and one leaf in their place 2.55."""
    X, y = np.repeat([0.0, 1.0, 2.0], [6, 9, 1])[:, None], [0] * 15 + [1]
    assert [leaves(C45Classifier([0], confidence).fit(X, y)) for confidence in (None, 0.25)] == [3, 1]


def test_lower_confidence_prunes_more_of_a_tree_grown_on_noise():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 3, (300, 5))
    y = (X[:, 0] == 0) ^ (rng.random(300) < 0.3)
    whole, some, most = (leaves(C45Classifier(range(5), level).fit(X, y)) for level in (None, 0.5, 0.01))
    assert whole > some > most == 3


def test_id3_learns_xor_though_neither_column_gains_anything_alone():
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert ID3Classifier([0, 1]).fit(X, [0, 1, 1, 0]).predict(X).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("tree", TREES)
def test_tables_full_of_gaps_still_give_probabilities(tree):
    rng = np.random.default_rng(0)
    for _ in range(15):
        X = np.column_stack([rng.integers(0, 4, (40, 2)), rng.normal(size=(40, 2)).round(1), np.full(40, np.nan)])
        X[rng.random(X.shape) < rng.random()] = np.nan
        scores = tree(categorical=[0, 1]).fit(X[:30], np.arange(30) % 3).predict_proba(X)
        assert scores.sum(axis=1) == pytest.approx(1)
        assert scores.min() >= 0
