"""Turns an experiment's table into a problem: the target and features, checked, with the rows split."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from ..data.canvas import Canvas
from ..data.checks.findings import Check
from ..data.checks.shift import Shifts
from ..data.dataset import TargetSpec
from ..data.generators import Generated
from ..data.painting import blank_split, painted
from ..data.preparation import check_and_split
from ..data.roles import target_of
from ..data.shaping import check_steps
from ..data.simulated import SIMULATIONS, Simulated
from ..data.sources import File, Files, Upload
from ..data.table import Table
from ..data.testfile import join_test_file
from ..errors import InputError
from ..experiment.edits import without
from ..experiment.settings import Experiment
from ..runtime.jobs import JobCache, Key
from .loading import held_file, reading_of_test, shaped_table, table_key
from .problem import Problem


@dataclass(frozen=True, eq=False)
class Prepared:
    """An experiment's data, ready for fitting: its table, its problem, and what the data checks found."""

    table: Table  # with the rows of any test file after its own
    problem: Problem  # on all the features, whatever the view
    as_read: Table  # shaped, without a test file; held so that a table too large for the cache is not read again
    unpainted: "Prepared | None" = None
    checks: tuple[Check, ...] = ()
    shifts: Shifts | None = None
    sealed: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # positions, with those that are filtered out

    @property
    def targets(self) -> set[str]:
        """The names of the columns to predict."""
        return set(self.problem.dataset.targets)

    @property
    def used_rows(self) -> pd.Index:
        """The rows that fit or score the models, and so are not sealed, as positions in the table."""
        problem = (self.unpainted or self).problem
        return problem.dataset.features.index[problem.split.unsealed]


def prepare(experiment: Experiment, files: Files, job_cache: JobCache) -> Prepared:
    """Loads, checks and splits an experiment's data, and adds any painted points. Each step is cached."""
    table = shaped_table(experiment, files, job_cache)
    check_steps(table)
    test_file = experiment.split.test_file
    test = held_file(test_file, files) if test_file else None
    key = table_key(experiment.source, experiment.seed).then(experiment.task, experiment.split, experiment.seed)
    if test_file:
        key = key._replace(owner=key.owner + test_file.digest)
    under = job_cache.value(key, lambda: _prepare(key, experiment, table, test))
    if not (experiment.painting or isinstance(experiment.source, Canvas)):
        return under
    return job_cache.value(key.then(experiment.painting), lambda: _painted(under, experiment))


def _painted(under: Prepared, experiment: Experiment) -> Prepared:
    """The prepared data with the experiment's painted points added, and its erased rows left out."""
    problem, painting = under.problem, experiment.painting
    table, dataset, split = painted(
        under.table, problem.dataset, problem.split, painting=painting, how=experiment.split
    )
    return Prepared(
        table, Problem(problem.key.then(painting), dataset, split, problem.seed), as_read=under.as_read, unpainted=under
    )


def task_of(experiment: Experiment) -> TargetSpec:
    """The experiment's task, with the labels that its generator always has."""
    source, task = experiment.source, experiment.task
    labels = SIMULATIONS[source.name].labels if isinstance(source, Simulated) else ()
    return replace(task, labels=task.labels or labels)


def target_column(experiment: Experiment, table: Table) -> str | None:
    """The chosen target, or else the likeliest; None if the table has no such column."""
    task = task_of(experiment)
    if task.target is None and not task.labels and not isinstance(experiment.source, Upload):
        return table.unshaped.columns[-1].name
    try:
        return target_of(table, task)
    except InputError:
        return None


def _without_waiting(task: TargetSpec, table: Table) -> TargetSpec:
    """The task without its choices of features whose steps are switched off. Those wait until the step is on again."""
    waiting = without([step.name for step in task.steps if step.name and not step.on], list(table.frame))
    features = task.features and (without(task.features, waiting) or None)
    return replace(task, features=features, keep=without(task.keep, waiting), left_out=without(task.left_out, waiting))


def _prepare(key: Key, experiment: Experiment, table: Table, test: File | pd.DataFrame | None) -> Prepared:
    """Picks the target, runs the data checks and splits the rows, with no help from the cache."""
    source, seed = experiment.source, experiment.seed
    if isinstance(source, Canvas):
        return Prepared(table, Problem(key, source.dataset, blank_split(experiment.split), seed), table)
    task = _without_waiting(task_of(experiment), table)
    task = replace(task, target=target_column(experiment, table) or target_of(table, task))
    join = None if test is None else partial(join_test_file, table, test, reading_of_test(experiment), task=task)
    made = isinstance(source, Generated | Simulated)
    # Lessons rest on the validation rows of generated and bundled data, however few they are.
    how = experiment.split if isinstance(source, Upload) else replace(experiment.split, mode=experiment.split.way)
    checked = check_and_split(
        table, task, how, seed, may_leak=not made, uploaded=isinstance(source, Upload), with_test_file=join
    )
    problem = Problem(key, checked.dataset, checked.split, seed)
    return Prepared(checked.table, problem, table, checks=checked.checks, shifts=checked.shifts, sealed=checked.sealed)
