"""An exported script is run, and must print the board's matrices."""

import ast
import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.comparison.running import run
from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.painting import Painting
from boundarylab.core.data.sources import PASTED, File, Upload
from boundarylab.core.experiment import stored
from boundarylab.core.models.registry import CLASSIFIERS
from boundarylab.core.problems import sizing
from boundarylab.core.runtime.jobs import JobCache
from tests.scripts import script_of

pytestmark = pytest.mark.slow

MIXED = "shop.csv --features age,spend,plan"
TWO, THREE = f"{MIXED} --target churn", f"{MIXED} --target tier"


@pytest.fixture(autouse=True)
def files(tmp_path, shop):
    shop.to_csv(tmp_path / "shop.csv", index=False)
    shop[:100].to_csv(tmp_path / "first.csv", index=False)
    later = shop[100:].assign(churn=shop["churn"].str.upper(), plan=shop["plan"].replace("pro", "gold"))
    later.iloc[:, ::-1].rename(columns={"age": "Age"}).to_csv(tmp_path / "later.csv", index=False)


@pytest.fixture
def check(execute, matrices):
    def checked(comparison, files, paths=None):
        assert [model.error for model in comparison.models] == [None] * len(comparison.models)
        source = script_of(comparison, files, paths)
        assert matrices(execute(source)) == [comparison.measures(r).confusion.tolist() for r in comparison.models]
        return source

    return checked


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("data", [f"{TWO} --cost-fn 2", THREE], ids=["two", "three"])
def test_every_classifier_gives_a_short_script_with_the_boards_matrix(compared, check, name, data):
    source = check(*compared(*data.split(), "--evaluate", "holdout", "--model", name))
    assert len(source.splitlines()) < (110 if name == "voting" else 65)
    assert max(map(len, source.splitlines())) <= 120
    own = [n for n in ast.parse(source).body if isinstance(n, ast.ImportFrom) and n.module.startswith("boundarylab")]
    assert {node.module for node in own} <= {"boundarylab.core.estimators"}
    assert not own or name not in ("logistic", "knn", "tree", "lda", "mlp", "random_forest", "xgboost")


@pytest.mark.parametrize(
    "options",
    [
        f"{TWO} --evaluate cv",
        f"{THREE} --evaluate cv --folds 3 --model logistic:rebalance=smote",
        f"{TWO} --evaluate train",
        "first.csv --features age,spend,plan --target churn --test-file later.csv",
        f"{TWO} --group store --evaluate cv",
        f"{TWO} --date joined",
        f"{TWO} --date joined --evaluate cv",
        f"{TWO} --view pca",
        f"{TWO} --view lda --evaluate cv",
        f"{THREE} --view lda --model id3 --model multinomial_nb",
        f"{TWO} --view pair --axes spend,age",
        f"{MIXED} --target stars",
        f"{MIXED} --target stars --cut 2.5",
        f"{MIXED} --target stars --merge 1,2 --drop 5",
        "shop.csv --features age,churn --target plan",
        "shop.csv --features age,plan --target spend --cut 50",
        "shop.csv --features note,age --target churn --model multinomial_nb --model c45",
        "shop.csv --features joined,age --target churn",
        f"{TWO} --positive stay --threshold 0.7",
        f"{THREE} --positive mid --threshold 0.3",
        f"{THREE} --cost-matrix 0,9,9/1,0,1/1,4,0",
        f"{THREE} --model svm:multiclass=ovo --model logistic:multiclass=ovr,polynomial=2,scale=minmax",
        f"{THREE} --model knn:n_neighbors=1,multiclass=ovr --model tree:multiclass=ovr --positive low --threshold 0.2",
        f"{TWO} --rule f1",
        f"{TWO} --miss-column age",
        f"{TWO} --prevalence 0.1",
        *(
            f"{TWO} --model gaussian_nb:rebalance={how} --model c45:rebalance={how} --model knn:rebalance={how}"
            for how in ("weights", "oversample", "undersample", "smote")
        ),
        f"{TWO} --model svm:calibration=sigmoid --model logistic:calibration=isotonic,rebalance=weights,C=inf",
        f"{THREE} --model logistic:l1_ratio=0.5,rebalance=weights --model logistic:l1_ratio=1,multiclass=ovo",
        f"{TWO} --model voting:voting=hard,members=knn+tree+lda,calibration=sigmoid",
        "shop.csv --target churn --scores stars,spend --threshold 2",
        "shop.csv --target churn --scores stars,spend --turn stars --threshold 3",
        "shop.csv --target tier --scores age --threshold 40 --positive low",
        "--dataset moons:rows=200,noise=0.4,balance=0.3,stretch=10 --seed 7 --model knn:n_neighbors=2",
        "--dataset blobs:classes=12,rows=240",
        "--dataset iris",
        "--dataset digits --model lda",
        "--dataset tennis --evaluate train --model id3",
        "--dataset spam:rows=150 --model bernoulli_nb",
        "--dataset overlapping:rows=200 --target science --model logistic --model knn:multilabel=powerset",
        "--dataset overlapping:rows=200 --evaluate cv --model lda:multilabel=powerset,calibration=sigmoid",
    ],
)
def test_the_script_follows_the_experiment(compared, check, options):
    models = "" if "--model" in options or "--scores" in options else " --model logistic --model knn"
    check(*compared(*shlex.split(options + models)))


