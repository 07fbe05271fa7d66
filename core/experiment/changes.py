"""What differs between two experiments, in words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from ..data.painting import Painting
from ..data.sources import Upload, source_name
from ..data.steps import Step
from ..errors import counted, listing
from ..evaluation.decision import Decision
from ..parameters import spell
from .renaming import column_names, derived_renames, with_class_names, with_column_names, with_derived_renamed
from .settings import Entry, Experiment

LONGEST = 140  # characters

# By field, where its name in words would not do.
_TITLES = {
    "against_rest": "one class against the rest",
    "any_case": "letter case ignored in",
    "as_written": "kept as written",
    "checked": "data checks",
    "colour": "colour by",
    "date": "date of the split",
    "at_random": "split at random",
    "day_first": "day first",
    "dropped": "dropped classes",
    "duplicates_together": "equal rows together",
    "confidence": "rule's confidence",
    "contact": "costs as contact and success",
    "gain_column": "gain from",
    "group": "keep together",
    "groups": "merged classes",
    "held": "held values",
    "keep": "kept columns",
    "kind": "picture",
    "kinds": "column kinds",
    "left_out": "left-out columns",
    "let_cross": "groupings that may cross the split",
    "level": "rule's level",
    "matrix": "cost matrix",
    "miss_column": "cost of a miss",
    "mode": "score on",
    "names": "column names",
    "one_threshold": "one threshold for all rows",
    "positive": "positive class",
    "review_above": "lower threshold",
    "review_cost": "cost of a review",
    "rule": "threshold rule",
    "test": "test share",
    "top": "rows to flag",
    "with_rows": "single rows",
    "validation": "validation share",
}
_CONTACT_TITLES = {"false_alarm": "contact", "gain": "success"}


def title_of(field: str, contact: bool = False) -> str:
    """A setting's name in words. With `contact`, costs are named as those of a contact and a success."""
    if contact and field in _CONTACT_TITLES:
        return _CONTACT_TITLES[field]
    return _TITLES.get(field, field.replace("_", " "))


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
        yield from _fields(old, new)
    yield from _fields(before.task, after.task)
    yield from _fields(before.split, after.split)
    yield from _models(before.models, after.models)
    contact = after.decision.contact
    if contact != before.decision.contact and after.decision == before.decision.in_terms_of(contact):
        yield "costs as a contact and a success" if contact else "costs as those of mistakes"
    else:
        yield from _fields(before.decision, after.decision, contact)
    for name in differing(before.money, after.money):
        yield f"{name} {getattr(before.money, name) or 'none'} → {getattr(after.money, name) or 'none'}"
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
            yield f"threshold {_shown(old, _usual_threshold(before))} → {_shown(new, _usual_threshold(after))}"
        else:
            yield f"{title_of(name, contact)} {_shown(old, 'default')} → {_shown(new, 'default')}"


def _usual_threshold(decision: Decision) -> str:
    """Names the threshold that a decision has where none is typed. With review or a row's own stakes it is not t*."""
    by_row = decision.stake_columns and not decision.one_threshold
    return "cheapest" if by_row or decision.review_cost is not None else "t*"


def _steps(before: tuple[Step, ...], after: tuple[Step, ...]) -> Iterator[str]:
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
    old, new = ({(entry.slot, entry.spec.name): entry for entry in entries} for entries in (before, after))
    yield from (f"remove {entry.title}" for place, entry in old.items() if place not in new)
    for place, entry in new.items():
        if (earlier := old.get(place)) is None:
            yield f"add {entry.title}"
            continue
        if earlier.title != entry.title:
            yield f"rename {earlier.title} → {entry.title}"
        moved = [
            (name, earlier.spec[name], value) for name, value in entry.spec.settings if earlier.spec[name] != value
        ]
        if moved:
            yield f"{entry.title} " + ", ".join(f"{name} {spell(was)} → {spell(now)}" for name, was, now in moved)


def _painting(before: Painting, after: Painting) -> str:
    if not after:
        return "clear the painting"
    added = len(after.points) - len(after.erased) - len(before.points) + len(before.erased)
    return f"{'paint' if added > 0 else 'erase'} {counted(abs(added), 'point')}" if added else "the painting"
