"""Shortens the names of columns, classes and levels for display. Stored names never change."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

LONGEST_NAME = 40


def short(name: str, most: int = LONGEST_NAME) -> str:
    """A name of at most so many characters. Long names often differ only at their ends, so the middle goes."""
    tail = (most - 1) // 3
    return name if len(name) <= most else f"{name[: most - 1 - tail].rstrip()}…{name[len(name) - tail :].lstrip()}"


def short_names(names: Iterable[str], most: int = LONGEST_NAME) -> dict[str, str]:
    """The short form of each name, with no two alike.

    Names that would look the same show the stretch where they first differ, and are numbered if that is not enough.
    """
    shown = {name: short(name, most) for name in names}
    for alike in _clashes(shown):
        start = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*alike, strict=False)))
        shown |= {name: _around(name, start, most) for name in alike if len(name) > most}
    for alike in _clashes(shown):
        for number, name in enumerate(alike, 1):
            shown[name] = name if len(name) <= most else f"{short(name, most - len(f' ({number})'))} ({number})"
    return shown


def with_short_names(text: str, shown: dict[str, str]) -> tuple[str, list[str]]:
    """A text with each long name in it replaced by its short form, and the names that were replaced."""
    replaced = []
    for name in sorted((name for name in shown if shown[name] != name), key=len, reverse=True):
        if name in text:
            text = text.replace(name, shown[name])
            replaced.append(name)
    return text, replaced


def _clashes(shown: dict[str, str]) -> list[list[str]]:
    """Each set of names that have the same short form."""
    by_form = defaultdict(list)
    for name, form in shown.items():
        by_form[form].append(name)
    return [alike for alike in by_form.values() if alike[1:]]


def _around(name: str, start: int, most: int) -> str:
    """The opening of a name, and then the stretch from the word that holds the position `start`."""
    head = most // 3
    start = max(name.rfind(" ", 0, start) + 1, start - head)
    rest, room = name[start:], most - head - 1
    return f"{name[:head].rstrip()}…{rest if len(rest) <= room else rest[: room - 1].rstrip() + '…'}"
