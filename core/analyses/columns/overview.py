"""Says what a table is, which of its columns tell most about the target, and which need attention."""

from dataclasses import dataclass

from ... import wording
from ...errors import counted
from .listing import PAGE, ColumnList, Line

TELLING = 0.6  # the AUC from which a column by itself is worth naming
MOSTLY_EMPTY = 0.5  # as a share of the rows
MOST_NAMED = 3


@dataclass(frozen=True)
class Overview:
    """The sentences that the Data page opens with, and the column that its picture shows."""

    text: str
    strongest: Line | None


def overview(listed: ColumnList) -> Overview:
    """Sums a table up. Only its first features are measured, so that a wide table opens as quickly as a narrow one."""
    table = listed.table.unshaped
    said = [f"The table has {counted(len(table.frame), 'row')} and {counted(len(table.columns), 'column')}."]
    features = [column for column in listed.table.columns if listed.uses[column.name].ticked]
    lines = [listed.line(column) for column in features[:PAGE]] if listed.prepared else []
    ranked = sorted((line for line in lines if line.alone is not None), key=lambda line: -(line.alone or 0))
    telling = [line for line in ranked[:MOST_NAMED] if (line.alone or 0) >= TELLING]
    if listed.prepared and ranked:
        target = listed.prepared.problem.dataset.target
        opening = f"Of the first {PAGE} in use, taken alone" if features[PAGE:] else "Taken alone"
        measured = "no column" if len(ranked) == len(lines) else "no column of numbers or categories"
        tells = f"{_names(telling)} {'tell' if telling[1:] else 'tells'} most" if telling else f"{measured} tells much"
        said.append(f"{opening}, {tells} about '{target}'.")
    if (emptiest := max(lines, key=lambda line: line.gaps, default=None)) and emptiest.gaps >= MOSTLY_EMPTY:
        said.append(f"'{emptiest.name}' has no value in {wording.percent(emptiest.gaps)} of the rows.")
    return Overview(" ".join(said), telling[0] if telling else None)


def _names(lines: list[Line]) -> str:
    *first, last = (f"'{line.name}'" for line in lines)
    return f"{', '.join(first)} and {last}" if first else last
