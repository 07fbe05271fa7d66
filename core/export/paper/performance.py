"""Makes a paper's tables of results: how well each model does, and a logistic model's odds ratios."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ... import wording
from ...analyses.deciding.threshold import with_interval
from ...analyses.odds import words
from ...analyses.odds.ratios import OddsRatios
from ...comparison.comparison import Comparison
from ...comparison.in_full import against_the_rest, measures_in_full
from ...comparison.model_run import ModelRun
from ...errors import counted
from ...evaluation.intervals import Estimate
from ...evaluation.metrics import Measures
from ...evaluation.scorer import ONE_CLASS

TITLES = {
    "recall": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Positive predictive value",
    "npv": "Negative predictive value",
    "roc_auc": "AUC",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "brier": "Brier score",
    "accuracy": "Accuracy",
    "reviewed": "Share reviewed",
}
ALL_CLASSES = "All (rates and AUC are means over the classes)"
NUMBERS = ("Estimate", "Lower 95%", "Upper 95%")


@dataclass(frozen=True, eq=False)
class Performance:
    """One model's measures on the scored rows."""

    model: ModelRun
    overall: Measures
    by_class: list[Measures]  # with three or more classes, of each against the rest

    @classmethod
    def of(cls, comparison: Comparison, model: ModelRun) -> "Performance":
        """Measures a fitted model."""
        by_class = [] if comparison.two_class else against_the_rest(comparison, model)
        return cls(model, measures_in_full(comparison, model), by_class)

    def drawn(self, comparison: Comparison) -> Mapping[str, Estimate]:
        """The estimates for the class whose curves are drawn."""
        return (self.by_class[comparison.positive_index] if self.by_class else self.overall).estimates


def performance_table(comparison: Comparison, found: list[Performance], test: Measures | None) -> pd.DataFrame:
    """A row for each model, class and measure. Any opened `test` of the chosen model comes first."""
    scorer, split = comparison.scorer, comparison.problem.split
    rows: list[tuple[object, ...]] = []
    label = scorer.shown_positive if scorer.two_class else ALL_CLASSES

    def add(model: ModelRun, on: str, label: str, measures: Measures, counts: np.ndarray | None) -> None:
        flags = comparison.flagging(model) if scorer.two_class else ""
        rows.extend((model.title, on, label, flags, *row) for row in _rows(measures, counts))

    def two_by_two(measures: Measures) -> np.ndarray | None:
        return scorer.negative_first(measures.confusion) if scorer.two_class else None

    if test:
        add(comparison.chosen, counted(comparison.test_rows, "sealed test row"), label, test, two_by_two(test))
    once = split.repeats == 1  # a mean over repeats is no ratio of counts
    for each in found:
        add(each.model, split.description, label, each.overall, two_by_two(each.overall) if once else None)
        for name, measures in zip(scorer.shown_classes, each.by_class, strict=False):
            add(each.model, split.description, name, measures, measures.confusion if once else None)
    columns = ["Model", "Rows", "Class", "Flagged", "Measure", *NUMBERS, "For print", "Count", "Note"]
    table = pd.DataFrame(rows, columns=columns)
    return table if scorer.two_class else table.drop(columns="Flagged")


def _rows(measures: Measures, confusion: np.ndarray | None) -> Iterator[tuple[object, ...]]:
    """The table's cells for each measure, with the counts behind any share."""
    counts = {}
    if confusion is not None:
        (tn, fp), (fn, tp) = confusion
        shares = {"recall": (tp, fn), "specificity": (tn, fp), "precision": (tp, fp), "npv": (tn, fn)}
        counts = {name: f"{right} of {right + wrong}" for name, (right, wrong) in shares.items()}
    for name, title in TITLES.items():
        if (estimate := measures.estimates.get(name)) and estimate.reason != ONE_CLASS:
            yield title, *_numbers(estimate), with_interval(estimate), counts.get(name, ""), estimate.reason


def _numbers(estimate: Estimate) -> list[float | None]:
    ends = estimate.interval or (None, None)
    return [None if each is None else float(f"{each:.7g}") for each in (estimate.value, *ends)]


def odds_table(found: OddsRatios) -> pd.DataFrame:
    """A row for each odds ratio, with its numbers and with its text for print."""
    rows = [
        (
            each.label,
            each.term.column,
            each.term.level or "",
            each.term.reference or "",
            each.contrast,
            *_numbers(each.estimate),
            words.ratio_text(each.estimate),
        )
        for each in found.ratios
    ]
    names = ["Class", "Column", "Level", "Reference level", "Comparison", "Odds ratio", *NUMBERS[1:], "For print"]
    return pd.DataFrame(rows, columns=names)


def in_brief(estimate: Estimate) -> str:
    """An estimate and its interval, as short as a legend needs them."""
    ends = [wording.number(end) for end in estimate.interval or ()]
    dash = " to " if any(end.startswith("−") for end in ends) else "–"
    return wording.number(estimate.value) + (f" ({dash.join(ends)})" if ends else "")
