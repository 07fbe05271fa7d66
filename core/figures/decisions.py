"""The charts of the Decide page."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from ..analyses.deciding.threshold import trivial_costs
from ..analyses.explaining.listing import predicted
from ..analyses.inspection.exhibit import Lines, Marks
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..evaluation.formulas import are_probabilities
from ..evaluation.reliability import Binning, reliability_bins
from ..evaluation.thresholds import Choice
from ..regions.surface import Surface
from . import gains, review
from .curves import band, chart_figure, fourth, isotonic_line, log_odds, showing, threshold_axis, traces
from .regions import boundary, cover, owners, picture_of, plane_figure
from .style import ACCENT, Trace, axis, figure, guide, layout, model_colour, plain, rgb, translucent

SMALLEST_SCORE = 1e-5  # where the log view begins


def why_gains_instead(comparison: Comparison, model: ModelRun) -> str:
    """Says why cumulative gains stand in for the board's fourth chart; empty where that chart can show the model."""
    chart = {"cost": "cost", "net_benefit": "net benefit"}.get(fourth(comparison))
    if chart is None or are_probabilities(model.fit.result().scores[:, comparison.positive_index]):
        return ""
    return f"The chart of {chart} needs probabilities, and these scores are not. This one shows cumulative gains."


def threshold_figure(comparison: Comparison, model: ModelRun, advice: Choice | None) -> go.Figure | None:
    """The board's fourth chart for one model, with its threshold marked, or cumulative gains where that cannot be."""
    name = "gains" if why_gains_instead(comparison, model) else fourth(comparison)
    if name == "cost":
        return _cost_figure(comparison, model, advice)
    x, y = review.place_of(comparison, model) if name == "review" else gains.place_of(comparison, model, name)
    chart = chart_figure(replace(comparison, runs=(model,)), name, titled=False)
    if name == "profit":
        _label_profit(chart, comparison)
    return chart.add_scatter(x=x, y=y, **_in_force(comparison, model)).update_layout(height=400)


def _label_profit(chart: go.Figure, comparison: Comparison) -> None:
    """Names the reference lines, and the rows that earn the profit, since a saving may be told for another volume."""
    chart.update_yaxes(title_text=f"Profit on {comparison.problem.split.whole_scored:,} rows")
    for line in gains.frame_of(comparison, "profit")[1]:
        end = 0 if line["name"] == "Flag everyone" else 1  # where the curve does not meet it
        side = "right" if end else "left"
        chart.add_annotation(x=end, y=line["y"][0], text=line["name"], xanchor=side, yanchor="bottom", showarrow=False)


def _in_force(comparison: Comparison, model: ModelRun) -> Trace:
    """The dot for the decision in force. It lies off a line that is drawn for one threshold, if it has more."""
    name = "Each row's own stakes" if comparison.scorer.by_row else "Your decision"
    marker = {"size": 13, "color": model_colour(model.slot)}
    return {"mode": "markers", "marker": marker, "name": name, "hoverinfo": "name"}


def _cost_figure(comparison: Comparison, model: ModelRun, advice: Choice | None) -> go.Figure | None:
    if (line := traces(showing(comparison, chart="cost", bins=True), model).get("cost")) is None:
        return None
    threshold, star = comparison.threshold_of(model), comparison.scorer.cost_threshold
    x, (everyone, no_one) = threshold_axis(star, threshold), trivial_costs(comparison.truth, comparison.row_costs)
    top = max(min(max(everyone, no_one), 2.5 * min(everyone, no_one)), 1e-9) * 1.12
    cost = comparison.measures(model).estimates["cost"]
    drawn: list[Trace] = []
    if advice:
        low, high = log_odds(np.array(advice.band)).clip(*x["range"])
        shade = {"fill": "toself", "fillcolor": translucent(ACCENT, 0.13), "mode": "none", "hoverinfo": "skip"}
        drawn.append(shade | {"x": [low, low, high, high], "y": [0, top, top, 0], "name": "Nearly as good"})
    notes = [{"x": float(log_odds(np.array(star))), "y": 0.8 * top, "text": "Cheapest, in theory", "xanchor": "right"}]
    drawn.append(guide([notes[0]["x"]] * 2, [0, top], "Cheapest, if the probabilities are right"))
    # Each is named at the end where the curve does not run along it.
    for name, level, end, side in (("Flag everyone", everyone, 1, "right"), ("Flag no one", no_one, 0, "left")):
        drawn.append(guide(x["range"], [level] * 2, name))
        text = name if level <= top else f"{name} ↑ {level:.3g}"
        place = {"x": x["range"][end], "y": min(level, top), "yanchor": "top" if level > 0.93 * top else "bottom"}
        notes.append(place | {"text": text, "xanchor": side})
    alone = comparison.scorer.sets_thresholds  # the dot then lies off the line, which needs a name of its own
    name = f"Cost on {comparison.problem.split.scored_name} rows{', at one threshold' if alone else ''}"
    drawn.append(line | {"name": name, "showlegend": alone})
    drawn.append(_in_force(comparison, model) | {"x": log_odds(np.array([threshold])), "y": [cost.value]})
    annotations = [note | {"showarrow": False} for note in notes]
    return figure(
        drawn, layout(x, axis("Cost per row", range=[0, top]), annotations=annotations, height=400, showlegend=True)
    )


