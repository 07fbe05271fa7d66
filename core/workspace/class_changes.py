"""Which class becomes which when a target's classes are merged, dropped, cut at another value or renamed."""

from dataclasses import dataclass

import pandas as pd

from ..data.dataset import TargetSpec
from ..data.roles import class_labels
from ..problems.preparation import Prepared


@dataclass(frozen=True)
class TargetClass:
    """One class of a board, with the values of the target column that it stands for."""

    name: str  # as the board shows it
    label: str  # its name before any renaming, such as "a + b" or "over 20"
    members: frozenset[str | bool]  # under a cut, the one member is whether the class lies above it
    joined_names: str = ""  # for a merged class, the names that its members go by, joined as its label joins theirs

    @property
    def is_made(self) -> bool:
        """Whether merging or cutting made it, so that its label changes with the merge or the cut."""
        return self.members != {self.label}


def classes_of(prepared: Prepared, task: TargetSpec) -> list[TargetClass]:
    """The classes of the prepared data, in their order on the board."""
    table, dataset = (prepared.unpainted or prepared).table.kept_rows, prepared.problem.dataset
    members: dict[object, frozenset[str | bool]] = {}
    if dataset.labels is None and (task.groups or task.class_names or task.cut is not None):
        made = class_labels(table, TargetSpec(dataset.target, cut=task.cut, groups=task.groups, dropped=task.dropped))
        values = table.labels(dataset.target) if task.cut is None else table.frame[dataset.target] > task.cut
        pairs = pd.DataFrame({"made": made, "value": values}).dropna().drop_duplicates()
        members = {label: frozenset(rows["value"].tolist()) for label, rows in pairs.groupby("made", observed=True)}
    labels = {name: label for label, name in task.class_names if label in members or label in task.absent}
    named = [(name, labels.get(name, name)) for name in dataset.classes]
    given, classes = dict(task.class_names), []
    for name, label in named:
        own = members.get(label, frozenset([label]))
        merged = table.ordered(dataset.target, set(map(str, own))) if len(own) > 1 else ()
        classes.append(TargetClass(name, label, own, joined_names=" + ".join(given.get(each, each) for each in merged)))
    return classes


def successors(before: list[TargetClass], after: list[TargetClass]) -> dict[TargetClass, TargetClass]:
    """What each earlier class has become. One that was dropped, or wholly taken apart, has no entry.

    When a merged class loses a member, it lives on as the members that are still merged.
    """
    found = {}
    for old in before:
        parts = [new for new in after if new.members & old.members]
        if len(parts) > 1:
            parts = [new for new in parts if len(new.members & old.members) > 1]
        if len(parts) == 1:
            found[old] = parts[0]
    return found
