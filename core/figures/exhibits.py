"""The charts of the Inspect page."""

import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..analyses.inspection.exhibit import Bars, Box, Curve, Diagram, Forest, Lift
from ..analyses.odds.words import ratio_text
from ..comparison.comparison import Comparison
from .regions import path
from .style import ACCENT, INK, NEUTRAL, ClassStyle, Trace, axis, figure, layout, own_class_styles, plain, translucent

_HIDDEN = {"visible": False, "fixedrange": True}
_DARK, _PALE = "#1d2330", "#f3f4f8"
# The server does not know the screen, so text is laid out for a phone's. These are in pixels.
_WIDTH, _LETTER, _SMALL_LETTER, _LINE, _BOX_EDGES, _INDENT = 355, 6.4, 5.5, 16, 12, 18
_BAR_LETTERS = 28  # the names and the bars each have half of the width


def exhibit_figure(comparison: Comparison, chart: Bars | Curve | Diagram | Forest | Lift) -> go.Figure:
    """Draws one of the charts that show what is inside a model."""
    styles = own_class_styles(comparison)
    match chart:
        case Bars():
            return _bars(chart, styles[comparison.positive_index].colour)
        case Curve():
            return _curve(chart)
        case Diagram():
            return _diagram(chart, styles)
        case Forest():
            return _forest(chart, styles[comparison.positive_index].colour)
        case Lift():
            return _lift(chart, styles)


def _lines(text: str, letters: int) -> list[str]:
    """All of a user's text, escaped, in lines of at most so many letters."""
    return [plain(line) for line in textwrap.wrap(text, max(letters, 1))] or [""]


def _bars(bars: Bars, colour: str) -> go.Figure:
    names, title = [_lines(name, _BAR_LETTERS) for name in bars.names], _lines(bars.title, _BAR_LETTERS)
    heights = np.array([_LINE * len(lines) + 6 for lines in names])
    places = heights.cumsum() - heights / 2
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": bars.values,
        "y": places,
        "width": _LINE,
        "marker": {"color": [colour if value > 0 else NEUTRAL for value in bars.values]},
        "hovertext": [plain(name) for name in bars.names],
        "hovertemplate": "%{hovertext}: %{x:.3g}<extra></extra>",
    }
    ticks = ["<br>".join(lines) for lines in names]
    up = axis("", tickvals=places, ticktext=ticks, range=[0, heights.sum()], showgrid=False)
    return figure([trace], layout(axis("<br>".join(title)), up, height=60 + _LINE * len(title) + int(heights.sum())))


def _forest(forest: Forest, colour: str) -> go.Figure:
    names, title = [_lines(name, _BAR_LETTERS) for name in forest.names], _lines(forest.title, _BAR_LETTERS)
    heights = np.array([_LINE * len(lines) + 12 for lines in names])
    places, ticks, (value, low, high) = heights.cumsum() - heights / 2, forest.ticks, forest.stack
    shown = value.clip(ticks[0], ticks[-1])
    dots = {
        "x": shown,
        "y": places,
        "mode": "markers",
        "marker": {
            "color": colour,
            "size": 9,
            "symbol": np.select([value > shown, value < shown], ["triangle-right", "triangle-left"], "square"),
        },
        "hovertext": [ratio_text(each) for each in forest.estimates],
        "hoverinfo": "text",
    }
    spans = [np.array([[start, y], [end, y]]) for start, end, y in zip(low, high, places, strict=True)]
    unchanged = path([np.array([[1, 0], [1, heights.sum()]])], "", {"color": NEUTRAL, "width": 1, "dash": "dash"})
    ends = np.log10([ticks[0], ticks[-1]])
    reach = ends + np.array([-0.03, 0.03]) * np.ptp(ends)
    across = axis("<br>".join(title), type="log", range=reach, tickvals=ticks, ticktext=[f"{t:g}" for t in ticks])
    labels = ["<br>".join(lines) for lines in names]
    up = axis("", tickvals=places, ticktext=labels, range=[heights.sum(), 0], showgrid=False)
    frame = layout(across, up, height=60 + _LINE * len(title) + int(heights.sum()), showlegend=False)
    return figure([unchanged, path(spans, "", {"color": colour, "width": 2}), dots], frame)


def importance_figure(losses: pd.DataFrame) -> go.Figure:
    """Bars of the AUC that is lost when each column is shuffled.

    `losses` has a row for each fold, and the columns that matter most first.
    """
    shown = losses.iloc[:, :15].iloc[:, ::-1]
    bars = Bars("AUC lost when it is shuffled, ± one standard error", tuple(shown), shown.mean().to_numpy())
    return _bars(bars, ACCENT).update_traces(error_x={"array": shown.sem().to_numpy(), "thickness": 1, "width": 0})


