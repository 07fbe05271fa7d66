"""From a table to the columns and the split that every board, search and triage uses, with the data checks applied."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import InputError, counted
from .checks import findings
from .checks.findings import Check
from .checks.groups.grouping import Grouping
from .checks.shift import Shifts, find_shifts
from .crossing import grouping_checks, separate_cases, with_crossings, with_groups_named
from .dataset import Dataset, TargetSpec
from .date_parts import with_date_parts
from .edition_2 import leaking as edition_2_leaking
from .grouping import find_structure, followed_groupings, grouped_rows, sealed_by_seed
from .leaking import Search, without, without_leaks
from .parts import TEST, UNUSED, VALIDATION, dataset_parts, make_split
from .roles import make_dataset, many_levels, target_of, with_rows_uncounted
from .scores import with_score_classes
from .sealing import basis_of, check_unsealed
from .shaping import counted_outside
from .small_tables import cross_validated
from .splits import Split, Splitting
from .table import Table
from .timing import Timing, outcome_date_checks, with_drift


@dataclass(frozen=True, eq=False)
class Checked:
    """A dataset and its split after the data checks, with what the checks found."""

    table: Table  # with the rows of any test file after its own
    dataset: Dataset
    split: Split
    checks: tuple[Check, ...] = ()
    shifts: Shifts | None = None  # None where the rows are split at random
    sealed: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # positions, with those that are filtered out


@dataclass(frozen=True)
class _Edition:
    """What differs between the editions of `TargetSpec.rules`, once a table's groups are found."""

    without_leaks: Callable[[Dataset, Search], tuple[Dataset, list[Check]]]
    heeds_dates: bool  # they give features, and later rows may be found harder to predict
    keeps_only_ids: bool  # they stay in use where there is no other feature


_EDITION_2 = _Edition(edition_2_leaking.without_leaks, heeds_dates=False, keeps_only_ids=False)
_LATEST = _Edition(without_leaks, heeds_dates=True, keeps_only_ids=True)


def check_and_split(
    table: Table,
    task: TargetSpec,
    how: Splitting,
    seed: int,
    may_leak: bool = True,
    uploaded: bool = True,
    with_test_file: Callable[[Dataset], Table] | None = None,
) -> Checked:
    """Makes a table's dataset, runs the data checks on it, and splits its rows.

    `task` names its target. `with_test_file` adds a second file's rows, which must have a dataset's columns.
    """
    group, date = (None if name is None else table.column(name).name for name in (how.group, how.date))
    left_open, how = how.mode is None, replace(how, mode=how.way, group=group, date=date)
    as_read, edition = table, _LATEST if task.rules > 2 else _EDITION_2
    if edition.heeds_dates and how.mode != "given":
        table = with_date_parts(table, [table.column(name).name for name in (target_of(table, task), *task.labels)])
    dataset = make_dataset(table, task, [name for name in (group, date) if name], for_fitting=how.mode != "given")
    if dataset.only_scores or how.mode == "given":
        every = np.arange(len(dataset.y))
        split = Split("given", train=every, scored=every, test=every[:0], folds=())
        return Checked(table, dataset if task.by_rarity else with_score_classes(dataset, table, every), split)

    if unfit := table.shaping.uses_target(dataset.targets) & {group, date}:
        raise InputError(
            f"'{min(unfit)}' is made from the target, so it cannot guide the split. Choose another column."
        )
    basis = basis_of(as_read, table, task, dataset=dataset, how=how)
    structure = find_structure(basis, task, dataset, how=how, uploaded=uploaded)
    kept, vouched = {table.column(name).name for name in task.keep}, _vouched(table, task)
    followed = followed_groupings(structure, how, vouched=vouched, kept=kept)
    needed = _only_ids(dataset, followed) if edition.keeps_only_ids and not task.left_out else []
    followed = [grouping for grouping in followed if grouping not in needed]
    timing = Timing(*grouped_rows(basis, dataset, structure, how=how, followed=followed), date)
    if may_leak and edition.heeds_dates and timing.sealed is not None:
        timing = with_drift(table, dataset, structure, basis=basis, how=how, untimed=timing)
    rows, sealed_in_table, how = timing.rows, timing.sealed, replace(how, date=timing.date)
    if how.seed_seals and basis.is_filtered and how.mode in ("holdout", "cv"):
        sealed_in_table = sealed_by_seed(basis, task, how=how, seed=seed)
    sealed = None if sealed_in_table is None else dataset.features.index.isin(sealed_in_table)
    check_unsealed(table, dataset, sealed)
    parts = dataset_parts(dataset, rows, how, seed=seed, sealed=sealed, filtered=basis.is_filtered)

    ids = [grouping.columns[0] for grouping in followed if grouping.is_name]
    dataset = without(dataset, [name for name in ids if name in dataset.features])
    if how.date in dataset.features and how.date not in vouched and dataset.features.shape[1] > 1:
        dataset = without(dataset, [str(how.date)])
    late = outcome_date_checks(table, dataset, vouched, how.checked)
    dataset = without(dataset, [name for check in late if check.heeded for name in check.columns])
    checks: list[Check] = []
    if may_leak:
        seen = np.flatnonzero(structure.separate & (parts < TEST))
        reserved = (*ids, *filter(None, (how.group, how.date)))
        search = Search(table, task, rows=seen, reserved=reserved, vouched=vouched, acting=how.checked)
        dataset, checks = edition.without_leaks(dataset, search)
    checks = [*_through_steps(table, dataset, checks), *checks, *late, *timing.checks]
    for check in grouping_checks(structure, rows, group):
        checks.append(findings.as_last_resort(check) if check.grouping in needed else check)
    if task.pool_levels and (pooled := many_levels(table, dataset.columns.categories)):
        checks.append(findings.of_pooled_levels(pooled))
    dataset = _with_unused_rows_noted(dataset, int((parts == UNUSED).sum()))

    if with_test_file:
        table = with_test_file(dataset)
        scored = make_dataset(table, replace(task, features=tuple(dataset.features.columns)))
        dataset = replace(scored, columns=dataset.columns, notes=tuple(dict.fromkeys(dataset.notes + scored.notes)))
        parts = np.append(parts, np.full(len(scored.y) - len(parts), VALIDATION))
    in_folds = cross_validated(dataset, rows, parts, how=how, seed=seed) if left_open else None
    split = in_folds or make_split(dataset, rows, parts, how=how, seed=seed)
    split = with_groups_named(replace(split, date=how.date), checks, how)
    if not task.by_rarity:
        dataset = with_score_classes(dataset, table, split.train)
    if how.mode in ("file", "train"):
        checks = with_crossings(checks, table, dataset, split)
    shifts = None
    if how.mode == "file" or (how.date and how.mode in ("holdout", "cv")):
        shifts = _shifts(table, dataset, split, checks=checks, how=how)
        if shifts.found:
            checks.append(findings.of_shifts(shifts, split.later_name))
    hidden = np.asarray(dataset.features.index[split.test] if sealed_in_table is None else sealed_in_table)
    table = counted_outside(table, hidden, dataset.targets)
    if len(hidden) and table.shaping.sways_classes(dataset.targets):
        dataset = with_rows_uncounted(dataset, hidden)
    if basis.is_filtered and how.test > 0 and sealed is not None and not sealed.any():
        dataset = _with_empty_test_warning(dataset, table)
    return Checked(table, dataset, split, checks=tuple(checks), shifts=shifts, sealed=hidden)


