"""Records the models that were tried, in the form that an experiment file keeps them in."""

import re
from dataclasses import dataclass

from ..errors import InputError
from ..models.spec import ModelSpec
from .settings import Experiment

LONGEST_NAME = 60
MOST_MARKED = 100
MOST_PINS = 24


@dataclass(frozen=True)
class Run:
    """A record of one fitted model, with its metrics under its experiment's costs."""

    key: str
    experiment: Experiment  # with that model alone
    slot: int
    title: str
    change: str  # the edit that led to it
    rows: str  # runs that share this were scored on the same rows, for the same classes
    scored_on: str
    figures: dict[str, float | None]
    threshold: float | None = None
    thumbnail: str = ""

    def __post_init__(self) -> None:
        if self.thumbnail and not re.fullmatch(r"data:image/png;base64,[A-Za-z0-9+/=]+", self.thumbnail):
            raise InputError("A run's thumbnail is not a PNG picture.")

    @property
    def spec(self) -> ModelSpec | None:
        """The model that was fitted. None for a column of scores, or a caller's own model."""
        if self.experiment.fits_nothing:
            return None
        return next((entry.spec for entry in self.experiment.models if entry.slot == self.slot), None)


@dataclass(frozen=True)
class Marked:
    """A run that the user has starred or named."""

    run: Run
    name: str = ""
    starred: bool = False

    def __post_init__(self) -> None:
        if len(self.name) > LONGEST_NAME:
            raise InputError(f"A run's name can have at most {LONGEST_NAME} characters.")


@dataclass(frozen=True)
class Pin:
    """A model's card that the user has pinned, so that it stays on the board as it was."""

    experiment: Experiment
    slot: int
    title: str
