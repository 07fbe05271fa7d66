"""What a release wrote, in released/, must work in every later one. Never rewrite those files."""

import json
import re
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from boundarylab.core.analyses.deciding.sealed import seal_of, sealed_measures
from boundarylab.core.classroom import members, polls
from boundarylab.core.classroom.store import FILE_NAME, Store
from boundarylab.core.comparison.running import run
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.lessons.lesson import read_lessons
from boundarylab.core.runtime.jobs import JobCache

RELEASES = sorted((Path(__file__).parent / "released").iterdir())
LINKS = {
    folder / name: link
    for folder in RELEASES
    for name, link in map(str.split, (folder / "links.txt").read_text().splitlines())
}
FIRST, SECOND = (Path(__file__).parent / "released" / commit for commit in ("1e94aa1", "bec8588"))


def named(path):
    return f"{path.parent.name}-{path.name}"


def holds(now, then):
    """Whether every value that was stored is there, beside whatever later releases have added."""
    if isinstance(then, dict):
        if "chosen" in then and then["chosen"] not in (slots := [model["slot"] for model in then["models"]]):
            then = then | {"chosen": slots[0]}  # that meant the first model, which is now named
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    if isinstance(then, str) and "calibration=" in then:  # a model's spec, which has gained settings
        return re.sub(r",text=\w+|,solver=auto", "", now) == then
    return now == then


@pytest.mark.slow
@pytest.mark.parametrize("path", LINKS, ids=named)
def test_an_experiment_gives_the_matrices_that_it_gave(path):
    experiment, files = stored.from_file(path.with_suffix(".json").read_bytes())
    assert stored.from_link(LINKS[path]) == experiment
    job_cache, then = JobCache(), json.loads(path.with_suffix(".result.json").read_text())
    comparison = run(experiment, files, job_cache)
    assert (list(comparison.classes), comparison.positive if comparison.two_class else None) == (
        then["classes"],
        then["positive"],
    )
    matrices = [comparison.measures(model).confusion.tolist() for model in comparison.runs]
    assert matrices == [model["confusion"] for model in then["models"]]
    seal = seal_of(comparison, files, job_cache)
    assert (seal.openings, seal.current) == ((1, True) if "test" in then else (0, False))
    if "test" in then:
        test = sealed_measures(comparison, comparison.chosen, job_cache).result()
        assert test.confusion.tolist() == then["test"]["confusion"]


@pytest.mark.parametrize("name", ["shops", "budget", "iris", "pinned"])
def test_an_experiment_that_is_saved_again_keeps_its_settings_runs_and_pins(name):
    data = (SECOND / f"{name}.json").read_bytes()
    saved, then = stored.read_file(data), json.loads(data)
    again = stored.to_file(saved.experiment, saved.files, marked=saved.marked, pins=saved.pins)
    del then["version"], then["experiment"]["openings"]  # they have a new form, and the test above counts them
    assert holds(json.loads(again), then)
    reopened = stored.read_file(again)
    assert (reopened.experiment, reopened.marked, reopened.pins) == (saved.experiment, saved.marked, saved.pins)


def test_a_saved_model_answers_as_it_did(fresh_python, tmp_path):
    (program := tmp_path / "answer.py").write_text(
        f"""
from pathlib import Path
import numpy as np, pandas as pd, skops.io
from boundarylab.core import read_table

for file in sorted(Path({str(FIRST.parent)!r}).glob("*/*.skops")):
    model = skops.io.load(file, trusted=skops.io.get_untrusted_types(file=file))
    new = read_table(file.with_name("new.csv"), **({{}} if file.parent.name == {FIRST.name!r} else {{"like": model}}))
    then = pd.read_csv(file.with_suffix(".answers.csv"))
    same = np.allclose(model.predict_proba(new), then[["P(no)", "P(yes)"]])
    print(same and model.predict(new).tolist() == then["predicted"].tolist())
"""
    )
    assert fresh_python(program).split() == ["True"] * 8


@pytest.mark.parametrize("folder", RELEASES, ids=named)
def test_a_script_prints_what_it_printed(execute, monkeypatch, folder):
    monkeypatch.chdir(folder)
    assert execute((folder / "script.py").read_text()) == (folder / "script.out").read_text()


def test_a_lesson_opens():
    lessons, faults = read_lessons(FIRST / "lessons")
    assert not faults and lessons[0].experiment.models


