"""One card's numbers, at every stop of the slider."""

from dataclasses import asdict
from typing import Any

import numpy as np

from .. import wording
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..comparison.own_stakes import stakes_saving
from ..comparison.promise import shortfall
from ..data.scores import scores_of
from ..evaluation.by_class import are_many, by_class
from ..evaluation.formulas import are_probabilities
from ..evaluation.gains import GAINS, gains
from ..evaluation.intervals import ratio
from ..evaluation.metrics import AT_THRESHOLD, decide_or_review
from ..evaluation.multilabel import NOTHING_ON, label_sweep
from ..evaluation.ranking import macro_auc_influence
from ..evaluation.sweep import STOPS, Nested, Sweep, sweep
from ..evaluation.thresholds import budget_stops
from ..figures import review
from ..figures.curves import fourth, log_odds, traces
from ..figures.gains import places
from .review import Pairs, by_handle, in_board_order, within_reach

HISTOGRAM_BINS = 30  # even, so that no bar straddles 0.5


def stops(comparison: Comparison) -> np.ndarray:
    """The cut-offs at which the slider can stop. Raw scores can be on any scale, so they add some in their units."""
    found: list[Any] = [STOPS, [comparison.scorer.cost_threshold]] if comparison.problem.has_probabilities else []
    if not comparison.on_own_scales:
        found.append([comparison.threshold])
    if comparison.scorer.reviews:
        found += [comparison.scorer.pair, comparison.scorer.cheapest_pair]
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


def own_stops(comparison: Comparison, model: ModelRun) -> Pairs:
    """The thresholds at which one model is measured: the slider's, and any that a rule picked for it."""
    if comparison.scorer.budgeted and model.choice:
        return Pairs(np.unique(model.choice.result().cut_offs))
    if comparison.scorer.reviews:
        return within_reach(comparison, stops(comparison))
    return Pairs(np.union1d(model.in_own_units(stops(comparison)), [comparison.stop_of(model)]))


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
        (at, lower), nested = own_stops(comparison, model), comparison.nested(model)
        score = scorer.decisive(fit.scores[:, positive_index], scored)
        table = sweep(comparison.truth, score, at, comparison.row_costs, nested=nested, lower=lower)
        payoffs = scorer.payoffs(comparison.truth, scored)
        earned = gains(comparison.truth, score, at, payoffs, nested=nested, lower=lower, quick="profit" not in metrics)
        metrics |= {name: _series(stack, GAINS.get(name, "")) for name, stack in earned.items() if name in metrics}
        metrics |= {name: _series(getattr(table, name), reason) for name, reason in AT_THRESHOLD.items()}
        for name, values in _on_training_rows(comparison, model, Pairs(at, lower)).items():
            metrics[name]["training"] = values
        if (labels := comparison.problem.dataset.labels) and fit.label_scores is not None:
            overall = label_sweep(labels.on[scored], fit.label_scores, at)
            metrics |= {name: _series(stack, NOTHING_ON) for name, stack in overall.items()}
        confusion, markers = in_board_order(comparison, table.counts), _markers(comparison, table, earned)
    else:
        if training := comparison.training_measures(model):
            for name in comparison.headline:
                metrics[name]["training"] = [training.estimates[name].value]
        at, lower, confusion = np.empty(0), None, measures.counts.reshape(1, -1)
        row, column = measures.confusion[None, positive_index], measures.confusion[None, :, positive_index]
        caught, actual, said = row[:, positive_index], row.sum(), column.sum()
        markers = {
            "roc": [ratio(said - caught, len(scored) - actual), ratio(caught, actual)],
            "pr": [ratio(caught, actual), ratio(caught, said)],
        }
        if scorer.reviews:
            markers["review"] = review.place_of(comparison, model)

    return {
        "stops": at,
        "lowers": lower,
        "byHandle": None if lower is None else by_handle(comparison, model, stops(comparison)),
        "byRow": scorer.by_row,
        "saving": _saving(comparison, model),
        "threshold": _own_threshold(comparison, model),
        "scale": model.scale if comparison.mixes_scales else None,  # outside it, the card does not follow the slider
        "negated": model.negated,
        "budgets": model.choice.result().budgets if model.choice else (),
        "cutOffs": model.choice.result().cut_offs if model.choice else (),
        "confusion": confusion,
        "byClass": asdict(by_class(measures.confusion)) if are_many(comparison.classes) else None,
        "metrics": metrics,
        "markers": {name: np.array(xy, dtype=np.float32) for name, xy in markers.items()},
        "traces": traces(comparison, model),
        "notes": (*shortfall(comparison, model), *model.notes),
        "uncalibrated": fit.squashed,
        "seconds": fit.seconds,
    }


