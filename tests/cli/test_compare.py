import subprocess
import sys

import numpy as np
import pytest

from boundarylab.core import compare, generate

METRICS = {"accuracy", "precision", "recall", "f1", "roc_auc", "average_precision", "brier", "log_loss", "ece", "cost"}
SMALL = ("--dataset", "moons:rows=60")


def models(*specs):
    return [word for spec in specs for word in ("--model", spec)]


def test_ripleys_published_errors_are_reproduced(command, corpus):
    training, test = corpus / "published" / "synth.tr", corpus / "published" / "synth.te"
    specs = ["lda", "logistic:C=inf", *(f"knn:n_neighbors={k},scale=none" for k in (1, 3, 5))]
    document = command("compare", training, "--test-file", test, *models(*specs), "--json").json
    assert [1000 - np.trace(model["confusion"]) for model in document["models"]] == [108, 114, 150, 134, 130]


@pytest.mark.parametrize(
    ("words", "published", "slack"),
    [
        ((), [[9644, 23], [252, 81]], 0),
        (("--threshold", 0.2), [[9432, 235], [138, 195]], 1),  # R divides the covariance differently
        (("--cost-fn", 4), [[9432, 235], [138, 195]], 1),
    ],
)
def test_the_default_tables_of_islr_are_reproduced(command, corpus, words, published, slack):
    data = [corpus / "published" / "Default.csv", "--target", "default", "--features", "balance,student"]
    document = command("compare", *data, "--model", "lda", "--evaluate", "train", *words, "--json").json
    (lda,) = document["models"]
    assert (document["classes"], document["positive"]) == (["No", "Yes"], "Yes")
    assert np.abs(np.subtract(lda["confusion"], published)).max() <= slack
    assert [lda["metrics"]["roc_auc"], *lda["intervals"]["roc_auc"]] == pytest.approx([0.9496, 0.9401, 0.959], abs=5e-5)


def test_given_scores_are_judged_for_the_named_class_even_when_it_sorts_first(command, tmp_path):
    (tmp_path / "scores.csv").write_text("y,p\nchurn,.9\nchurn,.7\nstay,.4\nstay,.2\n")
    words = ["--target", "y", "--scores", "p", "--positive", "churn", "--json"]
    (model,) = command("compare", tmp_path / "scores.csv", *words).json["models"]
    assert (model["metrics"]["roc_auc"], model["confusion"]) == (1, [[2, 0], [0, 2]])


def test_json_has_the_promised_shape_with_null_for_what_is_undefined_or_failed(command):
    specs = ("baseline", "lda:priors=0.2+0.3+0.5", "logistic:C=inf")
    document = command("compare", *SMALL, *models(*specs), "--cost-fp", 3, "--json").json
    baseline, failed, logistic = document["models"]
    assert (document["classes"], document["positive"], document["threshold"]) == (["A", "B"], "B", 0.75)
    assert [model["name"] for model in document["models"]] == ["baseline", "lda", "logistic"]
    assert all(set(model["metrics"]) >= METRICS for model in document["models"])
    assert (baseline["error"], baseline["confusion"]) == (None, [[6, 0], [6, 0]])
    assert (baseline["metrics"]["precision"], baseline["metrics"]["cost"]) == (None, 0.5)
    assert "3 priors" in failed["error"] and failed["confusion"] is None
    low, high = logistic["intervals"]["roc_auc"]
    assert low <= logistic["metrics"]["roc_auc"] <= high


def test_the_command_and_the_python_function_give_the_same_numbers(command, tmp_path):
    frame, specs = generate("circles", rows=90, classes=3, noise=0.5, seed=3), ["svm", "random_forest:n_estimators=5"]
    frame.to_csv(tmp_path / "circles.csv", index=False)
    expected = compare(frame, "class", specs, evaluate="cv", positive="A", seed=3).to_dict()["models"]
    for source in ([tmp_path / "circles.csv"], ["--dataset", "circles:rows=90,classes=3,noise=0.5"]):
        words = [*source, *models(*specs), "--evaluate", "cv", "--positive", "A", "--seed", 3, "--json"]
        for found, model in zip(command("compare", *words).json["models"], expected, strict=True):
            assert (found["confusion"], found["metrics"]) == (model["confusion"], pytest.approx(model["metrics"]))


