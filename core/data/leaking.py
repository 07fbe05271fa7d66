"""Takes the leaks and other models' predictions out of a dataset, and says what that does to the score."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError, counted, listing
from .checks import findings
from .checks.evidence import Evidence, Leak
from .checks.findings import Check
from .checks.leaks import find_leaks
from .checks.predictions import find_predictions
from .checks.skill import FEWEST_ROWS
from .dataset import Dataset, TargetSpec
from .roles import make_dataset
from .table import USABLE_KINDS, Table

MOST_CHECKED_LABELS = 10
MOST_LEAKS = 5  # that are measured one by one, since each costs a forest


@dataclass(frozen=True, eq=False)
class Search:
    """Where leaks are sought, and what may be done about them."""

    table: Table
    task: TargetSpec
    rows: np.ndarray  # of the dataset: none is sealed, and none is a copy
    reserved: tuple[str, ...]  # the columns that guide the split
    vouched: Collection[str]  # the columns that the user has named as features
    acting: bool  # or else all that is found stays in use

    def suspects(self, dataset: Dataset) -> Dataset:
        """The columns to search. Those that the user has left out count too, so that no finding moves with them."""
        if self.task.left_out:
            with contextlib.suppress(InputError):  # such a column may be unusable
                return make_dataset(self.table, replace(self.task, left_out=()), self.reserved)
        return dataset

    def is_a_picture(self, suspects: Dataset) -> bool:
        """Whether a table has just two features. It is there to be looked at, and one may well decide the class."""
        retyped = [name for name, kind in self.table.reading.kinds if kind not in USABLE_KINDS]
        return suspects.features.shape[1] + len(retyped) <= 2


def without_leaks(dataset: Dataset, search: Search) -> tuple[Dataset, list[Check]]:
    """The dataset without the columns that give the answer away, and the findings that say so or ask."""
    suspects = search.suspects(dataset)
    picture, unused = search.is_a_picture(suspects), _unused_with_gaps(suspects, search)
    absent = set(suspects.features) - set(dataset.features)
    checks: list[Check] = []
    for shown in each_label(_with_gaps_of(unused, suspects, search.table)):
        if np.count_nonzero(np.bincount(shown.y[search.rows])) < 2:
            continue
        evidence = Evidence(shown, search.rows)
        predictions = [] if dataset.labels else _as_two(list(find_predictions(evidence)))
        taken = [name for each in predictions for name in each.columns]
        leaks = [] if picture or len(search.rows) < FEWEST_ROWS else _as_few(find_leaks(evidence, taken))
        named = absent.union(*(check.columns for check in checks))
        found = [check for leak in leaks for check in _of_leak(_less(leak, named), search, unused)]
        found += [check for leak in predictions for check in _of_prediction(_less(leak, named), search)]
        gone = {*absent, *unused, *(name for check in found if check.heeded for name in check.columns)}
        checks += [replace(each, each_way=evidence.each_way(each.columns, gone), one_by_one=True) for each in found]
    for check in checks:
        if check.code == "predictions" and check.heeded:
            refuse_if_only_predictions(dataset, check.columns)
    left_out = [name for check in checks if check.heeded for name in check.columns]
    # A table of nothing but leaks keeps them. Unticking every honest column must not bring one in.
    if search.acting and not search.task.left_out and set(dataset.features) <= set(left_out):
        dataset, checks = without_leaks(dataset, replace(search, acting=False))
        return dataset, [each if each.heeded else _as_only_choice(each, dataset) for each in checks]
    return without(dataset, left_out), checks


def _as_only_choice(check: Check, dataset: Dataset) -> Check:
    """The finding with no click to leave its columns out, if they are all that the dataset has."""
    return findings.as_last_resort(check) if set(dataset.features) <= set(check.columns) else check


def each_label(dataset: Dataset) -> Iterator[Dataset]:
    """The dataset with each of its first few labels as the target, or as it is if it has one target."""
    yield from map(dataset.showing, dataset.labels.names[:MOST_CHECKED_LABELS]) if dataset.labels else [dataset]


def without(dataset: Dataset, names: Sequence[str]) -> Dataset:
    """The dataset without these columns. Raises InputError if that leaves none."""
    if not (kept := [name for name in dataset.features.columns if name not in names]):
        raise InputError(
            f"No column is left to predict from, since {listing(map(repr, names), 6)} would give the answer away. "
            "To use a column all the same, name it as a feature (--keep)."
        )
    return dataset.only(kept) if names else dataset


def refuse_if_only_predictions(dataset: Dataset, names: Sequence[str]) -> None:
    """Raises InputError if these columns of predictions are all that the dataset has."""
    if len(names) == dataset.features.shape[1]:
        raise InputError(
            f"The only columns to predict from, {listing(map(repr, names), 6)}, look like predictions themselves. "
            "Judge them as scores made elsewhere (--scores), or name them as features (--keep)."
        )


def _unused_with_gaps(dataset: Dataset, search: Search) -> list[str]:
    """The ids and dates that give no feature, but whose gaps may follow the class."""
    used = {*search.table.sources(list(dataset.features)), *dataset.targets, *search.reserved, *search.task.left_out}
    gappy = [column.name for column in search.table.columns if column.kind in ("id", "date") and column.missing]
    return [name for name in gappy if name not in used]


def _with_gaps_of(names: Sequence[str], dataset: Dataset, table: Table) -> Dataset:
    """The dataset with a feature for each of these columns, which is 1 where it has a value and missing elsewhere."""
    if not names:
        return dataset
    filled = table.frame.loc[dataset.features.index, list(names)].notna()
    columns = replace(dataset.columns, numbers=(*dataset.columns.numbers, *names))
    return replace(dataset, features=dataset.features.join(filled.astype(float).where(filled)), columns=columns)


def _less(leak: Leak, names: Collection[str]) -> Leak:
    """The leak without these columns."""
    return replace(leak, columns=tuple(name for name in leak.columns if name not in names))


def _merged(leaks: Sequence[Leak]) -> list[Leak]:
    """Several leaks as one, in the words of the first."""
    if len(leaks) < 2:
        return list(leaks)
    names = tuple(name for leak in leaks for name in leak.columns)
    others = names[len(leaks[0].columns) :]
    headline = f"{leaks[0].headline} There is a like case against {counted(len(others), 'other column')}: "
    return [Leak(names, f"{headline}{listing(map(repr, others), 4)}.", doubtful=leaks[0].doubtful)]


def _as_two(leaks: Sequence[Leak]) -> list[Leak]:
    """The sure leaks as one, and the doubtful ones as another."""
    return [one for doubtful in (False, True) for one in _merged([each for each in leaks if each.doubtful == doubtful])]


def _as_few(leaks: Sequence[Leak]) -> list[Leak]:
    """The first few sure leaks each by itself, the other sure ones as one, and the doubtful ones as another."""
    apart = [leak for leak in leaks if not leak.doubtful][: MOST_LEAKS - 1]
    return [*apart, *_as_two([leak for leak in leaks if leak not in apart])]


def _of_leak(leak: Leak, search: Search, unused: Collection[str]) -> Iterator[Check]:
    """The findings of a leak: one for its columns that are left out, and one for those that stay in use."""
    if leak.doubtful:
        if (asked := _less(leak, {*search.vouched, *unused})).columns:
            yield findings.of_doubt(asked)
        return
    kept = [name for name in leak.columns if name not in unused and (name in search.vouched or not search.acting)]
    if (left_out := _less(leak, kept)).columns:
        yield findings.of_leak(left_out, heeded=True)
    if kept:
        yield findings.of_leak(replace(leak, columns=tuple(kept)), heeded=False)


def _of_prediction(leak: Leak, search: Search) -> Iterator[Check]:
    """The finding that some columns are, or may be, predictions, unless the user has named them as features."""
    if (leak := _less(leak, search.vouched)).columns:
        sure = replace(findings.of_predictions(leak.columns, search.acting), headline=leak.headline)
        yield findings.of_doubt(leak) if leak.doubtful else sure
