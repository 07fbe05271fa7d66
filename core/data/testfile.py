"""Lining a second file up with the one that trains the models."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError, listing
from .dataset import Dataset
from .table import Spelling, Table


def aligned(table: Table, other: Table, names: Sequence[str], what: str) -> pd.DataFrame:
    """The named columns of `other`, with the types and spellings that they have in `table`."""
    theirs = their_names(table, other, names, what)
    return pd.DataFrame({name: _like(table, name, other, theirs[name], what) for name in names})


def their_names(table: Table, other: Table, names: Sequence[str], what: str = "test file") -> dict[str, str]:
    if not other.header and len(other.columns) == len(names) < len(table.columns):
        theirs = {name: column.name for name, column in zip(names, other.columns, strict=True)}
    elif not (table.header and other.header) and len(other.columns) == len(table.columns):
        theirs = {ours.name: column.name for ours, column in zip(table.columns, other.columns, strict=True)}
    else:
        folded = {column.name.casefold(): column.name for column in other.columns}
        theirs = {name: name if name in other.frame else folded.get(name.casefold(), "") for name in names}
    if absent := [name for name in names if not theirs[name]]:
        raise InputError(f"The {what} has no column {listing(absent)}. It needs the columns that the models use.")
    return theirs


def _like(table: Table, name: str, other: Table, their_name: str, what: str) -> pd.Series:
    ours, values = table.frame[name], other.frame[their_name]
    if pd.api.types.is_string_dtype(ours):
        labels = other.labels(their_name)
        spellings = {label.casefold(): label for label in ours.dropna().unique()}
        return labels.where(labels.isin(ours), labels.str.casefold().map(spellings).fillna(labels)).astype("str")
    if values.isna().all():
        return pd.Series(index=values.index, dtype=ours.dtype)
    if values.dtype.kind == ours.dtype.kind:
        return values
    numbers = pd.to_numeric(other.labels(their_name), errors="coerce")
    if ours.dtype.kind == "f" and numbers.isna().equals(values.isna()):
        return numbers.astype(float)
    odd = values[numbers.isna() & values.notna()] if ours.dtype.kind == "f" else values.dropna()
    kind = "numbers" if ours.dtype.kind == "f" else "dates"
    raise InputError(f"'{name}' holds {kind} in the training data, but '{odd.iloc[0]}' in the {what}. Correct it.")


def join_test_file(table: Table, test: Table, dataset: Dataset) -> Table:
    """`table` with the test file's rows after its own."""
    target = dataset.target
    targets = (target,) if dataset.labels is None else dataset.labels.names
    added = aligned(table, test, [*dataset.features.columns, *targets], "test file")
    labels = test.labels(their_names(table, test, [target])[target])
    known = table.frame[target].dropna()
    # Numbers that were cut into classes need not recur.
    as_written = pd.api.types.is_string_dtype(known) or table.labels(target).isin(dataset.classes).any()
    if as_written and not added[target].isin(known).any():
        raise InputError(
            f"The test file's classes ({listing(labels.dropna().unique(), 4) or 'none'}) are not those of the training "
            f"file ({listing(table.labels(target).dropna().unique(), 4)}). Spell them the same way in both."
        )
    spellings = dict(table.spellings)
    if target in spellings:
        spellings[target] = _extended(spellings[target], added[target], labels)
    notes = (*table.notes, *(f"Test file: {note}" for note in test.notes))
    return replace(table, frame=pd.concat([table.frame, added], ignore_index=True), notes=notes, spellings=spellings)


def _extended(spelling: Spelling, values: pd.Series, labels: pd.Series) -> Spelling:
    """A value with no spelling has no label, so its rows would count as having no class."""
    new = values.notna() & ~values.isin(spelling.values) & ~values.duplicated()
    return Spelling(np.append(spelling.values, values[new]), pa.array([*spelling.texts.to_pylist(), *labels[new]]))
