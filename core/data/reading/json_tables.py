"""Reads tables in JSON: a list of records, one record on each line, or an object of columns."""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from ...errors import InputError
from ..table import Reading
from .decoding import text_blocks
from .limits import check_shape
from .notes import Incident, quoted, unreadable
from .raw import Cells, RawTable

HEAD_BYTES = 2**12
# Numbers stay as they are typed, for the rules that every format shares.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
_LIST_OF_RECORDS = re.compile(r"\s*\[\s*\{")
_AFTER_RECORD = re.compile(r"\s*(?:(,)\s*|\]\s*\Z)")


def is_json(data: bytes, encoding: str) -> bool:
    """Whether a file opens as a JSON object, or as a list of objects or of rows."""
    start = r'\ufeff?\s*(?:(?:\[\s*)?\{\s*"(?:[^"\\]|\\.)*"\s*:|\[\s*\[\s*(?:["\d-]|null|true|false))'
    return re.match(start, data[:HEAD_BYTES].decode(encoding, errors="replace")) is not None


def from_json(data: bytes, name: str, reading: Reading) -> RawTable:
    """The table in a JSON file, with a column for each key that any record has."""
    blocks = (block for block, _ in text_blocks(data, name, reading.encoding or "utf-8"))
    incidents: list[Incident] = []
    columns: dict[str, _Column] = defaultdict(_Column)
    lines = array("q")
    listed = set()
    for line, record in _records(blocks, name, incidents):
        for key, value in _flattened(record):
            if isinstance(value, list):
                listed.add(key)
            else:
                columns[key].put(len(lines), _cell(value))
        lines.append(line)
        check_shape(name, len(lines), len(columns))
    kept = [key for key in columns if key not in listed]
    if not kept:
        raise _no_table(name)
    arrays: list[Cells] = [columns.pop(key).cells(len(lines)) for key in kept]
    notes = (f"Left out {quoted(sorted(listed), 12)}, whose cells hold lists.",) if listed else ()
    headings = [key.encode(errors="backslashreplace").decode() for key in kept]
    return RawTable(
        headings, arrays, reading, notes=notes, incidents=incidents, lines=np.array(lines), typed_decimal="."
    )


class _Column:
    """The cells that records give for one key, packed as they come. A record that lacks the key takes no room."""

    def __init__(self) -> None:
        self._rows, self._ends, self._text = array("i"), array("i", [0]), bytearray()

    def put(self, row: int, cell: bytes | None) -> None:
        if self._rows and self._rows[-1] == row:  # 'a.b' and the 'b' inside 'a' are one key, and the later counts
            self._rows.pop()
            self._ends.pop()
            del self._text[self._ends[-1] :]
        if cell is not None:
            self._text += cell
            self._rows.append(row)
            self._ends.append(len(self._text))

    def cells(self, rows: int) -> pa.Array:
        given = pa.StringArray.from_buffers(len(self._rows), pa.py_buffer(self._ends), pa.py_buffer(self._text))
        places = np.full(rows, -1, np.int32)
        places[np.array(self._rows)] = np.arange(len(self._rows))
        return given.take(pa.array(places, mask=places < 0))


def _records(blocks: Iterator[str], name: str, incidents: list[Incident]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record, with its line where it has one to itself. Lines and lists are decoded a record at a time."""
    opening = list(islice(blocks, 2))
    first, _, rest = "".join(opening).lstrip().partition("\n")
    if first.startswith("{") and rest.strip() and _record(first) is not None:
        lines = (line for block in chain(opening, blocks) for line in block.split("\n")[:-1])
        for number, line in enumerate(lines, 1):
            if (record := _record(line)) is not None:
                yield number, record
            elif line.strip():
                incidents.append(unreadable(number, [line]))
        return
    del first, rest
    text = "".join(chain(opening, blocks))
    opening.clear()
    try:
        rows = _listed_records(text, name) if _LIST_OF_RECORDS.match(text) else _rows_of(_DECODER.decode(text), name)
        yield from enumerate(rows, 1)
    except json.JSONDecodeError as error:
        raise InputError(f"'{name}' is not valid JSON, at line {error.lineno}. Correct it, or save it again.") from None
    except RecursionError:
        raise _no_table(name) from None


def _listed_records(text: str, name: str) -> Iterator[dict[str, Any]]:
    """The members of a document that is a list of records."""
    at = text.index("{")
    while True:
        record, at = _DECODER.raw_decode(text, at)
        if not isinstance(record, dict):
            raise _no_table(name)
        yield record
        if (after := _AFTER_RECORD.match(text, at)) is None:
            raise json.JSONDecodeError("Expecting ',' or a last ']'", text, at)
        if after[1] is None:
            return
        at = after.end()


def _record(line: str) -> dict[str, Any] | None:
    """The JSON object on a line; None if the line holds anything else."""
    try:
        found = _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _rows_of(document: Any, name: str) -> Iterable[dict[str, Any]]:
    """The records in a JSON document, in any of pandas' layouts. Raises InputError if it holds no table."""
    if isinstance(document, list):
        if _are_rows(document):
            return ({f"column_{at}": cell for at, cell in enumerate(row, 1)} for row in document)
        raise _no_table(name)
    if document.get("format") == "boundarylab-experiment":
        raise InputError(f"'{name}' is an experiment file. Open it under Save and share, or with --experiment.")
    if _are_rows(rows := document.get("data")) and _are_rows([document.get("columns"), *rows]):  # orient="split"
        return (dict(zip(map(str, document["columns"]), row, strict=True)) for row in rows)
    values = list(document.values())
    if len(tables := list(filter(_are_records, values))) == 1:  # as in {"data": [...]}
        return tables[0]
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return (dict(zip(document, row, strict=True)) for row in zip(*values, strict=True))
    if all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        if all(key.isdecimal() for key in document) and not all(key.isdecimal() for key in values[0]):
            return values  # pandas' orient="index"
        return ({key: column[row] for key, column in document.items()} for row in values[0])
    if any(isinstance(value, list) for value in values):
        raise _no_table(name)
    return [document]


def _are_rows(value: Any) -> bool:
    """Whether a value is a list of lists of one length."""
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(row, list) and len(row) == len(value[0]) for row in value)
    )


def _are_records(value: Any) -> bool:
    """Whether a value is a list of objects."""
    return isinstance(value, list) and bool(value) and all(isinstance(record, dict) for record in value)


def _flattened(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yields a record's keys and values, with those of any objects inside it.

    The members of an inner object are named as in 'address.city'.
    """
    waiting = list(record.items())[::-1]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(f"{key}.{inner}", member) for inner, member in value.items()][::-1]
        else:
            yield key, value


def _cell(value: str | bool | None) -> bytes | None:
    text = json.dumps(value) if isinstance(value, bool) else value
    return None if text is None else text.encode(errors="backslashreplace")


def _no_table(name: str) -> InputError:
    return InputError(f"'{name}' is JSON, but not a table. Give a list of records, or one record on each line.")
