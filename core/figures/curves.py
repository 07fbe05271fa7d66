"""The shared charts: ROC, precision-recall, reliability, and cost against threshold."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.special import logit

from ..analyses.deciding.threshold import trivial_costs
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..evaluation.by_class import MOST_ON_A_PAGE, are_many
from ..evaluation.formulas import are_probabilities
from ..evaluation.intervals import ratio
from ..evaluation.metrics import NOT_PROBABILITIES
from ..evaluation.ranking import curves, why_unranked
from ..evaluation.reliability import BAND, consistency_band, isotonic, reliability_bins
from ..evaluation.sweep import STOPS, sweep
from ..experiment.labels import GAINS_CHARTS
from . import gains, review
from .style import Trace, axis, figure, guide, layout, model_colour, model_line, plain, translucent

MOST_CORNERS = 600
_UNIT = {"range": [-0.03, 1.03], "tickvals": [0, 0.5, 1], "ticktext": ["0", "0.5", "1"]}
_THRESHOLD_TICKS = (0.001, 0.05, 0.5, 0.95, 0.999)
_BINNED = "Rows binned by score. On the diagonal, scores mean what they say. Larger dots hold more rows."
_ISOTONIC = (
    "On the diagonal, scores mean what they say. If those of the chosen model did, its curve would lie in the band "
    "at any one score nine times in ten."
)
_NAME = "<extra>%{fullData.name}</extra>"


@dataclass(frozen=True)
class Chart:
    """A chart before any model is on it."""

    name: str
    title: str
    help: str
    layout: Trace
    guides: list[Trace]
    empty: str = ""  # why it has nothing to show
    options: tuple[tuple[str, str, Mapping[str, object]], ...] = ()  # each one's name, title, and change to the view
    option: str = ""


def log_odds(thresholds: np.ndarray) -> np.ndarray:
    """The places of thresholds on a log-odds axis, kept finite at 0 and 1."""
    return logit(np.clip(thresholds, 1e-12, 1 - 1e-12))


def threshold_axis(*extra: float) -> Trace:
    """A log-odds axis with room for the slider's stops and any `extra` thresholds."""
    reach = log_odds(np.array([STOPS[0], STOPS[-1], *(t for t in extra if 0 < t < 1)]))
    values = log_odds(np.array(_THRESHOLD_TICKS))
    texts = list(map(str, _THRESHOLD_TICKS))
    return axis("Threshold", range=[reach.min() - 0.3, reach.max() + 0.3], tickvals=values, ticktext=texts, tickangle=0)


def charts(comparison: Comparison) -> list[Chart]:
    """The board's four charts, before any model is on them."""
    truth = comparison.truth
    empty, prevalence, bins = why_unranked(truth), float(truth.mean()), comparison.experiment.view.bins
    return [
        Chart(
            "roc",
            "ROC",
            "Each threshold's share of positives caught, against its share of negatives flagged. Top left is best.",
            layout(axis("False alarm rate", **_UNIT), axis("Recall", **_UNIT)),
            [guide([0, 1], [0, 1], "Chance")],
            empty,
        ),
        Chart(
            "pr",
            "Precision–recall",
            "How many flagged rows are right, as more positives are caught. The dashed line is the share of positives.",
            layout(axis("Recall", **_UNIT), axis("Precision", **_UNIT)),
            [guide([0, 1], [prevalence] * 2, f"Positives: {prevalence:.1%}")],
            empty,
        ),
        Chart(
            "reliability",
            "Reliability",
            _BINNED if bins else _ISOTONIC,
            layout(axis("Predicted", **_UNIT), axis("Observed", **_UNIT)),
            [guide([0, 1], [0, 1], "Perfectly calibrated")],
            NOT_PROBABILITIES if not comparison.problem.has_probabilities else "",
            (("curve", "Reliability", {"bins": False}), ("bins", "Reliability, in bins", {"bins": True})),
            "bins" if bins else "curve",
        ),
        _fourth_chart(comparison),
    ]


def fourth(comparison: Comparison) -> str:
    """The name of the board's fourth chart: the user's choice, or else the one that suits the decision."""
    decision, chosen = comparison.experiment.decision, comparison.experiment.view.chart
    if chosen in _fourth_titles(comparison):
        return str(chosen)
    if comparison.scorer.reviews:
        return "review"
    if not comparison.two_class:
        return "cost"
    return "profit" if decision.earns else "gains" if decision.rule == "budget" else "cost"


def _fourth_titles(comparison: Comparison) -> dict[str, str]:
    """The charts that can be the fourth. With three or more classes, "cost" stands for recall by class."""
    titles = {"cost": "Cost"} | GAINS_CHARTS if comparison.two_class else {"cost": "Recall by class"}
    return ({"review": review.TITLE} if comparison.scorer.reviews else {}) | titles


