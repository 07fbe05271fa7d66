"""Works out what a table's own cells would be if one of the reader's close guesses had gone the other way."""

import codecs
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import chardet
import pandas as pd

from ..table import Column, Reading, Table
from .decoding import LEGACY, WESTERN
from .frames import from_frame
from .numbers import OTHER_MARK

MOST_CELLS = 200
MOST_OTHER_ENCODINGS = 2
CLOSE = 0.6  # of the detector's confidence in the encoding that was used
NO_EVIDENCE = 0.005  # a confidence below this says nothing, as for a file whose only accent is a currency sign
_LEGACY = [codecs.lookup(name).name for name in LEGACY]


def close_encodings(table: Table) -> dict[str, list[str]]:
    """The table's accented words in the encoding that was used, and then in each that is about as likely.

    It is empty where the encoding is not in doubt.
    """
    if (used := table.reading.encoding) not in _LEGACY or not (words := _accented_words(table)):
        return {}
    written = [word.encode(used, errors="ignore") for word in words]
    detected = chardet.detect_all(b" ".join(written), ignore_threshold=True, include_encodings=LEGACY)
    confidence = {codecs.lookup(each["encoding"]).name: each["confidence"] for each in detected if each["encoding"]}
    own = confidence.get(used, 0)
    close = [name for name in _LEGACY if own < NO_EVIDENCE or confidence.get(name, 0) >= CLOSE * own]
    readings = {used: words}
    for name in close:
        with suppress(UnicodeError):
            other = [each.decode(name) for each in written]
            # Where nothing speaks for any encoding, the Western one is the usual one, and no other is worth a look.
            if other not in readings.values() and (own >= NO_EVIDENCE or used != WESTERN):
                readings[name] = other
    return dict(list(readings.items())[: 1 + MOST_OTHER_ENCODINGS]) if len(readings) > 1 else {}


def _accented_words(table: Table) -> list[str]:
    """Some of the words in a table's headings and labels that have characters beyond ASCII."""
    cells = [column.notation.heading or column.name for column in table.columns]
    for _, values in table.frame.select_dtypes(exclude=["number", "datetime"]).items():
        if len(cells) < len(table.columns) + MOST_CELLS:
            cells += list(values[values.str.contains(r"[^\x00-\x7f]")].unique()[:MOST_CELLS])
    return list(dict.fromkeys(word for cell in cells for word in cell.split() if not word.isascii()))[:MOST_CELLS]


def read_each_way(table: Table, column: Column, readings: Sequence[Reading]) -> pd.DataFrame:
    """A column's cells as each reading takes them, with their texts as the index and a column for each reading.

    The first reading is the one in force. Another has no column if it cannot read every cell, or adds nothing.
    """
    texts = _as_written(table, column)
    found: dict[int, list[object]] = {}
    for at, reading in enumerate(readings):
        typed = replace(reading, kinds=(("cells", column.kind),), rules=table.reading.rules)
        with suppress(ValueError):
            values = from_frame(pd.DataFrame({"cells": texts}), typed).frame["cells"]
            if values.dtype.kind in "fM" and not values.hasnans and values.tolist() not in found.values():
                found[at] = values.tolist()
    return pd.DataFrame(found, index=texts)


def _as_written(table: Table, column: Column) -> list[str]:
    """Some cells of a column of numbers or dates. Where there were too many to keep, they are written out again."""
    if spelling := table.spellings.get(column.name):
        return [str(text) for text in spelling.texts.to_pylist()]
    values, notation = table.frame[column.name].dropna().unique(), column.notation
    values = values[:: len(values) // MOST_CELLS + 1]
    if column.kind == "date":
        return [f"{value:%d/%m/%Y}" if notation.day_first else f"{value:%m/%d/%Y}" for value in values]
    if notation.grouped:
        return [f"{value:,.0f}".replace(",", OTHER_MARK[notation.decimal]) for value in values]
    return [f"{value:.3f}".replace(".", notation.decimal) for value in values]