def _curve(curve: Curve) -> go.Figure:
    traces = [
        {"x": curve.x, "y": values, "mode": "lines", "name": name, "line": {"color": colour, "width": 2}}
        for (name, values), colour in zip(curve.series.items(), (NEUTRAL, ACCENT), strict=False)
    ]
    frame = layout(axis(curve.x_title), axis(curve.y_title, rangemode="tozero"), height=280, showlegend=True)
    x, name = curve.marked
    line = {"color": NEUTRAL, "width": 1, "dash": "dash"}
    frame["shapes"] = [{"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}]
    side = "left" if x < curve.x.max() / 2 else "right"
    label = {"text": name, "showarrow": False, "xanchor": side, "yanchor": "bottom"}
    frame["annotations"] = [{"x": x, "y": 0, "yref": "paper"} | label]
    return figure(traces, frame)


def _diagram(diagram: Diagram, styles: list[ClassStyle]) -> go.Figure:
    """Top down if every name has room there, or else with a row for each node."""
    boxes = diagram.boxes
    slot = _WIDTH / (max(box.x for box in boxes) + 1)
    answers = [textwrap.wrap(box.answer, max(int(slot / _SMALL_LETTER), 1), break_long_words=False) for box in boxes]
    parents = {box.parent for box in boxes}
    for index, (box, answer) in enumerate(zip(boxes, answers, strict=True)):
        room = 2 * slot if index in parents else slot
        too_wide = any(_SMALL_LETTER * len(line) > slot for line in answer)
        if too_wide or len(answer) > 2 or _LETTER * len(box.question) + _BOX_EDGES > room:
            return _indented(boxes, styles)
    return _top_down(boxes, answers, styles)


def _top_down(boxes: tuple[Box, ...], answers: list[list[str]], styles: list[ClassStyle]) -> go.Figure:
    level, edges, notes = 78, {}, []
    for box, answer in zip(boxes, answers, strict=True):
        place = {"x": box.x, "y": level * (box.depth + 0.35)}
        notes.append(place | _box(box, plain(box.question), styles))
        if box.parent is not None:
            top, y = boxes[box.parent].x, place["y"]
            bend = y - 0.73 * level
            edges[box] = np.array([[top, y - level], [top, bend], [box.x, bend], [box.x, y]])
            look = {"font": {"color": _DARK, "size": 11}, "bgcolor": _PALE, "borderpad": 0}
            notes.append(place | look | {"text": "<br>".join(map(plain, answer)), "yshift": 15, "yanchor": "bottom"})
    across = (-0.5, max(box.x for box in boxes) + 0.5)
    return _tree(edges, notes, across=across, height=level * (max(box.depth for box in boxes) + 0.7))


def _indented(boxes: tuple[Box, ...], styles: list[ClassStyle]) -> go.Figure:
    height, middles, edges, notes = 0, [], {}, []
    indent = min(_INDENT, _WIDTH / 2 / max(1, *(box.depth for box in boxes)))
    for box in boxes:
        x = indent * box.depth
        text = f"{box.answer} → {box.question}" if box.answer else box.question
        lines = _lines(text, int((_WIDTH - x - _BOX_EDGES) / _LETTER))
        box_height = _LINE * len(lines) + _BOX_EDGES + 4
        y, height = height + box_height / 2, height + box_height
        middles.append(y)
        notes.append({"x": x, "y": y, "xanchor": "left", "align": "left"} | _box(box, "<br>".join(lines), styles))
        if box.parent is not None:
            stem = x - 0.6 * indent
            edges[box] = np.array([[stem, middles[box.parent]], [stem, y], [x, y]])
    return _tree(edges, notes, across=(-1, _WIDTH), height=height)


def _box(box: Box, text: str, styles: list[ClassStyle]) -> Trace:
    colour = NEUTRAL if box.owner is None else styles[box.owner].colour
    return {
        "text": text,
        "hovertext": "<br>".join(_lines(box.detail, 40)),
        "font": {"color": _DARK, "size": 12},
        "bgcolor": colour if box.leaf else _PALE,
        "bordercolor": colour,
        "borderwidth": 2,
        "borderpad": 3,
    }


def _tree(edges: dict[Box, np.ndarray], notes: list[Trace], across: tuple[float, float], height: float) -> go.Figure:
    """Each edge leads to its box. Places along y are pixels from the top."""
    faint, heavy = {"color": translucent(NEUTRAL, 0.7), "width": 1}, {"color": INK, "width": 2.5}
    traces = [
        path([edge for box, edge in edges.items() if not box.on_path], "", faint),
        path([edge for box, edge in edges.items() if box.on_path], "", heavy),
    ]
    frame = layout(
        _HIDDEN | {"range": across},
        _HIDDEN | {"range": [height, 0]},
        annotations=[{"showarrow": False} | note for note in notes],
        height=height,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )
    return figure(traces, frame)


def _lift(lift: Lift, styles: list[ClassStyle]) -> go.Figure:
    traces = [
        path(lift.plane, "The separating plane", {"color": translucent(NEUTRAL, 0.6), "width": 1}),
        path([np.array([[0, 0], end]) for _, end in lift.axes], "", {"color": INK, "width": 1}),
    ]
    for code in np.unique(lift.y):
        (x, y), style = lift.points[lift.y == code].T, styles[code]
        marker = {"color": style.colour, "symbol": style.symbol, "size": 6, "opacity": 0.85}
        traces.append(
            {"x": x, "y": y, "mode": "markers", "marker": marker, "name": plain(style.label), "hoverinfo": "name"}
        )
    names = [
        {
            "x": x,
            "y": y,
            "text": "<br>".join(_lines(name, 20)),
            "showarrow": False,
            "xanchor": "right" if x > 0.8 else "left" if x < -0.8 else "center",
            "yanchor": "bottom",
        }
        for name, (x, y) in lift.axes
    ]
    frame = layout(_HIDDEN | {"range": [-1.5, 1.5]}, _HIDDEN | {"range": [-1.25, 1.25]}, annotations=names, height=420)
    return figure(traces, frame | {"margin": {"l": 0, "r": 0, "t": 8, "b": 0}})
