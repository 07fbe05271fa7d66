"""Says which columns of scores run backwards or have been turned, each with the edit that turns it."""

from collections.abc import Iterator
from functools import partial

from .. import wording
from ..auc import auc
from ..data.scores import runs_backwards, scores_of
from ..data.table import Table
from ..experiment.edits import turning
from ..problems.findings import Finding
from ..problems.problem import Problem


def score_findings(problem: Problem, table: Table, positive: int) -> Iterator[Finding]:
    """A finding for each column of scores that runs backwards or has been turned. No sealed row is read."""
    dataset, rows = problem.dataset, problem.split.unsealed
    truth, label = dataset.y[rows] == positive, dataset.shown_classes[positive]
    for column in dataset.score_columns:
        score, turn = scores_of(table, dataset, column, positive)[rows], partial(turning, column)
        named = dict(dataset.score_classes).get(column, positive)
        if runs_backwards(truth, score):
            area, high = auc(truth, score), "low" if dataset.is_turned(column, positive) else "high"
            headline = f"'{column}' runs backwards: its {high} values go with rows that are not '{label}'."
            why = (
                f"Read this way its AUC is {wording.number(area)}, and turned round {wording.number(1 - area)}. "
                "Turn it (--turn), or choose the positive class that it was made for (--positive)."
            )
            yield Finding("backwards", (column,), headline, why, remedy=f"Turn '{column}'", fix=turn, brief=headline)
        elif dataset.is_turned(column, positive):
            brief = f"'{column}' is turned round: its score for '{label}' is 1 minus its value."
            if column in dataset.unbounded:
                brief = f"'{column}' is turned round: its low values point to '{label}'."
            why = f"It is named for '{dataset.shown_classes[named]}'." if named != positive else "You asked for that."
            yield Finding("turned", (column,), brief, why, remedy="Turn it back", fix=turn, brief=brief, heeded=True)
