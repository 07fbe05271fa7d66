"""Columns of scores beside models that are fitted here."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import confusion_matrix, roc_auc_score

pytestmark = pytest.mark.slow


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(500, 3)).round(3), columns=["a", "b", "c"]).assign(p_value=rng.random(500))
    frame["p_logit"] = expit(2 * frame["a"] + 2 * rng.normal(size=500)).round(4)
    frame["y"] = (rng.random(500) < frame["p_logit"]).astype(int)
    frame.to_csv(path := tmp_path / "scored.csv", index=False)
    return frame, path


def test_a_column_that_looks_like_predictions_is_offered_and_is_no_feature_unless_kept(command, table):
    document = command("compare", table[1], "--model", "lda", "--json").json
    assert document["features"] == ["a", "b", "c", "p_value"]
    assert [(finding["code"], finding["columns"]) for finding in document["findings"]] == [("predictions", ["p_logit"])]
    kept = command("compare", table[1], "--model", "lda", "--keep", "p_logit", "--json").json
    assert "p_logit" in kept["features"] and kept["findings"] == []


@pytest.mark.parametrize("mode", ["holdout", "cv"])
def test_scores_and_challengers_are_judged_on_the_same_rows(command, table, tmp_path, fresh_python, mode):
    frame, path = table
    options = ("--model", "lda", "--evaluate", mode, "--positive", 1, "--json")
    files = ("--predictions", tmp_path / "p.csv", "--script", tmp_path / "s.py", "--report", tmp_path / "r.html")
    lda, column = command("compare", path, "--scores", "p_logit", *options, *files).json["models"]
    rows = frame.iloc[pd.read_csv(tmp_path / "p.csv")["row"] - 1]
    assert column["confusion"] == confusion_matrix(rows["y"], rows["p_logit"] > 0.5).tolist()
    assert column["metrics"]["roc_auc"] == pytest.approx(roc_auc_score(rows["y"], rows["p_logit"]))
    assert lda["confusion"] == command("compare", path, *options).json["models"][0]["confusion"]
    assert (column["agreement"], lda["agreement"] > 0.8) == (None, True)
    assert str(np.array(column["confusion"])) in fresh_python(tmp_path / "s.py")


@pytest.mark.parametrize("more", [[], ["--model", "lda"]])
@pytest.mark.parametrize("column", ["p_logit", "a"])
def test_a_review_budget_flags_the_top_rows_of_any_column(command, table, column, more):
    options = ("--scores", column, "--positive", 1, "--rule", "budget", "--level", 0.1, "--json", *more)
    confusion = np.array(command("compare", table[1], *options).json["models"][-1]["confusion"])
    assert confusion[:, 1].sum() == confusion.sum() / 10
