"""Each row gets the cheapest of passing, flagging and review, by its own stakes. Expected values are counted here."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.deciding import sealed, sealed_report, threshold
from boundarylab.core.analyses.explaining.listing import predicted
from boundarylab.core.analyses.explaining.one_row import explain_row, row_at
from boundarylab.core.comparison import results
from boundarylab.core.comparison.caveats import caveats
from boundarylab.core.comparison.own_stakes import stakes_saving
from boundarylab.core.comparison.paired_tests import answers_of
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.steps import Step
from boundarylab.core.errors import InputError
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.evaluation.gains import gains
from boundarylab.core.evaluation.sweep import sweep
from boundarylab.core.experiment.settings import Experiment

GIVEN = TargetSpec("y", scores=("p",))
PASS, FLAG, REVIEW = range(3)


@pytest.fixture(scope="module")
def cases():
    """Calibrated scores, and amounts that have nothing to do with the outcome."""
    rng = np.random.default_rng(0)
    p = rng.beta(1, 1.5, 400)
    return pd.DataFrame({"p": p, "amount": rng.lognormal(3, 1, 400), "y": (rng.random(400) < p).astype(int)})


def by_hand(cases, decision):
    """Each row's cheapest answer, with the mean cost and the total profit, worked out one row at a time."""
    seen, review = cases["y"].mean(), decision.review_cost or np.inf
    expected = decision.prevalence or seen
    weights = {1: expected / seen, 0: (1 - expected) / (1 - seen)}
    answers, cost, profit = [], 0, 0
    for p, amount, y in cases[["p", "amount", "y"]].itertuples(index=False):
        miss = amount if decision.miss_column else decision.miss
        gain = (amount if decision.gain_column else decision.gain) - decision.contact * decision.false_alarm
        earns = {1: [-miss, gain, max(gain, -miss) - review], 0: [0, -decision.false_alarm, -review]}
        answer = int(np.argmax(p * weights[1] * np.array(earns[1]) + (1 - p) * weights[0] * np.array(earns[0])))
        answers.append(answer)
        cost += weights[y] * (max(earns[y][:2]) - earns[y][answer])
        profit += weights[y] * earns[y][answer]
    return np.array(answers), cost / len(cases), profit


@pytest.mark.parametrize(
    "costs",
    [
        {"miss": 10, "false_alarm": 4, "review_cost": 1},
        {"miss": 10, "false_alarm": 4, "review_cost": 3},  # too dear to pay, though cheaper than either mistake
        {"miss": 10, "false_alarm": 4, "review_cost": 50},
        {"miss": 10, "false_alarm": 4, "gain": 5, "review_cost": 1, "prevalence": 0.1},
        {"miss_column": "amount", "false_alarm": 15},
        {"miss_column": "amount", "false_alarm": 15, "prevalence": 0.2},
        {"miss_column": "amount", "false_alarm": 15, "review_cost": 4},
        {"miss_column": "amount", "false_alarm": 15, "review_cost": 2, "prevalence": 0.2},
        {"gain_column": "amount", "false_alarm": 12, "miss": 0, "contact": True},
        {"gain_column": "amount", "false_alarm": 12, "miss": 0, "contact": True, "review_cost": 2},
    ],
)
def test_answers_counts_and_costs_match_a_count_made_row_by_row(study, cases, costs):
    comparison = study(cases, task=GIVEN, decision=(decision := Decision("1", **costs)))
    answers, cost, profit = by_hand(cases, decision)
    assert predicted(comparison, comparison.chosen).tolist() == answers.tolist()
    (model,), y = results.document(comparison)["models"], cases["y"].to_numpy()
    kinds = (PASS, FLAG, REVIEW) if decision.review_cost else (PASS, FLAG)
    assert model["confusion"] == [[int(((y == true) & (answers == said)).sum()) for said in kinds] for true in (0, 1)]
    caught, alarms = ((y == 1) & (answers != PASS)).sum(), ((y == 0) & (answers == FLAG)).sum()
    expected = {"cost": cost, "profit": profit, "recall": caught / y.sum(), "precision": caught / (caught + alarms)}
    expected |= {"accuracy": ((answers == y) | (answers == REVIEW)).mean(), "flagged": (answers == FLAG).mean()}
    expected |= {"reviewed": (answers == REVIEW).mean()} if decision.review_cost else {}
    assert {name: model["metrics"][name] for name in expected} == pytest.approx(expected)
    assert answers_of(comparison, comparison.chosen).costs.mean() == pytest.approx(cost)
    assert model["intervals"]["cost"][0] < cost < model["intervals"]["cost"][1]


