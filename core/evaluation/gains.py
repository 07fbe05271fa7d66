"""Measures flagging in a business's terms: how many rows are flagged, how rich in positives, and what they earn."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ..models.budget import ranks
from .intervals import POWERS, Z, ratio, share, skewed_total, widened
from .sweep import Nested, flagged_sum, reviewed_sum

NO_ODDS = "It needs one threshold for all rows, between 0 and 1, on probabilities."
GAINS = {"flagged": "", "lift": "No row is flagged, or none is positive.", "profit": "", "net_benefit": NO_ODDS}


@dataclass(frozen=True, eq=False)
class Payoffs:
    """What each row earns if it is flagged and if it is passed, weighted as its costs are. A loss is negative."""

    if_flagged: np.ndarray
    if_passed: np.ndarray
    design_effect: float = 1.0
    if_reviewed: np.ndarray | None = None  # what the right answer earns, less the price of the review


def gains(
    truth: np.ndarray,
    score: np.ndarray,
    thresholds: np.ndarray,
    payoffs: Payoffs,
    nested: Nested | None = None,
    lower: np.ndarray | None = None,
    quick: bool = False,
) -> dict[str, np.ndarray]:
    """The share flagged, lift, profit and net benefit at each threshold, each stacked as value, low, high.

    Rows between a threshold and its `lower` one are reviewed, and their share is given as "reviewed". Lift and profit
    count them as decided rightly, and the share flagged leaves them out. If `quick`, profit and net benefit have no
    intervals, which take longer than all the rest.
    """
    rows, flagging, passing = len(truth), payoffs.if_flagged, payoffs.if_passed
    values = np.column_stack([truth, ~truth, *(flagging**power - passing**power for power in POWERS)])
    tp, fp, *earned = flagged_sum(score, thresholds, values, nested=nested).T
    flagged, reviewed, least = tp + fp, np.zeros(len(thresholds)), min(flagging.min(), passing.min())
    if (reviewing := payoffs.if_reviewed) is not None:
        values = np.column_stack([np.ones(rows), truth, *(reviewing**power - passing**power for power in POWERS)])
        reviewed, found, *more = reviewed_sum(score, thresholds, lower, values, nested=nested).T
        tp, earned, least = tp + found, list(np.add(earned, more)), min(least, reviewing.min())
    has_odds = (thresholds >= 0) & (reviewed == 0)
    odds = ratio(thresholds, np.where(has_odds, 1 - thresholds, 0))  # Vickers and Elkin, 2006
    sums = [change + (passing**power).sum() for change, power in zip(earned, POWERS, strict=True)]
    benefits = [tp + fp * (-odds) ** power for power in POWERS]
    if quick:
        profit, benefit = (total[0] * np.array([[1], [np.nan], [np.nan]]) for total in (sums, benefits))
    else:
        profit = skewed_total(sums, rows=rows, least=least, most=flagging.max(initial=0))
        benefit = skewed_total(benefits, rows=rows, least=-odds, most=1)
    widen = partial(widened, design_effect=payoffs.design_effect)
    return {
        **({} if reviewing is None else {"reviewed": widen(share(reviewed, rows))}),
        "flagged": widen(share(flagged, rows)),
        "lift": widen(_lift(tp, tp + fp, truth), most=np.inf),
        "profit": widen(profit, least=-np.inf, most=np.inf).round(9),
        "net_benefit": widen(benefit / rows, least=-np.inf),
    }


def _lift(caught: np.ndarray, flagged: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The lift, as value, low, high. Precision and the share of positives come from the same rows, so vary together.

    The interval is the delta method's on the logarithm, with half a row added to each cell of the confusion matrix.
    """
    value = ratio(ratio(caught, flagged), truth.mean())
    caught, flagged, positives, rows = caught + 0.5, flagged + 1, truth.sum() + 1, len(truth) + 2
    variance = 1 / caught - 1 / flagged - 1 / positives + 2 * caught / (flagged * positives) - 1 / rows
    centre, factor = caught * rows / (flagged * positives), np.exp(Z * np.sqrt(variance.clip(0)))
    return np.array([value, np.minimum(centre / factor, value), np.maximum(centre * factor, value)])


def by_tenths(truth: np.ndarray, score: np.ndarray, payoffs: Payoffs, stands_for: float = 1.0) -> pd.DataFrame:
    """A table of the positives, lift and profit in each tenth of the rows, from the highest scores down.

    The scores must be untied. `profit` is that of flagging as far as each tenth's end. In a sample, where each
    row `stands_for` several, the counts estimate those of the whole, as the payoffs do.
    """
    tenth = np.searchsorted(np.arange(1, 11) * len(score) // 10, ranks(score))
    parts = {"rows": 1, "positives": truth.astype(int), "earned": payoffs.if_flagged - payoffs.if_passed}
    sums = pd.DataFrame(parts).groupby(tenth).sum()
    so_far = sums.cumsum()
    counts_so_far = (so_far[["rows", "positives"]] * stands_for).round()  # so that the tenths add up to the whole
    return (
        (counts_so_far - counts_so_far.shift(fill_value=0))
        .astype(int)
        .assign(
            share=sums["positives"] / sums["rows"],
            reached=ratio(so_far["positives"], truth.sum()),
            lift=ratio(so_far["positives"] / so_far["rows"], truth.mean()),
            profit=so_far["earned"] + payoffs.if_passed.sum(),
        )
    )
