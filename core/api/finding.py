"""Provides `best` for Python, which is `compare` with a search for the best model."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from ..analyses.best import cards, words
from ..analyses.best.finding import DEFAULT_SECONDS, find_best
from ..analyses.best.standings import Found
from ..comparison.running import OwnEntry, run
from ..errors import InputError
from ..experiment.settings import Experiment
from ..export import markup
from ..runtime.background import Deadline
from .functions import compare
from .result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Best(Result):
    """Holds a comparison whose first model is the one that a search found, with what the search says of it."""

    _found: Found

    @property
    def spec(self) -> str:
        """The model that was found, as `models` and `--model` take it."""
        return str(self._found.spec)

    def to_dict(self) -> dict[str, Any]:
        """Gives the document that `boundarylab best --json` prints, which is `compare`'s with the key `search`."""
        return super().to_dict() | {"search": words.document(self._found)}

    def _tuning(self) -> str:
        return words.account(self._found)

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n\n{words.text(self._found)}"

    def _repr_html_(self) -> str:
        return super()._repr_html_() + markup.paragraphs([words.conclusion(self._found), *words.notes(self._found)])


def best(
    frame: Any, target: Any = None, models: Any = None, *, seconds: float = DEFAULT_SECONDS, **options: Any
) -> Best:
    """Finds the best model that it can in about so many `seconds`, and compares it with the others.

    The search tries families of models, their settings and blends of them, on the training rows alone, with one fit at
    a time in this process. The model that it finds is the result's first, and the one that is decided on.

    It takes every argument of `compare`, and raises InputError as that does. Any `models` stay on the board, and those
    that are specs are tried by the search too. Fitting them counts against the seconds, but for no more than half.
    """
    if isinstance(seconds, bool) or not (isinstance(seconds, Real) and 0 < float(seconds) < math.inf):
        raise InputError(f"`seconds` cannot be {seconds!r}. Give a number above 0.")
    started = time.monotonic()
    given = compare(frame, target, models, **options)
    board = given._comparison
    cards.refuse_full(len(board.models))
    *_, found = find_best(board, Deadline(seconds, started=max(started, time.monotonic() - seconds / 2)))
    experiment, own = _renumbered(cards.led_by(board.experiment, found.spec, found.luck), given._own_entries)
    comparison = run(experiment, given._files, board.job_cache, own=own)
    return Best(comparison, given._files, _own_entries=own, _original=given._original, _found=found)


def _renumbered(experiment: Experiment, own: Sequence[OwnEntry]) -> tuple[Experiment, tuple[OwnEntry, ...]]:
    """Gives the first model the first slot, since a board with the caller's own models is in the order of its slots."""
    first, *others = experiment.models
    slots = {old: new for new, old in enumerate(sorted([*(e.slot for e in others), *(e.slot for e in own)]), 1)}
    models = (replace(first, slot=0), *(replace(entry, slot=slots[entry.slot]) for entry in others))
    return replace(experiment, models=models, chosen=0), tuple(replace(e, slot=slots[e.slot]) for e in own)
