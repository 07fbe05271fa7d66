"""Edits of the data's roles. Each rule about what else must then change is here, once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..data.dataset import TargetSpec
from .settings import Experiment, FeatureView

Edit = Callable[[Experiment], Experiment]


def with_task(experiment: Experiment, **changes: Any) -> Experiment:
    return replace(experiment, task=replace(experiment.task, **changes))


def with_split(experiment: Experiment, **changes: Any) -> Experiment:
    return replace(experiment, split=replace(experiment.split, **changes))


def with_classes(experiment: Experiment, **changes: Any) -> Experiment:
    """The classes change, so the choices that name one start again."""
    return with_task(experiment.deciding(positive=None, against_rest=False, matrix=None), **changes)


def with_target(experiment: Experiment, task: TargetSpec) -> Experiment:
    view = experiment.view if task.target == experiment.task.target else FeatureView()
    return replace(with_classes(experiment), task=task, view=view)


def leaving_out(names: Sequence[str], features: Sequence[str], experiment: Experiment) -> Experiment:
    kept = tuple(name for name in features if name not in names)
    return off_the_axes(names, with_task(experiment, features=kept))


def off_the_axes(names: Sequence[str], experiment: Experiment) -> Experiment:
    view = experiment.view
    return replace(experiment, view=replace(view, axes=None)) if set(names) & set(view.axes or ()) else experiment