def _fourth_chart(comparison: Comparison) -> Chart:
    name, titles = fourth(comparison), _fourth_titles(comparison)
    if name == "review":
        chart = Chart(name, titles[name], review.HELP, review.frame(), [])
    elif name == "cost":
        chart = _cost_chart(comparison, comparison.truth) if comparison.two_class else _recall_chart(comparison)
    else:
        unsuited = name == "net_benefit" and not comparison.problem.has_probabilities
        empty = NOT_PROBABILITIES if unsuited else why_unranked(comparison.truth)
        chart = Chart(name, titles[name], gains.HELP[name], *gains.frame_of(comparison, name), empty)
    if len(titles) == 1:
        return chart
    return replace(
        chart, options=tuple((option, title, {"chart": option}) for option, title in titles.items()), option=name
    )


def _cost_chart(comparison: Comparison, truth: np.ndarray) -> Chart:
    ends = np.array(trivial_costs(truth, comparison.row_costs))
    # Far above the cheaper of flagging all and flagging none, nothing is of interest.
    top = min(ends.max(), 2.5 * ends.min()) or ends.max() or 1
    x = threshold_axis(comparison.scorer.cost_threshold)
    return Chart(
        "cost",
        "Cost",
        "The cost per row at each threshold. The dashed line is the cheaper of flagging everyone and no one.",
        layout(x, axis("Cost per row", range=[-0.03 * top, 1.08 * top])),
        [guide(x["range"], [ends.min()] * 2, "Flag everyone" if ends[0] < ends[1] else "Flag no one")],
        NOT_PROBABILITIES if not comparison.problem.has_probabilities else "",
    )


def _recall_chart(comparison: Comparison) -> Chart:
    names, letters = list(map(plain, comparison.classes)), max(map(len, comparison.classes))
    title = plain(comparison.problem.dataset.class_heading) or "Class"
    if are_many(comparison.classes) and (letters > 12 or len(names) > MOST_ON_A_PAGE):
        title, names = f"{len(names)} classes. Point at a dot for its name.", []
    elif letters > 12:  # numbered, as in the cards' matrices
        names = [f"{code + 1}." for code in range(len(names))]
    x = axis(title, tickvals=list(range(len(names))), ticktext=names, range=[-0.5, len(comparison.classes) - 0.5])
    explained = "The share of each class's rows that a model gets right."
    return Chart("recall", "Recall by class", explained, layout(x, axis("Recall", **_UNIT)), [])


def traces(comparison: Comparison, model: ModelRun) -> dict[str, Trace]:
    """One model's line for each chart that it can appear on."""
    truth = comparison.truth
    score = model.fit.result().scores[:, comparison.positive_index]
    line = model_line(model.slot)
    base = {"name": plain(model.title), "mode": "lines", "line": line}
    found: dict[str, Trace] = {}
    if not why_unranked(truth):
        path = curves(truth, score)
        keep = _corners(path.recall + path.false_alarm_rate)
        found["roc"] = base | {
            "x": np.append(0, path.false_alarm_rate[keep]),
            "y": np.append(0, path.recall[keep]),
            "hovertemplate": "False alarm rate %{x:.3f}<br>Recall %{y:.3f}" + _NAME,
        }
        found["pr"] = base | {
            "x": np.append(0, path.recall[keep]),
            "y": np.append(path.precision[0], path.precision[keep]),
            "line": line | {"shape": "vh"},  # straight lines between these points would overstate the area
            "hovertemplate": "Recall %{x:.3f}<br>Precision %{y:.3f}" + _NAME,
        }
    if are_probabilities(score) and not comparison.experiment.view.bins:
        found["reliability"] = base | isotonic_line(truth, score)
    elif are_probabilities(score):
        bins = reliability_bins(truth, score, bins=10 if len(truth) >= 400 else 5)  # thin bins show only noise
        found["reliability"] = base | {
            "x": bins.predicted,
            "y": bins.observed,
            "customdata": bins.rows,
            "mode": "lines+markers",
            "line": line | {"width": 1},
            "marker": {"size": 3 + 14 * np.sqrt(bins.rows / len(truth)), "color": line["color"], "line": {"width": 0}},
            "hovertemplate": "Rows %{customdata:,}<br>Predicted %{x:.3f}<br>Observed %{y:.3f}" + _NAME,
        }
    if (name := fourth(comparison)) == "review":
        errors = review.line_of(comparison, model)
        found[name] = base | errors | {"hovertemplate": errors["hovertemplate"] + _NAME}
    elif not comparison.two_class:
        found["recall"] = base | _recall_trace(comparison, model)
    elif name != "cost":
        if gains_line := gains.line_of(comparison, model, name):
            found[name] = base | gains_line | {"hovertemplate": gains_line["hovertemplate"] + _NAME}
    elif are_probabilities(score):
        distinct = np.unique(score)
        marked = (comparison.scorer.cost_threshold, comparison.threshold_of(model))
        at = np.unique([*STOPS, *marked, *(distinct if len(distinct) < 400 else ())])
        found["cost"] = base | {
            "x": log_odds(at),
            "y": sweep(
                truth,
                comparison.scorer.decisive(score, comparison.problem.split.scored),
                at,
                comparison.row_costs,
                quick=True,
            ).cost[0],
            "customdata": at,
            "line": line | {"shape": "hv"},
            "hovertemplate": "Threshold %{customdata:.3g}<br>Cost %{y:.3f}" + _NAME,
        }
    return found


