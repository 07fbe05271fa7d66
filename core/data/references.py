"""Types for the settings that name a column or a class, and the functions that find and change those names.

A setting is declared once, by its annotation, as in `group: ColumnName | None`. Renaming, letting go of a column
that has gone, and handing out a challenge's columns all read these annotations, and keep no list of their own.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from .formulas import parse

T = TypeVar("T")


@dataclass(frozen=True)
class Reference:
    """What kind of thing a name in a setting stands for, and what the setting needs of it."""

    to: Literal["column", "class", "label", "formula", "record"]
    numeric: bool = False  # the column must hold numbers
    waits: bool = False  # while the thing is gone, the setting is kept and has no effect


ColumnName = Annotated[str, Reference("column")]
NumberColumnName = Annotated[str, Reference("column", numeric=True)]
ShownColumnName = Annotated[str, Reference("column", waits=True)]  # it only affects what is shown
ClassName = Annotated[str, Reference("class")]  # as on the board, after any merging and renaming
PaintedClassName = Annotated[str, Reference("class", waits=True)]
GivenClassName = Annotated[str, Reference("class", waits=True)]  # it outlasts a merge or a drop of its class
TargetLabel = Annotated[str, Reference("label")]  # a value of the target column, before any merging and renaming
FormulaText = Annotated[str, Reference("formula")]  # each column in it counts as a `ColumnName`
NESTED = Reference("record", waits=True)  # marks a dataclass that declares names of its own

# It gives the name that takes a name's place, or None to take the name out.
Change = Callable[[Reference, str], str | None]

_GONE = object()


def references(settings: type) -> dict[str, tuple[Reference, ...]]:
    """The fields of a dataclass that hold names, each with the kinds of name that it holds."""
    return {name: tuple(_declared(hint)) for name, hint in _hints(settings).items()}


def with_names_changed(settings: T, change: Change) -> T:
    """A copy of a dataclass, with each declared name passed through `change`."""
    names = references(type(settings))
    return replace(settings, **{name: changed_value(settings, name, change) for name in names})  # type: ignore[type-var]


def changed_value(settings: Any, field: str, change: Change) -> Any:
    """The value of one field of a dataclass, with each declared name in it passed through `change`.

    A name that is taken out takes its item of a list with it. A field that is left with nothing gets its default.
    """
    kind: type = type(settings)
    value = getattr(settings, field)
    changed = _changed(value, _hints(kind)[field], change)
    return next(each.default for each in fields(settings) if each.name == field) if changed is _GONE else changed


def columns_named(*settings: Any) -> list[str]:
    """The columns that these dataclasses name, each once."""
    found = []

    def note(reference: Reference, name: str) -> str:
        if reference.to == "column":
            found.append(name)
        return name

    for each in settings:
        with_names_changed(each, note)
    return list(dict.fromkeys(found))


@cache
def _hints(settings: type) -> dict[str, Any]:
    """The annotations of those fields of a dataclass that hold names."""
    hints = get_type_hints(settings, include_extras=True)
    return {each.name: hints[each.name] for each in fields(settings) if any(_declared(hints[each.name]))}


def _declared(hint: Any) -> Iterator[Reference]:
    """The references anywhere inside an annotation."""
    if isinstance(hint, Reference):
        yield hint
    for part in get_args(hint):
        yield from _declared(part)


def _changed(value: Any, hint: Any, change: Change) -> Any:
    """Walks a value and its annotation together. It gives `_GONE` for a value that cannot stand without a lost name."""
    if value in (None, ()) or not any(_declared(hint)):
        return value
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated and parts[1].to == "formula":
        formula = parse(value)
        renames = {name: new for name in formula.names if (new := change(Reference("column"), name)) is not None}
        return formula.renamed(renames) if len(renames) == len(formula.names) else _GONE
    if origin is Annotated and parts[1].to == "record":
        values = {name: _changed(getattr(value, name), each, change) for name, each in _hints(parts[0]).items()}
        return _GONE if _GONE in values.values() else replace(value, **values)
    if origin is Annotated:
        name = change(parts[1], value)
        return _GONE if name is None else name
    if origin in (Union, UnionType):
        return _changed(value, next(part for part in parts if any(_declared(part))), change)
    if parts[-1] is Ellipsis:
        items = (_changed(item, parts[0], change) for item in value)
        return tuple(item for item in items if item is not _GONE) or _GONE
    record = tuple(_changed(item, part, change) for item, part in zip(value, parts, strict=True))
    return _GONE if _GONE in record else record
