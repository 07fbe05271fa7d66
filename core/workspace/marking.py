"""Pinning cards, and starring, naming and restoring runs."""

from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..experiment.changes import describe
from ..experiment.runs import MOST_MARKED, MOST_PINS, Marked, Pin
from ..runs.log import alone
from .restoring import restored
from .shelf import same_source
from .workspace import Notice, Workspace


def pin(work: Workspace, slot: int) -> None:
    """Pins the card in this slot as it is now, in place of any earlier pin of that card."""
    model = next((each for each in work.comparison.models if each.slot == slot), None)
    if model is None:
        raise InputError("That model is no longer on the board, so it was not pinned.")
    if len(others := _other_pins(work, slot)) >= MOST_PINS:
        raise InputError(f"There can be at most {MOST_PINS} pins, on all your datasets together. Unpin a card first.")
    made = Pin(alone(work.comparison, model), slot, model.title)
    replaced = [each.title for each in work.state.pins if each not in others and each != made]
    work.revise(f"pin {model.title}", replace(work.state, pins=(*others, made)))
    work.notices = tuple(Notice(f"This takes the place of the earlier pin of {title}.") for title in replaced)


def unpin(work: Workspace, slot: int) -> None:
    """Removes the pin of the card in this slot, on the board's dataset."""
    others = _other_pins(work, slot)
    for gone in (each for each in work.state.pins if each not in others):
        work.revise(f"unpin {gone.title}", replace(work.state, pins=others))


def _other_pins(work: Workspace, slot: int) -> tuple[Pin, ...]:
    """Every pin but that of the card in this slot, on the board's dataset."""
    shown = work.state.experiment
    return tuple(each for each in work.state.pins if each.slot != slot or not same_source(each.experiment, shown))


def mark(work: Workspace, key: str, **changes: Any) -> None:
    """Sets a run's `name` or `starred`."""
    marked = replace(_found(work, key), **changes)
    others = tuple(each for each in work.state.marked if each.run.key != key)
    if marked.name or marked.starred:
        if len(others) >= MOST_MARKED:
            raise InputError(f"At most {MOST_MARKED} runs can be starred or named. Unstar one first.")
        others = (*others, marked)
    verb = "star" if marked.starred else "unstar"
    if "name" in changes:
        verb = "name"
    work.revise(f"{verb} a run of {marked.run.title}", replace(work.state, marked=others))


def restore(work: Workspace, key: str) -> None:
    """Brings a run back to the board, and says what came with its model."""
    run, before = _found(work, key).run, work.drafted
    after = restored(run, work.comparison.experiment, files=work.files, job_cache=work.job_cache)
    work.open(after)
    if same_source(before, after) and (others := describe(replace(before, models=after.models), after)):
        work.notices = (Notice(f"With the run's model came: {others}."),)


def _found(work: Workspace, key: str) -> Marked:
    """The run with this key, with its name and star. Raises InputError if it has left the table."""
    for row in work.runs.rows():
        if row.run.key == key:
            return row.marked
    raise InputError("That run is no longer in the table.")
