"""Gives a column or a class another name, in every choice of an experiment that refers to it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from ..data.dataset import find_label
from ..data.formulas import parse
from ..data.references import Change, Reference, with_names_changed
from ..data.sources import Upload
from ..data.steps import LONGEST_NAME, Step
from ..data.table import DatePart
from ..errors import InputError
from .edits import with_reading, with_task
from .settings import Experiment


def parts_of(experiment: Experiment) -> dict[str, Any]:
    """The groups of settings that an experiment is made of, by field, apart from its source of data."""
    parts = {each.name: getattr(experiment, each.name) for each in fields(experiment) if each.name != "source"}
    return {name: part for name, part in parts.items() if is_dataclass(part)}


def column_names(experiment: Experiment) -> dict[str, str]:
    """The names that the user has given to columns, by their headings in the file."""
    return dict(experiment.source.reading.names) if isinstance(experiment.source, Upload) else {}


def heading_of(experiment: Experiment, column: str) -> str:
    """A column's heading in the file, which no renaming changes."""
    named = (heading for heading, name in column_names(experiment).items() if name.casefold() == column.casefold())
    return next(named, column)


def column_change(before: Experiment, names: Mapping[str, str]) -> Change:
    """The change that takes each column from its name in `before` to the one that `names` gives its heading."""
    given = {heading.casefold(): name for heading, name in names.items()}

    def change(reference: Reference, name: str) -> str:
        if reference.to != "column":
            return name
        heading = heading_of(before, name)
        if heading == name and is_among(name, column_names(before)) and _is_derived(before, name):
            return name  # it has taken a heading that was given up
        if heading == name and heading.casefold() not in given and (part := DatePart.named(name)):
            return replace(part, source=change(reference, part.source) or part.source).name
        return given.get(heading.casefold(), heading)

    return change


def with_column_renamed(
    experiment: Experiment, old: str, new: str, target: str | None, known: Collection[str] = ()
) -> Experiment:
    """The experiment with one column under a new name.

    `target` is the column that is in force as the target, and `known` are the file's own columns.
    """
    new, is_derived = _checked(new), is_new_column(experiment.task.steps, old, known)
    if not is_among(new, [old]) and (_is_derived(experiment, new) or (is_derived and is_among(new, known))):
        raise InputError(f"There is a column '{new}' already. Choose another name.")
    if is_derived:
        return with_derived_renamed(experiment, {old: new})
    return with_column_names(experiment, column_names(experiment) | {heading_of(experiment, old): new}, target)


def is_new_column(steps: Sequence[Step], name: str, known: Collection[str] = ()) -> bool:
    """Whether steps bring a column into being, and it is no new version of one of the file's, which are `known`."""
    for step in steps:
        if is_among(name, parse(step.formula).names):
            return False
        if step.makes(name):
            return not is_among(name, known)
    return False


def derived_change(renames: Mapping[str, str]) -> Change:
    """The change that gives derived columns these new names, and the parts of their dates with them."""
    given = {old.casefold(): new for old, new in renames.items()}

    def change(reference: Reference, name: str) -> str:
        if reference.to != "column":
            return name
        if name.strip().casefold() not in given and (part := DatePart.named(name)):
            return replace(part, source=given.get(part.source.casefold(), part.source)).name
        return given.get(name.strip().casefold(), name)

    return change


def with_derived_renamed(experiment: Experiment, renames: Mapping[str, str]) -> Experiment:
    """The experiment with new names for some of the columns that its steps bring into being."""
    return _changed(experiment, derived_change(renames))


def derived_renames(before: Experiment, after: Experiment) -> dict[str, str]:
    """The derived columns to which an edit has given new names, each with its new name."""
    old, new = before.task.steps, after.task.steps
    if len(old) != len(new) or column_names(before) != column_names(after):
        return {}
    pairs = {was.name: now.name for was, now in zip(old, new, strict=True) if was.name and now.name}
    return {
        was: now
        for was, now in pairs.items()
        if was not in [step.name for step in new] and is_new_column(old, was) and is_new_column(new, now)
    }


def with_column_names(experiment: Experiment, names: Mapping[str, str], target: str | None) -> Experiment:
    """The experiment with these names for the file's headings, in place of those that it had.

    `target` is the column that is in force as the target. It stays so, though a new name might sway the guess.
    """
    pinned = with_task(experiment, target=experiment.task.target or target)
    return with_reading(_changed(pinned, column_change(experiment, names)), names=_differing(names))


def with_class_renamed(experiment: Experiment, classes: tuple[str, ...], old: str, new: str) -> Experiment:
    """The experiment with one class under a new name. `classes` are the names in force.

    If a class that is merged or dropped for now has the new name, it gives that name up.
    """
    new = _checked(new)
    names = {label: name for label, name in experiment.task.class_names if name != new or name in classes}
    label = next((label for label, name in names.items() if name == old), old)
    return with_class_names(experiment, classes, names | {label: new})


def with_class_names(experiment: Experiment, classes: tuple[str, ...], names: Mapping[str, str]) -> Experiment:
    """The experiment with these names for the classes' labels, in place of those that it had.

    `classes` are the names in force.
    """
    labels = {name: label for label, name in experiment.task.class_names}

    def change(reference: Reference, name: str) -> str:
        if reference.to != "class":
            return name
        try:
            meant = find_label(name, classes)
        except InputError:  # its class is dropped or merged for now
            meant = name
        label = labels.get(meant, meant)
        return name if names.get(label, label) == meant else names.get(label, label)

    return with_task(_changed(experiment, change), class_names=_differing(names))


def _changed(experiment: Experiment, change: Change) -> Experiment:
    """Passes every name in the experiment through `change`. Earlier splits keep the names that they were made under."""
    parts = {name: with_names_changed(part, change) for name, part in parts_of(experiment).items()}
    if isinstance(source := experiment.source, Upload):
        parts["source"] = replace(source, reading=with_names_changed(source.reading, change))
    return replace(experiment, **parts)


def _is_derived(experiment: Experiment, name: str) -> bool:
    return any(step.makes(name) for step in experiment.task.steps)


def is_among(name: str, names: Collection[str]) -> bool:
    """Whether a typed name is one of these, whatever its letter case or padding."""
    return name.strip().casefold() in {each.casefold() for each in names}


def _differing(names: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """The pairs of an original name and a new one, without those in which the two are the same."""
    return tuple((first, name) for first, name in names.items() if first != name)


def _checked(name: str) -> str:
    """A typed name, tidied. Raises InputError if it is empty or too long."""
    if not 0 < len(tidy := " ".join(name.split()).strip("'")) <= LONGEST_NAME:
        raise InputError(f"A name must have 1 to {LONGEST_NAME} characters.")
    return tidy
