"""The files for a paper hold the board's numbers, fit a journal's column, and say what was done."""

import io
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import boundarylab.core as lab
from boundarylab.core.analyses.deciding.sealed import opened
from boundarylab.core.export.paper import drawing
from boundarylab.core.export.paper.bundle import paper_files
from boundarylab.core.export.paper.folder import write_folder

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error:constrained_layout not applied")]

SHOP = "shop.csv --features age,spend,plan --view scores"
TWO, THREE = f"{SHOP} --target churn --positive gone", f"{SHOP} --target tier"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch, shop):
    monkeypatch.chdir(tmp_path)
    shop.assign(value=shop["age"] / 10, guess=1 - shop["age"] / 100).to_csv("shop.csv", index=False)


@pytest.fixture
def undrawn(monkeypatch):
    """Makes the files without the charts, which take most of the time."""
    monkeypatch.setattr(drawing, "drawn", lambda chart: ({}, ""))
    return paper_files


def frame_of(content):
    return pd.read_csv(io.BytesIO(content), keep_default_na=False)


def texts_of(svg):
    return list(ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text"))


def test_the_command_writes_charts_for_one_column_with_the_boards_auc_in_each_legend(command):
    done = command("compare", *TWO.split(), "--model", "logistic", "--model", "tree", "--figures", "paper", "--json")
    charts = {"roc", "precision-recall", "calibration", "net-benefit", "cost", "gains", "lift", "odds-ratios"}
    others = {"methods.md", "rows-by-class.csv", "performance.csv", "odds-ratios.csv"}
    assert {path.name for path in Path("paper").iterdir()} == others | {
        f"{chart}.{ending}" for chart in charts for ending in ("svg", "pdf")
    }
    for chart in charts:
        pdf, texts = Path(f"paper/{chart}.pdf").read_bytes(), texts_of(Path(f"paper/{chart}.svg").read_bytes())
        assert float(re.search(rb"MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) / 72 * 25.4 == pytest.approx(85, abs=0.1)
        assert b"/Type3" not in pdf
        assert min(float(re.search(r"([\d.]+)px", text.get("style"))[1]) for text in texts) >= 7
        for model in done.json["models"] if chart != "odds-ratios" else ():
            legend = "{}: AUC {:.3f} ({:.3f}–{:.3f})"
            numbers = (model["metrics"]["roc_auc"], *model["intervals"]["roc_auc"])
            assert legend.format(model["title"], *numbers) in " ".join(text.text for text in texts)
    performance = pd.read_csv("paper/performance.csv").set_index(["Model", "Measure"])
    for model in done.json["models"]:
        (tp, fn), (fp, tn) = model["confusion"]
        own = performance.loc[model["title"]]
        assert own.loc["Specificity", "Estimate"] == pytest.approx(tn / (tn + fp))
        assert own.loc["Negative predictive value", "Count"] == f"{tn} of {tn + fn}"
        assert own.loc["Sensitivity", "Count"] == f"{tp} of {tp + fn}"


def test_users_text_stays_text_in_python_too(clouds):
    frame = clouds({"$a^$": 30, "=1+1": 25}).rename(columns={"x1": "_$x$ <b>", "x2": "=*y*"})
    paths = lab.compare(frame, "y", {"_mine $5 $": "logistic"}, positive="$a^$").figures("paper")
    made = {path.name: path.read_bytes() for path in paths}
    legend, names = (" ".join(t.text for t in texts_of(made[name])) for name in ("roc.svg", "odds-ratios.svg"))
    assert "_mine $5 $: AUC" in legend and "'y: $a^$'" in legend and "_$x$ <b>" in names
    assert set(frame_of(made["odds-ratios.csv"])["Column"]) == {"_$x$ <b>", "'=*y*"}
    assert r"'\_\$x\$ \<b>' and '=\*y\*'" in made["methods.md"].decode()
    assert "matplotlib.pyplot" not in sys.modules


def test_matplotlib_is_not_imported_until_a_chart_is_drawn():
    code = "import sys, boundarylab.core.cli.compare, boundarylab.core.api.result; print('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_the_rows_by_class_leave_the_sealed_rows_out(compared, undrawn, shop):
    comparison, files = compared(*TWO.split(), "--model", "lda")
    seen = shop.drop(index=comparison.prepared.sealed)
    gone, found = seen[seen["churn"] == "gone"], frame_of(undrawn(comparison, files)["rows-by-class.csv"])
    cells = found.set_index(["Column", "Summary"])[f"gone (n = {len(gone)})"]
    assert len(seen) < len(shop) and f"All (n = {len(seen)})" in found
    assert cells["age", "Mean (SD)"] == f"{gone['age'].mean():.4g} ({gone['age'].std():.4g})"
    for row, marked in (("pro", gone["plan"] == "pro"), ("(missing)", gone["plan"].isna())):
        assert cells["plan", f"{row}, n (%)"] == f"{marked.sum()} ({marked.mean():.1%})"


def test_with_three_classes_the_legend_gives_the_auc_of_the_class_that_is_drawn(compared):
    comparison, files = compared(*THREE.split(), "--model", "lda")
    made, scores = paper_files(comparison, files), comparison.chosen.fit.result().scores
    y, at = comparison.problem.dataset.y[comparison.problem.split.scored], comparison.positive_index
    assert f"LDA: AUC {roc_auc_score(y == at, scores[:, at]):.3f}" in made["roc.svg"].decode()
    recalls = frame_of(made["performance.csv"]).query("Measure == 'Sensitivity'")["Estimate"].astype(float)
    expected = recall_score(y, scores.argmax(axis=1), average=None)
    assert list(recalls) == pytest.approx([expected.mean(), *expected]) and "sensitivity-by-class.pdf" in made


def test_the_test_rows_are_reported_only_once_they_are_opened(compared, undrawn):
    comparison, files = compared(*TWO.split(), "--model", "lda")
    before, after = undrawn(comparison, files), undrawn(replace(comparison, experiment=opened(comparison)), files)
    assert b"sealed" not in before["performance.csv"] and b"no result here comes from the test" in before["methods.md"]
    on_test = frame_of(after["performance.csv"]).query(f"Rows == '{comparison.test_rows} sealed test rows'")
    assert {"Specificity", "AUC", "Calibration slope"} <= set(on_test["Measure"])
    assert b"records no other use of them" in after["methods.md"]


def test_repeats_give_the_mean_of_each_repeats_specificity(compared, undrawn):
    comparison, files = compared(*TWO.split(), "--model", "tree", "--repeats", "3")
    negatives = ~comparison.truth
    scores = [comparison.chosen.in_repeat(at).fit.result().scores[:, comparison.positive_index] for at in range(3)]
    each = [np.mean(score[negatives] <= 0.5) for score in scores]
    found = frame_of(undrawn(comparison, files)["performance.csv"]).set_index("Measure")
    assert np.ptp(each) > 0 and float(found.loc["Specificity", "Estimate"]) == pytest.approx(np.mean(each))


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        (f"{TWO} --evaluate holdout --model lda", "stratified by class: 90 for training, 30 for validation", "fold"),
        (f"{TWO} --evaluate train --model lda", "same 150 rows, so their performance is optimistic", "sealed"),
        (f"{TWO} --evaluate cv --test-share 0 --repeats 2 --model lda", "on all 150 rows", "sealed"),
        (
            f"{TWO} --repeats 2 --model lda",
            "repeated 2 times",
            "computed once from the pooled out-of-fold predictions.",
        ),
        (f"{TWO} --group store --model lda", "rows with the same 'store' on the same side", "stratified by"),
        (f"{TWO} --date joined --model lda", "in order of 'joined'", "at random"),
        (f"{TWO} --where age>30 --model lda", "(1) Keep the rows where", "Make"),
        (f"{TWO} --model knn:n_neighbors=3", "We chose the settings of k-NN. [Say how", "was the default"),
        (f"{TWO} --model logistic:l1_ratio=1", "with a lasso penalty", "ridge"),
        (f"{TWO} --model logistic:C=inf", "with no penalty and", "ridge"),
        (f"{TWO} --model c45", "took missing values as they were", "took the median"),
        (f"{TWO} --model lda --cost-fn 3", "above 0.25. For calibrated probabilities", "by hand"),
        (f"{TWO} --model lda --threshold 0.3", "above 0.3. We set the threshold by hand", "lowest expected"),
        (f"{TWO} --model lda --rule recall --level 0.7", "with 90% confidence", "too few"),
        (f"{TWO} --model lda --rule recall --level 0.99", "too few to show this for LDA", "no margin"),
        (f"{TWO} --model lda --top 9", "called the top 9 rows positive", "threshold was"),
        (f"{TWO} --model lda --review-cost 0.2", "with review from 0.2 to 0.8", "by hand"),
        (f"{TWO} --model lda --miss-column value", "decided by its expected value", "was called positive"),
        (f"{THREE} --model lda --review-cost 0.2", "went to review if that was cheaper", "positive class"),
        (f"{THREE} --model lda --drop mid", "dropped the rows in which 'tier' was 'mid'", "likeliest"),
        ("shop.csv --target churn --scores guess", "No model was fitted here, and all 150 rows", "We fitted"),
    ],
)
def test_the_methods_say_what_was_done(compared, undrawn, options, said, unsaid):
    text = undrawn(*compared(*options.split()))["methods.md"].decode().partition("# Captions")[0]
    assert said in text and unsaid not in text


def test_a_search_by_the_command_is_described(command, undrawn):
    command("tune", *TWO.split(), "--model", "knn", "--grid", "n_neighbors=3+9", "--figures", "paper")
    assert "by a grid search of 2 candidates" in (text := Path("paper/methods.md").read_text()) and "[Say" not in text


def test_a_search_for_the_best_is_described_whichever_model_it_picks(command, undrawn):
    done = command("best", *TWO.split(), "--model", "lda", "--seconds", "1", "--figures", "paper", "--json")
    assert f"search compared {done.json['search']['tried']} model" in Path("paper/methods.md").read_text()


@pytest.mark.parametrize(
    ("file", "folder", "why"),
    [
        ("shop.csv", "shop.csv", "in use"),
        ("shop.csv", "no/such", "folder that exists"),
        ("performance.csv", ".", "in use"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused_and_no_table_is_overwritten(command, undrawn, file, folder, why):
    Path("performance.csv").write_bytes(content := Path("shop.csv").read_bytes())
    done = command("compare", file, "--target", "churn", "--model", "lda", "--figures", folder)
    assert done.status and why in done.err and Path(file).read_bytes() == content


def test_a_second_run_removes_the_first_ones_files_and_none_of_the_users(tmp_path):
    first = dict.fromkeys(["methods.md", "roc.svg", "odds-ratios.svg", "odds-ratios.csv", "profit.svg"], b"first\n")
    write_folder(folder := tmp_path / "paper", first)
    own = {"profit.svg": b"retouched", "lift.svg": b"never written by a run", "roc-copy.svg": b"first\n"}
    for name, content in own.items():
        (folder / name).write_bytes(content)
    methods = folder / "methods.md"
    methods.write_bytes(methods.read_bytes().replace(b"first", b"reworded"))
    write_folder(folder, {"methods.md": b"second\n", "roc.svg": b"second\n"})
    left = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert left.pop("methods.md").startswith(b"second\n")
    assert left == own | {"roc.svg": b"second\n"}
