"""Reads one column of cells as numbers, dates or strings, and decides its kind. Every row has a say."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError, counted
from ..table import DecimalMark, Edition, Kind, Notation, Spelling
from .cells import DASHES, NO_VALUE, is_value
from .dates import DateOrder, Dates, dates_and_periods, with_centuries, written_dates
from .digit_codes import are_digit_strings, may_be_digit_codes, merged_spellings
from .durations import AS_SECONDS, are_durations, clock_of, seconds_in, written_durations
from .gaps import codes_in
from .kinds import FEW_VALUES, Place, number_kind, word_kind
from .labels import composed, is_tick, merge_labels
from .lettered_codes import are_lettered_codes
from .measurements import are_counts, bare_numbers, count_distinct, distinct_measurements
from .notes import Remark, quoted
from .numbered_dates import are_months, evident_dates, may_be_serials
from .numbers import Decimal, Numbers, plain_numbers, without_bounds, written_numbers
from .overruled_order import noting_overruled_order
from .periods import period_start
from .raw import Cells
from .yearless import MONTH_AND_NUMBER, yearless

MOST_SPELLINGS = 1000
MOST_GAP_WORDS = 50
MOST_SLIPS = 0.05

FAR_OUT = ", far from its other values. To undo it, keep the column as written (--as-written)."


@dataclass(frozen=True)
class Rules:
    """The choices that hold for a column. Most are the same throughout its table."""

    decimal: Decimal
    missing: pa.Array
    missing_declared: pa.Array  # the marks that count among declared levels too
    missing_numbers: list[float]
    given_order: DateOrder
    usual_order: DateOrder  # as the table's other columns show
    find_codes: bool
    edition: Edition
    kind: Kind | None = None
    as_written: bool = False
    any_case: bool = False

    @property
    def point_is_decimal(self) -> bool:
        """Whether the point is known, and not just assumed, to be the decimal mark."""
        return self.decimal.mark == "." and (self.decimal.evident or self.decimal.given)


@dataclass(frozen=True, eq=False)
class Typed:
    """One column once it is read: its values, its kind, and how it was written."""

    values: np.ndarray | pa.Array
    kind: Kind
    missing: int
    distinct: int
    remarks: tuple[Remark, ...] = ()
    spelling: Spelling | None = None
    decimal: DecimalMark | None = None  # None when no value has one
    notation: Notation = field(default_factory=Notation)

    def noting(self, *remarks: Remark, gaps: tuple[str, ...] = (), **notation: Any) -> "Typed":
        """A copy with more remarks and gap marks, and with these fields of its notation set."""
        noted = replace(self.notation, gaps=(*gaps, *self.notation.gaps)[:MOST_GAP_WORDS], **notation)
        return replace(self, remarks=(*remarks, *self.remarks), notation=noted)


def type_column(cells: Cells, name: str, place: Place, rules: Rules) -> Typed:
    """The column as the given kind, or as the kind that it looks like."""
    typed = _typed(cells, name, place, rules)
    if isinstance(typed.values, np.ndarray) and typed.values.dtype.kind == "f":
        find_codes = rules.find_codes and not rules.as_written
        typed = _without_codes(typed, place, rules.missing_numbers, find=find_codes and typed.kind != "id")
        typed = typed.noting(decimal=typed.decimal or rules.decimal.mark, as_written=not find_codes)
        if rules.edition >= 3 and rules.kind is None:
            typed = _as_evident_dates(typed, place)
    return replace(typed, kind=rules.kind) if rules.kind else typed


def _as_evident_dates(typed: Typed, place: Place) -> Typed:
    """A column of numbers as dates, if they are such as 20220810 or Unix times, and otherwise as it is."""
    if typed.notation.unit or typed.notation.grouped:
        return typed
    if (dates := evident_dates(typed.values, place.heading)) is None:
        doubt = Remark("Kept numbers that may be a spreadsheet's dates in", ". If they are, set the kind to date.")
        return typed.noting(doubt) if typed.kind == "number" and may_be_serials(typed.values) else typed
    remark = Remark("Read numbers as dates in", ". To undo it, set the kind to number.")
    return replace(typed, values=dates, kind="date", spelling=None).noting(remark, period=are_months(typed.values))


def _typed(cells: Cells, name: str, place: Place, rules: Rules) -> Typed:
    """Reads cells as numbers or dates if they can be, and otherwise as labels or text."""
    kind = rules.kind
    if isinstance(cells, np.ndarray):
        if kind not in ("category", "text", "number" if cells.dtype.kind == "M" else "date"):
            return _from_values(cells, None, place)
        cells = pa.array(cells, from_pandas=True).cast(pa.string())
    declared = isinstance(cells, pa.DictionaryArray)
    find_labels = rules.edition >= 3 and kind is None
    if kind in (None, "number") and not declared and (bare := bare_numbers(cells)) is not None:
        if are_counts(bare, cells):
            return _from_values(bare, None, place)
        distinct = distinct_measurements(bare) if rules.point_is_decimal else 0
        if distinct and not (find_labels and may_be_digit_codes(cells, distinct)):
            return Typed(bare, "number", missing=0, distinct=distinct, decimal=".")
    raw = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells.cast(pa.string())
    trimmed, verbatim = pc.utf8_trim_whitespace(raw), rules.as_written or (declared and rules.edition > 1)
    strings, gaps = without_gaps(trimmed, rules.missing_declared if declared else rules.missing)
    remarks = [Remark(f"Read {quoted(filter(None, gaps))} as missing in")] if any(gaps) else []
    typed = None
    if kind in ("number", "date") or (kind not in ("category", "text") and not declared):
        typed = _as_values(strings, name, place, rules)
    if find_labels and isinstance(typed, Typed) and typed.kind != "date":
        merged = merged_spellings(strings, typed.distinct)
        if merged is not None:
            typed = merged.remark if merged.are_codes else typed.noting(merged.remark)
    if typed is None or isinstance(typed, Remark):
        if typed:
            remarks.append(typed)
        if verbatim and _padding_varies(raw):
            strings = pc.if_else(strings.is_null(), None, raw)
        typed = _from_words(strings, place, rules, declared=declared, verbatim=verbatim, only_blanks=gaps == ("",))
    if not verbatim and typed.distinct <= MOST_SPELLINGS and raw.nbytes != trimmed.nbytes and _padding_varies(raw):
        remarks.append(Remark("Merged values that differ only in padding in"))
    if rules.edition >= 3 and typed.distinct <= MOST_SPELLINGS:
        typed = _in_calendar_order(typed, guessed=kind is None and not declared)
    if declared and cells.type.ordered and rules.edition > 1:
        typed = typed.noting(order=tuple(label.strip() for label in cells.dictionary.to_pylist()))
    return typed.noting(*remarks, gaps=gaps if typed.missing else ())


def _in_calendar_order(typed: Typed, guessed: bool) -> Typed:
    """A column of labels, with the calendar's order noted if they all name periods, or days without a year.

    Where its kind was `guessed`, a remark says why texts such as Mar 22 are not dates.
    """
    if not isinstance(typed.values, pa.Array) or typed.distinct < 2:
        return typed
    first = typed.values.drop_null()[0].as_py()
    if MONTH_AND_NUMBER.fullmatch(first) and (days := yearless(typed.values.unique().drop_null().to_pylist())):
        whole = typed.kind == "category" and len(days.order) == typed.distinct
        return typed.noting(*[days.remark] * guessed, order=days.order if whole else ())
    if typed.kind != "category" or not period_start(first):
        return typed
    starts = {label: period_start(label) for label in typed.values.unique().drop_null().to_pylist()}
    order = sorted((start, label) for label, start in starts.items() if start)
    return typed.noting(order=tuple(label for _, label in order)) if len(order) == len(starts) else typed


def without_gaps(strings: pa.Array, marks: pa.Array) -> tuple[pa.Array, tuple[str, ...]]:
    """The strings with null for each gap, and the marks that occur. A cell that was null already counts as blank."""
    gaps = pc.is_in(strings, marks)
    found = {""} if strings.null_count else set()
    if not gaps.true_count:
        return strings, tuple(found)
    return pc.if_else(gaps, None, strings), tuple(sorted(found.union(strings.filter(gaps).unique().to_pylist())))


def _without_codes(typed: Typed, place: Place, given: list[float], find: bool) -> Typed:
    """The column with gaps in place of codes such as -999: the `given` ones, or any that it is to `find`."""
    codes = codes_in(typed.values) if find else [code for code in given if code in typed.values]
    if not codes:
        return typed
    coded, texts = np.isin(typed.values, codes), tuple(f"{code:.15g}" for code in codes)
    advice = FAR_OUT if find else "."
    remark = Remark(f"Read {counted(int(coded.sum()), 'cell')} holding {quoted(texts)} as missing in", advice)
    left = _from_values(np.where(coded, np.nan, typed.values), None, place)
    typed = replace(typed, values=left.values, kind=left.kind, missing=left.missing, distinct=left.distinct)
    return typed.noting(remark, gaps=texts)


def _padding_varies(raw: pa.Array) -> bool:
    """Whether some cells differ from others only in the spaces around them."""
    written = raw.drop_null().unique()
    trimmed = pc.utf8_trim_whitespace(written)
    trimmed = trimmed.filter(pc.binary_length(trimmed).cast(pa.bool_()))
    return len(trimmed.unique()) < len(trimmed)


def _as_values(strings: pa.Array, name: str, place: Place, rules: Rules) -> Typed | Remark | None:
    """The column as numbers or dates; failing that, a remark if it came close."""
    kind = rules.kind
    if kind != "date" and (plain := plain_numbers(strings, rules.decimal)):
        typed = _from_values(plain.values, strings, place)
        if kind != "number" and are_digit_strings(strings, plain.values, typed.kind, distinct=typed.distinct):
            return None
        return replace(typed, decimal=plain.mark).noting(*plain.remarks, ambiguous=plain.ambiguous)

    texts, codes, counts = levels_of(strings)
    sample = texts[:: len(texts) // 50 + 1].to_pylist()
    if kind not in ("number", "date") and not any(_may_be_value(text, rules) for text in sample):
        return None
    numbers = _numbers(texts, counts, rules)
    values, remarks, decimal = numbers.values, numbers.remarks, numbers.mark
    notation: dict[str, Any] = {"ambiguous": numbers.ambiguous, "grouped": numbers.grouped, "unit": numbers.unit}
    # In 2021Q2 and 2022Q2, the quarter would pass for a unit.
    periods = rules.edition >= 3 and all(map(period_start, sample))
    timed = rules.edition >= 3 and kind != "date" and are_durations(texts, sample, values, wanted=kind == "number")
    if timed:
        clock = clock_of(written := texts.to_pylist())
        values, remarks, decimal = written_durations(written, clock), (AS_SECONDS,), None
        notation = {"duration": clock}
    elif kind == "date" or (kind != "number" and (periods or np.isnan(values).mean() > 0.5)):
        dates = noting_overruled_order(_dates(texts, rules), texts, rules.given_order)
        values, remarks, decimal = dates.values, dates.remarks, None
        notation = {name: getattr(dates, name) for name in ("ambiguous", "day_first", "year_first", "period")}

    unread = np.isnan(values)
    slips: list[str] = texts.filter(pa.array(unread)).to_pylist()
    if kind in ("number", "date"):
        if len(texts) and unread.all():
            raise InputError(
                f"Column '{name}' holds no {kind}s, only values like {quoted(slips[:3])}. Choose another kind for it."
            )
    elif rules.edition >= 3 and not timed and are_lettered_codes(slips, values, counts):
        advice = (
            f" as labels because of codes such as {quoted(slips, 3)}. Set its kind to number to read those as gaps."
        )
        return Remark("Read", advice) if counts[unread].sum() <= counts.sum() / 2 else None
    elif not _are_slips(slips, counts[unread].sum(), distinct_values=len(texts) - len(slips), rows=counts.sum()):
        if (~unread).sum() < 3 or counts[unread].sum() > counts.sum() / 2:
            return None
        advice = f" as labels because of {quoted(slips, 3)}. Set its kind to number or date to read those as gaps."
        return Remark("Read", advice)
    if slips:
        remarks += (Remark(f"Read {counted(counts[unread].sum(), 'cell')} holding {quoted(slips)} as missing in"),)
    gap = np.array([None], values.dtype)
    typed = _from_values(np.concatenate([values, gap])[codes.fill_null(-1).to_numpy()], strings, place)
    if timed and typed.kind == "id":
        typed = replace(typed, kind="number")
    return replace(typed, decimal=decimal).noting(*remarks, gaps=tuple(slips), **notation)


def _may_be_value(text: str, rules: Rules) -> bool:
    """Whether one text makes it worth trying to read its column as numbers or dates."""
    if is_value(text) or text[0].isdigit():
        return True
    return rules.edition >= 3 and (period_start(text) is not None or not np.isnan(seconds_in(text)))


def _dates(texts: pa.Array, rules: Rules) -> Dates:
    """A column's distinct texts as dates. Each edition of the rules reads more than the one before."""
    given, usual, any_spelling = rules.given_order, rules.usual_order, rules.kind == "date"
    if rules.edition >= 3 or given.year_first:
        return with_centuries(dates_and_periods(texts, given, usual, any_spelling=any_spelling), texts)
    dates = written_dates(texts, given.day_first, usual.day_first, any_spelling=any_spelling)
    return dates if rules.edition == 1 else with_centuries(dates, texts)


