"""Says which charts a paper gets, and gives each its legend and its caption. Their lines are the board's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...analyses.inspection.exhibit import Forest
from ...comparison.comparison import Comparison
from ...figures import curves
from .drawing import Curves, Intervals
from .performance import Performance, in_brief

MOST_CLASSES = 24  # in the chart of sensitivity by class


@dataclass(frozen=True)
class _Words:
    """What one of the board's charts is called in print."""

    file: str
    across: str
    up: str
    caption: str


_WORDS = {
    "roc": _Words("roc", "1 − specificity", "Sensitivity", "Receiver operating characteristic curves"),
    "pr": _Words("precision-recall", "Sensitivity", "Positive predictive value", "Precision–recall curves"),
    "reliability": _Words("calibration", "Predicted probability", "Observed proportion", "Calibration curves"),
    "net_benefit": _Words("net-benefit", "Threshold probability", "Net benefit", "Decision curves"),
    "cost": _Words("cost", "Threshold (log-odds scale)", "Cost per row", "The mean cost at each single threshold"),
    "gains": _Words("gains", "Share of rows flagged", "Share of positives reached", "Cumulative gains"),
    "lift": _Words("lift", "Share of rows flagged", "Lift", "Lift over flagging rows at random"),
    "profit": _Words("profit", "Share of rows flagged", "Profit", "Total profit, as more rows are flagged"),
    "review": _Words(
        "review",
        "Share of rows reviewed",
        "Errors that remain",
        "Errors, as more rows are reviewed",
    ),
}


@dataclass(frozen=True, eq=False)
class Printed:
    """A chart that is ready to draw, with the name of its files and its caption."""

    name: str
    caption: str
    chart: Curves | Intervals


def board_charts(comparison: Comparison, found: Sequence[Performance]) -> Iterator[Printed]:
    """Each chart that the board can show for this decision. The chosen model comes first, in the boldest line."""
    found = sorted(found, key=lambda each: each.model.slot != comparison.chosen.slot)
    fourths = ["review"] * comparison.scorer.reviews
    if comparison.two_class:
        fourths += ["net_benefit", "cost", "gains", "lift", *["profit"] * comparison.experiment.decision.earns]
    yield from _charts(comparison, found, ("roc", "pr", "reliability"))
    for name in fourths:
        yield from _charts(curves.showing(comparison, chart=name), found, (name,))
    if found[0].by_class:
        yield _by_class(comparison, found[0])


def _charts(comparison: Comparison, found: Sequence[Performance], names: Sequence[str]) -> Iterator[Printed]:
    """The board's charts of these names, each with every model's line, for print."""
    traces, split = [curves.traces(comparison, each.model) for each in found], comparison.problem.split
    for chart in (chart for chart in curves.charts(comparison) if chart.name in names and not chart.empty):
        words, all_classes = _WORDS[chart.name], chart.name == "review" and not comparison.two_class
        lines = [
            (place, _legend(comparison, each, chart.name, all_classes), own[chart.name])
            for place, (each, own) in enumerate(zip(found, traces, strict=True))
            if chart.name in own
        ]
        if not lines:
            continue
        about = "all the classes" if all_classes else f"'{comparison.scorer.shown_positive}'"
        about += " against the rest" * (len(comparison.problem.dataset.classes) > 2 and not all_classes)
        band = curves.chance_band(comparison, found[0].model) if chart.name == "reliability" else None
        caption = f"{words.caption}, for {about}, on {split.description}."
        if chart.name == "reliability":
            caption += _about_calibration(comparison, band is not None)
        if split.repeats > 1:
            caption += " The curves are the first repeat's, and the legend gives means over the repeats."
        note = f"{about[0].upper()}{about[1:]}, on {split.description}. In brackets: 95% confidence intervals."
        drawn = Curves(chart.layout, (words.across, words.up), lines, guides=chart.guides, band=band, note=note)
        yield Printed(words.file, caption, drawn)


def _legend(comparison: Comparison, each: Performance, chart: str, all_classes: bool) -> str:
    estimates = each.overall.estimates if all_classes else each.drawn(comparison)
    parts = [f"{'mean ' * all_classes}AUC {in_brief(estimates['roc_auc'])}"]
    further = {"pr": ("average precision", "average_precision"), "reliability": ("slope", "calibration_slope")}
    if chart in further:
        parts.append(f"{further[chart][0]} {in_brief(estimates[further[chart][1]])}")
    return f"{each.model.title}: " + ",\n".join(parts)


def _about_calibration(comparison: Comparison, banded: bool) -> str:
    if comparison.experiment.view.bins:
        return " The rows are put in bins of equal width by their predicted probability."
    band = " If the first model were calibrated, its curve would lie in the band at any one point nine times in ten."
    return " The curves are fitted by isotonic regression." + band * banded


def _by_class(comparison: Comparison, each: Performance) -> Printed:
    """The chart of one model's sensitivity in each class."""
    recalls = zip(comparison.scorer.shown_classes, (m.estimates["recall"] for m in each.by_class), strict=True)
    known = [(name, (recall.value, *recall.interval)) for name, recall in recalls if recall.interval]
    which = "each class"
    if len(known) > MOST_CLASSES:
        which = f"the {MOST_CLASSES} of {len(known)} classes where it is lowest"
        known = sorted(known, key=lambda pair: pair[1][0] or 0)[:MOST_CLASSES]
    on = f"{each.model.title}, on {comparison.problem.split.description}"
    auc = in_brief(each.overall.estimates["roc_auc"])
    chart = Intervals(
        "Sensitivity",
        [name for name, _ in known],
        np.array([stack for _, stack in known]).T,
        ticks=(0, 0.25, 0.5, 0.75, 1),
        are_ratios=False,
        note=f"{on}: mean AUC {auc}. Bars and brackets: 95% confidence intervals.",
    )
    return Printed("sensitivity-by-class", f"The sensitivity of {on}, for {which}, with 95% intervals.", chart)


def odds_chart(name: str, forest: Forest) -> Printed:
    """The forest plot of a logistic model's odds ratios."""
    note = "Adjusted odds ratios, with 95% Wald intervals."
    chart = Intervals(forest.title, forest.names, forest.stack, ticks=forest.ticks, are_ratios=True, note=note)
    caption = f"{forest.title}, adjusted for the other columns, with 95% Wald intervals, on a log scale."
    if forest.stack.min() < forest.ticks[0] or forest.stack.max() > forest.ticks[-1]:
        caption += " An arrow marks an interval that runs off the axis."
    return Printed(name, caption, chart)
