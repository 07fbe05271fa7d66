"""Holds what a part of a formula comes to, for all rows at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from .mistakes import Place

Type = Literal["number", "text", "date", "truth"]
NOUNS: dict[Type, str] = {"number": "a number", "text": "text", "date": "a date", "truth": "true or false"}
# In this order, three-valued 'and' is the lesser of two values, and 'or' the greater.
FALSE, UNKNOWN, TRUE = np.int8(0), np.int8(1), np.int8(2)
ANSWERS = ("no", "yes")  # false and true, as a column holds them
DATES = "datetime64[us]"
TEXTS = pa.large_string()
GAPS: dict[Type, Any] = {
    "number": np.float64("nan"),
    "text": pa.scalar(None, TEXTS),
    "date": np.datetime64("NaT", "us"),
    "truth": UNKNOWN,
}


@dataclass(frozen=True, eq=False)
class Value:
    """One value for each row, or a single value for all of them.

    Text is held by Arrow. The rest is held by NumPy: numbers as float64, dates in microseconds, and truth as FALSE,
    UNKNOWN or TRUE.
    """

    type: Type
    data: Any
    place: Place
    literal: Any = None  # the number, text or truth itself, where the formula spells it out
    order: tuple[str, ...] = ()  # the labels of a text, where they have an order
    unit: Literal["month", "weekday", None] = None  # set for a number that may also be called by a name

    @classmethod
    def of_literal(cls, literal: float | str | bool | None, place: Place) -> "Value":
        """A value that is written in the formula. None is a gap, which takes the type of what it stands beside."""
        if isinstance(literal, str):
            return cls("text", pa.scalar(literal, TEXTS), place, literal=literal)
        if isinstance(literal, bool):
            return cls("truth", TRUE if literal else FALSE, place, literal=literal)
        return cls("number", np.float64("nan" if literal is None else literal), place, literal=literal)

    @classmethod
    def of_column(cls, column: pd.Series, place: Place) -> "Value":
        """A column of a table. Its type follows from its dtype alone."""
        if pd.api.types.is_bool_dtype(column.dtype):
            return cls("truth", truth(column.to_numpy(bool, na_value=False), column.isna().to_numpy()), place)
        if pd.api.types.is_numeric_dtype(column.dtype):
            return cls("number", column.astype(float).to_numpy(), place)
        if pd.api.types.is_datetime64_any_dtype(column.dtype):
            return cls("date", column.to_numpy(DATES), place)
        cells = pa.array(column.astype("str"), TEXTS)
        return cls("text", cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells, place)

    @property
    def single(self) -> bool:
        """Whether one value stands for all rows."""
        return isinstance(self.data, pa.Scalar) if self.type == "text" else np.ndim(self.data) == 0

    @property
    def is_none(self) -> bool:
        """Whether this is a single gap, as the word None gives."""
        return self.place.written == "None"

    def gaps(self) -> Any:
        """For each row, whether it has no value."""
        if self.type == "text":
            return np.bool_(not self.data.is_valid) if self.single else flags(self.data.is_null())
        return self.data == UNKNOWN if self.type == "truth" else np.isnan(self.data)

    def wrong(self, wanted: str, way_out: str = "") -> Exception:
        """The error for a value of the wrong type."""
        return self.place.mistake(f"{self.place} is {NOUNS[self.type]}, but {wanted} is needed here. {way_out}".strip())


def truth(holds: Any, gaps: Any) -> Any:
    """Three-valued truth, from where a test holds and where it cannot be told."""
    return (holds & ~gaps).view(np.int8) * TRUE + gaps.view(np.int8)


def flags(answers: pa.Array) -> np.ndarray:
    """Arrow's booleans as NumPy's, in which a gap is false."""
    return (answers.fill_null(False) if answers.null_count else answers).to_numpy(zero_copy_only=False)


def by_label(cells: pa.Array, read: Callable[[str], Any], gap: Any) -> np.ndarray:
    """Reads each distinct label once, and gives each row its label's reading, or `gap` where that is None."""
    coded = cells.dictionary_encode()
    readings = [gap if (reading := read(label)) is None else reading for label in coded.dictionary.to_pylist()]
    return np.array([*readings, gap], gap.dtype)[coded.indices.fill_null(len(readings)).to_numpy()]


def sizes(labels: Sequence[str | None]) -> np.ndarray:
    """The bytes that each label takes."""
    return np.array([len((label or "").encode()) for label in labels], np.int64)
