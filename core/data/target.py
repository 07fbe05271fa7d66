"""Guesses which column of a table holds the classes, and which others come so close that the user should be asked."""

from collections import Counter
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import softmax

from .dataset import FEWEST_TO_SPLIT, MOST_CLASSES
from .reading.kinds import name_words
from .restatements import families, restate, theils_u
from .table import USABLE_KINDS, Column, Table
from .target_signs import Signs, sample_of, signs_of

MOST_NUMBERED_CLASSES = 30
MOST_LIKELY = 4
MOST_RIVALS = 8
MOST_OF_A_SORT = 2  # of the places on offer, for the flags of one set, or for columns that others restate
SURE = 0.8  # with a smaller share of the odds, the likeliest column is a close call
OUTSIDER = 3.5  # a column that is further behind than this is not offered
RESTATING = 3.0  # what a runner-up gains by restating the likeliest column; it overtakes only as a plain yes or no
# What each sign adds to a column's log odds of being the target: set by hand, near a fit to real tables.
_WEIGHTS = Signs(
    role=6.5,
    role_in_doubt=-3,
    verdict=4.5,
    hint=1.5,
    event=2.7,
    participle=1.4,
    circumstance=-3,
    model_output=-4,
    numbered=-1.2,
    last=3,
    singled_out=1,
    last_unnamed=2,
    first=2,
    two_values=1.5,
    stands_out=1,
    many_values=-2,
    gaps=-1.2,
    one_hot=-2.5,
    sums_up=2.2,
    hub=1.5,
)
_FOUND: WeakKeyDictionary[Table, tuple[str, ...]] = WeakKeyDictionary()  # every redraw of a page asks again


def guess_target(table: Table) -> str | None:
    """The column likeliest to hold the classes, by its name, its values and its place; None if none could."""
    return next(iter(likely_targets(table)), None)


def likely_targets(table: Table) -> tuple[str, ...]:
    """The likeliest target, followed by any others that come so close that the user should be asked."""
    if table not in _FOUND:
        _FOUND[table] = _likely_targets(table)
    return _FOUND[table]


def _likely_targets(table: Table) -> tuple[str, ...]:
    """Weighs the signs for each column that could hold classes, and keeps the best and any close rivals."""
    if table.target is not None:
        return (table.target,)
    usable = [column for column in table.columns if column.kind in USABLE_KINDS]
    candidates = [column for column in usable if _could_be_classes(table, column)]
    if not candidates:
        return ()
    candidates = [column for column in candidates if not _is_a_stray_flag(table, column)] or candidates
    points = np.array(signs_of(table, usable, candidates), float) @ _WEIGHTS
    # Of equals, one in words comes first, since its classes have names, and then the later.
    order = sorted(range(len(points)), key=lambda at: (-points[at].round(6), candidates[at].kind != "category", -at))
    standings = _with_restatements(table, {candidates[at].name: float(points[at]) for at in order[:MOST_RIVALS]})
    ranked = sorted(standings, key=lambda name: -round(standings[name], 6))
    if softmax(list(standings.values())).max() >= SURE:
        return (ranked[0],)
    close = [name for name in ranked if standings[ranked[0]] - standings[name] < OUTSIDER]
    return _offered(table, close, [candidates[at] for at in order]) if close[1:] else (ranked[0],)


def _offered(table: Table, close: Sequence[str], candidates: Sequence[Column]) -> tuple[str, ...]:
    """The columns to offer in a close call: those that are `close`, and one for each outcome that is restated.

    Both lists have the likeliest first. What was recorded in several ways mattered to whoever made the table, so it
    gets a place whatever its other signs.
    """
    plainest = [column.name for column in sorted(candidates, key=lambda column: column.distinct > 2)]
    restated = [family for family in families(sample_of(table), candidates) if close[0] not in family]
    representatives = [next(name for name in (*close, *plainest) if name in family) for family in restated]
    represented = {name for family in restated for name in family} - set(representatives)
    rivals = _few_of_each_set(table, [name for name in close if name not in represented])
    sure = list(dict.fromkeys([*rivals[:2], *representatives[:MOST_OF_A_SORT], *rivals]))[:MOST_LIKELY]
    return tuple(name for name in dict.fromkeys([*rivals, *representatives]) if name in sure)


def _few_of_each_set(table: Table, names: Sequence[str]) -> list[str]:
    """The names without the later flags of a set, which is told by headings that begin or end alike."""
    seen: Counter[tuple[int, str]] = Counter()
    kept = []
    for name in names:
        words = name_words(name) if table.column(name).distinct == 2 else []
        ends = [(end, words[end]) for end in (0, -1) if words[1:]]
        if all(seen[end] < MOST_OF_A_SORT for end in ends):
            kept.append(name)
            seen.update(ends)
    return kept


def _with_restatements(table: Table, points: dict[str, float]) -> dict[str, float]:
    """The candidates' points, once each has been compared with the first, which has most.

    One that holds the same classes under other names asks the same question, so it is no rival. One that all but
    restates it is another account of the same outcome, and only the user knows which is wanted.
    """
    sample, (best, *others) = sample_of(table), points
    standings = {best: points[best]}
    for name in others:
        shares = theils_u(sample[name], sample[best])
        if np.allclose(shares, 1):
            continue
        standings[name] = points[name]
        if restate(shares):
            is_plainer = table.column(name).distinct == 2 < table.column(best).distinct
            standings[name] = min(points[name] + RESTATING, points[best] + (0.1 if is_plainer else 0))
    return standings


def _is_a_stray_flag(table: Table, column: Column) -> bool:
    """Whether one of a column's two values is too rare to split by, and its heading does not claim it as the target."""
    if column.distinct != 2 or len(table.frame) < 30 or column.name.casefold() in ("target", "label", "class", "y"):
        return False
    return bool(table.frame[column.name].value_counts().min() < FEWEST_TO_SPLIT)


def _could_be_classes(table: Table, column: Column) -> bool:
    """Whether a column has few enough values to be a target, or is headed as one."""
    if column.name.casefold() in ("target", "label"):  # even as a measurement, which the user can then cut in two
        return True
    if column.kind == "category":
        return column.distinct <= MOST_CLASSES
    most = MOST_CLASSES if column.name.casefold() == "class" else MOST_NUMBERED_CLASSES
    if column.kind == "text" or column.distinct > min(most, max(2, len(table.frame) * 0.75)):
        return False
    return column.distinct == 2 or not (sample_of(table)[column.name].to_numpy() % 1 > 0).any()
