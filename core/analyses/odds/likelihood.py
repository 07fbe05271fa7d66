"""Fits a logistic regression by maximum likelihood, and finds the terms that the rows cannot give a weight."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ...errors import FitError

FLAT = 1e-11  # a direction with less than this share of the largest variance has none, but for rounding
CONVERGED = 1e-8  # the rise in log-likelihood that Newton's next step would give, doubled
CERTAIN = 15  # log-odds. A separated row's pass this before the fit settles, since e^−15 is above SETTLED.
MOST_STEPS = 100


@dataclass(frozen=True, eq=False)
class Weights:
    """Each term's weight and standard error, in its own units. Both are NaN for a term that has no estimate."""

    values: np.ndarray
    errors: np.ndarray
    collinear: np.ndarray  # the term is constant, or follows exactly from others
    separated: np.ndarray  # its weight would be infinite, or rests only on rows that such a weight decides
    decided: np.ndarray  # as [outcome, term]: how many rows of each outcome it decides by itself
    together: np.ndarray  # the positions of any that part them only together, the strongest first
    inflation: np.ndarray  # how many times the other terms multiply its variance

    @property
    def separating(self) -> np.ndarray:
        """Whether each term parts the classes by itself, in some or all of the rows."""
        return np.asarray(self.decided.any(axis=0))


def weights_of(values: np.ndarray, truth: np.ndarray, groups: np.ndarray | None = None) -> Weights:
    """Regresses the outcomes on the columns of `values`, with an intercept. Raises FitError if that does not settle.

    Under separation, some rows' fitted probabilities run to 0 or 1. The other rows alone then give the limits of those
    weights that stay finite (Albert and Anderson, 1984). With `groups`, an error is the cluster-robust one if that is
    the larger.
    """
    spread = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf)
    design = np.column_stack([np.ones(len(values)), (values - values.mean(axis=0)) / spread])
    basis, known = _basis(design)
    inflation, collinear = len(design) * (basis**2).sum(axis=1)[1:], ~known
    fitted, information = _newton(design @ basis, truth)
    strength = np.abs(basis @ fitted)[1:]
    unsure = np.where(truth, 1, -1) * (design @ (basis @ fitted)) < CERTAIN
    counts, together = np.zeros((2, len(known)), int), np.zeros_like(known)
    if not unsure.all() and (known & ~(left := _basis(design[unsure]))[1]).any():
        decided = _decided_alone(values, truth)
        counts = np.array([decided[~truth].sum(axis=0), decided[truth].sum(axis=0)])
        together = ~left[1] & _basis(design[~decided.any(axis=1)])[1]
        (basis, known), design, truth = left, design[unsure], truth[unsure]
        groups = None if groups is None else groups[unsure]
        if known.any():
            fitted, information = _newton(design @ basis, truth)
    weights, errors = np.full((2, len(known)), np.nan)
    if known.any():
        weights[known] = (basis @ fitted)[1:][known]
        errors[known] = _errors(design @ basis, truth, fitted, information, basis=basis, groups=groups)[1:][known]
    return Weights(
        weights / spread,
        errors / spread,
        collinear=collinear,
        separated=~known & ~collinear,
        decided=counts,
        together=np.flatnonzero(together)[np.argsort(-strength[together], kind="stable")],
        inflation=inflation,
    )


def _basis(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The matrix that makes a design's columns orthonormal, and which of those after the first have one best weight."""
    variances, directions = np.linalg.eigh(design.T @ design)
    kept = variances > FLAT * variances.max()
    return directions[:, kept] / np.sqrt(variances[kept]), (directions[1:, ~kept] ** 2).sum(axis=1) < 1e-8


def _newton(design: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights of the greatest likelihood, and Fisher's information there. A step that overshoots is halved."""
    sign, weights, margins = np.where(truth, 1.0, -1.0), np.zeros(design.shape[1]), np.zeros(len(truth))
    for _ in range(MOST_STEPS):
        doubt = expit(-margins)
        scaled, slope = design * np.sqrt(doubt * (1 - doubt))[:, None], design.T @ (sign * doubt)
        information = scaled.T @ scaled
        step = np.linalg.lstsq(information, slope)[0]
        if slope @ step < CONVERGED:
            return weights + step, information
        change, loss = sign * (design @ step), np.logaddexp(0, -margins).sum()
        while np.logaddexp(0, -margins - change).sum() > loss + CONVERGED:
            step, change = step / 2, change / 2
        weights, margins = weights + step, margins + change
    raise FitError("The fit did not settle. Leave out the columns that nearly decide the class.")


def _decided_alone(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Marks, for each term that parts the classes by itself, the rows that lie clear of the cut, as [row, term]."""
    decided = np.zeros(values.shape, bool)
    for low, high in ((truth, ~truth), (~truth, truth)):
        top, bottom = values[low].max(axis=0), values[high].min(axis=0)
        decided |= (top <= bottom) & ((values > top) | (values < bottom))
    return decided


def _errors(
    design: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    information: np.ndarray,
    basis: np.ndarray,
    groups: np.ndarray | None,
) -> np.ndarray:
    """The standard errors of the weights: Wald's, or with `groups` the cluster-robust ones where those are larger."""
    pulls = np.linalg.solve(information, basis.T)
    variances = (basis.T * pulls).sum(axis=0)
    if groups is not None and (count := len(unique := np.unique(groups))) > 1:  # Liang and Zeger, 1986
        sums = np.zeros((count, len(weights)))
        np.add.at(sums, np.searchsorted(unique, groups), design * (truth - expit(design @ weights))[:, None])
        variances = np.maximum(variances, ((sums @ pulls) ** 2).sum(axis=0) * count / (count - 1))
    return np.sqrt(variances)
