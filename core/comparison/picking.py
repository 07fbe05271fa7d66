"""Picks a rule's threshold from out-of-fold scores. This runs in the workers.

Under cross-validation those scores also judge the model, and a threshold that was picked from them would flatter it.
So the rule is judged by nested folds: it picks another threshold for each fold, without that fold's rows.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..evaluation.ranking import why_unranked
from ..evaluation.scorer import Scorer
from ..evaluation.thresholds import Choice, choose, nearest_threshold, within_budget
from ..fitting.predictions import Predictions, Scored, in_row_order
from ..problems.problem import Problem


def budget_choice(scorer: Scorer, score: np.ndarray, rows: np.ndarray) -> Choice:
    """The cut-off that keeps the budget on these rows."""
    share, top = scorer.decision.target, scorer.decision.top
    return within_budget(scorer.decisive(score, rows), share, top, stands_for=scorer.stands_for(rows))


def choice_from(problem: Problem, scorer: Scorer, predictions: Predictions) -> Choice:
    """The threshold that the rule picks from all the out-of-fold scores, which is the one that the model keeps."""
    rows, decision, positive = problem.split.held_out, scorer.decision, scorer.positive_index
    truth, score = problem.dataset.y[rows] == positive, in_row_order(predictions.held_out)[:, positive]
    assert decision.rule is not None
    if decision.rule == "budget":
        return budget_choice(scorer, score, rows)
    return choose(
        decision.rule, decision.target, truth, score, row_costs=scorer.row_costs(truth, rows), seed=problem.seed
    )


def with_fold_thresholds(problem: Problem, scorer: Scorer, choice: Choice, inner: Sequence[Scored | None]) -> Choice:
    """The choice with a threshold for each fold, picked from the `inner` scores of the rows that fit that fold.

    A fold whose inner rows lack positives or negatives has nothing to pick from, and is judged at t*.
    """
    decision, positive = scorer.decision, scorer.positive_index

    def picked(scored: Scored | None) -> float:
        assert decision.rule is not None
        if scored is None or why_unranked(truth := problem.dataset.y[scored.rows] == positive):
            return scorer.cost_threshold
        row_costs = scorer.row_costs(truth, scored.rows)
        return nearest_threshold(decision.rule, decision.target, truth, scored.scores[:, positive], row_costs=row_costs)

    return replace(choice, by_fold=tuple(map(picked, inner)))
