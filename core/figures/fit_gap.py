"""Tune's picture before a search: how much better a model does on the rows that it was fitted on than on others."""

import plotly.graph_objects as go

from .. import wording
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..evaluation.metrics import METRICS
from .style import NEUTRAL, axis, figure, layout, model_colour


def fit_gap_figure(comparison: Comparison, model: ModelRun, metric: str) -> go.Figure | None:
    """Bars of a fitted model's score on its training rows and on the scored rows; None unless it has both."""
    trained = None if comparison.problem.split.mode == "train" else comparison.training_measures(model)
    if trained is None:
        return None
    values = [measures.estimates[metric].value for measures in (trained, comparison.measures(model))]
    if None in values:
        return None
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": ["Training rows", "Unseen rows"],
        "text": [wording.number(value) for value in values],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": [NEUTRAL, model_colour(model.slot)]},
        "hoverinfo": "skip",
    }
    title = f"{METRICS[metric].title}: a wide gap means overfitting"
    across = axis(title, showticklabels=False, showgrid=False, fixedrange=True)
    down = axis("", autorange="reversed", showgrid=False, fixedrange=True)
    return figure([bars], layout(across, down, height=150, showlegend=False))
