"""The charts of the Explain page. Each can show one model or several."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..analyses.explaining.columns import in_own_units
from ..analyses.explaining.effects import Effect
from ..analyses.explaining.segments import Segment
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..names import short, short_names, with_short_names
from .style import NEUTRAL, Trace, axis, figure, layout, model_colour, model_line, plain, wrapped

MOST_SHOWN = 12
LEAST_HEIGHT = 180  # at which the ticks stay clear of the axis's title
NAME_LETTERS = 26  # on one line
_ZERO = {"zeroline": True, "zerolinecolor": NEUTRAL, "zerolinewidth": 1}


def _by_name(names: Sequence[str], traces: list[Trace], title: str, lines: int = 2, **more: object) -> go.Figure:
    """A chart in which the names run down the side, cut to about so many lines, with room for every model."""
    shown = short_names(names, lines * NAME_LETTERS)
    texts = [wrapped(plain(shown[name]), NAME_LETTERS) for name in names]
    ticks = {"tickvals": list(range(len(names))), "ticktext": texts}
    down = axis("", **ticks, showgrid=False, range=[len(names) - 0.5, -0.5], fixedrange=True)
    height = 100 + len(names) * max(22, 8 * len(traces) + 4, *(15 * (1 + text.count("<br>")) for text in texts))
    frame = layout(axis(plain(title), **_ZERO, rangemode="tozero"), down, height=max(height, LEAST_HEIGHT), **more)
    return _with_legend(traces, frame)


def _with_legend(traces: list[Trace], frame: Trace) -> go.Figure:
    """The figure, with a legend above it if there are several traces to tell apart."""
    if not traces[1:]:
        return figure(traces, frame | {"showlegend": False})
    return figure(traces, frame | {"showlegend": True, "margin": frame["margin"] | {"t": 30}})


def contribution_figure(table: pd.DataFrame, models: Sequence[ModelRun], label: str) -> go.Figure:
    """Bars of what each column adds to one row's probability of `label`, for each model."""
    return _bars(table, models, f"What it adds to P({label})")


def word_figure(table: pd.DataFrame, models: Sequence[ModelRun]) -> go.Figure:
    """Bars of what each word adds to the probability of the class that it speaks for, for each model."""
    return _bars(table, [model for model in models if model.title in table], "What it adds to that class's probability")


def _bars(table: pd.DataFrame, models: Sequence[ModelRun], title: str) -> go.Figure:
    """Grouped bars from a table that has a row for each name and a column for each model."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": plain(model.title),
            "x": table[model.title].to_numpy(),
            "y": np.arange(len(table)),
            "marker": {"color": model_colour(model.slot)},
            "hovertext": [plain(name) for name in table.index],
            "hovertemplate": "%{hovertext}: %{x:+.3f}",
        }
        for model in models
    ]
    return _by_name(list(table.index), traces, title, barmode="group", bargap=0.25)


def importance_chart(found: Mapping[ModelRun, pd.DataFrame], names: Sequence[str]) -> go.Figure:
    """The AUC that each model loses when each of the named columns is shuffled, with its interval."""
    traces, names = [], names[:MOST_SHOWN]
    for place, (model, losses) in enumerate(found.items()):
        losses, colour = losses.reindex(names), model_colour(model.slot)
        traces.append(
            {
                "name": plain(model.title),
                "mode": "markers",
                "x": losses["importance"].to_numpy(),
                "y": np.arange(len(names)) + 0.7 * ((place + 0.5) / len(found) - 0.5),
                "marker": {"color": colour, "size": 7},
                "error_x": {"array": (losses["high"] - losses["importance"]).to_numpy(), "width": 0, "color": colour},
                "hovertext": [plain(name) for name in names],
                "hovertemplate": "%{hovertext}: %{x:.3f}",
            }
        )
    return _by_name(names, traces, "AUC lost, with 95% interval")


def segment_figure(segments: Sequence[Segment], model: ModelRun) -> go.Figure:
    """How badly one model does in each of its worst segments, beside how it does on the other rows."""
    costs = np.array([(each.cost, each.other_cost) for each in segments])
    by_cost = not np.allclose(costs, [(each.error, each.other_error) for each in segments])
    sides = (("In these rows", model_colour(model.slot)), ("Elsewhere", NEUTRAL))
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": values if by_cost else 100 * values,
            "y": np.arange(len(segments)),
            "marker": {"color": colour},
            "hovertext": [plain(each.rule) for each in segments],
            "hovertemplate": "%{hovertext}: %{x:.3g}",
        }
        for (name, colour), values in zip(sides, costs.T, strict=True)
    ]
    title = "Cost per row" if by_cost else "Rows that it gets wrong, in %"
    columns = short_names(condition.column for each in segments for condition in each.conditions)
    rules = [with_short_names(each.rule, columns)[0] for each in segments]
    return _by_name(rules, traces, title, lines=6, barmode="group", bargap=0.3)


def effect_figure(comparison: Comparison, found: Mapping[ModelRun, Effect], code: int) -> go.Figure:
    """How each model's probability of one class moves with a column: lines for a number, or else bars."""
    first = next(iter(found.values()))
    title = f"Change in P({comparison.problem.dataset.shown_classes[code]}) from its mean"
    if first.column not in comparison.problem.dataset.columns.numbers:
        names = [f"{level} ({share:.0%})" for level, share in zip(first.values, first.shares, strict=True)]
        table = pd.DataFrame({model.title: effect.effects[:, code] for model, effect in found.items()}, names)
        return _bars(table.dropna(how="all"), list(found), title)
    x = [in_own_units(comparison, first.column, value) for value in first.values]
    traces = [
        {
            "name": plain(model.title),
            "mode": "lines+markers",
            "x": x,
            "y": effect.effects[:, code],
            "line": model_line(model.slot),
            "marker": {"size": 4},
            "hovertemplate": "%{x}: %{y:+.3f}",
        }
        for model, effect in found.items()
    ]
    frame = layout(axis(plain(short(first.column))), axis(plain(title), **_ZERO), height=420)
    return _with_legend(traces, frame)
