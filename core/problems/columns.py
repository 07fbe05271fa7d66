"""Says which of a table's columns the models predict from."""

from ..data.table import USABLE_KINDS, Table
from ..experiment.settings import Experiment
from .preparation import Prepared, target_column, task_of


def columns_in_use(experiment: Experiment, table: Table, prepared: Prepared | None) -> dict[str, bool]:
    """For each column that could be a feature, whether it is one.

    An experiment that cannot be run has no `prepared` data, and then what the data checks would leave out is unknown.
    """
    task, split = task_of(experiment), experiment.split
    taken = {target_column(experiment, table), *task.labels, *task.scores}
    offered = [column for column in table.columns if column.name not in taken and column.kind != "empty"]
    if prepared:
        used = set(prepared.problem.dataset.features.columns)
    else:
        usable = [c.name for c in offered if c.kind in USABLE_KINDS and c.name not in (split.group, split.date)]
        used = {*(task.features or usable), *task.keep} - set(task.left_out)
    return {column.name: column.name in used for column in offered}
