from dataclasses import replace

import numpy as np
import pytest

from boundarylab.core.analyses.data_summary import preview
from boundarylab.core.board.brush import brush_for, painted_table
from boundarylab.core.comparison.running import run
from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.painting import MOST_POINTS, Painting, TooFewPoints
from boundarylab.core.data.sources import Builtin, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment, FeatureView, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache

MODELS = lineup([ModelSpec("gaussian_nb")])
SPOTS = np.random.default_rng(0).random((60, 2))


@pytest.fixture
def files(clouds):
    own, other = clouds({"<=50K": 50, ">50K": 30}), clouds({"<=50K": 5, ">50K": 40}, seed=1)
    return {"own": own, "other": other}


@pytest.fixture
def start(files):
    def begin(source, **parts):
        experiment = Experiment(source, models=MODELS, **parts)
        if isinstance(source, Canvas):
            brush = brush_for(experiment, run(Experiment(models=()), {}, JobCache()))
            experiment = brush.stroke(brush.stroke(experiment, 0, SPOTS[20:40]), 1, SPOTS[40:])
        return run(experiment, files, JobCache())

    return begin


@pytest.fixture
def paint(files):
    def stroke(comparison, code, spots):
        experiment = comparison.experiment
        return run(brush_for(experiment, comparison).stroke(experiment, code, spots), files, JobCache())

    return stroke


def roles(comparison):
    """By each point's place: its class, its side of the split, and the folds that fit and score it."""
    split, dataset = comparison.problem.split, comparison.problem.dataset
    table = dataset.features.assign(y=dataset.y)
    parts = [split.train, split.scored, split.test, *(rows for fold in split.folds for rows in fold)]
    return {tuple(row): [i in rows for rows in parts] for i, row in enumerate(table.to_numpy().tolist())}


UPLOAD = Upload("own.csv", "own")
CASES = {
    f"{source.kind}-{mode}": (source, Splitting(mode))
    for source in (Generated(rows=80), UPLOAD, Canvas())
    for mode in ("holdout", "cv", "train")
} | {"test file": (UPLOAD, Splitting("file", test_file=Upload("other.csv", "other")))}


@pytest.mark.parametrize(("source", "split"), CASES.values(), ids=CASES)
def test_painting_and_erasing_leave_all_else_in_place(start, paint, source, split):
    first = start(source, split=split)
    # Enough of the positive class to make it the commoner.
    added = paint(first, first.positive_index, np.random.default_rng(1).random((70, 2)))
    erased = paint(added, None, [(x, y) for x in np.linspace(0.2, 0.8, 15) for y in (0.45, 0.5, 0.55)])
    again = paint(erased, 0, [(0.0, 1.0)])
    before, more, fewer, last = map(roles, (first, added, erased, again))
    assert len(more) == len(before) + 70
    assert len(last) == len(fewer) + 1 < len(more)
    assert before.items() <= more.items()
    assert fewer.items() <= more.items()
    assert fewer.items() <= last.items()
    for later in (added, erased, again):
        assert (later.positive, later.pictures.plot_data.plane.bounds) == (
            first.positive,
            first.pictures.plot_data.plane.bounds,
        )
        assert later.measures(later.chosen).confusion.sum() == len(later.problem.split.scored)


@pytest.mark.parametrize("source", [Generated(rows=80), UPLOAD], ids=["generated", "upload"])
def test_the_painted_data_holds_the_painted_points_and_no_sealed_row(start, paint, source):
    first = start(source)
    rows, sealed = first.problem.dataset.features.index, first.problem.split.test
    table = painted_table(paint(first, 0, SPOTS))
    assert len(sealed) and table.index.intersection(rows[sealed]).empty
    assert len(table) == len(rows) - len(sealed) + len(SPOTS)


def test_erasing_sealed_rows_does_not_bring_them_into_the_preview(start, paint):
    first = start(UPLOAD)
    sealed = first.problem.dataset.features.index[first.problem.split.test]
    erased = paint(first, None, [(x, y) for x in np.linspace(0, 1, 30) for y in (0.45, 0.5, 0.55)])
    assert len(sealed.intersection(erased.experiment.painting.erased))
    assert preview(erased.prepared.table, erased).index.intersection(sealed).empty


def test_painted_points_are_never_sealed_and_a_quarter_of_them_score(start, paint):
    first = start(Generated(rows=80))
    before, after = first.problem.split, paint(first, 0, SPOTS).problem.split
    assert after.test.tolist() == before.test.tolist()
    assert len(after.scored) - len(before.scored) == pytest.approx(15, abs=1)


@pytest.mark.parametrize("axes", [("x1", "x2"), ("x2", "x1"), ("X1", "X2")])
@pytest.mark.parametrize("source", [Generated(rows=80, stretch=1000), Canvas()], ids=["generated", "canvas"])
def test_a_point_lands_under_the_brush_and_the_eraser_finds_it(start, paint, source, axes):
    first = start(source, view=FeatureView(axes=axes))
    added = paint(first, 1, [(0.02, 0.97)])
    low, high = np.array(added.pictures.plot_data.plane.bounds).T
    assert (added.pictures.plot_data.plane.points[-1] - low) / (high - low) == pytest.approx([0.02, 0.97], abs=0.003)
    assert added.problem.dataset.y[-1] == 1
    assert set(roles(paint(added, None, [(0.0, 1.0)]))) <= set(roles(first))


def test_erasing_the_earliest_rows_leaves_a_date_split_that_works(files, clouds):
    files["own"] = clouds({"a": 40, "b": 40}).assign(day=np.arange(80.0) // 2)
    split, painting = Splitting("cv", date="day"), Painting(erased=tuple(range(14)))
    comparison = run(
        Experiment(UPLOAD, TargetSpec("y"), split=split, models=MODELS, painting=painting), files, JobCache()
    )
    assert comparison.measures(comparison.chosen).confusion.sum() == len(comparison.problem.split.scored)


def test_a_canvas_waits_for_two_classes():
    points = tuple((float(n), 1.0, "A", n) for n in range(9))
    with pytest.raises(TooFewPoints):
        run(Experiment(Canvas(), painting=Painting(points)), {}, JobCache())


@pytest.mark.parametrize(
    ("source", "view"), [(Builtin("iris"), "all"), (Builtin("iris"), "pair"), (Generated(), "pca"), (Canvas(), "pca")]
)
def test_only_a_picture_of_the_whole_data_can_be_painted_on(start, source, view):
    comparison = start(source, view=FeatureView(view))
    assert brush_for(comparison.experiment, comparison) is None


def test_a_full_painting_and_a_stray_stroke_are_refused(start, paint):
    first = start(Generated(rows=80))
    with pytest.raises(InputError, match="Erase some first"):
        paint(first, 0, np.zeros((MOST_POINTS + 1, 2)))
    with pytest.raises(InputError, match="Paint it again"):
        paint(first, 2, [(0.5, 0.5)])
    with pytest.raises(InputError, match="Clear the painting"):
        run(replace(paint(first, 0, SPOTS).experiment, source=Generated(noise_columns=1)), {}, JobCache())
