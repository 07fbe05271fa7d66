"""Provides tables for programs, either generated or read from a file."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import IO, Any, get_args

import pandas as pd
from sklearn.base import BaseEstimator

from ..data import steps as table_steps
from ..data.reading import from_frame, read, to_frame
from ..data.reading.limits import MAX_BYTES
from ..data.reading.record import as_read, record_of
from ..data.schema import Schema
from ..data.schema.matching import MissingColumns
from ..data.schema.shaping import exclusions
from ..data.sources import Builtin, File, named_source
from ..data.table import LATEST_RULES, DecimalMark, Edition, Kind, Reading
from ..data.target import guess_target
from ..data.testfile import scored_rows
from ..errors import InputError
from ..experiment.settings import check_seed
from .inputs import GENERATED, names_in


def generate(name: str, *, seed: int = 0, **settings: float | None) -> pd.DataFrame:
    """Makes a dataset, such as `generate("moons", rows=300, noise=0.1)`, or loads a bundled one, such as "iris".

    The last column holds the classes.
    """
    source = named_source(name, **settings)
    check_seed(seed)
    frame = source.frame(seed).copy()
    if not isinstance(source, Builtin):
        frame.attrs[GENERATED] = list(frame.columns)
    return frame


def apply_steps(frame: pd.DataFrame, steps: Sequence[str | Sequence[Any]]) -> pd.DataFrame:
    """Derives columns and filters rows as the app's steps do, and gives the rows that are kept, with their index.

    A step is a condition to keep rows by, such as "age >= 18", or a new column's `(name, formula)`, which may end with
    its kind. Formulas are parsed, and never run as code. Raises InputError for a step that does not suit the frame.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The rows must be a pandas DataFrame, not {type(frame).__name__}.")
    applied = table_steps.apply_steps(frame, [_step(each) for each in ([steps] if isinstance(steps, str) else steps)])
    return applied.frame[applied.kept]


def _step(given: Any) -> table_steps.Step:
    """Reads one entry of the `steps` of `apply_steps`."""
    match given:
        case str(condition):
            return table_steps.Step(condition)
        case [str(name), str(formula)]:
            return table_steps.Step(formula, name)
        case [str(name), str(formula), kind] if kind in get_args(Kind):
            return table_steps.Step(formula, name, kind=kind)
    raise InputError(f"{given!r:.200} is not a step. Give a condition, or a pair of a name and a formula.")


def read_table(
    source: str | os.PathLike[str] | bytes | IO[bytes],
    *,
    separator: str | None = None,
    header_row: int | None = None,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Sequence[str] | None = None,
    kinds: Mapping[str, Kind] | None = None,
    day_first: bool | None = None,
    year_first: bool = False,
    names: Mapping[str, str] | None = None,
    as_written: Sequence[str] = (),
    any_case: Sequence[str] = (),
    skip_unreadable: bool = False,
    rules: Edition = LATEST_RULES,
    like: pd.DataFrame | BaseEstimator | None = None,
) -> pd.DataFrame:
    """Reads a file as the app does. Each keyword overrides a guess, and `frame.attrs["notes"]` says what was done.

    `header_row` is counted from 1, and 0 means that there is none. Raises InputError for a file that cannot be read.
    With `like`, a training frame or a saved model, it gives that one's columns, read as its training rows were. Those
    of a model are the file's own, since the model applies its steps itself.
    """
    if isinstance(source, str | os.PathLike):
        file = File.open(os.fspath(source))
    elif isinstance(data := source.read(MAX_BYTES + 1) if hasattr(source, "read") else source, bytes | bytearray):
        file = File(str(getattr(source, "name", "data")), bytes(data))
    else:
        raise InputError(f"read_table takes a path, bytes or a file opened with 'rb', not {type(source).__name__}.")
    reading = Reading(
        separator=separator,
        header_row=header_row,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet and str(sheet),
        missing=names_in(missing),
        kinds=tuple((kinds or {}).items()),
        day_first=day_first,
        year_first=year_first,
        names=tuple((names or {}).items()),
        as_written=names_in(as_written) or (),
        any_case=names_in(any_case) or (),
        skip_unreadable=skip_unreadable,
        rules=rules,
    )
    return to_frame(read(file.data, file.name, reading)) if like is None else _read_like(file, like, reading)


def _read_like(file: File, like: object, reading: Reading) -> pd.DataFrame:
    """Reads a file with the columns of a training frame or a saved model, as the training rows were read."""
    if isinstance(like, pd.DataFrame):
        table = from_frame(like)
        recorded = record_of(like).names
        names = recorded if set(table.frame) <= set(recorded) else tuple(table.frame)
        schemas = [replace(Schema.of(table, list(table.frame)), names=names)]
        if target := guess_target(table):  # new rows may come without their classes and ids
            needed = [column.name for column in table.columns if column.name != target and column.kind != "id"]
            if needed:
                schemas.append(replace(Schema.of(table, needed, [target]), names=names))
    elif isinstance(saved := getattr(like, "schema", None), str):
        schemas = [Schema.from_json(saved)]
    else:
        raise InputError("`like` must be the training DataFrame, or a model that holds how its table was read.")
    try:
        rows = scored_rows(schemas[0], file, reading, "file")
    except MissingColumns:
        rows = scored_rows(schemas[-1], file, reading, "file")
    return as_read(rows.unshaped, [*rows.notes, *exclusions(Counter(rows.excluded.values())), *rows.warnings])
