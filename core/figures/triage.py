"""The Triage page's picture: how far each model of the short list stands from guessing."""

import plotly.graph_objects as go

from .. import wording
from ..analyses.triage.verdict import Verdict
from .style import ACCENT, NEUTRAL, axis, figure, layout, plain

GUESSING = 0.5  # its AUC


def short_list_figure(verdict: Verdict) -> go.Figure:
    """Each model's AUC with its interval. A model that has none yet keeps its line, so that nothing moves."""
    titles = [suggestion.title for suggestion in verdict.shortlist[1:]]  # the line for guessing stands for the baseline
    chosen = verdict.recommended.suggestion.title if verdict.recommended else None
    traces, least = [], GUESSING
    for tried in verdict.tried:
        title, auc = tried.suggestion.title, tried.estimates["roc_auc"]
        if title not in titles or auc.value is None:
            continue
        (low, high), colour = auc.interval or (auc.value, auc.value), ACCENT if title == chosen else NEUTRAL
        least = min(least, low)
        traces.append(
            {
                "mode": "markers",
                "x": [auc.value],
                "y": [titles.index(title)],
                "marker": {"color": colour, "size": 11},
                "error_x": {"array": [high - auc.value], "arrayminus": [auc.value - low], "width": 0, "color": colour},
                "hovertemplate": f"{plain(title)}: {wording.number(auc.value)}<extra></extra>",
            }
        )
    marks = {
        "tickvals": [GUESSING, 0.6, 0.7, 0.8, 0.9, 1],
        "ticktext": ["0.5: guessing", 0.6, 0.7, 0.8, 0.9, "1: perfect"],
    }
    across = axis("AUC, with 95% interval", **marks, range=[least - 0.04, 1.04], fixedrange=True)
    names = {"tickvals": list(range(len(titles))), "ticktext": [plain(title) for title in titles]}
    down = axis("", **names, range=[len(titles) - 0.5, -0.5], showgrid=False, fixedrange=True)
    dashes = {"color": NEUTRAL, "width": 1.5, "dash": "dash"}
    line = {"type": "line", "x0": GUESSING, "x1": GUESSING, "yref": "paper", "y0": 0, "y1": 1, "line": dashes}
    return figure(traces, layout(across, down, height=190, showlegend=False, shapes=[line]))
