"""Exact surfaces, from what a classifier declares about its structure."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import issparse
from scipy.special import expit
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline

from ..fitting.training import Trained
from ..models.adapters import Adapter
from ..models.internals import calibration_map, kernel_gamma, voters
from ..models.pipeline import uncalibrated
from .axes import Axes, Axis
from .boxes import paint
from .plane import Plane
from .refine import Field
from .votes import count_votes

MOST_VOTERS = 4000  # past this, the tables of distances take longer than refining does
CHECKED_PIXELS = 32
MOST_ASKED = 0.25  # a shortcut that must ask the model about more of the pixels than this is given up


def exact_probabilities(trained: Trained, plane: Plane, size: int, columns: Sequence[int]) -> np.ndarray | None:
    """Columns of the model's `predict_proba` as [column, row of pixels, column of pixels], if a shortcut applies.

    The shortcuts read the library's inner parts, so some pixels are checked against the model's own answer.
    """
    try:
        grids = _by_shortcut(trained, plane, size, columns)
    except AttributeError:
        return None
    if grids is None:
        return None
    row, column = np.random.default_rng(0).integers(size, size=(2, CHECKED_PIXELS))
    asked = plane.rows(plane.pixels(row, column, size))
    answers = trained.own_probabilities(asked, trained.model).T[list(columns)]
    return grids if np.allclose(grids[:, row, column], answers, rtol=0, atol=1e-4) else None


def _by_shortcut(trained: Trained, plane: Plane, size: int, columns: Sequence[int]) -> np.ndarray | None:
    spec, model, pipeline = trained.spec, trained.model, _plain_pipeline(trained)
    if not (spec and pipeline):
        return None
    shares, margin = _SHARES.get(spec.classifier.shortcut), _MARGINS.get(spec.classifier.shortcut)
    if shares and model is pipeline:
        return shares(pipeline, plane, size, columns)
    if len(trained.codes) > 2 or isinstance(model, Adapter):
        return None
    scores = None
    if shares:
        scores = shares(pipeline, plane, size, columns=[1])
    elif margin:
        scores = margin(pipeline, plane, size)
    if scores is None or not np.isfinite(scores).all():
        return None
    to_probability = expit if model is pipeline else calibration_map(model)
    second = to_probability(scores.ravel()).reshape(size, size).clip(0, 1)
    return np.array([second if column else 1 - second for column in columns])


def averaged_members(trained: Trained) -> list[Trained]:
    """The models whose probabilities this model averages; none unless it is such a committee."""
    spec, pipeline = trained.spec, _plain_pipeline(trained)
    if not (spec and pipeline and pipeline is trained.model and spec.classifier.shortcut == "mean"):
        return []
    members = zip(spec.members, pipeline[-1].estimators_, strict=True)
    return [replace(trained, spec=member, plan=replace(trained.plan, model=model)) for member, model in members]


def stepped(trained: Trained, plane: Plane, size: int, field: Field) -> np.ndarray | None:
    """The field of a model that changes only at known cuts, from one pixel of each cell between them."""
    spec, pipeline = trained.spec, _plain_pipeline(trained)
    if not (spec and pipeline and (spec.classifier.cuts or spec.classifier.inputs == "counts")):
        return None
    axes = Axes.of(pipeline[0], plane, size)
    cuts = spec.classifier.cuts(pipeline[-1]) if spec.classifier.cuts else None
    columns, rows = (np.flatnonzero(np.append(True, _changes(axis, cuts))) for axis in (axes.across, axes.up))
    if len(rows) * len(columns) > MOST_ASKED * size**2:
        return None
    points = np.dstack(np.meshgrid(plane.axis(0, size)[columns], plane.axis(1, size)[rows])).reshape(-1, 2)
    cells = field(points).reshape(len(rows), -1)
    return cells.repeat(np.diff(columns, append=size), axis=1).repeat(np.diff(rows, append=size), axis=0)


def _plain_pipeline(trained: Trained) -> Pipeline | None:
    """The model inside any calibration, if it is the declared estimator behind an encoder that mixes no columns."""
    if trained.spec is None or trained.spec["polynomial"] > 1 or trained.plan.sets is not None:
        return None
    pipeline = uncalibrated(trained.model)
    return None if isinstance(pipeline[-1], OneVsRestClassifier | OneVsOneClassifier | Adapter) else pipeline


def _changes(axis: Axis, cuts: tuple[np.ndarray, np.ndarray] | None) -> np.ndarray:
    """Whether the answer may differ between each pixel and the next. With no cuts, any change of input counts."""
    if cuts is None:
        return np.count_nonzero(np.diff(axis.values, axis=0), axis=1) > 0
    changes = np.zeros(len(axis.values) - 1, dtype=bool)
    for feature, values in zip(axis.features, axis.values.T, strict=True):
        feature_cuts = np.sort(cuts[1][cuts[0] == feature])
        # Libraries differ in the precision that they compare in, and in the side that takes a tie.
        for compared in (values, values.astype(np.float32)):
            changes |= (
                np.diff(feature_cuts.searchsorted(compared, "left") + feature_cuts.searchsorted(compared, "right")) != 0
            )
    return changes


def _boxes(pipeline: Pipeline, plane: Plane, size: int, columns: Sequence[int]) -> np.ndarray | None:
    members = getattr(pipeline[-1], "estimators_", [pipeline[-1]])
    if not hasattr(members[0], "tree_"):
        return None
    trees, features = [member.tree_ for member in members], getattr(pipeline[-1], "estimators_features_", None)
    return paint(trees, features, Axes.of(pipeline[0], plane, size), columns)


def _votes(pipeline: Pipeline, plane: Plane, size: int, columns: Sequence[int]) -> np.ndarray | None:
    model = pipeline[-1]
    if model.weights != "uniform" or model.n_samples_fit_ > MOST_VOTERS:
        return None
    power = {"euclidean": 2, "manhattan": 1}.get(model.effective_metric_, model.p)
    rows, classes = voters(model)
    distances = Axes.of(pipeline[0], plane, size).distances(rows, power)
    if not all(np.isfinite(table).all() for table in distances):
        return None
    votes, tied = count_votes(*distances, classes, model.n_neighbors)
    if len(tied) > MOST_ASKED * size**2:
        return None
    shares = np.array([votes[:, :, column] / model.n_neighbors for column in columns])
    if len(tied):  # only the model knows how it breaks a tie
        row, column = np.divmod(tied, size)
        points = plane.pixels(row, column, size)
        shares[:, row, column] = pipeline.predict_proba(plane.rows(points)).T[list(columns)]
    return shares


def _kernel(pipeline: Pipeline, plane: Plane, size: int) -> np.ndarray | None:
    """The margin between two classes. An RBF kernel is a product of one factor for each axis."""
    model = pipeline[-1]
    if model.kernel != "rbf" or issparse(model.support_vectors_):
        return None
    distances = Axes.of(pipeline[0], plane, size).distances(model.support_vectors_, 2)
    # The floor keeps products clear of subnormal numbers, which are very slow.
    across, up = (np.exp(np.maximum(-kernel_gamma(model) * table, -200)) for table in distances)
    return (up * model.dual_coef_) @ across.T + model.intercept_


def _line(pipeline: Pipeline, plane: Plane, size: int) -> np.ndarray:
    axes, weights = Axes.of(pipeline[0], plane, size), pipeline[-1].coef_[0]
    across, up = ((axis.values - axis.values[0]) @ weights[axis.features] for axis in (axes.across, axes.up))
    return np.add.outer(up + axes.corner @ weights + pipeline[-1].intercept_, across)


# Each gives None where it does not apply. Shares are [class, row, column], and margins [row, column].
_SHARES: dict[str | None, Callable[..., np.ndarray | None]] = {"boxes": _boxes, "votes": _votes}
_MARGINS: dict[str | None, Callable[..., np.ndarray | None]] = {"kernel": _kernel, "line": _line}
