"""The facts about a training table that new rows are read by. Saved models hold them as JSON, so they are a format."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from ..reading.cells import DASHES, MISSING_MARKS, NO_VALUE
from ..reading.gaps import numbers_among
from ..reading.labels import label_key
from ..table import Column, DatePart, Notation, Table


@dataclass(frozen=True)
class Field:
    """What the training table settled about one column: what it holds, how it is written, and its levels or range."""

    name: str
    holds: Literal["numbers", "dates", "labels", "text"]
    notation: Notation
    has_gaps: bool
    levels: tuple[str, ...] = ()
    span: tuple[float, float] | None = None  # dates count as days since 1970
    whole: bool = False
    pooled: bool = False  # `levels` lists only the common ones, and the model takes all others for one
    words_are_gaps: bool = False  # the training file had stray words among its values, which are not listed

    @classmethod
    def of(cls, column: Column, values: pd.Series) -> "Field":
        """The field that describes a column of the training table."""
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

    def for_sharing(self, common: Collection[str | None] | None) -> "Field":
        """The field as a saved model holds it: without stray cells of the file, and with only any `common` levels.

        The levels are sorted, since their order would tell which rows came first.
        """
        levels = {level for level in self.levels if common is None or level in common}
        notation, any_case = self.notation, not self.notation.case_sensitive
        aliases = tuple(
            (spelling, label)
            for spelling, label in notation.aliases
            if label in levels and label_key(spelling, any_case) != label_key(label, any_case)
        )
        gaps = tuple(filter(_is_usual_gap, notation.gaps))
        order = tuple(level for level in notation.order if level in levels)
        return replace(
            self,
            notation=replace(notation, aliases=aliases, gaps=gaps, order=order),
            levels=tuple(sorted(levels)),
            pooled=common is not None,
            words_are_gaps=len(gaps) < len(notation.gaps),
        )

    def are_far(self, values: np.ndarray) -> np.ndarray:
        """Marks the values that lie further outside the training range than the range is wide.

        Where the training numbers stay well above 0, those under a tenth of the least are marked too.
        """
        if self.span is None:
            return np.zeros(len(values), bool)
        numbers, (low, high) = as_numbers(values), self.span
        floor = low / 10 if self.holds == "numbers" and low > (high - low) / 10 else -np.inf
        return (numbers > 2 * high - low) | (numbers < max(2 * low - high, floor))

    def are_unlikely(self, numbers: np.ndarray) -> np.ndarray:
        """Marks the numbers that are far from the training range, or are fractions in a column of whole numbers."""
        return self.are_far(numbers) | (self.whole & (numbers > np.floor(numbers)))


def _is_usual_gap(cell: str) -> bool:
    """Whether a cell that was read as no value is a common mark or a code for that, and not somebody's own words."""
    marks = {mark.lower() for mark in (*MISSING_MARKS, *NO_VALUE, *DASHES)}
    return not cell or cell.lower() in marks or len(numbers_among([cell])) > 0


def as_numbers(values: np.ndarray) -> np.ndarray:
    """Turns dates into days since 1970, and leaves numbers as they are."""
    return (values - np.datetime64(0, "us")) / np.timedelta64(1, "D") if values.dtype.kind == "M" else values


@dataclass(frozen=True)
class Schema:
    """The columns of a training table and how its file was written, by which new rows are read."""

    fields: tuple[Field, ...]  # the columns that new rows need
    targets: tuple[Field, ...]  # which they may have too
    names: tuple[str, ...]  # all the table's columns, for a file with no header
    header: bool = True
    separator: str | None = None
    encoding: str | None = None
    missing: tuple[str, ...] | None = None  # marks that the user gave
    rules: Literal[2, 3] = 2  # the edition of the reader's rules for new rows; a model that names none had 2
    date_parts: tuple[DatePart, ...] = ()  # the columns that are made from the dates, once those are read

    @classmethod
    def of(cls, table: Table, needed: Sequence[str], targets: Sequence[str] = ()) -> "Schema":
        """The schema of a table, for new rows that must have the `needed` columns and may have the `targets`.

        Where a part of a date is needed, the rows must have the date.
        """
        made, reading = {part.name for part in table.date_parts}, table.reading
        columns = {column.name: column for column in table.columns if column.name not in made}
        fields, others = (
            tuple(Field.of(columns[name], table.frame[name]) for name in table.sources(names))
            for names in (needed, targets)
        )
        return cls(
            fields,
            others,
            names=tuple(columns),
            header=table.header,
            separator=reading.separator,
            encoding=reading.encoding,
            missing=reading.missing,
            rules=3 if reading.rules >= 3 else 2,
            date_parts=tuple(part for part in table.date_parts if part.name in needed),
        )

    def for_sharing(self, common: Mapping[str, Collection[str | None]]) -> "Schema":
        """The schema as a saved model holds it. `common` has the levels that stay apart in each pooled category."""
        fields = tuple(
            field.for_sharing(set(common[field.name]) if field.name in common else None) for field in self.fields
        )
        return replace(self, fields=fields, targets=tuple(field.for_sharing(None) for field in self.targets))

    @property
    def orders(self) -> list[tuple[str, ...]]:
        """The columns that a file with no header may hold: all, all but the targets, or just those needed."""
        needed, targets = ({field.name for field in fields} for fields in (self.fields, self.targets))
        unlabelled = tuple(name for name in self.names if name not in targets)
        return list(dict.fromkeys([self.names, unlabelled, tuple(name for name in self.names if name in needed)]))

    def to_json(self) -> str:
        """The schema as the text that a saved model holds."""
        return _JSON.dump_json(self).decode()

    @staticmethod
    def from_json(text: str) -> "Schema":
        """Reads a schema from the text that `to_json` wrote."""
        return _JSON.validate_json(text)


_JSON = TypeAdapter(Schema)
