"""The interface through which a training table's schema tells the reader how to cut a file of new rows."""

from collections.abc import Sequence
from typing import Protocol

from ..table import Reading
from .head import Row
from .layout import Layout


class Guide(Protocol):
    """What is known of a file before it is opened. A few rows hold too little evidence to be read without it."""

    @property
    def separator(self) -> str | None:
        """The training file's separator, if it was delimited text."""

    @property
    def encodings(self) -> Sequence[str]:
        """The encodings other than Unicode's that the file may be in."""

    def layout(self, head: Sequence[Row], name: str, reading: Reading) -> tuple[Layout, float]:
        """Where the expected columns are among a file's first rows, and how well those rows fit them."""
