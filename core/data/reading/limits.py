"""The largest table that is read."""

from ...errors import InputError

MAX_BYTES = 500 * 2**20
MAX_ROWS = 5_000_000
MAX_COLUMNS = 25_000


def check_bytes(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"'{name}' is larger than the limit of {MAX_BYTES // 2**20} MB. Use a sample of its rows.")


def check_shape(name: str, rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"'{name}' has more rows than the limit of {MAX_ROWS:,}. Use a sample of them.")
    if columns > MAX_COLUMNS:
        raise InputError(f"'{name}' has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Leave some out.")
