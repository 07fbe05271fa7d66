"""CSV that a spreadsheet shows, and does not run."""

import re

import pandas as pd

# A signed number is harmless, and must stay a number.
_FORMULA = re.compile(r"^(?![+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?$)(?=\s*[=+\-@]|[\t\r])")


def to_csv(frame: pd.DataFrame) -> bytes:
    """Text that would be read as a formula gets an apostrophe in front. The byte-order mark is for Excel."""
    inert = frame.apply(lambda column: column if column.dtype.kind in "biufM" else column.map(_inert))
    return inert.to_csv(index=False, header=[_inert(str(name)) for name in frame.columns]).encode("utf-8-sig")


def _inert(cell: object) -> object:
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell
