"""The chart of a model's metrics, period by period."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .style import NEUTRAL, Trace, axis, figure, layout, plain

PANELS = (("positives", "flagged"), ("roc_auc",), ("calibration",))


def period_figure(table: pd.DataFrame, positive: str, colour: str) -> go.Figure:
    """Draws a model's metrics for each period, in stacked panels.

    Hollow dots are periods of training rows, scored out of fold.
    """
    names = {"positives": f"Share of '{positive}'", "flagged": "Share flagged", "roc_auc": "AUC"}
    names["calibration"] = "Score − share"
    panels, places = [panel for panel in PANELS if panel[0] in table], np.arange(len(table))
    traces: list[Trace] = []
    axes = {}
    for index, metrics in enumerate(panels):
        suffix, top = str(index + 1) if index else "", 1 - index / len(panels)
        shown = {"tickformat": ".0%", "rangemode": "tozero"} if len(metrics) > 1 else {"zeroline": True}
        title = "Share" if len(metrics) > 1 else names[metrics[0]]
        axes[f"yaxis{suffix}"] = axis(title, domain=[top - 0.88 / len(panels), top], zerolinecolor=NEUTRAL, **shown)
        for metric in metrics:
            tint, value = NEUTRAL if metric == "positives" else colour, table[metric].to_numpy(float)
            bars = {"array": table[f"{metric}_high"] - value, "arrayminus": value - table[f"{metric}_low"]}
            traces.append(
                {
                    "x": places,
                    "y": value,
                    "yaxis": f"y{suffix}",
                    "name": plain(names[metric]),
                    "showlegend": len(metrics) > 1,
                    "mode": "lines+markers",
                    "line": {"color": tint, "width": 1.5},
                    "marker": {"symbol": np.where(table["later"], "circle", "circle-open").tolist(), "size": 7},
                    "error_y": bars | {"thickness": 1, "width": 0, "color": tint},
                    "customdata": table["rows"],
                    "hovertemplate": "%{y:.3f} on %{customdata:,} rows",
                }
            )
    x = axis("", tickvals=places, ticktext=[plain(name) for name in table.index], anchor=f"y{suffix}")
    frame = layout(x, axes.pop("yaxis"), height=90 + 125 * len(panels), showlegend=True, **axes)
    return figure(traces, frame | {"margin": frame["margin"] | {"t": 30}})
