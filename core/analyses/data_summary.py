"""A dataset in a few lines, for people."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .. import wording
from ..comparison.comparison import Comparison
from ..data.dataset import TargetSpec
from ..data.reading.gaps import numbers_among
from ..data.roles import class_labels, target_of
from ..data.table import Table
from ..errors import counted, listing

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 100


def dataset_facts(comparison: Comparison) -> list[str]:
    """Sentences on the dataset's size, classes and split, followed by the notes on how it was made."""
    problem = comparison.prepared.problem
    dataset, split = problem.dataset, problem.split
    counts = dataset.shown_counts
    classes = listing(f"{label} ({count:,})" for label, count in zip(dataset.classes, counts, strict=True))
    of, rows = f" of '{dataset.target}'" if dataset.class_heading else "", counted(len(dataset.y), "row")
    classes = f"Classes{of}{'' if dataset.uncounted_rows is None else ', without the sealed rows'}: {classes}"
    fit = "No model is fitted, and " if split.mode == "given" else f"{len(split.train):,} rows are for training; "
    sealed = f"; {len(split.test):,} are held back for the test" if len(split.test) else ""
    if comparison.prepared.table.shaping.filters_by_class:
        rows, sealed = counted(int(counts.sum()), "unsealed row"), ""
    return [
        f"{rows} and {counted(dataset.features.shape[1], 'feature')}. {classes}.",
        f"{fit}the board shows {comparison.problem.split.description}{sealed}.",
        *dataset.notes,
    ]


def preview(table: Table, comparison: Comparison) -> pd.DataFrame:
    """The first rows that pass the filters and are not sealed. A renamed or merged class shows by name."""
    prepared, frame = comparison.prepared, table.frame
    unpainted = (prepared.unpainted or prepared).problem  # a sealed row that was erased comes back with Undo
    sealed = unpainted.dataset.features.index[unpainted.split.test]
    same_rows = table is prepared.table or len(frame) == len(prepared.as_read.frame)
    hidden = np.append(table.excluded, sealed) if same_rows else table.excluded
    shown = np.flatnonzero(~np.isin(np.arange(len(frame)), hidden))[:PREVIEW_ROWS]
    places = [at for at, name in enumerate(frame) if at < PREVIEW_COLUMNS or name in table.shaping.derived]
    first, target = frame.iloc[shown, places], prepared.problem.dataset.target
    task = comparison.experiment.task
    if (task.class_names or task.groups) and task.cut is None and same_rows and target in first:
        names = _names_of_labels((prepared.unpainted or prepared).table.kept_rows, replace(task, target=target))
        first = first.assign(**{target: table.labels(target).iloc[shown].replace(names)})
    return first


def _names_of_labels(table: Table, task: TargetSpec) -> dict[str, str]:
    """The name that each value of the target column goes by, after any merging and renaming."""
    names = dict(task.class_names)
    pairs = pd.DataFrame({"value": table.labels(target_of(table, task)), "made": class_labels(table, task)})
    return names | {value: names.get(made, made) for value, made in pairs.dropna().drop_duplicates().to_numpy()}


def values_of(table: Table, name: str) -> str:
    """A column's commonest values, each with its share of the rows, as in "No 73%, Yes 27%"."""
    shares = table.kept_rows.labels(name).value_counts(normalize=True)
    if table.column(name).kind == "number":  # a column with gaps is often saved as 1.0 and 0.0
        shares.index = shares.index.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return listing(
        (f"{wording.beside_numbers(str(label))} {wording.percent(share)}" for label, share in shares.items()), 6
    )


def even_cut(table: Table, name: str) -> float | None:
    """The median of a column of numbers, to cut it in two; None if no value lies above it."""
    values = table.kept_rows.frame[name]
    median = float(f"{values.median():.6g}")
    return median if median < values.max() else None


def changed_columns(table: Table) -> list[str]:
    """The columns in which spellings were merged, or a code such as -999 was read as a gap."""
    return [
        c.name
        for c in table.columns
        if c.notation.aliases or (numbers_among(c.notation.gaps) and not c.notation.as_written)
    ]


def case_sensitive_columns(table: Table) -> list[str]:
    """The columns with labels that differ in letter case alone."""
    return [column.name for column in table.columns if column.notation.case_sensitive]
