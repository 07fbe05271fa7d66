"""The ways of saying whom to flag, each named for what the user knows, and the edits that switch between them."""

from dataclasses import replace
from typing import Literal, cast

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...evaluation.decision import Decision
from ...evaluation.saving import has_costs
from ...evaluation.thresholds import RULES, Rule
from ...experiment.settings import Experiment

Way = Literal["mistakes", "contact", "budget", "minimum", "other"]

WAYS: dict[Way, str] = {
    "mistakes": "What mistakes cost",
    "contact": "What a contact costs and a success is worth",
    "budget": "How many we can call, such as 10%",
    "minimum": "A precision or recall to reach",
    "other": "By hand, or another rule",
}
BY_HAND = "hand"
OTHER_RULES = {BY_HAND: "By hand"} | {str(rule): RULES[cast(Rule, rule)] for rule in ("cost", "f1", "youden")}


def way_of(decision: Decision) -> Way:
    """The way by which a decision sets its threshold. The costs are that way only while the threshold follows them."""
    if decision.rule == "budget":
        return "budget"
    if decision.sets_minimum:
        return "minimum"
    if decision.rule or decision.by_hand:
        return "other"
    return "contact" if decision.contact else "mistakes"


def taking(experiment: Experiment, way: Way, comparison: Comparison, model: ModelRun) -> Experiment:
    """The experiment with its threshold set in another way. The costs stay, since they still price the result."""
    if way in ("mistakes", "contact"):
        return in_terms_of(experiment.deciding(threshold=None, level=None), contact=way == "contact")
    rule = {"budget": "budget", "minimum": "recall", "other": BY_HAND}[way]
    return by_rule(experiment, rule, comparison=comparison, model=model)


def in_terms_of(experiment: Experiment, contact: bool) -> Experiment:
    """The experiment with its costs restated as those of a contact and a success, or else of mistakes."""
    return replace(experiment, decision=experiment.decision.in_terms_of(contact))


def by_rule(experiment: Experiment, rule: str, comparison: Comparison, model: ModelRun) -> Experiment:
    """The experiment with its threshold picked by a rule, which ends any review.

    `BY_HAND` starts from where the model stands.
    """
    if rule != BY_HAND:
        return experiment.deciding(rule=rule, level=None, review_cost=None)
    threshold = comparison.threshold if model.error else comparison.cut_off_of(model)
    if model.raw_cut_off is None:
        threshold = min(max(threshold, 0.0), 1.0)  # a budget's cut-off can lie just outside
    return experiment.deciding(threshold=threshold, level=None)


def costs_overruled(comparison: Comparison) -> str:
    """Warns that the user has given costs, and that a threshold set by hand departs from them; otherwise empty."""
    scorer, decision = comparison.scorer, comparison.experiment.decision
    if not (decision.by_hand and has_costs(scorer)):
        return ""
    said = "The threshold was set by hand, so it does not follow your costs."
    if comparison.problem.has_raw_scores or decision.stake_columns:
        return said
    cheapest, in_force = (scorer.cost_threshold,), (comparison.threshold,)
    wanted, held = (
        " and ".join(dict.fromkeys(map(wording.threshold, thresholds)))
        for thresholds in ((scorer.cheapest_pair, scorer.pair) if scorer.reviews else (cheapest, in_force))
    )
    return "" if wanted == held else f"{said} They call for {wanted}."
