"""Whom a model reaches when it flags from the top down, in a table and in a sentence."""

import numpy as np
import pandas as pd

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...comparison.saving import judged_on_board
from ...evaluation.gains import by_tenths
from ...evaluation.ranking import why_unranked
from ...models.budget import untied

FEWEST_ROWS = 10


def why_no_tenths(comparison: Comparison) -> str:
    """Why the scored rows cannot be ranked and cut into tenths; empty if they can."""
    if len(comparison.truth) < FEWEST_ROWS:
        return f"It takes {FEWEST_ROWS} scored rows to cut them into tenths."
    return why_unranked(comparison.truth)


def _tenths(comparison: Comparison, model: ModelRun) -> pd.DataFrame:
    rows, truth = comparison.problem.split.scored, comparison.truth
    score, scorer = model.fit.result().scores[:, comparison.positive_index], comparison.scorer
    score = scorer.decisive(score, rows) if scorer.budgeted else untied(score, comparison.tie_breakers[rows])
    payoffs, stands_for = comparison.scorer.payoffs(truth, rows), comparison.scorer.stands_for(rows)
    return by_tenths(truth, score, payoffs, stands_for=stands_for)


def tenths_table(comparison: Comparison, model: ModelRun) -> pd.DataFrame:
    """A table of the positives, lift and any profit in each tenth of the rows, in the order of flagging."""
    found = _tenths(comparison, model)
    columns = {
        "Tenth": [f"{10 * at}–{10 * at + 10}%" for at in found.index],
        "Rows": found["rows"].map("{:,}".format),
        "Positives": found["positives"].map("{:,}".format),
        "Their share": found["share"].map(wording.percent),
        "Reached, so far": found["reached"].map(wording.percent),
        "Lift, so far": found["lift"].map("{:.1f}".format),
    }
    if comparison.scorer.decision.earns:
        columns["Profit, so far"] = found["profit"].map(wording.amount)
    return pd.DataFrame(columns)


def tenths_caption(comparison: Comparison) -> str:
    """Says which rows the table by tenths covers."""
    decision, rows = comparison.experiment.decision, comparison.problem.split.whole_description.removesuffix(",")
    by_value = comparison.scorer.budgeted and comparison.scorer.by_row
    said = f"On {rows}, with the {'highest expected values' if by_value else 'likeliest positives'} first."
    if decision.earns and decision.prevalence is not None:
        said += " Profit is at the share of positives that you expect, and the other columns take the rows as they are."
    return said


def reach(comparison: Comparison, model: ModelRun) -> str:
    """Says what share of the positives the model reaches with the rows that it flags, against picking at random."""
    decision = comparison.experiment.decision
    if comparison.scorer.budgeted:
        estimates = comparison.measures(model).estimates
        top, reached, lift = decision.budget_text, estimates["recall"].value or 0, estimates["lift"].value or 0
    else:
        judged = judged_on_board(comparison, model)
        flagged = np.mean([answers.given == 1 for answers in judged.repeats], axis=0)
        share, reached = float(np.average(flagged, weights=judged.weight)), float(flagged[comparison.truth].mean())
        if not share:
            return f"This decision flags no rows, so its flags reach none of '{comparison.scorer.shown_positive}'."
        top, lift = f"{wording.percent(share)} of rows, as decided,", reached / share
    if comparison.scorer.budgeted and decision.top:
        top += f" of {comparison.problem.split.whole_scored:,}"
    if comparison.scorer.budgeted and comparison.scorer.by_row:
        top += " by expected value"
    verb = "Contacting" if decision.contact else "Flagging"
    found = f"{wording.percent(reached)} of '{comparison.scorer.shown_positive}'"
    return f"{verb} {top} reaches {found}, {lift:.1f} times as many as at random."
