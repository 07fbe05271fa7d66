"""Works out what a model's answers save, against the best rule that uses no model."""

from .scorer import Scorer


def has_costs(scorer: Scorer) -> bool:
    """Whether the user has said what mistakes cost. Otherwise each counts as 1, and no amount is money."""
    decision = scorer.decision
    if scorer.reviews:
        return True
    if not scorer.two_class:
        return decision.matrix is not None
    return bool(decision.miss_column or decision.earns or (decision.false_alarm, decision.miss) != (1, 1))
