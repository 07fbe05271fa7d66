"""Reads new rows, from a file or a DataFrame, into the columns, types and labels of the training table."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError, counted, listing
from ..dataset import LARGEST
from ..date_parts import with_parts
from ..reading import split
from ..reading.assembly import gap_marks, unique_names
from ..reading.cells import MISSING_MARKS
from ..reading.dates import DateOrder, evident_order
from ..reading.frames import split_frame
from ..reading.notes import UNREADABLE, column_notes, line_notes
from ..reading.numbers import Decimal, evident_decimal
from ..reading.raw import Cells, RawTable
from ..reading.record import Record, record_of
from ..sources import File
from ..steps import spelt_as
from ..table import GUESS, Reading
from . import frames
from .fields import Field, Schema
from .marks import other_decimal
from .matching import SchemaGuide, positions
from .oddities import Oddities, oddity_warnings
from .shaping import Gaps, gap_warnings, gaps_made, shape_rows
from .values import Values, Writing, as_strings, read_values


@dataclass(frozen=True, eq=False)
class NewRows:
    """New rows as they were read, all of them and in order. What cannot be read is a gap, listed in `problems`."""

    frame: pd.DataFrame  # after the schema's steps, and with the parts of its dates
    unshaped: pd.DataFrame  # the file's own columns
    problems: Mapping[int, str]  # by row
    excluded: Mapping[int, str]  # the other rows that get no answer, since they fail a filter, each with the reason
    gaps: Gaps  # that the steps made, in the rows that are left
    bad_cells: Mapping[str, Mapping[int, str]]  # those that concern one cell, by column
    notes: tuple[str, ...]  # how it was read
    warnings: tuple[str, ...]  # what is unlike the training rows, column by column
    oddities: Mapping[str, Oddities]
    raw: RawTable
    names: Mapping[int, str]  # of the raw columns that were matched by their places

    @property
    def answerable(self) -> pd.DataFrame:
        """The rows that could be read, and that pass the filters. The index holds their places among all."""
        return self.frame.drop([*self.problems, *self.excluded])

    @property
    def broken(self) -> np.ndarray:
        """The rows that could not even be cut into cells."""
        return np.flatnonzero(_merged_order(self.raw) >= self.raw.rows)

    def as_typed(self) -> pd.DataFrame:
        """The rows with their cells as the input wrote them. A row with too many keeps the rest in its last cell."""
        raw = self.raw
        names = unique_names([self.names.get(at, heading) for at, heading in enumerate(raw.headings)])[0]
        if raw.frame is not None:
            return raw.frame.set_axis(names, axis=1).reset_index(drop=True)
        last, columns = len(names) - 1, {}
        rest = [[*bad.cells[:last], (raw.reading.separator or ",").join(bad.cells[last:])] for bad in raw.unreadable]
        for at, (name, cells) in enumerate(zip(names, raw.columns, strict=True)):
            broken_cells = pa.array([row[at] if at < len(row) else "" for row in rest], pa.string())
            columns[name] = pd.array(
                pa.concat_arrays([as_strings(cells), broken_cells]).take(_merged_order(raw)), dtype="str"
            )
        return pd.DataFrame(columns)


def read_rows(
    schema: Schema, rows: File | pd.DataFrame, what: str, reading: Reading = GUESS, lines_before: int = 0
) -> NewRows:
    """Reads a file or a DataFrame of new rows as the schema says that the training table was read.

    `what` names the rows in messages. `reading` holds any choices that the user has made for them. Of a piece of a
    file, `lines_before` are the lines of rows that came before it.
    """
    reading = _as_in_training(reading, schema)
    if isinstance(rows, File):
        raw, record = split(rows.data, rows.name, reading, SchemaGuide(schema)), None
        headed = raw.reading.header_row != 0
        if lines_before and raw.lines is not None:
            head = raw.first_line
            incidents = [each._replace(line=each.line + lines_before) for each in raw.incidents if each.line >= head]
            raw = replace(raw, lines=raw.lines + lines_before, incidents=incidents)
    else:
        raw, record = split_frame(rows, Reading(rules=reading.rules)), record_of(rows)
        numbered = ([f"column_{at + 1}" for at in range(rows.shape[1])], list(range(rows.shape[1])))
        headed = list(rows.columns) not in numbered or (schema.header and set(raw.headings) <= set(schema.names))
    places = positions(schema, raw, headed, what)
    columns = {field: _cells(field, raw, places.get(field.name), record) for field in schema.fields}
    headings = {field: raw.headings[places.get(field.name, 0)] for field in columns}
    found, notes = _read(schema, raw, columns, headings=headings, record=record)

    order = _merged_order(raw)
    problems: dict[int, str] = {}
    for field, values in reversed(found.items()):
        problems |= {row: f"'{field.name}' {problem}" for row, problem in values.unreadable.items()}
    for at, bad in enumerate(raw.unreadable, raw.rows):
        problems[at] = f"Line {bad.line} has {counted(len(bad.cells), 'cell')}, which do not match the columns"
    moved = np.argsort(order)
    frame = pd.DataFrame({field.name: values.values for field, values in found.items()})
    by_place = {} if headed else next(dict(enumerate(o)) for o in schema.orders if len(o) == len(raw.headings))
    if by_place and schema.header:
        notes.append(f"There is no header, so the columns were taken to be {listing(by_place.values())}.")
    frame = frame.reindex(order).reset_index(drop=True)
    problems = {int(moved[row]): problem for row, problem in problems.items()}
    shaped = shape_rows(frame, schema.steps)
    problems = shaped.failed | _too_large(schema, shaped.frame.drop(list(shaped.excluded))) | problems
    excluded = {row: reason for row, reason in shaped.excluded.items() if row not in problems}
    left = frame.index.difference([*problems, *excluded]) if schema.steps else moved[: raw.rows]
    gaps, kept = gaps_made(frame.loc[left], schema.steps), shaped.frame.loc[left]
    explained = Counter({} if schema.steps else {field.name: len(each.unreadable) for field, each in found.items()})
    for (name, _), count in gaps.items():
        explained[spelt_as(name, kept)] += count
    watched = schema.watched
    oddities = {field.name: Oddities.of(field, kept[field.name], explained[field.name]) for field in watched}
    return NewRows(
        frame=with_parts(shaped.frame, schema.date_parts),
        unshaped=frame,
        problems=dict(sorted(problems.items())),
        excluded=excluded,
        gaps=gaps,
        bad_cells={field.name: values.unreadable for field, values in found.items() if values.unreadable},
        notes=(*raw.notes, *line_notes(each for each in raw.incidents if each.action != UNREADABLE), *notes),
        warnings=column_warnings(schema, oddities, gaps),
        oddities=oddities,
        raw=raw,
        names=by_place,
    )


def column_warnings(schema: Schema, oddities: Mapping[str, Oddities], gaps: Gaps) -> tuple[str, ...]:
    """Sentences on the gaps that steps made in new rows, and on what is odd in each of their columns."""
    return (*gap_warnings(gaps), *oddity_warnings(schema.watched, oddities))


def _too_large(schema: Schema, frame: pd.DataFrame) -> dict[int, str]:
    """The problem of each row in which a step has made a number that would overflow in a model."""
    return {
        int(row): f"'{field.name}' comes to {value:g}, which is too large"
        for field in schema.inputs
        if field.holds == "numbers"
        for row, value in frame[field.name][frame[field.name].abs() > LARGEST].items()
    }


def _as_in_training(reading: Reading, schema: Schema) -> Reading:
    """The reading, under no later rules than those that the training table was read by."""
    return replace(reading, rules=min(reading.rules, schema.rules))


def _year_last(written: Mapping[Field, pa.Array]) -> list[pa.Array]:
    """The columns of dates that can show whether the day or the month comes first."""
    return [cells for field, cells in written.items() if field.holds == "dates" and not field.notation.year_first]


def _merged_order(raw: RawTable) -> np.ndarray:
    """For each row of the file, its position among the whole rows followed by the broken ones."""
    whole = np.arange(raw.rows) if raw.lines is None else raw.lines
    return np.argsort(np.append(whole, [incident.line for incident in raw.unreadable]), kind="stable")


def _cells(field: Field, raw: RawTable, place: int | None, record: Record | None) -> Cells:
    """The cells of a new file for one field, in the form that the training file had them."""
    if place is None:  # a sparse file leaves out a column of zeros
        return np.zeros(raw.rows)
    cells = raw.columns[place]
    if field.holds == "numbers" and (labels := raw.declared.codes.get(place)):
        codes = {label: code for code, label in labels.items()}
        return pa.array(map(codes.get, as_strings(cells).to_pylist()), pa.string())
    return cells if record is None else frames.as_typed(field, cells, raw.headings[place], record)


def _read(
    schema: Schema, raw: RawTable, columns: dict[Field, Cells], headings: Mapping[Field, str], record: Record | None
) -> tuple[dict[Field, Values], list[str]]:
    """Reads each field's cells into values, and gives the notes on how they were read."""
    reading = raw.reading
    written = {field: as_strings(cells) for field, cells in columns.items() if not isinstance(cells, np.ndarray)}
    numbers = {field: cells for field, cells in written.items() if field.holds == "numbers"}
    # A workbook's or a JSON file's numbers were never ambiguous. A DataFrame's strings are as some file wrote them.
    decimal = reading.decimal or (raw.typed_decimal if raw.frame is None else None)
    separator = record.separator if record else reading.separator
    other = None if decimal else other_decimal(numbers, separator, schema.separator)
    marks = next(marks for marks in (reading.missing, schema.missing, MISSING_MARKS) if marks is not None)
    usual = Writing(
        missing=gap_marks(marks),
        decimal=Decimal("."),
        given_order=DateOrder.given_by(reading),
        usual_order=evident_order(_year_last(written), reading.rules),
        rules=reading.rules,
        spreadsheet=record.spreadsheet if record else bool(raw.sheets),
    )
    found = {}
    for field, cells in columns.items():
        writing = replace(usual, decimal=Decimal(decimal or other or field.notation.decimal, evident=True))
        if record is not None:
            cells = frames.with_lost_cells(field, cells, headings[field], record=record, schema=schema, writing=writing)
        found[field] = read_values(field, cells, writing)
    notes = column_notes((field.name, remark) for field, values in found.items() for remark in values.remarks)
    if other:
        notes.append(
            f"Read the {'comma' if other == ',' else 'point'} as the decimal mark, unlike in the training file."
        )
    return found, notes


