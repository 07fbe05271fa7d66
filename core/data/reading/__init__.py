"""Files and DataFrames as Tables.

A format hands over whatever it has: delimited text goes to `read`, cells with titles and totals around them to
`from_grid`, and typed columns to `from_frame`. All three share one set of rules for the kinds of column.
"""

from collections.abc import Callable

from ..table import GUESS, Reading, Table
from .delimited import from_text
from .frames import from_frame
from .grids import from_grid
from .limits import check_bytes

__all__ = ["from_frame", "from_grid", "read"]


def read(data: bytes, name: str, reading: Reading = GUESS, progress: Callable[[float], None] | None = None) -> Table:
    """The table in a file, or an InputError. `progress` is called with a share that rises to 1."""
    check_bytes(len(data), name)
    return from_text(data, name, reading, progress or (lambda share: None))
