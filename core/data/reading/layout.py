"""Where the table starts among the first rows of a file, and which row names its columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

from ...errors import InputError, counted
from ..table import Reading
from .cells import NO_VALUE, is_gap, is_value, is_word
from .headers import are_two_headers, joined_names, orange_roles
from .limits import check_shape
from .notes import Incident, skipped
from .raw import Declared
from .repair import Usual

HEAD_ROWS = 200
HEAD_CELLS = 200_000
JUDGED_COLUMNS = 60  # at each end of a wide table
RULE = re.compile(r"[-=_:+|\s]*(?:---|===)[-=_:+|\s]*")
_UNIT = re.compile(r"[(\[].*[)\]]|[%$€£-]|°.|[kcmµ]?[gmlsL](?:/\w+)?|units?|years?|days?|text|string|float|int", re.I)


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]  # blank where the file gives none
    header_line: int  # 0 when there is no header
    header_cells: tuple[str, ...]
    first_line: int
    value_columns: frozenset[int]  # those that hold numbers or dates
    incidents: tuple[Incident, ...]
    usual: Callable[[], Sequence[Usual]]  # what each column holds; worked out only for a file that needs repairs
    ends_omitted: bool = False  # blank cells are written, but never at the end of a row
    declared: Declared = field(default_factory=Declared)
    guided: bool = False  # the columns were known beforehand

    @property
    def width(self) -> int:
        return len(self.names)


@dataclass(frozen=True)
class _Profile:
    """What the rows at the head of a file usually hold."""

    width: int
    filled: float
    counts: dict[int, Counter[str]]
    copies: Counter[tuple[str, ...]]
    value_columns: frozenset[int]


def take_head(rows: Iterable[Row], header_row: int | None) -> list[Row]:
    """Enough of the first rows to judge the layout by, with their cells trimmed."""
    head, count, cells = [], 0.0, 0
    for row in rows:
        head.append(Row(row.line, [cell.strip() for cell in row.cells]))
        if row.line > (header_row or 0) and any(head[-1].cells):
            count, cells = count + (0.1 if _is_comment(row) else 1), cells + len(row.cells)
        if count >= HEAD_ROWS or (cells > HEAD_CELLS and count >= 12):
            break
    return head


def usual_width(rows: Sequence[Row]) -> int:
    rows = [row for row in rows if any(row.cells)]
    widths = Counter(len(row.cells) for row in [row for row in rows if not _is_comment(row)] or rows)
    if widths[1] < 0.7 * widths.total():
        del widths[1]
    # A tie goes to the later rows, since titles come first.
    return max(reversed(widths), key=widths.__getitem__, default=0)


def find_layout(head: Sequence[Row], name: str, reading: Reading) -> Layout:
    rows, given = filled_rows(head, name), reading.header_row
    if given and not any(row.line == given for row in rows):
        raise InputError(f"Line {given} of '{name}' holds no column names. Set another header row, or 0 for none.")
    check_shape(name, columns=usual_width(rows) - (not rows[-1].cells[-1]))
    profile = _profile([row for row in rows if row.line > (given or 0)] or rows)
    header: Row | None
    if given:
        header = next(row for row in rows if row.line == given)
    else:
        header = _find_header(rows, profile, reading) if given is None else None

    below = [row for row in rows if row.line > header.line] if header else rows[_table_start(rows, profile) :]
    cells, declared, taken = header.cells if header else [], Declared(), [header]
    if header and reading.rules > 1:
        # The header's own width is the table's if enough rows have it, however many others are longer or shorter.
        fitting = [row for row in below if len(row.cells) == len(cells)]
        if len(cells) != profile.width and len(fitting) >= max(2, len(below) / 10):
            profile = _profile(fitting)
        declared, count = orange_roles(below[:2], profile.width)
        taken, below = [header, *below[:count]], below[count:]
        if not count and (pair := _two_headers(rows, header, profile, may_look_up=not given)):
            cells, taken = joined_names(pair[0].cells, pair[1].cells), list(pair)
            below = [row for row in below if row.line > pair[1].line]
    captions = list(takewhile(lambda row: _is_caption(row, profile), below[:2])) if header else []
    if reading.rules > 1:  # 'unknown' among numbers is a gap in a row of data
        captions = list(takewhile(lambda row: NO_VALUE.isdisjoint(map(str.casefold, row.cells)), captions))
    data = below[len(captions) :]
    if not data:
        raise no_rows(name)

    incidents = lines_above(head, data[0].line, taken, captions)
    if len(taken) > 1:
        action = "Took the columns' types and roles from {}" if declared.gaps else "Took the columns' names from {}"
        incidents += [Incident(action, "header row", row.line) for row in taken if row]
    regular = [row.cells for row in data if len(row.cells) == profile.width]
    names = _names(header._replace(cells=cells), regular, profile.width, name, reading) if header else []
    unfilled = [Usual()] * (len(names) - profile.width)  # named columns that most rows stop short of
    return Layout(
        names=tuple(names or [""] * profile.width),
        header_line=header.line if header else 0,
        header_cells=tuple(header.cells) if header else (),
        first_line=data[0].line,
        value_columns=profile.value_columns,
        incidents=tuple(incidents),
        usual=cache(lambda: [Usual.of([row[index] for row in regular]) for index in range(profile.width)] + unfilled),
        ends_omitted=bool(unfilled) or (all(r.cells[-1] for r in data) and any("" in r.cells for r in data)),
        declared=declared,
    )


def filled_rows(head: Sequence[Row], name: str) -> list[Row]:
    rows = [row for row in head if any(row.cells) and not RULE.fullmatch("".join(row.cells))]
    if not rows:
        raise InputError(f"'{name}' is empty. Choose a file with rows of data.")
    return rows


def no_rows(name: str) -> InputError:
    return InputError(
        f"'{name}' has column names but no rows of data. Choose a file with rows, or set the header row to 0."
    )


def lines_above(head: Sequence[Row], line: int, headers: Sequence[Row | None], units: Sequence[Row]) -> list[Incident]:
    """What was skipped before the first row of data, which is on that line."""
    incidents = []
    for row in takewhile(lambda row: row.line < line, head):
        if row not in headers:
            ruled = RULE.fullmatch("".join(row.cells))
            title = "comment line" if _is_comment(row) else "ruled line" if ruled else "title line"
            noun = "units row" if row in units else title if any(row.cells) else "blank line"
            incidents.append(skipped(noun, row.line, row.cells))
    return incidents


def _two_headers(rows: Sequence[Row], header: Row, profile: _Profile, may_look_up: bool) -> tuple[Row, Row] | None:
    at = rows.index(header)
    for upper, lower in reversed(list(pairwise(rows[max(0, at - may_look_up) : at + 2]))):
        adjacent = lower.line == upper.line + 1 and len(lower.cells) == profile.width
        if adjacent and are_two_headers(upper.cells, lower.cells, profile.counts, profile.value_columns):
            return upper, lower
    return None


def _profile(rows: Sequence[Row]) -> _Profile:
    width = usual_width(rows)
    regular = [row.cells for row in rows if len(row.cells) == width]
    judged = {*range(min(width, JUDGED_COLUMNS)), *range(max(0, width - JUDGED_COLUMNS), width)}
    counts = {index: Counter(cells[index] for cells in regular) for index in judged}
    later = regular[len(regular) // 4 or len(regular) > 1 :][-40:]
    value_columns = set()
    for index in judged:
        present = [cells[index] for cells in later if not is_gap(cells[index])]
        if present and sum(map(is_value, present)) >= 0.6 * len(present):
            value_columns.add(index)
    filled = median(map(_filled, later))
    return _Profile(width, filled, counts, Counter(map(tuple, regular)), frozenset(value_columns))


def _table_start(rows: Sequence[Row], profile: _Profile) -> int:
    """The index of the first row that is wide enough to belong to the table."""
    for index, row in enumerate(rows):
        heading, data = _votes(row, profile)
        # A first column of row numbers is often headed by '#', or by nothing.
        if len(row.cells) == profile.width and row.cells[0] in ("", "#") and all(row.cells[1:]):
            return index
        if _is_comment(row) and (heading or len(row.cells) != profile.width):
            continue
        wide = _filled(row.cells) > max(profile.filled / 2, min(1, profile.width - 1))
        if (wide and len(row.cells) > profile.width / 2) or (len(row.cells) == profile.width and data > heading):
            return index
    return 0


def _find_header(rows: Sequence[Row], profile: _Profile, reading: Reading) -> Row | None:
    start = _table_start(rows, profile)
    # Export details such as "Rows, 150" can pass for data, until a blank line and a header follow them.
    for index in range(start + 1, min(start + 12, len(rows) - 1)):
        row, above = rows[index], rows[start:index]
        if row.line > above[-1].line + 1 and _is_caption(row, profile) and _filled(row.cells) >= profile.filled:
            if all(other.cells != row.cells and _filled(other.cells) <= 3 for other in above):
                return row
            break
    first = rows[start]
    heading, data = _votes(first, profile)
    if heading < data and not _numbers_the_columns(first, rows[start + 1 :]):
        above = rows[start - 1 : start]
        named = above and _is_comment(above[0]) and len(uncommented(above[0].cells)) == profile.width
        return above[0] if named else None
    if not heading and not data and profile.value_columns:
        return None
    # A title is seldom as wide as its table, so a row that names every column is not passed over for the next one.
    whole = len(set(first.cells) - {""}) == len(first.cells) == profile.width > 2 and not any(
        map(is_value, first.cells)
    )
    if whole and reading.rules > 1 and [row.line for row in rows[start + 1 : start + 2]] == [first.line + 1]:
        return first
    others = takewhile(lambda row: _is_caption(row, profile) or _filled(row.cells) == 1, rows[start + 1 : start + 30])
    candidates = [first, *(row for row in others if _is_caption(row, profile) and not is_units(row))]
    if not profile.value_columns and len(first.cells) != profile.width:
        candidates += [row for row in rows[start + 1 : start + 2] if _votes(row, profile)[1] == 0]
    return max(reversed(candidates), key=lambda row: _naming_power(row, profile.width))


def _naming_power(row: Row, width: int) -> tuple[bool, int]:
    return len(row.cells) <= width + 1, len(set(row.cells[:width]) - {""})


def _votes(row: Row, profile: _Profile) -> tuple[float, float]:
    """How strongly a row's cells suggest column names, and how strongly data."""
    heading = data = 0.0
    copies = profile.copies[tuple(row.cells)]
    # A header that is repeated down the file must not vouch for itself.
    own = copies if copies <= 0.2 * profile.copies.total() or profile.value_columns else 1
    for index, counts in profile.counts.items():
        cell = row.cells[index] if index < len(row.cells) else ""
        if is_gap(cell):
            continue
        if index in profile.value_columns:
            heading, data = (heading, data + 1) if is_value(cell) else (heading + 1, data)
        elif counts[cell] > own:
            data += 1
        elif len(counts) <= counts.total() / 2 + 1:
            heading += 0.4
    if len(row.cells) != profile.width and not any(map(is_value, row.cells)) and not data:
        heading += 1
    return heading, data


