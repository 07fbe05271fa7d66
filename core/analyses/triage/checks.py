"""What can be wrong with a table, seen without fitting a model. Each check is one function."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ... import wording
from ...comparison.recommendation import RARE_SHARE
from ...data.checks.duplicates import equal_rows
from ...data.checks.skill import FEWEST_TO_JUDGE, MOST_ROWS, predicts, skill
from ...data.dataset import MOST_LEVELS, TargetSpec
from ...data.labels import likely_labels
from ...errors import counted, listing
from ...experiment.edits import with_split, with_task
from ...experiment.settings import Experiment, lineup
from ...models.spec import ModelSpec
from ...problems.findings import Finding
from .case import Case, sample

MOSTLY = 0.5
FEW_CONFLICTS = 0.002  # a smaller share of the rows cannot move a score


def quoted(names: Sequence[str]) -> str:
    """Lists the first few names, each in quotes."""
    return listing((f"'{name}'" for name in names), 6)


def _skill(case: Case, values: pd.Series) -> str:
    """Its AUC, if it predicts the class; empty if not."""
    rows = sample(case, MOST_ROWS)
    single = skill(values.iloc[rows], case.y[rows])
    return wording.number(single.auc) if predicts(values, single, case.y[rows]) else ""


def identifiers(case: Case) -> Iterator[Finding]:
    """Reports each id column, and whether its order predicts the class."""
    for name in [column.name for column in case.table.columns if column.kind == "id"][:20]:
        if name == case.problem.dataset.target or any(name in finding.columns for finding in case.findings):
            continue
        auc = _skill(case, case.table.frame.loc[case.features.index, name].rank())
        used = name in case.features
        headline = f"'{name}' is an id, and is {'among the features' if used else 'left out'}."
        why = "An id names a row. A model can learn it by heart, but it says nothing about a new row."
        if auc:
            headline += f" Its order predicts the class (AUC {auc})."
        finding = Finding("id", (name,), headline, why)
        yield replace(finding, remedy="Leave it out", fix=case.leaving_out([name])) if used else finding


def row_order(case: Case) -> Iterator[Finding]:
    """Reports a file that is sorted by class, or in which a row's place predicts its class."""
    if case.problem.split.date:
        return
    runs = 1 + np.count_nonzero(np.diff(case.y))
    if runs == np.count_nonzero(case.counts) and len(case.y) >= 10 * runs and np.sort(case.counts)[-2] >= 5:
        why = "The split shuffles the rows, so that does no harm. But any column that follows their order is a leak."
        yield Finding("row_order", (), "The file is sorted by class.", why)
        return
    if not (auc := _skill(case, pd.Series(case.features.index, dtype=float))):
        return
    headline = f"A row's place in the file predicts its class (AUC {auc})."
    why = (
        "If similar rows were just put together, no harm is done: the split shuffles them. If the file runs in time, "
        "the classes drift, and new rows will score worse than these."
    )
    dates = [column.name for column in case.table.columns if column.kind == "date" and not column.missing]
    finding = Finding("row_order", (), headline, why)
    if dates:
        finding = replace(finding, remedy=f"Split in order of {dates[0]}", fix=partial(with_split, date=dates[0]))
    yield finding


def conflicting_labels(case: Case) -> Iterator[Finding]:
    """Reports rows that have the same features and different classes."""
    sets = equal_rows(case.features)
    commonest = pd.Series(case.y).groupby(sets).value_counts().groupby(level=0).max()
    if (clashing := len(sets) - int(commonest.sum())) >= max(1, FEW_CONFLICTS * len(sets)):
        headline = f"Conflicting labels: {counted(clashing, 'row')} with an exact duplicate of another class."
        why = "No model can get both right. Either some labels are wrong, or a column that matters is missing."
        yield Finding("conflicting_labels", (), headline, why)


