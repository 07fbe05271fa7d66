"""Makes features of a date: its hour, its weekday and its month.

The date itself is no feature, since every new row is later than all that a model has learnt from. Its parts come round
again. They are added to the table as columns, and are made here alone, for training rows and new rows alike.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from .calendar_names import NAMES, Unit, numbering
from .table import Column, DatePart, Notation, Table

CYCLES: dict[Unit, str] = {"hour": "D", "weekday": "W", "month": "Y"}  # NumPy's unit for the time in which each recurs
PANDAS_NAMES: dict[Unit, str] = {"hour": "hour", "weekday": "day_of_week", "month": "month"}
MOST_JUDGED_ROWS = 20_000
FEWEST_ROWS_A_VALUE = 3


def with_date_parts(table: Table, targets: Sequence[str]) -> Table:
    """The table with a column for each useful part of each of its dates, after its own columns.

    A date that is to be predicted, or is made from a target, gives none. No part takes the name of another column.
    """
    taken = {column.name.casefold() for column in table.columns}
    targets = [*targets, *table.shaping.uses_target(targets)]
    parts = [
        part
        for column in table.columns
        if column.kind == "date" and column.name not in targets
        for part in _useful_parts(column.name, table.frame[column.name].drop(table.excluded))
        if part.name.casefold() not in taken
    ]
    if not parts:
        return table
    frame = with_parts(table.frame, parts)
    columns = [_column(part, frame[part.name].drop(table.excluded)) for part in parts]
    return replace(table, frame=frame, columns=(*table.columns, *columns), date_parts=tuple(parts))


def with_parts(frame: pd.DataFrame, parts: Sequence[DatePart]) -> pd.DataFrame:
    """The rows with these parts of their dates as further columns. A gap in a date is a gap in its parts."""
    if not parts:
        return frame
    return pd.concat([frame, *(_values(frame[part.source], part.unit).rename(part.name) for part in parts)], axis=1)


def _values(dates: pd.Series, unit: Unit) -> pd.Series:
    """One part of each date: the name of its weekday or month, or the number of its hour."""
    numbers = getattr(dates.dt, PANDAS_NAMES[unit])
    return numbers.map(numbering(unit)).astype("str") if NAMES[unit] else numbers.astype(float)


def _column(part: DatePart, values: pd.Series) -> Column:
    """The table's description of a column that is a part of a date."""
    return Column(
        part.name,
        "category" if NAMES[part.unit] else "number",
        missing=int(values.isna().sum()),
        distinct=values.nunique(),
        notation=Notation(order=NAMES[part.unit]),
    )


def _useful_parts(name: str, dates: pd.Series) -> Iterator[DatePart]:
    """The parts that vary and come round again. One that does not, as the month within a year, only tells the time."""
    dates = dates.dropna()
    dates = dates.iloc[:: len(dates) // MOST_JUDGED_ROWS + 1]
    days = np.unique(dates.to_numpy().astype("datetime64[D]")).astype(int)
    for unit, cycle in CYCLES.items():
        values = getattr(dates.dt, PANDAS_NAMES[unit]).to_numpy()
        if not 2 <= len(np.unique(values)) <= len(values) / FEWEST_ROWS_A_VALUE:
            continue
        if unit == "weekday" and np.median(np.diff(days)) >= 28:  # such dates stand for months or years
            continue
        cycles = pd.Series(dates.to_numpy().astype(f"datetime64[{cycle}]").astype(int))
        if (cycles.groupby(values).transform("nunique") > 1).mean() > 2 / 3:
            yield DatePart(name, unit)
