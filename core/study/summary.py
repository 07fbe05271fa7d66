"""A dataset in a few lines, for people."""

from dataclasses import dataclass

import pandas as pd

from ..data.reading.gaps import numbers_among
from ..data.splits import duplicate_groups
from ..data.table import Table
from ..errors import counted, listing
from .comparison import Comparison
from .problem import Problem

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 100


@dataclass(frozen=True)
class Duplicates:
    repeats: int  # rows whose features equal an earlier row's
    seen_in_training: int  # scored rows whose features equal a training row's


def count_duplicates(problem: Problem) -> Duplicates:
    groups, split = pd.Series(duplicate_groups(problem.dataset.features)), problem.split
    crossing = groups[split.scored].isin(groups[split.train]).sum() if split.mode in ("holdout", "file") else 0
    return Duplicates(int(groups.duplicated().sum()), int(crossing))


def dataset_facts(comparison: Comparison) -> list[str]:
    problem = comparison.scene.prepared.problem
    dataset, split = problem.dataset, problem.split
    classes = listing(f"{label} ({count:,})" for label, count in zip(dataset.classes, dataset.counts, strict=True))
    sealed = f"; {len(split.test):,} stay sealed for the test" if len(split.test) else ""
    facts = [
        f"{counted(len(dataset.y), 'row')} and {counted(dataset.features.shape[1], 'feature')}. Classes: {classes}.",
        f"{len(split.train):,} rows fit the models; the board shows {split.description}{sealed}.",
        *dataset.notes,
    ]
    duplicates = comparison.lab.value(problem.key.then("duplicates"), lambda: count_duplicates(problem))
    if duplicates.repeats:
        twins = (
            f" Scored rows with a twin in training: {duplicates.seen_in_training:,}; the split can keep them together."
        )
        facts.append(
            f"Exact duplicates: {counted(duplicates.repeats, 'row')}." + twins * bool(duplicates.seen_in_training)
        )
    return facts


def preview(table: Table) -> pd.DataFrame:
    return table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]


def column_summary(table: Table) -> pd.DataFrame:
    rows = [(column.name, column.kind, column.missing, column.distinct) for column in table.columns]
    return pd.DataFrame(rows, columns=["Column", "Kind", "Missing", "Different values"])


def changed_columns(table: Table) -> list[str]:
    """Those in which spellings were merged, or a code such as -999 was read as a gap."""
    return [
        c.name
        for c in table.columns
        if c.notation.aliases or (numbers_among(c.notation.gaps) and not c.notation.as_written)
    ]


def case_sensitive_columns(table: Table) -> list[str]:
    """Those with labels that differ in letter case alone."""
    return [column.name for column in table.columns if column.notation.case_sensitive]