def imbalance(case: Case) -> Iterator[Finding]:
    """Reports classes so uneven that accuracy says little, and offers costs that allow for it."""
    dataset, scorer, shares = case.problem.dataset, case.scorer, case.counts / len(case.y)
    if shares.max() < 1 - RARE_SHARE and (len(shares) == 2 or shares.max() < 10 * shares[shares > 0].min()):
        return
    commonest = dataset.shown_classes[shares.argmax()]
    ratio = float(f"{1 / max(shares[scorer.positive_index], 1e-9) - 1:.2g}")
    headline = f"The classes are uneven: always answering '{commonest}' is right {shares.max():.1%} of the time."
    if len(shares) > 2 and shares.max() < 0.5:
        times = shares.max() / shares[shares > 0].min()
        headline = f"The classes are uneven: '{commonest}' has {times:.0f} times as many rows as the rarest."
    risk = "a threshold of 0.5 can miss many rare cases" if scorer.two_class else "rare classes are easily overlooked"
    why = f"Accuracy then says little, and {risk}."
    if scorer.cost_threshold == 0.5 and scorer.matrix is None:
        why += " Say what each mistake costs."
    finding = Finding("imbalance", (dataset.target,), headline, why)
    if scorer.two_class and ratio > 1 and scorer.cost_threshold == 0.5:
        remedy = f"Count a miss as {ratio:g} false alarms"
        finding = replace(finding, remedy=remedy, fix=lambda e: e.deciding(miss=ratio * e.decision.false_alarm))
    yield finding


def rare_classes(case: Case) -> Iterator[Finding]:
    """Reports classes with too few rows to learn from, and offers to drop them."""
    dataset = case.problem.dataset
    rare = {dataset.classes[code]: code for code, rows in enumerate(dataset.shown_counts) if rows < FEWEST_TO_JUDGE}
    if not rare:
        return
    drop = partial(with_task, dropped=(*case.experiment.task.dropped, *rare))
    sizes = listing(f"'{dataset.shown_classes[code]}' has {dataset.shown_size(code)}" for code in rare.values())
    headline = f"Class {sizes}."
    why = "That is too few to learn a class from, or to judge a model on."
    droppable = len(dataset.classes) - len(rare) >= 2 and not case.experiment.task.groups
    finding = Finding("rare_class", (dataset.target,), headline, why)
    yield replace(finding, remedy="Drop those rows", fix=drop) if droppable else finding


def mostly_missing(case: Case) -> Iterator[Finding]:
    """Reports features that are missing in most rows."""
    shares = case.features.isna().mean()
    if names := tuple(shares.index[shares > MOSTLY]):
        headline = f"{quoted(names)} {'is' if len(names) == 1 else 'are'} missing in most rows."
        why = "Most of what a model sees there is filled in, not measured."
        yield Finding(
            "missing",
            names,
            headline,
            why,
            remedy=f"Leave {'it' if len(names) == 1 else 'them'} out",
            fix=case.leaving_out(names),
        )


def width(case: Case) -> int:
    """Counts the columns that a model sees: one for each number and each level, and none for words."""
    columns = case.problem.dataset.columns
    return len(columns.numbers) + int(case.features[list(columns.categories)].nunique().clip(upper=MOST_LEVELS).sum())


def few_rows(case: Case) -> Iterator[Finding]:
    """Reports a table with too few rows for its columns, and offers penalised models."""
    if len(case.y) >= 5 * width(case):
        return

    def penalised(experiment: Experiment) -> Experiment:
        specs = ("baseline", "logistic:C=0.1", "logistic:l1_ratio=1", "linear_svm:C=0.01")
        return replace(experiment, models=lineup([ModelSpec.parse(spec) for spec in specs]))

    columns = counted(width(case), "column")
    if width(case) > case.features.shape[1]:
        columns += " (counting each level of a category)"
    headline = f"There are only {counted(len(case.y), 'row')} to learn from, for {columns}."
    why = "With fewer than five rows to a column, a flexible model finds patterns in noise, and every score is rough."
    yield Finding("few_rows", (), headline, why, remedy="Put penalised linear models on the board", fix=penalised)


def further_labels(case: Case) -> Iterator[Finding]:
    """Reports features that look like further labels of a multi-label table."""
    labels = likely_labels(case.table, case.problem.dataset.target)
    if others := tuple(name for name in labels if name in case.features):
        headline = f"{quoted(others)} look like further labels, not features."
        why = "A new row will come without any of its labels, so a model cannot lean on the others."
        yield Finding(
            "labels",
            others,
            headline,
            why,
            remedy="Predict them all",
            fix=lambda e: replace(e, task=TargetSpec(labels=labels)),
        )


CHECKS: tuple[Callable[[Case], Iterator[Finding]], ...] = (
    further_labels,
    few_rows,
    rare_classes,
    conflicting_labels,
    mostly_missing,
    imbalance,
    identifiers,
    row_order,
)


def check(case: Case) -> list[Finding]:
    """Runs every check, and gives the findings after those of the data checks, roughly the gravest first."""
    with np.errstate(all="ignore"):
        return [*case.findings, *(finding for one in CHECKS for finding in one(case))]
