"""The facts about a training table that new rows are read by. Saved models hold them as JSON, so they are a format."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from ..dataset import MOST_LEVELS
from ..formulas import parse
from ..reading.cells import DASHES, MISSING_MARKS, NO_VALUE
from ..reading.gaps import numbers_among
from ..reading.labels import label_key
from ..steps import Step
from ..table import Column, DatePart, Notation, Table

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Common = Mapping[str, Collection[str | None]]  # by column, the levels that have enough rows to be named
Case = Literal["upper", "lower", "title", "sentence", "mixed"]
CASES: dict[Case, Callable[[str], str]] = {
    "upper": str.upper,
    "lower": str.lower,
    "title": str.title,
    "sentence": str.capitalize,
    "mixed": str,
}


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
    case: Case | None = None  # that all its levels are written in; a formula gets any other label in that case too
    has_zeros: bool = False  # a formula uses it, and it has levels such as 038 or 250.10, which a number cannot spell
    pieces: tuple[str, ...] = ()  # of levels in mixed case; a formula gets them spelt so in any other label too
    has_twins: bool = False  # an unlisted level equals a listed one as a number, so only its spelling finds a level
    withheld: tuple[str, ...] = ()  # the levels that a formula uses and the saved model does not list

    @classmethod
    def of(cls, column: Column, values: pd.Series) -> "Field":
        """The field that describes a column of the training table."""
        present, has_gaps = values.dropna(), bool(values.hasnans)
        if values.dtype.kind not in "fM":
            if column.kind == "text":
                return cls(column.name, "text", column.notation, has_gaps)
            return cls(column.name, "labels", column.notation, has_gaps=has_gaps, levels=tuple(present.unique()))
        numbers = _dates_as_days(present.to_numpy())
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

    def respelt(self, label: str) -> str:
        """A label that is none of the listed levels, written as the training table would have it."""
        label = written_in(self.case, label) if self.case else label
        for piece in self.pieces:
            label = piece.join(re.split(re.escape(piece), label, flags=re.IGNORECASE))
        return label

    def are_far(self, values: np.ndarray) -> np.ndarray:
        """Marks the values that lie further outside the training range than the range is wide.

        Where the training numbers stay well above 0, those under a tenth of the least are marked too.
        """
        if self.span is None:
            return np.zeros(len(values), bool)
        numbers, (low, high) = _dates_as_days(values), self.span
        floor = low / 10 if self.holds == "numbers" and low > (high - low) / 10 else -np.inf
        return (numbers > 2 * high - low) | (numbers < max(2 * low - high, floor))

    def are_unlikely(self, numbers: np.ndarray) -> np.ndarray:
        """Marks the numbers that are far from the training range, or are fractions in a column of whole numbers."""
        return self.are_far(numbers) | (self.whole & (numbers > np.floor(numbers)))


def written_in(case: Case, label: str) -> str:
    """A label in this letter case, without the spacing and the final full stop that do not tell labels apart."""
    return CASES[case](" ".join(label.removesuffix(".").split())) or label


def _is_usual_gap(cell: str) -> bool:
    """Whether a cell that was read as no value is a common mark or a code for that, and not somebody's own words."""
    marks = {mark.lower() for mark in (*MISSING_MARKS, *NO_VALUE, *DASHES)}
    return not cell or cell.lower() in marks or len(numbers_among([cell])) > 0


def _dates_as_days(values: np.ndarray) -> np.ndarray:
    """Turns dates into days since 1970, and leaves numbers as they are."""
    return (values - np.datetime64(0, "us")) / np.timedelta64(1, "D") if values.dtype.kind == "M" else values


