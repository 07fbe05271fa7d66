"""The facts about a training table that new rows are read by. Saved models hold them as JSON, so they are a format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from ..table import Column, Notation, Table


@dataclass(frozen=True)
class Field:
    name: str
    holds: Literal["numbers", "dates", "labels", "text"]
    notation: Notation
    has_gaps: bool
    levels: tuple[str, ...] = ()
    span: tuple[float, float] | None = None  # dates count as days since 1970
    whole: bool = False

    @classmethod
    def of(cls, column: Column, values: pd.Series) -> "Field":
        present, has_gaps = values.dropna(), bool(values.hasnans)
        if values.dtype.kind not in "fM":
            if column.kind == "text":
                return cls(column.name, "text", column.notation, has_gaps)
            return cls(column.name, "labels", column.notation, has_gaps=has_gaps, levels=tuple(present.unique()))
        numbers = as_numbers(present.to_numpy())
        return cls(
            column.name,
            "numbers" if values.dtype.kind == "f" else "dates",
            column.notation,
            has_gaps,
            span=(float(numbers.min()), float(numbers.max())) if len(numbers) else None,
            whole=bool((numbers == np.floor(numbers)).all()),
        )

    def are_far(self, values: np.ndarray) -> np.ndarray:
        """Which values lie further outside the training range than it is wide, or are a tenth of its clear floor."""
        if self.span is None:
            return np.zeros(len(values), bool)
        numbers, (low, high) = as_numbers(values), self.span
        floor = low / 10 if self.holds == "numbers" and low > (high - low) / 10 else -np.inf
        return (numbers > 2 * high - low) | (numbers < max(2 * low - high, floor))

    def are_unlikely(self, numbers: np.ndarray) -> np.ndarray:
        return self.are_far(numbers) | (self.whole & (numbers > np.floor(numbers)))


def as_numbers(values: np.ndarray) -> np.ndarray:
    return (values - np.datetime64(0, "us")) / np.timedelta64(1, "D") if values.dtype.kind == "M" else values


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]  # the columns that new rows need
    targets: tuple[Field, ...]  # which they may have too
    names: tuple[str, ...]  # all the table's columns, for a file with no header
    header: bool = True
    separator: str | None = None
    encoding: str | None = None
    missing: tuple[str, ...] | None = None  # marks that the user gave

    @classmethod
    def of(cls, table: Table, needed: Sequence[str], targets: Sequence[str] = ()) -> "Schema":
        columns, reading = {column.name: column for column in table.columns}, table.reading
        fields, others = (
            tuple(Field.of(columns[name], table.frame[name]) for name in names) for names in (needed, targets)
        )
        return cls(
            fields,
            others,
            names=tuple(columns),
            header=table.header,
            separator=reading.separator,
            encoding=reading.encoding,
            missing=reading.missing,
        )

    @property
    def orders(self) -> list[tuple[str, ...]]:
        """The columns that a file with no header may hold: all, all but the targets, or just those needed."""
        needed, targets = ({field.name for field in fields} for fields in (self.fields, self.targets))
        unlabelled = tuple(name for name in self.names if name not in targets)
        return list(dict.fromkeys([self.names, unlabelled, tuple(name for name in self.names if name in needed)]))

    def to_json(self) -> str:
        return _JSON.dump_json(self).decode()

    @staticmethod
    def from_json(text: str) -> "Schema":
        return _JSON.validate_json(text)


_JSON = TypeAdapter(Schema)
