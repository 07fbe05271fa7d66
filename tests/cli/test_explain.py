import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.slow


def test_the_published_compas_tables(command, corpus):
    options = ("--scores", "decile_score", "--threshold", 4, "--target", "two_year_recid", "--by", "race", "--json")
    document = command("explain", corpus / "published" / "compas.csv", *options).json
    (model,) = document["models"]
    groups = {group["level"]: group for group in model["groups"]}
    assert model["confusion"] == [[2681, 1282], [1216, 2035]]
    assert groups["African-American"]["confusion"] == [[990, 805], [532, 1369]]
    assert groups["Caucasian"]["confusion"] == [[1139, 349], [461, 505]]
    rates = [groups[name]["metrics"]["false_alarm_rate"] for name in ("African-American", "Caucasian")]
    assert rates == pytest.approx([0.4485, 0.2345], abs=5e-5)
    assert "false_alarm_rate" in groups["Caucasian"]["beyond_chance"] and groups["Native American"]["too_small"]
    assert (model["importances"], model["row"]) == ([], None)
    assert any("made elsewhere" in note for note in document["notes"])


@pytest.fixture
def file(clouds, tmp_path):
    frame = clouds({"no": 200, "yes": 100}, columns=3)
    frame.insert(0, "customer id", [f"{number:06}" for number in np.random.default_rng(0).permutation(300) * 7])
    frame.insert(1, "plan", ["basic", "plus", "gold"] * 100)
    frame.to_csv(path := tmp_path / "customers.csv", index=False)
    return path


def test_a_row_of_the_predictions_is_explained_with_the_same_probability(command, file, tmp_path):
    models = ("--model", "logistic", "--model", "knn")
    command("compare", file, *models, "--predictions", out := tmp_path / "out.csv")
    row, table = pd.read_csv(out, dtype={"customer id": str}).iloc[4], pd.read_csv(file, dtype=str)
    assert row["customer id"] == table["customer id"][row["row"] - 1]

    document = command("explain", file, *models, "--row", row["row"], "--by", "plan", "--by", "plan,x1", "--json").json
    for model in document["models"]:
        own = model["row"]
        assert own["probability"] == pytest.approx(row[f"{model['title']}: P(yes)"])
        assert own["base"] + sum(own["contributions"].values()) == pytest.approx(own["probability"])
        assert (own["flip"]["probability"] > 0.5) != (own["probability"] > 0.5)
        assert model["importances"][0]["column"] == "x1"
        sizes = pd.DataFrame(model["groups"]).groupby("column", sort=False)["rows"].sum()
        assert sizes.to_dict() == {"plan": 240, "plan × x1": 240}
    text = command("explain", file, *models, "--row", row["row"], "--by", "plan").out
    assert f"customer id {row['customer id']}" in text and "AUC lost" in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--by", "plain"], "Did you mean 'plan'"),
        (["--by", "x1,x2,x3"], "one column or two"),
        (["--row", 301], "1 to 300"),
    ],
)
def test_what_cannot_be_explained_is_refused_by_name(command, file, options, cause):
    outcome = command("explain", file, "--model", "lda", *options)
    assert outcome.status == 2 and cause in outcome.err
