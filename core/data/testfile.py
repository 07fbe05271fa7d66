"""A second file, whose rows score the models that the first one trains."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError, counted, listing
from .dataset import Dataset, TargetSpec
from .date_parts import with_date_parts, with_parts
from .reading.columns import MOST_SLIPS
from .reading.notes import line_notes
from .reading.repair import check_unreadable
from .schema import NewRows, Schema, read_rows
from .schema.matching import by_name
from .schema.shaping import shape_rows
from .sources import File
from .table import Reading, Table


def scored_rows(schema: Schema, test: File | pd.DataFrame, reading: Reading, what: str) -> NewRows:
    """Reads rows to score as training rows are read: a stray broken row is skipped, and a rare bad cell is a gap."""
    rows = read_rows(schema, test, what, reading)
    check_unreadable(rows.raw, getattr(test, "name", what), reading)
    for name, cells in rows.bad_cells.items():
        if len(cells) > MOST_SLIPS * len(rows.frame) and (len(cells) > 1 or len(rows.frame) < 10):
            raise InputError(f"In the {what}, '{name}' {next(iter(cells.values()))}. Correct it.")
    notes = line_notes(rows.raw.unreadable)
    notes += [
        f"Read {counted(len(cells), 'cell')} as missing in '{name}': it {Counter(cells.values()).most_common(1)[0][0]}."
        for name, cells in rows.bad_cells.items()
    ]
    frame, unshaped = (each.drop(rows.broken).reset_index(drop=True) for each in (rows.frame, rows.unshaped))
    return replace(rows, frame=frame, unshaped=unshaped, notes=(*rows.notes, *notes))


def join_test_file(
    table: Table, test: File | pd.DataFrame, reading: Reading, dataset: Dataset, task: TargetSpec
) -> Table:
    """The shaped `table` with the test file's rows after its own. They go through the same steps."""
    target, table = dataset.target, with_date_parts(table, dataset.targets) if task.rules > 2 else table
    needed = [*dataset.features.columns, *dataset.score_columns, *dataset.targets]
    rows = scored_rows(Schema.of(table, needed), test, reading, "test file")
    own = rows.unshaped.join(_other_columns(table.unshaped, test, reading, rows))
    names = [name for name in table.sources(table.frame) if _can_be_made(table, name, own)]
    shaped = shape_rows(own, table.shaping.needed_for(names)[0])
    frame = with_parts(shaped.frame[names], [part for part in table.date_parts if part.source in names])
    left_out = np.array(sorted([*shaped.excluded, *shaped.failed]), int)
    if len(left_out) == len(frame) > 0:
        reason = next(iter((shaped.excluded or shaped.failed).values()))
        raise InputError(f"The steps leave no row of the test file. {reason}. Change the steps, or use another file.")
    kept = frame.drop(left_out)
    # Numbers that were cut into classes need not recur.
    if task.cut is None and not kept[target].isin(table.kept_rows.frame[target].dropna()).any():
        theirs = replace(table, frame=kept).labels(target).dropna().unique()
        raise InputError(
            f"The test file's classes ({listing(theirs, 4) or 'none'}) are not those of the training file "
            f"({listing(table.kept_rows.labels(target).dropna().unique(), 4)}). Spell them the same way in both."
        )
    notes = [*rows.notes, *rows.warnings]
    if shaped.excluded:
        notes.append(f"The filters leave {len(frame) - len(shaped.excluded):,} of {counted(len(frame), 'row')}.")
    notes += [f"Left out {counted(count, 'row')}: {why}." for why, count in Counter(shaped.failed.values()).items()]
    file = table.before_steps
    return replace(
        table,
        frame=pd.concat([table.frame, frame], ignore_index=True),
        notes=(*table.notes, *(f"Test file: {note}" for note in notes)),
        excluded=np.append(table.excluded, len(table.frame) + left_out),
        before_steps=file and replace(file, frame=pd.concat([file.frame, own], ignore_index=True)),
    )


def _can_be_made(table: Table, name: str, rows: pd.DataFrame) -> bool:
    """Whether rows have the file's own columns that one of a shaped table's columns is, or is made from."""
    return all(source in rows for source in table.shaping.needed_for([name], filters=False)[1])


def _other_columns(file: Table, test: File | pd.DataFrame, reading: Reading, rows: NewRows) -> pd.DataFrame:
    """The columns that both files have and no model needs, such as ids. What cannot be read in them is a gap."""
    others = Schema.of(file, [name for name in file.sources(file.frame) if name not in rows.unshaped]).fields
    names = list(by_name(others, list(rows.names.values()) or rows.raw.headings))
    if not names:
        return rows.frame[[]]
    again = read_rows(Schema.of(file, [*rows.unshaped, *names]), test, "test file", reading)
    return again.frame[names].drop(again.broken).reset_index(drop=True)
