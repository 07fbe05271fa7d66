"""Plants copies, entities, runs, drift or a leak in a real table, and keeps fresh rows that show the honest score.

Many real tables have entities of their own, so that no rows of theirs are truly fresh. The columns are therefore kept,
and the class is drawn anew for each row, from a logistic model of them. Only what is planted then ties rows together.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit

Headings = Literal["plain", "misleading", "meaningless"]
HEADINGS: tuple[Headings, ...] = ("plain", "misleading", "meaningless")
TARGET = "class"
FEWEST_ROWS, FEWEST_NUMBERS = 500, 3
MOST_ROWS, MOST_CASES = 2000, 400  # that are uploaded; a case is a real row that becomes several
PERIODS = 15

# What a planted column is called, by its plain heading.
_MISLEADING = {"patient_id": "dose_group", "date": "reference", "refund": "height", "refund_with_tax": "weight"}
# Honest columns get these misleading headings.
_SUSPICIOUS = ("sensor_id", "session_number", "risk_score")


@dataclass(frozen=True, eq=False)
class Planted:
    """A table as a user would upload it, and rows like those that its model will meet. Both have the `TARGET`."""

    table: pd.DataFrame
    fresh: pd.DataFrame


@dataclass(frozen=True, eq=False)
class _Ground:
    """A real table's rows in a random order, in two parts, with the random numbers to plant with."""

    used: pd.DataFrame
    fresh: pd.DataFrame
    numbers: list[str]  # the columns that hold measurements
    rng: np.random.Generator

    def direction(self) -> Callable[[pd.DataFrame], np.ndarray]:
        """A random linear score of a few of the numbers' ranks, with a mean of 0 and a spread of 1."""
        names = self.rng.choice(self.numbers, FEWEST_NUMBERS, replace=False)
        weights = self.rng.normal(size=len(names))
        known = [np.sort(self.used[name].dropna()) for name in names]

        def raw(rows: pd.DataFrame) -> np.ndarray:
            ranks = [
                np.searchsorted(values, rows[name]) / len(values) for name, values in zip(names, known, strict=True)
            ]
            return weights @ np.array(ranks)

        usual = raw(self.used)
        return lambda rows: (raw(rows) - usual.mean()) / usual.std()

    def classed(self, rows: pd.DataFrame, log_odds: np.ndarray) -> pd.DataFrame:
        """The rows, each with a class that is drawn by its log odds."""
        return rows.assign(**{TARGET: np.where(self.rng.random(len(rows)) < expit(log_odds - 0.5), "yes", "no")})

    def honest(self) -> Planted:
        """Independent rows, whose class follows their numbers in part."""
        score, strength = self.direction(), self.rng.uniform(0.3, 1.5)
        return Planted(*(self.classed(rows, strength * score(rows)) for rows in (self.used, self.fresh)))


def suits(frame: pd.DataFrame) -> bool:
    """Whether a real table has rows and numbers enough to plant in."""
    frame = _features(frame)
    return len(frame) >= FEWEST_ROWS and len(_numbers(frame)) >= FEWEST_NUMBERS


