import gc
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core import compare
from boundarylab.core.analyses.deciding.sealed import opened
from boundarylab.core.analyses.triage import words
from boundarylab.core.analyses.triage.case import open_case
from boundarylab.core.analyses.triage.procedure import triage
from boundarylab.core.board.payload import board
from boundarylab.core.comparison import results
from boundarylab.core.comparison.paired_tests import paired_test_table, paired_tests, verdict_on
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.export.report_sections import judging
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.problems import sizing
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.runtime.workers import InProcess
from boundarylab.core.workspace import inbox
from boundarylab.core.workspace.workspace import Workspace

RINGS = Generated.of("circles")  # no line can part them


def on_rings(*models, **parts):
    return Experiment(RINGS, split=Splitting("holdout"), models=lineup([*map(ModelSpec.parse, models)]), **parts)


def table(labelled, rows=600):
    x = np.random.default_rng(0).normal(size=(rows, 2))
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": np.where(labelled(*x.T), "yes", "no")})


def by_a_line(a, b):
    return a + b + np.random.default_rng(1).normal(size=len(a)) > 0


def by_a_circle(a, b):
    return a**2 + b**2 < 1.4


class Held(InProcess):
    """Workers that run a task only when they are told to."""

    def __init__(self):
        super().__init__()
        self.tasks = []

    def submit(self, task):
        self.tasks.append(task)

    def run_one(self):
        super().submit(self.tasks.pop(0))

    def run_all(self):
        while self.tasks:
            self.run_one()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("labelled", "title"), [(by_a_line, "Logistic"), (by_a_circle, "k-NN")])
def test_the_simplest_unbeaten_model_is_recommended_in_any_order(study, labelled, title, order):
    comparison = study(table(labelled), *["svm", "knn", "baseline", "logistic"][::order])
    assert results.document(comparison)["recommended"] == comparison.chosen.title == title
    sentence = f"{title} is recommended: it is the simplest model that no other clearly beats by AUC."
    assert sentence in results.text(comparison) and sentence in judging(comparison)


def test_the_baseline_is_recommended_where_nothing_beats_it(study):
    noise = table(lambda a, _: np.random.default_rng(2).random(len(a)) < 0.5)
    assert study(noise, "logistic", "knn", "baseline").chosen.title == "Baseline"


def test_scores_on_the_training_rows_do_not_recommend_the_model_that_overfits(study):
    comparison = study(table(by_a_line), "knn:n_neighbors=1", "logistic", split=Splitting("train"))
    assert comparison.chosen.title == "Logistic" and "training rows cannot show" in results.recommended(comparison)


def test_a_score_that_is_there_already_is_kept_unless_a_model_clearly_beats_it(study):
    task = TargetSpec("y", features=("a", "b"), scores=("old",), challengers=True)
    for labelled, title in ((by_a_line, "old"), (by_a_circle, "k-NN")):
        frame = table(labelled).assign(old=lambda rows: 1 / (1 + np.exp(-1.7 * (rows.a + rows.b))))
        assert study(frame, "knn", task=task).chosen.title == title


def test_costs_and_the_threshold_leave_the_recommendation_as_it_was_computed():
    work = Workspace(on_rings("logistic", "knn"), {}, JobCache())
    first, part = work.comparison.recommendation, work.board.manifest["recommendation"]
    assert work.apply(lambda experiment: experiment.deciding(threshold=0.99, miss=20))
    assert work.comparison.recommendation is first and work.board.manifest["recommendation"] == part


def test_the_users_choice_overrules_the_recommendation_until_it_is_taken_back():
    work = Workspace(on_rings("logistic", "knn", chosen=0), {}, JobCache())
    assert results.recommended(work.comparison).endswith("The decision is about Logistic instead.")
    work.apply(lambda experiment: replace(experiment, chosen=None))
    assert (work.comparison.chosen.title, work.history.past[-1].name) == ("k-NN", "follow the recommendation")


def test_the_first_card_is_ready_and_nothing_is_decided_while_another_fit_is_on_its_way():
    workers = Held()
    work = Workspace(on_rings("logistic", "knn"), {}, JobCache(workers))
    while not any(model.fit.future.done() for model in work.comparison.models):
        workers.run_one()
    manifest, parts = work.board.manifest, work.board.parts
    card = parts[manifest["cards"][0]["thresholdTable"]]
    assert not card.waiting and card.encode("card")
    assert manifest["chosen"] is None and parts[manifest["recommendation"]].waiting and not work.comparison.is_decided
    assert work.apply(lambda experiment: experiment.deciding(miss=3))  # leaving a board does not wait for it either
    workers.run_all()
    assert work.part(work.board.manifest["recommendation"]).make()["chosen"] == 1


def test_a_shared_threshold_waits_for_the_recommended_model():
    workers, shared = Held(), Decision(rule="recall", level=0.9, shared=True)
    comparison = run(on_rings("logistic", "knn", decision=shared), {}, JobCache(workers))
    assert not any(model.choice.future.done() for model in comparison.models)
    workers.run_all()
    apart = run(on_rings("logistic", "knn", decision=replace(shared, shared=False)), {}, JobCache())
    of_line, of_neighbours = map(apart.threshold_of, apart.models)
    assert [*map(comparison.threshold_of, comparison.models)] == [of_neighbours] * 2 != [of_line] * 2


