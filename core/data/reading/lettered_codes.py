"""Tells a column of codes, some of which have letters (428, V57), from a column of numbers with a few slips."""

import re

import numpy as np

from .kinds import FEW_VALUES

FEWEST_CODES = 3
_CODE = re.compile(r"[A-Za-z]{1,4}[-_]?\d[\w.-]*|\d+[A-Z]{1,2}\d*")  # such as V57.1 or 0001F


def are_lettered_codes(words: list[str], values: np.ndarray, counts: np.ndarray) -> bool:
    """Whether the words among a column's numbers are codes such as V57, so that its numbers are codes too.

    Several different codes show it. So does one that recurs, unless the numbers are plainly measurements. `values`
    and `counts` have an entry for each distinct text, and `words` are the texts whose value is NaN.
    """
    unread = np.isnan(values)
    numbers = values[~unread]
    if numbers.dtype.kind != "f" or len(numbers) <= FEW_VALUES:
        return False
    coded = counts[unread][np.array([_CODE.fullmatch(word) is not None for word in words], bool)]
    measured = len(numbers) > counts.sum() / 2 and (numbers != np.floor(numbers)).mean() > 0.8
    return len(coded) >= FEWEST_CODES or bool((coded > 1).any() and not measured)
