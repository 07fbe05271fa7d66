"""A model's answer at every pixel of a picture, packed small. This runs in the workers."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from contourpy import contour_generator

from ..evaluation.metrics import decide_or_review
from ..evaluation.sweep import STOPS
from ..fitting.fit import Fit
from ..fitting.training import Trained
from ..models.internals import calibration_map
from ..models.pipeline import uncalibrated
from .map import Map
from .picture import SIZE, Picture
from .plane import Plane
from .refine import Field, probability_grid, refine
from .shortcuts import averaged_members, exact_probabilities, stepped

LEVELS = 2048
MAP_SIZE = 201  # enough for a map, where the boundary is traced between the pixels
PATCH = 0.035  # the radius of the patch around one row, as a share of the picture
MOST_WHOLE_CLASSES = 20  # past this, a grid for each class takes too much memory
Predictor = Callable[[pd.DataFrame], np.ndarray]  # from rows to a column of probabilities for each class


@dataclass(frozen=True, eq=False)
class Question:
    """What is asked of the probabilities: one class's, or else which class wins."""

    positive: int | None
    costs: np.ndarray | None = None
    review_cost: float | None = None  # with it, review can win, and comes after the classes

    def winners(self, scores: np.ndarray) -> np.ndarray:
        """The answer for each row, where no one class is asked about."""
        return decide_or_review(scores, self.costs, self.review_cost)


@dataclass(frozen=True, eq=False)
class Surface:
    """One model's answer at each pixel, as 16-bit codes, row by row from the bottom.

    For one class, a code is a position in `levels`: the least level at or above the pixel's probability. So
    `levels[code] > t` equals `p > t` whenever t is a level, and the levels include every slider stop. For the winning
    class, `levels` is None and a code is 256 × class + its probability in 255ths.
    """

    deflated: bytes  # each code less the one before, modulo 2¹⁶, which halves a smooth picture's size
    levels: np.ndarray | None
    complete: bool = True
    own_boundary: tuple[np.ndarray, ...] = ()  # lines on the plane, where calibration has moved the boundary

    @property
    def codes(self) -> np.ndarray:
        """The codes, unpacked into a square grid."""
        codes = np.frombuffer(zlib.decompress(self.deflated), dtype="<u2").cumsum(dtype=np.uint16)
        return codes.reshape(round(len(codes) ** 0.5), -1)

    def coarser(self, step: int) -> "Surface":
        """The surface with only one pixel in every `step`, each way."""
        return replace(self, deflated=deflate(self.codes[::step, ::step]))

    def codes_at(self, shares: np.ndarray) -> np.ndarray:
        """The codes under places that run from 0 to 1."""
        codes = self.codes
        column, row = np.rint(shares.clip(0, 1) * (len(codes) - 1)).astype(int).T
        return codes[row, column]


def model_surface(fit: Fit, picture: Picture, question: Question, size: int = SIZE) -> Surface:
    """A fitted model's surface on a picture, with its uncalibrated boundary where it has one."""
    trained = fit.trained
    grid, complete = model_grid(trained, picture, question, size)
    uncalibrated_lines = (
        _own_boundary(trained, picture, question, grid) if isinstance(picture, Plane) and not picture.banded else ()
    )
    return pack(grid, question, complete, uncalibrated_lines)


def known_surface(predict: Predictor, picture: Picture, question: Question, size: int = SIZE) -> Surface:
    """The surface of a function that gives probabilities, such as a generator's true ones."""
    grid, complete = predicted_grid(predict, picture, question, size)
    return pack(grid, question, complete)


def model_grid(trained: Trained, picture: Picture, question: Question, size: int = SIZE) -> tuple[np.ndarray, bool]:
    """A model's answer at each pixel, and whether the time sufficed to find it in full detail."""
    predict = partial(trained.probabilities, estimator=trained.model)
    if not isinstance(picture, Plane) or picture.banded:
        return predicted_grid(predict, picture, question, size)
    if question.positive is not None and (members := averaged_members(trained)):
        grids, complete = zip(*(model_grid(member, picture, question, size) for member in members), strict=True)
        return np.mean(grids, axis=0), all(complete)
    grid = _whole_grid(trained, picture, question, size)
    if grid is None:
        grid = stepped(trained, picture, size, _field(predict, picture, question))
    return predicted_grid(predict, picture, question, size) if grid is None else (grid, True)