def reliability_figure(
    board: Comparison, binning: Binning | None, log: bool, true: np.ndarray | None = None, banded: str = ""
) -> go.Figure:
    """Each model's isotonic curve, or its bins with their intervals, above a histogram of its scores.

    The model whose title is `banded` has the band in which its curve would lie if it were calibrated.

    With `true` probabilities for the scored rows, bins show the mean of those, which has no sampling noise.
    """
    drawn, floor = [], SMALLEST_SCORE * log
    scores = {c: c.fit.result().scores[:, board.positive_index].clip(floor) for c in board.runs if not c.error}
    scores = {model: score for model, score in scores.items() if are_probabilities(score)}
    start = min((score.min() for score in scores.values()), default=floor) if log else 0
    edges = np.geomspace(min(start, 0.01), 1, 31) if log else np.linspace(0, 1, 31)
    for model, score in scores.items():
        colour, name = model_colour(model.slot), plain(model.title)
        counts = np.histogram(score, edges)[0]
        steps = {"mode": "lines", "line": {"color": colour, "shape": "hv", "width": 1.5}, "showlegend": False}
        drawn.append(steps | {"x": edges, "y": np.append(counts, counts[-1]), "yaxis": "y2", "name": name})
        if binning is None:
            line = isotonic_line(board.truth if true is None else true, score) | {
                "line": {"color": colour},
                "name": name,
            }
            curves = [band(score, model), line] if model.title == banded and true is None else [line]
            drawn += [trace | {"y": np.maximum(np.asarray(trace["y"]), edges[0])} for trace in curves]
            continue
        bins = reliability_bins(board.truth if true is None else true, score, binning, log=log)
        # No positive in a bin is minus infinity on a log axis, so the point stands on the floor.
        observed = bins.observed.clip(edges[0])
        bars = {
            "array": bins.high - observed,
            "arrayminus": observed - bins.low.clip(edges[0]),
            "thickness": 1,
            "width": 0,
        }
        drawn.append(
            {
                "x": bins.predicted,
                "y": observed,
                "customdata": np.column_stack([bins.rows, bins.observed]),
                "error_y": bars | {"visible": true is None, "color": translucent(colour, 0.55)},
                "mode": "lines+markers",
                "line": {"color": colour},
                "name": name,
                "hovertemplate": "Rows %{customdata[0]:,}<br>Predicted %{x:.3g}<br>Observed %{customdata[1]:.3g}",
            }
        )
    scale = {"type": "log", "range": [np.log10(edges[0]) - 0.1, 0.1], "dtick": 1} if log else {"range": [-0.02, 1.02]}
    frame = layout(
        axis(f"Predicted probability of '{plain(board.scorer.shown_positive)}'", anchor="y2", **scale),
        axis("Observed share" if true is None else "True probability", domain=[0.25, 1], **scale),
        yaxis2=axis("Rows", domain=[0, 0.19], rangemode="tozero"),
        height=540,
        showlegend=True,
    )
    return figure([guide(edges[[0, -1]], edges[[0, -1]], "Perfectly calibrated"), *drawn], frame)


def disagreement_figure(comparison: Comparison, pair: dict[ModelRun, Surface]) -> go.Figure:
    """The picture, shaded where two models answer differently, with each one's boundary."""
    first, second = (owners(comparison, surface, comparison.threshold_of(c)) for c, surface in pair.items())
    shade = np.full((*first.shape, 4), (*rgb(ACCENT), 0), dtype=np.uint8)
    shade[::-1, :, 3] = np.where(first != second, 70, 0) * cover(comparison, len(first))
    lines = [Lines(c.title, boundary(comparison, s, comparison.threshold_of(c)), tint=c.slot) for c, s in pair.items()]
    scored, plot_data = comparison.problem.split.scored, comparison.pictures.plot_data
    rows = np.intersect1d(scored[np.not_equal(*(predicted(comparison, c) for c in pair))], plot_data.drawn_scored)
    marks = Marks("They disagree", picture_of(comparison).at(rows))
    return plane_figure(comparison, Image.fromarray(shade), [*lines, marks])
