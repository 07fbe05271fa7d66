"""Tune waits to be asked, answers first, and holds the only controls for calibration and rebalancing."""

import pytest

from boundarylab.core.data.generators import Generated
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.edits import with_task
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.pages.ui.shared import server


def opened(visit, model, decision=None, **source):
    models = lineup([ModelSpec.parse(model)])
    experiment = Experiment(Generated(**source), split=Splitting("holdout", folds=2), models=models)
    visit.follow(stored.to_link(experiment.deciding(**decision or {})))
    visit.open("tune")


def said(visit):
    return " ".join(each.value.replace("\\", "") for each in (*visit.app.markdown, *visit.app.caption))


def search(visit, key="search"):
    visit.click(key)
    for _, run in visit.work.searches.values():
        run.wait()
    visit.run()


def test_no_tab_starts_work_until_it_is_asked(visit, monkeypatch):
    opened(visit, "knn", rows=91)
    assert "k-NN (Neighbours k = 15) has AUC" in said(visit)
    monkeypatch.setattr(server.job_cache().workers, "submit", lambda *_, **__: pytest.fail("It started work."))
    for tab in ("Calibration", "Imbalance", "More rows", "Settings"):
        visit.set("button_group", "tune-way", tab)
        assert not visit.work.searches and {chart.key for chart in visit.app.get("plotly_chart")} <= {"fit-gap"}


def test_a_search_says_what_to_use_and_its_results_stay(visit):
    opened(visit, "knn:n_neighbors=150", rows=500, noise=0.1)
    search(visit)
    assert "it is clearly better" in said(visit)
    visit.click("use-best")
    assert visit.work.experiment.models[0].spec["n_neighbors"] < 100
    visit.set("button_group", "tune-way", "More rows")
    search(visit)
    visit.set("button_group", "tune-way", "Settings")
    assert "Keep the present settings" in said(visit)
    visit.turn(0, "scale", "none")
    assert "out of date: you have changed Scaling since" in said(visit)
    search(visit, "search-again")
    assert "out of date" not in said(visit)


@pytest.mark.parametrize("way", ["Two settings", "Automatic search"])
def test_each_way_of_searching_answers(visit, way):
    opened(visit, "lda", rows=60)
    visit.set("button_group", "tune-how-lda", way)
    search(visit)
    assert "Keep the present settings" in said(visit) or "clearly better" in said(visit)


def test_one_button_applies_the_pick_and_the_question_names_the_rows_that_made_it(visit):
    opened(visit, "logistic:C=0.001", rows=600)
    assert "training rows" not in said(visit)
    search(visit)
    assert "training rows" in said(visit)
    visit.set("button_group", "tune-way", "Calibration")
    visit.click("compare-kinds")
    assert ", use Platt calibration:" in said(visit) and "training rows" not in said(visit)
    visit.click("use-pick")
    assert visit.models == {"Logistic": "logistic:C=0.001,calibration=sigmoid"}
    visit.set("button_group", "in-use-calibration", "Isotonic")
    visit.open("compare")
    visit.expand("model-0")
    visit.expand("more-0")
    assert "Calibration = isotonic. Change that on Tune." in said(visit)
    labels = {box.label for box in visit.app.selectbox}
    assert "Scaling" in labels and not {"Calibration", "Rebalancing"} & labels


@pytest.mark.parametrize("decision", [{"review_cost": 0.2}, {"rule": "budget"}, {"rule": "f1"}], ids=str)
def test_every_tab_answers_under_other_ways_of_deciding(visit, decision):
    opened(visit, "gaussian_nb", decision, rows=80 + len(str(decision)))
    visit.set("selectbox", "tune-metric", "Cost")
    search(visit)
    assert "present settings" in said(visit)
    for tab in ("Calibration", "Imbalance"):
        visit.set("button_group", "tune-way", tab)
        visit.click("compare-kinds")
        assert ", use no " in said(visit)


def test_scores_made_elsewhere_have_their_calibration_checked(visit):
    rows = "".join(f"{at % 7},{at / 100},{'yes' if at * 37 % 100 < at else 'no'}\n" for at in range(100))
    visit.upload("scores.csv", "age,score,target\n" + rows)
    visit.work.apply(lambda experiment: with_task(experiment, target="target", scores=("score",)))
    visit.open("tune")
    assert "score has ECE" in said(visit) and visit.app.get("plotly_chart")


def test_a_refused_setting_is_named_by_its_label(visit):
    models = lineup([ModelSpec("mlp"), ModelSpec("voting")])
    visit.follow(stored.to_link(Experiment(Generated(rows=40), split=Splitting("holdout"), models=models)))
    visit.expand("model-0")
    visit.set("text_input", "knob-0-mlp-hidden_layer_sizes", "many")
    assert visit.refusal.startswith("Hidden units cannot be 'many'.")
    visit.expand("model-1")
    visit.set("multiselect", "knob-1-voting-members", ["Logistic"])
    assert visit.refusal.startswith("A vote needs 2 to 11 members")


@pytest.mark.parametrize("classes", [2, 3])
def test_imbalance_says_which_kind_to_use(visit, classes):
    opened(visit, "lda", rows=200, classes=classes, balance=0.15)
    visit.set("button_group", "tune-way", "Imbalance")
    visit.click("compare-kinds")
    assert "For LDA, use no rebalancing:" in said(visit)
    visit.set("button_group", "in-use-rebalance", "SMOTE")
    visit.expand("resampled")
    assert "It invented" in said(visit)