def plant(frame: pd.DataFrame, kind: str, headings: Headings, seed: int) -> Planted:
    """Plants one of the `KINDS` in a table that `suits`."""
    rng = np.random.default_rng(seed)
    rows = _features(frame).sample(frac=1, random_state=rng).reset_index(drop=True)
    cut = min(MOST_ROWS, len(rows) * 3 // 5)
    planted = KINDS[kind](_Ground(rows.iloc[:cut], rows.iloc[cut : cut + MOST_ROWS], numbers=_numbers(rows), rng=rng))
    names = [name for name in planted.table if name != TARGET]
    renaming = {
        "plain": {},
        "misleading": _MISLEADING | dict(zip(_numbers(rows), _SUSPICIOUS, strict=False)),
        "meaningless": {name: f"v{at}" for at, name in enumerate(names)},
    }[headings]
    table, fresh = (each[[*names, TARGET]].rename(columns=renaming) for each in (planted.table, planted.fresh))
    return Planted(table.reset_index(drop=True), fresh.reset_index(drop=True))


def _features(frame: pd.DataFrame) -> pd.DataFrame:
    """The table without R's row names, repeated rows, or a column whose name a planted one needs."""
    taken = {"rownames", TARGET, *_MISLEADING, *_MISLEADING.values(), *_SUSPICIOUS}
    return frame[[name for name in frame if name.lower() not in taken]].drop_duplicates()


def _numbers(frame: pd.DataFrame) -> list[str]:
    numbers = frame.select_dtypes("number")
    return list(numbers.columns[(numbers.nunique() > 10) & (numbers.notna().mean() > 0.8)])


def _repeated(ground: _Ground, each: float, noise: float, shuffled: bool = True, named: bool = False) -> Planted:
    """Each case becomes about `each` rows of one class. Their numbers stray by `noise` times the column's spread."""
    honest, rng = ground.honest(), ground.rng

    def visits(cases: pd.DataFrame, counts: np.ndarray) -> pd.DataFrame:
        rows = cases.loc[cases.index.repeat(counts)]
        for name in ground.numbers if noise else ():
            spread = ground.used[name].std()
            digits = max(0, 2 - int(np.floor(np.log10(spread))))
            rows[name] = (rows[name] + rng.normal(0, noise * spread, len(rows))).round(digits)
        if named:
            numbers = 1000 + rows.index.to_numpy()
            rows.insert(0, "patient_id", np.char.mod("P%d", numbers) if as_text else numbers)
        return rows

    as_text = rng.random() < 0.5
    cases = honest.table.iloc[: min(MOST_CASES, int(MOST_ROWS / each))]
    table = visits(cases, 1 + rng.poisson(each - 1, len(cases)))
    table = table.sample(frac=1, random_state=rng) if shuffled else table
    return Planted(table, visits(honest.fresh, np.ones(len(honest.fresh), dtype=int)))


def _drifting(ground: _Ground, fades: bool) -> Planted:
    """The class follows the numbers in a way that `fades` over time, or else that is new in each period.

    The fresh rows come from the periods after the table's. The date is written as text or as a number.
    """
    rng, lasting = ground.rng, ground.direction()
    passing, levels = [ground.direction() for _ in range(PERIODS + 3)], rng.normal(0, 1, PERIODS + 3)
    spelling = str(rng.choice(["%Y-%m-%d", "%Y%m%d"]))

    def dated(rows: pd.DataFrame, first: int, last: int) -> pd.DataFrame:
        days = rng.integers(first * 40, last * 40, len(rows))
        period = days // 40
        if fades:
            log_odds = np.where(period < PERIODS * 0.55, 2.5, 0.3) * lasting(rows)
        else:
            changing = np.array([score(rows) for score in passing])[period, np.arange(len(rows))]
            log_odds = 0.7 * lasting(rows) + changing + levels[period]
        dates = (pd.Timestamp("2021-03-01") + pd.to_timedelta(days, "D")).strftime(spelling)
        # A price that creeps up lets a model tell the period without the date.
        rows = rows.assign(date=dates, list_price=(50 + days / 20 + rng.normal(0, 0.5, len(rows))).round(2))
        return ground.classed(rows, log_odds)

    return Planted(dated(ground.used, 0, PERIODS), dated(ground.fresh, PERIODS, PERIODS + 3))


def _leaking(ground: _Ground, partly: bool) -> Planted:
    """A column is filled in after the outcome, so fresh rows have it as if nothing had happened yet.

    It has a value for some positive rows alone if it leaks `partly`. Otherwise it is noisy, and has a rescaled copy.
    """
    honest, rng = ground.honest(), ground.rng
    share, gap = rng.uniform(0.2, 0.7), rng.uniform(2.8, 5)

    def with_leak(rows: pd.DataFrame, happened: np.ndarray) -> pd.DataFrame:
        amount = (100 + 10 * (rng.normal(size=len(rows)) + gap * happened)).round(2)
        if partly:
            return rows.assign(refund=np.where(happened & (rng.random(len(rows)) < share), amount, np.nan))
        return rows.assign(refund=amount, refund_with_tax=(amount * 1.2).round(2))

    table = with_leak(honest.table, (honest.table[TARGET] == "yes").to_numpy())
    return Planted(table, with_leak(honest.fresh, np.zeros(len(honest.fresh), dtype=bool)))


KINDS: dict[str, Callable[[_Ground], Planted]] = {
    "nothing": _Ground.honest,
    "copies": lambda ground: _repeated(ground, each=3, noise=0),
    "near_copies": lambda ground: _repeated(ground, each=3, noise=0.02),
    "entities": lambda ground: _repeated(ground, each=5, noise=0.25, named=True),
    "entities_without_id": lambda ground: _repeated(ground, each=5, noise=0.25),
    "runs": lambda ground: _repeated(ground, each=10, noise=0.25, shuffled=False),
    "drift_that_fades": lambda ground: _drifting(ground, fades=True),
    "drift_by_period": lambda ground: _drifting(ground, fades=False),
    "leak": lambda ground: _leaking(ground, partly=False),
    "partial_leak": lambda ground: _leaking(ground, partly=True),
}