def test_the_script_weighs_text_as_the_board_does(compared, check):
    models = "--model logistic --model linear_svm:rebalance=smote --model knn"
    assert "Tfidf(" in check(*compared("--dataset", "spam", "--evaluate", "holdout", *models.split()))


def test_a_tie_at_the_threshold_is_not_flagged(compared, check):
    comparison, files = compared(*TWO.split(), "--model", "knn:n_neighbors=2")
    assert (comparison.chosen.fit.result().scores[:, 0] == 0.5).sum() > 3
    check(comparison, files)


def test_a_model_that_trained_on_a_sample_gets_the_same_sample(compared, check, monkeypatch):
    monkeypatch.setattr(sizing, "FAIR_ROWS", 1000)
    rows = CLASSIFIERS["svm"].most_rows * 2
    comparison, files = compared("--dataset", f"moons:rows={rows},noise=0.15", "--model", "svm")
    assert len(comparison.chosen.fit.result().trained.rows) < len(comparison.problem.split.train)
    check(comparison, files)


def test_a_rescued_model_is_written_with_its_cure(compared, check, clouds):
    frame = clouds({"a": 40, "b": 40})
    frame.assign(x2=2 * frame["x1"]).to_csv("line.csv", index=False)
    check(*compared("line.csv", "--model", "qda"))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("commas.csv", lambda frame, name: frame.to_csv(name, index=False, sep=";", decimal=",")),
        ("bare.data", lambda frame, name: frame.to_csv(name, index=False, header=False, na_rep="?")),
        ("book.xlsx", lambda frame, name: frame.to_excel(name, index=False)),
        ("none.csv", lambda frame, name: frame.replace({"gone": "None"}).to_csv(name, index=False)),
        ("flags.csv", lambda frame, name: frame.assign(churn=frame["churn"] == "gone").to_csv(name, index=False)),
        ("padded.csv", lambda frame, name: frame.replace({"gone": "01", "stay": "02"}).to_csv(name, index=False)),
    ],
)
@pytest.mark.parametrize("embedded", [False, True])
def test_awkward_files_are_read_as_the_app_read_them(compared, check, shop, name, write, embedded):
    write(shop[["age", "spend", "plan", "churn"]], name)
    comparison, files = compared(name, "--model", "logistic")
    if embedded:
        Path(name).unlink()
    check(comparison, files, dict.fromkeys(files) if embedded else {})


def test_a_column_that_changes_type_late_in_a_long_file_is_read_whole(compared, check):
    rows = 300_000
    codes = np.where(np.arange(rows) < rows - 3000, np.arange(rows) % 3, np.array(["a", "b", "0"])[np.arange(rows) % 3])
    pd.DataFrame({"code": codes, "y": np.arange(rows) % 3 == 0}).replace({True: "p", False: "q"}).to_csv(
        "long.csv", index=False
    )
    check(*compared("long.csv", "--kind", "code=category", "--model", "lda"))


