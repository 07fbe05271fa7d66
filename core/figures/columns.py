"""Draws one column's values, class by class."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ..analyses.columns.listing import Line
from ..names import short, short_names
from .style import ClassStyle, axis, figure, layout, plain

LONGEST_LABEL = 24


def values_by_class(line: Line, styles: Sequence[ClassStyle]) -> go.Figure:
    """The bars of a column's row in the list of columns, large enough to carry their labels."""
    chart, places = line.chart, list(range(len(line.chart.labels)))
    labels, classes = short_names(chart.labels, LONGEST_LABEL), short_names(style.label for style in styles)
    bars = [
        {
            "type": "bar",
            "x": places,
            "y": shares,
            "name": plain(classes[style.label]),
            "text": [plain(label) for label in chart.labels],
            "textposition": "none",
            "marker": {"color": style.colour},
            "hovertemplate": "%{text}: %{y:.0%}",
        }
        for style, shares in zip(styles, chart.shares, strict=True)
    ]
    across = axis(plain(short(line.name)), tickvals=places, ticktext=[plain(labels[each]) for each in chart.labels])
    up = axis("Share of the rows" if chart.stacked else "Share of each class", tickformat=".0%")
    mode = "stack" if chart.stacked else "group"
    return figure(bars, layout(across, up, barmode=mode, height=220, showlegend=len(styles) <= 8))
