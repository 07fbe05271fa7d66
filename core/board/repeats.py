"""One card's numbers under a repeated cross-validation, as means over the repeats at every stop of the slider."""

from typing import Any

import numpy as np

from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..evaluation.intervals import mean_of_defined
from .threshold_table import threshold_table


def card_numbers(comparison: Comparison, model: ModelRun) -> dict[str, Any]:
    """A card's `threshold_table`, in which each metric that the slider moves is the mean over any repeats."""
    first = threshold_table(comparison, model)
    if not comparison.problem.split.further_folds or not comparison.two_class:
        return first
    tables = [first, *(threshold_table(each, run) for each, run in comparison.each_repeat(model)[1:])]
    places = [_places(first, table) for table in tables]
    for name, metric in first["metrics"].items():
        for end in ("value", "low", "high"):
            if isinstance(metric[end], np.ndarray):  # the others are means already
                series = [table["metrics"][name][end][at] for table, at in zip(tables, places, strict=True)]
                metric[end] = mean_of_defined(series).astype(metric[end].dtype)
    for name in {"cost", "profit"} & set(first["byHandle"] or ()):
        first["byHandle"][name] = list(np.mean([table["byHandle"][name] for table in tables], axis=0))
    return first


def _places(first: dict[str, Any], other: dict[str, Any]) -> np.ndarray:
    """Where each stop of the first repeat stands in another. Under a budget, each repeat has its own cut-offs."""
    places = np.arange(len(first["stops"]))
    if len(first["cutOffs"]):
        places[np.searchsorted(first["stops"], first["cutOffs"])] = np.searchsorted(other["stops"], other["cutOffs"])
    return places