def _on_training_rows(comparison: Comparison, model: ModelRun, pairs: Pairs) -> dict[str, Any]:
    """A two-class card's figures on the rows that fitted its model, at each stop; none if it has no such rows."""
    fit, scorer, own = model.fit.result(), comparison.scorer, None
    if not len(truth := fit.train_y == scorer.positive_index):
        return {}
    score = fit.train_scores[:, scorer.positive_index]
    if scorer.by_row and not scorer.budgeted:
        own = Nested(comparison.stop_of(model), *scorer.flags(score, fit.train_rows, scorer.threshold))
    decisive = scorer.decisive(score, fit.train_rows) if scorer.by_row else score
    row_costs = scorer.row_costs(truth, fit.train_rows)
    table = sweep(truth, decisive, pairs.upper, row_costs, quick=True, nested=own, lower=pairs.lower)
    found = {name: getattr(table, name)[0].astype(np.float32) for name in AT_THRESHOLD.keys() & comparison.headline}
    if table.reviewed is not None:
        found["reviewed"] = (table.reviewed.sum(axis=1) / len(truth)).astype(np.float32)
    return found | {"roc_auc": [macro_auc_influence(truth[:, None], score[:, None])[0]]}


def _markers(comparison: Comparison, table: Sweep, earned: dict[str, np.ndarray]) -> dict[str, list[np.ndarray]]:
    """Where a two-class model's dot stands on each of the board's charts, at each stop."""
    markers = {"roc": [table.false_alarm_rate[0], table.recall[0]], "pr": [table.recall[0], table.precision[0]]}
    match name := fourth(comparison):
        case "cost":
            markers[name] = [log_odds(table.thresholds), table.cost[0]]
        case "review":
            markers[name] = [earned["reviewed"][0], 1 - table.accuracy[0]]
        case _:
            markers[name] = places(name, table.thresholds, earned, table.recall[0])
    return markers


def _saving(comparison: Comparison, model: ModelRun) -> dict[str, str] | None:
    """What each row's own stakes save, in a few words for the card and in full; None where rows do not use them."""
    if (saving := stakes_saving(comparison, model)) is None:
        return None
    if not saving.share:
        return {"short": saving.sentence, "full": saving.sentence}
    low, high = saving.per_row.interval or (0, 0)
    size = f"{wording.percent(abs(saving.share))} {'less' if saving.share > 0 else 'more'}"
    luck = ", which could be luck" if low <= 0 <= high else ""
    return {"short": f"Own stakes cost {size} than {saving.against}{luck}.", "full": saving.sentence}


def _own_threshold(comparison: Comparison, model: ModelRun) -> float | None:
    """Where a card stands while it does not follow the slider; None if it always does."""
    if model.choice is not None or comparison.scorer.by_row:
        return comparison.stop_of(model)
    return comparison.threshold_at(model, None) if comparison.problem.has_raw_scores else None


def drawn_answers(comparison: Comparison, model: ModelRun, selected: np.ndarray | None) -> dict[str, Any]:
    """What a card draws: its histograms, and each point's score, or with three or more classes its answer."""
    scores, scorer, rows = model.fit.result().scores, comparison.scorer, comparison.pictures.plot_data.drawn_scored
    places, nested = np.searchsorted(comparison.problem.split.scored, rows), comparison.nested(model)
    if scorer.two_class:
        answers = scorer.decisive(scores[places, scorer.positive_index], rows)
    else:
        answers = decide_or_review(scores[places], scorer.matrix, scorer.decision.review_cost)
    own = nested and nested.flagged + (0 if nested.reviewed is None else 2 * nested.reviewed)
    return {
        "answers": answers,
        "ownAnswers": None if own is None else own[places],  # where no one threshold gives them: pass, flag or review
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
