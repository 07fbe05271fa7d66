"""A seeded walk over pages, data, models, pictures and Undo. BOUNDARYLAB_WALKS=200 takes many more."""

import os
import random

import numpy as np
import pytest

from boundarylab.core.analyses.tuning import space
from boundarylab.core.board.threshold_table import threshold_table
from boundarylab.core.cli import options
from boundarylab.core.data.sources import named_source
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.registry import CLASSIFIERS
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.workers import InProcess
from boundarylab.core.workspace import inbox
from tests.scripts import script_of
from tests.sweeps import sweep

WALKS, STEPS = int(os.environ.get("BOUNDARYLAB_WALKS", 6)), 28
PAGES = ("compare", "data", "tune", "inspect", "inspect", "explain", "explain", "decide", "decide", "triage", "learn")
PAGES += ("class",)
EDITS = [{"undo": True}, {"redo": True}, {"threshold": 0.3}, {"miss": 4}, {"reading": "share"}]
EDITS += [{"undo": True}, *({"view": {"kind": kind}} for kind in ("map", "all", "pca"))]
DATA = (
    "moons:rows=80",
    "blobs:rows=90,classes=4",
    "overlapping:rows=70",
    "spam:rows=60",
    "tennis",
    "xor:rows=40,noise_columns=60",
)
KINDS = "selectbox select_slider toggle button button_group number_input text_input multiselect slider".split()  # noqa: SIM905
# These make a walk slow, and nothing more.
SLOW = (
    "rows",
    "n_estimators",
    "max_iter",
    "polynomial",
    "budget",
    "tile-",
    "dataset",
    "folds",
    "find-best",
    "best-seconds",
)
QUICK = {"random_forest": 5, "bagging": 3, "adaboost": 4, "gradient_boosting": 4, "xgboost": 4}
# What a library says when our own checks have missed something.
RAW = ("index", "shape", "attribute", "object", "array", "Error", "operand", "argument")


def widgets(app):
    found = [(kind, widget) for kind in KINDS for widget in app.get(kind) if widget.key and not widget.disabled]
    return [(kind, widget) for kind, widget in found if not any(word in widget.key for word in SLOW)]


def touch(kind, widget, rng):
    if kind in ("button", "toggle"):
        widget.set_value(not widget.value)
    elif kind == "number_input":
        widget.set_value(rng.choice([0, 1, 2] if isinstance(widget.value, int) else [0, 0.001, 0.3, 1, 7, -1]))
    elif kind == "text_input":
        widget.set_value(rng.choice(["", "0", "0.3", "7", "-1", "nan", "a word"]))
    elif kind == "slider":
        widget.set_value(rng.randint(int(widget.min), int(widget.max)))
    elif kind == "multiselect":
        widget.set_value(rng.sample(widget.options, min(len(widget.options), rng.randint(0, 2))))
    elif widget.options:
        widget.set_value(rng.choice(widget.options))


def check_agreement(work, command, path, trail):
    """What a card and the leaderboard look up at the threshold in force, against the command line on the saved file."""
    comparison = work.comparison
    if all(model.error for model in comparison.models):
        return
    path.write_bytes(stored.to_file(comparison.experiment, work.files))
    printed = command("compare", "--experiment", path, "--json").json["models"]
    for model, theirs in zip(comparison.runs, printed, strict=True):
        assert model.error == theirs["error"], trail
        if not model.error:
            table = threshold_table(comparison, model)
            stop = list(table["stops"]).index(comparison.threshold_of(model)) if comparison.two_class else 0
            assert list(table["confusion"][stop]) == list(np.ravel(theirs["confusion"])), trail
            for name, series in table["metrics"].items():
                shown = np.array(series["value"][min(stop, len(series["value"]) - 1)], float)
                assert shown == pytest.approx(np.array(theirs["metrics"][name], float), rel=1e-5, nan_ok=True), trail


@pytest.mark.parametrize("seed", sweep(range(WALKS), 1))
def test_a_random_walk_meets_no_traceback_and_no_disagreement(visit, seed, monkeypatch, command, tmp_path):
    monkeypatch.setattr(space, "worth_trying", lambda parameter, every=space.worth_trying: every(parameter)[:2])
    monkeypatch.setattr(options, "open_workers", lambda *_: InProcess())
    rng, trail, checked = random.Random(seed), [], []
    names = rng.sample(sorted(CLASSIFIERS), 3)
    specs = [ModelSpec.parse(f"{name}:n_estimators={QUICK[name]}" if name in QUICK else name) for name in names]
    start = Experiment(named_source(DATA[seed % len(DATA)]), models=lineup(specs), seed=seed)
    visit.follow(stored.to_link(start))
    assert visit.work.experiment == start

    for step in range(STEPS):
        if step % 4 == 0:
            trail.append(page := rng.choice(PAGES))
            visit.open(page)
        elif step % 4 == 3:
            trail.append(edit := rng.choice(EDITS))
            inbox.take(visit.work, edit)
            visit.run()
        elif shown := widgets(visit.app):
            main = [own for own in shown if own[0] == "button_group"]
            kind, widget = rng.choice(main if main and step % 4 == 1 else shown)
            touch(kind, widget, rng)
            trail.append(widget.key)
            visit.run()
        work = visit.work
        for _, run in work.searches.values():
            run.wait()
            assert "went wrong" not in run.error, trail
        for key, part in work.board.parts.items():
            part.encode(key)
        jobs = [job for held in work.held.values() for job in held] + [c.fit for c in work.comparison.runs]
        assert [job.error for job in jobs if job.failed and any(word in job.error for word in RAW)] == [], trail
        assert stored.from_link(work.link) == (work.draft or work.experiment), trail
        if work.comparison.experiment not in checked:
            checked.append(work.comparison.experiment)
            check_agreement(work, command, tmp_path / "walk.json", trail)
    compile(script_of(work.comparison, work.files), "script", "exec")
