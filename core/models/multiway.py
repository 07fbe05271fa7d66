"""Implements Quinlan's ID3 (1986) and C4.5 (1993): trees with one branch for each level of a category."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy.special import betaincinv, xlogy
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .binning import equal_count_cuts

GAP = -1
TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Test:
    """Holds the question that a node asks about one column, and how much it tells.

    `edges` are the column's levels, or the upper ends of all its ranges but the last.
    """

    feature: int
    edges: np.ndarray
    by_level: bool
    gain: float = 0.0  # in bits
    ratio: float = 0.0

    def branches(self, values: np.ndarray) -> np.ndarray:
        """Numbers the branch that each value takes. A missing value, or a level that the node never saw, gets GAP."""
        index = np.searchsorted(self.edges, values)
        known = self.edges[index.clip(max=len(self.edges) - 1)] == values if self.by_level else ~np.isnan(values)
        return np.where(known, index, GAP)


@dataclass(eq=False)
class Node:
    """Holds one node of a tree: the classes that reach it and, unless it is a leaf, its question and children."""

    counts: np.ndarray  # the weight of each class
    test: Test | None = None
    children: list[int] = field(default_factory=list)  # positions in `nodes_`, always after this one


def _bits(counts: np.ndarray) -> np.ndarray:
    """Entropy times total weight, along the last axis."""
    total = counts.sum(axis=-1)
    return (xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)) / math.log(2)


def _rated(test: Test, values: np.ndarray, votes: np.ndarray, least: float, penalty: float = 0) -> Test | None:
    """The test with its gain, unless it leaves fewer than two branches with `least` rows."""
    branch = test.branches(values) + 1
    table = np.column_stack([np.bincount(branch, column) for column in votes.T])
    known, total = table[1:], table.sum()
    if (known.sum(axis=1) >= least - TINY).sum() < 2:
        return None
    gain = (_bits(known.sum(axis=0)) - _bits(known).sum() - penalty) / total
    return Test(test.feature, test.edges, test.by_level, gain=gain, ratio=gain * total / _bits(table.sum(axis=1)))


def _row_weights(given: Any, rows: int) -> np.ndarray:
    """One weight for each row, from a `sample_weight` argument. Raises ValueError for weights that cannot be used."""
    if given is None or np.isscalar(given):
        given = np.full(rows, 1.0 if given is None else given)
    weights = check_array(
        given, ensure_2d=False, dtype=np.float64, ensure_non_negative=True, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and there are {rows} rows. Give one for each.")
    if not weights.any():
        raise ValueError("Every sample weight is zero. Give at least one row a weight above zero.")
    return weights


class _MultiwayTree(ClassifierMixin, BaseEstimator):
    """Grows and applies a tree. ID3 and C4.5 differ only in how they choose a question, and in pruning.

    A row with a gap goes down every branch, in the shares of the rows that had a value.
    """

    categorical: Sequence[int]
    max_depth: int | None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grows the tree until each leaf is pure, too deep or has no question left, and then prunes it."""
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        weight = _row_weights(sample_weight, len(X))
        self.classes_, codes = np.unique(y, return_inverse=True)
        X, one_hot, weight = X[weight > 0], np.eye(len(self.classes_))[codes[weight > 0]], weight[weight > 0]
        self._prepare(X, weight)
        self.nodes_ = [Node(weight @ one_hot)]
        pending = [(0, np.arange(len(X)), weight, 0)]
        while pending:
            index, rows, weight, depth = pending.pop()
            node = self.nodes_[index]
            if np.count_nonzero(node.counts) < 2 or depth == self.max_depth:
                continue
            node.test = self._best_test(X[rows], one_hot[rows] * weight[:, None])
            if node.test is None:
                continue
            branch = node.test.branches(X[rows, node.test.feature])
            sizes = np.bincount(branch[branch != GAP], weight[branch != GAP])
            for number, size in enumerate(sizes):
                passed = weight * np.where(branch == GAP, size / sizes.sum(), branch == number)
                taken = passed > TINY
                node.children.append(len(self.nodes_))
                pending.append((len(self.nodes_), rows[taken], passed[taken], depth + 1))
                self.nodes_.append(Node(passed @ one_hot[rows]))
        self._prune()
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Gives the classes' shares in the leaf that each row reaches, averaged where a gap leads to several."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        scores = np.zeros((len(X), len(self.classes_)))
        pending = [(0, np.arange(len(X)), np.ones(len(X)))]
        while pending:
            index, rows, weight = pending.pop()
            node = self.nodes_[index]
            if node.test is None:
                scores[rows] += weight[:, None] * (node.counts / node.counts.sum())
                continue
            branch = node.test.branches(X[rows, node.test.feature])
            for number, child in enumerate(node.children):
                share = self.nodes_[child].counts.sum() / node.counts.sum()
                passed = weight * np.where(branch == GAP, share, branch == number)
                if passed.any():
                    pending.append((child, rows[passed > 0], passed[passed > 0]))
        return scores

    def predict(self, X: Any) -> np.ndarray:
        """Gives each row its most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _tests(self, X: np.ndarray, votes: np.ndarray, least: float) -> list[Test]:
        tests = []
        for feature in np.flatnonzero(np.fmax.reduce(X) > np.fmin.reduce(X)).tolist():
            values = X[:, feature]
            if feature in self.categorical:
                tests.append(_rated(Test(feature, np.unique(values[~np.isnan(values)]), True), values, votes, least))
            else:
                tests.append(self._number_test(feature, values, votes))
        return [test for test in tests if test is not None]

    def _prepare(self, X: np.ndarray, weight: np.ndarray) -> None:
        """Learns whatever the tests need from all the training rows."""

    def _number_test(self, feature: int, values: np.ndarray, votes: np.ndarray) -> Test | None:
        raise NotImplementedError

    def _best_test(self, X: np.ndarray, votes: np.ndarray) -> Test | None:
        raise NotImplementedError

    def _prune(self) -> None:
        """Turns nodes into leaves. What hung from them stays in `nodes_`, out of reach."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class ID3Classifier(_MultiwayTree):
    """Grows an ID3 tree, which splits on the highest information gain, and never prunes.

    `categorical` lists the columns that hold level codes. The others are cut into `n_bins` equal-count ranges.
    """

    def __init__(self, categorical: Sequence[int] = (), n_bins: int = 5, max_depth: int | None = None) -> None:
        self.categorical, self.n_bins, self.max_depth = categorical, n_bins, max_depth

    def _prepare(self, X: np.ndarray, weight: np.ndarray) -> None:
        known = ~np.isnan(X)
        self.cuts_ = [equal_count_cuts(c[k], self.n_bins, weight[k]) for c, k in zip(X.T, known.T, strict=True)]

    def _number_test(self, feature: int, values: np.ndarray, votes: np.ndarray) -> Test | None:
        cuts = self.cuts_[feature]
        occupied = np.unique(np.searchsorted(cuts, values[~np.isnan(values)]))  # an empty range joins the next
        return _rated(Test(feature, cuts[occupied[:-1]], False), values, votes, 2 * TINY)

    def _best_test(self, X: np.ndarray, votes: np.ndarray) -> Test | None:
        return max(self._tests(X, votes, 2 * TINY), key=lambda test: round(test.gain, 9), default=None)


