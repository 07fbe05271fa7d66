"""Gives the odds ratios of a logistic model's columns, and says why any of them cannot be had."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...data.ranges import MISSING, OTHER
from ...errors import counted, listing, quoted_names
from ...evaluation.by_class import are_many
from ...evaluation.intervals import Estimate, Z
from ...fitting.fit import Fit
from ...models.spec import ModelSpec
from ...problems.problem import Problem
from ...runtime.jobs import Job
from .likelihood import Weights, weights_of
from .terms import Orders, Term, orders_of, terms_of

VIEW = "odds"  # a classifier has odds ratios if it declares this view
MOST_TERMS, MOST_CELLS = 500, 40_000_000
FEWEST_EVENTS = 10  # for each term: the usual rule (Peduzzi et al., 1996)
MOST_INFLATION = 10
LUCK = 0.05  # rows that would all share a class more often than this, by chance, show no separation
GROUPED = 1.1  # a design effect. Below it, as when a few rows happen to be equal, an interval is under 5% too narrow.
LARGEST = 690  # the logarithm of about the largest number that can be stored
MOST_NAMED = 6
FITS = 3  # whose time one regression is allowed

# Why a term can have no odds ratio.
CONSTANT, COLLINEAR = "It does not vary.", "It is collinear with other terms."
SEPARATING, SEPARATED = "It separates the classes.", "The classes are separated."
TOO_FEW = "It has too few rows, all of one class."
TOO_LARGE = "It is too large to write. Give the column a smaller unit."


@dataclass(frozen=True)
class OddsRatio:
    """By how much one term multiplies the odds of a class, when the other terms stay the same."""

    label: str  # of the class
    term: Term
    estimate: Estimate
    contrast: str  # what it compares, as in "per unit" or "2 against 1"
    step: float  # a round, typical change in a number, over which columns can be compared; 1 for a level or a flag
    spread: float  # the standard deviation of the term's values, which is small for a rare level
    column_effect: float  # the standard deviation, over the rows, of what its whole column adds to the log-odds


@dataclass(frozen=True)
class OddsRatios:
    """A model's odds ratios, with how they were estimated and what a reader must know about them."""

    ratios: tuple[OddsRatio, ...]
    method: tuple[str, ...]
    cautions: tuple[str, ...]


def has_odds_ratios(problem: Problem, spec: ModelSpec | None) -> bool:
    """Whether a model is logistic, and weighs some of the table's own numbers or categories."""
    columns = problem.dataset.columns
    declared = spec is not None and VIEW in spec.classifier.views
    return declared and not problem.projection and bool(columns.numbers or columns.categories)


def start_odds_ratios(comparison: Comparison, model: ModelRun) -> Job[OddsRatios]:
    """Starts the regression, in a worker, for a model that `has_odds_ratios`.

    Among a few classes, each is set against the rest. Among many, only the class whose curves are drawn is.
    """
    problem, table = comparison.problem, comparison.prepared.table
    alone = comparison.two_class or are_many(comparison.classes)
    codes = [comparison.positive_index] if alone else list(range(len(comparison.classes)))
    dates = tuple(name for name in problem.dataset.columns.numbers if table.frame[name].dtype.kind == "M")
    arguments = (problem, model.fit, codes, orders_of(table, problem.dataset), dates)
    return comparison.job_cache.job(model.fit.key.then(VIEW, codes), _estimated, *arguments, fits=FITS * len(codes))


