"""Numbers and dates cut into ranges of about equal counts, and cells as a reader would write them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

MISSING, OTHER = "(missing)", "(other)"


def cell_text(value: Any, digits: int = 7) -> str:
    """A cell's value as a reader would write it, with a fraction rounded to so many significant digits."""
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return MISSING
    if isinstance(value, pd.Timestamp):
        return str(value.date() if digits <= 7 else value)
    if abs(value) < 1e15 and (float(value).is_integer() or abs(value) >= 10**digits):
        return f"{value:,.0f}".replace("-", "−") if abs(value) >= 10_000 else f"{value + 0.0:.0f}".replace("-", "−")
    return f"{value:.{digits}g}".replace("-", "−")


def told_apart(values: Sequence[Any]) -> list[str]:
    """Writes values with four digits, or as many more as it takes for different values to read differently."""
    for digits in range(4, 18):
        if len(set(texts := [cell_text(value, digits) for value in values])) == len(set(values)):
            break
    return texts


def ranges(values: pd.Series, most: int) -> pd.Categorical:
    """Cuts values into at most `most` ranges, each named by its least and greatest. Equal values are never parted."""
    if values.nunique() <= most:
        places = values.rank(method="dense")
    else:
        places = (values.rank(method="average") - 0.5) * most // values.count()
    ends = values.groupby(places).agg(["min", "max"])
    texts = told_apart([*ends["min"], *ends["max"]])
    names = [" to ".join(dict.fromkeys(pair)) for pair in zip(texts, texts[len(ends) :], strict=False)]
    return pd.Categorical.from_codes(ends.index.get_indexer(places), names)
