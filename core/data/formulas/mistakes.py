"""Reports a mistake in a formula, at its place in the user's own text."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from ...errors import InputError

_SHOWN = 60  # characters of a formula that a message quotes in one piece


class FormulaError(InputError):
    """A formula that cannot be used. `text[start:end]` is the place, and `problem` says what is wrong there."""

    def __init__(self, problem: str, text: str, start: int, end: int) -> None:
        self.problem, self.text, self.start, self.end = problem, text, start, end
        place = f"In the formula “{self._excerpt()[0]}”, at character {start + 1:,}: " if text.strip() else ""
        super().__init__(place + problem)

    def __reduce__(self) -> tuple[type, tuple[str, str, int, int]]:
        """Lets the error travel back from a worker process."""
        return type(self), (self.problem, self.text, self.start, self.end)

    @property
    def pointer(self) -> str:
        """Two lines for a fixed-width font: the formula around the mistake, and marks under the place."""
        excerpt, offset = self._excerpt()
        marks = max(1, min(self.end - self.start, len(excerpt) - offset))
        return f"{excerpt}\n{' ' * offset}{'^' * marks}"

    def _excerpt(self) -> tuple[str, int]:
        """The part of the formula around the mistake, on one line, and where in it the mistake starts."""
        first, last = max(0, self.start - _SHOWN), self.start + _SHOWN
        lead, tail = "…" * (first > 0), "…" * (last < len(self.text))
        return lead + _one_line(self.text[first:last]) + tail, len(lead) + self.start - first


@dataclass(frozen=True)
class Place:
    """A stretch of a formula's text."""

    text: str  # the whole formula
    start: int
    end: int

    @property
    def written(self) -> str:
        """What the user wrote here."""
        return self.text[self.start : self.end]

    def __str__(self) -> str:
        """What the user wrote here, cut short for a message."""
        return clipped(self.written)

    def through(self, last: "Place") -> "Place":
        """The stretch from the start of this place to the end of another."""
        return Place(self.text, self.start, last.end)

    def mistake(self, problem: str) -> FormulaError:
        """The error to raise for a problem here."""
        return FormulaError(problem, text=self.text, start=self.start, end=self.end)


def clipped(text: str) -> str:
    """A user's text on one line, and short enough for a message."""
    return _one_line(text[:_SHOWN]) + "…" * (len(text) > _SHOWN)


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that is spelt most like this one, or else the shortest that contains it."""
    folded = {each[:200].casefold(): each for each in known}
    wanted = name[:200].casefold()
    near = get_close_matches(wanted, folded, n=1) or sorted((each for each in folded if wanted in each), key=len)
    return folded[near[0]] if near and wanted else None


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
