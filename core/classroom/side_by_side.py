"""Opening students' models from the wall, side by side on one board.

A board has one set of columns and rows, and one threshold: it takes those of the first model, and the challenge's
costs. A model that was fitted on other columns or rows is a pinned card, which keeps its own.
"""

from collections.abc import Sequence
from dataclasses import replace

from .. import wording
from ..comparison.running import prepared
from ..errors import InputError, listing
from ..experiment.runs import MOST_PINS, Pin
from ..experiment.settings import LONGEST_TITLE, MOST_MODELS, Entry, Experiment, free_title
from ..workspace.shelf import after_leaving, same_source
from ..workspace.workspace import Notice, Workspace
from . import challenges, standings
from .standings import Tile
from .store import Store

_SHORTEST_NAME = 8  # the characters of a nickname that a title always has room for
_OWN_ROWS = "These figures come from the rows that were handed out, so they differ from the wall's."


def open_models(store: Store, browser: str, tiles: Sequence[Tile], work: Workspace) -> None:
    """Puts these tiles' models on the user's board, titled by student and kind, as one step of their history."""
    if not 1 <= len(tiles) <= MOST_MODELS:
        raise InputError(f"Tick 1 to {MOST_MODELS} models to open.")
    start = challenges.board_of(store, browser)
    entered = [_as_judged(store, browser, tile, slot, start.experiment) for slot, tile in enumerate(tiles)]
    problems = [prepared(each, start.files, work.job_cache).problem.key for each in entered]
    first, live, pins, said = tiles[0], list[Entry](), list[Pin](), [_OWN_ROWS]
    for tile, own, problem in zip(tiles, entered, problems, strict=True):
        (entry,), name = own.models, tile.nickname
        title = entry.title
        if problem != problems[0]:
            pins.append(Pin(own, entry.slot, title))
            said.append(
                f"{name} chose other {_differences(own, entered[0])} than {first.nickname}, so that card is pinned "
                "as it was handed in, and has no resamples."
            )
            continue
        if tile.threshold is not None and first.threshold is not None and tile.threshold != first.threshold:
            theirs, shown = wording.threshold(tile.threshold), wording.threshold(first.threshold)
            said.append(f"{name} chose the threshold {theirs}, but is shown at {first.nickname}'s, {shown}.")
            title = _title(name, entry, f" (chose {theirs})")
        live.append(replace(entry, title=free_title(title, [each.title for each in live])))
    board = replace(entered[0], models=tuple(live))
    pins += [pin for pin in work.state.pins if not same_source(pin.experiment, board)]
    if len(pins) > MOST_PINS:
        raise InputError(f"These models would make more than {MOST_PINS} pins. Open fewer, or unpin a card first.")
    for file in start.files.values():
        work.keep_file(file)
    state = replace(work.state, pins=tuple(pins), shelf=after_leaving(work.state.shelf, work.drafted, board))
    work.open(board, f"open {listing(tile.nickname for tile in tiles)} from the wall", state)
    work.notices = (*work.notices, Notice(" ".join(said)))


def _as_judged(store: Store, browser: str, tile: Tile, slot: int, start: Experiment) -> Experiment:
    """A tile's model under its student's name, at the threshold and the costs by which it was scored."""
    own = standings.board_of(store, browser, tile.number).experiment
    entry = replace(own.models[0], slot=slot, title=_title(tile.nickname, own.models[0]))
    return replace(own, models=(entry,), decision=start.deciding(threshold=tile.threshold).decision)


def _title(nickname: str, entry: Entry, remark: str = "") -> str:
    """A card's title, as in "Bo's Forest". Where it would be too long, the nickname gives way first."""
    rest = f"'s {entry.spec.classifier.short_title}{remark}"
    room = max(LONGEST_TITLE - len(rest), _SHORTEST_NAME)
    return ((nickname if len(nickname) <= room else f"{nickname[: room - 1]}…") + rest)[:LONGEST_TITLE]


def _differences(one: Experiment, other: Experiment) -> str:
    """Names what two students chose differently, among columns, steps and rows."""
    differs = {
        "columns": (replace(one.task, steps=()), one.view) != (replace(other.task, steps=()), other.view),
        "steps": one.task.steps != other.task.steps,
        "rows to train on": (one.split, one.seed) != (other.split, other.seed),
    }
    return listing(name for name, found in differs.items() if found)