def predicted_grid(
    predict: Predictor, picture: Picture, question: Question, size: int = SIZE
) -> tuple[np.ndarray, bool]:
    """The answer at each pixel from predictions alone, and whether the time sufficed for full detail."""
    if isinstance(picture, Map):
        return _painted(predict(picture.synthetic_rows), picture, question, size), True
    assert isinstance(picture, Plane)
    field = _field(predict, picture, question)
    if picture.banded:
        return _by_bands(field, picture, size), True
    if question.positive is not None:
        return probability_grid(field, picture, size)
    return refine(field, picture, tolerance=8, jump=256, size=size)


def with_patch(surface: Surface, centre: np.ndarray, scores: np.ndarray, question: Question) -> Surface:
    """The surface with one row's own answer painted around its place, which runs from 0 to 1."""
    codes = surface.codes
    grid = 1024.0 * (codes >> 8) + (codes & 255) if surface.levels is None else surface.levels[codes]
    steps = np.linspace(0, 1, len(codes))
    grid[np.hypot(steps - centre[0], steps[:, None] - centre[1]) <= PATCH] = _answer(scores[None], question)[0]
    return pack(grid, question, surface.complete, surface.own_boundary)


def _painted(scores: np.ndarray, picture: Map, question: Question, size: int) -> np.ndarray:
    if question.positive is not None:
        return picture.paint(scores[:, question.positive], min(size, MAP_SIZE))
    if scores.shape[1] > MOST_WHOLE_CLASSES:
        size = min(size, MAP_SIZE)
    return _winner(picture.blend(scores, size), question).reshape(size, size)


def _by_bands(field: Field, plane: Plane, size: int) -> np.ndarray:
    """Asks once for each band, since the answer cannot change inside one."""
    asked, pixels = [], []
    for which, scale in enumerate(plane.scales):
        places = plane.axis(which, size)
        bands = np.rint(places).clip(0, len(scale.levels) - 1) if scale.levels else places
        distinct, positions = np.unique(bands, return_inverse=True)
        asked.append(distinct)
        pixels.append(positions)
    answers = field(np.dstack(np.meshgrid(*asked)).reshape(-1, 2)).reshape(len(asked[1]), -1)
    return answers[np.ix_(pixels[1], pixels[0])]


def _whole_grid(trained: Trained, plane: Plane, question: Question, size: int) -> np.ndarray | None:
    if question.positive is not None:
        if not (column := np.flatnonzero(trained.codes == question.positive).tolist()):
            return np.zeros((size, size))
        return None if (exact := exact_probabilities(trained, plane, size, column)) is None else exact[0]
    columns = list(range(len(trained.codes)))
    if trained.classes > MOST_WHOLE_CLASSES or (exact := exact_probabilities(trained, plane, size, columns)) is None:
        return None
    scores = np.zeros((size**2, trained.classes))
    scores[:, trained.codes] = exact.reshape(len(columns), -1).T
    return _winner(scores, question).reshape(size, size)


