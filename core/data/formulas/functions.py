"""Declares the functions that formulas can call, each with its help and its wording for a report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...errors import counted, listing
from . import arithmetic, dates, levels, logic, texts
from .conversion import to_number, to_text
from .mistakes import Place, nearest
from .syntax import Node
from .values import Value


@dataclass(frozen=True)
class Function:
    """A function of the language. `apply` is given the scope, the call's place and the arguments' values."""

    usage: str
    help: str
    words: tuple[str, ...]  # its wording with the fewest arguments, with one more, and so on; {rest} takes any count
    apply: Callable[..., Value]
    fewest: int = 1
    is_condition: bool = False  # it gives true or false

    @property
    def name(self) -> str:
        """The name by which a formula calls the function."""
        return self.usage.partition("(")[0]

    @property
    def most(self) -> int | None:
        """The most arguments that the function takes, or None if there is no such limit."""
        return None if "{rest}" in self.words[-1] else self.fewest + len(self.words) - 1


_DECLARED = (
    Function(
        "log(x)",
        help="The natural logarithm; log(x, 10) has base 10. Zero or less gives a gap.",
        words=("the logarithm of {0}", "the logarithm to base {1} of {0}"),
        apply=arithmetic.log,
    ),
    *(
        Function(f"{name}(x)", help=text, words=(words,), apply=arithmetic.of_one_number(function))
        for name, function, words, text in (
            ("sqrt", np.sqrt, "the square root of {0}", "The square root. A negative number gives a gap."),
            ("exp", np.exp, "e to the power of {0}", "e to the power of x, which undoes log."),
            ("abs", np.abs, "the absolute value of {0}", "The number without its sign."),
            ("sign", np.sign, "the sign of {0}", "-1 for a negative number, 0 for zero, and 1 for a positive one."),
            ("floor", np.floor, "{0} rounded down", "Rounds down to a whole number."),
        )
    ),
    Function(
        "round(x, digits)",
        help="Rounds to so many decimals, or to none if they are left out. A half goes to the even neighbour.",
        words=("{0} rounded", "{0} rounded to {1} decimals"),
        apply=arithmetic.rounded,
    ),
    *(
        Function(
            f"{name}(a, b, …)",
            help=f"The {word} of these numbers or dates in the same row. A gap in any of them gives a gap.",
            words=(f"the {word} of {{0}} and {{1}}", f"the {word} of {{0}}, {{rest}}"),
            apply=arithmetic.extreme(function),
            fewest=2,
        )
        for name, function, word in (("min", np.minimum, "least"), ("max", np.maximum, "greatest"))
    ),
    Function(
        "where(test, a, b)",
        help="a where the test holds, and b where it does not. Write None for a gap.",
        words=("{1} if {0}, otherwise {2}",),
        apply=logic.where,
        fewest=3,
    ),
    Function(
        "missing(x)", help="Whether x is a gap.", words=("{0} is missing",), apply=logic.missing, is_condition=True
    ),
    Function(
        "fill(x, value)",
        help="x, with the value in place of each gap.",
        words=("{0}, or {1} where that is missing",),
        apply=logic.fill,
        fewest=2,
    ),
    Function(
        "bands(x, 18, 65)",
        help="Cuts a number at the edges that follow it: 'under 18', '18 to under 65' and '65 or more'.",
        words=("{0} cut into bands at {rest}",),
        apply=levels.bands,
        fewest=2,
    ),
    Function(
        "recode(x, {'a': 'A', ('b', 'c'): 'B'})",
        help="Renames or groups levels. The others stay as they are, or become a third argument such as 'other'.",
        words=("{0} with {1}", "{0} with {1}, and all else as {2}"),
        apply=levels.recoded,
        fewest=2,
    ),
    Function(
        "date(year, month, day)",
        help="Builds a date. The month is a number or an English name. An impossible date gives a gap.",
        words=("the date with year {0}, month {1} and day {2}",),
        apply=dates.build,
        fewest=3,
    ),
    Function(
        "days(later, earlier)",
        help="The days between two dates, in which 12 hours are 0.5. A date may be quoted: '2024-01-31'.",
        words=("the days from {1} to {0}",),
        apply=dates.days,
        fewest=2,
    ),
    *(
        Function(f"{name}(date)", help=text, words=(f"the {name} of {{0}}",), apply=apply)
        for name, apply, text in (
            ("year", dates.part("year"), "The year of a date."),
            ("month", dates.part("month", "month"), "The month, from 1 to 12. It also compares with 'July'."),
            ("day", dates.part("day"), "The day of the month, from 1 to 31."),
            (
                "weekday",
                dates.part("day_of_week", "weekday"),
                "0 for Monday to 6 for Sunday. It compares with 'Sunday'.",
            ),
            ("hour", dates.part("hour"), "The hour, from 0 to 23."),
        )
    ),
    Function(
        "before(text, mark)",
        help="The text before the first mark, or all of it if there is no mark.",
        words=("the part of {0} before {1}",),
        apply=texts.before,
        fewest=2,
    ),
    Function(
        "after(text, mark)",
        help="The text after the first mark, or nothing if there is no mark.",
        words=("the part of {0} after {1}",),
        apply=texts.after,
        fewest=2,
    ),
    Function(
        "left(text, count)",
        help="The first characters of a text.",
        words=("the first {1} of the characters of {0}",),
        apply=texts.left,
        fewest=2,
    ),
    Function(
        "contains(text, part)",
        help="Whether the part occurs in the text, in the same letter case.",
        words=("{0} contains {1}",),
        is_condition=True,
        apply=texts.contains,
        fewest=2,
    ),
    Function("lower(text)", help="The text in small letters.", words=("{0} in small letters",), apply=texts.lower),
    Function("len(text)", help="The count of characters.", words=("the length of {0}",), apply=texts.length),
    Function(
        "number(x)",
        help="Reads labels as numbers, with yes as 1 and no as 0. Any other label gives a gap.",
        words=("{0} as a number",),
        apply=lambda scope, place, x: replace(to_number(scope, x), place=place),
    ),
    Function(
        "text(x)",
        help="Writes a number or a date as text, so that it is a level or can be joined with +.",
        words=("{0} as text",),
        apply=lambda scope, place, x: replace(to_text(scope, x), place=place),
    ),
)
FUNCTIONS: Mapping[str, Function] = {function.name: function for function in _DECLARED}


def called_by(call: Node) -> Function:
    """The function that this part of a formula calls, if there is one that takes so many arguments."""
    if (function := FUNCTIONS.get(call.value.lower())) is None:
        start = call.place.text.index(call.value, call.place.start)
        name = Place(call.place.text, start, start + len(call.value))
        near = nearest(call.value, FUNCTIONS)
        hint = f"Did you mean {FUNCTIONS[near].usage}? " if near else ""
        raise name.mistake(
            f"There is no function '{name}'. {hint}A formula sees one row at a time, and can use: "
            f"{listing(FUNCTIONS, len(FUNCTIONS))}. A column's name with brackets needs backticks."
        )
    fewest, most, given = function.fewest, function.most, len(call.parts)
    if given < fewest or (most is not None and given > most):
        takes = f"at least {fewest}" if most is None else f"{fewest} or {most}" if most > fewest else ""
        takes = f"{takes} arguments" if takes else counted(fewest, "argument")
        raise call.place.mistake(f"{function.name} takes {takes}, not {given}. {function.usage}: {function.help}")
    return function
