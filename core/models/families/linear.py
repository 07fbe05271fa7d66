"""Declares logistic regression and the perceptron, which draw a straight boundary by a weighted sum of the columns."""

import math

from sklearn.linear_model import LogisticRegression, Perceptron

from ...parameters import Choice, Integer, Real
from ..classifier import Classifier, Context, Settings


def _logistic_arguments(settings: Settings, context: Context) -> Settings:
    if math.isinf(settings["C"]):
        # Without a penalty the optimum is flat, and the default tolerance stops short of it.
        return {"C": math.inf, "tol": 1e-8, "max_iter": 1000}
    return settings | {"max_iter": 1000} | ({"solver": "saga"} if settings["l1_ratio"] else {})


# fmt: off
LOGISTIC = Classifier(
    name="logistic",
    title="Logistic regression",
    short="Logistic",
    summary="Adds up the columns with weights, and turns the sum into a probability.",
    estimator=LogisticRegression,
    complexity=10,
    parameters=(
        Real("C", 1e-5, 1e6, default=1.0, log=True, above=(math.inf,), simpler="lower", search=(1e-3, 1e3), label="C",
             help="Lower shrinks the weights more; inf means no penalty."),
        Real("l1_ratio", 0, 1, default=0.0, step=0.1, label="L1 share of the penalty",
             help="0 is L2, which shrinks every weight; 1 is L1, which sets weak ones to zero."),
    ),
    arguments=_logistic_arguments,
    text="tfidf",
    # At length 1, its penalty at C=1 outweighs the text. This length is worth C=16 there, and leaves other columns be.
    text_length=4.0,
    shortcut="line",
    views=("odds", "weights"),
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
    settles_without_mistakes=True,
    unsettled="Has not converged: it still makes mistakes. It never settles unless a line can part the classes.",
)
# fmt: on
