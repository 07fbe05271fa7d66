"""Adds to each card the boundaries that its model draws on resamples of the training rows."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..regions.surface import boundary_lines
from ..runtime.jobs import Job
from .payload import Board, Json, Part


def with_resamples(whole: Board, comparison: Comparison) -> Board:
    """The board with a part for each card's resampled boundaries, if the view asks for them."""
    if not comparison.experiment.view.resamples:
        return whole
    parts, cards = dict(whole.parts), [dict(card) for card in whole.manifest["cards"]]
    for card, model in zip(cards, comparison.runs, strict=True):
        if jobs := comparison.pictures.resamples(model):
            about = (comparison.experiment.decision, [job.attempt for job in jobs])
            card["resamples"] = key = jobs[0].key.then("lines", *about).digest[:16]
            parts[key] = Part(partial(_lines, comparison, model, jobs), (*model.jobs, *jobs), all_needed=False)
    return Board(whole.manifest | {"cards": cards}, parts)


def _lines(comparison: Comparison, model: ModelRun, jobs: Sequence[Job[np.ndarray | None]]) -> Json:
    """The resamples' boundaries at the threshold in force. A new threshold traces them again, and fits nothing."""
    grids = [grid for job in jobs if not (model.error or job.error) and (grid := job.result()) is not None]
    note = f"{len(jobs) - len(grids)} of {len(jobs)} resamples could not be fitted." if len(grids) < len(jobs) else ""
    if not grids or comparison.pictures.layout is None:
        return {"boundaries": [], "note": note}
    cuts = comparison.pictures.cuts(comparison.threshold_of(model))
    asked = (comparison.pictures.layout.result(), comparison.pictures.question, cuts)
    return {"boundaries": [list(boundary_lines(grid, *asked)) for grid in grids], "note": note}
