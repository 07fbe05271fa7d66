"""Says which of a table's columns the models predict from, and brings others among them."""

from collections.abc import Sequence

from ..data.sources import Files
from ..data.table import USABLE_KINDS, DatePart, Table
from ..errors import InputError
from ..experiment.edits import putting_back, with_task, without
from ..experiment.settings import Experiment
from ..runtime.jobs import JobCache
from .preparation import Prepared, prepare, target_column, task_of


def columns_in_use(experiment: Experiment, table: Table, prepared: Prepared | None) -> dict[str, bool]:
    """For each column that could be a feature, whether it is one.

    An experiment that cannot be run has no `prepared` data, and then what the data checks would leave out is unknown.
    """
    task, split = task_of(experiment), experiment.split
    taken = {target_column(experiment, table), *task.labels, *task.scores, *(part.name for part in table.date_parts)}
    taken |= table.shaping.uses_target([name for name in (target_column(experiment, table), *task.labels) if name])
    offered = [column for column in table.columns if column.name not in taken and column.kind != "empty"]
    if prepared:
        used = set(prepared.table.sources(prepared.problem.dataset.features))
    else:
        usable = [c.name for c in offered if c.kind in USABLE_KINDS and c.name not in (split.group, split.date)]
        used = {*(task.features or usable), *task.keep} - set(task.left_out)
    return {column.name: column.name in used for column in offered}


def using(names: Sequence[str], experiment: Experiment, files: Files, job_cache: JobCache) -> Experiment:
    """The experiment with these columns as features, even those that the user and a check have both left out.

    A date brings back its parts. A column is kept against the checks only if it would be left out otherwise.
    """
    task = experiment.task
    dates = {name: part.source for name in task.left_out if (part := DatePart.named(name)) and part.source in names}
    freed = with_task(_named(names, experiment), left_out=without(task.left_out, [*names, *dates]))
    try:
        prepared = prepare(freed, files, job_cache)
    except InputError:  # running it says why
        return putting_back(without(names, [*task.left_out, *dates.values()]), freed)
    features = prepared.problem.dataset.features
    used = {*features, *prepared.table.sources(features)}
    return putting_back([name for name in names if name not in used], freed)


def _named(names: Sequence[str], experiment: Experiment) -> Experiment:
    """The experiment with these columns among its features, if it names its features at all."""
    named = experiment.task.features
    return with_task(experiment, features=named and (*named, *without(names, named)))
