"""What to predict, from which columns, and on which rows to score it."""

from functools import partial
from typing import Any

import streamlit as st

from boundarylab.core.analyses.data_summary import even_cut
from boundarylab.core.data import splits
from boundarylab.core.data.labels import likely_labels
from boundarylab.core.data.roles import is_numeric, target_labels
from boundarylab.core.data.sources import File
from boundarylab.core.data.table import Table
from boundarylab.core.experiment.edits import with_split, with_target, with_task
from boundarylab.core.experiment.labels import MODES
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.names import short_names
from boundarylab.core.problems.preparation import target_column, task_of

from ..shared import sources, state
from ..shared.text import plain
from ..shared.widgets import action, bound, knob, optional_number, select, several


def target(table: Table) -> None:
    draft = state.work().drafted
    titles: dict[Any, str] = short_names(column.name for column in table.columns)
    current = target_column(draft, table)
    select(
        "Target",
        titles if current else {None: "Choose the column to predict…"} | titles,
        current,
        apply=with_target,
        key="target",
        commit=state.propose,
        help="The column that holds the classes. Painted points have no other.",
        disabled=bool(draft.painting) or draft.source.kind == "canvas",
    )


def other_targets(table: Table, place: str = "") -> None:
    """Several labels in place of one target, or columns of scores in place of models.

    `place` sets the keys apart, where one page has these controls twice.
    """
    draft = state.work().drafted
    task, name = task_of(draft), target_column(draft, table)

    def set_labels(experiment: Experiment, names: list[str]) -> Experiment:
        names = names if len(names) != 1 or task.labels else list(dict.fromkeys([*binary(name), *names]))
        shown = name if name in names or not names else names[0]
        return with_task(experiment, target=shown, labels=tuple(names) if len(names) > 1 else ())

    def binary(*names: str | None) -> list[str]:
        return [column.name for column in table.columns if column.distinct == 2 and column.name in names]

    explained = "Yes-or-no columns that are all predicted, where a row can carry several."
    options = {name: name for name in binary(*table.frame.columns)}
    several(
        "Labels", options, task.labels, apply=set_labels, key=f"{place}labels", commit=state.propose, help=explained
    )
    if name and not task.labels and (likely := likely_labels(table, name)):
        action(
            f"Use the {len(likely)} 0/1 columns as labels",
            lambda e: set_labels(e, list(likely)),
            f"{place}likely-labels",
        )
    several(
        "Scores made elsewhere",
        {c.name: c.name for c in table.columns if c.name != name and is_numeric(table, c.name)},
        task.scores,
        apply=lambda e, names: with_task(e, target=name, scores=tuple(names)),
        key=f"{place}scores",
        commit=state.propose,
        help="Columns of predictions for the positive class. They go on the board as they are.",
    )
    if task.scores:
        explained = "They are fitted on the other columns, and all are then scored on the same held-out rows."
        beside = lambda e, on: with_task(e, challengers=on)  # noqa: E731
        bound(
            st.toggle,
            "Fit models beside them",
            task.challengers,
            apply=beside,
            key=f"{place}challengers",
            commit=state.propose,
            help=explained,
        )


def regrouping(table: Table) -> None:
    """Cutting a numeric target in two, and merging or dropping classes."""
    draft = state.work().drafted
    task, name = draft.task, target_column(draft, table)
    if name is None or (table.column(name).distinct < 3 and task.cut is None):
        return
    if is_numeric(table, name):
        apply = lambda e, cut: with_task(e, cut=cut)  # noqa: E731
        explained = "Makes two classes: at or below this value, and above it."
        optional_number("Cut at", task.cut, apply, key="cut", commit=state.propose, help=explained)
        if state.work().draft and task.cut is None and (cut := even_cut(table, name)) is not None:
            action(
                f"Cut it at its median, {cut:.12g}", partial(with_task, cut=cut), "cut-at-median", commit=state.propose
            )
    if task.cut is not None or len(labels := target_labels(table, name)) < 3:
        return
    names = dict(task.class_names)
    titles = _label_titles(labels, names, counted=not table.shaping.sways_classes([name]))
    drop = lambda e, chosen: with_task(e, dropped=tuple(chosen))  # noqa: E731
    several("Drop classes", titles, task.dropped, apply=drop, key="dropped", commit=state.propose)
    for index, (label, explained) in enumerate(
        (
            ("Classes to merge", "These become one class, which suits rare ones."),
            ("A second set to merge", "These become one more class. Fill both lists to make two classes."),
        )
    ):
        group = task.groups[index] if index < len(task.groups) else ()
        apply = partial(_merge, index)
        offered = {own: title for own, title in titles.items() if own in group or own not in task.dropped}
        several(label, offered, group, apply=apply, key=f"merge-{index}", commit=state.propose, help=explained)


