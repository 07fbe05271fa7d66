"""Looking at a page, a tab or a model decides nothing, and changes nothing that is handed over."""

import random
import re
from dataclasses import replace

import pytest

from boundarylab.core.analyses.triage import procedure
from boundarylab.core.analyses.triage.shortlist import Suggestion
from boundarylab.core.analyses.tuning import space
from boundarylab.core.comparison import results
from boundarylab.core.data.sources import File, named_source
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import MOST_MODELS, Experiment, lineup
from boundarylab.core.export import predictions, saved_model
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.workspace import datasets, new_rows
from boundarylab.core.workspace.recommendation import open_short_list
from boundarylab.core.workspace.reporting import report_maker
from tests.scripts import script_of

MODELS = lineup([ModelSpec.parse(spec) for spec in ("logistic", "knn", "random_forest:n_estimators=5")])
PAGES = ("data", "triage", "compare", "tune", "inspect", "explain", "decide", "learn", "class")
TABS = re.compile(r"(tune-way|inspect-view-.*|explain-question|decide-step)--.+")


@pytest.fixture
def rings(visit, monkeypatch):
    """A small board on two rings, which only the SVM on triage's short list can tell apart."""
    short_list = [Suggestion(ModelSpec(name), "") for name in ("baseline", "logistic", "svm")]
    monkeypatch.setattr(procedure, "shortlist", lambda _: short_list)
    monkeypatch.setattr(space, "worth_trying", lambda parameter, every=space.worth_trying: every(parameter)[:2])
    visit.follow(stored.to_link(Experiment(named_source("circles:rows=120,noise=0.1"), models=MODELS)))
    return visit


def finish(visit):
    """Waits for triage or a search, and shows its result."""
    if searches := [*visit.work.searches.values()]:
        for _, search in searches:
            search.wait()
        visit.run()


def open_triage(visit):
    visit.open("triage")
    finish(visit)


def handed_over(work):
    """Everything that Save and share would give now, but for the report's time and its charts' random ids."""
    comparison, model = work.comparison, work.comparison.chosen
    report = report_maker(work, work.verdict)().decode()
    saved = saved_model.saved_model(comparison, model)
    return {
        "link": work.link,
        "experiment file": datasets.saved_file(work),
        "script": script_of(comparison, work.files),
        "leaderboard": results.leaderboard(comparison).to_csv(),
        "predictions": predictions.scored_rows(comparison).to_csv(),
        "saved model": saved.predict_proba(comparison.problem.dataset.features).tolist(),
        "report": re.sub(r"(?s)<script.*?</script>|<[^>]*>|\d\d:\d\d", " ", report),
    }


@pytest.mark.parametrize("seed", range(2))
def test_viewing_any_page_tab_or_model_changes_no_experiment_and_no_export(rings, seed):
    rng, visit = random.Random(seed), rings
    visit.open("decide")
    visit.set("selectbox", "chosen", rng.choice(["k-NN", "Forest"]))
    new_rows.give(visit.work, File("new.csv", ("x1,x2\n" + "9,9\n" * 40).encode()))
    experiment, steps, before = visit.work.experiment, len(visit.work.history.past), handed_over(visit.work)

    def unchanged():
        finish(visit)
        return (visit.work.experiment, len(visit.work.history.past)) == (experiment, steps)

    for page in rng.sample(PAGES, len(PAGES)):
        visit.open(page)
        assert unchanged(), page
        if page in ("tune", "inspect"):
            others = [entry.title for entry in MODELS if entry.slot != experiment.chosen]
            visit.set("selectbox", "viewed", rng.choice(others))
            assert unchanged(), page
        rows_of_tabs = [each for each in visit.app.get("button_group") if TABS.fullmatch(each.key or "")]
        assert rows_of_tabs or page not in ("tune", "explain", "decide")
        for tabs in rows_of_tabs:
            for title in rng.sample(tabs.options, len(tabs.options)):
                visit.set("button_group", tabs.key.split("--")[0], title)
                for key in {"search", "compare-kinds"} & {button.key for button in visit.app.button}:
                    visit.click(key)
                assert unchanged(), (page, title)
    assert handed_over(visit.work) == before
    assert "may not last" in before["report"]


