"""Turns scores into decisions and costs, for one positive class."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..data.splits import Split
from ..data.table import Table
from ..errors import InputError, counted
from ..models.budget import cut_offs, draw_tie_breakers, untied
from .decision import Decision
from .formulas import Answers, are_probabilities
from .gains import GAINS, Payoffs, gains
from .intervals import Estimate
from .metrics import BRIER_PARTS, Measures, many_class, many_class_answers, two_class, two_class_answers
from .sweep import Nested, RowCosts
from .thresholds import rows_allowed

ONE_CLASS = "It is about one positive class."


@dataclass(frozen=True, eq=False)
class Scorer:
    """A decision as it applies to one dataset, which turns any model's scores into answers, costs and metrics."""

    decision: Decision
    classes: tuple[str, ...]  # the board's, in the order of its confusion matrices
    shown_classes: tuple[str, ...]  # the same, as a person reads them
    positive: str
    positive_index: int  # the positive class's code in the dataset
    two_class: bool
    misses: np.ndarray | None  # what missing each row costs, where a column says
    mean_miss: float
    training_share: float  # of positives
    pool: int = 0  # the rows from which the parts were picked class by class, if they were
    design_effect: float = 1.0
    whole_share: float | None = None  # of positives among all the scored rows, where it scores a part of them
    gains: np.ndarray | None = None  # what catching each row earns, where a column says
    mean_gain: float = 0.0
    tie_breakers: np.ndarray | None = None  # under a budget, what orders the rows whose scores tie
    sample_weights: np.ndarray | None = None  # in a sample of a large table, how many rows each one stands for

    def stands_for(self, rows: np.ndarray) -> float:
        """How many rows of the table each of these stands for, on average."""
        return 1.0 if self.sample_weights is None or not len(rows) else float(self.sample_weights[rows].mean())

    def allows(self, rows: np.ndarray) -> int:
        """How many of these rows the budget flags."""
        return rows_allowed(self.decision.target, self.decision.top, len(rows), stands_for=self.stands_for(rows))

    @property
    def budgeted(self) -> bool:
        """Whether a budget of rows, and not a fixed threshold, decides which rows are flagged."""
        return self.tie_breakers is not None

    def decisive(self, score: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The positive class's scores, as they are set against a threshold. Under a budget none of them tie."""
        return score if self.tie_breakers is None or not len(rows) else untied(score, self.tie_breakers[rows])

    def threshold_for(self, scores: np.ndarray, rows: np.ndarray) -> float:
        """The cut-off that keeps a budget on these rows; or, without one, the threshold in force."""
        if not self.budgeted:
            return self.threshold
        score = self.decisive(scores[:, self.positive_index], rows)
        return float(cut_offs(score, np.array([self.allows(rows)]))[0])

    def for_part_of(self, truth: np.ndarray) -> "Scorer":
        """The scorer for a subset of the rows whose outcomes are `truth`. No split has settled a subset's class mix."""
        return replace(self, pool=0, whole_share=float(truth.mean()))

    @property
    def shown_positive(self) -> str:
        """The positive class as a person reads it, such as "Churn: Yes"."""
        return self.shown_classes[self.classes.index(self.positive)]

    @property
    def positive_first(self) -> bool:
        """Whether the positive class is the first of the board's two classes."""
        return self.two_class and self.classes[0] == self.positive

    @property
    def matrix(self) -> np.ndarray | None:
        """With three or more classes, the cost of each true class when each class is predicted."""
        return None if self.two_class or self.decision.matrix is None else np.array(self.decision.matrix, dtype=float)

    @property
    def costs(self) -> tuple[tuple[float, ...], ...]:
        """The user's cost matrix, or else the one in which every mistake costs 1."""
        return self.decision.matrix or tuple(map(tuple, (1 - np.eye(len(self.classes))).tolist()))

    @property
    def cost_threshold(self) -> float:
        """t*: above this probability, flagging a row is expected to cost less than passing it."""
        false_alarm, miss = self.decision.false_alarm, max(self.mean_miss + self._net(self.mean_gain), 0)
        if (expected := self.decision.prevalence) is not None and 0 < self.training_share < 1:
            # The probabilities were learnt at the training share, so the costs carry the shift to the real one.
            false_alarm *= (1 - expected) / (1 - self.training_share)
            miss *= expected / self.training_share
        return false_alarm / (false_alarm + miss)

    @property
    def threshold(self) -> float:
        """The threshold for probabilities, unless a rule picks one: the user's, or else t*."""
        return self.cost_threshold if self.typed_threshold is None else self.typed_threshold

    @property
    def typed_threshold(self) -> float | None:
        """The user's threshold for probabilities. One outside 0 to 1 is meant for a score on a scale of its own."""
        typed = self.decision.threshold
        return typed if typed is not None and 0 <= typed <= 1 else None

    def _net(self, gain: Any) -> Any:
        return gain - self.decision.false_alarm if self.decision.contact else gain

    def _stakes(self, truth: np.ndarray, rows: np.ndarray) -> tuple[Any, Any]:
        """What missing each of these rows costs, and what catching it earns."""
        decision, found = self.decision, []
        for amounts, mean, column, what in (
            (self.misses, self.mean_miss, decision.miss_column, "a miss costs"),
            (self.gains, self.mean_gain, decision.gain_column, "a caught row earns"),
        ):
            found.append(amounts[rows] if amounts is not None and len(rows) else mean)
            if np.any(bad := truth & ~(np.asarray(found[-1]) >= 0)):
                raise InputError(
                    f"'{column}' is negative or missing in {counted(int(bad.sum()), 'positive row')}, "
                    f"so it cannot say what {what}. Correct it, or choose another column."
                )
        return found[0], self._net(found[1])

    def row_costs(self, truth: np.ndarray, rows: np.ndarray) -> RowCosts:
        """What each of these rows costs if it is decided wrongly.

        A miss also costs the gain that it forgoes. `rows` is empty for a sample that is not part of the dataset.
        """
        decision, miss = self.decision, np.maximum(sum(self._stakes(truth, rows)), 0)
        stratified = 1 - len(rows) / self.pool if self.pool and len(rows) else 0
        row_costs = RowCosts.of(
            truth,
            decision.false_alarm,
            miss,
            prevalence=decision.prevalence,
            stratified=stratified,
            whole_share=self.whole_share,
        )
        return replace(row_costs, design_effect=self.design_effect)

    def payoffs(self, truth: np.ndarray, rows: np.ndarray) -> Payoffs:
        """What each of these rows earns. A sample's amounts are scaled, so that their totals estimate the whole's."""
        (miss, gain), weight = self._stakes(truth, rows), self.row_costs(truth, rows).weight * self.stands_for(rows)
        flagging, passing = np.where(truth, gain, -self.decision.false_alarm), np.where(truth, -miss, 0)
        return Payoffs(weight * flagging, weight * passing, self.design_effect)

    def measure(
        self,
        y: np.ndarray,
        rows: np.ndarray,
        scores: np.ndarray,
        threshold: float | None = None,
        nested: Nested | None = None,
    ) -> Measures:
        """Every metric for rows of these classes with these probabilities, and with any `nested` answers for them."""
        if not self.two_class:
            measures, nothing = many_class(y, scores, self.matrix, self.design_effect), Estimate(None, reason=ONE_CLASS)
            return replace(measures, estimates=measures.estimates | dict.fromkeys((*GAINS, *BRIER_PARTS), nothing))
        truth, score = y == self.positive_index, scores[:, self.positive_index]
        at, decisive = self.threshold if threshold is None else threshold, self.decisive(score, rows)
        if nested is not None:
            decisive = np.where(nested.flagged, at + 1, at - 1)
        measures = two_class(truth, score, threshold=at, row_costs=self.row_costs(truth, rows), decisive=decisive)
        found = gains(truth, decisive, np.array([at]), self.payoffs(truth, rows))
        if not are_probabilities(score):
            found["net_benefit"][:] = np.nan
        further = {name: Estimate.of(*found[name][:, 0], reason=reason) for name, reason in GAINS.items()}  # type: ignore[misc]
        confusion = measures.confusion[::-1, ::-1] if self.positive_first else measures.confusion
        return Measures(confusion, measures.estimates | further)

    def answers(self, y: np.ndarray, rows: np.ndarray, scores: np.ndarray, threshold: float | np.ndarray) -> Answers:
        """A model's decisions on these rows and their costs, in the form that the metrics' formulas take.

        There is one threshold for all the rows, or one for each.
        """
        if not self.two_class:
            return many_class_answers(y, scores, self.matrix)
        truth, flagged = y == self.positive_index, self.decisive(scores[:, self.positive_index], rows) > threshold
        return two_class_answers(truth, flagged, scores[:, self.positive_index], self.row_costs(truth, rows))

    def board_codes(self, y: np.ndarray) -> np.ndarray:
        """Each row's position among the board's classes."""
        return ((y == self.positive_index) != self.positive_first).astype(int) if self.two_class else y


def scorer_for(decision: Decision, dataset: Dataset, split: Split, table: Table, seed: int = 0) -> Scorer:
    """Applies a decision to a dataset and its split. Raises InputError where the decision does not suit the data."""
    if dataset.labels is not None:
        positive_index = 1
    elif decision.positive is not None:
        positive_index = dataset.code(decision.positive)
    elif len(dataset.classes) > 2 and not (decision.against_rest or dataset.score_columns):
        positive_index = dataset.class_to_draw()
    else:
        positive_index = split.default_positive(dataset)
    classes, shown, positive = dataset.classes, dataset.shown_classes, dataset.classes[positive_index]
    binary = len(classes) == 2 or decision.against_rest or bool(dataset.score_columns)
    if binary and len(classes) > 2:
        classes, name = (f"not {positive}", positive), shown[positive_index]
        shown = (name.removesuffix(positive) + classes[0], name)
    if not binary and decision.matrix is not None and len(decision.matrix) != len(classes):
        raise InputError(f"The cost matrix has {len(decision.matrix)} rows, and there are {len(classes)} classes.")
    truth = dataset.y[split.train] == positive_index
    pool = (split.drawn_from.total if split.drawn_from else len(dataset.y)) * split.stratified
    scorer = Scorer(
        decision=decision,
        classes=classes,
        shown_classes=shown,
        positive=positive,
        positive_index=positive_index,
        two_class=binary,
        misses=None,
        mean_miss=decision.miss,
        training_share=float(truth.mean()),
        pool=pool,
        design_effect=split.design_effect,
        sample_weights=_sample_weights(split, len(dataset.y)),
    )
    if not binary:
        return scorer
    tie_breakers = tie_breakers_of(dataset, table, seed) if decision.rule == "budget" else None
    misses, earnings = (_amounts(name, dataset, table) for name in (decision.miss_column, decision.gain_column))
    scorer = replace(scorer, misses=misses, gains=earnings, mean_gain=decision.gain, tie_breakers=tie_breakers)
    if misses is None and earnings is None:
        return scorer

    scorer.row_costs(dataset.y[split.unsealed] == positive_index, split.unsealed)
    if misses is not None:
        scorer = replace(scorer, mean_miss=float(misses[split.train][truth].mean()))
    if earnings is not None:
        scorer = replace(scorer, mean_gain=float(earnings[split.train][truth].mean()))
    if not scorer.cost_threshold < 1:
        cause = "is 0 in every positive row, so a miss would cost nothing"
        if decision.contact:
            cause = "is on average no more than a contact costs, so no one is worth contacting"
        raise InputError(f"'{decision.gain_column or decision.miss_column}' {cause}. Choose another column.")
    return scorer


def _sample_weights(split: Split, rows: int) -> np.ndarray | None:
    """How many rows of the table each row of a sample stands for. Test rows are never sampled, so theirs is 1."""
    if split.drawn_from is None:
        return None
    weights = np.ones(rows)
    weights[split.train] = split.drawn_from.train / len(split.train)
    weights[split.scored] = split.stands_for
    return weights


def tie_breakers_of(dataset: Dataset, table: Table, seed: int) -> np.ndarray:
    """One random number for each row, which breaks ties under a budget.

    They are drawn for the whole table, so that no split or sample changes a row's number.
    """
    return draw_tie_breakers(len(table.frame), seed)[dataset.features.index]


def _amounts(column: str | None, dataset: Dataset, table: Table) -> np.ndarray | None:
    if column is None:
        return None
    amounts = table.frame.loc[dataset.features.index, table.column(column).name]
    if amounts.dtype.kind != "f":
        raise InputError(f"'{amounts.name}' does not hold numbers, so it cannot give a cost or a gain. Choose another.")
    return amounts.to_numpy()