def _label_titles(labels: dict[str, int], names: dict[str, str], counted: bool) -> dict[str, str]:
    """Each label's name, with any that it had before. Its rows include sealed ones, so they are not always counted."""
    titles = {}
    for label, rows in labels.items():
        more = ", ".join([f"was {label}"] * (label in names) + [f"{rows:,}"] * counted)
        titles[label] = f"{names.get(label, label)} ({more})" if more else label
    return titles


def _merge(index: int, experiment: Experiment, labels: list[str]) -> Experiment:
    groups = [tuple(label for label in group if label not in labels) for group in (*experiment.task.groups, (), ())]
    groups[index] = tuple(labels)
    return with_task(experiment, groups=tuple(group for group in groups if group))


def splitting(table: Table) -> None:
    work = state.work()
    how = work.drafted.split
    in_force = how.mode or ("cv" if not work.draft and work.comparison.problem.split.mode == "cv" else "holdout")
    waiting = st.session_state.get("wants-test-file") and how.mode != "file"

    def set_mode(experiment: Experiment, mode: str) -> Experiment:
        st.session_state["wants-test-file"] = mode == "file"
        return experiment if mode == "file" else with_split(experiment, mode=mode, test_file=None)

    explained = "Which rows the board's figures come from. Training rows and a test file use up the sealed rows too."
    select(
        "Score on",
        MODES,
        "file" if waiting else in_force,
        apply=set_mode,
        key="mode",
        commit=state.propose,
        help=explained,
    )
    if waiting or how.test_file:
        _test_file()
        return
    by_date = how.date or (None if work.draft else work.comparison.problem.split.date)
    idle = {"holdout": ["repeats"], "cv": ["validation", *(["repeats"] if by_date and how.repeats == 1 else [])]}
    for parameter in splits.KNOBS:
        if in_force in idle and parameter.name not in idle[in_force]:
            apply = lambda e, value, name=parameter.name: with_split(e, **{name: value})  # noqa: E731
            knob(parameter, getattr(how, parameter.name), apply, key=f"split-{parameter.name}", commit=state.propose)

    def choose(label: str, name: str, titles: dict[Any, str], value: object, explained: str) -> None:
        apply = lambda e, chosen: with_split(e, **{name: chosen})  # noqa: E731
        select(label, titles, value, apply=apply, key=f"split-{name}", commit=state.propose, help=explained)

    derived = table.shaping.derived
    columns = [c for at, c in enumerate(table.columns) if at < 300 or c.name in (how.group, how.date, *derived)]
    groups: dict[str | None, str] = {None: "Any repeating id that is found" if how.checked else "Nothing"}
    groups |= {c.name: c.name for c in columns if c.distinct > 2 and c.name != how.date}
    choose("Keep together", "group", groups, how.group, "A patient's or customer's rows belong on one side.")
    ordered = [*(c for c in columns if c.kind == "date"), *(c for c in columns if is_numeric(table, c.name))]
    dates: dict[str | None, str] = {
        None: "At random, class by class",
        **{c.name: f"In order of {c.name}" for c in ordered if c.name != how.group},
    }
    select(
        "Split",
        dates,
        by_date,
        apply=lambda e, date: with_split(e, date=date, at_random=date is None),
        key="split-date",
        commit=state.propose,
        help="With dates, earlier rows fit and later rows score.",
    )
    equal: dict[bool | None, str] = {None: "Together, if they are copies"} if how.checked else {}
    together = how.duplicates_together if how.checked else bool(how.duplicates_together)
    equal |= {True: "Always together", False: "Split like any others"}
    choose("Equal rows", "duplicates_together", equal, together, "A copy in training is answered from memory.")


def _test_file() -> None:
    """The box for a second file, on which the models are scored."""
    explained, key = "The models learn from all of the first file, and are scored on this one.", "test-upload"
    upload = st.file_uploader("Test file", key=key, help=explained)
    if upload and upload.file_id != st.session_state.get(f"{key}-taken"):
        opened = sources.opened_as_experiment(upload.getvalue())
        if source := None if opened else sources.kept(File(upload.name, upload.getvalue())):
            state.propose(lambda experiment: experiment.tested_on(source))
        st.session_state[f"{key}-taken"] = upload.file_id  # only now, since another run can cut this one short
        if opened or source:
            st.rerun()
    if scored := state.work().drafted.split.test_file:
        st.caption(plain(f"Scoring on {scored.title}."))
