"""Which of the models that were tried are really worse than another."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.stats import binomtest

from ...comparison.paired_tests import LEVEL
from ...evaluation.formulas import Answers
from ...evaluation.paired import PairedTest, bootstrap, delong, holm
from .checks import RARE_SHARE
from .verdict import Tried, Verdict

# On many rows, even a useless lead is significant.
NEGLIGIBLE_AUC, NEGLIGIBLE_SHARE = 0.005, 0.02

Lead = tuple[int, int, float, float]  # two models, how far the first is ahead, and the p-value


def simplest_tied(verdict: Verdict) -> Tried:
    """The first model on the short list that no other clearly beats."""
    case, scorer, rows = verdict.case, verdict.case.scorer, verdict.case.problem.split.held_out
    tried, independent = [t for t in verdict.tried if t.suggestion is not verdict.shortlist[0]], case.separate[rows]
    y = case.problem.dataset.y[rows[independent]]
    models = [scorer.answers(y, rows[independent], t.scores[independent], scorer.threshold) for t in tried]
    ranked, second = models, []
    if not scorer.two_class:
        codes = np.where(np.isin(y, case.judged), np.searchsorted(case.judged, y), -1)
        ranked = [Answers(codes, model.predicted, model.scores[:, case.judged], model.costs) for model in models]
        second = _accuracy_leads(models)  # each class can be ranked well while the likeliest is often wrong
    elif scorer.training_share < RARE_SHARE:  # where the AUC hides how many alarms are false
        second = _leads(bootstrap(models, case.problem.seed, metrics=["average_precision"]))
    beaten = _beaten(_leads(delong(ranked)), NEGLIGIBLE_AUC) | _beaten(second, NEGLIGIBLE_SHARE)
    return next((t for index, t in enumerate(tried) if index not in beaten), max(tried, key=lambda t: t.auc))


def _leads(paired_tests: Sequence[PairedTest]) -> list[Lead]:
    return [(c.a, c.b, c.difference, c.p_value) for c in paired_tests]


def _accuracy_leads(models: Sequence[Answers]) -> list[Lead]:
    """McNemar's exact test."""
    right, leads = [model.predicted == model.y for model in models], []
    for a, b in combinations(range(len(models)), 2):
        wins, differ = int((right[a] & ~right[b]).sum()), int((right[a] != right[b]).sum())
        leads.append((a, b, right[a].mean() - right[b].mean(), binomtest(wins, differ).pvalue if differ else 1.0))
    return leads


def _beaten(leads: Sequence[Lead], negligible: float) -> set[int]:
    adjusted = holm([p_value for *_, p_value in leads])
    return {
        b if lead > 0 else a
        for (a, b, lead, _), p_value in zip(leads, adjusted, strict=True)
        if p_value < LEVEL and abs(lead) > negligible
    }
