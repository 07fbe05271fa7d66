"""Declares the settings that models and generators take.

Widgets, command-line values, range checks and search spaces all follow from these declarations.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real as AnyNumber
from typing import Any, Literal

import numpy as np

from .errors import InputError, listing, unknown

Value = bool | int | float | str | tuple[int | float | str, ...] | None


LONGEST_SPEC = 8000  # a vote of eleven members, with every setting spelt out, takes half of that


def spell(value: object) -> str:
    """Writes a value as it is typed on the command line."""
    if isinstance(value, tuple):
        return "+".join(map(spell, value)) or "none"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    # "+" joins lists, so it cannot stand in an exponent.
    return str(value).removesuffix(".0").replace("e+", "e") if isinstance(value, float) else str(value)


def typed_number(label: str, text: str) -> float | None:
    """Reads the number in a field that may be left empty, which gives None. Raises InputError for other text."""
    try:
        number = float(text) if text.strip() else None
    except ValueError:
        number = math.nan
    if number is not None and not math.isfinite(number):
        raise InputError(f"'{label}' cannot be '{text}'. Use digits and a decimal point, or leave it empty.")
    return number


@dataclass(frozen=True)
class Parameter(ABC):
    """Declares one setting: its name, its default, and the `label` and `help` that its widget shows.

    Use one of its kinds: `Real`, `Integer`, `Choice` or `Several`. An `advanced` setting is shown under More.
    """

    name: str
    _: KW_ONLY
    label: str
    help: str
    default: Any = None
    when: tuple[str, tuple[Value, ...]] | None = None  # another parameter, and its values for which this one matters
    simpler: Literal["lower", "higher"] | None = None  # the way to a smoother model; only these are searched
    advanced: bool = False

    @abstractmethod
    def check(self, value: object) -> Value:
        """Turns a value, from Python or from text, into its proper type. Raises InputError outside the range."""

    @abstractmethod
    def stops(self) -> tuple[Value, ...]:
        """Lists the values that a widget offers, in order."""

    @abstractmethod
    def allowed(self) -> str:
        """Describes the range in words, for help and for refusals."""

    def shown(self, value: Value) -> str:
        """Writes a value as the screen shows it."""
        return spell(value)

    def applies(self, settings: Mapping[str, Value]) -> bool:
        """Says whether this setting makes any difference, given the values of the others."""
        return self.when is None or settings[self.when[0]] in self.when[1]

    def refusal(self, value: object) -> InputError:
        """Makes the error for a value that is not allowed, which names the range."""
        return InputError(f"{self.name} cannot be '{spell(value)}'. Use {self.allowed()}.")


@dataclass(frozen=True)
class Real(Parameter):
    """Declares a setting that is a number from `low` to `high`, on a log scale if `log` is set."""

    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    step: float = 0.01
    below: tuple[Value, ...] = ()  # special values that stand before the range, such as 0 on a log scale
    above: tuple[Value, ...] = ()  # and after it, such as None for "no limit"
    search: tuple[float, float] | None = None  # the part of the range that is worth searching

    def check(self, value: object) -> Value:
        """Reads a number in the range, or one of the special values. Raises InputError for anything else."""
        for special in self.below + self.above:
            if spell(special) == spell(value).strip().lower():
                return special
        try:
            number = float(value) if isinstance(value, str | AnyNumber) and not isinstance(value, bool) else math.nan
        except (ValueError, OverflowError):
            number = math.nan
        if number in self.below + self.above:
            return self._typed(number)
        if not self.low <= number <= self.high or self._typed(number) != number:
            raise self.refusal(value)
        return self._typed(number)

    def stops(self) -> tuple[Value, ...]:
        """Lists a slider's positions: the numbers, with the special values at either end."""
        return (*self.below, *self.numbers(), *self.above)

    def numbers(self) -> list[float]:
        """Lists round numbers across the range, `step` apart, or six to a decade on a log scale."""
        if self.log:
            decades = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            values = [float(f"{digits}e{decade}") for decade in decades for digits in (1, 1.5, 2, 3, 5, 7)]
        else:
            values = np.arange(self.low, self.high, self.step).round(10).tolist()
        return sorted({self._typed(v) for v in (self.low, *values, self.high) if self.low <= v <= self.high})

    def allowed(self) -> str:
        """Describes the range and its special values in words."""
        specials = "".join(f", or {spell(special)}" for special in self.below + self.above)
        noun = "a whole number" if isinstance(self, Integer) else "a number"
        return f"{noun} from {spell(self.low)} to {spell(self.high)}{specials}"

    def _typed(self, number: float) -> float:
        return float(number)


