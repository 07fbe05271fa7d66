"""Declares logistic regression and the perceptron, which draw a straight boundary by a weighted sum of the columns."""

import math
from collections.abc import Mapping
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, Perceptron

from ...parameters import Choice, Integer, Real, Value
from ..classifier import Classifier, Context, Settings
from ..elastic import ElasticLogistic


class _L1Solver(Choice):
    """Declares a choice that matters only when some of the penalty is L1."""

    def applies(self, settings: Mapping[str, Value]) -> bool:
        """Says whether there is a penalty, with an L1 share."""
        return bool(settings["l1_ratio"]) and settings["C"] != math.inf


def _logistic(**arguments: Any) -> BaseEstimator:
    """Makes scikit-learn's estimator, unless the arguments ask for an L1 share and leave the solver open."""
    if arguments.get("l1_ratio") and "solver" not in arguments:
        return ElasticLogistic(**arguments)
    return LogisticRegression(**arguments)


def _logistic_arguments(settings: Settings, context: Context) -> Settings:
    if math.isinf(settings["C"]):
        # Without a penalty the optimum is flat, and the default tolerance stops short of it.
        return {"C": math.inf, "tol": 1e-8, "max_iter": 1000}
    penalty = {"C": settings["C"], "l1_ratio": settings["l1_ratio"]}
    if not settings["l1_ratio"]:
        return penalty | {"max_iter": 1000}
    if settings["solver"] == "saga" or context.columns.texts:  # a text's matrix is sparse, and very wide
        return penalty | {"max_iter": 1000, "solver": "saga"}
    return penalty


# fmt: off
LOGISTIC = Classifier(
    name="logistic",
    title="Logistic regression",
    short="Logistic",
    summary="Adds up the columns with weights, and turns the sum into a probability.",
    estimator=_logistic,
    complexity=10,
    parameters=(
        Real("C", 1e-5, 1e6, default=1.0, log=True, above=(math.inf,), simpler="lower", search=(1e-3, 1e3), label="C",
             help="Lower shrinks the weights more; inf means no penalty."),
        Real("l1_ratio", 0, 1, default=0.0, step=0.1, label="L1 share of the penalty",
             help="0 is L2, which shrinks every weight; 1 is L1, which sets weak ones to zero."),
        _L1Solver("solver", ("auto", "saga"), advanced=True, label="Solver for L1",
                  help="Both seek the same weights. 'saga' is scikit-learn's, which is slower and may stop short. "
                       "'auto' uses it only for text."),
    ),
    arguments=_logistic_arguments,
    text="tfidf",
    # At length 1, its penalty at C=1 outweighs the text. This length is worth C=16 there, and leaves other columns be.
    text_length=4.0,
    shortcut="line",
    views=("odds", "weights"),
    former={"solver": "saga"},
)

PERCEPTRON = Classifier(
    name="perceptron",
    title="Perceptron",
    summary="Nudges a line after each mistake, and settles only if some line makes none.",
    estimator=Perceptron,
    complexity=19,
    parameters=(
        Integer("max_iter", 1, 1000, default=50, log=True, simpler="lower", search=(1, 200), label="Passes",
                help="How many times it goes through the training rows."),
        Real("eta0", 0.001, 10, default=1.0, log=True, label="Step size",
             help="How far a mistake moves the weights. It changes the margins' size, not the line."),
        Choice("shuffle", (True, False), label="Shuffle", help="Whether each pass takes the rows in a new order."),
    ),
    arguments=lambda settings, _: settings | {"tol": None},
    views=("updates", "weights"),
    converges_without_mistakes=True,
    not_converged="Has not converged: it still makes mistakes. It never settles unless a line can part the classes.",
)
# fmt: on
