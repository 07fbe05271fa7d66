"""Giving a column or a class another name, in every choice of an experiment that refers to it."""

from dataclasses import replace
from typing import TypeVar

from ..data.dataset import find_label
from ..data.sources import Upload
from ..errors import InputError
from .settings import Experiment

T = TypeVar("T")

LONGEST_NAME = 200


def with_column_renamed(experiment: Experiment, old: str, new: str, target: str | None) -> Experiment:
    """`target` is the column in force as the target. It stays so, though a new name might sway the guess."""
    source, task, view, split = experiment.source, experiment.task, experiment.view, experiment.split
    assert isinstance(source, Upload)
    reading, new = source.reading, _checked(new)

    def one(name: T) -> T | str:
        return new if isinstance(name, str) and name.casefold() == old.casefold() else name

    def each(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(one, names))

    reading = replace(
        reading,
        names=_renamed(reading.names, old, new),
        kinds=tuple((one(name), kind) for name, kind in reading.kinds),
        as_written=each(reading.as_written),
        any_case=each(reading.any_case),
    )
    task = replace(
        task,
        target=one(task.target or target),
        features=task.features and each(task.features),
        keep=each(task.keep),
        left_out=each(task.left_out),
        labels=each(task.labels),
        scores=each(task.scores),
    )
    view = replace(
        view,
        axes=view.axes and (one(view.axes[0]), one(view.axes[1])),
        held=tuple((one(name), value) for name, value in view.held),
        colour=one(view.colour),
    )
    split = replace(split, group=one(split.group), date=one(split.date))
    write_up, decision = experiment.write_up, experiment.decision
    write_up = replace(
        write_up,
        breakdowns=tuple(map(each, write_up.breakdowns)),
        segments=tuple(tuple((one(name), test, value) for name, test, value in rule) for rule in write_up.segments),
    )
    source = replace(source, reading=reading)
    renamed = replace(experiment, source=source, task=task, view=view, split=split, write_up=write_up)
    return renamed.deciding(miss_column=one(decision.miss_column), gain_column=one(decision.gain_column))


def with_class_renamed(experiment: Experiment, classes: tuple[str, ...], old: str, new: str) -> Experiment:
    """`classes` are the names in force."""
    new, painting, positive = _checked(new), experiment.painting, experiment.decision.positive

    def one(label: str) -> str:
        return new if find_label(label, classes) == old else label

    task = replace(experiment.task, class_names=_renamed(experiment.task.class_names, old, new))
    points = tuple((x, y, one(label), turn) for x, y, label, turn in painting.points)
    renamed = replace(experiment, task=task, painting=replace(painting, points=points))
    return renamed.deciding(positive=positive and one(positive))


def _renamed(names: tuple[tuple[str, str], ...], old: str, new: str) -> tuple[tuple[str, str], ...]:
    first = next((first for first, latest in names if latest == old), old)
    return tuple(pair for pair in (dict(names) | {first: new}).items() if pair[0] != pair[1])


def _checked(name: str) -> str:
    if not 0 < len(tidy := " ".join(name.split()).strip("'")) <= LONGEST_NAME:
        raise InputError(f"A name must have 1 to {LONGEST_NAME} characters.")
    return tidy