@dataclass(frozen=True)
class Integer(Real):
    """Declares a setting that is a whole number from `low` to `high`."""

    _: KW_ONLY
    step: float = 1
    counts_rows: bool = False  # so a value above the number of rows means nothing

    def numbers(self) -> list[float]:
        """Lists whole numbers across the range, for a slider or a search."""
        # Small counts matter one by one, even on a log scale.
        small = range(int(self.low), int(min(self.high, 20)) + 1) if self.log else ()
        return sorted({*small, *super().numbers()})

    def _typed(self, number: float) -> float:
        return int(number)


@dataclass(frozen=True)
class Choice(Parameter):
    """Declares a setting that is one of a few values. Unless another is named, the first is the default.

    `titles` gives the words on screen for any options that would not explain themselves.
    """

    options: tuple[Value, ...]
    _: KW_ONLY
    titles: Mapping[Value, str] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.default is None:
            object.__setattr__(self, "default", self.options[0])

    def check(self, value: object) -> Value:
        """Finds the option that a value spells, in any letter case. Raises InputError if there is none."""
        for option in self.options:
            if spell(option).lower() == spell(value).strip().lower():
                return option
        raise self.refusal(value)

    def shown(self, value: Value) -> str:
        """Writes an option in words. A yes or no is a switch, which is on or off."""
        if isinstance(value, bool):
            return "on" if value else "off"
        return self.titles.get(value) or spell(value).replace("_", " ")

    def stops(self) -> tuple[Value, ...]:
        """Lists the options."""
        return self.options

    def allowed(self) -> str:
        """Names the options in words."""
        return "one of " + listing(map(spell, self.options), 24)


@dataclass(frozen=True)
class Several(Parameter):
    """Declares a setting that is a short list of `item`s, typed with + between them.

    Where the default is None, the list may be left out.
    """

    item: Parameter
    _: KW_ONLY
    examples: tuple[Value, ...]
    most: int

    def check(self, value: object) -> Value:
        """Reads a list, or text joined by +, and checks its length and each item. Raises InputError."""
        if self.default is None and spell(value).strip().lower() in ("", "none"):
            return None
        items = value.split("+") if isinstance(value, str) else value if isinstance(value, list | tuple) else [value]
        try:
            checked: tuple[Any, ...] = tuple(self.item.check(item) for item in items)
        except InputError:
            raise self.refusal(value) from None
        if not 1 <= len(checked) <= self.most:
            raise self.refusal(value)
        return checked

    def stops(self) -> tuple[Value, ...]:
        """Lists the examples, since there are too many lists to offer them all."""
        return self.examples

    def allowed(self) -> str:
        """Describes the list's length and its items' range in words."""
        return f"up to {self.most} values joined by +, each {self.item.allowed()}"


def resolve(parameters: Iterable[Parameter], given: Mapping[str, object], owner: str) -> dict[str, Value]:
    """Gives every parameter its value: the given one, checked, or else its default. Refusals name the `owner`."""
    declared = {parameter.name: parameter for parameter in parameters}
    folded = {name.casefold(): name for name in declared}
    settings = {name: parameter.default for name, parameter in declared.items()}
    for key, value in given.items():
        if (name := folded.get(key.strip().casefold())) is None:
            raise unknown(f"{owner} setting", key, declared)
        try:
            settings[name] = declared[name].check(value)
        except InputError as error:
            raise InputError(f"{owner}: {error}") from None
    return settings


def parse_spec(text: str) -> tuple[str, dict[str, str]]:
    """Splits 'name:key=value,key=value' into the name and the settings' texts.

    Commas inside round brackets belong to a value.
    """
    if len(text) > LONGEST_SPEC:
        raise InputError(f"'{text[:40]}…' is longer than the limit of {LONGEST_SPEC:,} characters. Shorten it.")
    name, _, rest = text.partition(":")
    pairs = [part.partition("=") for part in re.split(r",(?![^(]*\))", rest) if part.strip()]
    for key, equals, _ in pairs:
        if not equals:
            raise InputError(f"'{key}' in '{text}' has no value. Write NAME:key=value,key=value.")
    return name.strip().lower().replace("-", "_"), {key: value for key, _, value in pairs}
