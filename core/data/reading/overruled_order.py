"""Notices dates that could not be read in the order that the user chose, such as 21/06/10 with the month first."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from .dates import DateOrder, Dates
from .notes import Remark, quoted

_PARTS = r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?\d"


def noting_overruled_order(dates: Dates, texts: pa.Array, given: DateOrder) -> Dates:
    """The dates, with a remark if any of their `texts` was read in another order than the `given` one."""
    if given.day_first is None and not given.year_first:
        return dates
    written, values = pd.Series(texts, dtype="str"), pd.Series(dates.values)
    parts = written.str.extract(_PARTS).astype(float)
    first, second, read = parts[0], parts[1], parts[0].notna() & values.notna()
    if given.year_first:
        order, other = "year", read & ((not dates.year_first) | (second > 12))
    elif given.day_first:
        order, other = "day", read & (second > 12)
    else:
        order, other = "month", read & (first > 12)
    if not other.any():
        return dates
    mixed = f", and the rest with the {order} first, so the column mixes two orders" if (read & ~other).any() else ""
    how = f": dates such as {quoted(written[other][:1])} were read in another order{mixed}. Check the date order."
    return replace(dates, remarks=(Remark(f"The {order} cannot come first in", how), *dates.remarks))