@dataclass(frozen=True)
class Schema:
    """The columns of a training table and how its file was written, by which new rows are read."""

    fields: tuple[Field, ...]  # the file's own columns that new rows need
    targets: tuple[Field, ...]  # which they may have too
    names: tuple[str, ...]  # all the table's columns, for a file with no header
    header: bool = True
    separator: str | None = None
    encoding: str | None = None
    missing: tuple[str, ...] | None = None  # marks that the user gave
    rules: Literal[2, 3] = 2  # the edition of the reader's rules for new rows; a model that names none had 2
    date_parts: tuple[DatePart, ...] = ()  # the columns that are made from the dates, once those are read
    steps: tuple[Step, ...] = ()  # they are applied to the `fields`, before the dates' parts are made
    inputs: tuple[Field, ...] = ()  # with steps, the columns that are needed after them, as in the rows that they keep
    for_stakes: tuple[str, ...] = ()  # those of the `fields` that no model needs, but a row's own cost or gain does

    @classmethod
    def of(
        cls, table: Table, needed: Sequence[str], targets: Sequence[str] = (), positions: pd.Index | None = None
    ) -> "Schema":
        """The schema of a table, for new rows that must give the `needed` columns and may have the `targets`.

        The rows must have the file's own columns that those are made from, and that the filters use. A filter that
        needs a target is left out. With `positions`, the levels and ranges are those of just these rows.
        """
        file, shaping, reading = table.unshaped, table.shaping, table.reading
        inputs, parts = table.sources(needed), {part.name for part in table.date_parts}
        known = {*inputs, *shaping.needed_for(inputs, filters=False)[1]}
        steps, own = shaping.needed_for(inputs, without={*targets, *(shaping.gives_away(targets) - known)})
        others = [name for name in shaping.needed_for(targets, filters=False)[1] if name not in own]
        return cls(
            _fields(file, own, positions, _quoted_in(steps)) if steps else _fields(table.kept_rows, own, positions),
            _fields(file, others, positions),
            names=tuple(column.name for column in file.columns if column.name not in parts),
            header=table.header,
            separator=reading.separator,
            encoding=reading.encoding,
            missing=reading.missing,
            rules=3 if reading.rules >= 3 else 2,
            date_parts=tuple(part for part in table.date_parts if part.name in needed),
            steps=steps,
            inputs=_fields(table.kept_rows, inputs, positions) if steps else (),
        )

    def for_sharing(self, common: Common, common_in_file: Common) -> "Schema":
        """The schema as a saved model holds it.

        `common` has the levels that stay apart in each pooled category, and `common_in_file` the common levels of the
        file's columns that only steps use. A rarer level stays only if a formula or a derived column shows it anyway.
        """
        inputs = tuple(field.for_sharing(common.get(field.name)) for field in self.inputs)
        shown = replace(self, inputs=inputs).shown_texts

        def shared(field: Field) -> Field:
            levels = common_in_file.get(field.name, common.get(field.name))
            return field.for_sharing(None if levels is None else {*levels, *shown})

        return replace(
            self, fields=tuple(map(shared, self.fields)), targets=tuple(map(shared, self.targets)), inputs=inputs
        )

    @property
    def shown_texts(self) -> set[str]:
        """The texts that the formulas quote, and the listed levels of the columns that they make."""
        derived = (field for field in self.inputs if any(step.makes(field.name) for step in self.steps))
        return _quoted_in(self.steps).union(*(field.levels for field in derived))

    @property
    def watched(self) -> tuple[Field, ...]:
        """What new rows are compared with, after the steps, to find what is odd in them.

        A date that only gives other columns may be as late as it likes, and a name that does may be any name.
        """
        inputs, parted = self.inputs if self.steps else self.fields, {part.source for part in self.date_parts}
        found = {field.name: replace(field, span=None) if field.name in parted else field for field in inputs}
        for field in self.fields:
            if field.name not in found and not any(step.makes(field.name) for step in self.steps):
                free = field.holds == "dates" or field.pooled or len(field.levels) > MOST_LEVELS
                found[field.name] = replace(field, holds="text", span=None) if free else field
        return tuple(found.values())

    @property
    def orders(self) -> list[tuple[str, ...]]:
        """The columns that a file with no header may hold: all, all but the targets, or just those needed."""
        needed, targets = ({field.name for field in fields} for fields in (self.fields, self.targets))
        unlabelled = tuple(name for name in self.names if name not in targets)
        return list(dict.fromkeys([self.names, unlabelled, tuple(name for name in self.names if name in needed)]))

    def to_json(self) -> str:
        """The schema as the text that a saved model holds."""
        return _json().dump_json(self).decode()

    @staticmethod
    def from_json(text: str) -> "Schema":
        """Reads a schema from the text that `to_json` wrote."""
        return _json().validate_json(text)


def _fields(
    table: Table, names: Sequence[str], positions: pd.Index | None, quoted: Collection[str] = ()
) -> tuple[Field, ...]:
    """Describes columns by the rows at these positions, or by all. A `quoted` level counts whichever row has it."""
    columns, found = {column.name: column for column in table.columns}, []
    rows = slice(None) if positions is None else table.frame.index.isin(positions)
    for name in names:
        field = Field.of(columns[name], (values := table.frame[name])[rows])
        if quoted and field.holds == "labels":
            named = values[values.isin(quoted)].unique()
            field = replace(field, levels=tuple(dict.fromkeys([*field.levels, *named])))
        found.append(field)
    return tuple(found)


def _quoted_in(steps: Sequence[Step]) -> set[str]:
    """The texts that the steps' formulas quote."""
    return {
        node.value
        for step in steps
        for node in parse(step.formula).tree.walk()
        if node.kind == "literal" and isinstance(node.value, str)
    }


@cache
def _json() -> "TypeAdapter[Schema]":
    """Writes and reads schemas. It is made on first use, so that comparing models need not import pydantic."""
    from pydantic import TypeAdapter

    return TypeAdapter(Schema)
