"""The list of the columns that a user is working on, and the edits of role, kind and name that are made in it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import numpy as np

from ..analyses.columns.listing import ColumnList, Query
from ..analyses.columns.roles import Role
from ..data.date_parts import with_date_parts
from ..data.sources import source_name
from ..data.table import Column, Kind
from ..errors import InputError
from ..experiment.edits import Edit, leaving_out, with_kind, with_split, with_target, with_task, without
from ..experiment.renaming import with_column_renamed
from ..experiment.settings import Experiment
from ..problems.columns import using
from ..problems.loading import shaped_table
from ..problems.preparation import target_column
from .datasets import answer_target
from .shelf import same_source
from .workspace import Workspace


def column_list(work: Workspace) -> ColumnList:
    """The columns of the data that is being set up. Raises InputError if that cannot be read.

    A draft has sealed nothing yet, so it leaves out the rows that the board has sealed of the same table.
    """
    draft, prepared = work.drafted, work.comparison.prepared
    problem = (prepared.unpainted or prepared).problem
    sealed = problem.dataset.features.index[problem.split.test].to_numpy()
    if not work.draft:
        shown = prepared.problem
        sealed = np.union1d(sealed, shown.dataset.features.index[shown.split.test]).astype(int)
        return ColumnList(draft, prepared.table, prepared, sealed=sealed, job_cache=work.job_cache)
    table = shaped_table(draft, work.files, work.job_cache)
    sealed = sealed[sealed < len(table.frame)] if same_source(draft, work.experiment) else sealed[:0]
    if draft.task.rules > 2:
        table = with_date_parts(table, targets=[target_column(draft, table) or ""])
    return ColumnList(draft, table, None, sealed=sealed, job_cache=work.job_cache, asking=bool(work.likely_targets))


def take(work: Workspace, change: Mapping[str, Any]) -> None:
    """Makes a change that was asked for in the list. Raises InputError if the list has moved on since."""
    if change["of"] != source_name(work.drafted.source):
        raise InputError("The data changed before that edit of a column arrived, so it was not made.")
    listed = column_list(work)
    if "search" in change:
        names = [column.name for column in listed.found(Query(str(change["search"])))]
        _commit(work, _ticking(work, listed, names, on=bool(change["ticked"])))
        return
    if (column := next((each for each in listed.table.columns if listed.key(each) == change["key"]), None)) is None:
        raise InputError("That column is no longer in the table under that name, so it was not changed.")
    match change:
        case {"ticked": bool(on)}:
            _commit(work, _ticking(work, listed, [column.name], on=on))
        case {"role": role} if role not in listed.uses[column.name].choices:
            raise InputError(f"'{column.name}' cannot take the role '{role}' now. Choose another.")
        case {"role": "target"} if work.likely_targets:
            answer_target(work, column.name)
        case {"role": role}:
            _commit(work, partial(_with_role, work, listed, column, role))
        case _ if not listed.is_editable(column):
            raise InputError(f"'{column.name}' keeps its name and its kind, since it is not a column of your file.")
        case {"kind": kind} if kind in get_args(Kind):
            _commit(work, partial(with_kind, [column.name], kind=kind))
        case {"name": str(name)}:
            target = None if work.likely_targets else target_column(work.drafted, listed.table)
            known = list(listed.table.unshaped.frame)
            renaming = partial(with_column_renamed, old=column.name, new=name, target=target, known=known)
            _commit(work, renaming, drafting=work.draft is not None)


def _commit(work: Workspace, edit: Edit, drafting: bool = True) -> None:
    """Makes an edit. If the user is being asked for the target, the question stays, under any new names."""
    if not work.likely_targets:
        work.apply(edit, drafting)
        return
    edited = edit(work.drafted)
    before, after = (shaped_table(each, work.files, work.job_cache) for each in (work.drafted, edited))
    names = dict(zip(before.frame, after.frame, strict=False))
    work.ask(edited, tuple(names[name] for name in work.likely_targets if name in names))


def _ticking(work: Workspace, listed: ColumnList, names: list[str], on: bool) -> Edit:
    """The edit that makes these columns features, or not. Those that are so already are left alone."""
    names = [name for name in names if listed.uses[name].ticked is (not on)]
    if not on:
        return partial(leaving_out, names)
    return partial(using, names, files=work.files, job_cache=work.job_cache)


def _with_role(work: Workspace, listed: ColumnList, column: Column, role: Role, experiment: Experiment) -> Experiment:
    """The experiment with a column in this role, and no longer in the one that it had."""
    name, use = column.name, listed.uses[column.name]
    if role == use.role:
        return experiment
    if role == "target":
        return with_target(experiment, name)
    split = experiment.split
    if use.role == "date":
        split = replace(split, date=None, at_random=True)
    elif split.group and not without([split.group], [name]):
        split = replace(split, group=None)
    experiment = replace(experiment, split=split)
    if role == "feature":
        return using([name], experiment, files=work.files, job_cache=work.job_cache)
    if role == "unused":
        return leaving_out([name], experiment)
    experiment = with_task(experiment, keep=without(experiment.task.keep, [name]))
    return with_split(experiment, group=name) if role == "group" else with_split(experiment, date=name, at_random=False)
