"""The search for the best model. It is bounded by a number of trials, or told made-up times, and never by the clock."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from boundarylab.core.analyses.best import cards, words
from boundarylab.core.analyses.best.blending import Finalist, blend, mean_of, vote_of
from boundarylab.core.analyses.best.course import Course
from boundarylab.core.analyses.best.families import starting_models
from boundarylab.core.analyses.best.finding import find_best
from boundarylab.core.analyses.best.race import Race
from boundarylab.core.analyses.best.standings import Standings
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.splits import Splitting
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Entry, Experiment
from boundarylab.core.experiment.stored import from_link, to_link
from boundarylab.core.fitting.predictions import Predictions, Scored, cross_validate
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.runtime.tasks import Priority
from boundarylab.core.runtime.workers import InProcess

LOGISTIC, BOOSTER = ModelSpec("logistic"), ModelSpec("booster")
FEW_FOLDS = Splitting("holdout", folds=3)


def table(rows, rule, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(4), columns=["a", "b", "c"])
    return frame.assign(y=np.where(rule(frame) + rng.normal(0, 0.3, rows) > 0, "yes", "no"))


def crossed(frame):
    return frame["a"] * frame["b"]


def straight(frame):
    return frame["a"] + frame["b"]


def searched(comparison, trials):
    unlimited = replace(comparison, job_cache=JobCache(comparison.job_cache.workers, seconds=math.inf))
    return list(find_best(unlimited, Deadline(1e6), most_trials=trials))


def course_of(comparison):
    return Course.of(comparison.problem, comparison.scorer)


@pytest.fixture(scope="module")
def large(study):
    """A course of 6,400 rows in each fold, with rungs of 400 and 1,600 rows below that."""
    return course_of(study(table(8000, straight), split=Splitting("train", test=0, checked=False)))


def raced(course, starts, noise, seconds, longest_fit=10.0, trials=None, on_board=()):
    """Runs a race in which no model is fitted: its scores are the truth plus noise. Gives it with its steps."""
    race = Race(course, [ModelSpec.parse(spec) for spec in starts], longest_fit, trials or len(starts))
    standings = Standings(race, ModelSpec("logistic"), math.inf, on_board=[ModelSpec(name) for name in on_board])
    steps, rng = [], np.random.default_rng(0)
    while step := race.next_step(1e6):
        spec, ((fit, held),) = step.contender.spec, course.folds[step.fold].split.folds
        margin = 2 * course.problem.dataset.y[held] - 1 + rng.normal(0, noise(spec), len(held))
        chance = expit(margin)
        scored = Scored(held, np.column_stack([1 - chance, chance]))
        race.record(step, Predictions((scored,), seconds=seconds(spec, rows := round(step.share * len(fit)))))
        standings.take_in(step.contender)
        steps.append((spec.name, rows))
    return standings.concluded(), steps


def test_a_slow_family_that_is_far_behind_gets_no_more_rows(large):
    noise = {"logistic": 1, "xgboost": 0.8, "mlp": 3}
    _, steps = raced(large, noise, lambda spec: noise[spec.name], lambda spec, rows: rows / 1000)
    most = {name: max(rows for each, rows in steps if each == name) for name in noise}
    assert most == {"logistic": 6400, "xgboost": 6400, "mlp": 1600}


def test_no_fit_is_begun_that_would_hog_the_time_and_the_result_says_so(large):
    def seconds(spec, rows):
        return (rows / 800) ** 2 if spec.name == "mlp" else 0.1  # 4 s on 1,600 rows, and 64 s on all

    found, steps = raced(large, ["logistic", "mlp"], lambda spec: 0.5 if spec.name == "mlp" else 1, seconds)
    assert max(rows for name, rows in steps if name == "mlp") == 1600
    assert "There was no time to judge MLP, so a longer search may find better." in words.notes(found)
    assert found.tried == 1
    assert "too little time to show" in words.conclusion(found) and not words.document(found)["linear_is_as_good"]


@pytest.mark.parametrize(("noise", "winner"), [(0.5, "mlp"), (1, "logistic")])
def test_a_slow_model_on_the_board_wins_if_it_beats_the_leader_from_fewer_rows(large, noise, winner):
    def seconds(spec, rows):
        return (rows / 800) ** 2 if spec.name == "mlp" else 0.1

    noises = {"logistic": 1, "mlp": noise}
    found, _ = raced(large, noises, lambda spec: noises[spec.name], seconds, on_board=["mlp"])
    assert found.spec.name == winner
    assert ("even so it beat Logistic" in words.conclusion(found)) == (winner == "mlp")
    assert words.document(found)["model"] == winner


def test_a_search_with_no_time_for_a_fit_still_counts_the_fits_that_the_board_has_made(study):
    comparison = study(table(300, crossed), "logistic", "booster", split=Splitting("cv", folds=3))
    assert all(model.fit.result() for model in comparison.models)
    course, specs = course_of(comparison), [LOGISTIC, ModelSpec("xgboost"), BOOSTER]
    race = Race(course, specs, longest_fit=1e-9, most_trials=3, fitted=[LOGISTIC, BOOSTER])
    while step := race.next_step(1e-9):
        race.record(step, cross_validate(course.folds[step.fold], step.contender.spec, step.share))
    assert [each.spec.name for each in race.finalists] == ["booster", "logistic"]
    assert list(find_best(comparison, Deadline(1e6), most_trials=2))[-1].spec.name == "booster"


def test_spare_time_goes_to_the_leading_family_and_climbs_towards_its_best_setting(large):
    def noise(spec):
        return 1 + abs(spec["max_depth"] - 9) / 4 if spec.name == "xgboost" else 3

    found, steps = raced(large, ["logistic", "xgboost"], noise, lambda spec, rows: 0.1, trials=30)
    assert sum(name == "xgboost" for name, _ in steps) > 4 * sum(name == "logistic" for name, _ in steps)
    assert min(abs(member["max_depth"] - 9) for member in found.spec.members) <= 1


def test_a_blend_of_models_that_err_apart_leads_and_scores_as_theory_says(large):
    found, _ = raced(large, ["logistic", "xgboost", "booster"], lambda spec: 2, lambda spec, rows: 0.1)
    assert sorted(member.name for member in found.spec.members) == ["booster", "logistic", "xgboost"]
    # Margins 2 apart, with noise of 2 and of about 2 / √3, have AUCs of Φ(0.71) and about Φ(1.2).
    assert found.linear.expected == pytest.approx(0.76, abs=0.015)
    assert found.pick.expected == pytest.approx(0.88, abs=0.015)


def test_on_noise_the_expected_score_of_a_blend_is_not_the_luck_that_picked_it(study):
    course = course_of(study(table(300, straight), split=Splitting("holdout")))
    starts = ["xgboost", "booster", "mlp", "knn", "svm"]
    found, _ = raced(course, starts, lambda spec: 1e3, lambda spec, rows: 0.1, trials=80)
    assert found.leader.score > 0.58 and found.leader.expected < found.leader.score - 0.04


def test_a_blend_holds_no_model_that_would_cut_its_rows_or_overrun_its_time():
    rng, y = np.random.default_rng(0), np.arange(1000) % 2 == 0

    def finalist(name, noise, rows=30_000, seconds=1.0):
        return Finalist(ModelSpec(name), (), 0.3 + 0.4 * y + rng.normal(0, noise, 1000), seconds=seconds, rows=rows)

    pool = [finalist("booster", 0.2), finalist("xgboost", 0.25), finalist("knn", 0.25, rows=10_000)]
    pool += [finalist("svm", 0.25, rows=None), finalist("mlp", 0.25, seconds=9.5)]
    assert [each.spec.name for each in blend(pool, y, np.arange(1000), most_seconds=10)] == ["booster", "xgboost"]


@pytest.mark.slow
def test_a_vote_that_is_fitted_gives_the_scores_that_its_blend_was_judged_by(study):
    course = course_of(study(table(150, crossed), split=FEW_FOLDS))
    specs = [ModelSpec.parse(text) for text in ("logistic:C=0.1", "svm:C=10", "xgboost:n_estimators=10,subsample=0.8")]
    members = [Finalist.of(course, spec, cross_validate(course.problem, spec, 1.0).held_out, 1.0) for spec in specs]
    fitted = cross_validate(course.problem, ModelSpec.parse(str(vote_of(specs))), 1.0)
    for judged, real in zip(mean_of(members).held_out, fitted.held_out, strict=True):
        assert real.scores == pytest.approx(judged.scores, abs=1e-6)


@pytest.mark.slow
def test_it_finds_a_curved_boundary_and_expects_what_new_rows_then_give(study):
    frame, fresh = table(500, crossed), table(3000, crossed, seed=1)
    steps = searched(study(frame, split=FEW_FOLDS), 5)
    found, board = steps[-1], study(frame, str(steps[-1].spec), split=FEW_FOLDS)
    chances = board.chosen.fit.result().trained.probabilities(fresh[["a", "b", "c"]])[:, 1]
    assert found.pick.expected == pytest.approx(roc_auc_score(fresh["y"] == "yes", chances), abs=0.04)
    scores = [step.leader.score for step in steps if step.leader]
    assert scores == sorted(scores) and scores[0] < 0.65 and scores[-1] > 0.85
    assert "from the simple model, Logistic" in words.conclusion(found)


@pytest.mark.slow
def test_where_a_line_is_the_truth_it_says_so_and_picks_the_linear_model(study):
    found = searched(study(table(400, straight), split=FEW_FOLDS), 14)[-1]
    assert found.spec.name == "logistic" and words.conclusion(found).startswith("The simple model is")
    assert words.document(found)["linear_is_as_good"]


def test_its_fits_are_background_tasks_on_training_rows_and_keep_groups_whole(study):
    tasks = []

    class Watched(InProcess):
        def submit(self, task):
            tasks.append(task)
            super().submit(task)

    frame = table(240, crossed).assign(ward=lambda f: [f"w{row // 8}" for row in f.index])
    board = study(frame[["ward", "a", "b", "y"]], split=Splitting("holdout", folds=3, group="ward"))
    searched(replace(board, job_cache=JobCache(Watched())), 2)
    assert len(tasks) >= 5 and {task.priority for task in tasks} == {Priority.BACKGROUND}
    for fit, held in (fold for task in tasks for fold in task.arguments[0].split.folds):
        assert {*fit, *held} <= set(board.problem.split.train) and not set(fit // 8) & set(held // 8)


def test_the_folds_that_score_the_board_are_not_fitted_again(study):
    board, tasks = study(table(150, straight), "logistic", split=Splitting("cv")), []
    board.job_cache.workers = type("Idle", (), {"width": 1, "submit": staticmethod(tasks.append)})()
    *_, found = find_best(board, Deadline(1e6), most_trials=1)
    assert tasks == [] and found.pick.score > 0.9


@pytest.mark.parametrize("fits", [0, 1, 3])
def test_stopped_at_any_point_it_names_a_model_and_claims_a_score_only_if_it_has_one(study, fits):
    deadline = Deadline(1e6)
    for made, found in enumerate(find_best(study(table(150, straight), split=FEW_FOLDS), deadline)):  # noqa: B007
        if made == fits:
            deadline.cancelled.set()
    assert (made, found.spec.name) == (fits + 1, "logistic")
    assert ("On new rows, expect" in words.conclusion(found)) == (fits == 3)


def test_a_handful_of_rows_keeps_the_linear_model_and_says_that_they_cannot_tell(study):
    found = searched(study(table(16, lambda frame: 0), split=Splitting("cv", test=0, folds=2)), 2)[-1]
    assert found.spec.name == "logistic" and found.pick.expected >= 0.5
    assert words.conclusion(found).startswith("There are too few rows")
    assert not words.document(found)["linear_is_as_good"]


def test_many_classes_are_judged_by_accuracy(study, clouds):
    found = searched(study(clouds(dict.fromkeys("abcdef", 25), spread=0.1), split=FEW_FOLDS), 2)[-1]
    assert found.metric == "accuracy" and found.pick.expected > 0.95


def test_a_board_that_fits_nothing_is_refused(study):
    frame = table(100, straight).assign(p=np.linspace(0, 1, 100))[["p", "y"]]
    with pytest.raises(InputError, match="only judges scores"):
        searched(study(frame, task=TargetSpec("y", scores=("p",))), 1)


def test_the_card_joins_once_and_leaves_a_decision_alone_unless_it_is_to_lead():
    experiment, spec = Experiment(chosen=2), ModelSpec("xgboost")
    joined = cards.with_card(cards.with_card(experiment, spec), spec)
    assert ([entry.title for entry in joined.models[4:]], joined.chosen) == (["Best found (XGBoost)"], 2)
    led = cards.led_by(experiment, ModelSpec("knn"))
    assert ([entry.spec.name for entry in led.models], led.chosen) == (["knn", "logistic", "svm", "random_forest"], 1)


def test_a_found_card_keeps_its_luck_under_another_name_and_in_a_link():
    found = cards.with_card(Experiment(), ModelSpec("xgboost"), luck=0.02).renaming(4, "Mine")
    assert [entry.luck for entry in from_link(to_link(found)).models] == [None, None, None, None, 0.02]
    assert found.without_search_marks().models[4] == Entry(4, "Mine", ModelSpec("xgboost"))


def test_the_booster_is_tried_before_the_slower_and_weaker_families(study):
    first = starting_models(study(table(60, straight)).problem.dataset, [])[:4]
    assert [spec.name for spec in first] == ["logistic", "xgboost", "booster", "random_forest"]
