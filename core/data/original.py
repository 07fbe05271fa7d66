"""Keeps a caller's DataFrame as it was given, so that their own models get the input that they expect.

Reading a table changes its types, names and spellings.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from .dataset import POSITION, Dataset, model_inputs
from .table import Table

Form = Literal["frame", "array", "polars", "series", "sparse"]
FEW_CODES = 30  # whole numbers with no more values than this may well be codes, between which there is nothing


@dataclass(frozen=True, eq=False)
class Original:
    """A caller's DataFrame beside the table that was read from it, to translate rows from the table's form."""

    raw: pd.DataFrame  # it has the table's rows and columns, in their order
    table: Table
    form: Form
    _firsts: dict[str, pd.Series] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: pd.DataFrame, table: Table, form: Form) -> "Original":
        """Pairs a caller's frame with its shaped table, whose derived columns it is given too."""
        frame, names = frame.copy(deep=False), list(table.frame)
        for name in table.shaping.derived:
            values = table.frame[name].set_axis(frame.index)
            if (place := names.index(name)) < frame.shape[1]:
                frame.isetitem(place, values.array)
            else:
                frame[name] = values
        return cls(frame, table, form)

    @cached_property
    def places(self) -> dict[str, int]:
        """The position of each column, by its name in the table."""
        return {name: place for place, name in enumerate(self.table.frame)}

    @cached_property
    def names(self) -> dict[Any, str]:
        """The table's name for each column, by its name in the user's frame."""
        names = dict(zip(self.raw.columns, self.table.frame.columns, strict=True))
        return {str(heading): name for heading, name in names.items()} | names  # XGBoost keeps numbers as text

    @cached_property
    def _read(self) -> pd.DataFrame:
        return model_inputs(self.table.frame, [column.name for column in self.table.columns if column.kind == "text"])

    def labels(self, dataset: Dataset) -> pd.Series:
        """The user's own label of each of the dataset's rows."""
        return self.raw.iloc[dataset.features.index, self.places[dataset.target]]

    def rows(self, features: pd.DataFrame, names: Sequence[str], form: Form | None = None) -> Any:
        """The named columns of these rows, in the user's own types. Real rows come back untouched.

        A row that was made up for a picture or an explanation is written as the real ones are. Its columns that are no
        features are those of the row that it was made from, or else of the first.
        """
        sources = features.index.to_numpy() if features.index.name == POSITION else np.zeros(len(features), int)
        rows = self.raw.iloc[sources, [self.places[name] for name in names]]
        shared = [name for name in names if name in features]
        new, old = features[shared].reset_index(drop=True), self._read[shared].iloc[sources].reset_index(drop=True)
        if (changed := (new.ne(old) & ~(new.isna() & old.isna())).any()).any():
            columns = [
                self._written(name, new[name]) if changed.get(name) else rows.iloc[:, place].reset_index(drop=True)
                for place, name in enumerate(names)
            ]
            rows = pd.concat(columns, axis=1).set_axis(rows.columns, axis=1)
        match form or self.form:
            case "array":
                return rows.to_numpy(copy=True)
            case "sparse":
                return sparse.csr_matrix(rows.to_numpy(float))
            case "polars":
                return sys.modules["polars"].from_pandas(rows)
            case "series":
                return rows.iloc[:, 0]
        return rows

    def _written(self, name: str, values: pd.Series) -> pd.Series:
        raw, read = self.raw.iloc[:, self.places[name]].reset_index(drop=True), self._read[name]
        if raw.dtype.kind == "f" and read.dtype.kind == "f":
            return values.astype(raw.dtype)
        if name not in self._firsts:
            firsts = read.drop_duplicates()
            self._firsts[name] = pd.Series(firsts.index, index=firsts).sort_index()
        firsts = self._firsts[name]
        found = firsts.index.get_indexer(values)
        if read.dtype.kind == "f" and len(firsts) <= FEW_CODES:
            nearest = firsts.index.dropna().get_indexer(values, method="nearest")
            found = np.where(values.isna(), found, nearest)
        known = raw.iloc[firsts.to_numpy()[found]].reset_index(drop=True)
        if (found >= 0).all():
            return known
        if self.table.frame[name].dtype.kind == "M":
            values = pd.to_datetime(values, unit="D", utc=getattr(raw.dtype, "tz", None) is not None)
        if raw.dtype.kind in "iuM":
            return values
        return known.astype(object).where(found >= 0, values.astype("str").astype(object))
