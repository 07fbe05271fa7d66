"""Edits how an experiment reads its data, which roles the columns have, and how the rows are split.

Each edit changes only what it names. The workspace finds what can then no longer hold.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..data.sources import Upload
from ..data.table import Kind
from .settings import Experiment

Edit = Callable[[Experiment], Experiment]


def with_task(experiment: Experiment, **changes: Any) -> Experiment:
    """The experiment with these changes to what is predicted, and from which columns."""
    return replace(experiment, task=replace(experiment.task, **changes))


def with_split(experiment: Experiment, **changes: Any) -> Experiment:
    """The experiment with these changes to how its rows are split."""
    return replace(experiment, split=experiment.split.changed(**changes))


def with_reading(experiment: Experiment, **changes: Any) -> Experiment:
    """The experiment with these changes to how its uploaded file is read."""
    source = experiment.source
    assert isinstance(source, Upload)
    return replace(experiment, source=replace(source, reading=replace(source.reading, **changes)))


def with_kind(names: Sequence[str], experiment: Experiment, kind: Kind) -> Experiment:
    """The experiment with these columns, which are derived or are those of its uploaded file, taken as this kind."""
    steps = list(experiment.task.steps)
    for name in tuple(names):
        if makers := [at for at, step in enumerate(steps) if step.on and step.makes(name)]:
            steps[makers[-1]], names = replace(steps[makers[-1]], kind=kind), without(names, [name])
    experiment = with_task(experiment, steps=tuple(steps))
    if not names:
        return experiment
    assert isinstance(experiment.source, Upload)
    kinds = dict(experiment.source.reading.kinds) | dict.fromkeys(names, kind)
    return with_reading(experiment, kinds=tuple(kinds.items()))


def with_target(experiment: Experiment, name: str) -> Experiment:
    """The experiment with this column as its target.

    If the column is one of several labels, it becomes the one that is shown. Any other takes the place of them all.
    """
    labels = experiment.task.labels
    by_rarity = experiment.task.by_rarity and name == experiment.task.target
    return with_task(experiment, target=name, labels=labels if name in labels else (), by_rarity=by_rarity)


def with_scores(names: Sequence[str], experiment: Experiment) -> Experiment:
    """The experiment with these columns judged as scores beside its models, and no longer features."""
    task = experiment.task
    features = task.features and (without(task.features, names) or None)
    return with_task(experiment, scores=_joined(task.scores, names), features=features, challengers=True)


def pooling_rare_levels(experiment: Experiment) -> Experiment:
    """Pools the levels that have very few training rows, which an experiment of format 1 or 2 keeps apart."""
    return with_task(experiment, rare_levels_apart=False)


def turning(column: str, experiment: Experiment) -> Experiment:
    """Turns a column of scores round, or back if it has been turned."""
    turned = experiment.task.turned
    others = without(turned, [column])
    return with_task(experiment, turned=others if others != turned else (*turned, column))


def leaving_out(names: Sequence[str], experiment: Experiment) -> Experiment:
    """The experiment with these columns left out of the features."""
    task = experiment.task
    return with_task(experiment, left_out=_joined(task.left_out, names), keep=without(task.keep, names))


def putting_back(names: Sequence[str], experiment: Experiment) -> Experiment:
    """Undoes `leaving_out`. A column that the user did not leave out is used in spite of whatever did."""
    task = experiment.task
    return with_task(
        experiment,
        left_out=without(task.left_out, names),
        keep=_joined(task.keep, without(names, task.left_out)),
        features=task.features and _joined(task.features, names),
    )


def without(names: Sequence[str], gone: Sequence[str]) -> tuple[str, ...]:
    """The names that are not among `gone`, whatever their letter case or padding."""
    folded = {name.strip().casefold() for name in gone}
    return tuple(name for name in names if name.strip().casefold() not in folded)


def _joined(names: Sequence[str], more: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*names, *more]))