class C45Classifier(_MultiwayTree):
    """Grows a C4.5 tree, which splits on the best gain ratio among tests of at least average gain, and prunes.

    `categorical` lists the columns that hold level codes. A split needs two branches of `min_samples_leaf` rows.
    A lower `confidence` prunes more, and None not at all. A subtree is replaced by a leaf, never by its own branch.
    """

    def __init__(
        self,
        categorical: Sequence[int] = (),
        confidence: float | None = 0.25,
        min_samples_leaf: int = 2,
        max_depth: int | None = None,
    ) -> None:
        self.categorical, self.confidence = categorical, confidence
        self.min_samples_leaf, self.max_depth = min_samples_leaf, max_depth

    def _number_test(self, feature: int, values: np.ndarray, votes: np.ndarray) -> Test | None:
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        ordered, below = values[order], votes[order].cumsum(axis=0)
        sizes = below.sum(axis=1)
        least = max(self.min_samples_leaf, min(25, 0.1 * sizes[-1] / votes.shape[1])) - TINY
        at = np.flatnonzero((np.diff(ordered) > 0) & (sizes[:-1] >= least) & (sizes[-1] - sizes[:-1] >= least))
        if not len(at):
            return None
        best = at[(_bits(below[at]) + _bits((below[-1] - below[at]).clip(0))).round(9).argmin()]
        middle = (ordered[best] + ordered[best + 1]) / 2
        cut = middle if middle < ordered[best + 1] else ordered[best]
        # Naming one cut among many costs bits, or numbers would always beat categories (Quinlan, 1996).
        test = _rated(Test(feature, np.array([cut]), False), values, votes, least=least, penalty=math.log2(len(at)))
        return test if test and test.gain > TINY else None

    def _best_test(self, X: np.ndarray, votes: np.ndarray) -> Test | None:
        if votes.sum() < 2 * self.min_samples_leaf - TINY:
            return None
        tests = self._tests(X, votes, self.min_samples_leaf)
        average = sum(test.gain for test in tests) / max(len(tests), 1)
        fair = [test for test in tests if test.gain >= average - 1e-3 and test.gain > TINY]
        return max(fair, key=lambda test: round(test.ratio, 9), default=None)

    def _prune(self) -> None:
        if self.confidence is None:
            return
        counts = np.array([node.counts for node in self.nodes_])
        rows, right = counts.sum(axis=1), counts.max(axis=1)
        # As a leaf, a node is charged the upper confidence limit of its binomial error rate.
        errors = rows * betaincinv(rows - right + 1, right, 1 - self.confidence)
        for index, node in reversed(list(enumerate(self.nodes_))):
            if node.children and errors[index] > (kept := errors[node.children].sum()) + 0.1:
                errors[index] = kept
            else:
                node.test, node.children = None, []
