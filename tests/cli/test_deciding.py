"""Budgets, gains, shift and the report, through the command."""

import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.special import expit

from boundarylab.core import read_table

pytestmark = pytest.mark.slow


def of_scores(command, corpus, name, *options):
    return command("compare", corpus / "published" / name, *options, "--json").json


@pytest.mark.parametrize(
    ("threshold", "model", "everyone"), [(0.05, 0.025614, 0.094737), (0.1, 0.018519, 0.044444), (0.2, 0.001667, -0.075)]
)
def test_the_published_net_benefit(command, corpus, threshold, model, everyone):
    options = ("--scores", "famhistory", "--target", "cancer", "--threshold", threshold)
    document = of_scores(command, corpus, "dcurves.csv", *options)
    found = [own["net_benefit"] for own in (document["models"][0]["metrics"], document["baselines"]["flag_everyone"])]
    assert found == pytest.approx([model, everyone], abs=1e-6)


def test_the_published_parts_of_the_brier_score(command, corpus):
    document = of_scores(command, corpus, "niamey.csv", "--scores", "EMOS", "--target", "obs", "--positive", 1)
    metrics = document["models"][0]["metrics"]
    assert [metrics["miscalibration"], metrics["discrimination"]] == pytest.approx([0.0183, 0.0305], abs=5e-5)
    assert [metrics["brier"], metrics["uncertainty"]] == pytest.approx([0.232, 0.244], abs=5e-4)


@pytest.mark.parametrize("budget", [("--top", 100), ("--rule", "budget", "--level", 0.2)])
def test_the_published_lift(command, corpus, budget):
    options = ("--scores", "Class1", "--target", "truth", "--positive", "Class1", *budget)
    (model,) = of_scores(command, corpus, "two_class_example.csv", *options)["models"]
    assert (model["confusion"], model["metrics"]["flagged"]) == ([[98, 160], [2, 240]], 0.2)
    assert [model["metrics"]["lift"], model["metrics"]["roc_auc"]] == pytest.approx([1.899, 0.939314], abs=5e-4)


def customers(rows, seed, older=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.normal(40 + older, 10, rows).round(), "plan": rng.choice([*"abc"], rows)})
    frame["worth"] = rng.integers(10, 90, rows)
    return frame.assign(bought=np.where(rng.random(rows) < expit((frame["age"] - 58) / 7), "yes", "no"))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers(1000, 0).to_csv("shop.csv", index=False)
    customers(500, 1).to_csv("alike.csv", index=False)
    customers(500, 2, older=12).to_csv("older.csv", index=False)


BUDGET = (
    "compare",
    "shop.csv",
    "--evaluate",
    "holdout",
    "--model",
    "tree:max_depth=2",
    "--rule",
    "budget",
    "--level",
    0.1,
)


def test_a_budget_is_kept_exactly_among_tied_scores_on_the_board_the_test_and_in_a_script(
    command, fresh_python, tmp_path
):
    files = ("--predictions", "p.csv", "--script", "s.py", "--open-test", "--json")
    document, rows = command(*BUDGET, *files).json, pd.read_csv("p.csv").sort_values("Tree: rank")
    assert rows["Tree: P(yes)"].nunique() <= 4 and rows["Tree: P(yes)"].is_monotonic_decreasing
    assert rows["Tree: predicted"].tolist() == ["yes"] * 20 + ["no"] * 180
    confusion = pd.crosstab(rows["true class"], rows["Tree: predicted"]).to_numpy()
    assert document["models"][0]["confusion"] == confusion.tolist() and str(confusion) in fresh_python(
        tmp_path / "s.py"
    )
    assert document["test"]["metrics"]["flagged"] == 0.1
    unbudgeted = command(*BUDGET[:6], "--json").json["models"][0]["metrics"]
    assert document["models"][0]["metrics"]["roc_auc"] == unbudgeted["roc_auc"]


def test_a_budget_is_kept_on_a_later_file_whose_shift_is_named(command):
    files = ("--predict", "older.csv", "--predictions", "p.csv", "--json")
    (finding,), rows = command(*BUDGET, *files).json["findings"], pd.read_csv("p.csv")
    assert (finding["code"], finding["columns"]) == ("shift", ["age"])
    assert sorted(rows["rank"]) == list(range(1, 501)) and ((rows["rank"] <= 50) == (rows["predicted"] == "yes")).all()
    said = command(*BUDGET, *files[:-1], "--save-model", "m.skops").out
    model = skops.io.load("m.skops", trusted=skops.io.get_untrusted_types(file="m.skops"))
    later = read_table("older.csv", like=model)
    assert model.predict_top(later).tolist() == rows["predicted"].tolist()
    assert "ranks the new rows against each other, and flags 50 of them" in said
    assert f"cut-off, and flags {(model.predict(later) == 'yes').sum()}." in said


def test_a_test_file_or_new_rows_are_called_shifted_only_when_they_are(command):
    fit = ("compare", "shop.csv", "--model", "lda")
    assert command(*fit, "--test-file", "alike.csv", "--json").json["findings"] == []
    (finding,) = command(*fit, "--test-file", "older.csv", "--json").json["findings"]
    assert finding["columns"] == ["age"] and "its median went from 39 to 51" in finding["message"]
    said = command(*fit, "--predict", "older.csv", "--predictions", "p.csv").out
    flagged = (pd.read_csv("p.csv")["predicted"] == "yes").mean()
    assert f"and {flagged:.0%} on the new rows, which is beyond chance" in said


