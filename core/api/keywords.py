"""Turns a Python caller's keywords into the options that the commands have too."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from numbers import Real
from typing import Any

from pandas.api.types import is_list_like

from ..errors import InputError
from ..experiment.options import Options
from .inputs import GENERATED, Data, column_name, names_in

_OPTIONS = tuple(each.name for each in fields(Options))
_KEYWORDS = {"model": "models", "test_file": "test", "gain_column": "gain", "labels": "target"}  # where they differ
# Nothing later checks the type of these.
_NUMBERS = ("cut", "validation_share", "test_share", "repeats", "prevalence", "level")
_FLAG = re.compile(r"(?<=[ (])--([a-z]+(?:-[a-z]+)*)(?=[ ).,]|$)")


def keyword(option: str) -> str:
    """Writes an option's name as a Python caller types it, for messages."""
    return f"`{_KEYWORDS.get(option, option)}`"


@contextlib.contextmanager
def naming_keywords() -> Iterator[None]:
    """Rewords any refusal whose way out names a command's option, such as --keep, to name the keyword."""

    def respelt(flag: re.Match[str]) -> str:
        return keyword(option) if (option := flag[1].replace("-", "_")) in _OPTIONS else flag[0]

    try:
        yield
    except InputError as error:
        error.args = (_FLAG.sub(respelt, str(error)),)
        raise


def options_of(arguments: Mapping[str, Any], data: Data, scores: Sequence[str] = ()) -> Options:
    """Gathers the options among a function's arguments. `scores` are further columns, which were given as models."""
    given = {name: value for name, value in arguments.items() if name in _OPTIONS and value is not None}
    for name in _NUMBERS:
        if not isinstance(given.get(name, 0), Real):
            raise InputError(f"{keyword(name)} cannot be {given[name]!r}. Give a number.")
    given |= {name: names_in(given.get(name)) for name in ("features", "turn", "drop", "axes", "let_cross")}
    given |= {name: column_name(given.get(name), name) for name in ("group", "date", "miss_column")}
    if isinstance(given.get("gain"), str):
        given["gain_column"] = given.pop("gain")
    generated = (name for name in data.frame.attrs.get(GENERATED, ()) if name in data.frame)
    given |= {
        "target": next(iter(data.targets), None),
        "labels": data.targets if len(data.targets) > 1 else None,
        "scores": tuple(dict.fromkeys([*(names_in(given.get("scores")) or ()), *scores])),
        "keep": (*(names_in(given.get("keep")) or ()), *generated),
        "positive": str(given["positive"]) if "positive" in given else None,
        "merge": _merged(given["merge"]) if "merge" in given else None,
        "cost_matrix": _matrix(given["cost_matrix"]) if "cost_matrix" in given else None,
        "derive": _derived(given["derive"]) if "derive" in given else None,
        "where": _filters(given["where"]) if "where" in given else None,
        "shared": True if given.get("shared") else None,
        "one_threshold": True if given.get("one_threshold") else None,
    }
    return Options(**given)


def _derived(given: Any) -> tuple[tuple[str, str], ...]:
    if not (isinstance(given, Mapping) and all(isinstance(each, str) for pair in given.items() for each in pair)):
        raise InputError("`derive` takes a mapping from names to formulas, as in {'ratio': 'debt / income'}.")
    return tuple(given.items())


def _filters(given: Any) -> tuple[str, ...]:
    formulas = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not all(isinstance(formula, str) for formula in formulas):
        raise InputError("`where` takes a formula as text, as in 'age >= 18', or a list of such.")
    return formulas


def _merged(given: Any) -> tuple[tuple[str, ...], ...]:
    """The groups of labels that each become one class. A flat list of labels is one group."""
    groups = list(given) if is_list_like(given) else [given]
    if groups and not any(map(is_list_like, groups)):
        groups = [groups]
    return tuple(names_in(group) or () for group in groups)


def _matrix(given: Any) -> tuple[tuple[float, ...], ...]:
    try:
        rows = given.to_numpy() if hasattr(given, "to_numpy") else given
        if not isinstance(rows, str):
            return tuple(tuple(map(float, row)) for row in rows)
    except (TypeError, ValueError):
        pass
    raise InputError("`cost_matrix` takes rows of numbers, as in [[0, 1, 1], [5, 0, 1], [1, 1, 0]].")
