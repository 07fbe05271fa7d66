"""Declares naive Bayes on counts: of words, of levels, or of the bin that a number falls in."""

from sklearn.naive_bayes import MultinomialNB

from ...parameters import Integer, Real
from ..bayes import MixedNB
from ..classifier import Classifier, Context, Settings
from .gaussian import PRIORS, with_priors


def _arguments(settings: Settings, context: Context) -> Settings:
    if context.columns.numbers:
        bins = settings["n_bins"]
        context.notes.append(f"Numeric columns are cut into up to {bins} equal-count bins, unless all are counts.")
    return {"alpha": settings["alpha"], "class_prior": with_priors(settings, context)["priors"]}


# fmt: off
_PARAMETERS = (
    Real("alpha", 1e-9, 100, default=1.0, log=True, simpler="higher", search=(0.01, 30), label="Smoothing α",
         help="Added to every count, so that one unseen word cannot rule a class out."),
    Integer("n_bins", 2, 50, default=8, log=True, simpler="lower", search=(2, 20), label="Bins",
            help="How many ranges each numeric column is cut into, with about as many rows in each."),
    PRIORS,
)

MULTINOMIAL_NB = Classifier(
    name="multinomial_nb",
    title="Multinomial naive Bayes",
    short="Multinomial NB",
    summary="Multiplies each class's prior by how often it uses each word, once for every time the word occurs.",
    estimator=MultinomialNB,
    complexity=14,
    parameters=_PARAMETERS,
    arguments=_arguments,
    inputs="counts",
    scale="none",
    views=("factors", "telling"),
)

BERNOULLI_NB = Classifier(
    name="bernoulli_nb",
    title="Bernoulli naive Bayes",
    short="Bernoulli NB",
    summary="Asks only whether each word is there or not; an absent word is evidence too.",
    estimator=lambda alpha, class_prior: MixedNB(alpha=alpha, priors=class_prior),
    complexity=15,
    parameters=_PARAMETERS,
    arguments=_arguments,
    inputs="counts",
    scale="none",
    views=("factors", "telling"),
)
# fmt: on
