"""Reads SPSS and Stata files, through ReadStat. A column whose every code has a label holds those labels."""

import json
import math
import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ...errors import InputError, counted, listing
from ...runtime.time_limit import TimeLimit
from ..table import Reading
from . import limits, readstat
from .archives import damaged
from .frames import split_frame
from .notes import Remark, column_notes, quoted
from .raw import RawTable
from .stored_times import TIME_FORMATS, as_times

READING_SECONDS = 120  # of processor time, and as many again for every 100 MB; a small file takes one
_SPSS = re.compile(rb"\$FL[23]@")
_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")


def is_statistical(data: bytes) -> bool:
    """Whether a file opens as SPSS's or Stata's do."""
    return bool(_SPSS.match(data) or _STATA.match(data))


@dataclass(frozen=True, eq=False)
class _Contents:
    """What the reading process found. Its mappings are by column."""

    rows: int
    columns: int
    size: int  # the bytes of its cells
    labels: dict[str, dict[Any, str]]
    missing: dict[str, list[dict[str, Any]]]  # the ranges of codes for no value
    blanked: dict[str, dict[Any, int]]  # how many cells held each such code
    formats: dict[str, str]
    frame: pd.DataFrame  # None in a file that is past a limit


def _load(data: bytes, name: str, as_stored: str) -> _Contents:
    """Reads the file in a process of its own. Columns whose format matches `as_stored` keep their stored numbers."""
    kind = "spss" if _SPSS.match(data) else "stata"
    most = {
        "rows": limits.MAX_ROWS,
        "columns": limits.MAX_COLUMNS,
        "cells": limits.MAX_CELLS,
        "bytes": limits.MAX_BYTES,
    }
    command = [sys.executable, "-P", readstat.__file__, kind, json.dumps(most), as_stored]
    try:
        contents = _Contents(**pickle.loads(_output_of(command, data)))
    except TimeoutError as error:
        raise InputError(f"Reading '{name}' was {error}. Try again, or save the table as CSV.") from None
    except subprocess.CalledProcessError:
        raise damaged(name) from None
    limits.check_shape(name, contents.rows, contents.columns)
    limits.check_unpacked(contents.size, name)
    return contents


def _output_of(command: list[str], data: bytes) -> bytes:
    """What the reading program writes when it is given the file. It is stopped if it passes its time limit."""
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread's buffers count towards its memory limit
    limit, pipe = TimeLimit(READING_SECONDS * (1 + len(data) / 1e8)), subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=one_thread) as reader:
        with ThreadPoolExecutor(1) as thread:
            output = thread.submit(reader.communicate, data)
            try:
                while not wait([output], timeout=0.1).done:
                    limit.check(reader.pid)
            finally:
                reader.kill()
        if reader.returncode:
            raise subprocess.CalledProcessError(reader.returncode, command)
    return output.result()[0]


def _codes(ranges: list[dict[str, Any]]) -> tuple[str, ...]:
    """The ends of each range, and the whole numbers inside a short one."""
    codes = []
    for low, high in ((each["lo"], each["hi"]) for each in ranges):
        short = not isinstance(low, str) and high - low < 1000
        codes += [low, high, *(range(math.ceil(low), math.ceil(high)) if short else ())]
    return tuple(dict.fromkeys(str(code).removesuffix(".0") for code in codes))


def _blanked(counts: dict[Any, int], labels: dict[Any, str]) -> Remark:
    """The remark that a column's codes for no value became gaps. It gives each code with any label."""
    codes = (
        quoted([str(code).removesuffix(".0")]) + (f" ({quoted([labels[code]])})" if code in labels else "")
        for code in counts
    )
    cells = counted(sum(counts.values()), "cell")
    return Remark(f"Left {cells} empty in", f", since the file declares {listing(codes, 6)} to mean no value.")


def from_statistical(data: bytes, name: str, reading: Reading) -> RawTable:
    """An SPSS or Stata file's variables, with the labels, missing codes, durations and periods that it declares."""
    as_stored = TIME_FORMATS if reading.rules >= 3 else ""
    contents = _load(data, name, as_stored)
    frame, missing = contents.frame, contents.missing
    if frame.empty:
        raise InputError(f"'{name}' has no rows of data. Choose a file with rows.")
    codes, partly = {}, []
    for at, title in enumerate(frame.columns):
        labels, shown = contents.labels.get(title, {}), contents.formats.get(title, "")
        if shown and re.fullmatch(as_stored, shown):
            frame[title] = as_times(frame[title], shown)
            continue
        values = frame[title].replace("", None) if labels else frame[title]
        if labels and values.dropna().isin(list(labels)).all():
            order = [labels[code] for code in sorted(labels, key=lambda code: (isinstance(code, str), code))]
            frame[title] = pd.Categorical(values.map(labels), list(dict.fromkeys(order)), ordered=True)
            codes[at] = {str(code).removesuffix(".0"): label for code, label in labels.items()}
        elif labels and values.isin(list(labels)).any():
            partly.append(title)
    notes = [f"Kept the codes in {quoted(partly, 12)}, since only some of them have labels."] if partly else []
    notes += column_notes(
        (title, _blanked(counts, contents.labels.get(title, {})))
        for title, counts in contents.blanked.items()
        if counts
    )
    gaps = {at: _codes(missing[title]) for at, title in enumerate(frame.columns) if title in missing}
    table = split_frame(frame, reading)
    return replace(table, notes=tuple(notes), declared=replace(table.declared, codes=codes, gap_codes=gaps))