def _numbers(texts: pa.Array, counts: np.ndarray, rules: Rules) -> Numbers:
    """Reads a column's distinct texts as numbers.

    A bound such as '>300' keeps its value among measurements. Among a few values, it is a label like them.
    """
    bare, bounds = without_bounds(texts)
    numbers = written_numbers(bare, rules.decimal)
    read = ~np.isnan(numbers.values)
    if not (bounds & read).any():
        return numbers
    if rules.edition == 1 or (rules.kind != "number" and (read & ~bounds).sum() <= FEW_VALUES):
        return written_numbers(texts, rules.decimal)
    held = f"{counted(counts[bounds & read].sum(), 'cell')} holding {quoted(texts.filter(bounds & read).to_pylist())}"
    return replace(numbers, remarks=(*numbers.remarks, Remark(f"Read {held} as the bound itself in")))


def _are_slips(words: list[str], word_rows: int, distinct_values: int, rows: int) -> bool:
    """Whether the words in a column of values stand for gaps, rather than making it a column of labels."""
    if all(word in DASHES for word in words):
        return distinct_values > (1 if words else 0)
    if distinct_values <= FEW_VALUES:
        return False
    return word_rows <= max(1, MOST_SLIPS * rows) or all(word.lower() in NO_VALUE or word in DASHES for word in words)


