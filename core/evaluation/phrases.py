"""Says in words how a scorer decides rows, where that takes more than one threshold."""

from collections.abc import Callable

import numpy as np

from .. import wording
from ..errors import counted
from .scorer import Scorer


def flagged_rows(scorer: Scorer) -> str:
    """Says which rows are flagged and reviewed, where the scorer `sets_thresholds`: "above 0.8, with review …"."""
    if scorer.by_row:
        return "above each row's own threshold" + (", with review where that is cheaper" if scorer.reviews else "")
    lower, upper = map(wording.threshold, scorer.pair)
    return f"above {upper}" + (f", with review from {lower} to {upper}" if _has_band(scorer) else "")


def _has_band(scorer: Scorer) -> bool:
    """Whether any score lies between the two thresholds, and so is reviewed."""
    lower, upper = scorer.pair
    return lower < upper


def stake_names(scorer: Scorer) -> str:
    """The columns that give each row its stakes, in quotes."""
    return " and ".join(f"'{name}'" for name in scorer.decision.stake_columns)


def about_review(scorer: Scorer, amount: Callable[[float], str]) -> str:
    """Says what the metrics mean when rows are reviewed, or that no review pays; empty without review."""
    if (cost := scorer.decision.review_cost) is None:
        return ""
    if scorer.two_class and not (scorer.by_row or scorer.decision.by_hand or _has_band(scorer)):
        return f"At {amount(cost)}, a review always costs more than the risk of a mistake, so no row gets one."
    return (
        f"A reviewed row costs {amount(cost)} and counts as decided rightly, so accuracy, precision and recall "
        "are those of the model and the person together."
    )


def why_not_by_row(scorer: Scorer) -> str:
    """Says why a column of costs or gains does not decide the rows, where the user would expect it to."""
    decision = scorer.decision
    wanted = not (decision.learns_threshold or decision.by_hand or decision.one_threshold)
    if not (wanted and scorer.why_one_threshold):
        return ""
    return f"Rows are decided by their scores alone, and not by their own stakes: {scorer.why_one_threshold}."


def about_stakes(scorer: Scorer, rows: np.ndarray) -> str:
    """Says how a column of costs or gains decides these rows; empty if it does not."""
    if not scorer.by_row:
        return ""
    if scorer.budgeted:
        said = f"The budget ranks the rows by expected value, from each one's score and {stake_names(scorer)}."
    else:
        lower, upper = map(wording.threshold, scorer.pair)
        average = f"flagged above {upper}" + (f" and reviewed from {lower}" if _has_band(scorer) else "")
        said = (
            f"Each row is decided by its expected value, from its score and {stake_names(scorer)}. A row of average "
            f"stakes is {average}. The more a row has at stake, the lower its score must be for it to be passed."
        )
    unknown = np.zeros(len(rows), bool)
    for amounts in (scorer.misses, scorer.gains):
        if amounts is not None:
            unknown |= ~(amounts[rows] >= 0)
    return f"{said} {average_stands_in(int(unknown.sum()), 'scored row')}".strip()


def average_stands_in(count: int, kind: str) -> str:
    """Says that so many rows of a kind have no usable amount; empty if there are none."""
    return f"The average stands in for a blank or negative amount in {counted(count, kind)}." if count else ""
