"""What a threshold comes to, in words that a manager can use."""

import numpy as np
import pandas as pd

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...comparison.running import start_choice, why_no_rule
from ...errors import counted
from ...evaluation.intervals import Estimate
from ...evaluation.ranking import why_unranked
from ...evaluation.sweep import RowCosts, sweep
from ...evaluation.thresholds import RULES, Choice
from ...runtime.jobs import Job, JobCache


def advice_for(comparison: Comparison, model: ModelRun, job_cache: JobCache) -> Job[Choice] | None:
    """The rule's choice; or, to set a fixed threshold beside, the one with the lowest observed cost."""
    if model.choice or model.estimator_spec is None or why_no_rule(comparison.problem):
        return model.choice
    return start_choice(comparison, model.estimator_spec, "cost", job_cache)


def trivial_costs(truth: np.ndarray, row_costs: RowCosts) -> tuple[float, float]:
    """The cost per row of flagging everyone, and of flagging no one."""
    everyone, no_one = sweep(truth, np.zeros(len(truth)), np.array([-1, 1]), row_costs, quick=True).cost[0]
    return float(everyone), float(no_one)


def in_counts(truth: np.ndarray, flagged: np.ndarray, row_costs: RowCosts, positive: str) -> str:
    """Out of a round number of rows that is large enough to hold some positives."""
    share = float((row_costs.weight * truth).mean())
    rows = next((n for n in (1000, 10_000, 100_000) if n * share >= 10), 1_000_000)
    caught, alarms = (round(rows * float((row_costs.weight * flagged * side).mean())) for side in (truth, ~truth))
    return (
        f"Of {rows:,} rows it flags {caught + alarms:,}, catches {caught:,} of {round(rows * share):,} "
        f"'{positive}', and raises {counted(alarms, 'false alarm')}."
    )


def with_interval(estimate: Estimate) -> str:
    return wording.number(estimate.value) + (f" ({wording.span(estimate.interval)})" if estimate.interval else "")


def account(comparison: Comparison, model: ModelRun, advice: Choice | None) -> list[str]:
    truth, row_costs, split = comparison.truth, comparison.row_costs, comparison.problem.split
    threshold, decision = comparison.threshold_of(model), comparison.experiment.decision
    flagged = model.fit.result().scores[:, comparison.positive_index] > threshold
    cost, (everyone, no_one) = comparison.measures(model).estimates["cost"], trivial_costs(truth, row_costs)
    if reason := why_unranked(truth):
        return [f"{reason} They cannot show whether a threshold is any good. Score on more rows."]
    lines = [
        in_counts(truth, flagged, row_costs, comparison.positive)
        + (" That is at the share of positives that you expect." if decision.prevalence is not None else ""),
        f"On {split.description} it costs {with_interval(cost)} per row. Flagging everyone costs "
        f"{wording.number(everyone)}, and flagging no one {wording.number(no_one)}.",
    ]
    if cost.value is not None and cost.value >= min(everyone, no_one):
        lines.append("At this threshold, the model saves nothing.")
    if advice and advice.label_free:
        lines.append(f"It flags {wording.percent(flagged.mean())} of these rows, which is all that the budget allows.")
    elif advice:
        low, high, first, last = map(wording.threshold, (*advice.band, *advice.spread))
        lines.append(
            f"{RULES[decision.rule or 'cost']}, on out-of-fold training rows, points to "
            f"{wording.threshold(advice.threshold)}. Anything from {low} to {high} does nearly as well, and on "
            f"resamples nine choices in ten fall between {first} and {last}."
        )
    if model.fit.result().squashed and decision.rule is None:
        lines.append("Its scores are not probabilities, so t* does not apply. Calibrate it, or use a rule.")
    return lines


def board_table(comparison: Comparison) -> pd.DataFrame:
    rows = []
    for model in comparison.models:
        if model.error:
            rows.append([model.title, "", model.error, "", ""])
            continue
        estimates = comparison.measures(model).estimates
        figures = [with_interval(estimates[name]) for name in ("cost", "precision", "recall")]
        rows.append([model.title, wording.threshold(comparison.threshold_of(model)), *figures])
    return pd.DataFrame(rows, columns=["Model", "Threshold", "Cost per row", "Precision", "Recall"])
