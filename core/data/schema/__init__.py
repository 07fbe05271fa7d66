"""What reading the training table settled, and the one way in which new rows are then read.

A new file may be written differently. Its own evidence decides where it has any, and the training table's otherwise.
"""

from .fields import Schema
from .rows import NewRows, all_read, read_rows

__all__ = ["NewRows", "Schema", "all_read", "read_rows"]
