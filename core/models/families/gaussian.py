"""Declares the models that describe each class as a bell-shaped cloud."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from ...errors import FitError
from ...parameters import Real, Several
from ..bayes import MixedNB
from ..classifier import Classifier, Context, Rescue, Settings


def with_priors(settings: Settings, context: Context) -> Settings:
    """Rescales any given priors over the classes that the training rows hold.

    Raises FitError unless one was given for each class.
    """
    if (priors := settings["priors"]) is None:
        return settings
    if len(priors) != len(context.classes):
        raise FitError(f"{len(priors)} priors were given for {len(context.classes)} classes. Give one for each class.")
    present = np.array(priors)[context.counts > 0]
    return settings | {"priors": (present / present.sum()).tolist()}


def _naive_arguments(settings: Settings, context: Context) -> Settings:
    return with_priors(settings, context) | {"mixed": bool(context.columns.categories or context.columns.texts)}


def _naive(mixed: bool, var_smoothing: float, priors: list[float] | None) -> GaussianNB | MixedNB:
    """Makes naive Bayes: scikit-learn's for numbers alone, and `MixedNB` beside categories or text."""
    if mixed:
        return MixedNB(GaussianNB(var_smoothing=var_smoothing), priors=priors)
    return GaussianNB(var_smoothing=var_smoothing, priors=priors)


def _lda_arguments(settings: Settings, context: Context) -> Settings:
    return with_priors(settings, context) | ({} if settings["shrinkage"] is None else {"solver": "lsqr"})


def _qda_arguments(settings: Settings, context: Context) -> Settings:
    if lone := [name for name, count in zip(context.classes, context.counts, strict=True) if count == 1]:
        raise FitError(f"Class '{lone[0]}' has 1 training row, too few for a covariance. Drop or merge it, or use LDA.")
    if settings["shrinkage"] is None:
        return with_priors(settings, context)
    return with_priors(settings, context) | {"solver": "eigen", "tol": 1e-12}


# fmt: off
PRIORS = Several("priors", Real("prior", 1e-6, 1, label="", help=""), examples=(None, (0.8, 0.2)), most=100,
                 advanced=True, label="Priors",
                 help="The share of each class, in order, as in 0.8+0.2. With none, the training shares.")
_SHRINKAGE = Real("shrinkage", 0.01, 1, below=(None,), simpler="higher", label="Shrinkage",
                  help="Pulls the covariance towards a circle, which helps when rows are few.")

GAUSSIAN_NB = Classifier(
    name="gaussian_nb",
    title="Gaussian naive Bayes",
    short="Naive Bayes",
    summary="Fits a bell curve to each number in each class, counts each level, and treats the columns as independent.",
    estimator=_naive,
    complexity=16,
    parameters=(
        Real("var_smoothing", 1e-12, 10, default=1e-9, log=True, simpler="higher", search=(1e-5, 3),
             label="Smoothing", help="Widens every bell by this share of the largest variance."),
        PRIORS,
    ),
    arguments=_naive_arguments,
    views=("ellipses", "factors"),
    inputs="mixed",
)

LDA = Classifier(
    name="lda",
    title="Linear discriminant analysis",
    short="LDA",
    summary="Gives every class the same tilted bell, so the boundary is straight.",
    estimator=LinearDiscriminantAnalysis,
    complexity=12,
    parameters=(_SHRINKAGE, PRIORS),
    arguments=_lda_arguments,
    shortcut="line",
    views=("ellipses", "weights"),
    rescue=Rescue(IndexError, {"shrinkage": 0.01}, "Regularised with shrinkage 0.01: no column varies inside a class."),
    text="words",
    inputs="dense",
)

QDA = Classifier(
    name="qda",
    title="Quadratic discriminant analysis",
    short="QDA",
    summary="Gives each class a tilted bell of its own, so the boundary curves.",
    estimator=QuadraticDiscriminantAnalysis,
    complexity=25,
    parameters=(
        _SHRINKAGE,
        Real("reg_param", 1e-4, 1, default=0.0, log=True, below=(0.0,), when=("shrinkage", (None,)), advanced=True,
             label="Regularisation", help="Blends each covariance with a unit circle; meant for scaled columns."),
        PRIORS,
    ),
    arguments=_qda_arguments,
    views=("ellipses",),
    text="words",
    inputs="dense",
    rescue=Rescue(np.linalg.LinAlgError, {"shrinkage": 0.01},
                  "Regularised with shrinkage 0.01: inside a class, some columns are collinear or barely vary."),
)
# fmt: on
