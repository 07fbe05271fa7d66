"""What was tried, in the form that an experiment file keeps it in."""

import re
from dataclasses import dataclass

from ..errors import InputError
from .settings import Experiment

LONGEST_NAME = 60
MOST_MARKED = 100
MOST_PINS = 24


@dataclass(frozen=True)
class Run:
    """One model's fit, and its figures under its experiment's costs."""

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
    """A card that stays on the board as it was."""

    experiment: Experiment
    slot: int
    title: str
