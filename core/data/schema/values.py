"""Reads the cells of one column of new rows, as its field says that the training column was read."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..dataset import LARGEST
from ..reading.cells import DASHES, NO_VALUE
from ..reading.columns import levels_of, without_gaps
from ..reading.dates import DateOrder, dates_and_periods, with_centuries, written_dates
from ..reading.durations import written_durations
from ..reading.gaps import are_far_codes, numbers_among
from ..reading.grids import cell_text
from ..reading.labels import composed
from ..reading.notes import Remark
from ..reading.numbers import Decimal, plain_numbers, without_bounds, written_numbers
from ..reading.raw import Cells
from .fields import Field
from .levels import Levels, truth


@dataclass(frozen=True)
class Writing:
    """How a file of new rows writes its gaps, numbers and dates."""

    missing: pa.Array
    decimal: Decimal
    given_order: DateOrder
    usual_order: DateOrder  # as the new rows show
    spreadsheet: bool
    rules: int


@dataclass(frozen=True, eq=False)
class Values:
    """One column of new rows as it was read, with the cells that could not be read and any remarks."""

    values: pd.Series
    unreadable: Mapping[int, str] = dataclasses.field(default_factory=dict)  # what is wrong with the cell, by row
    remarks: tuple[Remark, ...] = ()


def as_strings(cells: Cells) -> pa.Array:
    """A column's cells as text, whatever type they were stored in."""
    if isinstance(cells, np.ndarray):
        distinct, which = np.unique(cells, return_inverse=True)
        texts = [cell_text(value).removesuffix(" 00:00:00") or None for value in pd.Series(distinct)]
        return pa.array(texts, pa.string()).take(which)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells.cast(pa.string())


def read_values(field: Field, cells: Cells, writing: Writing) -> Values:
    """Reads a column's cells as the labels, numbers, dates or text that its field holds."""
    stored = cells.dtype.kind if isinstance(cells, np.ndarray) else ""
    if field.holds == "labels":
        return _labels(field, as_strings(cells).fill_null(""), writing, as_typed=stored != "f")
    if (field.holds, stored) == ("dates", "M"):
        return Values(pd.Series(cells, dtype="datetime64[us]"))
    if (field.holds, stored) == ("numbers", "f"):
        return _checked(field, Values(pd.Series(cells)), writing)
    marks = pa.concat_arrays([writing.missing, pa.array(field.notation.gaps, pa.string())])
    strings = without_gaps(pc.utf8_trim_whitespace(as_strings(cells)), marks)[0]
    if field.holds == "text":
        return Values(pd.Series(strings, dtype="str"))
    if field.holds == "numbers" and not field.notation.unit and (plain := plain_numbers(strings, writing.decimal)):
        return _checked(field, Values(pd.Series(plain.values)), writing)
    texts, codes, _ = levels_of(strings)
    values, remarks = _numbers(field, texts, writing) if field.holds == "numbers" else _dates(field, texts, writing)
    wrong = {
        int(at): f"holds {field.holds} in the training data, but '{text}' here"
        for at, text in zip(np.flatnonzero(np.isnan(values)), texts.filter(np.isnan(values)).to_pylist(), strict=True)
        if text not in DASHES and text.lower() not in NO_VALUE and not field.words_are_gaps
    }
    rows = codes.fill_null(-1).to_numpy()
    values = np.concatenate([values, np.array([None], values.dtype)])[rows]
    found = Values(pd.Series(values), _by_row(wrong, rows), remarks)
    return _checked(field, found, writing) if field.holds == "numbers" else found


def _by_row(wrong: Mapping[int, str], codes: np.ndarray) -> dict[int, str]:
    """Turns the problems of a column's distinct texts into the problems of its rows."""
    return {int(row): wrong[codes[row]] for row in np.flatnonzero(np.isin(codes, list(wrong)))}


