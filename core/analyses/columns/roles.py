"""Says what each column of a table is used for, why, and what else it could be used for."""

from dataclasses import dataclass
from typing import Literal

from ...data.roles import is_numeric
from ...data.table import USABLE_KINDS, Column, Table
from ...experiment.settings import Experiment
from ...problems.columns import columns_in_use
from ...problems.preparation import Prepared, target_column, task_of

Role = Literal["target", "feature", "group", "date", "scores", "unused"]

_BY_KIND = {"id": "only names its row", "constant": "has one value", "empty": "has no values", "date": "a date"}
_BY_CHECK = {"leak": "gives the answer away", "predictions": "looks like predictions"}


@dataclass(frozen=True)
class Use:
    """What one column is used for."""

    role: Role
    choices: tuple[Role, ...]  # the roles that it can be given, its own among them
    ticked: bool | None = None  # whether the models see it or its parts; None if they never can
    reason: str = ""  # where the user did not choose the role


def uses_of(experiment: Experiment, table: Table, prepared: Prepared | None, asking: bool = False) -> dict[str, Use]:
    """The use of each column. A draft has no `prepared` data, and while it is `asking` for its target it has none."""
    task, split = task_of(experiment), experiment.split
    guess = target_column(experiment, table)
    targets = set() if asking else {*task.labels, *filter(None, [guess])}
    ticks = {} if experiment.fits_nothing else _ticks(experiment, table, prepared)
    if asking and guess:
        ticks[guess] = True
    checks = [check for check in prepared.checks if check.heeded] if prepared else []
    found = [check.columns[0] for check in checks if check.grouping and check.grouping.is_name]
    left_out = {name.casefold() for name in task.left_out}
    reasons = {name: _BY_CHECK[check.code] for check in checks if check.code in _BY_CHECK for name in check.columns}
    from_target = table.shaping.uses_target(targets)
    reasons |= dict.fromkeys(table.shaping.gives_away(targets), "the target is made from it")
    reasons |= dict.fromkeys(from_target, "made from the target")
    date = prepared.problem.split.date if prepared else split.date
    parts = {part.name for part in table.date_parts}
    fixed_target = bool(experiment.painting) or experiment.source.kind == "canvas"  # painted points have no other

    def is_named(name: str, *settings: str | None) -> bool:
        return any(each and each.casefold() == name.casefold() for each in settings)

    def choices(column: Column) -> list[Role]:
        name = column.name
        splits = column.distinct > 2 and not (name in parts or name in from_target or experiment.fits_nothing)
        possible: dict[Role, bool] = {
            "feature": name in ticks,
            "target": name not in parts and not fixed_target,
            "group": splits,
            "date": splits and (column.kind == "date" or is_numeric(table, name)),
            "unused": name not in found and not is_named(name, *task.scores),
        }
        return [role for role, offered in possible.items() if offered]

    def role_and_reason(column: Column) -> tuple[Role, str]:
        name = column.name
        if is_named(name, *task.scores):
            return "scores", ""
        if is_named(name, date):
            return "date", "" if split.date else "later rows score worse"
        if is_named(name, split.group):
            return "group", ""
        if name in found:
            return "group", "its rows belong together"
        if ticks.get(name):
            return "feature", "through its parts" if any(map(ticks.get, table.parts_of(name))) else ""
        if name.casefold() in left_out:
            return "unused", ""
        if name in reasons:
            return "unused", reasons[name]
        if experiment.fits_nothing:
            return "unused", "no model is fitted"
        return "unused", "" if column.kind in USABLE_KINDS else _BY_KIND[column.kind]

    def use(column: Column) -> Use:
        if column.name in targets:
            return Use("target", ("target",))
        role, reason = role_and_reason(column)
        offered = choices(column)
        return Use(role, tuple(offered if role in offered else [role, *offered]), ticks.get(column.name), reason)

    return {column.name: use(column) for column in table.columns}


def _ticks(experiment: Experiment, table: Table, prepared: Prepared | None) -> dict[str, bool]:
    """For each column that could be a feature, a date's parts among them, whether it is one."""
    ticks, task = columns_in_use(experiment, table, prepared), experiment.task
    for part in table.date_parts:
        if prepared:
            ticks[part.name] = part.name in prepared.problem.dataset.features
        else:
            usual = not {part.name, part.source} & {*task.left_out, *task.keep} and task.features is None
            ticks[part.name] = usual or part.name in (*task.keep, *(task.features or ()))
            ticks[part.source] = ticks.get(part.source, False) or ticks[part.name]
    return ticks
