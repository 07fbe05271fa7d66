"""What the browser is sent. Python computes every statistic; the browser looks them up.

The manifest is small and names the parts by key. A key changes only when its part does, so the browser asks for
nothing twice. types.js describes the same shapes from the other side.
"""

import struct
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import orjson

from ..comparison.answer import answer, leading_metric, ranking_metric, recommended_model
from ..comparison.caveats import caveats
from ..comparison.comparison import Comparison
from ..comparison.focus import Focus, Selection, narrowed
from ..comparison.model_run import BEST_SLOT, ModelRun
from ..comparison.paired_tests import tested_by, verdict_on
from ..comparison.results import needs_no_model
from ..errors import listing
from ..evaluation.applying import why_no_review
from ..evaluation.by_class import are_many
from ..evaluation.metrics import AT_THRESHOLD
from ..evaluation.thresholds import RULES
from ..experiment.uses import data_name
from ..figures.curves import chance_band, charts
from ..figures.style import class_styles, model_line
from ..models.labels import changes_shown
from ..regions.agreement import TRUSTED
from ..regions.surface import Surface
from ..runtime.jobs import Job, Key
from ..terms import TERMS, terms_in
from . import first_look, points
from .repeats import card_numbers
from .threshold_table import drawn_answers, own_stops, slider_stops
from .view_menu import choices, colour_column

Json = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Part:
    """One piece of a board that the browser fetches by key: how to make it, and the jobs that it waits for."""

    make: Callable[[], Json]
    needs: tuple[Job[Any], ...] = ()
    all_needed: bool = True  # whether one failed job fails the part
    on_demand: bool = False  # fetched only once the user points at a row
    costly: bool = False  # worth making once for users who have the same experiment open

    @property
    def waiting(self) -> list[Future[Any]]:
        """The futures of the jobs that this part needs and that have not finished."""
        return [job.future for job in self.needs if not job.future.done()]

    def encode(self, key: str) -> bytes:
        """Waits for the part, and gives the bytes that are sent for it, or for its error."""
        error = next((job.error for job in self.needs if job.error and self.all_needed), None)
        body: Json = {"error": error} if error else self.make()
        binary = body.pop("binary", b"")
        return framed({"key": key} | body, binary)


@dataclass(frozen=True, eq=False)
class Board:
    """All that the browser can be sent for one comparison: the manifest, and the parts that it names by key."""

    manifest: Json
    parts: dict[str, Part]


def to_json(value: object) -> bytes:
    """Encodes a value, which may hold NumPy arrays, as strict JSON: NaN becomes null."""
    return orjson.dumps(value, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY)


def framed(body: Json, binary: bytes = b"") -> bytes:
    """Packs one message for the browser: two 32-bit lengths, then the JSON, then the binary data."""
    text = to_json(body)
    return struct.pack("<II", len(text), len(binary)) + text + binary


