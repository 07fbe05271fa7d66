"""Finds which level of a category a cell means, however a spreadsheet has respelt it."""

import re
from collections import defaultdict
from collections.abc import Hashable

from ..calendar_names import NAMES
from ..reading.labels import composed, label_key
from .fields import Field

_TRUTHS = dict.fromkeys(("true", "wahr", "vrai", "verdadero", "vero", "waar", "prawda", "истина"), 1.0)
_TRUTHS |= dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar", "fałsz", "ложь"), 0.0)
_MONTHS = tuple(name[:3].lower() for name in NAMES["month"])
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?")
_PAIR = re.compile(rf"(\d\d?|{'|'.join(_MONTHS)})[-/](\d\d?|{'|'.join(_MONTHS)})")


class Levels:
    """The levels that a category had in training, indexed so that other spellings of them can be looked up."""

    def __init__(self, field: Field) -> None:
        withheld = set(field.withheld)
        self._exact = {spelling: level for spelling, level in field.notation.aliases if level not in withheld}
        self._exact |= {level: level for level in field.levels}
        # Where two levels differ in case alone, case is not to be set aside for any.
        self._any_case, self._has_twins = not field.notation.case_sensitive, field.has_twins
        self._alike: dict[Hashable, set[str]] = defaultdict(set)
        for spelling, level in self._exact.items():
            # A saved model cannot look a withheld level up in another letter case, and all ways must answer alike.
            for key in self._keys(spelling)[level in withheld :]:
                self._alike[key].add(level)

    def find(self, cell: str, as_typed: bool = True) -> str | None:
        """The level that a cell means, or None if it is new. Raises LookupError, with the levels, if several fit.

        A number that a DataFrame holds is not `as_typed`: its 1 may have been 1 or 01.
        """
        if as_typed and (level := self._exact.get(cell) or self._exact.get(composed(cell.strip()))):
            return level
        keys = self._keys(cell)
        for key in keys[: 1 if self._has_twins else None] if as_typed else keys[-1:]:
            levels = sorted(self._alike.get(key, ()))
            if isinstance(key, frozenset):  # Jan-03 and Mar-01 may each be the band 1-3, but neither is the other
                levels = [level for level in levels if len(_months_in(cell) | _months_in(level)) < 2]
            if len(levels) > 1:
                raise LookupError(*levels)
            if levels:
                return levels[0]
        return None

    def _keys(self, text: str) -> list[Hashable]:
        """The text as a label, and then as the value that a spreadsheet would take it for."""
        bare = re.sub(r"^'(.*?)'?$|^=\"(.*)\"$", r"\1\2", text.strip())  # both keep a spreadsheet from changing it
        value = _value(label_key(bare))
        return [label_key(bare, self._any_case), *([] if value is None else [value])]


def truth(text: str) -> float | None:
    """1 for TRUE and 0 for FALSE, in any of the languages that spreadsheets commonly write them in."""
    return _TRUTHS.get(text.casefold())


def _months_in(text: str) -> set[str]:
    """The short names of the months that occur in a text."""
    return {month for month in _MONTHS if month in text.casefold()}


def _value(key: str) -> Hashable | None:
    """The number, pair of numbers or truth value that a spreadsheet would take a text for; None if there is none."""
    if _NUMBER.fullmatch(key):
        return float(key.replace(",", "."))
    if pair := _PAIR.fullmatch(key):  # the band 10-14 becomes the date Oct-14 or 14-Oct
        return frozenset(_MONTHS.index(part) + 1 if part in _MONTHS else int(part) for part in pair.groups())
    return truth(key)