@pytest.mark.parametrize(
    ("typed", "pair"),
    [
        ({}, (0.1, 0.75)),
        ({"threshold": 0.6}, (0.1, 0.6)),
        ({"threshold": 0.05}, (0.05, 0.05)),
        ({"review_above": 0.3}, (0.3, 0.75)),
        ({"review_above": 0.9}, (0.9, 0.9)),
        ({"review_above": 0.3, "threshold": 0.4}, (0.3, 0.4)),
    ],
)
def test_a_threshold_that_is_not_typed_is_the_cheapest_to_go_with_the_other(study, cases, typed, pair):
    comparison = study(cases, task=GIVEN, decision=Decision("1", miss=10, false_alarm=4, review_cost=1, **typed))
    document = results.document(comparison)
    assert (document["review_above"], document["threshold"]) == pytest.approx(pair)
    assert document["models"][0]["metrics"]["reviewed"] == ((cases["p"] > pair[0]) & (cases["p"] <= pair[1])).mean()


def test_a_sweep_over_pairs_matches_a_count_at_each(study, cases):
    comparison = study(cases, task=GIVEN, decision=Decision("1", miss=10, false_alarm=4, gain=2, review_cost=1))
    p, y, lower, upper = cases["p"].to_numpy(), comparison.truth, np.array([0, 0.2, 0.5]), np.array([1, 0.7, 0.5])
    swept = sweep(y, p, upper, comparison.row_costs, lower=lower)
    earned = gains(y, p, upper, comparison.scorer.payoffs(y, comparison.problem.split.scored), lower=lower)
    for at, (low, high) in enumerate(zip(lower, upper, strict=True)):
        counts = [[(side & part).sum() for part in (p <= low, p > high, (p > low) & (p <= high))] for side in (~y, y)]
        assert swept.counts[at].tolist() == counts
        (_, alarms, cleared), (missed, caught, found) = counts
        assert 400 * swept.cost[0, at] == pytest.approx(4 * alarms + 12 * missed + cleared + found)
        assert earned["profit"][0, at] == pytest.approx(
            2 * (caught + found) - 4 * alarms - 10 * missed - cleared - found
        )


def test_moving_one_threshold_pushes_the_other_and_none_returns_to_the_cheapest_pair():
    start = Experiment().deciding(review_cost=0.1, review_above=0.3, threshold=0.6)
    pair = lambda experiment: (experiment.decision.review_above, experiment.decision.threshold)  # noqa: E731
    assert pair(start.deciding(threshold=0.8)) == (0.3, 0.8)
    assert pair(start.deciding(threshold=0.2)) == (0.2, 0.2)
    assert pair(start.deciding(review_above=0.7)) == (0.7, 0.7)
    assert pair(start.deciding(threshold=None)) == (None, None)
    assert pair(start.deciding(review_cost=None)) == (None, 0.6)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"review_cost": 0}, "cost of a review is 0"),
        ({"review_cost": np.nan}, "cost of a review is nan"),
        ({"review_cost": 1, "rule": "f1"}, "review needs two"),
        ({"review_cost": 1, "rule": "budget"}, "review needs two"),
        ({"review_above": 0.2}, "needs the cost of a review"),
        ({"review_cost": 1, "review_above": 0.7, "threshold": 0.2}, "above the upper one"),
    ],
)
def test_a_review_that_cannot_be_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Decision(**settings)


def test_scores_that_are_not_probabilities_have_no_review_and_one_threshold(study, cases):
    points = cases.assign(p=500 * cases["p"])
    with pytest.raises(InputError, match="not probabilities"):
        study(points, task=GIVEN, decision=Decision("1", review_cost=0.1))
    comparison = study(points, task=GIVEN, decision=Decision("1", miss_column="amount", false_alarm=15))
    flagged = predicted(comparison, comparison.chosen) == FLAG
    assert points["p"][flagged].min() > points["p"][~flagged].max()
    assert "not by their own stakes" in results.text(comparison)


