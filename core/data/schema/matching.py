"""Finds a schema's columns in a new file: by their names, or by their places where it has no header."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from statistics import fmean

from ...errors import InputError, counted, listing
from ..reading.assembly import unique_names
from ..reading.cells import is_gap, is_value
from ..reading.decoding import LEGACY
from ..reading.durations import seconds_in
from ..reading.head import Row, filled_rows, is_units, uncommented
from ..reading.headers import joined_names, orange_roles
from ..reading.labels import label_key
from ..reading.layout import Layout, find_layout, lines_above, no_rows
from ..reading.periods import period_start
from ..reading.raw import RawTable
from ..reading.repair import ColumnProfile
from ..table import Reading
from .fields import Field, Schema
from .levels import Levels

HEADER_WITHIN = 50  # rows
JUDGED_ROWS, JUDGED_COLUMNS = 30, 200
LEAST_FIT = 0.6


class MissingColumns(InputError):
    """Raised when new rows lack a column that the models need, or their columns cannot be matched."""


def positions(schema: Schema, raw: RawTable, headed: bool, what: str) -> dict[str, int]:
    """The position of each needed column in a new file. Raises MissingColumns if any cannot be found."""
    width, found = len(raw.headings), by_name(schema.fields, raw.headings)
    order = next((order for order in schema.orders if len(order) == width), None)
    if order and (not headed or not (schema.header or found)):
        return {field.name: order.index(field.name) for field in schema.fields}
    if not headed:
        widths = " or ".join(f"{len(order):,}" for order in schema.orders)
        raise MissingColumns(
            f"The {what} has no header and {counted(width, 'column')}, so its columns cannot be matched with the "
            f"{widths} expected. Add a header that names {listing(field.name for field in schema.fields)}."
        )
    if (absent := [field.name for field in schema.fields if field.name not in found]) and not raw.declared.sparse:
        if set(absent) <= set(schema.for_stakes):
            raise MissingColumns(
                f"The {what} has no column {listing(absent)}, by which each row's own stakes decide it. Add that, or "
                "use one threshold for all rows (--one-threshold)."
            )
        raise MissingColumns(
            f"The {what} has no column {listing(absent)}. It needs the columns that the models use, and has "
            f"{listing(filter(None, raw.headings), 8)}."
        )
    return found


def by_name(fields: Sequence[Field], headings: Sequence[str]) -> dict[str, int]:
    """The position among the headings of each field that they name.

    Either name of a renamed column will do. Names that the reader makes up are matched by making them again.
    """
    names = unique_names([" ".join(heading.split()).strip("'") for heading in headings])[0]
    exact = {name: at for at, name in enumerate(names)}
    wanted = {name for field in fields for name in (field.name, field.notation.heading)}
    folded = {label_key(name): at for at, name in reversed(list(enumerate(names))) if name not in wanted}
    found = {}
    for field in fields:
        spellings = list(filter(None, (field.notation.heading, field.name)))
        places = [*(exact.get(name) for name in spellings), *(folded.get(label_key(name)) for name in spellings)]
        if (place := next((place for place in places if place is not None), None)) is not None:
            found[field.name] = place
    return found


@dataclass(frozen=True)
class SchemaGuide:
    """Tells the reader how to cut a new file into cells."""

    schema: Schema

    @property
    def separator(self) -> str | None:
        """The character that separated the training file's cells, if it was delimited text."""
        return self.schema.separator

    @property
    def encodings(self) -> Sequence[str]:
        """The encodings to try on a new file that is not Unicode.

        That is the training file's if it was no Unicode and had words beyond ASCII, or else those in which its words
        can be written.
        """
        if (encoding := self.schema.encoding) and not encoding.startswith("utf") and not self._words.isascii():
            return [encoding]
        return [each for each in LEGACY if self._words.encode(each, "ignore").decode(each) == self._words] or LEGACY

    @cached_property
    def _words(self) -> str:
        return "".join(word for field in self._fields.values() for word in (field.name, *field.levels[:100]))

    @cached_property
    def _fields(self) -> dict[str, Field]:
        return {field.name: field for field in (*self.schema.targets, *self.schema.fields)}

    @cached_property
    def _levels(self) -> dict[str, Levels]:
        return {name: Levels(field) for name, field in self._fields.items() if field.holds == "labels"}

    def layout(self, head: Sequence[Row], name: str, reading: Reading) -> tuple[Layout, float]:
        """Finds a new file's header and first row of data, with a score for how well they fit the schema.

        A header that names the columns fits better than any rows without one.
        """
        rows = filled_rows(head, name)
        if reading.header_row != 0 and (named := self._named(head, rows, name, reading)):
            return named
        starts = {order: self._start(rows, order) for order in self.schema.orders}
        fits = {order: self._fit(rows[start:], order) for order, start in starts.items()}
        order = max(fits, key=fits.__getitem__)
        fit, start = fits[order], starts[order]
        if fit >= LEAST_FIT and not (self.schema.header and start and self._is_foreign(rows[start - 1], order)):
            return self._layout(head, rows[start].line, order, headings=("",) * len(order), headers=()), fit
        return find_layout(head, name, reading), 0  # so that the error can say which columns it has

    def _named(self, head: Sequence[Row], rows: list[Row], name: str, reading: Reading) -> tuple[Layout, float] | None:
        """The layout under the header that names most columns, with its score; None if no row names enough."""
        top = [row for row in rows[:HEADER_WITHIN] if reading.header_row in (None, row.line)]
        headers: list[tuple[Sequence[Row], list[str]]] = [([row], row.cells) for row in top]
        headers += [([row], uncommented(row.cells)) for row in top if row.cells[0].startswith("#")]
        pairs = [pair for pair in pairwise(top) if len(pair[0].cells) == len(pair[1].cells)]
        headers += [(pair, joined_names(pair[0].cells, pair[1].cells)) for pair in pairs]
        needed, best, most = self.schema.fields, None, 0
        for taken, cells in headers:
            count = sum(bool(cells[at]) for at in by_name(list(self._fields.values()), cells).values())
            if count > most:
                best, most = (taken, cells), count
            if most >= len(needed):
                break
        if best is None or most < min(len(needed), len(best[1])) / 2:
            return None
        taken, cells = best
        below = [row for row in rows if row.line > taken[-1].line]
        declared = orange_roles(below[:2], len(cells))[1]
        units = list(takewhile(lambda row: is_units(row) and not any(map(is_value, row.cells)), below[declared:][:2]))
        # R writes no name over its row labels.
        headings = max((cells, ["", *cells]), key=lambda headings: self._fit(below[declared:], self._order(headings)))
        order = self._order(headings)
        units = [row for row in units if self._fit([row], order) < LEAST_FIT]
        if not (data := below[declared + len(units) :]):
            raise no_rows(name)
        above = [*taken, *below[:declared]]
        layout = self._layout(head, data[0].line, order, headings=tuple(headings), headers=above, units=units)
        return layout, 1 + most + self._fit(data, order) / 2

    def _order(self, headings: Sequence[str]) -> list[str]:
        """For each heading, the name of the field that it stands for, or an empty one."""
        names = {at: name for name, at in by_name(list(self._fields.values()), headings).items()}
        return [names.get(at, "") for at in range(len(headings))]

    def _start(self, rows: list[Row], order: Sequence[str]) -> int:
        """Where the data starts: below any titles and names that are nothing like it."""
        unlike = takewhile(lambda row: self._is_foreign(row, order) or len(row.cells) == 1 < len(order), rows[:-1])
        return len(list(unlike))

    def _is_foreign(self, row: Row, order: Sequence[str]) -> bool:
        """Whether a row has the table's width, and no cell that could be data in its column."""
        fits = self._fits(row, order)
        return len(row.cells) == len(order) and bool(fits) and not any(fits) and not any(map(is_value, row.cells))

    def _fit(self, rows: Sequence[Row], order: Sequence[str]) -> float:
        """The share of cells that suit their columns. Texts show nothing either way, so they fit less than fully."""
        shares = []
        for row in rows[:JUDGED_ROWS]:
            wide = len(row.cells) >= len(order) and not any(row.cells[len(order) :])
            shares.append(fmean(self._fits(row, order) or [0.9]) if wide else 0)
        return fmean(shares or [0])

    def _fits(self, row: Row, order: Sequence[str]) -> list[bool]:
        """For each of a row's cells that can be judged, whether it suits its column."""
        fits = []
        for cell, name in zip(row.cells[:JUDGED_COLUMNS], order, strict=False):
            if name in self._levels and not is_gap(cell):
                with suppress(LookupError):
                    # A level that a pooled field does not list shows nothing either way.
                    if (known := self._levels[name].find(cell) is not None) or not self._fields[name].pooled:
                        fits.append(known)
            elif name in self._fields and self._fields[name].holds != "text" and not is_gap(cell):
                fits.append(_is_value_of(self._fields[name], cell))
        return fits

    def _layout(
        self,
        head: Sequence[Row],
        line: int,
        order: Sequence[str],
        headings: tuple[str, ...],
        headers: Sequence[Row],
        units: Sequence[Row] = (),
    ) -> Layout:
        usual = [_usual(self._fields.get(name)) for name in order]
        return Layout(
            names=headings,
            header_line=headers[0].line if headers else 0,
            header_cells=tuple(headers[0].cells) if headers else (),
            first_line=line,
            value_columns=frozenset(at for at, profile in enumerate(usual) if profile.values),
            incidents=tuple(lines_above(head, line, headers, units)),
            usual=lambda: usual,
            guided=True,
        )


def _is_value_of(field: Field, cell: str) -> bool:
    """Whether a cell could stand in a column of numbers or dates."""
    notation = field.notation
    if notation.period and period_start(cell, expected=True):
        return True
    return is_value(cell) or cell in notation.gaps or bool(notation.duration and not math.isnan(seconds_in(cell)))


def _usual(field: Field | None) -> ColumnProfile:
    """What a field's column usually holds, in the form by which the reader repairs a row."""
    if field is None:
        return ColumnProfile()
    if field.holds == "labels":
        return ColumnProfile(levels=frozenset(level.casefold() for level in field.levels))
    numbers = field.holds == "numbers"
    return ColumnProfile(
        values=field.holds != "text", words=field.holds == "text", span=field.span if numbers else None
    )