def _is_caption(row: Row, profile: _Profile) -> bool:
    """Whether a row has only words where the table has values, as names and units do."""
    over_values = [row.cells[index] for index in profile.value_columns if index < len(row.cells)]
    # '5more' or '90+' is an open-ended value, not a name.
    words = sum(is_word(cell) and not cell[0].isdigit() for cell in over_values)
    if not words or _filled(row.cells) < 2 or _is_comment(row):
        return (words > 0 or set(row.cells) <= {"-", ""}) and is_units(row)
    return _votes(row, profile)[1] == 0


def is_units(row: Row) -> bool:
    return sum(bool(_UNIT.fullmatch(cell)) for cell in row.cells) > _filled(row.cells) / 2


def _numbers_the_columns(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row counts evenly (0, 1, 2; or years; or wavelengths) in a way that the rows below it do not."""
    numbers = {index: int(cell) for index, cell in enumerate(row.cells) if cell.isdecimal() and len(cell) < 6}
    steps = {after - before for before, after in pairwise(numbers.values())}
    if len(steps) != 1 or min(steps) < 1 or len(numbers) < sum(map(is_value, row.cells)):
        return False
    if len(numbers) < 3 and list(numbers.items()) != [(0, 0), (1, 1)]:
        return False
    columns = [[other.cells[index] for other in below if index < len(other.cells)] for index in numbers]
    foreign = sum(
        not any(cell.isdecimal() and len(cell) == len(str(number)) for cell in column)
        for number, column in zip(numbers.values(), columns, strict=True)
    )
    return len(numbers) >= 8 or (len(below) >= 5 and foreign >= max(2, len(numbers) - 1))


def _names(header: Row, regular: Sequence[list[str]], width: int, name: str, reading: Reading) -> list[str]:
    names = uncommented(header.cells) if header.cells[0] != "#" or len(header.cells) > width else header.cells
    if len(names) < width and any(any(cells[len(names) :]) for cells in regular):
        # R and pandas write no name over the row labels.
        if len(names) == width - 1 and (reading.rules > 1 or len({cells[0] for cells in regular}) == len(regular)):
            return ["", *names]
        if len(names) < width - 1 and any(cell.isdecimal() for cell in regular[0][len(names) :]):
            raise InputError(
                f"Line {header.line} of '{name}' names {counted(len(names), 'column')}, but the rows have {width} "
                "cells. Put quotes around values that hold the separator, or set the separator or the header row."
            )
    return names + [""] * (width - len(names))


def uncommented(cells: list[str]) -> list[str]:
    """Names without the comment sign that NumPy puts before them. '# of rooms' keeps its own."""
    return cells[1:] if cells[0] == "#" else [re.sub(r"^# +(?!of )", "", cells[0]), *cells[1:]]


def _is_comment(row: Row) -> bool:
    first = row.cells[0] if row.cells else ""
    return first.startswith(("#", "//", "% ")) and not is_gap(first)


def _filled(cells: Sequence[str]) -> int:
    return len(cells) - cells.count("")
