"""The edits that a browser sends. It sends each until it hears back, so they are taken in order and once."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..board.brush import brush_for
from ..board.view_menu import viewing
from ..data.painting import Painting
from ..errors import InputError
from ..evaluation.decision import Decision
from ..evaluation.thresholds import RULES
from ..experiment.amounts import typed_amount
from ..experiment.settings import Experiment
from ..wording import amount
from . import column_edits, focusing, marking
from .workspace import Notice, Workspace

Message = Mapping[str, Any]  # `Edit` in board/types.js, with its number

MOST_SENDERS = 20
_AMOUNTS = ("false_alarm", "miss", "gain", "review_cost")  # these may come as they were typed
_DECIDING = {"threshold": "threshold", "falseAlarm": "false_alarm", "miss": "miss", "gain": "gain"}
_DECIDING |= {"share": "level", "rows": "top", "reviewCost": "review_cost", "lower": "review_above"}


@dataclass
class Inbox:
    """Remembers which edits have arrived from each loading of the page, so that none is made twice."""

    heard: dict[str, int] = field(default_factory=dict)  # the last number from each loading of the page

    def unheard(self, sender: str, edits: Sequence[Message]) -> Iterator[Message]:
        """Yields the edits that are new from this sender, and notes each as heard."""
        self.heard = dict([*self.heard.items()][-MOST_SENDERS:]) | {sender: self.heard.get(sender, 0)}
        for edit in edits:
            if edit["number"] > self.heard[sender]:
                self.heard = self.heard | {sender: edit["number"]}
                yield edit


def take(work: Workspace, edit: Message) -> None:
    """Makes the edit, or else says why not in the workspace's `refusal`."""
    try:
        _take(work, edit)
    except InputError as error:
        work.refuse(error)


def retry(work: Workspace) -> None:
    """Starts afresh whatever work has failed. The experiment stays as it is."""
    work.job_cache.retry()
    work.apply(lambda experiment: experiment)


def _take(work: Workspace, edit: Message) -> None:
    """Makes the edit that a message asks for, which its keys tell. Raises InputError if that cannot be done."""
    match edit:
        case {"undo": True}:
            work.undo()
        case {"redo": True}:
            work.redo()
        case {"retry": True}:
            retry(work)
        case {"knob": {"slot": int(slot), "name": str(name), "value": str(value)}}:
            work.apply(lambda experiment: _turned(experiment, slot, name, value))
        case {"stroke": {"code": code, "spots": spots}}:
            if work.missing or (brush := brush_for(work.experiment, work.comparison)) is None:
                raise InputError("A stroke arrived when there was no picture to paint on. Paint it again.")
            work.apply(lambda experiment: brush.stroke(experiment, code, spots))
        case {"everyRow": True}:
            work.apply(lambda experiment: replace(experiment, sizing="full"))
        case {"clear": True}:
            work.apply(lambda experiment: replace(experiment, painting=Painting()))
        case {"view": dict(view)}:
            work.apply(lambda experiment: viewing(experiment, view))
        case {"column": dict(change)}:
            column_edits.take(work, change)
        case {"pin": int(slot)}:
            marking.pin(work, slot)
        case {"unpin": int(slot)}:
            marking.unpin(work, slot)
        case {"run": str(key), "starred": bool(starred)}:
            marking.mark(work, key, starred=starred)
        case {"run": str(key), "name": str(name)}:
            marking.mark(work, key, name=name.strip().encode(errors="ignore").decode())
        case {"run": str(key), "restore": True}:
            marking.restore(work, key)
        case {"reading": "threshold" | "share" | "rows" as reading}:
            work.apply(lambda experiment: _read_as(experiment, reading, work.comparison.problem.split.whole_scored))
        case {"cell": [int(slot), int(actual), int(said)]}:
            focusing.select_cell(work, slot, actual, said)
        case {"trueClass": int(code)}:
            focusing.select_class(work, code)
        case {"group": int(group), "by": list(by)}:
            focusing.select_group(work, by, group)
        case {"points": list(points), "picture": str(picture)}:
            focusing.select_points(work, picture, points)
        case {"point": int(point), "picture": str(picture)}:
            focusing.pick_point(work, picture, point)
        case {"narrow": bool(on)}:
            focusing.narrow(work, on)
        case {"unselect": True}:
            focusing.clear(work)
        case _:
            changes = {ours: edit[theirs] for theirs, ours in _DECIDING.items() if theirs in edit}
            _decide(work, changes)


def set_rule(work: Workspace, edit: Callable[[Experiment], Experiment]) -> None:
    """Makes an edit that may bring in a rule or a budget, and says so if that has ended a review."""
    cost = work.experiment.decision.review_cost
    if work.apply(edit) and cost is not None and work.experiment.decision.review_cost is None:
        work.notices += (Notice(f"This picks one threshold, so rows no longer go to review at {amount(cost)} each."),)


def _decide(work: Workspace, changes: dict[str, Any]) -> None:
    """Changes the decision, and raises a success's worth if a contact would now cost as much.

    A contact's cost is typed before a success's worth, so it cannot be refused for passing the old worth.
    """
    money = work.experiment.money
    for name in _AMOUNTS:
        if isinstance(changes.get(name), str):
            changes[name], currency = typed_amount(changes[name])
            money = money.with_typed_currency(currency)

    def decided(**more: float) -> bool:
        return work.apply(lambda experiment: replace(experiment, money=money).deciding(**changes, **more))

    was, cost = work.experiment.decision, changes.get("false_alarm")
    by_number = was.contact and not (was.gain_column or was.miss_column)
    if not (by_number and cost is not None and cost >= was.gain + was.miss):
        if decided() and was.rule and changes.get("review_cost"):
            work.notices += (Notice(f"Review needs two thresholds, so the rule '{RULES[was.rule]}' no longer holds."),)
    elif decided(gain=2 * cost):
        work.notices += (Notice(f"A success must be worth more than a contact, so it is now {amount(2 * cost)}."),)


def _read_as(experiment: Experiment, reading: str, rows: int) -> Experiment:
    """The experiment with its bar read as a threshold, or as a budget in a share or in rows.

    A budget keeps its size from one unit to the other. A new one is the usual share.
    """
    if reading == "threshold":
        return experiment.deciding(threshold=None, level=None)
    decision = experiment.decision if experiment.decision.rule == "budget" else Decision(rule="budget")
    count = max(decision.allows(rows), 1)
    share = decision.target if decision.top is None and decision.allows(rows) else math.ceil(1000 * count / rows) / 1000
    return experiment.deciding(
        rule="budget", level=None if reading == "rows" else share, top=count if reading == "rows" else None
    )


def _turned(experiment: Experiment, slot: int, name: str, value: str) -> Experiment:
    """The experiment with one setting of a model at the value where its knob was let go."""
    if slot not in [entry.slot for entry in experiment.models]:
        raise InputError("That model is no longer on the board, so its setting was not changed.")
    return experiment.setting(slot, {name: value})
