"""What differs between two experiments, in words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from ..data.painting import Painting
from ..data.sources import Upload, source_name
from ..data.steps import Step
from ..errors import counted, listing
from ..models.labels import declaration, value_shown
from .labels import title_of, value_title
from .renaming import column_names, derived_renames, with_class_names, with_column_names, with_derived_renamed
from .settings import Entry, Experiment

LONGEST = 140  # characters


def differing(before: Any, after: Any) -> list[str]:
    """The names of the fields in which two dataclasses of one kind differ."""
    return [each.name for each in fields(before) if getattr(before, each.name) != getattr(after, each.name)]


def describe(before: Experiment, after: Experiment) -> str:
    """Says in one line what changed between two experiments; empty if only their record of the test did."""
    text = "; ".join(_changes(before, after))
    return text if len(text) <= LONGEST else text[: LONGEST - 1] + "…"


def _changes(before: Experiment, after: Experiment) -> Iterator[str]:
    old, new = before.source, after.source
    if source_name(old) != source_name(new):
        yield f"dataset {old.title} → {'another ' * (old.title == new.title)}{new.title}"
        return
    if derived := derived_renames(before, after):
        yield from (f"rename {name} → {now}" for name, now in derived.items())
        before = with_derived_renamed(before, derived)
    if isinstance(old, Upload) and isinstance(new, Upload):
        renamed = _renamed(old.reading.names, new.reading.names)
        renamed |= _renamed(before.task.class_names, after.task.class_names)
        yield from (f"rename {name} → {now}" for name, now in renamed.items())
        before = _under_new_names(before, after) if renamed else before
        assert isinstance(before.source, Upload)
        yield from _fields(before.source.reading, new.reading)
    else:
        for knob in getattr(new, "knobs", ()):
            if (was := getattr(old, knob.name)) != (now := getattr(new, knob.name)):
                yield f"{knob.label.partition(' (')[0].lower()} {knob.shown(was)} → {knob.shown(now)}"
    yield from _fields(before.task, after.task)
    yield from _fields(before.split, after.split)
    yield from _models(before.models, after.models)
    contact = after.decision.contact
    if contact != before.decision.contact and after.decision == before.decision.in_terms_of(contact):
        yield "costs as a contact and a success" if contact else "costs as those of mistakes"
    else:
        yield from _fields(before.decision, after.decision, contact)
    for name in differing(before.money, after.money):
        yield f"{title_of(name)} {getattr(before.money, name) or 'none'} → {getattr(after.money, name) or 'none'}"
    yield from _fields(before.view, after.view)
    if before.painting != after.painting:
        yield _painting(before.painting, after.painting)
    if before.seed != after.seed:
        yield f"seed {before.seed} → {after.seed}"
    if before.sizing != after.sizing:
        yield "use every row" if after.sizing == "full" else "use samples"
    if before.best_possible != after.best_possible:
        yield f"{'show' if after.best_possible else 'hide'} the best possible"
    if before.chosen != after.chosen and before.openings == after.openings:  # an opening fixes the choice, unasked
        titles = {entry.slot: entry.title for entry in after.models}
        if after.chosen is not None:
            yield f"choose {titles.get(after.chosen, 'a column of scores' if after.task.scores else 'another model')}"
        elif before.chosen in titles or before.models == after.models:  # or else it went with its model
            yield "follow the recommendation"
    if before.write_up != after.write_up:
        yield f"the report's {listing(map(title_of, differing(before.write_up, after.write_up)))}"
    if before.pinned != after.pinned:
        yield "the presenter's controls"


def _renamed(before: tuple[tuple[str, str], ...], after: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Each name that has changed, with its new name. A pair holds a name in the file and the name given to it."""
    old, new = dict(before), dict(after)
    return {old.get(name, name): new.get(name, name) for name in old | new if old.get(name) != new.get(name)}


def _under_new_names(before: Experiment, after: Experiment) -> Experiment:
    """The earlier experiment under the later one's names, so that a choice that only follows them is no change."""
    if column_names(before) != column_names(after):
        before = with_column_names(before, column_names(after), after.task.target)
    renamed = tuple(_renamed(before.task.class_names, after.task.class_names))
    return with_class_names(before, renamed, dict(after.task.class_names))


