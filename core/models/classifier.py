"""What a registry entry declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator

from ..data.dataset import Columns
from ..parameters import Choice, Integer, Parameter, Value

Settings = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Context:
    """What a model may know about its training rows while it is put together."""

    columns: Columns
    classes: tuple[str, ...]
    counts: np.ndarray  # training rows of each class
    seed: int
    fewest_rows: int  # the fewest that the estimator will be fitted on, inside any calibration fold
    notes: list[str] = field(default_factory=list)  # anything that had to be adjusted, for the model's card


@dataclass(frozen=True)
class Rescue:
    """Settings to try when a fit raises `error`, and the note that owns up to it."""

    error: type[Exception]
    settings: Mapping[str, Value]
    note: str


@dataclass(frozen=True, eq=False)
class Classifier:
    name: str
    title: str
    summary: str
    estimator: Callable[..., BaseEstimator]
    parameters: tuple[Parameter, ...] = ()
    short: str = ""  # the title of its card, where `title` is too long
    # Turns settings into the estimator's arguments, where they differ or depend on the data.
    arguments: Callable[[Settings, Context], Settings] = lambda settings, _: settings
    scale: Literal["standard", "none"] = "standard"
    calibration: Literal["none", "sigmoid"] = "none"
    sparse: bool = True  # whether it takes a sparse matrix
    most_rows: int | None = None  # past this, it trains on a stratified sample
    boxes: bool = False  # a tree, or a mean of trees: its surface can be painted leaf by leaf
    margin: bool = False  # its own boundary is a zero margin, drawn beside the calibrated one
    rescue: Rescue | None = None
    settles_without_mistakes: bool = False  # it has converged only when it gets every training row right
    unsettled: str = "Did not converge: it stopped at its step limit."

    @cached_property
    def all_parameters(self) -> tuple[Parameter, ...]:
        """Its own parameters, then those of the pipeline around it."""
        # fmt: off
        return (
            *self.parameters,
            Choice("scale", ("standard", "minmax", "none"), default=self.scale, label="Scaling",
                   help="Puts the columns on one scale first: by mean and spread, from 0 to 1, or not at all."),
            Integer("polynomial", 1, 10, default=1, advanced=True, label="Polynomial features",
                    help="Adds powers and products of the numeric columns, up to this degree."),
            Choice("calibration", ("none", "sigmoid", "isotonic"), default=self.calibration, advanced=True,
                   label="Calibration",
                   help="Maps scores to probabilities on held-out folds: by an S-curve (Platt) or by steps."),
        )
        # fmt: on
