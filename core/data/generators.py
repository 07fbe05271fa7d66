"""Seeded datasets whose true class probabilities are known."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..errors import InputError, unknown
from ..parameters import Integer, Real, resolve
from . import shapes
from .shapes import SHAPES

AXES = ("x1", "x2")
TARGET = "class"

# fmt: off
KNOBS = (
    Integer("rows", 20, 200_000, default=500, log=True, label="Rows", help="How many points to draw."),
    Real("noise", 0, 1, default=0.2, label="Noise", help="How far points stray from their class's shape."),
    Integer("classes", 2, 12, default=2, label="Classes", help="How many classes there are."),
    Real("balance", 0.005, 0.9, log=True, above=(None,), label="Share of the last class (none: equal)",
         help="Lower makes the last class rare. With none, all classes are the same size."),
    Real("label_noise", 0, 0.5, default=0.0, advanced=True, label="Label noise",
         help="The share of rows whose label is drawn again at random, whatever their position."),
    Real("stretch", 1, 10_000, default=1.0, log=True, advanced=True, label="Stretch x1",
         help="Multiplies the first column, as if it were measured in other units."),
    Integer("noise_columns", 0, 100, default=0, advanced=True, label="Noise columns",
            help="Extra columns of random numbers that say nothing about the class."),
)
# fmt: on


@dataclass(frozen=True)
class Generated:
    """A source of data that draws points of a named shape on a plane, such as two moons."""

    shape: str = "moons"
    rows: int = 500
    noise: float = 0.2
    classes: int = 2
    balance: float | None = None
    label_noise: float = 0.0
    stretch: float = 1.0
    noise_columns: int = 0
    kind: Literal["generated"] = "generated"
    knobs: ClassVar[tuple[Real, ...]] = KNOBS

    def __post_init__(self) -> None:
        if self.shape not in SHAPES:
            raise unknown("generator", self.shape, SHAPES)
        resolve(KNOBS, {knob.name: getattr(self, knob.name) for knob in KNOBS}, self.shape)
        if self.classes > (most := len(SHAPES[self.shape].labels)):
            raise InputError(f"{self.shape} has {most} classes, not {self.classes}. Choose another generator.")
        if self.rows < 5 * self.classes:
            raise InputError(f"{self.classes} classes need at least {5 * self.classes} rows. Ask for more rows.")

    @classmethod
    def of(cls, shape: str, **given: object) -> "Generated":
        """The source for a shape, with the given settings checked and the shape's defaults for the rest."""
        if shape not in SHAPES:
            raise unknown("generator", shape, SHAPES)
        settings: dict[str, Any] = resolve(KNOBS, SHAPES[shape].defaults | given, shape)
        return cls(shape, **settings)

    @property
    def name(self) -> str:
        """The name by which a command asks for this source."""
        return self.shape

    @property
    def title(self) -> str:
        """The shape's name on screen."""
        return SHAPES[self.shape].title

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the classes."""
        return SHAPES[self.shape].labels[: self.classes]

    @property
    def counts(self) -> np.ndarray:
        """The number of rows in each class. Every class gets at least three, the fewest that a split can use."""
        last = round(self.rows * self.balance) if self.balance else self.rows // self.classes
        last = min(max(last, 3), self.rows - 3 * (self.classes - 1))
        each, spare = divmod(self.rows - last, self.classes - 1)
        return np.array([each + (k < spare) for k in range(self.classes - 1)] + [last])

    def frame(self, seed: int) -> pd.DataFrame:
        """Draws the table for a seed: the two axes, any noise columns, and the class."""
        rng = np.random.default_rng(seed)
        points, y = self.draw(self.counts, rng)
        columns = dict(zip(AXES, points.T, strict=True))
        columns |= {f"noise{k + 1}": rng.normal(size=self.rows) for k in range(self.noise_columns)}
        return pd.DataFrame(columns | {TARGET: np.array(self.labels)[y]})

    def draw(self, counts: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Draws shuffled points and their class codes, with `counts` of each class."""
        y = rng.permutation(np.repeat(np.arange(self.classes), counts))
        # Label noise leaves the class sizes alone: a noisy row lies where a row of a random class would.
        noisy = rng.random(len(y)) < self.label_noise
        origin = np.where(noisy, rng.choice(self.classes, len(y), p=self.counts / self.rows), y)
        points = np.empty((len(y), 2))
        for k, mixture in enumerate(self._mixtures()):
            points[origin == k] = shapes.draw(mixture, int((origin == k).sum()), rng)
        return points * (self.stretch, 1), y

    def probabilities(self, points: np.ndarray) -> np.ndarray:
        """The true probability of each class at each (x1, x2), by Bayes' rule."""
        shares = self.counts / self.rows
        densities = [shapes.log_density(mixture, points / (self.stretch, 1)) for mixture in self._mixtures()]
        clean = softmax(np.column_stack(densities) + np.log(shares), axis=1)
        return (1 - self.label_noise) * clean + self.label_noise * shares

    def _mixtures(self) -> list[shapes.Mixture]:
        # Without any blur, the density of a curve is not finite.
        return SHAPES[self.shape].mixtures(self.classes, max(self.noise, 0.002))
