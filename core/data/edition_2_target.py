"""Guesses which column of a table holds the classes, as formats 1 and 2 did. It is frozen.

It stands outside `edition_2`, since that package builds on `roles`, which needs this guess.
"""

import math
from itertools import takewhile

from .dataset import MOST_CLASSES
from .reading.kinds import name_words
from .table import USABLE_KINDS, Column, Table

MOST_NUMBERED_CLASSES = 30
_ROLES = frozenset({"target", "label", "labels", "class", "classes", "outcome", "y", "response"})
_VERDICTS = frozenset({"result", "status", "decision", "survived", "died", "death", "fraud", "spam", "approved"})
_VERDICTS |= {"churn", "churned", "attrition", "diagnosis", "sentiment"}
_CIRCUMSTANCES = frozenset({"sex", "gender", "age", "year", "month", "day", "weekday", "hour", "fold", "split"})
_MODEL_OUTPUTS = frozenset({"pred", "predicted", "prediction", "score", "prob", "probability"})
_SAMPLE_ROWS = 5000


def guess_target(table: Table) -> str | None:
    """The column likeliest to hold the classes, by its name, its values and its place; None if none could."""
    if table.target is not None:
        return table.target
    usable = [column for column in table.columns if column.kind in USABLE_KINDS]
    candidates = [column for column in usable if _could_be_classes(table, column)]
    if not candidates:
        return None
    last = _closing_column(table, usable)
    categories = [column for column in usable if column.kind == "category"]
    has_x = any(column.name.casefold() == "x" for column in usable)

    def score(column: Column) -> float:
        place = 0.0
        if column is last:
            place = 3
        elif column is usable[0]:
            place = 2.4 if table.columns[0].kind == "id" else 2
        stands_out = 1.5 * (categories == [column] and len(usable) > 2 and last.distinct > 10)
        coordinate = has_x and column.name.casefold() == "y" and column is not last
        return place + stands_out + (0 if coordinate else _name_score(column.name)) + _value_score(table, column)

    return max(reversed(candidates), key=score).name


def _could_be_classes(table: Table, column: Column) -> bool:
    if column.name.casefold() in ("target", "label", "class"):
        return True
    if column.kind == "category":
        return column.distinct <= MOST_CLASSES
    if column.kind == "text" or column.distinct > min(MOST_NUMBERED_CLASSES, max(2, len(table.frame) * 0.75)):
        return False
    return column.distinct == 2 or not (table.frame[column.name].to_numpy() % 1 > 0).any()


def _name_score(name: str) -> float:
    words = set(name_words(name))
    if words & _MODEL_OUTPUTS:
        return -4
    if words and words <= _ROLES | {"true", "actual"}:
        return 6
    if words & (_ROLES - {"y"}) or words & _VERDICTS:
        return 1.5
    return -2.5 if words & _CIRCUMSTANCES else 0


def _value_score(table: Table, column: Column) -> float:
    # Labels are seldom missing, and numbers that stand for classes are few and small.
    score = (column.distinct == 2) - 1.5 * (column.missing > 0) - 2 * (column.missing > len(table.frame) / 4)
    if column.kind == "category":
        return score + 1 - 2 * (column.distinct > max(3, len(table.frame) / 2))
    return score - (column.distinct > 10) - 2 * (table.frame[column.name].min() > 100)


def _closing_column(table: Table, usable: list[Column]) -> Column:
    """The last column; or, when a run of yes/no columns ends the table, the one that the measurements explain."""
    flags = list(takewhile(lambda column: column.kind == "number" and column.distinct == 2, reversed(usable)))
    measures = [column.name for column in usable if column.kind == "number" and column.distinct > 2][:50]
    if not 4 <= len(flags) <= 12 or not measures or len(table.frame) < 100:
        return usable[-1]
    sample = table.frame.iloc[:: len(table.frame) // _SAMPLE_ROWS + 1]
    names = [flag.name for flag in flags]
    strength = sample[measures + names].corr().loc[measures, names].abs().max().fillna(0).to_numpy()
    # A correlation within three standard errors of 0 is what an unrelated column would show.
    unrelated = strength[0] < 3 / math.sqrt(len(sample))
    return flags[strength.argmax()] if unrelated and strength.max() > max(0.3, 3 * strength[0]) else usable[-1]
