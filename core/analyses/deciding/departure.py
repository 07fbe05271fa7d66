"""Says what it costs to keep to a budget, a minimum, a rule or a threshold set by hand, against following the costs.

A saving is told against the best rule that keeps the same limit, so a tighter limit can show a larger saving for a
worse decision. This puts both decisions on one scale. It never uses the test rows, which judge only one decision.
"""

from dataclasses import dataclass, replace

import numpy as np

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...comparison.saving import Saving, is_priced, judged_on_board, saving_on_board
from ...evaluation.saving import Judged


@dataclass(frozen=True, eq=False)
class Departure:
    """A decision that does not follow the user's costs, beside the one that does, on the scored rows."""

    saving: Saving  # of the decision that the user has made
    following: Judged  # the same model's answers, if it followed the costs

    @property
    def extra_cost(self) -> float:
        """How much more the user's decision costs, on as many cases as its saving is told for."""
        return self.saving.cases * round(float(self.following.earned.mean() - self.saving.judged.earned.mean()), 12)

    def text(self, where: str = "") -> str:
        """Compares the two decisions, in all and for each row. `where` names the rows, if that is needed."""
        saving, decision = self.saving, self.saving.judged.scorer.decision
        limit = "budget" if decision.rule == "budget" else "minimum" if decision.sets_minimum else "rule"
        said = f"{f'On {where}, keeping' if where else 'Keeping'} to this {'cut-off' if decision.by_hand else limit}"
        if not self.extra_cost:
            return f"{said} comes to the same as following the costs."
        flagged = np.mean([(each.given == 1) * self.following.weight for each in self.following.repeats])
        own, other = (float(judged.earned.mean()) for judged in (saving.judged, self.following))
        verb, sign = ("earns", 1) if decision.earns else ("costs", -1)
        direction = "more" if sign * (own - other) > 0 else "less"
        said += (
            f" {verb} about {saving.size(self.extra_cost)} {direction} on {saving.volume_text} than following the "
            f"costs, which would flag {wording.percent(float(flagged))}. That is {saving.money.per_row(sign * own)} "
            f"each, against {saving.money.per_row(sign * other)}."
        )
        rule = max(self.following.plain_rules(), key=lambda each: each.earned.mean())
        if (without_model := float(rule.earned.mean())) > own + 1e-12 and own < other:
            rule_text = replace(saving, against=rule).rule_text
            said += f" Even {rule_text} does better, at {saving.money.per_row(sign * without_model)}."
        return said


def departure_of(comparison: Comparison, model: ModelRun) -> Departure | None:
    """Sets a fitted model's decision beside the one that follows the costs; None if it is that one, or has no costs."""
    decision = comparison.experiment.decision
    if not (comparison.two_class and is_priced(comparison) and (decision.rule or decision.by_hand)):
        return None
    if (saving := saving_on_board(comparison, model)) is None:
        return None
    experiment = comparison.experiment.deciding(threshold=None, level=None)
    scorer = replace(comparison.scorer, decision=experiment.decision, tie_breakers=None)
    following = replace(comparison, experiment=experiment, scorer=scorer)
    return Departure(saving, judged_on_board(following, replace(model, choice=None)))
