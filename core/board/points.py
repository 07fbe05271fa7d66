"""What the browser is sent about a picture and its points. Lists of points run through training rows, then scored."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..errors import listing
from ..evaluation.metrics import decide
from ..figures.colouring import colouring
from ..figures.style import clipped
from ..figures.ticks import ticks_of, title_of
from ..regions.agreement import ALWAYS_TRUE
from ..regions.map import Map
from ..regions.picture import Picture
from ..regions.plane import Plane
from ..regions.scales import Scale
from ..wording import amount

Json = dict[str, Any]

MOST_HELD = 12  # in a saved picture
MOST_COLUMNS = 24  # in a row's card
LONGEST_VALUE = 240
TAGS = {"whole": "", "map": "Map", "slice": "Slice", "pair": "2 columns", "pca": "PCA", "lda": "LDA"}


def axes(scales: tuple[Scale, Scale]) -> list[Json]:
    """The title, range and ticks of each axis, as the browser draws them."""
    return [
        {
            "title": title_of(scale),
            "low": scale.low,
            "high": scale.high,
            "ticks": ticks_of(scale),
            "banded": bool(scale.levels),
            "ends": scale.ends,
        }
        for scale in scales
    ]


def plane(comparison: Comparison, picture: Picture) -> Json:
    """A picture as the browser draws it: its axes, and the place and class of each drawn row."""

    def drawn(rows: np.ndarray) -> Json:
        x, y = picture.shares(picture.at(rows)).round(5).T
        return {"x": x, "y": y, "code": comparison.scorer.board_codes(comparison.problem.dataset.y[rows])}

    body: Json = {
        "kind": picture.kind,
        "alwaysTrue": picture.kind in ALWAYS_TRUE,
        "axes": axes(picture.scales),
        "tag": TAGS[picture.kind],
        "crowded": comparison.pictures.plot_data.crowded,
        "trainingRows": len(comparison.problem.split.train),
        "scoredName": comparison.problem.split.scored_name,
        "train": drawn(comparison.pictures.plot_data.drawn_train),
        "scored": drawn(comparison.pictures.plot_data.drawn_scored),
    }
    if isinstance(picture, Plane) and picture.kind == "slice" and picture.held is not None:
        held = picture.held.drop(columns=list(picture.titles)).iloc[0]
        body["held"] = "Held at " + listing((f"{name} = {_held(value)}" for name, value in held.items()), MOST_HELD)
    if isinstance(picture, Map):
        body |= {"cover": picture.cover.ravel(), "clusters": [asdict(cluster) for cluster in picture.clusters]}
    return body


def _held(value: float | str) -> str:
    return clipped(value, 24) if isinstance(value, str) else "missing" if pd.isna(value) else amount(value)


def colours(comparison: Comparison, name: str) -> Json:
    """The legend and each drawn row's colour, when the points are coloured by the named column."""
    is_text = comparison.prepared.table.column(name).kind == "text"
    return asdict(colouring(_cells(comparison, [name])[name].reset_index(drop=True), is_text))


def values(comparison: Comparison) -> Json:
    """Each drawn row's number and cells. Any stakes and the axes' columns come first, then features, then the rest."""
    plot_data, dataset = comparison.pictures.plot_data, comparison.prepared.problem.dataset
    columns = comparison.prepared.table.frame.columns
    first = [*comparison.experiment.decision.stake_columns, *(plot_data.plane.titles if plot_data.plane else ())]
    first = [name for name in first if name in columns]
    names = [name for name in dict.fromkeys([*first, *dataset.features.columns, *columns]) if name != dataset.target]
    cells = _cells(comparison, names[:MOST_COLUMNS])
    return {
        "positions": cells.index.to_numpy(),
        "columns": [{"name": name, "cells": _texts(column)} for name, column in cells.items()],
        "more": len(names) - cells.shape[1],
    }


def scores(comparison: Comparison, model: ModelRun) -> Json:
    """For each drawn row, a class and the model's probability of it: the positive one, or else the predicted."""
    plot_data, fit = comparison.pictures.plot_data, model.fit.result()
    on_training = comparison.pictures.scores_for(model, plot_data.drawn_train)
    if on_training.error:
        return {"error": on_training.error}
    every = np.vstack(
        [on_training.result(), fit.scores[np.searchsorted(plot_data.problem.split.scored, plot_data.drawn_scored)]]
    )
    if comparison.two_class:
        return {"p": every[:, comparison.positive_index].copy(), "code": None}
    given = decide(every, comparison.pictures.question.costs)
    return {"p": every[np.arange(len(every)), given], "code": given}


def _cells(comparison: Comparison, names: list[str]) -> pd.DataFrame:
    return comparison.prepared.table.frame.loc[comparison.pictures.plot_data.positions, names]


def _texts(column: pd.Series) -> list[str]:
    if column.dtype.kind == "f":
        texts = column.map(lambda value: f"{value:.15g}" if value.is_integer() else f"{value:.7g}", na_action="ignore")
    else:
        texts = column.astype("str").map(lambda text: clipped(text, LONGEST_VALUE), na_action="ignore")
    return [text if isinstance(text, str) else "" for text in texts]
