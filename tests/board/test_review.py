"""Under review and each row's own stakes, the numbers that the browser finds agree with a count row by row."""

import json

import numpy as np
import pytest

from boundarylab.core.analyses.explaining.groups import grouping
from boundarylab.core.analyses.explaining.report import at_thresholds
from boundarylab.core.board.payload import board, to_json
from boundarylab.core.board.threshold_table import own_stops
from boundarylab.core.comparison.before_after import Pinned, difference
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import Generated
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.figures.curves import chart_figure
from boundarylab.core.figures.regions import owners
from tests.board.test_payload import received

MOONS = Generated(rows=400, noise=0.4)
FIGURES = """async ([module, table, pairs, positive]) => {
    const { standing } = await import(module);
    return pairs.map(([lower, upper]) => {
        const { stop, figures } = standing(table, { lower, upper }, positive);
        const at = (series) => series[series.length === 1 ? 0 : stop];
        const values = Object.entries(figures.metrics).map(([name, { value }]) => [name, at(value)]);
        const dot = figures.markers.review.map(at);
        return { measured: stop >= 0, counts: at(figures.confusion), dot, ...Object.fromEntries(values) };
    });
}"""


def part(comparison, name):
    sent = board(comparison)
    found = received(sent, sent.manifest["cards"][0][name])
    return json.loads(to_json({key: value for key, value in found.items() if key != "binary"}))


def score_of(comparison):
    return comparison.models[0].fit.result().scores[:, comparison.positive_index]


def said(score, lower, upper):
    return np.array(["flag" if each > upper else "review" if each > lower else "pass" for each in score])


@pytest.mark.parametrize("positive", [0, 1])
def test_the_browser_finds_any_pairs_numbers_whether_python_measured_it_or_not(study, in_node, positive):
    decision = Decision("AB"[positive], false_alarm=2, miss=3, gain=4, review_cost=0.5, review_above=0.2, threshold=0.6)
    comparison = study(MOONS, "knn:n_neighbors=5", decision=decision)
    score, truth, rows = score_of(comparison), comparison.truth, len(comparison.truth)
    pairs = [(0.2, 0.6), (0.1, 0.6), (0.6, 0.6), (0.2, 0.9), (0.2, 0.2), (0.1, 0.8), (0.4, 0.4), (0.7, 0.9)]
    found = in_node(FIGURES, "cut.js", part(comparison, "thresholdTable"), pairs, positive)
    assert [each["measured"] for each in found] == [True] * 5 + [False] * 3
    for figures, pair in zip(found, pairs, strict=True):
        given, order = said(score, *pair), slice(None, None, 1 if positive else -1)
        columns = [*["pass", "flag"][order], "review"]
        counts = [np.sum(rows_of & (given == answer)) for rows_of in [~truth, truth][order] for answer in columns]
        missed, alarms = np.sum(truth & (given == "pass")), np.sum(~truth & (given == "flag"))
        reviewed, caught = np.sum(given == "review"), truth.sum() - missed
        expected = {
            "cost": (2 * alarms + 7 * missed + 0.5 * reviewed) / rows,
            "profit": 4 * caught - 2 * alarms - 3 * missed - 0.5 * reviewed,
            "reviewed": reviewed / rows,
            "accuracy": 1 - (missed + alarms) / rows,
            "precision": caught / (caught + alarms),
            "recall": caught / truth.sum(),
            "f1": 2 * caught / (2 * caught + alarms + missed),
            "lift": caught / (caught + alarms) / truth.mean(),
        }
        assert figures["counts"] == counts, pair
        assert {name: figures[name] for name in expected} == pytest.approx(expected, rel=1e-5), pair
        assert figures["dot"] == pytest.approx([reviewed / rows, (missed + alarms) / rows], abs=1e-6), pair


