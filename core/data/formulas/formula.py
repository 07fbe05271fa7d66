"""A parsed formula, and all that can be asked of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...errors import counted
from .conversion import as_truth, to_text
from .evaluation import Evaluator
from .functions import called_by
from .names import Columns
from .scope import Scope
from .syntax import Node, tree_of
from .texts import NOTHING
from .tokens import in_backticks, quote_name
from .values import GAPS, TRUE, UNKNOWN, Type, Value
from .words import in_words

MANY_ROWS = 10_000  # on more, a formula is first tried on no rows, so that a mistake in it is found before the work


@dataclass(frozen=True, eq=False)
class Result:
    """What a formula gives for each row of a table.

    The values are held as a table's are. True and false are the labels 'yes' and 'no', except from `Formula.holds`.
    """

    values: pd.Series
    type: Type
    order: tuple[str, ...] = ()  # its labels, where the formula gives them an order
    failures: tuple[tuple[str, int], ...] = ()  # each cause of gaps that the formula made, with its count of rows
    undecided: int = 0  # the rows that a filter drops because its condition is a gap
    doubts: tuple[str, ...] = ()  # signs that the formula is not what was meant, where they were asked for

    @property
    def notes(self) -> tuple[str, ...]:
        """The failures, as sentences."""
        return tuple(
            f"{counted(count, 'row has', 'rows have')} a gap because of {cause}." for cause, count in self.failures
        )


@dataclass(frozen=True)
class Formula:
    """A formula that is well formed. Whether it suits a table is found when it meets one."""

    text: str
    tree: Node = field(repr=False, compare=False)

    @property
    def names(self) -> tuple[str, ...]:
        """The columns that the formula uses, as the formula spells them."""
        return tuple(dict.fromkeys(node.value for node in self._mentions()))

    @property
    def is_condition(self) -> bool:
        """Whether the formula's form alone shows that it gives true or false."""
        if self.tree.kind == "call":
            return called_by(self.tree).is_condition
        return self.tree.kind in ("comparison", "and", "or", "not")

    def columns(self, known: Iterable[str]) -> tuple[str, ...]:
        """The columns that the formula uses, as the table spells them."""
        return tuple(dict.fromkeys(map(Columns(known).require, self._mentions())))

    def evaluate(self, frame: pd.DataFrame, doubting: bool = False) -> Result:
        """Computes the formula's column. An empty text is a gap in it, as a blank cell is in a file.

        With `doubting`, it also looks for signs that the formula is not what was meant, such as a level that no row
        has. That suits the training table alone, since a few new rows may lack any level.
        """
        scope = Scope(len(frame), doubting=doubting)
        value, doubts = self._value(frame, scope), tuple(dict.fromkeys(scope.doubts))
        if value.type in ("number", "date"):
            data = scope.each(value.data)
            data = data + 0.0 if value.type == "number" else data.copy()  # adding 0 turns -0 into 0
            return Result(
                pd.Series(data, frame.index, copy=False), value.type, failures=scope.failures(), doubts=doubts
            )
        text = to_text(scope, value)
        cells = scope.cells(text)
        if not text.order and pc.any(empty := pc.equal(cells, NOTHING)).as_py():
            cells = pc.if_else(empty, GAPS["text"], cells)
        values = pd.Series(pd.array(cells, dtype="str"), frame.index, copy=False)
        return Result(values, value.type, order=text.order, failures=scope.failures(), doubts=doubts)

    def holds(self, frame: pd.DataFrame, doubting: bool = False) -> Result:
        """Whether each row meets the condition, as booleans. A row for which that cannot be told does not."""
        scope = Scope(len(frame), doubting=doubting)
        value, doubts = self._value(frame, scope), tuple(dict.fromkeys(scope.doubts))
        if value.type != "truth" and not (value.type == "text" and self.tree.kind == "column"):
            raise value.wrong("a condition", "Compare it with something, as in x > 0 or x == 'a'.")
        answers = scope.each(as_truth(scope, value).data)
        values = pd.Series(answers == TRUE, frame.index, copy=False)
        return Result(
            values,
            "truth",
            failures=scope.failures(),
            undecided=int(np.count_nonzero(answers == UNKNOWN)),
            doubts=doubts,
        )

    def renamed(self, renames: Mapping[str, str]) -> str:
        """The formula's text with new names for some columns, which are keyed as the formula spells them."""
        text = self.text
        for node in reversed(self._mentions()):
            if (new := renames.get(node.value, node.value)) != node.value:
                quote = in_backticks if node.place.written.startswith("`") else quote_name
                text = text[: node.place.start] + quote(new) + text[node.place.end :]
        return text

    def words(self) -> str:
        """The formula in plain words."""
        return in_words(self.tree)

    def _mentions(self) -> list[Node]:
        """Each use of a column, in the order of the text."""
        return sorted((node for node in self.tree.walk() if node.kind == "column"), key=lambda node: node.place.start)

    def _value(self, frame: pd.DataFrame, scope: Scope) -> Value:
        known = Columns(name for name in frame.columns.tolist() if isinstance(name, str))
        names = {node.value: known.require(node) for node in self._mentions()}
        columns = {written: frame[name] for written, name in names.items()}
        with np.errstate(all="ignore"):
            if scope.rows > MANY_ROWS:
                Evaluator(Scope(0), {name: column.iloc[:0] for name, column in columns.items()}).value(self.tree)
            return Evaluator(scope, columns).value(self.tree)


@lru_cache(maxsize=128)
def parse(text: str) -> Formula:
    """Reads a formula, or raises a `FormulaError` that points at what is wrong with it."""
    tree = tree_of(text)
    for node in tree.walk():
        if node.kind == "call":
            called_by(node)
    return Formula(text, tree)
