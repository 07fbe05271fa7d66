"""The view of a logistic model's odds ratios."""

import math
from dataclasses import replace

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...runtime.jobs import Job
from ..odds import words
from ..odds.ratios import OddsRatio, OddsRatios, start_odds_ratios
from .exhibit import Exhibit, Forest

MOST_DRAWN = 24
MEANING = "Above 1, a column raises the odds when the others stay the same. That does not show that it is a cause."


def start_exhibit(comparison: Comparison, model: ModelRun) -> Job[Exhibit]:
    """Starts the regression, and gives the view of it."""
    job, label = start_odds_ratios(comparison, model), comparison.positive
    shown = comparison.scorer.shown_positive
    return job.then(job.key.then("exhibit", label), lambda found: _exhibit(found, label, shown))


def _exhibit(found: OddsRatios, label: str, shown: str) -> Exhibit:
    if not (forest := forest_of(found, label, shown)):
        return Exhibit(found.cautions or (MEANING,), table=words.table(found) if found.ratios else None)
    return Exhibit((MEANING,), chart=forest, table=words.table(found), footnotes=(*found.cautions, *found.method))


def forest_of(found: OddsRatios, label: str, shown: str) -> Forest | None:
    """The chart of one class's odds ratios, or of the clearest if they are many; None if none could be estimated."""
    known = [each for each in found.ratios if each.label == label and each.estimate.interval]
    clearest = sorted(known, key=_clearness, reverse=True)[:MOST_DRAWN]
    if not (drawn := [each for each in known if each in clearest]):
        return None
    names = tuple(f"{each.term.column}: {each.contrast}" for each in drawn)
    forest = Forest(f"Odds ratio for '{shown}'", names, tuple(each.estimate for each in drawn))
    if len(drawn) < len(known):
        return replace(forest, title=f"{forest.title}: the {len(drawn)} clearest of {len(known):,}")
    return forest


def _clearness(ratio: OddsRatio) -> float:
    """How far an odds ratio lies from 1, in widths of its interval on a log scale."""
    assert ratio.estimate.interval is not None
    low, high = map(math.log, ratio.estimate.interval)
    return abs(low + high) / max(high - low, 1e-300)
