"""A model's answer at every pixel of the plane, packed small. This runs in the workers."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from contourpy import contour_generator
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline

from ..evaluation.metrics import decide
from ..evaluation.sweep import STOPS
from ..models.pipeline import uncalibrated
from .boxes import paint
from .fitting import Fit
from .plane import SIZE, Plane
from .refine import probability_grid, refine
from .training import Trained

LEVELS = 2048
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

    deflated: bytes
    levels: np.ndarray | None
    complete: bool = True
    own_boundary: tuple[np.ndarray, ...] = ()  # lines on the plane, where calibration has moved the boundary

    @property
    def codes(self) -> np.ndarray:
        codes = np.frombuffer(zlib.decompress(self.deflated), dtype="<u2")
        return codes.reshape(round(len(codes) ** 0.5), -1)


def model_surface(fit: Fit, plane: Plane, question: Question, size: int = SIZE) -> Surface:
    trained = fit.trained
    grid, complete = model_grid(trained, plane, question, size)
    return pack(grid, question, complete, _own_boundary(trained, plane, question, grid))


def known_surface(scorer: Scorer, plane: Plane, question: Question) -> Surface:
    grid, complete = scorer_grid(scorer, plane, question)
    return pack(grid, question, complete)


def model_grid(trained: Trained, plane: Plane, question: Question, size: int = SIZE) -> tuple[np.ndarray, bool]:
    model, spec = trained.model, trained.spec
    boxes = spec and spec.classifier.boxes and spec["polynomial"] == 1 and trained.plan.sets is None
    plain = boxes and isinstance(model, Pipeline) and not isinstance(model[-1], OneVsRestClassifier)
    if not plain or size != SIZE or (question.positive is None and trained.classes > 20):
        return scorer_grid(lambda points: trained.probabilities(plane.rows(points), model), plane, question, size)
    if question.positive is not None:
        column = np.flatnonzero(trained.codes == question.positive).tolist()
        return (paint(model, plane, column)[0] if column else np.zeros((SIZE, SIZE))), True
    scores = np.zeros((SIZE**2, trained.classes))
    scores[:, trained.codes] = paint(model, plane, list(range(len(trained.codes)))).reshape(len(trained.codes), -1).T
    return _winner(scores, question).reshape(SIZE, SIZE), True


def scorer_grid(scorer: Scorer, plane: Plane, question: Question, size: int = SIZE) -> tuple[np.ndarray, bool]:
    def chunked(answer: Callable[[np.ndarray], np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
        step = max(50, 4_000_000 // (2 if plane.typical is None else max(plane.typical.shape[1], 100)))
        return lambda points: np.concatenate(
            [answer(scorer(points[start : start + step])) for start in range(0, len(points), step)]
        )

    if question.positive is not None:
        return probability_grid(chunked(lambda scores: scores[:, question.positive]), plane, size)
    return refine(chunked(lambda scores: _winner(scores, question)), plane, tolerance=8, jump=256, size=size)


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
        # Quantiles as levels: any value shared by many pixels is one, and no level holds many others.
        ordered = np.sort(grid, axis=None)
        distinct = ordered[np.diff(ordered, append=np.inf) > 0]
        own = distinct if len(distinct) <= 8 * LEVELS else ordered[:: len(ordered) // LEVELS]
        levels = np.unique(np.concatenate([own, STOPS, [1.0]]))
        codes = np.searchsorted(levels, grid, side="left")
    return Surface(zlib.compress(codes.astype("<u2").tobytes(), 1), levels, complete, own_boundary)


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
