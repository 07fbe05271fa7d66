"""Shows whether a model will last: how later rows differ from the training rows, and how it does period by period."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...data.checks.shift import Shifts
from ...data.ranges import ranges
from ...errors import counted, listing
from ...evaluation.formulas import are_probabilities
from ...evaluation.gaps import share_gap
from ...evaluation.intervals import Estimate, share
from ...evaluation.ranking import roc_auc
from ...fitting.predictions import Predictions, in_row_order

FEWEST_ROWS, FEWEST_OF_A_CLASS = 30, 5  # in a period
MOST_PERIODS = 24
CHANCE = 0.05
_LENGTHS = {"D": "%Y-%m-%d", "W": "week of %Y-%m-%d", "M": "%Y-%m", "Q": "%Y Q%q", "Y": "%Y"}


def why_no_later_rows(comparison: Comparison) -> tuple[str, str]:
    """Says why it is not known whether the results will last, where no rows are later ones, and how to find out."""
    split = comparison.problem.split
    if split.mode == "given":
        return "Not known: these scores were made elsewhere, so there are no training rows to compare with.", ""
    how = "To find out, click the rows in the question above, and {}split them by a date or score on a test file."
    if split.mode == "train":
        return "Not known: the model is scored on the rows that fitted it.", how.format("hold some out: ")
    answer = "Not known: the rows are split at random, so the model has not been tried on later ones."
    return answer, f"{how.format('')} Hand over also checks whether new rows differ."


def shift_sentences(shifts: Shifts, rows: str) -> list[str]:
    """Says which columns differ between the training rows and the later `rows`, with the verdict first."""
    if not shifts.columns:
        return [f"There are too few {rows} to say whether they differ from the training rows."]
    if not shifts.found:
        compared = counted(shifts.columns, "column")
        return [f"The {rows} differ from the training rows no more than by chance, in the {compared} compared."]
    opening = (
        f"The {rows} differ from the training rows beyond chance, in {len(shifts.found)} of {shifts.columns} columns."
    )
    more = [f"And in {listing(shift.column for shift in shifts.found[8:])}."] if shifts.found[8:] else []
    return [opening, *(f"{shift.column}: {shift.text}." for shift in shifts.found[:8]), *more]


def moved(what: str, before: tuple[float, int], after: tuple[float, int], places: tuple[str, str]) -> str:
    """Says whether a share differs between two sets of rows by more than chance.

    Each of `before` and `after` is a count, and the number of rows that it was counted among.
    """
    was, now = (wording.percent(count / max(rows, 1)) for count, rows in (before, after))
    clear = share_gap(*before, *after) < CHANCE
    return (
        f"{what} is {was} on {places[0]} and {now} on {places[1]}, which is {'beyond' if clear else 'within'} chance."
    )


@dataclass(frozen=True, eq=False)
class Scored:
    """A model's scores for rows that did not fit it: any training rows out of fold, and then the scored rows."""

    rows: np.ndarray
    truth: np.ndarray
    score: np.ndarray
    flagged: np.ndarray
    later: np.ndarray  # which of them are the scored rows, or with folds in time order the last fold's
    reviewed: np.ndarray | None = None  # None without review

    @classmethod
    def of(cls, comparison: Comparison, model: ModelRun, out_of_fold: Predictions | None) -> "Scored":
        """Gathers the model's scores for the scored rows, after any out-of-fold scores for the training rows."""
        split, scorer, scores = comparison.problem.split, comparison.scorer, model.fit.result().scores
        rows = split.scored
        if out_of_fold:
            rows, scores = np.append(split.held_out, rows), np.vstack([in_row_order(out_of_fold.held_out), scores])
        answers = scorer.answers(comparison.problem.dataset.y[rows], rows, scores, comparison.judged_at(model, rows))
        later = np.isin(rows, split.earlier_and_later[1])
        return cls(
            rows,
            truth=answers.y == 1,
            score=answers.scores[:, 0],
            flagged=answers.given == 1,
            later=later,
            reviewed=answers.reviewed,
        )

    @property
    def positives_moved(self) -> bool:
        """Whether the share of positives differs beyond chance between the training rows and the scored rows."""
        before, after = self.truth[~self.later], self.truth[self.later]
        return len(before) > 0 and bool(share_gap(before.sum(), len(before), after.sum(), len(after)) < CHANCE)