def test_the_chart_of_errors_passes_through_the_cheapest_pair_at_other_costs_of_a_review(study):
    comparison = study(MOONS, "logistic", decision=Decision(miss=3, review_cost=0.3))
    (line,) = chart_figure(comparison, "review").data
    score, truth = score_of(comparison), comparison.truth
    for price in (0.05, 0.3, 0.6, 5):
        given = np.argmin([3 * score, 1 - score, np.full(len(score), price)], axis=0)
        place = (np.mean(given == 2), np.mean((given != 2) & (given != truth)))
        assert np.isclose(np.column_stack([line.x, line.y]), place).all(axis=1).any(), price


def test_a_pins_difference_and_the_breakdown_count_review_as_an_answer(study):
    old = study(MOONS, "logistic")
    live = study(MOONS, "logistic", decision=Decision(review_cost=0.2))
    score, truth, (upper, lower) = score_of(live), live.truth, own_stops(live, live.models[0])
    found = difference(Pinned(old, old.models[0]), live, live.models[0], upper, lower)
    before = said(score, 0.5, 0.5)
    for stop in range(0, len(upper), 17):
        given = said(score, lower[stop], upper[stop])
        wrong, was_wrong = ((each != "review") & ((each == "flag") != truth) for each in (given, before))
        assert (found.flipped[stop], found.mended[stop]) == (np.sum(given != before), np.sum(was_wrong & ~wrong))
        assert found.cost[0, stop] == pytest.approx(np.mean(wrong + 0.2 * (given == "review") - was_wrong))

    groups = grouping(live, [live.problem.dataset.features.columns[0]])
    broken, given = at_thresholds(live, groups), said(score, 0.2, 0.8)
    for name, answer in (("flagged", "flag"), ("reviewed", "review")):
        shares = [np.mean(given[groups.codes == group] == answer) for group in range(len(groups.levels))]
        assert broken.figures[0, :-1, 0, broken.metrics.index(name), 0] == pytest.approx(shares)


def test_with_three_classes_the_points_the_matrix_and_the_regions_have_review(study):
    comparison = study(Generated("blobs", rows=300, classes=3, noise=0.3), "lda", decision=Decision(review_cost=0.2))
    model, table = comparison.models[0], part(comparison, "thresholdTable")
    scores, y = model.fit.result().scores, comparison.problem.dataset.y[comparison.problem.split.scored]
    given = np.where(scores.max(axis=1) < 0.8, 3, scores.argmax(axis=1))
    assert 0 < np.mean(given == 3) < 1 and table["answers"] == given.tolist()
    assert table["confusion"] == [[np.sum((y == code) & (given == answer)) for code in range(3) for answer in range(4)]]
    picture, regions = comparison.pictures.layout.result(), comparison.pictures.surface(model).result()
    column, row = np.rint(400 * picture.shares(picture.at(comparison.problem.split.scored))).astype(int).T
    assert np.mean(owners(comparison, regions, 0.5)[row, column] == given) > 0.95  # a point may lie on a border


def test_under_own_stakes_the_agreement_is_that_of_the_real_answers(study, clouds):
    frame = clouds({"no": 300, "yes": 200}, spread=2.5)
    frame.insert(0, "worth", np.random.default_rng(1).choice([0.1, 10.0], len(frame)))
    task = TargetSpec(left_out=("worth",))
    comparison = study(frame, "logistic", task=task, decision=Decision("yes", miss_column="worth"))
    score, worth = score_of(comparison), frame["worth"].to_numpy()[comparison.problem.split.scored]
    flagged, coloured = score * worth > 1 - score, score > comparison.scorer.cost_threshold
    expected = np.mean([coloured[flagged].mean(), 1 - coloured[~flagged].mean()])
    table = part(comparison, "thresholdTable")
    assert table["ownAnswers"] == flagged.tolist() and expected < 0.9
    shown = part(comparison, "agreement")["value"][table["stops"].index(table["threshold"])]
    assert shown == comparison.agreement(comparison.models[0]) == pytest.approx(expected, abs=0.03)
