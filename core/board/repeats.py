"""One card's numbers under a repeated cross-validation, as means over the repeats at every stop of the slider."""

from typing import Any

import numpy as np

from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..evaluation.repeats import mean_of_defined
from .threshold_table import threshold_table


def card_numbers(comparison: Comparison, model: ModelRun) -> dict[str, Any]:
    """A card's `threshold_table`. With repeats, it is the first repeat's, with each metric as the mean of them all."""
    if not comparison.problem.split.further_folds or not comparison.two_class:
        return threshold_table(comparison, model)
    tables = [threshold_table(each, run) for each, run in comparison.each_repeat(model)]
    first = tables[0]
    places = [_places(first, table) for table in tables]
    for name, metric in first["metrics"].items():
        for end in ("value", "low", "high"):
            series = [np.array(table["metrics"][name][end], dtype=float) for table in tables]
            if isinstance(metric[end], np.ndarray):
                at_stops = [values[at] for values, at in zip(series, places, strict=True)]
                metric[end] = mean_of_defined(at_stops).astype(metric[end].dtype)
            else:  # no threshold moves it
                metric[end] = [None if np.isnan(value) else value for value in mean_of_defined(series).tolist()]
    return first | {"seconds": model.fit.result().seconds}


def _places(first: dict[str, Any], other: dict[str, Any]) -> np.ndarray:
    """Where each stop of the first repeat stands in another. Under a budget, each repeat has its own cut-offs."""
    places = np.arange(len(first["stops"]))
    if len(first["cutOffs"]):
        places[np.searchsorted(first["stops"], first["cutOffs"])] = np.searchsorted(other["stops"], other["cutOffs"])
    return places
