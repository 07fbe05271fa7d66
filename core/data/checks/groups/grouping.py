"""A way in which rows belong together, and the words for it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ...splits import GroupingKind
from ..probe import EachWay


@dataclass(frozen=True, eq=False)
class Grouping:
    """Sets of rows that belong together, such as the visits of each patient."""

    kind: Literal["column"] | GroupingKind
    groups: np.ndarray  # a number for each row, counted from 0
    columns: tuple[str, ...] = ()  # those that tell the groups apart
    is_name: bool = False  # its one column only names the groups, and so is no feature; an income would stay one
    pattern: str = ""  # a regular expression that picks the part of the column's text that names the group
    example: str = ""  # of such a part
    each_way: EachWay | None = None

    @property
    def members(self) -> str:
        """In words, the rows that belong together."""
        names = " and ".join(f"'{name}'" for name in self.columns)
        if self.kind == "id-parts":
            return f"rows that share a part of {names} (such as '{self.example}')"
        if self.columns:
            return f"rows with the same {names}"
        return "runs of neighbouring rows" if self.kind == "runs" else "near copies"

    def keys(self, rows: pd.DataFrame) -> pd.Series:
        """For any rows that have the grouping's columns, a number that the rows of one group share; NaN for none."""
        values = rows[list(self.columns)]
        if self.pattern:
            values = values.iloc[:, 0].astype("str").str.extract(self.pattern)
        return values.groupby(list(values.columns)).ngroup()


def numbered(codes: np.ndarray) -> np.ndarray:
    """Group numbers that count from 0, in which each row with a negative code stands alone."""
    return np.unique(np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes), return_inverse=True)[1]
