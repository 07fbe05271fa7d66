"""People keep their links and files, so those in version_1/ must open in every later version. Never rewrite them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from boundarylab.core.comparison.running import run
from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.painting import Painting
from boundarylab.core.data.simulated import Simulated
from boundarylab.core.data.sources import Builtin, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.data.table import Reading
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.openings import Opening
from boundarylab.core.experiment.settings import Entry, Experiment, FeatureView
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from tests.scripts import script_of

FOLDER = Path(__file__).parent / "version_1"
LDA = (Entry(0, "LDA", ModelSpec("lda")),)
LINKED = [
    Experiment(
        Generated("blobs", rows=90, noise=0.3, classes=3, balance=0.2, label_noise=0.05, stretch=2, noise_columns=0),
        view=FeatureView("all", ("x2", "x1")),
        split=Splitting("cv", validation=0.25, test=0.1, folds=3, duplicates_together=True),
        models=(
            Entry(0, "Curved", ModelSpec.parse("logistic:C=inf,polynomial=2")),
            Entry(1, "Bayes", ModelSpec.parse("gaussian_nb:priors=0.5+0.3+0.2")),
        ),
        decision=Decision(threshold=0.25, matrix=((0, 1, 2), (3, 0, 1), (5, 1, 0))),
        painting=Painting(((0.5, 0.25, "C", 3),), erased=(4, 9)),
        best_possible=True,
        seed=5,
        chosen=1,
        pinned=("data.noise",),
    ),
    Experiment(
        Builtin("wine"),
        TargetSpec("alcohol", cut=13),
        FeatureView("pca"),
        Splitting(date="magnesium"),
        LDA,
        Decision(miss_column="hue"),
    ),
    Experiment(
        Builtin("iris"),
        TargetSpec(scores=("petal width (cm)",)),
        FeatureView("all"),
        models=(),
        decision=Decision(threshold=1.7),
    ),
    Experiment(
        Simulated("overlapping", rows=100, noise=0.3),
        TargetSpec("science", labels=("sport", "politics", "science")),
        FeatureView("all"),
        split=Splitting(group="x1"),
        models=LDA,
    ),
    Experiment(
        Canvas(classes=2, size=20),
        view=FeatureView("all"),
        split=Splitting("train"),
        models=LDA,
        painting=Painting(((1, 1, "A", 0), (2, 4, "A", 1), (4, 2, "A", 2), (9, 9, "B", 0), (8, 12, "B", 1))),
    ),
]
MATRICES = [
    [[[22, 8, 1], [4, 24, 3], [0, 8, 9]], [[21, 10, 0], [4, 25, 2], [0, 9, 8]]],
    [[[10, 2], [3, 17]]],
    [[[99, 1], [5, 45]]],
    [[[6, 4], [5, 5]]],
    [[[3, 0], [0, 2]]],
]


def as_in_format_1(experiment):
    split = replace(experiment.split, checked=False, duplicates_together=bool(experiment.split.duplicates_together))
    task = replace(experiment.task, pool_levels=True, by_rarity=True, rare_levels_apart=True, rules=2)
    experiment = experiment.deciding(one_threshold=bool(experiment.decision.miss_column))
    if experiment.chosen is None:
        experiment = replace(experiment, chosen=next((entry.slot for entry in experiment.models), 0))
    return replace(
        experiment, split=replace(split, mode=split.way, seed_seals=True), task=task, sizing="fixed", offered=()
    )


@pytest.fixture
def check(execute, matrices):
    """The board gives these matrices, and so does plain scikit-learn, through the exported script."""

    def checked(experiment, files, expected):
        comparison = run(experiment, files, JobCache())
        assert [comparison.measures(model).confusion.tolist() for model in comparison.models] == expected
        assert matrices(execute(script_of(comparison, files, dict.fromkeys(files)))) == expected

    return checked


@pytest.mark.parametrize("line", range(len(LINKED)))
def test_a_link_of_version_1_opens_as_it_did(check, line):
    experiment = stored.from_link((FOLDER / "links.txt").read_text().split()[line])
    assert experiment == as_in_format_1(LINKED[line])
    check(experiment, {}, MATRICES[line])


@pytest.mark.parametrize(("named", "axes"), [({}, None), ({"view": {"axes": ["ash", "hue"]}}, ("ash", "hue"))])
def test_a_hand_written_file_of_version_1_that_names_no_kind_of_view_keeps_its_slice(named, axes):
    plain = {"source": {"kind": "builtin", "name": "wine"}} | named
    experiment, _ = stored.from_file(json.dumps({"format": stored.FORMAT, "version": 1, "experiment": plain}).encode())
    assert experiment.view == FeatureView("all", axes)


def test_a_file_of_version_1_opens_as_it_did(check):
    experiment, files = stored.from_file((FOLDER / "experiment.json").read_bytes())
    reading = Reading(";", 2, ",", "cp1252", missing=("-",), kinds=(("price", "number"),), day_first=True, rules=1)
    own, later = files
    expected = Experiment(
        Upload("orchard.csv", own, reading),
        TargetSpec("grade", ("Größe", "weight"), groups=(("A", "B"),), dropped=("spoilt",)),
        FeatureView("pair", ("weight", "Größe")),
        Splitting("file", folds=3, test_file=Upload("orchard-later.csv", later, reading)),
        (
            Entry(2, '"; import os', ModelSpec.parse("knn:n_neighbors=3,scale=minmax,text=counts")),
            Entry(0, "Vote", ModelSpec.parse("voting:members=(lda:text=counts)+(knn:n_neighbors=5,text=counts)")),
        ),
        Decision(
            "<b>C</b>",
            True,
            false_alarm=2,
            miss=3,
            rule="recall",
            level=0.75,
            shared=True,
            prevalence=0.3,
            confidence=0,
        ),
        Painting(((6.1, 101, "<b>C</b>", 0), (7, 128, "=D", 0)), erased=(1,)),
        seed=11,
        chosen=0,
        openings=(Opening("0a1b2c3d", old_choice="4e5f6a7b", version=1),),
        pinned=("2.n_neighbors",),
    )
    assert experiment == as_in_format_1(expected)
    check(experiment, files, [[[10, 5], [1, 4]], [[7, 8], [1, 4]]])
