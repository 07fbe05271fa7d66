"""Gathers all that a user should check before trusting a result, for the app's panel, the report and the commands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..data.dataset import FEWEST_TO_SPLIT
from ..data.labels import likely_labels
from ..data.roles import DROP_OR_MERGE, NAME_AS_LABELS
from ..data.sources import Upload
from ..data.table import USABLE_KINDS, Table
from ..data.target import likely_targets
from ..errors import quoted_names
from ..experiment.edits import putting_back, with_target, with_task, without
from ..experiment.settings import Experiment
from .changed_values import changed_values
from .doubts import reading_doubts
from .findings import Finding, Offer, for_each
from .preparation import Prepared

# Why a column is no feature: what one and several such columns are, and the reason for leaving them out.
_REASONS = {
    "id": ("names each row", "name each row", "A model can learn an id by heart, but a new row has a new one."),
    "constant": ("never varies", "never vary", "A single value cannot tell the classes apart."),
    "empty": ("is empty", "are empty", ""),
    "date": ("holds dates", "hold dates", "New rows come later than any date that a model has seen."),
    "split": ("guides the split", "guide the split", "The scored rows have values in it that no model has seen."),
    "chosen": ("you did not choose", "you did not choose", ""),
}


def checklist(experiment: Experiment, prepared: Prepared, findings: Sequence[Finding]) -> list[Finding]:
    """The findings, with the guesses that were close, the dataset's warnings and the other columns left out.

    What is still open comes first, then what has been acted on, and last what is beyond doubt.
    """
    named = {
        name for finding in findings if finding.heeded or finding.code == "predictions" for name in finding.columns
    }
    things = [
        *_rival_targets(experiment, prepared),
        *findings,
        *reading_doubts(experiment, prepared),
        *changed_values(experiment, prepared),
        *_warnings(experiment, prepared),
        *_of_steps(prepared),
        *_left_out(experiment, prepared, named),
    ]
    return sorted(things, key=lambda finding: (finding.settled, finding.heeded))


def close_targets(experiment: Experiment, table: Table) -> tuple[str, ...]:
    """The guessed target and its runners-up; empty if the target was chosen, or the guess is clear."""
    task = experiment.task
    if task.target is not None or task.labels or task.rules < 3 or not isinstance(experiment.source, Upload):
        return ()
    likely = likely_targets(table.unshaped)
    return likely if likely[1:] else ()


def about_rivals(target: str, rivals: Sequence[str]) -> str:
    """Says that the target is a guess, and names the runners-up."""
    return f"The target '{target}' is a guess, and {quoted_names(rivals)} came close. Name the target to settle it."


def sampling(experiment: Experiment) -> Finding:
    """The finding that a large table's models work on samples, or on every row at the user's wish."""
    if experiment.sizing == "full":
        brief, remedy, fix = "The models use every row.", "Go back to samples", partial(replace, sizing="auto")
        return Finding("sample", (), brief, "", remedy=remedy, fix=fix, brief=brief, heeded=True, settled=True)
    brief, why = "To stay quick, the models work on samples.", "Each model says how many rows it learnt from."
    fix = partial(replace, sizing="full")
    return Finding("sample", (), brief, why, remedy="Use every row", fix=fix, brief=brief, heeded=True)


def _rival_targets(experiment: Experiment, prepared: Prepared) -> Iterator[Finding]:
    """The finding that the target is a close guess, with a click for each runner-up."""
    target = prepared.problem.dataset.target
    rivals = without(close_targets(experiment, prepared.as_read), [target, *experiment.task.scores])
    if rivals and not experiment.painting:
        offers = [Offer(f"Predict '{name}'", partial(with_target, name=name)) for name in rivals]
        yield Finding(
            "target",
            rivals,
            headline=about_rivals(target, rivals),
            why="",
            remedy=f"Keep '{target}'",
            fix=partial(with_target, name=target),
            brief=about_rivals(target, rivals),
            others=tuple(offers),
        )


def _warnings(experiment: Experiment, prepared: Prepared) -> Iterator[Finding]:
    """The dataset's warnings as findings, each with a click where one can answer it."""
    dataset, task = prepared.problem.dataset, experiment.task
    rare = [label for label, rows in zip(dataset.classes, dataset.shown_counts, strict=True) if rows < FEWEST_TO_SPLIT]
    droppable = len(dataset.classes) - len(rare) >= 2 and not (task.groups or task.class_names or experiment.painting)
    for warning in dataset.warnings:
        finding = Finding("warning", (), warning, "", brief=warning)
        if warning.endswith(DROP_OR_MERGE) and droppable:
            finding = replace(finding, remedy="Drop those rows", fix=partial(with_task, dropped=(*task.dropped, *rare)))
        elif warning.endswith(NAME_AS_LABELS):
            labels = likely_labels(prepared.table, dataset.target)
            finding = replace(finding, remedy="Predict them all", fix=partial(with_task, labels=labels))
        yield finding


def _of_steps(prepared: Prepared) -> Iterator[Finding]:
    """A finding for each step that has made gaps, or whose formula may not be what was meant."""
    for outcome in prepared.table.shaping.outcomes:
        if said := " ".join((*outcome.notes, *outcome.doubts)):
            text, columns = f"In {outcome.step.title}: {said}", (outcome.column,) if outcome.column else ()
            yield Finding("step", columns, text, "", brief=text)


def _left_out(experiment: Experiment, prepared: Prepared, named: set[str]) -> Iterator[Finding]:
    """One finding for each reason why columns are no features, but for those that are `named` by another finding."""
    dataset, task, split = prepared.problem.dataset, experiment.task, prepared.problem.split
    if experiment.fits_nothing:
        return
    accounted_for = {*prepared.table.sources([*dataset.features, *named]), *dataset.targets, *dataset.score_columns}
    alike: dict[str, list[str]] = {}
    for column in (column for column in prepared.as_read.columns if column.name not in accounted_for):
        if not without([column.name], [name for name in (experiment.split.group, split.date) if name]):
            reason = "split"
        elif column.kind in USABLE_KINDS or (column.kind == "date" and not without([column.name], task.left_out)):
            reason = "chosen"
        else:
            reason = column.kind
        alike.setdefault(reason, []).append(column.name)
    for reason, names in alike.items():
        one, several, why = _REASONS[reason]
        brief = f"Left out {quoted_names(names)}, which {several if names[1:] else one}."
        finding = Finding("left_out", tuple(names), brief, why, brief=brief, heeded=True, settled=reason != "date")
        if reason not in ("constant", "empty"):
            use = putting_back if reason == "chosen" else _insisting
            finding = replace(
                finding,
                remedy="Use them all" if names[1:] else f"Use '{names[0]}'",
                fix=partial(use, names),
                others=for_each(names, "Use {}", use),
            )
        yield finding


def _insisting(names: Sequence[str], experiment: Experiment) -> Experiment:
    """Puts back columns that are no features by default, whether or not the user has left them out as well."""
    return putting_back(names, with_task(experiment, left_out=without(experiment.task.left_out, names)))