def test_a_class_opens_with_its_students_and_their_guesses(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as db, db:
        db.executescript((SECOND / "classes.sql").read_text())
        db.execute("UPDATE classes SET touched = ?", [time.time()])
    store = Store(tmp_path)
    assert members.students(store, "teacher") == ["First", "Second"]
    assert polls.current(store, "teacher").tally == {"1": 1, "50": 1}
    assert [polls.current(store, browser).mine for browser in ("first", "second")] == ["50", "1"]


def test_an_experiment_keeps_its_rows_and_classes_though_its_file_would_now_be_refused_or_read_otherwise():
    rows = [f"{n % 7}.5,{('AA', 'aa')[n % 2]},{('low', 'medium', 'high')[n % 3]}" for n in range(60)] + [
        "1,AA,low,low"
    ] * 5
    file = File("old.csv", "\n".join(["x,gene,y", *rows]).encode())
    document = json.loads(
        stored.to_file(replace(Experiment(Upload(file.name, file.digest)), models=()), {file.digest: file})
    )
    document["experiment"]["source"]["reading"] = {"separator": None}
    dataset = run(*stored.from_file(json.dumps(document | {"version": 1}).encode()), JobCache()).problem.dataset
    assert (len(dataset.y), dataset.classes, list(dataset.features)) == (60, ("high", "low", "medium"), ["x"])


# The second release wrote this for the breast cancer table, with "logistic:C=1000,l1_ratio=1", whose test it opened,
# and "voting:members=lda+(logistic:l1_ratio=0.5)".
L1_LINK = (
    "2.eNq9VE1v2zAM_S86dZhROB2CFAF86nXnXYrCoGXaFixLnign3YL-95GKbA-7rydRFD8eKT7eFPklaFTnm3Iw8amagECx1uA0BlWo0bhW1Iux"
    "0Tj1UagINIpDhNBjVGe3WFuoDiEuAWm962V76oNfZn54fStUG_w8Y3u_WGjQ5gfSPnmLrC0Q1QIoK0bE-S7N3tva4iX5dWAJOQx2sfaSLzkPYC"
    "26HsNuAQ2hS--M_2LwKvhzZRPMXCa879CDv67igDZj1d5yq7bqBghbfY1xeyouAqbZ4qrhhDRbEyXj5Ftp8eBtK3AZCljTQjTeqXP5-MS9RYpZ"
    "7NiKgxxz_9ZkbI6bvHBkzQqqo-e_GHADKIHqzljcEaMepfExLAJKsKTe3xRZL0nZyURxUN99bygarQQ7atbYrDm_VIeyLAt7qIPgrg4FabBYUQ"
    "TXQmiL2dtfzk8GLL_xk2mSoaucd1gEbMDKaN2v08JDlX67cmx1yZo0F1VA_mex5aFbQR52kD88z2O_Q7yk-3nCqeGvrx5sC2cagnEj9DndHIzn"
    "pyT_f9hfvj783ba9Z-Xj8TPSF_eOVOS7-Cm_JPRGbSiN842pSkas1wmEHpgosQ5pxjNd0lFztjDx7z7yEE6GKItxYFthy8bMZR_otATWCzEfZb"
    "hzVIlRM2OXya0Wc2CYvBf0FmCCGMz7tqQYnDCvvIv_eGvvIugddvSZkMykmc3TKKaaWc5LCwPQfdOxUSN85I6QaaSEHIZQDEphp-cNtWbzMzoO"
    "KHFe1ak7Pp-eumee9O75dMJD-U29ySY0zq2LdKF1U5L5naCon4vRI_tcg4lYy_64bdRhtfNRXESUjT-2_urWENhPuFVxNXGoeSNS3hwffwC0vS"
    "5p"
)


def test_an_l1_penalty_keeps_its_solver_its_scores_and_its_opening():
    experiment, job_cache = stored.from_link(L1_LINK), JobCache()
    comparison = run(experiment, {}, job_cache)
    losses = [comparison.measures(model).estimates["log_loss"].value for model in comparison.models]
    assert losses == pytest.approx([0.09706873866594912, 0.051033203853334146])
    seal = seal_of(comparison, {}, job_cache)
    assert (seal.openings, seal.current) == (1, True)
    quicker = experiment.tuning(0, experiment.models[0].spec.changed({"solver": "auto"}))
    assert not seal_of(run(quicker, {}, job_cache), {}, job_cache).current
