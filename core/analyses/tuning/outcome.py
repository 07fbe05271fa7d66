"""A search as a table, a JSON document, or advice."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from ... import wording
from ...errors import counted, listing
from ...evaluation.metrics import METRICS
from ...experiment.settings import Entry
from ...models import labels
from ...parameters import spell
from .search import Search
from .trials import Candidate, Trial

MOST_FAILURES_TOLD = 3


def settings(trial: Trial) -> str:
    """Writes the settings that a trial varied by their keys, as in "C=10, gamma=0.1"."""
    return ", ".join(f"{name}={spell(value)}" for name, value in trial.parameters.items()) or "as it is"


def settings_shown(trial: Trial) -> str:
    """Writes the settings that a trial varied for the screen, as in "Depth = 3, Smallest leaf = 10"."""
    return labels.settings_shown(trial.candidate.spec, trial.candidate.varied) or "its present settings"


def scored(trial: Trial) -> str:
    """Writes a trial's score with its standard error, or says that it failed."""
    if trial.score is None:
        return "failed"
    return f"{wording.number(trial.score.mean)} ± {wording.number(trial.score.error)}"


def table(search: Search, entries: Sequence[Entry], told: Callable[[Trial], str] = settings) -> pd.DataFrame:
    """Every trial, best first, with its settings as `told` writes them."""
    titles = {entry.slot: entry.title for entry in entries}
    marks = {id(search.simplest(slot)): "simplest" for slot in titles}
    marks |= {id(best): "best, simplest" if id(best) in marks else "best" for best in map(search.best, titles)}
    marks = {trial: mark + search.so_far for trial, mark in marks.items()}
    by_rows = any(candidate.share < 1 for candidate in search.candidates)

    def note(trial: Trial) -> str:
        mark = marks.get(id(trial), "") if trial.candidate.varied else ""
        return ", ".join(filter(None, [mark, "did not converge" * trial.unconverged]))

    rows = [
        (
            titles.get(trial.candidate.slot, trial.candidate.spec.name),
            f"{trial.rows:,} rows" if by_rows and trial.rows else told(trial),
            scored(trial),
            wording.number(trial.training.mean) if trial.training else "",
            trial.error or note(trial),
        )
        for trial in sorted(search.trials(), key=search.merit, reverse=True)
    ]
    return pd.DataFrame(rows, columns=["Model", "Settings", f"{METRICS[search.metric].title} ± SE", "Training", "Note"])


def plan(candidates: Sequence[Candidate]) -> str:
    """Says what a search of one model's settings would try."""
    first, others = candidates[0], len(candidates) - 1
    if not (names := [labels.declaration(first.spec, name).label for name in first.varied]):
        return "It has no settings that an automatic search varies."
    tried = counted(others, "other value" if len(names) == 1 else "other combination")
    return f"Search tries {'up to ' * (len(names) > 1)}{tried} of {listing(names)}, and says if any is clearly better."


def troubles(search: Search) -> list[str]:
    """Says, for the screen, which trials failed and how many did not converge."""
    failed, said = [trial for trial in search.trials() if trial.error], []
    for trial in failed[:MOST_FAILURES_TOLD]:
        place = settings_shown(trial) if trial.candidate.varied else f"{trial.candidate.share:.0%} of the rows"
        said.append(f"Failed at {place}: {trial.error}")
    if more := len(failed[MOST_FAILURES_TOLD:]):
        said.append(f"{counted(more, 'more trial')} failed.")
    if unconverged := sum(trial.unconverged for trial in search.trials()):
        said.append(f"{counted(unconverged, 'trial')} did not converge, as the chart marks.")
    return said


def expectation(search: Search, slot: int | None = None) -> str:
    """Says what the best trial should score on new rows.

    It is empty until the search has ended, or if there was nothing to pick among.
    """
    tried, best = [trial for trial in search.trials(slot) if trial.score], search.best(slot)
    if len(tried) < 2 or not (best and best.score) or not search.ended:
        return ""
    return (
        f"On new rows, expect {METRICS[search.metric].title} {wording.number(search.expected(slot))}. The best "
        f"trial's {wording.number(best.score.mean)} includes the luck of being the best of {len(tried)}."
    )


def out_of_date(search: Search, entry: Entry) -> str:
    """Warns that a setting which the search of one model held fixed has changed since. Empty if none has."""
    changed = [labels.declaration(entry.spec, name).label for name in search.candidates[0].outdated_by(entry.spec)]
    return f"These results are out of date: you have changed {listing(changed)} since." if changed else ""


def more_rows(search: Search) -> str:
    """What a learning curve says about collecting more."""
    trials = [trial for trial in search.trials() if trial.score]
    if len(trials) < 3:
        return ""
    last = trials[-1]
    half = min(trials[:-1], key=lambda trial: abs(trial.rows - last.rows / 2))
    assert last.score and half.score
    if half.rows > 0.6 * last.rows:
        return "There are too few training rows to tell whether more would help."
    change = (
        f"from {half.rows:,} to {last.rows:,} rows, {METRICS[search.metric].title} went from "
        f"{wording.number(half.score.mean)} to {wording.number(last.score.mean)}"
    )
    if search.merit(last) - search.merit(half) > last.score.error:
        return f"More rows would probably help: {change}."
    return f"No sign that more rows would help: {change}, which is no gain beyond the noise of the folds."


def document(search: Search, entries: Sequence[Entry]) -> dict[str, Any]:
    """The search as a JSON document: its picks, every trial, and its notes."""
    best = search.best()
    return {
        "metric": search.metric,
        "lower_is_better": METRICS[search.metric].lower_is_better,
        "complete": search.progress == 1,
        "best": _best(search, None),
        "simplest": _trial(best and search.simplest(best.candidate.slot)),
        "models": [
            {"name": e.spec.name, "best": _best(search, e.slot), "simplest": _trial(search.simplest(e.slot))}
            for e in entries
        ],
        "trials": [_trial(trial) for trial in search.trials()],
        "notes": list(search.notes),
    }


def _best(search: Search, slot: int | None) -> dict[str, Any] | None:
    best = _trial(search.best(slot))
    return best and best | {"expected": search.expected(slot)}


def _trial(trial: Trial | None) -> dict[str, Any] | None:
    if trial is None:
        return None
    return {
        "model": str(trial.candidate.spec),
        "parameters": trial.parameters,
        "score": trial.score and trial.score.mean,
        "standard_error": trial.score and trial.score.error,
        "training_score": trial.training and trial.training.mean,
        "rows": trial.rows,
        "error": trial.error,
    }
