"""CSV that a spreadsheet shows, and does not run."""

import re

import pandas as pd

# A signed number is harmless, and must stay a number.
_FORMULA = re.compile(r"^(?![+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?$)(?=\s*[=+\-@]|[\t\r])")


def to_csv(frame: pd.DataFrame, header: bool = True) -> bytes:
    """A DataFrame as CSV that is safe to open in a spreadsheet.

    Text that would be read as a formula gets an apostrophe in front. The byte-order mark is for Excel.

    Without a `header`, it is rows to add to such a file.
    """
    names = header and [_inert(str(name)) for name in frame.columns]
    return frame.apply(_inert_cells).to_csv(index=False, header=names).encode("utf-8-sig" if header else "utf-8")


def _inert_cells(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "biufM":
        return column
    if column.dtype != "str":
        return column.map(_inert)
    suspects = column.str.contains(r"^[^0-9A-Za-z]") & ~column.str.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?")
    return column.mask(suspects, column[suspects].map(_inert)) if suspects.any() else column


def _inert(cell: object) -> object:
    """A cell with an apostrophe in front, if a spreadsheet would otherwise run it as a formula."""
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell
