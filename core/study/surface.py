"""A model's answer at every pixel of the plane, packed small. This runs in the workers."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from contourpy import contour_generator

from ..evaluation.metrics import decide
from ..evaluation.sweep import STOPS
from ..models.pipeline import uncalibrated
from .fitting import Fit
from .plane import SIZE, Plane
from .refine import Field, probability_grid, refine
from .shortcuts import averaged_members, exact_probabilities, stepped
from .training import Trained

LEVELS = 2048
MOST_WHOLE_CLASSES = 20  # past this, a grid for each class takes too much memory
Scorer = Callable[[np.ndarray], np.ndarray]  # from points to a column of probabilities for each class


@dataclass(frozen=True, eq=False)
class Question:
    """What is asked of the probabilities: one class's, or else which class wins."""

    positive: int | None
    costs: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Surface:
    """16-bit codes, row by row from the bottom.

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
        codes = np.frombuffer(zlib.decompress(self.deflated), dtype="<u2").cumsum(dtype=np.uint16)
        return codes.reshape(round(len(codes) ** 0.5), -1)


def model_surface(fit: Fit, plane: Plane, question: Question, size: int = SIZE) -> Surface:
    trained = fit.trained
    grid, complete = model_grid(trained, plane, question, size)
    return pack(grid, question, complete, _own_boundary(trained, plane, question, grid))


def known_surface(scorer: Scorer, plane: Plane, question: Question) -> Surface:
    grid, complete = scorer_grid(scorer, plane, question)
    return pack(grid, question, complete)


def model_grid(trained: Trained, plane: Plane, question: Question, size: int = SIZE) -> tuple[np.ndarray, bool]:
    def scorer(points: np.ndarray) -> np.ndarray:
        return trained.probabilities(plane.rows(points), trained.model)

    if question.positive is not None and (members := averaged_members(trained)):
        grids, complete = zip(*(model_grid(member, plane, question, size) for member in members), strict=True)
        return np.mean(grids, axis=0), all(complete)
    grid = _whole_grid(trained, plane, question, size)
    if grid is None:
        grid = stepped(trained, plane, size, _field(scorer, plane, question))
    return scorer_grid(scorer, plane, question, size) if grid is None else (grid, True)


def scorer_grid(scorer: Scorer, plane: Plane, question: Question, size: int = SIZE) -> tuple[np.ndarray, bool]:
    field = _field(scorer, plane, question)
    if question.positive is not None:
        return probability_grid(field, plane, size)
    return refine(field, plane, tolerance=8, jump=256, size=size)


def _whole_grid(trained: Trained, plane: Plane, question: Question, size: int) -> np.ndarray | None:
    if question.positive is not None:
        if not (column := np.flatnonzero(trained.codes == question.positive).tolist()):
            return np.zeros((size, size))
        return None if (own := exact_probabilities(trained, plane, size, column)) is None else own[0]
    columns = list(range(len(trained.codes)))
    if trained.classes > MOST_WHOLE_CLASSES or (own := exact_probabilities(trained, plane, size, columns)) is None:
        return None
    scores = np.zeros((size**2, trained.classes))
    scores[:, trained.codes] = own.reshape(len(columns), -1).T
    return _winner(scores, question).reshape(size, size)


def _field(scorer: Scorer, plane: Plane, question: Question) -> Field:
    """The answer to the question, worked out for few enough points at a time to fit in memory."""
    step = max(50, 4_000_000 // (2 if plane.typical is None else max(plane.typical.shape[1], 100)))

    def answer(points: np.ndarray) -> np.ndarray:
        scores = scorer(points)
        return _winner(scores, question) if question.positive is None else scores[:, question.positive]

    return lambda points: np.concatenate([answer(points[at : at + step]) for at in range(0, len(points), step)])


def _winner(scores: np.ndarray, question: Question) -> np.ndarray:
    """Classes lie 1,024 apart, so that refinement sees a change of class as a jump."""
    winner = decide(scores, question.costs)
    return 1024.0 * winner + 255 * scores[np.arange(len(scores)), winner]


def pack(grid: np.ndarray, question: Question, complete: bool, own_boundary: tuple[np.ndarray, ...] = ()) -> Surface:
    levels = None
    if question.positive is None:
        winner = np.rint((grid - 128) / 1024)
        codes = 256 * winner + (grid - 1024 * winner).clip(0, 255).round()
    else:
        levels, codes = _levelled(grid.ravel())
    steps = np.diff(codes.astype(np.uint16).ravel(), prepend=np.uint16(0))
    return Surface(zlib.compress(steps.astype("<u2").tobytes(), 1), levels, complete, own_boundary)


def _levelled(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Levels that include every stop, and each pixel's code."""
    sample = np.sort(pixels[:: max(1, len(pixels) // (11 * LEVELS))])
    if np.count_nonzero(np.diff(sample)) <= 4 * LEVELS:
        starts = np.flatnonzero(np.append(True, pixels[1:] != pixels[:-1]))
        levels = np.unique(np.concatenate([pixels[starts], STOPS, [1.0]]))
        if len(levels) <= 8 * LEVELS:
            return levels, np.searchsorted(levels, pixels[starts]).repeat(np.diff(starts, append=len(pixels)))
    # Quantiles as levels: any value shared by many pixels is one, and no level holds many others.
    own = sample[:: len(sample) // LEVELS]
    levels = np.unique(np.concatenate([np.where(own < 1e-200, 0, own), STOPS, [1.0]]))  # or slopes would overflow
    # np.interp starts each search where the last one ended, which suits a smooth picture better than bisection.
    codes = np.interp(pixels, levels, np.arange(len(levels))).astype(int)
    return levels, np.minimum(codes + (levels[codes] < pixels), len(levels) - 1)


def contours(grid: np.ndarray, plane: Plane, level: float) -> tuple[np.ndarray, ...]:
    """The lines on the plane along which the grid crosses a level."""
    lines = contour_generator(plane.axis(0, len(grid)), plane.axis(1, len(grid)), grid).lines(level)
    return tuple(np.asarray(line) for line in lines)


def _own_boundary(trained: Trained, plane: Plane, question: Question, grid: np.ndarray) -> tuple[np.ndarray, ...]:
    spec, model = trained.spec, trained.model
    if not (spec and spec.classifier.margin and spec["calibration"] != "none"):
        return ()
    if spec["calibration"] == "sigmoid" and trained.classes == len(trained.codes) == 2 and np.ptp(grid) > 1e-6:
        # Platt's map is monotone, so the zero margin is one contour of the calibrated surface.
        second = float(model.calibrated_classifiers_[0].calibrators[0].predict(np.zeros(1))[0])
        return contours(grid[::2, ::2], plane, second if question.positive == 1 else 1 - second)
    inner = uncalibrated(model)
    winners, _ = refine(lambda points: trained.codes[inner.predict(plane.rows(points))] * 1.0, plane, 0, 0, size=201)
    drawn = np.unique(winners)[:-1] if question.positive is None else [question.positive]
    return tuple(line for code in drawn for line in contours((winners == code) * 1.0, plane, 0.5))
