"""Reads libsvm files, whose lines hold a label and then `index:value` for each value that is not zero."""

import io
import re

import numpy as np

from ...errors import InputError
from ..table import Reading
from .limits import check_cells, check_shape, check_unpacked
from .raw import Cells, Declared, RawTable

HEAD_BYTES = 2**18
_LINE = re.compile(rb"[-+]?[\d.,]+(?:\s+qid:\d+)?(?:\s+\d+:[-+.\deE]+)*\s*")
_TIME = re.compile(rb"\d\d?:[0-5]\d")


def is_libsvm(data: bytes) -> bool:
    """Whether a file's first lines are labels with index:value pairs, which are not all times of day."""
    head = data[:HEAD_BYTES] if len(data) <= HEAD_BYTES else data[: data.find(b":", HEAD_BYTES) + 1] + b"0"
    lines = [line for whole in head.splitlines()[:50] if (line := whole.partition(b"#")[0].strip())]
    if not all(map(_LINE.fullmatch, lines)):
        return False
    return not all(_TIME.fullmatch(pair) for line in lines for pair in line.split()[1:])


def from_libsvm(data: bytes, name: str, reading: Reading) -> RawTable:
    """A libsvm file as a column of labels and dense columns of features."""
    from sklearn.datasets import load_svmlight_file

    check_cells(name, data.count(b":"))
    try:
        matrix, labels = load_svmlight_file(io.BytesIO(data), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"'{name}' is a libsvm file that cannot be read ({str(error)[:100].rstrip('.')}). Each line needs one "
            "label, and then index:value pairs in rising order."
        ) from None
    first = int(not (matrix.indices == 0).any())  # most such files count from 1
    rows, width = matrix.shape
    check_shape(name, rows, width - first + 1)
    check_unpacked(8 * rows * width, name)
    columns: list[Cells] = [labels, *np.asfortranarray(matrix.toarray()).T[first:]]
    headings = ["label", *(f"feature_{index}" for index in range(first, width))]
    declared = Declared(dict.fromkeys(range(1, len(columns)), "number"), target=0, sparse=True)
    return RawTable(headings, columns, reading, typed_decimal=".", declared=declared)
