"""Edition 2 of the search for the columns that name an entity: a customer, patient or device with several rows.

A model can recognise such an entity and recall its class, which says nothing about a new one. A shop or a city also
has many rows, but new rows come from the same shops, so its effect is signal.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import kstest

from ..checks.groups.grouping import Grouping
from ..reading.kinds import name_words
from ..table import Column, Table

FEWEST_ENTITIES, FEWEST_NAMED = 20, 8
FEW_ROWS, MANY_ROWS = 8, 50  # of one entity
MOST_ROWS, MOST_COLUMNS = 10_000, 40
BULK = 0.2  # a value on a larger share of the rows, such as "guest", names nobody
SURE = 4.5  # standard errors

_ENTITY = (
    "customer|cust|client|user|member|account|subscriber|visitor|buyer|borrower|applicant|household|person|patient|"
    "subject|participant|respondent|individual|student|pupil|employee|player|speaker|animal|device|machine|sensor|"
    "session|kunde|kunden|cliente|paciente"
)
_NUMBERED = re.compile(
    rf"(?:.* )?(?:{_ENTITY}) ?(?:id|uuid|no|nr|nbr|num|number|nummer|code|key|ref|name)|id (?:{_ENTITY})|u?u?id|mrn"
)
_CATEGORY = re.compile(
    r"\b(?:shop|store|branch|outlet|city|town|zip|zipcode|postcode|postal|country|region|state|county|district|area|"
    r"neighbou?rhood|product|sku|brand|make|model|category|type|occupation|job|department|industry|sector)\b"
)


@dataclass(frozen=True)
class _Likeness:
    """How much more alike two rows with one value are: 0 is not at all, and 1 is equal."""

    overall: float  # than any two rows
    local: float  # than rows with neighbouring values, which a measurement makes alike too
    sure: bool
    exact: bool  # they are nearly always equal


def find_entities(table: Table, features: pd.DataFrame, y: np.ndarray, originals: np.ndarray) -> list[Grouping]:
    """Finds the columns whose headings name an entity, or else the one column whose rows best show an entity.

    `features` has the usable columns of the rows with classes `y`, of which the `originals` are no copies.
    """
    repeating = [
        column
        for column in table.columns
        if (column.kind == "id" or column.name in features)
        and FEWEST_NAMED <= column.distinct < len(table.frame) - column.missing
    ]
    values = table.frame
    if named := [column.name for column in repeating if _is_named(column, values)]:
        found = [Grouping("column", _groups(values[name].loc[features.index]), (name,), True) for name in named]
        return [entity for entity in found if np.bincount(entity.groups[originals]).max() > 1]

    rng = np.random.default_rng(0)
    rows = rng.permutation(np.flatnonzero(originals))[:MOST_ROWS]
    unnamed = [column for column in repeating if not _CATEGORY.search(_words(column.name))]
    unnamed = sorted(unnamed, key=lambda column: column.kind == "number")[:MOST_COLUMNS]
    if not unnamed:
        return []
    others = _comparable(features.iloc[rows, :: 1 + features.shape[1] // MOST_COLUMNS])
    shown = []
    for column in unnamed:
        cells = values[column.name].loc[features.index]
        rest = [numbers for name, numbers in others.items() if name != column.name]
        if _shows_entities(cells.iloc[rows], y[rows], rest, rng):
            shown.append(Grouping("column", _groups(cells), (column.name,), column.kind != "text" and _is_label(cells)))
    return sorted(shown, key=lambda entity: (not entity.is_name, -entity.groups.max()))[:1]


def _words(text: str) -> str:
    return " ".join(name_words(text))


def _is_named(column: Column, frame: pd.DataFrame) -> bool:
    if _NUMBERED.fullmatch(heading := _words(column.name)):
        return True
    small = column.distinct >= max(FEWEST_ENTITIES, len(frame) / MANY_ROWS)
    prefix = "" if column.kind == "number" else _words(str(frame[column.name].dropna().iloc[0]))
    return small and any(re.fullmatch(_ENTITY, words) for words in (heading, prefix))


def _is_label(values: pd.Series) -> bool:
    """Whether values are names and not amounts.

    They are if they are words, or whole numbers that are issued in a run, are too long to be amounts, or are spread as
    no amount is.
    """
    if values.dtype.kind != "f":
        return True
    distinct = values.dropna().unique()
    if (distinct % 1 != 0).any():
        return False
    even = kstest(distinct, "uniform", (distinct.min(), np.ptp(distinct))).pvalue > 0.01 and np.ptp(distinct) > 1000
    return bool(np.ptp(distinct) < 2 * len(distinct) or np.median(distinct) >= 2e5 or even)


def _groups(values: pd.Series) -> np.ndarray:
    """A group number for each row, by its value. A row with a gap or a very common value stands alone."""
    codes = pd.factorize(values, sort=True)[0]
    alone = (codes < 0) | (np.bincount(codes + 1)[codes + 1] > BULK * len(codes))
    return np.unique(np.where(alone, len(codes) + np.arange(len(codes)), codes), return_inverse=True)[1]


def _comparable(features: pd.DataFrame) -> dict[str, np.ndarray]:
    """Numbers as ranks, which are floats, and labels as codes."""
    return {
        str(name): column.rank(pct=True).fillna(0.5).to_numpy() if column.dtype.kind == "f" else pd.factorize(column)[0]
        for name, column in features.items()
    }


def _shows_entities(values: pd.Series, y: np.ndarray, others: list[np.ndarray], rng: np.random.Generator) -> bool:
    """Whether rows with one value share their class, or are alike in most other columns. The rows come shuffled."""
    codes = pd.factorize(values, sort=True)[0]
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    sizes = np.bincount(codes[order])
    same = codes[order][1:] == codes[order][:-1]
    if (sizes > 1).sum() < FEWEST_NAMED or same.sum() < len(y) / 10 or sizes.max() > BULK * len(y):
        return False
    # One common value, such as an instrument's ceiling, must not outvote the others.
    same &= (np.arange(len(order)) - (np.cumsum(sizes) - sizes)[codes[order]])[1:] <= FEW_ROWS
    first, second = order[:-1][same], order[1:][same]
    anyone = neighbour = rng.integers(len(y), size=len(first))
    if values.dtype.kind == "f":
        after = (codes[first] + 1) % len(sizes)
        neighbour = order[(np.cumsum(sizes) - sizes)[after] + rng.integers(sizes[after])]

    def likeness(column: np.ndarray, beside: np.ndarray) -> _Likeness:
        within, near, far = (_unlike(column[first], column[other]) for other in (second, beside, anyone))
        usual, error = max(far.mean(), 1e-9), np.sqrt((within.var() + near.var()) / len(first))
        gain = near.mean() - within.mean()
        return _Likeness(
            overall=1 - within.mean() / usual,
            local=gain / usual,
            sure=gain > SURE * error,
            exact=(within == 0).mean() > 0.7,
        )

    label, each = likeness(y, neighbour), len(order) / len(sizes)
    few = (sizes > 1).sum() < FEWEST_ENTITIES
    if not few and label.sure and label.local >= 0.4 and label.overall >= (0.5 if each <= FEW_ROWS else 0.85):
        return True
    if label.overall < _least_likeness(each, few):
        return False
    if few:  # they might only be codes for the classes, so their rows must be more alike than a class's are
        by_class = np.argsort(y, kind="stable")
        neighbour = by_class[np.searchsorted(y[by_class], y[first]) + rng.integers(np.bincount(y)[y[first]])]
    alike = [
        measured
        for measured in (likeness(other, neighbour) for other in others)
        if measured.sure and measured.local >= 0.25
    ]
    if each > FEW_ROWS and not few and all(measured.exact for measured in alike):
        return False  # a category's fixed attributes, as a car model has its weight
    return len(alike) >= 2 and len(alike) > len(others) / 2


def _least_likeness(rows_each: float, few: bool) -> float:
    """Few values, or many rows for each, suggest a category. Their rows must then share their class more plainly."""
    if few:
        return 0.85
    if rows_each > MANY_ROWS:
        return 0.5
    return 0.1 if rows_each > FEW_ROWS else -np.inf


def _unlike(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (one - other) ** 2 if one.dtype.kind == "f" else (one != other).astype(float)
