"""Bringing an earlier run back to the board, without undoing the work that is no part of that run."""

import contextlib
from dataclasses import replace

from ..data.sources import Files, Upload
from ..errors import InputError
from ..evaluation.decision import Decision
from ..experiment.edits import with_task
from ..experiment.renaming import (
    column_names,
    heading_of,
    is_new_column,
    with_class_names,
    with_column_names,
    with_derived_renamed,
)
from ..experiment.runs import Run
from ..experiment.settings import REFITTING_VIEWS, Experiment, FeatureView
from ..problems.preparation import prepare
from ..runs.table import decision_terms
from ..runtime.jobs import JobCache
from .class_changes import classes_of
from .consequences import with_consequences
from .shelf import same_source, with_models_of


def restored(run: Run, present: Experiment, files: Files, job_cache: JobCache) -> Experiment:
    """The run's data and model, beside the board's other models.

    On the same data, the present costs, names, report and way of drawing stay too.
    """
    then = run.experiment
    if same_source(present, then):
        with contextlib.suppress(InputError):  # the run then keeps the names that it had
            then = _under_present_names(then, present, files=files, job_cache=job_cache)
        then = _under_present_derived_names(then, present)
        then = replace(then, decision=_decision(present, then), view=_view(present, then))
        then = replace(then, write_up=present.write_up, money=present.money)
    experiment = with_models_of(present, then)
    if (spec := run.spec) is None:
        return experiment
    if any((entry.slot, entry.spec.name) == (run.slot, spec.name) for entry in present.models):
        return experiment.tuning(run.slot, spec)
    return experiment if any(entry.spec == spec for entry in present.models) else experiment.adding(spec)


def _under_present_names(then: Experiment, present: Experiment, files: Files, job_cache: JobCache) -> Experiment:
    """An earlier experiment, with the names that its columns and classes have been given since.

    A column or a class that the present data lacks keeps the name that it had. Raises InputError if names then clash.
    """
    if not isinstance(then.source, Upload):
        return then
    earlier, now = prepare(then, files, job_cache), prepare(present, files, job_cache)
    target, renamed = earlier.problem.dataset.target, then
    columns = {heading_of(then, name): name for name in earlier.as_read.unshaped.frame}
    latest = {heading_of(present, name): name for name in now.as_read.unshaped.frame}
    if any(latest.get(heading, name) != name for heading, name in columns.items()):
        # The present order comes first, so that the same names make an equal experiment.
        order = [heading for heading in (*column_names(present), *columns) if heading in columns]
        renamed = with_column_names(then, {heading: latest.get(heading, columns[heading]) for heading in order}, target)
    if heading_of(then, target) == heading_of(present, now.problem.dataset.target):
        given = dict(present.task.class_names) | {each.label: each.name for each in classes_of(now, present.task)}
        classes = given | {label: name for label, name in then.task.class_names if label not in given}
        renamed = with_class_names(renamed, earlier.problem.dataset.classes, classes)
        renamed = with_task(renamed, target=present.task.target or renamed.task.target)
    prepare(renamed, files, job_cache)
    return with_consequences(then, renamed, files, job_cache)[0]


def _under_present_derived_names(then: Experiment, present: Experiment) -> Experiment:
    """An earlier experiment, with the names that its derived columns have been given since. Formulas tell which."""
    for at in range(len(then.task.steps)):
        steps, now = then.task.steps, present.task.steps
        old = steps[at].name
        new = next((step.name for step in now if step.name and step.formula == steps[at].formula), None)
        if not old or not new or any(step.makes(old) for step in now) or any(step.makes(new) for step in steps):
            continue
        if is_new_column(steps, old) and is_new_column(now, new):
            then = with_derived_renamed(then, {old: new})
    return then


def _decision(present: Experiment, then: Experiment) -> Decision:
    """The decision for a restored run: the present one, but for what names a class or a column, or needs a split."""
    if decision_terms(present) == decision_terms(then):
        return replace(present.decision, positive=then.decision.positive, against_rest=then.decision.against_rest)
    return then.decision.with_costs_of(present.decision)


def _view(present: Experiment, then: Experiment) -> FeatureView:
    """The present view, but for a plane that changes what the models see, or that may not suit the run's columns."""
    now, earlier = present.view, then.view
    same_columns = (present.source, present.task, present.split) == (then.source, then.task, then.split)
    if same_columns and not {now.kind, earlier.kind} & {*REFITTING_VIEWS}:
        return now
    return replace(now, kind=earlier.kind, axes=earlier.axes, row=earlier.row, held=earlier.held)
