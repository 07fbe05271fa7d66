"""Words what was done to a column's values on their way to the models, each with a click that reverses it."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from ..data.reading.columns import FAR_OUT
from ..data.reading.gaps import codes_in, numbers_among
from ..data.reading.notes import quoted
from ..data.sources import Upload
from ..data.table import Column, Table
from ..errors import listing
from ..experiment.edits import with_reading, without
from ..experiment.settings import Experiment
from .findings import Finding, for_each
from .preparation import Prepared


def changed_values(experiment: Experiment, prepared: Prepared) -> Iterator[Finding]:
    """What was changed in the columns that are in use: codes for gaps, spellings, numbers as categories, and dates."""
    dataset, table = prepared.problem.dataset, prepared.as_read.unshaped
    yield from _date_parts(prepared.table, list(dataset.features))
    if not isinstance(experiment.source, Upload):
        return
    given, used = experiment.source.reading, {*prepared.table.sources(dataset.features), *dataset.targets}
    columns = [column for column in table.columns if column.name in used]
    if any(note.endswith(FAR_OUT) for note in table.notes):  # codes that the file declares are no guess
        yield from _gap_codes(columns)
    yield from _spellings(columns)
    numbers = [column.name for column in columns if column.kind == "number"]
    yield from _kept_codes(table, _among(numbers, given.as_written))
    made = _among(list(dataset.columns.categories), [name for name, kind in given.kinds if kind == "category"])
    yield from _numbered_categories(table, made)


def _among(names: Sequence[str], chosen: Sequence[str]) -> tuple[str, ...]:
    """The names that are also among the chosen ones, whatever their letter case."""
    return without(names, without(names, chosen))


def _date_parts(table: Table, features: Sequence[str]) -> Iterator[Finding]:
    """A finding for each date whose hour, weekday or month is a feature."""
    units: dict[str, list[str]] = {}
    for part in table.date_parts:
        if part.name in features:
            units.setdefault(part.source, []).append(part.unit)
    for name, parts in units.items():
        brief = f"The date '{name}' gives the models its {' and its '.join(parts)}."
        why = "These come round again, which the date itself does not. Together they count as one column."
        yield Finding("date_parts", (name,), headline=brief, why=why, brief=brief, heeded=True, settled=True)


def _gap_codes(columns: Sequence[Column]) -> Iterator[Finding]:
    """The finding that numbers such as -999 were read as missing."""
    codes = {
        column.name: [mark for mark in column.notation.gaps if numbers_among([mark])]
        for column in columns
        if column.kind == "number" and not column.notation.as_written
    }
    if names := tuple(name for name, marks in codes.items() if marks):
        marks = dict.fromkeys(mark for name in names for mark in codes[name])
        brief = f"Read {listing(marks, 4)} as missing in {quoted(names, 4)}."
        why = "Such a number, far from a column's other values, is often a code for 'not known'. It may be real."
        yield _reversible("gap_codes", names, brief=brief, why=why)


def _spellings(columns: Sequence[Column]) -> Iterator[Finding]:
    """The finding that different spellings of a label were merged."""
    # A file that declares its labels has their order too, and its aliases are its own codes. A blank one is a tick's.
    aliases = {column.name: dict(column.notation.aliases) for column in columns if not column.notation.order}
    if names := tuple(name for name, merged in aliases.items() if merged and "" not in merged):
        brief = f"Read different spellings of a label as one in {quoted(names, 4)}."
        yield _reversible("spellings", names, brief=brief, why="If they mean different things, keep them apart.")


def _reversible(code: str, names: tuple[str, ...], brief: str, why: str) -> Finding:
    """The finding that the reader has changed some columns, which can be kept as they are written."""
    return Finding(
        code,
        names,
        headline=brief,
        why=why,
        remedy="Keep them as written" if names[1:] else f"Keep '{names[0]}' as written",
        fix=partial(_as_written, names),
        brief=brief,
        heeded=True,
        others=for_each(names, "Keep {} as written", _as_written),
    )


def _kept_codes(table: Table, as_written: Sequence[str]) -> Iterator[Finding]:
    """The finding that the user has kept numbers such as -999 as values."""
    codes = {name: codes_in(table.frame[name].to_numpy()) for name in as_written}
    if names := tuple(name for name in codes if codes[name]):
        marks = dict.fromkeys(f"{code:.15g}" for name in names for code in codes[name])
        brief = f"Kept {listing(marks, 4)} as written in {quoted(names, 4)}."
        fix = partial(_as_written, names, kept=False)
        yield Finding(
            "gap_codes", names, headline=brief, why="", remedy="Read as missing", fix=fix, brief=brief, settled=True
        )


def _numbered_categories(table: Table, made: Sequence[str]) -> Iterator[Finding]:
    """The finding that the user has made categories of columns of numbers."""
    labels = {name: pd.Series(table.frame[name].dropna().unique()) for name in made if name in table.frame}
    if names := tuple(name for name, each in labels.items() if pd.to_numeric(each, errors="coerce").notna().all()):
        brief = f"The numbers in {quoted(names, 4)} are used as categories."
        yield Finding(
            "categories",
            names,
            headline=brief,
            why="",
            remedy="Use them all as amounts" if names[1:] else f"Use '{names[0]}' as an amount",
            fix=partial(_as_read, names),
            brief=brief,
            heeded=True,
            others=for_each(names, "Use {} as an amount", _as_read),
            settled=True,
        )


def _as_written(names: Sequence[str], experiment: Experiment, kept: bool = True) -> Experiment:
    """The experiment with these columns read as they are written, or with the reader free to clean them again."""
    assert isinstance(experiment.source, Upload)
    others = without(experiment.source.reading.as_written, names)
    return with_reading(experiment, as_written=(*others, *names) if kept else others)


def _as_read(names: Sequence[str], experiment: Experiment) -> Experiment:
    """The experiment with the kinds of these columns left to the reader again."""
    assert isinstance(experiment.source, Upload)
    kinds = experiment.source.reading.kinds
    return with_reading(experiment, kinds=tuple((name, kind) for name, kind in kinds if without([name], names)))
