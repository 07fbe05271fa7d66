"""The charts of the Tune page."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from .. import wording
from ..analyses.tuning.outcome import settings
from ..analyses.tuning.search import Search
from ..analyses.tuning.trials import Score, Trial
from ..evaluation.metrics import METRICS
from ..experiment.settings import Entry
from ..parameters import Parameter, Value, spell
from .style import ACCENT, INK, NEUTRAL, Trace, axis, figure, layout, model_colour, plain, translucent

GOLD = "#e8a013"
_PICKS = {"Best": "star", "Simplest within one standard error": "circle-open"}


def _band(x: Sequence[float], scores: Sequence[Score | None], name: str, colour: str, most: float) -> list[Trace]:
    """A mean with one standard deviation over the folds on either side, as far as the metric can go."""
    at = np.array([place for place, score in zip(x, scores, strict=True) if score])
    mean, spread = (np.array([getattr(score, part) for score in scores if score]) for part in ("mean", "spread"))
    edge = np.append(mean + spread, (mean - spread)[::-1]).clip(0, most)
    around = {"x": np.append(at, at[::-1]), "y": edge, "mode": "none"}
    return [
        around | {"fill": "toself", "fillcolor": translucent(colour, 0.15), "showlegend": False, "hoverinfo": "skip"},
        {
            "x": at,
            "y": mean,
            "mode": "lines+markers",
            "name": name,
            "line": {"color": colour},
            "hovertemplate": "%{y:.3f}",
        },
    ]


def _bands(search: Search, x: Sequence[float], trials: Sequence[Trial | None]) -> list[Trace]:
    most = np.inf if METRICS[search.metric].lower_is_better else 1
    training = [trial.training if trial else None for trial in trials]
    scores = [trial.score if trial else None for trial in trials]
    colour = model_colour(search.candidates[0].slot)
    return [
        *_band(x, training, name="Training", colour=NEUTRAL, most=most),
        *_band(x, scores, name="Cross-validated", colour=colour, most=most),
    ]


def _picks(search: Search, slot: int) -> list[tuple[int, Trial, Trace]]:
    """The best and the simplest trial: its position, itself, and a trace that lacks only a place."""
    found = []
    for (name, symbol), trial in zip(_PICKS.items(), (search.best(slot), search.simplest(slot)), strict=True):
        if trial:
            marker = {
                "symbol": symbol,
                "size": 15 if symbol == "star" else 24,
                "color": GOLD,
                "line": {"width": 0 if symbol == "star" else 2},
            }
            index = next(index for index, result in enumerate(search.results) if result is trial)
            name += search.so_far
            trace = {"mode": "markers", "marker": marker, "name": name, "hoverinfo": "skip", "cliponaxis": False}
            found.append((index, trial, trace))
    return found


def _along(parameter: Parameter, values: Sequence[Value]) -> Trace:
    title = plain(parameter.label) + (" (smoother → more flexible)" if parameter.simpler else "")
    ticks = {"tickvals": list(range(len(values))), "ticktext": [spell(value) for value in values]}
    return axis(title, **ticks, range=[-0.5, len(values) - 0.5], fixedrange=True, showgrid=False)


def curve_figure(search: Search, parameter: Parameter, values: Sequence[Value]) -> go.Figure:
    """The validation curve: training and cross-validated scores at each value of one parameter."""
    slot = search.candidates[0].slot
    traces = _bands(search, range(len(values)), search.results)
    traces += [
        trace | {"x": [index], "y": [trial.score and trial.score.mean]} for index, trial, trace in _picks(search, slot)
    ]
    failed = [
        {"x": index, "y": 0.03, "yref": "paper", "text": "failed", "hovertext": plain(trial.error), "showarrow": False}
        for index, trial in enumerate(search.results)
        if trial and trial.error
    ]
    y = axis(METRICS[search.metric].title, showticklabels=any(trial and trial.score for trial in search.results))
    return figure(traces, layout(_along(parameter, values), y, annotations=failed, height=360))


def heat_map(search: Search, parameters: Sequence[Parameter], values: Sequence[Sequence[Value]]) -> go.Figure:
    """The cross-validated score at each pair of values of two parameters.

    The first parameter runs up, and the second across. Each cell has a point that carries its trial's position.
    """
    shape = (len(values[0]), len(values[1]))
    scores = np.array([trial.score.mean if trial and trial.score else np.nan for trial in search.results])
    texts = [
        "" if not trial else wording.number(trial.score.mean) if trial.score else "failed" for trial in search.results
    ]
    up, across = np.unravel_index(np.arange(len(scores)), shape)
    # Coloured by rank, since a few hopeless cells would otherwise leave all the good ones looking alike.
    merit = np.nan_to_num(-scores if METRICS[search.metric].lower_is_better else scores, nan=-np.inf)
    ranks = np.where(np.isnan(scores), np.nan, np.searchsorted(np.unique(merit), merit))
    scale = [[0, translucent(ACCENT, 0.03)], [1, translucent(ACCENT, 0.62)]]
    traces: list[Trace] = [
        {
            "type": "heatmap",
            "z": ranks.reshape(shape),
            "colorscale": scale,
            "showscale": False,
            "hoverinfo": "skip",
            "xgap": 2,
            "ygap": 2,
        },
        {
            "x": across,
            "y": up,
            "customdata": list(range(len(scores))),
            "text": texts,
            "hovertext": [plain(trial.error or settings(trial)) if trial else "" for trial in search.results],
            "hoverinfo": "text",
            "mode": "markers+text",
            "marker": {"size": 40, "symbol": "square", "color": "rgba(0,0,0,0)"},
            "unselected": {
                "marker": {"opacity": 1},
                "textfont": {"color": INK},
            },  # or a click would fade the other cells' scores
            "showlegend": False,
        },
    ]
    for index, _, trace in _picks(search, search.candidates[0].slot):
        corner = 0.34 if trace["marker"]["symbol"] == "star" else -0.34
        marker = trace["marker"] | {"size": 13}
        traces.append(
            trace
            | {
                "x": [across[index] + corner],
                "y": [up[index] + 0.27],
                "marker": marker,
                "unselected": {"marker": {"opacity": 1}},
            }
        )
    return figure(
        traces, layout(_along(parameters[1], values[1]), _along(parameters[0], values[0]), height=470, dragmode=False)
    )


def history_figure(search: Search, entry: Entry) -> go.Figure:
    """Every trial of one model's automatic search, in the order of trying."""
    tried = [(index + 1, trial, trial.score) for index, trial in enumerate(search.results) if trial and trial.score]
    traces: list[Trace] = [
        {
            "x": [number for number, _, _ in tried],
            "y": [score.mean for _, _, score in tried],
            "hovertext": [plain(settings(trial)) for _, trial, _ in tried],
            "hovertemplate": "%{hovertext}<br>%{y:.3f}",
            "mode": "markers",
            "marker": {"color": model_colour(entry.slot), "size": 8},
            "name": plain(entry.title),
        }
    ]
    for index, trial, trace in _picks(search, entry.slot):
        traces.append(trace | {"x": [index + 1], "y": [trial.score and trial.score.mean]})
    across = axis("Trial", dtick=1) if search.tried < 10 else axis("Trial")
    return figure(traces, layout(across, axis(METRICS[search.metric].title), height=330, showlegend=True))


def learning_figure(search: Search) -> go.Figure:
    """The learning curve: training and cross-validated scores against the number of rows fitted."""
    trials = [trial for trial in search.trials() if trial.score]
    traces = _bands(search, [trial.rows for trial in trials], trials)
    return figure(traces, layout(axis("Rows fitted"), axis(METRICS[search.metric].title), height=400))
