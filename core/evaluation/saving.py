"""Works out what a model's answers save, against the best rule that uses no model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..data.splits import Split
from .formulas import Answers
from .hindsight import known_only_afterwards
from .intervals import Estimate
from .mean_difference import MeanDifference
from .scorer import Scorer

RuleKind = Literal[
    "flag_no_one",
    "flag_everyone",
    "review_everyone",
    "flag_at_random",
    "flag_share_at_random",
    "flag_highest_stakes",
    "flag_by_stakes",
    "review_by_stakes",
    "by_stakes_alone",
    "one_class_for_all",
]
_EITHER = np.array([[0], [1]])  # a row may be passed or flagged
CLOSE_RULES = 3  # how many of the best rules have a say in the interval


def has_costs(scorer: Scorer) -> bool:
    """Whether the user has said what mistakes cost. Otherwise each counts as 1, and no amount is money."""
    decision = scorer.decision
    if scorer.reviews:
        return True
    if not scorer.two_class:
        return decision.matrix is not None
    return bool(decision.miss_column or decision.earns or (decision.false_alarm, decision.miss) != (1, 1))


@dataclass(frozen=True, eq=False)
class PlainRule:
    """A way to decide that needs no model, with what it earns on each row. A cost is negative."""

    kind: RuleKind
    earned: np.ndarray
    given: Any = 0  # with two classes, each row's answer or everyone's; for a random one, a line for each possibility
    above: float = 0.0  # for a rule by stakes, the amount above which it acts
    answer: int = 0  # with one class for all, its code


@dataclass(frozen=True, eq=False)
class Judged:
    """A model's answers for some rows whose classes are known, with all that is needed to put a value on them."""

    scorer: Scorer
    split: Split
    y: np.ndarray  # the class of every row of the dataset
    rows: np.ndarray
    answers: Answers
    counts_catches: bool = False  # a caught positive is worth 1 and nothing else counts, as in a budget with no costs
    further: tuple[Answers, ...] = ()  # for the same rows, in the later repeats of a cross-validation

    @property
    def repeats(self) -> tuple[Answers, ...]:
        """The answers in each repeat. A figure, and each end of its interval, is the mean over them."""
        return (self.answers, *self.further)

    @property
    def weight(self) -> np.ndarray:
        """How many rows of real use each one stands for, at any expected share of positives. The mean is 1."""
        if not self.scorer.two_class:
            return np.ones(len(self.rows))
        return self.scorer.row_costs(self.answers.y == 1, self.rows).weight

    def _payoffs(self, rows: np.ndarray) -> np.ndarray:
        """With two classes, what each row earns under each answer: passed, flagged and any review, as [answer, row]."""
        truth = self.y[rows] == self.scorer.positive_index
        if self.counts_catches:
            return np.array([np.zeros(len(rows)), truth * self.scorer.row_costs(truth, rows).weight])
        payoffs = self.scorer.payoffs(truth, rows)
        each = (payoffs.if_passed, payoffs.if_flagged, payoffs.if_reviewed)
        return np.array([amounts for amounts in each if amounts is not None]) / self.scorer.stands_for(rows)

    @cached_property
    def earned(self) -> np.ndarray:
        """What the model's answer earns, as [repeat, row]. A cost is negative."""
        if not self.scorer.two_class:
            return -np.array([answers.costs for answers in self.repeats])
        return self._payoffs(self.rows)[[answers.given for answers in self.repeats], np.arange(len(self.rows))]

    def plain_rules(self) -> Iterator[PlainRule]:
        """Every rule without a model that is open to the user. Each keeps any budget, and meets any minimum."""
        decision, truth = self.scorer.decision, self.answers.y == 1
        if not (self.scorer.two_class and decision.sets_minimum):
            yield from self._any_rules()
            return
        for rule in self._any_rules():
            flagged = self.weight * (rule.given == 1)
            among = flagged.sum() if decision.rule == "precision" else self.weight[truth].sum()
            if flagged[truth].sum() >= decision.target * among - 1e-9:
                yield rule
        if decision.rule == "recall":  # flagging that share at random catches that share
            passing, flagging = self._payoffs(self.rows)
            yield PlainRule("flag_share_at_random", passing + (flagging - passing) * decision.target, _EITHER)

    def _any_rules(self) -> Iterator[PlainRule]:
        """Every rule without a model that keeps any budget, whether or not it meets a minimum."""
        scorer, rows = self.scorer, self.rows
        if not scorer.two_class:
            for code, costs in enumerate(np.transpose(scorer.costs)):
                yield PlainRule("one_class_for_all", -costs[self.answers.y], answer=code)
            if scorer.decision.review_cost is not None:
                yield PlainRule("review_everyone", np.full(len(rows), -scorer.decision.review_cost))
            return
        passing, flagging, *reviewing = self._payoffs(rows)
        allowed = min(scorer.allows(rows), len(rows)) if scorer.budgeted else len(rows)
        if not self.counts_catches:
            yield PlainRule("flag_no_one", passing)
        if allowed == len(rows):
            yield PlainRule("flag_everyone", flagging, given=1)
        else:
            yield PlainRule("flag_at_random", passing + (flagging - passing) * allowed / len(rows), _EITHER)
        yield from (PlainRule("review_everyone", earned, given=2) for earned in reviewing)
        if self._knows_stakes:
            yield from self._by_stakes(allowed)

    @property
    def _knows_stakes(self) -> bool:
        """Whether a column gives the rows' stakes, and could be read before the outcome is known."""
        train, scorer = self.split.train, self.scorer
        truth = self.y[train] == scorer.positive_index
        columns = [amounts[train] for amounts in (scorer.misses, scorer.gains) if amounts is not None]
        return bool(columns) and not any(known_only_afterwards("", amounts, truth) for amounts in columns)

    def _by_stakes(self, allowed: int) -> Iterator[PlainRule]:
        """The rules that act on the rows with most at stake. Their cuts are the best on the training rows."""
        stakes, worth = self.scorer.stakes(self.rows), self._payoffs(self.rows)
        if allowed < len(stakes):
            order = np.lexsort((self.scorer.tie_breakers[self.rows], -stakes))  # type: ignore[index]
            top = np.isin(np.arange(len(stakes)), order[:allowed])
            yield PlainRule("flag_highest_stakes", np.where(top, worth[1], worth[0]), given=1 * top)
        levels, level_of = np.unique(self.scorer.stakes(self.split.train), return_inverse=True)
        passing, *acting = self._payoffs(self.split.train)
        kinds: tuple[RuleKind, ...] = ("flag_by_stakes", "review_by_stakes")
        for answer, (kind, trained) in enumerate(zip(kinds, acting, strict=False), 1):
            # Passing the rows up to some level gains what acting on them would have lost.
            gained = np.bincount(level_of, passing - trained).cumsum()
            above = float(levels[gained.argmax()])
            if gained.max() > 0 and 0 < (stakes > above).sum() <= min(allowed, len(stakes) - 1):
                given = answer * (stakes > above)
                yield PlainRule(kind, worth[given, np.arange(len(stakes))], given=given, above=above)
        if self.scorer.by_row and not self.scorer.budgeted:  # each row's cheapest answer at the same chance for all
            chance = np.full(len(stakes), self.scorer.training_share)
            flagged, reviewed = self.scorer.flags(chance, self.rows, self.scorer.threshold)
            given = flagged + (0 if reviewed is None else 2 * reviewed)
            yield PlainRule("by_stakes_alone", worth[given, np.arange(len(stakes))], given=given)

    def lead_over(self, other: np.ndarray, given: Any) -> Estimate:
        """How much more the model earns per row than another way, whose answers `given` earn `other`, row for row.

        Rows that belong together count as one piece of evidence.
        """
        leads, scorer, groups = self.earned - other, self.scorer, self.split.groups_of(self.rows)
        value, worst = float(leads.mean().round(12)), float(np.max(scorer.costs))
        if scorer.two_class:
            worst, truth = float(np.ptp(self._payoffs(self.rows), axis=0).max()), self.answers.y == 1
            row_costs = scorer.row_costs(truth, self.rows)
            if settled := max(row_costs.stratified, row_costs.reweighted):  # that much of the class mix is no luck
                positives, negatives = (leads[:, side].mean(axis=1, keepdims=True) for side in (truth, ~truth))
                by_class = np.where(truth, positives, negatives) - leads.mean(axis=1, keepdims=True)
                leads = leads - (1 - np.sqrt(1 - settled)) * by_class
        each = [MeanDifference.of(repeat, worst, groups) for repeat in leads]
        within = self._possible_leads(given) if scorer.two_class and scorer.decision.stake_columns else None
        low, high = np.mean([one.interval_within(*within) if within else one.interval for one in each], axis=0)
        return Estimate(value, (min(float(low), value), max(float(high), value)))

    def _possible_leads(self, given: Any) -> tuple[float, float]:
        """What the model would lose, and what it would gain, on a typical row where the outcome could make it do so.

        The largest stake is no measure of that, since both ways may act alike on every row that has much at stake.
        Each size is a root mean square, over both outcomes of the rows to which the two ways give different answers.
        """
        decision, truth, places = self.scorer.decision, self.answers.y == 1, np.arange(len(self.rows))
        nothing, review = np.zeros(len(places)), np.full(len(places), decision.review_cost or 0.0)
        if_negative = np.array([nothing, nothing + decision.false_alarm, review]) * self.weight[~truth].mean()
        if_positive = np.array([self.scorer.stakes(self.rows).clip(0), nothing, review]) * self.weight[truth].mean()
        own = np.array([answers.given for answers in self.repeats])[:, None]
        leads = np.array([losses[given, places] - losses[own, places] for losses in (if_negative, if_positive)])
        slip = min(decision.false_alarm, decision.review_cost or np.inf)  # that is possible even if no answers differ
        lost, gained = (np.append(leads[side], slip) for side in (leads < 0, leads > 0))
        return -float(np.sqrt(np.mean(lost**2))), float(np.sqrt(np.mean(gained**2)))


def best_saving(judged: Judged) -> tuple[PlainRule, Estimate]:
    """The rule without a model that does best on the judged rows, and what the model saves per row against it.

    On other rows a close rival could be the best, so each end of the interval is the least among the close rules'.
    """
    rules = sorted(judged.plain_rules(), key=lambda rule: -rule.earned.mean().round(12))[:CLOSE_RULES]
    leads = [judged.lead_over(rule.earned, rule.given) for rule in rules]
    low, high = np.min([lead.interval for lead in leads if lead.interval], axis=0)
    return rules[0], Estimate(leads[0].value, (float(low), float(high)))
