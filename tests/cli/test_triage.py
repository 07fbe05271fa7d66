import pandas as pd
import pytest

from boundarylab.core import read_table, triage
from boundarylab.core.errors import InputError

pytestmark = pytest.mark.slow


@pytest.fixture
def frame(clouds):
    return clouds({"no": 140, "yes": 60}, columns=3).assign(refund=lambda rows: rows["y"].str.upper())


@pytest.fixture
def file(frame, tmp_path):
    frame.to_csv(tmp_path / "customers.csv", index=False)
    return tmp_path / "customers.csv"


def test_the_json_matches_the_function_and_names_a_model_that_compare_takes(command, file):
    document = command("triage", file, "--target", "y", "--cost-fn", 19, "--json").json
    assert document["signal"]["found"] is True
    assert 0 < document["signal"]["p_value"] < 0.05
    leak = document["findings"][0]
    assert (leak["code"], leak["columns"]) == ("leak", ["refund"])
    assert leak["message"].startswith("'refund' is 'y' under other names.")
    assert document["recommended"]["threshold"] == pytest.approx(0.05)
    assert document == triage(read_table(file), "y", cost_fn=19).to_dict()
    options = ["--features", "x1,x2,x3", "--evaluate", "cv", "--model", document["recommended"]["model"], "--json"]
    model = command("compare", file, "--target", "y", *options).json["models"][0]
    assert model["metrics"]["roc_auc"] == pytest.approx(document["recommended"]["roc_auc"])


def test_the_text_answers_the_five_questions_in_order(command, file):
    text = command("triage", file, "--target", "y", "--keep", "refund").out
    questions = ["Is there signal?", "Is anything wrong?", "Which model?", "Which threshold?", "Which columns matter?"]
    assert sorted(questions, key=text.index) == questions
    assert "That keeps 'refund'" in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--target", "churn"], "churn"),
        (["--target", "x1"], "continuous"),
        (["--target", "y", "--keep", "refnd"], "refnd"),
        (["--target", "y", "--positive", "maybe"], "maybe"),
        (["--target", "y", "--cost-fn", "0"], "cost of a miss"),
        (["--target", "y", "--scores", "x1"], "scores"),
    ],
)
def test_bad_input_gets_one_plain_message(command, file, options, cause):
    outcome = command("triage", file, *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err
    assert "Traceback" not in outcome.err


def test_the_function_refuses_bad_input(frame):
    with pytest.raises(InputError, match="budget"):
        triage(frame, "y", budget=0)
    with pytest.raises(InputError, match="only one class"):
        triage(frame.assign(y="no"), "y")
    with pytest.raises(InputError, match="at least 3 rows"):
        triage(pd.DataFrame({"x": [0.5, 1.5, 2.5, 0.1], "y": [*"aabb"]}), "y")


@pytest.mark.parametrize("counts", [{"a": 3, "b": 3}, {"a": 10, "b": 10, "c": 1}, {"a": 100, "b": 3}])
def test_the_smallest_tables_get_a_verdict(clouds, counts):
    document = triage(clouds(counts, spread=10), "y").to_dict()
    assert (document["signal"]["status"], document["recommended"]) == ("too_few_rows", None)


@pytest.mark.exhaustive
def test_much_of_the_bank_table_rests_on_duration(corpus):
    document = triage(read_table(corpus / "files" / "bank-additional.csv"), "y", budget=600).to_dict()
    assert (document["findings"][0]["code"], document["findings"][0]["columns"]) == ("dominant", ["duration"])
    assert document["importances"][0]["column"] == "duration"


def test_telco_leaves_out_its_id_and_reaches_the_known_auc(corpus):
    document = triage(read_table(corpus / "files" / "Telco-Customer-Churn.csv"), "Churn", budget=600).to_dict()
    assert ["customerID"] in [finding["columns"] for finding in document["findings"] if finding["code"] == "id"]
    assert "customerID" not in [entry["column"] for entry in document["importances"]]
    assert document["recommended"]["roc_auc"] >= 0.83


@pytest.mark.exhaustive
def test_a_diagnostic_test_is_pointed_out_but_not_called_a_leak(corpus):
    document = triage(read_table(corpus / "files" / "hypothyroid.arff"), budget=600).to_dict()
    assert (document["left_out"], document["findings"][0]["columns"]) == ([], ["TSH"])
    assert document["recommended"]["model"].startswith(("random_forest", "booster"))  # no line draws a cut-off
