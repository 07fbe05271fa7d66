"""Declares bagging and voting, the models that are made of other models."""

from dataclasses import replace

from sklearn.ensemble import BaggingClassifier, VotingClassifier

from ...parameters import Choice, Integer, Real
from ..classifier import Classifier, Context, Settings
from ..effort import Effort
from ..members import Members
from .gaussian import GAUSSIAN_NB
from .linear import LOGISTIC, PERCEPTRON
from .simple import KNN
from .svm import LINEAR_SVM, SVM
from .trees import TREE, max_depth

_BASES = {base.name: base for base in (TREE, KNN, LOGISTIC, GAUSSIAN_NB, PERCEPTRON, LINEAR_SVM, SVM)}
_BAGGING_KEYS = ("n_estimators", "max_samples", "max_features", "bootstrap")


def _bagging_arguments(settings: Settings, context: Context) -> Settings:
    """Bagging's arguments, with its base model built for the number of rows that each member sees."""
    base = _BASES[settings["estimator"]]
    rows = max(1, int(settings["max_samples"] * context.counts.sum()))
    seen = replace(context, counts=context.counts * rows // context.counts.sum())
    defaults = {p.name: p.default for p in base.parameters}
    base_settings = defaults | {k: v for k, v in settings.items() if k not in _BAGGING_KEYS}
    return {key: settings[key] for key in _BAGGING_KEYS} | {"estimator": base.build(base_settings, seen)}


# fmt: off
BAGGING = Classifier(
    name="bagging",
    title="Bagging",
    summary="Fits one kind of model on many resamples of the rows, and averages them.",
    estimator=BaggingClassifier,
    complexity=55,
    parameters=(
        Choice("estimator", tuple(_BASES), label="Base model",
               titles={name: base.short_title for name, base in _BASES.items()},
               help="The model that is repeated. Unsteady ones, such as deep trees, gain most."),
        Integer("n_estimators", 1, 300, default=30, log=True, label="Members", help="How many resamples are fitted."),
        replace(max_depth(None), when=("estimator", ("tree",))),
        replace(KNN.parameters[0], when=("estimator", ("knn",))),
        Real("max_samples", 0.2, 1, default=1.0, step=0.1, simpler="lower", label="Rows per member",
             help="The size of each resample, as a share of the training rows."),
        Real("max_features", 0.1, 1, default=1.0, step=0.1, advanced=True, label="Columns per member",
             help="The share of the columns that each member sees."),
        Choice("bootstrap", (True, False), advanced=True, label="Bootstrap",
               help="Whether a row can be drawn more than once."),
    ),
    arguments=_bagging_arguments,
    text="words",
    inputs="dense",
    effort=Effort(5_000, by_classes=0.25),
    most_rows=5_000,
    shortcut="boxes",
    holds_rows=lambda settings: _BASES[settings["estimator"]].holds_rows(settings),
    smallest_leaf=lambda settings: 1 if settings["estimator"] == "tree" else None,
    views=("members", "elbow"),
)

VOTING = Classifier(
    name="voting",
    title="Voting",
    summary="Asks several different models, and averages their probabilities or counts their votes.",
    estimator=VotingClassifier,
    complexity=90,
    parameters=(
        Members("members", default=("logistic", "knn", "tree"), label="Members",
                help="The models that vote, each with its own settings."),
        Choice("voting", ("soft", "hard"), label="Vote",
               help="Soft averages the members' probabilities; hard gives each member one vote."),
    ),
    arguments=lambda settings, _: {"estimators": settings["members"], "voting": settings["voting"]},
    text="tfidf",
    shortcut="mean",
    views=("votes",),
)
# fmt: on
