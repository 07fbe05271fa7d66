"""Adds pinned cards to a board, and to each live card its difference from its pin."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter

import numpy as np

from ..comparison.before_after import Pinned, difference, same_question
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..errors import counted
from ..experiment.changes import describe
from ..experiment.settings import Experiment, FeatureView
from ..experiment.write_up import WriteUp
from ..regions.ghost import ghost_lines
from ..runtime.jobs import Job, JobCache
from ..runtime.tasks import Priority
from .payload import Board, Json, Part, board
from .threshold_table import own_stops

_COSTS = attrgetter(
    "false_alarm", "miss", "miss_column", "gain", "gain_column", "contact", "matrix", "prevalence", "review_cost"
)


def with_pins(whole: Board, live: Comparison, pins: Sequence[Pinned], job_cache: JobCache) -> Board:
    """The board with a card for each pin, and with each pinned model's difference and ghost on its live card."""
    parts, cards, pinned_cards = dict(whole.parts), {c["slot"]: dict(c) for c in whole.manifest["cards"]}, []
    for pinned in pins:
        then = board(replace(pinned.comparison, runs=(pinned.model,)))
        (card,) = then.manifest["cards"]
        card = {name: value for name, value in card.items() if name != "scores"}
        its_own = pinned.model.choice or pinned.comparison.scorer.by_row
        threshold = None if its_own else pinned.comparison.threshold_of(pinned.model)
        card |= {"plotData": then.manifest["plotData"], "threshold": threshold}
        apart = pinned.model.slot not in cards
        card |= {"apart": apart, "since": _since(pinned, live, apart)}
        needed = [card[name] for name in ("plotData", "thresholdTable", "surface", "agreement") if name in card]
        parts |= {key: then.parts[key] for key in needed}
        pinned_cards.append(card)
        for model in (each for each in live.models if each.slot == pinned.model.slot):
            entry = cards[model.slot]
            about = (entry["thresholdTable"], card["thresholdTable"], pinned.comparison.threshold)
            entry["difference"] = key = live.problem.key.then("difference", *about).digest[:16]
            parts[key] = Part(partial(_difference, pinned, live, model), (*model.jobs, *pinned.model.jobs))
            if job := ghost(pinned, live, job_cache):
                entry["ghost"] = key = job.key.then(job.attempt).digest[:16]
                parts[key] = Part(partial(_ghost, job), (job,))
    return Board(whole.manifest | {"cards": list(cards.values()), "pins": pinned_cards}, parts)


def _since(pinned: Pinned, live: Comparison, apart: bool) -> str:
    """What has changed for this model. One that is `apart` has no live card, and may never have had one."""
    slot, then = pinned.model.slot, pinned.comparison.experiment

    def alone(experiment: Experiment) -> Experiment:
        models = tuple(entry for entry in experiment.models if entry.slot == slot and not apart)
        shown = replace(experiment, view=FeatureView(experiment.view.kind), best_possible=False, write_up=WriteUp())
        return replace(shown, models=models, chosen=None, pinned=())

    return describe(alone(then), alone(live.experiment))


def _ghost(job: Job[tuple[np.ndarray, ...]]) -> Json:
    return {"lines": list(job.result())}


def _difference(pinned: Pinned, live: Comparison, model: ModelRun) -> Json:
    """How a live card differs from its pin, at each stop of the live card's threshold table."""
    found = difference(pinned, live, model, *own_stops(live, model))
    if found is None:
        other = "on other rows" if same_question(pinned.comparison, live) else "for another target or other classes"
        return {"reason": f"Not comparable with the pin, which was scored {other}."}
    before = np.full(len(live.problem.dataset.y), -1)
    before[found.rows] = found.before
    same_rows = all(len(found.rows) == len(each.problem.split.scored) for each in (live, pinned.comparison))
    return {
        "sameCosts": _COSTS(pinned.comparison.experiment.decision) == _COSTS(live.experiment.decision),
        "rows": counted(len(found.rows), "row"),
        "sameRows": same_rows,
        "before": before[live.pictures.plot_data.drawn_scored],
        "mended": found.mended,
        "spoilt": found.spoilt,
        "flipped": found.flipped,
        "cost": found.cost,
        "auc": found.auc and [found.auc.difference, *found.auc.interval],
    }


def ghost(pinned: Pinned, live: Comparison, job_cache: JobCache) -> Job[tuple[np.ndarray, ...]] | None:
    """The pinned model's boundary on the live picture; None where it has no place there."""
    old, model = pinned.comparison, pinned.model
    if live.pictures.layout is None or model.estimator_spec is None or not same_question(old, live):
        return None
    if live.problem.projection and live.problem.key != old.problem.key:  # its axes are no columns
        return None
    key = model.fit.key.then("ghost", live.pictures.layout.key, old.experiment.decision)
    asked = (old.pictures.question, model.choice or old.pictures.cuts(old.scorer.threshold))
    arguments = (model.fit, old.problem, live.pictures.layout, live.problem, *asked)
    return job_cache.job(
        key._replace(owner=key.owner + live.problem.key.owner), ghost_lines, *arguments, priority=Priority.FOLLOW_UP
    )
