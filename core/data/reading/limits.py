"""The limits on the size of a table, and the checks that refuse a file which is past one."""

from ...errors import InputError

MAX_BYTES = 500 * 2**20
MAX_ROWS = 5_000_000
MAX_COLUMNS = 25_000
MAX_CELLS = 100_000_000  # reading takes up to 30 bytes for each
LONGEST_CELL = 5 * 2**20  # bytes; a line of delimited text may be no longer
SLACK_LINES = 1000  # for titles, comments and blank lines


def check_bytes(size: int, name: str) -> None:
    """Refuses a file, or an archive's contents, of more bytes than the limit."""
    if size > MAX_BYTES:
        raise InputError(f"'{name}' holds more than the limit of {MAX_BYTES // 2**20} MB. Use a sample of its rows.")


def check_unpacked(size: int, name: str) -> None:
    """Refuses a file whose values would take more than the limit once they were spelt out, however small it is."""
    if size > MAX_BYTES:
        raise InputError(
            f"'{name}' unpacks to more than the limit of {MAX_BYTES // 2**20} MB. Use fewer rows or columns."
        )


def check_shape(name: str, rows: int = 0, columns: int = 0) -> None:
    """Refuses a table with too many rows, columns or cells."""
    if rows > MAX_ROWS:
        raise InputError(f"'{name}' has more rows than the limit of {MAX_ROWS:,}. Use a sample of them.")
    if columns > MAX_COLUMNS:
        raise InputError(f"'{name}' has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Leave some out.")
    check_cells(name, rows * columns)


def check_cells(name: str, cells: int) -> None:
    """Refuses a table with too many cells."""
    if cells > MAX_CELLS:
        raise InputError(f"'{name}' has more than the limit of {MAX_CELLS:,} cells. Use fewer rows or columns.")


def check_line(length: int, name: str) -> None:
    """Refuses a line or a cell of more bytes than the limit."""
    if length > LONGEST_CELL:
        raise InputError(
            f"'{name}' has a line or a cell longer than the limit of {LONGEST_CELL // 2**20} MB. "
            "Shorten it, or look for a quote that is never closed."
        )


def check_lines(data: bytes, name: str) -> None:
    """Refuses a text with an overlong line, before it is decoded.

    A line that is twice too long is always found, and a shorter one is left to the check of its cells.
    """
    for start in range(0, len(data) - LONGEST_CELL, LONGEST_CELL):
        if all(data.find(end, start, start + LONGEST_CELL + 1) < 0 for end in b"\n\r"):
            check_line(LONGEST_CELL + 1, name)
