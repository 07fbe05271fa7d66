"""Reads Weka's ARFF files. SciPy's reader takes no strings or sparse rows, and liac-arff no dates."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError, counted
from ..table import Reading
from .body import by_column, joined
from .decoding import text_blocks
from .limits import check_cells, check_shape, check_unpacked
from .notes import UNREADABLE, Incident, unreadable
from .raw import Cells, Declared, RawTable

HEAD_BYTES = 2**20
BATCH_CELLS = 2**20
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_START = re.compile(r"(?:\s|\ufeff|%[^\r\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|[a-z]+)\s*({_QUOTED}|[^\s%]*)", re.IGNORECASE)
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*,")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_COMMENT = re.compile(rf"({_QUOTED})|(?:^|\s)%.*")
_WEIGHT = re.compile(r",\s*\{\s*[\d.]+\s*\}$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
_JAVA_DATE |= {"HH": "%H", "mm": "%M", "ss": "%S", "SSS": "%f", "'": ""}
_OMITTED = {"numeric": "0", "real": "0", "integer": "0", "string": "", "date": ""}  # from a sparse row, by type
GAPS = ("?", "<null>")  # the second is KEEL's, whose files are otherwise ARFF


@dataclass(frozen=True)
class Attribute:
    """One column, as an @attribute line declares it."""

    name: str
    type: str
    omitted: str  # the value of a cell that a sparse row leaves out
    date_format: str


def is_arff(data: bytes, encoding: str) -> bool:
    """Whether a file opens as ARFF does, with @relation or @attribute after any comments."""
    return _START.match(data[:HEAD_BYTES].decode(encoding, errors="replace")) is not None


def from_arff(data: bytes, name: str, reading: Reading, progress: Callable[[float], None]) -> RawTable:
    """Cuts an ARFF file's dense or sparse rows into the columns that it declares."""
    lines = _lines(data, name, reading.encoding or "utf-8", progress)
    attributes = _attributes(lines, name)
    incidents: list[Incident] = []
    numbers: list[int] = []
    batches, flat, rows, width = [], [], 0, len(attributes)
    omitted = [attribute.omitted for attribute in attributes]
    if re.search(rb"\n\s?\{", data):  # sparse rows are short, whatever they unpack to
        check_cells(name, cell_count := width * data.count(b"\n{"))
        check_unpacked(8 * cell_count, name)
    for number, line in lines:
        if line.endswith("}") and (weight := _WEIGHT.search(line)):
            incidents.append(Incident("Ignored the weight of {}", "row", number))
            line = line[: weight.start()]
        cells = _sparse(line, omitted) if line.startswith("{") else _dense(line, width)
        if cells is None:
            incidents.append(unreadable(number, _values(line)))
            continue
        flat += cells
        numbers.append(number)
        rows += 1
        if len(flat) >= BATCH_CELLS:
            check_shape(name, rows, width)
            check_unpacked(2 * rows * width, name)
            batches.append(by_column(flat, width))
            flat = []
    batches.append(by_column(flat, width))
    _check_rows(name, rows, width, [incident.line for incident in incidents if incident.action == UNREADABLE])

    columns = list(map(_declared, joined(batches), attributes))
    batches.clear()
    names = [attribute.name for attribute in attributes]
    declared = Declared(gaps=GAPS)
    return RawTable(
        names, columns, reading, incidents=incidents, lines=np.array(numbers), typed_decimal=".", declared=declared
    )


def _lines(data: bytes, name: str, encoding: str, progress: Callable[[float], None]) -> Iterator[tuple[int, str]]:
    """The numbered lines, without comments."""
    number = 0
    for text, done in text_blocks(data, name, encoding):
        for line in text.split("\n")[:-1]:
            number += 1
            if line := (_COMMENT.sub(r"\1", line) if "%" in line else line).strip():
                yield number, line
        progress(done)


def _attributes(lines: Iterator[tuple[int, str]], name: str) -> list[Attribute]:
    """Reads the declared columns, and leaves `lines` just past @data."""
    attributes: list[Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            check_shape(name, columns=len(attributes))
            return attributes
        if not line.lower().startswith("@attribute"):
            continue
        while re.fullmatch(r"[^{]*\{[^}]*", line) and (more := next(lines, None)):
            line += " " + more[1]
        found = _ATTRIBUTE.match(line)
        if found is None or not (found[2].startswith("{") or found[2].lower() in _OMITTED):
            raise InputError(
                f"Line {number} of '{name}' does not declare a numeric, nominal, string or date attribute. "
                "Correct it, or save the table as CSV."
            )
        if found[2].startswith("{"):
            declared, omitted = "nominal", _values(found[2][1:-1])[0]
        else:
            declared, omitted = found[2].lower(), _OMITTED[found[2].lower()]
        attributes.append(Attribute(_unquoted(found[1]), declared, omitted, date_format=_unquoted(found[3])))
    raise InputError(f"'{name}' is an ARFF file with no @attribute lines or no @data line. Save it again.")


def _dense(line: str, width: int) -> list[str] | None:
    """The cells of a row that lists every value; None if they are not as many as the columns."""
    cells = _values(line)
    if len(cells) > width:
        cells = cells[:width] if not any(cells[width:]) else list(filter(None, cells))
    elif len(cells) < width:  # Weka also separates with spaces and tabs
        cells = list(map(_unquoted, _WORD.findall(line)))
    return cells if len(cells) == width else None


def _sparse(line: str, omitted: list[str]) -> list[str] | None:
    """The cells of a row such as {0 1.5, 7 yes}; None if it is malformed."""
    cells, words = omitted.copy(), _WORD.findall(line[1:-1])
    if len(words) % 2 or not line.endswith("}"):
        return None
    for index, value in zip(words[::2], words[1::2], strict=True):
        if not index.isdecimal() or len(index) > 9 or int(index) >= len(cells):
            return None
        cells[int(index)] = _unquoted(value)
    return cells


def _values(text: str) -> list[str]:
    """Splits a text at the commas that lie outside quotes."""
    if "'" in text or '"' in text:
        return list(map(_unquoted, _VALUE.findall(text + ",")))
    return [cell.strip() for cell in text.split(",")]


def _unquoted(word: str) -> str:
    if len(word) < 2 or word[0] not in "'\"" or word[-1] != word[0]:
        return word
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), word[1:-1])


def _check_rows(name: str, rows: int, width: int, unfit: list[int]) -> None:
    """Refuses a file with too many rows, or with none that fits its attributes."""
    check_shape(name, rows=rows)
    if unfit and not rows:
        raise InputError(
            f"'{name}' declares {counted(width, 'attribute')}, but has {counted(len(unfit), 'row')} with another "
            f"number of values, starting with line {unfit[0]}. Correct the rows, or the @attribute lines."
        )
    if not rows:
        raise InputError(f"'{name}' has column names but no rows of data. Choose a file with rows.")


def _declared(cells: pa.ChunkedArray, attribute: Attribute) -> Cells:
    """A column's cells in the type that its attribute declares: as levels, as dates, or still as text."""
    if attribute.type == "nominal":
        return cells.combine_chunks().dictionary_encode()
    if attribute.type == "date" and attribute.date_format:
        spelling = re.sub("|".join(_JAVA_DATE), lambda part: _JAVA_DATE[part[0]], attribute.date_format)
        written = pd.Series(cells, dtype="str")
        try:
            dates = pd.to_datetime(written.mask(written.isin(["?", ""])), format=spelling, utc=True)
        except (ValueError, re.error):
            return cells  # to be judged like the dates of any text file
        return dates.dt.tz_localize(None).to_numpy()
    return cells
