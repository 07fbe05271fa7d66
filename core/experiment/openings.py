"""What an experiment records each time that its sealed test is opened."""

from dataclasses import dataclass
from typing import Literal

MOST_OPENINGS = 50


@dataclass(frozen=True)
class Opening:
    """One look at the test's result, known by its table, target, rows, model and cut-off.

    Files and links hold these fields, so a change to the meaning of any of them needs a new `version`. In version 1,
    which formats 1 and 2 wrote, an opening has only `table` and `old_choice`, as old_openings.py spells them.
    """

    table: str  # a digest of the file, or of the generator's settings
    sheet: str = ""  # a digest of the name of the workbook's sheet; empty if there is none, or it is not known
    target: str = ""  # a digest of the test rows' classes, and of which class is positive
    rows: str = ""  # a digest of the test rows' positions in the table
    model: str = ""  # the classifier with all its settings; empty for a column of scores
    inputs: str = ""  # a digest of what the model learnt from, or of the column's scores
    cut_off: str = ""  # as in "above 0.2" or "top 500 rows"
    answers: str = ""  # a digest of the class that each test row was given; empty if it is not known
    old_choice: str = ""  # kept after an upgrade from version 1, so that an old link does not add the opening again
    version: Literal[1, 2] = 2


def merged_openings(*records: tuple[Opening, ...]) -> tuple[Opening, ...]:
    """The openings of all these records, each of them once. Past the limit, the earliest are dropped."""
    openings = dict.fromkeys(opening for record in records for opening in record)
    upgraded = {opening.old_choice for opening in openings if opening.version > 1}
    return tuple(each for each in openings if each.version > 1 or each.old_choice not in upgraded)[-MOST_OPENINGS:]
