"""Reads headers of more than one row: groups above their columns, and Orange's types and roles below."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ..table import Kind
from .cells import MISSING_MARKS, is_gap, is_value
from .raw import Declared

_FILLERS = frozenset({"response", "open-ended response"})  # what survey exports put under a question with one column
_TYPES: dict[str, Kind] = {"continuous": "number", "c": "number", "discrete": "category", "d": "category"}
_YEAR = re.compile(r"(?:19|20)\d\d")
_TYPE = re.compile(r"continuous|discrete|string|text|time|[cdst]|")
_ROLE = re.compile(r"(?:class|meta|ignore|weight|[cmiw])?(?: ?\S+=\S+)*")


def joined_names(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A name from both rows for each column. A blank in the upper row continues the name on its left."""
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        group = above or (group if below else "")
        ending = "" if below == group or (above and below.casefold() in _FILLERS) else below
        names.append(f"{group} {ending}".strip())
    return names


def are_two_headers(
    upper: Sequence[str], lower: Sequence[str], counts: Mapping[int, Counter[str]], value_columns: frozenset[int]
) -> bool:
    """Whether neither row names every column, but both together do. `counts` holds each column's cells."""
    if len(upper) != len(lower) or not any(upper) or any(map(is_value, upper)):
        return False
    names = joined_names(upper, lower)
    if _distinct(names) <= max(_distinct(upper), _distinct(lower)) or not _repeats_or_skips(upper):
        return False
    unlike_data = 0
    for index, seen in counts.items():
        cell = lower[index]
        others = [other for other in seen if not is_gap(other) and other not in (upper[index], cell)]
        if is_gap(cell) or not others:  # the only value of a tick box is its name
            continue
        year = _YEAR.fullmatch(cell) and not any(map(_YEAR.fullmatch, others))
        if (is_value(cell) and not year) if index in value_columns else seen[cell] > 1:
            return False
        unlike_data += 2 if index in value_columns else len(others) <= seen.total() / 4
    return unlike_data >= 2 or (unlike_data == 1 and not _FILLERS.isdisjoint(map(str.casefold, lower)))


def _distinct(names: Sequence[str]) -> int:
    return len(set(names) - {""})


def _repeats_or_skips(upper: Sequence[str]) -> bool:
    """Whether some name stands over several columns. One name at the far left is a title."""
    named = [at for at, name in enumerate(upper) if name]
    return named != [0] and _distinct(upper) < len(upper) - named[0]


def orange_roles(below: Sequence[tuple[int, Sequence[str]]], width: int) -> tuple[Declared, int]:
    """What the numbered rows under a header declare in Orange's format, and how many of them do so."""
    if not below or len(types := below[0][1]) > width:
        return Declared(), 0
    known = [cell for cell in types if cell and _TYPE.fullmatch(cell)]
    listed = [cell for cell in types if " " in cell]  # a discrete column may list its values
    if not known or len(known) + len(listed) < len(list(filter(None, types))):
        return Declared(), 0
    adjacent = len(below) > 1 and below[1][0] == below[0][0] + 1
    roles = [cell.split(" ")[0] for cell in below[1][1]] if adjacent and all(map(_ROLE.fullmatch, below[1][1])) else []
    spelt_out = not {"continuous", "discrete"}.isdisjoint(known)
    if not ("class" in roles or (spelt_out and (roles or not adjacent))):
        return Declared(), 0
    kinds = {at: _TYPES.get(cell, "category") for at, cell in enumerate(types) if cell in _TYPES or cell in listed}
    kinds |= {at: "id" for at, role in enumerate(roles) if role in ("meta", "ignore", "weight", "m", "i", "w")}
    target = next((at for at, role in enumerate(roles) if role in ("class", "c")), None)
    return Declared(kinds, target, (*MISSING_MARKS, "~")), 1 + bool(roles)
