"""Predictions, fitted models, spreadsheets and reports."""

import csv
import io
import json
import zipfile
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.comparison import results
from boundarylab.core.comparison.running import run
from boundarylab.core.data.sources import File
from boundarylab.core.errors import InputError
from boundarylab.core.export import predictions, saved_model
from boundarylab.core.export.report import to_report
from boundarylab.core.export.spreadsheet import to_csv
from boundarylab.core.models.registry import CLASSIFIERS
from boundarylab.core.runtime.jobs import JobCache
from tests.export.answering import answered

pytestmark = pytest.mark.slow

FEATURES = ["age", "spend", "plan"]
LOAD = """
import importlib.util, json, pathlib, pickle
import pandas as pd, skops.io
import boundarylab.core.estimators, imblearn.pipeline, xgboost

assert importlib.util.find_spec("core") is None
pickle.load = pickle.loads = pickle.Unpickler = None
rows, answers = pd.read_csv("rows.csv"), {}
for path in pathlib.Path().glob("*.skops"):
    model = skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))
    answers[path.stem] = [model.predict(rows).tolist(), model.predict_proba(rows).tolist()]
print(json.dumps(answers))
"""


def cells_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_every_fitted_model_loads_without_pickle_and_gives_the_boards_answers(
    compared, shop, fresh_python, tmp_path, awkward
):
    frame = shop.replace({"gone": awkward[4], "stay": awkward[5]}).rename(columns={"plan": awkward[3]})
    frame.to_csv("rows.csv", index=False)
    two = ["--target", "churn", "--cost-fn", "2"]
    cases = [[*two, "--model", name] for name in CLASSIFIERS] + [
        [*two, "--model", "gaussian_nb:rebalance=weights,calibration=isotonic", "--view", "lda"],
        [*two, "--model", "knn:rebalance=smote", "--rule", "f1"],
        ["--target", "tier", "--model", "svm:multiclass=ovo", "--cost-matrix", "0,9,9/1,0,1/1,4,0"],
        ["--target", "tier", "--model", "tree:multiclass=ovr", "--positive", "low", "--threshold", "0.2"],
        [*two, "--model", "multinomial_nb", "--features", "note,age"],
    ]
    expected = {}
    for number, words in enumerate(cases):
        comparison, _ = compared("rows.csv", "--evaluate", "holdout", "--features", f"age,spend,{awkward[3]}", *words)
        packed = saved_model.to_skops(comparison, comparison.chosen)
        assert all(
            n.endswith((".json", ".npy", ".npz", ".bin")) for n in zipfile.ZipFile(io.BytesIO(packed)).namelist()
        )
        Path(f"{number}.skops").write_bytes(packed)
        expected[str(number)] = comparison, predictions.scored_rows(comparison)
    Path("load.py").write_text(LOAD)
    answers = json.loads(fresh_python(tmp_path / "load.py"))
    for name, (comparison, board) in expected.items():
        said, scores = (np.array(part)[board["row"] - 1] for part in answers[name])
        assert said.tolist() == board.iloc[:, -1].tolist(), cases[int(name)]
        column = comparison.classes.index(comparison.positive) if comparison.two_class else -1
        assert scores[:, column] == pytest.approx(board.iloc[:, -2].to_numpy()), cases[int(name)]


def test_the_scored_rows_add_up_to_the_matrix_and_leave_out_the_sealed_ones(compared, shop):
    shop.to_csv("shop.csv", index=False)
    comparison, _ = compared("shop.csv", "--target", "churn", "--features", "age,plan", "--model", "lda")
    rows = predictions.scored_rows(comparison)
    assert rows["true class"].tolist() == shop["churn"][rows["row"] - 1].tolist()
    assert not set(rows["row"] - 1) & set(comparison.problem.split.test)
    counts = pd.crosstab(rows["true class"], rows["LDA: predicted"]).to_numpy()
    assert counts.tolist() == comparison.measures(comparison.chosen).confusion.tolist()


