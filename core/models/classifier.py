"""Defines how a classifier is declared, whether it is built in or comes from another package."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import BaseCrossValidator

from ..data.dataset import Columns
from ..parameters import Choice, Integer, Parameter, Value
from .effort import Effort

Settings = dict[str, Any]
# What an estimator is given: a matrix that may be sparse, or must not be; every level, with numbers in `n_bins` bins or
# as they are; or coded levels and gaps.
Inputs = Literal["sparse", "dense", "counts", "mixed", "levels"]
UNKNOWN_COMPLEXITY = 80  # a model that declares none is not taken to be simpler than any one built-in model


@dataclass(frozen=True, eq=False)
class Context:
    """Tells a model about its training rows while it is put together, so that it can suit its arguments to them."""

    columns: Columns
    classes: tuple[str, ...]
    counts: np.ndarray  # the fewest rows of each class that it will be fitted on, inside any calibration fold
    seed: int
    notes: list[str] = field(default_factory=list)  # anything that had to be adjusted, for the model's card
    folds: BaseCrossValidator | None = None  # where its inner folds must follow groups or dates
    fold_share: np.ndarray | None = None  # the least share of each class that one of those is then fitted on
    projection: tuple[FrozenEstimator, int] | None = None  # one that they must refit, and the rows of the final fit
    most_bytes: float = np.inf  # that the fitted model should take
    tfidf: bool = False  # some of its columns are the TF-IDF weights of a text
    reusing: bool = False  # it is one trial of many, which may share their encoded rows


@dataclass(frozen=True)
class Rescue:
    """Names the settings to try when a fit raises `error`, and the note that tells the user of the change."""

    error: type[Exception]
    settings: Mapping[str, Value]
    note: str


@dataclass(frozen=True)
class Engine:
    """Declares a quicker estimator with the same settings, for tables too large for a classifier's usual one."""

    note: str
    estimator: Callable[..., BaseEstimator]
    effort: Effort
    arguments: Callable[[Settings, Context], Settings] = lambda settings, _: settings
    inputs: Inputs = "sparse"
    suits: Callable[[Settings], bool] = lambda _: True


