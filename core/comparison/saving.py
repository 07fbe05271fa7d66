"""Says what a model saves in all, in the user's currency and for their volume, against using no model."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from .. import wording
from ..evaluation.intervals import Estimate
from ..evaluation.saving import Judged, PlainRule, best_saving, has_costs
from ..experiment.money import Money, Volume
from ..models.budget import allowed
from .comparison import Comparison
from .model_run import ModelRun
from .paired_tests import answers_of

USUAL_CASES = 1000  # that a saving is told for, where the user has given no volume
Unit = Literal["costs", "mistakes", "catches"]
# For each unit, the words around an amount that is in the model's favour, and around one that is not.
_AMOUNTS = {
    "costs": ("a saving of {}", "a loss of {}"),
    "mistakes": ("{} fewer mistakes", "{} more mistakes"),
    "catches": ("{} more caught", "{} fewer caught"),
}


def is_priced(comparison: Comparison) -> bool:
    """Whether amounts may be spoken of as money: the user has given costs, or has named a currency for costs of 1."""
    return has_costs(comparison.scorer) or bool(comparison.experiment.money.currency)


def is_wanted(comparison: Comparison) -> bool:
    """Whether the user has given any of the terms that a saving is told in."""
    return is_priced(comparison) or comparison.experiment.money.volume is not None


def counts_catches(comparison: Comparison) -> bool:
    """Whether all that counts is how many positives are caught, as under a budget with no costs."""
    return comparison.scorer.budgeted and not is_priced(comparison)


def budget_share(comparison: Comparison) -> float | None:
    """The share of the user's volume that a budget in rows comes to; None unless they have given both."""
    top, volume = comparison.experiment.decision.top, comparison.experiment.money.volume
    return min(top / volume.count, 1.0) if comparison.scorer.budgeted and top and volume else None


def judged_on_board(comparison: Comparison, model: ModelRun) -> Judged:
    """A fitted model's answers for the scored rows. A budget in rows flags the share that it would of the volume."""
    scorer, problem = comparison.scorer, comparison.problem
    rows, y, repeats = problem.split.scored, problem.dataset.y, comparison.each_repeat(model)
    if (share := budget_share(comparison)) is None:
        first, *further = (answers_of(each, run) for each, run in repeats)
    else:
        level = max(allowed(share, None, len(rows)), 1) / len(rows)
        scorer = replace(scorer, decision=replace(scorer.decision, top=None, level=level))
        scores = (run.fit.result().scores for _, run in repeats)
        first, *further = (scorer.answers(y[rows], rows, each, scorer.threshold_for(each, rows)) for each in scores)
    catches = counts_catches(comparison)
    return Judged(scorer, problem.split, y, rows=rows, answers=first, counts_catches=catches, further=tuple(further))


