"""Chooses a threshold from observed scores, and says how far that choice can be trusted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from .. import wording
from ..errors import FitError
from ..models.budget import allowed, cut_offs
from .intervals import ratio
from .minimum import Evidence, Margin, Outcome
from .ranking import why_unranked
from .sweep import RowCosts, rates

Rule = Literal["cost", "f1", "youden", "precision", "recall", "budget"]
RULES: dict[Rule, str] = {
    "cost": "Lowest observed cost",
    "f1": "Best F1",
    "youden": "Youden's J",
    "precision": "A minimum precision",
    "recall": "A minimum recall",
    "budget": "A budget: the top rows",
}
LEVELS: dict[Rule, float] = {"precision": 0.8, "recall": 0.9, "budget": 0.1}  # the rules that take one, and its default
MINIMUMS = ("precision", "recall")
RESAMPLES = 200


@dataclass(frozen=True)
class Choice:
    """The threshold that a rule picked, with how far it could have been otherwise."""

    threshold: float
    band: tuple[float, float]  # the thresholds that do as well, to within one standard error
    spread: tuple[float, float]  # the middle 90% of the choices on resamples
    budgets: tuple[float, ...] = ()  # under a budget, the slider's stops: shares or counts of rows
    cut_offs: tuple[float, ...] = ()  # and the threshold at each
    by_fold: tuple[float, ...] = ()  # under cross-validation, what the rule picked for each fold without its rows
    margin: Margin | None = None  # of a minimum that is to hold on new rows
    repeats: tuple["Choice", ...] = ()  # for each further repeat of a cross-validation, where they differ


def budget_stops(share: float, top: int | None, rows: int, stands_for: float = 1.0) -> np.ndarray:
    """The slider's stops under a budget: round shares or round counts, and the budget in force.

    Each flags at least one of so many `rows`. Counts are of the whole, where each row `stands_for` several.
    """
    if top is None:
        shares = np.array([*range(1, 20), *range(20, 100, 5), *range(100, 1001, 10)]) / 1000
        return np.union1d(shares[shares * rows + 1e-9 >= 1], [share])
    whole = round(rows * stands_for)
    counts = [float(f"{count:.2g}") for count in np.geomspace(np.ceil(stands_for), whole, 200).round()]
    return np.union1d([count for count in counts if count < whole], [whole, top])


def rows_allowed(share: float, top: int | None, rows: int, stands_for: float = 1.0) -> int:
    """How many of so many rows a budget flags. A sample gets its part of a budget in rows, and at least one row."""
    return allowed(share, top and max(1, round(top / stands_for)), rows)


def within_budget(score: np.ndarray, share: float, top: int | None, stands_for: float = 1.0) -> Choice:
    """The cut-off that keeps a budget on these untied scores. It needs no labels, so any rows can meet it."""
    stops = budget_stops(share, top, len(score), stands_for=stands_for)
    counts = [rows_allowed(stop, top and int(stop), len(score), stands_for=stands_for) for stop in stops]
    cuts = cut_offs(score, np.array(counts))
    cut = float(cuts[np.searchsorted(stops, top or share)])
    return Choice(cut, band=(cut, cut), spread=(cut, cut), budgets=tuple(stops.tolist()), cut_offs=tuple(cuts.tolist()))


class _Cuts:
    """Every way in which a threshold can part some rows, and how well each way meets a rule.

    Cut j flags the j-th lowest of the different scores, and all higher ones. Any threshold from `edges[j]` up to, but
    not including, `edges[j + 1]` makes it. Scores may have a line for each repeat of a cross-validation. Counts are
    then means over the repeats, so that each row still counts once.
    """

    def __init__(self, rule: Rule, truth: np.ndarray, score: np.ndarray, row_costs: RowCosts) -> None:
        if why_unranked(truth):
            raise FitError("The training rows lack positives or negatives, so no threshold can be chosen from them.")
        self.rule, self.truth, self.row_costs = rule, truth, row_costs
        distinct, self.index = np.unique(score.ravel(), return_inverse=True)
        self.repeats = score.size // len(truth)
        self.edges = np.concatenate([[0], distinct, [1]])
        self.first = int(distinct[0] <= 0)  # no threshold flags a score of 0

    def _flagged(self, values: np.ndarray) -> np.ndarray:
        return np.append(np.bincount(self.index, np.tile(values, self.repeats))[::-1].cumsum()[::-1], 0) / self.repeats

    def merits(self, level: float, weight: np.ndarray) -> np.ndarray:
        """How well each cut meets the rule on rows with these weights. One that does not meet it has −∞."""
        truth, wrong = self.truth, weight * self.row_costs.wrong
        loss = self._flagged(np.where(truth, -wrong, wrong)) + wrong[truth].sum()
        merit = _merit(self.rule, level, tp=self._flagged(weight * truth), fp=self._flagged(weight * ~truth), loss=loss)
        merit[: self.first] = np.nan
        return np.where(np.isnan(merit), -np.inf, merit).round(12)

    @property
    def highest_level(self) -> float:
        """The most precision or recall, whichever the rule asks for, that any cut reaches."""
        return float(self.reached[self.rule][self.first :].max())

    @cached_property
    def reached(self) -> dict[str, np.ndarray]:
        """Each cut's precision and recall, at any share of positives that is expected. One that flags no row has 0."""
        tp, fp = (self._flagged(self.row_costs.weight * side) for side in (self.truth, ~self.truth))
        return {name: np.nan_to_num(values) for name, values in rates(tp, tp[0], tp + fp).items()}

    def outcome(self, cut: int) -> Outcome:
        """The threshold that makes a cut, with its precision and recall."""
        return Outcome(self.threshold(cut), float(self.reached["precision"][cut]), float(self.reached["recall"][cut]))

    def with_margin(self, level: float, confidence: float, merit: np.ndarray) -> tuple[np.ndarray, Margin]:
        """The merits of just those cuts that meet the level with this confidence, or else of those nearest to it."""
        truth, weight, effect = self.truth, self.row_costs.weight, self.row_costs.design_effect
        cuts = np.arange(self.first, len(merit) - 1)[::-1]
        caught, flagged = (self._flagged(1.0 * rows)[cuts] / effect for rows in (truth, np.ones(len(truth))))
        metric: Literal["precision", "recall"] = "precision" if self.rule == "precision" else "recall"
        if metric == "precision":  # the rows are counted as they are, so the level moves to their share of positives
            level /= level + (1 - level) * weight[truth].mean() / weight[~truth].mean()
        evidence = Evidence(metric, level, 1 - confidence, caught, flagged, positives=truth.sum() / effect)
        meets = np.isfinite(merit[cuts])
        safe = evidence.safe() & meets
        if not (shown := bool(safe.any())):
            p_values = np.where(meets, evidence.p_values(), np.inf)
            safe = p_values == p_values.min()
        cautious = np.full(len(merit), -np.inf)
        cautious[cuts[safe]] = merit[cuts[safe]]
        return cautious, Margin(
            shown,
            rows=len(truth),
            positives=int(truth.sum()),
            growth=None if shown else evidence.growth_needed(),
            cautious=self.outcome(_best_cut(cautious)),
            plain=self.outcome(_best_cut(merit)),
        )

    def threshold(self, cut: int) -> float:
        """A short threshold that makes this cut."""
        return short_number_between(self.edges[cut], self.edges[cut + 1])