@pytest.mark.parametrize("matrix", [None, ((0, 1, 4), (2, 0, 1), (1, 3, 0))])
def test_with_many_classes_a_row_is_reviewed_when_that_beats_its_best_answer(study, clouds, matrix):
    comparison = study(clouds({"a": 90, "b": 90, "c": 90}), "lda", decision=Decision(matrix=matrix, review_cost=0.3))
    costs, y = matrix or 1 - np.eye(3), comparison.problem.dataset.y[comparison.problem.split.scored]
    counts, total = np.zeros((3, 4), int), 0
    for chances, true in zip(comparison.chosen.fit.result().scores, y, strict=True):
        said = int(np.argmin([*(sum(chances[k] * costs[k][j] for k in range(3)) for j in range(3)), 0.3]))
        counts[true, said] += 1
        total += 0.3 if said == 3 else costs[true][said]
    (model,) = results.document(comparison)["models"]
    assert model["confusion"] == counts.tolist() and 0 < counts[:, 3].sum() < len(y)
    assert (model["metrics"]["cost"], model["metrics"]["reviewed"]) == pytest.approx(
        (total / len(y), counts[:, 3].sum() / len(y))
    )


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_a_budget_flags_the_highest_expected_values(study, cases, prevalence):
    decision = Decision("1", miss_column="amount", false_alarm=15, rule="budget", top=40, prevalence=prevalence)
    comparison = study(cases, task=GIVEN, decision=decision)
    seen = cases["y"].mean()
    odds = cases["p"] / (1 - cases["p"]) * (prevalence or seen) / (1 - (prevalence or seen)) * (1 - seen) / seen
    value = (odds * cases["amount"] - 15) / (1 + odds)
    assert np.flatnonzero(predicted(comparison, comparison.chosen)).tolist() == sorted(value.nlargest(40).index)


def test_the_saving_is_against_the_threshold_for_the_average_positive_row(study, cases):
    decision = Decision("1", miss_column="amount", false_alarm=15)
    comparison, truth = study(cases, task=GIVEN, decision=decision), cases["y"] == 1
    flagged = cases["p"] > 15 / (15 + cases["amount"][truth].mean())
    one = (15 * (flagged & ~truth).sum() + cases["amount"][truth & ~flagged].sum()) / len(cases)
    saving, own = stakes_saving(comparison, comparison.chosen), by_hand(cases, decision)[1]
    assert (saving.at_one_threshold, saving.per_row.value, saving.share) == pytest.approx(
        (one, one - own, 1 - own / one)
    )
    assert saving.sentence in results.text(comparison) and saving.sentence in threshold.account(
        comparison, comparison.chosen
    )
    alike = study(cases, task=GIVEN, decision=replace(decision, one_threshold=True))
    assert predicted(alike, alike.chosen).tolist() == flagged.tolist() and stakes_saving(alike, alike.chosen) is None


@pytest.mark.parametrize("unknown", [np.nan, -5])
def test_the_average_stands_in_for_a_blank_or_negative_amount(study, cases, unknown):
    gaps = (cases["y"] == 0) & (cases.index < 40)
    decision = Decision("1", miss_column="amount", false_alarm=15)
    comparison = study(cases.assign(amount=cases["amount"].mask(gaps, unknown)), task=GIVEN, decision=decision)
    filled = cases.assign(amount=cases["amount"].mask(gaps, cases["amount"][cases["y"] == 1].mean()))
    assert predicted(comparison, comparison.chosen).tolist() == by_hand(filled, decision)[0].tolist()
    assert f"blank or negative amount in {gaps.sum()} scored rows" in results.text(comparison)


@pytest.mark.parametrize(
    "lost",
    [
        "amount * y",
        "where(y == 1, amount, 0.9 * amount)",
        lambda rows: rows["amount"] * rows["y"],
        lambda rows: rows["amount"].where(rows["y"] == 1),
        lambda rows: rows["amount"].where(rows["y"] == 1, -1),
        lambda rows: rows["amount"].where(rows["y"] == 1, 0.01),
        lambda rows: rows["amount"].where((rows["y"] == 1) | (rows.index % 2 == 0), 0),
    ],
)
@pytest.mark.parametrize("more", [{}, {"review_cost": 3}, {"rule": "budget"}])
def test_an_amount_that_is_known_only_after_the_outcome_decides_no_row(study, cases, lost, more):
    task = replace(GIVEN, steps=(Step(lost, "lost"),)) if isinstance(lost, str) else GIVEN
    table = cases if isinstance(lost, str) else cases.assign(lost=lost)
    comparison = study(table, task=task, decision=Decision("1", miss_column="lost", false_alarm=15, **more))
    in_order = np.array([0, 2, 1])[predicted(comparison, comparison.chosen)][np.argsort(cases["p"])]
    assert (np.diff(in_order) >= 0).all()
    assert "known only after the outcome" in " ".join(caveats(comparison))


