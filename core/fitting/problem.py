"""An experiment's data, split and ready for fitting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..data.canvas import Canvas
from ..data.checks.findings import Check
from ..data.checks.shift import Shifts
from ..data.dataset import Dataset, TargetSpec
from ..data.generators import Generated
from ..data.painting import blank_split, painted
from ..data.preparation import check_and_split
from ..data.reading import from_frame, read
from ..data.roles import target_of
from ..data.sampling import stratified_sample
from ..data.simulated import SIMULATIONS, Simulated
from ..data.sources import File, Files, Source, Upload
from ..data.splits import Split
from ..data.table import Reading, Table
from ..data.testfile import join_test_file
from ..errors import InputError
from ..experiment.settings import Experiment, Sizing
from ..models.effort import TableShape
from ..models.projection import Projection
from ..runtime.jobs import JobCache, Key
from ..runtime.workers import SharedArgument


class MissingFile(InputError):
    def __init__(self, upload: Upload) -> None:
        super().__init__(f"This experiment needs the file '{upload.title}'. Upload it to go on.")
        self.upload = upload


@dataclass(frozen=True, eq=False)
class Problem(SharedArgument):
    """All that a worker needs to fit and score a model."""

    key: Key
    dataset: Dataset
    split: Split
    seed: int
    projection: Projection | None = None
    sizing: Sizing = "fixed"
    shape: TableShape | None = None  # None where the sizing is fixed
    is_pair: bool = False  # it has two of the table's features, for the sake of a picture

    def rows(self, positions: np.ndarray) -> pd.DataFrame:
        return self.dataset.features.iloc[positions]

    @property
    def has_probabilities(self) -> bool:
        """False only where there is nothing but columns of scores that stray outside 0 to 1."""
        return not self.dataset.only_scores or self.dataset.unbounded != self.dataset.score_columns

    @property
    def has_raw_scores(self) -> bool:
        """Whether some column of given scores strays outside 0 to 1."""
        return bool(self.dataset.unbounded)

    def on_pair(self, axes: tuple[str, str]) -> "Problem":
        return replace(self, key=self.key.then("pair", axes), dataset=self.dataset.only(axes), is_pair=True)

    def without(self, names: Sequence[str]) -> "Problem":
        if not names:
            return self
        kept = [name for name in self.dataset.features.columns if name not in names]
        return replace(self, key=self.key.then("without", sorted(names)), dataset=self.dataset.only(kept))

    def thinned(self, most: int) -> "Problem":
        """The problem with a stratified sample of its training rows, each still in its own fold."""
        split = self.split
        if len(split.train) <= most:
            return self
        kept = stratified_sample(split.train, self.dataset.y, most, self.seed)
        folds = tuple((np.intersect1d(fit, kept), np.intersect1d(held, kept)) for fit, held in split.folds)
        folds = tuple((fit, held) for fit, held in folds if len(fit) and len(held))
        return replace(self, key=self.key.then("thinned", most), split=replace(split, train=kept, folds=folds))

    def fold(self, index: int) -> "Problem":
        """One fold, as a split of its own."""
        fit, held = self.split.folds[index]
        split = replace(self.split, mode="holdout", train=fit, scored=held, folds=())
        return replace(self, key=self.key.then("fold", index), split=split)

    def projected(self, projection: Projection) -> "Problem":
        return replace(self, key=self.key.then(projection), projection=projection)


@dataclass(frozen=True, eq=False)
class Prepared:
    table: Table  # with the rows of any test file after its own
    problem: Problem  # on all the features, whatever the view
    own: Table  # as it was read; held so that a table too large for the cache is not read again
    unpainted: "Prepared | None" = None
    checks: tuple[Check, ...] = ()
    shifts: Shifts | None = None

    @property
    def targets(self) -> set[str]:
        return set(self.problem.dataset.targets)

    @property
    def used_rows(self) -> pd.Index:
        """Those that are not sealed, as positions in the table."""
        problem = (self.unpainted or self).problem
        return problem.dataset.features.index[problem.split.unsealed]


def _table_key(source: Source, seed: int) -> Key:
    if isinstance(source, Upload):
        return Key(source.digest, "").then("table", source.reading)
    return Key("", "").then("table", source, seed)


def load_table(
    source: Source, seed: int, files: Files, job_cache: JobCache, progress: Callable[[float], Any] | None = None
) -> Table:
    if isinstance(source, Canvas):
        return source.table
    if not isinstance(source, Upload):
        return job_cache.value(_table_key(source, seed), lambda: from_frame(source.frame(seed)))
    file = _held(source, files)
    if isinstance(file, pd.DataFrame):
        return job_cache.value(_table_key(source, seed), lambda: from_frame(file, source.reading))
    return job_cache.value(_table_key(source, seed), lambda: read(file.data, file.name, source.reading, progress))


def _held(upload: Upload, files: Files) -> File | pd.DataFrame:
    """Called before the cache is asked, so that knowing a digest opens nobody else's file."""
    if (file := files.get(upload.digest)) is None:
        raise MissingFile(upload)
    return file


def prepare(experiment: Experiment, files: Files, job_cache: JobCache) -> Prepared:
    table = load_table(experiment.source, experiment.seed, files, job_cache)
    test_file = experiment.split.test_file
    test = _held(test_file, files) if test_file else None
    key = _table_key(experiment.source, experiment.seed).then(experiment.task, experiment.split, experiment.seed)
    if test_file:
        key = key._replace(owner=key.owner + test_file.digest)
    under = job_cache.value(key, lambda: _prepare(key, experiment, table, test))
    if not (experiment.painting or isinstance(experiment.source, Canvas)):
        return under
    return job_cache.value(key.then(experiment.painting), lambda: _painted(under, experiment))


def _painted(under: Prepared, experiment: Experiment) -> Prepared:
    problem, painting = under.problem, experiment.painting
    table, dataset, split = painted(
        under.table, problem.dataset, problem.split, painting=painting, how=experiment.split
    )
    return Prepared(
        table, Problem(problem.key.then(painting), dataset, split, problem.seed), own=under.own, unpainted=under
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
        return table.columns[-1].name
    try:
        return target_of(table, task)
    except InputError:
        return None


def _prepare(key: Key, experiment: Experiment, table: Table, test: File | pd.DataFrame | None) -> Prepared:
    source, seed = experiment.source, experiment.seed
    if isinstance(source, Canvas):
        return Prepared(table, Problem(key, source.dataset, blank_split(experiment.split), seed), table)
    task = task_of(experiment)
    task = replace(task, target=target_column(experiment, table) or target_of(table, task))
    join = None if test is None else partial(join_test_file, table, test, reading_of_test(experiment), task=task)
    made = isinstance(source, Generated | Simulated)
    checked = check_and_split(table, task, experiment.split, seed, may_leak=not made, with_test_file=join)
    problem = Problem(key, checked.dataset, checked.split, seed)
    return Prepared(checked.table, problem, table, checks=checked.checks, shifts=checked.shifts)


def reading_of_test(experiment: Experiment) -> Reading:
    """A test file's unreadable rows are skipped if the training file's are."""
    assert experiment.split.test_file is not None
    skip = any(upload.reading.skip_unreadable for upload in experiment.uploads)
    return replace(experiment.split.test_file.reading, skip_unreadable=skip)
