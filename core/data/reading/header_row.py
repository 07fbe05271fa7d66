"""Finds which of a file's first rows names its columns, by comparing it with what the rows below usually hold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import median

from ..table import Reading
from .cells import is_gap, is_value, is_word
from .head import Row, count_filled, is_comment, is_units, uncommented, usual_width
from .headers import are_two_headers

JUDGED_COLUMNS = 60  # at each end of a wide table


@dataclass(frozen=True)
class Profile:
    """What the rows at the head of a file usually hold."""

    width: int
    filled: float
    counts: dict[int, Counter[str]]
    copies: Counter[tuple[str, ...]]
    value_columns: frozenset[int]


def profile_of(rows: Sequence[Row]) -> Profile:
    """Sums up what these rows usually hold, so that a header can be told from them."""
    width = usual_width(rows)
    regular = [row.cells for row in rows if len(row.cells) == width]
    judged = {*range(min(width, JUDGED_COLUMNS)), *range(max(0, width - JUDGED_COLUMNS), width)}
    counts = {index: Counter(cells[index] for cells in regular) for index in judged}
    later = regular[max(1, len(regular) // 4) :][-40:] or regular  # the first may be titles and names
    value_columns = set()
    for index in judged:
        present = [cells[index] for cells in later if not is_gap(cells[index])]
        if present and sum(map(is_value, present)) >= 0.6 * len(present):
            value_columns.add(index)
    filled = median(map(count_filled, later))
    return Profile(width, filled, counts, copies=Counter(map(tuple, regular)), value_columns=frozenset(value_columns))


def table_start(rows: Sequence[Row], profile: Profile) -> int:
    """The index of the first row that is wide enough to belong to the table."""
    for index, row in enumerate(rows):
        heading, data = _votes(row, profile)
        # A first column of row numbers is often headed by '#', or by nothing.
        if len(row.cells) == profile.width and row.cells[0] in ("", "#") and all(row.cells[1:]):
            return index
        if is_comment(row) and (heading or len(row.cells) != profile.width):
            continue
        wide = count_filled(row.cells) > max(profile.filled / 2, min(1, profile.width - 1))
        if (wide and len(row.cells) > profile.width / 2) or (len(row.cells) == profile.width and data > heading):
            return index
    return 0


def find_header(rows: Sequence[Row], profile: Profile, reading: Reading) -> Row | None:
    """The row that names the columns, or None if the table starts with data."""
    start = table_start(rows, profile)
    # Export details such as "Rows, 150" can pass for data, until a blank line and a header follow them.
    for index in range(start + 1, min(start + 12, len(rows) - 1)):
        row, above = rows[index], rows[start:index]
        if row.line > above[-1].line + 1 and is_caption(row, profile) and count_filled(row.cells) >= profile.filled:
            if all(other.cells != row.cells and count_filled(other.cells) <= 3 for other in above):
                return row
            break
    first = rows[start]
    heading, data = _votes(first, profile)
    if heading < data and not _numbers_the_columns(first, rows[start + 1 :]):
        above = rows[start - 1 : start]
        named = above and is_comment(above[0]) and len(uncommented(above[0].cells)) == profile.width
        return above[0] if named else None
    if not heading and not data and profile.value_columns:
        return None
    # A title is seldom as wide as its table, so a row that names every column is not passed over for the next one.
    distinct = len(set(first.cells) - {""}) == len(first.cells) == profile.width > 2
    whole = distinct and not any(map(is_value, first.cells))
    if whole and reading.rules > 1 and [row.line for row in rows[start + 1 : start + 2]] == [first.line + 1]:
        return first
    others = takewhile(
        lambda row: is_caption(row, profile) or count_filled(row.cells) == 1, rows[start + 1 : start + 30]
    )
    candidates = [first, *(row for row in others if is_caption(row, profile) and not is_units(row))]
    if not profile.value_columns and len(first.cells) != profile.width:
        candidates += [row for row in rows[start + 1 : start + 2] if _votes(row, profile)[1] == 0]
    return max(reversed(candidates), key=lambda row: _naming_power(row, profile.width))


def _naming_power(row: Row, width: int) -> tuple[bool, int]:
    """Ranks a row as a header: first by not being too wide, and then by its number of different names."""
    return len(row.cells) <= width + 1, len(set(row.cells[:width]) - {""})


def _votes(row: Row, profile: Profile) -> tuple[float, float]:
    """How strongly a row's cells suggest column names, and how strongly data."""
    heading = data = 0.0
    copies = profile.copies[tuple(row.cells)]
    # A header that is repeated down the file must not vouch for itself.
    self_copies = copies if copies <= 0.2 * profile.copies.total() or profile.value_columns else 1
    for index, counts in profile.counts.items():
        cell = row.cells[index] if index < len(row.cells) else ""
        if is_gap(cell):
            continue
        if index in profile.value_columns:
            if is_value(cell):
                data += 1
            else:
                heading += 1
        elif counts[cell] > self_copies:
            data += 1
        elif len(counts) <= counts.total() / 2 + 1:
            heading += 0.4
    if len(row.cells) != profile.width and not any(map(is_value, row.cells)) and not data:
        heading += 1
    return heading, data


def is_caption(row: Row, profile: Profile) -> bool:
    """Whether a row has only words where the table has values, as names and units do."""
    over_values = [row.cells[index] for index in profile.value_columns if index < len(row.cells)]
    # '5more' or '90+' is an open-ended value, not a name.
    words = sum(is_word(cell) and not cell[0].isdigit() for cell in over_values)
    if not words or count_filled(row.cells) < 2 or is_comment(row):
        return (words > 0 or set(row.cells) <= {"-", ""}) and is_units(row)
    return _votes(row, profile)[1] == 0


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


def two_headers(rows: Sequence[Row], header: Row, profile: Profile, may_look_up: bool) -> tuple[Row, Row] | None:
    """The upper and lower rows of a header that takes two, if the row beside `header` completes its names."""
    at = rows.index(header)
    first = max(0, at - 1) if may_look_up else at
    for upper, lower in reversed(list(pairwise(rows[first : at + 2]))):
        adjacent = lower.line == upper.line + 1 and len(lower.cells) == profile.width
        if adjacent and are_two_headers(upper.cells, lower.cells, profile.counts, profile.value_columns):
            return upper, lower
    return None
