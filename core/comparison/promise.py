"""Says what a rule for a minimum precision or recall can promise about new rows, and what that promise costs."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from .. import wording
from ..errors import counted
from ..evaluation.minimum import Margin
from .comparison import Comparison
from .model_run import ModelRun

# Only "promised" allows the words "at least". "later_rows" is a split by date, "refuted" is what the scored rows
# clearly deny, and "borrowed" is a shared threshold.
Standing = Literal["promised", "too_few_rows", "later_rows", "refuted", "borrowed", "no_margin"]


@dataclass(frozen=True)
class Promise:
    """A model's minimum precision or recall, and how far it can be relied on for new rows."""

    metric: str  # "precision" or "recall"
    level: float
    confidence: float  # 0 where the user asked for no margin
    standing: Standing
    margin: Margin | None = None  # None where the threshold has no margin, or is another model's
    short_on: str = ""  # if the scored rows fall short of the level, a clause that says what they give

    @property
    def holds(self) -> bool:
        """Whether the level is promised, with the confidence, for new rows that are like the training rows."""
        return self.standing == "promised"

    @property
    def rows_needed(self) -> int | None:
        """About how many training rows would allow the promise; None if these do, or if no number would."""
        if self.margin is None or self.margin.growth is None:
            return None
        rows = self.margin.growth * self.margin.rows
        step = 10 ** max(int(math.log10(rows)) - 1, 0)
        return step * math.ceil(rows / step - 1e-9)

    @property
    def claim(self) -> str:
        """Says what is promised, or why nothing is and what would help."""
        minimum = f"a {self.metric} of at least {self.level:g}"
        sure = f"{100 * self.confidence:.6g}% confidence"
        match self.standing:
            case "promised":
                luck = f" The {self.short_on}, but chance can explain that." if self.short_on else ""
                return f"On new rows like these, it has {minimum}, with {sure}.{luck}"
            case "refuted":
                return (
                    f"The training rows showed {minimum}, but the {self.short_on}, which is too far short to be "
                    "chance. So it is not promised."
                )
            case "later_rows":
                return (
                    f"The threshold gives {minimum} with {sure} only while rows stay like the earlier ones. Nothing "
                    "can be promised about later rows, so keep checking it."
                )
            case "borrowed":
                return f"Its threshold was picked for another model, so {minimum} is not promised for this one."
            case "no_margin":
                return f"The threshold has no margin, so on new rows {minimum} may well fail."
        return f"{self._too_few(f'{minimum} with {sure}')} It takes the threshold that comes nearest."

    def _too_few(self, wanted: str) -> str:
        assert self.margin is not None
        rows, positives, growth = self.margin.rows, self.margin.positives, self.margin.growth
        if growth is None:
            return f"No number of rows like these could promise {wanted}. Ask for less."
        more = math.ceil(growth * positives - 1e-9)
        return (
            f"{counted(rows, 'training row')} with {counted(positives, 'positive')} are too few to promise {wanted}. "
            f"About {self.rows_needed:,} rows with {more:,} positives would do, if the model did as well on them."
        )

    @property
    def price(self) -> str:
        """Says what the margin costs in the other metric, on the rows that picked it; empty without a margin."""
        if self.margin is None:
            return ""
        other = "recall" if self.metric == "precision" else "precision"
        plain, cautious = self.margin.plain, self.margin.cautious
        if plain.threshold == cautious.threshold:
            return f"The margin costs no {other} here, since it leaves the threshold where it was."

        def change(name: str) -> str:
            return f"{name} from {wording.number(getattr(plain, name))} to {wording.number(getattr(cautious, name))}"

        return (
            f"The margin moves the threshold from {wording.threshold(plain.threshold)} to "
            f"{wording.threshold(cautious.threshold)}. On the training rows that picked it, that takes "
            f"{change(self.metric)}, and {change(other)}."
        )

    @property
    def document(self) -> dict[str, Any]:
        """The promise as plain values for JSON."""
        margin = self.margin
        return {
            "metric": self.metric,
            "level": self.level,
            "confidence": self.confidence,
            "holds": self.holds,
            "standing": self.standing,
            "rows_needed": self.rows_needed,
            "with_margin": asdict(margin.cautious) if margin else None,
            "without_margin": asdict(margin.plain) if margin else None,
            "text": f"{self.claim} {self.price}".strip(),
        }


def promise_of(comparison: Comparison, model: ModelRun) -> Promise | None:
    """What the rule promises for a fitted model; None unless a rule for a minimum picked its threshold."""
    decision = comparison.experiment.decision
    if not decision.sets_minimum or model.choice is None or model.error:
        return None
    margin = model.choice.result().margin
    standing: Standing = "promised"
    if comparison.shares_threshold and model.slot != comparison.chosen.slot:
        standing, margin = "borrowed", None
    elif margin is None:
        standing = "no_margin"
    elif not margin.shown:
        standing = "too_few_rows"
    elif comparison.problem.split.in_time:
        standing = "later_rows"
    promise = Promise(str(decision.rule), decision.target, decision.confidence, standing=standing, margin=margin)
    return _checked(promise, comparison, model) if promise.holds else promise


def _checked(promise: Promise, comparison: Comparison, model: ModelRun) -> Promise:
    """Sets a promise against the scored rows, and withdraws it if even their interval falls short of the level."""
    split, reweighted = comparison.problem.split, comparison.experiment.decision.prevalence is not None
    if split.selected or split.mode == "train" or (reweighted and promise.metric == "precision"):
        return promise  # these rows do not stand for the new ones
    seen = comparison.measures(model).estimates[promise.metric]
    if seen.value is None or seen.interval is None or seen.value >= promise.level:
        return promise
    short_on = f"{split.scored_name} rows give {wording.number(seen.value)} ({wording.span(seen.interval)})"
    return replace(promise, short_on=short_on, standing="refuted" if seen.interval[1] < promise.level else "promised")


def shortfall(comparison: Comparison, model: ModelRun) -> tuple[str, ...]:
    """A note for a model's card if its rows are too few for the promise that was asked for."""
    decision, margin = comparison.experiment.decision, model.choice.result().margin if model.choice else None
    if margin is None or margin.shown:
        return ()
    return (Promise(str(decision.rule), decision.target, decision.confidence, "too_few_rows", margin=margin).claim,)