@pytest.fixture(scope="module")
def loans(clouds):
    frame = clouds({"no": 250, "yes": 150})
    return frame.assign(amount=np.random.default_rng(1).lognormal(3, 1, 400))[["x1", "x2", "amount", "y"]]


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        ({"one_threshold": True}, False),
        ({"review_cost": 3}, False),
        ({"false_alarm": 5}, False),
        ({"review_cost": 1000}, True),
        ({"false_alarm": 15.000001}, True),
    ],
)
def test_an_opening_of_the_test_holds_only_while_its_rows_get_the_same_answers(study, loans, change, is_same):
    first, files = study(loans, "lda", decision=Decision(miss_column="amount", false_alarm=15)), {"frame-0": loans}
    later = run(sealed.opened(first).deciding(**change), files, first.job_cache)
    assert sealed.seal_of(later, files, first.job_cache).current == is_same


def test_a_new_lower_threshold_is_another_opening(study, loans):
    first, files = study(loans, "lda", decision=Decision(review_cost=0.2, threshold=0.8)), {"frame-0": loans}
    later = run(sealed.opened(first).deciding(review_above=0.6), files, first.job_cache)
    assert not sealed.seal_of(later, files, first.job_cache).current


def test_the_sealed_test_decides_by_its_own_rows_stakes_and_its_baselines_use_no_model(study, loans):
    comparison = study(loans, "lda", decision=Decision(miss_column="amount", false_alarm=15, review_cost=3))
    rows = loans.iloc[comparison.problem.split.test]
    p, truth = comparison.chosen.fit.result().trained.probabilities(rows.drop(columns="y"))[:, 1], rows["y"] == "yes"

    def cost(chance):
        said = np.argmin([chance * rows["amount"], (1 - chance) * 15, np.full(len(rows), 3)], axis=0)
        return np.choose(said, [truth * rows["amount"], ~truth * 15, np.full(len(rows), 3)]).mean()

    test = sealed.sealed_measures(comparison, comparison.chosen, comparison.job_cache).result()
    assert test.estimates["cost"].value == pytest.approx(cost(p))
    baselines = {
        name: each.estimates["cost"].value for name, each in sealed_report.trivial_measures(comparison).items()
    }
    assert baselines == pytest.approx(
        {
            "Flag everyone": 15 * (~truth).mean(),
            "Flag no one": (truth * rows["amount"]).mean(),
            "Review everyone": 3,
            "By stakes alone": cost(np.full(len(rows), 150 / 400)),
        }
    )
    rules = {rule.kind: -rule.earned.mean() for rule in sealed.judged_on_test(comparison).plain_rules()}
    assert rules["by_stakes_alone"] == pytest.approx(baselines["By stakes alone"])


@pytest.mark.slow
@pytest.mark.parametrize("more", [{"review_cost": 3}, {"rule": "budget", "level": 0.3}])
@pytest.mark.parametrize("features", [("x1", "x2"), ("x1", "x2", "amount")])
def test_one_row_is_explained_with_the_boards_answer_and_a_change_that_alters_it(study, loans, more, features):
    decision = Decision(miss_column="amount", false_alarm=15, **more)
    comparison = study(loans, "lda", task=TargetSpec("y", features), decision=decision)
    board, scored = predicted(comparison, comparison.chosen), comparison.problem.split.scored
    for place in (place for answer in set(board) for place in np.flatnonzero(board == answer)[:2]):
        found = explain_row(comparison, comparison.models, row_at(comparison, scored[place]), comparison.job_cache)
        (each,) = found.each
        assert found.table(1)["Answer"].item() == ("y: no", "y: yes", "review")[board[place]]
        flip = each.flip.result()
        assert flip is None or found.answer(each, flip.scores, flip.changes) != board[place]