def isotonic_line(truth: np.ndarray, score: np.ndarray) -> Trace:
    """A reliability curve by isotonic regression, as a trace.

    The curve is level over each run of scores that it pools, so only the runs' ends are kept.
    """
    curve = isotonic(truth, score)
    starts = np.flatnonzero(np.diff(curve.observed, prepend=-1))
    ends = np.column_stack([starts, np.append(starts[1:], len(curve.rows)) - 1]).ravel()
    return {
        "x": curve.predicted[ends],
        "y": curve.observed[ends],
        "customdata": np.add.reduceat(curve.rows, starts).repeat(2),
        "mode": "lines" if len(curve.rows) > 1 else "markers",
        "hovertemplate": "Rows %{customdata:,}<br>Predicted %{x:.3f}<br>Observed %{y:.3f}" + _NAME,
    }


def band(score: np.ndarray, model: ModelRun) -> Trace:
    """The band in which a model's reliability curve would lie if its scores were calibrated."""
    return _band_trace(consistency_band(score), model)


def _band_trace(ends: np.ndarray, model: ModelRun) -> Trace:
    x, low, high = ends
    return {
        "x": np.append(x, x[::-1]),
        "y": np.append(low, high[::-1]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": translucent(model_colour(model.slot), 0.16),
        "name": plain(f"{model.title}: {BAND:.0%} band of chance"),
        "hoverinfo": "skip",
    }


def chance_band(comparison: Comparison, model: ModelRun) -> Trace | None:
    """The band that the board's reliability chart draws for the chosen model; None if that chart has no curve of it."""
    if model.error or comparison.experiment.view.bins:
        return None
    score = model.fit.result().scores[:, comparison.positive_index]
    if not are_probabilities(score):
        return None
    key = model.fit.key.then("band", comparison.positive_index)  # most edits leave the chosen model as it was
    return _band_trace(comparison.job_cache.value(key, lambda: consistency_band(score)), model)


def _recall_trace(comparison: Comparison, model: ModelRun) -> Trace:
    confusion = comparison.measures(model).confusion
    return {
        "x": np.arange(len(confusion)) + 0.06 * (model.slot % 6 - 1.5),
        "y": ratio(np.diag(confusion), confusion.sum(axis=1)),
        "mode": "markers",
        "marker": {"size": 8, "color": model_colour(model.slot)},
        "text": list(map(plain, comparison.scorer.shown_classes)),
        "hovertemplate": "%{text}<br>Recall %{y:.3f}" + _NAME,
    }


def _corners(progress: np.ndarray) -> np.ndarray:
    """Positions along a long curve that are no further apart than a pixel."""
    if len(progress) <= MOST_CORNERS:
        return np.arange(len(progress))
    first = np.unique((progress * MOST_CORNERS / 2).astype(int), return_index=True)[1]
    return np.unique([*first, *(first[1:] - 1), len(progress) - 1])


def showing(comparison: Comparison, **changes: Any) -> Comparison:
    """The same comparison with these fields of its view changed, so that it gives other charts."""
    experiment = comparison.experiment
    return replace(comparison, experiment=replace(experiment, view=replace(experiment.view, **changes)))


def chart_figure(comparison: Comparison, name: str, titled: bool = True) -> go.Figure:
    """One of the board's charts as a figure of its own. With three or more classes, 'cost' is recall by class."""
    comparison = showing(comparison, chart=name) if name in ("cost", "review", *GAINS_CHARTS) else comparison
    every = charts(comparison)
    chart = next((chart for chart in every if chart.name == name), every[-1])
    lines = [traces(comparison, model) for model in comparison.runs if not model.error]
    behind = chance_band(comparison, comparison.chosen) if chart.name == "reliability" and comparison.models else None
    heading = f"{chart.title}: '{comparison.scorer.shown_positive}', on {comparison.problem.split.counted_description}"
    titles = {"title": {"text": plain(chart.empty or heading)}, "margin": {"t": 60}, "legend": {}}
    return figure(
        [*chart.guides, *filter(None, [behind]), *(line[chart.name] for line in lines if chart.name in line)],
        chart.layout | (titles if titled else {"margin": chart.layout["margin"] | {"t": 30}}),
    )