def evidence(schema: Schema, file: File, reading: Reading) -> tuple[dict[str, object], set[str]]:
    """The reading choices that one piece of a file shows, and the names of all the choices that the file needs."""
    reading = _as_in_training(reading, schema)
    raw = split(file.data, file.name, reading, SchemaGuide(schema))
    places = positions(schema, raw, raw.reading.header_row != 0, "new file")
    cells = {field: raw.columns[places[field.name]] for field in schema.fields if field.name in places}
    written = {field: as_strings(column) for field, column in cells.items() if not isinstance(column, np.ndarray)}
    numbers, dates = (
        {field: c for field, c in written.items() if field.holds == holds} for holds in ("numbers", "dates")
    )
    found: dict[str, object] = {}
    if numbers and not raw.typed_decimal and len({field.notation.decimal for field in numbers}) == 1:
        found["decimal"] = evident_decimal(list(numbers.values()))
    if dates and not any(field.notation.year_first for field in dates):
        found["day_first"] = evident_order(dates.values(), reading.rules).day_first
    return {name: value for name, value in found.items() if value is not None}, set(found)


def all_read(rows: NewRows, what: str) -> pd.DataFrame:
    """The rows that pass the filters, for a caller that cannot skip others. Raises InputError if any is unreadable."""
    for row, problem in rows.problems.items():
        others = f", and {counted(len(rows.problems) - 1, 'other')} cannot be read" if len(rows.problems) > 1 else ""
        raise InputError(f"In row {row + 1:,} of the {what}, {problem}{others}. Correct it, or leave the row out.")
    return rows.answerable