def _estimated(problem: Problem, fit: Fit, codes: Sequence[int], orders: Orders, dates: Sequence[str]) -> OddsRatios:
    """Fits one regression for each class in `codes`, on the rows that fitted the model. It runs in a worker."""
    dataset, split, rows = problem.dataset, problem.split, fit.trained.rows
    groups = split.groups_of(rows) if split.design_effect > GROUPED else None
    ratios, cautions = [], []
    for code in codes:
        truth, shown = dataset.y[rows] == code, dataset.shown_classes[code]
        terms, columns = terms_of(dataset, rows, truth, orders)
        if reason := _why_none(terms, truth, shown):
            cautions.append(reason)
            continue
        values = np.column_stack(columns).astype(float)
        weights, constant = weights_of(values, truth, groups), np.ptp(values, axis=0) == 0
        few, effects = _too_few(weights, truth), _column_effects(terms, values, weights)
        for at, term in enumerate(terms):
            contrast = _contrast(term, values[:, at], is_date=term.column in dates)
            ratios.append(
                OddsRatio(
                    dataset.classes[code],
                    term,
                    _estimate(weights, at, constant=constant[at], too_few=few[at]),
                    contrast=contrast,
                    step=_step(values[:, at]),
                    spread=float(values[:, at].std()),
                    column_effect=effects[term.column],
                )
            )
        about = f"For '{shown}': " if codes[1:] else ""
        cautions += [*_about_terms(terms, weights, constant), *(about + s for s in _about_rows(terms, weights, truth))]
    method = list(_method(problem, rows, codes, levels={ratio.term.level for ratio in ratios}))
    if lacking := sum(ratio.estimate.value is None for ratio in ratios):
        method.append(f"Of the {counted(len(ratios), 'odds ratio')}, {lacking:,} could not be estimated.")
    return OddsRatios(tuple(ratios), tuple(method) if ratios else (), tuple(dict.fromkeys(cautions)))


def _contrast(term: Term, values: np.ndarray, is_date: bool) -> str:
    """What a term's odds ratio compares, as in "per unit" or "2 against 1"."""
    if term.level is not None:
        return f"{term.level} against {term.reference}"
    return "per day" if is_date else "1 against 0" if np.isin(values, (0, 1)).all() else "per unit"


def _step(values: np.ndarray) -> float:
    """The round number nearest to the width of the values' middle half, or to their spread if most are the same."""
    width = float(np.ptp(np.quantile(values, [0.25, 0.75])) or values.std())
    if not width or np.isin(values, (0, 1)).all():
        return 1.0
    rounds = 10.0 ** np.floor(np.log10(width)) * np.array([1, 2, 5, 10])
    step = float(rounds[np.abs(np.log(rounds / width)).argmin()])
    return max(step, 1.0) if (values == values.round()).all() else step


def _too_few(weights: Weights, truth: np.ndarray) -> np.ndarray:
    """Marks the terms that decide so few rows, all of one class, that it may well be chance."""
    no, yes = weights.decided
    chance = (1 - truth.mean()) ** no * truth.mean() ** yes
    return np.asarray(((no > 0) != (yes > 0)) & ((no + yes < FEWEST_EVENTS) | (chance > LUCK)))


def _column_effects(terms: Sequence[Term], values: np.ndarray, weights: Weights) -> dict[str, float]:
    """How far each column moves the log-odds from row to row, as a standard deviation."""
    columns, known = np.array([term.column for term in terms]), np.nan_to_num(weights.values)
    return {str(name): float((values[:, columns == name] @ known[columns == name]).std()) for name in set(columns)}


def _why_none(terms: Sequence[Term], truth: np.ndarray, shown: str) -> str:
    """Why these terms and rows allow no odds ratios at all; empty if they allow some."""
    if not terms:
        return "There are no odds ratios, since no column varies in the training rows."
    if truth.all() or not truth.any():
        return f"There are no odds ratios for '{shown}', since the training rows lack it."
    if len(terms) > MOST_TERMS or len(terms) >= len(truth) - 1 or len(terms) * len(truth) > MOST_CELLS:
        return (
            f"There are no odds ratios: the columns make {len(terms):,} terms, too many to estimate from "
            f"{counted(len(truth), 'row')} with no penalty. Choose fewer columns."
        )
    return ""


def _estimate(weights: Weights, at: int, constant: bool, too_few: bool) -> Estimate:
    """One term's odds ratio with its 95% interval, or the reason why it has none."""
    if weights.collinear[at]:
        return Estimate(None, reason=CONSTANT if constant else COLLINEAR)
    if weights.separated[at]:
        alone = weights.separating[at]
        return Estimate(None, reason=TOO_FEW if too_few else SEPARATING if alone else SEPARATED)
    logs = weights.values[at] + np.array([0, -Z, Z]) * weights.errors[at]
    if np.abs(logs).max() > LARGEST:
        return Estimate(None, reason=TOO_LARGE)
    return Estimate.of(*np.exp(logs))


