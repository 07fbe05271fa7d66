"""Points coloured by a column, in place of their class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.ordering import sort_labels
from ..data.ranges import MISSING, OTHER, ranges
from .style import NEUTRAL

RAMP = ("#472d7b", "#33638d", "#21918c", "#4ec36b", "#d8d219")  # along viridis, from low to high
LEVEL_COLOURS = ("#8257e6", "#0aa6a0", "#e23d74", "#9a9a12", "#a5683a", "#5b7fa6", "#c76be0", "#2f9e44")


@dataclass(frozen=True, eq=False)
class Colouring:
    """The colour of each row by one column, with the legend that explains the colours."""

    title: str
    keys: list[tuple[str, str]]  # each label with its colour
    codes: np.ndarray  # each row's position among them


def colouring(column: pd.Series, is_text: bool) -> Colouring:
    """Colours rows by the values of a column.

    Numbers and dates fall into fifths, texts into fifths by their length, and anything else into its levels.
    """
    title = f"Words in {column.name}" if is_text else str(column.name)
    values = column.str.split().str.len().astype(float) if is_text else column
    if values.dtype.kind in "fM":
        labels = ranges(values, len(RAMP))
        names = tuple(labels.categories)
        colours = [RAMP[round(at)] for at in np.linspace(0, len(RAMP) - 1, len(names))]
    else:
        names = sort_labels(values.value_counts().index[: len(LEVEL_COLOURS)])
        labels, colours = values, list(LEVEL_COLOURS[: len(names)])
    keys, codes = list(zip(names, colours, strict=True)), pd.Index(names).get_indexer(labels)
    rest = [name for name, rows in ((OTHER, values.notna()), (MISSING, values.isna())) if (rows & (codes < 0)).any()]
    if rest:
        keys.append((" or ".join(rest), NEUTRAL))
    return Colouring(title, keys, np.where(codes < 0, len(names), codes))
