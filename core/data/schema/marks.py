"""Decides a new file's decimal mark: whether 1.234 in it is one and a bit, or over a thousand."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..reading.numbers import OTHER_MARK, Decimal, evident_decimal, written_numbers
from ..table import DecimalMark
from .fields import Field

JUDGED_CELLS = 1000


def other_decimal(
    columns: Mapping[Field, pa.Array], separator: str | None, training_separator: str | None
) -> DecimalMark | None:
    """The decimal mark of these columns of numbers, if it is not the one that the training file had."""
    if not columns:
        return None
    usual = Counter(field.notation.decimal for field in columns).most_common(1)[0][0]
    mark = evident_decimal(list(columns.values())) or _likelier(columns, usual, separator, training_separator)
    return None if mark == usual else mark


def _likelier(
    columns: Mapping[Field, pa.Array], usual: DecimalMark, separator: str | None, training_separator: str | None
) -> DecimalMark:
    """The likelier mark where values can be read both ways. The training file decides, as far as it shows a habit."""
    marked = {
        field: found
        for field, cells in columns.items()
        if len(found := cells.filter(pc.match_substring_regex(cells, r"\d[.,]\d"))[:JUDGED_CELLS])
    }
    mark = usual
    if separator is not None and separator != training_separator:
        # Spreadsheets separate with semicolons where the comma is the decimal mark.
        commas = any("," in cells[0].as_py() for cells in marked.values())
        if separator == ";" and commas:
            mark = ","
        elif separator == "," and not commas:
            mark = "."
    elif any(
        field.notation.grouped if usual not in cells[0].as_py() else not field.whole for field, cells in marked.items()
    ):
        return usual
    return OTHER_MARK[mark] if _unlikely(marked, mark) and not _unlikely(marked, OTHER_MARK[mark]) else mark


def _unlikely(columns: Mapping[Field, pa.Array], mark: DecimalMark) -> bool:
    """Whether reading the cells with this decimal mark gives any number that is unlike the training rows."""
    read = {field: written_numbers(cells, Decimal(mark, given=True)).values for field, cells in columns.items()}
    return any(np.any(field.are_unlikely(values)) for field, values in read.items())
