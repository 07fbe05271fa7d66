"""One card's numbers, at every stop of the slider."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..data.scores import scores_of
from ..evaluation.by_class import are_many, by_class
from ..evaluation.formulas import are_probabilities
from ..evaluation.gains import GAINS, gains
from ..evaluation.intervals import ratio
from ..evaluation.metrics import AT_THRESHOLD, decide
from ..evaluation.multilabel import NOTHING_ON, label_sweep
from ..evaluation.ranking import macro_auc_influence
from ..evaluation.sweep import STOPS, sweep
from ..evaluation.thresholds import budget_stops
from ..figures.curves import fourth, log_odds, traces
from ..figures.gains import places

HISTOGRAM_BINS = 30  # even, so that no bar straddles 0.5


def stops(comparison: Comparison) -> np.ndarray:
    """The cut-offs at which the slider can stop. Raw scores can be on any scale, so they add some in their units."""
    found = [STOPS, [comparison.scorer.cost_threshold]] if comparison.problem.has_probabilities else []
    if not comparison.on_own_scales:
        found.append([comparison.threshold])
    prepared, positive = comparison.prepared, comparison.positive_index
    whole = prepared.problem  # so that narrowing the board moves no stop
    for model in comparison.models:
        if model.raw_cut_off is not None:
            score = scores_of(prepared.table, whole.dataset, model.name, positive)[whole.split.scored]
            quantiles = np.quantile(score, np.linspace(0, 1, 101), method="nearest")
            found += [model.in_own_units(quantiles), [model.raw_cut_off]]
    return np.unique(np.concatenate(found))


def slider_stops(comparison: Comparison) -> np.ndarray:
    """The slider's positions: thresholds, or under a budget shares or counts of the rows."""
    if not comparison.scorer.budgeted:
        return stops(comparison)
    decision, scored = comparison.experiment.decision, comparison.problem.split.scored
    return budget_stops(decision.target, decision.top, len(scored), stands_for=comparison.scorer.stands_for(scored))


def own_stops(comparison: Comparison, model: ModelRun) -> np.ndarray:
    """The thresholds at which one model is measured: the slider's, and any that a rule picked for it."""
    if comparison.scorer.budgeted and model.choice:
        return np.unique(model.choice.result().cut_offs)
    return np.union1d(model.in_own_units(stops(comparison)), [comparison.stop_of(model)])


def threshold_table(comparison: Comparison, model: ModelRun) -> dict[str, Any]:
    """All of one card's numbers and chart markers, at each threshold that the slider can give it.

    A metric is a list of values with lists of interval ends. One that no threshold moves has a single entry.
    """
    fit, positive_index = model.fit.result(), comparison.positive_index
    scored, scorer = comparison.problem.split.scored, comparison.scorer
    measures = comparison.measures(model)
    metrics: dict[str, dict[str, Any]] = {}
    for name, estimate in ((name, measures.estimates[name]) for name in comparison.metrics):
        low, high = estimate.interval or (None, None)
        metrics[name] = {"value": [estimate.value], "low": [low], "high": [high], "reason": estimate.reason}

    if comparison.two_class:
        at, nested = own_stops(comparison, model), comparison.nested(model)
        score = scorer.decisive(fit.scores[:, positive_index], scored)
        table = sweep(comparison.truth, score, at, comparison.row_costs, nested=nested)
        earned = gains(comparison.truth, score, at, scorer.payoffs(comparison.truth, scored), nested=nested)
        metrics |= {name: _series(earned[name], GAINS[name]) for name in GAINS if name in metrics}
        metrics |= {name: _series(getattr(table, name), reason) for name, reason in AT_THRESHOLD.items()}
        if len(truth := fit.train_y == positive_index):
            score = fit.train_scores[:, positive_index]
            trained = sweep(truth, score, at, scorer.row_costs(truth, fit.train_rows), quick=True)
            metrics["roc_auc"]["training"] = [macro_auc_influence(truth[:, None], score[:, None])[0]]
            for name in AT_THRESHOLD.keys() & comparison.headline:
                metrics[name]["training"] = getattr(trained, name)[0].astype(np.float32)
        if (labels := comparison.problem.dataset.labels) and fit.label_scores is not None:
            overall = label_sweep(labels.on[scored], fit.label_scores, at)
            metrics |= {name: _series(stack, NOTHING_ON) for name, stack in overall.items()}
        confusion = table.confusion[:, ::-1, ::-1] if scorer.positive_first else table.confusion
        markers = {
            "roc": [table.false_alarm_rate[0], table.recall[0]],
            "pr": [table.recall[0], table.precision[0]],
        }
        name = fourth(comparison)
        markers[name] = [log_odds(at), table.cost[0]] if name == "cost" else places(name, at, earned, table.recall[0])
    else:
        if training := comparison.training_measures(model):
            for name in comparison.headline:
                metrics[name]["training"] = [training.estimates[name].value]
        at, confusion = np.empty(0), measures.confusion[None]
        row, column = confusion[:, positive_index], confusion[:, :, positive_index]
        caught, actual, said = row[:, positive_index], row.sum(), column.sum()
        markers = {
            "roc": [ratio(said - caught, len(scored) - actual), ratio(caught, actual)],
            "pr": [ratio(caught, actual), ratio(caught, said)],
        }

    return {
        "stops": at,
        "threshold": _own_threshold(comparison, model),
        "scale": model.scale if comparison.mixes_scales else None,  # outside it, the card does not follow the slider
        "negated": model.negated,
        "budgets": model.choice.result().budgets if model.choice else (),
        "cutOffs": model.choice.result().cut_offs if model.choice else (),
        "confusion": confusion.reshape(len(confusion), -1),
        "byClass": asdict(by_class(measures.confusion)) if are_many(comparison.classes) else None,
        "metrics": metrics,
        "markers": {name: np.array(xy, dtype=np.float32) for name, xy in markers.items()},
        "traces": traces(comparison, model),
        "notes": model.notes,
        "uncalibrated": fit.squashed,
        "seconds": fit.seconds,
    }


def _own_threshold(comparison: Comparison, model: ModelRun) -> float | None:
    """Where a card stands while it does not follow the slider; None if it always does."""
    if model.choice is not None:
        return comparison.stop_of(model)
    return comparison.threshold_at(model, None) if comparison.problem.has_raw_scores else None


def drawn_answers(comparison: Comparison, model: ModelRun, selected: np.ndarray | None) -> dict[str, Any]:
    """What a card draws: its histograms, and each point's score, or with three or more classes its predicted class."""
    scores, scorer, rows = model.fit.result().scores, comparison.scorer, comparison.pictures.plot_data.drawn_scored
    places, nested = np.searchsorted(comparison.problem.split.scored, rows), comparison.nested(model)
    drawn = scores[places]
    answers = (
        scorer.decisive(drawn[:, scorer.positive_index], rows) if scorer.two_class else decide(drawn, scorer.matrix)
    )
    return {
        "answers": answers,
        "nestedAnswers": nested and np.where(nested.flagged[places], 2, -1),  # above or below any threshold
        "histograms": _histograms(comparison, model.in_own_units(scores), selected),
    }


def _series(stack: np.ndarray, reason: str) -> dict[str, Any]:
    value, low, high = stack.astype(np.float32 if np.nanmax(np.abs(stack), initial=0) < 1e4 else float)
    return {"value": value, "low": low, "high": high, "reason": reason}


def _histograms(comparison: Comparison, scores: np.ndarray, selected: np.ndarray | None) -> dict[str, Any]:
    """For each of the board's classes: the scores for the positive class, or else for the class itself."""
    y = comparison.problem.dataset.y[comparison.problem.split.scored]
    score = scores[:, comparison.positive_index] if comparison.two_class else scores[np.arange(len(y)), y]
    low, high = (0, 1) if are_probabilities(score) else (score.min(), score.max() + (np.ptp(score) == 0))
    lanes = comparison.scorer.board_codes(y) == np.arange(len(comparison.classes))[:, None]

    def counts(lanes: np.ndarray) -> list[np.ndarray]:
        return [np.histogram(score[lane], HISTOGRAM_BINS, (low, high))[0] for lane in lanes]

    found = {"low": low, "high": high, "counts": counts(lanes)}
    return found if selected is None else found | {"selected": counts(lanes & selected)}
