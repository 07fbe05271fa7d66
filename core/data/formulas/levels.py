"""Looks rows up in a list of levels, renames levels, and cuts a number into bands."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import listing
from .conversion import as_number, comparable, read_number_or_answer, to_number, to_text
from .mistakes import Place, clipped, nearest
from .scope import Scope
from .tokens import quote_number, quote_text
from .values import GAPS, TEXTS, Value, by_label

MOST_SEARCHED_LEVELS = 1000  # the commonest, among which the nearest to a misspelt one is sought
MOST_DOUBTS = 5


def positions(scope: Scope, x: Value, levels: Sequence[Value]) -> np.ndarray:
    """For each row, the position of its value among the levels, or the count of levels if it is not there."""
    absent = len(levels)
    if x.type == "text":
        doubt_levels(scope, x, levels)
        cells = scope.cells(x)
        texts = pa.array([level.literal if level.type == "text" else None for level in levels], TEXTS)
        found = pc.index_in(cells, texts, skip_nulls=True).fill_null(absent).to_numpy()
        if numbers := {float(level.literal): at for at, level in enumerate(levels) if level.type != "text"}:
            by_number = by_label(cells, lambda label: numbers.get(read_number_or_answer(label)), np.int32(absent))  # type: ignore[arg-type]
            found = np.minimum(found, by_number)
        return found
    single = replace(x, data=GAPS[x.type])  # the levels take the type of x, whatever its rows hold
    wanted = np.array([comparable(scope, single, level)[1].data for level in levels])
    if x.type == "date":
        data, wanted = x.data.view(np.int64), wanted.astype(x.data.dtype).view(np.int64)
    else:  # Arrow tells -0 from 0
        data, wanted = as_number(x).data + 0.0, wanted.astype(float) + 0.0
    return pc.index_in(pa.array(np.ascontiguousarray(scope.each(data))), pa.array(wanted)).fill_null(absent).to_numpy()


def doubt_levels(scope: Scope, text: Value, levels: Sequence[Value]) -> None:
    """Warns of each level that no row has, with the nearest that some row does have."""
    if not scope.doubting or text.single:
        return
    counts = text.data.drop_null().value_counts()
    labels = counts.field("values").take(pc.array_sort_indices(counts.field("counts"), order="descending")).to_pylist()
    known: set[object] = set(labels)
    if any(level.type != "text" for level in levels):
        known.update(map(read_number_or_answer, labels))
    for level in [level for level in levels if labels and level.literal not in known][:MOST_DOUBTS]:
        if level.literal == "":
            hint = f"To find gaps, write missing({text.place})."
        elif near := nearest(level.literal if level.type == "text" else "", labels[:MOST_SEARCHED_LEVELS]):
            hint = f"Did you mean {quote_text(clipped(near))}?"
        else:
            hint = f"It holds {listing((quote_text(clipped(label)) for label in labels[:MOST_SEARCHED_LEVELS]), 5)}."
        scope.doubts.append(f"No row has {level.place} in {text.place}. {hint}")


def recoded(scope: Scope, place: Place, x: Value, pairs: Sequence[tuple[Value, Value]], others: Value | None) -> Value:
    """Gives each listed level its new value. The rest get `others`, or else stay as they are, and gaps stay gaps."""
    seen = set()
    for level, _ in pairs:
        if level.literal in seen:
            raise level.place.mistake(f"{level.place} is listed twice. Give each level one new value.")
        seen.add(level.literal)
    news = [new for _, new in pairs] + ([others] if others else [])
    types = {new.type for new in news if not new.is_none} or {"text" if x.type == "text" else "number"}
    if "text" in types and len(types) > 1:
        raise place.mistake("The new values mix texts and numbers, but a column holds one kind. Quote all or none.")
    found = positions(scope, x, [level for level, _ in pairs])
    unlisted, gaps = found == len(pairs), x.gaps()
    codes = np.where(gaps, len(news), found) if others and gaps.any() else found
    if "text" in types:
        cells = scope.labelled(codes, [*(new.literal for new in news), None], place)
        if not others:
            rest = scope.cells(to_text(scope, x))
            scope.make_text(rest.nbytes, place)
            cells = pc.if_else(pa.array(unlisted), rest, cells)
        return Value("text", cells, place)
    data = np.array([*(as_number(new).data for new in news), np.nan])[codes]
    if not others:
        data = np.where(unlisted, to_number(scope, x).data, data)
        scope.count_only(x.place, unlisted)
    return Value("number", data, place)


def bands(scope: Scope, place: Place, x: Value, *edges: Value) -> Value:
    """The band that each number lies in. An edge belongs to the band above it."""
    for edge in edges:
        if not isinstance(edge.literal, float):
            raise edge.place.mistake("The edges of bands must be plain numbers, as in bands(age, 18, 65).")
    for low, high in pairwise(edges):
        if high.literal <= low.literal:
            raise high.place.mistake(f"The edges of bands must rise, but {high.place} follows {low.place}.")
    names = [quote_number(edge.literal) for edge in edges]
    labels = (f"under {names[0]}", *(f"{a} to under {b}" for a, b in pairwise(names)), f"{names[-1]} or more")
    # NaN sorts last, so with it as a last edge the gaps fall into a band of their own.
    codes = np.searchsorted([*(edge.literal for edge in edges), np.nan], as_number(x).data, side="right")
    return Value("text", scope.labelled(codes, [*labels, None], place), place, order=labels)
