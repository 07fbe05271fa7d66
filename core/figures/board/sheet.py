"""One card's numbers, at every stop of the slider."""

from typing import Any

import numpy as np

from ...evaluation.intervals import ratio
from ...evaluation.metrics import AT_THRESHOLD, decide
from ...evaluation.sweep import STOPS, sweep
from ...study.comparison import Comparison, Contender
from ..curves import log_odds, traces

HEADLINE = ("cost", "accuracy", "f1", "roc_auc")
HISTOGRAM_BINS = 25


def stops(comparison: Comparison) -> np.ndarray:
    return np.unique([*STOPS, comparison.cost_threshold, comparison.threshold])


def sheet(comparison: Comparison, contender: Contender) -> dict[str, Any]:
    """A metric is a list of values with lists of interval ends. One that no threshold moves has a single entry."""
    fit, scene, focus = contender.fit.result(), comparison.scene, comparison.focus
    scored = comparison.problem.split.scored
    measures, training = comparison.measures(contender), comparison.measure(fit.train_y, fit.train_scores)
    metrics: dict[str, dict[str, Any]] = {}
    for name, estimate in measures.estimates.items():
        low, high = estimate.interval or (None, None)
        metrics[name] = {"value": [estimate.value], "low": [low], "high": [high], "reason": estimate.reason}
    for name in HEADLINE:
        metrics[name]["training"] = [training.estimates[name].value]
    drawn = fit.scores[np.searchsorted(scored, scene.drawn_scored)]

    if comparison.two_class:
        at, truth, train_truth = stops(comparison), comparison.truth(scored), fit.train_y == focus
        table = sweep(truth, fit.scores[:, focus], at, comparison.prices(truth))
        trained = sweep(train_truth, fit.train_scores[:, focus], at, comparison.prices(train_truth))
        for name, reason in AT_THRESHOLD.items():
            value, low, high = getattr(table, name).astype(np.float32)
            metrics[name] = {"value": value, "low": low, "high": high, "reason": reason}
            if name in HEADLINE:
                metrics[name]["training"] = getattr(trained, name)[0].astype(np.float32)
        confusion = table.confusion[:, ::-1, ::-1] if comparison.positive_first else table.confusion
        markers = {
            "roc": [table.false_alarm_rate[0], table.recall[0]],
            "pr": [table.recall[0], table.precision[0]],
            "cost": [log_odds(at), table.cost[0]],
        }
        answers = drawn[:, focus]
    else:
        at, confusion = np.empty(0), measures.confusion[None]
        caught, actual, said = confusion[:, focus, focus], confusion[:, focus].sum(), confusion[:, :, focus].sum()
        markers = {
            "roc": [ratio(said - caught, len(scored) - actual), ratio(caught, actual)],
            "pr": [ratio(caught, actual), ratio(caught, said)],
        }
        answers = decide(drawn, comparison.question.costs)

    return {
        "stops": at,
        "confusion": confusion.reshape(len(confusion), -1),
        "metrics": metrics,
        "markers": {name: np.array(xy, dtype=np.float32) for name, xy in markers.items()},
        "answers": answers,  # for each drawn point: its score, or with three or more classes its predicted class
        "histograms": None if scene.plane else _histograms(comparison, fit.scores),
        "traces": traces(comparison, contender),
        "notes": fit.notes,
        "uncalibrated": fit.squashed,
        "seconds": fit.seconds,
    }


def _histograms(comparison: Comparison, scores: np.ndarray) -> dict[str, Any]:
    """For each of the board's classes: the scores for the positive class, or else for the class itself."""
    scored = comparison.problem.split.scored
    if comparison.two_class:
        truth, score = comparison.truth(scored), scores[:, comparison.focus]
        lanes = [score[~truth], score[truth]][:: -1 if comparison.positive_first else 1]
    else:
        y = comparison.problem.dataset.y[scored]
        lanes = [scores[y == code, code] for code in range(scores.shape[1])]
    low, high = min(0, np.concatenate(lanes).min()), max(1, np.concatenate(lanes).max())
    return {"low": low, "high": high, "counts": [np.histogram(lane, HISTOGRAM_BINS, (low, high))[0] for lane in lanes]}