def _fields(before: Any, after: Any, contact: bool = False) -> Iterator[str]:
    """Says how each field differs between two groups of settings of one kind."""
    for name in differing(before, after):
        old, new = getattr(before, name), getattr(after, name)
        if name == "left_out":
            yield from _names("leave out", new, old)
            yield from _names("put back", old, new)
        elif name == "turned":
            yield from _names("turn round", new, old)
            yield from _names("turn back", old, new)
        elif name == "steps":
            yield from _steps(old, new)
        elif name == "kinds":
            yield listing(f"{column} as {kind}" for column, kind in new if (column, kind) not in old) or title_of(name)
        elif name in ("matrix", "groups", "held", "names", "class_names", "features", "row", "let_cross"):
            yield title_of(name)
        elif name in ("gain_column", "miss_column"):
            what = title_of(name.removesuffix("_column"), contact)
            yield f"{what} as in {new}" if new else f"the same {what} for all rows"
        elif name in ("review_cost", "review_above"):
            unset = "none" if name == "review_cost" else "cheapest"
            yield f"{title_of(name)} {_shown(old, unset)} → {_shown(new, unset)}"
        elif name == "threshold":
            yield f"threshold {_shown(old, 'cheapest')} → {_shown(new, 'cheapest')}"
        else:
            old, new = (value_title(name, each) if isinstance(each, str) else each for each in (old, new))
            yield f"{title_of(name, contact)} {_shown(old, 'default')} → {_shown(new, 'default')}"


def _steps(before: tuple[Step, ...], after: tuple[Step, ...]) -> Iterator[str]:
    """Says which of the table's steps were added, removed, edited or switched."""

    def told(step: Step) -> str:
        return f"filter {step.formula}" if step.name is None else f"column {step.name} = {step.formula}"

    if len(before) != len(after):
        yield from (f"remove {told(step)}" for step in Counter(before) - Counter(after))
        yield from (f"add {told(step)}" for step in Counter(after) - Counter(before))
        return
    for old, new in zip(before, after, strict=True):
        if (old.name, old.formula) != (new.name, new.formula):
            yield f"edit {told(new)}"
        if old.on != new.on:
            yield f"switch {'on' if new.on else 'off'} {told(new)}"
        if old.kind != new.kind:
            yield f"{new.name} as {new.kind or 'its formula gives it'}"


def _names(verb: str, these: tuple[str, ...], others: tuple[str, ...]) -> Iterator[str]:
    if found := [name for name in these if name not in others]:
        yield f"{verb} {listing(found, 4)}"


def _shown(value: object, unset: str) -> str:
    if isinstance(value, Upload):
        return value.title
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        return listing(map(str, value), 4) or "none"
    if isinstance(value, float):
        return f"{value:.6g}"
    return unset if value is None else str(value)


def _models(before: tuple[Entry, ...], after: tuple[Entry, ...]) -> Iterator[str]:
    """Says which models were added, removed, renamed or given other settings."""
    old, new = ({(entry.slot, entry.spec.name): entry for entry in entries} for entries in (before, after))
    yield from (f"remove {entry.title}" for place, entry in old.items() if place not in new)
    for place, entry in new.items():
        if (earlier := old.get(place)) is None:
            yield f"add {entry.title}"
            continue
        if earlier.title != entry.title:
            yield f"rename {earlier.title} → {entry.title}"
        moved = [
            f"{declaration(entry.spec, name).label} {value_shown(earlier.spec, name)} → {value_shown(entry.spec, name)}"
            for name, value in entry.spec.settings
            if earlier.spec[name] != value
        ]
        if moved:
            yield f"{entry.title}: {', '.join(moved)}"


def _painting(before: Painting, after: Painting) -> str:
    if not after:
        return "clear the painting"
    added = len(after.points) - len(after.erased) - len(before.points) + len(before.erased)
    return f"{'paint' if added > 0 else 'erase'} {counted(abs(added), 'point')}" if added else "the painting"
