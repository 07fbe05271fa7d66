"""Estimates how many rows a classifier can learn from in about a second of processor time, by the table's shape."""

from dataclasses import dataclass

USUAL_WIDTH = 50
OVERHEAD = 20  # each row costs as much as this many columns, whatever its width
FEWEST_ROWS, FEWEST_OF_A_CLASS = 300, 5
ENOUGH_OF_A_RARE_CLASS, MOST_STRETCH = 200, 4


@dataclass(frozen=True)
class TableShape:
    """Describes a table by what makes each of its rows costly to fit, and by how rare its rarest class is."""

    width: int  # columns once they are encoded; a text counts by its length
    classes: int
    rare_share: float  # of the rarest class

    def stretched(self, rows: float) -> int:
        """Raises a sample's size, up to fourfold, if so few rows would hold too little of the rarest class."""
        return round(min(MOST_STRETCH * rows, max(rows, ENOUGH_OF_A_RARE_CLASS / self.rare_share)))


@dataclass(frozen=True)
class Effort:
    """Declares how quick a classifier is, so that a large table can be sampled to suit it.

    It learns from `rows` in about a second on a table of two classes and the usual width. `by_width` and `by_classes`
    are the powers by which that number falls on a wider table, and with more classes.
    """

    rows: int = 50_000
    by_width: float = 1.0
    by_classes: float = 0.5
    seconds_for_a_class: float = 0.0  # the least that a fit takes, however few the rows, if it grows trees for each

    def rows_for(self, shape: TableShape) -> int:
        """Gives the most rows that the classifier should train on in a table of this shape, to two digits."""
        narrowness = (USUAL_WIDTH + OVERHEAD) / (shape.width + OVERHEAD)
        rows = self.rows * narrowness**self.by_width * (2 / shape.classes) ** self.by_classes
        rows = max(shape.stretched(rows), FEWEST_ROWS, FEWEST_OF_A_CLASS * shape.classes)
        return int(float(f"{rows:.2g}"))
