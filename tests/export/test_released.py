"""What a release wrote, in released/, must work in every later one. Never rewrite those files."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from boundarylab.core.analyses.deciding.sealed import seal_of
from boundarylab.core.comparison import results
from boundarylab.core.comparison.running import run
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.lessons.lesson import read_lessons
from boundarylab.core.runtime.jobs import JobCache

FOLDER = Path(__file__).parent / "released"
LINKS = dict(line.split() for line in (FOLDER / "links.txt").read_text().splitlines())


@pytest.mark.parametrize("name", LINKS)
def test_an_experiment_gives_the_matrices_that_it_gave(name):
    experiment, files = stored.from_file((FOLDER / f"{name}.json").read_bytes())
    assert stored.from_link(LINKS[name]) == experiment
    comparison, then = run(experiment, files, JobCache()), json.loads((FOLDER / f"{name}.result.json").read_text())
    now = results.document(comparison)
    assert [model["confusion"] for model in now["models"]] == [model["confusion"] for model in then["models"]]
    seal = seal_of(comparison, files, JobCache())
    assert (seal.openings, seal.current) == ((1, True) if "test" in then else (0, False))


def test_a_saved_model_answers_as_it_did(fresh_python, tmp_path):
    (program := tmp_path / "answer.py").write_text(
        f"""
from pathlib import Path
import numpy as np, pandas as pd, skops.io
from boundarylab.core import read_table

for file in sorted(Path({str(FOLDER)!r}).glob("*.skops")):
    model = skops.io.load(file, trusted=skops.io.get_untrusted_types(file=file))
    new, then = read_table(file.with_name("new.csv")), pd.read_csv(file.with_suffix(".answers.csv"))
    same = np.allclose(model.predict_proba(new), then[["P(no)", "P(yes)"]])
    print(same and model.predict(new).tolist() == then["predicted"].tolist())
"""
    )
    assert fresh_python(program).split() == ["True"] * 5


def test_a_script_prints_what_it_printed(execute, monkeypatch):
    monkeypatch.chdir(FOLDER)
    assert execute((FOLDER / "script.py").read_text()) == (FOLDER / "script.out").read_text()


def test_a_lesson_opens():
    lessons, faults = read_lessons(FOLDER / "lessons")
    assert not faults and lessons[0].experiment.models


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
