"""Noise, bias and variance, stacked at each value of a knob."""

import pandas as pd
import plotly.graph_objects as go

from .style import ACCENT, NEUTRAL, Trace, axis, figure, layout, plain

PARTS = {"noise": ("Noise", NEUTRAL), "bias": ("Bias²", ACCENT), "variance": ("Variance", "#e23d74")}


def variance_figure(table: pd.DataFrame, knob: str, now: str) -> go.Figure:
    """Stacks the parts of the Brier score at each value of a knob, and marks the value that is set `now`."""
    values = [f"{value} (now)" if value == now else value for value in table.index]
    traces: list[Trace] = [
        {
            "type": "bar",
            "x": values,
            "y": table[part],
            "name": title,
            "marker": {"color": colour},
            "yhoverformat": ".3f",
        }
        for part, (title, colour) in PARTS.items()
    ]
    x, y = axis(plain(knob), type="category"), axis("Brier score on new rows")
    frame = layout(x, y, height=280, showlegend=True, barmode="stack")
    return figure(traces, frame | {"margin": frame["margin"] | {"t": 30}})
