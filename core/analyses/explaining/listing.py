"""Rows as the user's own table has them, beside what the models say."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...comparison.paired_tests import answers_of
from ...models.budget import ranks
from .columns import id_columns


def predicted(comparison: Comparison, model: ModelRun) -> np.ndarray:
    """For each scored row, the position of its answer among the board's classes, after which comes review."""
    said = answers_of(comparison, model).given
    return np.array([1, 0, 2])[said] if comparison.scorer.positive_first else said


def in_cell(comparison: Comparison, model: ModelRun, actual: int, said: int) -> np.ndarray:
    """Which of the scored rows one cell of a confusion matrix counts."""
    y = comparison.problem.dataset.y[comparison.problem.split.scored]
    return (comparison.scorer.board_codes(y) == actual) & (predicted(comparison, model) == said)


def answer_columns(comparison: Comparison, with_scores: bool = True) -> dict[str, np.ndarray]:
    """For the scored rows: the true class, and every model's scores and answer."""
    dataset, classes = comparison.problem.dataset, comparison.classes
    columns = {"true class": np.array(dataset.classes)[dataset.y[comparison.problem.split.scored]]}
    codes = [comparison.positive_index] if comparison.two_class else range(len(classes))
    if comparison.scorer.by_row:
        columns["at stake"] = comparison.scorer.stakes(comparison.problem.split.scored)
    for model in (model for model in comparison.models if not model.error):
        if with_scores and model.raw_cut_off is not None:
            columns[model.title] = model.in_own_units(model.fit.result().scores[:, comparison.positive_index])
        for code in codes if with_scores and model.raw_cut_off is None else ():
            columns[f"{model.title}: P({dataset.classes[code]})"] = model.fit.result().scores[:, code]
        columns[f"{model.title}: predicted"] = np.array(comparison.scorer.answer_names)[predicted(comparison, model)]
        if comparison.scorer.budgeted:
            score = model.fit.result().scores[:, comparison.positive_index]
            columns[f"{model.title}: rank"] = ranks(comparison.scorer.decisive(score, comparison.problem.split.scored))
    return columns


def headings(comparison: Comparison) -> dict[str, str]:
    """The headings that the screen gives to the `answer_columns` whose labels would say nothing without the target."""
    dataset = comparison.problem.dataset
    if dataset.shown_classes == dataset.classes:
        return {}
    found = {"true class": f"true {dataset.target}"}
    for title in (model.title for model in comparison.models):
        found[f"{title}: predicted"] = f"{title}: predicted {dataset.target}"
        labels = zip(dataset.classes, dataset.shown_classes, strict=True)
        found |= {f"{title}: P({label})": f"{title}: P({shown})" for label, shown in labels}
    return found


def most_wrong_first(comparison: Comparison, inside: np.ndarray) -> np.ndarray:
    """Places among the scored rows, by the chance that the models on average give to each one's own class."""
    y, places = comparison.problem.dataset.y[comparison.problem.split.scored], np.flatnonzero(inside)
    if not (fits := [model.fit.result() for model in comparison.models if not model.error]):
        return places
    if comparison.two_class:
        score = np.mean([fit.scores[:, comparison.positive_index] for fit in fits], axis=0)
        belief = np.where(comparison.truth, score, 1 - score)
    else:
        belief = np.mean([fit.scores[np.arange(len(y)), y] for fit in fits], axis=0)
    return places[np.argsort(belief[places], kind="stable")]


def selected_rows(comparison: Comparison, inside: np.ndarray) -> pd.DataFrame:
    """Lists the scored rows that `inside` marks, with the models' answers, the most wrong first."""
    order, few = most_wrong_first(comparison, inside), len(comparison.classes) <= 3
    answers = {name: values[order] for name, values in answer_columns(comparison, few).items()}
    return with_cells(
        comparison, comparison.problem.dataset.features.index[comparison.problem.split.scored[order]], answers
    )


def with_cells(
    comparison: Comparison, positions: pd.Index, added: Mapping[str, Any], only_ids: bool = False
) -> pd.DataFrame:
    """A table of these rows: each one's number and ids, then the `added` columns, then its other cells.

    Its index is the rows' positions in the user's table.
    """
    table, ids = comparison.prepared.table, id_columns(comparison)
    theirs = table.frame.loc[positions, ids if only_ids else [*ids, *table.frame.columns.difference(ids, sort=False)]]
    for name in ids:
        theirs[name] = replace(table, frame=theirs).labels(name)
    ours = pd.DataFrame(
        {name: np.asarray(values) for name, values in {"row": positions + 1, **added}.items()}, positions
    )
    both, start = side_by_side(ours, theirs), ours.shape[1]
    return both.iloc[:, [0, *range(start, start + len(ids)), *range(1, start), *range(start + len(ids), both.shape[1])]]


def side_by_side(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Puts the app's columns before the user's in one table. Where a name is taken, the app's gives way."""
    names = {name: name for name in ours.columns}
    for name in names:
        while names[name] in theirs.columns:
            names[name] += "_"
    return pd.concat([ours.rename(columns=names), theirs], axis=1)
