"""A second file, whose rows score the models that the first one trains."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from ..errors import InputError, counted, listing
from .dataset import Dataset, TargetSpec
from .date_parts import with_date_parts, with_parts
from .reading.columns import MOST_SLIPS
from .reading.notes import line_notes
from .reading.repair import check_unreadable
from .schema import NewRows, Schema, read_rows
from .schema.matching import by_name
from .sources import File
from .table import Reading, Table


def scored_rows(schema: Schema, test: File | pd.DataFrame, reading: Reading, what: str) -> NewRows:
    """Reads rows to score as training rows are read: a stray broken row is skipped, and a rare bad cell is a gap."""
    rows = read_rows(schema, test, what, reading)
    check_unreadable(rows.raw, getattr(test, "name", what), reading)
    for name, slips in rows.slips.items():
        if len(slips) > MOST_SLIPS * len(rows.frame) and (len(slips) > 1 or len(rows.frame) < 10):
            raise InputError(f"In the {what}, '{name}' {next(iter(slips.values()))}. Correct it.")
    notes = line_notes(rows.raw.unreadable)
    notes += [
        f"Read {counted(len(slips), 'cell')} as missing in '{name}': it {Counter(slips.values()).most_common(1)[0][0]}."
        for name, slips in rows.slips.items()
    ]
    return replace(rows, frame=rows.frame.drop(rows.broken).reset_index(drop=True), notes=(*rows.notes, *notes))


def join_test_file(
    table: Table, test: File | pd.DataFrame, reading: Reading, dataset: Dataset, task: TargetSpec
) -> Table:
    """`table` with the test file's rows after its own."""
    target, table = dataset.target, with_date_parts(table, dataset.targets) if task.rules > 2 else table
    needed = [*dataset.features.columns, *dataset.score_columns, *dataset.targets]
    rows = scored_rows(Schema.of(table, needed), test, reading, "test file")
    frame = rows.frame.join(_other_columns(table, test, reading, rows))
    unused = [part for part in table.date_parts if part.source in frame and part.name not in frame]
    rows = replace(rows, frame=with_parts(frame, unused))
    # Numbers that were cut into classes need not recur.
    if task.cut is None and not rows.frame[target].isin(table.frame[target].dropna()).any():
        theirs = replace(table, frame=rows.frame).labels(target).dropna().unique()
        raise InputError(
            f"The test file's classes ({listing(theirs, 4) or 'none'}) are not those of the training "
            f"file ({listing(table.labels(target).dropna().unique(), 4)}). Spell them the same way in both."
        )
    notes = (*table.notes, *(f"Test file: {note}" for note in (*rows.notes, *rows.warnings)))
    return replace(table, frame=pd.concat([table.frame, rows.frame], ignore_index=True), notes=notes)


def _other_columns(table: Table, test: File | pd.DataFrame, reading: Reading, rows: NewRows) -> pd.DataFrame:
    """The columns that both files have and no model needs, such as ids. What cannot be read in them is a gap."""
    others = Schema.of(table, [name for name in table.sources(table.frame) if name not in rows.frame]).fields
    names = list(by_name(others, list(rows.names.values()) or rows.raw.headings))
    if not names:
        return rows.frame[[]]
    again = read_rows(Schema.of(table, [*rows.frame, *names]), test, "test file", reading)
    return again.frame[names].drop(again.broken).reset_index(drop=True)
