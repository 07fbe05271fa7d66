"""How good the default board's models and the one that `best` finds are, beside other libraries' on the same rows.

A score is the AUC on the scored rows or, with more than two classes, the accuracy. Every contestant has one process
and one thread. `best` and FLAML run side by side, so that they meet the same load.
"""

import os
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from boundarylab.core import best, compare

from . import peers
from .quality_tables import TARGET, SharedSplit, banking77, splits

SECONDS = 60
MATCH = 0.001  # a score that is no further behind matches another


def _scores(document: dict[str, Any], table: SharedSplit) -> dict[str, float]:
    """Each fitted model's score, by its title. Raises ValueError unless it is from all the scored rows."""
    metric = "roc_auc" if table.train[TARGET].nunique() == 2 else "accuracy"
    models = [model for model in document["models"] if not model.get("error")]
    if any(np.sum(model["confusion"]) != len(table.scored) for model in models):
        raise ValueError(f"The board of {table.name} did not score every row.")
    return {model["title"]: model["metrics"][metric] for model in models}


def _default_board(table: SharedSplit) -> dict[str, Any]:
    document = compare(table.train, TARGET, test=table.scored).to_dict()
    scores = _scores(document, table)
    return {"default": max(scores.values()), "recommended": scores[document["recommended"]], "board": scores}


def _best(table: SharedSplit, seconds: float) -> float:
    document = best(table.train, TARGET, test=table.scored, seconds=seconds).to_dict()
    return _scores(document, table)[document["models"][0]["title"]]


def _timed(contestant: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """A contestant's result, and the seconds that it took from the rows to their score."""
    start = time.perf_counter()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return contestant(*arguments), time.perf_counter() - start


def contest(tables: list[SharedSplit], seconds: float) -> list[dict[str, Any]]:
    """Every contestant's score on each table."""
    with ProcessPoolExecutor(min(2, os.cpu_count() or 1)) as pool:
        fixed = [[pool.submit(_timed, each, t) for each in (_default_board, peers.fixed_references)] for t in tables]
        searches = [[pool.submit(_timed, each, t, seconds) for each in (_best, peers.flaml)] for t in tables]
        rows = []
        for table, *pairs in zip(tables, fixed, searches, strict=True):
            (board, _), (references, _), ours, theirs = (job.result() for pair in pairs for job in pair)
            rows.append(
                {"name": table.name, **board, "best": ours[0], "reference": max(references.values()), **references}
                | {"flaml": theirs[0], "best_seconds": ours[1], "flaml_seconds": theirs[1]}
            )
    return rows


def measure(quick: bool) -> dict[str, object]:
    """Runs the contest, and sums it up against the aims."""
    rows = contest(list(islice(splits(), 2 if quick else None)), 2 if quick else SECONDS)
    lead = {name: np.array([row[name] - row["reference"] for row in rows]) for name in ("default", "recommended")}
    over_flaml = np.array([row["best"] - row["flaml"] for row in rows])
    figures: dict[str, object] = {
        "tables": rows,
        "default_less_reference": {"mean": lead["default"].mean(), "worst": lead["default"].min()},
        "recommended_less_reference": {"mean": lead["recommended"].mean(), "worst": lead["recommended"].min()},
        "best_less_flaml": {
            "mean": over_flaml.mean(),
            "share_ahead": (over_flaml > 0).mean(),
            "share_matching_or_ahead": (over_flaml >= -MATCH).mean(),
        },
    }
    if not quick and (table := banking77()):
        figures["banking77"] = _timed(_default_board, table)[0]
    return figures
