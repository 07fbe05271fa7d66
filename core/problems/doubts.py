"""Words the close guesses in reading a file as findings, each with a click for either answer."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pandas as pd

from ..data.ranges import cell_text
from ..data.reading.alternatives import close_encodings, read_each_way
from ..data.reading.notes import quoted
from ..data.reading.numbers import OTHER_MARK
from ..data.sources import Upload
from ..data.table import Column, Reading, Table
from ..experiment.edits import with_kind, with_reading
from ..experiment.settings import Experiment
from .findings import Finding, Offer, for_each
from .preparation import Prepared

_DATE_ORDERS: dict[str, dict[str, Any]] = {
    "day": {"day_first": True},
    "month": {"day_first": False},
    "year": {"year_first": True},
}


def reading_doubts(experiment: Experiment, prepared: Prepared) -> Iterator[Finding]:
    """What the reader of an uploaded file could not be sure of, and the user has not yet settled."""
    if not isinstance(experiment.source, Upload):
        return
    given, table, dataset = experiment.source.reading, prepared.as_read.unshaped, prepared.problem.dataset
    if given.encoding is None:
        yield from _encoding(table)
    ambiguous = [column for column in table.columns if column.notation.ambiguous]
    if given.decimal is None and (numbers := [column for column in ambiguous if column.kind == "number"]):
        mark = numbers[0].notation.decimal
        yield from _notation("decimal", table, numbers, ways=[{"decimal": mark}, {"decimal": OTHER_MARK[mark]}])
    if given.date_order is None and (dates := [column for column in ambiguous if column.kind == "date"]):
        notation = dates[0].notation
        used = "year" if notation.year_first else "month" if notation.day_first is False else "day"
        ways = [_DATE_ORDERS[first] for first in dict.fromkeys([used, *_DATE_ORDERS])]
        yield from _notation("date_order", table, dates, ways=ways)
    codes = tuple(name for name in dataset.possible_codes if name in dataset.features)
    if codes and not experiment.fits_nothing:
        yield _codes(prepared.as_read, codes)


def _codes(table: Table, names: tuple[str, ...]) -> Finding:
    """The finding that these columns of numbers may be codes for categories."""
    brief = f"The numbers in {quoted(names, 4)} may be codes for categories. They are used as amounts."
    first, second, *_ = map(cell_text, sorted(table.frame[names[0]].dropna().unique()))
    why = (
        f"The models take {second} in '{names[0]}' to be more than {first}. If the numbers only name things, "
        "such as regions, their order means nothing."
    )
    keep = Offer("Keep as amounts", partial(with_kind, names, kind="number"))
    as_categories = partial(with_kind, kind="category")
    return Finding(
        "codes",
        names,
        headline=brief,
        why=why,
        remedy="Make them all categories" if names[1:] else f"Make '{names[0]}' a category",
        fix=partial(as_categories, names),
        brief=brief,
        others=(keep, *for_each(names, "Make {} a category", as_categories)),
    )


def _encoding(table: Table) -> Iterator[Finding]:
    """The finding that the file's encoding is a close guess, with a click for each likely one."""
    if not (readings := close_encodings(table)):
        return
    # Each reading is shown by the words that it does not share with all the others.
    differing = [at for at, words in enumerate(zip(*readings.values(), strict=True)) if len(set(words)) > 1]
    shown = {name: quoted([words[at] for at in differing[:2]]) for name, words in readings.items()}
    used, *others = shown
    brief = f"The file's encoding is a guess: it was read as {shown[used]}, but may say {shown[others[0]]}."
    offers = [Offer(f"Read as {shown[name]} ({name})", partial(with_reading, encoding=name)) for name in others]
    keep = Offer(f"Keep {shown[used]} ({used})", partial(with_reading, encoding=used))
    why = "A text file does not say which letters and signs its bytes stand for."
    yield _choice("encoding", brief=brief, why=why, offers=[*offers, keep])


def _notation(code: str, table: Table, columns: Sequence[Column], ways: Sequence[dict[str, Any]]) -> Iterator[Finding]:
    """The finding that numbers or dates can be read in several `ways`, of which the first is in force."""
    cells = read_each_way(table, columns[0], [Reading(**way) for way in ways])
    if 0 not in cells or cells.shape[1] < 2:
        return
    text = cells.nunique(axis=1).idxmax()
    shown = {at: _in_words(value) for at, value in cells.loc[[text]].iloc[0].items()}
    used = shown.pop(0)
    names = tuple(column.name for column in columns)
    brief = f"'{text}' in '{names[0]}' was read as {used}, but may mean {' or '.join(shown.values())}."
    why = f"Nothing in the file settles how to read {quoted(names, 4)}."
    offers = [Offer(f"Read it as {words}", partial(with_reading, **ways[at])) for at, words in shown.items()]
    keep = Offer(f"Keep {used}", partial(with_reading, **ways[0]))
    yield _choice(code, brief=brief, why=why, offers=[*offers, keep])


def _in_words(value: Any) -> str:
    """A date or a number, written so that it cannot be taken for another."""
    if isinstance(value, pd.Timestamp):
        return f"{value.day} {value.month_name()} {value.year}"
    return f"{value:.0f}" if value.is_integer() else f"about {value:.1f}"


def _choice(code: str, brief: str, why: str, offers: Sequence[Offer]) -> Finding:
    """A finding that offers several readings, with the first on its main button."""
    main, *others = offers
    return Finding(
        code, (), headline=brief, why=why, remedy=main.label, fix=main.fix, brief=brief, others=tuple(others)
    )
