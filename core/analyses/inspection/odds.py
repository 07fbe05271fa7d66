"""The view of a logistic model's odds ratios."""

import math
from dataclasses import replace

import numpy as np

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...evaluation.intervals import Estimate
from ...runtime.jobs import Job
from ...wording import amount
from ..odds import words
from ..odds.ratios import LARGEST, SEPARATED, SEPARATING, OddsRatio, OddsRatios, start_odds_ratios
from .exhibit import Exhibit, Forest

MOST_DRAWN = 24  # in print
MOST_ON_SCREEN, MOST_NAMED = 10, 3
MEANING = "Above 1, a column raises the odds when the others stay the same. That does not show that it is a cause."
RANKING = (
    "The chart ranks the terms by the end of their interval that is nearer to 1, and by how much they vary among the "
    "rows, so a rare level counts for less. It takes each number over a typical step, about the width of its middle "
    "half; the table takes it per unit."
)


def start_exhibit(comparison: Comparison, model: ModelRun) -> Job[Exhibit]:
    """Starts the regression, and gives the view of it."""
    job, label = start_odds_ratios(comparison, model), comparison.positive
    shown = comparison.scorer.shown_positive
    return job.then(job.key.then("exhibit", label), lambda found: _exhibit(found, label, shown))


def _exhibit(found: OddsRatios, label: str, shown: str) -> Exhibit:
    table = words.table(found) if found.ratios else None
    of_class = [each for each in found.ratios if each.label == label]
    if not (known := [each for each in of_class if each.estimate.interval]):
        none = f"No column has an odds ratio for '{shown}'."
        return Exhibit((none, *found.cautions) if of_class else found.cautions or (none,), table=table)
    ranked = sorted(known, key=lambda each: (_least_effect(each), _clearness(each)), reverse=True)
    drawn = [_per_step(each) for each in ranked[:MOST_ON_SCREEN]]
    title = f"Odds ratio for '{shown}'" + f": the {len(drawn)} strongest of {len(known):,}" * (len(drawn) < len(known))
    forest = Forest(title, tuple(map(_short_name, drawn)), tuple(each.estimate for each in drawn))
    separated = any(each.estimate.reason in (SEPARATING, SEPARATED) for each in of_class)
    text = (_answer(ranked, shown, separated), MEANING, *found.cautions)
    return Exhibit(text, chart=forest, table=table, footnotes=(RANKING, *found.method))


def _answer(ranked: list[OddsRatio], shown: str, separated: bool) -> str:
    """Names the columns that move the odds most over the rows. Those that separate the classes have no ratio."""
    clear = {each.term.column: each.column_effect for each in ranked if _least_effect(each) > 0}
    columns = sorted(clear, key=clear.__getitem__, reverse=True)[:MOST_NAMED]
    if columns:
        names = " and ".join(filter(None, [", ".join(columns[:-1]), columns[-1]]))
        said = f"the odds of '{shown}' move most with {names}."
    else:
        said = f"no column clearly moves the odds of '{shown}'."
    return f"Apart from those that separate the classes, {said}" if separated else said[0].upper() + said[1:]


def _least_effect(ratio: OddsRatio) -> float:
    """The smallest change in the log-odds, over one standard deviation, that the interval allows; it may be 0."""
    assert ratio.estimate.interval is not None
    low, high = map(math.log, ratio.estimate.interval)
    return max(low, -high, 0) * ratio.spread


def _per_step(ratio: OddsRatio) -> OddsRatio:
    """The ratio over a typical step of its column, so that columns in any units can share an axis."""
    if ratio.step == 1:
        return ratio
    assert ratio.estimate.value is not None and ratio.estimate.interval is not None
    logs = ratio.step * np.log([ratio.estimate.value, *ratio.estimate.interval])
    contrast = f"per {amount(ratio.step)}{' days' if ratio.contrast == 'per day' else ''}"
    return replace(ratio, estimate=Estimate.of(*np.exp(logs.clip(-LARGEST, LARGEST))), contrast=contrast)


def _name(ratio: OddsRatio) -> str:
    return f"{ratio.term.column}: {ratio.contrast}"


def _short_name(ratio: OddsRatio) -> str:
    """A term's name on the screen, where a yes goes without saying what it is set against."""
    is_yes = ratio.contrast.casefold() in ("yes against no", "true against false")
    return f"{ratio.term.column}: {ratio.term.level}" if is_yes else _name(ratio)


def forest_of(found: OddsRatios, label: str, shown: str) -> Forest | None:
    """The printed chart of one class's odds ratios, or of the clearest of many; None if none could be estimated."""
    known = [each for each in found.ratios if each.label == label and each.estimate.interval]
    clearest = sorted(known, key=_clearness, reverse=True)[:MOST_DRAWN]
    if not (drawn := [each for each in known if each in clearest]):
        return None
    names = tuple(map(_name, drawn))
    forest = Forest(f"Odds ratio for '{shown}'", names, tuple(each.estimate for each in drawn))
    if len(drawn) < len(known):
        return replace(forest, title=f"{forest.title}: the {len(drawn)} clearest of {len(known):,}")
    return forest


def _clearness(ratio: OddsRatio) -> float:
    """How far an odds ratio lies from 1, in widths of its interval on a log scale."""
    assert ratio.estimate.interval is not None
    low, high = map(math.log, ratio.estimate.interval)
    return abs(low + high) / max(high - low, 1e-300)