@pytest.mark.parametrize(
    ("words", "classes"),
    [
        (("--drop", "3,4"), ["1", "2"]),
        (("--merge", "1,2", "--merge", "3,4"), ["1 + 2", "3 + 4"]),
        (("--cut", 2.5), ["2.5 or less", "over 2.5"]),
        (("--positive", 3), ["not 3", "3"]),
    ],
)
def test_classes_can_be_regrouped(command, clouds, tmp_path, words, classes):
    clouds(dict.fromkeys([1, 2, 3, 4], 10)).to_csv(tmp_path / "grades.csv", index=False)
    assert command("compare", tmp_path / "grades.csv", "--model", "lda", *words, "--json").json["classes"] == classes


def test_without_json_it_prints_a_table_that_names_its_rows_and_failures(command):
    outcome = command("compare", *SMALL, *models("baseline", "lda:priors=0.2+0.3+0.5"))
    assert (outcome.status, outcome.err) == (0, "")
    for words in (
        "12 rows that the models did not see",
        "true \\ predicted",
        "Precision is undefined",
        "Failed. 3 priors",
    ):
        assert words in outcome.out


def test_a_model_over_its_time_limit_is_a_result_and_not_a_refusal(command):
    words = ["--dataset", "spirals:rows=20000", "--model", "random_forest:n_estimators=1000", "--time-limit", 0.05]
    assert "limit of 0.05 s" in command("compare", *words, "--json").json["models"][0]["error"]


def test_models_lists_every_setting_as_strict_json_and_as_text(command):
    listed = {model["name"]: model for model in command("models", "--json").json["models"]}
    assert listed["knn"]["title"] == "k-nearest neighbours"
    assert {p["name"]: p["default"] for p in listed["knn"]["parameters"]}["n_neighbors"] == 15
    assert set(listed) >= {"baseline", "logistic", "gaussian_nb", "tree", "linear_svm", "svm", "perceptron", "qda"}
    assert "n_neighbors=15" in command("models").out


FILES = {
    "empty.csv": "",
    "header.csv": "x,y\n",
    "one.csv": "x,y\n" + "".join(f"{k * 0.37},a\n" for k in range(20)),
    "continuous.csv": "x,y\n" + "".join(f"{k % 7},{k * 1.37}\n" for k in range(40)),
    "good.csv": "height,y\n" + "".join(f"{k * 0.37},{'ab'[k % 2]}\n" for k in range(20)),
}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("compare empty.csv", ["empty"]),
        ("compare header.csv", []),
        ("compare one.csv --target y", ["only one class, 'a'", "another target"]),
        ("compare continuous.csv --target y", ["continuous", "Cut it"]),
        ("compare good.csv --target label", ["no column 'label'", "height, y"]),
        ("compare good.csv --features hieght", ["Did you mean 'height'"]),
        ("compare good.csv --positive c", ["no class 'c'", "a, b"]),
        ("compare good.csv --model forest", ["no model 'forest'", "random_forest"]),
        ("compare good.csv --model knn:n_neighbors=0", ["cannot be '0'", "from 1 to"]),
        ("compare good.csv" + " --model knn" * 13, ["at most 12"]),
        ("compare good.csv --threshold 1.5", ["1.5", "0 to 1"]),
        ("compare good.csv --threshold nan", ["0 to 1"]),
        ("compare good.csv --threshold half", ["--threshold", "half"]),
        ("compare good.csv --cost-fn -1", ["miss", "above 0"]),
        ("compare good.csv --seed -1", ["seed", "from 0"]),
        ("compare good.csv --axes height", ["two columns"]),
        ("compare good.csv --time-limit 0", ["above 0"]),
        ("compare good.csv --test-file good.csv --evaluate cv", ["only one"]),
        ("compare good.csv --test-file empty.csv", ["empty"]),
        ("compare good.csv --dataset iris", ["one source"]),
        ("compare", ["FILE", "--dataset"]),
        ("compare absent.csv", ["absent.csv", "Check the path"]),
        ("compare .", ["Check the path"]),
        ("compare --dataset moons:rows=5", ["rows cannot be '5'"]),
        ("compair", ["compair", "--help"]),
        ("", ["--help"]),
    ],
)
def test_bad_input_exits_with_2_and_one_plain_message(command, tmp_path, monkeypatch, line, words):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    outcome = command(*line.split())
    assert (outcome.status, outcome.out, len(outcome.err.splitlines())) == (2, "", 1)
    assert [word for word in words if word not in outcome.err] == []


def test_the_process_itself_exits_with_2_and_no_traceback(pytestconfig):
    done = subprocess.run(
        [sys.executable, "-m", "boundarylab.core.cli", "serve", "--port", "many"],
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
