"""Which rows of a large table the board works on, and how many of them each model learns from.

All of it follows from the data and the seed, so the results are the same on any machine.
"""

from dataclasses import replace

import numpy as np

from ..data.dataset import MOST_LEVELS, Dataset
from ..data.sampling import stratified_sample
from ..data.splits import RowCounts
from ..data.table import Table
from ..experiment.settings import Sizing
from ..models.effort import Effort, TableShape
from ..models.labels import changes_shown
from ..models.spec import ModelSpec
from .problem import Problem

MOST_SCORED, MOST_SCORES = 20_000, 500_000  # rows; and rows × classes
MOST_POOLED = 100_000
FEW_CLASSES = 10  # among more, some class is always rare, and a larger sample would take too long
SHORTEST_TEXT = 200  # a text counts as at least so many columns
FAIR_ROWS = 10_000  # no model gets fewer, if it can finish with them
SLACK = 1.25  # a sample that would leave out less than a fifth of the rows is not worth drawing
MOST_SECONDS = 15  # that a fit is expected to take, for the sake of those rows
MODEL_BYTES = {"auto": 100 * 2**20, "quick": 100 * 2**20, "full": 2**30, "fixed": np.inf}


def shape_of(dataset: Dataset, table: Table) -> TableShape:
    """What makes a dataset slow to fit: its width once encoded, its classes, and the share of the rarest."""
    columns, classes, distinct = dataset.columns, len(dataset.classes), {c.name: c.distinct for c in table.columns}
    levels = sum(min(distinct[name], MOST_LEVELS) for name in columns.categories) + len(columns.many_levels) * classes
    spaced = slice(None, None, 1 + len(dataset.y) // 1000)
    words = sum(
        max(SHORTEST_TEXT, int(dataset.features[name].iloc[spaced].str.len().mean() / 4)) for name in columns.texts
    )
    y = dataset.strata
    rare = float(np.unique(y, return_counts=True)[1].min() / len(y)) if classes <= FEW_CLASSES else 1.0
    # With many labels, a model is fitted for each.
    outputs = len(dataset.labels.names) + 1 if dataset.labels else classes
    return TableShape(width=len(columns.numbers) + levels + words, classes=outputs, rare_share=rare)


def _most_scored(shape: TableShape) -> int:
    """The most rows to score. It moves in coarse steps, so that leaving a column out seldom changes those rows."""
    by_width = MOST_SCORED
    if shape.width >= SHORTEST_TEXT:
        by_width = 5000 if shape.width < 2000 else 1000
    return int(float(f"{shape.stretched(min(by_width, MOST_SCORES // shape.classes)):.1g}"))


def sized(problem: Problem, table: Table, sizing: Sizing, with_test: bool = False) -> Problem:
    """The problem as the board takes it, which for a large table is a sample of the rows.

    A sample holds no other rows, so it is quick to send to a worker. With `with_test`, it also holds all the test rows.
    """
    split, dataset = problem.split, problem.dataset
    if sizing == "fixed" or split.mode == "given":
        return problem
    shape = shape_of(dataset, table)
    problem = replace(problem, key=problem.key.then(sizing), sizing=sizing, shape=shape)
    if sizing == "full":
        return problem
    y = dataset.strata
    most_scored, overlap = _most_scored(shape), split.mode in ("cv", "train")
    most_fitted = most_scored if overlap else min(Effort().rows_for(shape), MOST_POOLED)
    if sizing == "auto":
        most_fitted = _unless_nearly_all(max(most_fitted, FAIR_ROWS), len(split.train))
        most_scored = max(most_scored, FAIR_ROWS) if _is_small(problem) else most_scored
    train = stratified_sample(split.train, y, most_fitted, problem.seed, floor=2)
    if overlap:
        scored = np.intersect1d(split.scored, train)
    else:
        scored = stratified_sample(split.scored, y, most_scored, problem.seed, floor=1)
    if (len(train), len(scored)) == (len(split.train), len(split.scored)):
        return problem
    if with_test:
        return _cut_down(replace(problem, key=problem.key.then("with test")), train, scored, test=split.test)
    return _cut_down(problem, train, scored, test=split.test[:0])


def _unless_nearly_all(most: int, rows: int) -> int:
    """A limit on so many rows, raised to all of them if it would leave out only a few."""
    return max(most, rows) if rows <= SLACK * most else most


def _is_small(problem: Problem) -> bool:
    """Whether the table has so few training rows that every model should learn from them all."""
    return problem.split.drawn_from is None and len(problem.split.train) <= SLACK * FAIR_ROWS


def _is_plane(problem: Problem) -> bool:
    """Whether the models see at most two dimensions, so that a picture shows all that they do."""
    dataset = problem.dataset
    return problem.projection is not None or (dataset.features.shape[1] <= 2 and not dataset.columns.texts)


def _cut_down(problem: Problem, train: np.ndarray, scored: np.ndarray, test: np.ndarray) -> Problem:
    """The problem with these rows alone, numbered anew."""
    split, dataset, y = problem.split, problem.dataset, problem.dataset.y
    kept = np.unique(np.concatenate([train, scored, test]))
    place = np.full(len(y), -1)
    place[kept] = np.arange(len(kept))
    in_train = np.isin(np.arange(len(y)), train)
    folds = [tuple(place[rows[in_train[rows]]] for rows in fold) for fold in split.folds]
    folds = [fold for fold in folds if all(map(len, fold))]
    if split.mode == "cv":
        scored = kept[np.sort(np.concatenate([held for _, held in folds]))]
    split = replace(
        split,
        train=place[train],
        scored=place[scored],
        test=place[test],
        folds=tuple((fit, held) for fit, held in folds),
        groups=None if split.groups is None else np.unique(split.groups[kept], return_inverse=True)[1],
        drawn_from=RowCounts(train=len(split.train), scored=len(split.scored), total=len(y), sampled=len(scored)),
    )
    dataset = replace(
        dataset,
        features=dataset.features.iloc[kept],
        y=dataset.y[kept],
        labels=dataset.labels and replace(dataset.labels, on=dataset.labels.on[kept]),
        fixed_positive=problem.split.default_positive(dataset),
    )
    return replace(problem, dataset=dataset, split=split)


def suited(problem: Problem, spec: ModelSpec) -> ModelSpec:
    """The spec, switched to the model's engine for large tables if the usual engine could take only a sample."""
    if problem.shape is None or spec.classifier.large is None or not spec.classifier.large.suits(dict(spec.settings)):
        return spec
    # On a plane, the exact model shows its margins and steps, which is what the picture is for.
    if _is_plane(problem) and problem.sizing in ("auto", "quick"):
        return spec
    return replace(spec, large=True) if len(problem.split.train) > _quick_rows(problem, spec) else spec


def _quick_rows(problem: Problem, spec: ModelSpec) -> int:
    """How many rows a model can learn from in about a second."""
    assert problem.shape is not None
    rows = min(each.effort_on(problem.dataset).rows_for(problem.shape) for each in (spec, *spec.members))
    return _within_declared_limit(spec, rows)


def most_rows(problem: Problem, spec: ModelSpec) -> int | None:
    """The most rows that a model trains on before it is given a sample; None if there is no limit."""
    if problem.shape is None:
        return spec.most_rows
    match problem.sizing:
        case "full":
            return None
        case "quick":
            return _quick_rows(problem, spec)
        case "fixed":
            return _within_declared_limit(spec, MOST_SECONDS * _quick_rows(problem, spec))
        case "auto":
            return _automatic_rows(problem, spec)


def _automatic_rows(problem: Problem, spec: ModelSpec) -> int:
    """The default limit on a model's rows: as many as are quick, or `FAIR_ROWS` if it can finish with those."""
    quick = _quick_rows(problem, spec)
    if _is_plane(problem) and not _is_small(problem):
        return quick
    most = _unless_nearly_all(max(quick, min(FAIR_ROWS, MOST_SECONDS * quick)), len(problem.split.train))
    return _within_declared_limit(spec, most) if spec.packages else most  # nothing else is known of another's speed


def _within_declared_limit(spec: ModelSpec, rows: int) -> int:
    """So many rows, or the limit that the model declares if that is lower."""
    return min(rows, spec.most_rows or rows)


def rows_taken(problem: Problem, spec: ModelSpec, offered: int | None = None) -> int:
    """How many rows a model trains on, of so many that are `offered`, or else of the problem's training rows."""
    offered = len(problem.split.train) if offered is None else offered
    return min(offered, most_rows(problem, suited(problem, spec)) or offered)


def seconds(problem: Problem, spec: ModelSpec) -> float:
    """Roughly how many seconds a fit will take at the usual settings, for putting quick fits first."""
    return 0.0 if problem.shape is None else rows_taken(problem, spec) / _quick_rows(problem, suited(problem, spec))


def is_sampled(problem: Problem, specs: list[ModelSpec]) -> bool:
    """Whether any of these models is fitted or scored on only a sample of the rows."""
    rows = len(problem.split.train)
    return problem.split.drawn_from is not None or any(rows_taken(problem, spec) < rows for spec in specs)


def why_slow(problem: Problem, spec: ModelSpec) -> str:
    """The likeliest cause of a fit's running out of time, and the way out."""
    if spec["scale"] == "none" and spec.classifier.scale != "none":
        return "Scaling is off, which slows this model. Switch it on."
    if changes := changes_shown(spec.on(problem.dataset)):
        return f"Its settings ({changes}) ask for more work than the defaults. Try milder ones."
    rows, columns = rows_taken(problem, spec), problem.dataset.features.shape[1]
    return (
        f"{rows:,} rows of {columns:,} columns and {len(problem.dataset.classes)} classes took it longer than that. "
        "Leave columns out, or choose a quicker model."
    )
