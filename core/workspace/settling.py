"""After an edit of the data, lets go of those other choices that can no longer hold, and says which."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ..comparison.running import why_no_rule
from ..data.dataset import find_label
from ..data.roles import is_numeric, target_labels
from ..data.sources import Files, Upload
from ..data.table import Table
from ..errors import InputError, counted, listing
from ..experiment.changes import title_of
from ..experiment.edits import with_reading, with_task
from ..experiment.settings import Experiment
from ..fitting.problem import Prepared, load_table, prepare, target_column
from ..regions.plot_data import axis_columns
from ..runtime.jobs import JobCache

_BY_COLUMN = ("kinds", "names", "as_written", "any_case")


@dataclass
class _Settling:
    """A choice that the edit itself made is never let go: if it cannot hold, the edit is refused."""

    before: Experiment
    experiment: Experiment
    notices: list[str] = field(default_factory=list)

    def unset(self, part: str, name: str, why: str) -> None:
        (default,) = (each.default for each in fields(getattr(self.experiment, part)) if each.name == name)
        self._set(part, name, default, f"The choice of {title_of(name)} no longer holds: {why}.")

    def narrow(self, part: str, name: str, holds: Callable[[Any], bool], why: str) -> None:
        """For a list of names, or of pairs that begin with one."""
        items = getattr(getattr(self.experiment, part), name) or ()
        if gone := [item for item in items if not holds(item)]:
            names = listing((repr(item if isinstance(item, str) else item[0]) for item in gone), 4)
            kept = tuple(item for item in items if item not in gone) or (None if name == "features" else ())
            self._set(part, name, kept, f"Taken off the {title_of(name)}: {names}, since {why}.")

    def _set(self, part: str, name: str, value: object, notice: str) -> None:
        own = getattr(self.experiment, part)
        if getattr(own, name) == getattr(getattr(self.before, part), name) != value:
            self.experiment = replace(self.experiment, **{part: replace(own, **{name: value})})
            self.notices.append(notice)


def settled(
    before: Experiment, after: Experiment, classes: Sequence[str], files: Files, job_cache: JobCache
) -> tuple[Experiment, list[str]]:
    """Both are about one dataset, which had these `classes`. Raises InputError if it cannot be read."""
    if all(getattr(before, part) == getattr(after, part) for part in ("source", "task", "split")):
        return after, []
    if _column_names(before) != _column_names(after):  # a renaming carries every choice along
        return after, []
    settling = _Settling(before, after)
    table = _table(settling, files, job_cache)
    _columns(settling, table)
    _target(settling, table, _target_of(before, files, job_cache))
    with contextlib.suppress(InputError):  # running it says why; the rest is settled once that is mended
        prepared = prepare(settling.experiment, files, job_cache)
        _picture(settling, prepared)
        _decision(settling, prepared, classes)
    return settling.experiment, settling.notices


def _column_names(experiment: Experiment) -> object:
    return experiment.source.reading.names if isinstance(experiment.source, Upload) else ()


def _target_of(experiment: Experiment, files: Files, job_cache: JobCache) -> str | None:
    try:
        table = load_table(experiment.source, experiment.seed, files, job_cache)
        return target_column(experiment, table) or experiment.task.target
    except InputError:
        return experiment.task.target


def _among(name: str, names: Sequence[str]) -> bool:
    return name.strip().casefold() in {each.casefold() for each in names}


def _is_class(label: str, classes: Sequence[str]) -> bool:
    try:
        find_label(label, classes)
    except InputError:
        return False
    return True


def _table(settling: _Settling, files: Files, job_cache: JobCache) -> Table:
    """Read another way, a file may lack the columns that the reading names."""

    def read(experiment: Experiment) -> Table:
        return load_table(experiment.source, experiment.seed, files, job_cache)

    old, new = settling.before.source, settling.experiment.source
    try:
        return read(settling.experiment)
    except InputError:
        if not (isinstance(old, Upload) and isinstance(new, Upload)):
            raise
        given = {name: getattr(new.reading, name) for name in _BY_COLUMN}
        if not any(given.values()) or given != {name: getattr(old.reading, name) for name in _BY_COLUMN}:
            raise
    columns = list(read(with_reading(settling.experiment, **dict.fromkeys(_BY_COLUMN, ()))).frame)
    columns += [renamed for first, renamed in given["names"] if _among(first, columns)]
    for name, items in given.items():
        kept = tuple(item for item in items if _among(item if isinstance(item, str) else item[0], columns))
        if kept != items:
            settling.experiment = with_reading(settling.experiment, **{name: kept})
            settling.notices.append(f"Some of the choices of {title_of(name)} no longer hold: their columns are gone.")
    return read(settling.experiment)


def _columns(settling: _Settling, table: Table) -> None:
    columns = list(table.frame)
    for name in ("features", "keep", "left_out", "labels", "scores"):
        settling.narrow("task", name, lambda column: _among(column, columns), "there is no such column now")
    for part, name in (("task", "target"), ("split", "group"), ("split", "date")):
        if (column := getattr(getattr(settling.experiment, part), name)) and not _among(column, columns):
            settling.unset(part, name, f"there is no column '{column}' now")
    for name in ("miss_column", "gain_column"):
        if (column := getattr(settling.experiment.decision, name)) and not _among(column, columns):
            settling.unset("decision", name, f"there is no column '{column}' now")
        elif column and not is_numeric(table, table.column(column).name):
            settling.unset("decision", name, f"'{column}' holds no numbers now")


def _target(settling: _Settling, table: Table, earlier: str | None) -> None:
    task, target = settling.experiment.task, target_column(settling.experiment, table)
    if task.target is None and not task.labels and earlier in table.frame and target != earlier:
        settling.experiment, target = with_task(settling.experiment, target=earlier), earlier  # the guess has swayed
    if target is None:
        return
    if earlier not in (None, target):
        for name in ("cut", "groups", "dropped", "class_names"):
            settling.unset("task", name, "it was made for another target")
    targets = [target, *task.labels]
    for name in ("features", "scores"):
        settling.narrow("task", name, lambda column: not _among(column, targets), "it is a target now")
    for name in ("group", "date"):
        if _among(getattr(settling.experiment.split, name) or "", targets):
            settling.unset("split", name, "that column is a target now")
    if not is_numeric(table, target):
        settling.unset("task", "cut", f"'{target}' holds no numbers now")
    if settling.experiment.task.cut is not None:
        for name in ("groups", "dropped"):
            settling.unset("task", name, "a cut makes two classes of its own")
    elif task.groups or task.dropped:
        labels, why = list(target_labels(table, target)), "there is no such class now"
        settling.narrow("task", "dropped", lambda label: _is_class(label, labels), why)
        labels = [label for label in labels if not _is_class(label, settling.experiment.task.dropped)]
        settling.narrow("task", "groups", lambda group: all(_is_class(label, labels) for label in group), why)


def _picture(settling: _Settling, prepared: Prepared) -> None:
    experiment, dataset = settling.experiment, prepared.problem.dataset
    for name in experiment.view.axes or ():
        if not _among(name, axis_columns(prepared.problem)):
            settling.unset("view", "axes", f"'{name}' is not a feature that can be drawn now")

    def fits(held: tuple[str, float | str]) -> bool:
        return held[0] not in dataset.features or isinstance(held[1], str) != (held[0] in dataset.columns.numbers)

    settling.narrow("view", "held", fits, "its kind has changed")
    if hidden := len(experiment.painting.points) - len(experiment.painting.among(dataset.classes).points):
        settling.notices.append(f"Kept out of sight until their class is back: {counted(hidden, 'painted point')}.")


def _decision(settling: _Settling, prepared: Prepared, earlier: Sequence[str]) -> None:
    before, after, classes = settling.before, settling.experiment, prepared.problem.dataset.classes
    if after.decision.positive is not None and not _is_class(after.decision.positive, classes):
        for name in ("positive", "against_rest"):
            settling.unset("decision", name, f"there is no class '{after.decision.positive}' now")
    if tuple(earlier) != classes and before.task.class_names == after.task.class_names:
        settling.unset("decision", "matrix", "it was made for other classes")
    if why_no_rule(prepared.problem, after.decision.rule):
        settling.unset("decision", "rule", "it would be picked on the rows that judge it")
    if not (0 <= (after.decision.threshold or 0) <= 1 or prepared.problem.has_raw_scores):
        settling.unset("decision", "threshold", "it lies outside 0 to 1")
