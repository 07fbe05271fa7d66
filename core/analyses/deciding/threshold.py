"""What a threshold comes to, in words that a manager can use."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...comparison.own_stakes import stakes_saving
from ...comparison.paired_tests import answers_of
from ...comparison.results import needs_no_model
from ...comparison.running import start_choice, why_no_rule
from ...comparison.saving import is_priced
from ...errors import counted
from ...evaluation.decision import Decision
from ...evaluation.formulas import Answers
from ...evaluation.intervals import Estimate
from ...evaluation.ranking import why_unranked
from ...evaluation.sweep import RowCosts, sweep
from ...evaluation.thresholds import RULES, Choice
from ...experiment.money import Money
from ...runtime.jobs import Job, JobCache
from .tally import rounded_by_class


def advice_for(comparison: Comparison, model: ModelRun, job_cache: JobCache) -> Job[Choice] | None:
    """Starts the search for a threshold to advise: the rule's, or else the one with the lowest observed cost.

    There is none to advise where the rows have a pair of thresholds, or each its own.
    """
    if comparison.scorer.sets_thresholds:
        return None
    if model.choice or model.estimator_spec is None or why_no_rule(comparison.problem):
        return model.choice
    return start_choice(comparison, model.estimator_spec, "cost", job_cache)


def trivial_costs(truth: np.ndarray, row_costs: RowCosts) -> tuple[float, float]:
    """The cost per row of flagging everyone, and of flagging no one."""
    everyone, no_one = sweep(truth, np.zeros(len(truth)), np.array([-1, 1]), row_costs, quick=True).cost[0]
    return float(everyone), float(no_one)


def in_counts(answers: Answers, row_costs: RowCosts, positive: str, rows: int = 0) -> str:
    """Says how many rows a decision flags, catches and flags wrongly, and how many it sends to review.

    The counts are out of `rows`, or else out of a round number that is large enough to hold some positives.
    """
    truth = answers.y == 1
    share = float((row_costs.weight * truth).mean())
    rows = rows or next((n for n in (1000, 10_000, 100_000) if n * share >= 10), 1_000_000)
    fates = [(answers.given == answer) & side for answer in (1, 2, 0) for side in (truth, ~truth)]
    exact = rows * np.array([(row_costs.weight * inside).mean() for inside in fates])
    caught, alarms, found, cleared, missed, _ = rounded_by_class(exact, rows).tolist()
    said = (
        f"Of {rows:,} rows it flags {caught + alarms:,}, catches {caught:,} of {caught + found + missed:,} "
        f"'{positive}', and raises {counted(alarms, 'false alarm')}."
    )
    if found + cleared:
        said += f" It sends {found + cleared:,} to review, where a person finds {found:,} more."
    return said


def with_interval(estimate: Estimate) -> str:
    """An estimate as text, with its interval in brackets if it has one."""
    return wording.number(estimate.value) + (f" ({wording.span(estimate.interval)})" if estimate.interval else "")


def in_money(estimate: Estimate, write: Callable[[float], str]) -> str:
    """An estimate of an amount as text, with any interval. `write` is one of the ways of `Money`."""
    span = f" ({' to '.join(map(write, estimate.interval))})" if estimate.interval else ""
    return f"{write(estimate.value or 0)}{span}"


def cost_terms(decision: Decision, money: Money) -> str:
    """The decision's costs and gains as a clause, in the terms that the user gave them in."""
    gain = f"the amount in '{decision.gain_column}'" if decision.gain_column else money.amount(decision.gain)
    miss = f"the amount in '{decision.miss_column}'" if decision.miss_column else money.amount(decision.miss)
    parts = [f"{'a contact' if decision.contact else 'a false alarm'} costs {money.amount(decision.false_alarm)}"]
    if decision.miss or decision.miss_column:
        parts.append(f"a miss costs {miss}")
    if decision.earns:
        parts.append(f"{'a success is worth' if decision.contact else 'a catch earns'} {gain}")
    if decision.review_cost is not None:
        parts.append(f"a review costs {money.amount(decision.review_cost)}")
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def account(comparison: Comparison, model: ModelRun) -> list[str]:
    """Says what the model's threshold comes to on the scored rows, beside using no model."""
    truth, row_costs, split = comparison.truth, comparison.row_costs, comparison.problem.split
    decision, budgeted = comparison.experiment.decision, comparison.scorer.budgeted
    answers, estimates = answers_of(comparison, model), comparison.measures(model).estimates
    flagged, review, money = answers.given == 1, decision.review_cost, comparison.experiment.money
    cost, (everyone, no_one) = estimates["cost"], trivial_costs(truth, row_costs)
    if reason := why_unranked(truth):
        return [f"{reason} They cannot show whether a threshold is any good. Score on more rows."]
    lines = [
        in_counts(
            answers,
            row_costs,
            positive=comparison.scorer.shown_positive,
            rows=split.whole_scored if budgeted else 0,
        )
    ]
    if budgeted and split.stands_for > 1:
        lines[0] += f" That is estimated from {len(split.scored):,} of them."
    if comparison.nests and model.choice is not None:
        lines[0] += " That counts each fold at a threshold picked without its rows, and not at the one above."
    if decision.prevalence is not None:
        lines[0] += " That is at the share of positives that you expect."
    if decision.earns:
        payoffs = comparison.scorer.payoffs(truth, split.scored)
        flagging, passing = payoffs.if_flagged.sum(), payoffs.if_passed.sum()
        if budgeted:
            other = f"As many rows at random earn {money.amount(passing + flagged.mean() * (flagging - passing))}"
        else:
            other = f"Flagging everyone earns {money.amount(flagging)}, and no one {money.amount(passing)}"
        lines.append(f"On {split.whole_description} it earns {in_money(estimates['profit'], money.amount)}. {other}.")
    elif budgeted and not is_priced(comparison):
        lines.append(f"On {split.description} its lift is {with_interval(estimates['lift'])}.")
    else:
        lines.append(
            f"On {split.description} it costs {in_money(cost, money.per_row)} per row. Flagging everyone costs "
            f"{money.per_row(everyone)}, and flagging no one {money.per_row(no_one)}."
        )
        if budgeted:
            lines[-1] += f" Its lift is {with_interval(estimates['lift'])}."
    if review is not None and not decision.earns:
        lines[-1] += f" Reviewing everyone costs {money.per_row(review)}."
    if saving := stakes_saving(comparison, model):
        lines.append(saving.sentence)
    return [*lines, *doubts(comparison, model)]


