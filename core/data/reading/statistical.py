"""SPSS and Stata files, through ReadStat. A column whose every code has a label holds those labels."""

import math
import os
import pickle
import re
import subprocess
import sys
from dataclasses import replace
from typing import Any

import pandas as pd

from ...errors import InputError
from ..table import Reading
from . import limits, readstat
from .archives import damaged
from .frames import split_frame
from .notes import quoted
from .raw import Declared, RawTable

_SPSS = re.compile(rb"\$FL[23]@")
_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")


def is_statistical(data: bytes) -> bool:
    return bool(_SPSS.match(data) or _STATA.match(data))


def _load(data: bytes, name: str) -> tuple[pd.DataFrame, dict[str, dict[Any, str]], dict[str, list[dict[str, Any]]]]:
    """The table, and its columns' value labels and ranges of missing codes."""
    kind = "spss" if _SPSS.match(data) else "stata"
    command = [sys.executable, "-P", readstat.__file__, kind, str(limits.MAX_ROWS), str(limits.MAX_BYTES)]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread's buffers count towards its memory limit
    try:
        seconds = 30 + len(data) / 1e6
        done = subprocess.run(command, input=data, capture_output=True, check=True, timeout=seconds, env=one_thread)
    except subprocess.SubprocessError:
        raise damaged(name) from None
    rows, columns, size, labels, missing, frame = pickle.loads(done.stdout)
    limits.check_shape(name, rows, columns)
    limits.check_bytes(size, name)
    return frame, labels, missing


def _codes(ranges: list[dict[str, Any]]) -> tuple[str, ...]:
    """The ends of each range, and the whole numbers inside a short one."""
    codes = []
    for low, high in ((each["lo"], each["hi"]) for each in ranges):
        short = not isinstance(low, str) and high - low < 1000
        codes += [low, high, *(range(math.ceil(low), math.ceil(high)) if short else ())]
    return tuple(dict.fromkeys(str(code).removesuffix(".0") for code in codes))


def from_statistical(data: bytes, name: str, reading: Reading) -> RawTable:
    frame, value_labels, missing = _load(data, name)
    if frame.empty:
        raise InputError(f"'{name}' has no rows of data. Choose a file with rows.")
    codes, partly = {}, []
    for at, title in enumerate(frame.columns):
        labels = value_labels.get(title, {})
        values = frame[title].replace("", None) if labels else frame[title]
        if labels and values.dropna().isin(list(labels)).all():
            order = [labels[code] for code in sorted(labels, key=lambda code: (isinstance(code, str), code))]
            frame[title] = pd.Categorical(values.map(labels), list(dict.fromkeys(order)), ordered=True)
            codes[at] = {str(code).removesuffix(".0"): label for code, label in labels.items()}
        elif labels:
            partly.append(title)
    notes = [f"Kept the codes in {quoted(partly, 12)}, since only some of them have labels."] if partly else []
    gaps = {at: _codes(missing[title]) for at, title in enumerate(frame.columns) if title in missing}
    return replace(split_frame(frame, reading), notes=tuple(notes), declared=Declared(codes=codes, gap_codes=gaps))
