"""Edits the steps that shape an experiment's table. The workspace finds what can then no longer hold."""

from collections.abc import Collection
from dataclasses import replace

from ..data.steps import Step
from .edits import with_task
from .renaming import is_new_column, with_derived_renamed
from .settings import Experiment


def adding_step(experiment: Experiment, step: Step) -> Experiment:
    """The experiment with one more step, after its others."""
    return with_task(experiment, steps=(*experiment.task.steps, step))


def changing_step(experiment: Experiment, index: int, step: Step, known: Collection[str] = ()) -> Experiment:
    """The experiment with another step at this index. `known` are the file's own columns.

    If the step brought a column into being and now gives it another name, all that names the column follows.
    """
    steps = experiment.task.steps
    old, new = steps[index].name, step.name
    if old and new and old != new and not any(each.makes(old) for each in steps[:index]):
        is_free = not any(step.makes(name) for name in known) and not any(each.makes(new) for each in steps)
        if is_new_column(steps, old, known) and (is_free or step.makes(old)):
            experiment = with_derived_renamed(experiment, {old: new})
            steps = experiment.task.steps
    return with_task(experiment, steps=(*steps[:index], step, *steps[index + 1 :]))


def switching_step(experiment: Experiment, index: int, on: bool) -> Experiment:
    """The experiment with the step at this index switched on or off."""
    return changing_step(experiment, index, replace(experiment.task.steps[index], on=on))


def removing_step(experiment: Experiment, index: int) -> Experiment:
    """The experiment without the step at this index."""
    steps = experiment.task.steps
    return with_task(experiment, steps=(*steps[:index], *steps[index + 1 :]))