@pytest.fixture
def predict(compared, shop):
    """Answers for a new file, from a model of a table that also has an id."""
    table = shop[[*FEATURES, "churn"]].assign(id=[f"{n:04}" for n in range(len(shop))])[["id", *FEATURES, "churn"]]
    table.to_csv("shop.csv", index=False)
    comparison, _ = compared("shop.csv", "--evaluate", "train", "--model", "logistic")

    def answers(change, **options):
        data = change(table).to_csv(index=False, **options).encode()
        return answered(comparison, File("new.csv", data)).rows

    answers.board = predictions.scored_rows(comparison)
    return answers


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (lambda t: t, {}),
        (lambda t: t[FEATURES[::-1]], {"sep": ";", "decimal": ","}),
        (lambda t: t.assign(other=1).rename(columns=str.upper), {}),
        (lambda t: t, {"header": False}),
        (lambda t: t[FEATURES], {"header": False}),
        (lambda t: t.drop(columns="churn"), {"header": False}),
        (lambda t: t[FEATURES][:1], {}),
    ],
    ids=["same", "reordered", "extra", "no header", "bare features", "bare with no target", "one row"],
)
def test_new_rows_get_the_boards_answers_however_their_file_is_laid_out(predict, change, options):
    rows = predict(change, **options)
    board = predict.board[: len(rows)]
    assert len(rows) in (1, 150)
    assert rows["predicted"].tolist() == board.iloc[:, -1].tolist()
    assert rows["P(gone)"].to_numpy() == pytest.approx(board.iloc[:, -2].to_numpy())


def test_new_rows_keep_their_own_cells_and_may_hold_unseen_levels(predict):
    rows = predict(lambda table: table.assign(plan="gold", predicted="mine", spend=None))
    assert (rows["id"][7], rows["predicted"][7]) == ("0007", "mine")
    assert set(rows["predicted_"]) == {"gone", "stay"}


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda t: t.drop(columns="age"), "no column age"), (lambda t: t.assign(age="old"), "'age' holds numbers")],
)
def test_a_new_file_that_does_not_fit_names_the_column(predict, change, message):
    with pytest.raises(InputError, match=message):
        predict(change)


def test_a_spreadsheet_runs_no_cell_and_keeps_signed_numbers():
    texts = ["=1+1", "+A1", "-A1", "@SUM(1)", " =1", "\t1", "-1+1"]
    kept = ["-1", "+2.5", "-1,5", "-1e-05", "<=50K", "a=b", '"; import os']
    frame = pd.DataFrame({"=name": texts + kept, "n": -1.5})
    assert cells_of(to_csv(frame)) == [["'=name", "n"], *([t, "-1.5"] for t in [f"'{t}" for t in texts] + kept)]


@pytest.fixture
def odd(compared, clouds, awkward):
    """A comparison whose classes, columns, models and file all have awkward names."""
    clouds(dict.fromkeys(awkward, 12), columns=5).set_axis(awkward, axis=1).to_csv("<b>x&amp;.csv", index=False)
    comparison, files = compared("<b>x&amp;.csv", "--target", awkward[-1], "--positive", ">50K", *["--model=lda"] * 7)
    experiment = comparison.experiment.deciding(threshold=0.0)
    for slot, title in enumerate([*awkward, "</script><!--<script>$title"]):
        experiment = experiment.renaming(slot, title)
    return run(experiment, files, JobCache())


def test_awkward_text_is_inert_in_every_csv(odd, awkward):
    new = answered(odd, File.open("<b>x&amp;.csv")).rows
    for frame in (results.leaderboard(odd), predictions.scored_rows(odd), new):
        cells = {cell for row in cells_of(to_csv(frame)) for cell in row}
        assert cells >= {*awkward, "'=1+1"} - {"=1+1"}
        assert not any(cell.startswith("=") for cell in cells)


def test_awkward_text_is_plain_in_the_report(odd, awkward):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(to_report(odd, {}, JobCache()).decode())
    prose = "\n".join(text for text in texts if len(text) < 2000)
    assert "b" not in tags
    assert tags.count("script") == 5
    for text in ["<b>x&amp;.csv", *awkward, "is '>50K'", "Threshold: 0\n"]:
        assert text in prose
    assert "scikit-learn 1." in prose


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("data.csv --report data.csv", "would be overwritten"),
        ("--experiment saved.json --script saved.json", "would be overwritten"),
        ("data.csv --report a --script a", "would be overwritten"),
        ("data.csv --save nowhere/a.json", "folder that exists"),
        ("data.csv --predict data.csv", "needs --predictions"),
        ("data.csv --scores x1 --save-model m.skops --report r.html", "no fitted model"),
    ],
)
def test_a_refused_export_writes_nothing(compared, command, clouds, tmp_path, words, message):
    clouds({"a": 20, "b": 20}).to_csv("data.csv", index=False)
    Path("saved.json").write_bytes((Path(__file__).parent / "version_1" / "experiment.json").read_bytes())
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    outcome = command("compare", *words.split())
    assert outcome.status == 2
    assert message in outcome.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