def _labels(field: Field, strings: pa.Array, writing: Writing, as_typed: bool) -> Values:
    """Reads cells as the training table's levels. An unknown label is kept, and an ambiguous one is unreadable."""
    levels, (texts, codes, _) = Levels(field), levels_of(strings)
    gaps = {*writing.missing.to_pylist(), *field.notation.gaps} - {*field.levels, *dict(field.notation.aliases)}
    labels: list[str | None] = []
    wrong = {}
    for at, text in enumerate(texts.to_pylist()):
        level = None
        try:
            if text.strip() not in gaps and not (level := levels.find(text, as_typed)):
                level = field.respelt(composed(text.strip()))
                if field.pooled and field.has_zeros and not as_typed:
                    wrong[at] = f"holds the number {text}, but the model needs the code as text, with any zeros"
        except LookupError as several:
            wrong[at] = f"holds '{text}', which could be " + " or ".join(f"'{level}'" for level in several.args[:4])
        labels.append(None if at in wrong else level)
    return Values(pd.Series(pa.array(labels, pa.string()).take(codes), dtype="str"), _by_row(wrong, codes.to_numpy()))


def _numbers(field: Field, texts: pa.Array, writing: Writing) -> tuple[np.ndarray, tuple[Remark, ...]]:
    """Reads distinct texts as numbers in the training column's unit, with NaN for any that is none."""
    found = written_numbers(without_bounds(texts)[0], writing.decimal, field.notation.unit)
    values, remarks = found.values, found.remarks if found.unit not in ("", field.notation.unit) else ()
    if field.notation.duration:  # a bare number is one of seconds, as in the training table
        seconds = written_durations(texts.to_pylist(), field.notation.duration)
        return np.where(np.isnan(seconds), values, seconds), () if np.isfinite(seconds).any() else remarks
    if field.span is None:
        return values, remarks
    if set(field.span) <= {0, 1}:
        for at in np.flatnonzero(np.isnan(values)):
            values[at] = np.nan if (meant := truth(texts[at].as_py())) is None else meant
    # A spreadsheet stores 12% as 0.12, and writes it to a text file as 12%.
    largest = max(map(abs, field.span))
    shares = writing.spreadsheet and not found.unit and not (np.abs(values) > largest / 50).any()
    if field.notation.unit == "%" and shares:
        return (values * 100).round(12), (Remark("Read a spreadsheet's shares as the percentages in"),)
    if found.unit == "%" and not field.notation.unit and largest <= 2:
        percent = pc.ends_with(texts, "%").to_numpy(zero_copy_only=False)
        return np.where(percent, (values / 100).round(14), values), (Remark("Read percentages as the shares in"),)
    return values, remarks


def _dates(field: Field, texts: pa.Array, writing: Writing) -> tuple[np.ndarray, tuple[Remark, ...]]:
    """Reads distinct texts as dates, in the training column's order unless the new rows show another."""
    notation, given, usual = field.notation, writing.given_order, writing.usual_order
    if usual.day_first is None:
        usual = replace(usual, day_first=notation.day_first)
    if writing.rules >= 3:
        known = notation.year_first if notation.year_first or notation.day_first is not None else None
        dates = dates_and_periods(
            texts, given, usual, any_spelling=True, known_year_first=known, known_periods=notation.period
        )
    else:
        dates = written_dates(texts, given.day_first, usual.day_first, any_spelling=True)
    first_year = None if field.span is None else 1970 + round(sum(field.span) / 2 / 365.25) - 50
    return with_centuries(dates, texts, first_year).values, dates.remarks if dates.ambiguous else ()


def _checked(field: Field, found: Values, writing: Writing) -> Values:
    """The numbers with gaps in place of codes for 'missing', infinities, and numbers that would overflow."""
    numbers = found.values.to_numpy()
    gaps = np.isinf(numbers) | np.isin(numbers, numbers_among([*field.notation.gaps, *writing.missing.to_pylist()]))
    remarks = found.remarks
    if field.span and not field.notation.as_written and (codes := are_far_codes(numbers, *field.span) & ~gaps).any():
        gaps, remarks = gaps | codes, (*remarks, Remark(f"Read {numbers[codes][0]:.15g} as missing in"))
    huge = ~gaps & (np.abs(numbers) > LARGEST)
    wrong = {int(row): f"holds {numbers[row]:g}, which is too large" for row in np.flatnonzero(huge)}
    values = pd.Series(np.where(gaps | huge, np.nan, numbers))
    return replace(found, values=values, unreadable={**found.unreadable, **wrong}, remarks=remarks)
