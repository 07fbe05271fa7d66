"""Repairs a row with too many cells or too few, when a single reading of it fits the other rows best."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from ...errors import InputError, counted
from ..table import Reading
from .cells import UNSIGNED, is_gap, is_value
from .notes import line_ranges
from .raw import RawTable

MOST_UNREADABLE_SHARE = 0.001
MOST_READINGS = 200  # a row that can be read in more ways than this is not one that a single reading fits
FEWEST_FOR_A_RANGE = 10
REACH = 3  # a number within this many spans of its column's range is nothing unusual there


@dataclass(frozen=True)
class ColumnProfile:
    """What a column holds. With no fields set, it may hold anything."""

    values: bool = False  # numbers or dates
    words: bool = False  # no numbers or dates at all
    levels: frozenset[str] = frozenset()  # in lower case, where a few recur
    span: tuple[float, float] | None = None

    @classmethod
    def of(cls, cells: Sequence[str]) -> "ColumnProfile":
        """Sums up a sample of a column's cells."""
        present = [cell.casefold() for cell in cells if not is_gap(cell)]
        values = [cell for cell in cells if is_value(cell)]
        numbers = [number for cell in values if (number := _number(cell)) is not None]
        return cls(
            values=bool(values) and len(values) >= 0.6 * len(present),
            words=bool(present) and not values,
            levels=frozenset(present if len(set(present)) <= len(present) / 2 + 1 else ()),
            span=(min(numbers), max(numbers)) if len(numbers) >= FEWEST_FOR_A_RANGE else None,
        )

    def fit(self, cell: str) -> int | None:
        """1 for a cell like the column's own, 0 for one that could be there, and None for one that could not."""
        if cell.casefold() in self.levels:
            return 1
        if is_gap(cell):
            return 0
        if not is_value(cell):
            return None if self.values else 0
        if self.words:
            return None
        if self.span is None or (number := _number(cell)) is None:
            return 0
        low, high = self.span
        return int(not self.levels and low - REACH * (high - low) <= number <= high + REACH * (high - low))


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


@dataclass(frozen=True)
class Repair:
    """One way of bringing a row to the table's width."""

    cells: tuple[str, ...]
    action: str  # as in an Incident
    credit: int = 0  # evidence for it that lies outside its cells


def repaired(
    written: Sequence[str], usual: Sequence[ColumnProfile], separator: str, ends_omitted: bool
) -> Repair | None:
    """The one repair that best fits what the columns usually hold, or None if there is no such one.

    `ends_omitted` says that the file's writer is seen to keep blank cells, except at the end of a row.
    """
    cells = [cell.strip() for cell in written]
    if len(cells) > len(usual):
        readings = _narrowed(written, usual, separator)
    else:
        readings = _widened(cells, len(usual), ends_omitted)
    scored: dict[tuple[str, ...], tuple[int, Repair]] = {}
    fits: dict[tuple[int, str], int | None] = {}
    for reading in readings:
        score = reading.credit
        for place in enumerate(reading.cells):
            if place not in fits:
                fits[place] = usual[place[0]].fit(place[1])
            if (fit := fits[place]) is None:
                break
            score += fit
        else:
            scored.setdefault(reading.cells, (score, reading))
        if len(scored) > MOST_READINGS:
            return None
    ranked = sorted(scored.values(), key=lambda found: -found[0])
    return ranked[0][1] if len(ranked) == 1 or (ranked and ranked[0][0] > ranked[1][0]) else None


def _narrowed(written: Sequence[str], usual: Sequence[ColumnProfile], separator: str) -> Iterator[Repair]:
    """Yields the ways to shorten a row with too many cells: dropping blanks, or joining neighbours."""
    cells, extra = [cell.strip() for cell in written], len(written) - len(usual)
    blanks = [at for at, cell in enumerate(cells) if not cell]
    for dropped in islice(combinations(blanks, extra), MOST_READINGS + 1):
        kept = tuple(cell for at, cell in enumerate(cells) if at not in dropped)
        yield Repair(kept, "Removed a doubled separator from {}")
    # A space after a comma shows that it is punctuation, unless the file pads all its cells so.
    spaced = [at for at in range(1, len(written)) if written[at][:1] == " " and not written[at].isspace()]
    joins = [tuple(spaced)] if len(spaced) == extra else []
    joins += [tuple(range(start + 1, start + 1 + extra)) for start in range(len(usual))]
    for places in joins if separator else ():
        groups: list[list[str]] = []
        for at, cell in enumerate(written):
            if at in places:
                groups[-1].append(cell)
            else:
                groups.append([cell])
        if all(
            len(group) == 1 or _joinable(group, profile, separator)
            for group, profile in zip(groups, usual, strict=True)
        ):
            joined = tuple(separator.join(group).strip() for group in groups)
            yield Repair(joined, "Read a separator as part of a cell in {}", len(set(places) & set(spaced)))


def _joinable(pieces: Sequence[str], usual: ColumnProfile, separator: str) -> bool:
    """Whether neighbouring cells could be one value of a column, which a separator inside it has cut up."""
    whole = separator.join(pieces).strip()
    if whole.casefold() in usual.levels:
        return True
    if usual.values:
        return separator == "," and re.fullmatch(rf"-?[$€£]?{UNSIGNED['.']}", whole) is not None
    if (usual.words or usual.levels) and all(map(is_value, pieces)):
        return False
    return all(piece.strip() and piece.strip().casefold() not in usual.levels for piece in pieces)


def _widened(cells: list[str], width: int, ends_omitted: bool) -> Iterator[Repair]:
    """Yields the ways to lengthen a row with too few cells: splitting a cell, or putting in gaps."""
    gaps = ("",) * (width - len(cells))
    if mended := with_separator_restored(cells, width):
        yield mended
    yield Repair((*cells, *gaps), "Filled the end of {} with gaps", int(ends_omitted))
    for at in range(len(cells)):
        yield Repair((*cells[:at], *gaps, *cells[at:]), "Put a gap in the one place that fits in {}")


def with_separator_restored(cells: Sequence[str], width: int) -> Repair | None:
    """The row, if it has the right width once its cells of two numbers are split."""
    mended: list[str] = []
    for cell in cells:
        parts = cell.split()
        mended += parts if len(parts) == 2 and all(map(is_value, parts)) else [cell]
    if len(mended) != width:
        return None
    return Repair(tuple(mended), "Restored a missing separator between two numbers in {}", credit=1)


def check_unreadable(raw: RawTable, name: str, reading: Reading) -> None:
    """Refuses a file that has more than a stray few unreadable rows, unless the user has chosen to skip them."""
    if reading.skip_unreadable or reading.rules == 1:
        return
    lines = [incident.line for incident in raw.unreadable]
    if len(lines) > max(1, MOST_UNREADABLE_SHARE * (raw.rows + len(lines))):
        raise InputError(
            f"{counted(len(lines), 'row')} of '{name}' cannot be read, because their cells do not match the columns: "
            f"lines {line_ranges(lines, 20)}. Correct them (a value that holds the separator needs quotes), or choose "
            "to skip unreadable rows (--skip-unreadable)."
        )