@dataclass(frozen=True, eq=False)
class Saving:
    """What a model saves against the best rule without one. It is negative where the model does worse."""

    judged: Judged
    against: PlainRule
    per_case: Estimate
    money: Money
    unit: Unit
    budget_note: str = ""  # how a budget in rows was read

    @property
    def cases(self) -> int:
        """How many cases the totals are for."""
        return self.money.volume.count if self.money.volume else USUAL_CASES

    @property
    def total(self) -> float:
        """The saving on all those cases."""
        return self.cases * (self.per_case.value or 0.0)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the total."""
        low, high = self.per_case.interval or (0.0, 0.0)
        return self.cases * low, self.cases * high

    @property
    def is_unclear(self) -> bool:
        """Whether chance alone could account for the difference."""
        return self.interval[0] <= 0 <= self.interval[1]

    @property
    def volume_text(self) -> str:
        """The cases that the totals are for, as in "20,000 customers a month"."""
        period = self.money.volume.period if self.money.volume else ""
        return f"{self.cases:,} {self.money.cases} {period}".strip()

    @property
    def rule_text(self) -> str:
        """The best rule without a model, as something that one does: "flagging none of them"."""
        rule, scorer = self.against, self.judged.scorer
        return {
            "flag_no_one": "flagging none of them",
            "flag_everyone": "flagging them all",
            "review_everyone": "having a person review them all",
            "flag_at_random": "flagging as many at random",
            "flag_highest_stakes": "flagging the same number, starting from the largest stake",
            "flag_share_at_random": f"flagging {wording.percent(scorer.decision.target)} of them at random",
            "flag_by_stakes": f"flagging all with over {self.money.amount(rule.above)} at stake",
            "review_by_stakes": f"having a person review all with over {self.money.amount(rule.above)} at stake",
            "by_stakes_alone": "deciding each by its stakes alone",
            "one_class_for_all": f"answering '{scorer.shown_classes[rule.answer]}' for them all",
        }[rule.kind]

    def size(self, total: float) -> str:
        """The size of a total, without its sign, to the three digits that an estimate can bear."""
        rounded = float(f"{abs(total):.3g}")
        if self.unit == "costs":
            in_whole_units = self.money.currency and 10 <= rounded < 100  # 12.3 would be written as 12.30
            return self.money.amount(round(abs(total)) if in_whole_units else rounded)
        return wording.amount(round(rounded) if rounded >= 1 else float(f"{rounded:.1g}"))

    def signed(self, total: float) -> str:
        """A total with its direction in words, as in "a loss of €300" or "12 fewer mistakes"."""
        return _AMOUNTS[self.unit][total < 0].format(self.size(total))

    @property
    def headline(self) -> str:
        """Says what the model saves or loses in all."""
        size, worse = self.size(self.total), self.total < 0
        if not self.total:
            outcome = "does no better than"
        elif self.unit == "costs":
            unit = "" if self.money.currency else ", in the unit of the costs,"
            outcome = f"{'makes a loss of' if worse else 'saves'} about {size}{unit} against"
        elif self.unit == "mistakes":
            outcome = f"makes about {self.signed(self.total)} than"
        else:
            outcome = f"catches about {size} {'fewer' if worse else 'more'} '{self.judged.scorer.shown_positive}' than"
        return f"On {self.volume_text}, the model {outcome} the best rule that uses no model."

    @property
    def about_rule(self) -> str:
        """Names the rule that the headline speaks of."""
        scorer, lead = self.judged.scorer, "That"
        if scorer.budgeted:
            lead = "Within the budget, that"
        elif scorer.two_class and scorer.decision.sets_minimum:
            lead = "Among those that meet the minimum, that"
        return f"{lead} rule is {self.rule_text}."

    @property
    def range_text(self) -> str:
        """The interval in words, as in "from a loss of €300 to a saving of €1,200"."""
        low, high = self.interval
        if self.is_unclear:
            return f"from {self.signed(low)} to {self.signed(high)}"
        near, far = sorted((low, high), key=abs)
        return _AMOUNTS[self.unit][high < 0].format(f"{self.size(near)} to {self.size(far)}")

    @property
    def interval_text(self) -> str:
        """The interval in words, with a warning if chance alone could account for the saving."""
        return self.range_text + (", so it could be luck" if self.is_unclear and self.total else "")

    @property
    def sentences(self) -> list[str]:
        """The headline, its rule, its interval, and how any budget in rows was read."""
        said = [self.headline, self.about_rule, f"The 95% interval is {self.interval_text}.", self.budget_note]
        return [sentence for sentence in said if sentence]

    @property
    def document(self) -> dict[str, Any]:
        """The saving as plain values, for output as JSON."""
        return {
            "total": self.total,
            "interval": list(self.interval),
            "per_case": self.per_case.value,
            "cases": self.cases,
            "period": (self.money.volume and self.money.volume.period) or None,
            "unit": self.unit,
            "currency": self.money.currency or None,
            "against": self.against.kind,
            "message": " ".join(self.sentences),
        }


def saving_of(judged: Judged, money: Money) -> Saving | None:
    """What these answers save, in the user's terms; None if the rows are all of one class, and so cannot show it."""
    if len(np.unique(judged.answers.y)) < 2:
        return None
    if judged.scorer.budgeted and judged.scorer.decision.top:  # these rows had the whole budget, and more would not
        rows = round(len(judged.rows) * judged.scorer.stands_for(judged.rows))
        money = replace(money, volume=Volume(rows, money.cases))
    unit: Unit = "catches" if judged.counts_catches else "mistakes"
    unit = "costs" if has_costs(judged.scorer) or money.currency else unit
    return Saving(judged, *best_saving(judged), money=money, unit=unit)


def saving_on_board(comparison: Comparison, model: ModelRun) -> Saving | None:
    """What a model saves on the scored rows; None if it failed, or if they cannot show it."""
    saving = None if model.error else saving_of(judged_on_board(comparison, model), comparison.experiment.money)
    if saving is None or (share := budget_share(comparison)) is None:
        return saving
    top, counted = comparison.experiment.decision.top, wording.percent(saving.judged.scorer.decision.target)
    note = f"The budget of {top:,} is taken to be out of those {saving.cases:,}, which is {wording.percent(share)}."
    if counted != wording.percent(share):
        note += f" The nearest share that the data can show is {counted}, and the figures are for that."
    return replace(saving, budget_note=note)