def board(comparison: Comparison, focus: Focus | None = None) -> Board:
    """Lists the cards and charts of a comparison, as a manifest and the parts that are made on request.

    Under a narrowed focus the pictures keep all their rows, and every number is of the selected ones.
    """
    selection = focus.selection if focus else None
    counted = narrowed(comparison, selection) if focus and focus.narrowed and selection else comparison
    plot_data, decision, parts = comparison.pictures.plot_data, comparison.experiment.decision, {}

    def add(key: Key, make: Callable[[], Json], *needs: Job[Any], **options: bool) -> str:
        # A failure must not be mistaken for the outcome of a later try.
        name = key.then([job.attempt for job in needs]).digest[:16]
        parts[name] = Part(make, needs, **options)
        return name

    slider, picture, colour = slider_stops(comparison), comparison.pictures.layout, colour_column(comparison)
    reading = counted.pictures.plot_data.key.then(
        comparison.positive_index, comparison.two_class, caveats(comparison), comparison.headline
    )
    view = comparison.experiment.view
    # One threshold moves no number, since all are sent for every stop. A pair does: see review.py.
    pair, by_row = comparison.scorer.reviews and comparison.scorer.pair, comparison.scorer.by_row
    costs = replace(decision, threshold=None, review_above=None)
    numbers = reading.then(costs, pair, by_row, slider.tobytes(), view.chart, view.bins)
    cards = []
    for model, its_part in zip(comparison.runs, counted.runs, strict=True):
        card = _card(model, comparison)
        key = numbers.then([job.key for job in model.jobs], model.slot, model.title)
        needs = (*its_part.jobs, *filter(None, [counted.measuring(its_part)]))
        numbers_of = partial(card_numbers, counted, its_part)
        card["thresholdTable"] = add(
            key.then(selection), partial(_card_data, numbers_of, comparison, model, selection), *needs, costly=True
        )
        if picture and not model.is_column:
            job = comparison.pictures.surface(model)
            card["surface"] = add(job.key, partial(_surface, job), job)
            agreement = partial(_agreement, comparison, model, job)
            card["agreement"] = add(key.then(job.key), agreement, *model.jobs, job, costly=True)
            scores = partial(points.scores, comparison, model)
            card["scores"] = add(job.key.then("scores"), scores, model.fit, on_demand=True)
        cards.append(card)
    manifest = {
        "plotData": add(reading, partial(_plot_data, comparison, counted), *filter(None, [picture]), all_needed=False),
        "view": add(plot_data.key.then("view", colour, view.resamples), lambda: asdict(choices(comparison))),
        "charts": add(numbers, lambda: {"charts": [asdict(chart) for chart in charts(counted)]}, costly=True),
        "cards": cards,
        "stops": slider.tolist() if comparison.two_class else [],
        **_controls(comparison),
        "chosen": comparison.chosen.slot if comparison.models and not comparison.choosing else None,
        "rankedBy": ranking_metric(comparison),
        "sortedBy": leading_metric(comparison),
        "costIsError": comparison.cost_is_error,
        "source": data_name(comparison.experiment),
    }
    if first_look.is_wanted(comparison):
        manifest["firstLook"] = add(reading.then("first look"), partial(first_look.first_look, comparison))
    if comparison.models:
        jobs = [job for model_run in counted.models for job in model_run.jobs]
        key = reading.then([job.key for job in jobs], [model.title for model in comparison.models])
        slots = [model.slot for model in comparison.models]
        about = key.then("recommendation", slots, manifest["chosen"], manifest["rankedBy"], view.bins)
        measuring = filter(None, map(comparison.measuring, comparison.models))
        needs = (*jobs, *(model.fit for model in comparison.models), *measuring)
        recommendation = partial(_recommendation, comparison, counted)
        manifest["recommendation"] = add(about, recommendation, *needs, all_needed=False, costly=True)
        manifest["verdicts"] = {}
        for name in comparison.metrics:
            about = key.then(name, decision if decision.earns or tested_by(name) in AT_THRESHOLD else None)
            wanted = {"all_needed": False, "on_demand": name != manifest["sortedBy"], "costly": True}
            manifest["verdicts"][name] = add(about, partial(_verdict, counted, name), *jobs, **wanted)
        manifest["verdict"] = manifest["verdicts"][manifest["sortedBy"]]
    if picture:
        manifest["values"] = add(
            plot_data.key.then("values", decision.stake_columns), partial(points.values, comparison), on_demand=True
        )
    if picture and colour:
        manifest["colouring"] = add(
            plot_data.key.then("colouring", colour), partial(points.colours, comparison, colour)
        )
    return Board(manifest, parts)


def _controls(comparison: Comparison) -> Json:
    """What the slider and the cost fields show."""
    decision, scorer = comparison.experiment.decision, comparison.scorer
    threshold, budget, rule = comparison.threshold, None, None
    if comparison.scorer.budgeted:
        threshold, budget = decision.top or decision.target, "rows" if decision.top else "share"
    elif decision.rule:
        rule = f"{RULES[decision.rule]}, {'shared' if decision.shared else 'for each model'}"
    elif comparison.on_own_scales:
        rule = "The cheapest, on each score's own scale"
    elif scorer.by_row:
        rule = f"Each row has its own threshold{'s' if scorer.reviews else ''}"
    cost_threshold = comparison.scorer.cost_threshold
    if not comparison.problem.has_probabilities and comparison.chosen.raw_cut_off is not None:
        cost_threshold = comparison.chosen.raw_cut_off
    if comparison.on_own_scales:
        threshold = cost_threshold
    return {
        "threshold": threshold,
        "budget": budget,
        "rule": rule,
        "ownScales": comparison.on_own_scales,
        "flagsBelow": bool(comparison.runs) and all(model.negated for model in comparison.runs),
        "costThreshold": cost_threshold,
        "aboutCheapest": TERMS["t*"],
        "falseAlarm": decision.false_alarm,
        "miss": decision.miss,
        "missColumn": decision.miss_column,
        "gain": decision.gain,
        "gainColumn": decision.gain_column,
        "contact": decision.contact,
        "offersReview": not (scorer.budgeted or why_no_review(comparison.problem.dataset)),
        "reviewCost": decision.review_cost,
        "lower": scorer.pair[0] if scorer.reviews and scorer.two_class else None,
        "cheapest": scorer.cheapest_pair if scorer.reviews and scorer.two_class else None,
        "stakes": listing(f"'{name}'" for name in decision.stake_columns) if scorer.has_own_stakes else None,
        "byRow": scorer.by_row,
    }


