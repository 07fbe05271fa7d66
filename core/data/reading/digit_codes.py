"""Tells codes that are made only of digits, such as 038.9 and 250.10, from numbers that are spelt in several ways."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..table import Kind
from .kinds import NEAR_UNIQUE
from .notes import IF_SO, Remark, quoted
from .numbers import LARGEST_EXACT

FEW_CODES = 1000  # up to so many different numbers, it costs little to keep and compare their spellings
MOST_CODES = 100_000  # more than the largest lists of diagnoses or postcodes have
SAMPLED_CELLS = 50
FEWEST_ROWS_PER_CODE = 2
MANY_TWINS = 10  # this many values that are spelt in two ways at random show two habits of writing numbers
MOST_CHANCE = 0.01
MOST_PLACES = 4  # longer fractions are measured or computed
_NO_CODE = rf"^-\d|\.\d{{{MOST_PLACES + 1}}}"
_DIGITS = re.compile(r"[0-9]+(?:\.[0-9]+)?")

Spellings = dict[float, list[str]]  # the texts that stand for each number


class Merged(NamedTuple):
    """The verdict on a column in which different texts are equal as numbers, and the remark that reports it."""

    are_codes: bool
    remark: Remark


def are_digit_strings(strings: pa.Array, values: np.ndarray, kind: Kind, distinct: int) -> bool:
    """Whether these are strings of digits: too long for a float to tell apart, or near-unique and padded with 0.

    `values`, `kind` and `distinct` describe the column when it is read as numbers.
    """
    if (np.abs(values) >= LARGEST_EXACT).any():
        return bool(pc.all(pc.ascii_is_decimal(strings)).as_py())
    if kind != "number" or distinct < max(20, NEAR_UNIQUE * np.isfinite(values).sum()):
        return False
    if not pc.all(pc.ascii_is_decimal(strings[:20])).as_py():
        return False
    return bool(pc.all(pc.ascii_is_decimal(strings)).as_py() and pc.any(pc.match_like(strings, "0___%")).as_py())


def may_be_digit_codes(cells: pa.ChunkedArray | pa.Array, distinct: int) -> bool:
    """Whether cells that hold this many distinct numbers could be codes, and spell some of the numbers in two ways."""
    if distinct > FEW_CODES and (distinct > MOST_CODES or _any_match(cells[:SAMPLED_CELLS], _NO_CODE)):
        return False
    return pc.count_distinct(cells).as_py() > distinct


def may_open_digit_codes(cells: pa.ChunkedArray, values: np.ndarray, distinct: int) -> bool:
    """Whether the first rows of a column could be those of codes, so that its later rows must keep their spelling.

    Codes recur, however they are written. Many numbers that do not recur must show that no program wrote them, which
    would pad them all to one width or none.
    """
    if values.min() < 0 or (distinct > FEW_CODES and _any_match(cells[:SAMPLED_CELLS], _NO_CODE)):
        return False
    if distinct < NEAR_UNIQUE * len(values) or _any_match(cells, r"^0\d"):
        return True
    if distinct <= FEW_CODES:
        return False
    places = pc.subtract(pc.binary_length(cells), pc.find_substring(cells, "."))
    some_padded = pc.count_distinct(places).as_py() > 1 and _any_match(cells, r"\.\d+0$")
    return some_padded or may_be_digit_codes(cells, distinct)


def _any_match(cells: pa.ChunkedArray | pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def merged_spellings(strings: pa.Array, distinct: int) -> Merged | None:
    """What to make of a column that holds this many distinct numbers, or None if they are plainly numbers."""
    if not may_be_digit_codes(strings, distinct):
        return None
    found = strings.drop_null().value_counts()
    counted = zip(found.field("values").to_pylist(), found.field("counts").to_pylist(), strict=True)
    counts = {text: count for text, count in counted if re.search(r"\d", text)}
    if not all(map(_DIGITS.fullmatch, counts)):
        return None
    spellings: Spellings = defaultdict(list)
    for text in counts:
        spellings[float(text)].append(text)
    if len(spellings) == len(counts):
        return None
    recurring = sum(counts.values()) >= FEWEST_ROWS_PER_CODE * len(counts)
    if recurring and _leading_zeros_show_codes(list(counts), spellings):
        return _codes("leading zeros")

    twins = [sorted(texts, key=_places) for texts in spellings.values() if len(set(map(_places, texts))) > 1]
    if not twins or all(value.is_integer() for value in spellings) or max(map(_places, counts)) > MOST_PLACES:
        return None
    if _are_numbered_parts(list(counts)):
        return _codes("the numbers after the point")
    # These values could be written with zeros at the end, or without.
    width = max(_places(texts[-1]) for texts in twins)
    open_to_both = [texts for value, texts in spellings.items() if round(value, width - 1) == value]
    if _spelling_follows_value(open_to_both, counts, width):
        if recurring and 2 * len(twins) <= len(open_to_both) and _have_the_shape_of_codes(spellings):
            return _codes("zeros at the end")
    elif len(twins) >= MANY_TWINS:
        return None
    advice = ". If they are different codes, set the kind to category, which keeps them apart."
    return Merged(False, Remark(f"Read {quoted([twins[0][0], twins[0][-1]])} as one number in", advice))


def _codes(evidence: str) -> Merged:
    """The verdict that a column holds codes, with the evidence for it."""
    advice = f" as labels: {evidence} show codes, some of which are equal as numbers."
    return Merged(True, Remark("Read", f"{advice} {IF_SO} wrong, set the kind to number."))


def _places(text: str) -> int:
    """How many digits follow the point."""
    return len(text.partition(".")[2])


def _on_even_scale(spellings: Spellings) -> bool:
    """Whether most values are one step from the next, as counts and rounded measurements are."""
    steps = np.diff(sorted(spellings))
    return len(steps) < 2 or bool(np.isclose(steps, steps.min()).sum() >= max(2, len(steps) / 2))


def _leading_zeros_show_codes(texts: list[str], spellings: Spellings) -> bool:
    """Whether leading zeros tell two texts apart (01 and 001), or fill three places or more on no even scale.

    Months, hours and counts are padded too, but do neither.
    """
    padded = [text for text in texts if re.match(r"0\d", text)]
    # A program that writes 01 as 01.0 has not made another code of it.
    bare = {re.sub(r"\.0+$", "", text) for text in padded}
    if len(set(map(float, bare))) < len(bare):
        return True
    return not _on_even_scale(spellings) and any(re.match(r"0\d\d", text) for text in padded)


def _are_numbered_parts(texts: list[str]) -> bool:
    """Whether what follows the point counts upwards past ten, as in the versions 3.1 to 3.9, 3.10, 3.11."""
    parts: dict[str, set[str]] = defaultdict(set)
    for text in texts:
        whole, _, part = text.partition(".")
        if re.match(r"0\d", part):
            return False
        parts[whole] |= {part} - {"", "0"}
    return any(len(found) > 10 and found == set(map(str, range(1, len(found) + 1))) for found in parts.values())


def _spelling_follows_value(spellings: list[list[str]], counts: dict[str, int], width: int) -> bool:
    """Whether some values fill `width` places and others do not, more steadily than chance would have it.

    A code has its own spelling. How a measurement is spelt depends on who wrote it down, and not on its value.
    """
    from scipy.stats import chi2_contingency

    table = np.zeros((len(spellings), 2))
    for row, texts in enumerate(spellings):
        for text in texts:
            table[row, int(_places(text) >= width)] += counts[text]
    if table.sum(axis=0).min() < FEWEST_ROWS_PER_CODE:
        return False
    return bool(chi2_contingency(table, lambda_="log-likelihood").pvalue < MOST_CHANCE)


def _have_the_shape_of_codes(spellings: Spellings) -> bool:
    """Whether the values follow no even scale, and all have one number of digits, three or more, before the point."""
    lengths = {len(str(int(value))) for value in spellings}
    return len(lengths) == 1 and min(lengths) >= 3 and not _on_even_scale(spellings)