def share_sentences(comparison: Comparison, scored: Scored) -> list[str]:
    """Says how the shares of positive and of flagged rows moved from the training rows to the scored rows.

    It says nothing if the training rows have no scores.
    """
    if scored.later.all():
        return []
    places = ("the training rows", f"the {comparison.problem.split.later_name}")
    flagged = "At the same cut-off, the share flagged" if comparison.scorer.budgeted else "The share flagged"
    return [
        moved(
            what,
            (values[~scored.later].sum(), (~scored.later).sum()),
            (values[scored.later].sum(), scored.later.sum()),
            places,
        )
        for what, values in (
            (f"The share of '{comparison.scorer.shown_positive}'", scored.truth),
            (flagged, scored.flagged),
            ("The share reviewed", scored.reviewed),
        )
        if values is not None
    ]


def date_columns(comparison: Comparison) -> list[str]:
    """The columns that can cut the rows into periods. The split's own comes first, and may hold numbers."""
    table, followed = comparison.prepared.table, comparison.problem.split.date
    names = [column.name for column in table.columns if table.frame[column.name].dtype.kind == "M"]
    return list(dict.fromkeys([followed, *names] if followed else names))


@dataclass(frozen=True, eq=False)
class Periods:
    """A model's results period by period, with notes on what was left out."""

    # For each period: `rows`, whether it is mostly `later` ones, and each metric with its `_low` and `_high`.
    table: pd.DataFrame
    notes: list[str]


def by_period(comparison: Comparison, scored: Scored, column: str) -> Periods:
    """Measures the model in each period of a date column that has rows enough."""
    positions = comparison.problem.dataset.features.index[scored.rows]
    periods = _periods(comparison.prepared.table.frame[column].loc[positions])
    records, small, lopsided = {}, [], []
    for code, name in enumerate(periods.categories):
        inside = periods.codes == code
        truth, score, rows = scored.truth[inside], scored.score[inside], int(inside.sum())
        if rows < FEWEST_ROWS:
            small.append(name)
            continue
        positives = share(truth.sum(), rows)
        estimates = {
            "positives": Estimate.of(*positives),
            "flagged": Estimate.of(*share(scored.flagged[inside].sum(), rows)),
        }
        if min(truth.sum(), (~truth).sum()) >= FEWEST_OF_A_CLASS:
            estimates["roc_auc"] = roc_auc(truth[:, None], score[:, None])
        else:
            lopsided.append(name)
        if are_probabilities(scored.score):
            estimates["calibration"] = Estimate.of(*(score.mean() - positives[[0, 2, 1]]))
        records[name] = {"rows": rows, "later": scored.later[inside].mean() > 0.5}
        for metric, estimate in estimates.items():
            low, high = estimate.interval or (np.nan, np.nan)
            records[name] |= {metric: estimate.value, f"{metric}_low": low, f"{metric}_high": high}
    notes = [f"Left out, with under {FEWEST_ROWS} scored rows: {listing(small, 6)}."] if small else []
    if comparison.problem.split.in_time and len(scored.rows) < len(comparison.problem.split.unsealed):
        notes.append("The earliest training rows have no score, since no model was fitted on rows before them.")
    if lopsided:
        notes.append(f"There is no AUC where a class has under {FEWEST_OF_A_CLASS} rows: {listing(lopsided, 6)}.")
    if undated := int((periods.codes < 0).sum()):
        notes.append(f"Left out {counted(undated, 'row')} with no '{column}'.")
    if len(records) < 2:
        return Periods(
            pd.DataFrame(), [f"There are too few rows for two periods of '{column}', at {FEWEST_ROWS} each."]
        )
    return Periods(pd.DataFrame.from_dict(records, orient="index"), notes)


def period_table(comparison: Comparison, periods: Periods) -> pd.DataFrame:
    """The periods' results as a table of text, for a report."""
    if (found := periods.table).empty:
        return found
    shown = {"Period": found.index, "Rows": found["rows"].map("{:,}".format)}
    shown |= {f"Share of '{comparison.scorer.shown_positive}'": found["positives"].map(wording.percent)}
    shown |= {"Share flagged": found["flagged"].map(wording.percent)}
    if "roc_auc" in found:
        shown["AUC"] = found["roc_auc"].map(wording.number, na_action="ignore")
    return pd.DataFrame(shown)


def _periods(dates: pd.Series) -> pd.Categorical:
    """The shortest calendar periods that are few and full enough, or else ranges of equal counts."""
    for length, form in _LENGTHS.items() if dates.dtype.kind == "M" else ():
        periods = dates.dt.to_period(length)
        sizes = periods.value_counts().sort_index()
        if 3 <= len(sizes) <= MOST_PERIODS and sizes.median() >= 3 * FEWEST_ROWS:
            names = [(each.start_time if length == "W" else each).strftime(form) for each in sizes.index]
            return pd.Categorical.from_codes(sizes.index.get_indexer(periods), names)
    return ranges(dates, int(np.clip(dates.count() // (3 * FEWEST_ROWS), 2, MOST_PERIODS // 2)))
