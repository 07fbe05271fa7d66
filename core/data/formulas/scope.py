"""Keeps the accounts of one evaluation: the rows that became gaps, the doubts, and the text that has been made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from .limits import MOST_TEXT
from .mistakes import Place
from .values import TEXTS, Value, sizes


@dataclass
class _Failure:
    """The rows for which one part of a formula had no answer."""

    cause: str
    place: Place
    rows: np.ndarray


@dataclass
class Scope:
    """What every operation is given besides its arguments."""

    rows: int
    doubting: bool = False  # whether to look through the values for signs that the formula is not what was meant
    doubts: list[str] = field(default_factory=list)
    _failures: list[_Failure] = field(default_factory=list)
    _text_made: int = 0

    def fail(self, cause: str, place: Place, rows: Any) -> None:
        """Records that these rows became gaps here."""
        if rows.any():
            self._failures.append(_Failure(cause, place, self.each(rows)))

    def count_only(self, place: Place, rows: Any) -> None:
        """Forgets the failures of this part of the formula, except in the rows whose result they decide."""
        for failure in self._failures:
            if place.start <= failure.place.start and failure.place.end <= place.end:
                failure.rows = failure.rows & rows

    def failures(self) -> tuple[tuple[str, int], ...]:
        """Each cause of gaps with its count of rows. A row is counted once, under its first cause."""
        counts: dict[str, int] = {}
        counted = np.zeros(self.rows, bool)
        for failure in self._failures:
            if count := int(np.count_nonzero(failure.rows & ~counted)):
                counts[failure.cause] = counts.get(failure.cause, 0) + count
                counted |= failure.rows
        return tuple(counts.items())

    def each(self, data: Any) -> np.ndarray:
        """NumPy data with one value for each row."""
        return np.broadcast_to(data, self.rows)

    def cells(self, text: Value) -> pa.Array:
        """A text with one cell for each row."""
        if not text.single:
            return text.data
        return self.labelled(np.zeros(self.rows, np.int8), [text.data.as_py()], text.place)

    def labelled(self, codes: Any, labels: Sequence[str | None], place: Place) -> pa.Array:
        """The text in which each row has the label at its code."""
        codes, lengths = self.each(codes), sizes(labels)
        most = int(lengths.max(initial=0)) * self.rows
        self.make_text(most if most < MOST_TEXT // 10 else int(lengths[codes].sum()), place)
        return pa.array(labels, TEXTS).take(np.ascontiguousarray(codes))

    def make_text(self, size: int, place: Place) -> None:
        """Allows so many more bytes of text to be made, or refuses before they are."""
        self._text_made += size
        if self._text_made > MOST_TEXT:
            raise place.mistake(
                f"A formula can make at most {MOST_TEXT // 10**6} MB of text. Use shorter texts, or fewer rows."
            )
