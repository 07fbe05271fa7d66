"""Keeps the seal apart from a table's steps, so that no filter and no unrelated column moves a row across it."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from .dataset import FEWEST_TO_SPLIT, Dataset, TargetSpec
from .date_parts import with_date_parts
from .references import with_names_changed
from .roles import feature_names, too_few_after_steps
from .shaping import recounted
from .splits import Splitting
from .table import Kind, Table


@dataclass(frozen=True, eq=False)
class Basis:
    """The rows and columns in which groups and drift are sought, and from which the sealed test follows.

    The basis has all the rows and the file's own columns, with any derived target, group or date. Other derived columns
    are only candidates: they count once the rows show that they name groups, or that later rows are harder.
    """

    table: Table
    dated: Table  # with the parts of the file's dates
    features: tuple[str, ...]  # of `dated`: those that models would see without the steps
    rules: int  # the task's edition
    derived_labels: tuple[str, ...] = ()  # of both tables, where their kind is "id"
    derived_dates: tuple[str, ...] = ()  # of the shaped table
    is_filtered: bool = False


def basis_of(table: Table, dated: Table, task: TargetSpec, dataset: Dataset, how: Splitting) -> Basis:
    """The basis of the seal for a shaped `table`, which is `dated` once it has the parts of its dates."""
    if table.unshaped is table:
        return Basis(table, dated, tuple(dataset.features), rules=task.rules)
    file, shaping, reserved = table.unshaped, table.shaping, [name for name in (how.group, how.date) if name]
    named = [name for name in shaping.derived if name in (*dataset.targets, *reserved)]
    unfit = {*named, *shaping.uses_target(dataset.targets), *shaping.gives_away(dataset.targets)}
    others = [name for name in shaping.derived if name not in unfit]
    dates = tuple(name for name in others if table.frame[name].dtype.kind == "M")
    worded = (name for name in others if table.frame[name].dtype == "str" and name not in file.frame)
    labels = tuple(name for name in worded if not table.column(name).notation.order)
    basis = with_derived(file, table, dict.fromkeys((*named, *labels), "id"))
    dated = with_date_parts(basis, dataset.targets) if task.rules > 2 else basis
    known = {name.casefold() for name in dated.frame if name not in labels}
    task = with_names_changed(
        replace(task, steps=()), lambda _, name: name if name.strip().casefold() in known else None
    )
    features: list[str] = []
    with contextlib.suppress(InputError):  # the models see only derived columns
        features = feature_names(dated, task, (*dataset.targets, *dataset.score_columns), reserved)
    return Basis(
        basis,
        dated,
        tuple(features),
        rules=task.rules,
        derived_labels=labels,
        derived_dates=dates,
        is_filtered=len(table.excluded) > 0,
    )


def with_derived(base: Table, shaped: Table, kinds: Mapping[str, Kind]) -> Table:
    """A table with some of a shaped table's derived columns, which get these kinds and are counted over all rows."""
    if not kinds:
        return base
    columns, frame = {column.name: column for column in base.columns}, base.frame.copy(deep=False)
    for name, kind in kinds.items():
        frame[name] = shaped.frame[name]
        columns[name] = replace(recounted(shaped.column(name), frame[name].array), kind=kind)
    return replace(base, frame=frame, columns=tuple(columns.values()))


def check_unsealed(table: Table, dataset: Dataset, sealed: np.ndarray | None) -> None:
    """Raises InputError if the steps leave too little outside the sealed test to learn from."""
    if sealed is not None and table.shaping.sways_classes(dataset.targets):
        dataset = dataset.for_splitting
        if (np.bincount(dataset.y[~sealed]) >= FEWEST_TO_SPLIT).sum() < 2:
            raise too_few_after_steps(table, dataset.target)
