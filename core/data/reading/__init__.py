"""Files and DataFrames as Tables.

`read` tells a file's format from its content. A format hands over whatever it has: cells with titles and totals
around them to `from_grid`, and typed columns to `from_frame`. All share one set of rules for the kinds of column.
"""

from .formats import read, sheets_in
from .frames import from_frame
from .grids import from_grid
from .record import to_frame

__all__ = ["from_frame", "from_grid", "read", "sheets_in", "to_frame"]