def _with_unused_rows_noted(dataset: Dataset, unused: int) -> Dataset:
    """The dataset with a note of any rows that the split cannot use."""
    note = f"Left out {counted(unused, 'row')}, so that no group lies both before and after a date of the split."
    return replace(dataset, notes=(*dataset.notes, note)) if unused else dataset


def _with_empty_test_warning(dataset: Dataset, table: Table) -> Dataset:
    """The dataset with a warning that a filter has emptied the test, unless that would tell of a sealed row's class."""
    warning = "None of the sealed rows passes the filter, so no test is left. No filter moves a row into the test."
    return dataset if table.shaping.filters_by_class else replace(dataset, warnings=(*dataset.warnings, warning))


def _only_ids(dataset: Dataset, groupings: list[Grouping]) -> list[Grouping]:
    """The groupings whose ids must stay in use, since the dataset has no other feature."""
    ids = [grouping for grouping in groupings if grouping.is_name and grouping.columns[0] in dataset.features]
    return ids if {grouping.columns[0] for grouping in ids} == set(dataset.features) else []


def _vouched(table: Table, task: TargetSpec) -> set[str]:
    """The columns that the user has named as features, whatever they look like."""
    return {table.column(name).name for name in (*task.keep, *(task.features or ()))}


def _through_steps(table: Table, dataset: Dataset, found: list[Check]) -> Iterator[Check]:
    """The findings of the columns that steps tie to the target, apart from those that were `found` as leaks."""
    made, sources = table.shaping.uses_target(dataset.targets), table.shaping.gives_away(dataset.targets)
    if names := tuple(name for name in table.frame if name in made):
        yield findings.of_made_from_target(names)
    sources -= {name for check in found if check.code == "leak" for name in check.columns}
    used = set(table.sources(dataset.features))
    for heeded in (True, False):
        if names := tuple(name for name in table.frame if name in sources and (name not in used) == heeded):
            yield findings.of_target_sources(names, dataset.target, heeded)


def _shifts(table: Table, dataset: Dataset, split: Split, checks: list[Check], how: Splitting) -> Shifts:
    """How the later rows differ from the earlier ones. Dates are bound to differ, so they are left out."""
    sides = (dataset.features.index[rows] for rows in split.earlier_and_later)
    before, after = (separate_cases(table.frame.loc[index], checks, how.group) for index in sides)
    names = [name for name in dataset.features if name != how.date and table.sources([name]) == [name]]
    return find_shifts(before[names], after[names], dataset.columns.texts)
