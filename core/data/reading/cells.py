"""Tells from one cell's text whether it is a value, a gap or a word. The patterns suit both `re` and Arrow's RE2."""

import re

from ..table import DecimalMark

MISSING_MARKS = (
    *("?", "NA", "N/A", "n/a", "na", "N.A.", "n.a.", "NaN", "nan", "NAN", "NULL", "null", "Null", "<NA>", "NaT", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
# These mean "no value" among numbers or dates, but may be labels among words.
DASHES = ("-", "--", "---", "–", "—", ".", "..", "...", "*")
NO_VALUE = frozenset({"none", "unknown", "missing", "nil", "nd", "n.d.", "not available", "undefined", "na", "nan"})
BOUND = r"(?:[<>]=?|[≤≥]) ?"
# Ł has the byte of £ in the Central European encoding, and a file with no other accent cannot show which it means.
CURRENCY = r"(?:[A-Z]{0,2}\$|[€£Ł¥₹₩₽₺₪฿]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|kr\.?|zł|Rs\.?)"


def _unsigned(decimal: str, groupings: str) -> str:
    """The pattern of a number with no sign, written with this decimal mark and any of these thousands marks."""
    grouped = rf"[1-9]\d{{0,2}}(?:[{groupings}]\d{{3}})+"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    return rf"(?:(?:\d+|{grouped}{lakhs})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"


UNSIGNED: dict[DecimalMark, str] = {".": _unsigned(".", ", '’"), ",": _unsigned(",", ". '’")}

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_YEAR = r"(?:\d{4}|\d\d)"
_DAYS = (
    r"[12]\d{3}[-/.]\d\d?[-/.]\d\d?",
    rf"\d\d?[-/]\d\d?[-/]{_YEAR}",
    r"\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d",
    rf"\d\d?(?:st|nd|rd|th|\.)?[- /]?{_MONTH},?[- /]?{_YEAR}",
    rf"{_MONTH}[- ]\d\d?(?:st|nd|rd|th)?,?[- ]{_YEAR}",
)
_TIME = r"(?:T|,? +)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?(?: ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?"
DATE = rf"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?:{'|'.join(_DAYS)})(?:{_TIME})?"

_NUMBER = (
    rf"[(+−-]?{CURRENCY}? ?[+−-]?(?:{'|'.join(UNSIGNED.values())})(?: ?(?:%|{CURRENCY})| [A-Za-zµ°/²³]{{1,4}})?[)-]?"
)
_VALUE = re.compile(rf"(?:{BOUND})?{_NUMBER}|{DATE}|[+-]?(?i:inf|infinity)")
_GAPS = frozenset(("", *MISSING_MARKS, *DASHES))


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date."""
    return _VALUE.fullmatch(" ".join(cell.split()).strip("'\"")) is not None


def is_gap(cell: str) -> bool:
    """Whether a cell is blank, or holds one of the usual marks for no value."""
    return cell.strip() in _GAPS


def is_word(cell: str) -> bool:
    """Whether a cell holds something other than a number, a date or a gap."""
    return not is_gap(cell) and not is_value(cell)
