"""Finds the column that a name in a formula stands for."""

from collections.abc import Iterable
from functools import cached_property
from unicodedata import normalize

from ...errors import listing
from .mistakes import Place, clipped, nearest
from .syntax import Node
from .tokens import CONSTANTS, quote_name, quote_text


class Columns:
    """A table's column names. A name is found as it is written, or else in any letter case if only one fits."""

    def __init__(self, known: Iterable[str]) -> None:
        self.known = dict.fromkeys(known)

    def find(self, name: str) -> str | None:
        """The column that this name stands for, if there is just one."""
        found = [name] if name in self.known else self._alike.get(_folded(name), [])
        return found[0] if len(found) == 1 else None

    def require(self, node: Node) -> str:
        """The column that this part of a formula names. If there is none, the error says what was probably meant."""
        if (found := self.find(node.value)) is not None:
            return found
        name, place = node.value, node.place
        if alike := self._alike.get(_folded(name)):
            raise place.mistake(f"{place} could be any of {listing(map(quote_name, alike))}. Write one exactly.")
        if whole := self._without_backticks(place):
            raise whole.mistake(f"This column's name needs backticks: {quote_name(whole.written)}.")
        if name.capitalize() in CONSTANTS:
            hint = f"Did you mean {name.capitalize()}?"
        elif near := nearest(name, self.known):
            hint = f"Did you mean {quote_name(near)}?"
        else:
            hint = f"If it is a text, write {quote_text(clipped(name))}. The columns are: {listing(self.known)}."
        raise place.mistake(f"There is no column '{clipped(name)}'. {hint}")

    @cached_property
    def _alike(self) -> dict[str, list[str]]:
        alike: dict[str, list[str]] = {}
        for name in self.known:
            alike.setdefault(_folded(name), []).append(name)
        return alike

    def _without_backticks(self, place: Place) -> Place | None:
        """The place of a longer name around this one, such as capital-gain, which was read as a subtraction."""
        for name in sorted(self.known, key=len, reverse=True):
            start = place.text.find(name, max(0, place.end - len(name)), place.start + len(name))
            if start >= 0 and not name.isidentifier():
                return Place(place.text, start, start + len(name))
        return None


def _folded(name: str) -> str:
    return normalize("NFC", name).strip().casefold()
