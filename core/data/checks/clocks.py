"""Tells the dates that say when a row happened from those that do not: dates of birth, and dates of the outcome."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ...auc import auc
from ..reading.kinds import name_words
from ..table import Table
from .probe import MOST_ROWS
from .telltales import gaps_follow_class

MOST_DATES = 6  # that are looked at, in one table
MOST_UNDATED = 0.25  # of the rows
FEWEST_DATES = 5
YEAR = 365.25
GENERATION = 15 * YEAR
MOST_NUMBERS = 40  # columns that a date is worked out from
TELLING_AUC = 0.85
_BIRTH_WORDS = frozenset({"birth", "birthday", "birthdate", "birthyear", "born", "dob", "yob"})
_YEAR_WORDS = frozenset({"year", "yr", "season"})


def in_days(values: pd.Series) -> pd.Series:
    """Dates, or the numbers of years, as days since 1970."""
    return (values - pd.Timestamp(0)) / pd.Timedelta(days=1) if values.dtype.kind == "M" else (values - 1970) * YEAR


def event_dates(table: Table, index: pd.Index, y: np.ndarray, taken: Collection[str]) -> list[str]:
    """The columns of dates or years that may say when these rows happened, the likeliest first.

    `y` has the class of each row in `index`. The `taken` columns have another role, such as the target's.
    """
    if not (names := _dates(table, taken, years=True)):
        return []
    rows, y = _sample(table, index, y, taken)
    names = [
        name
        for name in names
        if rows[name].isna().mean() <= MOST_UNDATED
        and rows[name].nunique() >= FEWEST_DATES
        and not _is_an_origin(
            _without_related(rows, name, table), name, heading=table.column(name).notation.heading or name
        )
        and not (gaps_follow_class(rows[name], y) or _follows_the_outcome(_without_related(rows, name, table), name, y))
    ]
    return sorted(names, key=lambda name: (rows[name].dtype.kind != "M", not _orders_the_file(rows[name])))


def outcome_dates(table: Table, index: pd.Index, y: np.ndarray, taken: Collection[str]) -> list[str]:
    """The dates that give features, and seem to be recorded after the outcome, as the day of a cancellation is."""
    if not (names := [name for name in _dates(table, taken, years=False) if table.parts_of(name)]):
        return []
    rows, y = _sample(table, index, y, taken)
    return [name for name in names if _follows_the_outcome(_without_related(rows, name, table), name, y)]


def _dates(table: Table, taken: Collection[str], years: bool) -> list[str]:
    """The first few columns of dates, and then those of `years` if they are wanted."""
    columns = [column for column in table.columns if column.name not in taken]
    names = [column.name for column in columns if column.kind == "date"]
    if years:
        few = (column for column in columns if column.kind == "number" and FEWEST_DATES <= column.distinct <= 200)
        names += [column.name for column in few if _are_years(table.frame[column.name].to_numpy())]
    return names[:MOST_DATES]


def _are_years(values: np.ndarray) -> bool:
    """Whether numbers are all whole, and from 1900 to 2050."""
    if (values[:20] < 1900).any():
        return False
    values = values[~np.isnan(values)]
    return bool(((values >= 1900) & (values <= 2050) & (values % 1 == 0)).all())


def _sample(table: Table, index: pd.Index, y: np.ndarray, taken: Collection[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """The dates and the numbers of some rows, in the file's order, and those rows' classes."""
    some = np.sort(np.random.default_rng(0).permutation(len(index))[:MOST_ROWS])
    made = {part.name for part in table.date_parts}
    names = [c.name for c in table.columns if c.kind in ("date", "number") and c.name not in {*taken, *made}]
    return table.frame.loc[index[some], names], y[some]


def _without_related(rows: pd.DataFrame, name: str, table: Table) -> pd.DataFrame:
    """The rows without the columns that steps make from a date, or make it from. Those are bound to settle it."""
    related = table.shaping.uses_target([name]) | table.shaping.gives_away([name])
    return rows.drop(columns=list(related), errors="ignore")


def _orders_the_file(values: pd.Series) -> bool:
    """Whether the file runs in the order of this column, as a whole or in long stretches."""
    steps = np.sign(in_days(values).dropna().diff().dropna())
    return bool(abs(steps.sum()) > 0.5 * np.count_nonzero(steps))


def _is_an_origin(rows: pd.DataFrame, name: str, heading: str) -> bool:
    """Whether a column says when somebody was born or something was made, and so how old it is."""
    days, words = in_days(rows[name]), set(name_words(heading))
    if words & _BIRTH_WORDS:
        return True
    for _, values in rows.drop(columns=name).select_dtypes("number").iloc[:, :MOST_NUMBERS].items():
        # An age falls by one for each year that the date rises.
        if (values + days / YEAR).std() < 0.3 * days.std() / YEAR:
            return True
    if _orders_the_file(rows[name]) or (words and words <= _YEAR_WORDS):
        return False
    # Records are seldom kept for a generation and then shuffled. Births are, and those of adults end long ago.
    first, last = days.quantile([0.02, 0.98])
    return last - first > GENERATION and (rows[name].dtype.kind != "M" or last < (2012 - 1970) * YEAR)


def _follows_the_outcome(rows: pd.DataFrame, name: str, y: np.ndarray) -> bool:
    """Whether the other columns all but settle a date in one class, and how far it strays from that tells the class.

    A guest who comes checks out on the day that the booking says. One who cancels has the day of cancelling there.
    Dates that come later than this one have no say, since they may be the ones that follow the outcome.
    """
    if rows[name].dtype.kind != "M":
        return False
    days, others = in_days(rows[name]), rows.drop(columns=name)
    earlier = [other for other in others.select_dtypes("datetime") if (rows[other] <= rows[name]).mean() > 0.5]
    numbers = others.select_dtypes("number").iloc[:, :MOST_NUMBERS]
    known = pd.concat([numbers, *(in_days(rows[other]) for other in earlier)], axis=1).assign(**{name: 1.0})
    dated = days.notna().to_numpy()
    matrix, when, y = known.fillna(known.median()).fillna(0).to_numpy()[dated], days.to_numpy()[dated], y[dated]
    counts = np.bincount(y)
    for code in np.argsort(-counts, kind="stable")[:3]:
        own = y == code
        if own.sum() < 10 * matrix.shape[1] or (~own).sum() < 20:
            continue
        strays = np.abs(when - matrix @ np.linalg.lstsq(matrix[own], when[own])[0])
        if np.median(strays[own]) < 0.1 * when[own].std() and auc(~own, strays.round(3)) > TELLING_AUC:
            return True
    return False
