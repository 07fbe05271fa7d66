"""Reads numbers as people write them: with decimal and thousands marks, currency, units and accountants' minus."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..table import DecimalMark
from .cells import BOUND, CURRENCY, UNSIGNED
from .notes import Remark, quoted

LARGEST_EXACT = 2.0**53
OTHER_MARK: dict[DecimalMark, DecimalMark] = {".": ",", ",": "."}
_NAMES = {".": "point", ",": "comma"}
_AMBIGUOUS = r"[1-9]\d{0,2}[.,]\d{3}"
_PARTS = (
    rf"^(?P<before>[(+-]? ?)(?P<currency>{CURRENCY}?) ?(?P<sign>[(+-]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?\.?(?:[eE][+-]?\d+)?)"
    rf"(?P<unit> ?(?:{CURRENCY}|[%‰]|°?\pL{{1,8}}[23]?(?:/\pL{{1,4}}[23]?)?|°)?)(?P<after>[)-]?)$"
)


@dataclass(frozen=True)
class Decimal:
    """The file's decimal mark, and why it is believed."""

    mark: DecimalMark
    given: bool = False
    evident: bool = False


@dataclass(frozen=True, eq=False)
class Numbers:
    """Texts read as numbers, and how they were written."""

    values: np.ndarray  # NaN where the text is not a number
    mark: DecimalMark | None  # None when no value has one
    remarks: tuple[Remark, ...] = ()
    ambiguous: bool = False
    grouped: bool = False
    unit: str = ""


