"""SPSS and Stata files, through ReadStat. A column whose every code has a label holds those labels."""

import io
import re
from dataclasses import replace

import pandas as pd

from ...errors import InputError
from ..table import Reading
from .archives import damaged
from .frames import split_frame
from .limits import MAX_ROWS, check_bytes, check_shape
from .notes import quoted
from .raw import Declared, RawTable

_SPSS = re.compile(rb"\$FL[23]@")
_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")


def is_statistical(data: bytes) -> bool:
    return bool(_SPSS.match(data) or _STATA.match(data))


def from_statistical(data: bytes, name: str, reading: Reading) -> RawTable:
    import pyreadstat

    load = pyreadstat.read_sav if _SPSS.match(data) else pyreadstat.read_dta
    try:
        about = load(io.BytesIO(data), metadataonly=True)[1]
        rows, row_bytes = about.number_rows or 0, sum(max(8, size) for size in about.variable_storage_width.values())
        check_shape(name, rows, about.number_columns or 0)
        check_bytes(rows * row_bytes, name)
        frame, about = load(io.BytesIO(data), row_limit=0 if rows else MAX_ROWS + 1)
    except InputError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError, KeyError, IndexError):
        raise damaged(name) from None
    assert isinstance(frame, pd.DataFrame)
    if frame.empty:
        raise InputError(f"'{name}' has no rows of data. Choose a file with rows.")
    codes, partly = {}, []
    for at, title in enumerate(frame.columns):
        labels = about.variable_value_labels.get(title, {})
        values = frame[title].replace("", None) if labels else frame[title]
        if labels and values.dropna().isin(list(labels)).all():
            order = [labels[code] for code in sorted(labels, key=lambda code: (isinstance(code, str), code))]
            frame[title] = pd.Categorical(values.map(labels), list(dict.fromkeys(order)), ordered=True)
            codes[at] = {str(code).removesuffix(".0"): label for code, label in labels.items()}
        elif labels:
            partly.append(title)
    notes = [f"Kept the codes in {quoted(partly, 12)}, since only some of them have labels."] if partly else []
    return replace(split_frame(frame, reading), notes=tuple(notes), declared=Declared(codes=codes))
