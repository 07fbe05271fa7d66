"""Words what the reader did to lines and columns, in one sentence for each kind of thing done."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...errors import counted, listing

UNREADABLE = "Skipped {} whose cells do not match the columns"
IF_SO = "If that is"  # opens the last sentence of a note that says how to overrule a guess


class Incident(NamedTuple):
    """Something done to one line. `action` holds `{}` where the count of `noun` goes."""

    action: str
    noun: str
    line: int
    text: str = ""
    cells: tuple[str, ...] = ()  # of a row that cannot be read


class Remark(NamedTuple):
    """Something done to one column: the words before and after the column's name."""

    before: str
    after: str = "."


def skipped(noun: str, line: int, cells: Sequence[str] = ()) -> Incident:
    """The record of a line that was skipped for being what `noun` says, such as a title."""
    return Incident("Skipped {}", noun, line, " ".join(filter(None, map(str.strip, cells))))


def unreadable(line: int, cells: Sequence[str]) -> Incident:
    """The record of a row whose cells do not match the columns."""
    return skipped("row", line, cells)._replace(action=UNREADABLE, cells=tuple(cells))


def quoted(texts: Iterable[str], most: int = 6) -> str:
    """The first few texts as a list for a sentence, each in quotes and cut short if it is long."""
    return listing((f"'{text if len(text) <= 60 else text[:59] + '…'}'" for text in texts), most)


def without_advice(note: str) -> str:
    """A note without its last sentence on how to overrule the guess."""
    return note.partition(f" {IF_SO} ")[0]


def without_cells(note: str, columns: Iterable[str]) -> str:
    """The note with none of the file's text in it but the names of columns. A cell may hold quotes of its own."""
    for name in columns:
        note = note.replace(f"'{name}'", "\0" + name.replace("'", "\1") + "\0")
    note = re.sub(r"\): ['\0].*", ").", note, flags=re.DOTALL)
    return re.sub(r"(?<!\w)'.*'(?!\w)", "…", note, flags=re.DOTALL).replace("\0", "'").replace("\1", "'")


def line_notes(incidents: Iterable[Incident]) -> list[str]:
    """One sentence for each kind of thing that was done to lines, with their numbers."""
    groups: dict[tuple[str, str], list[Incident]] = defaultdict(list)
    for incident in sorted(incidents, key=lambda incident: incident.line):
        groups[incident.action, incident.noun].append(incident)
    notes = []
    for (action, noun), group in groups.items():
        where = f"line{'s' if len(group) > 1 else ''} {line_ranges([incident.line for incident in group])}"
        texts = quoted((incident.text for incident in group if incident.text), 10)
        notes.append(f"{action.format(counted(len(group), noun))} ({where}){': ' + texts if texts else ''}.")
    return notes


def column_notes(remarks: Iterable[tuple[str, Remark]]) -> list[str]:
    """One sentence for each remark, naming all the columns that it was made of."""
    groups: dict[Remark, list[str]] = defaultdict(list)
    for name, remark in remarks:
        groups[remark].append(name)
    return [f"{remark.before} {quoted(names, 12)}{remark.after}".strip() for remark, names in groups.items()]


def line_ranges(lines: Sequence[int], most: int | None = None) -> str:
    """The lines, with those that follow at even steps as one range. After `most` entries, the rest are counted."""
    runs: list[str] = []
    at = 0
    while at < len(lines):
        if len(runs) == most:
            return f"{', '.join(runs)} and {len(lines) - at:,} more"
        end = min(at + 1, len(lines) - 1)
        step = lines[end] - lines[at]
        while end + 1 < len(lines) and lines[end + 1] - lines[end] == step:
            end += 1
        if step == 1 or end - at >= 4:
            runs.append(f"{lines[at]}–{lines[end]}" + (f" in steps of {step}" if step > 1 else ""))
            at = end + 1
        else:
            runs.append(str(lines[at]))
            at += 1
    return ", ".join(runs)