def _card_data(
    numbers: Callable[[], Json], comparison: Comparison, model: ModelRun, selection: Selection | None
) -> Json:
    return numbers() | drawn_answers(comparison, model, selection.inside if selection else None)


def _verdict(comparison: Comparison, metric: str) -> Json:
    moves = tested_by(metric) in AT_THRESHOLD
    found = verdict_on(comparison, metric)
    return {"text": found.text, "cannotTell": found.cannot_tell, "moves": moves, "warning": needs_no_model(comparison)}


def _recommendation(comparison: Comparison, counted: Comparison) -> Json:
    """The recommendation, and all else that waits for it. It is of all the scored rows, whichever are selected."""
    found, slot = comparison.recommendation, comparison.chosen.slot
    text, model = answer(comparison), recommended_model(comparison)
    return {
        "text": text,
        "terms": terms_in(text),
        "recommended": model and model.slot,
        "cannotTell": bool(found and found.unsettled),
        "chosen": slot,
        "band": chance_band(counted, next(each for each in counted.models if each.slot == slot)),
    }


def _card(model: ModelRun, comparison: Comparison) -> Json:
    spec, others = model.spec, [each.spec for each in comparison.models if each.spec]
    return {
        "slot": model.slot,
        "title": model.title,
        "settings": changes_shown(spec, others) if spec else "",
        "line": model_line(model.slot),
        "best": model.slot == BEST_SLOT,
    }


def _plot_data(comparison: Comparison, counted: Comparison) -> Json:
    split, job = counted.problem.split, comparison.pictures.layout
    picture = None if job is None or job.error else job.result()
    warnings = [f"The map could not be laid out. {job.error}"] if job and job.error else []
    if split.selected:
        warnings.append(
            f"The cards and charts count only the {split.description}, of {comparison.problem.split.description}."
        )
    return {
        "classes": [asdict(style) for style in class_styles(comparison)],
        "label": comparison.problem.dataset.target if comparison.problem.dataset.labels else "",
        "classHeading": comparison.problem.dataset.class_heading,
        "review": comparison.scorer.answer_names[-1] if comparison.scorer.reviews else None,
        "twoClass": comparison.two_class,
        "manyClasses": are_many(comparison.classes),
        "positive": comparison.classes.index(comparison.positive),
        "rows": split.description,
        "sizing": comparison.problem.sizing,
        "rowsName": split.scored_name,
        "caption": comparison.caption(),
        "warnings": [*warnings, *caveats(comparison)],
        "mapStopped": bool(job and job.stopped),
        "metrics": {name: asdict(metric) for name, metric in comparison.metrics.items()},
        "aboutAgreement": TERMS["Faithful"],
        "headline": comparison.headline,
        "plane": picture and points.plane(comparison, picture),
    }


def _agreement(comparison: Comparison, model: ModelRun, job: Job[Surface]) -> Json:
    """How well a card's surface agrees with its answers, at each stop of its threshold table."""
    upper, lower = own_stops(comparison, model) if comparison.two_class else (np.empty(0), None)
    found = comparison.pictures.agreements(model, job.result(), upper, lower, in_force=comparison.stop_of(model))
    return {"value": [each.value for each in found], "classes": [each.classes for each in found], "trusted": TRUSTED}


def _surface(job: Job[Surface]) -> Json:
    surface = job.result()
    return {
        "levels": surface.levels,
        "complete": surface.complete,
        "ownBoundary": surface.own_boundary,
        "binary": surface.deflated,
    }