def test_the_decided_model_and_its_test_result_outlast_a_look_at_another(rings):
    rings.open("decide")
    rings.set("selectbox", "chosen", "Forest")
    rings.set("button_group", "decide-step", "3 Final test")
    rings.click("open-test")
    (result,) = (each.value for each in rings.app.main.markdown if "24 test rows, Forest flags" in each.value)
    rings.open("inspect")
    assert rings.widget("selectbox", "viewed").value == "Forest"
    rings.set("selectbox", "viewed", "k-NN")
    rings.open("tune")
    assert (rings.widget("selectbox", "viewed").value, rings.work.comparison.chosen.title) == ("k-NN", "Forest")
    finish(rings)
    rings.open("decide")
    assert result in [each.value for each in rings.app.main.markdown]


def test_a_button_decides_on_the_model_that_is_looked_at(rings):
    rings.open("inspect")
    rings.set("selectbox", "viewed", "Logistic")
    rings.click("decide-on")
    rings.open("decide")
    assert rings.widget("selectbox", "chosen").value == "Logistic"


def test_decide_follows_the_recommendation_until_a_model_is_chosen_and_again_on_request(rings):
    rings.open("decide")
    for picked, slot, title in (("Logistic", 0, "Logistic"), ("The recommended model", None, "k-NN")):
        rings.set("selectbox", "chosen", picked)
        assert rings.work.experiment.chosen == slot
        assert any(each.value.replace("\\", "").startswith(f"{title} flags") for each in rings.app.main.markdown)


def test_a_page_keeps_the_model_that_it_opened_on_when_the_recommendation_moves(rings):
    assert rings.work.comparison.chosen.title == "k-NN"
    rings.open("inspect")
    rings.work.apply(lambda e: e.setting(0, {"polynomial": 2}))
    rings.run()
    assert (rings.work.comparison.chosen.title, rings.widget("selectbox", "viewed").value) == ("Logistic", "k-NN")


def test_the_downloads_of_one_model_name_it(rings):
    rings.open("decide")
    rings.set("selectbox", "chosen", "Forest")
    rings.open("inspect")
    rings.set("selectbox", "viewed", "k-NN")
    rings.click("share")
    assert {"Report on Forest", "Fitted model: Forest"} <= {
        each.proto.label.replace("\\", "") for each in rings.app.get("download_button")
    }


def test_setting_your_own_costs_opens_decide_on_the_recommended_model(rings):
    open_triage(rings)
    rings.click("triage-to-decide")
    assert rings.widget("selectbox", "chosen").value == "SVM"
    assert list(rings.models) == ["Logistic", "k-NN", "Forest", "SVM"]


@pytest.mark.parametrize("chosen", [None, 2])
def test_the_short_list_joins_the_users_models_once(rings, chosen):
    """Triage has not tried the user's k-NN and forest, so its pick does not take the decision."""
    rings.work.apply(lambda e: replace(e, chosen=chosen, view=replace(e.view, chart="lift")))
    for _ in range(2):
        open_triage(rings)
        rings.click("triage-to-compare")
    experiment = rings.work.experiment
    assert experiment.models[:3] == MODELS and [e.spec.name for e in experiment.models[3:]] == ["svm", "baseline"]
    assert (experiment.chosen, experiment.view.chart) == (chosen, "lift")


def test_triages_pick_is_decided_on_where_it_tried_every_model_of_the_board(rings):
    rings.work.apply(lambda e: replace(e, models=MODELS[:1], chosen=None))
    open_triage(rings)
    rings.click("triage-to-compare")
    assert rings.work.comparison.users_choice.title == "SVM"


def test_a_verdict_that_was_cut_short_leaves_the_decision_to_the_board(rings):
    open_triage(rings)
    verdict = rings.work.searches["triage"][1].latest
    assert open_short_list(rings.work, replace(verdict, tried=verdict.tried[:2], recommended=verdict.tried[1]))
    assert rings.work.experiment.chosen is None


def test_a_full_board_is_not_cleared_for_the_recommended_model(rings):
    rings.work.apply(lambda e: e.adding(*[ModelSpec("lda")] * (MOST_MODELS - len(MODELS))))
    full = rings.work.experiment
    open_triage(rings)
    rings.click("triage-to-decide")
    assert rings.work.experiment == full and "The board is full" in rings.refusal


def test_a_verdict_goes_into_the_report_when_the_user_says_so(rings):
    open_triage(rings)
    rings.set("checkbox", "keep-verdict", True)
    assert "Triage: Is there signal?" in handed_over(rings.work)["report"]
    rings.set("checkbox", "keep-verdict", False)
    assert "Triage: Is there signal?" not in handed_over(rings.work)["report"]
