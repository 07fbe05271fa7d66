"""Measures a model more fully than the board does, for JSON and for a paper's tables."""

from dataclasses import replace

import numpy as np

from ..evaluation.diagnostic import diagnostics, with_diagnostics
from ..evaluation.metrics import Measures, two_class
from ..evaluation.repeats import mean_measures
from ..evaluation.sweep import RowCosts
from .comparison import Comparison
from .model_run import ModelRun
from .paired_tests import answers_of


def measures_in_full(comparison: Comparison, model: ModelRun) -> Measures:
    """A model's measures on the scored rows, with specificity, the negative predictive value and the calibration."""
    y, scorer = comparison.problem.dataset.y[comparison.problem.split.scored], comparison.scorer
    repeats = comparison.each_repeat(model)
    return mean_measures(
        [with_diagnostics(each.measures(run), scorer, y, run.fit.result().scores) for each, run in repeats]
    )


def against_the_rest(comparison: Comparison, model: ModelRun) -> list[Measures]:
    """With three or more classes, the same measures for each class against all the others."""
    repeats = [_against_the_rest(each, run) for each, run in comparison.each_repeat(model)]
    return [mean_measures(of_one_class) for of_one_class in zip(*repeats, strict=True)]


def _against_the_rest(comparison: Comparison, model: ModelRun) -> list[Measures]:
    answers, effect, found = answers_of(comparison, model), comparison.scorer.design_effect, []
    for code, score in enumerate(answers.scores.T):
        truth, given = answers.y == code, np.where(answers.predicted == code, np.inf, -np.inf)
        costs = replace(RowCosts.of(truth, false_alarm=1, miss=1), design_effect=effect)
        measures = two_class(truth, score, threshold=0, row_costs=costs, decisive=given)
        further = diagnostics(measures.confusion, truth, score, design_effect=effect)
        found.append(replace(measures, estimates=measures.estimates | further))
    return found