def _best_cut(merit: np.ndarray) -> int:
    """The cut with the highest merit. Of several that tie, it is the one that flags fewest rows."""
    return int(np.flatnonzero(merit == merit.max())[-1])  # on a tie, the one that flags fewest


def choose(
    rule: Rule,
    level: float,
    truth: np.ndarray,
    score: np.ndarray,
    row_costs: RowCosts,
    seed: int = 0,
    confidence: float = 0.0,
) -> Choice:
    """Picks the threshold that best meets a rule other than a budget. Raises FitError when none can meet it.

    With a `confidence`, a minimum precision or recall gets the margin by which it holds on new rows.
    """
    cuts = _Cuts(rule, truth, score, row_costs=row_costs)
    observed = cuts.merits(level, row_costs.weight)
    if not np.isfinite(observed.max()):
        raise FitError(
            f"No threshold reaches a {rule} of {level:g} on the training rows; the highest is "
            f"{wording.number(cuts.highest_level)}. Ask for less, or improve the model."
        )
    margin = None
    if confidence and rule in MINIMUMS:
        observed, margin = cuts.with_margin(level, confidence, observed)
        level = getattr(margin.cautious, rule)  # the resamples keep the same margin
    best, rng = _best_cut(observed), np.random.default_rng(seed)
    picks, peaks = [], []
    for _ in range(RESAMPLES):
        drawn = np.bincount(rng.integers(0, len(truth), len(truth)), minlength=len(truth))
        merit = cuts.merits(level, row_costs.weight * drawn)
        picks.append(_best_cut(merit))
        peaks.append(merit.max())
    reachable = [peak for peak in peaks if np.isfinite(peak)] or [0.0]
    near = np.flatnonzero(observed >= observed[best] - np.std(reachable))
    low, high = np.quantile(picks, [0.05, 0.95], method="nearest")
    band = (float(cuts.edges[near[0]]), float(cuts.edges[near[-1] + 1]))
    return Choice(cuts.threshold(best), band, spread=(cuts.threshold(low), cuts.threshold(high)), margin=margin)


def nearest_threshold(
    rule: Rule, level: float, truth: np.ndarray, score: np.ndarray, row_costs: RowCosts, confidence: float = 0.0
) -> float:
    """The threshold that `choose` picks, or where none reaches the rule's level, the one that comes nearest to it."""
    cuts = _Cuts(rule, truth, score, row_costs=row_costs)
    merit = cuts.merits(min(level, cuts.highest_level) if rule in LEVELS else level, row_costs.weight)
    if confidence and rule in MINIMUMS and cuts.highest_level > 0:
        merit, _ = cuts.with_margin(level, confidence, merit)
    return cuts.threshold(_best_cut(merit))


def _merit(rule: Rule, level: float, tp: np.ndarray, fp: np.ndarray, loss: np.ndarray) -> np.ndarray:
    """How well each cut meets the rule. Higher is better, and NaN means that the rule is not met."""
    rows, slack = tp[0] + fp[0], 1e-12
    precision, recall, f1 = rates(tp, tp[0], tp + fp).values()
    match rule:
        case "cost":
            return -loss / rows
        case "f1":
            return f1
        case "youden":
            return recall - ratio(fp, fp[0])
        case "precision":
            return np.where(precision >= level - slack, recall, np.nan)
    return np.where(recall >= level - slack, precision, np.nan)


def short_number_between(low: float, high: float) -> float:
    """A short number near the middle, from `low` up to but not including `high`."""
    middle = (low + high) / 2
    return next((t for digits in range(2, 17) if low <= (t := float(f"{middle:.{digits}g}")) < high), float(low))