def _named(terms: Sequence[Term], places: Iterable[int]) -> str:
    return listing((terms[at].name for at in places), MOST_NAMED)


def _about_terms(terms: Sequence[Term], weights: Weights, constant: np.ndarray) -> Iterator[str]:
    """Cautions about terms that other terms determine, exactly or nearly."""
    if len(places := np.flatnonzero(weights.collinear & ~constant)):
        yield (
            f"Collinearity: each of {_named(terms, places)} follows exactly from other terms, so their effects cannot "
            "be told apart, and they have no odds ratios."
        )
    numbers = np.array([term.level is None for term in terms])
    if len(places := np.flatnonzero(numbers & ~weights.collinear & (weights.inflation > MOST_INFLATION))):
        yield (
            f"The other columns nearly determine {_named(terms, places)} (variance inflation above {MOST_INFLATION}), "
            "which makes the odds ratios of all those involved unsteady."
        )


def _about_rows(terms: Sequence[Term], weights: Weights, truth: np.ndarray) -> Iterator[str]:
    """Cautions about separated classes, and about too few rows for the number of terms."""
    few = _too_few(weights, truth)
    if len(places := np.flatnonzero(few)):
        sizes = (f"{terms[at].name} ({counted(int(weights.decided[:, at].sum()), 'row')})" for at in map(int, places))
        yield (
            f"There are too few rows to give an odds ratio for {listing(sizes, MOST_NAMED)}. So few can all be of one "
            "class by chance."
        )
    if len(places := np.flatnonzero(weights.separating & ~few)):
        yield (
            f"Separation: {_named(terms, places)} {'each predict' if places[1:].size else 'predicts'} the class "
            "without error in some or all of the rows, so no finite odds ratio exists. Check that such a column is "
            "known before the class is."
        )
    if len(weights.together):
        yield (
            f"Separation: together, {_named(terms, weights.together)} predict the class without error in some or all "
            "of the rows, so no finite odds ratio exists. Use fewer columns, or more rows."
        )
    known, events = ~np.isnan(weights.values), int(min(truth.sum(), (~truth).sum()))
    if (weights.separated & ~few).any():
        yield "The other odds ratios rest on the remaining rows." if known.any() else "No rows remain for the others."
    if known.any() and events < FEWEST_EVENTS * len(terms):
        yield (
            f"The rarer outcome has {counted(events, 'row')} for {counted(len(terms), 'term')}. With fewer than "
            f"{FEWEST_EVENTS} for each term, odds ratios tend to lie too far from 1."
        )


def _method(problem: Problem, rows: np.ndarray, codes: Sequence[int], levels: set[str | None]) -> Iterator[str]:
    """Sentences that say how the odds ratios were estimated."""
    dataset = problem.dataset
    of = "each class" if codes[1:] else f"'{dataset.shown_classes[codes[0]]}'"
    yield (
        f"The odds ratios are for {of}{' against all the other classes' if dataset.classes[2:] else ''}, each adjusted "
        f"for the other columns. They come from a separate logistic regression on the model's {len(rows):,} training "
        "rows, with no penalty, rebalancing or polynomial terms, and have 95% Wald intervals."
    )
    if problem.split.design_effect > GROUPED:
        yield "The rows come in groups, so each standard error is the cluster-robust one where that is larger."
    gaps = dataset.features[list(dataset.columns.numbers)].iloc[rows].isna().any()
    if gaps.any():
        names = quoted_names(gaps.index[gaps], MOST_NAMED)
        yield f"Missing values of {names} take the median, and the intervals do not allow for that."
    if MISSING in levels:
        yield "A category's missing values are a level of their own."
    if OTHER in levels:
        yield f"The rarer levels of a category that has very many are pooled as '{OTHER}'."
    if texts := dataset.columns.texts:
        yield f"The text in {listing((f'{name!r}' for name in texts), MOST_NAMED)} is left out, and not adjusted for."
