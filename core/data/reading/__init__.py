"""Reads files and DataFrames as Tables.

`split` tells a file's format from its content, and cuts it into cells. `read` then gives those their types, by one set
of rules for every format. New rows for a trained model get theirs from its `Schema` instead.

A stored experiment keeps the edition of the rules that first read its file. Each difference between editions is a
comparison of `Reading.rules` (`Rules.edition` within a column) with a number.
"""

from .formats import read, sheets_in, split
from .frames import from_frame
from .record import to_frame

__all__ = ["from_frame", "read", "sheets_in", "split", "to_frame"]