def doubts(comparison: Comparison, model: ModelRun) -> list[str]:
    """Warns that the model saves nothing at its threshold, or that the costs cannot set one for its scores."""
    decision, lines = comparison.experiment.decision, []
    if why_unranked(comparison.truth):
        return []
    cost = comparison.measures(model).estimates["cost"].value
    without_model = min(*trivial_costs(comparison.truth, comparison.row_costs), decision.review_cost or np.inf)
    is_free = not (comparison.scorer.budgeted or decision.sets_minimum)  # to flag everyone or no one
    if is_free and cost is not None and cost >= without_model - 1e-12:
        lines.append(needs_no_model(comparison) or "At this threshold, the model saves nothing.")
    if model.fit.result().squashed and decision.rule is None:
        lines.append("Its scores are not probabilities, so costs set no threshold. Calibrate it, or use a rule.")
    return lines


def advice_sentence(comparison: Comparison, advice: Choice | None) -> str:
    """Says which threshold the training rows point to, and how sure that is; empty without advice."""
    if advice is None or comparison.scorer.budgeted:
        return ""
    low, high, first, last = map(wording.threshold, (*advice.band, *advice.spread))
    nearly, caveat = "On" if low == high else f"Anything from {low} to {high} does nearly as well, and on", ""
    if advice.by_fold:
        least, most = map(wording.threshold, (min(advice.by_fold), max(advice.by_fold)))
        caveat = (
            f" The results judge each fold at a threshold picked without its rows (from {least} to {most}), so they "
            "can lie off the curve, which puts all the rows at one threshold."
        )
    elif comparison.problem.split.mode == "cv":
        caveat = " These rows also judge the model, so to try it fairly, choose the rule and do not type its threshold."
    return (
        f"{RULES[comparison.experiment.decision.rule or 'cost']}, on out-of-fold training rows, points to "
        f"{wording.threshold(advice.threshold)}. {nearly} resamples nine choices in ten fall between "
        f"{first} and {last}.{caveat}"
    )


def board_table(comparison: Comparison) -> pd.DataFrame:
    """A table of every model's threshold and main results."""
    rows, names = [], [comparison.headline[0], "precision", "recall"]
    scorer = comparison.scorer
    names += ["reviewed"] if scorer.reviews else []
    with_sides = any(model.is_column for model in comparison.models)  # fitted models always flag above
    for model in comparison.models:
        if model.error:
            rows.append([model.title, "", "failed", *[""] * (len(names) - 1)])
            continue
        estimates = comparison.measures(model).estimates
        texts = [with_interval(estimates[name]) for name in names]
        at = comparison.cut_off_text(model)
        if scorer.by_row:
            at = "each row's own"
        elif scorer.reviews:
            at = " and ".join(dict.fromkeys(map(wording.threshold, scorer.pair)))
        rows.append([model.title, at if with_sides else at.removeprefix("above "), *texts])
    first = "Cost per row" if names[0] == "cost" else comparison.metrics[names[0]].title
    return pd.DataFrame(
        rows, columns=["Model", "Threshold", first, *(comparison.metrics[name].title for name in names[1:])]
    )
