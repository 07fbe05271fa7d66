"""The steps that shape a table, and the one way in which they are applied, to training rows and new rows alike.

A step keeps the rows for which a formula is true, or makes a column from a formula. A formula sees one row at a time,
so a row's result never depends on which other rows are there.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
import pandas as pd

from ..errors import InputError
from .formulas import MOST_TEXT, FormulaError, Result, parse
from .kinds import Kind
from .references import NESTED, ColumnName, FormulaText

MOST_STEPS = 50
LONGEST_NAME = 200
MOST_TEXT_IN_ALL = 2 * MOST_TEXT  # bytes, in the columns that all the steps make


@dataclass(frozen=True)
class Step:
    """A filter of the rows, or a column that is made from a formula. A formula that cannot be parsed is refused."""

    formula: FormulaText
    name: ColumnName | None = None  # the column that it makes, which may be a new version of one; None for a filter
    on: bool = True
    kind: Kind | None = None  # the user's choice for that column

    def __post_init__(self) -> None:
        if self.name is not None:
            object.__setattr__(self, "name", " ".join(self.name.split()))
            if not 0 < len(self.name) <= LONGEST_NAME:
                raise InputError(f"A new column needs a name of 1 to {LONGEST_NAME} characters.")
        parse(self.formula)

    @property
    def title(self) -> str:
        """The step as a message names it."""
        if self.name is None:
            return f"the filter “{self.formula[:60]}{'…' * (len(self.formula) > 60)}”"
        return f"the step that makes '{self.name}'"

    def makes(self, column: str) -> bool:
        """Whether the step is for the column of this name, whatever its letter case or padding."""
        return self.name is not None and self.name.casefold() == column.strip().casefold()

    def words(self) -> str:
        """What the step does, in a sentence."""
        formula = parse(self.formula)
        if self.name is None:
            return f"Keep the rows where {formula.words()}."
        return f"Make '{self.name}' {'say whether' if formula.is_condition else 'as'} {formula.words()}."


Steps = tuple[Annotated[Step, NESTED], ...]


class StepError(InputError):
    """A step that cannot be applied. `index` is its place among the steps, and `cause` may point into its formula."""

    def __init__(self, step: Step, index: int, cause: InputError) -> None:
        self.step, self.index, self.cause = step, index, cause
        what = "filter the rows" if step.name is None else f"make '{step.name}'"
        super().__init__(f"Cannot {what}. {cause}")

    @property
    def problem(self) -> str:
        """What is wrong, without naming the step or the place in its formula."""
        return self.cause.problem if isinstance(self.cause, FormulaError) else str(self.cause)

    def __reduce__(self) -> tuple[type, tuple[Step, int, InputError]]:
        """Lets the error travel back from a worker process."""
        return type(self), (self.step, self.index, self.cause)


@dataclass(frozen=True, eq=False)
class Applied:
    """Some rows after steps. None is taken away: those that a filter excludes are marked."""

    frame: pd.DataFrame  # new columns come last, and a new version stands in its column's place
    excluded_by: np.ndarray  # for each row, the index of the first filter that it fails, or -1
    results: dict[int, Result] = field(default_factory=dict)  # by the index of the step

    @classmethod
    def start(cls, frame: pd.DataFrame) -> "Applied":
        """The rows before any step."""
        return cls(frame, np.full(len(frame), -1, np.int16))

    @property
    def kept(self) -> np.ndarray:
        """Marks the rows that pass every filter."""
        return self.excluded_by < 0

    def after(self, step: Step, index: int, doubting: bool = False) -> "Applied":
        """The rows after one more step, which has this index. Raises StepError if it does not suit them.

        With `doubting`, its result has any signs that the formula is not what was meant.
        """
        formula = parse(step.formula)
        try:
            if step.name is None:
                result = formula.holds(self.frame, doubting)
                excluded_by = np.where(self.kept & ~result.values.to_numpy(), np.int16(index), self.excluded_by)
                return Applied(self.frame, excluded_by, self.results | {index: result})
            result = _as_kind(formula.evaluate(self.frame, doubting), step.kind)
            results = self.results | {index: result}
            if sum(each.values.nbytes for each in results.values() if each.values.dtype == "str") > MOST_TEXT_IN_ALL:
                raise InputError(f"The steps would make over {MOST_TEXT_IN_ALL // 10**6:,} MB of text. Make less.")
        except InputError as error:
            raise StepError(step, index, error) from None
        frame = self.frame.copy(deep=False)
        frame[spelt_as(step.name, self.frame.columns)] = result.values
        return Applied(frame, self.excluded_by, results)


def apply_steps(frame: pd.DataFrame, steps: Sequence[Step]) -> Applied:
    """Applies the steps that are on to any rows, whose columns have the types that they had in training.

    Raises StepError for a step that does not suit the columns.
    """
    applied = Applied.start(frame)
    for index, step in enumerate(steps):
        if step.on:
            applied = applied.after(step, index)
    return applied


def spelt_as(name: str, columns: Iterable[str]) -> str:
    """The name as the columns spell it, if one of them has it in any letter case, or else as it is."""
    alike = [column for column in columns if str(column).casefold() == name.casefold()]
    return name if name in alike or not alike else alike[0]


def _as_kind(result: Result, kind: Kind | None) -> Result:
    """A formula's result, with values of the kind that the user has chosen for its column."""
    values = result.values
    if kind in ("category", "text") and result.type == "number":
        labels = {value: f"{value:.15g}" for value in values.dropna().unique()}
        return replace(result, values=values.map(labels).astype("str"), type="text")
    if kind in ("category", "text") and result.type == "date":
        days = values.dt.strftime("%Y-%m-%d %H:%M:%S").astype("str").str.removesuffix(" 00:00:00")
        return replace(result, values=days, type="text")
    if kind == "number" and result.type == "date":
        raise InputError("It gives dates, which are no numbers. Count from another date, with days(later, earlier).")
    if kind == "number" and result.type != "number":
        numbers = parse("number(x)").evaluate(values.to_frame("x"))
        return replace(numbers, failures=(*result.failures, *numbers.failures), doubts=result.doubts)
    if kind == "date" and result.type != "date":
        raise InputError("It gives no dates, so that cannot be its kind. Build one with date(year, month, day).")
    return result
