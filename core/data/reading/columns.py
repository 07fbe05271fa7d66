"""One column of cells as numbers, dates or strings, with its kind. Every row has a say."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError, counted
from ..table import DecimalMark, Kind, Spelling
from .cells import DASHES, is_value
from .dates import written_dates
from .kinds import NEAR_UNIQUE, Place, number_kind, word_kind
from .labels import merge_labels
from .measurements import are_counts, bare_numbers, count_distinct, distinct_measurements
from .notes import Remark, quoted
from .numbers import LARGEST_EXACT, Decimal, plain_numbers, written_numbers

# Strings to interpret, levels declared to be categories, or values that are already float64 or datetime64.
Cells: TypeAlias = pa.ChunkedArray | pa.Array | np.ndarray

MOST_SPELLINGS = 1000
# With more distinct values than this, a column is a measurement and its few words are slips, not levels.
FEW_VALUES = 10
MOST_SLIPS = 0.05
_NO_VALUE = frozenset({"none", "unknown", "missing", "nil", "nd", "n.d.", "not available", "undefined", "na", "nan"})


@dataclass(frozen=True)
class Rules:
    """The choices that hold for a whole table."""

    decimal: Decimal
    missing: pa.Array
    day_first: bool | None

    @cached_property
    def numeric_gaps(self) -> bool:
        """Whether a number, such as -9, marks a gap."""
        return any(map(is_value, self.missing.to_pylist()))

    @property
    def point_is_decimal(self) -> bool:
        return self.decimal.mark == "." and (self.decimal.evident or self.decimal.given)


@dataclass(frozen=True, eq=False)
class Typed:
    values: np.ndarray | pa.Array
    kind: Kind
    missing: int
    distinct: int
    remarks: tuple[Remark, ...] = ()
    spelling: Spelling | None = None
    decimal: DecimalMark | None = None
    day_first: bool | None = None


def type_column(cells: Cells, name: str, place: Place, rules: Rules, kind: Kind | None) -> Typed:
    """The column as the given kind, or as the kind that it looks like."""
    if isinstance(cells, np.ndarray):
        if kind not in ("category", "text", "number" if cells.dtype.kind == "M" else "date"):
            return _as(kind, _from_values(cells, None, place))
        cells = pa.array(cells, from_pandas=True).cast(pa.string())
    declared = isinstance(cells, pa.DictionaryArray)
    if kind is None and not declared and not rules.numeric_gaps and (bare := bare_numbers(cells)) is not None:
        if are_counts(bare, cells):
            return _from_values(bare, None, place)
        if rules.point_is_decimal and (distinct := distinct_measurements(bare)):
            return Typed(bare, "number", 0, distinct, decimal=".")
    raw = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells.cast(pa.string())
    strings, remarks = _without_gaps(pc.utf8_trim_whitespace(raw), rules.missing)
    typed = None
    if kind in ("number", "date") or (kind not in ("category", "text") and not declared):
        typed = _as_values(strings, name, place, rules, kind)
    if typed is None or isinstance(typed, Remark):
        remarks += (typed,) if typed else ()
        typed = _from_words(strings, place, kind)
        if declared and typed.distinct > 1:
            typed = replace(typed, kind="category")
    if typed.distinct <= MOST_SPELLINGS and raw.nbytes != strings.nbytes and _padding_varies(raw):
        remarks += (Remark("Merged values that differ only in padding in"),)
    return _as(kind, replace(typed, remarks=remarks + typed.remarks))


def _as(kind: Kind | None, typed: Typed) -> Typed:
    return replace(typed, kind=kind) if kind else typed


def _without_gaps(strings: pa.Array, marks: pa.Array) -> tuple[pa.Array, tuple[Remark, ...]]:
    gaps = pc.is_in(strings, marks)
    if not gaps.true_count:
        return strings, ()
    found = sorted(filter(None, strings.filter(gaps).unique().to_pylist()))
    return pc.if_else(gaps, None, strings), (Remark(f"Read {quoted(found)} as missing in"),) if found else ()


def _padding_varies(raw: pa.Array) -> bool:
    written = raw.drop_null().unique()
    trimmed = pc.utf8_trim_whitespace(written)
    trimmed = trimmed.filter(pc.binary_length(trimmed).cast(pa.bool_()))
    return len(trimmed.unique()) < len(trimmed)


def _as_values(strings: pa.Array, name: str, place: Place, rules: Rules, kind: Kind | None) -> Typed | Remark | None:
    """The column as numbers or dates; failing that, a remark if it came close."""
    if kind != "date" and (plain := plain_numbers(strings, rules.decimal)):
        typed = _from_values(plain.values, strings, place)
        if kind != "number" and _holds_codes(strings, plain.values, typed):
            return None
        return replace(typed, remarks=plain.remarks + typed.remarks, decimal=plain.mark)

    texts, codes, counts = _levels(strings)
    sample = texts[:: len(texts) // 50 + 1].to_pylist()
    if kind not in ("number", "date") and not any(is_value(text) or text[0].isdigit() for text in sample):
        return None
    numbers = written_numbers(texts, rules.decimal)
    values, remarks, decimal, day_first = numbers.values, numbers.remarks, numbers.mark, None
    if kind == "date" or (kind != "number" and np.isnan(values).mean() > 0.5):
        dates = written_dates(texts, rules.day_first, any_spelling=kind == "date")
        values, remarks, decimal, day_first = dates.values, dates.remarks, None, dates.day_first

    unread = np.isnan(values)
    slips: list[str] = texts.filter(pa.array(unread)).to_pylist()
    if kind in ("number", "date"):
        if len(texts) and unread.all():
            raise InputError(
                f"Column '{name}' holds no {kind}s, only values like {quoted(slips[:3])}. Choose another kind for it."
            )
    elif not _are_slips(slips, counts[unread].sum(), len(texts) - len(slips), counts.sum()):
        if (~unread).sum() < 3 or counts[unread].sum() > counts.sum() / 2:
            return None
        advice = f" as labels because of {quoted(slips, 3)}. Set its kind to number or date to read those as gaps."
        return Remark("Read", advice)
    if slips:
        remarks += (Remark(f"Read {counted(counts[unread].sum(), 'cell')} holding {quoted(slips)} as missing in"),)
    gap = np.array([None], values.dtype)
    typed = _from_values(np.concatenate([values, gap])[codes.fill_null(-1).to_numpy()], strings, place)
    return replace(typed, remarks=remarks + typed.remarks, decimal=decimal, day_first=day_first)


def _are_slips(words: list[str], word_rows: int, distinct_values: int, rows: int) -> bool:
    """Whether the words in a column of values stand for gaps, rather than making it a column of labels."""
    if all(word in DASHES for word in words):
        return distinct_values > (1 if words else 0)
    if distinct_values <= FEW_VALUES:
        return False
    return word_rows <= max(1, MOST_SLIPS * rows) or all(word.lower() in _NO_VALUE or word in DASHES for word in words)


def _holds_codes(strings: pa.Array, values: np.ndarray, typed: Typed) -> bool:
    """Whether these are strings of digits: too long for a float to tell apart, or near-unique and padded with 0."""
    if (np.abs(values) >= LARGEST_EXACT).any():
        return bool(pc.all(pc.ascii_is_decimal(strings)).as_py())
    if typed.kind != "number" or typed.distinct < max(20, NEAR_UNIQUE * (len(values) - typed.missing)):
        return False
    if not pc.all(pc.ascii_is_decimal(strings[:20])).as_py():
        return False
    return bool(pc.all(pc.ascii_is_decimal(strings)).as_py() and pc.any(pc.match_like(strings, "0___%")).as_py())


def _from_values(values: np.ndarray, strings: pa.Array | None, place: Place) -> Typed:
    remarks: tuple[Remark, ...] = ()
    if (infinite := np.isinf(values)).any():
        values, remarks = np.where(infinite, np.nan, values), (Remark("Read infinite values as missing in"),)
    filled = ~np.isnan(values)
    present = values if filled.all() else values[filled]
    distinct = count_distinct(present)
    spelling = None
    if strings is not None and 0 < distinct <= MOST_SPELLINGS:
        levels, firsts = np.unique(present, return_index=True)
        spelling = Spelling(levels, _unquoted(strings.take(np.flatnonzero(filled)[firsts])))
    kind = _degenerate(distinct) or ("date" if values.dtype.kind == "M" else number_kind(present, distinct, place))
    return Typed(values, kind, len(values) - len(present), distinct, remarks, spelling)


def _from_words(strings: pa.Array, place: Place, kind: Kind | None) -> Typed:
    texts, codes, counts = _levels(strings)
    texts = _unquoted(texts)
    remarks: tuple[Remark, ...] = ()
    kind = kind or _degenerate(len(texts)) or word_kind(texts, counts.sum(), place)
    if kind == "category":
        texts, remarks = merge_labels(texts, counts)
    distinct = len(texts.unique())
    return Typed(texts.take(codes), _degenerate(distinct) or kind, strings.null_count, distinct, remarks)


def _degenerate(distinct: int) -> Kind | None:
    return "empty" if distinct == 0 else "constant" if distinct == 1 else None


def _levels(strings: pa.Array) -> tuple[pa.Array, pa.Array, np.ndarray]:
    """The distinct texts, each row's index among them, and how often each occurs."""
    encoded = strings.dictionary_encode()
    return encoded.dictionary, encoded.indices, np.bincount(encoded.indices.drop_null().to_numpy())


def _unquoted(texts: pa.Array) -> pa.Array:
    """The texts without single quotes, if every one of them is enclosed in a pair."""
    if len(texts) and texts[0].as_py().startswith("'") and pc.all(pc.match_like(texts, "'_%'")).as_py():
        return pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(texts, 1, -1))
    return texts
