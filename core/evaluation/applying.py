"""Applies a decision to a dataset: it checks that the two suit each other, and makes their `Scorer`."""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..data.splits import Split
from ..data.table import Table
from ..errors import InputError
from ..models.budget import draw_tie_breakers
from .decision import Decision
from .hindsight import known_only_afterwards, made_from_target
from .scorer import Scorer


def scorer_for(decision: Decision, dataset: Dataset, split: Split, table: Table, seed: int = 0) -> Scorer:
    """Applies a decision to a dataset and its split. Raises InputError where the decision does not suit the data."""
    if dataset.labels is not None:
        positive_index = 1
    elif decision.positive is not None:
        positive_index = dataset.code(decision.positive)
    elif len(dataset.classes) > 2 and not (decision.against_rest or dataset.score_columns):
        positive_index = dataset.class_to_draw()
    else:
        positive_index = split.default_positive(dataset)
    classes, shown, positive = dataset.classes, dataset.shown_classes, dataset.classes[positive_index]
    binary = len(classes) == 2 or decision.against_rest or bool(dataset.score_columns)
    if binary and len(classes) > 2:
        classes, name = (f"not {positive}", positive), shown[positive_index]
        shown = (name.removesuffix(positive) + classes[0], name)
    if not binary and decision.matrix is not None and len(decision.matrix) != len(classes):
        raise InputError(f"The cost matrix has {len(decision.matrix)} rows, and there are {len(classes)} classes.")
    if decision.review_cost is not None and (reason := why_no_review(dataset)):
        raise InputError(f"No row can be sent to review, since {reason}. Leave out the cost of a review.")
    truth = dataset.y[split.train] == positive_index
    pool = (split.drawn_from.total if split.drawn_from else len(dataset.y)) * split.stratified
    scorer = Scorer(
        decision=decision,
        classes=classes,
        shown_classes=shown,
        positive=positive,
        positive_index=positive_index,
        two_class=binary,
        misses=None,
        mean_miss=decision.miss,
        training_share=float(truth.mean()),
        pool=pool,
        design_effect=split.design_effect,
        sample_weights=_sample_weights(split, len(dataset.y)),
    )
    if not binary:
        return scorer
    tie_breakers = tie_breakers_of(dataset, table, seed) if decision.rule == "budget" else None
    misses, earnings = (_amounts(name, dataset, table) for name in (decision.miss_column, decision.gain_column))
    scorer = replace(scorer, misses=misses, gains=earnings, mean_gain=decision.gain, tie_breakers=tie_breakers)
    if misses is None and earnings is None:
        return scorer

    scorer.row_costs(dataset.y[split.unsealed] == positive_index, split.unsealed)
    if misses is not None:
        scorer = replace(scorer, mean_miss=float(misses[split.train][truth].mean()))
    if earnings is not None:
        scorer = replace(scorer, mean_gain=float(earnings[split.train][truth].mean()))
    if not scorer.cost_threshold < 1:
        cause = "is 0 in every positive row, so a miss would cost nothing"
        if decision.contact:
            cause = "is on average no more than a contact costs, so no one is worth contacting"
        raise InputError(f"'{decision.gain_column or decision.miss_column}' {cause}. Choose another column.")
    miss_column, gain_column = (
        name and table.column(name).name for name in (decision.miss_column, decision.gain_column)
    )
    columns = ((miss_column, misses), (gain_column, earnings))
    trained = {name: amounts[split.train] for name, amounts in columns if name and amounts is not None}
    doubts = (
        made_from_target(name, table, dataset.targets) or known_only_afterwards(name, amounts, truth)
        for name, amounts in trained.items()
    )
    why = why_no_review(dataset) or next(filter(None, doubts), "")
    return replace(scorer, amount_columns=(miss_column, gain_column), why_one_threshold=why)


def why_no_review(dataset: Dataset) -> str:
    """A clause on why a row has no one expected cost, which review and a row's own stakes need; empty if it has."""
    if dataset.labels is not None:
        return "each row has several labels, which share one threshold"
    return "scores outside 0 to 1 are not probabilities" if dataset.unbounded else ""


def _sample_weights(split: Split, rows: int) -> np.ndarray | None:
    """How many rows of the table each row of a sample stands for. Test rows are never sampled, so theirs is 1."""
    if split.drawn_from is None:
        return None
    weights = np.ones(rows)
    weights[split.train] = split.drawn_from.train / len(split.train)
    weights[split.scored] = split.stands_for
    return weights


def tie_breakers_of(dataset: Dataset, table: Table, seed: int) -> np.ndarray:
    """One random number for each row, which breaks ties under a budget.

    They are drawn for the whole table, so that no split or sample changes a row's number.
    """
    return draw_tie_breakers(len(table.frame), seed)[dataset.features.index]


def _amounts(column: str | None, dataset: Dataset, table: Table) -> np.ndarray | None:
    """Each row's cost or gain, from a column; None without one. Raises InputError unless it holds numbers."""
    if column is None:
        return None
    amounts = table.frame.loc[dataset.features.index, table.column(column).name]
    if amounts.dtype.kind != "f":
        raise InputError(f"'{amounts.name}' does not hold numbers, so it cannot give a cost or a gain. Choose another.")
    return amounts.to_numpy()
