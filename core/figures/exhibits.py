"""The charts of the Inspect page."""

import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..analyses.inspection.exhibit import Bars, Curve, Diagram, Lift
from ..comparison.comparison import Comparison
from .regions import path
from .style import ACCENT, INK, NEUTRAL, axis, class_colour, class_symbol, clipped, figure, layout, plain, translucent

_HIDDEN = {"visible": False, "fixedrange": True}
_DARK, _PALE = "#1d2330", "#f3f4f8"


def exhibit_figure(comparison: Comparison, chart: Bars | Curve | Diagram | Lift) -> go.Figure:
    match chart:
        case Bars():
            return bars_figure(chart, class_colour(comparison.positive_index))
        case Curve():
            return _curve(chart)
        case Diagram():
            return _diagram(chart)
        case Lift():
            return _lift(chart, comparison.problem.dataset.classes)


def bars_figure(bars: Bars, colour: str = ACCENT) -> go.Figure:
    places = list(range(len(bars.names)))
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": bars.values,
        "y": places,
        "marker": {"color": [colour if value > 0 else NEUTRAL for value in bars.values]},
        "hovertext": [plain(name) for name in bars.names],
        "hovertemplate": "%{hovertext}: %{x:.3g}<extra></extra>",
    }
    names = axis("", tickvals=places, ticktext=[plain(clipped(name, 32)) for name in bars.names], showgrid=False)
    return figure([trace], layout(axis(plain(bars.title)), names, height=90 + 20 * max(len(places), 3)))


def importance_figure(losses: pd.DataFrame) -> go.Figure:
    """`losses` has a row for each fold, and the columns that matter most first."""
    shown = losses.iloc[:, :15].iloc[:, ::-1]
    bars = bars_figure(
        Bars("AUC lost when it is shuffled, ± one standard error", tuple(shown), shown.mean().to_numpy())
    )
    return bars.update_traces(error_x={"array": shown.sem().to_numpy(), "thickness": 1, "width": 0})


def _curve(curve: Curve) -> go.Figure:
    traces = [
        {"x": curve.x, "y": values, "mode": "lines", "name": name, "line": {"color": colour, "width": 2}}
        for (name, values), colour in zip(curve.series.items(), (NEUTRAL, ACCENT), strict=False)
    ]
    frame = layout(axis(curve.x_title), axis(curve.y_title, rangemode="tozero"), height=280, showlegend=True)
    if curve.marked:
        x, name = float(curve.marked[0]), curve.marked[1]
        line = {"color": NEUTRAL, "width": 1, "dash": "dash"}
        frame["shapes"] = [{"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}]
        frame["annotations"] = [
            {"x": x, "y": 0.97, "yref": "paper", "text": name, "showarrow": False, "xanchor": "left"}
        ]
    return figure(traces, frame)


def _diagram(diagram: Diagram) -> go.Figure:
    boxes = diagram.boxes
    width, depth = max(box.x for box in boxes) + 1, max(box.depth for box in boxes)
    room = int(np.clip(80 / width, 5, 30))  # letters
    edges: dict[bool, list[np.ndarray]] = {True: [], False: []}
    notes = []
    for box in boxes:
        if box.parent is not None:
            top = boxes[box.parent]
            bend = -top.depth - 0.27
            edges[box.on_path].append(
                np.array([[top.x, -top.depth], [top.x, bend], [box.x, bend], [box.x, -box.depth]])
            )
            notes.append(
                {
                    "x": box.x,
                    "y": -box.depth,
                    "yshift": 15,
                    "yanchor": "bottom",
                    "text": "<br>".join(map(plain, _two_lines(box.answer, room))),
                    "hovertext": plain(box.answer),
                    "font": {"color": _DARK, "size": 11},
                    "bgcolor": _PALE,
                    "borderpad": 0,
                }
            )
        colour = class_colour(box.owner)
        notes.append(
            {
                "x": box.x,
                "y": -box.depth,
                "text": plain(clipped(box.question, room if box.leaf else 2 * room)),
                "hovertext": plain(f"{box.question} {box.detail}"),
                "font": {"color": "#fff" if box.leaf else _DARK, "size": 12},
                "bgcolor": colour if box.leaf else _PALE,
                "bordercolor": colour,
                "borderwidth": 2,
                "borderpad": 3,
            }
        )
    traces = [
        path(edges[False], "", {"color": translucent(NEUTRAL, 0.7), "width": 1}),
        path(edges[True], "", {"color": INK, "width": 2.5}),
    ]
    frame = layout(
        _HIDDEN | {"range": [-0.55, width - 0.45]},
        _HIDDEN | {"range": [-depth - 0.35, 0.35]},
        annotations=[{"showarrow": False} | note for note in notes],
        height=78 * (depth + 0.7),
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )
    return figure(traces, frame)


def _two_lines(text: str, room: int) -> list[str]:
    first, *rest = textwrap.wrap(text, room) or [""]
    return [first, clipped(text[text.find(first) + len(first) :].strip(), room)] if rest else [first]


def _lift(lift: Lift, classes: tuple[str, ...]) -> go.Figure:
    traces = [
        path(lift.plane, "The separating plane", {"color": translucent(NEUTRAL, 0.6), "width": 1}),
        path([np.array([[0, 0], end]) for _, end in lift.axes], "", {"color": INK, "width": 1}),
    ]
    for code in np.unique(lift.y):
        x, y = lift.points[lift.y == code].T
        marker = {"color": class_colour(code), "symbol": class_symbol(code), "size": 6, "opacity": 0.85}
        traces.append(
            {"x": x, "y": y, "mode": "markers", "marker": marker, "name": plain(classes[code]), "hoverinfo": "name"}
        )
    names = [
        {"x": end[0], "y": end[1], "text": plain(clipped(name, 20)), "showarrow": False, "yshift": 9}
        for name, end in lift.axes
    ]
    frame = layout(_HIDDEN | {"range": [-1.5, 1.5]}, _HIDDEN | {"range": [-1.25, 1.25]}, annotations=names, height=420)
    return figure(traces, frame | {"margin": {"l": 0, "r": 0, "t": 8, "b": 0}})
