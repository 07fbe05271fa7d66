"""Generates the seeded tables that are no shape on a plane: points with overlapping labels, and text messages."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from ..errors import unknown
from ..parameters import Real, resolve
from .generators import KNOBS

# fmt: off
_SPAM = [
    "free", "money", "prize", "winner", "claim", "cash",
    "offer", "urgent", "bonus", "click", "cheap", "guaranteed",
]
_HAM = [
    "meeting", "lunch", "report", "tomorrow", "thanks", "project",
    "dinner", "train", "notes", "agenda", "weekend", "draft",
]
_FILLER = [
    "the", "your", "you", "to", "and", "for", "now", "please", "today", "with",
    "this", "is", "our", "call", "new", "at", "on", "get", "see", "it",
]
# fmt: on


def _overlapping(rows: int, noise: float, rng: np.random.Generator) -> pd.DataFrame:
    """Draws points on a plane, each of which can carry any of three labels.

    Each label is a disc. A point is labelled as if it lay a little way from where it does.
    """
    points = rng.normal(size=(rows, 2)) * 1.1
    blurred = (points + rng.normal(size=(rows, 2)) * noise) @ (1, 1j)
    centres = {"sport": -0.75 - 0.45j, "politics": 0.75 - 0.45j, "science": 0.85j}
    labels = {name: np.where(abs(blurred - centre) < 1.25, "yes", "no") for name, centre in centres.items()}
    return pd.DataFrame({"x1": points[:, 0], "x2": points[:, 1]} | labels)


def _messages(rows: int, noise: float, rng: np.random.Generator) -> pd.DataFrame:
    """Draws short messages, each labelled as spam or ham.

    One in four is spam. With more noise, each kind borrows more of the other's words.
    """
    spam = rng.permutation(rows) < rows // 4
    vocabulary = np.array([*_SPAM, *_HAM, *_FILLER])
    fall = 1 / np.sqrt(np.arange(1, len(_SPAM) + 1))
    typical, other = fall / fall.sum() * 0.4 * (1 - noise / 2), fall / fall.sum() * 0.4 * noise / 2
    filler = np.full(len(_FILLER), 0.6 / len(_FILLER))
    shares = {True: np.concatenate([typical, other, filler]), False: np.concatenate([other, typical, filler])}
    texts = [" ".join(rng.choice(vocabulary, rng.integers(6, 15), p=shares[kind])) for kind in spam.tolist()]
    return pd.DataFrame({"message": texts, "class": np.where(spam, "spam", "ham")})


@dataclass(frozen=True)
class Simulation:
    """A kind of table that can be simulated, with the function that makes its rows."""

    title: str
    summary: str
    make: Callable[[int, float, np.random.Generator], pd.DataFrame]
    labels: tuple[str, ...] = ()  # its target columns, where it has several


SIMULATIONS = {
    "overlapping": Simulation(
        "Many labels", "A point can carry any of three labels.", _overlapping, labels=("sport", "politics", "science")
    ),
    "spam": Simulation("Spam messages", "Short texts, one in four of them spam.", _messages),
}


@dataclass(frozen=True)
class Simulated:
    """A source of data that runs one of the simulations, with so many rows and so much noise."""

    name: str
    rows: int = 500
    noise: float = 0.2
    kind: Literal["simulated"] = "simulated"
    knobs: ClassVar[tuple[Real, ...]] = KNOBS[:2]

    def __post_init__(self) -> None:
        if self.name not in SIMULATIONS:
            raise unknown("generator", self.name, SIMULATIONS)
        resolve(self.knobs, {"rows": self.rows, "noise": self.noise}, self.name)

    @classmethod
    def of(cls, name: str, **given: object) -> "Simulated":
        """The source for a simulation, with the given settings checked and defaults for the rest."""
        settings: dict[str, Any] = resolve(cls.knobs, given, name)
        return cls(name, **settings)

    @property
    def title(self) -> str:
        """The simulation's name on screen."""
        return SIMULATIONS[self.name].title

    def frame(self, seed: int) -> pd.DataFrame:
        """Draws the table for a seed."""
        return SIMULATIONS[self.name].make(self.rows, self.noise, np.random.default_rng(seed))
