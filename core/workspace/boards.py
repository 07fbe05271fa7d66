"""What a workspace shows: its comparison's board, with the user's focus, pins and table of runs."""

import contextlib
import itertools
from collections.abc import Sequence

from ..board.focusing import focused_board
from ..board.payload import Board, Part
from ..board.pins import with_pins
from ..board.resamples import with_resamples
from ..comparison.before_after import Pinned
from ..comparison.comparison import Comparison
from ..comparison.focus import Focus
from ..comparison.running import run
from ..data.sources import Files
from ..errors import InputError
from ..runs.table import RunTable
from ..runtime.jobs import JobCache
from .history import State
from .shelf import same_source

_boards = itertools.count()


def start_pins(state: State, files: Files, job_cache: JobCache) -> list[Pinned]:
    """Starts the fits of the pins that were made on the board's dataset. Other datasets' pins are not shown."""
    found = []
    for pin in state.pins:
        if same_source(pin.experiment, state.experiment):
            with contextlib.suppress(InputError):
                then = run(pin.experiment, files, job_cache)
                found += [Pinned(then, model) for model in then.models if model.slot == pin.slot]
    return found


def board_of(comparison: Comparison, pinned: Sequence[Pinned], focus: Focus) -> Board:
    """A comparison's whole board, with the user's focus, any resampled boundaries, and the pins."""
    whole = with_resamples(focused_board(comparison, focus), comparison)
    return with_pins(whole, comparison, pinned, comparison.job_cache)


def with_run_table(board: Board, runs: RunTable) -> Board:
    """The board with the table of runs as a part that is fetched on demand, under a key never used before."""
    key, jobs = f"runs-{next(_boards)}", [job for part in board.parts.values() for job in part.needs]
    table = Part(runs.payload, tuple(dict.fromkeys(jobs)), all_needed=False, on_demand=True)
    return Board(board.manifest | {"runs": key}, board.parts | {key: table})