def _from_values(values: np.ndarray, strings: pa.Array | None, place: Place) -> Typed:
    """Describes a column of numbers or dates. It keeps how the `strings` spell them, if they are few."""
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
    return Typed(
        values, kind, missing=len(values) - len(present), distinct=distinct, remarks=remarks, spelling=spelling
    )


def _from_words(
    strings: pa.Array, place: Place, rules: Rules, declared: bool, verbatim: bool, only_blanks: bool
) -> Typed:
    """Describes a column of labels, ticks or text, and merges the spellings of each label unless `verbatim`."""
    texts, codes, counts = levels_of(strings)
    texts = _unquoted(texts)
    may_tick = (
        len(texts) == 1 and only_blanks and not (verbatim or rules.edition == 1) and rules.kind in (None, "category")
    )
    if may_tick and is_tick(label := texts[0].as_py(), place.heading, len(strings)):
        ticks = Typed(pc.if_else(strings.is_null(), "no", "yes"), "category", missing=0, distinct=2)
        return ticks.noting(Remark("Read ticks as yes and blanks as no in"), aliases=((label, "yes"), ("", "no")))
    merged: dict[str, str] = {}
    remarks: tuple[Remark, ...] = ()
    kind = rules.kind or _degenerate(len(texts)) or word_kind(texts, counts.sum(), place, edition=rules.edition)
    if kind == "category" and not verbatim:
        labels = texts.to_pylist()
        merged, remarks = merge_labels(dict(zip(labels, counts, strict=True)), rules.any_case or rules.edition == 1)
        texts = pa.array([composed(merged.get(label, label)) for label in labels], pa.string())
    distinct = len(texts.unique())
    kind = _degenerate(distinct) or ("category" if declared else kind)
    aliases = tuple((spelling, composed(label)) for spelling, label in merged.items())
    cased = kind == "category" and len(pc.utf8_lower(texts).unique()) < distinct
    typed = Typed(texts.take(codes), kind, missing=strings.null_count, distinct=distinct)
    return typed.noting(*remarks, aliases=aliases, case_sensitive=cased)


def _degenerate(distinct: int) -> Kind | None:
    """The kind of a column with one value or none; None for any other."""
    if distinct > 1:
        return None
    return "constant" if distinct else "empty"


def levels_of(strings: pa.Array) -> tuple[pa.Array, pa.Array, np.ndarray]:
    """The distinct texts, each row's index among them, and how often each occurs."""
    encoded = strings.dictionary_encode()
    return encoded.dictionary, encoded.indices, np.bincount(encoded.indices.drop_null().to_numpy())


def _unquoted(texts: pa.Array) -> pa.Array:
    """The texts without single quotes, if every one of them is enclosed in a pair."""
    if len(texts) and texts[0].as_py().startswith("'") and pc.all(pc.match_like(texts, "'_%'")).as_py():
        return pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(texts, 1, -1))
    return texts