@dataclass(frozen=True, eq=False)
class Classifier:
    """Declares a kind of model, from which its widgets, spec keys, searches, links and exported code all follow.

    `name` is what a spec calls it, in lower case; `title` and `summary` are what the app shows. `estimator` is a
    scikit-learn classifier's class, or a function that makes one, and is called with the values of `parameters` as
    keywords. Imputing, encoding, scaling, rebalancing and calibration are put around it. Another package adds one by
    naming it in an entry point of the group `boundarylab.classifiers`.
    """

    name: str
    title: str
    summary: str
    estimator: Callable[..., BaseEstimator]
    parameters: tuple[Parameter, ...] = ()
    short: str = ""  # the title of its card, where `title` is too long
    # Orders models from the simplest, which is recommended among equals: 10 for a line, 30 for a tree, 50 for a forest.
    complexity: int = UNKNOWN_COMPLEXITY
    # Turns settings into the estimator's arguments, where they differ or depend on the data.
    arguments: Callable[[Settings, Context], Settings] = lambda settings, _: settings
    scale: Literal["standard", "none"] = "standard"
    calibration: Literal["none", "sigmoid"] = "none"
    # Its default text features. For dense inputs choose "words", whose limit all the text columns share.
    text: Literal["counts", "words", "tfidf"] = "counts"
    text_length: float = 1.0  # of each text's TF-IDF weights, as a vector: the length that suits its default penalty
    inputs: Inputs = "sparse"
    views: tuple[str, ...] = ()  # its exhibits on the Inspect page
    # The settings that Find the best varies, where Tune's leave out some that matter. None keeps the declared range.
    varied: Mapping[str, tuple[float, float] | None] = field(default_factory=dict)
    effort: Effort = field(default_factory=Effort)  # sizes the stratified sample that it trains on
    tfidf_effort: Effort | None = None  # takes its place on text that is weighed by TF-IDF
    most_rows: int | None = None  # a limit on that sample, whatever the table's shape
    large: Engine | None = None
    # How its surface can be worked out whole: as a mean of trees or of its members, a vote of the nearest rows, or a
    # margin that is a sum of kernels or of weighted columns. Any probability of its own is that margin's logistic.
    shortcut: Literal["boxes", "mean", "votes", "kernel", "line"] | None = None
    # Or else, the columns and the values at which a fitted estimator's answer can change.
    cuts: Callable[[Any], tuple[np.ndarray, np.ndarray]] | None = None
    margin: bool = False  # its own boundary is a zero margin, drawn beside the calibrated one
    rescue: Rescue | None = None
    holds_rows: Callable[[Settings], bool] = lambda _: False  # once fitted, it contains training rows
    smallest_leaf: Callable[[Settings], int | None] = lambda _: None  # in rows, if it is made of trees
    converges_without_mistakes: bool = False  # it has converged only when it gets every training row right
    not_converged: str = "Did not converge: it stopped at its step limit."
    # The settings that experiments of formats 1 and 2 lacked, each with the value by which they were fitted.
    former: Mapping[str, Value] = field(default_factory=dict)
    package: str = ""  # the other package that added it, which is filled in when it is loaded

    def build(self, settings: Settings, context: Context) -> BaseEstimator:
        """Makes the unfitted estimator for these settings, seeded, and without the pipeline around it."""
        in_force = {p.name: settings[p.name] for p in self.parameters if p.applies(settings)}
        estimator = self.estimator(**self.arguments(in_force, context))
        if "random_state" in estimator.get_params(deep=False):
            estimator.set_params(random_state=context.seed)
        elif self.package:  # a pipeline or a wrapper has no seed to hand down to its parts
            seeds = [name for name in estimator.get_params() if name.endswith("__random_state")]
            estimator.set_params(**dict.fromkeys(seeds, context.seed))
        return estimator

    @property
    def short_title(self) -> str:
        """The title that a card of this classifier starts with."""
        return self.short or self.title

    @cached_property
    def when_large(self) -> "Classifier":
        """Gives this classifier as it is on a large table, with its `large` engine in place of its estimator."""
        assert self.large is not None
        large = self.large
        plain = replace(self, most_rows=None, shortcut=None, cuts=None, views=())
        return replace(
            plain, estimator=large.estimator, effort=large.effort, arguments=large.arguments, inputs=large.inputs
        )

    @cached_property
    def all_parameters(self) -> tuple[Parameter, ...]:
        """Lists every setting that a spec may give: the classifier's own, then those of the pipeline around it."""
        # fmt: off
        return (
            *self.parameters,
            Choice("scale", ("standard", "minmax", "none"), default=self.scale, label="Scaling",
                   titles={"minmax": "0 to 1"},
                   help="Puts the columns on one scale first: by mean and spread, from 0 to 1, or not at all."),
            Choice("text", ("counts", "words", "tfidf"), default=self.text, label="Text features",
                   titles={"tfidf": "words and letters"},
                   help="'counts' counts each word. 'words' weighs words and word pairs by their rarity (TF-IDF). "
                        "'words and letters' adds runs of 2 to 5 characters, which match a word's other forms and "
                        "misspellings."),
            Integer("polynomial", 1, 10, default=1, advanced=True, label="Polynomial features",
                    help="Adds powers and products of the numeric columns, up to this degree."),
            Choice("calibration", ("none", "sigmoid", "isotonic"), default=self.calibration, advanced=True,
                   label="Calibration", titles={"sigmoid": "Platt"},
                   help="Maps scores to probabilities on held-out folds: by an S-curve (Platt) or by steps. "
                        "It starts as Platt's for any rebalanced model."),
            Choice("rebalance", ("none", "weights", "oversample", "undersample", "smote"), advanced=True,
                   label="Rebalancing",
                   titles={"weights": "class weights", "oversample": "oversampling", "undersample": "undersampling",
                           "smote": "SMOTE"},
                   help="Evens out the classes in the training rows: by weight, copies, removal or invented rows."),
            Choice("multiclass", ("native", "ovr", "ovo"), advanced=True, label="Many classes",
                   titles={"native": "its own way", "ovr": "one against the rest", "ovo": "one against one"},
                   help="The model's own way, one model for each class against the rest, or one for each pair."),
            Choice("multilabel", ("relevance", "powerset"), label="Many labels",
                   titles={"relevance": "binary relevance", "powerset": "label powerset"},
                   help="Binary relevance fits one model for each label; label powerset makes each set a class."),
        )
        # fmt: on
