"""The charts of the Tune page."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import plotly.graph_objects as go

from .. import wording
from ..analyses.tuning.outcome import settings_shown
from ..analyses.tuning.search import Search
from ..analyses.tuning.trials import Score, Trial
from ..evaluation.metrics import METRICS
from ..experiment.settings import Entry
from ..parameters import Parameter, Value
from .style import ACCENT, INK, NEUTRAL, Trace, axis, figure, layout, model_colour, plain, translucent

GOLD = "#e8a013"
_PICKS = {"Best": "star", "Simplest within one standard error": "circle-open"}
_CROSS: Trace = {
    "mode": "markers",
    "marker": {"symbol": "x-thin-open", "size": 11, "color": "#d6452f", "line": {"width": 2}},
    "name": "Did not converge",
    "hoverinfo": "skip",
}


def _band(stretches: Sequence[Sequence[tuple[float, Score]]], name: str, colour: str, most: float) -> list[Trace]:
    """A mean with one standard deviation over the folds on either side, as far as the metric can go.

    Each stretch of places and scores is drawn apart from the others.
    """
    traces: list[Trace] = []
    for index, stretch in enumerate(stretches):
        at, mean, spread = np.array([(place, score.mean, score.spread) for place, score in stretch]).T
        edge = np.append(mean + spread, (mean - spread)[::-1]).clip(0, most)
        around = {"x": np.append(at, at[::-1]), "y": edge, "mode": "none", "fill": "toself", "hoverinfo": "skip"}
        line = {"x": at, "y": mean, "mode": "lines+markers", "line": {"color": colour}, "hovertemplate": "%{y:.3f}"}
        traces += [
            around | {"fillcolor": translucent(colour, 0.15), "showlegend": False},
            line | {"name": name, "legendgroup": name, "showlegend": index == 0},
        ]
    return traces


def _bands(search: Search, x: Sequence[float], trials: Sequence[Trial | None]) -> list[Trace]:
    """The training and cross-validated curves. They pass over an untried setting, and break at a failed one."""
    most = np.inf if METRICS[search.metric].lower_is_better else 1
    tried = [(place, trial) for place, trial in zip(x, trials, strict=True) if trial]
    stretches = [list(run) for failed, run in groupby(tried, lambda each: bool(each[1].error)) if not failed]
    training = [[(place, trial.training) for place, trial in each if trial.training] for each in stretches]
    scores = [[(place, trial.score) for place, trial in each if trial.score] for each in stretches]
    return [
        *_band([each for each in training if each], name="Training", colour=NEUTRAL, most=most),
        *_band(scores, name="Cross-validated", colour=model_colour(search.candidates[0].slot), most=most),
        *_unconverged(x, trials),
    ]


def _unconverged(x: Sequence[float], trials: Sequence[Trial | None]) -> list[Trace]:
    """A cross on each trial that did not converge."""
    places = [(at, t.score.mean) for at, t in zip(x, trials, strict=True) if t and t.score and t.unconverged]
    return [_CROSS | {"x": [at for at, _ in places], "y": [score for _, score in places]}] if places else []


def _failures(x: Sequence[float], trials: Sequence[Trial | None]) -> list[Trace]:
    """A word at the foot of the chart for each trial that failed."""
    return [
        {"x": at, "y": 0.03, "yref": "paper", "text": "failed", "hovertext": plain(trial.error), "showarrow": False}
        for at, trial in zip(x, trials, strict=True)
        if trial and trial.error
    ]


def _present(search: Search, entry: Entry, ends: Sequence[float]) -> list[Trace]:
    """A level line at the score of the model's present settings."""
    if not ((trial := search.trial_of(entry.spec)) and trial.score):
        return []
    line = {"color": NEUTRAL, "dash": "dot", "width": 1.5}
    return [{"x": ends, "y": [trial.score.mean] * 2, "mode": "lines", "line": line, "name": "Now", "hoverinfo": "skip"}]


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
    ticks = {"tickvals": list(range(len(values))), "ticktext": [plain(parameter.shown(value)) for value in values]}
    return axis(title, **ticks, range=[-0.5, len(values) - 0.5], fixedrange=True, showgrid=False)


def curve_figure(search: Search, parameter: Parameter, values: Sequence[Value], entry: Entry) -> go.Figure:
    """The validation curve: training and cross-validated scores at each value of one parameter."""
    x, trials = range(len(values)), search.results[: len(values)]
    traces = [*_bands(search, x, trials), *_present(search, entry, ends=(-0.5, len(values) - 0.5))]
    for index, trial, trace in _picks(search, entry.slot):
        if index in x:
            traces.append(trace | {"x": [index], "y": [trial.score and trial.score.mean]})
    y = axis(METRICS[search.metric].title, showticklabels=any(trial and trial.score for trial in search.results))
    return figure(traces, layout(_along(parameter, values), y, annotations=_failures(x, trials), height=340))


def heat_map(search: Search, parameters: Sequence[Parameter], values: Sequence[Sequence[Value]]) -> go.Figure:
    """The cross-validated score at each pair of values of two parameters.

    The first parameter runs up, and the second across. Each cell has a point that carries its trial's position.
    """
    shape = (len(values[0]), len(values[1]))
    trials = search.results[: shape[0] * shape[1]]
    scores = np.array([trial.score.mean if trial and trial.score else np.nan for trial in trials])
    texts = ["" if not trial else wording.number(trial.score.mean) if trial.score else "failed" for trial in trials]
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
            "hovertext": [plain(trial.error or settings_shown(trial)) if trial else "" for trial in trials],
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
    if unconverged := [index for index, trial in enumerate(trials) if trial and trial.unconverged]:
        marker = _CROSS["marker"] | {"size": 7}
        place = {"x": across[unconverged] + 0.34, "y": up[unconverged] - 0.27, "unselected": {"marker": {"opacity": 1}}}
        traces.append(_CROSS | place | {"marker": marker})
    for index, _, trace in _picks(search, search.candidates[0].slot):
        if index >= len(trials):  # the present settings, which lie off the grid
            continue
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
            "hovertext": [plain(settings_shown(trial)) for _, trial, _ in tried],
            "hovertemplate": "%{hovertext}<br>%{y:.3f}",
            "mode": "markers",
            "marker": {"color": model_colour(entry.slot), "size": 8},
            "name": plain(entry.title),
        }
    ]
    numbers = range(1, len(search.results) + 1)
    traces += [*_unconverged(numbers, search.results), *_present(search, entry, ends=(0.5, search.tried + 0.5))]
    for index, trial, trace in _picks(search, entry.slot):
        traces.append(trace | {"x": [index + 1], "y": [trial.score and trial.score.mean]})
    across = axis("Trial", dtick=1) if search.tried < 10 else axis("Trial")
    up, failed = axis(METRICS[search.metric].title), _failures(numbers, search.results)
    return figure(traces, layout(across, up, annotations=failed, height=330, showlegend=True))


def learning_figure(search: Search) -> go.Figure:
    """The learning curve: training and cross-validated scores against the number of rows fitted."""
    trials, whole = search.trials(), np.mean([len(fitted) for fitted, _ in search.problem.split.folds])
    rows = [trial.rows or round(trial.candidate.share * whole) for trial in trials]  # a failed one fitted none
    up, failed = axis(METRICS[search.metric].title), _failures(rows, trials)
    return figure(_bands(search, rows, trials), layout(axis("Rows fitted"), up, annotations=failed, height=400))
