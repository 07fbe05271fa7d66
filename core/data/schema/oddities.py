"""Counts the ways in which a column of new rows is unlike the training rows, and words the warnings."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import counted, listing
from ...wording import amount
from ..reading.notes import quoted
from .fields import Field

MOST_UNSEEN = 50_000  # levels that are counted, in one column
MOST_GAP_WARNINGS = 2  # more columns with gaps than this share one sentence


@dataclass(frozen=True, eq=False)
class Oddities:
    """One column's unseen levels, unexpected gaps and far values. Those of a file's pieces can be added up."""

    unseen: Counter[str] = dataclasses.field(default_factory=Counter)
    gaps: int = 0
    far: int = 0
    example: str = ""  # of a far value

    @classmethod
    def of(cls, field: Field, values: pd.Series, explained: int = 0) -> "Oddities":
        """Counts what is odd in a column of new rows, against its field. So many gaps are `explained` elsewhere."""
        unseen = Counter[str]()
        if field.holds == "labels":
            unseen.update(values[values.notna() & ~values.isin(field.levels)].value_counts().to_dict())
        gaps = 0 if field.has_gaps else max(int(values.isna().sum()) - explained, 0)
        if not (field.span and len(far := values[field.are_far(values.to_numpy())])):
            return cls(unseen, gaps)
        example = str(far.iloc[0].date()) if field.holds == "dates" else amount(far.iloc[0])
        return cls(unseen, gaps, far=len(far), example=example)

    def __add__(self, other: "Oddities") -> "Oddities":
        unseen = Counter(dict((self.unseen + other.unseen).most_common(MOST_UNSEEN)))
        return Oddities(unseen, self.gaps + other.gaps, self.far + other.far, self.example or other.example)

    def warnings(self, field: Field) -> Iterator[str]:
        """Yields a sentence for each kind of oddity that the column has."""
        if self.unseen:
            each = listing(
                (f"{quoted([level])} ({counted(rows, 'row')})" for level, rows in self.unseen.most_common()), 6
            )
            count = ("at least " if len(self.unseen) == MOST_UNSEEN else "") + counted(len(self.unseen), "level")
            unknown = "that the model pools as rare or unseen" if field.pooled else "that the training rows lack"
            yield f"'{field.name}' has {count} {unknown}: {each}."
        if self.gaps:
            yield f"'{field.name}' is missing in {counted(self.gaps, 'row')}, and in no training row."
        if self.far and field.span:
            low, high = (
                str(np.datetime64(int(end), "D")) if field.holds == "dates" else amount(end) for end in field.span
            )
            yield (
                f"'{field.name}' is far outside its training range ({low} to {high}) in {counted(self.far, 'row')}, "
                f"such as {self.example}."
            )


def oddity_warnings(fields: Sequence[Field], oddities: Mapping[str, Oddities]) -> Iterator[str]:
    """Yields the sentences on what is odd in each column. Gaps in many columns, as a short row leaves, make one."""
    gaps = {field.name: count for field in fields if (count := oddities[field.name].gaps)}
    together = len(gaps) > MOST_GAP_WARNINGS
    if together:
        least, most = min(gaps.values()), max(gaps.values())
        rows = counted(most, "row") if least == most else f"{least:,} to {most:,} rows"
        names = listing((f"'{name}'" for name in gaps), 6)
        yield f"{len(gaps):,} columns are each missing in {rows}, and in no training row: {names}."
    for field in fields:
        found = oddities[field.name]
        yield from (dataclasses.replace(found, gaps=0) if together else found).warnings(field)