def evident_decimal(columns: Sequence[pa.ChunkedArray | pa.Array]) -> DecimalMark | None:
    """The mark shown by values that can be read in only one way, in a sample from all over the table."""
    if not columns:
        return None
    sample = pa.concat_arrays([part for column in columns[:: len(columns) // 100 + 1] for part in _spread(column)])
    digits = pc.utf8_trim(sample.drop_null(), " \t\"'()<=>+-−%$€£Ł¥\xa0")
    point, comma = (_matches(digits, UNSIGNED[mark]) for mark in OTHER_MARK)
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    if points == commas:
        return None
    return "." if points > commas else ","


def _spread(column: pa.ChunkedArray | pa.Array) -> list[pa.Array]:
    """About 300 cells. They are taken chunk by chunk, since taking them from the whole would first join the chunks."""
    chunks = column.chunks[:: column.num_chunks // 30 + 1] if isinstance(column, pa.ChunkedArray) else [column]
    return [chunk.take(np.arange(0, len(chunk), len(chunk) * len(chunks) // 300 + 1)) for chunk in chunks]


def plain_numbers(cells: pa.Array, decimal: Decimal) -> Numbers | None:
    """The column, if it is all numbers as a program writes them. This is the quick way for large tables."""
    try:
        # A cast that fails is slow, so a few cells go first.
        for part in (cells[:20], cells):
            if decimal.mark == ",":
                if pc.any(pc.match_substring(part, ".")).as_py():
                    return None
                part = pc.replace_substring(part, ",", ".")
            values = part.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    if np.isnan(values).sum() > cells.null_count:
        return None
    whole = not (values > np.floor(values)).any()
    if decimal.given or decimal.evident:
        return Numbers(values, None if whole else decimal.mark)
    marked = cells.filter(pc.match_substring(cells, decimal.mark))
    doubts = _doubts(marked, decimal.mark)
    return Numbers(values, decimal.mark if len(marked) else None, doubts, ambiguous=bool(doubts))


def without_bounds(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The texts with '<0.01' as 0.01 and '90+' as 90, and which of them were such bounds."""
    bare = pc.replace_substring_regex(texts, rf"^{BOUND}|(\d) ?\+$", r"\1")
    return bare, pc.not_equal(bare, texts).to_numpy(zero_copy_only=False)


def written_numbers(texts: pa.Array, decimal: Decimal, known_unit: str = "") -> Numbers:
    """Whichever of these distinct texts are numbers."""
    texts = _plain_characters(texts)
    parts = pc.extract_regex(texts, _PARTS)
    before, currency, sign, digits, unit, after = (part.fill_null("") for part in parts.flatten())
    fits = {mark: _matches(digits, UNSIGNED[mark]) for mark in OTHER_MARK}
    mark = decimal.mark
    if not decimal.given and fits[OTHER_MARK[mark]].sum() > fits[mark].sum():
        mark = OTHER_MARK[mark]
    values = _floats(digits, fits[mark], mark)
    remarks = []
    if not decimal.given and (odd := fits[OTHER_MARK[mark]] & ~fits[mark]).any():
        values[odd] = _floats(digits, odd, OTHER_MARK[mark])[odd]
        remarks.append(Remark("Read both points and commas as decimal marks in"))

    signs = pc.replace_substring(pc.binary_join_element_wise(before, sign, "|", after, ""), " ", "")
    values[~_matches(signs, r"[+-]?\||\(\|\)|\|-")] = np.nan
    values[_matches(signs, r"-\||\(\|\)|\|-")] *= -1
    if (_matches(signs, r"\(\|\)|\|-") & ~np.isnan(values)).any():
        remarks.append(Remark("Read numbers in brackets or with a minus after them as negative in"))

    affixes = pc.binary_join_element_wise(currency, unit, "").to_numpy(zero_copy_only=False).astype(str)
    affix = known_unit or _shared_affix(affixes[~np.isnan(values)])
    values[~np.isin(np.char.strip(affixes), ["", affix])] = np.nan
    affix = affix if affix in np.char.strip(affixes) else ""
    if affix:
        remarks.append(Remark(f"Removed the unit {quoted([affix])} from the numbers in"))

    read = digits.filter(pa.array(fits[mark] & ~np.isnan(values)))
    if grouped := bool(_matches(read, rf".*[{OTHER_MARK[mark]} '’].*").any()):
        remarks.append(Remark("Removed thousands marks from the numbers in"))
    marked = read.filter(pa.array(_matches(read, ".*[.,].*")))
    doubts = () if decimal.given or decimal.evident else _doubts(marked, mark)
    values[_matches(texts, r"[+-]?(?:(?i:inf|infinity)|∞)")] = np.inf
    return Numbers(
        values, mark if len(marked) else None, (*remarks, *doubts), ambiguous=bool(doubts), grouped=grouped, unit=affix
    )


def _shared_affix(affixes: np.ndarray) -> str:
    """The currency or unit of a column: '12 kg' has one; '4WD', '1st' and a mix of units have none."""
    written, counts = np.unique(affixes[affixes != ""], return_counts=True)
    if len(set(np.char.strip(written))) != 1:
        return ""
    affix = str(written[counts.argmax()])
    if affix.strip().isalpha() and not re.fullmatch(CURRENCY, affix.strip()):
        return affix.strip() if counts.sum() > len(affixes) / 2 and (affix[0] == " " or counts.sum() > 5) else ""
    return affix.strip()


def _doubts(marked: pa.Array, mark: DecimalMark) -> tuple[Remark, ...]:
    """A warning if every value with a point or a comma could also be read the other way."""
    if not all(_matches(part, f"[+-]?{_AMBIGUOUS}").all() for part in (marked[:20], marked)) or not len(marked):
        return ()
    written = "." if "." in marked[0].as_py() else ","
    taken, other = ("a decimal", "a thousands") if written == mark else ("a thousands", "a decimal")
    advice = f": the {_NAMES[written]} was read as {taken} mark. If it is {other} mark, "
    advice += f"set the decimal mark to '{OTHER_MARK[mark]}'."
    return (Remark(f"Numbers like 1{written}234 are ambiguous in", advice),)


def _plain_characters(texts: pa.Array) -> pa.Array:
    """The texts with plain digits and minus signs, and without the quotes that a spreadsheet adds."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        plain = (unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-") for text in texts.to_pylist())
        texts = pa.array(plain, pa.string())
    # Spreadsheets write '123 and ="123" to keep a number as typed.
    return pc.utf8_trim(pc.replace_substring(texts, '="', '"'), "\"' ")


def _floats(digits: pa.Array, chosen: np.ndarray, mark: DecimalMark) -> np.ndarray:
    """The `chosen` texts as numbers with this decimal mark, and NaN for the others."""
    bare = pc.replace_substring_regex(pc.if_else(chosen, digits, None), f"[{OTHER_MARK[mark]} '’]", "")
    return pc.replace_substring(bare, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Marks the texts that match a pattern as a whole."""
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)