@pytest.mark.parametrize(
    ("options", "threshold", "profit"),
    [
        (("--gain", 7, "--cost-fp", 2), 2 / 10, lambda tp, fp, fn: 7 * len(tp) - 2 * len(fp) - len(fn)),
        (("--gain", 9, "--cost-fn", 0), 1 / 10, lambda tp, fp, fn: 9 * len(tp) - len(fp)),
        (("--gain", 20, "--contact", 5), 5 / 20, lambda tp, fp, fn: 20 * len(tp) - 5 * (len(tp) + len(fp))),
        (
            ("--gain-column", "worth", "--contact", 12, "--threshold", 0.3),
            0.3,
            lambda tp, fp, fn: tp.sum() - 12 * (len(tp) + len(fp)),
        ),
    ],
)
def test_profit_and_the_threshold_follow_the_gains(command, options, threshold, profit):
    (model,) = command("compare", "shop.csv", "--model", "lda", *options, "--predictions", "p.csv", "--json").json[
        "models"
    ]
    rows = pd.read_csv("p.csv")
    worth, truth = pd.read_csv("shop.csv")["worth"].to_numpy()[rows["row"] - 1], rows["true class"] == "yes"
    flagged = rows["LDA: P(yes)"] > threshold
    assert model["threshold"] == pytest.approx(threshold)
    assert model["metrics"]["profit"] == pytest.approx(
        profit(worth[truth & flagged], worth[~truth & flagged], worth[truth & ~flagged])
    )


def test_gains_that_need_no_model_are_named(command):
    assert "flagging everyone is best" in command("compare", "shop.csv", "--model", "lda", "--gain", 1e5).out
    assert "flagging everyone is best" not in command("compare", "shop.csv", "--model", "lda", "--gain", 3).out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--rule", "budget", "--level", 0), "budget of no rows"),
        (("--top", 0), "budget of no rows"),
        (("--rule", "budget", "--level", 0.001), "is no row at all"),
        (("--cost-fn", 0), "With a gain, it may be 0"),
        (("--gain", -1), "The gain is -1"),
        (("--gain", 3, "--contact", 5), "worth no more than a contact"),
        (("--gain-column", "debt"), "'debt' is negative or missing in"),
        (("--gain-column", "plan"), "does not hold numbers"),
        (("--title", "Q3"), "need --report"),
    ],
)
def test_a_decision_that_cannot_be_is_refused_in_plain_words(command, options, cause):
    frame = customers(300, 0)
    frame.insert(0, "debt", np.arange(300) % 7 - 3)
    frame.to_csv("shop.csv", index=False)
    outcome = command("compare", "shop.csv", "--model", "lda", *options)
    assert outcome.status == 2 and cause in outcome.err


def test_the_report_opens_with_the_decision_and_ends_with_the_settings_that_differ(command, tmp_path):
    written = ("--title", "Spring <calls>", "--notes", "For the board.", "--by", "plan", "--report", "r.html")
    command(*BUDGET, "--gain", 20, "--contact", 5, "--open-test", *written)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    main = page[page.index("<main>") : page.index("</main>")]
    order = [
        "Spring &lt;calls&gt;",
        "For the board.",
        "and flag the top 10%",
        "sealed test rows. It earns",
        'id="board"',
    ]
    order += ["By plan", "What Tree relies on", "The data", "Settings that differ", "Depth = 2"]
    assert [main.index(text) for text in order] == sorted(main.index(text) for text in order)
    assert "Folds" not in main and "Seed" not in main


def test_the_report_warns_at_its_top_of_new_rows_that_differ_and_a_tiny_batch_is_still_ranked(command, tmp_path):
    customers(600, 0).to_csv("shop.csv", index=False)
    fit = (
        "compare",
        "shop.csv",
        "--model",
        "lda",
        "--rule",
        "budget",
        "--predict",
        "new.csv",
        "--predictions",
        "a.csv",
    )
    for shifted in (False, True):
        later = customers(400, 1)
        later.assign(plan=later["plan"].iloc[0] if shifted else later["plan"]).to_csv("new.csv", index=False)
        command(*fit, "--report", "r.html", "--no-rows")
        page = (tmp_path / "r.html").read_text(encoding="utf-8")
        opening = page[: page.index("side by side")]
        assert ("may not last" in opening, "They differ in plan." in page) == (shifted, shifted)
    later[:5].to_csv("new.csv", index=False)
    assert "none is flagged" in command(*fit).out
    assert sorted(pd.read_csv("a.csv")["rank"]) == [1, 2, 3, 4, 5]


def test_the_report_says_that_the_test_was_opened_for_another_choice(command, tmp_path):
    command("compare", "--dataset", "moons", "--model", "lda", "--open-test", "--save", "first.json")
    command("compare", "--experiment", "first.json", "--threshold", 0.3, "--report", "r.html")
    assert "can no longer give a clean figure" in (tmp_path / "r.html").read_text(encoding="utf-8")