def test_pasted_cells_travel_inside_the_script(compared, check, shop):
    file = File(PASTED, shop[["age", "plan", "churn"]].to_csv(sep="\t", index=False).encode())
    experiment = compared("--dataset", "iris", "--model", "tree")[0].experiment.on(Upload(PASTED, file.digest))
    check(run(experiment, {file.digest: file}, JobCache()), {file.digest: file}, {file.digest: None})


@pytest.mark.parametrize(
    "data",
    ["--dataset moons:rows=80", "canvas", "shop.csv --features spend,joined --keep joined --target tier --evaluate cv"],
)
def test_painted_and_erased_points_are_in_the_script(compared, check, data):
    comparison, files = compared(*data.replace("canvas", "--dataset moons").split(), "--model", "knn:n_neighbors=3")
    experiment = comparison.experiment.on(Canvas()) if data == "canvas" else comparison.experiment
    painting, rng = Painting(erased=(0, 5, 6, 30)), np.random.default_rng(0)
    for label in "AB" if data == "canvas" else comparison.classes:
        painting = painting.adding(rng.random((12, 2)), label, ((0, 1), (0, 1)))
    check(run(replace(experiment, painting=painting), files, JobCache()), files)


def test_awkward_text_stays_inside_string_literals(compared, execute, matrices, clouds, awkward):
    frame = clouds(dict.fromkeys(awkward, 12), columns=5).set_axis(awkward, axis=1)
    frame.to_csv(name := "=1+1 '; import os #.csv", index=False)
    comparison, files = compared(name, "--target", awkward[-1], *["--model", "lda"] * 7)
    experiment, titles = comparison.experiment, [*awkward, "a\nimport os\n'''\\"]
    for slot, title in enumerate(titles):
        experiment = experiment.renaming(slot, title)
    comparison = run(experiment, files, JobCache())
    source = script_of(comparison, files)
    imported = {a.name for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import) for a in node.names}
    assert imported == {"numpy", "pandas"}
    output = execute(source)
    assert all(f"\n{title}\n[[" in output for title in titles)
    assert repr(sorted(awkward)) in output
    assert matrices(output) == [comparison.measures(comparison.chosen).confusion.tolist()] * 7
    notebook = json.loads(script_of(comparison, files, name="script.ipynb"))
    prose = "".join(c["source"] for c in notebook["cells"] if c["cell_type"] == "markdown")
    assert not any(text in prose for text in awkward)


def test_the_notebook_is_valid_and_prints_what_the_script_prints(compared, execute):
    comparison, files = compared(*TWO.split(), "--model", "logistic", "--model", "tree")
    notebook = json.loads(script_of(comparison, files, name="script.ipynb"))
    # The keys that version 4.5 of the notebook format requires, and it allows no others.
    common = {"id", "cell_type", "metadata", "source"}
    keys = {"markdown": common, "code": common | {"outputs", "execution_count"}}
    assert (notebook["nbformat"], notebook["nbformat_minor"]) == (4, 5)
    assert all(set(cell) == keys[cell["cell_type"]] for cell in notebook["cells"])
    assert len({cell["id"] for cell in notebook["cells"]}) == len(notebook["cells"])
    code = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
    assert execute(*code) == execute(script_of(comparison, files))


def test_a_saved_experiments_script_runs_alone_in_a_fresh_process(compared, command, fresh_python, matrices, tmp_path):
    models = ["--model", "c45", "--model", "svm:calibration=none", "--model", "multinomial_nb"]
    comparison, files = compared(*TWO.split(), *models)
    Path("saved.json").write_bytes(stored.to_file(comparison.experiment, files))
    Path("shop.csv").unlink()
    assert command("compare", "--experiment", "saved.json", "--script", "models.py").status == 0
    expected = [comparison.measures(model).confusion.tolist() for model in comparison.models]
    assert matrices(fresh_python(tmp_path / "models.py")) == expected


@pytest.mark.parametrize("options", ["--rule f1", "--rule recall --level 0.8 --shared --folds 3"])
def test_a_script_judges_each_fold_at_its_own_threshold(compared, check, options):
    source = check(*compared(*f"{TWO} --evaluate cv --model logistic --model knn {options}".split()))
    assert "thresholds[held]" in source
