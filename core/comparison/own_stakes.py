"""Measures what deciding each row by its own cost or gain saves, against one threshold for all the rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import wording
from ..evaluation.intervals import POWERS, Estimate, skewed_total, widened
from ..experiment.money import Money
from .comparison import Comparison
from .model_run import ModelRun


@dataclass(frozen=True)
class StakesSaving:
    """A model's cost per scored row when each row's own amount decides, beside its cost when only the score does."""

    cost: float
    at_one_threshold: float
    per_row: Estimate  # the saving, which is negative where one threshold did better
    against: str  # what the other way is, in words
    money: Money

    @property
    def share(self) -> float | None:
        """The saving as a share of the cost at one threshold; None if that cost is 0."""
        return 1 - self.cost / self.at_one_threshold if self.at_one_threshold else None

    @property
    def document(self) -> dict[str, Any]:
        """The saving as plain values for JSON."""
        interval = self.per_row.interval
        return {
            "cost_at_one_threshold": self.at_one_threshold,
            "per_row": self.per_row.value,
            "interval": interval and list(interval),
            "share": self.share,
        }

    @property
    def sentence(self) -> str:
        """Says how large the saving is, and whether it could be luck."""
        if np.isclose(self.cost, self.at_one_threshold):
            return f"Using each row's own stakes costs the same here as {self.against}."
        size = "" if self.share is None else f"{wording.percent(abs(self.share))} "
        (low, high), write = self.per_row.interval or (0, 0), self.money.per_row
        return (
            f"Using each row's own stakes costs {size}{'less' if self.cost < self.at_one_threshold else 'more'} than "
            f"{self.against}: {write(self.cost)} per row against {write(self.at_one_threshold)}. The 95% interval of "
            f"the saving is {write(low)} to {write(high)}{', so it could be luck' if low <= 0 <= high else ''}."
        )


def stakes_saving(comparison: Comparison, model: ModelRun) -> StakesSaving | None:
    """What a fitted model saves on the scored rows by each row's own stakes; None where rows are not decided so.

    The other way has the same costs and any review: the thresholds for average stakes, or a budget spent by score.
    """
    own, rows = comparison.scorer, comparison.problem.split.scored
    if not own.by_row or model.error:
        return None
    alike = replace(own, decision=replace(own.decision, one_threshold=True))
    y, repeats = comparison.problem.dataset.y[rows], model.fit.result().scores_by_repeat
    costs, others = (
        np.array([way.answers(y, rows, scores, way.threshold_for(scores, rows)).costs for scores in repeats])
        for way in (own, alike)
    )
    saved = others - costs
    sums = [(saved**power).sum() / len(repeats) for power in POWERS]
    total = skewed_total(sums, len(rows), least=saved.min(), most=saved.max())
    per_row = Estimate.of(*widened(total / len(rows), own.design_effect, least=-np.inf, most=np.inf))
    against = "one pair of thresholds for all" if own.reviews else "one threshold for all"
    against = "ranking by the score alone" if own.budgeted else against
    money = comparison.experiment.money
    return StakesSaving(float(costs.mean()), float(others.mean()), per_row=per_row, against=against, money=money)
