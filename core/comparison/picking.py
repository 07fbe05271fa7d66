"""Picks a rule's threshold from out-of-fold scores. This runs in the workers.

Under cross-validation those scores also judge the model, and a threshold that was picked from them would flatter it.
So the rule is judged by nested folds: it picks another threshold for each fold, without that fold's rows.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.parts import design_effect
from ..evaluation.ranking import why_unranked
from ..evaluation.scorer import Scorer
from ..evaluation.sweep import RowCosts
from ..evaluation.thresholds import Choice, choose, nearest_threshold, within_budget
from ..fitting.fit import Fit, Repeat
from ..fitting.predictions import Predictions, Scored, in_row_order
from ..problems.problem import Problem


def budget_choice(scorer: Scorer, score: np.ndarray, rows: np.ndarray) -> Choice:
    """The cut-off that keeps the budget on these rows."""
    share, top = scorer.decision.target, scorer.decision.top
    return within_budget(scorer.decisive(score, rows), share, top, stands_for=scorer.stands_for(rows))


def budget_choices(scorer: Scorer, fit: Fit, rows: np.ndarray) -> Choice:
    """The cut-off that keeps the budget on the scored rows, with its own for each further repeat."""
    first, *repeats = (budget_choice(scorer, scores[:, scorer.positive_index], rows) for scores in fit.scores_by_repeat)
    return replace(first, repeats=tuple(repeats))


def choice_from(problem: Problem, scorer: Scorer, predictions: Predictions, *repeats: Repeat) -> Choice:
    """The threshold that the rule picks from all the out-of-fold scores, which is the one that the model keeps."""
    rows, decision, positive = problem.split.held_out, scorer.decision, scorer.positive_index
    truth, score = problem.dataset.y[rows] == positive, in_row_order(predictions.held_out)[:, positive]
    assert decision.rule is not None
    if decision.rule == "budget":
        return budget_choice(scorer, score, rows)
    return choose(
        decision.rule,
        decision.target,
        truth,
        np.array([score, *(repeat.scores[:, positive] for repeat in repeats)]),
        row_costs=_row_costs(problem, scorer, rows),
        seed=problem.seed,
        confidence=decision.confidence,
    )


def _row_costs(problem: Problem, scorer: Scorer, rows: np.ndarray) -> RowCosts:
    """The costs of some training rows, with the design effect of their own groups, and not the scored rows'."""
    split, truth = problem.split, problem.dataset.y[rows] == scorer.positive_index
    row_costs = scorer.row_costs(truth, rows)
    if split.groups is None or split.in_time:
        return row_costs
    return replace(row_costs, design_effect=design_effect(truth.astype(int), split.groups[rows]))


def with_fold_thresholds(problem: Problem, scorer: Scorer, choice: Choice, *inner: Sequence[Scored | None]) -> Choice:
    """The choice with a threshold for each fold, picked from the `inner` scores of the rows that fit that fold.

    There is one `inner` for each repeat. A fold whose inner rows lack positives or negatives has nothing to pick from,
    and is judged at t*.
    """
    decision, positive = scorer.decision, scorer.positive_index

    def picked(scored: Scored | None) -> float:
        assert decision.rule is not None
        if scored is None or why_unranked(truth := problem.dataset.y[scored.rows] == positive):
            return scorer.cost_threshold
        score, row_costs = scored.scores[:, positive], _row_costs(problem, scorer, scored.rows)
        return nearest_threshold(
            decision.rule, decision.target, truth, score, row_costs=row_costs, confidence=decision.confidence
        )

    first, *repeats = (replace(choice, by_fold=tuple(map(picked, folds))) for folds in inner)
    return replace(first, repeats=tuple(repeats))
