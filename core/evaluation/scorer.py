"""Turns scores into decisions and costs, for one positive class."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.dataset import Dataset
from ..data.splits import Split
from ..data.table import Table
from ..errors import InputError, counted
from .decision import Decision
from .metrics import Measures, decide, many_class, two_class
from .resampling import Answers
from .sweep import RowCosts


@dataclass(frozen=True, eq=False)
class Scorer:
    decision: Decision
    classes: tuple[str, ...]  # the board's, in the order of its confusion matrices
    positive: str
    positive_index: int  # the positive class's code in the dataset
    two_class: bool
    misses: np.ndarray | None  # what missing each row costs, where a column says
    mean_miss: float
    training_share: float  # of positives
    pool: int = 0  # the rows from which the parts were picked class by class, if they were
    design_effect: float = 1.0
    whole_share: float | None = None  # of positives among all the scored rows, where it scores a part of them

    def for_part_of(self, truth: np.ndarray) -> "Scorer":
        """For some of these rows, whose class mix no split has settled."""
        return replace(self, pool=0, whole_share=float(truth.mean()))

    @property
    def positive_first(self) -> bool:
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
        false_alarm, miss = self.decision.false_alarm, self.mean_miss
        if (expected := self.decision.prevalence) is not None and 0 < self.training_share < 1:
            # The probabilities were learnt at the training share, so the costs carry the shift to the real one.
            false_alarm *= (1 - expected) / (1 - self.training_share)
            miss *= expected / self.training_share
        return false_alarm / (false_alarm + miss)

    @property
    def threshold(self) -> float:
        """The threshold in force, unless a rule picks one from each model's scores."""
        return self.cost_threshold if self.decision.threshold is None else self.decision.threshold

    def row_costs(self, truth: np.ndarray, rows: np.ndarray) -> RowCosts:
        """`rows` is empty for a sample that is not part of the dataset."""
        miss = self.misses[rows] if self.misses is not None and len(rows) else self.mean_miss
        if np.any(bad := truth & ~(np.asarray(miss) >= 0)):
            raise InputError(
                f"'{self.decision.miss_column}' is negative or missing in {counted(int(bad.sum()), 'positive row')}, "
                "so it cannot say what a miss costs. Correct it, or choose another column."
            )
        stratified = 1 - len(rows) / self.pool if self.pool and len(rows) else 0
        decision = self.decision
        row_costs = RowCosts.of(truth, decision.false_alarm, miss, decision.prevalence, stratified, self.whole_share)
        return replace(row_costs, design_effect=self.design_effect)

    def measure(self, y: np.ndarray, rows: np.ndarray, scores: np.ndarray, threshold: float | None = None) -> Measures:
        """Every metric for rows of these classes with these probabilities."""
        if not self.two_class:
            return many_class(y, scores, self.matrix, self.design_effect)
        truth = y == self.positive_index
        at = self.threshold if threshold is None else threshold
        measures = two_class(truth, scores[:, self.positive_index], at, self.row_costs(truth, rows))
        return replace(measures, confusion=measures.confusion[::-1, ::-1]) if self.positive_first else measures

    def answers(self, y: np.ndarray, rows: np.ndarray, scores: np.ndarray, threshold: float) -> Answers:
        if not self.two_class:
            predicted = decide(scores, self.matrix)
            costs = (predicted != y).astype(float) if self.matrix is None else self.matrix[y, predicted]
            return Answers(y, predicted, scores, costs)
        truth, flagged = y == self.positive_index, scores[:, self.positive_index] > threshold
        row_costs = self.row_costs(truth, rows)
        costs = (truth != flagged) * row_costs.wrong * row_costs.weight
        return Answers(truth.astype(int), flagged.astype(int), scores[:, [self.positive_index]], costs)

    def board_codes(self, y: np.ndarray) -> np.ndarray:
        """Each row's position among the board's classes."""
        return ((y == self.positive_index) != self.positive_first).astype(int) if self.two_class else y


def scorer_for(decision: Decision, dataset: Dataset, split: Split, table: Table) -> Scorer:
    """Raises InputError where the decision does not suit the data."""
    if dataset.labels is not None:
        positive_index = 1
    elif decision.positive is not None:
        positive_index = dataset.code(decision.positive)
    else:
        positive_index = dataset.rarest(split.train) if split.mode == "file" else dataset.rarest()
    classes, positive = dataset.classes, dataset.classes[positive_index]
    binary = len(classes) == 2 or decision.against_rest or bool(dataset.score_columns)
    if binary and len(classes) > 2:
        classes = (f"not {positive}", positive)
    if not binary and decision.matrix is not None and len(decision.matrix) != len(classes):
        raise InputError(f"The cost matrix has {len(decision.matrix)} rows, and there are {len(classes)} classes.")
    truth = dataset.y[split.train] == positive_index
    pool = (split.drawn_from[2] if split.drawn_from else len(dataset.y)) * split.stratified
    scorer = Scorer(decision, classes, positive, positive_index, binary, None, decision.miss, float(truth.mean()), pool)
    scorer = replace(scorer, design_effect=split.design_effect)
    if decision.miss_column is None or not binary:
        return scorer

    amounts = table.frame.loc[dataset.features.index, table.column(decision.miss_column).name]
    if amounts.dtype.kind != "f":
        raise InputError(f"'{amounts.name}' does not hold numbers, so it cannot say what a miss costs. Choose another.")
    scorer = replace(scorer, misses=amounts.to_numpy())
    scorer.row_costs(dataset.y[split.unsealed] == positive_index, split.unsealed)
    seen = amounts.to_numpy()[split.train][truth]
    if not seen.any():
        raise InputError(f"'{amounts.name}' is 0 in every positive row, so a miss would cost nothing. Choose another.")
    return replace(scorer, mean_miss=float(seen.mean()))
