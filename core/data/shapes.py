"""The generated shapes. Each class is a mixture of blurred rectangles, so its density is known exactly.

A rectangle with no width is a stroke of a curve; one with no size at all is a Gaussian.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise, product

import numpy as np
from scipy.special import log_ndtr, logsumexp


@dataclass(frozen=True)
class Patch:
    """A blurred rectangle on the plane, which is one component of a class's distribution."""

    centre: tuple[float, float]
    blur: tuple[float, float]  # standard deviations along and across
    half: tuple[float, float] = (0.0, 0.0)  # half the length and half the width
    angle: float = 0.0
    weight: float = 1.0

    @property
    def rotation(self) -> np.ndarray:
        """The matrix that turns the patch's own axes into the plane's."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([[cos, -sin], [sin, cos]])

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draws so many random points from the patch."""
        local = rng.uniform(-1, 1, (count, 2)) * self.half + rng.normal(size=(count, 2)) * self.blur
        return local @ self.rotation.T + self.centre

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """The logarithm of the patch's probability density at each point."""
        local = np.abs((points - self.centre) @ self.rotation)
        return sum(map(_log_blurred_interval, local.T, self.half, self.blur), np.zeros(len(points)))


Mixture = list[Patch]


def _log_blurred_interval(distance: np.ndarray, half: float, blur: float) -> np.ndarray:
    """The log density, at a distance from its centre, of a uniform interval with Gaussian blur."""
    if half == 0:
        return -0.5 * (distance / blur) ** 2 - math.log(blur * math.sqrt(2 * math.pi))
    near, far = log_ndtr((half - distance) / blur), log_ndtr((-half - distance) / blur)
    return near + np.log1p(-np.exp(far - near)) - math.log(2 * half)


def _weights(mixture: Mixture) -> np.ndarray:
    weights = np.array([patch.weight for patch in mixture])
    return weights / weights.sum()


def draw(mixture: Mixture, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draws so many random points from a mixture of patches, in shuffled order."""
    counts = rng.multinomial(count, _weights(mixture))
    return rng.permutation(np.vstack([patch.draw(n, rng) for patch, n in zip(mixture, counts, strict=True)]))


def log_density(mixture: Mixture, points: np.ndarray) -> np.ndarray:
    """The logarithm of a mixture's probability density at each point."""
    return logsumexp([patch.log_density(points) for patch in mixture], b=_weights(mixture)[:, None], axis=0)


def _curve(path: np.ndarray, noise: float) -> Mixture:
    """Strokes along a path of complex numbers."""
    return [
        Patch(
            _xy((a + b) / 2), (noise, noise), half=(abs(b - a) / 2, 0), angle=float(np.angle(b - a)), weight=abs(b - a)
        )
        for a, b in pairwise(path)
    ]


def _xy(point: complex) -> tuple[float, float]:
    return float(point.real), float(point.imag)


def _around(classes: int, radius: float) -> list[tuple[float, float]]:
    """A centre for each class, evenly spaced on a circle."""
    return [_xy(radius * np.exp(1j * math.pi * (1.15 + 2 * k / classes))) for k in range(classes)]


def _moons(classes: int, noise: float) -> list[Mixture]:
    arc = np.exp(1j * np.linspace(0, math.pi, 13))
    return [_curve((arc.conj() + 0.5j if k % 2 else arc) + k + 0.3 * (k // 2), noise) for k in range(classes)]


def _circles(classes: int, noise: float) -> list[Mixture]:
    ring = np.exp(1j * np.linspace(0, 2 * math.pi, 25))
    return [_curve(ring * (classes - k - 0.4), noise) for k in range(classes)]


def _blobs(classes: int, noise: float) -> list[Mixture]:
    return [[Patch(centre, (3 * noise,) * 2)] for centre in _around(classes, 0.5 / math.sin(math.pi / classes) + 0.5)]


def _linear(classes: int, noise: float) -> list[Mixture]:
    angle, half = 0.6, 2 / classes
    offsets = [(2 * k + 1) * half - 2 for k in range(classes)]
    return [
        [Patch(_xy(offset * np.exp(1j * angle)), (noise, noise), half=(half, 2), angle=angle)] for offset in offsets
    ]


def _squares(side: int, classes: int, noise: float) -> list[Mixture]:
    """A checkerboard with so many squares to a side, which the classes take in turn."""
    mixtures: list[Mixture] = [[] for _ in range(classes)]
    for i, j in product(range(side), repeat=2):
        centre = (2.0 * i + 1 - side, 2.0 * j + 1 - side)
        mixtures[(i + j) % classes].append(Patch(centre, (noise, noise), (1, 1)))
    return mixtures


def _spirals(classes: int, noise: float) -> list[Mixture]:
    along = np.linspace(0.1, 1, 25)
    arm = 1.6 * classes * along * np.exp(2.6j * math.pi * along)
    return [_curve(arm * np.exp(2j * math.pi * k / classes), noise) for k in range(classes)]


def _gaussians(classes: int, noise: float) -> list[Mixture]:
    return [[Patch(centre, (6 * noise, 2 * noise), angle=1.1)] for centre in _around(classes, 0.45 * classes)]


def _unequal(classes: int, noise: float) -> list[Mixture]:
    return [
        [Patch(centre, ((7, 3.2)[k % 2] * noise, (3, 1.1)[k % 2] * noise), angle=1.1 + 1.4 * k)]
        for k, centre in enumerate(_around(classes, 0.35 * classes))
    ]


def _fraud(_: int, noise: float) -> list[Mixture]:
    clean = [Patch((0, 0), (4 * noise, 2.8 * noise), angle=0.4), Patch((1.6, -1.2), (2 * noise,) * 2, weight=0.25)]
    fraud = [Patch((2, 1.7), (2.6 * noise, 2 * noise)), Patch((-1.7, 1.2), (1.8 * noise,) * 2, weight=0.45)]
    return [clean, fraud]


@dataclass(frozen=True)
class Shape:
    """A pattern that can be generated, with the function that gives each class's mixture of patches."""

    title: str
    summary: str
    mixtures: Callable[[int, float], list[Mixture]]
    defaults: dict[str, float] = field(default_factory=dict)
    labels: tuple[str, ...] = tuple("ABCDEFGHIJKL")  # also the most classes that it can have


SHAPES = {
    "moons": Shape("Moons", "Interlocking arcs that no straight line can part.", _moons),
    "circles": Shape("Circles", "One class inside another.", _circles),
    "blobs": Shape("Blobs", "A round cloud for each class.", _blobs),
    "linear": Shape("Linear split", "Bands with a straight border.", _linear),
    "xor": Shape("XOR", "Neither column tells you anything alone.", lambda k, noise: _squares(k, k, noise)),
    "spirals": Shape("Spirals", "Arms that wind around each other.", _spirals),
    "checkerboard": Shape(
        "Checkerboard", "Many small regions.", lambda k, noise: _squares(max(4, k), k, noise), defaults={"noise": 0.15}
    ),
    "gaussians": Shape("Equal Gaussians", "Tilted clouds with one covariance: LDA's home ground.", _gaussians),
    "unequal_gaussians": Shape("Unequal Gaussians", "Each cloud has its own covariance: QDA's home ground.", _unequal),
    "fraud": Shape(
        "Rare fraud",
        "A few cases at the edge of a crowd.",
        _fraud,
        defaults={"rows": 5000, "balance": 0.02, "noise": 0.25},
        labels=("clean", "fraud"),
    ),
}
