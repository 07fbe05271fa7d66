"""Every setting that names a column or a class says so in its annotation, and is followed because it does."""

from dataclasses import dataclass, is_dataclass, replace
from typing import Annotated, Literal, get_args, get_origin, get_type_hints

import pytest

from boundarylab.core.data.references import ClassName, ColumnName, columns_named, references, with_names_changed
from boundarylab.core.data.sources import Upload
from boundarylab.core.data.table import Reading
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.edits import with_reading
from boundarylab.core.experiment.renaming import parts_of, with_class_renamed, with_column_renamed
from boundarylab.core.experiment.settings import Experiment

START = Experiment(Upload("own.csv", "0" * 64))
PARTS = {name: type(part) for name, part in parts_of(START).items()} | {"reading": Reading}

# The settings that hold text which is no name of a column or a class.
OTHER_TEXT = {
    "experiment": {"source", "models", "offered", "openings", "uses", "pinned"},
    "task": {"absent"},  # a Python caller's model gives these, and no edit reaches them
    "split": {"test_file"},
    "write_up": {"title", "notes"},
    "money": {"currency", "volume"},
    "reading": {"separator", "encoding", "sheet", "missing"},
}


def holds_text(hint):
    return hint is str or is_dataclass(hint) or any(map(holds_text, get_args(hint)))


def example(hint):
    """A value of this type in which each declared name is "Old", and all other text is "other"."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return "Old"
    if origin is Literal:
        return parts[0]
    if origin is tuple:
        return tuple(example(part) for part in parts if part is not Ellipsis)
    return example(parts[0]) if parts else {str: "other", float: 1.0, int: 1, bool: True}[hint]


def declared(kind):
    return [
        (part, name)
        for part, settings in PARTS.items()
        for name, found in references(settings).items()
        if found[0].to == kind and name not in ("names", "class_names")  # these two hold the renamings themselves
    ]


def with_example(part, name):
    value = example(get_type_hints(PARTS[part], include_extras=True)[name])
    if part == "reading":
        return with_reading(START, **{name: value}), value
    return replace(START, **{part: replace(getattr(START, part), **{name: value})}), value


def value_in(experiment, part, name):
    return getattr(experiment.source.reading if part == "reading" else getattr(experiment, part), name)


def test_each_setting_that_holds_text_is_declared_as_a_name_or_known_to_be_none():
    undeclared = [
        f"{part}.{name}"
        for part, settings in (PARTS | {"experiment": Experiment}).items()
        for name, hint in get_type_hints(settings).items()
        if holds_text(hint) and name not in OTHER_TEXT.get(part, ())
        if name not in (PARTS if settings is Experiment else references(settings))
    ]
    assert undeclared == [], "Annotate these with a type from core/data/references.py, or list them in OTHER_TEXT."


@pytest.mark.parametrize(("part", "name"), declared("column"))
def test_a_setting_follows_its_column_to_a_new_name_and_through_a_link(part, name):
    experiment, value = with_example(part, name)
    renamed = stored.from_link(stored.to_link(with_column_renamed(experiment, "Old", "New", None)))
    assert repr(value_in(renamed, part, name)) == repr(value).replace("Old", "New")
    assert value_in(with_class_renamed(experiment, ("Old", "b"), "Old", "New"), part, name) == value


@pytest.mark.parametrize(("part", "name"), declared("class"))
def test_a_setting_follows_its_class_to_a_new_name_and_through_a_link(part, name):
    experiment, value = with_example(part, name)
    renamed = stored.from_link(stored.to_link(with_class_renamed(experiment, ("Old", "b"), "Old", "New")))
    assert repr(value_in(renamed, part, name)) == repr(value).replace("Old", "New")
    assert value_in(with_column_renamed(experiment, "Old", "New", None), part, name) == value


@dataclass(frozen=True)
class Invented:
    weight: ColumnName | None = None
    caps: tuple[tuple[ColumnName, float], ...] = ()
    pair: tuple[ColumnName, ColumnName] | None = None
    favoured: ClassName | None = None
    note: str = ""


INVENTED = Invented("a", (("a", 1.0), ("b", 2.0)), ("c", "a"), favoured="yes", note="a")


def test_a_new_setting_needs_only_its_annotation_to_be_found():
    assert columns_named(INVENTED) == ["a", "b", "c"]


def test_a_lost_name_takes_with_it_only_what_cannot_stand_without_it():
    left = with_names_changed(INVENTED, lambda _, name: None if name == "a" else name)
    assert left == Invented(caps=(("b", 2.0),), favoured="yes", note="a")