def test_a_board_that_waits_for_a_shared_threshold_cancels_its_fits_when_it_is_dropped():
    workers, shared = Held(), Decision(rule="recall", level=0.9, shared=True)
    comparison = run(on_rings("logistic", "knn", decision=shared), {}, JobCache(workers))
    futures = [model.fit.future for model in comparison.models]
    del comparison
    gc.collect()
    assert all(future.cancelled() for future in futures)


def test_opening_the_test_fixes_the_decision_on_the_tested_model():
    work = Workspace(on_rings("logistic", "knn"), {}, JobCache())
    assert work.apply(lambda _: opened(work.comparison))
    assert work.apply(lambda experiment: experiment.adding(ModelSpec("qda")))
    assert (work.comparison.recommendation.title, work.comparison.chosen.title) == ("QDA", "k-NN")


def test_whoever_lists_models_chooses_the_first(command):
    listed = command("compare", "--dataset", "circles", "--model", "logistic", "--model", "knn", "--json").json
    assert (listed["recommended"], listed["chosen"]) == ("k-NN", "Logistic")
    result = compare(table(by_a_circle), "y", ["logistic", "knn"], evaluate="holdout", view="scores")
    assert (result.recommended, result.to_dict()["chosen"]) == ("k-NN", "Logistic")


@pytest.mark.slow
def test_a_command_without_listed_models_follows_the_recommendation(command):
    found = command("compare", "--dataset", "circles", "--evaluate", "holdout", "--json").json
    assert found["chosen"] == found["recommended"] != found["models"][0]["title"] == "Logistic"


@pytest.mark.parametrize(("version", "title"), [(1, "Logistic"), (2, "Logistic"), (3, "k-NN")])
def test_an_experiment_of_an_earlier_format_keeps_its_first_model(version, title):
    models = [{"slot": 3, "title": "Logistic", "spec": "logistic"}, {"slot": 0, "title": "k-NN", "spec": "knn"}]
    plain = json.loads(stored.to_file(on_rings(), {}))
    plain |= {"version": version, "experiment": {"source": plain["experiment"]["source"], "models": models}}
    assert run(stored.from_file(json.dumps(plain).encode())[0], {}, JobCache()).chosen.title == title


@pytest.fixture
def sampled(monkeypatch):
    """Gives the named classifier 60 rows wherever a table is sampled, as a large table would give it some thousands."""

    def sample(name):
        monkeypatch.setattr(
            sizing, "_quick_rows", lambda *given: 60 // sizing.MOST_SECONDS if given[-1].name == name else 10**6
        )

    return sample


def test_a_model_on_fewer_rows_is_not_called_behind_until_it_has_had_them_all(sampled):
    sampled("logistic")
    work = Workspace(on_rings("logistic", "knn"), {}, JobCache())
    comparison, doubt = work.comparison, "These fits cannot tell yet whether Logistic is worse"
    assert comparison.models[0].fit.result().rows < comparison.models[1].fit.result().rows
    assert verdict_on(comparison, "roc_auc").text.startswith(f"AUC: k-NN leads. {doubt}")
    assert "recommended for now" in (said := results.text(comparison)) and "--all-rows" in said
    assert "clearly ahead" not in said and doubt in judging(comparison)
    assert paired_test_table(comparison, paired_tests(comparison), "cost")["Verdict"][0].startswith("Cannot tell yet")
    shown = board(comparison)
    assert all(shown.parts[shown.manifest[name]].make()["cannotTell"] for name in ("recommendation", "verdict"))

    inbox.take(work, {"everyRow": True})
    assert "k-NN is clearly ahead of Logistic" in verdict_on(work.comparison, "roc_auc").text
    assert "cannot tell" not in results.text(work.comparison)


def test_a_model_that_leads_on_fewer_rows_is_called_ahead(sampled):
    sampled("knn")
    comparison = run(on_rings("logistic", "knn"), {}, JobCache())
    assert comparison.models[0].fit.result().rows > comparison.models[1].fit.result().rows
    assert "k-NN is clearly ahead of Logistic" in (said := results.text(comparison)) and "cannot tell" not in said


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "doubted"), [("auto", ["Logistic"]), ("full", [])])
def test_triage_cannot_tell_either_until_it_uses_every_row(sampled, rows, doubted):
    sampled("logistic")
    experiment, job_cache = Experiment(Upload("frame", "frame"), TargetSpec("y"), sizing=rows), JobCache()
    *_, verdict = triage(open_case(experiment, {"frame": table(by_a_circle, 300)}, job_cache), job_cache, Deadline(600))
    assert words.document(verdict)["cannot_tell"] == doubted
    assert ("--all-rows" in words.text(verdict)) == bool(doubted)


@pytest.mark.parametrize(
    ("mode", "luck", "title"), [("cv", 0.01, "k-NN"), ("cv", 0.6, "Logistic"), ("holdout", 0.6, "k-NN")]
)
def test_a_found_card_must_lead_by_more_than_its_luck_on_the_rows_that_picked_it(mode, luck, title):
    line, found = lineup([ModelSpec("logistic"), ModelSpec("knn")])
    experiment = Experiment(RINGS, split=Splitting(mode), models=(line, replace(found, luck=luck)))
    recommendation = run(experiment, {}, JobCache()).recommendation
    assert recommendation.title == title
    assert (f"so {luck:.3f} was taken off" in recommendation.sentence) == (mode == "cv")