def _field(predict: Predictor, plane: Plane, question: Question) -> Field:
    """The answer to the question, worked out for few enough points at a time to fit in memory."""
    step = max(50, 4_000_000 // (2 if plane.held is None else max(plane.held.shape[1], 100)))

    def answer(points: np.ndarray) -> np.ndarray:
        return _answer(predict(plane.rows(points)), question)

    return lambda points: np.concatenate([answer(points[at : at + step]) for at in range(0, len(points), step)])


def _answer(scores: np.ndarray, question: Question) -> np.ndarray:
    return _winner(scores, question) if question.positive is None else scores[:, question.positive]


def _winner(scores: np.ndarray, question: Question) -> np.ndarray:
    """Classes lie 1,024 apart, so that refinement sees a change of class as a jump."""
    winner, classes = question.winners(scores), scores.shape[1]
    return 1024.0 * winner + 255 * scores[np.arange(len(scores)), winner % classes] * (winner < classes)


def _classes_in(grid: np.ndarray) -> np.ndarray:
    """The winning classes, from what `_winner` gave."""
    return np.rint((grid - 128) / 1024)


def pack(grid: np.ndarray, question: Question, complete: bool, own_boundary: tuple[np.ndarray, ...] = ()) -> Surface:
    """Compresses a grid of answers into a surface."""
    levels = None
    if question.positive is None:
        winner = _classes_in(grid)
        codes = 256 * winner + (grid - 1024 * winner).clip(0, 255).round()
    else:
        levels, codes = _levelled(grid.ravel())
    return Surface(deflate(codes), levels, complete, own_boundary)


def deflate(codes: np.ndarray) -> bytes:
    """Compresses 16-bit codes, as the difference of each from the one before."""
    steps = np.diff(codes.astype(np.uint16).ravel(), prepend=np.uint16(0))
    return zlib.compress(steps.astype("<u2").tobytes(), 1)


def _levelled(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Levels that include every stop, and each pixel's code."""
    sample = np.sort(pixels[:: max(1, len(pixels) // (11 * LEVELS))])
    if np.count_nonzero(np.diff(sample)) <= 4 * LEVELS:
        starts = np.flatnonzero(np.append(True, pixels[1:] != pixels[:-1]))
        levels = np.unique(np.concatenate([pixels[starts], STOPS, [1.0]]))
        if len(levels) <= 8 * LEVELS:
            return levels, np.searchsorted(levels, pixels[starts]).repeat(np.diff(starts, append=len(pixels)))
    # Quantiles as levels: any value shared by many pixels is one, and no level holds many others.
    quantiles = sample[:: len(sample) // LEVELS]
    levels = np.unique(
        np.concatenate([np.where(quantiles < 1e-200, 0, quantiles), STOPS, [1.0]])
    )  # or slopes would overflow
    # np.interp starts each search where the last one ended, which suits a smooth picture better than bisection.
    codes = np.interp(pixels, levels, np.arange(len(levels))).astype(int)
    return levels, np.minimum(codes + (levels[codes] < pixels), len(levels) - 1)


def contours(grid: np.ndarray, picture: Picture, level: float) -> tuple[np.ndarray, ...]:
    """The lines along which the grid crosses a level. On a map they end where its colours do."""
    if isinstance(picture, Map):
        grid = np.ma.masked_where(picture.covered(len(grid)) < 0.5, grid)
    lines = contour_generator(picture.axis(0, len(grid)), picture.axis(1, len(grid)), grid).lines(level)
    return tuple(np.asarray(line) for line in lines)


def boundary_lines(
    grid: np.ndarray, picture: Picture, question: Question, cuts: Sequence[float]
) -> tuple[np.ndarray, ...]:
    """The lines along which a grid's decision changes at these thresholds, through places from 0 to 1."""
    if question.positive is not None:
        lines = tuple(line for cut in cuts for line in contours(grid, picture, cut + 1e-12))
    else:
        winners = _classes_in(grid)
        lines = tuple(
            line for code in np.unique(winners)[:-1] for line in contours(1.0 * (winners == code), picture, 0.5)
        )
    return tuple(picture.shares(line).round(4) for line in lines)


def _own_boundary(trained: Trained, plane: Plane, question: Question, grid: np.ndarray) -> tuple[np.ndarray, ...]:
    spec, model = trained.spec, trained.model
    if not (spec and spec.classifier.margin and spec["calibration"] != "none"):
        return ()
    if spec["calibration"] == "sigmoid" and trained.classes == len(trained.codes) == 2 and np.ptp(grid) > 1e-6:
        # Platt's map is monotone, so the zero margin is one contour of the calibrated surface.
        second = float(calibration_map(model)(np.zeros(1))[0])
        return contours(grid[::2, ::2], plane, second if question.positive == 1 else 1 - second)
    inner = uncalibrated(model)

    def predicted(points: np.ndarray) -> np.ndarray:
        return trained.codes[inner.predict(plane.rows(points))].astype(float)

    winners, _ = refine(predicted, plane, tolerance=0, jump=0, size=201)
    drawn = np.unique(winners)[:-1] if question.positive is None else [question.positive]
    return tuple(line for code in drawn for line in contours((winners == code) * 1.0, plane, 0.5))
