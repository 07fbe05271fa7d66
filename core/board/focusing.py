"""The board with what the user is looking at more closely: a selection, a row, and a breakdown."""

from dataclasses import replace
from functools import partial

import numpy as np

from .. import wording
from ..analyses.explaining.answers import MAIN_METRICS, clearest_gap
from ..analyses.explaining.breakdown import FEWEST_ROWS, GROUP_METRICS, Breakdown, Scores, break_down
from ..analyses.explaining.groups import Grouping, grouping, suggested_column
from ..comparison.comparison import Comparison
from ..comparison.focus import Focus
from ..comparison.model_run import ModelRun
from ..figures.style import model_colour
from ..names import short_names
from ..regions.surface import deflate
from .payload import Board, Json, Part, board
from .review import Pairs, within_reach
from .threshold_table import slider_stops, stops

STEPS, UNDEFINED = 60_000, 65_535  # a value travels as so many steps along its metric's span
TOO_FEW = 3


def focused_board(comparison: Comparison, focus: Focus) -> Board:
    """The board, with the user's selection and row marked, and a breakdown that is fetched on demand."""
    whole, plot_data, selection = board(comparison, focus), comparison.pictures.plot_data, focus.selection
    manifest: Json = {"narrowed": focus.narrowed, "picture": plot_data.key.digest[:16]}
    if selection:
        drawn = selection.inside[np.searchsorted(comparison.problem.split.scored, plot_data.drawn_scored)]
        manifest["selection"] = {"text": selection.text, "points": np.flatnonzero(drawn).tolist()}
    if focus.row is not None:
        points = np.flatnonzero(plot_data.positions == focus.row).tolist()
        manifest["row"] = {"text": f"Row {focus.row + 1:,}", "point": points[0] if points else None}
    jobs = tuple(job for model in comparison.models for job in model.jobs)
    tables = [card["thresholdTable"] for card in whole.manifest["cards"]]
    manifest["breakdown"] = key = plot_data.key.then(
        "breakdown", tables, focus.by, comparison.experiment.chosen
    ).digest[:16]
    part = Part(partial(_breakdown, comparison, focus.by, key), jobs, all_needed=False, on_demand=True)
    return Board(whole.manifest | manifest, whole.parts | {key: part})


def _breakdown(comparison: Comparison, by: tuple[str, ...], key: str) -> Json:
    if not (models := [model for model in comparison.models if not model.error]):
        return {"error": "No model has scores to break down."}
    by = by or (suggested_column(comparison),)
    groups, (at, lower), thresholds, places = grouping(comparison, by), *_stops_of(comparison, models)
    groups = replace(groups, columns=tuple(short_names(groups.columns).values()))
    chosen = next((place for place, model in enumerate(models) if model.slot == comparison.chosen.slot), 0)
    arguments = (replace(Scores.of(comparison, models), lower=lower), groups, at, thresholds, places, chosen)
    job = comparison.job_cache.job(comparison.problem.key.then(key), _breakdown_values, *arguments, cost=0.2)
    if job.error:
        return {"error": job.error}
    sizes = np.append(np.bincount(groups.codes), len(groups.codes))
    positives = np.append(np.bincount(groups.codes, comparison.truth), comparison.truth.sum()) / sizes
    name = wording.beside_numbers(comparison.scorer.shown_positive)
    shares = [f"{wording.percent(share)} {name}" if comparison.two_class else "" for share in positives]
    return job.result() | {
        "by": by,
        "title": f"By {' and '.join(groups.columns)}, on {comparison.problem.split.counted_description}",
        "groups": [
            {"label": label, "rows": int(rows), "share": share, "small": bool(rows < FEWEST_ROWS)}
            for label, rows, share in zip([*groups.labels, "All"], sizes, shares, strict=True)
        ],
        "models": [
            {"title": model.title, "colour": model_colour(model.slot), "stop": place}
            for model, place in zip(models, places, strict=True)
        ],
    }


def _stops_of(comparison: Comparison, models: list[ModelRun]) -> tuple[Pairs, np.ndarray, list[int]]:
    """The stops of a breakdown, each model's threshold at each of them, and the stop at which each model stands."""
    if comparison.scorer.budgeted:  # the stops are budgets, and each model has cut-offs of its own
        cut_offs = np.array([model.choice.result().cut_offs for model in models if model.choice])
        return Pairs(slider_stops(comparison)), cut_offs, [0] * len(models)
    if comparison.two_class and comparison.scorer.reviews:
        pairs = within_reach(comparison, stops(comparison))
        return pairs, np.tile(pairs.upper, (len(models), 1)), [len(pairs.upper) - 1] * len(models)
    in_force = [model.in_own_units(comparison.stop_of(model)) for model in models]
    at = np.union1d(stops(comparison), in_force) if comparison.two_class else np.zeros(1)
    thresholds = np.array([[comparison.threshold_at(model, stop) for stop in at] for model in models])
    return Pairs(at), thresholds, at.searchsorted(in_force).clip(max=len(at) - 1).tolist()


def _breakdown_values(
    scores: Scores, groups: Grouping, at: np.ndarray, thresholds: np.ndarray, places: list[int], chosen: int
) -> Json:
    found = break_down(scores, groups, thresholds)
    spans = np.array([_span(found, metric) for metric in range(len(found.metrics))])
    low, width = spans[:, :1], spans[:, 1:] - spans[:, :1]
    codes = np.nan_to_num(np.rint((found.figures - low) / width * STEPS).clip(0, STEPS), nan=UNDEFINED)
    marks = np.where(found.too_few, TOO_FEW, found.sides % 3)
    return {
        "stops": at,
        "lowers": scores.lower,
        "metrics": [
            {
                "name": name,
                "title": GROUP_METRICS[name].title,
                "help": GROUP_METRICS[name].help,
                "span": span,
                "main": name in MAIN_METRICS,
            }
            for name, span in zip(found.metrics, spans.tolist(), strict=True)
        ],
        "chosen": chosen,
        "answers": [clearest_gap(found, chosen, stop) for stop in range(len(at))],
        "sentences": [found.sentences([stop] * len(places)) for stop in range(len(at))],
        "ownSentences": found.sentences(places),
        "binary": deflate(np.concatenate([codes, marks[None]])),
    }


def _span(found: Breakdown, metric: int) -> tuple[float, float]:
    if found.metrics[metric] == "cost":
        return 0, float(np.nan_to_num(found.figures[:, :, :, metric]).max()) or 1
    return (-1, 1) if found.metrics[metric] == "calibration" else (0, 1)
